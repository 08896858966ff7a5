//! One run of a check, with its queries, its report and its deliveries.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use converge_engine::checks::{self, Line};
use itertools::Itertools;

use super::check::Check;
use super::job::patience;
use super::page::{Page, Window};
use super::query::found;
use super::{app, cost};
use crate::checks::{Definition, Query, QueryState};
use crate::error::Result;
use crate::limits::{DEFAULT_PAGE, PASS_COST};
use crate::store::{self, RunDocument, RunState, unstamp};

pub struct Run(pub RunDocument);

/// One execution of a check.
#[Object(name = "CheckRun")]
impl Run {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Null if it was not saved.
    async fn check(&self, context: &Context<'_>) -> Result<Option<Check>> {
        let Some(id) = self.0.check else { return Ok(None) };
        Ok(found(app(context).store.get(id).await)?.map(Check))
    }

    /// What it compares, as that was when it was called.
    async fn definition(&self) -> &Definition {
        &self.0.definition.0
    }

    /// Where it stands.
    async fn state(&self) -> RunState {
        self.0.state
    }

    /// Whether a schedule called it.
    async fn is_scheduled(&self) -> bool {
        self.0.is_scheduled
    }

    /// Whether it has passed its SLA.
    async fn is_late(&self) -> bool {
        self.0.late.is_some()
    }

    /// When it was called.
    async fn called_at(&self) -> DateTime<Utc> {
        unstamp(self.0.created)
    }

    /// When a multifold run's target was called.
    async fn target_called_at(&self) -> Option<DateTime<Utc>> {
        self.0.target_called.map(unstamp)
    }

    /// When it ended.
    async fn finished_at(&self) -> Option<DateTime<Utc>> {
        self.0.finished.map(unstamp)
    }

    /// What its report comes to. Names stand in backticks.
    async fn summary(&self) -> Option<&str> {
        Some(&self.0.outcome.as_ref()?.0.summary)
    }

    /// How many violations its report counts.
    async fn violation_count(&self) -> Option<u64> {
        Some(self.0.outcome.as_ref()?.0.violations)
    }

    /// The figures that are unlike their own past, each in a sentence. They fail no run.
    async fn anomalies(&self) -> Vec<&str> {
        self.0.outcome.iter().flat_map(|outcome| &outcome.0.anomalies).map(|it| it.message.as_str()).collect()
    }

    /// Its queries in the order in which they started, as of half a second ago.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn queries(
        &self,
        #[graphql(desc = "By default, in any state.")] state: Option<QueryState>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<RunQuery>> {
        let all = self
            .0
            .queries
            .0
            .iter()
            .filter(|query| state.is_none_or(|state| query.state == state))
            .collect_vec();
        Ok(Window::new(("queries", self.0.id, state), 0, first, after, offset)?
            .over(&all, |&query| query.into()))
    }

    /// Null until it has passed, failed or ended in an error.
    #[graphql(complexity = "PASS_COST / 10 + child_complexity")]
    async fn report(&self, context: &Context<'_>) -> Result<Option<Report>> {
        Ok(found(app(context).report_of(&self.0).await)?.map(|report| Report(self.0.id, report)))
    }

    /// Each report and alert that is owed to a subscriber.
    async fn deliveries(&self) -> Vec<Delivery> {
        self.0.deliveries.0.iter().map(Delivery::from).collect()
    }

    /// Each figure of the last 400 reports of its check, up to its own. Unsaved runs go by their name.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn history(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<MetricHistory>> {
        let window = Window::new(("history", self.0.id), 0, first, after, offset)?;
        MetricHistory::page(context, &self.0.series, self.0.created, window).await
    }

    /// Waits until it has ended or is WAITING, and gives it as it then is.
    async fn finished(
        &self,
        context: &Context<'_>,
        #[graphql(default = 60, desc = "The most seconds to wait.")] timeout: u32,
    ) -> Result<Run> {
        app(context).await_run(self.0.id, patience(timeout)?).await.map(Run)
    }
}

/// One statement that a run sent.
#[derive(SimpleObject)]
pub struct RunQuery {
    /// Whether it was sent to the target, and not the source.
    is_target: bool,
    /// The name of its item.
    item: String,
    /// Its first 4,000 characters.
    text: String,
    /// Where it stands.
    state: QueryState,
    /// When it was sent.
    started_at: DateTime<Utc>,
    /// How long it took, or has taken so far.
    seconds: f64,
    /// How many rows it gave.
    row_count: Option<u64>,
    /// Why it failed.
    error: Option<String>,
}

impl From<&Query> for RunQuery {
    fn from(query: &Query) -> Self {
        let (seconds, Query { side, item, text, state, started, rows, error, .. }) =
            (query.elapsed(), query.clone());
        Self { is_target: side == 1, item, text, state, started_at: started, seconds, row_count: rows, error }
    }
}

/// A report or an alert for one subscriber. One that fails is tried again for most of a day.
#[derive(SimpleObject)]
pub struct Delivery {
    /// The mail address, or the webhook's host.
    to: String,
    /// Whether it is the alert of a passed SLA.
    is_alert: bool,
    /// How often it has been tried.
    attempts: u32,
    /// When it was accepted.
    sent_at: Option<DateTime<Utc>>,
    /// When it is tried next. Null once it is sent or given up.
    next_at: Option<DateTime<Utc>>,
    /// Why the last attempt failed.
    error: Option<String>,
}

impl From<&store::Delivery> for Delivery {
    fn from(own: &store::Delivery) -> Self {
        let store::Delivery { to, is_alert, attempts, next, sent, error } = own.clone();
        Self { to: to.label(), is_alert, attempts, sent_at: sent, next_at: next, error }
    }
}

pub struct Report(store::RunId, Arc<checks::Report>);

/// What a report can be downloaded as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
pub enum CheckReportFormat {
    /// A page of its own, with the first 5,000 lines.
    Html,
    /// All of it.
    Json,
    /// Its lines.
    Csv,
    /// Its lines, as a workbook.
    Xlsx,
}

/// What a run found.
#[Object(name = "CheckReport")]
impl Report {
    /// Each table or pair of queries. Errors come first, and then violations.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn items(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<ReportItem>> {
        let item = |own: &checks::ItemReport| {
            let checks::ItemReport { name, summary, is_error, violations } = own.clone();
            ReportItem { name, summary, is_error, violation_count: violations }
        };
        Ok(Window::new(("items", self.0), 0, first, after, offset)?.over(&self.1.items, item))
    }

    /// Each comparison, violations first. A sample lists only what differs.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn lines(
        &self,
        #[graphql(desc = "Only those of the item with this name.")] item: Option<String>,
        #[graphql(desc = "Only those that have this text, in any case.")] search: Option<String>,
        #[graphql(default, desc = "Only the violations.")] only_violations: bool,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<ReportLine>> {
        let window =
            Window::new(("lines", self.0, &item, &search, only_violations), 0, first, after, offset)?;
        let search = search.map(|text| text.trim().to_lowercase());
        let is_wanted = |line: &&Line| {
            let mut texts = [&line.item, &line.group, &line.subject, &line.note]
                .into_iter()
                .chain(&line.source)
                .chain(&line.target);
            (line.is_violation || !only_violations)
                && item.as_ref().is_none_or(|item| *item == line.item)
                && search.as_ref().is_none_or(|search| texts.any(|text| text.to_lowercase().contains(search)))
        };
        Ok(window.over(&self.1.lines.iter().filter(is_wanted).collect_vec(), |&line| {
            let Line { item, group, subject, source, target, difference, threshold, note, is_violation } =
                line.clone();
            ReportLine { item, group, subject, source, target, difference, threshold, note, is_violation }
        }))
    }

    /// The lines that it does not list. It keeps 100,000 violations and 10,000 others.
    async fn omitted_count(&self) -> u64 {
        self.1.omitted
    }

    /// A path on this server that downloads it.
    async fn download_url(
        &self,
        #[graphql(default_with = "CheckReportFormat::Html")] format: CheckReportFormat,
    ) -> String {
        format!("/report/run/{}/{}", self.0, format!("{format:?}").to_lowercase())
    }
}

/// What one table, or one pair of queries, came to.
#[derive(SimpleObject)]
pub struct ReportItem {
    /// Its name.
    name: String,
    /// What it came to, or why it could not be compared. Names stand in backticks.
    summary: String,
    /// Whether it could not be compared.
    is_error: bool,
    /// How many violations it has.
    violation_count: u64,
}

/// One comparison.
#[derive(SimpleObject)]
pub struct ReportLine {
    /// The name of its item.
    item: String,
    /// The values of its dimensions or its key, such as `city = York`.
    group: String,
    /// The metric or the column.
    subject: String,
    /// The source's value or type. Null for NULL, or if it lacks the group or the column.
    source: Option<String>,
    /// The target's.
    target: Option<String>,
    /// The target's number less the source's, exactly.
    difference: Option<String>,
    /// What the difference was held to.
    threshold: Option<String>,
    /// Such as "Only in the source".
    note: String,
    /// Whether it fails the run.
    is_violation: bool,
}

/// One figure from run to run: a table's rows, or a metric's total over its groups.
#[derive(Clone, SimpleObject)]
pub struct MetricHistory {
    /// The name of its item.
    item: String,
    /// What it measures.
    metric: String,
    /// Oldest first.
    #[graphql(complexity = "40 * child_complexity")]
    points: Vec<MetricPoint>,
}

/// A figure in one run.
#[derive(Clone, SimpleObject)]
pub struct MetricPoint {
    /// The run's id.
    run: ID,
    /// When that was called.
    at: DateTime<Utc>,
    /// In the source.
    source: f64,
    /// In the target.
    target: f64,
    /// If it is an anomaly: what its past suggested.
    expected: Option<f64>,
}

impl MetricHistory {
    pub(super) async fn page(
        context: &Context<'_>,
        series: &str,
        until: mongodb::bson::DateTime,
        window: Window,
    ) -> Result<Page<Self>> {
        let (runs, mut all, mut places) =
            (app(context).history_of(series, until).await?, Vec::<Self>::new(), HashMap::new());
        for (run, measure) in
            runs.iter().rev().flat_map(|run| run.outcome.0.measures.iter().map(move |it| (run, it)))
        {
            let place = *places.entry((&measure.item, &measure.metric)).or_insert(all.len());
            if place == all.len() {
                all.push(Self {
                    item: measure.item.clone(),
                    metric: measure.metric.clone(),
                    points: Vec::new(),
                });
            }
            let ([source, target], expected) = (measure.values, run.outcome.0.expected(measure));
            all[place].points.push(MetricPoint {
                run: run.id.into(),
                at: unstamp(run.created),
                source,
                target,
                expected,
            });
        }
        all.sort_by_key(|own| own.points[0].expected.is_none());
        all.iter_mut().for_each(|own| own.points.reverse());
        Ok(window.over(&all, Clone::clone))
    }
}
