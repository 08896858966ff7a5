//! Finds each unmatched row's nearest miss.

use itertools::Itertools;
use rayon::prelude::*;

use super::blocks::clamped;
use super::measure::{Form, Measure};
use super::rules::{Condition, Rules};
use super::{Progress, Sides, oriented};
use crate::Result;
use crate::table::{NO_ROW, Row};

/// The comparisons that count, and the rows to each side of a row that are tried in the order of each.
const MOST_COMPARED: usize = 8;
const NEIGHBOURS: usize = 2;
/// Rows that are enough to tell how often a comparison holds by chance.
const PROBED: usize = 500;
/// A nearest miss has this share of the evidence that a whole match has.
const LEAST_SHARE: f64 = 0.45;

/// The conditions of the first pass that has any, and then the fields.
pub(super) fn compared(rules: &Rules) -> Vec<&Condition> {
    let first = rules.passes.iter().map(|pass| &pass.conditions).find(|conditions| !conditions.is_empty());
    first.into_iter().flatten().chain(&rules.fields).collect()
}

/// For each side's unmatched rows, in order: a row that it would have paired with but for a closer one, or
/// else the unmatched row that has most in common with it, or `NO_ROW`.
pub(super) fn find(
    rules: &Rules,
    sides: Sides,
    progress: &Progress,
    open: &[Vec<Row>; 2],
) -> Result<[Vec<Row>; 2]> {
    let mut nearest = open.each_ref().map(|rows| vec![NO_ROW; rows.len()]);
    if open.iter().all(|rows| !rows.is_empty()) {
        let (mut conditions, rows) = (compared(rules), open.each_ref().map(|rows| Some(&rows[..])));
        conditions.truncate(MOST_COMPARED);
        let measure = |condition: &&Condition| Measure::new(condition, sides, rows, Form::Canonical);
        let measures: Vec<Measure> = conditions.par_iter().map(measure).collect::<Result<_>>()?;
        nearest = most_alike(&measures, open.each_ref().map(Vec::len));
        for (side, places) in nearest.iter_mut().enumerate() {
            places
                .iter_mut()
                .for_each(|place| *place = open[1 - side].get(*place as usize).copied().unwrap_or(NO_ROW));
        }
    }
    for (side, (nearest, rows)) in nearest.iter_mut().zip(open).enumerate() {
        for likeness in progress.likenesses.iter().map(|(_, likeness)| likeness) {
            let found = rows.iter().map(|&row| likeness.nearest(side, row));
            nearest
                .iter_mut()
                .zip(found)
                .filter(|(old, _)| **old == NO_ROW)
                .for_each(|(old, new)| *old = new);
        }
        for beaten in progress.beaten.iter().rev() {
            rows.binary_search(&beaten[side]).into_iter().for_each(|place| nearest[place] = beaten[1 - side]);
        }
    }
    Ok(nearest)
}

/// Rows go by their places. A comparison counts for as much as it is rare for it to hold.
fn most_alike(measures: &[Measure], rows: [usize; 2]) -> [Vec<Row>; 2] {
    let probes = (0..PROBED)
        .map(|nth| [nth * 7919 % rows[0], (nth * 104_729 + nth / rows[0]) % rows[1]].map(|row| row as Row))
        .collect_vec();
    let weight = |measure: &Measure| {
        let held = probes.iter().filter(|&&pair| measure.distance(pair).is_some()).count();
        // Among a few rows, a true near miss would pass for chance.
        ((PROBED + 1) as f64 / (held + 1) as f64).ln().max(1.0)
    };
    let weights = measures.iter().map(weight).collect_vec();
    let least = LEAST_SHARE * weights.iter().sum::<f64>();
    let value = |measure: &Measure, side: usize, row: usize| match measure {
        Measure::Equal(hashes) => hashes[side][row] as i64,
        Measure::Near(near) => clamped(near.values[side].get(row)),
        Measure::Similar(texts, _) => {
            texts[side][row].bytes().chain([0; 7]).take(7).fold(0, |start, byte| start << 8 | i64::from(byte))
        }
    };
    // In the order of one comparison and then the others, like rows lie side by side.
    let along = |first: usize| {
        let next = measures.get((first + 1) % measures.len()).unwrap_or(&measures[first]);
        let entries = (0..2).flat_map(|side| (0..rows[side] as Row).map(move |row| (side, row)));
        let entries = entries.filter(|&(side, row)| measures[first].has(side, row));
        let entries = entries.map(|(side, row)| {
            ([&measures[first], next].map(|it| value(it, side, row as usize)), row, side as u8)
        });
        let sorted = entries.sorted_unstable().collect_vec();
        let met = sorted.iter().enumerate().flat_map(|(place, own)| {
            sorted[place + 1..].iter().take(NEIGHBOURS).map(move |other| (own, other))
        });
        let pairs = met
            .filter(|(own, other)| own.2 != other.2)
            .map(|(own, other)| oriented(own.2.into(), own.1, other.1));
        let score = |pair| {
            measures
                .iter()
                .zip(&weights)
                .filter(|(measure, _)| measure.distance(pair).is_some())
                .map(|held| held.1)
                .sum::<f64>()
        };
        pairs.map(|pair| (score(pair), pair)).filter(|(score, _)| *score >= least).collect_vec()
    };
    let mut best = rows.map(|rows| vec![(0.0, NO_ROW); rows]);
    let scored: Vec<_> = (0..measures.len()).into_par_iter().map(along).collect();
    for ((score, pair), side) in scored.into_iter().flatten().cartesian_product(0..2) {
        let own = &mut best[side][pair[side] as usize];
        if score > own.0 {
            *own = (score, pair[1 - side]);
        }
    }
    best.map(|best| best.into_iter().map(|(_, row)| row).collect())
}
