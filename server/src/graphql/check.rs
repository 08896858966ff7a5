//! Saved connections and checks, and where their reads start.

use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};

use super::page::{Page, Window};
use super::query::{SqlResult, by_id_or_name, found};
use super::run::{MetricHistory, Run};
use super::{app, cost};
use crate::checks::{Definition, Schedule};
use crate::error::{Code, Result};
use crate::limits::{DEFAULT_PAGE, PASS_COST, PLAN_COST};
use crate::sources::Endpoint;
use crate::store::{CheckBody, CheckId, ConnectionBody, Named, RunState, unstamp};

pub struct SavedConnection(pub Named<ConnectionBody>);

/// A system and its login, kept under a name.
#[Object]
impl SavedConnection {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Where it is.
    async fn endpoint(&self) -> &Endpoint {
        &self.0.body.0.0
    }

    /// Whether a password is stored for it.
    async fn has_password(&self) -> bool {
        self.0.body.0.0.password.is_some()
    }
}

pub struct Check(pub Named<CheckBody>);

/// A saved comparison of a target with its source.
#[Object]
impl Check {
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

    /// What it compares.
    async fn definition(&self) -> &Definition {
        &self.0.body.0.definition
    }

    /// Null if it runs only when it is called.
    async fn schedule(&self) -> Option<&Schedule> {
        self.0.body.0.schedule.as_ref()
    }

    /// Its schedule in words.
    async fn schedule_words(&self) -> Option<String> {
        self.0.body.0.schedule.as_ref()?.words().ok()
    }

    /// When its schedule next starts a run.
    async fn next_run_at(&self) -> Option<DateTime<Utc>> {
        self.0.body.0.next[0]
    }

    /// When its schedule next captures the target.
    async fn next_target_at(&self) -> Option<DateTime<Utc>> {
        self.0.body.0.next[1]
    }

    /// Its runs, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn runs(
        &self,
        context: &Context<'_>,
        #[graphql(default, desc = "By default, in any state.")] states: Vec<RunState>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Run>> {
        runs(
            context,
            Some(self.0.id),
            &states,
            Window::new(("runs", self.0.id, &states), 0, first, after, offset)?,
        )
        .await
    }

    /// Each figure of its last 400 reports. Those that are an anomaly in the newest come first.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn history(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<MetricHistory>> {
        let window = Window::new(("history", self.0.id), 0, first, after, offset)?;
        MetricHistory::page(context, &self.0.id.to_string(), mongodb::bson::DateTime::now(), window).await
    }
}

async fn runs(
    context: &Context<'_>,
    check: Option<CheckId>,
    states: &[RunState],
    window: Window,
) -> Result<Page<Run>> {
    let (all, total) = app(context).store.runs(check, states, window.wanted()).await?;
    Ok(window.page(total, all.into_iter().map(Run)))
}

/// What a schedule means.
#[derive(SimpleObject)]
pub struct SchedulePreview {
    /// In words.
    words: String,
    /// The next five times that it starts a run.
    runs_at: Vec<DateTime<Utc>>,
}

#[derive(Default)]
pub struct CheckQuery;

#[Object]
impl CheckQuery {
    /// All saved connections, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn connections(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<SavedConnection>> {
        let window = Window::new("connections", 0, first, after, offset)?;
        let (all, total) = app(context).store.list(window.wanted()).await?;
        Ok(window.page(total, all.into_iter().map(SavedConnection)))
    }

    /// All saved checks, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn checks(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Check>> {
        let window = Window::new("checks", 0, first, after, offset)?;
        let (all, total) = app(context).store.list(window.wanted()).await?;
        Ok(window.page(total, all.into_iter().map(Check)))
    }

    /// One check, by its id or by its name in any case. Null if there is none.
    async fn check(
        &self,
        context: &Context<'_>,
        id: Option<ID>,
        name: Option<String>,
    ) -> Result<Option<Check>> {
        Ok(by_id_or_name(context, id, name).await?.map(Check))
    }

    /// The runs of all checks on all servers, newest first. `states: [QUEUED, RUNNING]` gives what is going on now.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn runs(
        &self,
        context: &Context<'_>,
        #[graphql(default, desc = "By default, in any state.")] states: Vec<RunState>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Run>> {
        runs(context, None, &states, Window::new(("runs", &states), 0, first, after, offset)?).await
    }

    /// One run of a check. Null if there is none.
    async fn run(&self, context: &Context<'_>, id: ID) -> Result<Option<Run>> {
        Ok(found(async { app(context).store.run(id.parse()?).await }.await)?.map(Run))
    }

    /// Runs one SELECT over the newest 50,000 runs, in the tables `runs`, `measures`, `queries` and `violations`.
    #[graphql(complexity = "PLAN_COST + child_complexity")]
    async fn runs_sql(
        &self,
        context: &Context<'_>,
        query: String,
        #[graphql(default = 1000, desc = "The most rows to return.")] max_rows: u32,
    ) -> Result<SqlResult> {
        app(context).sql(query, max_rows as usize, true).await.map(SqlResult::from)
    }

    /// What a schedule means. A wrong one is an error that says why.
    #[graphql(complexity = "PASS_COST")]
    async fn schedule_preview(&self, schedule: Schedule) -> Result<SchedulePreview> {
        let words = schedule.words().and_then(|words| schedule.clock().map(|_| words));
        let times = std::iter::successors(Some(Utc::now()), |&at| schedule.next(at).ok()?[0]);
        Ok(SchedulePreview {
            words: words.map_err(|fault| Code::BadRequest.because(fault))?,
            runs_at: times.skip(1).take(5).collect(),
        })
    }

    /// Whether this server has a mail server to send reports through.
    async fn can_mail(&self, context: &Context<'_>) -> bool {
        app(context).checking.courier.can_mail()
    }

    /// Whether this server has folders in which checks may read files and SQLite databases.
    async fn can_check_files(&self, context: &Context<'_>) -> bool {
        !app(context).checking.folders.is_empty()
    }
}
