//! The runs of checks. A run is its own entry in a queue: it is `due` while it has queries to make or notices to send.
//!
//! Whoever claims it raises `attempts`, and every later write asks for that number. So one server's report counts.

use std::ops::Range;

use async_graphql::Enum;
use converge_engine::checks::Measure;
use mongodb::bson::oid::ObjectId;
use mongodb::bson::{Bson, DateTime, Document, doc, to_bson};
use serde::{Deserialize, Serialize};

use super::documents::id;
use super::jobs::{lease_end, newest_first};
use super::{CheckId, FORMAT, FileId, Packed, RUNS, Store, StoredFile};
use crate::checks::{Definition, Query, Subscriber};
use crate::error::{Code, Error, Result};

id!(RunId, "run");

/// Where a run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RunState {
    /// No server has taken it up yet.
    Queued,
    /// A server is making its queries.
    Running,
    /// It is multifold, and has captured its source. `captureTarget` goes on with it.
    Waiting,
    /// The target agrees with the source.
    Passed,
    /// There is a violation.
    Failed,
    /// Something could not be compared.
    Error,
    /// Someone cancelled it. It has no report.
    Cancelled,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RunDocument {
    #[serde(rename = "_id")]
    pub id: RunId,
    pub format: i32,
    pub check: Option<CheckId>,
    /// Runs with the same share a history.
    pub series: String,
    /// Its passwords are sealed.
    pub definition: Packed<Definition>,
    /// That of its schedule, which says what day it is.
    pub zone: Option<String>,
    pub is_scheduled: bool,
    pub state: RunState,
    pub created: DateTime,
    pub target_called: Option<DateTime>,
    pub finished: Option<DateTime>,
    pub due: Option<DateTime>,
    pub owner: Option<String>,
    pub attempts: u32,
    pub cancel: bool,
    pub queries: Packed<Vec<Query>>,
    /// What a multifold run's source answered.
    pub capture: Option<StoredFile>,
    pub report: Option<StoredFile>,
    pub outcome: Option<Packed<RunOutcome>>,
    /// The queries that were running when it passed its SLA.
    pub late: Option<Packed<Vec<Query>>>,
    pub deliveries: Packed<Vec<Delivery>>,
    pub files: Vec<FileId>,
}

/// What lists and histories need of a report.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunOutcome {
    pub summary: String,
    pub violations: u64,
    pub measures: Vec<Measure>,
    pub anomalies: Vec<converge_engine::checks::Anomaly>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Delivery {
    pub to: Subscriber,
    pub is_alert: bool,
    pub attempts: u32,
    /// There is none once it is sent or given up.
    pub next: Option<chrono::DateTime<chrono::Utc>>,
    pub sent: Option<chrono::DateTime<chrono::Utc>>,
    pub error: Option<String>,
}

/// A finished run, without what a history has no use for.
#[derive(Deserialize)]
pub struct PastRun {
    #[serde(rename = "_id")]
    pub id: RunId,
    pub created: DateTime,
    pub outcome: Packed<RunOutcome>,
}

impl RunId {
    /// Every server gives one occurrence the same id, so only one of them can store its run.
    pub fn of_occurrence(check: CheckId, at: chrono::DateTime<chrono::Utc>) -> Self {
        let mut bytes = [0; 12];
        bytes[..4].copy_from_slice(&(at.timestamp() as u32).to_be_bytes());
        bytes[4..].copy_from_slice(&xxhash_rust::xxh3::xxh3_64(&check.0.bytes()).to_be_bytes());
        Self(ObjectId::from_bytes(bytes))
    }
}

impl RunState {
    pub const UNFINISHED: [Self; 3] = [Self::Queued, Self::Running, Self::Waiting];

    pub fn is_final(self) -> bool {
        !Self::UNFINISHED.contains(&self)
    }
}

impl RunDocument {
    pub fn new(id: RunId, check: Option<CheckId>, definition: Definition) -> Self {
        let (zone, is_scheduled, target_called, finished, owner, attempts, cancel) = Default::default();
        let (queries, capture, report, outcome, late, deliveries, files) = Default::default();
        let series = check.map_or_else(
            || format!("unsaved {}", definition.name.trim().to_lowercase()),
            |check| check.to_string(),
        );
        let (format, definition, state, created) =
            (FORMAT, Packed(definition), RunState::Queued, DateTime::now());
        let due = Some(DateTime::MIN);
        Self {
            id,
            format,
            check,
            series,
            definition,
            zone,
            is_scheduled,
            state,
            created,
            target_called,
            finished,
            due,
            owner,
            attempts,
            cancel,
            queries,
            capture,
            report,
            outcome,
            late,
            deliveries,
            files,
        }
    }

    /// Whether it is waiting for nothing but a call.
    pub fn is_at_rest(&self) -> bool {
        self.state.is_final()
            || (self.state == RunState::Waiting && self.target_called.is_none() && !self.cancel)
    }

    fn held(&self) -> Document {
        doc! { "_id": self.id, "attempts": self.attempts }
    }
}

fn among(states: &[RunState]) -> Result<Bson> {
    Ok(doc! { "$in": to_bson(states)? }.into())
}

impl Store {
    /// A run that is there already stays as it is.
    pub async fn add_run(&self, run: RunDocument) -> Result<()> {
        match self.insert(RUNS, run).await {
            Err(error) if error.code == Code::NameTaken => Ok(()),
            inserted => inserted,
        }
    }

    pub async fn run(&self, id: RunId) -> Result<RunDocument> {
        self.find_one(RUNS, doc! { "_id": id }).await?.ok_or_else(|| Error::not_found("run", id))
    }

    /// Newest first. With no states, of any.
    pub async fn runs(
        &self,
        check: Option<CheckId>,
        states: &[RunState],
        span: Range<usize>,
    ) -> Result<(Vec<RunDocument>, usize)> {
        let mut filter = if states.is_empty() {
            doc! {}
        } else {
            doc! { "state": among(states)? }
        };
        filter.extend(check.map(|check| ("series".to_owned(), check.to_string().into())));
        self.page(RUNS, filter, newest_first(), span).await
    }

    /// The last that have a report and were called by some time, oldest first.
    pub async fn past_runs(&self, series: &str, until: DateTime, most: usize) -> Result<Vec<PastRun>> {
        let filter =
            doc! { "series": series, "created": { "$lte": until }, "outcome": { "$ne": Bson::Null } };
        let find = |all: mongodb::Collection<PastRun>| async move {
            let found =
                all.find(filter).projection(doc! { "created": 1, "outcome": 1 }).sort(doc! { "created": -1 });
            futures::TryStreamExt::try_collect::<Vec<_>>(found.limit(most as i64).await?).await
        };
        Ok(self.on(RUNS, find).await?.into_iter().rev().collect())
    }

    pub async fn claim_run(&self) -> Result<Option<RunDocument>> {
        let now = DateTime::now();
        // A waiting run is taken up as soon as it is called or cancelled, unless a server still holds it.
        let is_called = doc! { "state": "WAITING", "owner": Bson::Null, "$or": [{ "target_called": { "$ne": Bson::Null } }, { "cancel": true }] };
        let update =
            doc! { "$set": { "due": lease_end(), "owner": &self.folder.server }, "$inc": { "attempts": 1 } };
        self.update(RUNS, doc! { "$or": [{ "due": { "$lte": now } }, is_called] }, update).await
    }

    /// Writes what its holder may change, and renews the lease. There is no run if it has passed to another, or is gone.
    pub async fn keep_run(&self, run: &RunDocument) -> Result<Option<RunDocument>> {
        let RunDocument { state, finished, queries, capture, report, outcome, late, deliveries, .. } = run;
        let files: Vec<FileId> = capture.iter().chain(report).map(|file| file.id).collect();
        let update = doc! { "$set": {
            "state": to_bson(state)?, "finished": finished, "queries": to_bson(queries)?, "capture": to_bson(capture)?,
            "report": to_bson(report)?, "outcome": to_bson(outcome)?, "late": to_bson(late)?,
            "deliveries": to_bson(deliveries)?, "files": files, "due": lease_end(),
        } };
        self.update(RUNS, run.held(), update).await
    }

    pub async fn release_run(&self, run: &RunDocument, due: Option<DateTime>) -> Result<()> {
        self.update::<Document>(RUNS, run.held(), doc! { "$set": { "due": due, "owner": Bson::Null } })
            .await
            .map(drop)
    }

    pub(super) async fn release_own_runs(&self) -> Result<()> {
        let (filter, update) = (
            doc! { "owner": &self.folder.server },
            doc! { "$set": { "due": DateTime::MIN, "owner": Bson::Null } },
        );
        self.on::<Document, _, _>(RUNS, |all| async move { all.update_many(filter, update).await.map(drop) })
            .await
    }

    /// There is no run if it has ended, or was called before.
    pub async fn call_target(&self, id: RunId) -> Result<Option<RunDocument>> {
        let filter = doc! { "_id": id, "state": among(&RunState::UNFINISHED)?, "target_called": Bson::Null };
        self.update(RUNS, filter, doc! { "$set": { "target_called": DateTime::now() } }).await
    }

    pub async fn cancel_run(&self, id: RunId) -> Result<()> {
        let filter = doc! { "_id": id, "state": among(&RunState::UNFINISHED)? };
        self.update::<Document>(RUNS, filter, doc! { "$set": { "cancel": true } }).await.map(drop)
    }

    /// There is no run if a server is at work on it.
    pub async fn redeliver(&self, run: &RunDocument) -> Result<Option<RunDocument>> {
        let mut filter = run.held();
        filter.insert("owner", Bson::Null);
        self.update(
            RUNS,
            filter,
            doc! { "$set": { "deliveries": to_bson(&run.deliveries)?, "due": DateTime::MIN } },
        )
        .await
    }

    pub async fn remove_run(&self, id: RunId) -> Result<()> {
        self.run(id).await?;
        self.delete(RUNS, doc! { "_id": id }).await.map(drop)
    }

    pub async fn remove_runs_of(&self, check: CheckId) -> Result<()> {
        self.delete(RUNS, doc! { "series": check.to_string() }).await.map(drop)
    }
}

impl RunOutcome {
    /// What its past suggested, if the measure is an anomaly.
    pub fn expected(&self, measure: &Measure) -> Option<f64> {
        self.anomalies
            .iter()
            .find(|it| (&it.item, &it.metric) == (&measure.item, &measure.metric))
            .map(|it| it.expected)
    }
}
