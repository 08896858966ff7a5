//! A job, and the subscription to its progress.

use std::sync::Arc;
use std::time::Duration;

use async_graphql::{Context, Enum, ID, Object};
use chrono::{DateTime, Utc};
use futures::Stream;

use super::entity::Entity;
use super::{app, loaders};
use crate::error::{Error, Result};
use crate::jobs::Work;
use crate::limits::WAIT_SECONDS;
use crate::store::{JobDocument, JobState, Progress, unstamp};

pub struct Job(pub JobDocument);

/// What kind of work a job is.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum JobKind {
    /// It analyses a draft, and changes no master.
    Analyse,
    /// It publishes a master.
    Publish,
    /// It surveys files, and changes no master.
    Survey,
    /// It makes entities of what a survey found.
    Adopt,
    /// It changes a reconciliation, and runs it.
    Reconcile,
}

pub fn patience(seconds: u32) -> Result<Duration> {
    if seconds > WAIT_SECONDS {
        Err(Error::limit("`timeout`", format!("{WAIT_SECONDS} seconds")))
    } else {
        Ok(Duration::from_secs(seconds.into()))
    }
}

/// Work that goes on after the request that started it, and survives a restart. An entity's jobs run in order.
#[Object]
impl Job {
    /// Its id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// What kind of work it is.
    async fn kind(&self) -> JobKind {
        match self.0.work.0 {
            Work::Analyse(_) => JobKind::Analyse,
            Work::Publish(_) => JobKind::Publish,
            Work::Reconcile(..) => JobKind::Reconcile,
            Work::Survey(_) => JobKind::Survey,
            Work::Adopt { .. } => JobKind::Adopt,
        }
    }

    /// What it does, such as "Add risk.csv".
    async fn description(&self) -> &str {
        &self.0.description
    }

    /// Where it stands.
    async fn state(&self) -> JobState {
        self.0.state
    }

    /// What it is doing now.
    async fn progress(&self) -> &Progress {
        &self.0.progress
    }

    /// Why it failed or was cancelled.
    async fn error(&self) -> Option<&Error> {
        self.0.error.as_ref()
    }

    /// Once it has succeeded: the version of the master that has its change. Null for the job of a survey or a reconciliation.
    async fn version(&self) -> Option<u32> {
        self.0.version.filter(|_| matches!(self.0.work.0, Work::Analyse(_) | Work::Publish(_)))
    }

    /// When it was queued.
    async fn created_at(&self) -> DateTime<Utc> {
        unstamp(self.0.created)
    }

    /// When it ended.
    async fn finished_at(&self) -> Option<DateTime<Utc>> {
        self.0.finished.map(unstamp)
    }

    /// Its entity as it is now. Null if that has been deleted, and for the job of a survey or a reconciliation.
    async fn entity(&self, context: &Context<'_>) -> Result<Option<Entity>> {
        Ok(loaders::entity(context, self.0.entity).await?.map(Entity::current))
    }

    /// Waits for it to end, and gives it as it then is. If the time runs out first, it is still QUEUED or RUNNING.
    async fn finished(
        &self,
        context: &Context<'_>,
        #[graphql(default = 60, desc = "The most seconds to wait.")] timeout: u32,
    ) -> Result<Job> {
        app(context).job_when(self.0.id, patience(timeout)?, |job| job.state.is_final()).await.map(Job)
    }
}

pub struct Subscription;

/// What can be followed over a WebSocket at /graphql.
#[async_graphql::Subscription]
impl Subscription {
    /// The job now, and again whenever its state or progress changes, until it ends.
    async fn job(&self, context: &Context<'_>, id: ID) -> Result<impl Stream<Item = Result<Job>> + use<>> {
        let (app, id) = (Arc::clone(app(context)), id.parse()?);
        // The state is what was last sent, or nothing once the stream is to end.
        let next = move |sent: Option<Option<(JobState, Progress)>>| {
            let app = Arc::clone(&app);
            async move {
                let sent = sent.filter(|_| !app.stopping.is_cancelled())?;
                let is_news = |job: &JobDocument| {
                    sent.as_ref()
                        .is_none_or(|(state, progress)| (*state, progress) != (job.state, &job.progress))
                };
                let job = app.job_when(id, Duration::from_secs(WAIT_SECONDS.into()), is_news).await;
                let sent = job
                    .as_ref()
                    .ok()
                    .filter(|job| !job.state.is_final())
                    .map(|job| Some((job.state, job.progress.clone())));
                Some((job.map(Job), sent))
            }
        };
        Ok(futures::stream::unfold(Some(None), next))
    }
}
