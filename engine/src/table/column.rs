//! One column of text. An empty cell is the empty string: there are no nulls.

use std::sync::{Arc, OnceLock};

use datafusion::arrow::array::{Array, ArrayRef, AsArray, LargeStringArray, LargeStringBuilder, UInt32Array};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::store::{Segment, Store};
use super::{ColumnBuilder, Row};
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
        Self { store: Arc::clone(store), rows, dictionary, segments: segments.into(), counts: Arc::default() }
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
            let (mut texts, mut text) = (LargeStringBuilder::with_capacity(size.min(rows), 0), String::new());
            for row in index * size..rows.min((index + 1) * size) {
                text.clear();
                cell(row, &mut text);
                texts.append_value(&text);
            }
            store.keep(finish(texts))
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

    /// Whether a segment is known to be empty without reading it.
    pub fn is_blank(&self, index: usize) -> bool {
        self.segments[index].is_blank()
    }

    pub fn segment(&self, index: usize) -> Result<Cells> {
        let array = self.segments[index].load()?;
        Ok(match &self.dictionary {
            Some(dictionary) => {
                Cells::Coded { codes: array.as_primitive().clone(), dictionary: Arc::clone(dictionary) }
            }
            None => Cells::Plain(array.as_string().clone()),
        })
    }

    pub fn cell(&self, row: Row) -> Result<String> {
        let size = self.store.segment_rows();
        Ok(self.segment(row as usize / size)?.get(row as usize % size).to_owned())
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

    /// As `map_rows`, but once for each value where they repeat. `of` is lent an empty scratch string.
    pub fn map_values<T: Copy + Default + Send + Sync>(
        &self,
        of: impl Fn(&str, &mut String) -> T + Sync,
    ) -> Result<Vec<T>> {
        let one = |text: &str, scratch: &mut String| {
            scratch.clear();
            of(text, scratch)
        };
        // A sample shares the dictionary of its whole column, and may use little of it.
        let by_code =
            self.dictionary.as_ref().filter(|dictionary| dictionary.len() < self.rows).map(|dictionary| {
                let scratch = &mut String::new();
                dictionary.iter().map(|text| one(text.unwrap_or_default(), scratch)).collect::<Vec<T>>()
            });
        let mut all = vec![T::default(); self.rows];
        all.par_chunks_mut(self.store.segment_rows()).enumerate().try_for_each(|(index, results)| {
            match (self.segment(index)?, &by_code, &mut String::new()) {
                (Cells::Coded { codes, .. }, Some(by_code), _) => results
                    .iter_mut()
                    .zip(codes.values())
                    .for_each(|(result, &code)| *result = by_code[code as usize]),
                (cells, _, scratch) => results
                    .iter_mut()
                    .zip(cells.iter())
                    .for_each(|(result, text)| *result = one(text, scratch)),
            }
            Ok::<_, crate::Error>(())
        })?;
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
        let parts = self.each_segment(|_, cells| {
            let hashes = cells.iter().flat_map(|text| xxh3_64(text.as_bytes()).to_le_bytes());
            Ok(xxh3_128(&hashes.collect::<Vec<u8>>()).to_le_bytes())
        })?;
        Ok(xxh3_128(parts.as_flattened()))
    }

    pub fn is_ascii(&self) -> Result<bool> {
        Ok(!self.fold_values(|| true, |all, text, _| *all &= text.is_ascii())?.contains(&false))
    }

    pub fn count_empty(&self) -> Result<u64> {
        Ok(self.rows as u64 - self.fold_values(|| 0, |filled, _, rows| *filled += rows)?.iter().sum::<u64>())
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
        for index in 0..self.segments.len() {
            if let Cells::Coded { codes, .. } = self.segment(index)? {
                codes.values().iter().for_each(|&code| counts[code as usize] += 1);
            }
        }
        Ok(self.counts.get_or_init(|| counts))
    }

    /// Rewrites the cells that are not empty. `rewrite` returns the cell, a part of it, or the
    /// scratch string that it is lent. Whatever does not change is shared, not copied.
    pub fn map(&self, rewrite: impl for<'a> Fn(&'a str, &'a mut String) -> &'a str + Sync) -> Result<Self> {
        if let Some(dictionary) = &self.dictionary {
            let changed = rewritten(dictionary, &rewrite).map(|texts| Arc::new(texts.as_string().clone()));
            return Ok(Self { dictionary: changed.or_else(|| self.dictionary.clone()), ..self.clone() });
        }
        let segment = |segment: &Arc<Segment>| match rewritten(segment.load()?.as_string(), &rewrite) {
            Some(texts) => self.store.keep(texts),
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
) -> Option<ArrayRef> {
    let (mut scratch, mut changed) = (String::new(), None::<LargeStringBuilder>);
    for index in 0..texts.len() {
        let old = texts.value(index);
        scratch.clear();
        let new = if old.is_empty() { old } else { rewrite(old, &mut scratch) };
        if changed.is_none() && !std::ptr::eq(old, new) && old != new {
            let copy = changed.insert(LargeStringBuilder::with_capacity(texts.len(), texts.values().len()));
            (0..index).for_each(|earlier| copy.append_value(texts.value(earlier)));
        }
        if let Some(copy) = &mut changed {
            copy.append_value(new);
        }
    }
    changed.map(finish)
}

/// The built array, without the room that the builder had kept for growth.
pub(super) fn finish(mut texts: LargeStringBuilder) -> ArrayRef {
    let mut array = texts.finish();
    array.shrink_to_fit();
    Arc::new(array)
}
