//! One server's turn at a run: its queries, its SLA, its report and its deliveries.

use std::sync::Arc;
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use converge_engine::checks::history::{Past, anomalies};
use converge_engine::checks::{Answer, Report};
use itertools::Itertools;
use mongodb::bson::DateTime;
use tokio::sync::Mutex;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::checks::{Log, Notice, QueryState, Runner, Subscriber, Verdict};
use crate::error::{Code, Error, Result};
use crate::services::{App, compute};
use crate::store::{Delivery, Packed, RunDocument, RunOutcome, RunState, StoredFile, stamp, unstamp};

const HEARTBEAT: Duration = Duration::from_millis(500);
/// A run that has brought down this many servers is not given another.
const MOST_ATTEMPTS: u32 = 20;
/// With waits that triple from 2 seconds to an hour, these span most of a day.
const MOST_DELIVERY_ATTEMPTS: u32 = 24;

struct Turn<'a> {
    app: &'a Arc<App>,
    /// As it is to be stored. The lock also keeps the writes in order.
    run: Mutex<RunDocument>,
    log: Log,
    stop: CancellationToken,
}

fn given_up() -> Error {
    Code::Cancelled.because("The run is left to another turn")
}

impl App {
    /// Whatever goes wrong, the lease runs out and a server tries again.
    pub async fn attend_run(self: &Arc<Self>, run: RunDocument) {
        // The queries of a turn that was cut short say nothing about this one.
        let is_kept = |side: usize| run.state.is_final() || (side == 0 && run.capture.is_some());
        let log = Log::new(run.queries.0.iter().filter(|query| is_kept(query.side)).cloned().collect());
        let (id, turn) =
            (run.id, Turn { app: self, run: Mutex::new(run), log, stop: self.stopping.child_token() });
        let done = CancellationToken::new();
        let work = async {
            let worked = turn.work().await;
            done.cancel();
            worked
        };
        let (worked, ()) = tokio::join!(work, turn.keep_alive(&done));
        let run = turn.run.into_inner();
        let due = run.deliveries.0.iter().filter_map(|delivery| delivery.next).min().map(stamp);
        let released = async {
            worked?;
            self.store.release_run(&run, due).await
        };
        if let Err(error) = released.await {
            tracing::warn!(run = %id, cause = error.message, "run interrupted");
        }
        self.run_news.send_replace(());
    }
}

impl Turn<'_> {
    async fn now(&self) -> RunDocument {
        self.run.lock().await.clone()
    }

    async fn change(&self, change: impl FnOnce(&mut RunDocument)) -> Result<()> {
        let mut run = self.run.lock().await;
        change(&mut run);
        run.queries = Packed(self.log.queries());
        let stored = self.app.store.keep_run(&run).await?;
        if stored.as_ref().is_none_or(|stored| stored.cancel) {
            self.stop.cancel();
        }
        let stored = stored.ok_or_else(given_up)?;
        (run.cancel, run.target_called) = (stored.cancel, stored.target_called);
        Ok(())
    }

    async fn keep_alive(&self, done: &CancellationToken) {
        while done.run_until_cancelled(sleep(HEARTBEAT)).await.is_some() {
            let _ = self.change(|_| ()).await;
        }
    }

    async fn work(&self) -> Result<()> {
        let run = self.now().await;
        if !run.is_at_rest() {
            let answered = CancellationToken::new();
            let execute = async {
                let executed = self.execute(&run).await;
                answered.cancel();
                executed
            };
            let (executed, alerted) = tokio::join!(execute, self.watch_sla(&run, &answered));
            executed.and(alerted)?;
        }
        self.deliver().await
    }

    async fn watch_sla(&self, run: &RunDocument, answered: &CancellationToken) -> Result<()> {
        let Some(sla) = run.definition.0.sla() else { return Ok(()) };
        let called = run.target_called.filter(|_| run.capture.is_some()).unwrap_or(run.created);
        // A run that is late when it starts is given a moment, so that the alert can name its queries.
        let mut wait = (unstamp(called) + sla - Utc::now()).to_std().unwrap_or_default().max(HEARTBEAT);
        while answered.run_until_cancelled(sleep(wait)).await.is_some() {
            let running =
                self.log.queries().into_iter().filter(|query| query.state == QueryState::Running).collect();
            let alert = |run: &mut RunDocument| {
                if run.late.is_none() && run.state == RunState::Running {
                    run.late = Some(Packed(running));
                    run.deliveries.0.extend(run.definition.0.subscribers.iter().map(|to| pending(to, true)));
                }
            };
            self.change(alert).await?;
            self.deliver().await?;
            wait = HEARTBEAT * 4;
        }
        Ok(())
    }

    async fn execute(&self, run: &RunDocument) -> Result<()> {
        let (app, definition) = (self.app, &run.definition.0);
        self.change(|run| run.state = RunState::Running).await?;
        let [source, target] = definition.endpoints();
        let mut sources = [app.source(source).await?, app.source(target).await?];
        if run.state == RunState::Running && run.attempts > MOST_ATTEMPTS {
            sources.fill(Err(format!(
                "the run was interrupted {MOST_ATTEMPTS} times. The server may be short of memory"
            )));
        }
        let runner = Runner { definition, sources, log: &self.log, stop: self.stop.clone() };
        let answers = match run.capture {
            _ if !definition.multifold => runner.both().await,
            None => [runner.capture(0, &[]).await, Vec::new()],
            Some(file) => {
                let source: Vec<Answer> = app.load_json(file).await?;
                let target = runner.capture(1, &source).await;
                [source, target]
            }
        };
        if self.stop.is_cancelled() {
            if !self.now().await.cancel {
                return Err(given_up());
            }
            return self
                .change(|run| {
                    (run.state, run.finished, run.capture) =
                        (RunState::Cancelled, Some(DateTime::now()), None)
                })
                .await;
        }
        // A source that gave nothing at all is reported now, and not when the target is called.
        if definition.multifold && run.capture.is_none() && answers[0].iter().any(Answer::is_ok) {
            let [source, _] = answers;
            return self
                .with_file(source, |run, file| (run.state, run.capture) = (RunState::Waiting, Some(file)))
                .await;
        }
        let report = self.judge(run, answers).await?;
        let (state, has_problem) = match Verdict::of(&report) {
            Verdict::Passed => (RunState::Passed, !report.anomalies.is_empty()),
            Verdict::Failed => (RunState::Failed, true),
            Verdict::Error => (RunState::Error, true),
        };
        let outcome = RunOutcome {
            summary: report.summary(),
            violations: report.violations(),
            measures: report.measures.clone(),
            anomalies: report.anomalies.clone(),
        };
        let finish = |run: &mut RunDocument, file| {
            (run.state, run.finished, run.capture) = (state, Some(DateTime::now()), None);
            (run.report, run.outcome) = (Some(file), Some(Packed(outcome)));
            let told = definition.subscribers.iter().filter(|to| has_problem || !to.only_problems);
            run.deliveries.0.extend(told.map(|to| pending(to, false)));
        };
        self.with_file(report, finish)
            .await
            .inspect(|()| tracing::info!(run = %run.id, ?state, "run finished"))
    }

    async fn judge(&self, run: &RunDocument, answers: [Vec<Answer>; 2]) -> Result<Report> {
        let (kind, terms) =
            (run.definition.0.kind.into(), run.definition.0.terms().map_err(Error::internal)?);
        let (at, zone) = (
            unstamp(run.created),
            run.zone.as_deref().and_then(|zone| zone.trim().parse::<chrono_tz::Tz>().ok()),
        );
        let past = self.app.history_of(&run.series, run.created).await?.into_iter();
        let past =
            past.map(|run| Past { at: unstamp(run.created), measures: run.outcome.0.measures }).collect_vec();
        compute(&self.app.read_engine, move |_| {
            let report = Report::new(kind, &terms, answers.each_ref().map(Vec::as_slice));
            let now = Past { at, measures: report.measures.clone() };
            Ok(Report { anomalies: anomalies(&past, &now, zone.unwrap_or_default()), ..report })
        })
        .await
    }

    /// Stores a file, which the collector leaves until the run names it.
    async fn with_file(
        &self,
        content: impl serde::Serialize + Send + 'static,
        change: impl FnOnce(&mut RunDocument, StoredFile),
    ) -> Result<()> {
        let store = &self.app.store;
        let json = tokio::task::spawn_blocking(move || serde_json::to_vec(&content)).await??;
        let file = store.adopt_bytes(json).await?;
        store.hold(&[file.id]).await?;
        store.save(file).await?;
        self.change(|run| change(run, file)).await?;
        self.app.run_news.send_replace(());
        store.let_go(&[file.id]).await
    }

    /// Tries each delivery that is due, once.
    async fn deliver(&self) -> Result<()> {
        let run = &self.now().await;
        let due = run
            .deliveries
            .0
            .iter()
            .positions(|it| it.next.is_some_and(|next| next <= Utc::now()))
            .collect_vec();
        let attempts = due.into_iter().map(|position| self.attempt(run, position)).collect_vec();
        futures::future::join_all(attempts).await.into_iter().collect()
    }

    async fn attempt(&self, run: &RunDocument, position: usize) -> Result<()> {
        let (delivery, definition, id) =
            (&run.deliveries.0[position], &run.definition.0, Some(run.id.to_string()));
        let notice = match run.late.as_ref().filter(|_| delivery.is_alert) {
            Some(late) => Notice::alert(&definition.name, definition.sla().unwrap_or_default(), &late.0, id),
            None => Notice::report(run.page(&*self.app.report_of(run).await?), id),
        };
        let sent = self
            .app
            .checking
            .courier
            .send(&delivery.to, &notice.map_err(Error::internal)?, &format!("{}.{position}", run.id))
            .await;
        let note = |run: &mut RunDocument| {
            let own = &mut run.deliveries.0[position];
            let wait = TimeDelta::seconds((2 * 3i64.pow(own.attempts.min(8))).min(3_600));
            own.attempts += 1;
            own.next = (sent.is_err() && own.attempts < MOST_DELIVERY_ATTEMPTS).then(|| Utc::now() + wait);
            (own.sent, own.error) = (sent.is_ok().then(Utc::now), sent.err());
        };
        self.change(note).await
    }
}

fn pending(to: &Subscriber, is_alert: bool) -> Delivery {
    Delivery { to: to.clone(), is_alert, attempts: 0, next: Some(Utc::now()), sent: None, error: None }
}
