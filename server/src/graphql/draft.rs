//! A draft: a file, or a change to a dataset, that a person is reviewing.

use std::sync::Arc;
use std::time::Duration;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};

use super::analysis::Analysis;
use super::choices::Choices;
use super::dataset::UploadedFile;
use super::entity::Entity;
use super::enums::ProblemKind;
use super::job::{Job, patience};
use super::page::{Page, Window};
use super::preview::ColumnPreview;
use super::row::Row;
use super::version::NextVersion;
use super::view::Asked;
use super::{app, cost, loaders};
use crate::error::{Error, Result, in_api_words};
use crate::limits::{DEFAULT_PAGE, PASS_COST, PLAN_COST};
use crate::services::Address;
use crate::store::{DraftDocument, EntityDocument};

pub struct Draft(pub DraftDocument);

/// Where a draft's analysis stands.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum DraftStatus {
    /// Its latest choices are being analysed.
    Analysing,
    /// `proposal` and `effect` reflect its latest choices.
    Ready,
    /// `error` says why there is no proposal. Any `changeDraft` tries again.
    Failed,
}

impl Draft {
    async fn entity_document(&self, context: &Context<'_>) -> Result<Arc<EntityDocument>> {
        loaders::entity(context, self.0.entity)
            .await?
            .ok_or_else(|| Error::not_found("entity", self.0.entity))
    }

    async fn failure(&self, context: &Context<'_>) -> Result<Option<Error>> {
        match &self.0.analysis {
            Some(analysis) => Ok(analysis.0.outcome.as_ref().err().cloned()),
            None => Ok(app(context).analysis_job(&self.0).await?.and_then(|job| job.error)),
        }
    }
}

/// A file, or a change to a dataset, that is not in the master yet.
#[Object]
impl Draft {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Its entity, as it is now.
    async fn entity(&self, context: &Context<'_>) -> Result<Entity> {
        self.entity_document(context).await.map(Entity::current)
    }

    /// What a person has set, as against what is proposed.
    async fn choices(&self, context: &Context<'_>) -> Result<Choices> {
        let entity = self.entity_document(context).await?;
        Choices::of(&self.0.body.0, loaders::snapshot(context, &entity, entity.version).await?.manifest())
    }

    /// The id that the dataset has, or will have once it is accepted.
    async fn dataset_id(&self) -> ID {
        self.0.body.0.dataset.id.into()
    }

    /// Whether it changes a dataset that was accepted before.
    async fn is_change(&self) -> bool {
        self.0.body.0.is_change()
    }

    /// Whether its file is the next version of a dataset, which waits because something needs review.
    async fn is_version(&self) -> bool {
        self.0.body.0.terms.is_some()
    }

    /// If it is: how it differs from the latest, and how it would be taken in. Null unless it is READY.
    async fn next_version(&self) -> Option<NextVersion> {
        let (number, series, delta) = self.0.outcome()?.1.version.clone()?;
        Some(NextVersion {
            number,
            series: series.into(),
            allow_loss: self.0.body.0.terms?.allow_loss,
            delta: delta.into(),
        })
    }

    #[graphql(flatten)]
    async fn file(&self) -> UploadedFile {
        (&self.0.body.0.dataset).into()
    }

    /// Why a person should look at it before it is accepted. Null if nothing is in doubt, or none is known yet.
    async fn doubt(&self) -> Option<String> {
        let found = self.0.outcome().and_then(|(report, effect)| {
            effect.problems.first().map(|problem| &problem.message).or(report.doubt.as_ref())
        });
        self.0.body.0.note.as_ref().or(found).map(|doubt| in_api_words(doubt))
    }

    /// Where its analysis stands.
    async fn status(&self, context: &Context<'_>) -> Result<DraftStatus> {
        Ok(match (self.0.outcome(), self.failure(context).await?) {
            (Some(_), _) => DraftStatus::Ready,
            (None, Some(_)) => DraftStatus::Failed,
            (None, None) => DraftStatus::Analysing,
        })
    }

    /// Why the analysis failed, if it did.
    async fn error(&self, context: &Context<'_>) -> Result<Option<Error>> {
        self.failure(context).await
    }

    /// The job of its latest analysis. Null if that ended more than seven days ago.
    async fn job(&self, context: &Context<'_>) -> Result<Option<Job>> {
        Ok(app(context).analysis_job(&self.0).await?.map(Job))
    }

    /// Waits for the analysis, and gives the draft as it then is.
    async fn analysed(
        &self,
        context: &Context<'_>,
        #[graphql(default = 60, desc = "The most seconds to wait.")] timeout: u32,
    ) -> Result<Draft> {
        let (app, deadline) = (app(context), tokio::time::Instant::now() + patience(timeout)?);
        let mut draft = self.0.clone();
        // A new master or someone's change can start another analysis meanwhile.
        while draft.analysis.is_none() {
            let (job, left): (_, Duration) =
                (draft.job, deadline.saturating_duration_since(tokio::time::Instant::now()));
            app.analysis_job(&draft).await?;
            app.job_when(job, left, |job| job.state.is_final()).await?;
            draft = app.store.draft(draft.id).await?;
            if draft.job == job {
                break;
            }
        }
        Ok(Draft(draft))
    }

    /// The version of the master that it was analysed against.
    async fn base_version(&self) -> Option<u32> {
        self.0.analysis.as_ref().map(|analysis| analysis.0.version)
    }

    /// Whether a newer master has been published since. Accepting it proposes it again in any case, keeping its choices.
    async fn is_stale(&self, context: &Context<'_>) -> Result<bool> {
        let entity = loaders::entity(context, self.0.entity).await?;
        Ok(self
            .0
            .analysis
            .as_ref()
            .zip(entity)
            .is_some_and(|(analysis, entity)| analysis.0.version != entity.version))
    }

    /// Its key, join and mappings, with a person's choices in them. Null unless it is READY.
    async fn proposal(&self) -> Option<Analysis<'_>> {
        self.0.outcome().map(|(report, _)| Analysis(report))
    }

    /// What accepting it would do. Null unless it is READY.
    async fn effect(&self) -> Option<Effect> {
        let (report, effect) = self.0.outcome()?.clone();
        let problem = |problem: converge_engine::merge::Problem| Problem {
            kind: problem.kind.into(),
            column: problem.column,
            rows: problem.rows,
            message: problem.message,
        };
        Some(Effect {
            records_before: effect.records.0,
            records_after: effect.records.1,
            records_added: report.new_records,
            rows_matched: report.join.map_or(0, |join| join.matched_rows),
            conflicts_before: effect.conflicts.0,
            conflicts_after: effect.conflicts.1,
            attributes_added: effect.attributes_added,
            attributes_removed: effect.attributes_removed,
            grain: effect.grain,
            coarser_key: effect.coarser_key,
            problems: effect.problems.into_iter().map(problem).collect(),
        })
    }

    /// A few values and a distribution for each column, in the file's order. Empty unless it is READY.
    #[graphql(complexity = "PASS_COST + cost(100, child_complexity)")]
    async fn previews(&self, context: &Context<'_>) -> Result<Vec<ColumnPreview>> {
        Ok(app(context).previews(&self.0).await?.into_iter().map(Into::into).collect())
    }

    /// Every row that speaks against a column's mapping, in the file's order, as `row`, `key`, `value` and `expected`.
    /// A row is listed once for each record that it fills and each section that differs. Empty unless it is READY.
    #[graphql(complexity = "PLAN_COST + cost(first, child_complexity)")]
    async fn disagreements(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The column's id.")] column: String,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Row>> {
        let window = Window::new(("disagreements", self.0.job, &column), 0, first, after, offset)?;
        let table = app(context).disagreements(&self.0, column).await?;
        Row::page(context, table, &Asked::default(), &window).await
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
        let window = Window::new(
            (self.0.id, &self.0.body.0.dataset.latest.reading, &search),
            0,
            first,
            after,
            offset,
        )?;
        Row::page(
            context,
            app(context).open(Address::Draft(self.0.id)).await?,
            &Asked { search, ..Asked::default() },
            &window,
        )
        .await
    }
}

/// What accepting a draft would do to the master.
#[derive(SimpleObject)]
pub struct Effect {
    /// How many records there are now.
    records_before: u64,
    /// How many there would be.
    records_after: u64,
    /// How many this dataset's rows would found.
    records_added: u64,
    /// How many of its rows would find a record.
    rows_matched: u64,
    /// How many cells lose to a different value now.
    conflicts_before: u64,
    /// How many would.
    conflicts_after: u64,
    /// The names of the attributes that would be new.
    attributes_added: Vec<String>,
    /// The names of those that nothing would fill any more.
    attributes_removed: Vec<String>,
    /// What a record would be, such as "One record per `TradeId`".
    grain: String,
    /// For the first dataset: the id of a column that, as its key under the shape MANY_TO_ONE, would give fewer records.
    coarser_key: Option<String>,
    /// Choices that the data does not bear out. The draft cannot be accepted while there are any.
    problems: Vec<Problem>,
}

/// A choice that the data does not bear out.
#[derive(SimpleObject)]
pub struct Problem {
    /// The kind.
    kind: ProblemKind,
    /// The column's id, if it concerns one.
    column: Option<String>,
    /// How many rows offend, where that was counted.
    rows: Option<u64>,
    /// The first of them, and the way out.
    message: String,
}
