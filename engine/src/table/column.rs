//! One column of text. An empty cell is the empty string: there are no nulls.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use datafusion::arrow::array::{Array, AsArray, LargeStringArray, UInt32Array};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::store::{Segment, Store};
use super::texts::{Cell, Texts};
use super::{Codes, ColumnBuilder, Row};
use crate::Result;

/// A cheap handle on immutable cells.
///
/// A column whose values repeat holds codes into one dictionary, so work on its values is done
/// once per value and not once per row. Code 0 is the empty cell.
#[derive(Clone, Debug)]
pub struct Column {
    pub(super) store: Arc<Store>,
    pub(super) rows: usize,
    pub(super) dictionary: Option<Arc<LargeStringArray>>,
    pub(super) segments: Arc<[Arc<Segment>]>,
    /// Rows per code, shared by every column that shares these codes.
    counts: Arc<OnceLock<Vec<u32>>>,
    /// Columns with one origin have equal cells.
    origin: u128,
}

impl Hash for Column {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.origin.hash(hasher);
    }
}

fn new_origin() -> u128 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed).into()
}

/// The cells of one segment, in memory.
#[derive(Clone, Debug)]
pub enum Cells {
    Plain(LargeStringArray),
    Coded { codes: UInt32Array, dictionary: Arc<LargeStringArray> },
}

impl Cells {
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        match self {
            Self::Plain(texts) => texts.value(index),
            Self::Coded { codes, dictionary } => dictionary.value(codes.value(index) as usize),
        }
    }

    #[inline(always)]
    pub(super) fn cell(&self, index: usize) -> Cell<'_> {
        match self {
            Self::Plain(texts) => Cell::at(texts, index),
            Self::Coded { codes, dictionary } => Cell::at(dictionary, codes.value(index) as usize),
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Plain(texts) => texts.len(),
            Self::Coded { codes, .. } => codes.len(),
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.rows()).map(|index| self.get(index))
    }
}

impl Column {
    pub(super) fn new(
        store: &Arc<Store>,
        rows: usize,
        dictionary: Option<Arc<LargeStringArray>>,
        segments: Vec<Arc<Segment>>,
    ) -> Self {
        Self {
            store: Arc::clone(store),
            rows,
            dictionary,
            segments: segments.into(),
            counts: Arc::default(),
            origin: new_origin(),
        }
    }

    /// The same cells, known by the step that made them, which holds everything that they depend on.
    pub(super) fn made_by(self, step: impl Hash) -> Self {
        Self { origin: crate::recall::origin(step), ..self }
    }

    /// Of its segments, in memory or on disk.
    pub(crate) fn bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.bytes()).sum()
    }

    pub fn from_texts<T: AsRef<str>>(store: &Arc<Store>, texts: impl IntoIterator<Item = T>) -> Result<Self> {
        let mut builder = ColumnBuilder::new(store);
        texts.into_iter().try_for_each(|text| builder.push(text.as_ref()))?;
        builder.finish()
    }

    /// A column whose cell in each row is written by `cell`.
    pub fn generate(
        store: &Arc<Store>,
        rows: usize,
        cell: impl Fn(usize, &mut String) + Sync,
    ) -> Result<Self> {
        let size = store.segment_rows();
        let segment = |index: usize| {
            let (mut texts, mut text) = (Texts::with_capacity(size.min(rows), 0), String::new());
            for row in index * size..rows.min((index + 1) * size) {
                text.clear();
                cell(row, &mut text);
                texts.push(text.as_str());
            }
            store.keep(texts.into_array()?)
        };
        let segments = (0..rows.div_ceil(size)).into_par_iter().map(segment).collect::<Result<_>>()?;
        Ok(Self::new(store, rows, None, segments))
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.store
    }

    /// The values that the codes stand for. After `map`, two codes can stand for equal values.
    pub fn dictionary(&self) -> Option<&Arc<LargeStringArray>> {
        self.dictionary.as_ref()
    }

    /// How many times `fold_values` or `map` would visit a value, at most.
    pub fn stored_values(&self) -> usize {
        self.dictionary.as_ref().map_or(self.rows, |dictionary| dictionary.len())
    }

    /// Whether work on its dictionary's values costs far less than work on its rows.
    pub fn repeats(&self) -> bool {
        self.stored_values() * 2 < self.rows
    }

    /// Whether both handles lead to the very same cells.
    pub fn is(&self, other: &Self) -> bool {
        let dictionary = |column: &Self| column.dictionary.as_ref().map(Arc::as_ptr);
        Arc::ptr_eq(&self.segments, &other.segments) && dictionary(self) == dictionary(other)
    }

    pub fn segment_count(&self) -> usize {
        self.segments.len()
    }

    /// The row number of a segment's first cell.
    pub fn segment_start(&self, index: usize) -> usize {
        index * self.store.segment_rows()
    }

    pub fn segment_span(&self, index: usize) -> Range<usize> {
        self.segment_start(index)..self.rows.min(self.segment_start(index + 1))
    }

    /// Whether a segment is known to be empty without reading it.
    pub fn is_blank(&self, index: usize) -> bool {
        self.segments[index].is_blank()
    }

    pub fn segment(&self, index: usize) -> Result<Cells> {
        let array = self.segments[index].load()?;
        Ok(match &self.dictionary {
            Some(dictionary) => Cells::Coded {
                codes: UInt32Array::new(Codes::of(&array).widened(), None),
                dictionary: Arc::clone(dictionary),
            },
            None => Cells::Plain(array.as_string().clone()),
        })
    }

    pub fn cell(&self, row: Row) -> Result<String> {
        let (size, row) = (self.store.segment_rows(), row as usize);
        let array = self.segments[row / size].load()?;
        Ok(match &self.dictionary {
            Some(dictionary) => dictionary.value(Codes::of(&array).get(row % size) as usize).to_owned(),
            None => array.as_string::<i64>().value(row % size).to_owned(),
        })
    }

    pub fn to_strings(&self) -> Result<Vec<String>> {
        self.map_rows(str::to_owned)
    }

    /// One result per row, in order.
    pub fn map_rows<T: Send>(&self, of: impl Fn(&str) -> T + Sync) -> Result<Vec<T>> {
        let parts = self.each_segment(|_, cells| Ok(cells.iter().map(&of).collect::<Vec<_>>()))?;
        let mut all = Vec::with_capacity(self.rows);
        parts.into_iter().for_each(|part| all.extend(part));
        Ok(all)
    }

    /// Works on all segments in parallel. `work` is given the segment's index.
    pub fn each_segment<T: Send>(&self, work: impl Fn(usize, &Cells) -> Result<T> + Sync) -> Result<Vec<T>> {
        (0..self.segments.len()).into_par_iter().map(|index| work(index, &self.segment(index)?)).collect()
    }

    pub fn append_to(&self, builder: &mut ColumnBuilder) -> Result<()> {
        (0..self.segment_count()).try_for_each(|index| builder.extend(self.segment(index)?.iter()))
    }

    /// Equal for equal cells, however they are held.
    pub fn digest(&self) -> Result<u128> {
        self.store.recall(("digest", self), |_| 0, || self.hash_cells())
    }

    fn hash_cells(&self) -> Result<u128> {
        let mapper = self.mapper(|text, _| xxh3_64(text.as_bytes()).to_le_bytes());
        let part = |index: usize| {
            let mut hashes = vec![[0; 8]; self.segment_span(index).len()];
            mapper.beside(index, &mut hashes, |slot, hash| *slot = hash)?;
            Ok(xxh3_128(hashes.as_flattened()).to_le_bytes())
        };
        let parts: Vec<_> = (0..self.segments.len()).into_par_iter().map(part).collect::<Result<_>>()?;
        Ok(xxh3_128(parts.as_flattened()))
    }

    pub fn is_ascii(&self) -> Result<bool> {
        Ok(!self.fold_values(|| true, |all, text, _| *all &= text.is_ascii())?.contains(&false))
    }

    pub fn count_empty(&self) -> Result<u64> {
        let filled = self.store.recall(
            ("filled", self),
            |_| 0,
            || self.fold_values(|| 0, |all, _, rows| *all += rows),
        )?;
        Ok(self.rows as u64 - filled.iter().sum::<u64>())
    }

    /// The first rows whose cell is wanted, with the cell.
    pub fn find(&self, most: usize, mut wanted: impl FnMut(&str) -> bool) -> Result<Vec<(Row, String)>> {
        let mut found = Vec::new();
        for index in 0..self.segments.len() {
            if found.len() == most {
                break;
            }
            let (cells, start) = (self.segment(index)?, self.segment_start(index));
            let hits = cells.iter().enumerate().filter(|(_, text)| wanted(text)).take(most - found.len());
            found.extend(hits.map(|(offset, text)| ((start + offset) as Row, text.to_owned())));
        }
        Ok(found)
    }

    /// Folds over the values that are not empty, each with a number of rows that hold it.
    /// A value can be visited more than once, and the parts come back in a fixed order.
    pub fn fold_values<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, &str, u64) + Sync,
    ) -> Result<Vec<T>> {
        let Some(dictionary) = &self.dictionary else {
            return self.each_segment(|_, cells| {
                let mut total = start();
                cells.iter().filter(|text| !text.is_empty()).for_each(|text| add(&mut total, text, 1));
                Ok(total)
            });
        };
        let mut total = start();
        for (code, &rows) in self.code_counts(dictionary.len())?.iter().enumerate() {
            let text = dictionary.value(code);
            if rows > 0 && !text.is_empty() {
                add(&mut total, text, rows.into());
            }
        }
        Ok(vec![total])
    }

    fn code_counts(&self, codes: usize) -> Result<&[u32]> {
        if let Some(counts) = self.counts.get() {
            return Ok(counts);
        }
        let mut counts = vec![0; codes];
        for segment in &*self.segments {
            Codes::of(&segment.load()?).count(&mut counts);
        }
        Ok(self.counts.get_or_init(|| counts))
    }

    /// Rewrites the cells that are not empty. `rewrite` returns the cell, a part of it, or the
    /// scratch string that it is lent. Whatever does not change is shared, not copied.
    pub fn map(&self, rewrite: impl for<'a> Fn(&'a str, &'a mut String) -> &'a str + Sync) -> Result<Self> {
        if let Some(dictionary) = &self.dictionary {
            let changed = rewritten(dictionary, &rewrite).map(Texts::finish).transpose()?.map(Arc::new);
            return Ok(match changed {
                Some(_) => Self { dictionary: changed, origin: new_origin(), ..self.clone() },
                None => self.clone(),
            });
        }
        let segment = |segment: &Arc<Segment>| match rewritten(segment.load()?.as_string(), &rewrite) {
            Some(texts) => self.store.keep(texts.into_array()?),
            None => Ok(Arc::clone(segment)),
        };
        let segments: Vec<_> = self.segments.par_iter().map(segment).collect::<Result<_>>()?;
        if segments.iter().zip(&*self.segments).all(|(new, old)| Arc::ptr_eq(new, old)) {
            return Ok(self.clone());
        }
        Ok(Self::new(&self.store, self.rows, None, segments))
    }
}

fn rewritten(
    texts: &LargeStringArray,
    rewrite: &impl for<'a> Fn(&'a str, &'a mut String) -> &'a str,
) -> Option<Texts> {
    let (mut scratch, mut changed) = (String::new(), None::<Texts>);
    for index in 0..texts.len() {
        let old = texts.value(index);
        scratch.clear();
        let new = if old.is_empty() { old } else { rewrite(old, &mut scratch) };
        if changed.is_none() && !std::ptr::eq(old, new) && old != new {
            let copy = changed.insert(Texts::with_capacity(texts.len(), texts.values().len()));
            copy.extend((0..index).map(|earlier| Cell::at(texts, earlier)));
        }
        if let Some(copy) = &mut changed {
            copy.push(new);
        }
    }
    changed
}
