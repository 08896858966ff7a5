//! Learns how much each field counts, by what tells a row's partner from its nearest rivals.
//!
//! Against random rows, a customer's name, street and town would each look decisive. Against rivals they
//! count once, and what separates two invoices of that customer counts more.

use itertools::Itertools;

use super::candidates::Candidates;
use super::sample::{mean, sample_of};

/// Pairs learnt from: many for each of at most a few dozen weights.
const PAIRS_LEARNT: usize = 1500;
/// Rivals of a pair on each side.
const RIVALS: usize = 4;
/// The sum of the weights before learning, in log odds.
const PRIOR_SUM: f32 = 10.0;
/// How hard the weights are drawn to the prior. It grows with the contests, since their winners are guesses.
const PULL: f32 = 0.2;
const PULL_PER_CONTEST: f32 = 0.001;
/// Passes over the fields. The shares hardly move after these.
const SWEEPS: usize = 12;
/// The neutral likeness before learning.
const NEUTRAL: f32 = 0.3;

pub struct Weights {
    /// By field. They add up to 1.
    pub shares: Vec<f32>,
    /// By field, the likeness that speaks neither for nor against a pair. An empty cell counts as this.
    pub neutral: Vec<f32>,
}

impl Weights {
    pub fn even(fields: usize) -> Self {
        Self { shares: vec![1.0 / fields as f32; fields], neutral: vec![NEUTRAL; fields] }
    }

    /// From 0 to 1.
    pub fn score(&self, likenesses: &[f32]) -> f32 {
        self.filled(likenesses).zip(&self.shares).map(|(likeness, share)| likeness * share).sum()
    }

    pub fn scores(&self, candidates: &Candidates) -> Vec<f32> {
        (0..candidates.rows.len() as u32).map(|at| self.score(candidates.likenesses(at))).collect()
    }

    fn filled(&self, likenesses: &[f32]) -> impl Iterator<Item = f32> {
        likenesses.iter().zip(&self.neutral).map(|(&x, &neutral)| if x.is_nan() { neutral } else { x })
    }

    /// Learns from the candidates `paired`. Rivals are sought for the rows of `sides`, which have one
    /// partner.
    pub fn refined(&self, candidates: &Candidates, paired: &[u32], sides: &[usize]) -> Self {
        let scores = self.scores(candidates);
        let mut contests = Vec::new();
        for (pair, &side) in sample_of(paired, PAIRS_LEARNT).into_iter().cartesian_product(sides) {
            let place = (side, candidates.rows[pair as usize][side]);
            let rivals = candidates.best(place, &scores, RIVALS + 1).into_iter().filter(|r| r.0 != pair);
            contests.extend(rivals.map(|rival| [pair, rival.0].map(|at| candidates.likenesses(at))));
        }
        let fields = self.shares.len();
        let mut refined = Self::even(fields);
        if contests.is_empty() {
            return refined;
        }
        for (field, neutral) in refined.neutral.iter_mut().enumerate() {
            let typical = |role: usize| mean(contests.iter().map(|c| c[role][field]).filter(|x| !x.is_nan()));
            *neutral = (typical(0) + typical(1)) / 2.0;
        }
        let lead = |[pair, rival]: &[&[f32]; 2]| {
            refined.filled(pair).zip(refined.filled(rival)).map(|(a, b)| a - b).collect_vec()
        };
        let weights = fit(&contests.iter().map(lead).collect_vec(), fields);
        let total: f32 = weights.iter().sum();
        if total > 0.0 {
            refined.shares = weights.iter().map(|weight| weight / total).collect();
        }
        refined
    }
}

/// Logistic regression on each pair's lead over a rival, by coordinate descent. No weight is negative, and
/// all are drawn towards an even split, so that one perfect column does not silence the others.
fn fit(leads: &[Vec<f32>], fields: usize) -> Vec<f32> {
    let prior = PRIOR_SUM / fields as f32;
    let pull = PULL + PULL_PER_CONTEST * leads.len() as f32;
    let mut weights = vec![prior; fields];
    let mut odds = leads.iter().map(|lead| lead.iter().sum::<f32>() * prior).collect_vec();
    for (_, field) in (0..SWEEPS).cartesian_product(0..fields) {
        let (mut slope, mut curve) = (pull * (prior - weights[field]), pull);
        for (lead, odds) in leads.iter().zip(&odds) {
            let lost = 1.0 / (1.0 + odds.exp());
            slope += lost * lead[field];
            curve += lost * (1.0 - lost) * lead[field].powi(2);
        }
        let step = (slope / curve).clamp(-1.0, 1.0).max(-weights[field]);
        weights[field] += step;
        odds.iter_mut().zip(leads).for_each(|(odds, lead)| *odds += step * lead[field]);
    }
    weights
}
