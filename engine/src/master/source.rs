//! A column, or a section of one, that gives an attribute values.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::Links;
use crate::Result;
use crate::table::{NO_ROW, Row};
use crate::values::{Values, agree, differences};

#[derive(Clone, Hash)]
pub struct Source {
    pub member: usize,
    pub column: usize,
    pub is_section: bool,
    /// In the order of the records that there were once it had joined or, with a `spread`, of its own rows.
    pub(super) cells: Values,
    pub(super) spread: Option<Arc<Spread>>,
}

/// Where the rows of a dataset go that fills few of the records. Its columns then need no second copy,
/// which for a thousand datasets would each be as long as the master.
#[derive(Hash)]
pub struct Spread {
    /// Ascending, each with the row that fills it.
    records: Vec<Row>,
    rows: Vec<Row>,
}

impl Spread {
    pub(super) fn of(links: &Links) -> Option<Self> {
        let filled = || (0..).zip(&links.row_of).filter(|(_, row)| **row != NO_ROW);
        (filled().count() * 2 < links.row_of.len()).then(|| {
            let (records, rows) = filled().map(|(record, &row): (Row, _)| (record, row)).unzip();
            Self { records, rows }
        })
    }
}

impl Source {
    /// What it says of these records.
    pub fn at(&self, records: &[Row]) -> Result<Values> {
        let Some(spread) = &self.spread else { return self.cells.take(records) };
        let row = |record| spread.records.binary_search(record).map_or(NO_ROW, |place| spread.rows[place]);
        self.cells.take(&records.iter().map(row).collect_vec())
    }

    /// What it says of each of so many records.
    pub fn aligned(&self, records: usize) -> Result<Values> {
        let Some(spread) = &self.spread else { return self.cells.resized(records) };
        let mut rows = vec![NO_ROW; records];
        spread.records.iter().zip(&spread.rows).for_each(|(&record, &row)| rows[record as usize] = row);
        self.cells.take(&rows)
    }

    /// Writes `own` as the choice of each record that it has a value for, where it `beats` the choice so far.
    pub(super) fn claim(
        &self,
        choices: &mut [u32],
        own: u32,
        beats: impl Fn(u32) -> bool + Sync,
    ) -> Result<()> {
        let shown = &self.cells.shown;
        if let Some(spread) = &self.spread {
            let is_empty = shown.map_rows(str::is_empty)?;
            for (&record, &row) in spread.records.iter().zip(&spread.rows) {
                if !is_empty[row as usize] && beats(choices[record as usize]) {
                    choices[record as usize] = own;
                }
            }
            return Ok(());
        }
        let segments = choices[..shown.rows()].par_chunks_mut(shown.store().segment_rows()).enumerate();
        segments.filter(|(index, _)| !shown.is_blank(*index)).try_for_each(|(index, choices)| {
            let cells = shown.segment(index)?;
            for (row, choice) in choices.iter_mut().enumerate() {
                if beats(*choice) && !cells.get(row).is_empty() {
                    *choice = own;
                }
            }
            Ok(())
        })
    }

    /// The records in which it has a value that the master does not show.
    pub(super) fn losses(&self, master: &Values) -> Result<Vec<Row>> {
        match &self.spread {
            Some(spread) => self.losses_among(master, &spread.records),
            None => losses(master, &self.aligned(master.rows())?),
        }
    }

    pub(super) fn losses_among(&self, master: &Values, records: &[Row]) -> Result<Vec<Row>> {
        let lost = losses(&master.take(records)?, &self.at(records)?)?;
        Ok(lost.into_iter().map(|place| records[place as usize]).collect())
    }
}

fn losses(master: &Values, source: &Values) -> Result<Vec<Row>> {
    let mut lost = differences(&master.shown, &source.shown)?;
    if !master.matched.is(&master.shown) || !source.matched.is(&source.shown) {
        // A date in a column of text can still be the master's date, written another way.
        let [ours, theirs] = [master, source].map(|values| values.matched.take(&lost)?.to_strings());
        let mut same = ours?.into_iter().zip(theirs?).map(|(a, b)| !a.is_empty() && agree(&a, &b));
        lost.retain(|_| same.next() != Some(true));
    }
    Ok(lost)
}
