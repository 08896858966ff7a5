//! Which row of a dataset belongs to which record, under each shape.

use itertools::Itertools;
use rayon::prelude::*;

use super::pairing::Contest;
use super::{Draft, Matches, Shape};
use crate::profile::Dataset;
use crate::table::{Column, NO_ROW, Row};
use crate::values::{KeyForm, Values, Verdict, verdicts};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Links {
    pub shape: Shape,
    pub form: KeyForm,
    /// How many records there were before this dataset added its own.
    pub known: usize,
    /// For each record, the row that fills it. Of many rows, the first.
    pub row_of: Vec<Row>,
    /// For each row, its record. Of many records, the first.
    pub record_of: Vec<Row>,
}

impl Links {
    /// Every row becomes a record.
    pub fn appended(known: usize, rows: usize) -> Result<Self> {
        let (shape, form) = (Shape::OneToOne, KeyForm::Exact);
        Self { shape, form, known, row_of: vec![NO_ROW; known], record_of: vec![NO_ROW; rows] }
            .with_new_records(|row| row)
    }

    /// Every row becomes a record or, under many to one, every key does.
    pub fn unjoined(known: usize, dataset: &Dataset, shape: Shape) -> Result<Self> {
        match dataset.keys.first().filter(|_| shape == Shape::ManyToOne) {
            Some(key) => Self::new(&Matches::none(known, key.groups.clone()), shape, |_| Ok(Vec::new())),
            None => Self::appended(known, dataset.rows()),
        }
    }

    /// Where keys repeat under one to one, rows pair by the attributes and columns that `compared` gives.
    pub fn new(
        matches: &Matches,
        shape: Shape,
        compared: impl FnOnce(&Contest) -> Result<Vec<(Column, Column)>>,
    ) -> Result<Self> {
        let rows = matches.record_of.len();
        let (row_of, record_of) = (matches.row_of.clone(), matches.record_of.clone());
        let mut links = Self { shape, form: matches.form, known: row_of.len(), row_of, record_of };
        if shape.has_many_rows() {
            links.record_of = (0..rows).map(|row| matches.first_record(row)).collect();
        } else if shape == Shape::OneToOne && (matches.records, matches.rows) != (matches.keys, matches.keys)
        {
            let contest = Contest::of(matches);
            contest.settle(&compared(&contest)?, &mut links.row_of)?;
            links.record_of.fill(NO_ROW);
            for (&row, record) in links.row_of.iter().zip(0..).filter(|(row, _)| **row != NO_ROW) {
                links.record_of[row as usize] = record;
            }
        }
        match shape {
            Shape::OneToOne => links.with_new_records(|row| row),
            // A row with no key is a group of its own.
            Shape::ManyToOne => links.with_new_records(|row| row.min(matches.groups.first[row as usize])),
            Shape::OneToMany | Shape::ManyToMany => Ok(links),
        }
    }

    /// Gives a record to each row that has none, shared with the earlier row that `founder` names.
    fn with_new_records(mut self, founder: impl Fn(Row) -> Row) -> Result<Self> {
        if self.known + self.record_of.len() >= NO_ROW as usize {
            return Err(Error::Limit { what: "the number of records".into(), limit: "4 billion".into() });
        }
        for row in 0..self.record_of.len() {
            if self.record_of[row] == NO_ROW {
                let founder = founder(row as Row) as usize;
                if founder == row {
                    self.record_of[row] = self.row_of.len() as Row;
                    self.row_of.push(row as Row);
                }
                self.record_of[row] = self.record_of[founder];
            }
        }
        Ok(self)
    }

    /// Rows that found a record which was already there.
    pub fn matched_rows(&self) -> u64 {
        self.record_of.iter().filter(|&&record| (record as usize) < self.known).count() as u64
    }

    pub fn new_records(&self) -> u64 {
        (self.row_of.len() - self.known) as u64
    }

    /// The rows whose cells the master does not hold in full.
    pub fn details(&self) -> Vec<Row> {
        if self.shape == Shape::OneToOne
            && self.row_of.iter().filter(|&&row| row != NO_ROW).count() == self.record_of.len()
        {
            return Vec::new();
        }
        // A row can also lose its place to another when two records are merged.
        let is_detail = |&(&record, row): &(&Row, Row)| {
            self.shape.has_many_rows() || self.row_of.get(record as usize) != Some(&row)
        };
        self.record_of.iter().zip(0..).filter(is_detail).map(|(_, row)| row).collect()
    }
}

/// A dataset's columns in the order of the records.
pub struct Joined {
    pub links: Links,
    /// Equal only for links that give the same records the same rows.
    pub order: u128,
    pub aligned: Vec<Values>,
    /// For each column, a row in which it differs from its record's first row. Empty counts as a value.
    pub varies_at: Vec<Option<Row>>,
}

impl Joined {
    pub fn on(draft: &Draft, dataset: &Dataset, matches: &Matches, shape: Shape) -> Result<Self> {
        let attributes = draft.attributes.iter().map(|attribute| &attribute.values.matched).collect_vec();
        let columns = dataset.columns.iter().map(|column| &column.values.matched).collect_vec();
        Self::new(
            dataset,
            Links::new(matches, shape, |contest| contest.corresponding(&attributes, &columns))?,
        )
    }

    pub fn new(dataset: &Dataset, links: Links) -> Result<Self> {
        let firsts = (links.shape == Shape::ManyToOne)
            .then(|| links.record_of.iter().map(|&record| links.row_of[record as usize]).collect_vec());
        let order = crate::recall::origin((links.known, &links.row_of));
        let align = |values: &Values| -> Result<(Values, Option<Row>)> {
            let verdicts = firsts
                .as_ref()
                .map(|firsts| verdicts(&values.shown, &values.shown.take(firsts)?))
                .transpose()?;
            let varies_at = verdicts
                .into_iter()
                .flatten()
                .position(|verdict| matches!(verdict, Verdict::Differ | Verdict::OneEmpty));
            Ok((
                values.recall(("aligned", order), || values.take(&links.row_of))?,
                varies_at.map(|row| row as Row),
            ))
        };
        let (aligned, varies_at) =
            dataset.columns.par_iter().map(|column| align(&column.values)).collect::<Result<_>>()?;
        Ok(Self { links, order, aligned, varies_at })
    }

    /// Whether a column can only be kept in the details.
    pub fn is_detail(&self, column: usize) -> bool {
        self.links.shape == Shape::ManyToMany || self.varies_at[column].is_some()
    }
}
