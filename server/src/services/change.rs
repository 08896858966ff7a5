//! The changes that publish a new master. Each is plain data, and is applied to whichever master is
//! current when its job runs, so that two made at once both count.

use converge_engine::master::{Mapping, MappingKind, Shape, Survivorship};
use converge_engine::merge::{Choices, JoinChoice, Plan};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::AttributeChange;
use super::build::Blueprint;
use crate::error::{Code, Error, Result};
use crate::store::{DatasetId, DraftBody, DraftId, FileId, Manifest, StoredDataset};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Change {
    Accept {
        draft: DraftId,
        body: Box<DraftBody>,
    },
    /// Accepts each file's proposal. A file whose bytes the entity already has is passed over.
    Load(Vec<StoredDataset>),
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
            Self::Accept { body, .. } => vec![body.dataset.file.id],
            Self::Load(datasets) => datasets.iter().map(|dataset| dataset.file.id).collect(),
            Self::Restore { files, .. } => files.clone(),
            _ => Vec::new(),
        }
    }

    pub fn describe(&self, base: &Manifest) -> String {
        let file = |id: &DatasetId| {
            base.dataset(*id).map_or("a dataset", |position| &base.datasets[position].file_name)
        };
        match self {
            Self::Accept { body, .. } => {
                format!("{} {}", if body.is_change() { "Change" } else { "Add" }, body.dataset.file_name)
            }
            Self::Load(datasets) if datasets.len() > 3 => format!("Add {} files", datasets.len()),
            Self::Load(datasets) => format!(
                "Add {}",
                converge_engine::wording::list(datasets.iter().map(|dataset| &dataset.file_name))
            ),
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
            Self::Accept { body, .. } if !body.is_change() && base.dataset(body.dataset.id).is_ok() => {
                return Ok(Step::Nothing);
            }
            Self::Accept { body, .. } => _ = plan.accept(base, body)?,
            Self::Load(datasets) => {
                let is_new = |new: &&StoredDataset| base.datasets.iter().all(|old| old.digest != new.digest);
                let added = datasets.iter().filter(is_new).unique_by(|dataset| &dataset.digest);
                plan.datasets
                    .extend(added.map(|dataset| (dataset.clone(), None, Plan::Choose(Choices::default()))));
                if plan.datasets.len() == base.datasets.len() {
                    return Ok(Step::Nothing);
                }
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
