//! Finds the rows that share each record's key, in the strictest key form that serves.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::Result;
use crate::plans::{Groups, Keys, Planner};
use crate::profile::{Dataset, KeyCandidate};
use crate::table::{Column, NO_ROW, Row};
use crate::values::KeyForm;

#[derive(Clone, Debug)]
pub struct Matches {
    pub form: KeyForm,
    /// The dataset's rows by key.
    pub groups: Groups,
    /// For each record, the first row with its key.
    pub row_of: Vec<Row>,
    /// For each row that is first with its key, the first record with that key.
    pub record_of: Vec<Row>,
    /// Distinct keys that both sides have.
    pub keys: u64,
    pub records: u64,
    pub rows: u64,
}

impl Matches {
    /// Matches the dataset's `columns` against the records' `attributes`.
    pub fn find(
        planner: &Planner,
        attributes: &[&Column],
        dataset: &Dataset,
        columns: &[usize],
        exact: bool,
    ) -> Result<Self> {
        let (records, rows) =
            (Keys::new(attributes.iter().copied(), KeyForm::Exact), dataset.keys_of(columns));
        let find = || {
            let is_own = |key: &&KeyCandidate| key.positions.iter().sorted().eq(columns.iter().sorted());
            let groups = dataset
                .keys
                .iter()
                .find(is_own)
                .map_or_else(|| planner.groups(&rows), |key| Ok(key.groups.clone()))?;
            let split = attributes.len() != columns.len();
            let row_of =
                if split { vec![NO_ROW; records.rows()] } else { planner.matches(&records, &rows)? };
            let matches = Self::new(KeyForm::Exact, groups, row_of);
            match (split, exact) {
                (true, _) => matches.loosened(planner, &records, &rows, &KeyForm::SPLIT),
                (false, false) => matches.loosened(planner, &records, &rows, &KeyForm::LOOSER),
                (false, true) => Ok(matches),
            }
        };
        let bytes = (records.rows() + rows.rows()) * size_of::<Row>();
        rows.store().recall(("matches", &records, &rows, exact), |_| bytes, find)
    }

    /// Rows that are grouped, and matched with none of the `records`.
    pub fn none(records: usize, groups: Groups) -> Self {
        Self::new(KeyForm::Exact, groups, vec![NO_ROW; records])
    }

    pub fn new(form: KeyForm, groups: Groups, row_of: Vec<Row>) -> Self {
        let (mut record_of, mut records) = (vec![NO_ROW; groups.first.len()], 0);
        for (record, &row) in row_of.iter().enumerate().rev().filter(|(_, row)| **row != NO_ROW) {
            record_of[row as usize] = record as Row;
            records += 1;
        }
        let keys = record_of.iter().filter(|&&record| record != NO_ROW).count() as u64;
        let mut matches = Self { form, groups, row_of, record_of, keys, records, rows: 0 };
        if matches.groups.repeats() == 0 {
            return Self { rows: keys, ..matches };
        }
        matches.rows =
            (0..matches.record_of.len()).filter(|&row| matches.first_record(row) != NO_ROW).count() as u64;
        matches
    }

    /// The first record with the key of any row.
    pub fn first_record(&self, row: usize) -> Row {
        self.record_of.get(self.groups.first[row] as usize).copied().unwrap_or(NO_ROW)
    }

    /// Tries `forms`, strictest first, on what is left over on both sides.
    fn loosened(mut self, planner: &Planner, records: &Keys, rows: &Keys, forms: &[KeyForm]) -> Result<Self> {
        let spare_records =
            self.row_of.iter().positions(|&row| row == NO_ROW).map(|record| record as Row).collect_vec();
        let is_spare =
            |&row: &Row| self.groups.first[row as usize] == row && self.record_of[row as usize] == NO_ROW;
        let spare_rows = (0..rows.rows() as Row).filter(is_spare).collect_vec();
        let Some(&loosest) = forms.last().filter(|_| !spare_records.is_empty() && !spare_rows.is_empty())
        else {
            return Ok(self);
        };
        let (seeking, among) = (records.take(&spare_records)?, rows.take(&spare_rows)?);
        let found_in = |form: KeyForm| planner.matches(&seeking.in_form(form), &among.in_form(form));
        let gain = |found: &[Row]| found.iter().filter(|&&row| row != NO_ROW).count();
        if gain(&found_in(loosest)?) == 0 {
            return Ok(self);
        }
        let distinct_records = planner.groups(records)?.distinct;
        let tried: Vec<_> =
            forms.iter().map(|&form| found_in(form).map(|found| (form, found))).try_collect()?;
        for (form, found) in tried
            .into_iter()
            .filter(|(_, found)| gain(found) > 0)
            .sorted_by_key(|(_, found)| Reverse(gain(found)))
        {
            if planner.groups(&rows.in_form(form))?.distinct == self.groups.distinct
                && planner.groups(&records.in_form(form))?.distinct == distinct_records
            {
                for (&record, row) in spare_records.iter().zip(found).filter(|(_, row)| *row != NO_ROW) {
                    self.row_of[record as usize] = spare_rows[row as usize];
                }
                return Ok(Self::new(form, self.groups, self.row_of));
            }
        }
        Ok(self)
    }
}
