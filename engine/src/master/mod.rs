//! The recipe, and the master that it gives: links, survivorship, conflicts and the tables to export.
//!
//! It follows decisions and makes none, so that a master depends only on its files and its recipe.

mod draft;
mod error;
mod links;
mod matches;
mod outputs;
mod pairing;
mod recipe;
mod sections;
mod survivorship;

pub(crate) use draft::{Attribute, Draft, Member};
pub use error::RecipeError;
pub(crate) use links::{Joined, Links};
pub(crate) use matches::Matches;
pub(crate) use outputs::{Master, file_name_part};
pub use recipe::{
    AttributeId, AttributeRecipe, ColumnRecipe, DatasetRecipe, Join, Mapping, MappingKind, Recipe, Shape,
    Survivorship,
};
pub(crate) use sections::Sections;
