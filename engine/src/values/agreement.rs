//! Compares two equally long columns row by row, by canonical form.

use rayon::prelude::*;

use super::canonical::{agree_canonical, canonical};
use crate::Result;
use crate::table::{Column, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    BothEmpty,
    OneEmpty,
    Agree,
    Differ,
}

pub fn verdicts(left: &Column, right: &Column) -> Result<Vec<Verdict>> {
    let pair = Pair::new(left, right)?;
    let parts: Result<Vec<_>> =
        (0..left.segment_count()).into_par_iter().map(|index| pair.verdicts(index)).collect();
    Ok(parts?.concat())
}

/// The rows where both have a value and the values differ.
pub fn differences(left: &Column, right: &Column) -> Result<Vec<Row>> {
    let pair = Pair::new(left, right)?;
    let segment = |index: usize| {
        let rows = (left.segment_start(index) as Row..).zip(pair.verdicts(index)?);
        Ok(rows.filter(|&(_, verdict)| verdict == Verdict::Differ).map(|(row, _)| row).collect::<Vec<_>>())
    };
    let filled = (0..left.segment_count())
        .into_par_iter()
        .filter(|&index| !left.is_blank(index) && !right.is_blank(index));
    Ok(filled.map(segment).collect::<Result<Vec<_>>>()?.concat())
}

struct Pair {
    left: Column,
    right: Column,
    /// Two dictionaries are put in canonical form once. Other cells only when they are spelled differently.
    is_canonical: bool,
}

impl Pair {
    fn new(left: &Column, right: &Column) -> Result<Self> {
        let is_canonical = [left, right].iter().all(|column| column.stored_values() * 2 < column.rows());
        let prepared =
            |column: &Column| if is_canonical { column.map(canonical) } else { Ok(column.clone()) };
        Ok(Self { left: prepared(left)?, right: prepared(right)?, is_canonical })
    }

    fn verdicts(&self, index: usize) -> Result<Vec<Verdict>> {
        let (left, right) = (self.left.segment(index)?, self.right.segment(index)?);
        let (mut ours, mut theirs) = (String::new(), String::new());
        let verdict = |(a, b): (&str, &str)| match (a.is_empty(), b.is_empty()) {
            (true, true) => Verdict::BothEmpty,
            (true, false) | (false, true) => Verdict::OneEmpty,
            _ if agree_canonical(a, b) => Verdict::Agree,
            _ if !self.is_canonical
                && agree_canonical(canonical(a, &mut ours), canonical(b, &mut theirs)) =>
            {
                Verdict::Agree
            }
            _ => Verdict::Differ,
        };
        Ok(left.iter().zip(right.iter()).map(verdict).collect())
    }
}
