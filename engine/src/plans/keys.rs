//! Keys as fixed-width fingerprints, which group and join far faster than text.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::Result;
use crate::table::{Cells, Column, Mapper, Row, Store};
use crate::values::KeyForm;

/// The key of each row of some equally long columns. A row whose cells are all empty has none.
#[derive(Clone, Debug, Hash)]
pub struct Keys {
    columns: Vec<Column>,
    form: KeyForm,
}

impl Keys {
    /// There is at least one column.
    pub fn new<'a>(columns: impl IntoIterator<Item = &'a Column>, form: KeyForm) -> Self {
        Self { columns: columns.into_iter().cloned().collect(), form }
    }

    pub fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    pub fn in_form(&self, form: KeyForm) -> Self {
        Self { columns: self.columns.clone(), form }
    }

    pub fn take(&self, rows: &[Row]) -> Result<Self> {
        Ok(Self {
            columns: self.columns.iter().map(|column| column.take(rows)).try_collect()?,
            form: self.form,
        })
    }

    pub fn store(&self) -> &Arc<Store> {
        self.columns[0].store()
    }

    /// Works on the fingerprints of each segment in parallel. `work` is given the segment's first row.
    /// Each has 126 bits. Records' ids are made of them, so they must never change.
    pub fn each_segment<T: Send>(&self, work: impl Fn(usize, Vec<i128>) -> T + Sync) -> Result<Vec<T>> {
        let segments = (0..self.columns[0].segment_count()).into_par_iter();
        segments
            .map(|index| Ok(work(self.columns[0].segment_start(index), self.fingerprints(index)?)))
            .collect()
    }

    /// One per row of a segment. A row with no key has 0.
    fn fingerprints(&self, segment: usize) -> Result<Vec<i128>> {
        let cells: Vec<Cells> = self.columns.iter().map(|column| column.segment(segment)).try_collect()?;
        let (mut part, mut key) = (String::new(), Vec::new());
        let mut of_one = |text: &str| fingerprint(self.form.of(text, &mut part).as_bytes());
        match cells.as_slice() {
            [only] => return Ok(only.iter().map(&mut of_one).collect()),
            parts if KeyForm::SPLIT.contains(&self.form) => {
                let whole = |row: usize| of_one(&parts.iter().map(|cells| cells.get(row)).join(" "));
                return Ok((0..parts[0].rows()).map(whole).collect());
            }
            _ => {}
        }
        let of_row = |row: usize| {
            key.clear();
            let mut filled = false;
            for cells in &cells {
                let part = self.form.of(cells.get(row), &mut part);
                filled |= !part.is_empty();
                key.extend_from_slice(part.as_bytes());
                // No text contains this byte, so (`1`, `23`) differs from (`12`, `3`).
                key.push(0xff);
            }
            if filled { fingerprint(&key) } else { 0 }
        };
        Ok((0..cells[0].rows()).map(of_row).collect())
    }
}

type Print = Box<dyn Fn(&str, &mut String) -> i128 + Send + Sync>;

/// Fingerprints for one plan. As they need not last, that of several columns is made from those of its parts,
/// which are worked out once for each value.
pub(super) struct Prints {
    pub keys: Keys,
    /// There are none where the parts are written together.
    parts: Vec<Mapper<i128, Print>>,
}

impl Prints {
    pub fn new(keys: &Keys) -> Self {
        let form = keys.form;
        let print = || {
            Box::new(move |text: &str, out: &mut String| fingerprint(form.of(text, out).as_bytes())) as Print
        };
        let apart = keys.columns.iter().filter(|_| !KeyForm::SPLIT.contains(&form));
        Self { keys: keys.clone(), parts: apart.map(|column| column.mapper(print())).collect() }
    }

    /// One per row of a segment. A row with no key has 0.
    pub fn of(&self, segment: usize) -> Result<Vec<i128>> {
        const ODD: i128 = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645;
        let Some((first, others)) = self.parts.split_first() else { return self.keys.fingerprints(segment) };
        let mut prints = vec![0; self.keys.columns[0].segment_span(segment).len()];
        first.beside(segment, &mut prints, |print, part| *print = part)?;
        for other in others {
            // The shift keeps it from being a polynomial, for which there are patterns that cancel out.
            let mixed = |print: i128, part| {
                (print ^ print >> 61).wrapping_mul(ODD).wrapping_add(part) & i128::MAX >> 1
            };
            other.beside(segment, &mut prints, |print, part| *print = mixed(*print, part))?;
        }
        Ok(prints)
    }
}

#[inline]
fn fingerprint(key: &[u8]) -> i128 {
    if key.is_empty() { 0 } else { ((xxh3_128(key) >> 2) as i128).max(1) }
}
