//! What a survey found, or the same of one merged entity, and its reports.

use std::io::Write;
use std::sync::Arc;

use askama::Template;
use converge_engine::survey::Survey;
use serde::Deserialize;
use tempfile::TempPath;

use super::{App, Snapshot, compute};
use crate::error::{Error, Result};
use crate::store::SurveyDocument;
use crate::survey_page::SurveyPage;

#[derive(Clone)]
pub struct Findings {
    pub survey: Arc<Survey>,
    pub title: String,
    /// The path on this server under which its reports are.
    pub address: String,
    /// Equal only for equal findings.
    pub identity: String,
}

/// A form in which findings are handed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, async_graphql::Enum)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    /// One self-contained page.
    #[default]
    Html,
    /// A workbook with a sheet for each list.
    Xlsx,
    /// What `converge survey --json` prints.
    Json,
}

impl App {
    /// There are none until it has run.
    pub async fn findings(&self, survey: &SurveyDocument) -> Result<Option<Findings>> {
        let Some(file) = survey.body.0.findings.as_ref().map(|findings| findings.file) else {
            return Ok(None);
        };
        let read = async {
            let path = self.store.fetch(file).await?;
            compute(&self.read_engine, move |_| Ok(serde_json::from_slice(&std::fs::read(path)?)?)).await
        };
        Ok(Some(Findings {
            survey: self.memos.findings.get(file.id, read).await?,
            title: format!("Survey of {}", survey.name),
            address: format!("/report/survey/{}", survey.id),
            identity: file.id.to_string(),
        }))
    }

    pub async fn redundancy(&self, snapshot: &Snapshot) -> Result<Findings> {
        let (entity, own) = (&snapshot.entity, snapshot.clone());
        let measure = async {
            let ground = self.groundwork(&self.job_engine, snapshot).await?;
            compute(&self.job_engine, move |engine| {
                Ok(engine.redundancy(&own.entity.name, &ground, &own.manifest().recipe)?)
            })
            .await
        };
        let key = (snapshot.master.as_ref().map(|master| master.id), entity.name.clone());
        let address = format!("/report/entity/{}/{}", entity.id, snapshot.version());
        Ok(Findings {
            survey: self.memos.redundancy.get(key, measure).await?,
            title: format!("Redundancy in {}", entity.name),
            identity: address.clone(),
            address,
        })
    }

    pub async fn write_report(&self, findings: Findings, format: ReportFormat) -> Result<TempPath> {
        let (mut file, path) = self.store.folder.temp_file()?.into_parts();
        compute(&self.job_engine, move |engine| {
            let Findings { survey, title, .. } = &findings;
            match format {
                ReportFormat::Xlsx => engine.write_workbook(&survey.sheets(engine.store())?, file, &path)?,
                ReportFormat::Json => file.write_all(&serde_json::to_vec(survey)?)?,
                ReportFormat::Html => file
                    .write_all(SurveyPage { title, survey }.render().map_err(Error::internal)?.as_bytes())?,
            }
            Ok(path)
        })
        .await
    }
}
