//! Finds and ranks the keys of a dataset.

mod candidate;
mod sets;

use std::cmp::Reverse;

use itertools::Itertools;

pub use candidate::KeyCandidate;
use candidate::Rank;

use super::{Dataset, Role, TypedColumn, is_named_as_id};
use crate::names::has_word;
use crate::plans::{Groups, Keys};
use crate::settings::reaches;
use crate::table::{NO_ROW, Row};
use crate::values::KeyForm;
use crate::{Engine, Result, Settings, sample};

/// A column this close to unique is the key with a few faults, not one part of a larger key.
const FAULTY_KEY_PERCENT: f64 = 99.0;
/// How far below the threshold an estimate of distinct values must be to rule a column out.
const ESTIMATE_MARGIN: f64 = 3.0;

struct Search<'a> {
    engine: &'a Engine,
    dataset: &'a Dataset,
    settings: &'a Settings,
    /// For each row, the first that equals it in every column. Left out until it is needed.
    copies: Option<Groups>,
    found: Vec<KeyCandidate>,
}

impl Engine {
    /// Gives the dataset up to `most` keys, best first.
    pub fn find_keys(&self, dataset: &mut Dataset, settings: &Settings, most: usize) -> Result<()> {
        self.report(&format!("Finding the key of {}", dataset.name), 0, 0);
        let mut search = Search { engine: self, dataset, settings, copies: None, found: Vec::new() };
        if dataset.rows() > 0 {
            search.run(most)?;
        }
        // All the columns together are always unique but for copied rows, which says nothing if those are many.
        let varying = dataset.columns.iter().filter(|column| column.statistics.distinct > 1).count();
        let rows = dataset.rows() as u64;
        let says_something = |key: &KeyCandidate| {
            key.positions.len() < varying || reaches(key.distinct, rows, settings.near_key_percent)
        };
        dataset.keys = search
            .found
            .into_iter()
            .filter(says_something)
            .sorted_by_key(|key| key.rank)
            .take(most)
            .collect();
        Ok(())
    }

    /// Measures a key that a person chose.
    pub(crate) fn chosen_key(&self, dataset: &Dataset, positions: Vec<usize>) -> Result<KeyCandidate> {
        let groups = self.planner.groups(&dataset.keys_of(&positions))?;
        KeyCandidate::new(dataset, positions, groups, Rank::Chosen)
    }
}

impl Dataset {
    pub(crate) fn keys_of(&self, positions: &[usize]) -> Keys {
        Keys::new(positions.iter().map(|&position| self.columns[position].values.keyed()), KeyForm::Exact)
    }
}

impl TypedColumn {
    fn is_category(&self) -> bool {
        self.statistics.distinct * 2 <= self.statistics.filled
    }
}

impl Search<'_> {
    fn run(&mut self, most: usize) -> Result<()> {
        let columns = &self.dataset.columns;
        let order = (0..columns.len()).sorted_by_key(|&position| self.preference(position));
        let (likely, others): (Vec<_>, Vec<_>) =
            order.partition(|&position| columns[position].role <= Role::Date);
        self.unique_columns(&likely, most)?;
        if self.found.is_empty() {
            let all = (0..columns.len()).collect_vec();
            self.copies = Some(self.engine.planner.groups(&self.dataset.keys_of(&all))?);
            self.nearly_unique_column(&likely)?;
            if self.found.iter().all(|key| key.rank > Rank::Column) {
                // Words that repeat are categories, which can be part of a key as codes can.
                self.unique_set(|column| {
                    column.role <= Role::Date || (column.role == Role::FreeText && column.is_category())
                })?;
            }
        }
        if self.found.len() < most || self.found.iter().all(|key| key.rank > Rank::Text) {
            self.unique_columns(&others, self.found.len() + most)?;
        }
        if self.found.iter().all(|key| key.rank > Rank::ChanceSet) {
            self.nearly_unique_column(&others)?;
            self.unique_set(|column| column.role <= Role::Quantity)?;
        }
        Ok(())
    }

    /// Lower is better. Words only break ties between columns of one role, and then the leftmost wins.
    fn preference(&self, position: usize) -> impl Ord + use<> {
        let column = &self.dataset.columns[position];
        let said = |words: &[String]| column.named && has_word(&column.name, words);
        let (preferred, avoided) = (said(&self.settings.prefer_words), said(&self.settings.avoid_words));
        (column.role, Reverse(preferred), Reverse(self.is_id(position)), avoided, position)
    }

    fn is_id(&self, position: usize) -> bool {
        let column = &self.dataset.columns[position];
        column.named && is_named_as_id(&column.name, self.settings)
    }

    /// Rows that do not copy an earlier row.
    fn different_rows(&self) -> u64 {
        self.copies.as_ref().map_or(self.dataset.rows() as u64, |copies| copies.distinct)
    }

    fn is_copy(&self, row: Row) -> bool {
        self.copies.as_ref().is_some_and(|copies| copies.first[row as usize] != row)
    }

    /// The groups of a key that is unique but for copied rows, or else pairs of rows that share it.
    fn test(&self, positions: &[usize]) -> Result<Result<Groups, Vec<(Row, Row)>>> {
        const COUNTER_EXAMPLES: usize = 200;
        let keys = self.dataset.keys_of(positions);
        let mut sampled = sample::rows(self.dataset.rows(), self.settings);
        if sampled.len() < self.dataset.rows() {
            sampled.retain(|&row| !self.is_copy(row));
            let groups = self.engine.planner.groups(&keys.take(&sampled)?)?;
            if !groups.is_unique() {
                let pairs =
                    groups.repeating().map(|(first, row)| (sampled[first as usize], sampled[row as usize]));
                return Ok(Err(pairs.take(COUNTER_EXAMPLES).collect()));
            }
        }
        let groups = self.engine.planner.groups(&keys)?;
        if groups.distinct == self.different_rows() {
            return Ok(Ok(groups));
        }
        Ok(Err(groups.repeating().filter(|&(_, row)| !self.is_copy(row)).take(COUNTER_EXAMPLES).collect()))
    }

    fn unique_columns(&mut self, positions: &[usize], most: usize) -> Result<()> {
        for &position in positions {
            let column = &self.dataset.columns[position];
            let has_copies = self.different_rows() < self.dataset.rows() as u64;
            let seen_to_fail = if has_copies {
                !self.could_reach(column, 100.0)
            } else {
                column.statistics.has_repeats() || column.statistics.empty > 0
            };
            if self.found.len() < most
                && !seen_to_fail
                && let Ok(groups) = self.test(&[position])?
            {
                self.found.push(KeyCandidate::new(
                    self.dataset,
                    vec![position],
                    groups,
                    Rank::of(column.role),
                )?);
            }
        }
        Ok(())
    }

    fn could_reach(&self, column: &TypedColumn, percent: f64) -> bool {
        let margin = if column.statistics.distinct_is_estimate { ESTIMATE_MARGIN } else { 0.0 };
        reaches(column.statistics.distinct, self.different_rows(), percent - margin)
    }

    /// Adds the best column that is unique but for copied rows or a few faults.
    fn nearly_unique_column(&mut self, positions: &[usize]) -> Result<()> {
        let rows = self.different_rows();
        let mut best: Option<KeyCandidate> = None;
        for &position in positions {
            let column = &self.dataset.columns[position];
            // In a small file one fault is a large share.
            let small_id = self.is_id(position) && rows >= 5 && column.statistics.distinct + 1 == rows;
            let known = self.found.iter().any(|key| key.positions == [position]);
            if known
                || column.role > Role::FreeText
                || !(small_id || self.could_reach(column, self.settings.near_key_percent))
            {
                continue;
            }
            let groups = self.engine.planner.groups(&self.dataset.keys_of(&[position]))?;
            let faultless = groups.distinct == rows && groups.first.iter().all(|&first| first != NO_ROW);
            let rank = match column.role {
                role if faultless => Rank::of(role),
                Role::Identifier if reaches(groups.distinct, rows, FAULTY_KEY_PERCENT) => Rank::FaultyColumn,
                _ if !small_id && !reaches(groups.distinct, rows, self.settings.near_key_percent) => continue,
                _ if self.is_id(position) => Rank::FaultyColumn,
                _ => Rank::NearlyUnique,
            };
            if best.as_ref().is_none_or(|best| rank < best.rank) {
                best = Some(KeyCandidate::new(self.dataset, vec![position], groups, rank)?);
            }
            if faultless {
                break;
            }
        }
        self.found.extend(best);
        Ok(())
    }
}
