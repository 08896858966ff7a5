//! Rules: corrections that follow a pattern, and so also apply to rows that nobody has seen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::operation::quoted;
use super::{EditError, Edits};
use crate::Result;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub id: u32,
    pub state: RuleState,
    /// In which it was accepted or dismissed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    pub column: String,
    #[serde(flatten)]
    pub pattern: Pattern,
    /// How many edits follow it.
    #[serde(default)]
    pub support: u64,
    /// By cycle, how many rows it would have changed that people left alone or changed otherwise.
    #[serde(default)]
    pub against: BTreeMap<String, u64>,
    /// The keys of a few rows for it, and of a few against.
    #[serde(default)]
    pub examples: Vec<String>,
    #[serde(default)]
    pub counter_examples: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RuleState {
    Offered,
    Accepted,
    Dismissed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Pattern {
    Trim,
    UpperCase,
    LowerCase,
    Replace { from: String, to: String },
    DeleteWhere { value: String },
}

impl Pattern {
    /// Those that need no values.
    pub(super) const GENERAL: [Self; 3] = [Self::Trim, Self::UpperCase, Self::LowerCase];

    /// What it makes of a cell, if it changes it.
    pub(super) fn rewrite(&self, text: &str) -> Option<String> {
        let new = match self {
            Self::Trim => text.trim().to_owned(),
            Self::UpperCase => text.to_uppercase(),
            Self::LowerCase => text.to_lowercase(),
            Self::Replace { from, to } if from == text => to.clone(),
            Self::Replace { .. } | Self::DeleteWhere { .. } => return None,
        };
        (new != text).then_some(new)
    }

    pub(super) fn deletes(&self, text: &str) -> bool {
        matches!(self, Self::DeleteWhere { value } if value == text)
    }
}

impl Rule {
    pub fn description(&self) -> String {
        let column = quoted(&self.column);
        match &self.pattern {
            Pattern::Trim => format!("Trim the spaces around {column}"),
            Pattern::UpperCase => format!("Write {column} in capitals"),
            Pattern::LowerCase => format!("Write {column} in small letters"),
            Pattern::Replace { from, to } => {
                format!("In {column}, change {} to {}", quoted(from), quoted(to))
            }
            Pattern::DeleteWhere { value } => format!("Delete the rows where {column} is {}", quoted(value)),
        }
    }

    pub fn changes(&self, text: &str) -> bool {
        self.pattern.rewrite(text).is_some()
    }

    pub fn counter_example_count(&self) -> u64 {
        self.against.values().sum()
    }
}

/// What a column's rules make of a cell, if they change it. They run until none has more to do, so
/// that a second run changes nothing. Rules that undo each other leave the cell as it is.
pub(super) fn rewritten(patterns: &[&Pattern], text: &str) -> Option<String> {
    let next = |text: &str| patterns.iter().find_map(|pattern| pattern.rewrite(text));
    let mut steps = std::iter::successors(next(text), |text| next(text));
    let last = steps.by_ref().take(4 * patterns.len()).last()?;
    steps.next().is_none().then_some(last)
}

impl Edits {
    /// Accepts or dismisses a rule, in the round that has begun.
    pub fn decide_rule(&mut self, id: u32, is_accepted: bool) -> Result<()> {
        let rule =
            self.rules.iter_mut().find(|rule| rule.id == id).ok_or_else(|| EditError::unknown("rule", id))?;
        rule.state = if is_accepted { RuleState::Accepted } else { RuleState::Dismissed };
        rule.round = Some(self.last_ids.0);
        Ok(())
    }

    pub fn accepted_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.state == RuleState::Accepted)
    }

    /// The accepted patterns of one column. A replacement comes first, as it names the cell as it was.
    pub(super) fn patterns(&self, is_column: impl Fn(&str) -> bool) -> Vec<&Pattern> {
        let mut patterns: Vec<_> =
            self.accepted_rules().filter(|rule| is_column(&rule.column)).map(|rule| &rule.pattern).collect();
        patterns.sort_by_key(|pattern| Pattern::GENERAL.contains(pattern));
        patterns
    }
}
