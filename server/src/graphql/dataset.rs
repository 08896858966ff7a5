//! An accepted dataset.

use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, NaiveDate, Utc};

use super::analysis::Analysis;
use super::entity::Entity;
use super::page::{Page, Window};
use super::row::Row;
use super::view::{Asked, Filter, Sort};
use super::{app, cost, loaders};
use crate::error::Result;
use crate::limits::{DEFAULT_PAGE, PASS_COST};
use crate::services::{Part, Snapshot};
use crate::store::StoredDataset;

pub struct Dataset {
    pub snapshot: Snapshot,
    pub position: usize,
}

impl Dataset {
    fn stored(&self) -> &StoredDataset {
        &self.snapshot.manifest().datasets[self.position]
    }

    async fn table(
        &self,
        context: &Context<'_>,
        part: Part,
        asked: Asked,
        (first, after, offset): (u32, Option<String>, u32),
    ) -> Result<Page<Row>> {
        let window = Window::new(
            (self.snapshot.entity.id, &part, &asked),
            self.snapshot.version(),
            first,
            after,
            offset,
        )?;
        let table = app(context)
            .part(&loaders::snapshot(context, &self.snapshot.entity, window.version).await?, part)
            .await?;
        Row::page(context, table, &asked, &window).await
    }
}

/// One feed of an entity.
#[Object]
impl Dataset {
    /// Its id.
    async fn id(&self) -> ID {
        self.stored().id.into()
    }

    /// Its entity, at the version of the master that it was read from.
    async fn entity(&self) -> Entity {
        Entity::current(self.snapshot.entity.clone()).at(self.snapshot.version())
    }

    /// Its file's name with no extension, made unique within the entity.
    async fn name(&self) -> &str {
        &self.snapshot.manifest().recipe.datasets[self.position].name
    }

    /// Its place in the merge order, from 1. The first decides what a record is.
    async fn position(&self) -> usize {
        self.position + 1
    }

    /// The date that its data is as of, for the rule MOST_RECENT.
    async fn as_of(&self) -> Option<NaiveDate> {
        self.snapshot.manifest().recipe.datasets[self.position].as_of
    }

    /// A path on this server that downloads the uploaded bytes, unchanged.
    async fn download_url(&self) -> String {
        format!("/download/{}/{}/{}", self.snapshot.entity.id, self.snapshot.version(), self.stored().id)
    }

    #[graphql(flatten)]
    async fn file(&self) -> UploadedFile {
        self.stored().into()
    }

    #[graphql(flatten)]
    async fn analysis(&self) -> Analysis<'_> {
        Analysis(&self.snapshot.manifest().report.datasets[self.position])
    }

    /// Its rows, as they are written in the file.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn rows(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
    ) -> Result<Page<Row>> {
        self.table(
            context,
            Part::Rows(self.stored().id),
            Asked { search, ..Asked::default() },
            (first, after, offset),
        )
        .await
    }

    /// Its rows that the master does not hold in full. The first columns are `record` and `row`.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn details(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
        #[graphql(default)] filter: Vec<Filter>,
        #[graphql(default)] sort: Vec<Sort>,
    ) -> Result<Page<Row>> {
        let part = Part::Details(self.snapshot.manifest().recipe.datasets[self.position].name.clone());
        self.table(context, part, Asked { search, filter, sort }, (first, after, offset)).await
    }

    /// The broken rows that `reading.setAsideBadRows` kept out.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn rejects(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Reject>> {
        let (app, window) = (
            app(context),
            Window::new(("rejects", self.stored().id, &self.stored().reading), 0, first, after, offset)?,
        );
        let rejects =
            &app.read(&app.read_engine, self.stored(), &self.snapshot.entity.settings.0).await?.file.rejects;
        Ok(window.of(rejects.len(), |position| {
            let converge_engine::read::Reject { line, cause, text } = rejects[position].clone();
            Reject { line, cause, text }
        }))
    }
}

/// What is known of a file without reading it.
#[derive(SimpleObject)]
pub struct UploadedFile {
    /// The name that it was uploaded under.
    file_name: String,
    /// Its size in bytes. It is a Float because an Int has only 32 bits.
    file_size: f64,
    /// What a person said of it.
    description: String,
    /// When it was uploaded.
    uploaded_at: DateTime<Utc>,
}

impl From<&StoredDataset> for UploadedFile {
    fn from(stored: &StoredDataset) -> Self {
        Self {
            file_name: stored.file_name.clone(),
            file_size: stored.file.bytes as f64,
            description: stored.description.clone(),
            uploaded_at: stored.uploaded,
        }
    }
}

/// A broken row that was set aside.
#[derive(SimpleObject)]
pub struct Reject {
    /// Its line, from 1.
    line: u64,
    /// What is wrong with it.
    cause: String,
    /// The row as it is in the file.
    text: String,
}
