//! Tells pairs from look-alikes, by how often rows that are not partners stand out as much.
//!
//! There are two kinds of decoy. A paired row's runner-up is what it would have chosen had its partner been
//! missing. A row's nearest neighbour in its own table shows how alike different things can be.

use itertools::Itertools;

use super::density::{Excess, blur, density, rising, step};
use super::sample::quantile;

/// Rounds in which the decoys and the share of rows without a partner settle each other.
const ROUNDS: usize = 4;
/// Runner-ups taken however few rows seem to be paired.
const LEAST_DECOYS: usize = 20;
/// The share of the rows first taken as paired. Starting high would settle on too many.
const LEAST_PAIRED: f32 = 0.02;
/// The quantile of the decoys that hardly any true pair falls below.
const LOW: f32 = 0.4;
/// With no more than this share of rows alone, runner-ups cannot explain the choices.
const FEW_ALONE: f32 = 0.25;
/// Runner-ups are spread further than choices are, because a lone choice adds to its own density.
const DECOY_BLUR: f32 = 1.5;
/// The share of a standing that is the lead over the runner-up. The rest is the score itself.
const LEAD: f32 = 0.6;

/// A row's three best scores, best first, with 0 for those that it lacks.
pub type Top = [f32; 3];

pub fn top(scores: impl Iterator<Item = f32>) -> Top {
    let mut best = scores.sorted_by(|a, b| b.total_cmp(a));
    [(); 3].map(|()| best.next().unwrap_or(0.0))
}

/// How far a candidate stands out: by its score, and by its lead over the best of the others.
pub fn standing(score: f32, rival: f32) -> f32 {
    score.max(0.0) - LEAD * rival.max(0.0)
}

/// The row of the other side that a row scores best with.
#[derive(Clone, Copy)]
pub struct Choice {
    pub row: Option<u32>,
    pub top: Top,
}

impl Choice {
    pub fn standing(&self) -> f32 {
        standing(self.top[0], self.top[1])
    }
}

/// The position of the best claim on each chosen row, best first.
pub fn first_claims(choices: &[Choice]) -> impl Iterator<Item = usize> {
    let made = choices.iter().positions(|choice| choice.row.is_some());
    let ranked = made.sorted_by(|&a, &b| choices[b].standing().total_cmp(&choices[a].standing()));
    ranked.unique_by(|&at| choices[at].row)
}

pub struct Chance {
    /// For each step of standing, the probability that a row's best candidate is no accident.
    curve: Vec<f32>,
    /// The choices that neither kind of decoy explains.
    pub excess: Excess,
}

impl Chance {
    /// `open` rows seek a partner, `known` rows have one, and `siblings` were compared with their own table.
    /// `style` scales the siblings' scores to those between the tables.
    pub fn fit(open: &[Choice], known: &[Choice], siblings: &[Top], style: f32) -> Self {
        // A value that many rows repeat, such as "Cash customer", says nothing about the other rows.
        let open = &open.iter().copied().filter(|choice| !is_crowd(&choice.top)).collect_vec();
        let siblings = siblings.iter().filter(|top| !is_crowd(top)).collect_vec();
        let width = blur(open.len());
        let standings = open.iter().map(Choice::standing).collect_vec();
        let (alone, decoys) = runners_up(open, known);
        let decoys = density(&decoys, width * DECOY_BLUR);
        // Where hardly any rows pair, low scores between the tables show no style, only that they differ.
        let style = style + (1.0 - style) * alone.powi(4);
        let siblings = siblings.iter().map(|top| style * standing(top[0], top[1])).collect_vec();
        let siblings = density(&siblings, width);

        // Siblings matter as far as rows lack partners. And where nearly all do, a slight misfit of the
        // decoys would make many wrong pairs, so accidents then count double.
        let rate = alone * (1.0 + alone.powi(3));
        let accidents =
            decoys.iter().zip(&siblings).map(|(decoys, siblings)| rate * decoys.max(alone * siblings));
        let curve = rising(&accidents.collect_vec(), &density(&standings, width));

        // Rows that choose the same row are one piece of evidence.
        let firsts = first_claims(open).map(|at| standings[at]).collect_vec();
        let [a, b] = [decoys, siblings].map(|chance| Excess::over(&chance, &firsts, open.len()));
        // Where things come in twins, runner-ups stand as high as pairs. That few rows stand low then
        // decides.
        Self { curve, excess: if a.evidence < b.evidence && alone > FEW_ALONE { a } else { b } }
    }

    pub fn probability(&self, standing: f32) -> f32 {
        self.curve[step(standing)]
    }
}

/// Whether three rows are equally and closely alike.
fn is_crowd(top: &Top) -> bool {
    top[2] > 0.5 && top[0] - top[2] < 1e-4
}

/// The share of the open rows that have no partner, and the standings of the paired rows' runner-ups.
fn runners_up(open: &[Choice], known: &[Choice]) -> (f32, Vec<f32>) {
    // Only a paired row's runner-up is a fair decoy, and the rows that score best are the paired ones.
    let ranked = open.iter().sorted_by(|a, b| b.top[0].total_cmp(&a.top[0])).collect_vec();
    let (mut alone, mut decoys) = (1.0f32, Vec::new());
    for _ in 0..ROUNDS {
        let paired = ((1.0 - alone).max(LEAST_PAIRED) * open.len() as f32) as usize;
        let paired = ranked.iter().copied().take(paired.max(LEAST_DECOYS)).chain(known);
        decoys = paired.map(|choice| standing(choice.top[1], choice.top[2])).collect();
        // Rows without a partner stand this low as often as decoys do, and paired rows hardly ever.
        let low = quantile(decoys.iter().copied(), LOW);
        let below = open.iter().filter(|choice| choice.standing() <= low).count() as f32;
        alone = ((below / LOW + 1.0) / (open.len() as f32 + 1.0)).min(1.0);
    }
    (alone, decoys)
}
