//! The ways in which a recipe can be wrong, or can stop fitting its files.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum RecipeError {
    #[error("cannot read the recipe {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("the recipe {} has format version {found}, which this Converge does not know. Upgrade Converge", path.display())]
    Version { path: PathBuf, found: u32 },
    #[error(
        "the recipe has no file for its dataset `{dataset}` ({file}). Give that file too, or take the dataset out of the recipe"
    )]
    MissingFile { dataset: String, file: String },
    #[error("the recipe names the {what} `{name}` twice. Rename or remove one")]
    Repeated { what: &'static str, name: String },
    #[error("the recipe gives priority to `{name}`, which is not one of its datasets: {known}")]
    UnknownDataset { name: String, known: String },
    #[error(
        "the recipe links {file} to the attribute `{id}`, which no earlier dataset fills. The ids so far are {known}"
    )]
    UnknownAttribute { file: String, id: String, known: String },
    #[error("the recipe's entry for {file} is incomplete: {problem}")]
    Incomplete { file: String, problem: String },
    #[error(
        "{file} has no column `{id}`, which the recipe expects. Its columns are {known}. \
         Correct the id in the recipe, or take the column out of it"
    )]
    MissingColumn { file: String, id: String, known: String },
    #[error(
        "{file}, {place}: `{value}` in the column `{column}` is not {expected}. Correct it, or change the column's {setting} in the recipe"
    )]
    Misfit {
        file: String,
        place: String,
        column: String,
        value: String,
        expected: &'static str,
        setting: &'static str,
        rows: u64,
    },
    #[error(
        "{file}: the key {faults}. Correct the file, or in the recipe choose another key, \
         or set \"repeatedKeys\": true to keep every row"
    )]
    BrokenKey { file: String, faults: String },
    #[error(
        "{file}, {place}: the join is no longer {shape}, because {cause}. \
         Correct the file, or in the recipe change its \"shape\" or set \"repeatedKeys\": true"
    )]
    BrokenShape { file: String, place: String, shape: &'static str, cause: &'static str },
    #[error(
        "{file}, {place}: the column `{column}` varies within a record. \
         Correct the file, or set \"detail\": true in its mapping to keep it in the details alone"
    )]
    Varies { file: String, place: String, column: String },
    #[error(
        "{file}, {place}: `{value}` in the column `{column}` does not split into {sections} sections. \
         Correct it, or make the column NEW in the recipe"
    )]
    BrokenComposite { file: String, place: String, column: String, value: String, sections: usize },
    #[error(
        "{file} has no header and {found} columns, but the recipe has {expected}, so their places cannot be trusted. \
         List every column in the recipe, with SKIP for those to leave out"
    )]
    OtherWidth { file: String, found: usize, expected: usize },
}
