//! Checks on the server: saving them, calling their runs, and reading what those found.

mod connections;
mod reports;
mod running;

use std::path::PathBuf;
use std::time::Duration;

use chrono::Utc;
use converge_engine::checks::history::MOST_RUNS;
use mongodb::bson::DateTime;

pub use self::reports::RunFormat;
use super::{App, checked_name};
use crate::checks::{Courier, Definition, Schedule};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::store::{CheckBody, CheckId, Named, PastRun, RunDocument, RunId, RunState, Secret, stamp};

/// What an operator gives checks.
pub struct Checking {
    pub secret: Secret,
    pub courier: Courier,
    /// The only folders in which files and SQLite databases may be.
    pub folders: Vec<PathBuf>,
}

fn refused(fault: String) -> Error {
    Code::BadRequest.because(converge_engine::wording::capitalised(&fault))
}

impl App {
    /// With its connections by id, and its passwords sealed.
    async fn admitted(&self, mut definition: Definition) -> Result<Definition> {
        definition.name = checked_name(&definition.name)?;
        definition.validate().map_err(refused)?;
        if !self.checking.courier.can_mail() && definition.subscribers.iter().any(|it| it.email.is_some()) {
            return Err(
                Code::BadRequest.because("This server sends no mail. Its operator can set CONVERGE_SMTP")
            );
        }
        for endpoint in [&mut definition.source, &mut definition.target] {
            match &endpoint.connection {
                Some(named) => endpoint.connection = Some(self.connection(named).await?.id.into()),
                None => *endpoint = self.sealed(endpoint.clone(), None)?,
            }
        }
        Ok(definition)
    }

    pub async fn save_check(
        &self,
        id: Option<CheckId>,
        definition: Definition,
        schedule: Option<Schedule>,
    ) -> Result<Named<CheckBody>> {
        if definition.endpoints().iter().any(|endpoint| endpoint.password.is_some()) {
            return Err(Code::BadRequest.because("A saved check takes its passwords from saved connections"));
        }
        let definition = self.admitted(definition).await?;
        let next = schedule.as_ref().map_or(Ok([None; 2]), |own| own.next(Utc::now())).map_err(refused)?;
        if let Some(schedule) = &schedule {
            if schedule.target_cron.is_some() && !definition.multifold {
                return Err(Code::BadRequest.because("Only a multifold check has a schedule for its target"));
            }
            if next[0].is_none() || next[1].is_some() != schedule.target_cron.is_some() {
                return Err(Code::BadRequest.because("That schedule never comes"));
            }
        }
        let (name, new) = (definition.name.clone(), CheckBody { definition, schedule, next });
        let Some(id) = id else { return self.store.create_with(name, new).await };
        self.store.rename::<CheckBody>(id, &name).await?;
        let change = |old: &mut CheckBody| {
            // An occurrence that is just coming due is not skipped.
            *old =
                CheckBody { next: if old.schedule == new.schedule { old.next } else { next }, ..new.clone() };
            Ok(())
        };
        self.store.change(id, change).await
    }

    pub async fn delete_check(&self, id: CheckId) -> Result<()> {
        self.store.remove::<CheckBody>(id).await?;
        self.store.remove_runs_of(id).await
    }

    pub async fn run_unsaved(&self, definition: Definition) -> Result<RunDocument> {
        self.call(RunDocument::new(RunId::fresh(), None, self.admitted(definition).await?)).await
    }

    pub async fn run_saved(&self, check: &Named<CheckBody>) -> Result<RunDocument> {
        self.call(run_of(check, RunId::fresh())).await
    }

    async fn call(&self, run: RunDocument) -> Result<RunDocument> {
        if self.store.runs(None, &[RunState::Queued], 0..0).await?.1 >= limits::WAITING_RUNS {
            return Err(Error::limit("The number of runs that wait for a server", limits::WAITING_RUNS));
        }
        self.store.add_run(run.clone()).await?;
        self.run_news.send_replace(());
        Ok(run)
    }

    pub async fn capture_target(&self, id: RunId) -> Result<RunDocument> {
        if !self.store.run(id).await?.definition.0.multifold {
            return Err(
                Code::BadRequest.because("The run is not multifold, so it captures its target by itself")
            );
        }
        let called = self.store.call_target(id).await?;
        self.run_news.send_replace(());
        called.ok_or_else(|| Code::BadRequest.because("The run has ended, or its target was called before"))
    }

    /// Fires the schedules that have come due. Several servers may do so at once, and each step can be repeated.
    pub async fn fire_schedules(&self) -> Result<()> {
        for check in self.store.due_checks().await? {
            let (now, next) = (Utc::now(), check.body.0.next);
            let [run, target] = next.map(|at| at.filter(|&at| at <= now));
            if let Some(at) = target {
                let (recent, _) = self.store.runs(Some(check.id), &[], 0..5).await?;
                let earlier = |run: &&RunDocument| run.created < stamp(at) && run.definition.0.multifold;
                if let Some(run) = recent.iter().find(earlier) {
                    self.store.call_target(run.id).await?;
                }
            }
            if let Some(at) = run {
                let run =
                    RunDocument { is_scheduled: true, ..run_of(&check, RunId::of_occurrence(check.id, at)) };
                self.store.add_run(run).await?;
            }
            // Occurrences that were missed while no server ran are made up for by this one.
            let advance = |body: &mut CheckBody| {
                let later = body.schedule.as_ref().and_then(|own| own.next(now).ok()).unwrap_or_default();
                for (side, fired) in [run, target].into_iter().enumerate() {
                    if fired.is_some() && body.next[side] == fired {
                        body.next[side] = later[side];
                    }
                }
                Ok(())
            };
            self.store.change(check.id, advance).await?;
            self.run_news.send_replace(());
        }
        Ok(())
    }

    /// Gives the run once it is at rest, or as it stands when patience ends.
    pub async fn await_run(&self, id: RunId, patience: Duration) -> Result<RunDocument> {
        self.read_until(&self.run_news, patience, || self.store.run(id), RunDocument::is_at_rest).await
    }

    pub async fn retry_deliveries(&self, id: RunId) -> Result<RunDocument> {
        let mut run = self.store.run(id).await?;
        run.deliveries.0.iter_mut().filter(|it| it.sent.is_none()).for_each(|it| it.next = Some(Utc::now()));
        let retried = self.store.redeliver(&run).await?;
        self.run_news.send_replace(());
        retried.map_or(Ok(run), Ok)
    }

    pub async fn history_of(&self, series: &str, until: DateTime) -> Result<Vec<PastRun>> {
        self.store.past_runs(series, until, MOST_RUNS).await
    }
}

fn run_of(check: &Named<CheckBody>, id: RunId) -> RunDocument {
    let CheckBody { definition, schedule, .. } = check.body.0.clone();
    RunDocument { zone: schedule.map(|own| own.zone), ..RunDocument::new(id, Some(check.id), definition) }
}
