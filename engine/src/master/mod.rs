//! The recipe, and the master that it gives: links, survivorship, conflicts and the tables to export.
//!
//! It follows decisions and makes none, so that a master depends only on its files and its recipe.

mod draft;
mod error;
mod identity;
mod links;
mod mapping;
mod matches;
mod outputs;
mod overrides;
mod pairing;
mod recipe;
mod reconciled;
mod regroup;
mod sections;
mod shape;
mod source;
mod survivorship;

pub(crate) use draft::{Attribute, Draft, Member};
pub use error::RecipeError;
pub(crate) use links::{Joined, Links};
pub use mapping::{Mapping, MappingKind};
pub(crate) use matches::Matches;
pub use outputs::CONFLICT_FIELDS;
pub(crate) use outputs::{Master, Settled, file_name_part};
pub use recipe::{
    AttributeId, AttributeRecipe, ColumnRecipe, DatasetRecipe, EditsSource, Join, Recipe, Survivorship,
};
pub(crate) use sections::Sections;
pub use shape::Shape;
pub(crate) use source::Source;
