//! What a reconciliation came to, as plain data for every interface to render.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::findings::{self, Finding};
use super::money::{Money, Total};
use super::{Baseline, Progress, Reconciliation, both};
use crate::Result;
use crate::wording::{count, number, percent};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub summary: String,
    pub pairs: u64,
    pub only_left: u64,
    pub only_right: u64,
    /// Pairs in which a field differs.
    pub breaks: u64,
    pub ties: u64,
    /// Ties, doubtful pairs and suggestions.
    pub to_review: u64,
    pub by_hand: u64,
    /// Decisions about rows that these versions do not have.
    pub orphaned: u64,
    pub left: SideReport,
    pub right: SideReport,
    pub passes: Vec<PassReport>,
    /// Of the compared fields.
    pub fields: Vec<Finding>,
    pub baseline: Option<Baseline>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SideReport {
    pub name: String,
    pub rows: u64,
    pub matched: u64,
    /// The column that is totalled.
    pub amount: Option<String>,
    /// One for each currency.
    pub totals: Vec<Total>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PassReport {
    pub name: String,
    pub pairs: u64,
    pub findings: Vec<Finding>,
}

impl Report {
    pub(super) fn new(done: &Reconciliation, progress: &Progress) -> Result<Self> {
        let [left, right] = both(|side| {
            let (dataset, amounts) = (&done.sides[side], done.rules.amounts.as_ref());
            let amount = amounts.and_then(|amounts| [&amounts.left, &amounts.right][side].as_ref());
            let totals = amount.map(|amount| Money::new(dataset, amount)?.totals(&progress.is_matched[side]));
            Ok(SideReport {
                name: dataset.name.clone(),
                rows: dataset.rows() as u64,
                matched: (dataset.rows() - done.unmatched[side].len()) as u64,
                amount: amount.map(|amount| amount.column.clone()),
                totals: totals.transpose()?.unwrap_or_default(),
            })
        })?;
        let pass = |position: usize| {
            Ok(PassReport {
                name: done.pass_name(Some(position as u8)),
                pairs: done.pairs.iter().filter(|pair| pair.pass == Some(position as u8)).count() as u64,
                findings: findings::of_pass(done, position)?,
            })
        };
        let warnings = done.sides.iter().map(|side| {
            let file = side.file.path.file_name().unwrap_or_default().display();
            Ok(side.reading_warnings()?.into_iter().map(|warning| format!("{file}: {warning}")).collect_vec())
        });
        let mut report = Self {
            pairs: done.pairs.len() as u64,
            only_left: left.rows - left.matched,
            only_right: right.rows - right.matched,
            breaks: done.breaks.len() as u64,
            ties: done.pairs.iter().filter(|pair| pair.is_tied).count() as u64,
            to_review: done.doubtful.len() as u64,
            by_hand: done.pairs.iter().filter(|pair| pair.pass.is_none()).count() as u64,
            orphaned: progress.orphaned as u64,
            passes: (0..done.rules.passes.len()).map(pass).collect::<Result<_>>()?,
            fields: findings::of_fields(done),
            warnings: warnings.flatten_ok().collect::<Result<_>>()?,
            left,
            right,
            ..Self::default()
        };
        report.summary = report.in_words();
        Ok(report)
    }

    pub fn has_differences(&self) -> bool {
        self.only_left + self.only_right + self.breaks > 0
    }

    fn in_words(&self) -> String {
        let share = |side: &SideReport| {
            format!(
                "{} of the {} of `{}`",
                percent(side.matched, side.rows),
                count(side.rows, "row"),
                side.name
            )
        };
        match self.pairs {
            0 if self.left.rows.min(self.right.rows) == 0 => {
                "No rows pair, because a side has none.".to_owned()
            }
            0 if self.passes.is_empty() => {
                "No rows pair. Nothing links them beyond chance, so the two seem to be unrelated.".to_owned()
            }
            0 => "No rows pair under these rules.".to_owned(),
            pairs => format!(
                "{} cover {}, and {}. {} of them {} in a field.",
                count(pairs, "pair"),
                share(&self.left),
                share(&self.right),
                if self.breaks == 0 { "None".to_owned() } else { number(self.breaks) },
                if self.breaks > 1 { "differ" } else { "differs" },
            ),
        }
    }
}

impl Reconciliation {
    pub fn pass_name(&self, pass: Option<u8>) -> String {
        let Some(position) = pass.map(usize::from) else { return "By hand".to_owned() };
        Some(self.rules.passes[position].name.clone())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("Pass {}", position + 1))
    }
}
