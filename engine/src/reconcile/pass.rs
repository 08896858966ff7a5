//! Runs one pass of conditions over the rows that are still unmatched: the closest pairs first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;

use super::blocks::{Blocks, Entry, combine, within};
use super::fields::Field;
use super::measure::{Form, Measure, Near};
use super::rules::Pass;
use super::{Pair, Progress, Sides, sums};
use crate::table::{Row, Store};
use crate::wording::number;
use crate::{Error, Result};

/// A pass may try this many pairs for each row, and so many besides. More means that it lacks a condition.
const TRIES_PER_ROW: u64 = 50;
const SPARE_TRIES: u64 = 20_000_000;
/// Rows that only have to be equal are tried against each other up to this many pairs, and then sorted.
const MOST_CROSSED: usize = 4096;

/// The rows of a pass go by their positions among the `open` ones.
pub(super) struct Contest<'a> {
    pub pass: &'a Pass,
    pub measures: &'a [Measure],
    pub range: Option<&'a Near>,
    /// Whether its first range is all that a pair within a block must meet.
    is_one_range: bool,
    progress: &'a Progress,
    number: usize,
    open: [Vec<Row>; 2],
    fields: Vec<&'a Field>,
    taken: [Vec<AtomicBool>; 2],
    tries: AtomicU64,
}

#[derive(Default)]
pub(super) struct Found {
    pairs: Vec<Pair>,
    /// Pairs that met every condition, and lost a row to a closer one.
    beaten: Vec<[Row; 2]>,
    candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Candidate {
    /// The distance, and then how many fields differ.
    score: (f64, usize),
    rows: [Row; 2],
}

pub(super) fn run(
    pass: &Pass,
    number: usize,
    sides: Sides,
    fields: &[Field],
    progress: &mut Progress,
    store: &Arc<Store>,
) -> Result<()> {
    // A reference list's rows stay open, however often they are used.
    let is_list = |side: usize| pass.pairing.many() == Some(1 - side) && pass.sum().is_none();
    let open = [0, 1].map(|side| progress.open(side, is_list(side)));
    let rows = [0, 1].map(|side| Some(&open[side][..]).filter(|open| open.len() < sides[side].rows()));
    let measure = |condition| Measure::new(condition, sides, rows, Form::Key);
    let mut measures: Vec<Measure> = pass.conditions.par_iter().map(measure).collect::<Result<_>>()?;
    let sum = pass.sum().map(|position| measures.remove(position));
    let range =
        measures.iter().find_map(|measure| if let Measure::Near(near) = measure { Some(near) } else { None });
    let sizes = open.each_ref().map(Vec::len);
    let blocks = Blocks::new(&measures, range, sizes, store)?;
    let taken = sizes.map(|rows| (0..rows).map(|_| false.into()).collect());
    let fields = fields.iter().filter(|field| !field.is_sum()).collect();
    let is_one_range = progress.undone.is_empty()
        && measures.iter().filter(|it| !matches!(it, Measure::Equal(_))).count() == 1;
    let contest = Contest {
        pass,
        measures: &measures,
        range,
        is_one_range,
        progress,
        number,
        open,
        fields,
        taken,
        tries: 0.into(),
    };
    let found = blocks.each(|block, found: &mut Found| match &sum {
        Some(Measure::Near(amounts)) => sums::settle(&contest, amounts, block, found),
        _ => contest.settle(block, found),
    })?;
    drop(measures);
    progress.pairs.reserve(found.iter().map(|found| found.pairs.len()).sum());
    for Found { pairs, beaten, .. } in found {
        progress.add(pairs);
        progress.beaten.extend(beaten);
    }
    Ok(())
}

impl Contest<'_> {
    fn real(&self, rows: [Row; 2]) -> [Row; 2] {
        let is_all = |side: usize| self.open[side].len() == self.progress.is_matched[side].len();
        [0, 1].map(|side| if is_all(side) { rows[side] } else { self.open[side][rows[side] as usize] })
    }

    pub fn is_free(&self, side: usize, row: Row) -> bool {
        !self.taken[side][row as usize].load(Relaxed)
    }

    /// There is none unless it meets every condition, and no person has undone it.
    #[inline]
    pub fn distance(&self, rows: [Row; 2]) -> Option<f64> {
        let ranged = self.measures.iter().filter(|measure| !matches!(measure, Measure::Equal(_)));
        let distance = ranged.map(|measure| measure.distance(rows)).sum::<Option<f64>>()?;
        (self.progress.undone.is_empty() || !self.progress.undone.contains(&self.real(rows)))
            .then_some(distance)
    }

    pub fn accept(&self, rows: [Row; 2], is_tied: bool, found: &mut Found) {
        for side in
            (0..2).filter(|&side| self.pass.pairing.many() != Some(1 - side) || self.pass.sum().is_some())
        {
            self.taken[side][rows[side] as usize].store(true, Relaxed);
        }
        self.note(rows, is_tied, found);
    }

    fn note(&self, rows: [Row; 2], is_tied: bool, found: &mut Found) {
        found.pairs.push(Pair {
            rows: self.real(rows),
            pass: Some(self.number as u8),
            is_tied,
            confidence: 1.0,
        });
    }

    /// Refuses a pass that would try nearly every row against every other.
    pub fn spend(&self, tries: usize) -> Result<()> {
        const NOT_WORTH_COUNTING: usize = 16;
        let allowed = SPARE_TRIES + TRIES_PER_ROW * (self.open[0].len() + self.open[1].len()) as u64;
        // Comparing text costs as much as a good many numbers.
        let weight =
            if self.measures.iter().any(|measure| matches!(measure, Measure::Similar(..))) { 5 } else { 1 };
        let cost = tries as u64 * weight;
        match tries > NOT_WORTH_COUNTING && self.tries.fetch_add(cost, Relaxed) + cost > allowed {
            true => Err(Error::Rules(format!(
                "pass {} would try over {} pairs. Add a condition that must be equal, narrow its range, or use \"alike\"",
                self.number + 1,
                number(allowed / weight)
            ))),
            false => Ok(()),
        }
    }

    fn settle(&self, block: [&[Entry]; 2], found: &mut Found) -> Result<()> {
        let size = block[0].len() * block[1].len();
        if size > MOST_CROSSED && self.measures.iter().all(|measure| matches!(measure, Measure::Equal(_))) {
            self.settle_equals(block, found);
            return Ok(());
        }
        if size > MOST_CROSSED {
            self.spend(block[0].iter().map(|&own| within(block[1], own, self.range).len()).sum())?;
        }
        let mut candidates = std::mem::take(&mut found.candidates);
        let fits = |at: i64| !matches!(at, i64::MIN | i64::MAX);
        candidates.clear();
        for &own in block[0] {
            candidates.extend(within(block[1], own, self.range).iter().filter_map(|other| {
                let rows = [own.row, other.row];
                // The entries have all that one range needs, which spares a look at the rows.
                let distance =
                    match self.range.filter(|_| self.is_one_range && fits(own.at) && fits(other.at)) {
                        Some(near) => near.distance(own.at.into(), other.at.into()),
                        None => self.distance(rows),
                    };
                Some(Candidate { score: (distance?, 0), rows })
            }));
        }
        if !candidates
            .iter()
            .map(|it| it.rows)
            .tuple_combinations()
            .take(64)
            .all(|(a, b)| candidates.len() < 8 && a[0] != b[0] && a[1] != b[1])
        {
            self.contest(&mut candidates, found);
        } else {
            candidates.iter().for_each(|candidate| self.note(candidate.rows, false, found));
        }
        found.candidates = candidates;
        Ok(())
    }

    /// A pair is tied if one of its rows had another that was just as close, and still free.
    fn contest(&self, candidates: &mut Vec<Candidate>, found: &mut Found) {
        for candidate in candidates.iter_mut() {
            candidate.score.1 =
                self.fields.iter().filter(|field| field.differs(self.real(candidate.rows))).count();
        }
        candidates.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        // A time with two readings meets another twice, and the closer counts.
        let mut seen = foldhash::HashSet::default();
        candidates.retain(|candidate| seen.insert(candidate.rows));
        let is_open = |rows: &[Row; 2]| self.is_free(0, rows[0]) && self.is_free(1, rows[1]);
        let is_list = |side: usize| self.pass.pairing.many() == Some(1 - side);
        for equals in candidates.chunk_by(|a, b| a.score == b.score) {
            let open = equals.iter().map(|candidate| candidate.rows).filter(is_open).collect_vec();
            let counts = [0, 1].map(|side| {
                open.iter().filter(|_| open.len() > 1 && !is_list(side)).counts_by(|rows| rows[side])
            });
            for rows in open.iter().filter(|rows| is_open(rows)) {
                self.accept(*rows, (0..2).any(|side| counts[side].get(&rows[side]) > Some(&1)), found);
            }
        }
        let has_loser = |rows: &[Row; 2]| (0..2).any(|side| self.is_free(side, rows[side]) && !is_list(side));
        found.beaten.extend(
            candidates.iter().map(|candidate| candidate.rows).filter(has_loser).map(|rows| self.real(rows)),
        );
    }

    /// Many rows with one key. Those that agree in every field pair first, and then the rest in their order.
    fn settle_equals(&self, block: [&[Entry]; 2], found: &mut Found) {
        let marked = [0, 1].map(|side| {
            let mark = |entry: &Entry| {
                let row = self.open[side][entry.row as usize] as usize;
                let hashes = self.fields.iter().filter_map(|it| {
                    if let Measure::Equal(hashes) = &it.measure { Some(hashes[side][row]) } else { None }
                });
                (hashes.fold(0, combine), entry.row)
            };
            block[side].iter().map(mark).sorted().collect_vec()
        });
        let [ours, theirs] = marked.each_ref().map(|marked| marked.chunk_by(|a, b| a.0 == b.0));
        for met in ours.merge_join_by(theirs, |a, b| a[0].0.cmp(&b[0].0)) {
            if let EitherOrBoth::Both(ours, theirs) = met {
                self.in_order(
                    [ours, theirs].map(|alike| alike.iter().map(|marked| marked.1).collect()),
                    found,
                );
            }
        }
        let rest = || {
            [0, 1].map(|side| {
                block[side].iter().map(|it| it.row).filter(|&row| self.is_free(side, row)).collect_vec()
            })
        };
        self.in_order(rest(), found);
        if self.pass.pairing.many().is_none() {
            let [ours, theirs] = rest();
            let beaten = ours
                .iter()
                .map(|&row| [row, block[1][0].row])
                .chain(theirs.iter().map(|&row| [block[0][0].row, row]));
            found.beaten.extend(beaten.map(|rows| self.real(rows)));
        }
    }

    fn in_order(&self, rows: [Vec<Row>; 2], found: &mut Found) {
        let near = self.pass.pairing.many().unwrap_or(0);
        let (is_tied, mut first) =
            (rows[1 - near].len() > 1 || (self.pass.pairing.many().is_none() && rows[near].len() > 1), 0);
        for &own in &rows[near] {
            first += rows[1 - near][first..].iter().take_while(|&&row| !self.is_free(1 - near, row)).count();
            let mut pairs = rows[1 - near][first..]
                .iter()
                .filter(|&&row| self.is_free(1 - near, row))
                .map(|&other| super::oriented(near, own, other));
            if let Some(rows) = pairs.find(|&rows| self.distance(rows).is_some()) {
                self.accept(rows, is_tied, found);
            }
        }
    }
}
