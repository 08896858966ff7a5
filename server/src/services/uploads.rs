//! Stores uploaded files, and hands them to a draft or a job.

use std::sync::Arc;

use converge_engine::Settings;
use converge_engine::read::ReadOptions;
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use tempfile::TempPath;

use super::{App, Change, Snapshot};
use crate::error::Result;
use crate::store::{DraftBody, DraftDocument, EntityDocument, JobDocument, StoredDataset, StoredVersion};

pub(super) const STORED_AT_ONCE: usize = 3;

/// A file that has been received, and not yet stored.
pub struct Upload {
    pub file_name: String,
    pub(super) digest: String,
    pub(super) path: TempPath,
}

impl Upload {
    /// Of a file that is built into the binary.
    pub(super) fn of_bytes(app: &App, file_name: &str, bytes: &[u8]) -> Result<Self> {
        let (mut file, path) = app.store.folder.temp_file()?.into_parts();
        std::io::Write::write_all(&mut file, bytes)?;
        Ok(Self::new(file_name.to_owned(), xxhash_rust::xxh3::xxh3_128(bytes), path))
    }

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
        let dataset = StoredDataset::new(self.keep(&entity.settings.0, upload, reading).await?, description);
        let file = dataset.latest.file.id;
        let draft = self.start_draft(entity.id, DraftBody::new(dataset)).await;
        self.store.let_go(&[file]).await.and(draft)
    }

    /// Stores files, and queues the change that is made of them.
    pub async fn submit_files(
        self: &Arc<Self>,
        base: &Snapshot,
        uploads: Vec<(Upload, ReadOptions)>,
        change: impl FnOnce(Vec<StoredVersion>) -> Change,
    ) -> Result<JobDocument> {
        let kept = uploads
            .into_iter()
            .map(|(upload, reading)| self.keep(&base.entity.settings.0, upload, reading))
            .collect_vec();
        let change = change(futures::stream::iter(kept).buffered(STORED_AT_ONCE).try_collect().await?);
        let files = change.files();
        let job = self.submit(base, change).await;
        self.store.let_go(&files).await.and(job)
    }

    pub(super) async fn keep(
        self: &Arc<Self>,
        settings: &Settings,
        upload: Upload,
        reading: ReadOptions,
    ) -> Result<StoredVersion> {
        let Upload { file_name, digest, path } = upload;
        let file = self.store.adopt(path)?;
        let version = StoredVersion::new(file, file_name, digest, reading);
        self.store.hold(&[file.id]).await?;
        // The file is read while MongoDB takes it in. If that fails, its job finds out again and says why.
        let (app, early, settings) = (Arc::clone(self), version.clone(), settings.clone());
        tokio::spawn(async move { app.read_version(&app.job_engine, &early, &settings).await });
        self.store.save(file).await.map(|()| version)
    }
}
