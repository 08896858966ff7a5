//! What the packed parts of masters and drafts hold.

use converge_engine::master::{AttributeId, MappingKind, Recipe};
use converge_engine::merge::{Choices, DatasetReport, MergeReport, Problem, SourceReport};
use converge_engine::values::{BaseType, Extent};
use converge_engine::versions::{Delta, Series};
use serde::{Deserialize, Serialize};

use super::{DatasetId, FileId, MasterCounts, StoredDataset, StoredFile, StoredVersion, Terms};
use crate::error::{Error, Result};

/// One master: its recipe, and the files that it was made from and into.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub recipe: Recipe,
    pub report: MergeReport,
    /// In the order of the recipe's.
    pub datasets: Vec<StoredDataset>,
    /// Names that attributes had before, and still answer to. Newest last.
    pub former_names: Vec<(String, AttributeId)>,
    /// One file per attribute, in the master's order, so that a change rewrites only those it touches.
    pub attributes: Vec<StoredSheet>,
    /// The ids, winners and conflicts, and each dataset's links, details and lookups.
    pub tables: Vec<StoredSheet>,
}

/// A Parquet file that holds cells as the text that users see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSheet {
    pub name: String,
    pub subject: Option<String>,
    pub rows: usize,
    pub fields: Vec<StoredField>,
    pub file: StoredFile,
    /// Of the content, so that an unchanged sheet keeps its file.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredField {
    pub name: String,
    pub base: BaseType,
    pub extent: Extent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DraftBody {
    pub dataset: StoredDataset,
    /// If it changes a dataset that was accepted before: that dataset and its decisions, as the draft began.
    pub started_from: Option<(StoredDataset, Choices)>,
    pub choices: Choices,
    /// If the file is that dataset's next version.
    #[serde(default)]
    pub terms: Option<Terms>,
    /// Why it waits, where its analysis cannot show that.
    #[serde(default)]
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Analysis {
    /// Of the master that it was made against.
    pub version: u32,
    pub outcome: Result<(DatasetReport, Effect)>,
}

/// What accepting a draft would do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Effect {
    /// Before and after.
    pub records: (u64, u64),
    pub conflicts: (u64, u64),
    pub attributes_added: Vec<String>,
    pub attributes_removed: Vec<String>,
    pub grain: String,
    pub coarser_key: Option<String>,
    pub problems: Vec<Problem>,
    /// For a dataset's next version: its number, what it is to those before, and how it differs.
    #[serde(default)]
    pub version: Option<(u32, Series, Delta)>,
}

impl DraftBody {
    pub fn new(dataset: StoredDataset) -> Self {
        Self { dataset, started_from: None, choices: Choices::default(), terms: None, note: None }
    }

    /// A change to the dataset at a position.
    pub fn reopening(base: &Manifest, position: usize) -> Self {
        let (dataset, choices) = (&base.datasets[position], Choices::of(&base.recipe.datasets[position]));
        Self { started_from: Some((dataset.clone(), choices.clone())), choices, ..Self::new(dataset.clone()) }
    }

    /// That dataset's next version.
    pub fn following(base: &Manifest, position: usize, version: StoredVersion, terms: Terms) -> Self {
        let old = &base.datasets[position];
        let dataset = StoredDataset { id: old.id, ..StoredDataset::new(version, old.description.clone()) };
        Self { dataset, terms: Some(terms), ..Self::reopening(base, position) }
    }

    pub fn is_change(&self) -> bool {
        self.started_from.is_some()
    }
}

impl Manifest {
    pub fn counts(&self) -> MasterCounts {
        MasterCounts {
            datasets: self.datasets.len() as u64,
            records: self.report.records,
            conflicts: self.report.conflicts,
        }
    }

    pub fn files(&self) -> Vec<FileId> {
        let sheets = self.attributes.iter().chain(&self.tables).map(|sheet| sheet.file.id);
        self.datasets.iter().flat_map(StoredDataset::files).chain(sheets).collect()
    }

    /// The position of the attribute that has this name, or else had it.
    pub fn attribute(&self, name: &str) -> Result<usize> {
        let former = self.former_names.iter().rev().filter(|(former, _)| former == name);
        let named = self.report.attributes.iter().position(|attribute| attribute.name == name);
        named
            .or_else(|| former.map(|(_, id)| id.0.as_str()).chain([name]).find_map(|id| self.with_id(id)))
            .ok_or_else(|| Error::not_found("attribute", name))
    }

    /// The position of the attribute with this id.
    pub fn with_id(&self, id: &str) -> Option<usize> {
        self.report.attributes.iter().position(|attribute| attribute.id.0 == id)
    }

    pub fn attribute_id(&self, name: &str) -> Result<AttributeId> {
        Ok(self.report.attributes[self.attribute(name)?].id.clone())
    }

    /// The positions of the attributes that tell records apart.
    pub fn key(&self) -> Result<Vec<usize>> {
        let position =
            |id: &AttributeId| self.with_id(&id.0).ok_or_else(|| Error::not_found("attribute", id));
        self.report.key.iter().map(position).collect()
    }

    pub fn dataset(&self, id: DatasetId) -> Result<usize> {
        self.datasets
            .iter()
            .position(|dataset| dataset.id == id)
            .ok_or_else(|| Error::not_found("dataset", id))
    }

    pub fn dataset_named(&self, name: &str) -> Result<usize> {
        self.recipe
            .datasets
            .iter()
            .position(|entry| entry.name == name)
            .ok_or_else(|| Error::not_found("dataset", name))
    }

    /// How the column that gives an attribute values is mapped.
    pub fn mapping_of(&self, source: &SourceReport) -> Option<MappingKind> {
        let columns = &self.recipe.datasets[self.dataset_named(&source.dataset).ok()?].columns;
        Some(columns.iter().find(|column| column.id == source.column_id)?.mapping.kind)
    }

    /// The mapping of every column of every dataset.
    pub fn mappings(&self) -> impl Iterator<Item = MappingKind> {
        self.recipe.datasets.iter().flat_map(|entry| &entry.columns).map(|column| column.mapping.kind)
    }

    /// How many columns repeat what others hold. The first to fill an attribute that a person created repeats nothing.
    pub fn redundant_columns(&self) -> usize {
        let repeats = |kind: &MappingKind| {
            matches!(kind, MappingKind::Same | MappingKind::Composite | MappingKind::Determined)
        };
        let created =
            self.recipe.attributes.iter().zip(&self.report.attributes).filter(|(entry, _)| entry.keep);
        let founders = created.filter_map(|(_, attribute)| self.mapping_of(attribute.sources.first()?));
        self.mappings().filter(repeats).count().saturating_sub(founders.filter(repeats).count())
    }

    /// A table by the start of its name, such as `details`, and by what it is about.
    pub fn table(&self, kind: &str, subject: Option<&str>) -> Option<&StoredSheet> {
        self.tables.iter().find(|sheet| sheet.name.starts_with(kind) && sheet.subject.as_deref() == subject)
    }
}
