//! One entry in the feed of records that were added, changed and deleted.

use std::sync::Arc;

use async_graphql::{Context, ID, Object};
use converge_engine::browse;
use converge_engine::table::{NO_ROW, Row};

use super::app;
use super::enums::ChangeKind;
use super::page::{Page, Window};
use super::record::Record;
use crate::error::Result;
use crate::services::{Feed, Snapshot};

pub struct RecordChange {
    feed: Arc<Feed>,
    kind: ChangeKind,
    before: Option<Record>,
    after: Option<Record>,
}

impl RecordChange {
    pub async fn page(
        context: &Context<'_>,
        old: Snapshot,
        new: Snapshot,
        window: &Window,
    ) -> Result<Page<Self>> {
        let feed = Arc::new(app(context).feed(&old, &new).await?);
        let versions = Arc::new([new.clone(), old.clone()]);
        let changes = &feed.changes[window.span(feed.changes.len())];
        let present = |side: fn(&browse::Change) -> Row| {
            changes.iter().map(side).filter(|&record| record != NO_ROW).collect()
        };
        let mut before = Record::at(context, old, present(|change| change.before)).await?.into_iter();
        let mut after = Record::at(context, new, present(|change| change.after)).await?.into_iter();
        let item = |change: &browse::Change| Self {
            feed: Arc::clone(&feed),
            kind: change.kind().into(),
            before: (change.before != NO_ROW)
                .then(|| before.next())
                .flatten()
                .map(|record| record.among(&versions)),
            after: (change.after != NO_ROW)
                .then(|| after.next())
                .flatten()
                .map(|record| record.among(&versions)),
        };
        Ok(window.page(feed.changes.len(), changes.iter().map(item)))
    }
}

/// A record that differs between two versions of a master.
#[Object]
impl RecordChange {
    /// What happened to it.
    async fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// The record's id.
    async fn id(&self) -> Result<ID> {
        self.after.as_ref().or(self.before.as_ref()).map_or(Ok(ID::default()), Record::public_id)
    }

    /// The record as it is now. Null if it was deleted.
    async fn record(&self) -> Option<&Record> {
        self.after.as_ref()
    }

    /// The record as it was. Null if it was added.
    async fn before(&self) -> Option<&Record> {
        self.before.as_ref()
    }

    /// The attributes whose values differ, by their latest names.
    #[graphql(complexity = 20)]
    async fn attributes(&self) -> Result<Vec<&str>> {
        let mut differing = Vec::new();
        for (name, before, after) in &self.feed.attributes {
            let sides = [(&self.before, before), (&self.after, after)]
                .map(|(record, position)| record.as_ref().zip(*position));
            let is_typed = sides.iter().flatten().all(|(record, position)| record.is_typed(*position));
            let [before, after] =
                sides.map(|side| side.map_or(Ok(None), |(record, position)| record.at_attribute(position)));
            differing.extend(
                browse::has_changed(before?.unwrap_or_default(), after?.unwrap_or_default(), is_typed)
                    .then_some(name.as_str()),
            );
        }
        Ok(differing)
    }
}
