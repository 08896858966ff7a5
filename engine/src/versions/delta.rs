//! How an export differs from the one before it, and whether it replaces that or adds to it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::compare::{CompareOptions, Comparison};
use crate::profile::{ColumnType, Dataset, TypedColumn};
use crate::values::agree;
use crate::wording::{count, list, number};
use crate::{Engine, Error, Result, Settings};

/// A snapshot that lacks more than this share of the rows is more likely cut short than up to date.
/// Real lists lose 5 to 15% over some years.
const MANY_LOST: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Series {
    /// A version replaces the last.
    Snapshot,
    /// Versions accumulate, by key.
    Batches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Overlap {
    /// The same rows and cells, in any order and spelling.
    Identical,
    /// No row in common.
    Disjoint,
    Partial,
}

/// Columns go by their names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    pub overlap: Overlap,
    /// By which rows were paired. Empty if whole rows were.
    pub key: Vec<String>,
    pub common_rows: u64,
    /// Those of the common rows with a cell that differs.
    pub changed_rows: u64,
    pub changed_cells: u64,
    pub added_rows: u64,
    pub removed_rows: u64,
    pub added_columns: Vec<String>,
    pub removed_columns: Vec<String>,
    /// The old name, and the new.
    pub renamed_columns: Vec<(String, String)>,
    pub retyped_columns: Vec<Retyped>,
    pub is_reordered: bool,
    /// Its keys are the old ones, but no column has kept its values: they may only number the rows.
    pub reuses_keys: bool,
    /// Each file holds one day, or one currency, and most other cells differ too.
    pub is_other_period: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retyped {
    pub column: String,
    pub from: ColumnType,
    pub to: ColumnType,
}

impl Engine {
    /// Compares two exports of one feed, whose columns have equal ids where they are known to be one.
    pub fn compare_versions(
        &self,
        old: &Dataset,
        new: &Dataset,
        key: &[String],
        settings: &Settings,
    ) -> Result<Comparison> {
        let compare = |key: Vec<String>| {
            let options = CompareOptions { key, same_feed: true, ..CompareOptions::default() };
            self.compare_datasets([old.clone(), new.clone()], &options, settings)
        };
        match compare(old.lasting_key(key)) {
            Err(Error::UnpairedKey { .. }) => compare(Vec::new()),
            compared => compared,
        }
    }
}

impl Comparison {
    pub fn delta(&self) -> Delta {
        let (report, rows, [old, new]) = (&self.report, self.report.rows, self.sides());
        let pairs = self
            .column_pairs()
            .iter()
            .map(|&(ours, theirs)| (&old.columns[ours], &new.columns[theirs]))
            .collect_vec();
        let kind =
            |column: &TypedColumn| Some(ColumnType::of(column.format.base)).filter(|_| column.values.filled);
        let retyped = pairs.iter().filter_map(|(old, new)| {
            Some(Retyped { column: new.name.clone(), from: kind(old)?, to: kind(new)? })
        });
        let renamed = pairs.iter().filter(|(old, new)| old.name != new.name && (old.named || new.named));

        let others =
            pairs.iter().zip(&report.compared).filter(|(_, compared)| !report.key.contains(&compared.left));
        let (labels, others): (Vec<_>, Vec<_>) = others.partition(|((old, new), _)| {
            only_value(old).zip(only_value(new)).is_some_and(|(a, b)| !agree(a, b))
        });
        let varying = others
            .iter()
            .filter(|((old, _), _)| old.statistics.distinct > 1)
            .map(|(_, compared)| compared.differing)
            .collect_vec();
        Delta {
            overlap: match () {
                () if !report.has_differences() => Overlap::Identical,
                () if rows.common == 0 => Overlap::Disjoint,
                () => Overlap::Partial,
            },
            key: report.key.clone(),
            common_rows: rows.common,
            changed_rows: rows.differing,
            changed_cells: report.compared.iter().map(|compared| compared.differing).sum(),
            added_rows: rows.only_right,
            removed_rows: rows.only_left,
            added_columns: report.columns.only_right.clone(),
            removed_columns: report.columns.only_left.clone(),
            renamed_columns: renamed.map(|(old, new)| (old.name.clone(), new.name.clone())).collect(),
            retyped_columns: retyped.filter(|retyped| retyped.from != retyped.to).collect(),
            is_reordered: !self.column_pairs().is_sorted_by_key(|pair| pair.1),
            reuses_keys: rows.common > 0
                && others.iter().any(|((old, _), _)| {
                    old.values.matches_as == crate::values::BaseType::Text && old.statistics.distinct > 1
                })
                && varying.iter().all(|&differing| differing * 2 > rows.common),
            is_other_period: !labels.is_empty()
                && varying.iter().sum::<u64>() * 2 > rows.common * varying.len() as u64,
        }
    }

    /// For each of the new export's columns, the id that it has in the feed.
    pub fn lasting_ids(&self) -> Vec<String> {
        let ([old, new], mut ids) = (self.sides(), crate::names::Namer::default());
        old.columns.iter().for_each(|column| drop(ids.claim(&column.id)));
        let id = |(position, column): (usize, &TypedColumn)| match self
            .column_pairs()
            .iter()
            .find(|pair| pair.1 == position)
        {
            Some(pair) => old.columns[pair.0].id.clone(),
            None => ids.claim(&column.id),
        };
        new.columns.iter().enumerate().map(id).collect()
    }
}

fn only_value(column: &TypedColumn) -> Option<&str> {
    let seen = &column.statistics;
    seen.min.as_deref().filter(|_| seen.distinct == 1 && seen.empty == 0 && seen.filled > 1)
}

impl Delta {
    /// An export that is mostly new rows, and lacks many of the old, is the next batch.
    pub fn suggests(&self) -> Option<Series> {
        match self.overlap {
            Overlap::Identical => None,
            _ if self.loses_many() && self.added_rows > self.common_rows => Some(Series::Batches),
            _ => Some(Series::Snapshot),
        }
    }

    /// Whether it would drop too many rows, as a snapshot, to do so on a guess.
    pub fn loses_many(&self) -> bool {
        self.removed_rows as f64 > MANY_LOST * (self.removed_rows + self.common_rows) as f64
    }

    /// Sentences, with names in backticks.
    pub fn summary(&self) -> String {
        let rows = match self.overlap {
            Overlap::Identical => format!("Identical: the same {}.", count(self.common_rows, "row")),
            Overlap::Disjoint => format!(
                "Disjoint: {}, none of them among the {} before.",
                count(self.added_rows, "row"),
                number(self.removed_rows)
            ),
            Overlap::Partial => format!(
                "Partly the same: {} in common, of which {} changed, in {}. {} added, {} gone.",
                count(self.common_rows, "row"),
                number(self.changed_rows),
                count(self.changed_cells, "cell"),
                number(self.added_rows),
                number(self.removed_rows)
            ),
        };
        let quoted = |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect_vec();
        let columns = [
            ("added", quoted(&self.added_columns)),
            ("removed", quoted(&self.removed_columns)),
            (
                "renamed",
                self.renamed_columns.iter().map(|(old, new)| format!("`{old}` to `{new}`")).collect(),
            ),
            (
                "retyped",
                self.retyped_columns
                    .iter()
                    .map(|it| format!("`{}` from {} to {}", it.column, it.from.label(), it.to.label()))
                    .collect(),
            ),
        ];
        let columns = columns
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(what, names)| format!("Columns {what}: {}.", list(names)));
        [rows]
            .into_iter()
            .chain(columns)
            .chain(self.is_reordered.then(|| "The columns are in another order.".to_owned()))
            .join(" ")
    }
}
