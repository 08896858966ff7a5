//! Compares two equally long columns row by row, by canonical form.

use rayon::prelude::*;

use super::canonical::{agree_canonical, canonical};
use crate::Result;
use crate::table::{Abreast, Cells, Column, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    BothEmpty,
    OneEmpty,
    Agree,
    Differ,
}

pub fn verdicts(left: &Column, right: &Column) -> Result<Vec<Verdict>> {
    let pair = Pair::new(left, right)?;
    let mut verdicts = vec![Verdict::Agree; left.rows().min(right.rows())];
    verdicts.par_chunks_mut(left.store().segment_rows()).enumerate().try_for_each(|(index, verdicts)| {
        let (cells, unequal) = pair.abreast.unequal(index)?;
        for (verdict, text) in verdicts.iter_mut().zip(cells[0].iter()) {
            *verdict = if text.is_empty() { Verdict::BothEmpty } else { Verdict::Agree };
        }
        pair.judge(&cells, &unequal).for_each(|(place, verdict)| verdicts[place as usize] = verdict);
        Ok::<_, crate::Error>(())
    })?;
    Ok(verdicts)
}

/// The rows where both have a value and the values differ.
pub fn differences(left: &Column, right: &Column) -> Result<Vec<Row>> {
    let pair = Pair::new(left, right)?;
    let segment = |index: usize| {
        let ((cells, unequal), start) = (pair.abreast.unequal(index)?, left.segment_start(index) as Row);
        let differing = pair.judge(&cells, &unequal).filter(|&(_, verdict)| verdict == Verdict::Differ);
        Ok(differing.map(|(place, _)| start + place).collect::<Vec<_>>())
    };
    let filled = (0..left.segment_count())
        .into_par_iter()
        .filter(|&index| !left.is_blank(index) && !right.is_blank(index));
    Ok(filled.map(segment).collect::<Result<Vec<_>>>()?.concat())
}

struct Pair {
    abreast: Abreast,
    /// Two dictionaries are put in canonical form once. Other cells only when they are spelled differently.
    is_canonical: bool,
}

impl Pair {
    fn new(left: &Column, right: &Column) -> Result<Self> {
        let is_canonical = [left, right].iter().all(|column| column.repeats());
        let prepared =
            |column: &Column| if is_canonical { column.map(canonical) } else { Ok(column.clone()) };
        Ok(Self { abreast: Abreast::new([prepared(left)?, prepared(right)?]), is_canonical })
    }

    /// The verdict on each of the places where a segment's cells are written differently.
    fn judge(&self, cells: &[Cells; 2], unequal: &[u32]) -> impl Iterator<Item = (u32, Verdict)> {
        let (mut ours, mut theirs) = (String::new(), String::new());
        let mut verdict = move |[a, b]: [&str; 2]| match () {
            () if a.is_empty() || b.is_empty() => Verdict::OneEmpty,
            () if agree_canonical(a, b) => Verdict::Agree,
            () if !self.is_canonical
                && agree_canonical(canonical(a, &mut ours), canonical(b, &mut theirs)) =>
            {
                Verdict::Agree
            }
            () => Verdict::Differ,
        };
        unequal.iter().map(move |&place| (place, verdict(cells.each_ref().map(|it| it.get(place as usize)))))
    }
}
