//! Reads and replaces single cells of a column.

use std::sync::Arc;

use datafusion::arrow::array::{Array, AsArray, LargeStringArray};
use datafusion::arrow::compute::concat;
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::texts::{Cell, Texts};
use super::{Cells, Codes, Column, Row};
use crate::Result;

/// A column that is all in memory, for reading its cells in any order.
pub struct Loaded {
    segments: Vec<Cells>,
    size: usize,
}

impl Loaded {
    pub fn get(&self, row: Row) -> &str {
        self.segments[row as usize / self.size].get(row as usize % self.size)
    }
}

impl Column {
    pub fn loaded(&self) -> Result<Loaded> {
        Ok(Loaded {
            segments: self.each_segment(|_, cells| Ok(cells.clone()))?,
            size: self.store.segment_rows(),
        })
    }

    /// The column with other texts in some rows. Segments that have none of those are shared.
    pub fn patched(&self, patches: &[(Row, &str)]) -> Result<Self> {
        if patches.is_empty() {
            return Ok(self.clone());
        }
        let size = self.store.segment_rows();
        let by_segment = patches
            .iter()
            .map(|&(row, text)| (row as usize / size, (row as usize % size, text)))
            .into_group_map();
        let added =
            patches.iter().map(|patch| patch.1).filter(|_| self.dictionary.is_some()).unique().collect_vec();
        let code_of: HashMap<&str, u32> = added.iter().copied().zip(self.stored_values() as u32..).collect();
        let segment = |index: usize| {
            let Some(patches) = by_segment.get(&index) else { return Ok(Arc::clone(&self.segments[index])) };
            self.store.keep(match self.segment(index)? {
                Cells::Coded { codes, .. } => {
                    let mut codes = codes.values().to_vec();
                    patches.iter().for_each(|&(offset, text)| {
                        codes[offset] = if text.is_empty() { 0 } else { code_of[text] }
                    });
                    Codes::new(&codes).into_array()
                }
                Cells::Plain(old) => {
                    let mut cells = (0..old.len()).map(|offset| Cell::at(&old, offset)).collect_vec();
                    patches.iter().for_each(|&(offset, text)| cells[offset] = text.into());
                    Texts::of(&cells).into_array()?
                }
            })
        };
        let segments = (0..self.segments.len()).into_par_iter().map(segment).collect::<Result<_>>()?;
        let dictionary = self
            .dictionary
            .as_ref()
            .map(|old| concat(&[old.as_ref(), &LargeStringArray::from(added)]))
            .transpose()?;
        Ok(Self::new(
            &self.store,
            self.rows,
            dictionary.map(|texts| Arc::new(texts.as_string().clone())),
            segments,
        ))
    }
}
