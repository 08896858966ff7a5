//! Moves every file to where new ones go. Each is copied, then named in its new place, then deleted from its old.

use std::collections::HashSet;
use std::time::Duration;

use mongodb::bson::oid::ObjectId;
use mongodb::bson::{Document, doc};
use serde::Deserialize;

use super::gridfs::FILES;
use super::{FileId, OBJECTS, SCHEMA, Store, StoredFile, stamp};
use crate::error::{Code, Error, Result};

const LEASE: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Chunked {
    #[serde(rename = "_id")]
    id: FileId,
    length: u64,
}

impl Store {
    /// Gives the files that it moved. Two moves at once could each delete the copy that the other relies on,
    /// so it holds a lease.
    pub async fn move_files(&self) -> Result<Vec<StoredFile>> {
        let holder = ObjectId::new();
        self.lease(holder).await?;
        let renew = async {
            loop {
                tokio::time::sleep(LEASE / 6).await;
                if let Err(error) = self.lease(holder).await {
                    break error;
                }
            }
        };
        let moved = tokio::select! { moved = self.move_each() => moved, error = renew => Err(error) };
        self.delete(SCHEMA, doc! { "_id": "moving", "holder": holder }).await?;
        moved
    }

    async fn lease(&self, holder: ObjectId) -> Result<()> {
        let now = chrono::Utc::now();
        let free =
            doc! { "_id": "moving", "$or": [{ "holder": holder }, { "until": { "$lt": stamp(now) } }] };
        let taken = doc! { "$set": { "holder": holder, "until": stamp(now + LEASE) } };
        let leased =
            self.on::<Document, _, _>(
                SCHEMA,
                |all| async move { all.update_one(free, taken).upsert(true).await },
            );
        leased.await.map(drop).map_err(|error: Error| match error.code {
            Code::NameTaken => Code::Unavailable.because("another move is running, or was half a minute ago"),
            _ => error,
        })
    }

    async fn move_each(&self) -> Result<Vec<StoredFile>> {
        let (objects, mut moved) = (self.objects().await?, Vec::new());
        if let Some(place) = &self.place {
            let copied: HashSet<FileId> = objects.iter().map(|object| object.id).collect();
            for Chunked { id, length } in self.find::<Chunked>(FILES, doc! {}, doc! { "length": 1 }).await? {
                let file = StoredFile { id, bytes: length };
                if !copied.contains(&id) {
                    let copy = self.download(file).await?;
                    self.put_object(file, copy.to_path_buf(), place).await?;
                    moved.push(file);
                }
                self.delete_chunks(&[id.0]).await?;
            }
        }
        for object in objects {
            let folder = object.url.rsplit_once('/').map(|(folder, _)| folder);
            if self.place.as_ref().is_some_and(|place| Some(place.url()) == folder) {
                continue;
            }
            let file = StoredFile { id: object.id, bytes: object.bytes };
            let copy = self.download(file).await?;
            // An interrupted move may have left some.
            self.delete_chunks(&[file.id.0]).await?;
            self.put(file, copy.to_path_buf()).await?;
            if self.place.is_none() {
                self.delete(OBJECTS, doc! { "_id": file.id }).await?;
            }
            object.delete().await?;
            moved.push(file);
        }
        Ok(moved)
    }
}
