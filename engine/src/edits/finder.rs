//! Reads a source's cells, and finds the rows that references name.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{Cells, RowRef, Style, Value};
use crate::Result;
use crate::plans::Keys;
use crate::profile::Dataset;
use crate::table::{Column, Row};
use crate::values::KeyForm;

/// A dataset, with the style of each column.
pub struct Source<'a> {
    pub dataset: &'a Dataset,
    pub styles: Vec<Style>,
}

/// The rows that have one key.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// With that very key, in order.
    pub exact: Vec<Row>,
    /// With one that differs in letter case, padding or zeros.
    pub alike: Vec<Row>,
}

impl Found {
    /// The rows that a reference stands for: several only if its key has come to repeat.
    pub fn rows(&self, row: &RowRef) -> &[Row] {
        let rows = if self.exact.is_empty() && !row.exact { &self.alike } else { &self.exact };
        match row.copy.map(|copy| copy as usize) {
            Some(copy) => rows.get(copy - 1..copy).unwrap_or_default(),
            None => rows,
        }
    }
}

impl<'a> Source<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        Self { dataset, styles: dataset.columns.iter().map(Style::of).collect() }
    }

    /// The style of a column, or that of text for one that an edit adds.
    pub fn style(&self, column: usize) -> &Style {
        static TEXT: OnceLock<Style> = OnceLock::new();
        self.styles.get(column).unwrap_or_else(|| TEXT.get_or_init(Style::default))
    }

    /// One column's values in some rows. A column that an edit adds is empty.
    pub fn values(&self, column: usize, rows: &[Row]) -> Result<Vec<Value>> {
        match self.dataset.columns.get(column) {
            Some(typed) => typed.raw.take(rows)?.map_rows(|text| self.styles[column].value(text)),
            None => Ok(vec![Value::default(); rows.len()]),
        }
    }

    /// Some columns' values in each of some rows.
    pub fn cells(&self, columns: &[usize], rows: &[Row]) -> Result<Vec<Cells>> {
        let mut values: Vec<_> =
            columns.iter().map(|&column| self.values(column, rows).map(Vec::into_iter)).try_collect()?;
        let ids = self.dataset.ids(columns);
        let row = |_| ids.iter().cloned().zip(values.iter_mut().filter_map(Iterator::next)).collect();
        Ok(rows.iter().map(row).collect())
    }

    /// The rows that have each key. There is no answer for a key with a column that `position` lacks.
    pub fn find(
        &self,
        keys: &[&Cells],
        position: impl Fn(&str) -> Option<usize>,
    ) -> Result<Vec<Option<Found>>> {
        let mut answers = vec![None; keys.len()];
        for (ids, asked) in (0..keys.len()).into_group_map_by(|&place| keys[place].columns()) {
            let is_own = |column: &usize| *column < self.styles.len();
            let Some(columns) = ids.iter().map(|id| position(id).filter(is_own)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let distinct = asked.iter().map(|&place| keys[place]).unique().collect_vec();
            let found: HashMap<_, _> =
                distinct.iter().copied().zip(self.find_in(&columns, &distinct)?).collect();
            asked.into_iter().for_each(|place| answers[place] = found.get(keys[place]).cloned());
        }
        Ok(answers)
    }

    /// The same, for keys that name columns by the ids that they have here.
    pub fn find_own(&self, keys: &[&Cells]) -> Result<Vec<Found>> {
        let position = |id: &str| self.dataset.columns.iter().position(|column| column.id == id);
        Ok(self.find(keys, position)?.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// One pass over the columns' fingerprints, which keeps only the rows that are asked for.
    fn find_in(&self, columns: &[usize], keys: &[&Cells]) -> Result<Vec<Found>> {
        let adopted = |key: &&Cells| {
            key.iter()
                .zip(columns)
                .map(|((_, value), &column)| self.styles[column].adopt(value))
                .collect_vec()
        };
        let wanted = keys.iter().map(adopted).collect_vec();
        let store = self.dataset.columns[columns[0]].raw.store();
        let parts: Vec<Column> = (0..columns.len())
            .map(|part| Column::from_texts(store, wanted.iter().map(|key| key[part].meaning())))
            .try_collect()?;
        let prints = Keys::new(&parts, KeyForm::CaseAndZeros).each_segment(|_, prints| prints)?.concat();
        let is_wanted: HashSet<i128> = prints.iter().copied().collect();

        let own = Keys::new(
            columns.iter().map(|&column| &self.dataset.columns[column].values.matched),
            KeyForm::CaseAndZeros,
        );
        let hits = own.each_segment(|start, prints| {
            prints
                .into_iter()
                .zip(start as Row..)
                .filter(|(print, _)| is_wanted.contains(print))
                .collect_vec()
        })?;
        let (hit_prints, rows): (Vec<i128>, Vec<Row>) = hits.into_iter().flatten().unzip();
        let values: Vec<Vec<Value>> =
            columns.iter().map(|&column| self.values(column, &rows)).try_collect()?;
        let hits_of = (0..rows.len()).into_group_map_by(|&hit| hit_prints[hit]);
        let found = |(key, print): (&Vec<Value>, &i128)| {
            let is_exact = |hit: &usize| {
                key.iter().zip(&values).all(|(value, column)| value.meaning() == column[*hit].meaning())
            };
            let (exact, alike): (Vec<usize>, _) =
                hits_of.get(print).into_iter().flatten().copied().partition(is_exact);
            let [exact, alike] = [exact, alike].map(|hits| hits.into_iter().map(|hit| rows[hit]).collect());
            Found { exact, alike }
        };
        Ok(wanted.iter().zip(&prints).map(found).collect())
    }

    /// Names rows by the `key` where that is theirs alone, and otherwise by the columns `all`.
    /// Equal rows are interchangeable, so those that `is_changed` picks take the last places among them:
    /// once they have changed, no other row answers to their references.
    pub fn name(
        &self,
        rows: &[Row],
        key: &[usize],
        all: &[usize],
        is_changed: impl Fn(Row) -> bool,
    ) -> Result<Vec<RowRef>> {
        let mut named: Vec<Option<RowRef>> = vec![None; rows.len()];
        if !key.is_empty() {
            let keys = self.cells(key, rows)?;
            let found = self.find_own(&keys.iter().collect_vec())?;
            for ((named, key), found) in named.iter_mut().zip(keys).zip(found) {
                *named = (found.exact.len() == 1 && !key.is_blank()).then_some(RowRef {
                    key,
                    copy: None,
                    exact: !found.alike.is_empty(),
                });
            }
        }
        let unnamed = named.iter().positions(Option::is_none).collect_vec();
        let keys = self.cells(all, &unnamed.iter().map(|&place| rows[place]).collect_vec())?;
        let distinct = keys.iter().unique().collect_vec();
        let (mut copies, mut seen) = (HashMap::default(), HashSet::default());
        for found in
            self.find_own(&distinct)?.into_iter().filter(|found| seen.insert(found.exact.first().copied()))
        {
            let order = found.exact.iter().copied().sorted_by_key(|&row| is_changed(row));
            copies.extend(order.zip(1..).map(|(row, copy)| (row, (copy, !found.alike.is_empty()))));
        }
        for (place, key) in unnamed.into_iter().zip(keys) {
            let (copy, exact) = copies.get(&rows[place]).copied().unwrap_or((1, true));
            named[place] = Some(RowRef { key, copy: Some(copy), exact });
        }
        Ok(named.into_iter().flatten().collect())
    }

    /// Names new rows by the `key` where no other row has theirs, and otherwise by the columns `all`.
    pub fn name_new(&self, rows: &[Cells], key: &[usize], all: &[usize]) -> Result<Vec<RowRef>> {
        let look_up = |columns: &[usize]| -> Result<_> {
            let ids = self.dataset.ids(columns);
            let part = |cells: &Cells| {
                ids.iter().map(|id| (id.clone(), cells.get(id).cloned().unwrap_or_default())).collect()
            };
            let keys: Vec<Cells> = rows.iter().map(part).collect();
            let found = if ids.is_empty() {
                vec![Default::default(); rows.len()]
            } else {
                self.find_own(&keys.iter().collect_vec())?
            };
            Ok(keys.into_iter().zip(found).collect_vec())
        };
        let by_key = look_up(key)?;
        let uses = by_key.iter().map(|(key, _)| key).counts();
        let is_own = by_key
            .iter()
            .map(|(key, found)| !key.is_blank() && found.exact.is_empty() && uses[key] == 1)
            .collect_vec();
        let mut whole = if is_own.contains(&false) { look_up(all)? } else { Vec::new() }.into_iter();
        let mut copies: HashMap<Cells, u32> = HashMap::default();
        let name = |((key, found), is_own): ((Cells, Found), bool)| match whole.next().filter(|_| !is_own) {
            Some((key, found)) => {
                let copy = copies.entry(key.clone()).or_insert(found.exact.len() as u32);
                *copy += 1;
                RowRef { key, copy: Some(*copy), exact: true }
            }
            None => RowRef { key, copy: None, exact: !found.alike.is_empty() },
        };
        Ok(by_key.into_iter().zip(is_own).map(name).collect())
    }
}
