//! Does the part of a change that needs the data, so that its blueprint is ready to be built.

use std::sync::Arc;

use converge_engine::Engine;
use converge_engine::edits::Demands;
use converge_engine::merge::Plan;
use converge_engine::profile::Dataset;
use itertools::Itertools;

use super::build::Blueprint;
use super::{App, Snapshot};
use crate::error::Result;
use crate::store::{DraftBody, EntityId, StoredDataset};

impl App {
    pub(super) async fn prepare(&self, engine: &Engine, base: &Snapshot, plan: &mut Blueprint) -> Result<()> {
        self.sort_files(engine, base, plan).await?;
        for arrival in plan.arrivals.clone() {
            self.receive(engine, base, plan, &arrival).await?;
        }
        if let Some(editing) = plan.editing.take() {
            self.edit(engine, base, plan, &editing).await?;
        }
        for position in 0..plan.datasets.len() {
            let (stored, _, how) = &mut plan.datasets[position];
            if stored.edits.is_none() && stored.earlier.is_empty() {
                continue;
            }
            stored.demands = match how {
                Plan::Follow(entry) => Demands::of(entry),
                Plan::Choose(choices) => Demands::chosen(choices),
            };
            let dataset = self.read(engine, stored, &base.entity.settings.0).await?;
            let known = base
                .manifest()
                .dataset(stored.id)
                .map_or(&[][..], |old| &base.manifest().recipe.datasets[old].columns);
            if !known.iter().map(|column| &column.id).sorted().eq(dataset
                .columns
                .iter()
                .map(|column| &column.id)
                .sorted())
            {
                plan.follow_columns(position, &dataset);
            }
        }
        Ok(())
    }

    /// A draft's blueprint against a master, and its dataset's position in that.
    pub(super) async fn drafted(
        &self,
        engine: &Engine,
        base: &Snapshot,
        body: &DraftBody,
    ) -> Result<(Blueprint, usize)> {
        let mut plan = Blueprint::of(base.manifest());
        let position = plan.accept(base.manifest(), body)?;
        Box::pin(self.prepare(engine, base, &mut plan)).await?;
        Ok((plan, position))
    }

    /// The rows that accepting a draft would merge.
    pub async fn read_draft(&self, entity: EntityId, body: &DraftBody) -> Result<Arc<Dataset>> {
        let (base, engine) = (self.current(entity).await?, &self.job_engine);
        let (plan, position) = self.drafted(engine, &base, body).await?;
        self.read(engine, &plan.datasets[position].0, &base.entity.settings.0).await
    }

    /// Keeps the versions that could not be taken in unattended, as drafts for a person to review.
    pub(super) async fn hold_for_review(&self, base: &Snapshot, plan: &Blueprint) -> Result<()> {
        let waiting = self.store.draft_bodies(base.entity.id).await?;
        for arrival in &plan.arrivals {
            let is_held = |held: &StoredDataset| {
                held.id == arrival.dataset && held.latest.digest == arrival.version.digest
            };
            if waiting.iter().any(|draft| is_held(&draft.dataset)) {
                continue;
            }
            let position = base.manifest().dataset(arrival.dataset)?;
            let body =
                DraftBody::following(base.manifest(), position, arrival.version.clone(), arrival.terms);
            self.start_draft(base.entity.id, body).await?;
        }
        Ok(())
    }
}

impl Blueprint {
    /// Lets a dataset adapt to other columns. What was decided about one that goes is kept for its return.
    fn follow_columns(&mut self, position: usize, dataset: &Dataset) {
        self.reopen(position);
        let (stored, _, Plan::Choose(choices)) = &mut self.datasets[position] else { return };
        let is_there = |id: &String| dataset.columns.iter().any(|column| column.id == *id);
        stored.retired.extend(choices.columns.extract_if(.., |id, _| !is_there(id)));
        for (id, choice) in stored.retired.extract_if(.., |id, _| is_there(id)) {
            choices.columns.entry(id).or_insert(choice);
        }
    }
}
