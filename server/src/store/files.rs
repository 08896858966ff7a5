//! Immutable files: whole in GridFS or on S3, and fetched into a disposable local cache.

use std::path::PathBuf;

use mongodb::bson::{DateTime, doc};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::documents::id;
use super::objects::Object;
use super::{FORMAT, OBJECTS, Store, UPLOADS};
use crate::error::{Code, Error, Result};

id!(FileId, "file");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StoredFile {
    pub id: FileId,
    pub bytes: u64,
}

impl Store {
    /// Moves a file from the data folder's place for temporary ones into the cache, where it can
    /// be read at once. It is stored only by `save`.
    pub fn adopt(&self, file: TempPath) -> Result<StoredFile> {
        let stored = StoredFile { id: FileId::fresh(), bytes: file.metadata()?.len() };
        file.persist(self.folder.cached(stored.id)).map(|()| stored).map_err(Error::internal)
    }

    /// As `adopt`, for a file that is to hold these bytes.
    pub async fn adopt_bytes(&self, bytes: Vec<u8>) -> Result<StoredFile> {
        let path = self.folder.temp_file()?.into_temp_path();
        tokio::fs::write(&path, bytes).await?;
        self.adopt(path)
    }

    pub async fn save_bytes(&self, bytes: Vec<u8>) -> Result<StoredFile> {
        let file = self.adopt_bytes(bytes).await?;
        self.save(file).await.map(|()| file)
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

    pub async fn save(&self, file: StoredFile) -> Result<()> {
        self.put(file, self.folder.cached(file.id)).await
    }

    pub(super) async fn put(&self, file: StoredFile, from: PathBuf) -> Result<()> {
        match &self.place {
            Some(place) => self.put_object(file, from, place).await,
            None => self.put_chunks(file, from).await,
        }
    }

    /// Where the file can be read.
    pub async fn fetch(&self, file: StoredFile) -> Result<PathBuf> {
        let (path, store) = (self.folder.cached(file.id), self.clone());
        // The cache is not synced to disk, so a power cut can leave a file short.
        if std::fs::metadata(&path).is_ok_and(|found| found.len() == file.bytes) {
            return Ok(path);
        }
        let work = async move {
            let copy = match store.download(file).await {
                // It may have been moved since it was looked up.
                Err(error) if error.code == Code::Internal => store.download(file).await,
                other => other,
            };
            copy?.persist(&path).map(|()| path).map_err(Error::internal)
        };
        tokio::spawn(work).await?
    }

    pub(super) async fn download(&self, file: StoredFile) -> Result<TempPath> {
        let (into, path) = self.folder.temp_file()?.into_parts();
        match self.find_one::<Object>(OBJECTS, doc! { "_id": file.id }).await? {
            Some(object) => object.download(into).await,
            None => self.get_chunks(file.id, into).await,
        }?;
        match path.metadata()?.len() {
            bytes if bytes == file.bytes => Ok(path),
            bytes => {
                Err(Error::internal(format!("the file {} has {bytes} bytes, not {}", file.id, file.bytes)))
            }
        }
    }
}
