//! Judges whether what a target answered agrees with what its source did. It asks neither of them.
//!
//! Each kind of check is one file. [`history`] judges a figure against its own past.

mod cells;
mod count;
mod custom;
mod groups;
pub mod history;
mod report;
mod rows;
mod sample;
mod schema;
mod statement;
mod types;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::cells::write_hex;
pub use self::report::{Anomaly, ItemReport, Line, Measure, Report};
pub use self::rows::{Heading, Rows};
pub use self::sample::key_of;
pub use self::statement::is_one_query;
pub use self::types::{Dialect, Family, Type};
use crate::values::Tolerance;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Kind {
    #[default]
    Count,
    Schema,
    Custom,
    Sample,
}

/// How one table, or one pair of queries, is judged.
#[derive(Clone, Debug)]
pub struct Terms {
    pub name: String,
    pub threshold: Tolerance,
    /// The dimensions, or the key.
    pub key: Vec<String>,
    /// Each with its own threshold, if it has one.
    pub metrics: Vec<(String, Option<Tolerance>)>,
    /// Whether the target was asked only for the keys that were drawn from the source.
    pub is_partial: bool,
    /// Whether text is equal as in a merge, whatever its case and punctuation.
    pub ignores_spelling: bool,
}

/// What a side answered, or why it did not.
pub type Answer = Result<Rows, String>;

/// What one item came to.
#[derive(Default)]
struct Judged {
    summary: String,
    violations: u64,
    lines: report::Lines,
    measures: Vec<Measure>,
}

impl Kind {
    fn judge(self, terms: &Terms, sides: [&Rows; 2]) -> Result<Judged, String> {
        // PostgreSQL calls every sum `sum`, and only the first of those would be compared.
        for (side, rows) in SIDES.iter().zip(sides) {
            if let Some(name) = rows.headings.iter().map(|heading| &heading.name).duplicates().next() {
                return Err(format!(
                    "the {side} has several columns called `{name}`. Give each its own name with AS"
                ));
            }
        }
        match self {
            Self::Count => count::judge(terms, sides),
            Self::Schema => Ok(schema::judge(terms, sides)),
            Self::Custom => custom::judge(terms, sides),
            Self::Sample => sample::judge(terms, sides),
        }
    }
}

impl Terms {
    /// Whether so many things of so many may be wrong.
    fn forgives(&self, wrong: u64, all: u64) -> bool {
        self.threshold.allows_units(all.into(), all.saturating_sub(wrong).into(), 0)
    }

    fn line(&self, subject: &str) -> Line {
        Line { item: self.name.clone(), subject: subject.to_owned(), ..Line::default() }
    }

    fn measure(&self, metric: &str, values: [f64; 2]) -> Measure {
        Measure { item: self.name.clone(), metric: metric.to_owned(), values }
    }
}

const SIDES: [&str; 2] = ["source", "target"];
