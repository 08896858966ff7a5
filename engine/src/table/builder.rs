//! Builds a column cell by cell, with a dictionary for as long as that pays.

use std::sync::Arc;

use itertools::Itertools;

use super::dictionary::Dictionary;
use super::store::{Segment, Store};
use super::texts::{Cell, Texts};
use super::{Codes, Column};
use crate::Result;

/// A larger dictionary no longer fits the processor's cache, and costs more than it saves.
const MOST_ENTRIES: usize = 1 << 17;
/// After this many rows, a column whose values have hardly repeated gives its dictionary up.
const TRIAL_ROWS: usize = 1 << 14;
/// Dictionaries never spill, so each may take only this fraction of the store's budget.
const BUDGET_SHARE: usize = 64;

pub struct ColumnBuilder {
    store: Arc<Store>,
    segments: Vec<Arc<Segment>>,
    open: Open,
}

/// The last segment, which is not full.
enum Open {
    Coded { dictionary: Dictionary, codes: Vec<u32> },
    Plain(Texts),
}

impl ColumnBuilder {
    pub fn new(store: &Arc<Store>) -> Self {
        let open = Open::Coded { dictionary: Dictionary::new(), codes: Vec::new() };
        Self { store: Arc::clone(store), segments: Vec::new(), open }
    }

    pub fn push(&mut self, text: &str) -> Result<()> {
        self.add(&[text], |&text| text.into())
    }

    pub fn extend<'a>(&mut self, texts: impl Iterator<Item = &'a str>) -> Result<()> {
        texts.chunks(512).into_iter().try_for_each(|some| self.add(&some.collect_vec(), |&text| text.into()))
    }

    /// Adds a cell for each of some places.
    #[inline]
    pub fn add<'a, P>(&mut self, mut places: &'a [P], cell: impl Fn(&'a P) -> Cell<'a>) -> Result<()> {
        while !places.is_empty() {
            let (before, room) = (self.rows(), self.store.segment_rows() - self.open_rows());
            let (fitting, mut pays) = (&places[..room.min(places.len())], true);
            match &mut self.open {
                Open::Plain(texts) => texts.extend(fitting.iter().map(&cell)),
                Open::Coded { dictionary, codes } => {
                    let closed = before - codes.len();
                    let is_worth =
                        |dictionary: &_, open| dictionary_pays(dictionary, closed + open, &self.store);
                    pays = dictionary.code(fitting, &cell, codes, is_worth);
                }
            }
            places = &places[self.rows() - before..];
            if !pays {
                self.stop_coding()?;
            }
            if self.open_rows() == self.store.segment_rows() {
                self.close_segment(self.store.segment_rows())?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Column> {
        let rows = self.rows();
        if self.open_rows() > 0 {
            self.close_segment(0)?;
        }
        let dictionary = match self.open {
            Open::Coded { dictionary, .. } => Some(Arc::new(dictionary.texts.finish()?)),
            Open::Plain(_) => None,
        };
        Ok(Column::new(&self.store, rows, dictionary, self.segments))
    }

    fn open_rows(&self) -> usize {
        match &self.open {
            Open::Coded { codes, .. } => codes.len(),
            Open::Plain(texts) => texts.cells(),
        }
    }

    fn rows(&self) -> usize {
        self.segments.len() * self.store.segment_rows() + self.open_rows()
    }

    /// The next segment gets room for so many rows like these.
    fn close_segment(&mut self, next_rows: usize) -> Result<()> {
        let array = match &mut self.open {
            Open::Coded { codes, .. } => {
                let array = Codes::new(codes).into_array();
                codes.clear();
                array
            }
            Open::Plain(texts) => {
                let next =
                    Texts::with_capacity(next_rows, texts.bytes() * 65 / 64 * next_rows / texts.cells());
                std::mem::replace(texts, next).into_array()?
            }
        };
        self.segments.push(self.store.keep(array)?);
        Ok(())
    }

    #[cold]
    fn stop_coding(&mut self) -> Result<()> {
        let Open::Coded { dictionary, codes } = &self.open else { return Ok(()) };
        let spell = |codes: &[u32]| {
            Texts::of(&codes.iter().map(|&code| dictionary.texts.get(code as usize)).collect::<Vec<_>>())
        };
        for segment in &mut self.segments {
            *segment = self.store.keep(spell(&Codes::of(&segment.load()?).widened()).into_array()?)?;
        }
        self.open = Open::Plain(spell(codes));
        Ok(())
    }
}

fn dictionary_pays(dictionary: &Dictionary, rows: usize, store: &Store) -> bool {
    let hardly_repeats = rows >= TRIAL_ROWS && dictionary.entries() * 50 > rows * 49;
    dictionary.entries() <= MOST_ENTRIES
        && !hardly_repeats
        && dictionary.bytes() <= store.budget() / BUDGET_SHARE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_one_place_or_in_length_keep_their_own_codes() {
        let spelled = |(length, at)| (0..length).map(|index| if index == at { 'b' } else { '\0' }).collect();
        let shapes = (0..40).chain(254..258).flat_map(|length| (0..=length).map(move |at| (length, at)));
        let texts: Vec<String> = shapes.clone().chain(shapes).map(spelled).collect();
        let mut builder = ColumnBuilder::new(&Store::unbounded());
        texts.chunks(300).for_each(|texts| builder.add(texts, |text| text.as_str().into()).unwrap());
        let column = builder.finish().unwrap();
        assert_eq!(column.to_strings().unwrap(), texts);
        assert_eq!(column.stored_values(), texts.len() / 2);
    }
}
