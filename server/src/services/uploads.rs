//! Stores uploaded files, and hands them to a draft or a job.

use std::sync::Arc;

use converge_engine::merge::Choices;
use converge_engine::read::ReadOptions;
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use tempfile::TempPath;

use super::{App, Change};
use crate::error::Result;
use crate::store::{DatasetId, DraftBody, DraftDocument, EntityDocument, JobDocument, StoredDataset};

const STORED_AT_ONCE: usize = 3;

/// A file that has been received, and not yet stored.
pub struct Upload {
    file_name: String,
    digest: String,
    path: TempPath,
}

impl Upload {
    /// `digest` is the XXH3 hash of the bytes.
    pub fn new(file_name: String, digest: u128, path: TempPath) -> Self {
        Self { file_name, digest: format!("{digest:032x}"), path }
    }
}

impl App {
    pub async fn upload(
        self: &Arc<Self>,
        entity: &EntityDocument,
        upload: Upload,
        description: String,
        reading: ReadOptions,
    ) -> Result<DraftDocument> {
        let dataset = self.keep(entity, upload, description, reading).await?;
        let file = dataset.file.id;
        let draft = self
            .start_draft(entity.id, DraftBody { dataset, started_from: None, choices: Choices::default() })
            .await;
        self.store.let_go(&[file]).await.and(draft)
    }

    /// Queues the merge of files into an entity. Each comes with its description.
    pub async fn load(
        self: &Arc<Self>,
        entity: EntityDocument,
        uploads: Vec<(Upload, String, ReadOptions)>,
    ) -> Result<JobDocument> {
        let base = self.snapshot(entity, None).await?;
        let kept = uploads
            .into_iter()
            .map(|(upload, description, reading)| self.keep(&base.entity, upload, description, reading))
            .collect_vec();
        let change = Change::Load(futures::stream::iter(kept).buffered(STORED_AT_ONCE).try_collect().await?);
        let files = change.files();
        let job = self.submit(&base, change).await;
        self.store.let_go(&files).await.and(job)
    }

    async fn keep(
        self: &Arc<Self>,
        entity: &EntityDocument,
        upload: Upload,
        description: String,
        reading: ReadOptions,
    ) -> Result<StoredDataset> {
        let Upload { file_name, digest, path } = upload;
        let (id, file, uploaded) = (DatasetId::fresh(), self.store.adopt(path)?, chrono::Utc::now());
        let dataset = StoredDataset { id, file, file_name, digest, description, reading, uploaded };
        self.store.hold(file.id, entity.id).await?;
        // The file is read while MongoDB takes it in. If that fails, its job finds out again and says why.
        let (app, early, settings) = (Arc::clone(self), dataset.clone(), entity.settings.0.clone());
        tokio::spawn(async move { app.read(&app.job_engine, &early, &settings).await });
        self.store.save(file).await.map(|()| dataset)
    }
}
