//! An accepted dataset.

use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, NaiveDate, Utc};

use super::analysis::Analysis;
use super::edit::EditCounts;
use super::entity::Entity;
use super::page::{Page, Window};
use super::row::Row;
use super::version::{DatasetVersion, Series, VersionComparison};
use super::view::{Asked, Filter, Sort};
use super::working::WorkingRow;
use super::{app, cost, light_cost, loaders};
use crate::error::Result;
use crate::limits::{DEFAULT_PAGE, PASS_COST, PLAN_COST};
use crate::services::{Part, Snapshot};
use crate::store::StoredDataset;

#[derive(Clone)]
pub struct Dataset {
    pub snapshot: Snapshot,
    pub position: usize,
}

impl Dataset {
    pub(super) fn download_path(&self) -> String {
        format!("/download/{}/{}/{}", self.snapshot.entity.id, self.snapshot.version(), self.stored().id)
    }

    fn at(&self, number: u32) -> DatasetVersion {
        DatasetVersion { dataset: self.clone(), number }
    }

    pub(super) fn stored(&self) -> &StoredDataset {
        &self.snapshot.manifest().datasets[self.position]
    }

    pub(super) async fn table(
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

    /// A path on this server that downloads its latest version's bytes, unchanged.
    async fn download_url(&self) -> String {
        self.download_path()
    }

    /// Whether a new version replaces the last or adds to it. Null until a second version or a person says.
    async fn series(&self) -> Option<Series> {
        self.stored().series.map(Into::into)
    }

    /// Its exported files, newest first.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn versions(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<DatasetVersion>> {
        let latest = self.stored().number();
        Ok(Window::new(("versions", self.stored().id, latest), 0, first, after, offset)?
            .of(latest as usize, |place| self.at(latest - place as u32)))
    }

    /// One of them, by default the latest. Null if there is none with the number.
    async fn version(&self, number: Option<u32>) -> Option<DatasetVersion> {
        number
            .or(Some(self.stored().number()))
            .filter(|&number| self.stored().version(number).is_ok())
            .map(|number| self.at(number))
    }

    /// Compares two of them, by their numbers.
    #[graphql(complexity = "PLAN_COST + child_complexity")]
    async fn compare_versions(&self, from: u32, to: u32) -> VersionComparison {
        VersionComparison { dataset: self.clone(), numbers: [from, to] }
    }

    /// How many of its edits are in each state. The entity lists them.
    async fn edit_counts(&self) -> EditCounts {
        EditCounts(self.snapshot.manifest().report.datasets[self.position].edits)
    }

    /// Whether all its edits apply whenever their keys match.
    async fn pins_edits(&self, context: &Context<'_>) -> Result<bool> {
        Ok(app(context).read_edits(self.stored()).await?.pinned)
    }

    /// Its rows as they are merged: after its batches, rules and edits. Their export is the working copy.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn working_rows(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
        #[graphql(default, desc = "Only the rows that an edit inserted or changed.")] edited: bool,
    ) -> Result<Page<WorkingRow>> {
        let (id, asked) = (self.stored().id, Asked { search, ..Asked::default() });
        let window =
            Window::new(("working", id, edited, &asked), self.snapshot.version(), first, after, offset)?;
        let snapshot = loaders::snapshot(context, &self.snapshot.entity, window.version).await?;
        WorkingRow::page(context, snapshot, id, edited, &asked, &window).await
    }

    #[graphql(flatten)]
    async fn file(&self) -> UploadedFile {
        self.stored().into()
    }

    #[graphql(flatten)]
    async fn analysis(&self) -> Analysis<'_> {
        Analysis(&self.snapshot.manifest().report.datasets[self.position])
    }

    /// The rows of its latest version, as they are written in the file.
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
            Window::new(
                ("rejects", self.stored().id, self.stored().latest.file, &self.stored().latest.reading),
                0,
                first,
                after,
                offset,
            )?,
        );
        let rejects = &app
            .read_version(&app.read_engine, &self.stored().latest, &self.snapshot.entity.settings.0)
            .await?
            .file
            .rejects;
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
            file_name: stored.latest.file_name.clone(),
            file_size: stored.latest.file.bytes as f64,
            description: stored.description.clone(),
            uploaded_at: stored.latest.uploaded,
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
