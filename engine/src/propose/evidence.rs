//! Why a column was mapped as it was, as data that every interface renders.

use serde::{Deserialize, Serialize};

use super::{Finding, Scene};
use crate::Result;
use crate::master::{Mapping, MappingKind, Shape};
use crate::table::{Column, NO_ROW, Row};
use crate::values::{Verdict, verdicts};
use crate::wording::{count, percent};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// Joined rows that have both values. A row that fills many records counts once for each.
    pub compared: u64,
    pub agreeing: u64,
    /// The first rows that do not agree.
    pub examples: Vec<Example>,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Example {
    /// Of the dataset, counted from 1.
    pub row: Row,
    /// The record's key.
    pub key: String,
    pub value: String,
    /// What the master, or the lookup table, has.
    pub expected: String,
}

/// How two columns compare on all joined rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Agreement {
    pub compared: u64,
    pub agreeing: u64,
    /// Rows that have at least one of the two values.
    pub either: u64,
    /// The records that differ.
    pub differing: Vec<Row>,
}

impl Agreement {
    pub fn share(&self) -> f64 {
        self.agreeing as f64 / self.compared.max(1) as f64
    }

    /// Such as "98.2% of 900,114 rows".
    pub fn phrase(&self) -> String {
        format!("{} of {}", percent(self.agreeing, self.compared), count(self.compared, "row"))
    }
}

impl Scene<'_> {
    /// Compares an attribute with cells that are in the order of the records.
    pub(super) fn agreement(&self, attribute: usize, aligned: &Column) -> Result<Agreement> {
        let (links, master) = (&self.joined.links, &self.draft.attributes[attribute].values.matched);
        if self.sample.joined == 0 {
            return Ok(Agreement::default());
        }
        let count = || {
            let (verdicts, mut found) =
                (verdicts(master, &aligned.resized(links.known)?)?, Agreement::default());
            let joined = verdicts.iter().zip(&links.row_of);
            found.either = joined
                .filter(|&(&verdict, &row)| (verdict != Verdict::BothEmpty) & (row != NO_ROW))
                .count() as u64;
            found.agreeing = verdicts.iter().filter(|&&verdict| verdict == Verdict::Agree).count() as u64;
            found.differing.extend(
                (0..).zip(verdicts).filter(|it| it.1 == Verdict::Differ).map(|(record, _): (Row, _)| record),
            );
            Ok(Agreement { compared: found.agreeing + found.differing.len() as u64, ..found })
        };
        let bytes = |found: &Agreement| size_of_val(&found.differing[..]);
        master.store().recall(("agreement", master, aligned, self.joined.order), bytes, count)
    }

    pub(super) fn join_column(&self, column: usize, attribute: usize) -> Result<Finding> {
        let known = self.joined.links.known;
        let compared = known as u64 - self.joined.aligned[column].matched.resized(known)?.count_empty()?;
        let reason = "The rows are joined on it.".to_owned();
        let evidence = Evidence { compared, agreeing: compared, examples: Vec::new(), reason };
        Ok(Finding { mapping: self.mapping(MappingKind::Same, &[attribute]), evidence, ..Finding::default() })
    }

    pub(super) fn detail(&self, column: usize) -> Finding {
        let reason = match self.joined.varies_at[column] {
            Some(row) => format!(
                "It varies within a record, first in {}, so only the details hold it.",
                self.dataset.place(row)
            ),
            None if self.joined.links.shape == Shape::ManyToMany => {
                "Many rows go to many records, so only the details hold it.".to_owned()
            }
            None => "Only the details hold it.".to_owned(),
        };
        let mapping = Mapping { detail: Some(true), ..Mapping::default() };
        Finding { mapping, evidence: Evidence { reason, ..Evidence::default() }, ..Finding::default() }
    }

    pub(super) fn unmatched(&self, column: usize, potential: &[usize]) -> Finding {
        let nearest = potential.first().map(|&attribute| (attribute, self.sample.compare(column, attribute)));
        let reason = match nearest {
            _ if self.draft.members.is_empty() => "The first dataset starts the master.".to_owned(),
            _ if self.dataset.columns[column].statistics.filled == 0 => "It is empty.".to_owned(),
            _ if self.sample.joined == 0 => {
                "No row is joined, so there is nothing to compare it with.".to_owned()
            }
            Some((attribute, seen)) if seen.agreeing * 2 >= seen.compared && seen.compared > 0 => format!(
                "It agrees with `{}` in {}{}, which is too little, or could be chance.",
                self.draft.attributes[attribute].id,
                seen.phrase(),
                if self.sample.is_complete() { "" } else { " of a sample" },
            ),
            _ => "No attribute has its values, or fixes them.".to_owned(),
        };
        Finding { evidence: Evidence { reason, ..Evidence::default() }, ..Finding::default() }
    }
}
