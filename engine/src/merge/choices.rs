//! What a person has decided about one dataset. Whatever they have not is proposed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::master::{ColumnRecipe, DatasetRecipe, Join, Mapping, Shape};
use crate::profile::ColumnType;
use crate::values::{DateOrder, DecimalMark};

/// A choice that names a column or attribute which is no longer there gives way to the proposal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Choices {
    /// Column ids. An empty list says that there is no key.
    pub key: Option<Vec<String>>,
    /// Accepts a chosen key or shape although keys repeat.
    pub repeated_keys: bool,
    pub join: JoinChoice,
    pub shape: Option<Shape>,
    pub as_of: Option<chrono::NaiveDate>,
    /// Its NEW columns are so only because nothing came before them, and are proposed again.
    pub was_first: bool,
    /// By column id.
    pub columns: BTreeMap<String, ColumnChoice>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum JoinChoice {
    #[default]
    Proposed,
    /// Its rows become records of their own.
    Append,
    On(Join),
    /// On the columns and attributes with these names, if it has them all.
    Named(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ColumnChoice {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<ColumnType>,
    /// What an enumeration's values are. By default, what they were found to be.
    pub base: Option<ColumnType>,
    pub decimal_mark: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    pub mapping: Option<Mapping>,
}

/// A choice that the data does not bear out. The master that comes with it must not be published.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub kind: ProblemKind,
    /// The column's id, if it concerns one.
    pub column: Option<String>,
    /// How many rows offend, where that was counted.
    pub rows: Option<u64>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ProblemKind {
    TypeMisfit,
    KeyNotUnique,
    ShapeBroken,
    MappingBroken,
    /// A new version would drop many rows or a column, and nobody has said that it may.
    LossUnconfirmed,
}

impl Choices {
    /// Every decision of an accepted dataset.
    pub fn of(entry: &DatasetRecipe) -> Self {
        let column = |column: &ColumnRecipe| {
            let ColumnRecipe { id, name, kind, base, decimal_mark, date_order, mapping, .. } = column.clone();
            let base = Some(base.unwrap_or(ColumnType::String));
            (
                id,
                ColumnChoice {
                    name,
                    kind: Some(kind),
                    base,
                    decimal_mark,
                    date_order,
                    mapping: Some(mapping),
                },
            )
        };
        Self {
            key: Some(entry.key.clone()),
            repeated_keys: entry.repeated_keys,
            join: entry.join.clone().map_or(JoinChoice::Append, JoinChoice::On),
            shape: Some(entry.shape),
            as_of: entry.as_of,
            was_first: false,
            columns: entry.columns.iter().map(column).collect(),
        }
    }

    /// Forgets what follows from the join, for when that or the datasets before it change.
    pub fn forget_shape(&mut self) {
        self.shape = None;
        for choice in self.columns.values_mut() {
            choice.mapping.take_if(|mapping| mapping.is_detail());
            choice.mapping.iter_mut().for_each(|mapping| mapping.detail = None);
        }
    }
}
