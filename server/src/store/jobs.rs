//! The queue of jobs. A server holds a job by a lease, and another takes over if that runs out.

use std::ops::Range;
use std::time::Duration;

use itertools::Itertools;
use mongodb::bson::{Bson, DateTime, Document, doc, to_bson};
use serde::Deserialize;

use super::{EntityId, FORMAT, FileId, JOBS, JobDocument, JobId, JobState, Packed, Progress, Store};
use crate::error::{Code, Error, Result};
use crate::jobs::Work;
use crate::limits;

/// Long enough to ride out a pause of the server or the database, and for clocks to differ a little.
const LEASE: Duration = Duration::from_secs(15);

pub(super) fn lease_end() -> DateTime {
    DateTime::now().saturating_add_duration(LEASE)
}

/// MongoDB may order ties differently for each page, so the id settles them.
pub(super) fn newest_first() -> Document {
    doc! { "created": -1, "_id": -1 }
}

pub(super) fn unfinished() -> Document {
    doc! { "state": { "$in": ["QUEUED", "RUNNING"] } }
}

#[derive(Deserialize)]
struct Waiting {
    #[serde(rename = "_id")]
    id: JobId,
    entity: EntityId,
    created: DateTime,
    lease: DateTime,
}

impl Store {
    pub async fn enqueue(
        &self,
        id: JobId,
        entity: EntityId,
        description: String,
        work: Work,
        files: Vec<FileId>,
    ) -> Result<JobDocument> {
        let mut waiting = unfinished();
        waiting.insert("entity", entity);
        if self.page::<JobDocument>(JOBS, waiting, doc! {}, 0..0).await?.1 >= limits::WAITING_JOBS {
            return Err(Error::limit("The number of jobs that wait for this entity", limits::WAITING_JOBS));
        }
        let (owner, started, attempts, cancel, progress, finished, error, version) = Default::default();
        let (created, lease, state, work) = (DateTime::now(), DateTime::MIN, JobState::Queued, Packed(work));
        let job = JobDocument {
            id,
            format: FORMAT,
            entity,
            created,
            description,
            work,
            files,
            state,
            owner,
            lease,
            started,
            attempts,
            cancel,
            progress,
            finished,
            error,
            version,
        };
        self.insert(JOBS, job.clone()).await.map(|()| job)
    }

    pub async fn job(&self, id: JobId) -> Result<JobDocument> {
        self.find_one(JOBS, doc! { "_id": id }).await?.ok_or_else(|| Error::not_found("job", id))
    }

    /// Newest first.
    pub async fn jobs(&self, entity: EntityId, span: Range<usize>) -> Result<(Vec<JobDocument>, usize)> {
        self.page(JOBS, doc! { "entity": entity }, newest_first(), span).await
    }

    /// Takes a job that no one holds. Only the oldest of each entity can be taken, so they run in order.
    pub async fn claim(&self) -> Result<Option<JobDocument>> {
        let waiting: Vec<Waiting> =
            self.find(JOBS, unfinished(), doc! { "entity": 1, "created": 1, "lease": 1 }).await?;
        let now = DateTime::now();
        for job in waiting
            .iter()
            .sorted_by_key(|job| job.created)
            .unique_by(|job| job.entity)
            .filter(|job| job.lease < now)
        {
            let mut filter = unfinished();
            filter.extend(doc! { "_id": job.id, "lease": job.lease });
            let update = doc! {
                "$set": { "state": "RUNNING", "owner": &self.folder.server, "lease": lease_end() },
                "$min": { "started": now },
                "$inc": { "attempts": 1 },
            };
            if let Some(job) = self.update(JOBS, filter, update).await? {
                return Ok(Some(job));
            }
        }
        Ok(None)
    }

    /// Renews the lease. There is no job if it has passed to another run.
    pub async fn renew(&self, job: &JobDocument, progress: &Progress) -> Result<Option<JobDocument>> {
        let update = doc! { "$set": { "lease": lease_end(), "progress": to_bson(progress)? } };
        self.update(JOBS, held(job), update).await
    }

    pub async fn finish(&self, job: &JobDocument, outcome: &Result<u32>) -> Result<()> {
        self.update::<JobDocument>(JOBS, held(job), ending(outcome)?).await.map(drop)
    }

    /// Lets any server take up the jobs and runs that the server of this data folder holds or held.
    pub async fn release_own(&self) -> Result<()> {
        self.release_own_runs().await?;
        let filter = doc! { "state": "RUNNING", "owner": &self.folder.server };
        let update = doc! { "$set": { "state": "QUEUED", "lease": DateTime::MIN, "owner": Bson::Null } };
        self.on::<Document, _, _>(JOBS, |all| async move { all.update_many(filter, update).await.map(drop) })
            .await
    }

    /// A job that has not started ends at once. One that has is asked to stop.
    pub async fn cancel(&self, id: JobId) -> Result<JobDocument> {
        let cancelled = ending(&Err(Code::Cancelled.because("The job was cancelled")))?;
        self.update::<JobDocument>(JOBS, doc! { "_id": id, "state": "QUEUED", "attempts": 0 }, cancelled)
            .await?;
        let mut filter = unfinished();
        filter.insert("_id", id);
        self.update::<JobDocument>(JOBS, filter, doc! { "$set": { "cancel": true } }).await?;
        self.job(id).await
    }
}

fn held(job: &JobDocument) -> Document {
    doc! { "_id": job.id, "state": "RUNNING", "attempts": job.attempts }
}

fn ending(outcome: &Result<u32>) -> Result<Document> {
    let state = match outcome {
        Ok(_) => JobState::Succeeded,
        Err(error) if error.code == Code::Cancelled => JobState::Cancelled,
        Err(_) => JobState::Failed,
    };
    Ok(doc! { "$set": {
        "state": to_bson(&state)?,
        "finished": DateTime::now(),
        "progress": to_bson(&Progress::default())?,
        "version": outcome.as_ref().ok().copied(),
        "error": to_bson(&outcome.as_ref().err())?,
    } })
}
