//! The pairs that blocking found, with their likeness in every field.

use itertools::Itertools;
use rayon::prelude::*;

use super::field::{Field, Place};
use super::index::{Index, Neighbour, keep_best};
use super::sample::sample;

/// Candidates kept for a row of a large table, and of a small one, where more are cheap.
const KEPT: [usize; 2] = [6, 20];
/// Tables count as small while all their candidates number under this.
const CHEAP_CANDIDATES: usize = 200_000;
/// Rows whose neighbours in their own table show how alike different things are.
const SIBLING_ROWS: usize = 4000;

pub struct Candidates {
    /// Sorted.
    pub rows: Vec<[u32; 2]>,
    /// For each side and row, its candidates, as positions in `rows`.
    pub of_row: [Vec<Vec<u32>>; 2],
    /// For each side, a sample of rows: the likenesses of each to its neighbours on the same side.
    pub siblings: [Vec<Vec<f32>>; 2],
    likenesses: Vec<f32>,
    fields: usize,
}

/// The likeness in each field, or NaN where a text is empty.
pub fn likenesses(fields: &[Field], places: [Place; 2]) -> impl Iterator<Item = f32> {
    fields.iter().map(move |field| field.likeness(places).unwrap_or(f32::NAN))
}

impl Candidates {
    /// Searches `whole` from both sides, and adds the `given` pairs.
    pub fn find(fields: &[Field], whole: &Field, given: &[[u32; 2]]) -> Self {
        let keep = (CHEAP_CANDIDATES / (whole.rows(0) + whole.rows(1))).clamp(KEPT[0], KEPT[1]);
        let mut rows = given.to_vec();
        let siblings = [0, 1].map(|side| {
            let index = Index::new(whole, side);
            let others = (0..whole.rows(1 - side) as u32).collect_vec();
            for (&other, found) in others.iter().zip(index.search(1 - side, &others, keep)) {
                rows.extend(
                    found.iter().map(|&(row, _)| if side == 0 { [row, other] } else { [other, row] }),
                );
            }
            let own = sample(whole.rows(side), SIBLING_ROWS);
            let compare = |(&row, found): (&u32, Vec<Neighbour>)| {
                found.iter().flat_map(|near| likenesses(fields, [(side, row), (side, near.0)])).collect()
            };
            own.par_iter().zip(index.search(side, &own, keep)).map(compare).collect()
        });
        rows.par_sort_unstable();
        rows.dedup();
        let mut of_row = [0, 1].map(|side| vec![Vec::new(); whole.rows(side)]);
        for ((at, pair), side) in rows.iter().enumerate().cartesian_product(0..2) {
            of_row[side][pair[side] as usize].push(at as u32);
        }
        let mut table = vec![0.0; rows.len() * fields.len()];
        table.par_chunks_mut(fields.len()).zip(&rows).for_each(|(slots, &[left, right])| {
            slots.iter_mut().set_from(likenesses(fields, [(0, left), (1, right)]));
        });
        Self { rows, of_row, siblings, likenesses: table, fields: fields.len() }
    }

    pub fn likenesses(&self, candidate: u32) -> &[f32] {
        &self.likenesses[candidate as usize * self.fields..][..self.fields]
    }

    pub fn position(&self, rows: [u32; 2]) -> Option<u32> {
        self.rows.binary_search(&rows).ok().map(|at| at as u32)
    }

    /// The row's `count` best candidates by `scores`, best first.
    pub fn best(&self, (side, row): Place, scores: &[f32], count: usize) -> Vec<Neighbour> {
        let all = self.of_row[side].get(row as usize).into_iter().flatten();
        let mut found = all.map(|&candidate| (candidate, scores[candidate as usize])).collect();
        keep_best(&mut found, count);
        found
    }

    pub fn places(&self, side: usize) -> impl Iterator<Item = Place> {
        (0..self.of_row[side].len() as u32).map(move |row| (side, row))
    }
}
