//! Changes a reconciliation and runs it again, one job for each change.

mod results;
mod sides;

use std::sync::Arc;

use converge_engine::read::ReadOptions;
use converge_engine::reconcile::{Action, BaselineKey, Decisions, Rules, Signature};
use converge_engine::{Engine, Settings};
use serde::{Deserialize, Serialize};

pub use self::results::Reconciled;
pub use self::sides::Source;
use super::{App, Upload, compute};
use crate::error::{Code, Error, Result};
use crate::jobs::Work;
use crate::limits;
use crate::store::{Inputs, JobDocument, ReconciliationBody, ReconciliationId, Run, StoredSide};

const JOBS_REMEMBERED: usize = 20;
const RUNS_KEPT: usize = 1_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Revision {
    Side(usize, Source),
    /// With none, the baseline's key is chosen again.
    Key(Option<BaselineKey>),
    /// With none, they are found again.
    Rules(Option<Rules>),
    Decide(Vec<Action>, Signature),
    /// Takes the latest data of the sides that are entities' datasets.
    Refresh,
}

impl App {
    pub async fn upload_side(
        self: &Arc<Self>,
        id: ReconciliationId,
        side: usize,
        upload: Upload,
        reading: ReadOptions,
        description: String,
    ) -> Result<JobDocument> {
        self.store.get::<ReconciliationBody>(id).await?;
        let version = self.keep(&Settings::default(), upload, reading).await?;
        let file = version.file.id;
        let job = self.revise(id, Revision::Side(side, Source::File(Box::new(version), description))).await;
        self.store.let_go(&[file]).await.and(job)
    }

    pub async fn revise(&self, id: ReconciliationId, revision: Revision) -> Result<JobDocument> {
        let document = self.store.get::<ReconciliationBody>(id).await?;
        let (name, is_whole) = (&document.name, document.body.0.sides.iter().all(Option::is_some));
        let (description, files) = match &revision {
            Revision::Side(_, Source::File(version, _)) => {
                (format!("Take {} into {name}", version.file_name), vec![version.file.id])
            }
            Revision::Side(..) => (format!("Take a dataset into {name}"), Vec::new()),
            _ if !is_whole => {
                return Err(Code::BadRequest.because("The reconciliation needs both its sides first"));
            }
            Revision::Key(_) => (format!("Estimate {name}"), Vec::new()),
            Revision::Decide(..) => (format!("Decide in {name}"), Vec::new()),
            Revision::Rules(_) | Revision::Refresh => (format!("Reconcile {name}"), Vec::new()),
        };
        self.queue_for(&document, description, Work::Reconcile(id, Box::new(revision)), files).await
    }

    /// New sides and their baseline are stored before the run, so that people see those at once, and keep them if it fails.
    pub async fn reconcile(
        &self,
        engine: &Engine,
        job: &JobDocument,
        id: ReconciliationId,
        revision: &Revision,
    ) -> Result<()> {
        let mut body = self.store.get::<ReconciliationBody>(id).await?.body.0;
        let is_done = body.jobs.contains(&job.id);
        body.jobs.push(job.id);
        body.jobs.drain(..body.jobs.len().saturating_sub(JOBS_REMEMBERED));
        let save = async |body: &ReconciliationBody| {
            let replace = |stored: &mut ReconciliationBody| {
                stored.clone_from(body);
                Ok(())
            };
            self.store.change(id, replace).await.map(drop)
        };
        match revision {
            Revision::Rules(_) | Revision::Decide(..) if is_done => return Ok(()),
            Revision::Side(..) | Revision::Key(_) | Revision::Refresh if !is_done => {
                self.revise_sides(engine, &mut body, revision).await?;
                save(&body).await?;
            }
            _ => {}
        }
        if let [Some(left), Some(right)] =
            body.sides.clone().map(|side| side.filter(|_| !matches!(revision, Revision::Key(_))))
        {
            // A decision is about the rows that the person saw.
            let seen = body
                .inputs
                .as_ref()
                .filter(|_| matches!(revision, Revision::Decide(..)))
                .map(|it| it.sides.clone());
            self.run(engine, &mut body, seen.unwrap_or([left, right]), revision).await?;
            engine.start("Saving")?;
            save(&body).await?;
        }
        Ok(())
    }

    async fn run(
        &self,
        engine: &Engine,
        body: &mut ReconciliationBody,
        sides: [StoredSide; 2],
        revision: &Revision,
    ) -> Result<()> {
        let (last, tables) = (body.inputs.as_ref(), self.tables(engine, &sides).await?);
        let is_new_data = last.is_none_or(|last| {
            last.sides.each_ref().map(StoredSide::identity) != sides.each_ref().map(StoredSide::identity)
        });
        let kept = match last {
            Some(last) => Some(self.decisions(last.decisions).await?.0.clone()),
            None => None,
        };
        let has = |side: usize, id: &String| tables[side].find(id).is_some();
        let is_usable = |kept: &Decisions| {
            kept.verdicts.len() + kept.remarks.len() > 0
                || (0..2).all(|side| kept.identity[side].iter().all(|id| has(side, id)))
        };
        let mut decisions = match kept.filter(is_usable) {
            Some(kept) => kept,
            None => {
                let tables = tables.clone();
                compute(engine, move |engine| {
                    Ok(Decisions::new(engine, tables.each_ref(), &Settings::default())?)
                })
                .await?
            }
        };
        let mut rules = last
            .map(|last| last.rules.clone())
            .filter(|rules| body.has_own_rules || !rules.passes.is_empty());
        match revision {
            Revision::Rules(given) => (rules, body.has_own_rules) = (given.clone(), given.is_some()),
            Revision::Decide(actions, signature) => {
                actions.iter().for_each(|action| decisions.apply(action, signature))
            }
            _ => {}
        }
        if decisions.verdicts.len() + decisions.remarks.len() > limits::DECISIONS {
            return Err(Error::limit("The number of decisions and notes", limits::DECISIONS));
        }
        let done = match self.pair(engine, &sides, rules.as_ref(), &decisions).await {
            // Rules that nobody wrote give way when their columns go.
            Err(error) if error.code == Code::NotFound && !body.has_own_rules => {
                self.pair(engine, &sides, None, &decisions).await?
            }
            done => done?,
        };
        let (finished, own) = (chrono::Utc::now(), Arc::clone(&done));
        let bytes = compute(engine, move |_| {
            own.note_ages(&mut decisions, finished.date_naive(), is_new_data);
            Ok(serde_json::to_vec(&decisions)?)
        });
        let (decisions, report) = (self.store.save_bytes(bytes.await?).await?, &done.report);
        body.runs.truncate(body.runs.len() - usize::from(!is_new_data));
        body.runs.drain(..body.runs.len().saturating_sub(RUNS_KEPT));
        body.runs.push(Run {
            finished,
            files: sides.each_ref().map(|side| side.dataset.latest.file_name.clone()),
            pairs: report.pairs,
            breaks: report.breaks,
            unmatched: [report.only_left, report.only_right],
        });
        (body.inputs, body.report) =
            (Some(Inputs { sides, rules: done.rules.clone(), decisions }), Some(report.clone()));
        Ok(())
    }
}
