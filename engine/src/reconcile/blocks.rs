//! Sorts both sides by what must be equal, so that only rows which could pair ever meet.

use std::ops::Range;
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;

use super::measure::{Measure, Near};
use crate::Result;
use crate::table::{BUCKETS, Buckets, Row, Store};

/// Rows that are worked on together, so that their keys stay in the processor's cache.
pub(super) const RUN: usize = 1 << 14;
/// Flipping it makes signed numbers sort as words.
const SIGN: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub key: u64,
    /// Its value in the first range, as far as that fits. A time with two readings has two entries.
    pub at: i64,
    pub row: Row,
}

pub(super) fn clamped(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// Adds one more hash to the hash of several, which starts as 0.
#[inline(always)]
pub(super) fn combine(total: u64, hash: u64) -> u64 {
    (total.rotate_left(23) ^ hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Each side's entries, as the words `key`, `at` and `row`.
pub(super) struct Blocks([Buckets<3>; 2]);

impl Blocks {
    /// Of the first so many `rows`, those that have a value for every measure.
    pub fn new(
        measures: &[Measure],
        range: Option<&Near>,
        rows: [usize; 2],
        store: &Arc<Store>,
    ) -> Result<Self> {
        const LACKING: u64 = u64::MAX;
        let word = |at: i128| clamped(at) as u64 ^ SIGN;
        let entries = |side: usize, rows: Range<usize>| {
            let at = |row: usize| word(range.map_or(0, |near| near.values[side].get(row)));
            let mut entries = rows.clone().map(|row| [0, at(row), row as u64]).collect_vec();
            for measure in measures {
                if let Measure::Equal(hashes) = measure {
                    hashes[side].beside(rows.clone(), &mut entries, |[key, _, row], hash| {
                        (*key, *row) = (combine(*key, hash), if hash == 0 { LACKING } else { *row });
                    });
                } else {
                    let lacking =
                        rows.clone().zip(&mut entries).filter(|(row, _)| !measure.has(side, *row as Row));
                    lacking.for_each(|(_, entry)| entry[2] = LACKING);
                }
            }
            entries.retain(|entry| entry[2] != LACKING);
            entries
        };
        Ok(Self(super::both(|side| {
            let (buckets, runs) =
                (Buckets::new(store, rows[side]), (0..rows[side]).into_par_iter().step_by(RUN));
            runs.try_for_each(|start| buckets.add(&entries(side, start..rows[side].min(start + RUN))))?;
            let later = range.iter().flat_map(|near| &near.later[side]).filter_map(|(&row, &at)| {
                entries(side, row as usize..row as usize + 1).pop().map(|[key, _, row]| [key, word(at), row])
            });
            buckets.add(&later.collect_vec()).map(|()| buckets)
        })?))
    }

    /// Gives `work` the entries of each key that both sides have, in order of their values, with what it has
    /// gathered from other keys.
    pub fn each<T: Default + Send>(
        self,
        work: impl Fn([&[Entry]; 2], &mut T) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let part = |index: usize| {
            let entry = |[key, at, row]: [u64; 3]| Entry { key, at: (at ^ SIGN) as i64, row: row as Row };
            let sorted = |side: usize| {
                self.0[side].take_sorted(index).map(|it| it.into_iter().map(entry).collect_vec())
            };
            let (both, mut gathered) = ([sorted(0)?, sorted(1)?], T::default());
            let [ours, theirs] = both.each_ref().map(|entries| entries.chunk_by(|a, b| a.key == b.key));
            for met in ours.merge_join_by(theirs, |a, b| a[0].key.cmp(&b[0].key)) {
                if let EitherOrBoth::Both(ours, theirs) = met {
                    work([ours, theirs], &mut gathered)?;
                }
            }
            Ok(gathered)
        };
        (0..BUCKETS).into_par_iter().map(part).collect()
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
