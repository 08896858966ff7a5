//! Compares two columns row by row.

use super::canonical::{agree_canonical, canonical};
use crate::Result;
use crate::table::Column;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    BothEmpty,
    OneEmpty,
    Agree,
    Differ,
}

/// One verdict per row of two equally long columns, by canonical form.
pub fn verdicts(left: &Column, right: &Column) -> Result<Vec<Verdict>> {
    // Dictionaries are put in canonical form once. Other cells only when they are spelled differently.
    let ready = left.dictionary().is_some() && right.dictionary().is_some();
    let (left, right) = if ready { (&left.map(canonical)?, &right.map(canonical)?) } else { (left, right) };
    let parts = left.each_segment(|index, cells| {
        let (others, mut ours, mut theirs) = (right.segment(index)?, String::new(), String::new());
        let verdict = |(a, b): (&str, &str)| match (a.is_empty(), b.is_empty()) {
            (true, true) => Verdict::BothEmpty,
            (true, false) | (false, true) => Verdict::OneEmpty,
            _ if agree_canonical(a, b) => Verdict::Agree,
            _ if !ready && agree_canonical(canonical(a, &mut ours), canonical(b, &mut theirs)) => {
                Verdict::Agree
            }
            _ => Verdict::Differ,
        };
        Ok(cells.iter().zip(others.iter()).map(verdict).collect::<Vec<_>>())
    })?;
    Ok(parts.concat())
}
