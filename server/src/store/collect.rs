//! Removes the masters, jobs and files that nothing needs any more. Several servers may do so at once.

use std::collections::HashSet;
use std::time::Duration;

use mongodb::bson::oid::ObjectId;
use mongodb::bson::{DateTime, Document, doc};
use serde::Deserialize;

use super::jobs::unfinished;
use super::{
    DRAFTS, ENTITIES, EntityId, FileId, JOBS, MASTERS, OBJECTS, RECONCILIATIONS, RUNS, SURVEYS, Store,
    UPLOADS,
};
use crate::error::Result;

/// Finished jobs stay this long, for their callers to read.
const JOBS_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);
/// An upload that nothing has named after this long was cut short.
const UPLOADS_KEPT: Duration = Duration::from_secs(24 * 3600);
/// Ids in one command, which may not pass 16 MB.
const IDS_AT_ONCE: usize = 10_000;

/// A document that keeps files alive.
#[derive(Deserialize)]
struct Holder {
    #[serde(rename = "_id")]
    id: ObjectId,
    entity: Option<EntityId>,
    files: Vec<FileId>,
    started: Option<DateTime>,
}

impl Store {
    /// Superseded masters stay for `kept`. Anything newer than `grace` stays too, which
    /// allows for servers whose clocks differ.
    pub async fn collect(&self, kept: Duration, grace: Duration) -> Result<()> {
        let ago = |time: Duration| {
            DateTime::from_millis(DateTime::now().timestamp_millis().saturating_sub(time.as_millis() as i64))
        };
        let expire = doc! { "$pull": { "earlier": { "since": { "$lt": ago(kept) } } } };
        self.on::<Document, _, _>(ENTITIES, |all| async move { all.update_many(doc! {}, expire).await })
            .await?;
        self.delete(JOBS, doc! { "finished": { "$lt": ago(JOBS_KEPT) } }).await?;
        self.delete(UPLOADS, doc! { "started": { "$lt": ago(UPLOADS_KEPT) } }).await?;

        // A file passes from an upload to a survey, a draft, a job and a master, and the next names it before the last
        // lets go. Reading them in that order therefore misses none.
        let (earliest, fields) = (ago(grace), doc! { "entity": 1, "files": 1, "started": 1 });
        let uploads: Vec<Holder> = self.find(UPLOADS, doc! {}, fields.clone()).await?;
        let surveys: Vec<Holder> = self.find(SURVEYS, doc! {}, fields.clone()).await?;
        let drafts: Vec<Holder> = self.find(DRAFTS, doc! {}, fields.clone()).await?;
        let jobs: Vec<Holder> = self.find(JOBS, unfinished(), fields.clone()).await?;
        // These take files from jobs too, so they are read after those.
        let mut named: Vec<Holder> = self.find(RECONCILIATIONS, doc! {}, fields.clone()).await?;
        named.extend(self.find(SURVEYS, doc! {}, fields.clone()).await?);
        named.extend(self.find(RUNS, doc! {}, fields.clone()).await?);
        let entities = self.all_entities().await?;
        let masters: Vec<Holder> = self.find(MASTERS, doc! {}, fields).await?;
        // What a running job has made is newer than its start. An id's time is rounded down to the second.
        let cutoff = jobs.iter().filter_map(|job| job.started).fold(earliest, DateTime::min);
        let is_old = |id: &ObjectId| id.timestamp().timestamp_millis() + 1000 < cutoff.timestamp_millis();

        let alive: HashSet<EntityId> = entities.iter().map(|entity| entity.id).collect();
        let published = entities
            .iter()
            .flat_map(|entity| entity.earlier.iter().map(|earlier| earlier.master).chain(entity.master));
        let published: HashSet<ObjectId> = published.map(|master| master.0).collect();
        let (dead_drafts, drafts): (Vec<_>, Vec<_>) =
            drafts.into_iter().partition(|draft| draft.entity.is_none_or(|entity| !alive.contains(&entity)));
        let (dead_masters, masters): (Vec<_>, Vec<_>) =
            masters.into_iter().partition(|master| !published.contains(&master.id) && is_old(&master.id));
        for (collection, dead) in [(DRAFTS, dead_drafts), (MASTERS, dead_masters)] {
            self.delete_all(collection, "_id", &dead.iter().map(|holder| holder.id).collect::<Vec<_>>())
                .await?;
        }

        let needed: HashSet<ObjectId> = uploads
            .iter()
            .chain(&surveys)
            .chain(&named)
            .chain(&drafts)
            .chain(&jobs)
            .chain(&masters)
            .flat_map(|holder| &holder.files)
            .map(|file| file.0)
            .collect();
        let is_garbage = |id: &ObjectId| is_old(id) && !needed.contains(id);
        let garbage: Vec<ObjectId> = self.all_chunked().await?.into_iter().filter(is_garbage).collect();
        self.delete_chunks(&garbage).await?;
        self.folder.evict(|file| is_garbage(&file.0))?;
        self.folder.evict_surveys(|id| is_old(&id.0) && surveys.iter().all(|survey| survey.id != id.0))?;
        self.metrics.collected(garbage.len());
        for object in self.objects().await?.iter().filter(|object| is_garbage(&object.id.0)) {
            object.delete().await?;
            self.metrics.collected(self.delete(OBJECTS, doc! { "_id": object.id }).await? as usize);
        }
        Ok(())
    }

    pub(super) async fn delete_all(&self, collection: &str, field: &str, ids: &[ObjectId]) -> Result<()> {
        for ids in ids.chunks(IDS_AT_ONCE) {
            self.delete(collection, doc! { field: { "$in": ids } }).await?;
        }
        Ok(())
    }
}
