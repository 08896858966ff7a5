//! Pairs the rows of two tables that only similar text links, such as names and addresses, with no labels.
//!
//! `seeds` finds a few clear pairs, and `columns` learns from them which columns correspond. `candidates`
//! blocks through an `index`. Then `weights` and `confidence` take turns: the surest pairs teach the weights,
//! and the weights give new confidences, which `chance` measures against rows that are known not to be
//! partners.

mod candidates;
mod chance;
mod columns;
mod confidence;
mod contest;
mod density;
mod fanout;
mod field;
mod index;
mod precedent;
mod sample;
mod seeds;
#[cfg(test)]
mod tests;
mod tokens;
mod weights;

use itertools::Itertools;

use self::candidates::{Candidates, likenesses};
use self::confidence::{judge, pick};
pub use self::fanout::Fanout;
use self::field::Field;
use self::precedent::Precedent;
use self::sample::quantile;
use self::weights::Weights;

/// Pairs less likely than this are not worth a person's review.
const LEAST_CONFIDENCE: f32 = 0.2;
/// Pairs at least this likely teach the weights.
const TEACHING_CONFIDENCE: f32 = 0.7;
/// Turns of weighing and judging after the first. The pairs hardly change after two.
const TURNS: usize = 2;
/// With this many known pairs, the tables are linked, and no seeds are needed to tell which columns
/// correspond.
const ENOUGH_KNOWN: usize = 20;
/// How alike the typical pair must be in some text. A name is this like its e-mail address.
const LEAST_LIKENESS: f32 = 0.2;
/// The same where rows may share a partner, since one word in common could then pair hundreds.
const LEAST_SHARED_LIKENESS: f32 = 0.45;
/// Scales a reason's weight to roughly log odds.
const REASON_SCALE: f32 = 10.0;

/// A table by column. An empty cell is `""`. In typed columns, numbers are plain decimals and dates are ISO.
pub struct Texts {
    /// Only the values decide which columns correspond, never these.
    pub columns: Vec<Vec<String>>,
}

impl Texts {
    fn rows(&self) -> usize {
        self.columns.iter().map(Vec::len).max().unwrap_or(0)
    }

    fn cell(&self, column: usize, row: usize) -> &str {
        self.columns[column].get(row).map_or("", String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    pub rows: [u32; 2],
    /// The probability that the rows are the same thing.
    pub confidence: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// The columns compared, on each side.
    pub columns: [Vec<usize>; 2],
    /// How alike they are in this pair, from 0 to 1.
    pub likeness: f32,
    /// How much that speaks for the pair, or against it if negative.
    pub weight: f32,
}

pub struct Matcher {
    fields: Vec<Field>,
    weights: Weights,
    fanout: Fanout,
    pairs: Vec<Scored>,
    nearest: [Vec<Option<Scored>>; 2],
}

impl Matcher {
    /// `known` are pairs that an earlier rule or a person made: they teach the weights, and are not proposed
    /// again. Without a `fanout`, it is found. Gives `None` if nothing beyond chance links the tables.
    pub fn learn(sides: [Texts; 2], known: &[[u32; 2]], fanout: Option<Fanout>) -> Option<Self> {
        let exists = |rows: &[u32; 2]| (0..2).all(|side| (rows[side] as usize) < sides[side].rows());
        let known = known.iter().copied().filter(exists).sorted_unstable().dedup().collect_vec();
        let mut seeds = known.clone();
        if known.len() < ENOUGH_KNOWN {
            seeds.extend(seeds::seeds(&sides).into_iter().filter(|rows| !known.contains(rows)));
        }
        let groups = columns::groups(&sides, &seeds)?;
        let fields = groups.all.into_iter().map(|columns| Field::new(&sides, columns)).collect_vec();
        let candidates = Candidates::find(&fields, fields.last()?, &seeds);
        let [known, seeds] = [known, seeds]
            .map(|pairs| pairs.into_iter().filter_map(|rows| candidates.position(rows)).collect_vec());

        let mut weights = Weights::even(fields.len());
        let fanout = fanout.unwrap_or_else(|| Fanout::find(&candidates, &weights, &known));
        weights = weights.refined(&candidates, &seeds, fanout.choosers());
        let mut verdict = judge(&candidates, &weights, &known, fanout);
        // Known pairs are better teachers than its own guesses.
        let turns = if fields.len() == 1 || known.len() >= ENOUGH_KNOWN { 0 } else { TURNS };
        for _ in 0..turns {
            let mut sure = pick(&candidates, &verdict.confidences, &known, fanout, TEACHING_CONFIDENCE);
            sure.extend(&known);
            weights = weights.refined(&candidates, &sure, fanout.choosers());
            verdict = judge(&candidates, &weights, &known, fanout);
        }
        let mut confidences = verdict.confidences;
        if known.len() < ENOUGH_KNOWN {
            let likely = pick(&candidates, &confidences, &known, fanout, 0.5);
            let least = if fanout == Fanout::OneToOne { LEAST_LIKENESS } else { LEAST_SHARED_LIKENESS };
            if !verdict.beats_chance || text_likeness(&sides, &fields, &candidates, &likely) < least {
                return None;
            }
        }

        let precedent =
            Precedent::new(&sides, &fields[..groups.single], &weights.neutral, &candidates, &known);
        for (at, confidence) in confidences.iter_mut().enumerate() {
            if *confidence >= LEAST_CONFIDENCE && !known.is_empty() {
                *confidence = precedent.temper(at as u32, *confidence);
            }
        }
        known.iter().for_each(|&pair| confidences[pair as usize] = 1.0);
        let scored =
            |at: u32| Scored { rows: candidates.rows[at as usize], confidence: confidences[at as usize] };
        let pairs = pick(&candidates, &confidences, &known, fanout, LEAST_CONFIDENCE);
        let scores = weights.scores(&candidates);
        let nearest = [0, 1].map(|side| {
            let best = |place| candidates.best(place, &scores, 1).first().map(|&(at, _)| scored(at));
            candidates.places(side).map(best).collect()
        });
        Some(Self { pairs: pairs.into_iter().map(scored).collect(), fields, weights, fanout, nearest })
    }

    pub fn fanout(&self) -> Fanout {
        self.fanout
    }

    /// The pairs that the fanout and the known pairs allow, best first, down to a confidence of 0.2.
    pub fn pairs(&self) -> &[Scored] {
        &self.pairs
    }

    /// What speaks for and against any pair of rows, strongest first. Empty cells give no reason.
    pub fn reasons(&self, [left, right]: [u32; 2]) -> Vec<Reason> {
        let reason = |(at, likeness): (usize, f32)| {
            let weight = REASON_SCALE * self.weights.shares[at] * (likeness - self.weights.neutral[at]);
            let counts = !likeness.is_nan() && self.weights.shares[at] > 0.0;
            counts.then(|| Reason { columns: self.fields[at].columns.clone(), likeness, weight })
        };
        let reasons = likenesses(&self.fields, [(0, left), (1, right)]).enumerate().filter_map(reason);
        reasons.sorted_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs())).collect()
    }

    /// The row most like this one, whether or not either is paired.
    pub fn nearest(&self, side: usize, row: u32) -> Option<Scored> {
        *self.nearest.get(side)?.get(row as usize)?
    }

    /// The groups of columns in use, the most important first. Their importances add up to 1.
    pub fn compared(&self) -> Vec<([Vec<usize>; 2], f32)> {
        let all = self.fields.iter().zip(&self.weights.shares).filter(|&(_, &share)| share > 0.0);
        all.map(|(field, &share)| (field.columns.clone(), share))
            .sorted_by(|a, b| b.1.total_cmp(&a.1))
            .collect()
    }
}

/// How alike the typical one of the `pairs` is, in the field of text where it is most so.
fn text_likeness(sides: &[Texts; 2], fields: &[Field], candidates: &Candidates, pairs: &[u32]) -> f32 {
    let texts = sides.each_ref().map(seeds::text_columns);
    let is_text =
        |field: &Field| (0..2).all(|side| field.columns[side].iter().any(|c| texts[side].contains(c)));
    let typical =
        |at: usize| quantile(pairs.iter().map(|&pair| candidates.likenesses(pair)[at].max(0.0)), 0.5);
    fields.iter().positions(is_text).map(typical).fold(0.0, f32::max)
}
