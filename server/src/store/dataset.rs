//! A stored dataset: its versions, and where its edits are.

use std::collections::BTreeMap;

use converge_engine::edits::Demands;
use converge_engine::merge::ColumnChoice;
use converge_engine::read::ReadOptions;
use converge_engine::versions::{Delta, Overlap, Series};
use serde::{Deserialize, Serialize};

use super::{DatasetId, FileId, StoredFile};
use crate::error::{Error, Result};

/// Its rows are a function of this alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredDataset {
    pub id: DatasetId,
    pub description: String,
    #[serde(flatten)]
    pub latest: StoredVersion,
    /// Oldest first.
    #[serde(default)]
    pub earlier: Vec<StoredVersion>,
    /// There is none until a second version or a person says.
    #[serde(default)]
    pub series: Option<Series>,
    /// JSON, as `converge edits` writes it.
    #[serde(default)]
    pub edits: Option<StoredFile>,
    /// What its edits had to respect when they were last applied.
    #[serde(default)]
    pub demands: Demands,
    /// What was decided about columns that it has lost, for when they return.
    #[serde(default)]
    pub retired: BTreeMap<String, ColumnChoice>,
}

/// One exported file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredVersion {
    /// The uploaded bytes, unchanged.
    pub file: StoredFile,
    pub file_name: String,
    /// Where it lay among the files of a survey, if it came from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Of the bytes, to know the same file again.
    pub digest: String,
    pub reading: ReadOptions,
    pub uploaded: chrono::DateTime<chrono::Utc>,
    /// For each column that the feed has renamed: its id in this file, and the one that it keeps.
    #[serde(default)]
    pub aliases: Vec<(String, String)>,
    /// If it is a batch: the key by which its rows replace those of the versions before.
    #[serde(default)]
    pub adds_by: Option<Vec<String>>,
    /// The number of the earlier version that it brings back.
    #[serde(default)]
    pub restores: Option<u32>,
    /// Against the version before.
    #[serde(default)]
    pub delta: Option<Delta>,
}

/// What a person has said about a new version.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Terms {
    pub series: Option<Series>,
    /// Confirms the loss of many rows, or of a column.
    pub allow_loss: bool,
}

impl StoredVersion {
    pub fn new(file: StoredFile, file_name: String, digest: String, reading: ReadOptions) -> Self {
        let (uploaded, (path, aliases, adds_by, restores, delta)) = (chrono::Utc::now(), Default::default());
        Self { file, file_name, path, digest, reading, uploaded, aliases, adds_by, restores, delta }
    }
}

impl StoredDataset {
    pub fn new(latest: StoredVersion, description: String) -> Self {
        let (earlier, series, edits, demands, retired) = Default::default();
        Self { id: DatasetId::fresh(), description, latest, earlier, series, edits, demands, retired }
    }

    /// Oldest first.
    pub fn versions(&self) -> impl DoubleEndedIterator<Item = &StoredVersion> {
        self.earlier.iter().chain([&self.latest])
    }

    /// That of the latest version. They count from 1.
    pub fn number(&self) -> u32 {
        self.earlier.len() as u32 + 1
    }

    pub fn version(&self, number: u32) -> Result<&StoredVersion> {
        let found = number.checked_sub(1).and_then(|position| self.versions().nth(position as usize));
        found.ok_or_else(|| Error::not_found("version of the dataset", number))
    }

    /// The numbers of the versions whose rows it had as of one of them, oldest first.
    pub fn layers(&self, mut number: u32) -> Vec<u32> {
        let (mut layers, mut is_repeated) = (Vec::new(), false);
        while let Ok(version) = self.version(number) {
            layers.extend((!is_repeated).then_some(number));
            is_repeated = version.restores.is_some()
                || version.delta.as_ref().is_some_and(|delta| delta.overlap == Overlap::Identical);
            number = version.restores.unwrap_or(if version.adds_by.is_some() { number - 1 } else { 0 });
        }
        layers.reverse();
        layers
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.versions().map(|version| version.file).chain(self.edits).map(|file| file.id)
    }

    /// Whether both have the same rows, for the same reasons.
    pub fn has_data_of(&self, other: &Self) -> bool {
        (self.number(), self.edits, &self.latest.adds_by)
            == (other.number(), other.edits, &other.latest.adds_by)
    }
}
