//! Splits a composite column, such as `BOOK_USD-BUY`, into its sections.

use crate::Result;
use crate::table::{Column, Row};
use crate::values::Values;

/// How a column splits. A run of separators counts as one.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Sections<'a> {
    pub separators: &'a str,
    pub count: usize,
}

impl Sections<'_> {
    pub const USUAL_SEPARATORS: &'static str = "_- ";

    pub fn split<'t>(separators: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
        text.split(|symbol| separators.contains(symbol)).map(str::trim).filter(|section| !section.is_empty())
    }

    /// Whether a value has this many sections, and no separator at an end or beside another that
    /// could be a sign: the minus of `BOOK_-5` must not be taken for one.
    pub fn fits(self, text: &str) -> bool {
        let is_separator = |symbol| self.separators.contains(symbol);
        let signed = self.separators.contains('-')
            && text.match_indices('-').any(|(at, _)| {
                let (before, after) = (text[..at].chars().next_back(), text[at + 1..].chars().next());
                before.is_none_or(is_separator) != after.is_none_or(is_separator)
            });
        !signed && Self::split(self.separators, text).count() == self.count
    }

    /// The first value that does not fit.
    pub fn misfit(self, column: &Column) -> Result<Option<(Row, String)>> {
        let fitting = || column.fold_values(|| true, |all, text, _| *all &= self.fits(text));
        let parts = column.store().recall(("fits", self, column), |_| 0, fitting)?;
        Ok(if parts.contains(&false) {
            column.find(1, |text| !text.is_empty() && !self.fits(text))?.pop()
        } else {
            None
        })
    }

    /// One section of every value. It keeps its spelling if it is to fill an attribute of text.
    pub fn values(self, column: &Column, section: usize, as_text: bool) -> Result<Values> {
        let cells = || column.map(|text, _| Self::split(self.separators, text).nth(section).unwrap_or(""));
        let step = ("section", self, column, section, as_text);
        column.store().recall(step, Values::bytes, || Values::detect(&cells()?, as_text))
    }
}
