//! Makes columns out of the cells of others: by row number, or by choosing among them.

use std::hint::black_box;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray};
use datafusion::arrow::compute::concat;
use itertools::Itertools;
use rayon::prelude::*;

use super::store::Segment;
use super::texts::{Cell, Texts};
use super::{Cells, Codes, Column, NO_ROW, Row};
use crate::Result;

/// A gather loads at most this fraction of the store's budget from disk at a time.
const BUDGET_SHARE: usize = 4;

/// Cells that are found before any of them is copied.
const BLOCK: usize = 256;

/// The stored array of each of some segments. One that is left out gives empty cells.
type Arrays = [Option<ArrayRef>];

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
        // Work on a dictionary's values would cost more than work on so few cells.
        let spelled = self.dictionary.as_ref().filter(|dictionary| rows.len() * 4 < dictionary.len());
        let keep = |array: ArrayRef| match spelled {
            Some(dictionary) => {
                self.store.keep(datafusion::arrow::compute::take(dictionary.as_ref(), &array, None)?)
            }
            None => self.store.keep(array),
        };
        let windows = self.windows(rows);
        let gathered = match &windows[..] {
            [only] => self.gather(only, rows, keep)?,
            _ => self.gather_in_turns(&windows, rows, keep)?,
        };
        let dictionary = self.dictionary.clone().filter(|_| spelled.is_none());
        let or_blank = |(segment, rows): (Option<_>, &[Row])| {
            segment
                .unwrap_or_else(|| Arc::new(Segment::Blank { rows: rows.len(), coded: dictionary.is_some() }))
        };
        let segments =
            gathered.into_iter().zip(rows.chunks(self.store.segment_rows())).map(or_blank).collect();
        Ok(Self::new(&self.store, rows.len(), dictionary, segments).made_by(("take", self, rows)))
    }

    /// The segments to read, in groups that each fit in memory.
    fn windows(&self, rows: &[Row]) -> Vec<Vec<usize>> {
        let mut is_wanted = vec![self.segments.iter().all(|it| it.spilled_bytes() == 0); self.segments.len()];
        if is_wanted.contains(&false) {
            let address = Address(self.store.segment_rows());
            let own = rows.iter().filter(|&&row| (row as usize) < self.rows);
            own.for_each(|&row| is_wanted[address.of(row).0] = true);
        }
        let most = self.store.budget() / BUDGET_SHARE / rayon::current_num_threads();
        let (mut windows, mut bytes) = (vec![Vec::new()], 0);
        for index in (0..self.segments.len()).filter(|&index| is_wanted[index] && !self.is_blank(index)) {
            let own = self.segments[index].spilled_bytes();
            if bytes > 0 && bytes + own > most {
                windows.push(Vec::new());
                bytes = 0;
            }
            bytes += own;
            windows.last_mut().into_iter().for_each(|window| window.push(index));
        }
        windows
    }

    fn load(&self, window: &[usize]) -> Result<Vec<Option<ArrayRef>>> {
        let mut arrays = vec![None; self.segments.len()];
        for &index in window {
            arrays[index] = Some(self.segments[index].load()?);
        }
        Ok(arrays)
    }

    /// Segments of the cells of some rows, all of which are in the window. There is none where all are `NO_ROW`.
    fn gather(
        &self,
        window: &[usize],
        rows: &[Row],
        keep: impl Fn(ArrayRef) -> Result<Arc<Segment>> + Sync,
    ) -> Result<Vec<Option<Arc<Segment>>>> {
        let (arrays, address) = (self.load(window)?, Address(self.store.segment_rows()));
        let segment = |rows: &[Row]| {
            let places = rows.iter().map(|&row| address.of(row));
            rows.iter().any(|&row| row != NO_ROW).then(|| keep(self.interleave(&arrays, places)?)).transpose()
        };
        // A thread that waited for others would take up another gather, with this one still in memory.
        let is_loaded = window.iter().any(|&index| self.segments[index].spilled_bytes() > 0);
        rows.par_chunks(address.0).with_min_len(if is_loaded { usize::MAX } else { 1 }).map(segment).collect()
    }

    /// As `gather`, but each window first gives up its part of every segment, so that nothing is read twice.
    fn gather_in_turns(
        &self,
        windows: &[Vec<usize>],
        rows: &[Row],
        keep: impl Fn(ArrayRef) -> Result<Arc<Segment>> + Sync,
    ) -> Result<Vec<Option<Arc<Segment>>>> {
        let (address, mut turn_of) =
            (Address(self.store.segment_rows()), vec![windows.len(); self.segments.len()]);
        for (turn, window) in windows.iter().enumerate() {
            window.iter().for_each(|&index| turn_of[index] = turn);
        }
        let turn = |row: Row| turn_of.get(address.of(row).0).copied().unwrap_or(windows.len());
        let mut parts = vec![Vec::new(); rows.len().div_ceil(address.0)];
        for (now, window) in windows.iter().enumerate() {
            let arrays = self.load(window)?;
            for (parts, rows) in parts.iter_mut().zip(rows.chunks(address.0)) {
                let places =
                    rows.iter().filter(|&&row| turn(row) == now).map(|&row| address.of(row)).collect_vec();
                let part = (!places.is_empty())
                    .then(|| self.store.keep(self.interleave(&arrays, places.into_iter())?));
                parts.push(part.transpose()?);
            }
        }
        let segment = |(parts, rows): (Vec<Option<Arc<Segment>>>, &[Row])| {
            let arrays: Vec<_> =
                parts.into_iter().map(|part| part.map(|it| it.load()).transpose()).try_collect()?;
            let mut taken = vec![0; windows.len() + 1];
            let places = rows.iter().map(|&row| turn(row)).map(|turn| {
                taken[turn] += 1;
                (turn, taken[turn] - 1)
            });
            arrays.iter().any(Option::is_some).then(|| keep(self.interleave(&arrays, places)?)).transpose()
        };
        parts.into_par_iter().zip(rows.par_chunks(address.0)).map(segment).collect()
    }

    /// The cells at (array, index), of this column's kind. A place that is not there gives an empty cell.
    fn interleave(
        &self,
        arrays: &Arrays,
        mut places: impl ExactSizeIterator<Item = (usize, usize)>,
    ) -> Result<ArrayRef> {
        let count = places.len();
        if self.dictionary.is_some() {
            let codes =
                arrays.iter().map(|array| array.as_deref().map(Codes::of).unwrap_or_default()).collect_vec();
            let taken = places.map(|(array, index)| codes.get(array).map_or(0, |codes| codes.get(index)));
            return Ok(Codes::new(&taken.collect_vec()).into_array());
        }
        let texts = arrays.iter().map(|array| array.as_ref().map(AsArray::as_string::<i64>));
        let texts = texts
            .map(|it| it.map(|it| (it.value_data(), it.value_offsets())).unwrap_or_default())
            .collect_vec();
        let (bytes, cells) = texts.iter().fold((0, 1), |all, own| (all.0 + own.0.len(), all.1 + own.1.len()));
        let mut taken = Texts::with_capacity(count, bytes.saturating_mul(count) / cells * 17 / 16);
        // Each step is a loop so short that the processor waits for many cache misses at once.
        let (mut found, mut spans) = (Vec::with_capacity(BLOCK), Vec::with_capacity(BLOCK));
        for _ in 0..count.div_ceil(BLOCK) {
            found.extend(places.by_ref().take(BLOCK).map(|(array, index)| {
                let own = texts
                    .get(array)
                    .and_then(|(bytes, offsets)| Some((*bytes, offsets.get(index..)?.first_chunk()?)));
                own.unwrap_or((&[], &[0, 0]))
            }));
            spans.extend(found.drain(..).map(|(bytes, &[start, end])| (bytes, start as usize, end as usize)));
            black_box(
                spans.iter().fold(0, |all, &(bytes, start, _)| all | bytes.get(start).copied().unwrap_or(0)),
            );
            taken.extend(spans.drain(..).map(|(bytes, start, end)| Cell::new(&bytes[start..], end - start)));
        }
        taken.into_array()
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
                Some(old) => self
                    .store
                    .keep(self.interleave(&[Some(old.load()?)], (0..length).map(|offset| (0, offset)))?)?,
                None => Arc::new(Segment::Blank { rows: length, coded: self.dictionary.is_some() }),
            });
        }
        Ok(Self::new(&self.store, rows, self.dictionary.clone(), segments).made_by(("resized", self, rows)))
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
            let only = choices.iter().all_equal_value().ok().map(|&only| only as usize);
            let is_alike = |&only: &usize| match dictionaries {
                Some(_) => shifts.get(only) == Some(&0),
                None => columns.get(only).is_some_and(|column| column.dictionary.is_none()),
            };
            if let Some(only) = only.filter(is_alike) {
                return Ok(Arc::clone(&columns[only].segments[index]));
            }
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
                return first.store.keep(Codes::new(&codes.collect_vec()).into_array());
            }
            let found = chosen.map(|(row, _, cells)| cells.map(|cells| cells.cell(row)).unwrap_or_default());
            first.store.keep(Texts::of(&found.collect_vec()).into_array()?)
        };
        let segments =
            choices.par_chunks(first.store.segment_rows()).enumerate().map(segment).collect::<Result<_>>()?;
        let dictionary = dictionaries.map(|all| concat(&all)).transpose()?;
        let dictionary = dictionary.map(|texts| Arc::new(texts.as_string().clone()));
        Ok(Self::new(&first.store, choices.len(), dictionary, segments))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::table::{Column, NO_ROW, Store};

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn gathering_gives_the_same_cells_in_memory_on_disk_coded_and_plain(
            texts in prop::collection::vec("[ab€]{0,2}|[ab]{14,35}", 1..40),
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
