//! The outcome of a comparison, as plain data for the command line, the API and the pages to render.

use itertools::Itertools;
use serde::Serialize;

use super::alignment::Alignment;
use crate::Result;
use crate::profile::Dataset;
use crate::table::{NO_ROW, Row};

const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CompareReport {
    pub left: String,
    pub right: String,
    /// The left file's columns by which rows were paired. Empty if whole rows were.
    pub key: Vec<String>,
    /// How rows were paired, or why none were.
    pub pairing: String,
    pub columns: Columns,
    pub rows: Rows,
    /// One entry per common column.
    pub compared: Vec<ColumnComparison>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Columns {
    /// By their names in the left file.
    pub common: Vec<String>,
    pub only_left: Vec<String>,
    pub only_right: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rows {
    pub common: u64,
    /// Those of `common` with a cell that differs.
    pub differing: u64,
    pub only_left: u64,
    pub only_right: u64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnComparison {
    pub left: String,
    pub right: String,
    /// Whether they were paired by their values, not by name or place.
    pub by_content: bool,
    pub differing: u64,
    pub examples: Vec<Difference>,
}

/// Rows are counted from 1, and cells are as written.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub left_row: Row,
    pub right_row: Row,
    pub key: String,
    pub left: String,
    pub right: String,
}

impl CompareReport {
    pub(super) fn new(
        left: &Dataset,
        right: &Dataset,
        alignment: &Alignment,
        differing: &[Vec<Row>],
    ) -> Result<Self> {
        let Alignment { columns, named, key, partner, .. } = alignment;
        let compared = |(&(ours, theirs), rows): (&(usize, usize), &Vec<Row>)| -> Result<_> {
            let example = |&row: &Row| -> Result<_> {
                let key: Vec<String> = key
                    .iter()
                    .map(|&position| left.columns[position].values.shown.cell(row))
                    .try_collect()?;
                let other = partner[row as usize];
                let (left, right) =
                    (left.columns[ours].raw.cell(row)?, right.columns[theirs].raw.cell(other)?);
                Ok(Difference { left_row: row + 1, right_row: other + 1, key: key.join(", "), left, right })
            };
            Ok(ColumnComparison {
                left: left.columns[ours].name.clone(),
                right: right.columns[theirs].name.clone(),
                by_content: !named.contains(&(ours, theirs)),
                differing: rows.len() as u64,
                examples: rows.iter().take(EXAMPLES).map(example).try_collect()?,
            })
        };
        let (ours, theirs): (Vec<_>, Vec<_>) = columns.iter().copied().unzip();
        let others = |side: &Dataset, common: &[usize]| {
            side.names(&(0..side.columns.len()).filter(|position| !common.contains(position)).collect_vec())
        };
        let common = partner.iter().filter(|&&row| row != NO_ROW).count() as u64;
        let mut warnings = Vec::new();
        for side in [left, right] {
            warnings.extend(
                side.reading_warnings()?.iter().map(|warning| format!("{}: {warning}", side.label())),
            );
        }
        Ok(Self {
            left: left.label(),
            right: right.label(),
            key: left.names(key),
            pairing: pairing(left, right, alignment, common),
            columns: Columns {
                common: left.names(&ours),
                only_left: others(left, &ours),
                only_right: others(right, &theirs),
            },
            rows: Rows {
                common,
                differing: differing.iter().kmerge().dedup().count() as u64,
                only_left: left.rows() as u64 - common,
                only_right: right.rows() as u64 - common,
            },
            compared: columns.iter().zip(differing).map(compared).try_collect()?,
            warnings,
        })
    }

    pub fn has_differences(&self) -> bool {
        let Rows { differing, only_left, only_right, .. } = self.rows;
        differing + only_left + only_right > 0
            || !self.columns.only_left.is_empty()
            || !self.columns.only_right.is_empty()
    }
}

fn pairing(left: &Dataset, right: &Dataset, alignment: &Alignment, common: u64) -> String {
    let [ours, theirs] = [(left, &alignment.key), (right, &alignment.right_key)]
        .map(|(side, key)| side.names(key).join("` + `"));
    let key = if ours == theirs { format!("`{ours}`") } else { format!("`{ours}` and `{theirs}`") };
    let repeats = if alignment.has_repeats {
        " Where a key repeats, equal rows pair first and each row pairs once."
    } else {
        ""
    };
    match (alignment.key.is_empty(), common) {
        (true, _) if alignment.columns.is_empty() => {
            "No rows pair: the files share no key and no column. Name a key with --key LEFT=RIGHT.".to_owned()
        }
        (true, _) => "The files share no key, so rows pair only if they are equal in every common column. \
                      A changed row counts once on each side."
            .to_owned(),
        (false, 0) => format!("No rows pair: no value of {key} is in both files."),
        (false, _) => format!("Rows pair on {key}, matched {}.{repeats}", alignment.form.description()),
    }
}
