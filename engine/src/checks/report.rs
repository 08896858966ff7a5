//! What a run of a check found, violations first.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Answer, Kind, SIDES, Terms};
use crate::export::{Field, Sheet};
use crate::table::{Column, Store};
use crate::values::Values;
use crate::wording::{capitalised, count, number, shortened};

/// The lines that a report lists: of those that are no violation, and of those that are. All are counted.
const MOST_LINES: [usize; 2] = [10_000, 100_000];
const KEPT_CHARS: usize = 500;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Those with an error or a violation come first.
    pub items: Vec<ItemReport>,
    pub lines: Vec<Line>,
    /// The lines that there was no room for.
    pub omitted: u64,
    pub measures: Vec<Measure>,
    pub anomalies: Vec<Anomaly>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ItemReport {
    pub name: String,
    /// What it came to, or why it could not be judged.
    pub summary: String,
    #[serde(rename = "isError")]
    pub is_error: bool,
    pub violations: u64,
}

/// One comparison.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub item: String,
    /// The values of its dimensions or its key.
    pub group: String,
    /// The metric or the column.
    pub subject: String,
    pub source: Option<String>,
    pub target: Option<String>,
    pub difference: Option<String>,
    pub threshold: Option<String>,
    pub note: String,
    pub is_violation: bool,
}

/// A figure to follow from run to run. It is only charted, so a float will do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measure {
    pub item: String,
    pub metric: String,
    /// The source's, and the target's.
    pub values: [f64; 2],
}

/// A measure that its own past does not explain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Anomaly {
    pub item: String,
    pub metric: String,
    pub expected: f64,
    pub message: String,
}

#[derive(Default)]
pub(super) struct Lines {
    kept: [Vec<Line>; 2],
    all: u64,
}

impl Lines {
    #[inline]
    pub fn add(&mut self, is_violation: bool, line: impl FnOnce() -> Line) {
        let kept = &mut self.kept[usize::from(is_violation)];
        self.all += 1;
        if kept.len() < MOST_LINES[usize::from(is_violation)] {
            kept.push(Line { is_violation, ..line() });
        }
    }
}

pub(super) fn kept(text: &str) -> String {
    shortened(text, KEPT_CHARS)
}

impl Report {
    /// `answers` are the source's and the target's, one for each of the terms.
    pub fn new(kind: Kind, terms: &[Terms], answers: [&[Answer]; 2]) -> Self {
        let (mut report, mut lines) = (Self::default(), Lines::default());
        for (position, terms) in terms.iter().enumerate() {
            let side = |side: usize| match answers[side].get(position) {
                Some(answer) => {
                    answer.as_ref().map_err(|cause| format!("the {} failed: {cause}", SIDES[side]))
                }
                None => Err(format!("the {} was not asked", SIDES[side])),
            };
            let judged = side(0).and_then(|source| kind.judge(terms, [source, side(1)?]));
            let (name, is_error) = (terms.name.clone(), judged.is_err());
            let judged = judged
                .unwrap_or_else(|cause| super::Judged { summary: sentence(&cause), ..Default::default() });
            report.items.push(ItemReport {
                name,
                summary: judged.summary,
                is_error,
                violations: judged.violations,
            });
            report.measures.extend(judged.measures);
            let all = lines.all + judged.lines.all;
            judged.lines.kept.into_iter().flatten().for_each(|line| lines.add(line.is_violation, || line));
            lines.all = all;
        }
        report.items.sort_by_key(|item| (!item.is_error, item.violations == 0));
        report.lines = lines.kept.into_iter().rev().flatten().collect();
        Self { omitted: lines.all - report.lines.len() as u64, ..report }
    }

    pub fn violations(&self) -> u64 {
        self.items.iter().map(|item| item.violations).sum()
    }

    pub fn has_error(&self) -> bool {
        self.items.iter().any(|item| item.is_error)
    }

    pub fn summary(&self) -> String {
        let (all, failed) = (
            count(self.items.len(), "comparison"),
            self.items.iter().filter(|item| item.is_error).collect_vec(),
        );
        let violated = self.items.iter().filter(|item| item.violations > 0).count();
        let sentences = [
            failed.first().map(|first| {
                format!(
                    "{} of {all} could not be made. `{}`: {}",
                    number(failed.len()),
                    first.name,
                    first.summary
                )
            }),
            (violated > 0).then(|| {
                format!("{} in {} of {all}.", count(self.violations(), "violation"), number(violated))
            }),
            (failed.is_empty() && violated == 0)
                .then(|| format!("The target agrees with the source in {all}.")),
            match self.anomalies.len() {
                0 => None,
                1 => Some("1 figure is unlike its past.".to_owned()),
                several => Some(format!("{} figures are unlike their past.", number(several))),
            },
        ];
        sentences.into_iter().flatten().join(" ")
    }

    pub fn sheet(&self, store: &Arc<Store>) -> crate::Result<Sheet> {
        let own = |text: &Option<String>| text.clone().unwrap_or_default();
        let failed = self.items.iter().filter(|item| item.is_error).map(|item| {
            ("ERROR", Line { item: item.name.clone(), note: item.summary.clone(), ..Line::default() })
        });
        let lines =
            self.lines.iter().map(|line| (if line.is_violation { "VIOLATION" } else { "OK" }, line.clone()));
        let rows = failed.chain(lines).map(|(result, it)| {
            [
                result.to_owned(),
                it.item,
                it.group,
                it.subject,
                own(&it.source),
                own(&it.target),
                own(&it.difference),
                own(&it.threshold),
                it.note,
            ]
        });
        let rows = rows.collect_vec();
        let names =
            ["result", "item", "group", "subject", "source", "target", "difference", "threshold", "note"];
        let field = |(position, name): (usize, &str)| {
            let column = Column::from_texts(store, rows.iter().map(|row| &row[position]))?;
            Ok(if name == "difference" {
                Field::values(name, &Values::detect(&column, false)?)
            } else {
                Field::text(name, column)
            })
        };
        Ok(Sheet::new("report", names.into_iter().enumerate().map(field).collect::<crate::Result<Vec<_>>>()?))
    }
}

fn sentence(cause: &str) -> String {
    capitalised(&shortened(cause.trim().trim_end_matches('.'), 2 * KEPT_CHARS)) + "."
}
