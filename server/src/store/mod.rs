//! Everything that is stored. No other code names a MongoDB collection or a stored file's path.
//!
//! There are no transactions: files are immutable, and one conditional update of one document publishes.

mod checks;
mod collect;
mod dataset;
mod documents;
mod drafts;
mod entities;
mod error;
mod files;
mod folder;
mod gridfs;
mod install;
mod jobs;
mod manifest;
mod mongod;
mod moving;
mod named;
mod objects;
mod reconciliations;
mod relationships;
mod runs;
mod secret;
mod surveys;

use std::sync::Arc;
use std::time::Duration;

use converge_engine::objects::Place;
use futures::TryStreamExt;
use mongodb::bson::{Document, doc};
use mongodb::error::ErrorKind;
use mongodb::event::EventHandler;
use mongodb::event::command::CommandEvent;
use mongodb::options::{ClientOptions, IndexOptions, ReturnDocument, WriteConcern};
use mongodb::{Client, Collection, Database, IndexModel};
use serde::de::DeserializeOwned;

pub use self::checks::{CheckBody, CheckId, ConnectionBody, ConnectionId};
pub use self::dataset::{StoredDataset, StoredVersion, Terms};
pub use self::documents::{
    DatasetId, DraftDocument, DraftId, EntityDocument, EntityId, FORMAT, JobDocument, JobId, JobState,
    MasterCounts, MasterDocument, MasterHeading, MasterId, Packed, Progress,
};
pub use self::error::StartError;
pub use self::files::{FileId, StoredFile};
pub use self::folder::DataFolder;
pub use self::manifest::{Analysis, DraftBody, Effect, Manifest, StoredField, StoredSheet};
pub use self::mongod::Mongod;
pub use self::named::{Body, Id, Named};
pub use self::reconciliations::{
    Inputs, ReconciliationBody, ReconciliationDocument, ReconciliationId, Run, StoredSide,
};
pub use self::relationships::{End, RelationshipId};
pub use self::runs::{Delivery, PastRun, RunDocument, RunId, RunOutcome, RunState};
pub use self::secret::Secret;
pub use self::surveys::{StoredFindings, SurveyBody, SurveyDocument, SurveyFile, SurveyId};
use crate::error::Result;
use crate::metrics::Metrics;

const DEFAULT_DATABASE: &str = "converge";
const ENTITIES: &str = "entities";
const MASTERS: &str = "masters";
const DRAFTS: &str = "drafts";
const JOBS: &str = "jobs";
const SURVEYS: &str = "surveys";
const RECONCILIATIONS: &str = "reconciliations";
const RELATIONSHIPS: &str = "relationships";
const CONNECTIONS: &str = "connections";
const CHECKS: &str = "checks";
const RUNS: &str = "runs";
/// Files that are being stored, and that no draft or job names yet.
const UPLOADS: &str = "uploads";
/// Where each file is that is not in GridFS.
const OBJECTS: &str = "objects";
/// One document holds the format version of all the others, and one the lease of whoever moves files.
const SCHEMA: &str = "schema";
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Store {
    database: Database,
    bucket: mongodb::gridfs::GridFsBucket,
    /// Where new files go, if not into GridFS.
    place: Option<Place>,
    pub folder: Arc<DataFolder>,
    metrics: Arc<Metrics>,
}

impl Store {
    async fn options(url: &str) -> Result<ClientOptions, StartError> {
        ClientOptions::parse(url).await.map_err(|error| {
            if matches!(*error.kind, ErrorKind::InvalidArgument { .. }) {
                StartError::Url
            } else {
                error.into()
            }
        })
    }

    pub async fn open(
        mut options: ClientOptions,
        place: Option<Place>,
        folder: Arc<DataFolder>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, StartError> {
        let counter = Arc::clone(&metrics);
        options.command_event_handler = Some(EventHandler::callback(move |event| {
            if let CommandEvent::Started(started) = event {
                let collection =
                    started.command.get_str(&started.command_name).or(started.command.get_str("collection"));
                counter.command(&started.command_name, collection.unwrap_or_default());
            }
        }));
        // A change is acknowledged only once a crash cannot undo it, and every read sees it.
        let mut durable = WriteConcern::majority();
        durable.journal = Some(true);
        options.write_concern = Some(durable);
        options.selection_criteria = None;
        options.server_selection_timeout.get_or_insert(PATIENCE);
        let name = options.default_database.clone().unwrap_or_else(|| DEFAULT_DATABASE.to_owned());
        let database = Client::with_options(options)?.database(&name);
        let store = Self { bucket: gridfs::bucket(&database), place, database, folder, metrics };
        store.prepare().await?;
        Ok(store)
    }

    async fn prepare(&self) -> Result<(), StartError> {
        let schema = self.database.collection::<Document>(SCHEMA);
        let found = schema
            .find_one_and_update(doc! { "_id": "format" }, doc! { "$setOnInsert": { "version": FORMAT } });
        let found = found.upsert(true).return_document(ReturnDocument::After).await?;
        match found.and_then(|found| found.get_i32("version").ok()) {
            Some(FORMAT) => {}
            other => return Err(StartError::Format(other.unwrap_or_default())),
        }
        let indexes = [
            (ENTITIES, doc! { "name_key": 1 }, true),
            (ENTITIES, doc! { "datasets": 1 }, false),
            (DRAFTS, doc! { "entity": 1 }, false),
            (JOBS, doc! { "entity": 1 }, false),
            (JOBS, doc! { "state": 1 }, false),
            (SURVEYS, doc! { "name_key": 1 }, true),
            (RECONCILIATIONS, doc! { "name_key": 1 }, true),
            (CONNECTIONS, doc! { "name_key": 1 }, true),
            (CHECKS, doc! { "name_key": 1 }, true),
            (CHECKS, doc! { "due": 1 }, false),
            (RUNS, doc! { "due": 1 }, false),
            (RUNS, doc! { "state": 1 }, false),
            (RUNS, doc! { "series": 1 }, false),
            (RUNS, jobs::newest_first(), false),
            (RELATIONSHIPS, doc! { "ends.entity": 1 }, false),
        ];
        for (collection, keys, unique) in indexes {
            let index =
                IndexModel::builder().keys(keys).options(IndexOptions::builder().unique(unique).build());
            self.database.collection::<Document>(collection).create_index(index.build()).await?;
        }
        Ok(())
    }

    pub async fn ping(&self) -> Result<()> {
        let database = self.database.clone();
        spawned(async move { database.run_command(doc! { "ping": 1 }).await.map(drop) }).await
    }

    /// Runs `work` on a collection, to its end even if the caller stops waiting.
    async fn on<D, T, F>(&self, collection: &str, work: impl FnOnce(Collection<D>) -> F) -> Result<T>
    where
        D: Send + Sync,
        T: Send + 'static,
        F: Future<Output = mongodb::error::Result<T>> + Send + 'static,
    {
        spawned(work(self.database.collection(collection))).await
    }

    async fn find_one<D: DeserializeOwned + Send + Sync + 'static>(
        &self,
        collection: &str,
        filter: Document,
    ) -> Result<Option<D>> {
        self.on(collection, |all| async move { all.find_one(filter).await }).await
    }

    /// With an empty `projection`, whole documents.
    async fn find<D: DeserializeOwned + Send + Sync + 'static>(
        &self,
        collection: &str,
        filter: Document,
        projection: Document,
    ) -> Result<Vec<D>> {
        self.on(collection, |all| async move {
            all.find(filter)
                .projection(projection)
                .sort(doc! { "_id": 1 })
                .batch_size(u32::from(u16::MAX))
                .await?
                .try_collect()
                .await
        })
        .await
    }

    /// Some of the documents in order, and how many there are in all.
    async fn page<D: DeserializeOwned + Send + Sync + 'static>(
        &self,
        collection: &str,
        filter: Document,
        sort: Document,
        span: std::ops::Range<usize>,
    ) -> Result<(Vec<D>, usize)> {
        self.on(collection, |all: Collection<D>| async move {
            let total = all.count_documents(filter.clone()).await? as usize;
            if span.is_empty() || span.start >= total {
                return Ok((Vec::new(), total));
            }
            let found = all
                .find(filter)
                .sort(sort)
                .skip(span.start as u64)
                .limit(span.len() as i64)
                .batch_size(span.len() as u32);
            Ok((found.await?.try_collect().await?, total))
        })
        .await
    }

    async fn insert<D: serde::Serialize + Send + Sync + 'static>(
        &self,
        collection: &str,
        document: D,
    ) -> Result<()> {
        self.on(collection, |all: Collection<D>| async move { all.insert_one(document).await.map(drop) })
            .await
    }

    /// Updates the document that still matches `filter`, and gives it as it then is.
    async fn update<D: DeserializeOwned + Send + Sync + 'static>(
        &self,
        collection: &str,
        filter: Document,
        update: Document,
    ) -> Result<Option<D>> {
        self.on(collection, |all| async move {
            all.find_one_and_update(filter, update).return_document(ReturnDocument::After).await
        })
        .await
    }

    async fn delete(&self, collection: &str, filter: Document) -> Result<u64> {
        self.on(collection, |all: Collection<Document>| async move {
            Ok(all.delete_many(filter).await?.deleted_count)
        })
        .await
    }
}

pub fn stamp(at: chrono::DateTime<chrono::Utc>) -> mongodb::bson::DateTime {
    mongodb::bson::DateTime::from_system_time(at.into())
}

pub fn unstamp(at: mongodb::bson::DateTime) -> chrono::DateTime<chrono::Utc> {
    at.to_system_time().into()
}

/// The driver's futures must never be dropped midway.
async fn spawned<T: Send + 'static>(
    work: impl Future<Output = mongodb::error::Result<T>> + Send + 'static,
) -> Result<T> {
    Ok(tokio::spawn(work).await??)
}
