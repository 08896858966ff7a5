//! A sample of the joined rows, as hashes that are cheap to compare in every combination.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::evidence::Agreement;
use crate::master::Draft;
use crate::profile::Dataset;
use crate::table::{Column, Row};
use crate::values::{Values, canonical_hashes};
use crate::{Result, Settings, sample};

/// Rows from which a column's general look is judged.
const GLANCED_ROWS: usize = 300;

pub struct JoinedSample {
    /// Rows that have a record. A record counts with one row only, and a row with one record.
    pub joined: usize,
    pub rows: Vec<Row>,
    pub columns: Vec<Arc<Sampled>>,
    pub attributes: Vec<Arc<Sampled>>,
}

pub struct Sampled {
    /// Of the canonical form. An empty cell has 0.
    pub hashes: Vec<u64>,
    /// For dates, of the month alone.
    months: Option<Vec<u64>>,
    has_months: bool,
    /// The first cells. Where no row is joined, they are from any rows.
    pub glance: Vec<String>,
}

impl JoinedSample {
    /// `record_of` gives each row's record. Those that the draft does not have yet are left out.
    pub fn new(draft: &Draft, dataset: &Dataset, record_of: &[Row], settings: &Settings) -> Result<Self> {
        let mut seen = vec![false; draft.records];
        let first_for =
            |record: &Row| seen.get_mut(*record as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        let joined = record_of.iter().positions(first_for).map(|row| row as Row).collect_vec();
        let rows =
            sample::rows(joined.len(), settings).iter().map(|&index| joined[index as usize]).collect_vec();
        let records = rows.iter().map(|&row| record_of[row as usize]).collect_vec();
        let columns = if draft.attributes.is_empty() { &[] } else { dataset.columns.as_slice() };
        Ok(Self {
            columns: columns
                .par_iter()
                .map(|column| Sampled::new(&column.values, &rows))
                .collect::<Result<_>>()?,
            attributes: draft
                .attributes
                .par_iter()
                .map(|attribute| Sampled::new(&attribute.values, &records))
                .collect::<Result<_>>()?,
            joined: joined.len(),
            rows,
        })
    }

    pub fn is_complete(&self) -> bool {
        self.rows.len() == self.joined
    }

    pub(super) fn compare(&self, column: usize, attribute: usize) -> Agreement {
        self.columns[column].compare(&self.attributes[attribute])
    }
}

impl Sampled {
    pub fn new(values: &Values, rows: &[Row]) -> Result<Arc<Self>> {
        let bytes = rows.len() * 2 * size_of::<u64>() + GLANCED_ROWS * 64;
        values.shown.store().recall(
            ("sampled", values, rows),
            |_| bytes,
            || Self::take(values, rows).map(Arc::new),
        )
    }

    fn take(values: &Values, rows: &[Row]) -> Result<Self> {
        let cells = values.matched.take(rows)?;
        let month =
            |text: &str| if text.is_empty() { 0 } else { xxh3_64(&text.as_bytes()[..text.len().min(7)]) };
        let glance: Column = match rows.len() {
            0 => values.matched.take(&sample::of_size(values.rows(), GLANCED_ROWS, 0))?,
            sampled => cells.resized(sampled.min(GLANCED_ROWS))?,
        };
        Ok(Self {
            hashes: canonical_hashes(&cells)?,
            months: values.matches_as.is_date().then(|| cells.map_rows(month)).transpose()?,
            has_months: values.extent.months,
            glance: glance.to_strings()?,
        })
    }

    /// The hashes by which two are compared: by month if either has dates that name no day.
    pub fn against<'a>(&'a self, other: &'a Self) -> (&'a [u64], &'a [u64]) {
        match (&self.months, &other.months) {
            (Some(ours), Some(theirs)) if self.has_months || other.has_months => (ours, theirs),
            _ => (&self.hashes, &other.hashes),
        }
    }

    pub(super) fn compare(&self, other: &Self) -> Agreement {
        let (ours, theirs) = self.against(other);
        let mut seen = Agreement::default();
        for (&a, &b) in ours.iter().zip(theirs) {
            seen.either += u64::from(a != 0 || b != 0);
            seen.compared += u64::from(a != 0 && b != 0);
            seen.agreeing += u64::from(a != 0 && a == b);
        }
        seen
    }
}
