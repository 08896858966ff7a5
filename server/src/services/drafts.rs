//! Drafts: an upload or a change, analysed again after each choice until a person accepts or discards it.

use converge_engine::Engine;
use converge_engine::merge::{DatasetReport, MergeReport};
use converge_engine::versions::Series;

use super::{App, Change, Snapshot};
use crate::error::{Code, Result};
use crate::jobs::Work;
use crate::store::{
    Analysis, DatasetId, DraftBody, DraftDocument, DraftId, Effect, EntityId, JobDocument, JobId,
};

/// The keys that a person can choose among.
pub(super) const KEYS_LISTED: usize = 5;
/// Drafts that are analysed again after each new master. Older ones are when they are next changed.
const DRAFTS_REFRESHED: usize = 20;

impl App {
    pub async fn start_draft(&self, entity: EntityId, body: DraftBody) -> Result<DraftDocument> {
        self.queue_analysis(self.store.create_draft(entity, body, JobId::fresh()).await?).await
    }

    /// A draft that starts from the decisions of an accepted dataset.
    pub async fn reopen_dataset(&self, id: DatasetId) -> Result<DraftDocument> {
        let (base, position) = self.locate(id).await?;
        self.start_draft(base.entity.id, DraftBody::reopening(base.manifest(), position)).await
    }

    /// `change` is applied again if someone else changes the draft meanwhile, so neither's is lost.
    pub async fn change_draft(
        &self,
        id: DraftId,
        change: impl Fn(&mut DraftBody, &Snapshot) -> Result<()>,
    ) -> Result<DraftDocument> {
        loop {
            let draft = self.store.draft(id).await?;
            let mut body = draft.body.0.clone();
            change(&mut body, &self.current(draft.entity).await?)?;
            if let Some(draft) = self.store.revise_draft(&draft, body, JobId::fresh()).await? {
                return self.queue_analysis(draft).await;
            }
        }
    }

    pub async fn accept_draft(&self, id: DraftId) -> Result<JobDocument> {
        let draft = self.store.draft(id).await?;
        self.submit(
            &self.current(draft.entity).await?,
            Change::Accept { draft: id, body: Box::new(draft.body.0) },
        )
        .await
    }

    async fn queue_analysis(&self, draft: DraftDocument) -> Result<DraftDocument> {
        self.analysis_job(&draft).await.map(|_| draft)
    }

    /// A draft names its job before that is queued, so whoever looks for the job first queues it,
    /// also after a crash. There is none once a finished job has been collected.
    pub async fn analysis_job(&self, draft: &DraftDocument) -> Result<Option<JobDocument>> {
        match self.store.job(draft.job).await {
            Err(error) if error.code == Code::NotFound && draft.analysis.is_some() => return Ok(None),
            Err(error) if error.code == Code::NotFound => {}
            found => return found.map(Some),
        }
        let description = format!("Analyse {}", draft.body.0.dataset.latest.file_name);
        match self.enqueue(draft.job, draft.entity, description, Work::Analyse(draft.id), Vec::new()).await {
            Err(error) if error.code == Code::NameTaken => self.store.job(draft.job).await.map(Some),
            queued => queued.map(Some),
        }
    }

    /// Proposes again the drafts that were analysed against a master older than `version`.
    pub(super) async fn refresh_drafts(&self, entity: EntityId, version: u32) -> Result<()> {
        let (drafts, _) = self.store.drafts(entity, 0..DRAFTS_REFRESHED).await?;
        for draft in drafts
            .iter()
            .filter(|draft| draft.analysis.as_ref().is_some_and(|analysis| analysis.0.version < version))
        {
            if let Some(draft) = self.store.revise_draft(draft, draft.body.0.clone(), JobId::fresh()).await? {
                // The master is published whatever comes of this, and the draft's next reader queues it.
                let _ = self.queue_analysis(draft).await;
            }
        }
        Ok(())
    }

    /// Gives the version that the draft was analysed against.
    pub async fn analyse(&self, engine: &Engine, job: &JobDocument, id: DraftId) -> Result<u32> {
        let base = self.current(job.entity).await?;
        let draft = match self.store.draft(id).await {
            Ok(draft) if draft.job == job.id => draft,
            Err(error) if error.code != Code::NotFound => return Err(error),
            // It has been accepted, discarded or changed again.
            _ => return Ok(base.version()),
        };
        let outcome = match self.preview(engine, &base, &draft.body.0).await {
            Err(error) if matches!(error.code, Code::Cancelled | Code::Unavailable) => return Err(error),
            outcome => outcome,
        };
        let ending = outcome.as_ref().map(|_| base.version()).map_err(Clone::clone);
        self.store.save_analysis(id, job.id, Analysis { version: base.version(), outcome }).await.and(ending)
    }

    async fn preview(
        &self,
        engine: &Engine,
        base: &Snapshot,
        body: &DraftBody,
    ) -> Result<(DatasetReport, Effect)> {
        let (manifest, (mut plan, position)) = (base.manifest(), self.drafted(engine, base, body).await?);
        let merge = self.build(engine, &mut plan, base, KEYS_LISTED).await?;
        let stored = &plan.datasets[position].0;
        let version = body.terms.and(stored.latest.delta.clone());
        let (before, after) = (&manifest.report, &merge.report);
        let only_in = |ours: &MergeReport, theirs: &MergeReport| {
            let own = ours
                .attributes
                .iter()
                .filter(|attribute| theirs.attributes.iter().all(|other| other.id != attribute.id));
            own.map(|attribute| attribute.name.clone()).collect()
        };
        let effect = Effect {
            records: (before.records, after.records),
            conflicts: (before.conflicts, after.conflicts),
            attributes_added: only_in(after, before),
            attributes_removed: only_in(before, after),
            grain: after.grain.clone(),
            coarser_key: after.coarser_key.clone().filter(|_| position == 0),
            problems: merge.problems.clone(),
            version: version.map(|delta| (stored.number(), stored.series.unwrap_or(Series::Snapshot), delta)),
        };
        Ok((DatasetReport::clone(&after.datasets[position]), effect))
    }
}
