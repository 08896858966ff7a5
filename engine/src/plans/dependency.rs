//! How far the value of one column fixes that of another.

use datafusion::arrow::array::AsArray;
use datafusion::arrow::datatypes::Int64Type;

use super::key_table::KeyTable;
use super::{Keys, Planner};
use crate::Result;
use crate::table::Row;

/// `commonest` packs a pair's count above its first row's complement, so that `max` finds the
/// commonest pair and breaks a tie by the earliest.
const DEPENDENCY: &str = "
    WITH pairs AS (
        SELECT determinant, count(position) AS times, CAST(min(position) AS BIGINT) AS earliest
        FROM cells WHERE determinant <> 0 AND dependent <> 0 GROUP BY determinant, dependent
    )
    SELECT sum(times) AS compared, max(times * 4294967296 + (4294967295 - earliest)) AS commonest
    FROM pairs GROUP BY determinant";

/// Counts over the rows that have both values.
#[derive(Clone, Debug, Default)]
pub struct Dependency {
    pub compared: u64,
    /// Rows that have the commonest dependent value of their determinant.
    pub agreeing: u64,
    /// For each value of the determinant, the first row with its commonest dependent value, in row order.
    pub lookup: Vec<Row>,
}

impl Planner {
    pub fn dependency(&self, determinant: &Keys, dependent: &Keys) -> Result<Dependency> {
        let table = KeyTable::new(&[("determinant", determinant), ("dependent", dependent)]);
        let mut found = Dependency::default();
        self.query(DEPENDENCY, table, |batch| {
            let [compared, commonest] =
                [0, 1].map(|column| batch.column(column).as_primitive::<Int64Type>().values());
            found.compared += compared.iter().sum::<i64>() as u64;
            found.agreeing += commonest.iter().map(|packed| packed >> 32).sum::<i64>() as u64;
            found.lookup.extend(commonest.iter().map(|&packed| !(packed as Row)));
        })?;
        found.lookup.sort_unstable();
        Ok(found)
    }
}
