//! Searches for the smallest set of columns that tells the rows apart.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{FAULTY_KEY_PERCENT, KeyCandidate, Rank, Search};
use crate::Result;
use crate::plans::Groups;
use crate::profile::{Role, TypedColumn};
use crate::settings::reaches;
use crate::table::Row;

/// Sets are drawn from this many columns at most: those named as ids, then the leftmost.
const MOST_COLUMNS: usize = 32;
/// Each test is a plan. Counter-examples prune so well that real files need a few dozen.
const MOST_TESTS: usize = 300;
const MOST_SETS_OF_A_SIZE: usize = 100_000;
/// A set is unique by design if chance alone would have given this many pairs of equal rows.
const EXPECTED_COLLISIONS: f64 = 3.0;

impl Search<'_> {
    pub(super) fn unique_set(&mut self, allowed: impl Fn(&TypedColumn) -> bool) -> Result<()> {
        let columns = &self.dataset.columns;
        let values = |position: usize| {
            columns[position].statistics.distinct + u64::from(columns[position].statistics.empty > 0)
        };
        let is_key = |position: usize| {
            self.found.iter().any(|key| key.positions == [position] && key.groups.is_unique())
        };
        let members = (0..columns.len())
            .filter(|&position| allowed(&columns[position]) && values(position) > 1 && !is_key(position))
            .sorted_by_key(|&position| !self.is_id(position))
            .take(MOST_COLUMNS)
            .sorted()
            .collect_vec();
        let ids = mask((0..members.len()).filter(|&member| self.is_id(members[member])));

        // Each is the members on which two different rows agree. No set within one can be a key.
        let mut agreements: Vec<u32> = Vec::new();
        let mut tests = 0;
        for size in 2..=self.settings.key_columns {
            let sets = (0..members.len()).combinations(size).take(MOST_SETS_OF_A_SIZE).map(mask);
            // As a number, a mask is smaller the further left its last column is.
            for set in sets.sorted_by_key(|&set| (Reverse(set & ids == set), set)) {
                let positions = || {
                    (0..members.len())
                        .filter(move |member| set >> member & 1 == 1)
                        .map(|member| members[member])
                };
                let combinations: f64 = positions().map(|position| values(position) as f64 * 1.05).product();
                if combinations < self.different_rows() as f64
                    || agreements.iter().any(|agreed| set & agreed == set)
                {
                    continue;
                }
                tests += 1;
                if tests > MOST_TESTS {
                    return Ok(());
                }
                let positions = positions().collect_vec();
                match self.test(&positions)? {
                    Ok(groups) => {
                        let (positions, groups) = self.without_padding(positions, groups)?;
                        let rank = self.rank_of_set(&positions);
                        self.found.push(KeyCandidate::new(self.dataset, positions, groups, rank)?);
                        return Ok(());
                    }
                    Err(pairs) => agreements.extend(self.agreements(&members, &pairs)?.into_iter().unique()),
                }
            }
        }
        Ok(())
    }

    /// Drops a column that is in the set only because it happens to differ in a few faulty rows.
    fn without_padding(&self, positions: Vec<usize>, groups: Groups) -> Result<(Vec<usize>, Groups)> {
        for &padding in positions.iter().rev().filter(|_| positions.len() > 2) {
            let column = &self.dataset.columns[padding];
            if self.is_id(padding) || column.role == Role::Date {
                continue;
            }
            let rest = positions.iter().copied().filter(|&position| position != padding).collect_vec();
            let fewer = self.engine.planner.groups(&self.dataset.keys_of(&rest))?;
            let needed =
                if column.statistics.empty > 0 { self.settings.near_key_percent } else { FAULTY_KEY_PERCENT };
            if reaches(fewer.distinct, self.different_rows(), needed) {
                return Ok((rest, fewer));
            }
        }
        Ok((positions, groups))
    }

    fn agreements(&self, members: &[usize], pairs: &[(Row, Row)]) -> Result<Vec<u32>> {
        let rows = pairs.iter().flat_map(|&(first, row)| [first, row]).collect_vec();
        let mut masks = vec![0; pairs.len()];
        for (member, &position) in members.iter().enumerate() {
            let cells = self.dataset.columns[position].values.keyed().take(&rows)?.to_strings()?;
            for (mask, pair) in masks.iter_mut().zip(cells.chunks(2)) {
                *mask |= u32::from(pair[0] == pair[1]) << member;
            }
        }
        Ok(masks)
    }

    fn rank_of_set(&self, positions: &[usize]) -> Rank {
        let rows = self.different_rows() as f64;
        let chance: f64 =
            positions.iter().map(|&position| self.dataset.columns[position].statistics.collision).product();
        let by_design = chance * rows * (rows - 1.0) / 2.0 >= EXPECTED_COLLISIONS;
        match () {
            () if positions.iter().all(|&position| self.is_id(position)) && by_design => Rank::IdSet,
            () if positions.iter().all(|&position| self.is_id(position)) || by_design => Rank::Set,
            () => Rank::ChanceSet,
        }
    }
}

fn mask(members: impl IntoIterator<Item = usize>) -> u32 {
    members.into_iter().map(|member| 1 << member).sum()
}
