//! An attribute of a master, and the columns that are mapped to it.

use async_graphql::{Context, ID, Object, SimpleObject};
use converge_engine::master::{MappingKind as Kind, Survivorship};
use converge_engine::merge::AttributeReport;
use itertools::Itertools;

use super::enums::{ColumnType, MappingKind, SurvivorshipRule};
use super::page::{Page, Window};
use super::row::Row;
use super::view::Asked;
use super::{app, cost, loaders};
use crate::error::Result;
use crate::limits::DEFAULT_PAGE;
use crate::services::{Part, Snapshot};

pub struct Attribute {
    pub snapshot: Snapshot,
    pub position: usize,
}

impl Attribute {
    fn report(&self) -> &AttributeReport {
        &self.snapshot.manifest().report.attributes[self.position]
    }
}

/// A column of a master.
#[Object]
impl Attribute {
    /// Its first name. It never changes, is unique within the entity, and serves wherever a name does.
    async fn id(&self) -> ID {
        ID(self.report().id.0.clone())
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.report().name
    }

    /// Names that it had before, and still answers to unless another attribute has taken them.
    async fn former_names(&self) -> Vec<&str> {
        let own = self
            .snapshot
            .manifest()
            .former_names
            .iter()
            .filter(|(name, id)| *id == self.report().id && *name != self.report().name);
        own.map(|(name, _)| name.as_str()).unique().collect()
    }

    /// Its type.
    #[graphql(name = "type")]
    async fn kind(&self) -> ColumnType {
        self.report().kind.into()
    }

    /// Whether it is part of what tells records apart.
    async fn is_key(&self) -> bool {
        self.snapshot.manifest().report.key.contains(&self.report().id)
    }

    /// If it is derived: the attribute that fixes its value.
    async fn determined_by(&self) -> Option<&str> {
        self.report().determined_by.as_deref()
    }

    /// Which value it takes where several datasets give one.
    async fn survivorship(&self) -> SurvivorshipRule {
        match self.report().survivorship {
            Survivorship::Priority => SurvivorshipRule::Priority,
            Survivorship::MostRecent => SurvivorshipRule::MostRecent,
            Survivorship::MostFrequent => SurvivorshipRule::MostFrequent,
            Survivorship::Longest => SurvivorshipRule::Longest,
            Survivorship::Order(_) => SurvivorshipRule::Order,
        }
    }

    /// Under the rule ORDER: the names of the datasets, the one that wins first.
    async fn survivorship_order(&self) -> &[String] {
        self.report().survivorship.datasets()
    }

    /// How many records have a value.
    async fn filled_count(&self) -> u64 {
        self.report().filled
    }

    /// How many cells lost to a different value.
    async fn conflict_count(&self) -> u64 {
        self.report().conflicts
    }

    /// The columns that fill it, and then those whose value it fixes.
    #[graphql(complexity = "cost(5, child_complexity)")]
    async fn mapped_columns(&self) -> Vec<MappedColumn> {
        let (manifest, own) = (self.snapshot.manifest(), self.report());
        let mut mapped = Vec::new();
        for ((stored, entry), report) in
            manifest.datasets.iter().zip(&manifest.recipe.datasets).zip(&manifest.report.datasets)
        {
            for (column, described) in entry.columns.iter().zip(&report.profile.columns) {
                let source = own
                    .sources
                    .iter()
                    .find(|source| source.dataset == entry.name && source.column_id == column.id);
                if source.is_some()
                    || (column.mapping.kind == Kind::Determined
                        && column.mapping.attributes.contains(&own.id))
                {
                    mapped.push(MappedColumn {
                        dataset_id: stored.id.into(),
                        dataset: entry.name.clone(),
                        column_id: column.id.clone(),
                        column: described.profile.name.clone(),
                        kind: column.mapping.kind.into(),
                        fills: source.is_some(),
                        kept_count: source.map_or(0, |source| source.kept),
                        conflict_count: source.map_or(0, |source| source.conflicts),
                    });
                }
            }
        }
        mapped.sort_by_key(|column| !column.fills);
        mapped
    }

    /// If it is derived: its value for each value of the attribute that fixes it.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn lookup(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Row>> {
        let (entity, id) = (&self.snapshot.entity, &self.report().id.0);
        let window = Window::new(("lookup", entity.id, id), self.snapshot.version(), first, after, offset)?;
        let table = app(context)
            .part(&loaders::snapshot(context, entity, window.version).await?, Part::Lookup(id.clone()))
            .await?;
        Row::page(context, table, &Asked::default(), &window).await
    }
}

/// A dataset's column that is mapped to an attribute.
#[derive(SimpleObject)]
pub struct MappedColumn {
    /// The dataset's id.
    dataset_id: ID,
    /// The dataset's name.
    dataset: String,
    /// The column's id.
    column_id: String,
    /// The column's name.
    column: String,
    /// How it is mapped.
    kind: MappingKind,
    /// Whether it gives the attribute values. A column that the attribute determines does not.
    fills: bool,
    /// How many records took their value from it.
    kept_count: u64,
    /// How many of its cells lost to a different value.
    conflict_count: u64,
}
