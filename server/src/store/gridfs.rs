//! Files that are kept in MongoDB.

use std::collections::HashSet;
use std::path::PathBuf;

use futures::{AsyncReadExt as _, AsyncWriteExt as _, TryStreamExt};
use mongodb::Database;
use mongodb::bson::oid::ObjectId;
use mongodb::bson::{Document, doc};
use mongodb::gridfs::GridFsBucket;
use mongodb::options::{GridFsBucketOptions, WriteConcern};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{FileId, Store, StoredFile};
use crate::error::{Error, Result};

pub(super) const FILES: &str = "fs.files";
const CHUNKS: &str = "fs.chunks";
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
                    read => target.write_all(&block[..read]).await.map_err(unwrapped)?,
                }
            }
            target.close().await.map_err(unwrapped)
        };
        tokio::spawn(work).await?
    }

    pub(super) async fn get_chunks(&self, id: FileId, into: std::fs::File) -> Result<()> {
        let bucket = self.bucket.clone();
        let work = async move {
            let mut source = bucket.open_download_stream(id.into()).await?;
            let (mut target, mut block) = (tokio::fs::File::from_std(into), vec![0; 2 * CHUNK_BYTES]);
            loop {
                match source.read(&mut block).await.map_err(unwrapped)? {
                    0 => break,
                    read => target.write_all(&block[..read]).await?,
                }
            }
            Ok(target.flush().await?)
        };
        tokio::spawn(work).await?
    }

    /// An upload that was cut short has chunks, but no entry among the files.
    pub(super) async fn all_chunked(&self) -> Result<HashSet<ObjectId>> {
        // The answer of `distinct` is one document, which holds only some 800,000 ids.
        let owners = [doc! { "$sort": { "files_id": 1 } }, doc! { "$group": { "_id": "$files_id" } }];
        let mut all: Vec<Document> =
            self.on::<Document, _, _>(CHUNKS, |all| async move {
                all.aggregate(owners).await?.try_collect().await
            })
            .await?;
        all.extend(self.find(FILES, doc! {}, doc! { "_id": 1 }).await?);
        Ok(all.iter().filter_map(|file| file.get_object_id("_id").ok()).collect())
    }

    pub(super) async fn delete_chunks(&self, files: &[ObjectId]) -> Result<()> {
        self.delete_all(FILES, "_id", files).await?;
        self.delete_all(CHUNKS, "files_id", files).await
    }
}

/// GridFS streams wrap the driver's errors in those of I/O.
fn unwrapped(error: std::io::Error) -> Error {
    error.downcast().unwrap_or_else(mongodb::error::Error::from).into()
}
