//! Works out which columns correspond, from rows that are believed to pair.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::Texts;
use super::field::{Columns, Field};
use super::sample::{mean, sample_of};

/// Pairs examined: enough to see a lift of `LEAST_LIFT`.
const PAIRS_EXAMINED: usize = 300;
/// How much more alike two columns must be in paired rows than in other rows.
const LEAST_LIFT: f32 = 0.1;
/// Standard errors that the lift must reach. Many pairs of columns are tried, so this is strict.
const LEAST_ERRORS: f32 = 3.0;
/// More links than this add time and no accuracy.
const MOST_LINKS: usize = 16;

/// The groups of columns to compare.
pub struct Groups {
    /// First the pairs of columns that are each other's best, then columns that together hold what one column
    /// holds on the other side. The last group has every column, which catches values in the wrong column.
    pub all: Vec<Columns>,
    /// How many at the start are single pairs, which have no column in common.
    pub single: usize,
}

pub fn groups(sides: &[Texts; 2], pairs: &[[u32; 2]]) -> Option<Groups> {
    let mut taken = sides.each_ref().map(|side| vec![false; side.columns.len()]);
    let mut all = Vec::new();
    let mut joined: Vec<Columns> = Vec::new();
    let mut links = 0;
    for [a, b] in linked_columns(sides, &sample_of(pairs, PAIRS_EXAMINED)) {
        match (taken[0][a], taken[1][b]) {
            (true, true) => continue,
            (false, false) => {
                all.push([vec![a], vec![b]]);
                joined.push([vec![a], vec![b]]);
            }
            (true, false) => joined.iter_mut().filter(|g| g[0].contains(&a)).for_each(|g| g[1].push(b)),
            (false, true) => joined.iter_mut().filter(|g| g[1].contains(&b)).for_each(|g| g[0].push(a)),
        }
        (taken[0][a], taken[1][b]) = (true, true);
        links += 1;
        if links == MOST_LINKS {
            break;
        }
    }
    let single = all.len();
    joined.iter_mut().flatten().for_each(|columns| columns.sort_unstable());
    all.extend(joined);
    all.push(taken.map(|taken| taken.into_iter().positions(|taken| taken).collect()));
    (single > 0).then(|| Groups { all: all.into_iter().unique().collect(), single })
}

/// The pairs of columns that are more alike in paired rows than in others, the most so first.
fn linked_columns(sides: &[Texts; 2], pairs: &[[u32; 2]]) -> Vec<[usize; 2]> {
    let cells = Field::from_cells([0, 1].map(|side| {
        let cell = |(column, rows): (usize, &[u32; 2])| sides[side].cell(column, rows[side] as usize);
        iproduct!(0..sides[side].columns.len(), pairs).map(cell).collect()
    }));
    let count = pairs.len();
    let lift = |(a, b): (usize, usize)| {
        let shifted = |shift: usize| {
            let places = |at| [(0, (a * count + at) as u32), (1, (b * count + (at + shift) % count) as u32)];
            (0..count).filter_map(|at| cells.likeness(places(at))).collect_vec()
        };
        let (paired, others) = (shifted(0), (1..count.min(3)).flat_map(shifted).collect_vec());
        let lift = mean(paired.iter().copied()) - mean(others.iter().copied());
        let error = (squared_error(&paired) + squared_error(&others)).sqrt();
        let is_seen = paired.len() >= count.min(3);
        let filled = paired.len() as f32 / count as f32;
        let is_linked = is_seen && lift >= LEAST_LIFT.max(LEAST_ERRORS * error);
        is_linked.then(|| (lift * filled.sqrt(), [a, b]))
    };
    let tried = iproduct!(0..sides[0].columns.len(), 0..sides[1].columns.len()).collect_vec();
    let lifts: Vec<_> = tried.into_par_iter().filter_map(lift).collect();
    lifts.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, columns)| columns).collect()
}

fn squared_error(values: &[f32]) -> f32 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2))) / values.len().max(1) as f32
}
