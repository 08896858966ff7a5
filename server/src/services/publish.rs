//! Publishes a change: builds against the current master, stores the files, and moves the entity's pointer.

use std::sync::Arc;

use converge_engine::Engine;
use converge_engine::edits::{Operation, State};
use converge_engine::merge::{Groundwork, Merge};
use itertools::Itertools;
use mongodb::bson::DateTime;

use super::build::Blueprint;
use super::change::Step;
use super::{App, Change, Snapshot};
use crate::error::{Code, Result};
use crate::jobs::Work;
use crate::store::{FORMAT, JobDocument, JobId, Manifest, MasterDocument, MasterId, Packed};

/// Ends the error of a job whose version has become a draft.
pub const WAITS: &str = "Nothing was published, and the new version waits for review";

impl App {
    /// Queues a change. One that the current master already refuses is an error at once.
    pub async fn submit(&self, base: &Snapshot, change: Change) -> Result<JobDocument> {
        if !matches!(change, Change::Load(_) | Change::Sort { .. }) {
            change.apply(base.manifest())?;
        }
        let (description, files) = (change.describe(base.manifest()), change.files());
        self.enqueue(JobId::fresh(), base.entity.id, description, Work::Publish(Box::new(change)), files)
            .await
    }

    /// Gives the version that has the change.
    pub async fn publish(&self, engine: &Engine, job: &JobDocument, change: &Change) -> Result<u32> {
        let version = loop {
            let base = self.current(job.entity).await?;
            // Each of the jobs that are remembered published one version, and the last the current one.
            if let Some(since) = base.entity.jobs.iter().rev().position(|&published| published == job.id) {
                break base.version() - since as u32;
            }
            let (manifest, groundwork) = match self.manifest_after(engine, &base, change).await {
                Ok(Some(made)) => made,
                Ok(None) => break base.version(),
                Err(error) if self.store.entity(job.entity).await?.version == base.version() => {
                    return Err(error);
                }
                Err(_) => continue,
            };
            engine.start("Publishing")?;
            if self.store.job(job.id).await?.cancel {
                return Err(converge_engine::Error::Cancelled.into());
            }
            let master = Arc::new(MasterDocument {
                id: MasterId::fresh(),
                format: FORMAT,
                entity: job.entity,
                version: base.version() + 1,
                published: DateTime::now(),
                change: job.description.clone(),
                files: manifest.files(),
                counts: Some(manifest.counts()),
                manifest: Packed(manifest),
            });
            if self.store.publish(&base.entity, Arc::clone(&master), job.id).await? {
                let revision = base.entity.settings_revision;
                base.master.iter().for_each(|old| self.memos.groundwork.forget(&(old.id, revision)));
                if let Some(groundwork) = groundwork {
                    self.memos.groundwork.put((master.id, revision), groundwork);
                }
                self.memos.masters.put(master.id, master);
                // Cursors may still be on the last one. Few are on the one before.
                base.entity.earlier.last().iter().for_each(|old| self.memos.masters.forget(&old.master));
                break base.version() + 1;
            }
        };
        if let Change::Accept { draft, .. } = change {
            self.store.delete_draft(*draft).await?;
        }
        self.refresh_drafts(job.entity, version).await?;
        Ok(version)
    }

    /// There is none if the change has nothing to do.
    async fn manifest_after(
        &self,
        engine: &Engine,
        base: &Snapshot,
        change: &Change,
    ) -> Result<Option<(Manifest, Option<Arc<Groundwork>>)>> {
        let mut plan = match change.apply(base.manifest())? {
            Step::Nothing => return Ok(None),
            Step::Relabel(manifest) => {
                let key = base.master.as_ref().map(|master| (master.id, base.entity.settings_revision));
                return Ok(Some((*manifest, key.and_then(|key| self.memos.groundwork.peek(&key)))));
            }
            Step::Restore(version) => {
                let earlier = self.snapshot(base.entity.clone(), Some(version)).await?;
                return Ok(Some((earlier.manifest().clone(), None)));
            }
            Step::Build(plan) => plan,
        };
        Box::pin(self.prepare(engine, base, &mut plan)).await?;
        let brings_nothing = |plan: &Blueprint| {
            matches!(change, Change::Sort { .. } | Change::Adopt { .. })
                && plan.arrivals.is_empty()
                && plan.datasets.len() == base.manifest().datasets.len()
        };
        if brings_nothing(&plan) {
            return Ok(None);
        }
        let is_unattended = !matches!(change, Change::Accept { .. })
            && plan.arrivals.iter().any(|arrival| arrival.version.restores.is_none());
        let mut merge =
            match self.build(engine, &mut plan, base, 1).await.and_then(|merge| sound(merge, &plan)) {
                Err(error) if error.code == Code::NeedsReview && is_unattended => {
                    self.hold_for_review(base, &plan).await?;
                    return Err(Code::NeedsReview.because(format!("{}. {WAITS}", error.message)));
                }
                built => built?,
            };
        if brings_nothing(&plan) {
            return Ok(None);
        }
        let (groundwork, recipe, report) = (
            Arc::new(merge.groundwork()),
            std::mem::take(&mut merge.recipe),
            std::mem::take(&mut merge.report),
        );
        let (attributes, tables) =
            self.store_sheets(engine, merge, plan.datasets.len(), base.manifest()).await?;
        let (datasets, former_names) =
            (plan.datasets.into_iter().map(|(dataset, ..)| dataset).collect(), plan.former_names);
        Ok(Some((Manifest { recipe, report, datasets, former_names, attributes, tables }, Some(groundwork))))
    }
}

/// The merge, if it may be published.
fn sound(merge: Merge, plan: &Blueprint) -> Result<Merge> {
    if !merge.problems.is_empty() {
        return Err(
            Code::NeedsReview.because(merge.problems.iter().map(|problem| &problem.message).join(". "))
        );
    }
    let mut outcomes = merge.recipe.edits.edits.iter().zip(&merge.report.record_edits);
    match outcomes.find(|(edit, _)| Some(edit.latest().round) == plan.must_apply) {
        Some((_, outcome)) if matches!(outcome.state, State::Blocked | State::Orphaned) => Err(Code::BadRequest.because(&outcome.reason)),
        Some((edit, outcome)) if outcome.state == State::Absorbed && matches!(edit.operation(), Operation::SplitRecord { .. }) => {
            Err(Code::BadRequest.because("A record can be split only where this dataset and another each have a row of their own for it"))
        }
        _ => Ok(merge),
    }
}
