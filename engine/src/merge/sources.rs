//! Works out which file stands for which dataset of a recipe.

use itertools::Itertools;

use super::Input;
use crate::Result;
use crate::master::{DatasetRecipe, RecipeError};
use crate::read::ReadOptions;

/// The recipe's datasets first, each with the file of its name or else the next file left over,
/// since next month's exports are often named differently. Then the files that remain.
pub(super) fn in_merge_order(inputs: &[Input], entries: &[DatasetRecipe]) -> Result<Vec<Input>> {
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
