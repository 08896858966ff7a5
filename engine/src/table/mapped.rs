//! A result for each row of a column, worked out and held once for each value where they repeat.

use std::ops::{Index, Range};

use rayon::prelude::*;

use super::{Cells, Column};
use crate::Result;

#[derive(Clone, Debug, Default)]
pub struct Mapped<T> {
    values: Vec<T>,
    /// Each row's place among the values. There are none if each row has its own.
    codes: Vec<u16>,
}

impl<T: Copy> Mapped<T> {
    pub fn rows(&self) -> usize {
        if self.codes.is_empty() { self.values.len() } else { self.codes.len() }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.rows()).map(|row| self[row])
    }

    pub fn into_vec(self) -> Vec<T> {
        if self.codes.is_empty() { self.values } else { self.iter().collect() }
    }

    /// Whether the result of any row passes a test.
    pub fn any(&self, test: impl Fn(T) -> bool) -> bool {
        self.values.iter().any(|&value| test(value)) && self.iter().any(test)
    }

    pub fn change(&mut self, changed: impl Fn(T) -> T) {
        self.values.iter_mut().for_each(|value| *value = changed(*value));
    }

    /// Gives `work` the result of each of some rows, beside that row's slot.
    #[inline]
    pub fn beside<S>(&self, rows: Range<usize>, slots: &mut [S], work: impl Fn(&mut S, T)) {
        if self.codes.is_empty() {
            slots.iter_mut().zip(&self.values[rows]).for_each(|(slot, &value)| work(slot, value));
        } else {
            let values = self.codes[rows].iter().map(|&code| self.values[usize::from(code)]);
            slots.iter_mut().zip(values).for_each(|(slot, value)| work(slot, value));
        }
    }
}

impl<T> Index<usize> for Mapped<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, row: usize) -> &T {
        &self.values[self.codes.get(row).map_or(row, |&code| code.into())]
    }
}

/// Gives the results for one segment at a time, for work that need not keep them.
pub struct Mapper<T, F> {
    column: Column,
    by_code: Option<Vec<T>>,
    of: F,
}

impl<T: Copy, F: Fn(&str, &mut String) -> T> Mapper<T, F> {
    /// Gives `work` the result of each row of a segment, beside that row's slot.
    #[inline]
    pub fn beside<S>(&self, segment: usize, slots: &mut [S], work: impl Fn(&mut S, T)) -> Result<()> {
        match (self.column.segment(segment)?, &self.by_code, &mut String::new()) {
            (Cells::Coded { codes, .. }, Some(by_code), _) => slots
                .iter_mut()
                .zip(codes.values())
                .for_each(|(slot, &code)| work(slot, by_code[code as usize])),
            (cells, _, scratch) => slots.iter_mut().zip(cells.iter()).for_each(|(slot, text)| {
                scratch.clear();
                work(slot, (self.of)(text, scratch));
            }),
        }
        Ok(())
    }
}

impl Column {
    /// `of` is lent an empty scratch string.
    pub fn mapper<T, F: Fn(&str, &mut String) -> T>(&self, of: F) -> Mapper<T, F> {
        // A sample shares the dictionary of its whole column, and may use little of it.
        let dictionary = self.dictionary().filter(|_| self.stored_values() < self.rows);
        let scratch = &mut String::new();
        let one = |text: Option<&str>| {
            scratch.clear();
            of(text.unwrap_or_default(), scratch)
        };
        Mapper { column: self.clone(), by_code: dictionary.map(|texts| texts.iter().map(one).collect()), of }
    }

    /// `of` is lent an empty scratch string.
    pub fn map_values<T: Copy + Default + Send + Sync>(
        &self,
        of: impl Fn(&str, &mut String) -> T + Sync,
    ) -> Result<Mapped<T>> {
        let (mut mapper, size) = (self.mapper(of), self.store.segment_rows());
        if let Some(values) = mapper.by_code.take_if(|values| values.len() <= 1 << u16::BITS) {
            let mut codes = vec![0; self.rows];
            for (index, slots) in codes.chunks_mut(size).enumerate() {
                if let Cells::Coded { codes, .. } = self.segment(index)? {
                    slots.iter_mut().zip(codes.values()).for_each(|(slot, &code)| *slot = code as u16);
                }
            }
            return Ok(Mapped { values, codes });
        }
        let mut values = vec![T::default(); self.rows];
        let segments = values.par_chunks_mut(size).enumerate();
        segments.try_for_each(|(index, slots)| mapper.beside(index, slots, |slot, value| *slot = value))?;
        Ok(Mapped { values, codes: Vec::new() })
    }
}
