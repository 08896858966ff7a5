//! Builds the master that a blueprint describes, without storing it.

use std::collections::HashMap;
use std::sync::Arc;

use converge_engine::Engine;
use converge_engine::master::{AttributeId, DatasetRecipe, Recipe};
use converge_engine::merge::{
    Alternatives, AttributeReport, Choices, ColumnReport, DatasetReport, Groundwork, JoinCandidate,
    JoinChoice, Merge, MergeReport, Plan, Problem, ProblemKind,
};
use converge_engine::profile::Dataset;
use futures::{StreamExt, TryStreamExt};

use super::reading::FILES_AT_ONCE;
use super::{App, Arrival, Editing, Snapshot, compute};
use crate::error::{Code, Result};
use crate::store::{Manifest, StoredDataset, Terms};

/// A master that is yet to be built.
#[derive(Clone, Default)]
pub struct Blueprint {
    /// It lists no datasets.
    pub recipe: Recipe,
    /// Each with the name that it already has, if any, and how it is to be merged.
    pub datasets: Vec<(StoredDataset, Option<String>, Plan)>,
    pub former_names: Vec<(String, AttributeId)>,
    /// Whether a dataset may get another join if its own no longer holds.
    pub may_rejoin: bool,
    /// Whether the datasets that adapt to the change search again for the joins that they could have.
    pub lists_joins: bool,
    /// Whether a new dataset whose proposal is in doubt is left out.
    pub sets_aside: bool,
    /// What `prepare` has yet to do: files that may be datasets or versions, versions, and edits.
    pub unsorted: (Vec<StoredDataset>, Terms),
    pub arrivals: Vec<Arrival>,
    pub editing: Option<Editing>,
    /// What that found against publishing.
    pub problems: Vec<Problem>,
    /// The round of the master's edits that is pointless unless it takes effect.
    pub must_apply: Option<u32>,
}

impl Blueprint {
    pub fn of(base: &Manifest) -> Self {
        let datasets = base.datasets.iter().zip(&base.recipe.datasets);
        let datasets = datasets
            .map(|(dataset, entry)| {
                (dataset.clone(), Some(entry.name.clone()), Plan::Follow(Box::new(entry.clone())))
            })
            .collect();
        Self {
            recipe: base.recipe.without_datasets(),
            datasets,
            former_names: base.former_names.clone(),
            ..Self::default()
        }
    }

    pub fn alternatives(&self, keys: usize) -> Alternatives {
        Alternatives { keys, joins: self.lists_joins, sets_aside: self.sets_aside }
    }

    /// Whether it leaves alone all that the groundwork of a master rests on.
    fn continues(&self, base: &Manifest) -> bool {
        let is_kept = |((stored, _, how), (old, entry)): (
            &(StoredDataset, _, Plan),
            (&StoredDataset, &DatasetRecipe),
        )| {
            matches!(how, Plan::Follow(own) if **own == *entry)
                && (stored.id, &stored.latest.reading) == (old.id, &old.latest.reading)
                && stored.has_data_of(old)
                && (stored.edits.is_none() || stored.demands == old.demands)
        };
        let [ours, theirs] = [&self.recipe, &base.recipe]
            .map(|recipe| recipe.attributes.iter().map(|entry| (&entry.id, &entry.name, entry.keep)));
        self.datasets.len() >= base.datasets.len()
            && ours.eq(theirs)
            && self.datasets.iter().zip(base.datasets.iter().zip(&base.recipe.datasets)).all(is_kept)
    }

    /// Lets the datasets from a position on adapt to a change, and gives their choices.
    pub fn reopen(&mut self, from: usize) -> Vec<&mut Choices> {
        let reopened = self.datasets[from..].iter_mut().filter_map(|(_, _, plan)| {
            if let Plan::Follow(entry) = plan {
                *plan = Plan::Choose(Choices::of(entry));
            }
            if let Plan::Choose(choices) = plan { Some(choices) } else { None }
        });
        reopened.collect()
    }
}

impl App {
    /// What was worked out for a master. If this server does not have that at hand, it builds the master again.
    pub(super) async fn groundwork(&self, engine: &Engine, base: &Snapshot) -> Result<Arc<Groundwork>> {
        let Some(master) = &base.master else { return Ok(Arc::default()) };
        let build = async {
            let (plan, reports) = (Blueprint::of(base.manifest()), base.manifest().report.datasets.clone());
            let (steps, recipe) = self.steps(engine, &plan, base, 0).await?;
            compute(engine, move |engine| {
                let mut merge =
                    engine.build(&Groundwork::default(), steps, recipe, Alternatives::default())?;
                merge.report.datasets = reports;
                Ok(merge.groundwork())
            })
            .await
        };
        self.memos.groundwork.get((master.id, base.entity.settings_revision), build).await
    }

    /// What the engine needs to follow a blueprint.
    pub(super) async fn resume(
        &self,
        engine: &Engine,
        plan: &Blueprint,
        base: &Snapshot,
    ) -> Result<(Arc<Groundwork>, Vec<(Dataset, Plan)>, Recipe)> {
        let ground = if plan.continues(base.manifest()) {
            self.groundwork(engine, base).await?
        } else {
            Arc::default()
        };
        let (steps, recipe) = self.steps(engine, plan, base, ground.datasets()).await?;
        Ok((ground, steps, recipe))
    }

    /// Those of the datasets from a position on.
    async fn steps(
        &self,
        engine: &Engine,
        plan: &Blueprint,
        base: &Snapshot,
        from: usize,
    ) -> Result<(Vec<(Dataset, Plan)>, Recipe)> {
        let (planned, settings) = (&plan.datasets[from..], &base.entity.settings.0);
        let reads: Vec<_> = planned.iter().map(|(stored, ..)| self.read(engine, stored, settings)).collect();
        let datasets: Vec<Arc<Dataset>> =
            futures::stream::iter(reads).buffered(FILES_AT_ONCE).try_collect().await?;
        let step = |(dataset, (_, name, plan)): (Arc<Dataset>, &(_, Option<String>, Plan))| {
            let mut dataset = Arc::unwrap_or_clone(dataset);
            if let Some(name) = name {
                dataset.name.clone_from(name);
            }
            (dataset, plan.clone())
        };
        let steps = datasets.into_iter().zip(planned).map(step).collect();
        Ok((steps, Recipe { settings: settings.clone(), ..plan.recipe.clone() }))
    }

    /// Up to `keys` keys are listed for a dataset whose key is proposed. The blueprint is left with the
    /// datasets that were merged, in that order.
    pub async fn build(
        &self,
        engine: &Engine,
        plan: &mut Blueprint,
        base: &Snapshot,
        keys: usize,
    ) -> Result<Merge> {
        let ((ground, steps, recipe), alternatives) =
            (self.resume(engine, plan, base).await?, plan.alternatives(keys));
        let (from, settings, base) = (ground.datasets(), &base.entity.settings.0, base.manifest());
        let mut merge =
            compute(engine, move |engine| Ok(engine.build(&ground, steps, recipe, alternatives)?)).await?;
        let offered = plan.datasets.split_off(from);
        plan.datasets.extend(merge.order.iter().map(|&position| offered[position].clone()));

        merge.problems.splice(..0, plan.problems.iter().cloned());
        let mut has_new_data = false;
        let places: HashMap<&String, usize> =
            base.recipe.datasets.iter().map(|entry| &entry.name).zip(0..).collect();
        for (position, (stored, _, how)) in plan.datasets.iter().enumerate().skip(from) {
            let (entry, report) =
                (&merge.recipe.datasets[position], Arc::make_mut(&mut merge.report.datasets[position]));
            if stored.edits.is_some() {
                report.edits = self.read_edited(engine, stored, settings).await?.working.counts;
            }
            if let Plan::Choose(choices) = how
                && !plan.may_rejoin
            {
                check_join_kept(choices, entry, &stored.latest.file_name)?;
                merge.problems.extend(unfillable(choices, entry));
            }
            if let Ok(earlier) = base.dataset(stored.id) {
                let is_untouched = matches!(how, Plan::Follow(_));
                has_new_data |= !stored.has_data_of(&base.datasets[earlier]);
                keep_reasons(report, &base.report.datasets[earlier], is_untouched, has_new_data);
                if (is_untouched || !plan.lists_joins) && !has_new_data {
                    report.join_candidates =
                        kept_candidates(&merge.report.attributes, &base.report, &places, earlier);
                }
            }
        }
        Ok(merge)
    }
}

fn check_join_kept(choices: &Choices, entry: &DatasetRecipe, file_name: &str) -> Result<()> {
    match &choices.join {
        JoinChoice::On(join) if entry.join.as_ref().is_none_or(|kept| kept.attributes != join.attributes) => {
            let attributes =
                converge_engine::wording::list(join.attributes.iter().map(|id| format!("`{id}`")));
            Err(Code::NeedsReview.because(format!(
                "{file_name} cannot join on {attributes} after this change. Choose another join for it"
            )))
        }
        _ => Ok(()),
    }
}

/// The columns that a person mapped to an attribute, but that can only be details.
fn unfillable(choices: &Choices, entry: &DatasetRecipe) -> impl Iterator<Item = Problem> {
    let is_asked = |id: &String| {
        choices
            .columns
            .get(id)
            .and_then(|choice| choice.mapping.as_ref())
            .is_some_and(|mapping| !mapping.attributes.is_empty() && !mapping.is_detail())
    };
    entry.columns.iter().filter(move |column| column.mapping.is_detail() && is_asked(&column.id)).map(|column| Problem {
        kind: ProblemKind::MappingBroken,
        column: Some(column.id.clone()),
        rows: None,
        message: format!("`{}` has several values for one record, so it cannot fill an attribute. Make it NEW, and the details keep it", column.id),
    })
}

/// A rebuild only knows that the recipe says so. Where the counts are as they were, the first reason still stands.
fn keep_reasons(new: &mut DatasetReport, old: &DatasetReport, is_untouched: bool, has_new_data: bool) {
    let has_same_rows = new.profile.rows == old.profile.rows;
    if new.profile.primary_key == old.profile.primary_key && has_same_rows && !has_new_data {
        new.profile.key_candidates.clone_from(&old.profile.key_candidates);
    }
    let joins = new.join.as_mut().zip(old.join.as_ref()).filter(|_| has_same_rows);
    if let Some((new, old)) =
        joins.filter(|(new, old)| (&new.columns, new.matched_rows) == (&old.columns, old.matched_rows))
    {
        new.reason.clone_from(&old.reason);
    }
    if !is_untouched {
        return;
    }
    new.supersedes.clone_from(&old.supersedes);
    if !has_new_data {
        new.profile.warnings.clone_from(&old.profile.warnings);
    }
    let counts = |column: &ColumnReport| (column.mapping.evidence.compared, column.mapping.evidence.agreeing);
    for column in &mut new.profile.columns {
        let same = old.profile.columns.iter().find(|old| old.profile.id == column.profile.id);
        if let Some(old) = same.filter(|old| !has_new_data || counts(old) == counts(column)) {
            column.mapping.evidence.reason.clone_from(&old.mapping.evidence.reason);
            column.mapping.doubt.clone_from(&old.mapping.doubt);
        }
    }
}

/// The joins that were found for the dataset at `position`, under their attributes' present names.
/// One goes if other columns now fill its attributes, because its count would no longer be true.
fn kept_candidates(
    new: &[AttributeReport],
    old: &MergeReport,
    places: &HashMap<&String, usize>,
    position: usize,
) -> Vec<JoinCandidate> {
    let fillers = |attribute: &AttributeReport| -> Vec<(String, String)> {
        let is_earlier = |name: &String| places.get(name).is_some_and(|&place| place < position);
        let earlier = attribute.sources.iter().filter(|source| is_earlier(&source.dataset));
        earlier.map(|source| (source.dataset.clone(), source.column_id.clone())).collect()
    };
    let renamed = |name: &String| {
        let was = old.attributes.iter().find(|attribute| attribute.name == *name)?;
        let is = new.iter().find(|attribute| attribute.id == was.id)?;
        (fillers(was) == fillers(is)).then(|| is.name.clone())
    };
    let kept = |candidate: &JoinCandidate| {
        let attributes = candidate.attributes.iter().map(renamed).collect::<Option<_>>()?;
        Some(JoinCandidate { attributes, ..candidate.clone() })
    };
    old.datasets[position].join_candidates.iter().filter_map(kept).collect()
}
