//! Which cells of two paired columns differ.

use itertools::Itertools;
use rayon::prelude::*;

use super::CompareOptions;
use crate::Result;
use crate::profile::TypedColumn;
use crate::table::{Abreast, Column, NO_ROW, Row};
use crate::values::{Verdict, verdicts};

/// The left rows whose cell differs from their partner's. A value differs from an empty cell.
pub(super) fn differing(
    left: &TypedColumn,
    right: &TypedColumn,
    partner: &[Row],
    options: &CompareOptions,
) -> Result<Vec<Row>> {
    // Cells that are written alike mean the same, unless their files read them differently.
    let both_typed = left.values.matches_as == right.values.matches_as;
    let read_differently = both_typed
        && (left.format.decimal_mark, left.format.date_order)
            != (right.format.decimal_mark, right.format.date_order);
    let mut rows = if read_differently && !options.exact {
        partner.iter().positions(|&row| row != NO_ROW).map(|row| row as Row).collect()
    } else {
        unequal(&left.raw, &right.raw, partner, |_, _| false)?
    };
    let cells = |rows: &[Row], ours: &Column, theirs: &Column| -> Result<_> {
        Ok((ours.take(rows)?, theirs.take(&rows.iter().map(|&row| partner[row as usize]).collect_vec())?))
    };
    let (ours, theirs) = (&left.values, &right.values);
    let other_currency = ours.has_other_currency(theirs);
    if !options.exact && !other_currency {
        for (ours, theirs) in [(&ours.matched, &theirs.matched), (&ours.shown, &theirs.shown)] {
            let (ours, theirs) = cells(&rows, ours, theirs)?;
            let mut verdicts = verdicts(&ours, &theirs)?.into_iter();
            rows.retain(|_| matches!(verdicts.next(), Some(Verdict::Differ | Verdict::OneEmpty)));
        }
    }
    if let Some(tolerance) = options.tolerance.as_ref().filter(|_| !other_currency) {
        let (ours, theirs) = cells(&rows, &ours.matched, &theirs.matched)?;
        let allowed = ours.each_segment(|index, cells| {
            Ok(cells
                .iter()
                .zip(theirs.segment(index)?.iter())
                .map(|(a, b)| tolerance.allows(a, b))
                .collect_vec())
        })?;
        let mut allowed = allowed.into_iter().flatten();
        rows.retain(|_| allowed.next() == Some(false));
    }
    Ok(rows)
}

/// The left rows whose cell is written otherwise than their partner's, unless that `is_excused`.
pub fn unequal(
    left: &Column,
    right: &Column,
    partner: &[Row],
    is_excused: impl Fn(&str, &str) -> bool + Sync,
) -> Result<Vec<Row>> {
    let abreast = Abreast::new([left.clone(), right.take(partner)?]);
    let segment = |index: usize| {
        let (([ours, theirs], places), start) = (abreast.unequal(index)?, left.segment_start(index));
        let places = places.into_iter().map(|place| place as usize).filter(|&place| {
            partner[start + place] != NO_ROW && !is_excused(ours.get(place), theirs.get(place))
        });
        Ok(places.map(|place| (start + place) as Row).collect_vec())
    };
    Ok((0..left.segment_count()).into_par_iter().map(segment).collect::<Result<Vec<_>>>()?.concat())
}
