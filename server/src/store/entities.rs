//! Entities, and the masters that they point at.

use std::ops::Range;
use std::sync::Arc;

use converge_engine::Settings;
use mongodb::bson::{DateTime, doc, to_bson};

use super::documents::{MasterHeading, Superseded};
use super::{
    DRAFTS, DatasetId, ENTITIES, EntityDocument, EntityId, FORMAT, JobId, MASTERS, MasterDocument, MasterId,
    Packed, RELATIONSHIPS, Store,
};
use crate::error::{Error, Result};

/// Jobs of one entity run in order, so only the last few can still be run again.
const JOBS_REMEMBERED: i32 = 50;
/// Keeps the entity's document small however often it changes.
const MOST_EARLIER: i32 = 10_000;

impl Store {
    pub async fn create_entity(&self, name: &str) -> Result<EntityDocument> {
        let (settings, settings_revision, version, master, datasets, earlier, jobs) = Default::default();
        let (id, created) = (EntityId::fresh(), DateTime::now());
        let entity = EntityDocument {
            id,
            format: FORMAT,
            name: name.to_owned(),
            name_key: name.to_lowercase(),
            created,
            settings,
            settings_revision,
            version,
            master,
            datasets,
            earlier,
            jobs,
        };
        self.insert(ENTITIES, entity.clone()).await.map(|()| entity)
    }

    pub async fn entity(&self, id: EntityId) -> Result<EntityDocument> {
        self.find_one(ENTITIES, doc! { "_id": id }).await?.ok_or_else(|| Error::not_found("entity", id))
    }

    pub async fn entities_by_id(&self, ids: &[EntityId]) -> Result<Vec<EntityDocument>> {
        self.find(ENTITIES, doc! { "_id": { "$in": ids } }, doc! {}).await
    }

    pub async fn all_entities(&self) -> Result<Vec<EntityDocument>> {
        self.find(ENTITIES, doc! {}, doc! {}).await
    }

    pub async fn entity_named(&self, name: &str) -> Result<Option<EntityDocument>> {
        self.find_one(ENTITIES, doc! { "name_key": name.trim().to_lowercase() }).await
    }

    pub async fn entity_with(&self, dataset: DatasetId) -> Result<EntityDocument> {
        self.find_one(ENTITIES, doc! { "datasets": dataset })
            .await?
            .ok_or_else(|| Error::not_found("dataset", dataset))
    }

    /// By name.
    pub async fn entities(&self, span: Range<usize>) -> Result<(Vec<EntityDocument>, usize)> {
        self.page(ENTITIES, doc! {}, doc! { "name_key": 1 }, span).await
    }

    pub async fn rename_entity(&self, id: EntityId, name: &str) -> Result<EntityDocument> {
        let update = doc! { "$set": { "name": name, "name_key": name.to_lowercase() } };
        self.update(ENTITIES, doc! { "_id": id }, update).await?.ok_or_else(|| Error::not_found("entity", id))
    }

    /// Nothing changes if the settings are no longer those that `entity` has.
    pub async fn set_settings(
        &self,
        entity: &EntityDocument,
        settings: Settings,
    ) -> Result<Option<EntityDocument>> {
        let filter = doc! { "_id": entity.id, "settings_revision": entity.settings_revision };
        self.update(
            ENTITIES,
            filter,
            doc! { "$set": { "settings": to_bson(&Packed(settings))? }, "$inc": { "settings_revision": 1 } },
        )
        .await
    }

    /// Its masters and files are left to the collector.
    pub async fn delete_entity(&self, id: EntityId) -> Result<()> {
        if self.delete(ENTITIES, doc! { "_id": id }).await? == 0 {
            return Err(Error::not_found("entity", id));
        }
        self.delete(RELATIONSHIPS, doc! { "ends.entity": id }).await?;
        self.delete(DRAFTS, doc! { "entity": id }).await.map(drop)
    }

    pub async fn masters(&self, ids: &[MasterId]) -> Result<Vec<MasterDocument>> {
        self.find(MASTERS, doc! { "_id": { "$in": ids } }, doc! {}).await
    }

    pub async fn master_headings(&self, ids: &[MasterId]) -> Result<Vec<MasterHeading>> {
        self.find(MASTERS, doc! { "_id": { "$in": ids } }, doc! { "manifest": 0, "files": 0 }).await
    }

    /// Makes `master` the current one, unless another was published since `base` was read.
    pub async fn publish(
        &self,
        base: &EntityDocument,
        master: Arc<MasterDocument>,
        job: JobId,
    ) -> Result<bool> {
        let datasets: Vec<DatasetId> = master.manifest.0.datasets.iter().map(|dataset| dataset.id).collect();
        let superseded = Vec::from_iter(base.master.map(|master| Superseded {
            master,
            version: base.version,
            since: DateTime::now(),
        }));
        let update = doc! {
            "$set": { "master": master.id, "version": master.version, "datasets": datasets },
            "$push": {
                "earlier": { "$each": to_bson(&superseded)?, "$slice": -MOST_EARLIER },
                "jobs": { "$each": [job], "$slice": -JOBS_REMEMBERED },
            },
        };
        self.insert(MASTERS, master).await?;
        Ok(self
            .update::<EntityDocument>(ENTITIES, doc! { "_id": base.id, "version": base.version }, update)
            .await?
            .is_some())
    }
}
