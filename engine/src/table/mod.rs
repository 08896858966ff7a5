//! Columns of text, held as Arrow arrays in memory while they fit and on disk after that.
//!
//! Every step of the engine passes these handles on. They know nothing of types, files or keys.

mod abreast;
mod buckets;
mod builder;
mod codes;
mod column;
mod dictionary;
mod gather;
mod mapped;
mod patch;
mod spill;
mod store;
mod texts;

pub(crate) use abreast::Abreast;
pub(crate) use buckets::{BUCKETS, Buckets};
pub use builder::ColumnBuilder;
pub(crate) use codes::Codes;
pub use column::{Cells, Column};
pub use mapped::{Mapped, Mapper};
pub use patch::Loaded;
pub use store::Store;
pub use texts::Cell;

/// A row or record number, counted from 0.
pub type Row = u32;

/// Stands for "no row" in a list of row numbers. Gathering it gives an empty cell.
pub const NO_ROW: Row = Row::MAX;

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub names: Vec<String>,
    pub columns: Vec<Column>,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    /// Every row as strings. Meant for tables that are known to be small.
    pub fn to_rows(&self) -> crate::Result<Vec<Vec<String>>> {
        let columns = self.columns.iter().map(Column::to_strings).collect::<crate::Result<Vec<_>>>()?;
        Ok((0..self.rows()).map(|row| columns.iter().map(|cells| cells[row].clone()).collect()).collect())
    }
}
