//! Batch loaders, so that a list costs the same number of queries however long it is.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::Context;
use dataloader::BatchFn;
use dataloader::non_cached::Loader;

use super::app;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::{App, Snapshot, expired};
use crate::store::{EntityDocument, EntityId, MasterDocument, MasterId};

/// Those of one request.
pub struct Loaders {
    masters: Loader<MasterId, Result<Option<Arc<MasterDocument>>>, Batch>,
    entities: Loader<EntityId, Result<Option<Arc<EntityDocument>>>, Batch>,
}

struct Batch(Arc<App>);

impl Loaders {
    pub fn new(app: &Arc<App>) -> Self {
        Self {
            masters: Loader::new(Batch(Arc::clone(app))).with_max_batch_size(limits::PAGE),
            entities: Loader::new(Batch(Arc::clone(app))).with_max_batch_size(limits::PAGE),
        }
    }
}

impl BatchFn<MasterId, Result<Option<Arc<MasterDocument>>>> for Batch {
    async fn load(&mut self, ids: &[MasterId]) -> HashMap<MasterId, Result<Option<Arc<MasterDocument>>>> {
        answers(ids, self.0.masters(ids).await)
    }
}

impl BatchFn<EntityId, Result<Option<Arc<EntityDocument>>>> for Batch {
    async fn load(&mut self, ids: &[EntityId]) -> HashMap<EntityId, Result<Option<Arc<EntityDocument>>>> {
        let found = self.0.store.entities_by_id(ids).await;
        answers(
            ids,
            found.map(|found| found.into_iter().map(|entity| (entity.id, Arc::new(entity))).collect()),
        )
    }
}

fn answers<K: Copy + Eq + std::hash::Hash, V: Clone>(
    ids: &[K],
    found: Result<HashMap<K, V>>,
) -> HashMap<K, Result<Option<V>>> {
    ids.iter()
        .map(|id| (*id, found.as_ref().map(|found| found.get(id).cloned()).map_err(Clone::clone)))
        .collect()
}

/// There is none if it has been deleted.
pub async fn entity(context: &Context<'_>, id: EntityId) -> Result<Option<Arc<EntityDocument>>> {
    context.data_unchecked::<Loaders>().entities.try_load(id).await.map_err(Error::internal)?
}

pub async fn snapshot(context: &Context<'_>, entity: &Arc<EntityDocument>, version: u32) -> Result<Snapshot> {
    let master = match app(context).master_at(entity, version)? {
        Some(id) => Some(
            context
                .data_unchecked::<Loaders>()
                .masters
                .try_load(id)
                .await
                .map_err(Error::internal)??
                .ok_or_else(|| expired(version))?,
        ),
        None => None,
    };
    Ok(Snapshot { entity: Arc::clone(entity), master })
}
