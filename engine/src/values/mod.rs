//! What the text of a cell means: numbers, dates, empty markers, and when two cells are equal.
//!
//! Values stay text from end to end, so none passes through a binary float.

mod agreement;
mod canonical;
pub mod date;
mod format;
mod key_form;
pub mod number;
mod tally;
mod tolerance;

pub use agreement::{Verdict, differences, verdicts};
pub use canonical::{agree, canonical, canonical_hash, canonical_hashes};
pub use date::DateOrder;
pub use format::{BaseType, Extent, Format, Values};
pub use key_form::KeyForm;
pub use number::DecimalMark;
pub use tally::Tally;
pub use tolerance::Tolerance;

/// As `str::trim`, which is slow to find that there is nothing to take off.
#[inline(always)]
pub(crate) fn trimmed(text: &str) -> &str {
    let is_mark = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
    if is_mark(text.as_bytes().first()) && is_mark(text.as_bytes().last()) { text } else { text.trim() }
}

/// Whether a cell is empty in a column of any type.
#[inline]
pub fn is_blank(text: &str) -> bool {
    match text.as_bytes().first() {
        Some(b'N') => text == "NULL",
        Some(b'\\') => text == "\\N",
        Some(b'!'..=b'~') => false,
        _ => matches!(text.trim(), "" | "NULL" | "\\N"),
    }
}

/// Whether a cell is empty in a column of numbers or dates. Among text, `NA` is Namibia.
#[inline]
pub fn is_missing_marker(text: &str) -> bool {
    let text = trimmed(text);
    text.len() <= 4
        && ["NA", "N/A", "#N/A", "NaN", "NaT", "null", "-"]
            .iter()
            .any(|marker| marker.eq_ignore_ascii_case(text))
}

/// Whether a cell alone could be a number or a date, under any decimal mark and day order.
pub fn looks_typed(text: &str) -> bool {
    let scratch = &mut String::new();
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|&mark| number::parse(text, mark, scratch).is_some())
        || date::parse(text).is_some()
}
