//! Immutable files: whole in GridFS, and fetched into a disposable local cache.

use std::path::PathBuf;

use futures::{AsyncReadExt as _, AsyncWriteExt as _};
use mongodb::Database;
use mongodb::bson::{DateTime, doc};
use mongodb::gridfs::GridFsBucket;
use mongodb::options::{GridFsBucketOptions, WriteConcern};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::documents::id;
use super::{FORMAT, Store, UPLOADS};
use crate::error::{Error, Result};

pub(super) const FILES: &str = "fs.files";
pub(super) const CHUNKS: &str = "fs.chunks";
/// Fewer and larger chunks than the default cost MongoDB less per byte.
const CHUNK_BYTES: usize = 1 << 20;

id!(FileId, "file");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StoredFile {
    pub id: FileId,
    pub bytes: u64,
}

/// Chunks do not wait for the journal. The document that comes to name the file does, and the
/// journal is written in order.
pub(super) fn bucket(database: &Database) -> GridFsBucket {
    let options = GridFsBucketOptions::builder()
        .chunk_size_bytes(CHUNK_BYTES as u32)
        .write_concern(WriteConcern::nodes(1));
    database.gridfs_bucket(options.build())
}

impl Store {
    /// Moves a file from the data folder's place for temporary ones into the cache, where it can
    /// be read at once. It is stored only by `save`.
    pub fn adopt(&self, file: TempPath) -> Result<StoredFile> {
        let stored = StoredFile { id: FileId::fresh(), bytes: file.metadata()?.len() };
        file.persist(self.folder.cached(stored.id)).map(|()| stored).map_err(Error::internal)
    }

    /// Keeps uploads from the collector until `let_go`, by when a draft, job or survey names them.
    pub async fn hold(&self, files: &[FileId]) -> Result<()> {
        let Some(&first) = files.first() else { return Ok(()) };
        self.insert(
            UPLOADS,
            doc! { "_id": first, "format": FORMAT, "files": files, "started": DateTime::now() },
        )
        .await
    }

    pub async fn let_go(&self, files: &[FileId]) -> Result<()> {
        self.delete(UPLOADS, doc! { "_id": { "$in": files } }).await.map(drop)
    }

    pub async fn save(&self, stored: StoredFile) -> Result<()> {
        let (id, store) = (stored.id, self.clone());
        let work = async move {
            let mut source = tokio::fs::File::open(store.folder.cached(id)).await?;
            let mut target = store.bucket.open_upload_stream(id.to_string()).id(id.into()).await?;
            let mut block = vec![0; (2 * CHUNK_BYTES).min(stored.bytes as usize)];
            loop {
                match source.read(&mut block).await? {
                    0 => break,
                    read => target.write_all(&block[..read]).await.map_err(unavailable)?,
                }
            }
            target.close().await.map_err(unavailable)
        };
        tokio::spawn(work).await?
    }

    /// Where the file can be read.
    pub async fn fetch(&self, file: StoredFile) -> Result<PathBuf> {
        let (path, store) = (self.folder.cached(file.id), self.clone());
        // The cache is not synced to disk, so a power cut can leave a file short.
        if std::fs::metadata(&path).is_ok_and(|found| found.len() == file.bytes) {
            return Ok(path);
        }
        let work = async move {
            let mut source = store.bucket.open_download_stream(file.id.into()).await?;
            let (target, temporary) = store.folder.temp_file()?.into_parts();
            let (mut target, mut block) = (tokio::fs::File::from_std(target), vec![0; 2 * CHUNK_BYTES]);
            loop {
                match source.read(&mut block).await.map_err(unavailable)? {
                    0 => break,
                    read => target.write_all(&block[..read]).await?,
                }
            }
            target.flush().await?;
            temporary.persist(&path).map_err(Error::internal)?;
            Ok(path)
        };
        tokio::spawn(work).await?
    }
}

/// GridFS streams wrap the driver's errors in those of I/O.
fn unavailable(error: std::io::Error) -> Error {
    mongodb::error::Error::from(error).into()
}
