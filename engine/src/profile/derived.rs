//! Datasets that are made from a file's, as by its edits or from several of its batches.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Dataset, TypedColumn};
use crate::names::Namer;
use crate::table::{Column, Table};
use crate::{Result, Settings};

/// A column before it is typed.
#[derive(Clone, Debug)]
pub struct RawColumn {
    pub id: String,
    pub name: String,
    /// Whether the name came from a header or a person.
    pub named: bool,
    pub cells: Column,
}

impl From<&TypedColumn> for RawColumn {
    fn from(column: &TypedColumn) -> Self {
        Self {
            id: column.id.clone(),
            name: column.name.clone(),
            named: column.named,
            cells: column.raw.clone(),
        }
    }
}

impl Dataset {
    /// The same file with other columns. Those that it already has are not typed again.
    pub(crate) fn with_columns(&self, columns: Vec<RawColumn>, settings: &Settings) -> Result<Self> {
        let names = columns
            .iter()
            .map(|column| if column.named { column.name.clone() } else { String::new() })
            .collect_vec();
        let table = Table { names, columns: columns.iter().map(|column| column.cells.clone()).collect() };
        let mut derived = Self {
            file: self.file.with_table(table),
            columns: Vec::new(),
            keys: Vec::new(),
            name: self.name.clone(),
            ..*self
        };
        let typed = |(RawColumn { id, name, named, cells }, header): (RawColumn, &String)| {
            let column = match self.columns.iter().find(|old| old.id == id && old.raw.is(&cells)) {
                Some(old) => old.clone(),
                None => derived.typed(header, &cells, crate::values::Tally::of(&cells)?, settings)?,
            };
            Ok(TypedColumn { id, name, named, ..column })
        };
        derived.columns =
            columns.into_par_iter().zip(&derived.file.table.names).map(typed).collect::<Result<_>>()?;
        Ok(derived)
    }

    /// Gives columns the ids that an earlier export had for them. `aliases` has this file's id first.
    pub fn alias(&mut self, aliases: &[(String, String)]) {
        let mut ids = Namer::default();
        let alias = |column: &TypedColumn| {
            aliases.iter().find(|alias| alias.0 == column.id).map(|alias| ids.claim(&alias.1))
        };
        let aliased = self.columns.iter().map(alias).collect_vec();
        for (column, id) in self.columns.iter_mut().zip(aliased) {
            column.id = id.unwrap_or_else(|| ids.claim(&column.id));
        }
    }
}
