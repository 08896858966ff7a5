//! Builds a column cell by cell, with a dictionary for as long as that pays.

use std::hash::BuildHasher;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayBuilder, AsArray, LargeStringBuilder, UInt32Array};
use datafusion::arrow::datatypes::UInt32Type;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Column;
use super::column::finish;
use super::store::{Segment, Store};
use crate::Result;

/// A larger dictionary no longer fits the processor's cache, and costs more than it saves.
const MOST_ENTRIES: usize = 1 << 17;
/// After this many rows, a column whose values have hardly repeated gives its dictionary up.
const TRIAL_ROWS: usize = 1 << 14;
/// Dictionaries never spill, so each may take only this fraction of the store's budget.
const BUDGET_SHARE: usize = 64;

pub struct ColumnBuilder {
    store: Arc<Store>,
    rows: usize,
    segments: Vec<Arc<Segment>>,
    /// The dictionary while `coding` is set, and the open segment after that.
    texts: LargeStringBuilder,
    coding: Option<Coding>,
    room: usize,
}

#[derive(Default)]
struct Coding {
    known: HashTable<Entry>,
    hasher: RandomState,
    codes: Vec<u32>,
}

/// A text's ends and length spell it out if it is short, so most lookups never visit the dictionary.
#[derive(Clone, Copy)]
struct Entry {
    first: u64,
    last: u64,
    length: u32,
    code: u32,
}

impl ColumnBuilder {
    pub fn new(store: &Arc<Store>) -> Self {
        let mut texts = LargeStringBuilder::with_capacity(0, 0);
        texts.append_value("");
        let (room, coding) = (store.segment_rows(), Some(Coding::default()));
        Self { store: Arc::clone(store), rows: 0, segments: Vec::new(), texts, coding, room }
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> Result<()> {
        self.extend(std::iter::once(text))
    }

    #[inline]
    pub fn extend<'a>(&mut self, mut texts: impl Iterator<Item = &'a str>) -> Result<()> {
        loop {
            let (mut added, mut grew) = (0, false);
            if let Some(coding) = &mut self.coding {
                while !grew
                    && added < self.room
                    && let Some(text) = texts.next()
                {
                    (added, grew) = (added + 1, coding.push(text, &mut self.texts));
                }
            } else {
                while added < self.room
                    && let Some(text) = texts.next()
                {
                    self.texts.append_value(text);
                    added += 1;
                }
            }
            (self.rows, self.room) = (self.rows + added, self.room - added);
            if self.room == 0 {
                self.close_segment()?;
            } else if !grew {
                return Ok(());
            }
            if grew && !self.dictionary_pays() {
                self.stop_coding()?;
            }
        }
    }

    pub fn finish(mut self) -> Result<Column> {
        if self.room < self.store.segment_rows() {
            self.close_segment()?;
        }
        let dictionary = self.coding.map(|_| Arc::new(finish(self.texts).as_string().clone()));
        Ok(Column::new(&self.store, self.rows, dictionary, self.segments))
    }

    fn dictionary_pays(&self) -> bool {
        let entries = self.texts.len();
        let bytes = self.texts.values_slice().len() + entries * (size_of::<i64>() + size_of::<Entry>());
        let hardly_repeats = self.rows >= TRIAL_ROWS && entries * 50 > self.rows * 49;
        entries <= MOST_ENTRIES && !hardly_repeats && bytes <= self.store.budget() / BUDGET_SHARE
    }

    fn close_segment(&mut self) -> Result<()> {
        let rows = self.store.segment_rows();
        let array = match &mut self.coding {
            Some(coding) => Arc::new(UInt32Array::from(std::mem::take(&mut coding.codes))),
            None => {
                let next = LargeStringBuilder::with_capacity(rows, self.texts.values_slice().len() * 33 / 32);
                finish(std::mem::replace(&mut self.texts, next))
            }
        };
        self.segments.push(self.store.keep(array)?);
        self.room = rows;
        Ok(())
    }

    #[cold]
    fn stop_coding(&mut self) -> Result<()> {
        let open = self.coding.take().unwrap_or_default().codes;
        let dictionary = self.texts.finish();
        let spell = |codes: &[u32]| {
            let mut texts = LargeStringBuilder::with_capacity(codes.len(), 0);
            codes.iter().for_each(|&code| texts.append_value(dictionary.value(code as usize)));
            texts
        };
        for segment in &mut self.segments {
            let codes = segment.load()?;
            *segment = self.store.keep(finish(spell(codes.as_primitive::<UInt32Type>().values())))?;
        }
        self.texts = spell(&open);
        Ok(())
    }
}

impl Coding {
    /// Appends the text's code, and says whether the dictionary grew.
    #[inline(always)]
    fn push(&mut self, text: &str, dictionary: &mut LargeStringBuilder) -> bool {
        let (bytes, wanted) = (text.as_bytes(), Entry::of(text.as_bytes()));
        if bytes.is_empty() {
            self.codes.push(0);
            return false;
        }
        let hash = wanted.hash(&self.hasher, || bytes);
        let mut found = None;
        for entry in self.known.iter_hash(hash) {
            let alike =
                (entry.first == wanted.first) & (entry.last == wanted.last) & (entry.length == wanted.length);
            if alike && (wanted.is_whole() || spelling(dictionary, entry.code) == bytes) {
                found = Some(entry.code);
                break;
            }
        }
        let code = found.unwrap_or_else(|| self.insert(text, hash, dictionary));
        self.codes.push(code);
        found.is_none()
    }

    #[inline(never)]
    fn insert(&mut self, text: &str, hash: u64, dictionary: &mut LargeStringBuilder) -> u32 {
        let code = dictionary.len() as u32;
        let rehash = |entry: &Entry| entry.hash(&self.hasher, || spelling(dictionary, entry.code));
        self.known.insert_unique(hash, Entry { code, ..Entry::of(text.as_bytes()) }, rehash);
        dictionary.append_value(text);
        code
    }
}

fn spelling(dictionary: &LargeStringBuilder, code: u32) -> &[u8] {
    let offsets = dictionary.offsets_slice();
    &dictionary.values_slice()[offsets[code as usize] as usize..offsets[code as usize + 1] as usize]
}

impl Entry {
    #[inline(always)]
    fn of(bytes: &[u8]) -> Self {
        let [first, last] = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            [u64::from_le_bytes(first), u64::from_le_bytes(last)]
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            [u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into()]
        } else {
            [bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
        };
        Self { first, last, length: u32::try_from(bytes.len()).unwrap_or(u32::MAX), code: 0 }
    }

    #[inline(always)]
    fn is_whole(self) -> bool {
        self.length <= 16
    }

    #[inline(always)]
    fn hash<'a>(self, hasher: &RandomState, bytes: impl FnOnce() -> &'a [u8]) -> u64 {
        match self.is_whole() {
            true => hasher.hash_one((self.first, self.last ^ u64::from(self.length))),
            false => hasher.hash_one(bytes()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_one_place_or_in_length_keep_their_own_codes() {
        let spelled = |(length, at)| (0..length).map(|index| if index == at { 'b' } else { '\0' }).collect();
        let shapes = (0..24).flat_map(|length| (0..=length).map(move |at| (length, at)));
        let texts: Vec<String> = shapes.clone().chain(shapes).map(spelled).collect();
        let column = Column::from_texts(&Store::unbounded(), &texts).unwrap();
        assert_eq!(column.to_strings().unwrap(), texts);
        assert_eq!(column.stored_values(), texts.len() / 2);
    }
}
