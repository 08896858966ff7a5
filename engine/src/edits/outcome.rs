//! What became of each edit on one source.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Edits, Value};
use crate::Result;
use crate::export::{Field, Sheet};
use crate::table::{Column, Row, Store};
use crate::wording::{list, number};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum State {
    Applied,
    /// The source now says the same.
    Absorbed,
    /// The source has a third value, which stands.
    Stale,
    /// The source lacks its row or column. It applies again if that returns.
    Orphaned,
    /// It was corrected in different ways, so the source stands until a person decides.
    Inconsistent,
    /// It would break a type, key or join of the recipe.
    Blocked,
    #[default]
    Dropped,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub state: State,
    /// Why it does not apply, as a sentence.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// What the source has, where that is not what the edit expected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Value>,
    /// The source's row, or the master's record, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<Row>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Counts {
    pub applied: u64,
    pub absorbed: u64,
    pub stale: u64,
    pub orphaned: u64,
    pub inconsistent: u64,
    pub blocked: u64,
    /// The stale, inconsistent and blocked ones, which a person must look at.
    pub waiting: u64,
    /// Cells that accepted rules changed, and rows that they deleted.
    pub by_rules: u64,
    /// Rules that nobody has accepted or dismissed.
    pub rules_offered: u64,
}

impl State {
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Stale | Self::Inconsistent | Self::Blocked)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Absorbed => "absorbed",
            Self::Stale => "stale",
            Self::Orphaned => "orphaned",
            Self::Inconsistent => "inconsistent",
            Self::Blocked => "blocked",
            Self::Dropped => "dropped",
        }
    }

    pub(crate) fn because(self, reason: impl Into<String>) -> Outcome {
        Outcome { state: self, reason: reason.into(), ..Outcome::default() }
    }
}

impl From<State> for Outcome {
    fn from(state: State) -> Self {
        state.because("")
    }
}

impl Counts {
    pub fn of(outcomes: &[Outcome]) -> Self {
        let count = |wanted: &dyn Fn(State) -> bool| {
            outcomes.iter().filter(|outcome| wanted(outcome.state)).count() as u64
        };
        let [applied, absorbed, stale, orphaned, inconsistent, blocked] = [
            State::Applied,
            State::Absorbed,
            State::Stale,
            State::Orphaned,
            State::Inconsistent,
            State::Blocked,
        ]
        .map(|wanted| count(&|state| state == wanted));
        let waiting = count(&State::is_waiting);
        Self { applied, absorbed, stale, orphaned, inconsistent, blocked, waiting, ..Self::default() }
    }

    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    /// Such as "Edits: 12 applied and 1 stale. 1 is waiting for review."
    pub fn summary(&self) -> String {
        let counts = [
            (self.applied, State::Applied),
            (self.absorbed, State::Absorbed),
            (self.stale, State::Stale),
            (self.inconsistent, State::Inconsistent),
            (self.blocked, State::Blocked),
            (self.orphaned, State::Orphaned),
        ];
        let counts = counts.iter().filter(|(count, state)| *count > 0 || *state == State::Applied);
        let mut sentences = vec![format!(
            "Edits: {}.",
            list(counts.map(|(count, state)| format!("{} {}", number(*count), state.label())))
        )];
        if self.by_rules > 0 {
            sentences.push(format!("Rules made {}.", crate::wording::count(self.by_rules, "change")));
        }
        sentences.push(match self.waiting {
            0 => "None is waiting for review.".to_owned(),
            1 => "1 is waiting for review.".to_owned(),
            many => format!("{} are waiting for review.", number(many)),
        });
        sentences.join(" ")
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            applied: a.applied + b.applied,
            absorbed: a.absorbed + b.absorbed,
            stale: a.stale + b.stale,
            orphaned: a.orphaned + b.orphaned,
            inconsistent: a.inconsistent + b.inconsistent,
            blocked: a.blocked + b.blocked,
            waiting: a.waiting + b.waiting,
            by_rules: a.by_rules + b.by_rules,
            rules_offered: a.rules_offered + b.rules_offered,
        })
    }
}

impl Edits {
    /// One row for each edit, with what became of it and who made it, when and why. Each of `parts`
    /// has a dataset's name, or none for the master's own, its edits and their outcomes.
    pub fn sheet(store: &Arc<Store>, parts: &[(&str, &Self, &[Outcome])]) -> Result<Sheet> {
        const NAMES: [&str; 12] =
            ["dataset", "id", "edit", "key", "column", "from", "to", "state", "reason", "by", "at", "note"];
        let mut builders: [_; 12] = std::array::from_fn(|_| crate::table::ColumnBuilder::new(store));
        for (dataset, edits, outcomes) in parts {
            for (edit, outcome) in edits.edits.iter().zip(*outcomes) {
                let (operation, round) = (edit.operation(), edits.origin(edit).cloned().unwrap_or_default());
                let (from, to) = operation.values().unwrap_or_default();
                let column = if let super::Operation::Override { attribute, .. } = operation {
                    Some(attribute.as_str())
                } else {
                    operation.column()
                };
                let cells = [
                    dataset,
                    edit.id.to_string().as_str(),
                    &operation.description(),
                    &operation.key().unwrap_or_default(),
                    column.unwrap_or_default(),
                    &from,
                    to,
                    outcome.state.label(),
                    &outcome.reason,
                    &round.by,
                    &round.at.to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
                    &round.note,
                ]
                .map(str::to_owned);
                builders.iter_mut().zip(&cells).try_for_each(|(builder, text)| builder.push(text))?;
            }
        }
        let columns: Vec<Column> = builders.into_iter().map(|builder| builder.finish()).try_collect()?;
        Ok(Sheet::new(
            "edits",
            NAMES.into_iter().zip(columns).map(|(name, column)| Field::text(name, column)),
        ))
    }
}
