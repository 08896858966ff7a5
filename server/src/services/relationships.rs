//! Follows relationships from a record to the records that it names, and that name it.

use std::sync::Arc;

use converge_engine::browse::Names;
use converge_engine::table::Row;
use itertools::Itertools;

use super::{App, Snapshot, compute};
use crate::error::{Code, Error, Result};
use crate::store::{End, EntityId, RelationshipId};

/// A relationship as one of its ends sees it. An end is a master and the position of an attribute.
#[derive(Clone)]
pub struct Way {
    pub id: RelationshipId,
    /// Whether our attribute names their records, and not theirs ours.
    pub refers: bool,
    pub ours: (Snapshot, usize),
    pub theirs: (Snapshot, usize),
}

impl App {
    /// An end with no attribute's name stands for its entity's key.
    pub async fn relate(&self, ends: [(EntityId, Option<String>); 2]) -> Result<RelationshipId> {
        let end = async |(entity, name): &(EntityId, Option<String>)| {
            let snapshot = self.current(*entity).await?;
            let attribute = match (name, &snapshot.manifest().report.key[..]) {
                (Some(name), _) => snapshot.manifest().attribute_id(name)?,
                (None, [key]) => key.clone(),
                _ => {
                    return Err(Code::BadRequest
                        .because("That entity has no key of one attribute. Name the attribute"));
                }
            };
            Ok(End { entity: *entity, attribute })
        };
        match [end(&ends[0]).await?, end(&ends[1]).await?] {
            [from, to] if from == to => Err(Code::BadRequest.because("An attribute cannot refer to itself")),
            ends => self.store.add_relationship(ends).await,
        }
    }

    /// Those that refer come first. A relationship rests while a master lacks its attribute.
    pub async fn ways(&self, ours: &Snapshot) -> Result<Vec<Way>> {
        let (all, mut ways) = (self.store.relationships(ours.entity.id).await?, Vec::new());
        let ids = all.iter().flat_map(|found| &found.ends).map(|end| end.entity).unique().collect_vec();
        for entity in self.store.entities_by_id(&ids).await? {
            let theirs =
                if entity.id == ours.entity.id { ours.clone() } else { self.snapshot(entity, None).await? };
            let at = |snapshot: &Snapshot, end: &End| {
                let position = snapshot.manifest().with_id(&end.attribute.0);
                Some((snapshot.clone(), position.filter(|_| snapshot.entity.id == end.entity)?))
            };
            ways.extend(all.iter().cartesian_product([0, 1]).filter_map(|(found, side)| {
                let (ours, theirs) = (at(ours, &found.ends[side])?, at(&theirs, &found.ends[1 - side])?);
                Some(Way { id: found.id, refers: side == 0, ours, theirs })
            }));
        }
        ways.sort_by_cached_key(|way| {
            (!way.refers, way.theirs.0.entity.name_key.clone(), way.ours.1, way.theirs.1)
        });
        Ok(ways)
    }

    /// The records at the other end, in order.
    pub async fn follow(&self, way: &Way, record: Row) -> Result<Vec<Row>> {
        let theirs = self.names(&way.theirs).await?;
        if !way.refers {
            return Ok(theirs.naming(&*self.names(&way.ours).await?, record)?);
        }
        let (snapshot, position) = &way.ours;
        Ok(theirs
            .named_by(&self.columns(&snapshot.manifest().attributes[*position]).await?[0].cell(record)?)?)
    }

    async fn names(&self, (snapshot, position): &(Snapshot, usize)) -> Result<Arc<Names>> {
        let stored = &snapshot.manifest().attributes[*position];
        let index = async {
            let cells = self
                .columns(stored)
                .await?
                .first()
                .cloned()
                .ok_or_else(|| Error::internal("an attribute has no cells"))?;
            compute(&self.read_engine, move |engine| Ok(engine.names(cells)?)).await
        };
        self.memos.names.get(stored.file.id, index).await
    }
}
