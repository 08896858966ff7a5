//! Makes columns out of the cells of others: by row number, or by choosing among them.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, LargeStringArray, LargeStringBuilder, UInt32Array};
use datafusion::arrow::compute::concat;
use datafusion::arrow::datatypes::UInt32Type;
use itertools::Itertools;
use rayon::prelude::*;

use super::column::finish;
use super::store::Segment;
use super::{Cells, Column, NO_ROW, Row};
use crate::Result;

/// Finds a row's segment and its place in it, without a division where the size allows.
#[derive(Clone, Copy)]
struct Address(usize);

impl Address {
    #[inline]
    fn of(self, row: Row) -> (usize, usize) {
        let (row, size) = (row as usize, self.0);
        if size.is_power_of_two() {
            (row >> size.trailing_zeros(), row & (size - 1))
        } else {
            (row / size, row % size)
        }
    }
}

impl Column {
    /// The cells of these rows, in this order. `NO_ROW` and rows past the end give empty cells.
    pub fn take(&self, rows: &[Row]) -> Result<Self> {
        let kept = rows.len().min(self.rows);
        let (own, added) = rows.split_at(kept);
        if kept == self.rows
            && own.iter().copied().eq(0..kept as Row)
            && added.iter().all(|&row| row == NO_ROW)
        {
            return self.resized(rows.len());
        }
        let spilled = self.segments.iter().any(|segment| segment.is_spilled());
        let loaded: Vec<ArrayRef> = if spilled {
            Vec::new()
        } else {
            self.segments.iter().map(|segment| segment.load()).try_collect()?
        };
        // Work on a dictionary's values would cost more than work on so few cells.
        let spelled = self.dictionary.as_ref().filter(|dictionary| rows.len() * 4 < dictionary.len());
        let segment = |rows: &[Row]| {
            if rows.iter().all(|&row| row == NO_ROW) {
                return Ok(self.store.blank(rows.len(), self.dictionary.is_some() && spelled.is_none()));
            }
            let array = if spilled { self.gather_from_disk(rows)? } else { self.gather(&loaded, rows) };
            self.store.keep(match spelled {
                Some(dictionary) => datafusion::arrow::compute::take(dictionary.as_ref(), &array, None)?,
                None => array,
            })
        };
        let segments = rows.par_chunks(self.store.segment_rows()).map(segment).collect::<Result<_>>()?;
        let dictionary = self.dictionary.clone().filter(|_| spelled.is_none());
        Ok(Self::new(&self.store, rows.len(), dictionary, segments))
    }

    fn gather(&self, loaded: &[ArrayRef], rows: &[Row]) -> ArrayRef {
        let address = Address(self.store.segment_rows());
        let places = rows
            .iter()
            .map(|&row| if (row as usize) < self.rows { address.of(row) } else { (usize::MAX, 0) });
        self.interleave(loaded, places)
    }

    /// Reads each segment once, keeping only its wanted cells, then puts those in order.
    fn gather_from_disk(&self, rows: &[Row]) -> Result<ArrayRef> {
        let address = Address(self.store.segment_rows());
        let mut wanted = vec![Vec::new(); self.segments.len()];
        let mut places = vec![(usize::MAX, 0); rows.len()];
        for (place, &row) in places.iter_mut().zip(rows).filter(|(_, row)| (**row as usize) < self.rows) {
            let (segment, offset) = address.of(row);
            *place = (segment, wanted[segment].len());
            wanted[segment].push((0, offset));
        }
        let part = |(segment, offsets): (&Arc<Segment>, Vec<(usize, usize)>)| -> Result<ArrayRef> {
            let loaded = if offsets.is_empty() { None } else { Some(segment.load()?) };
            Ok(self.interleave(loaded.as_slice(), offsets.into_iter()))
        };
        let parts: Vec<_> = self.segments.iter().zip(wanted).map(part).try_collect()?;
        Ok(self.interleave(&parts, places.into_iter()))
    }

    /// The cells at (array, index), of this column's kind. An array that is not there gives an empty cell.
    fn interleave(&self, arrays: &[ArrayRef], places: impl Iterator<Item = (usize, usize)>) -> ArrayRef {
        if self.dictionary.is_some() {
            let codes: Vec<&[u32]> =
                arrays.iter().map(|array| &**array.as_primitive::<UInt32Type>().values()).collect();
            let taken = places.map(|(array, index)| codes.get(array).map_or(0, |codes| codes[index]));
            return Arc::new(UInt32Array::from(taken.collect::<Vec<_>>()));
        }
        let texts: Vec<&LargeStringArray> = arrays.iter().map(|array| array.as_string()).collect();
        // Finding all the cells before copying any lets the processor wait for many at once.
        let found: Vec<&str> =
            places.map(|(array, index)| texts.get(array).map_or("", |texts| texts.value(index))).collect();
        spell(&found)
    }

    /// The first `rows` cells, with empty ones added if there are fewer.
    pub fn resized(&self, rows: usize) -> Result<Self> {
        if rows == self.rows {
            return Ok(self.clone());
        }
        let size = self.store.segment_rows();
        let whole = rows.min(self.rows) / size;
        let mut segments = self.segments[..whole].to_vec();
        for index in whole..rows.div_ceil(size) {
            let length = size.min(rows - index * size);
            segments.push(match self.segments.get(index).filter(|old| !old.is_blank()) {
                Some(old) => {
                    let old = [old.load()?];
                    let places = (0..length).map(|offset| (usize::from(offset >= old[0].len()), offset));
                    self.store.keep(self.interleave(&old, places))?
                }
                None => self.store.blank(length, self.dictionary.is_some()),
            });
        }
        Ok(Self::new(&self.store, rows, self.dictionary.clone(), segments))
    }

    /// For each row, the cell of the column that `choices` names by position. A position past the
    /// last column gives an empty cell. The columns are equally long, and there is at least one.
    pub fn pick(columns: &[&Self], choices: &[u32]) -> Result<Self> {
        let first = columns[0];
        let used: Vec<usize> =
            (0..columns.len()).filter(|&index| choices.contains(&(index as u32))).collect();
        let dictionaries: Option<Vec<&dyn Array>> = used
            .iter()
            .map(|&index| columns[index].dictionary.as_deref().map(|texts| texts as &dyn Array))
            .collect();
        let entries = used.iter().map(|&index| columns[index].stored_values()).sum::<usize>();
        let dictionaries = dictionaries.filter(|all| !all.is_empty() && entries <= choices.len());
        let mut shifts = vec![0; columns.len()];
        used.iter().fold(0u32, |shift, &index| {
            shifts[index] = shift;
            shift.wrapping_add(columns[index].stored_values() as u32)
        });

        let segment = |(index, choices): (usize, &[u32])| {
            let mut cells = vec![None; columns.len()];
            for &column in used.iter().filter(|&&column| choices.contains(&(column as u32))) {
                cells[column] = Some(columns[column].segment(index)?);
            }
            let chosen = choices.iter().enumerate().map(|(row, &choice)| {
                (row, choice as usize, cells.get(choice as usize).and_then(Option::as_ref))
            });
            if dictionaries.is_some() {
                let codes = chosen.map(|(row, choice, cells)| match cells {
                    Some(Cells::Coded { codes, .. }) => codes.value(row) + shifts[choice],
                    _ => 0,
                });
                return first.store.keep(Arc::new(UInt32Array::from(codes.collect::<Vec<_>>())));
            }
            match choices.iter().all_equal_value().ok().and_then(|&only| columns.get(only as usize)) {
                Some(only) if only.dictionary.is_none() => Ok(Arc::clone(&only.segments[index])),
                _ => {
                    let found = chosen.map(|(row, _, cells)| cells.map_or("", |cells| cells.get(row)));
                    first.store.keep(spell(&found.collect_vec()))
                }
            }
        };
        let segments =
            choices.par_chunks(first.store.segment_rows()).enumerate().map(segment).collect::<Result<_>>()?;
        let dictionary = dictionaries.map(|all| concat(&all)).transpose()?;
        let dictionary = dictionary.map(|texts| Arc::new(texts.as_string().clone()));
        Ok(Self::new(&first.store, choices.len(), dictionary, segments))
    }
}

fn spell(texts: &[&str]) -> ArrayRef {
    let mut builder =
        LargeStringBuilder::with_capacity(texts.len(), texts.iter().map(|text| text.len()).sum());
    texts.iter().for_each(|text| builder.append_value(text));
    finish(builder)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::table::{Column, NO_ROW, Store};

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn gathering_gives_the_same_cells_in_memory_on_disk_coded_and_plain(
            texts in prop::collection::vec("[ab€]{0,2}", 1..40),
            rows in prop::collection::vec(prop_oneof![0..45u32, Just(NO_ROW)], 0..60),
            budget in prop_oneof![Just(0), Just(3000), Just(usize::MAX)],
            segment_rows in 1..9usize,
        ) {
            let store = Store::new(budget, segment_rows, std::env::temp_dir());
            let column = Column::from_texts(&store, &texts).unwrap();
            let at = |row: usize| texts.get(row).cloned().unwrap_or_default();
            let taken: Vec<_> = rows.iter().map(|&row| at(row as usize)).collect();
            let resized: Vec<_> = (0..rows.len()).map(at).collect();
            let (left, right) = (column.take(&rows).unwrap(), column.resized(rows.len()).unwrap());
            prop_assert_eq!(&left.to_strings().unwrap(), &taken);
            prop_assert_eq!(&right.to_strings().unwrap(), &resized);

            let choices: Vec<u32> = rows.iter().map(|row| row % 3).collect();
            let picked: Vec<_> = (0..rows.len()).map(|row| [&*taken[row], &*resized[row], ""][choices[row] as usize]).collect();
            prop_assert_eq!(Column::pick(&[&left, &right], &choices).unwrap().to_strings().unwrap(), picked);

            let trimmed: Vec<_> = texts.iter().map(|text| text.trim_start_matches('a')).collect();
            prop_assert_eq!(column.map(|text, _| text.trim_start_matches('a')).unwrap().to_strings().unwrap(), trimmed);
        }
    }
}
