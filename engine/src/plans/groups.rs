//! Which rows share a key.

use std::sync::Arc;

use super::keys::KeyTable;
use super::{Keys, Planner};
use crate::Result;
use crate::table::{NO_ROW, Row};

const REPEATS: &str = "
    WITH repeated AS (
        SELECT key, min(position) AS earliest FROM keys GROUP BY key HAVING count(position) > 1
    )
    SELECT keys.position, repeated.earliest FROM repeated JOIN keys ON repeated.key = keys.key";

#[derive(Clone, Debug, Default)]
pub struct Groups {
    /// For each row, the first row with its key, or `NO_ROW` if it has no key.
    pub first: Arc<[Row]>,
    pub distinct: u64,
    /// Rows with no key.
    pub empty: u64,
}

impl Groups {
    /// Rows whose key an earlier row has.
    pub fn repeats(&self) -> u64 {
        self.first.len() as u64 - self.distinct - self.empty
    }

    pub fn is_unique(&self) -> bool {
        self.distinct == self.first.len() as u64
    }

    /// Each repeating row, after the first row with its key.
    pub fn repeating(&self) -> impl Iterator<Item = (Row, Row)> {
        self.first.iter().copied().zip(0..).filter(|&(first, row)| first != row && first != NO_ROW)
    }
}

impl Planner {
    pub fn groups(&self, keys: &Keys) -> Result<Groups> {
        let mut first: Vec<Row> =
            (0..).zip(keys.presence()?).map(|(row, present)| if present { row } else { NO_ROW }).collect();
        let table = KeyTable::new(&[("key", keys)], None);
        self.pairs(REPEATS, vec![("keys", table)], |row, earliest| first[row as usize] = earliest)?;
        let distinct = (0..).zip(&first).filter(|(row, first)| row == *first).count() as u64;
        let empty = first.iter().filter(|&&first| first == NO_ROW).count() as u64;
        Ok(Groups { first: first.into(), distinct, empty })
    }
}
