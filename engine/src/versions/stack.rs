//! Lays batches over each other: a row takes the place of an earlier batch's row with its key.

use itertools::Itertools;
use rayon::prelude::*;

use crate::edits::Style;
use crate::plans::{Groups, Keys};
use crate::profile::{Dataset, RawColumn, TypedColumn};
use crate::table::{Column, ColumnBuilder, NO_ROW, Row};
use crate::values::{BaseType, KeyForm};
use crate::{Engine, Error, Result, Settings};

impl Engine {
    /// `earlier` is oldest first, and columns that are one have one id. With no key, and where a batch
    /// repeats a key, every row is kept.
    pub fn stack(
        &self,
        earlier: &[&Dataset],
        newest: &Dataset,
        key: &[String],
        settings: &Settings,
    ) -> Result<Dataset> {
        let batches = [earlier, &[newest]].concat();
        if batches.iter().map(|batch| batch.rows()).sum::<usize>() >= NO_ROW as usize {
            return Err(Error::Limit { what: "the number of rows".into(), limit: "4 billion".into() });
        }
        self.start(&format!("Adding up the batches of {}", newest.name))?;
        self.run(|| {
            let columns = batches
                .iter()
                .rev()
                .flat_map(|batch| &batch.columns)
                .unique_by(|column| &column.id)
                .collect_vec();
            let joined = |like: &TypedColumn, cells: &dyn Fn(&TypedColumn) -> Result<Column>| {
                let mut all = ColumnBuilder::new(self.store());
                for batch in &batches {
                    match batch.columns.iter().find(|column| column.id == like.id) {
                        Some(column) => cells(column)?.append_to(&mut all)?,
                        None => all.extend(std::iter::repeat_n("", batch.rows()))?,
                    }
                }
                all.finish()
            };
            let key = newest.lasting_key(key);
            let parts = columns.iter().filter(|column| key.contains(&column.id));
            let parts: Vec<Column> =
                parts.map(|like| joined(like, &|column| Ok(column.values.keyed().clone()))).try_collect()?;
            let batch_of = batches
                .iter()
                .zip(0..)
                .flat_map(|(batch, place)| std::iter::repeat_n(place, batch.rows()))
                .collect_vec();
            let rows = if parts.is_empty() {
                (0..batch_of.len() as Row).collect()
            } else {
                self.latest_rows(&parts, &batch_of)?
            };
            let column = |like: &&TypedColumn| {
                Ok(RawColumn {
                    cells: joined(like, &|column| respelled(column, like))?.take(&rows)?,
                    ..RawColumn::from(*like)
                })
            };
            newest.with_columns(columns.par_iter().map(column).collect::<Result<_>>()?, settings)
        })
    }

    /// The rows that stay, each where its key first appeared.
    fn latest_rows(&self, key: &[Column], batch_of: &[u32]) -> Result<Vec<Row>> {
        // A key's first row, for each key that some batch has more than once.
        let repeated = |groups: &Groups| {
            let mut seen = vec![None; batch_of.len()];
            let keyed = groups.first.iter().zip(batch_of).filter(|(first, _)| **first != NO_ROW);
            keyed
                .filter(|&(&first, &batch)| seen[first as usize].replace(batch) == Some(batch))
                .map(|(&first, _)| first)
                .collect_vec()
        };
        let [exact, loose] =
            [KeyForm::Exact, KeyForm::Zeros].map(|form| self.planner.groups(&Keys::new(key, form)));
        let (exact, loose) = (exact?, loose?);
        // A batch may have been through a spreadsheet. Zeros count wherever they tell two keys of one batch apart.
        let groups = if repeated(&loose).len() == repeated(&exact).len() { loose } else { exact };
        let mut is_repeated = vec![false; batch_of.len()];
        repeated(&groups).into_iter().for_each(|first| is_repeated[first as usize] = true);
        let mut rows = (0..batch_of.len() as Row).collect_vec();
        for (first, row) in groups.repeating().filter(|&(first, _)| !is_repeated[first as usize]) {
            (rows[first as usize], rows[row as usize]) = (row, NO_ROW);
        }
        rows.retain(|&row| row != NO_ROW);
        Ok(rows)
    }
}

/// An earlier batch's cells, as the newest spells such values, if they would otherwise be misread beside it.
fn respelled(column: &TypedColumn, like: &TypedColumn) -> Result<Column> {
    let (own, other) = (Style::of(column), Style::of(like));
    if own.base == BaseType::Text || (own.mark, own.order) == (other.mark, other.order) {
        return Ok(column.raw.clone());
    }
    let other = if own.base.with(other.base) == BaseType::Text {
        Style::plain(own.base).read_as(other.mark, other.order)
    } else {
        other
    };
    column.raw.map(|text, out| {
        *out = other.write(&own.value(text));
        out
    })
}
