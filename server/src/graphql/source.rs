//! What one dataset said about one value.

use async_graphql::{Context, ID, Object};

use super::app;
use super::working::Correction;
use crate::error::Result;
use crate::services::{Origin, Outcome, Snapshot};

pub struct Source {
    pub snapshot: Snapshot,
    pub origin: Origin,
}

/// What one dataset said about one value.
#[Object]
impl Source {
    /// The dataset's id.
    async fn dataset_id(&self) -> ID {
        self.origin.dataset.into()
    }

    /// The dataset's name.
    async fn dataset(&self) -> &str {
        &self.origin.dataset_name
    }

    /// The column's name.
    async fn column(&self) -> &str {
        &self.origin.column
    }

    /// The row of the dataset's working data, from 1. With one version and no edits, that is the file's.
    async fn row(&self) -> u32 {
        self.origin.row
    }

    /// The cell as it is written there. For a COMPOSITE column, all of it.
    async fn value(&self) -> &str {
        &self.origin.value
    }

    /// What became of it.
    async fn outcome(&self) -> Outcome {
        self.origin.outcome
    }

    /// The edit or rule that gave the cell this value, with the source's own. Null if it is as it was exported.
    async fn correction(&self, context: &Context<'_>) -> Result<Option<Correction>> {
        let book = app(context).book(&self.snapshot, Some(self.origin.dataset)).await?;
        Correction::at(&book, self.origin.row - 1, self.origin.position)
    }
}
