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
    known: HashTable<u32>,
    hasher: RandomState,
    codes: Vec<u32>,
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
        let mut grew = false;
        match &mut self.coding {
            Some(coding) => grew = coding.push(text, &mut self.texts),
            None => self.texts.append_value(text),
        }
        self.rows += 1;
        self.room -= 1;
        if self.room == 0 {
            self.close_segment()?;
        }
        if grew && !self.dictionary_pays() {
            self.stop_coding()?;
        }
        Ok(())
    }

    #[inline]
    pub fn extend<'a>(&mut self, mut texts: impl Iterator<Item = &'a str>) -> Result<()> {
        texts.try_for_each(|text| self.push(text))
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
        let bytes = self.texts.values_slice().len() + entries * size_of::<i64>();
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
    #[inline]
    fn push(&mut self, text: &str, dictionary: &mut LargeStringBuilder) -> bool {
        if text.is_empty() {
            self.codes.push(0);
            return false;
        }
        let (bytes, offsets) = (dictionary.values_slice(), dictionary.offsets_slice());
        let entry = |code: u32| &bytes[offsets[code as usize] as usize..offsets[code as usize + 1] as usize];
        let hash = self.hasher.hash_one(text.as_bytes());
        if let Some(&code) = self.known.find(hash, |&code| entry(code) == text.as_bytes()) {
            self.codes.push(code);
            return false;
        }
        let code = dictionary.len() as u32;
        self.known.insert_unique(hash, code, |&code| self.hasher.hash_one(entry(code)));
        dictionary.append_value(text);
        self.codes.push(code);
        true
    }
}
