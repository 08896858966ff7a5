//! Surveys: a set of files, and what was last found in them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::documents::id;
use super::named::{Body, Named};
use super::{EntityId, FileId, SURVEYS, StoredFile};

id!(SurveyId, "survey");

pub type SurveyDocument = Named<SurveyBody>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SurveyBody {
    /// By path.
    pub files: BTreeMap<String, SurveyFile>,
    /// Rises with every change to those.
    pub files_revision: u32,
    pub findings: Option<StoredFindings>,
    /// The entities that it has been adopted into, each with the name that the survey had for it.
    pub adopted: Vec<(String, EntityId)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SurveyFile {
    Stored {
        file: StoredFile,
        digest: String,
    },
    /// With the cause.
    Unopened(String),
    /// Its ending says that it is no table, so it is not kept.
    PassedOver,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredFindings {
    /// JSON, as `converge survey` writes it.
    pub file: StoredFile,
    pub files_revision: u32,
    pub finished: chrono::DateTime<chrono::Utc>,
    pub summary: String,
}

impl Body for SurveyBody {
    type Id = SurveyId;
    const COLLECTION: &str = SURVEYS;
    const WHAT: &str = "survey";

    fn files(&self) -> Vec<FileId> {
        let stored = self.stored().map(|(_, file, _)| file).chain(self.findings.as_ref().map(|it| it.file));
        stored.map(|file| file.id).collect()
    }
}

impl SurveyBody {
    /// The path, file and digest of each that is stored.
    pub fn stored(&self) -> impl Iterator<Item = (&String, StoredFile, &String)> {
        self.files.iter().filter_map(|(path, file)| match file {
            SurveyFile::Stored { file, digest } => Some((path, *file, digest)),
            _ => None,
        })
    }

    pub fn is_stale(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.files_revision != self.files_revision)
    }
}
