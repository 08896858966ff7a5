//! Turns the candidates' scores into probabilities, and picks the pairs.

use itertools::Itertools;

use super::candidates::Candidates;
use super::chance::{Chance, Choice, Top, standing, top};
use super::contest::{TEMPERATURE, exclusive, shared};
use super::fanout::Fanout;
use super::sample::quantile;
use super::weights::Weights;

/// Likeness alone never makes a pair certain.
const SUREST: f32 = 0.999;
/// The log likelihood ratio that shows a link. Columns, weights and the cut were all chosen to favour one.
const LEAST_EVIDENCE: f32 = 10.0;
/// Style explains only so much. Tables that are less alike than this are about different things.
const LEAST_STYLE: f32 = 0.8;

pub struct Verdict {
    /// By candidate.
    pub confidences: Vec<f32>,
    pub beats_chance: bool,
}

pub fn judge(candidates: &Candidates, weights: &Weights, known: &[u32], fanout: Fanout) -> Verdict {
    let rows = candidates.of_row.each_ref().map(Vec::len);
    // The smaller side chooses where both may, since more of its rows have a partner.
    let side = fanout.choosers().iter().copied().min_by_key(|&side| rows[side]).unwrap_or(0);
    let mut scores = weights.scores(candidates);
    let mut is_known = vec![false; rows[side]];
    for &pair in known {
        scores[pair as usize] = 1.0;
        is_known[candidates.rows[pair as usize][side] as usize] = true;
    }
    let sibling = |near: &Vec<f32>| top(near.chunks(weights.shares.len()).map(|near| weights.score(near)));
    let siblings = candidates.siblings[1 - side].iter().map(sibling).collect_vec();
    let style = style(&choices(candidates, &scores, side), &siblings);
    let contest = if fanout == Fanout::OneToOne { exclusive } else { shared };
    let scores = contest(candidates, &scores, side);
    let choices = choices(candidates, &scores, side);
    let [open, known] = [false, true].map(|wanted| {
        choices.iter().zip(&is_known).filter(|&(_, &known)| known == wanted).map(|(c, _)| *c).collect_vec()
    });
    let chance = Chance::fit(&open, &known, &siblings, style);

    let mut confidences = vec![0.0; scores.len()];
    for (own, Choice { top, .. }) in candidates.of_row[side].iter().zip(&choices) {
        let odds = |at: u32| ((scores[at as usize] - top[0]) / TEMPERATURE).exp();
        let total: f32 = own.iter().map(|&at| odds(at)).sum();
        for &at in own {
            let score = scores[at as usize];
            let rival = if score < top[0] { top[0] } else { top[1] };
            let share = odds(at) / total.max(f32::MIN_POSITIVE);
            confidences[at as usize] = SUREST * chance.probability(standing(score, rival)).min(share);
        }
    }
    Verdict { confidences, beats_chance: chance.excess.evidence >= LEAST_EVIDENCE }
}

/// The choice of each row of the side.
pub fn choices(candidates: &Candidates, scores: &[f32], side: usize) -> Vec<Choice> {
    let choice = |place| {
        let best = candidates.best(place, scores, 3);
        let row = best.first().map(|&(at, _)| candidates.rows[at as usize][1 - side]);
        Choice { row, top: top(best.into_iter().map(|(_, score)| score)) }
    };
    candidates.places(side).map(choice).collect()
}

/// Rows of one table are written alike, so they score higher than rows of two. This is the ratio.
fn style(choices: &[Choice], siblings: &[Top]) -> f32 {
    let between = quantile(choices.iter().map(|choice| choice.top[1]), 0.5);
    // The runner-up is a row's best non-partner if it has a partner, and its second best if not.
    let within = quantile(siblings.iter().map(|top| (top[0] + top[1]) / 2.0), 0.5);
    (between / within.max(f32::EPSILON)).clamp(LEAST_STYLE, 1.0)
}

/// The candidates of at least the `least` confidence that the fanout and the known pairs allow, best first.
pub fn pick(
    candidates: &Candidates,
    confidences: &[f32],
    known: &[u32],
    fanout: Fanout,
    least: f32,
) -> Vec<u32> {
    let mut taken = candidates.of_row.each_ref().map(|rows| vec![false; rows.len()]);
    for (&pair, side) in known.iter().cartesian_product(0..2) {
        taken[side][candidates.rows[pair as usize][side] as usize] = true;
    }
    let likely = confidences.iter().positions(|&confidence| confidence >= least);
    let mut ranked = likely.sorted_by(|&a, &b| confidences[b].total_cmp(&confidences[a])).collect_vec();
    ranked.retain(|&at| {
        let rows = candidates.rows[at].map(|row| row as usize);
        let is_free = fanout.choosers().iter().all(|&side| !taken[side][rows[side]]);
        if is_free {
            (taken[0][rows[0]], taken[1][rows[1]]) = (true, true);
        }
        is_free
    });
    ranked.into_iter().map(|at| at as u32).collect()
}
