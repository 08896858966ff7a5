//! Follows a value of one master to the records of another that it names, and back.

use itertools::Itertools;
use rayon::prelude::*;

use crate::table::{Column, Row};
use crate::values::canonical_hashes;
use crate::{Engine, Result};

/// One attribute's values, to be found again in any spelling.
pub struct Names {
    cells: Column,
    /// The hash of each canonical form, in order, with its row.
    entries: Vec<(u64, Row)>,
}

impl Engine {
    pub fn names(&self, cells: Column) -> Result<Names> {
        self.run(|| {
            let mut entries =
                canonical_hashes(&cells)?.into_iter().zip(0..).filter(|entry| entry.0 != 0).collect_vec();
            entries.par_sort_unstable();
            Ok(Names { cells, entries })
        })
    }
}

impl Names {
    fn alike(&self, value: &str) -> Result<Vec<(Row, String)>> {
        let hash = canonical_hashes(&Column::from_texts(self.cells.store(), [value])?)?[0];
        let from = &self.entries[self.entries.partition_point(|entry| entry.0 < hash)..];
        let rows = from.iter().take_while(|entry| entry.0 == hash).map(|entry| entry.1).collect_vec();
        Ok(rows.iter().copied().zip(self.cells.take(&rows)?.to_strings()?).collect())
    }

    /// The rows that have the value as it is written, or else in the one other spelling that there is.
    /// With both `BRK.A` and `BRKA` here, `brka` names neither.
    pub fn named_by(&self, value: &str) -> Result<Vec<Row>> {
        let alike = self.alike(value)?;
        let is_only_spelling = alike.iter().map(|(_, text)| text).all_equal();
        Ok(alike.iter().filter(|(_, text)| is_only_spelling || text == value).map(|(row, _)| *row).collect())
    }

    /// The rows whose value names a row of the `target`.
    pub fn naming(&self, target: &Self, row: Row) -> Result<Vec<Row>> {
        let own = target.cells.cell(row)?;
        let is_only_spelling = target.alike(&own)?.iter().all(|(_, text)| *text == own);
        let alike = self.alike(&own)?;
        Ok(alike.iter().filter(|(_, text)| is_only_spelling || *text == own).map(|(row, _)| *row).collect())
    }
}
