//! Which rows share a key, within one table or across two.

use std::sync::Arc;

use super::{Keys, Planner};
use crate::Result;
use crate::table::{NO_ROW, Row};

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
        keys.store().recall(("groups", keys), |_| keys.rows() * size_of::<Row>(), || self.group(keys))
    }

    fn group(&self, keys: &Keys) -> Result<Groups> {
        let (mut first, mut repeats, mut empty) = ((0..keys.rows() as Row).collect::<Arc<[Row]>>(), 0, 0);
        let slots = Arc::make_mut(&mut first);
        self.firsts(&[keys], |row, earliest| {
            slots[row as usize] = earliest;
            *if earliest == NO_ROW { &mut empty } else { &mut repeats } += 1;
        })?;
        Ok(Groups { first, distinct: keys.rows() as u64 - repeats - empty, empty })
    }

    /// For each row of `seeking`, the first row of `among` with its key, or `NO_ROW`. So no row is multiplied.
    pub fn matches(&self, seeking: &Keys, among: &Keys) -> Result<Vec<Row>> {
        let mut found = vec![NO_ROW; seeking.rows()];
        self.firsts(&[among, seeking], |row, first| found[row as usize] = first)?;
        Ok(found)
    }
}
