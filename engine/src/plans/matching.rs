//! Which rows of two tables share a key.

use super::keys::KeyTable;
use super::{Groups, Keys, Planner};
use crate::Result;
use crate::table::{NO_ROW, Row};

const MATCHES: &str = "
    SELECT seeking.position, firsts.position AS found FROM firsts JOIN seeking ON firsts.key = seeking.key";

impl Planner {
    /// For each row of `seeking`, the first row of `among` with its key, or `NO_ROW`.
    /// Only the first of each of the `groups` of `among` is joined, so no row is multiplied.
    pub fn matches(&self, seeking: &Keys, among: &Keys, groups: &Groups) -> Result<Vec<Row>> {
        let firsts = (groups.repeats() > 0)
            .then(|| (0..).zip(&*groups.first).map(|(row, &first)| row == first).collect());
        let tables = vec![
            ("firsts", KeyTable::new(&[("key", among)], firsts)),
            ("seeking", KeyTable::new(&[("key", seeking)], None)),
        ];
        let mut found = vec![NO_ROW; seeking.rows()];
        self.pairs(MATCHES, tables, |row, first| found[row as usize] = first)?;
        Ok(found)
    }
}
