//! People's corrections: learnt once, kept apart from the source, and applied to each later export.
//!
//! `Edits` is a log that only grows. What each edit comes to is worked out afresh for each source.

mod actions;
mod apply;
mod demands;
mod diff;
mod finder;
mod layout;
mod learn;
mod leftovers;
mod log;
mod operation;
mod outcome;
mod pair;
mod rules;
mod spreadsheet;
mod style;
mod suggest;
mod working;

pub use actions::{Action, RowHandle};
pub use demands::Demands;
pub use diff::header_of_copy;
pub use learn::Learned;
pub use log::{Decision, Edit, Edits, Round, Step, StepKind};
pub use operation::{Cells, Operation, RecordRef, RowRef, Value};
pub use outcome::{Counts, Outcome, State};
pub use rules::{Pattern, Rule, RuleState};
pub(crate) use style::Style;
pub use working::{Working, WorkingColumn};

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("cannot read the edits in {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("the edits have format version {0}, which this Converge does not know. Upgrade Converge")]
    Version(u32),
    #[error("{working} has no column in common with {original}, so it is no edited copy of that file")]
    Unrelated { original: String, working: String },
    #[error("there is no {what} `{name}`")]
    Unknown { what: &'static str, name: String },
    #[error("{0}")]
    Refused(String),
}

impl EditError {
    pub(crate) fn unknown(what: &'static str, name: impl ToString) -> crate::Error {
        Self::Unknown { what, name: crate::wording::excerpt(&name.to_string()) }.into()
    }
}
