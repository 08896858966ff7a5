//! A reconciliation, its sides and its runs.

use async_graphql::{Context, Enum, ID, Json, Object, SimpleObject};
use chrono::{DateTime, Utc};
use converge_engine::reconcile::Rules;

use super::baseline::Baseline;
use super::dataset::{Dataset, UploadedFile};
use super::inputs::checked_rules;
use super::job::Job;
use super::page::{Page, Window};
use super::query::found;
use super::reconciled::Outcome;
use super::{app, cost};
use crate::error::{Code, Result};
use crate::limits::{DEFAULT_PAGE, PLAN_COST};
use crate::store::{Inputs, ReconciliationDocument, StoredSide, unstamp};

pub struct Reconciliation(pub ReconciliationDocument);

/// One of a reconciliation's two tables.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Side {
    /// The first.
    Left,
    /// The second.
    Right,
}

impl Reconciliation {
    fn side(&self, position: usize) -> Option<ReconciliationSide<'_>> {
        Some(ReconciliationSide { owner: &self.0, position, stored: self.0.body.0.sides[position].as_ref()? })
    }
}

/// The pairing of two tables' rows, which need share no key. Each change runs it again, as a job.
#[Object]
impl Reconciliation {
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

    /// Null until it is given.
    async fn left(&self) -> Option<ReconciliationSide<'_>> {
        self.side(0)
    }

    /// Null until it is given.
    async fn right(&self) -> Option<ReconciliationSide<'_>> {
        self.side(1)
    }

    /// It is there as soon as both sides are read, while their job is still pairing the rows.
    async fn baseline(&self) -> Option<Baseline> {
        Some(Baseline::new(self.0.body.0.baseline.clone()?, self.0.body.0.key.is_some()))
    }

    /// The rules of its result, as `converge reconcile` writes them to rules.json. Null until it has run.
    async fn rules(&self) -> Option<Json<Rules>> {
        self.0.body.0.inputs.as_ref().map(|inputs| Json(inputs.rules.clone()))
    }

    /// Whether a person gave the rules. If not, they were found.
    async fn has_own_rules(&self) -> bool {
        self.0.body.0.has_own_rules
    }

    /// What its last successful run came to. Null until there is one.
    async fn result(&self) -> Option<Outcome> {
        let body = &self.0.body.0;
        Some(Outcome::stored(self.0.id, body.inputs.clone()?, body.report.clone()?))
    }

    /// Whether its result is of earlier data: a side is new and has not run, or an entity's dataset has changed since.
    async fn is_stale(&self, context: &Context<'_>) -> Result<bool> {
        let (body, mut is_stale) = (&self.0.body.0, false);
        for (ran, now) in body.inputs.iter().flat_map(|inputs| &inputs.sides).zip(&body.sides) {
            is_stale |= now.as_ref().map(StoredSide::identity) != Some(ran.identity())
                || app(context).newer(Some(ran)).await?.is_some();
        }
        Ok(is_stale)
    }

    /// What other rules would give on all the rows, with the decisions so far. Nothing is stored.
    #[graphql(complexity = "PLAN_COST + child_complexity")]
    async fn preview(&self, context: &Context<'_>, rules: Json<Rules>) -> Result<Outcome> {
        let body = &self.0.body.0;
        let ([Some(left), Some(right)], Some(last)) = (body.sides.clone(), &body.inputs) else {
            return Err(Code::BadRequest.because("The reconciliation has not run yet"));
        };
        let inputs =
            Inputs { sides: [left, right], rules: checked_rules(rules.0)?, decisions: last.decisions };
        Ok(Outcome::previewed(inputs.clone(), app(context).reconciled(self.0.id, inputs).await?))
    }

    /// Its newest job. Null if there has been none in seven days.
    async fn job(&self, context: &Context<'_>) -> Result<Option<Job>> {
        let Some(id) = self.0.job else { return Ok(None) };
        Ok(found(app(context).store.job(id).await)?.map(Job))
    }

    /// The last result for each pair of versions, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn runs(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<ReconciliationRun>> {
        let runs = &self.0.body.0.runs;
        Ok(Window::new((self.0.id, runs.len()), 0, first, after, offset)?.of(runs.len(), |place| {
            let crate::store::Run { finished, files: [left_file, right_file], pairs, breaks, unmatched } =
                runs[runs.len() - 1 - place].clone();
            ReconciliationRun {
                finished_at: finished,
                left_file,
                right_file,
                pair_count: pairs,
                break_count: breaks,
                only_left_count: unmatched[0],
                only_right_count: unmatched[1],
            }
        }))
    }
}

pub struct ReconciliationSide<'a> {
    owner: &'a ReconciliationDocument,
    position: usize,
    stored: &'a StoredSide,
}

/// An uploaded file, or an entity's dataset with its edits.
#[Object]
impl ReconciliationSide<'_> {
    #[graphql(flatten)]
    async fn file(&self) -> UploadedFile {
        (&self.stored.dataset).into()
    }

    /// How many files it has had.
    async fn version(&self) -> u32 {
        self.stored.dataset.number()
    }

    /// A path on this server that downloads one of them unchanged, by default the latest.
    async fn download_url(&self, version: Option<u32>) -> String {
        format!(
            "/download/reconciliation/{}/{}/{}",
            self.owner.id,
            self.position,
            version.unwrap_or(self.stored.dataset.number())
        )
    }

    /// The entity's dataset that it is taken from. Null if it was uploaded, or that is removed.
    async fn dataset(&self, context: &Context<'_>) -> Result<Option<Dataset>> {
        Ok(found(app(context).locate(self.stored.dataset.id).await)?
            .map(|(snapshot, position)| Dataset { snapshot, position }))
    }

    /// How many rows it has.
    async fn row_count(&self) -> u64 {
        self.stored.rows
    }

    /// Its columns, in order.
    async fn columns(&self) -> Vec<SideColumn> {
        SideColumn::all(self.stored)
    }
}

/// A column of a side.
#[derive(SimpleObject)]
pub struct SideColumn {
    /// What rules and keys call it.
    id: String,
    /// What people call it.
    name: String,
}

impl SideColumn {
    pub fn all(side: &StoredSide) -> Vec<Self> {
        side.columns.iter().cloned().map(|(id, name)| Self { id, name }).collect()
    }
}

/// What one pair of versions came to.
#[derive(SimpleObject)]
pub struct ReconciliationRun {
    /// When they were last run.
    finished_at: DateTime<Utc>,
    /// The left file's name.
    left_file: String,
    /// The right one's.
    right_file: String,
    /// How many pairs there were.
    pair_count: u64,
    /// How many of them had a field that differs.
    break_count: u64,
    /// How many left rows were unmatched.
    only_left_count: u64,
    /// How many right ones.
    only_right_count: u64,
}
