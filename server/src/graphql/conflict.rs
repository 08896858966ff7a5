//! A cell that lost to a different value.

use std::sync::Arc;

use async_graphql::{Context, Object};
use converge_engine::browse::{Filter, Operator, View};

use super::app;
use super::page::{Page, Window};
use super::record::Record;
use super::view::{self, Slice};
use crate::error::Result;
use crate::services::{Part, Snapshot, conflict_field};

pub struct Conflict {
    snapshot: Snapshot,
    slice: Arc<Slice>,
    index: usize,
}

impl Conflict {
    pub fn new(snapshot: &Snapshot, slice: Arc<Slice>, index: usize) -> Self {
        Self { snapshot: snapshot.clone(), slice, index }
    }

    pub async fn page(
        context: &Context<'_>,
        snapshot: Snapshot,
        attribute: Option<&str>,
        search: Option<String>,
        window: &Window,
    ) -> Result<Page<Self>> {
        let (manifest, table) = (snapshot.manifest(), app(context).part(&snapshot, Part::Conflicts).await?);
        let mut view = View { search: search.unwrap_or_default(), ..View::default() };
        if let Some(attribute) = attribute {
            let values = vec![manifest.report.attributes[manifest.attribute(attribute)?].name.clone()];
            view.filters.push(Filter {
                field: conflict_field(table.sheet.fields.len(), "attribute"),
                operator: Operator::Is,
                values,
            });
        }
        view::page(context, table, view, window, |slice, index| Self::new(&snapshot, slice, index)).await
    }

    /// One of the fields that the table ends with.
    fn field(&self, name: &str) -> usize {
        conflict_field(self.slice.sheet.fields.len(), name)
    }

    fn text(&self, name: &str) -> Result<&str> {
        Ok(self.slice.cell(self.index, self.field(name))?.unwrap_or_default())
    }
}

/// A dataset gave a record a value, and a different one won.
#[Object]
impl Conflict {
    /// The record.
    async fn record(&self, context: &Context<'_>) -> Result<Record> {
        Ok(Record::at(context, self.snapshot.clone(), vec![self.slice.number(self.index, 0)? - 1])
            .await?
            .remove(0))
    }

    /// The attribute's name.
    async fn attribute(&self) -> Result<&str> {
        self.text("attribute")
    }

    /// The value that the master shows.
    async fn kept(&self) -> Result<&str> {
        self.text("kept")
    }

    /// The name of the dataset that gave it.
    async fn kept_from(&self) -> Result<&str> {
        self.text("keptFrom")
    }

    /// The value that lost.
    async fn lost(&self) -> Result<&str> {
        self.text("lost")
    }

    /// The name of the dataset that gave the value which lost.
    async fn dataset(&self) -> Result<&str> {
        self.text("dataset")
    }

    /// The id of its column there.
    async fn column(&self) -> Result<&str> {
        self.text("column")
    }

    /// Its row there, from 1.
    async fn row(&self) -> Result<u32> {
        self.slice.number(self.index, self.field("row"))
    }
}
