//! Looks for a coarser key: one by which the first dataset's rows could be grouped into fewer records.

use itertools::Itertools;

use crate::profile::{Dataset, Role, is_named_as_id};
use crate::values::{Verdict, verdicts};
use crate::{Engine, Result, Settings, sample};

/// Columns that are looked at, since each costs a pass over the file.
const MOST_TRIED: usize = 3;
/// Fewer groups than this are categories, not things.
const LEAST_GROUPS: u64 = 5;

impl Engine {
    /// A column that is named as an id or is part of the key, whose values repeat, and within
    /// which at least a third of the other columns are constant.
    pub(super) fn coarser_key(&self, dataset: &Dataset, settings: &Settings) -> Result<Option<usize>> {
        let is_option = |&position: &usize| {
            let column = &dataset.columns[position];
            let in_key = dataset.key().len() > 1 && dataset.key().contains(&position);
            let groups = column.statistics.distinct;
            (in_key || is_named_as_id(&column.name, settings))
                && column.role == Role::Identifier
                && groups >= LEAST_GROUPS
                && !column.statistics.is_key_like()
        };
        let varying = dataset.columns.iter().filter(|column| column.statistics.distinct > 1).count();
        let options = (0..dataset.columns.len())
            .filter(is_option)
            .sorted_by_key(|&position| std::cmp::Reverse(dataset.columns[position].statistics.distinct));
        for position in options.take(MOST_TRIED) {
            let firsts = self.planner.groups(&dataset.keys_of(&[position]))?.first;
            let sampled = sample::rows(dataset.rows(), settings);
            let sampled_firsts = sampled.iter().map(|&row| firsts[row as usize].min(row)).collect_vec();
            let mut constant = 0;
            for (_, column) in dataset
                .columns
                .iter()
                .enumerate()
                .filter(|(other, column)| *other != position && column.statistics.distinct > 1)
            {
                let cells = &column.values.shown;
                let agree =
                    |ours, theirs| verdicts(&ours, &theirs).map(|all| !all.contains(&Verdict::Differ));
                constant += usize::from(
                    agree(cells.take(&sampled)?, cells.take(&sampled_firsts)?)?
                        && agree(cells.clone(), cells.take(&firsts)?)?,
                );
            }
            if constant > 0 && constant * 3 >= varying - 1 {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}
