//! Copies and compares short cells a fixed number of bytes at a time, which needs no call and no loop.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, LargeStringArray};
use datafusion::arrow::buffer::{Buffer, OffsetBuffer};

use crate::Result;
use crate::head::{HEAD_BYTES, head};

/// A cell up to this long is copied together with whatever follows it, which is then cut off.
const STRIDE: usize = 2 * HEAD_BYTES;

/// For each length, the bits of a head that belong to the cell.
const MASKS: [u128; HEAD_BYTES + 1] = {
    let (mut masks, mut length) = ([u128::MAX; HEAD_BYTES + 1], 0);
    while length < HEAD_BYTES {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// A cell's text, and the bytes that happen to follow it in memory.
#[derive(Clone, Copy, Default)]
pub struct Cell<'a> {
    rest: &'a [u8],
    length: usize,
}

impl<'a> Cell<'a> {
    /// The first `length` bytes of `rest` are UTF-8.
    #[inline(always)]
    pub fn new(rest: &'a [u8], length: usize) -> Self {
        Self { rest, length }
    }

    #[inline(always)]
    pub(super) fn between(bytes: &'a [u8], offsets: &[i64], index: usize) -> Self {
        let (start, end) = (offsets[index] as usize, offsets[index + 1] as usize);
        Self { rest: &bytes[start..], length: end - start }
    }

    #[inline(always)]
    pub(super) fn at(texts: &'a LargeStringArray, index: usize) -> Self {
        Self::between(texts.value_data(), texts.value_offsets(), index)
    }

    #[inline(always)]
    pub(super) fn length(self) -> usize {
        self.length
    }

    #[inline(always)]
    pub(super) fn bytes(self) -> &'a [u8] {
        &self.rest[..self.length]
    }

    #[inline(always)]
    pub(super) fn head(self) -> u128 {
        head(self.rest) & MASKS[self.length.min(HEAD_BYTES)]
    }

    #[inline(always)]
    pub(super) fn equals(self, other: Self) -> bool {
        (self.length == other.length) & (self.head() == other.head())
            && match self.length {
                ..=HEAD_BYTES => true,
                length if length <= STRIDE => {
                    self.bytes().last_chunk::<HEAD_BYTES>() == other.bytes().last_chunk()
                }
                _ => self.bytes() == other.bytes(),
            }
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self::new(text.as_bytes(), text.len())
    }
}

/// An array of text that is being built.
pub(super) struct Texts {
    bytes: Vec<u8>,
    offsets: Vec<i64>,
}

impl Texts {
    pub fn with_capacity(cells: usize, bytes: usize) -> Self {
        let mut offsets = Vec::with_capacity(cells + 1);
        offsets.push(0);
        Self { bytes: Vec::with_capacity(bytes + STRIDE), offsets }
    }

    /// Finding all the cells before copying any lets the processor wait for many at once.
    pub fn of(cells: &[Cell]) -> Self {
        let mut texts = Self::with_capacity(cells.len(), cells.iter().map(|cell| cell.length).sum());
        texts.extend(cells.iter().copied());
        texts
    }

    #[inline(always)]
    pub fn push<'a>(&mut self, cell: impl Into<Cell<'a>>) {
        self.extend(std::iter::once(cell.into()));
    }

    #[inline(always)]
    pub fn extend<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) {
        let bytes = &mut self.bytes;
        self.offsets.extend(cells.map(|cell| {
            let end = bytes.len() + cell.length;
            match cell.rest.first_chunk::<STRIDE>() {
                Some(stride) if cell.length <= STRIDE => {
                    bytes.extend_from_slice(&stride[..HEAD_BYTES]);
                    if cell.length > HEAD_BYTES {
                        bytes.extend_from_slice(&stride[HEAD_BYTES..]);
                    }
                    bytes.truncate(end);
                }
                _ => bytes.extend_from_slice(cell.bytes()),
            }
            end as i64
        }));
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Cell<'_> {
        Cell::between(&self.bytes, &self.offsets, index)
    }

    /// Reads the start of each of some cells, so that they are in the cache. It overwrites the indexes.
    #[inline(always)]
    pub fn warm(&self, indexes: &mut [usize]) {
        indexes.iter_mut().for_each(|index| *index = self.offsets[*index] as usize);
        let stride = |at: usize| self.bytes.get(at..).and_then(<[u8]>::first_chunk::<STRIDE>);
        indexes.iter_mut().for_each(|at| *at = stride(*at).map_or(0, |it| (it[0] | it[STRIDE - 1]).into()));
    }

    pub fn cells(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Without the room that it had kept for growth.
    pub fn finish(mut self) -> Result<LargeStringArray> {
        self.bytes.shrink_to_fit();
        self.offsets.shrink_to_fit();
        Ok(LargeStringArray::try_new(
            OffsetBuffer::new(self.offsets.into()),
            Buffer::from_vec(self.bytes),
            None,
        )?)
    }

    pub fn into_array(self) -> Result<ArrayRef> {
        Ok(Arc::new(self.finish()?))
    }
}
