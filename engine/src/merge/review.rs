//! One dataset at the moment of its merge, kept so that a person can see every row that speaks against it.

use super::{Alternatives, Groundwork, Plan};
use crate::export::Sheet;
use crate::master::{Draft, Joined, Recipe};
use crate::profile::Dataset;
use crate::propose::{Dissent, Finding};
use crate::{Engine, Result};

pub struct Review {
    /// The master as the dataset finds it.
    draft: Draft,
    dataset: Dataset,
    joined: Joined,
    findings: Vec<Finding>,
}

impl Engine {
    /// Merges as `build` does, but stops at the dataset at `position`. There is none if that is past the last.
    pub fn review(
        &self,
        ground: &Groundwork,
        steps: Vec<(Dataset, Plan)>,
        recipe: &Recipe,
        alternatives: Alternatives,
        position: usize,
    ) -> Result<Option<Review>> {
        self.run(|| {
            let (mut draft, settings) =
                (ground.settled.draft.clone().listing(&recipe.attributes), &recipe.settings);
            for (mut dataset, plan) in self.ready(&draft, steps, alternatives.keys, settings)?.0 {
                let (entry, joined, account) = self.decide(&draft, &mut dataset, &plan, false, settings)?;
                if draft.members.len() == position {
                    return Ok(Some(Review { draft, dataset, joined, findings: account.findings }));
                }
                draft.add(dataset, entry, joined)?;
            }
            Ok(None)
        })
    }
}

impl Review {
    /// The `row`, `key`, `value` and `expected` of all that speaks against a column's mapping.
    pub fn disagreements(&self, column: &str) -> Result<Sheet> {
        let column = self.dataset.position(column)?;
        Dissent::sheet(&self.findings[column].dissent, &self.draft, &self.joined, column)
    }
}
