//! Builds the master.

#[derive(Debug, thiserror::Error)]
pub enum RecipeError {}
