//! Lets rows compete for partners: a candidate is worth less if other rows want it too.

use itertools::Itertools;

use super::candidates::Candidates;
use super::sample::quantile;

/// The difference in score that makes one candidate e times as likely as another.
pub const TEMPERATURE: f32 = 0.04;
/// Most contests involve a few rows, and settle in as many rounds.
const ROUNDS: usize = 4;
/// The share of the others' loss that is charged. In full, a clique of look-alikes confirms its own guesses.
const PRICE: f32 = 0.5;
/// How many other rows' scores show that a row is vague, and the share of their mean that is charged.
const HUB_ROWS: usize = 3;
const HUB_PRICE: f32 = 0.2;

/// One to one: each score, less what the other rows of `side` would lose by giving up the row that it takes.
///
/// This is belief propagation over the matchings, so a rival with a better partner elsewhere loses nothing.
pub fn exclusive(candidates: &Candidates, scores: &[f32], side: usize) -> Vec<f32> {
    // Staying alone is as good as a typical runner-up.
    let runner_up = |place| Some(candidates.best(place, scores, 2).get(1)?.1);
    let alone = quantile(candidates.places(side).filter_map(runner_up), 0.5);
    let odds = scores.iter().map(|score| f64::from((score - alone) / TEMPERATURE).exp()).collect_vec();
    let mut free = vec![1.0; odds.len()];
    let mut claims = vec![0.0; odds.len()];
    for _ in 0..ROUNDS {
        for own in &candidates.of_row[side] {
            without_each(own, |at| odds[at] * free[at], |at, others| claims[at] = odds[at] / others);
        }
        for own in &candidates.of_row[1 - side] {
            without_each(own, |at| claims[at], |at, others| free[at] = 1.0 / others);
        }
    }
    scores.iter().zip(free).map(|(score, free)| score + PRICE * TEMPERATURE * free.ln() as f32).collect()
}

/// Gives `each` candidate 1 plus the sum of `value` over the others.
fn without_each(own: &[u32], value: impl Fn(usize) -> f64, mut each: impl FnMut(usize, f64)) {
    let total: f64 = own.iter().map(|&at| value(at as usize)).sum();
    own.iter().for_each(|&at| each(at as usize, 1.0 + (total - value(at as usize)).max(0.0)));
}

/// Many to one: each score, less a little where the row that it takes resembles many rows of `side`, as a
/// short or vague name does.
pub fn shared(candidates: &Candidates, scores: &[f32], side: usize) -> Vec<f32> {
    let admirers =
        candidates.places(1 - side).map(|place| candidates.best(place, scores, HUB_ROWS + 1)).collect_vec();
    let worth = |(at, rows): (usize, &[u32; 2])| {
        let others = admirers[rows[1 - side] as usize].iter().filter(|other| other.0 as usize != at);
        scores[at] - HUB_PRICE * others.take(HUB_ROWS).map(|other| other.1).sum::<f32>() / HUB_ROWS as f32
    };
    candidates.rows.iter().enumerate().map(worth).collect()
}
