//! The store of edits: each with its history, in rounds that can be undone.

use std::path::Path;

use chrono::{DateTime, Utc};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{EditError, Operation, Rule};
use crate::{Error, Result};

/// Enough for a filled column in each row of a large feed. Edits are held in memory.
const MOST_EDITS: usize = 5_000_000;

/// The edits of one dataset, or those of one master's records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Edits {
    pub format_version: u32,
    /// The ids of the columns by which new edits name their rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key: Vec<String>,
    /// The columns of the source that was last edited. Only another can be one of them renamed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// Makes every edit apply whenever its key matches.
    #[serde(default)]
    pub pinned: bool,
    /// The highest id that a round or an edit has had. None is given out twice.
    #[serde(default)]
    pub last_ids: (u32, u32),
    #[serde(default)]
    pub rounds: Vec<Round>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    #[serde(default)]
    pub edits: Vec<Edit>,
}

/// What one person did at one time: a working copy, or a change in the app.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Round {
    pub id: u32,
    /// Which export it was done on, from 1.
    pub cycle: u32,
    /// That export's file name.
    pub source: String,
    pub at: DateTime<Utc>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub by: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// What in its working copy was not taken for an edit, though a person could have meant it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// All that was ever done to one cell, row or column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub id: u32,
    /// Oldest first, and never empty.
    pub history: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub round: u32,
    pub kind: StepKind,
    /// Whether the edit applies whenever its key matches, if this step changes that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pin: Option<bool>,
    #[serde(flatten)]
    pub operation: Operation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum StepKind {
    /// A working copy had it.
    Learned,
    /// A working copy that had the other edits did not have this one.
    Omitted,
    /// A person asked for it outright, which settles whatever came before.
    Decided,
    /// A person asked for it to go.
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Decision {
    /// Uses one step of its history, by default the latest correction, over what the source has now.
    Apply {
        step: Option<usize>,
    },
    Drop,
    Pin,
    Unpin,
}

impl Default for Edits {
    fn default() -> Self {
        let (key, columns, pinned, last_ids, rounds, rules, edits) = Default::default();
        Self { format_version: Self::FORMAT_VERSION, key, columns, pinned, last_ids, rounds, rules, edits }
    }
}

impl Edits {
    pub const FORMAT_VERSION: u32 = 1;

    pub fn load(path: &Path) -> Result<Self> {
        let unreadable = |cause: String| EditError::Unreadable { path: path.to_owned(), cause };
        let edits: Self = crate::json::load(path, Self::FORMAT_VERSION).map_err(|fault| match fault {
            crate::json::Fault::Version(found) => EditError::Version(found),
            crate::json::Fault::Unreadable(cause) => unreadable(cause),
        })?;
        Ok(edits.fault().map_or(Ok(edits), |fault| Err(unreadable(fault)))?)
    }

    /// What a hand has broken, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        let is_sound = |step: &Step| {
            self.round(step.round).is_some()
                && step
                    .operation
                    .row()
                    .is_none_or(|row| row.copy != Some(0) && row.key.iter().next().is_some())
        };
        let unsound =
            self.edits.iter().find(|edit| edit.history.is_empty() || !edit.history.iter().all(is_sound));
        match unsound {
            _ if self.format_version != Self::FORMAT_VERSION => {
                Some(EditError::Version(self.format_version).to_string())
            }
            _ if !self.rounds.is_sorted_by(|a, b| a.id < b.id)
                || !self.edits.is_sorted_by(|a, b| a.id < b.id) =>
            {
                Some("the ids of its rounds and of its edits must rise".to_owned())
            }
            Some(edit) => Some(format!(
                "edit {} needs a history, with rounds that are listed and rows that have a key",
                edit.id
            )),
            None => None,
        }
    }

    /// JSON with one edit on each line, so that it can be searched and its changes reviewed.
    pub fn to_json(&self) -> serde_json::Result<String> {
        let Self { key, columns, rounds, rules, .. } = self;
        let head = Self {
            key: key.clone(),
            columns: columns.clone(),
            rounds: rounds.clone(),
            rules: rules.clone(),
            edits: Vec::new(),
            ..*self
        };
        let head = serde_json::to_string_pretty(&head)?;
        let lines: Vec<String> = self.edits.iter().map(serde_json::to_string).try_collect()?;
        Ok(format!("{}\n    {}\n  ]\n}}\n", head.trim_end_matches([']', '\n', '}']), lines.join(",\n    ")))
    }

    pub fn is_empty(&self) -> bool {
        self.rounds.is_empty() && !self.pinned
    }

    pub fn round(&self, id: u32) -> Option<&Round> {
        self.rounds.binary_search_by_key(&id, |round| round.id).ok().map(|place| &self.rounds[place])
    }

    pub fn position(&self, id: u32) -> Result<usize> {
        self.edits.binary_search_by_key(&id, |edit| edit.id).map_err(|_| EditError::unknown("edit", id))
    }

    /// Starts a round, to which the steps that follow belong.
    pub fn begin(&mut self, round: Round) {
        self.last_ids.0 = self.rounds.last().map_or(0, |last| last.id).max(self.last_ids.0) + 1;
        self.rounds.push(Round { id: self.last_ids.0, ..round });
    }

    /// Adds a step to the edit at a position, or starts an edit with it. Gives the position.
    pub(crate) fn push(
        &mut self,
        edit: Option<usize>,
        kind: StepKind,
        operation: Operation,
    ) -> Result<usize> {
        let step = Step { round: self.last_ids.0, kind, pin: None, operation };
        if let Some(position) = edit {
            self.edits[position].history.push(step);
            return Ok(position);
        }
        if self.edits.len() == MOST_EDITS {
            return Err(Error::Limit {
                what: "the number of edits".into(),
                limit: crate::wording::number(MOST_EDITS),
            });
        }
        self.last_ids.1 = self.edits.last().map_or(0, |last| last.id).max(self.last_ids.1) + 1;
        self.edits.push(Edit { id: self.last_ids.1, history: vec![step] });
        Ok(self.edits.len() - 1)
    }

    /// Records an edit of the master's records, in the history of the one that had its place.
    pub fn record(&mut self, operation: Operation) -> Result<()> {
        let place = |operation: &Operation| {
            let part = match operation {
                Operation::Override { attribute: part, .. }
                | Operation::SplitRecord { dataset: part, .. } => Some(part.clone()),
                _ => None,
            };
            (std::mem::discriminant(operation), operation.record().map(|record| record.id.clone()), part)
        };
        let wanted = place(&operation);
        let earlier = self.edits.iter().position(|edit| place(edit.operation()) == wanted);
        // Merges and splits apply in order, so a new one must come after all that it has seen.
        let earlier = earlier.filter(|_| matches!(operation, Operation::Override { .. }));
        self.push(earlier, StepKind::Decided, operation).map(drop)
    }

    /// `found` is what the source has where a stale edit expected its old value.
    pub fn decide(&mut self, id: u32, decision: &Decision, found: &[super::Value]) -> Result<()> {
        let position = self.position(id)?;
        let edit = &self.edits[position];
        let mut operation = match decision {
            Decision::Apply { step: Some(step) } => {
                edit.history.get(*step).ok_or_else(|| EditError::unknown("step", step))?.operation.clone()
            }
            _ => edit.operation().clone(),
        };
        let (mut kind, mut pin) = (StepKind::Decided, None);
        match (decision, &mut operation, found) {
            (Decision::Drop, ..) => kind = StepKind::Dropped,
            (Decision::Pin, ..) => pin = Some(true),
            (Decision::Unpin, ..) => (kind, pin) = (edit.latest().kind, Some(false)),
            (_, _, []) => {}
            (_, Operation::Update { from, others, .. }, [value]) => {
                (*from, *others) = (value.clone(), Default::default())
            }
            (_, Operation::Override { from, .. }, _) => *from = None,
            // A row has no one value to expect from now on.
            _ => pin = Some(true),
        }
        self.edits[position].history.push(Step { round: self.last_ids.0, kind, pin, operation });
        Ok(())
    }

    /// Whether it applies whenever its key matches, by its own pin or by that of all.
    pub fn is_pinned(&self, edit: &Edit) -> bool {
        self.pinned || edit.history.iter().rev().find_map(|step| step.pin) == Some(true)
    }

    /// Writes down what the sources said, for each override that left that open.
    pub(crate) fn complete(&mut self, outcomes: &[super::Outcome]) {
        for (edit, outcome) in
            self.edits.iter_mut().zip(outcomes).filter(|(_, outcome)| outcome.row.is_some())
        {
            if let Some(Step { operation: Operation::Override { from: from @ None, .. }, .. }) =
                edit.history.last_mut()
            {
                *from = Some(outcome.found.iter().map(|value| value.text.clone()).collect());
            }
        }
    }

    /// Takes back all that was done in a round.
    pub fn undo(&mut self, round: u32) -> Result<()> {
        self.round(round).ok_or_else(|| EditError::unknown("round of edits", round))?;
        self.rounds.retain(|other| other.id != round);
        self.edits.iter_mut().for_each(|edit| edit.history.retain(|step| step.round != round));
        // An omission or a drop says nothing once the correction that it was about has gone.
        self.edits.retain(|edit| edit.history.iter().any(Step::corrects));
        for rule in self.rules.iter_mut().filter(|rule| rule.round == Some(round)) {
            (rule.state, rule.round) = (super::RuleState::Offered, None);
        }
        Ok(())
    }

    /// Whether it was corrected in different ways in different cycles, and nobody has decided since.
    pub fn is_inconsistent(&self, edit: &Edit) -> bool {
        let settled =
            edit.history.iter().rposition(|step| matches!(step.kind, StepKind::Decided | StepKind::Dropped));
        let open = edit.history[settled.unwrap_or(0)..].iter().filter(|step| step.kind != StepKind::Dropped);
        // Within one cycle, a person may change their mind.
        let mut lasts = open.rev().dedup_by(|a, b| self.cycle_of(a) == self.cycle_of(b));
        let Some(latest) = lasts.next() else { return false };
        lasts.any(|step| {
            step.corrects() != latest.corrects() || !step.operation.has_result_of(&latest.operation)
        })
    }

    pub(super) fn cycle_of(&self, step: &Step) -> u32 {
        self.round(step.round).map_or(0, |round| round.cycle)
    }

    /// Whether it asks for something, or waits for a decision on that.
    pub fn is_live(&self, edit: &Edit) -> bool {
        edit.latest().corrects() || self.is_inconsistent(edit)
    }

    /// The round in which its present correction was first made.
    pub fn origin(&self, edit: &Edit) -> Option<&Round> {
        let same = |step: &&Step| step.corrects() && step.operation.has_result_of(edit.operation());
        self.round(edit.history.iter().rev().take_while(same).last().unwrap_or(edit.latest()).round)
    }

    /// The id that stands for a record which was merged into another, at one remove or more.
    pub fn redirect<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a str> {
        let target = |id: &&str| {
            self.edits.iter().rev().filter(|edit| edit.latest().corrects()).find_map(|edit| {
                match edit.operation() {
                    Operation::MergeRecords { record, into } if record.id == *id => Some(into.id.as_str()),
                    _ => None,
                }
            })
        };
        std::iter::successors(Some(id), target).take(self.edits.len() + 1)
    }
}

impl Edit {
    pub fn latest(&self) -> &Step {
        &self.history[self.history.len() - 1]
    }

    pub fn operation(&self) -> &Operation {
        &self.latest().operation
    }
}

impl Step {
    pub fn corrects(&self) -> bool {
        matches!(self.kind, StepKind::Learned | StepKind::Decided)
    }
}
