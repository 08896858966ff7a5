//! All the decisions for one entity, as plain data that a person can read and edit.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Mapping, RecipeError, Shape};
use crate::edits::Edits;
use crate::profile::{ColumnType, Dataset, TypedColumn};
use crate::read::ReadOptions;
use crate::reconcile::Rules;
use crate::values::{DateOrder, DecimalMark};
use crate::versions::Series;
use crate::{Settings, json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Recipe {
    pub format_version: u32,
    /// They apply to files that the recipe does not cover.
    #[serde(default)]
    pub settings: Settings,
    /// Dataset names, the one whose values win first. Any others follow in merge order.
    #[serde(default)]
    pub priority: Vec<String>,
    /// In the master's order. Any others follow in the order in which they appear.
    #[serde(default)]
    pub attributes: Vec<AttributeRecipe>,
    /// In merge order.
    pub datasets: Vec<DatasetRecipe>,
    /// Values that people have set in the master, and records that they have merged and split.
    #[serde(default, skip_serializing_if = "Edits::is_empty")]
    pub edits: Edits,
}

/// What joins and mappings call an attribute. It stays when the attribute is renamed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttributeId(pub String);

impl fmt::Display for AttributeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AttributeRecipe {
    pub id: AttributeId,
    pub name: String,
    #[serde(default)]
    pub survivorship: Survivorship,
    /// Keeps it in the master while no column fills it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep: bool,
}

/// Which value an attribute takes where several datasets give one. Priority breaks every tie.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Survivorship {
    #[default]
    Priority,
    /// By `asOf`. A dataset with no such date is older than any with one, and newer than those before it.
    MostRecent,
    MostFrequent,
    Longest,
    /// Dataset names, the one that wins first.
    Order(Vec<String>),
}

impl Survivorship {
    /// The datasets that it names.
    pub fn datasets(&self) -> &[String] {
        if let Self::Order(names) = self { names } else { &[] }
    }

    pub fn description(&self) -> String {
        match self {
            Self::Priority => "by priority".to_owned(),
            Self::MostRecent => "most recent".to_owned(),
            Self::MostFrequent => "most frequent".to_owned(),
            Self::Longest => "longest".to_owned(),
            Self::Order(names) => names.join(", then "),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DatasetRecipe {
    pub name: String,
    /// The name of the file that it was made from, with no folder.
    pub file: String,
    #[serde(default)]
    pub reading: ReadOptions,
    #[serde(default)]
    pub as_of: Option<NaiveDate>,
    /// Column ids.
    #[serde(default)]
    pub key: Vec<String>,
    /// Whether keys may repeat, or be empty, where the key and the shape expect one row.
    #[serde(default)]
    pub repeated_keys: bool,
    /// With none, its rows become records of their own.
    #[serde(default)]
    pub join: Option<Join>,
    #[serde(default)]
    pub shape: Shape,
    pub columns: Vec<ColumnRecipe>,
    /// With BATCHES, every file that has its columns is part of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<Series>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edits: Option<EditsSource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "\"edits\" must be the path of an edits file, or what such a file holds")]
pub enum EditsSource {
    /// From the recipe's folder. Loading the recipe reads it.
    File(PathBuf),
    Inline(Arc<Edits>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Join {
    /// Column ids.
    #[serde(default)]
    pub columns: Vec<String>,
    #[serde(default)]
    pub attributes: Vec<AttributeId>,
    /// Forbids the looser key forms, which are otherwise used wherever they collide nowhere.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    /// In place of equal keys. Their left side names attributes by id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ColumnRecipe {
    /// Its header, or its position as in `#3` if it has none.
    pub id: String,
    /// The header that later exports have for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// What to call it, if not that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// What an enumeration's values are, if not text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<ColumnType>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    pub mapping: Mapping,
}

impl Join {
    /// Whether so many columns can be joined to so many attributes: pairwise, or one against several.
    pub fn fits(columns: usize, attributes: usize) -> bool {
        columns.min(attributes) == 1 || (columns == attributes && columns > 0)
    }
}

impl ColumnRecipe {
    /// The column as it was typed, mapped as NEW.
    pub fn of(column: &TypedColumn) -> Self {
        Self {
            id: column.id.clone(),
            header: None,
            name: None,
            kind: column.kind,
            base: Some(ColumnType::of(column.format.base))
                .filter(|&base| base != column.kind && base != ColumnType::String),
            decimal_mark: Some(column.format.decimal_mark).filter(|&mark| mark == DecimalMark::Comma),
            date_order: column.format.date_order,
            mapping: Mapping::default(),
        }
    }
}

impl DatasetRecipe {
    /// The dataset as it was read and typed, with no join and every column NEW.
    pub fn of(dataset: &Dataset) -> Self {
        Self {
            name: dataset.name.clone(),
            file: dataset.file.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            // Rows are set aside only where the caller has a place for them.
            reading: ReadOptions {
                header: Some(dataset.file.reading.header),
                set_aside_bad_rows: None,
                ..dataset.file.options.clone()
            },
            as_of: None,
            key: dataset.ids(dataset.key()),
            repeated_keys: dataset.keys.first().is_some_and(|key| !key.unique),
            join: None,
            shape: Shape::OneToOne,
            columns: dataset.columns.iter().map(ColumnRecipe::of).collect(),
            series: None,
            edits: None,
        }
    }

    /// The key by which a batch's rows replace earlier ones. A key that groups rows names none of them.
    pub fn batch_key(&self) -> &[String] {
        if self.groups_rows() { &[] } else { &self.key }
    }

    /// Whether its key is one that many rows share by design.
    pub fn groups_rows(&self) -> bool {
        self.shape.has_many_rows() && self.join.as_ref().is_none_or(|join| join.columns == self.key)
    }
}

impl Default for Recipe {
    fn default() -> Self {
        let (settings, priority, attributes, datasets, edits) = Default::default();
        Self { format_version: Self::FORMAT_VERSION, settings, priority, attributes, datasets, edits }
    }
}

impl Recipe {
    pub const FORMAT_VERSION: u32 = 1;

    /// All that it says of the master as a whole.
    pub fn without_datasets(&self) -> Self {
        Self {
            format_version: self.format_version,
            settings: self.settings.clone(),
            priority: self.priority.clone(),
            attributes: self.attributes.clone(),
            datasets: Vec::new(),
            edits: self.edits.clone(),
        }
    }

    pub fn load(path: &Path) -> crate::Result<Self> {
        let unreadable = |cause: String| RecipeError::Unreadable { path: path.to_owned(), cause };
        let mut recipe: Self = json::load(path, Self::FORMAT_VERSION).map_err(|fault| match fault {
            json::Fault::Version(found) => RecipeError::Version { path: path.to_owned(), found },
            json::Fault::Unreadable(cause) => unreadable(cause),
        })?;
        let mut faults = Vec::from_iter(recipe.edits.fault());
        for source in recipe.datasets.iter_mut().flat_map(|entry| &mut entry.edits) {
            match source {
                EditsSource::File(file) => {
                    *source = EditsSource::Inline(Arc::new(Edits::load(&path.with_file_name("").join(file))?))
                }
                EditsSource::Inline(edits) => faults.extend(edits.fault()),
            }
        }
        faults.pop().map_or(Ok(recipe), |fault| Err(unreadable(fault).into()))
    }
}
