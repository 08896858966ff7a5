//! Finds rows by the values of some fields, without a pass over them.

use itertools::Itertools;
use rayon::prelude::*;

use super::filter::typed;
use crate::export::Field;
use crate::plans::Keys;
use crate::table::{Column, Row};
use crate::values::{BaseType, KeyForm};
use crate::{Engine, Result};

pub struct Index {
    bases: Vec<BaseType>,
    /// Key fingerprints in order, each with its row.
    entries: Vec<(i128, Row)>,
}

impl Engine {
    /// There is at least one field, and each has `rows` cells.
    pub fn index(&self, fields: &[&Field], rows: usize) -> Result<Index> {
        self.run(|| {
            let columns: Vec<Column> = fields
                .iter()
                .map(|field| by_value(&field.spelled(self.store(), rows)?, field.base()))
                .try_collect()?;
            let keys = Keys::new(&columns, KeyForm::Exact).each_segment(|start, keys| {
                keys.into_iter().zip(start as Row..).filter(|entry| entry.0 != 0).collect_vec()
            })?;
            let mut entries = keys.concat();
            entries.par_sort_unstable();
            Ok(Index { bases: fields.iter().map(|field| field.base()).collect(), entries })
        })
    }

    /// For each key, which has one value per field, the rows that have it. Text must match exactly.
    pub fn look_up(&self, index: &Index, keys: &[Vec<String>]) -> Result<Vec<Vec<Row>>> {
        self.run(|| {
            let column = |(part, &base): (usize, &BaseType)| {
                let cells =
                    keys.iter().map(|key| typed(base, &key[part]).unwrap_or_else(|_| key[part].clone()));
                by_value(&Column::from_texts(self.store(), cells)?, base)
            };
            let columns: Vec<Column> = index.bases.iter().enumerate().map(column).try_collect()?;
            let found = Keys::new(&columns, KeyForm::Exact).each_segment(|_, keys| {
                keys.into_iter().map(|key| index.rows(key).collect_vec()).collect_vec()
            })?;
            Ok(found.concat())
        })
    }
}

impl Index {
    fn rows(&self, key: i128) -> impl Iterator<Item = Row> {
        self.entries[self.entries.partition_point(|entry| entry.0 < key)..]
            .iter()
            .take_while(move |entry| entry.0 == key)
            .map(|entry| entry.1)
    }
}

/// So that `7` finds `7.00`, and a date finds its midnight.
fn by_value(column: &Column, base: BaseType) -> Result<Column> {
    if base == BaseType::Text {
        return Ok(column.clone());
    }
    column.map(|text, out| KeyForm::Zeros.of(text, out))
}
