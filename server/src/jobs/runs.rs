//! Fires schedules, and takes up the runs of checks. They mostly wait for other systems, so they do not share the workers.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use crate::services::App;

const AT_ONCE: usize = 16;
const IDLE: Duration = Duration::from_millis(500);

/// Until the server stops.
pub async fn run_checks(app: Arc<App>) {
    let (mut news, mut turns, mut next_look) = (app.run_news.subscribe(), JoinSet::new(), Instant::now());
    while !app.stopping.is_cancelled() {
        if Instant::now() >= next_look {
            next_look = Instant::now() + IDLE;
            if let Err(error) = app.fire_schedules().await {
                tracing::warn!(cause = error.message, "could not fire the schedules");
            }
        }
        while turns.try_join_next().is_some() {}
        if turns.len() < AT_ONCE
            && let Ok(Some(run)) = app.store.claim_run().await
        {
            let app = Arc::clone(&app);
            turns.spawn(async move { app.attend_run(run).await });
        } else {
            app.stopping.run_until_cancelled(timeout(IDLE, news.changed())).await;
        }
    }
    while turns.join_next().await.is_some() {}
}
