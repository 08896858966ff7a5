//! An edit, with its history, and the rounds and rules that come with edits.

use async_graphql::{Enum, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use converge_engine::edits::{self, Counts, Operation};

use super::dataset::Dataset;
use crate::error::{Error, Result};
use crate::services::{Book, Owner};

const MASTER: &str = "master";

/// The id of an edit, round or rule: whose it is, and its number there.
fn id_of(owner: Owner, number: u32) -> ID {
    ID(format!("{}-{number}", owner.map_or_else(|| MASTER.to_owned(), |dataset| dataset.to_string())))
}

pub fn parse_id(id: &ID, what: &str) -> Result<(Owner, u32)> {
    let parts = id.split_once('-').and_then(|(owner, number)| {
        Some((if owner == MASTER { None } else { Some(owner.parse().ok()?) }, number.parse().ok()?))
    });
    parts.ok_or_else(|| Error::not_found(what, id.as_str()))
}

impl Book {
    fn dataset(&self) -> Option<Dataset> {
        Some(Dataset {
            position: self.snapshot.manifest().dataset(self.owner?).ok()?,
            snapshot: self.snapshot.clone(),
        })
    }

    fn round(&self, id: u32) -> EditRound {
        EditRound { book: self.clone(), round: self.edits.round(id).cloned().unwrap_or_default() }
    }
}

/// What became of an edit on the latest version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
#[graphql(remote = "edits::State")]
pub enum EditState {
    /// The source still has what it corrects.
    Applied,
    /// The source now says the same, so there is nothing to do.
    Absorbed,
    /// The source has a third value, which stands. The edit waits for review.
    Stale,
    /// The source lacks its row or column. It applies again if that returns.
    Orphaned,
    /// It was corrected differently in different cycles. The source's value stands until a person decides.
    Inconsistent,
    /// It would break a type, key or join of the recipe, and waits for review.
    Blocked,
    /// A person took it back.
    Dropped,
}

/// What an edit does.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum EditKind {
    /// Changes a cell of a dataset.
    UpdateCell,
    /// Changes a cell of a row's key.
    CorrectKey,
    /// Adds a row.
    InsertRow,
    /// Takes a row out.
    DeleteRow,
    /// Adds a column. Each of its cells is an edit of its own.
    InsertColumn,
    /// Takes a column out.
    DeleteColumn,
    /// Gives a column another name.
    RenameColumn,
    /// Sets a value of the master.
    OverrideValue,
    /// Makes two records one.
    MergeRecords,
    /// Makes a record of one dataset's row.
    SplitRecord,
}

/// How a step came about.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "edits::StepKind")]
pub enum EditStepKind {
    /// A working copy had it.
    Learned,
    /// A working copy that had the other edits did not have this one.
    Omitted,
    /// A person asked for it outright, which settles whatever came before.
    Decided,
    /// A person asked for it to go.
    Dropped,
}

pub struct Edit {
    pub book: Book,
    pub position: usize,
}

impl Edit {
    fn own(&self) -> &edits::Edit {
        &self.book.edits.edits[self.position]
    }

    fn outcome(&self) -> &edits::Outcome {
        &self.book.outcomes()[self.position]
    }
}

/// A person's correction, kept apart from the source and applied again to each later version.
#[Object]
impl Edit {
    /// Its id.
    async fn id(&self) -> ID {
        id_of(self.book.owner, self.own().id)
    }

    /// Its dataset. Null for an edit of the master.
    async fn dataset(&self) -> Option<Dataset> {
        self.book.dataset()
    }

    /// What it does.
    async fn kind(&self) -> EditKind {
        match self.own().operation() {
            operation if operation.corrects_key() => EditKind::CorrectKey,
            Operation::Update { .. } => EditKind::UpdateCell,
            Operation::InsertRow { .. } => EditKind::InsertRow,
            Operation::DeleteRow { .. } => EditKind::DeleteRow,
            Operation::InsertColumn { .. } => EditKind::InsertColumn,
            Operation::DeleteColumn { .. } => EditKind::DeleteColumn,
            Operation::RenameColumn { .. } => EditKind::RenameColumn,
            Operation::Override { .. } => EditKind::OverrideValue,
            Operation::MergeRecords { .. } => EditKind::MergeRecords,
            Operation::SplitRecord { .. } => EditKind::SplitRecord,
        }
    }

    /// The same as a sentence. Names and values stand in backticks.
    async fn description(&self) -> String {
        self.own().operation().description()
    }

    /// The key of its row or record.
    async fn key(&self) -> Option<String> {
        self.own().operation().key()
    }

    /// The id of the record that it is about, for an edit of the master.
    async fn record_id(&self) -> Option<ID> {
        self.own().operation().record().map(|record| ID(record.id.clone()))
    }

    /// The id of its column.
    async fn column(&self) -> Option<&str> {
        self.own().operation().column()
    }

    /// The names of the attributes whose values it can change, where it changes a cell or a value.
    async fn attributes(&self) -> Vec<&str> {
        let (manifest, operation) = (self.book.snapshot.manifest(), self.own().operation());
        let dataset = self.book.dataset().map(|dataset| &manifest.recipe.datasets[dataset.position].name);
        let touched = manifest.report.attributes.iter().filter(|known| match operation {
            Operation::Override { attribute, .. } => known.id.0 == *attribute,
            Operation::Update { column, .. } => known
                .sources
                .iter()
                .any(|source| Some(&source.dataset) == dataset && source.column_id == *column),
            _ => false,
        });
        touched.map(|attribute| attribute.name.as_str()).collect()
    }

    /// The value or name that it replaces.
    async fn from(&self) -> Option<String> {
        self.own().operation().values().map(|values| values.0)
    }

    /// The one that it sets.
    async fn to(&self) -> Option<&str> {
        self.own().operation().values().map(|values| values.1)
    }

    /// What became of it.
    async fn state(&self) -> EditState {
        self.outcome().state.into()
    }

    /// Why it does not apply, as a sentence. Null if there is no more to say than its state.
    async fn reason(&self) -> Option<&str> {
        Some(self.outcome().reason.as_str()).filter(|reason| !reason.is_empty())
    }

    /// Whether it applies whenever its key matches, by its own pin or by its dataset's.
    async fn is_pinned(&self) -> bool {
        self.book.edits.is_pinned(self.own())
    }

    /// The round in which its present correction was first made: by whom, when and why.
    async fn made(&self) -> EditRound {
        self.book.round(self.book.edits.origin(self.own()).map_or(0, |round| round.id))
    }

    /// What was done in its place in each cycle, oldest first.
    #[graphql(complexity = "super::cost(5, child_complexity)")]
    async fn history(&self) -> Vec<EditStep> {
        let step = |(number, step): (usize, &edits::Step)| EditStep {
            number,
            kind: step.kind.into(),
            description: step.operation.description(),
            to: step.operation.values().map(|values| values.1.to_owned()),
            round: self.book.round(step.round),
        };
        self.own().history.iter().enumerate().map(step).collect()
    }
}

/// One entry in an edit's history.
#[derive(SimpleObject)]
pub struct EditStep {
    /// Its place there, from 0, by which `decideEdits` can choose it.
    number: usize,
    /// How it came about.
    kind: EditStepKind,
    /// The correction that it made, left out or dropped.
    description: String,
    /// The value or name that this sets.
    to: Option<String>,
    /// By whom, when and why.
    round: EditRound,
}

pub struct EditRound {
    pub book: Book,
    pub round: edits::Round,
}

/// What one person did at one time: a working copy, or a change in the app. `undoEdits` takes it back.
#[Object]
impl EditRound {
    /// Its id.
    async fn id(&self) -> ID {
        id_of(self.book.owner, self.round.id)
    }

    /// Its dataset. Null if it edited the master.
    async fn dataset(&self) -> Option<Dataset> {
        self.book.dataset()
    }

    /// The number of the dataset's version, or of the master's, that it was done on.
    async fn cycle(&self) -> u32 {
        self.round.cycle
    }

    /// Who did it, if they said.
    async fn by(&self) -> Option<&str> {
        Some(self.round.by.as_str()).filter(|by| !by.is_empty())
    }

    /// Why, if they said.
    async fn note(&self) -> Option<&str> {
        Some(self.round.note.as_str()).filter(|note| !note.is_empty())
    }

    /// When.
    async fn at(&self) -> DateTime<Utc> {
        self.round.at
    }

    /// What it did, in words. Names and values stand in backticks.
    #[graphql(complexity = 1000)]
    async fn summary(&self) -> String {
        self.book.edits.summary_of(self.round.id)
    }
}

/// Where a rule stands.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "edits::RuleState")]
pub enum RuleState {
    /// Edits follow it, and nobody has decided. It does nothing yet.
    Offered,
    /// It applies to every row that has no edit of its own.
    Accepted,
    /// It does nothing, and is not offered again.
    Dismissed,
}

/// A pattern that edits follow. Once accepted, it also applies to rows that nobody has seen.
#[derive(SimpleObject)]
pub struct Rule {
    /// Its id.
    id: ID,
    /// Its dataset.
    dataset: Option<Dataset>,
    /// What it does. Names and values stand in backticks.
    description: String,
    /// Where it stands.
    state: RuleState,
    /// How many edits follow it.
    support: u64,
    /// The keys of a few of their rows.
    examples: Vec<String>,
    /// How many rows it would have changed that people left alone or changed otherwise, over all cycles.
    counter_example_count: u64,
    /// The keys of a few of those.
    counter_examples: Vec<String>,
    /// The round in which it was accepted or dismissed.
    decided: Option<EditRound>,
}

impl Rule {
    pub fn new(book: &Book, rule: &edits::Rule) -> Self {
        Self {
            id: id_of(book.owner, rule.id),
            dataset: book.dataset(),
            description: rule.description(),
            state: rule.state.into(),
            support: rule.support,
            examples: rule.examples.clone(),
            counter_example_count: rule.counter_example_count(),
            counter_examples: rule.counter_examples.clone(),
            decided: rule.round.map(|round| book.round(round)),
        }
    }
}

pub struct EditCounts(pub Counts);

/// How many edits are in each state.
#[Object]
impl EditCounts {
    /// APPLIED.
    async fn applied(&self) -> u64 {
        self.0.applied
    }

    /// ABSORBED.
    async fn absorbed(&self) -> u64 {
        self.0.absorbed
    }

    /// STALE.
    async fn stale(&self) -> u64 {
        self.0.stale
    }

    /// ORPHANED.
    async fn orphaned(&self) -> u64 {
        self.0.orphaned
    }

    /// INCONSISTENT.
    async fn inconsistent(&self) -> u64 {
        self.0.inconsistent
    }

    /// BLOCKED.
    async fn blocked(&self) -> u64 {
        self.0.blocked
    }

    /// The stale, inconsistent and blocked ones, which a person must look at.
    async fn waiting(&self) -> u64 {
        self.0.waiting
    }

    /// Cells that accepted rules change, and rows that they delete.
    async fn by_rules(&self) -> u64 {
        self.0.by_rules
    }

    /// Rules that nobody has accepted or dismissed.
    async fn rules_offered(&self) -> u64 {
        self.0.rules_offered
    }
}
