//! Reads finished sheets: search, filters and sorting, look-up by key, changes, and SQL.
//!
//! A view comes down to a list of row numbers, and a page is a gather of some of them.

mod changes;
mod files;
mod filter;
mod index;
mod order;
mod overflow;
mod references;
mod search;
mod sql;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use changes::{Change, ChangeKind, has_changed};
pub use files::tables_at;
pub use filter::{Filter, Operator};
pub use index::Index;
pub use references::Names;
pub use sql::{SqlAnswer, SqlTable};

use crate::export::Sheet;
use crate::table::{Column, Row};
use crate::{Engine, Result};

/// Which rows of a sheet to show, and in what order. Fields are given by position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// Text that some cell must contain, in any case.
    pub search: String,
    /// All must hold.
    pub filters: Vec<Filter>,
    /// Ties keep the sheet's own order.
    pub sort: Vec<Sort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sort {
    pub field: usize,
    pub descending: bool,
}

impl Engine {
    pub fn select(&self, sheet: &Sheet, view: &View) -> Result<Vec<Row>> {
        self.run(|| {
            let columns: Vec<Column> =
                sheet.fields.iter().map(|field| field.spelled(self.store(), sheet.rows())).try_collect()?;
            let filters = view
                .filters
                .par_iter()
                .map(|filter| filter.marks(&sheet.fields[filter.field], &columns[filter.field]));
            let mut marks: Vec<Vec<bool>> = filters.collect::<Result<_>>()?;
            if !view.search.is_empty() {
                marks.push(search::marks(&columns, &view.search)?);
            }
            let mut rows = (0..sheet.rows() as Row)
                .filter(|&row| marks.iter().all(|marks| marks[row as usize]))
                .collect_vec();
            // Each pass is stable, so the first sort, done last, counts most.
            for sort in view.sort.iter().rev() {
                rows = order::sorted(
                    &rows,
                    &columns[sort.field],
                    sheet.fields[sort.field].base(),
                    sort.descending,
                )?;
            }
            Ok(rows)
        })
    }
}
