//! Changes to a master's attributes.

use converge_engine::master::{AttributeId, AttributeRecipe, Mapping, MappingKind, Survivorship};
use converge_engine::merge::Plan;
use converge_engine::names::Namer;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::build::Blueprint;
use crate::error::{Code, Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AttributeChange {
    /// Adds one that no column fills yet.
    Create {
        name: String,
    },
    Rename {
        id: AttributeId,
        name: String,
    },
    /// These come first, and the others follow as they stand.
    Reorder(Vec<AttributeId>),
    /// The columns that fill it are skipped.
    Delete(AttributeId),
    Survive {
        id: AttributeId,
        rule: Survivorship,
    },
}

impl AttributeChange {
    pub fn describe(&self) -> String {
        match self {
            Self::Create { name } => format!("Create the attribute `{name}`"),
            Self::Rename { id, name } => format!("Rename the attribute `{id}` to `{name}`"),
            Self::Reorder(_) => "Reorder the attributes".to_owned(),
            Self::Delete(id) => format!("Delete the attribute `{id}`"),
            Self::Survive { id, rule } => format!("Choose the values of `{id}`: {}", rule.description()),
        }
    }

    pub(super) fn apply(&self, plan: &mut Blueprint) -> Result<()> {
        let all = &mut plan.recipe.attributes;
        let position = |all: &[AttributeRecipe], id: &AttributeId| {
            all.iter().position(|known| known.id == *id).ok_or_else(|| Error::not_found("attribute", id))
        };
        let check_free =
            |all: &[AttributeRecipe], name: &String| match all.iter().any(|known| known.name == *name) {
                true => Err(Code::NameTaken.because(format!("There is already an attribute `{name}`"))),
                false => Ok(()),
            };
        match self {
            Self::Create { name } => {
                check_free(all, name)?;
                let mut ids = Namer::default();
                all.iter().for_each(|known| drop(ids.claim(&known.id.0)));
                all.push(AttributeRecipe {
                    id: AttributeId(ids.claim(name)),
                    name: name.clone(),
                    survivorship: Survivorship::default(),
                    keep: true,
                });
            }
            Self::Rename { id, name } => {
                let position = position(all, id)?;
                if all[position].name != *name {
                    check_free(all, name)?;
                    plan.former_names
                        .push((std::mem::replace(&mut all[position].name, name.clone()), id.clone()));
                }
            }
            Self::Reorder(ids) => {
                let named: Vec<usize> = ids.iter().map(|id| position(all, id)).try_collect()?;
                *all = named
                    .into_iter()
                    .chain(0..all.len())
                    .unique()
                    .map(|position| all[position].clone())
                    .collect();
            }
            Self::Delete(id) => {
                let name = all.remove(position(all, id)?).name;
                let mut entries = plan.datasets.iter().filter_map(|(.., how)| match how {
                    Plan::Follow(entry) => Some(entry),
                    Plan::Choose(_) => None,
                });
                if let Some(entry) =
                    entries.find(|entry| entry.join.as_ref().is_some_and(|join| join.attributes.contains(id)))
                {
                    return Err(Code::NeedsReview.because(format!(
                        "{} joins on `{name}`. Change that dataset's join first",
                        entry.file
                    )));
                }
                plan.former_names.retain(|(_, owner)| owner != id);
                let mappings = plan
                    .reopen(0)
                    .into_iter()
                    .flat_map(|choices| choices.columns.values_mut())
                    .filter_map(|choice| choice.mapping.as_mut());
                for mapping in mappings {
                    if mapping.filled() == Some(id) {
                        *mapping = Mapping::to(MappingKind::Skip, []);
                    }
                }
            }
            Self::Survive { id, rule } => {
                let position = position(all, id)?;
                all[position].survivorship = rule.clone();
            }
        }
        Ok(())
    }
}
