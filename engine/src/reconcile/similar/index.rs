//! Blocking: finds a row's likeliest partners through its rarest tokens, at a bounded cost a row.

use rayon::prelude::*;

use super::field::{Field, Place};
use super::tokens::rank;

/// How many index entries one search may read. This bound makes the time linear, however skewed the values.
const ENTRIES_READ: usize = 3000;
/// How many rows are compared in full for each one that is kept.
const SHORTLIST_FACTOR: usize = 3;
/// Searches that share one tally, which is as long as the table.
const SEARCHES_PER_TASK: usize = 256;

/// A row and its likeness to the row searched for.
pub type Neighbour = (u32, f32);

/// The rows of one side, by token.
pub struct Index<'a> {
    field: &'a Field,
    side: usize,
    starts: Vec<usize>,
    rows: Vec<u32>,
    lengths: Vec<f32>,
}

impl<'a> Index<'a> {
    pub fn new(field: &'a Field, side: usize) -> Self {
        let all = 0..field.rows(side) as u32;
        let mut starts = vec![0; field.vocabulary() + 1];
        for &token in all.clone().flat_map(|row| field.tokens((side, row))) {
            starts[rank(token) + 1] += 1;
        }
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut rows = vec![0; starts[field.vocabulary()]];
        let mut next = starts.clone();
        for row in all.clone() {
            for &token in field.tokens((side, row)) {
                let at = &mut next[rank(token)];
                rows[*at] = row;
                *at += 1;
            }
        }
        let lengths = all.map(|row| field.mass((side, row)).sqrt()).collect();
        Self { field, side, starts, rows, lengths }
    }

    /// For each of the `rows` of `side`, up to `keep` neighbours, best first. No row is its own neighbour.
    pub fn search(&self, side: usize, rows: &[u32], keep: usize) -> Vec<Vec<Neighbour>> {
        let task = |rows: &[u32]| {
            let mut tally = vec![0.0; self.lengths.len()];
            rows.iter().map(|&row| self.neighbours((side, row), keep, &mut tally)).collect::<Vec<_>>()
        };
        rows.par_chunks(SEARCHES_PER_TASK).flat_map_iter(task).collect()
    }

    fn neighbours(&self, place: Place, keep: usize, tally: &mut [f32]) -> Vec<Neighbour> {
        let mut found: Vec<Neighbour> = Vec::with_capacity(ENTRIES_READ.min(tally.len()));
        let mut budget = ENTRIES_READ;
        for &token in self.field.tokens(place) {
            let at = rank(token);
            let rows = &self.rows[self.starts[at]..self.starts[at + 1]];
            // Part of a list would favour early rows, so it is read only for want of anything else.
            if rows.len() > budget && found.len() > 1 {
                break;
            }
            let rows = &rows[..rows.len().min(budget)];
            budget -= rows.len();
            let rarity = self.field.rarity(token);
            for &row in rows {
                if tally[row as usize] == 0.0 {
                    found.push((row, 0.0));
                }
                tally[row as usize] += rarity;
            }
        }
        for (row, score) in &mut found {
            *score = std::mem::take(&mut tally[*row as usize]) / self.lengths[*row as usize];
        }
        found.retain(|&(row, _)| (self.side, row) != place);
        keep_best(&mut found, keep * SHORTLIST_FACTOR);
        for (row, score) in &mut found {
            *score = self.field.likeness([place, (self.side, *row)]).unwrap_or(0.0);
        }
        keep_best(&mut found, keep);
        found.as_slice().into()
    }
}

/// Keeps the `count` highest, best first. Ties go to the lower number.
pub fn keep_best(found: &mut Vec<Neighbour>, count: usize) {
    let order = |a: &Neighbour, b: &Neighbour| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if found.len() > count {
        found.select_nth_unstable_by(count, order);
        found.truncate(count);
    }
    found.sort_unstable_by(order);
}
