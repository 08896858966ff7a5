//! A survey: its files, its findings, and a search of them.

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use itertools::Itertools;

use super::entity::Entity;
use super::findings::Findings;
use super::job::Job;
use super::page::{Page, Window};
use super::query::found;
use super::{app, cost, light_cost};
use crate::error::Result;
use crate::limits::{DEFAULT_PAGE, PLAN_COST};
use crate::store::{self, SurveyDocument, unstamp};

pub struct Survey(pub SurveyDocument);

/// Many files, and what they have in common.
#[Object]
impl Survey {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// When it was created.
    async fn created_at(&self) -> DateTime<Utc> {
        unstamp(self.0.created)
    }

    /// When it last ran to its end.
    async fn surveyed_at(&self) -> Option<DateTime<Utc>> {
        self.0.body.0.findings.as_ref().map(|findings| findings.finished)
    }

    /// What it then found, in two sentences.
    async fn summary(&self) -> Option<&str> {
        self.0.body.0.findings.as_ref().map(|findings| findings.summary.as_str())
    }

    /// Whether its files have changed since. It must then run again before it is adopted.
    async fn is_stale(&self) -> bool {
        self.0.body.0.is_stale()
    }

    /// Its newest job. Null if there has been none in seven days.
    async fn job(&self, context: &Context<'_>) -> Result<Option<Job>> {
        let Some(id) = self.0.job else { return Ok(None) };
        Ok(found(app(context).store.job(id).await)?.map(Job))
    }

    /// What its last run found. Null until one has ended.
    async fn findings(&self, context: &Context<'_>) -> Result<Option<Findings>> {
        Ok(app(context).findings(&self.0).await?.map(Findings))
    }

    /// Its files, by path.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn files(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<SurveyFile>> {
        let body = &self.0.body.0;
        let window = Window::new((self.0.id, body.files_revision), 0, first, after, offset)?;
        Ok(window.over(&body.files.iter().collect_vec(), |&(path, file)| {
            let (size, digest) = match file {
                store::SurveyFile::Stored { file, digest } => (Some(file.bytes as f64), Some(digest.clone())),
                _ => (None, None),
            };
            SurveyFile { path: path.clone(), size, digest }
        }))
    }

    /// The entities that it has been adopted into, and that still exist.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn adopted(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Entity>> {
        let ids = self.0.body.0.adopted.iter().map(|pair| pair.1).collect_vec();
        let entities = app(context).store.entities_by_id(&ids).await?;
        Ok(Window::new((self.0.id, "adopted"), 0, first, after, offset)?
            .over(&entities, |it| Entity::current(it.clone())))
    }

    /// Where an entity of the findings was last adopted to under that name. Null if it was not, or that is deleted.
    async fn adopted_as(&self, context: &Context<'_>, entity: String) -> Result<Option<Entity>> {
        let Some((_, id)) = self.0.body.0.adopted.iter().rfind(|pair| pair.0 == entity) else {
            return Ok(None);
        };
        Ok(super::loaders::entity(context, *id).await?.map(Entity::current))
    }

    /// The columns of all its files whose header contains the text, and then those that have it as a whole
    /// value, in any case or spelling of a number or date. Those with most rows come first.
    #[graphql(complexity = "PLAN_COST + cost(first, child_complexity)")]
    async fn search(
        &self,
        context: &Context<'_>,
        text: String,
        kind: Option<HitKind>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<SearchHit>> {
        let window =
            Window::new((self.0.id, self.0.body.0.files_revision, &text, kind), 0, first, after, offset)?;
        let hits = app(context).search_survey(&self.0, text).await?;
        let hits = hits.iter().filter(|hit| kind.is_none_or(|kind| kind == hit.kind.into())).collect_vec();
        Ok(window.over(&hits, |hit| SearchHit {
            kind: hit.kind.into(),
            file: hit.file.clone(),
            column: hit.column.clone(),
            row_count: hit.rows,
            first_row: hit.first_row,
        }))
    }
}

/// One of a survey's files.
#[derive(SimpleObject)]
pub struct SurveyFile {
    /// From the surveyed folder.
    path: String,
    /// In bytes. Null if it is not kept, because it is no table or could not be unpacked.
    size: Option<f64>,
    /// The XXH3-128 hash of its bytes in hex, by which a client can tell that it need not upload it again.
    digest: Option<String>,
}

/// Where a search found its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::survey::HitKind")]
pub enum HitKind {
    /// In a column's header.
    Column,
    /// In its cells.
    Value,
}

/// A column in which a search found its text.
#[derive(SimpleObject)]
pub struct SearchHit {
    /// Whether in the header or in the cells.
    kind: HitKind,
    /// The file's path.
    file: String,
    /// The column's name.
    column: String,
    /// The rows that have the value or, for a header, all rows.
    row_count: usize,
    /// The first row with the value, from 1.
    first_row: Option<usize>,
}
