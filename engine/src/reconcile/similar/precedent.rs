//! Holds a candidate to the standard of the known pairs.
//!
//! Rows that an earlier rule left over differ somewhere, so one column may conflict. But where known pairs
//! agree on the id, the date and the amount, rows that share only their customer are different things.

use itertools::Itertools;

use super::Texts;
use super::candidates::Candidates;
use super::field::Field;
use super::sample::sample_of;
use super::tokens::fold;

/// Known pairs examined: enough to see that something is rare.
const PAIRS_EXAMINED: usize = 1000;
/// What this share of the known pairs show is ordinary, and costs nothing.
const ORDINARY: f32 = 0.25;
/// Known pairs with this many stray conflicts each were typed so carelessly that they set no standard.
const CARELESS: f32 = 0.3;
/// Likenesses this close count as equal.
const TOLERANCE: f32 = 0.05;
/// Texts this alike are variants, even in a column where rivals are often equal, such as the customer.
const UNLIKE: f32 = 0.45;
/// The most edits in a typo, which may also not change more than a third of the value.
const TYPO_EDITS: usize = 2;
/// The odds that likeness can give against a precedent. One that some 20 known pairs set outweighs them.
const STRONGEST_ODDS: f32 = 4.0;

pub struct Precedent<'a> {
    candidates: &'a Candidates,
    columns: Vec<Column<'a>>,
}

/// A pair of corresponding columns, and what the known pairs show in it.
struct Column<'a> {
    sides: &'a [Texts; 2],
    columns: [usize; 2],
    /// A likeness below this is a conflict.
    unlike: f32,
    /// In rising order.
    likenesses: Vec<f32>,
    conflicts: usize,
}

impl<'a> Precedent<'a> {
    /// `fields` are the first fields of the candidates, each of one column a side.
    pub fn new(
        sides: &'a [Texts; 2],
        fields: &[Field],
        neutral: &[f32],
        candidates: &'a Candidates,
        known: &[u32],
    ) -> Self {
        let known = sample_of(known, PAIRS_EXAMINED);
        let column = |(at, field): (usize, &Field)| {
            let columns = field.columns.each_ref().map(|columns| columns[0]);
            let mut column = Column {
                sides,
                columns,
                unlike: neutral[at].min(UNLIKE),
                likenesses: Vec::new(),
                conflicts: 0,
            };
            for &pair in &known {
                let likeness = candidates.likenesses(pair)[at];
                if !likeness.is_nan() {
                    column.conflicts +=
                        usize::from(column.is_conflict(candidates.rows[pair as usize], likeness));
                    column.likenesses.push(likeness);
                }
            }
            column.likenesses.sort_by(f32::total_cmp);
            column
        };
        let mut columns = fields.iter().enumerate().map(column).collect_vec();
        let rates = columns.iter().map(|column| column.conflicts as f32 / known.len().max(1) as f32);
        if rates.filter(|&rate| rate < ORDINARY).sum::<f32>() >= CARELESS {
            columns.clear();
        }
        Self { candidates, columns }
    }

    /// Lowers the confidence by how rarely known pairs conflict as this one does, in every column but the
    /// worst.
    pub fn temper(&self, candidate: u32, confidence: f32) -> f32 {
        let rows = self.candidates.rows[candidate as usize];
        let filled =
            self.columns.iter().zip(self.candidates.likenesses(candidate)).filter(|(_, x)| !x.is_nan());
        let rated = filled.map(|(column, &likeness)| {
            let usual = if column.is_conflict(rows, likeness) { column.usual(column.conflicts) } else { 1.0 };
            (usual, column, likeness)
        });
        let mut rated = rated.sorted_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, worst, _)) = rated.next().filter(|&(usual, _, _)| usual < 1.0) else {
            return confidence;
        };
        // With another id altogether, the rest must be as alike as usual, and not just free of conflicts.
        let is_strict = !worst.is_typo(rows);
        let rate = |(usual, column, likeness): (f32, &Column, f32)| {
            let as_unlike = column.likenesses.partition_point(|&seen| seen <= likeness + TOLERANCE);
            if is_strict { usual.min(column.usual(as_unlike)) } else { usual }
        };
        let usual: f32 = rated.map(rate).product();
        let odds = STRONGEST_ODDS * usual;
        confidence * odds / (odds + 1.0 - usual)
    }
}

impl Column<'_> {
    /// From 0 to 1: how usual something is that `count` of the known pairs show.
    fn usual(&self, count: usize) -> f32 {
        ((count + 1) as f32 / (self.likenesses.len() + 1) as f32 / ORDINARY).min(1.0)
    }

    fn texts(&self, rows: [u32; 2]) -> [String; 2] {
        [0, 1].map(|side| fold(self.sides[side].cell(self.columns[side], rows[side] as usize)))
    }

    /// Spelling varies, but each side having a number that the other lacks is a conflict however alike they
    /// look.
    fn is_conflict(&self, rows: [u32; 2], likeness: f32) -> bool {
        let texts = self.texts(rows);
        let [a, b] = texts.each_ref().map(|text| {
            let runs = text.split(|c: char| !c.is_ascii_digit()).map(|run| run.trim_start_matches('0'));
            runs.filter(|run| !run.is_empty()).collect_vec()
        });
        let has_own = |these: &[&str], those: &[&str]| these.iter().any(|number| !those.contains(number));
        likeness < self.unlike || likeness < 1.0 - f32::EPSILON.sqrt() && has_own(&a, &b) && has_own(&b, &a)
    }

    fn is_typo(&self, rows: [u32; 2]) -> bool {
        let [a, b] = self.texts(rows);
        strsim::osa_distance(&a, &b) <= TYPO_EDITS.min(a.chars().count() / 3)
    }
}
