//! When a cell of the source and a cell of the target hold the same value.

use std::fmt::Write;

use super::types::Family;
use super::{Rows, Terms};
use crate::values::date::{self, Moment, Precision};
use crate::values::number::{self, Plain, from_units};
use crate::values::{DecimalMark, Tolerance, canonical};

/// One column, on both sides.
pub(super) struct Twin<'a> {
    pub sides: [&'a Rows; 2],
    pub columns: [usize; 2],
    families: [Family; 2],
    /// What both sides' cells are read as.
    shared: Family,
    ignores_spelling: bool,
}

impl<'a> Twin<'a> {
    pub fn new(terms: &Terms, sides: [&'a Rows; 2], name: &str) -> Result<Self, String> {
        let columns = [sides[0].position(name, "source")?, sides[1].position(name, "target")?];
        let families = [0, 1].map(|side| sides[side].headings[columns[side]].kind.family);
        let shared = match families {
            _ if families.iter().any(|it| it.is_number() || *it == Family::Boolean) => Family::Decimal,
            _ if families.iter().any(|it| it.is_time()) => Family::Timestamp,
            [own @ (Family::Uuid | Family::Binary | Family::TimeOfDay), _]
            | [_, own @ (Family::Uuid | Family::Binary | Family::TimeOfDay)] => own,
            [Family::Unknown, Family::Unknown] => Family::Decimal,
            _ => Family::Text,
        };
        Ok(Self { sides, columns, families, shared, ignores_spelling: terms.ignores_spelling })
    }

    pub fn name(&self) -> &'a str {
        &self.sides[0].headings[self.columns[0]].name
    }

    #[inline]
    pub fn cell(&self, side: usize, row: usize) -> Option<&'a str> {
        let cell = self.sides[side].cell(row, self.columns[side]);
        cell.filter(|text| !(text.is_empty() && self.sides.iter().any(|side| side.lacks_empty_text)))
    }

    /// Adds the cell to `out`, in the one spelling that equal values have. It adds nothing for NULL.
    #[inline]
    pub fn write(&self, side: usize, row: usize, out: &mut String) -> Option<()> {
        let (text, own) = (self.cell(side, row)?, self.families[side]);
        let text = if own == Family::Padded { text.trim_end_matches(' ') } else { text };
        let moment = || date::parse(text).and_then(|readings| readings.under(None));
        match self.shared {
            Family::Decimal if write_number(text, own, out).is_some() => {}
            Family::Timestamp if let Some(moment) = moment() => {
                Moment { precision: Precision::Local, ..moment }.write(true, out)
            }
            Family::Uuid => out.push_str(&text.to_lowercase()),
            Family::TimeOfDay if text.contains('.') => {
                out.push_str(text.trim_end_matches('0').trim_end_matches('.'))
            }
            Family::Binary if !text.starts_with("\\x") => write_hex(text.as_bytes(), out),
            _ if self.ignores_spelling => out.push_str(canonical(text, &mut String::new())),
            _ => out.push_str(text),
        }
        Some(())
    }

    /// NULL agrees only with NULL, and a number only with a number.
    #[inline]
    pub fn agree(&self, rows: [usize; 2], tolerance: Option<&Tolerance>, scratch: &mut [String; 2]) -> bool {
        if self.cell(0, rows[0]) == self.cell(1, rows[1]) {
            return true;
        }
        self.values(rows, scratch).is_some_and(|[ours, theirs]| {
            ours == theirs
                || (self.shared == Family::Decimal && tolerance.is_some_and(|it| it.allows(ours, theirs)))
        })
    }

    fn values<'s>(&self, rows: [usize; 2], scratch: &'s mut [String; 2]) -> Option<[&'s str; 2]> {
        for (side, out) in scratch.iter_mut().enumerate() {
            out.clear();
            self.write(side, rows[side], out)?;
        }
        Some([&scratch[0], &scratch[1]])
    }

    /// The target's number less the source's.
    pub fn difference(&self, rows: [usize; 2]) -> Option<String> {
        let scratch = &mut Default::default();
        let [ours, theirs] =
            self.values(rows, scratch).filter(|_| self.shared == Family::Decimal)?.map(Plain::of);
        let scale = ours?.fraction.len().max(theirs?.fraction.len());
        Some(from_units(theirs?.units(scale)?.checked_sub(ours?.units(scale)?)?, scale))
    }

    /// Each side's sum, for a chart. There is none unless it holds numbers.
    pub fn totals(&self) -> Option<[f64; 2]> {
        let total = |side: usize| {
            let numbers =
                (0..self.sides[side].len()).filter_map(|row| self.cell(side, row)?.parse::<f64>().ok());
            numbers.filter(|number| number.is_finite()).fold(0.0, |total, number| total + number)
        };
        Some([0, 1].map(total))
            .filter(|totals| self.shared == Family::Decimal && totals.iter().all(|it| it.is_finite()))
    }
}

fn write_number(text: &str, own: Family, out: &mut String) -> Option<()> {
    let scratch = &mut String::new();
    let number = match Plain::of(text) {
        // Text that has lost its leading zeros is not what it was.
        Some(number) if number.is_padded() && !own.is_number() => return None,
        Some(number) => number,
        None if text.eq_ignore_ascii_case("true") => Plain::of("1")?,
        None if text.eq_ignore_ascii_case("false") => Plain::of("0")?,
        None if own == Family::Text => return None,
        None => number::parse(text, DecimalMark::Point, scratch).and_then(|_| Plain::of(scratch))?,
    };
    number.reduced().write(out);
    Some(())
}

/// As PostgreSQL writes bytes.
pub fn write_hex(bytes: &[u8], out: &mut String) {
    out.push_str("\\x");
    bytes.iter().for_each(|byte| _ = write!(out, "{byte:02x}"));
}
