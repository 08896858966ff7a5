//! Sorts both sides by what must be equal, so that only rows which could pair ever meet.

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;

use super::measure::{Measure, Near};
use crate::Result;
use crate::table::Row;

/// Each part of a million rows then fits the processor's cache while it is sorted.
const PART_BITS: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub key: u64,
    /// Its value in the first range, as far as that fits. A time with two readings has two entries.
    pub at: i64,
    pub row: Row,
}

pub(super) fn clamped(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// One hash of several.
#[inline]
pub(super) fn combined(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, |total, hash| (total.rotate_left(23) ^ hash).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

pub(super) struct Blocks([Vec<Vec<Entry>>; 2]);

impl Blocks {
    /// Of the first so many `rows`, those that have a value for every measure.
    pub fn new(measures: &[Measure], range: Option<&Near>, rows: [usize; 2]) -> Self {
        let side = |side: usize| {
            let hashes = measures.iter().filter_map(|measure| {
                if let Measure::Equal(hashes) = measure { Some(&hashes[side]) } else { None }
            });
            let hashes = hashes.collect_vec();
            let room = if hashes.is_empty() { 0 } else { (rows[side] >> PART_BITS) * 9 / 8 };
            let mut parts = (0..1 << PART_BITS).map(|_| Vec::with_capacity(room)).collect_vec();
            for row in
                (0..rows[side] as Row).filter(|&row| measures.iter().all(|measure| measure.has(side, row)))
            {
                let key = combined(hashes.iter().map(|hashes| hashes[row as usize]));
                let part = &mut parts[(key >> (u64::BITS - PART_BITS)) as usize];
                part.push(Entry {
                    key,
                    at: range.map_or(0, |near| clamped(near.values[side][row as usize])),
                    row,
                });
                part.extend(range.and_then(|near| near.later[side].get(&row)).map(|&at| Entry {
                    key,
                    at: clamped(at),
                    row,
                }));
            }
            parts
        };
        Self(rayon::join(|| side(0), || side(1)).into())
    }

    /// Gives `work` the entries of each key that both sides have, in order of their values, with what it has
    /// gathered from other keys.
    pub fn each<T: Default + Send>(
        self,
        work: impl Fn([&[Entry]; 2], &mut T) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let [left, right] = self.0;
        let part = |mut both: (Vec<Entry>, Vec<Entry>)| {
            let mut gathered = T::default();
            for entries in [&mut both.0, &mut both.1] {
                entries.sort_unstable();
            }
            let [ours, theirs] = [&both.0, &both.1].map(|entries| entries.chunk_by(|a, b| a.key == b.key));
            for met in ours.merge_join_by(theirs, |a, b| a[0].key.cmp(&b[0].key)) {
                if let EitherOrBoth::Both(ours, theirs) = met {
                    work([ours, theirs], &mut gathered)?;
                }
            }
            Ok(gathered)
        };
        left.into_par_iter().zip(right).map(part).collect()
    }
}

/// The entries whose value could be near enough to this one's.
pub(super) fn within<'a>(entries: &'a [Entry], own: Entry, range: Option<&Near>) -> &'a [Entry] {
    let Some(near) = range else { return entries };
    // A value that did not fit says nothing of how far the others are.
    let reach = if matches!(own.at, i64::MIN | i64::MAX) { i128::MAX } else { near.reach(own.at.into()) };
    let [least, most] = [-reach, reach].map(|step| clamped(i128::from(own.at).saturating_add(step)));
    let from = &entries[entries.partition_point(|entry| entry.at < least)..];
    &from[..from.partition_point(|entry| entry.at <= most)]
}
