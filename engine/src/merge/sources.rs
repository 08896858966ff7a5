//! Merges files: works out which stands for which dataset of a recipe, and reads them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::feeds::Feed;
use super::{Alternatives, Choices, Groundwork, JoinChoice, Merge, Plan};
use crate::edits::{Edits, Working};
use crate::master::{DatasetRecipe, EditsSource, Recipe, RecipeError};
use crate::read::ReadOptions;
use crate::{Engine, Error, Result, Settings, names};

/// A file, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub path: PathBuf,
    pub reading: ReadOptions,
    /// To apply before it is merged, in place of any that a recipe has for it.
    pub edits: Option<Arc<Edits>>,
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

impl Engine {
    /// Files merge in the recipe's order, and then in the order given.
    pub fn merge(&self, inputs: &[Input], recipe: Option<&Recipe>, settings: &Settings) -> Result<Merge> {
        self.merge_on(inputs, recipe, &[], settings)
    }

    /// As `merge`, but a file that the recipe does not cover joins on the columns named in `on`, if it has them.
    pub fn merge_on(
        &self,
        inputs: &[Input],
        recipe: Option<&Recipe>,
        on: &[String],
        settings: &Settings,
    ) -> Result<Merge> {
        let recipe = Recipe { settings: settings.clone(), ..recipe.cloned().unwrap_or_default() };
        let inputs = in_merge_order(inputs, &recipe.datasets)?;
        let read = |(place, input): &(usize, Input)| {
            Ok((*place, self.dataset(&input.path, &input.reading, settings)?, input.edits.clone()))
        };
        // All are read at once. Of several errors, the earliest file's is given.
        let files: Vec<Result<_>> = self.run(|| inputs.par_iter().with_max_len(1).map(read).collect());
        let feeds = self.feeds(&recipe.datasets, files.into_iter().try_collect()?, settings)?;
        let choices = Choices {
            join: if on.is_empty() { JoinChoice::Proposed } else { JoinChoice::Named(on.to_vec()) },
            ..Choices::default()
        };
        let step = |Feed { dataset, entry, edited }| {
            (
                (
                    dataset,
                    entry
                        .map_or_else(|| Plan::Choose(choices.clone()), |entry| Plan::Follow(Box::new(entry))),
                ),
                edited,
            )
        };
        let (steps, edited): (Vec<_>, Vec<_>) = feeds.into_iter().map(step).unzip();
        let mut merge = self.build(
            &Groundwork::default(),
            steps,
            recipe,
            Alternatives { keys: 1, ..Alternatives::default() },
        )?;
        self.account_for_edits(&mut merge, &edited)?;
        let folded = |names: &[String]| names.iter().map(|name| names::folded(name)).collect_vec();
        let is_used = merge
            .recipe
            .datasets
            .iter()
            .filter_map(|entry| entry.join.as_ref())
            .any(|join| folded(&join.columns) == folded(on));
        if on.is_empty() || is_used { Ok(merge) } else { Err(Error::NothingToJoinOn) }
    }

    /// Puts each dataset's edits in the recipe, their counts in the report, and all of them in a table.
    fn account_for_edits(&self, merge: &mut Merge, edited: &[Option<(Arc<Edits>, Working)>]) -> Result<()> {
        let mut parts = Vec::new();
        for ((entry, report), edited) in
            merge.recipe.datasets.iter_mut().zip(&mut merge.report.datasets).zip(edited)
        {
            let Some((edits, working)) = edited else { continue };
            (entry.edits, Arc::make_mut(report).edits) =
                (Some(EditsSource::Inline(Arc::clone(edits))), working.counts);
            parts.push((entry.name.as_str(), edits.as_ref(), working.outcomes.as_slice()));
        }
        parts.push(("", &merge.recipe.edits, &merge.report.record_edits));
        if parts.iter().any(|part| !part.1.is_empty()) {
            merge.edits = Some(Edits::sheet(self.store(), &parts)?);
        }
        Ok(())
    }
}

/// The recipe's datasets first, each with the file of its name or else the next file left over,
/// since next month's exports are often named differently. Then the files that remain.
/// Each comes with its place among the inputs.
fn in_merge_order(inputs: &[Input], entries: &[DatasetRecipe]) -> Result<Vec<(usize, Input)>> {
    if let Some(name) = entries.iter().map(|entry| &entry.name).duplicates().next() {
        return Err(RecipeError::Repeated { what: "dataset", name: name.clone() }.into());
    }
    let mut spare = inputs.iter().cloned().enumerate().collect_vec();
    let mut take = |is_its: &dyn Fn(&Path) -> bool| {
        spare.iter().position(|(_, input)| is_its(&input.path)).map(|place| spare.remove(place))
    };
    let named = entries
        .iter()
        .map(|entry| take(&|path| path.file_name().is_some_and(|name| name == entry.file.as_str())))
        .collect_vec();
    let mut ordered = Vec::new();
    for (entry, input) in entries.iter().zip(named) {
        let missing = || RecipeError::MissingFile { dataset: entry.name.clone(), file: entry.file.clone() };
        let (place, mut input) = input.or_else(|| take(&|_| true)).ok_or_else(missing)?;
        input.reading = ReadOptions {
            set_aside_bad_rows: input.reading.set_aside_bad_rows,
            ..input.reading.or(&entry.reading)
        };
        ordered.push((place, input));
    }
    ordered.extend(spare);
    Ok(ordered)
}
