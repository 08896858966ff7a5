//! A relationship between two entities, and where it leads from one record.

use async_graphql::{Context, Enum, ID, Object};
use converge_engine::table::Row;

use super::entity::Entity;
use super::page::{Page, Window};
use super::record::Record;
use super::{app, cost};
use crate::error::Result;
use crate::services::{Snapshot, Way};

pub struct Relationship(pub Way);

/// Which way a relationship points.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Direction {
    /// This entity's attribute names the other's records, as a trade names its product.
    RefersTo,
    /// The other's attribute names this entity's records, as settlements name a trade.
    ReferredBy,
}

fn attribute_name((snapshot, position): &(Snapshot, usize)) -> &str {
    &snapshot.manifest().report.attributes[*position].name
}

/// Two attributes whose values name the same things, as one of their entities sees them.
#[Object]
impl Relationship {
    /// Its id, which is the same at both ends.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Which way it points.
    async fn direction(&self) -> Direction {
        if self.0.refers { Direction::RefersTo } else { Direction::ReferredBy }
    }

    /// The attribute at this end.
    async fn attribute(&self) -> &str {
        attribute_name(&self.0.ours)
    }

    /// The entity at the other end.
    async fn other(&self) -> Entity {
        Entity::current(self.0.theirs.0.entity.clone()).at(self.0.theirs.0.version())
    }

    /// The attribute at the other end.
    async fn other_attribute(&self) -> &str {
        attribute_name(&self.0.theirs)
    }
}

pub struct Related {
    pub way: Way,
    pub record: Row,
}

/// Where one relationship leads from a record.
#[Object]
impl Related {
    /// The relationship.
    async fn relationship(&self) -> Relationship {
        Relationship(self.way.clone())
    }

    /// The records at the other end. A value names those that have it as written, or else in their only other spelling.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn records(
        &self,
        context: &Context<'_>,
        #[graphql(default = 10)] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Record>> {
        let (way, theirs) = (&self.way, &self.way.theirs.0);
        let list = (way.id, way.refers, self.record, way.ours.0.version(), theirs.version());
        let window = Window::new(list, theirs.version(), first, after, offset)?;
        let found = app(context).follow(way, self.record).await?;
        let records = Record::at(context, theirs.clone(), found[window.span(found.len())].to_vec()).await?;
        let mut page = window.page(found.len(), records);
        page.columns = theirs.manifest().report.attributes.iter().map(|it| it.name.clone()).collect();
        Ok(page)
    }
}
