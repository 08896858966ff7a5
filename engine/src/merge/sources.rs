//! Merges files: works out which stands for which dataset of a recipe, and reads them.

use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Alternatives, Choices, JoinChoice, Merge, Plan};
use crate::master::{DatasetRecipe, Recipe, RecipeError};
use crate::read::ReadOptions;
use crate::{Engine, Error, Result, Settings, names};

/// A file, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub path: PathBuf,
    pub reading: ReadOptions,
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self { path: path.into(), reading: ReadOptions::default() }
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
        let read = |input: &Input| self.dataset(&input.path, &input.reading, settings);
        // All are read at once. Of several errors, the earliest file's is given.
        let datasets: Vec<_> = self.run(|| inputs.par_iter().with_max_len(1).map(read).collect());
        let choices = Choices {
            join: if on.is_empty() { JoinChoice::Proposed } else { JoinChoice::Named(on.to_vec()) },
            ..Choices::default()
        };
        let plans =
            recipe.datasets.iter().cloned().map(Plan::Follow).chain(std::iter::repeat(Plan::Choose(choices)));
        let merge = self.build(
            datasets.into_iter().collect::<Result<Vec<_>>>()?.into_iter().zip(plans).collect(),
            &recipe,
            Alternatives { keys: 1, joins: false },
        )?;
        let folded = |names: &[String]| names.iter().map(|name| names::folded(name)).collect_vec();
        let is_used = merge
            .recipe
            .datasets
            .iter()
            .filter_map(|entry| entry.join.as_ref())
            .any(|join| folded(&join.columns) == folded(on));
        if on.is_empty() || is_used { Ok(merge) } else { Err(Error::NothingToJoinOn) }
    }
}

/// The recipe's datasets first, each with the file of its name or else the next file left over,
/// since next month's exports are often named differently. Then the files that remain.
fn in_merge_order(inputs: &[Input], entries: &[DatasetRecipe]) -> Result<Vec<Input>> {
    if let Some(name) = entries.iter().map(|entry| &entry.name).duplicates().next() {
        return Err(RecipeError::Repeated { what: "dataset", name: name.clone() }.into());
    }
    let mut spare = inputs.iter().collect_vec();
    let mut take_named = |entry: &DatasetRecipe| {
        let place = spare
            .iter()
            .position(|input| input.path.file_name().is_some_and(|name| name == entry.file.as_str()));
        place.map(|place| spare.remove(place))
    };
    let named = entries.iter().map(&mut take_named).collect_vec();
    let mut spare = spare.into_iter();
    let mut ordered = Vec::new();
    for (entry, input) in entries.iter().zip(named) {
        let missing = || RecipeError::MissingFile { dataset: entry.name.clone(), file: entry.file.clone() };
        let input = input.or_else(|| spare.next()).ok_or_else(missing)?;
        ordered.push(Input {
            path: input.path.clone(),
            reading: ReadOptions {
                set_aside_bad_rows: input.reading.set_aside_bad_rows,
                ..input.reading.or(&entry.reading)
            },
        });
    }
    ordered.extend(spare.cloned());
    Ok(ordered)
}
