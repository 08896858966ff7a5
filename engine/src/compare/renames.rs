//! Pairs a column that has gone from a feed with one that has come, where it is the same one renamed.
//!
//! Two exports of one feed are held to less than SAME asks of strangers, since values move on in between.

use std::cmp::Reverse;

use foldhash::HashSet;
use itertools::Itertools;

use crate::profile::{Dataset, TypedColumn};
use crate::propose::{SURPRISING, Trial, compatible};
use crate::table::{NO_ROW, Row};
use crate::values::{Verdict, canonical_hashes, verdicts};
use crate::{Result, Settings, names, sample};

/// The share of the way from chance to always that the values must agree.
const LEAST_LIFT: f64 = 0.5;
const ALIKE_NAMES: f64 = 0.5;

/// The (left, right) positions of the columns that are not `paired` yet and that are one.
pub(super) fn renamed(
    left: &Dataset,
    right: &Dataset,
    partner: &[Row],
    paired: &[(usize, usize)],
    settings: &Settings,
) -> Result<Vec<(usize, usize)>> {
    let gone = (0..left.columns.len()).filter(|&ours| paired.iter().all(|pair| pair.0 != ours)).collect_vec();
    let come =
        (0..right.columns.len()).filter(|&theirs| paired.iter().all(|pair| pair.1 != theirs)).collect_vec();
    let common = partner.iter().positions(|&row| row != NO_ROW).map(|row| row as Row).collect_vec();
    let ours = sample::rows(common.len(), settings).iter().map(|&place| common[place as usize]).collect_vec();
    let theirs = ours.iter().map(|&row| partner[row as usize]).collect_vec();
    let hashes = |side: &Dataset, columns: &[usize], rows: &[Row]| -> Result<Vec<Vec<u64>>> {
        let rows = if common.is_empty() { &sample::rows(side.rows(), settings) } else { rows };
        columns
            .iter()
            .map(|&column| canonical_hashes(&side.columns[column].values.matched.take(rows)?))
            .collect()
    };
    let (before, after) = (hashes(left, &gone, &ours)?, hashes(right, &come, &theirs)?);
    // A column keeps its place if the one before it is the same on both sides.
    let is_in_place = |ours: usize, theirs: usize| {
        ours == theirs || paired.contains(&(ours.wrapping_sub(1), theirs.wrapping_sub(1)))
    };

    let mut candidates = Vec::new();
    for ((&ours, before), (&theirs, after)) in
        gone.iter().zip(&before).cartesian_product(come.iter().zip(&after))
    {
        let (old, new) = (&left.columns[ours], &right.columns[theirs]);
        let agreeing = before.iter().zip(after).filter(|(a, b)| a == b && **a != 0).count();
        let is_one = if common.is_empty() {
            is_in_place(ours, theirs) && is_like(old, new, before, after)
        } else {
            let trial = || Trial::of_agreement(before, after);
            let is_telling = || trial().lift() >= LEAST_LIFT && trial().surprise() >= SURPRISING;
            agreeing > 0 && (is_in_place(ours, theirs) || before == after || is_telling())
        };
        candidates.extend(is_one.then_some((Reverse(agreeing), !is_in_place(ours, theirs), ours, theirs)));
    }
    let mut found: Vec<(usize, usize)> = Vec::new();
    for (_, _, ours, theirs) in candidates.into_iter().sorted() {
        if found.iter().all(|pair| pair.0 != ours && pair.1 != theirs)
            && (common.is_empty() || mostly_agree(&left.columns[ours], &right.columns[theirs], partner)?)
        {
            found.push((ours, theirs));
        }
    }
    Ok(found)
}

/// With no row in common, a column is known by its type, and by its name or the values that it draws on.
fn is_like(old: &TypedColumn, new: &TypedColumn, before: &[u64], after: &[u64]) -> bool {
    let known: HashSet<u64> = before.iter().copied().filter(|&hash| hash != 0).collect();
    let familiar = after.iter().filter(|hash| known.contains(hash)).count();
    compatible(&old.values, &new.values)
        && (familiar * 2 > after.len()
            || (old.named && new.named && names::similarity(&old.name, &new.name) >= ALIKE_NAMES))
}

/// Whether, of all paired rows with a value on either side, at least half agree.
fn mostly_agree(old: &TypedColumn, new: &TypedColumn, partner: &[Row]) -> Result<bool> {
    let verdicts = verdicts(&old.values.matched, &new.values.matched.take(partner)?)?;
    let judged = verdicts
        .iter()
        .zip(partner)
        .filter(|(verdict, row)| **row != NO_ROW && **verdict != Verdict::BothEmpty);
    let (agreeing, all) = judged.fold((0, 0), |(agreeing, all), (verdict, _)| {
        (agreeing + usize::from(*verdict == Verdict::Agree), all + 1)
    });
    Ok(agreeing * 2 >= all)
}
