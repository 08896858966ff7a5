//! Whether several rows of one side share a row of the other.

use itertools::Itertools;

use super::candidates::Candidates;
use super::confidence::{choices, judge};
use super::sample::quantile;
use super::weights::Weights;

/// The share of a side's rows that must repeat another's clear choice. Fewer are stray duplicates.
const LEAST_REPEATS: f32 = 0.01;
/// A second claim on a row counts if it stands this share as high as the first. A lower one is a look-alike.
const EQUAL_CLAIM: f32 = 0.85;
/// A choice is clear if it stands this share as high as the clearest do.
const CLEAR_CLAIM: f32 = 0.6;
/// The quantile taken for the clearest choices: high, since few rows may have a partner.
const CLEAREST: f32 = 0.97;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fanout {
    OneToOne,
    /// Several left rows may share a right row.
    ManyLeft,
    /// Several right rows may share a left row.
    ManyRight,
}

impl Fanout {
    /// The sides whose rows have at most one partner.
    pub(super) fn choosers(self) -> &'static [usize] {
        match self {
            Self::OneToOne => &[0, 1],
            Self::ManyLeft => &[0],
            Self::ManyRight => &[1],
        }
    }

    pub(super) fn find(candidates: &Candidates, weights: &Weights, known: &[u32]) -> Self {
        let scores = weights.scores(candidates);
        let repeated = [(0, Self::ManyLeft), (1, Self::ManyRight)]
            .into_iter()
            .filter(|&(side, _)| repeats(candidates, &scores, side) >= LEAST_REPEATS)
            .map(|(_, fanout)| fanout)
            .collect_vec();
        if repeated.is_empty() {
            return Self::OneToOne;
        }
        // Look-alikes also repeat each other's choices, but chance explains those, so they add no pairs.
        let expected_pairs =
            |fanout| judge(candidates, weights, known, fanout).confidences.iter().sum::<f32>();
        let tried =
            repeated.into_iter().chain([Self::OneToOne]).map(|fanout| (expected_pairs(fanout), fanout));
        tried.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self::OneToOne, |(_, fanout)| fanout)
    }
}

/// Roughly the share of the side's rows that repeat a clear choice with as good a claim.
fn repeats(candidates: &Candidates, scores: &[f32], side: usize) -> f32 {
    let choices = choices(candidates, scores, side);
    let mut made = choices.iter().filter_map(|choice| Some((choice.row?, choice.standing()))).collect_vec();
    made.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let claims = made.chunk_by(|a, b| a.0 == b.0).collect_vec();
    let clear = CLEAR_CLAIM * quantile(claims.iter().map(|claims| claims[0].1), CLEAREST);
    let (mut rows, mut repeats) = (made.len(), 0.0);
    for claims in claims.into_iter().filter(|claims| claims[0].1 >= clear) {
        let equal = claims[1..].iter().filter(|claim| claim.1 >= EQUAL_CLAIM * claims[0].1).count();
        rows -= equal;
        // A vague row draws many claims, which must not decide for the whole table.
        repeats += (equal as f32).ln_1p();
    }
    // One repeat is no pattern, however small the table.
    (repeats - 1.0) / rows.max(1) as f32
}
