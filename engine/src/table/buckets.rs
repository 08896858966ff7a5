//! Entries parted by their hashes, so that work on one part stays in the processor's cache.
//!
//! They are all in memory if there is room for them at the start, and all on disk if not.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Store;
use super::spill::Spill;
use super::store::Room;
use crate::Result;

const BUCKET_BITS: u32 = 8;
pub const BUCKETS: usize = 1 << BUCKET_BITS;

/// The first word of an entry is its hash, and a higher bucket has higher hashes.
pub struct Buckets<const WORDS: usize> {
    store: Arc<Store>,
    buckets: Vec<Mutex<Bucket<WORDS>>>,
    room: Option<Room>,
    spill: Spill,
}

struct Bucket<const WORDS: usize> {
    held: Vec<[u64; WORDS]>,
    /// Each stretch's position in the file, and how many entries it has.
    spilled: Vec<(u64, usize)>,
}

impl<const WORDS: usize> Buckets<WORDS> {
    /// For about so many entries.
    pub fn new(store: &Arc<Store>, entries: usize) -> Self {
        let each = entries / BUCKETS * 9 / 8;
        let room = store.room_for_work(each * BUCKETS * size_of::<[u64; WORDS]>());
        let bucket =
            |_| Bucket { held: Vec::with_capacity(room.as_ref().map_or(0, |_| each)), spilled: Vec::new() };
        let buckets = (0..BUCKETS).map(bucket).map(Mutex::new).collect();
        Self { store: Arc::clone(store), buckets, room, spill: Spill::default() }
    }

    /// Threads may add at once, and only the order of each one's own entries is kept. Thousands at a time cost least.
    pub fn add(&self, entries: &[[u64; WORDS]]) -> Result<()> {
        let mut parted = Vec::new();
        let ends = part(entries, &mut parted, BUCKETS, |hash| (hash >> (u64::BITS - BUCKET_BITS)) as usize);
        let (position, mut start) = (self.spilled(&parted)?, 0);
        for (index, end) in ends.into_iter().map(|end| end as usize).enumerate() {
            match position {
                _ if start == end => {}
                Some(position) => self
                    .bucket(index)
                    .spilled
                    .push((position + size_of_val(&parted[..start]) as u64, end - start)),
                None => self.bucket(index).held.extend_from_slice(&parted[start..end]),
            }
            start = end;
        }
        Ok(())
    }

    /// Takes a bucket's entries out.
    pub fn take(&self, index: usize) -> Result<Vec<[u64; WORDS]>> {
        let mut bucket = self.bucket(index);
        if self.room.is_some() { Ok(std::mem::take(&mut bucket.held)) } else { self.fetch(&bucket) }
    }

    /// Takes a bucket's entries out, in order.
    pub fn take_sorted(&self, index: usize) -> Result<Vec<[u64; WORDS]>> {
        let (entries, mut sorted) = (self.take(index)?, Vec::new());
        // The hash's next bits bring nearly all entries to their places without a comparison.
        let bits = (2 * entries.len()).max(2).ilog2().min(20);
        let slot = |hash: u64| (hash << BUCKET_BITS >> (u64::BITS - bits)) as usize;
        part(&entries, &mut sorted, 1 << bits, slot);
        let mut at = 1;
        while at < sorted.len() {
            if sorted[at - 1][0] < sorted[at][0] {
                at += 1;
                continue;
            }
            let is_beside = |entry: &&[u64; WORDS]| slot(entry[0]) == slot(sorted[at][0]);
            let start = at - sorted[..at].iter().rev().take_while(is_beside).count();
            let end = at + sorted[at..].iter().take_while(is_beside).count();
            sorted[start..end].sort_unstable();
            at = end + 1;
        }
        Ok(sorted)
    }

    /// Replaces a bucket's entries, and keeps their order.
    pub fn put(&self, index: usize, entries: Vec<[u64; WORDS]>) -> Result<()> {
        *self.bucket(index) = match self.spilled(&entries)? {
            Some(position) => Bucket { held: Vec::new(), spilled: vec![(position, entries.len())] },
            None => Bucket { held: entries, spilled: Vec::new() },
        };
        Ok(())
    }

    pub fn read<T>(&self, index: usize, work: impl FnOnce(&[[u64; WORDS]]) -> T) -> Result<T> {
        let bucket = self.bucket(index);
        Ok(if self.room.is_some() { work(&bucket.held) } else { work(&self.fetch(&bucket)?) })
    }

    fn bucket(&self, index: usize) -> MutexGuard<'_, Bucket<WORDS>> {
        self.buckets[index].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes entries to the file and gives their position, unless they belong in memory.
    fn spilled(&self, entries: &[[u64; WORDS]]) -> Result<Option<u64>> {
        let write = || self.spill.append(&self.store, bytemuck::cast_slice(entries.as_flattened()));
        self.room.is_none().then(write).transpose()
    }

    fn fetch(&self, bucket: &Bucket<WORDS>) -> Result<Vec<[u64; WORDS]>> {
        let mut entries = vec![[0; WORDS]; bucket.spilled.iter().map(|stretch| stretch.1).sum()];
        let mut rest = &mut entries[..];
        for &(position, count) in &bucket.spilled {
            let own = rest.split_off_mut(..count).unwrap_or_default();
            self.spill.read(&self.store, position, bytemuck::cast_slice_mut(own.as_flattened_mut()))?;
        }
        Ok(entries)
    }
}

/// Orders entries by the slots of their hashes, and gives the end of each slot.
#[inline]
fn part<const WORDS: usize>(
    entries: &[[u64; WORDS]],
    parted: &mut Vec<[u64; WORDS]>,
    slots: usize,
    slot: impl Fn(u64) -> usize,
) -> Vec<u32> {
    let mut next = vec![0u32; slots];
    entries.iter().for_each(|entry| next[slot(entry[0])] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    parted.resize(entries.len(), [0; WORDS]);
    for entry in entries {
        let next = &mut next[slot(entry[0])];
        parted[*next as usize] = *entry;
        *next += 1;
    }
    next
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn the_sorted_buckets_are_the_sorted_entries_in_memory_and_on_disk(
            entries in prop::collection::vec((0..3u64, 0..600u64, 0..3u64), 0..900),
            spread in 0..56u32,
            budget in prop_oneof![Just(0), Just(usize::MAX)],
        ) {
            let entries = entries.iter().map(|&(top, low, rest)| [top << 62 | low << spread, rest]).collect_vec();
            let buckets = Buckets::new(&Store::new(budget, 8, std::env::temp_dir()), entries.len());
            entries.chunks(100).for_each(|some| buckets.add(some).unwrap());
            (0..BUCKETS).for_each(|index| buckets.put(index, buckets.take_sorted(index).unwrap()).unwrap());
            let found = (0..BUCKETS).flat_map(|index| buckets.read(index, <[_]>::to_vec).unwrap()).collect_vec();
            prop_assert_eq!(found, entries.into_iter().sorted().collect_vec());
        }
    }
}
