//! What one edit does, in terms that hold for any export of its feed.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::values::number::Plain;
use crate::wording::excerpt;

/// Columns are named by id, and attributes too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Operation {
    /// Where `column` is part of the row's key, this corrects the key. Then `others` are the row's
    /// other cells, by which the key's rightful owner is told from it.
    Update {
        row: RowRef,
        column: String,
        from: Value,
        to: Value,
        #[serde(default, skip_serializing_if = "Cells::is_blank")]
        others: Cells,
    },
    InsertRow {
        row: RowRef,
        cells: Cells,
    },
    /// `cells` are what the row held, by which another row with its key is told from it.
    DeleteRow {
        row: RowRef,
        cells: Cells,
    },
    /// Its cells are updates from an empty value. With no `after`, it comes first.
    InsertColumn {
        column: String,
        after: Option<String>,
    },
    DeleteColumn {
        column: String,
    },
    RenameColumn {
        column: String,
        name: String,
    },
    /// Sets a value of the master, and so settles its conflicts. `from` is what its sources said.
    /// With none, it is whatever they say in the next build, which writes that down.
    Override {
        record: RecordRef,
        attribute: String,
        from: Option<Vec<String>>,
        to: String,
    },
    /// `into` keeps its id and key, and takes the other's rows.
    MergeRecords {
        record: RecordRef,
        into: RecordRef,
    },
    /// The record's row of one dataset becomes a record of its own.
    SplitRecord {
        record: RecordRef,
        dataset: String,
    },
}

/// A cell as it was written, and as a plain decimal or ISO date if that differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Written", into = "Written")]
pub struct Value {
    pub text: String,
    pub means: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Written {
    Text(String),
    Typed { text: String, means: String },
}

/// Values by column id, in the order of the ids.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cells(Vec<(String, Value)>);

/// Names a row by its key or, where it has none of its own, by all its cells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowRef {
    pub key: Cells,
    /// If `key` is all the row's cells: which of the equal rows it is, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<u32>,
    /// Set where another row's key differs only in case or zeros, so that those must count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordRef {
    /// Its public id.
    pub id: String,
    /// Its key, for people.
    #[serde(default)]
    pub key: String,
}

impl Operation {
    pub fn row(&self) -> Option<&RowRef> {
        match self {
            Self::Update { row, .. } | Self::InsertRow { row, .. } | Self::DeleteRow { row, .. } => Some(row),
            _ => None,
        }
    }

    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Update { column, .. }
            | Self::InsertColumn { column, .. }
            | Self::DeleteColumn { column }
            | Self::RenameColumn { column, .. } => Some(column),
            _ => None,
        }
    }

    pub fn record(&self) -> Option<&RecordRef> {
        match self {
            Self::Override { record, .. }
            | Self::MergeRecords { record, .. }
            | Self::SplitRecord { record, .. } => Some(record),
            _ => None,
        }
    }

    /// The key of its row or record, for people.
    pub fn key(&self) -> Option<String> {
        self.row().map(RowRef::label).or_else(|| self.record().map(|record| record.key.clone()))
    }

    /// The value or name that it replaces, and the one that it sets.
    pub fn values(&self) -> Option<(String, &str)> {
        match self {
            Self::Update { from, to, .. } => Some((from.text.clone(), &to.text)),
            Self::Override { from, to, .. } => Some((from.iter().flatten().join(", "), to)),
            Self::RenameColumn { column, name } => Some((column.clone(), name)),
            _ => None,
        }
    }

    /// `cells` are all that the row holds. They are kept only if its key is corrected.
    pub(super) fn update(row: &RowRef, column: &str, [from, to]: [Value; 2], cells: &Cells) -> Self {
        let others =
            cells.iter().filter(|(id, _)| row.key.get(column).is_some() && row.key.get(id).is_none());
        let others = others.map(|(id, value)| (id.to_owned(), value.clone())).collect();
        Self::Update { row: row.clone(), column: column.to_owned(), from, to, others }
    }

    pub fn corrects_key(&self) -> bool {
        matches!(self, Self::Update { row, column, .. } if row.copy.is_none() && row.key.get(column).is_some())
    }

    /// Whether both leave the same thing in their place.
    pub(super) fn has_result_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Update { to: ours, .. }, Self::Update { to: theirs, .. }) => ours.agrees(theirs),
            (Self::InsertRow { cells: ours, .. }, Self::InsertRow { cells: theirs, .. }) => {
                ours.iter().all(|(column, value)| theirs.get(column).is_none_or(|other| other.agrees(value)))
            }
            (Self::MergeRecords { into: ours, .. }, Self::MergeRecords { into: theirs, .. }) => {
                ours.id == theirs.id
            }
            _ => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
                    && self.values().map(|values| values.1) == other.values().map(|values| values.1)
            }
        }
    }

    /// Gives each column that it names the id that `renamed` has for it, if any.
    pub(super) fn follow(&mut self, renamed: &BTreeMap<String, String>) {
        let follow = |id: &mut String| renamed.get(id).into_iter().for_each(|new| id.clone_from(new));
        let follow_all = |cells: &mut Cells| {
            cells.0.iter_mut().for_each(|(id, _)| follow(id));
            cells.0.sort_by(|a, b| a.0.cmp(&b.0));
        };
        match self {
            Self::Update { row, column, others, .. } => {
                follow_all(&mut row.key);
                follow_all(others);
                follow(column);
            }
            Self::InsertRow { row, cells } | Self::DeleteRow { row, cells } => {
                follow_all(&mut row.key);
                follow_all(cells);
            }
            Self::InsertColumn { after, .. } => after.iter_mut().for_each(follow),
            Self::DeleteColumn { column } | Self::RenameColumn { column, .. } => follow(column),
            Self::Override { .. } | Self::MergeRecords { .. } | Self::SplitRecord { .. } => {}
        }
    }

    /// A sentence, with names and values in backticks.
    pub fn description(&self) -> String {
        let key = quoted(&self.key().unwrap_or_default());
        match self {
            Self::Update { column, from, to, .. } if from == to => {
                format!("Keep {} in {} of {key}", quoted(&to.text), quoted(column))
            }
            Self::Update { column, from, to, .. } => {
                format!(
                    "Change {} of {key} from {} to {}",
                    quoted(column),
                    quoted(&from.text),
                    quoted(&to.text)
                )
            }
            Self::InsertRow { .. } => format!("Insert the row {key}"),
            Self::DeleteRow { .. } => format!("Delete the row {key}"),
            Self::InsertColumn { column, .. } => format!("Insert the column {}", quoted(column)),
            Self::DeleteColumn { column } => format!("Delete the column {}", quoted(column)),
            Self::RenameColumn { column, name } => {
                format!("Rename the column {} to {}", quoted(column), quoted(name))
            }
            Self::Override { attribute, to, .. } => {
                format!("Set {} of {key} to {}", quoted(attribute), quoted(to))
            }
            Self::MergeRecords { into, .. } => format!("Merge the record {key} into {}", quoted(&into.key)),
            Self::SplitRecord { dataset, .. } => format!("Split {} from the record {key}", quoted(dataset)),
        }
    }
}

pub(super) fn quoted(text: &str) -> String {
    if text.is_empty() { "an empty value".to_owned() } else { format!("`{}`", excerpt(text)) }
}

impl Value {
    pub fn meaning(&self) -> &str {
        self.means.as_deref().unwrap_or(&self.text)
    }

    /// Whether they are one value in two spellings. Letter case and punctuation count.
    pub fn agrees(&self, other: &Self) -> bool {
        let is_untyped = self.means.is_none() || other.means.is_none();
        let numbers = Plain::of(self.meaning()).zip(Plain::of(other.meaning()));
        self.meaning() == other.meaning()
            || (is_untyped && self.text == other.text)
            || numbers.is_some_and(|(ours, theirs)| ours.compare(theirs).is_eq())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), means: None }
    }
}

impl From<Written> for Value {
    fn from(written: Written) -> Self {
        match written {
            Written::Text(text) => Self { text, means: None },
            Written::Typed { text, means } => Self { text, means: Some(means) },
        }
    }
}

impl From<Value> for Written {
    fn from(Value { text, means }: Value) -> Self {
        match means {
            Some(means) => Self::Typed { text, means },
            None => Self::Text(text),
        }
    }
}

impl Cells {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(column, value)| (column.as_str(), value))
    }

    pub fn get(&self, column: &str) -> Option<&Value> {
        self.place(column).ok().map(|place| &self.0[place].1)
    }

    pub(super) fn set(&mut self, column: &str, value: Value) {
        match self.place(column) {
            Ok(place) => self.0[place].1 = value,
            Err(place) => self.0.insert(place, (column.to_owned(), value)),
        }
    }

    pub(super) fn columns(&self) -> Vec<&str> {
        self.iter().map(|(column, _)| column).collect()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.iter().all(|(_, value)| value.meaning().is_empty())
    }

    fn place(&self, column: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(id, _)| id.as_str().cmp(column))
    }
}

impl FromIterator<(String, Value)> for Cells {
    fn from_iter<I: IntoIterator<Item = (String, Value)>>(cells: I) -> Self {
        Self(cells.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect())
    }
}

impl Serialize for Cells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(BTreeMap::deserialize(deserializer)?.into_iter().collect()))
    }
}

impl RowRef {
    pub fn label(&self) -> String {
        self.key.iter().map(|(_, value)| &value.text).filter(|text| !text.is_empty()).join(", ")
    }

    /// Equal for references to one row, however their files spelled it.
    pub(super) fn identity(&self) -> (Vec<&str>, Option<u32>) {
        (self.key.iter().map(|(_, value)| value.meaning()).collect(), self.copy)
    }
}
