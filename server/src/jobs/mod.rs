//! Long work, as documents that any server can take up, and that are safe to run twice.

mod runs;
mod worker;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

pub use self::runs::run_checks;
pub use self::worker::work;
use crate::error::Result;
use crate::services::{App, Change, Pick, Revision};
use crate::store::{
    Body, DraftId, EntityId, FileId, Id, JobDocument, JobId, Named, ReconciliationId, SurveyId,
};

/// How soon a change that another server made to a job is noticed.
pub const POLL: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Work {
    /// Works out what accepting a draft would do.
    Analyse(DraftId),
    /// Publishes a new master.
    Publish(Box<Change>),
    Survey(SurveyId),
    /// Makes entities of what a survey found. With no picks, of all.
    Adopt {
        survey: SurveyId,
        picks: Vec<Pick>,
    },
    Reconcile(ReconciliationId, Box<Revision>),
}

impl App {
    /// `files` are kept for as long as the job is unfinished.
    pub async fn enqueue(
        &self,
        id: JobId,
        entity: EntityId,
        description: String,
        work: Work,
        files: Vec<FileId>,
    ) -> Result<JobDocument> {
        let job = self.store.enqueue(id, entity, description, work, files).await?;
        self.job_news.send_replace(());
        Ok(job)
    }

    /// The jobs of a survey or a reconciliation run in order, as an entity's do. Its own files are kept too.
    pub async fn queue_for<B: Body>(
        &self,
        owner: &Named<B>,
        description: String,
        work: Work,
        mut files: Vec<FileId>,
    ) -> Result<JobDocument> {
        files.extend(&owner.files);
        let job =
            self.enqueue(JobId::fresh(), EntityId::of(owner.id.raw()), description, work, files).await?;
        self.store.note_job::<B>(owner.id, job.id).await.map(|()| job)
    }

    pub async fn cancel(&self, id: JobId) -> Result<JobDocument> {
        let job = self.store.cancel(id).await?;
        self.job_news.send_replace(());
        Ok(job)
    }

    /// The job once `wanted` holds for it, or as it is when the time is up or the server stops.
    pub async fn job_when(
        &self,
        id: JobId,
        patience: Duration,
        wanted: impl Fn(&JobDocument) -> bool,
    ) -> Result<JobDocument> {
        self.read_until(&self.job_news, patience, || self.store.job(id), wanted).await
    }

    /// Reads a document again whenever there is news, or another server could have changed it.
    pub async fn read_until<T, F: Future<Output = Result<T>>>(
        &self,
        news: &watch::Sender<()>,
        patience: Duration,
        read: impl Fn() -> F,
        wanted: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let (deadline, mut news) = (Instant::now() + patience, news.subscribe());
        loop {
            let found = read().await?;
            if wanted(&found) || Instant::now() >= deadline || self.stopping.is_cancelled() {
                return Ok(found);
            }
            let _ = timeout(POLL, news.changed()).await;
        }
    }
}
