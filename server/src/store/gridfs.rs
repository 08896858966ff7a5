//! Files that are kept in MongoDB.

use std::path::PathBuf;

use futures::{AsyncReadExt as _, AsyncWriteExt as _};
use mongodb::Database;
use mongodb::bson::oid::ObjectId;
use mongodb::gridfs::GridFsBucket;
use mongodb::options::{GridFsBucketOptions, WriteConcern};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{FileId, Store, StoredFile};
use crate::error::{Error, Result};

pub(super) const FILES: &str = "fs.files";
pub(super) const CHUNKS: &str = "fs.chunks";
/// Fewer and larger chunks than the default cost MongoDB less per byte.
const CHUNK_BYTES: usize = 1 << 20;

/// Chunks reach a majority, or a new primary could take the document that names a file it lacks. They do
/// not wait for the journal: that document does, and the journal is written in order.
pub(super) fn bucket(database: &Database) -> GridFsBucket {
    let mut replicated = WriteConcern::majority();
    replicated.journal = Some(false);
    let options =
        GridFsBucketOptions::builder().chunk_size_bytes(CHUNK_BYTES as u32).write_concern(replicated);
    database.gridfs_bucket(options.build())
}

impl Store {
    pub(super) async fn put_chunks(&self, StoredFile { id, bytes }: StoredFile, from: PathBuf) -> Result<()> {
        let bucket = self.bucket.clone();
        let work = async move {
            let mut source = tokio::fs::File::open(from).await?;
            let mut target = bucket.open_upload_stream(id.to_string()).id(id.into()).await?;
            let mut block = vec![0; (2 * CHUNK_BYTES).min(bytes as usize)];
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

    pub(super) async fn get_chunks(&self, id: FileId, into: std::fs::File) -> Result<()> {
        let bucket = self.bucket.clone();
        let work = async move {
            let mut source = bucket.open_download_stream(id.into()).await?;
            let (mut target, mut block) = (tokio::fs::File::from_std(into), vec![0; 2 * CHUNK_BYTES]);
            loop {
                match source.read(&mut block).await.map_err(unavailable)? {
                    0 => break,
                    read => target.write_all(&block[..read]).await?,
                }
            }
            Ok(target.flush().await?)
        };
        tokio::spawn(work).await?
    }

    pub(super) async fn delete_chunks(&self, files: &[ObjectId]) -> Result<()> {
        self.delete_all(FILES, "_id", files).await?;
        self.delete_all(CHUNKS, "files_id", files).await
    }
}

/// GridFS streams wrap the driver's errors in those of I/O.
fn unavailable(error: std::io::Error) -> Error {
    mongodb::error::Error::from(error).into()
}
