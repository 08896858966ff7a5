//! The exports of one feed: how the next differs from the last, and what they come to together.

mod chronology;
mod delta;
mod stack;

pub use chronology::oldest_first;
pub use delta::{Delta, Overlap, Retyped, Series};

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::names::{self, folded};
use crate::profile::{Dataset, Role};

/// Words of a file's name that say which export it is, and not of which feed.
const PASSING_WORDS: [&str; 39] = [
    "jan",
    "january",
    "feb",
    "february",
    "mar",
    "march",
    "apr",
    "april",
    "may",
    "jun",
    "june",
    "jul",
    "july",
    "aug",
    "august",
    "sep",
    "sept",
    "september",
    "oct",
    "october",
    "nov",
    "november",
    "dec",
    "december",
    "q",
    "v",
    "t",
    "z",
    "week",
    "month",
    "batch",
    "copy",
    "final",
    "latest",
    "new",
    "next",
    "old",
    "updated",
    "version",
];

/// Whether two names, without their extensions, differ only in dates, numbers and such words as `final`.
pub fn is_same_feed_name(left: &str, right: &str) -> bool {
    lasting_words(left) == lasting_words(right)
}

/// Whether two paths of files differ only in a date or such a word as `final`.
pub fn is_redated(left: &str, right: &str) -> bool {
    (is_dated(left) || is_dated(right)) && is_same_feed_name(left, right)
}

pub(crate) fn lasting_words(name: &str) -> Vec<String> {
    let is_lasting =
        |word: &String| !word.starts_with(char::is_numeric) && !PASSING_WORDS.contains(&word.as_str());
    names::words(name).into_iter().filter(is_lasting).collect()
}

/// Whether a name has a year, a date, a month or a word such as `final`. A mere number is none.
pub(crate) fn is_dated(name: &str) -> bool {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^((19|20)\d\d((0[1-9]|1[0-2])(\d\d){0,4})?|[0-3]\d[0-3]\d(19|20)\d\d|\d\d(0[1-9]|1[0-2])[0-3]\d)$").ok()
    });
    let is_passing = |word: &String| {
        DATE.iter().any(|date| date.is_match(word))
            || (word.len() > 1 && PASSING_WORDS.contains(&word.as_str()))
    };
    names::words(name).iter().any(is_passing)
}

impl Dataset {
    /// The share of the narrower file's columns that the other has too, by name or, with no headers, by place.
    pub fn shared_columns(&self, other: &Self) -> f64 {
        let names = |dataset: &Self| {
            dataset
                .columns
                .iter()
                .map(|column| folded(if column.named { &column.name } else { &column.id }))
                .collect_vec()
        };
        let (ours, theirs) = (names(self), names(other));
        ours.iter().filter(|name| theirs.contains(name)).count() as f64
            / ours.len().min(theirs.len()).max(1) as f64
    }

    /// The columns with these ids, if they name the same thing in every export. Row numbers and amounts do not.
    pub fn lasting_key(&self, ids: &[String]) -> Vec<String> {
        let is_lasting =
            |id: &String| self.find(id).is_some_and(|position| self.columns[position].role < Role::Amount);
        if ids.iter().all(is_lasting) { ids.to_vec() } else { Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::is_same_feed_name;

    #[test]
    fn a_feed_keeps_its_name_through_dates_and_versions() {
        for (left, right) in [
            ("trades_2025-03-31", "Trades 20250430"),
            ("risk-jan", "risk-feb-final"),
            ("book", "book (1)"),
            ("2021-10-06", "2025-07-24"),
        ] {
            assert!(is_same_feed_name(left, right), "{left} and {right}");
        }
        assert!(!is_same_feed_name("trades", "trades_paris"));
    }
}
