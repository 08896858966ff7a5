//! A row of a dataset, of its details, or of a lookup table.

use std::sync::Arc;

use async_graphql::{Context, Object};

use super::page::{Page, Window};
use super::view::{self, Asked, Slice};
use crate::error::Result;
use crate::services::Table;

pub struct Row {
    slice: Arc<Slice>,
    index: usize,
}

impl Row {
    pub fn new(slice: Arc<Slice>, index: usize) -> Self {
        Self { slice, index }
    }

    pub async fn page(
        context: &Context<'_>,
        table: Table,
        asked: &Asked,
        window: &Window,
    ) -> Result<Page<Self>> {
        let view = asked.view(|name| view::column(&table.sheet, name))?;
        view::page(context, table, view, window, Self::new).await
    }
}

/// A row of a table. The list that it is in names the `columns`.
#[Object]
impl Row {
    /// Its place in the whole table, from 1.
    async fn number(&self) -> u32 {
        self.slice.rows[self.index] + 1
    }

    /// One cell. It is null if it is empty.
    async fn value(&self, column: String) -> Result<Option<&str>> {
        self.slice.cell(self.index, view::column(&self.slice.sheet, &column)?)
    }

    /// Every cell, in the order of the columns.
    #[graphql(complexity = 20)]
    async fn values(&self) -> Result<Vec<Option<&str>>> {
        (0..self.slice.sheet.fields.len()).map(|field| self.slice.cell(self.index, field)).collect()
    }
}
