//! Surveys: a set of files, and what was last found in them.

use std::collections::BTreeMap;
use std::ops::Range;

use mongodb::bson::{DateTime, doc, to_bson};
use serde::{Deserialize, Serialize};

use super::documents::id;
use super::{EntityId, FORMAT, FileId, JobId, Packed, SURVEYS, Store, StoredFile};
use crate::error::{Error, Result};

id!(SurveyId, "survey");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SurveyDocument {
    #[serde(rename = "_id")]
    pub id: SurveyId,
    pub format: i32,
    pub name: String,
    /// The name in lower case, which is unique.
    pub name_key: String,
    pub created: DateTime,
    /// Rises with every change to `body`.
    pub revision: u32,
    pub files: Vec<FileId>,
    pub body: Packed<SurveyBody>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SurveyBody {
    /// By path.
    pub files: BTreeMap<String, SurveyFile>,
    /// Rises with every change to those.
    pub files_revision: u32,
    pub findings: Option<StoredFindings>,
    /// Its newest job.
    pub job: Option<JobId>,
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

impl SurveyId {
    /// Its jobs run in order, as an entity's do.
    pub fn queue(self) -> EntityId {
        EntityId(self.0)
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

impl Store {
    pub async fn create_survey(&self, name: String) -> Result<SurveyDocument> {
        let (id, created, name_key) = (SurveyId::fresh(), DateTime::now(), name.to_lowercase());
        let (revision, files, body) = Default::default();
        let survey = SurveyDocument { id, format: FORMAT, name, name_key, created, revision, files, body };
        self.insert(SURVEYS, survey.clone()).await.map(|()| survey)
    }

    pub async fn survey(&self, id: SurveyId) -> Result<SurveyDocument> {
        self.find_one(SURVEYS, doc! { "_id": id }).await?.ok_or_else(|| Error::not_found("survey", id))
    }

    pub async fn survey_named(&self, name: &str) -> Result<Option<SurveyDocument>> {
        self.find_one(SURVEYS, doc! { "name_key": name.trim().to_lowercase() }).await
    }

    /// Newest first.
    pub async fn surveys(&self, span: Range<usize>) -> Result<(Vec<SurveyDocument>, usize)> {
        self.page(SURVEYS, doc! {}, doc! { "_id": -1 }, span).await
    }

    /// `change` is applied again if someone else changes the survey meanwhile, so neither's is lost.
    pub async fn change_survey(
        &self,
        id: SurveyId,
        change: impl Fn(&mut SurveyBody) -> Result<()>,
    ) -> Result<SurveyDocument> {
        loop {
            let SurveyDocument { revision, mut body, .. } = self.survey(id).await?;
            change(&mut body.0)?;
            let files =
                body.0.stored().map(|(_, file, _)| file).chain(body.0.findings.as_ref().map(|it| it.file));
            let files: Vec<FileId> = files.map(|file| file.id).collect();
            let update =
                doc! { "$set": { "body": to_bson(&body)?, "files": files }, "$inc": { "revision": 1 } };
            if let Some(survey) =
                self.update(SURVEYS, doc! { "_id": id, "revision": revision }, update).await?
            {
                return Ok(survey);
            }
        }
    }

    /// Its files are left to the collector, which keeps those that were adopted.
    pub async fn delete_survey(&self, id: SurveyId) -> Result<()> {
        match self.delete(SURVEYS, doc! { "_id": id }).await? {
            0 => Err(Error::not_found("survey", id)),
            _ => Ok(()),
        }
    }
}
