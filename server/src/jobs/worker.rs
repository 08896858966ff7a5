//! Takes jobs from the queue, keeps their leases while they run, and records how they end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use converge_engine::Engine;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::{POLL, Work};
use crate::error::{Code, Error, Result};
use crate::services::App;
use crate::store::{JobDocument, Progress};

/// A job that has brought down this many servers is not given another.
const MOST_ATTEMPTS: u32 = 20;
const IDLE: Duration = Duration::from_secs(1);

/// Runs one job after another until the server stops.
pub async fn work(app: Arc<App>) {
    let mut news = app.job_news.subscribe();
    while !app.stopping.is_cancelled() {
        match app.store.claim().await {
            Ok(Some(job)) => attend(&app, job).await,
            Ok(None) => {
                app.forget_idle();
                app.stopping.run_until_cancelled(timeout(IDLE, news.changed())).await;
            }
            Err(_) => sleep(IDLE).await,
        }
    }
}

async fn attend(app: &Arc<App>, job: JobDocument) {
    tracing::info!(job = %job.id, entity = %job.entity, attempt = job.attempts, "job started");
    app.job_news.send_replace(());
    let (cancelled, (report, progress)) =
        (Arc::new(AtomicBool::new(job.cancel)), watch::channel(Progress::default()));
    let engine =
        app.job_engine.clone().with_cancellation(Arc::clone(&cancelled)).with_observer(move |seen| {
            // The engine knows stored files only by their ids.
            let step = match seen.step.split_once(' ') {
                Some(("Reading", _)) => "Reading the files",
                Some(("Writing", _)) => "Writing the master",
                _ => seen.step,
            };
            report.send_replace(Progress {
                step: step.to_owned(),
                fraction: (seen.total > 0).then(|| seen.done as f64 / seen.total as f64),
            });
        });
    let mut running = tokio::spawn(run(Arc::clone(app), engine, job.clone()));
    let mut is_given_up = false;
    let outcome = loop {
        if let Ok(ended) = timeout(POLL, &mut running).await {
            break ended.map_err(Error::from).flatten();
        }
        let progress = progress.borrow().clone();
        let renewed = app.store.renew(&job, &progress).await;
        is_given_up |= app.stopping.is_cancelled() || matches!(renewed, Ok(None));
        cancelled.fetch_or(
            is_given_up || matches!(renewed, Ok(Some(JobDocument { cancel: true, .. }))),
            Ordering::Relaxed,
        );
    };
    match &outcome {
        // It stays unfinished, and runs again here or elsewhere.
        Err(error) if error.code == Code::Unavailable || (is_given_up && error.code == Code::Cancelled) => {
            return;
        }
        Err(error) => tracing::info!(job = %job.id, code = ?error.code, "job failed"),
        Ok(version) => tracing::info!(job = %job.id, version, "job succeeded"),
    }
    app.metrics.job(outcome.as_ref().map_or_else(
        |error| if error.code == Code::Cancelled { "cancelled" } else { "failed" },
        |_| "succeeded",
    ));
    // If this fails the lease runs out, and the next run finds the work done.
    let _ = app.store.finish(&job, &outcome).await;
    app.job_news.send_replace(());
}

/// Gives the version of the entity's master, or 0 if the job has no entity.
async fn run(app: Arc<App>, engine: Engine, job: JobDocument) -> Result<u32> {
    if job.attempts > MOST_ATTEMPTS
        && app.store.entities_by_id(&[job.entity]).await?.iter().all(|entity| !entity.jobs.contains(&job.id))
    {
        return Err(Code::LimitExceeded.because(format!(
            "The job was interrupted {MOST_ATTEMPTS} times. The server may be short of memory"
        )));
    }
    match &job.work.0 {
        Work::Analyse(draft) => app.analyse(&engine, &job, *draft).await,
        Work::Publish(change) => app.publish(&engine, &job, change).await,
        Work::Reconcile(id, revision) => app.reconcile(&engine, &job, *id, revision).await.map(|()| 0),
        Work::Survey(survey) => app.survey(&engine, *survey).await.map(|()| 0),
        Work::Adopt { survey, picks } => app.adopt(&engine, &job, *survey, picks).await.map(|()| 0),
    }
}
