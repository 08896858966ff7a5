//! The use cases: load, call the engine, write, publish. They know nothing of HTTP or GraphQL.

mod accept;
mod adoption;
mod attributes;
mod books;
mod build;
mod catalog;
mod change;
mod checking;
mod comparisons;
mod drafts;
mod editing;
mod feed;
mod findings;
mod memo;
mod prepare;
mod provenance;
mod publish;
mod reading;
mod reconciling;
mod relationships;
mod review;
mod samples;
mod sheets;
pub mod sql;
mod surveys;
mod tables;
mod uploads;
mod verdict;
mod versions;

use std::sync::Arc;
use std::time::Duration;

use converge_engine::{Engine, Recall};
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;

pub use self::adoption::Pick;
pub use self::attributes::AttributeChange;
pub use self::books::Book;
pub use self::catalog::{Snapshot, checked_description, checked_name, expired};
pub use self::change::{Change, remapped};
pub use self::checking::{Checking, RunFormat};
pub use self::comparisons::{Compared, Pairing};
pub use self::editing::{EditChange, Editing, Owner};
pub use self::feed::Feed;
pub use self::findings::{Findings, ReportFormat};
pub use self::provenance::{Origin, Outcome, conflict_field};
pub use self::publish::WAITS;
pub use self::reading::Edited;
pub use self::reconciling::{Reconciled, Revision, Source};
pub use self::relationships::Way;
pub use self::sheets::digest_of;
pub use self::tables::{Address, Part, Table};
pub use self::uploads::Upload;
pub use self::verdict::why_it_won;
pub use self::versions::{Arrival, Changed};
use crate::error::Result;
use crate::metrics::Metrics;
use crate::store::Store;

/// What an operator sets.
pub struct Policy {
    /// How long a superseded master stays readable.
    pub keep_masters: Duration,
    pub upload_bytes: u64,
    pub sql_time: Duration,
    pub sql_memory: u64,
}

/// Everything that requests and jobs share. All of it but the store can be thrown away.
pub struct App {
    pub store: Store,
    pub policy: Policy,
    pub checking: Checking,
    pub metrics: Arc<Metrics>,
    /// Jobs and readers have threads and memory of their own, so pages stay quick during a merge.
    pub job_engine: Engine,
    pub read_engine: Engine,
    /// Ticks when this server queues, starts or ends a job.
    pub job_news: watch::Sender<()>,
    /// The same for the runs of checks.
    pub run_news: watch::Sender<()>,
    pub stopping: CancellationToken,
    memos: memo::Memos,
    recall: Arc<Recall>,
    sql_slots: Semaphore,
}

impl App {
    pub fn new(
        store: Store,
        policy: Policy,
        checking: Checking,
        metrics: Arc<Metrics>,
        job_engine: Engine,
        read_engine: Engine,
    ) -> Self {
        let (job_news, run_news, stopping, memos) = Default::default();
        // Most of what it keeps is part of a current master anyway.
        let recall = Arc::new(Recall::new(job_engine.store().budget() as u64 / 2));
        [&job_engine, &read_engine].iter().for_each(|engine| engine.store().recall_in(&recall));
        Self {
            recall,
            store,
            policy,
            checking,
            run_news,
            metrics,
            job_engine,
            read_engine,
            job_news,
            stopping,
            memos,
            sql_slots: Semaphore::new(sql::AT_ONCE),
        }
    }

    /// Frees the memory of what has not been used for a while.
    pub fn forget_idle(&self) {
        self.memos.forget_idle();
        self.recall.forget_idle();
    }
}

/// Runs work of the engine's, which blocks, on that engine's threads.
async fn compute<T: Send + 'static>(
    engine: &Engine,
    work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
) -> Result<T> {
    let engine = engine.clone();
    tokio::task::spawn_blocking(move || engine.run(|| work(&engine))).await?
}
