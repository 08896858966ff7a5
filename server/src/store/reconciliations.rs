//! Reconciliations: two sides, the rules and decisions, and what the last run came to.
//!
//! The pairs themselves are not stored. They are a function of the `Inputs`.

use converge_engine::Settings;
use converge_engine::master::DatasetRecipe;
use converge_engine::reconcile::{Baseline, BaselineKey, Report, Rules};
use serde::{Deserialize, Serialize};

use super::documents::id;
use super::named::{Body, Named};
use super::{FileId, JobId, RECONCILIATIONS, StoredDataset, StoredFile};

id!(ReconciliationId, "reconciliation");

pub type ReconciliationDocument = Named<ReconciliationBody>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReconciliationBody {
    pub sides: [Option<StoredSide>; 2],
    /// As a person chose it.
    pub key: Option<BaselineKey>,
    pub baseline: Option<Baseline>,
    /// Of the last run that succeeded, which may have had other sides.
    pub inputs: Option<Inputs>,
    pub report: Option<Report>,
    /// Whether a person gave the rules.
    pub has_own_rules: bool,
    /// One for each pair of versions, oldest first.
    pub runs: Vec<Run>,
    /// The last jobs that changed it, so that one which runs twice does so once.
    pub jobs: Vec<JobId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSide {
    /// Its uploads, or a copy of an entity's dataset.
    pub dataset: StoredDataset,
    /// For an entity's dataset: how that is typed.
    pub accepted: Option<(DatasetRecipe, Settings)>,
    pub rows: u64,
    /// Each one's id and name.
    pub columns: Vec<(String, String)>,
    /// JSON.
    pub outline: StoredFile,
    /// By the columns of their keys.
    pub sketches: Vec<(Vec<String>, StoredFile)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inputs {
    pub sides: [StoredSide; 2],
    pub rules: Rules,
    /// JSON, as `converge reconcile --decisions` writes it.
    pub decisions: StoredFile,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub finished: chrono::DateTime<chrono::Utc>,
    pub files: [String; 2],
    pub pairs: u64,
    pub breaks: u64,
    pub unmatched: [u64; 2],
}

impl Body for ReconciliationBody {
    type Id = ReconciliationId;
    const COLLECTION: &str = RECONCILIATIONS;
    const WHAT: &str = "reconciliation";

    fn files(&self) -> Vec<FileId> {
        let sides = self.sides.iter().flatten().chain(self.inputs.iter().flat_map(|inputs| &inputs.sides));
        sides
            .flat_map(StoredSide::files)
            .chain(self.inputs.as_ref().map(|inputs| inputs.decisions.id))
            .collect()
    }
}

impl StoredSide {
    fn files(&self) -> impl Iterator<Item = FileId> {
        self.dataset.files().chain(self.sketches.iter().map(|sketch| sketch.1.id)).chain([self.outline.id])
    }

    /// Equal only for sides with equal rows.
    pub fn identity(&self) -> String {
        let StoredDataset { latest, edits, .. } = &self.dataset;
        let columns = self.accepted.as_ref().map(|(entry, settings)| (&entry.columns, settings));
        format!(
            "{:?}",
            (latest.file, &latest.reading, &latest.adds_by, self.dataset.number(), edits, columns)
        )
    }
}
