//! The changes that publish a new master. Each is plain data, and is applied to whichever master is
//! current when its job runs, so that two made at once both count.

use converge_engine::master::{Mapping, MappingKind, Shape, Survivorship};
use converge_engine::merge::{Choices, JoinChoice, Plan};
use converge_engine::versions::Series;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::build::Blueprint;
use super::{Arrival, AttributeChange, EditChange, Editing};
use crate::error::{Code, Error, Result};
use crate::store::{DatasetId, DraftBody, DraftId, FileId, Manifest, StoredDataset, StoredVersion, Terms};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Change {
    Accept {
        draft: DraftId,
        body: Box<DraftBody>,
    },
    /// Accepts each file's proposal. A file whose bytes the entity already has is passed over.
    Load(Vec<StoredDataset>),
    /// The same, but a file that has a dataset's name and columns is that dataset's next version.
    Sort {
        files: Vec<StoredDataset>,
        terms: Terms,
    },
    Receive(Vec<Arrival>),
    /// Takes in versions, and those of the datasets whose proposals are in no doubt.
    Adopt {
        datasets: Vec<StoredDataset>,
        arrivals: Vec<Arrival>,
    },
    SetSeries {
        dataset: DatasetId,
        series: Series,
        allow_loss: bool,
    },
    Edit(Box<Editing>),
    Remove(DatasetId),
    /// The merge order, which decides the records.
    Reorder(Vec<DatasetId>),
    /// The order in which values win.
    Prioritise(Vec<DatasetId>),
    Describe {
        dataset: DatasetId,
        description: String,
    },
    Map {
        dataset: DatasetId,
        column: String,
        mapping: Mapping,
    },
    Attribute(AttributeChange),
    /// Goes back to an earlier version. The files are those that it needs.
    Restore {
        version: u32,
        files: Vec<FileId>,
    },
}

/// What a change comes to.
pub enum Step {
    Build(Box<Blueprint>),
    /// The tables stay as they are.
    Relabel(Box<Manifest>),
    Restore(u32),
    Nothing,
}

impl Change {
    pub fn files(&self) -> Vec<FileId> {
        match self {
            Self::Accept { body, .. } => body.dataset.files().collect(),
            Self::Adopt { datasets, arrivals } => datasets
                .iter()
                .flat_map(StoredDataset::files)
                .chain(arrivals.iter().map(|arrival| arrival.version.file.id))
                .collect(),
            Self::Load(files) | Self::Sort { files, .. } => {
                files.iter().flat_map(StoredDataset::files).collect()
            }
            Self::Receive(arrivals) => arrivals.iter().map(|arrival| arrival.version.file.id).collect(),
            Self::Edit(editing) if let EditChange::Learn { copy, .. } = &editing.change => vec![copy.file.id],
            Self::Restore { files, .. } => files.clone(),
            _ => Vec::new(),
        }
    }

    pub fn describe(&self, base: &Manifest) -> String {
        let file = |id: &DatasetId| {
            base.dataset(*id).map_or("a dataset", |position| &base.datasets[position].latest.file_name)
        };
        let name = |id: &DatasetId| {
            base.dataset(*id).map_or("a dataset".to_owned(), |position| {
                format!("`{}`", base.recipe.datasets[position].name)
            })
        };
        let listed = |versions: &mut dyn ExactSizeIterator<Item = &StoredVersion>| match versions.len() {
            ..=3 => converge_engine::wording::list(versions.map(|version| &version.file_name)),
            many => format!("{many} files"),
        };
        match self {
            Self::Accept { body, .. } => {
                let verb = if body.terms.is_some() {
                    "Take in"
                } else if body.is_change() {
                    "Change"
                } else {
                    "Add"
                };
                format!("{verb} {}", body.dataset.latest.file_name)
            }
            Self::Load(files) | Self::Sort { files, .. } => {
                format!("Add {}", listed(&mut files.iter().map(|file| &file.latest)))
            }
            Self::Adopt { .. } => "Adopt a survey".to_owned(),
            Self::Receive(arrivals) => match arrivals
                .first()
                .and_then(|first| Some((first.dataset, first.version.restores?)))
            {
                Some((dataset, number)) => format!("Go back to version {number} of {}", name(&dataset)),
                None => format!("Take in {}", listed(&mut arrivals.iter().map(|arrival| &arrival.version))),
            },
            Self::SetSeries { dataset, series: Series::Snapshot, .. } => {
                format!("Take {} as a snapshot", name(dataset))
            }
            Self::SetSeries { dataset, .. } => format!("Take {} as batches", name(dataset)),
            Self::Edit(editing) => editing.change.describe(name),
            Self::Remove(dataset) => format!("Remove {}", file(dataset)),
            Self::Reorder(_) => "Reorder the datasets".to_owned(),
            Self::Prioritise(_) => "Change which dataset wins".to_owned(),
            Self::Describe { dataset, .. } => format!("Describe {}", file(dataset)),
            Self::Map { dataset, column, mapping } => {
                format!("Map `{column}` of {} as {}", file(dataset), mapping.kind.label())
            }
            Self::Attribute(change) => change.describe(),
            Self::Restore { version, .. } => format!("Go back to version {version}"),
        }
    }

    pub fn apply(&self, base: &Manifest) -> Result<Step> {
        let mut plan = Blueprint::of(base);
        match self {
            Self::Accept { body, .. }
                if (body.terms.is_some() || !body.is_change())
                    && base.files().contains(&body.dataset.latest.file.id) =>
            {
                return Ok(Step::Nothing);
            }
            Self::Accept { body, .. } => _ = plan.accept(base, body)?,
            Self::Load(datasets) => {
                let is_new = |new: &&StoredDataset| {
                    base.datasets.iter().all(|old| old.latest.digest != new.latest.digest)
                };
                let added = datasets.iter().filter(is_new).unique_by(|dataset| &dataset.latest.digest);
                plan.datasets
                    .extend(added.map(|dataset| (dataset.clone(), None, Plan::Choose(Choices::default()))));
                if plan.datasets.len() == base.datasets.len() {
                    return Ok(Step::Nothing);
                }
            }
            Self::Sort { files, terms } => plan.unsorted = (files.clone(), *terms),
            Self::Receive(arrivals) => {
                arrivals.iter().try_for_each(|arrival| base.dataset(arrival.dataset).map(drop))?;
                plan.arrivals.clone_from(arrivals);
            }
            Self::Adopt { datasets, arrivals } => {
                let proposed =
                    |dataset: &StoredDataset| (dataset.clone(), None, Plan::Choose(Choices::default()));
                plan.datasets.extend(datasets.iter().map(proposed));
                (plan.arrivals, plan.sets_aside) = (arrivals.clone(), true);
            }
            Self::SetSeries { dataset, series, allow_loss } => {
                plan.set_series(base, base.dataset(*dataset)?, *series, *allow_loss)?
            }
            Self::Edit(editing) => {
                plan.editing = Some(editing.change.check(base).map(|()| *editing.clone())?)
            }
            Self::Remove(dataset) => {
                let position = base.dataset(*dataset)?;
                plan.rearrange((0..base.datasets.len()).filter(|&other| other != position).collect());
                let name = &base.recipe.datasets[position].name;
                plan.recipe.priority.retain(|other| other != name);
                for attribute in &mut plan.recipe.attributes {
                    if let Survivorship::Order(names) = &mut attribute.survivorship {
                        names.retain(|other| other != name);
                    }
                }
            }
            Self::Reorder(datasets) => {
                let order = complete_order(base, datasets)?;
                // A priority that only followed the merge order goes on following it.
                if plan.recipe.priority.iter().eq(base.recipe.datasets.iter().map(|entry| &entry.name)) {
                    plan.recipe.priority.clear();
                }
                plan.rearrange(order);
            }
            Self::Prioritise(datasets) => {
                plan.recipe.priority = complete_order(base, datasets)?
                    .into_iter()
                    .map(|position| base.recipe.datasets[position].name.clone())
                    .collect();
            }
            Self::Describe { dataset, description } => {
                let mut manifest = base.clone();
                manifest.datasets[base.dataset(*dataset)?].description.clone_from(description);
                return Ok(Step::Relabel(Box::new(manifest)));
            }
            Self::Map { dataset, column, mapping } => {
                let position = base.dataset(*dataset)?;
                if let Some(id) = mapping
                    .attributes
                    .iter()
                    .find(|id| base.recipe.attributes.iter().all(|known| known.id != **id))
                {
                    return Err(Error::not_found("attribute", id));
                }
                let choices = plan.reopen(position).swap_remove(0);
                let choice =
                    choices.columns.get_mut(column).ok_or_else(|| Error::not_found("column", column))?;
                choice.mapping = Some(remapped(choice.mapping.as_ref(), mapping));
            }
            Self::Attribute(change) => change.apply(&mut plan)?,
            Self::Restore { version, .. } => return Ok(Step::Restore(*version)),
        }
        Ok(Step::Build(Box::new(plan)))
    }
}

/// A column that stays NEW or DETERMINED keeps the attribute that it started.
pub fn remapped(old: Option<&Mapping>, new: &Mapping) -> Mapping {
    let starts = matches!(new.kind, MappingKind::New | MappingKind::Determined);
    Mapping { into: old.and_then(|old| old.into.clone()).filter(|_| starts), ..new.clone() }
}

/// The positions of the datasets that are named, and then of any others as they stand.
fn complete_order(base: &Manifest, datasets: &[DatasetId]) -> Result<Vec<usize>> {
    if !datasets.iter().all_unique() {
        return Err(Code::BadRequest.because("The order names a dataset twice"));
    }
    let named: Vec<usize> = datasets.iter().map(|dataset| base.dataset(*dataset)).try_collect()?;
    Ok(named.into_iter().chain(0..base.datasets.len()).unique().collect())
}

impl Blueprint {
    /// Keeps the datasets at these positions, in this order. From the first that moves, joins are
    /// worked out again where they no longer hold.
    fn rearrange(&mut self, order: Vec<usize>) {
        let moved = order.iter().enumerate().position(|(new, &old)| new != old).unwrap_or(order.len());
        self.datasets = order.iter().map(|&position| self.datasets[position].clone()).collect();
        (self.may_rejoin, self.lists_joins) = (true, true);
        for (choices, &old) in self.reopen(moved).into_iter().zip(&order[moved..]) {
            let is_grouped = choices.join == JoinChoice::Append && choices.shape == Some(Shape::ManyToOne);
            if old == 0 {
                (choices.join, choices.was_first) = (JoinChoice::Proposed, true);
            }
            if !is_grouped || old == 0 {
                choices.forget_shape();
            }
        }
    }
}
