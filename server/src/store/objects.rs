//! Files that are kept on S3 or in a shared folder. A document says where each is, so any server finds it,
//! and nothing is ever deleted there that this database did not put there.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use converge_engine::objects::Place;
use mongodb::bson::doc;
use serde::{Deserialize, Serialize};

use super::{FORMAT, FileId, OBJECTS, StartError, Store, StoredFile};
use crate::error::{Code, Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Object {
    #[serde(rename = "_id")]
    pub id: FileId,
    format: i32,
    pub url: String,
    pub bytes: u64,
}

impl Object {
    pub async fn download(&self, mut into: File) -> Result<()> {
        let url = self.url.clone();
        blocking(move || Place::parse(&url)?.download(&mut into)).await
    }

    pub async fn delete(&self) -> Result<()> {
        let url = self.url.clone();
        blocking(move || Place::parse(&url)?.delete()).await
    }
}

impl Store {
    /// A place that files can be written to.
    pub fn place(url: &str) -> Result<Place, StartError> {
        Place::writable(url).map_err(|cause| StartError::Place { url: url.to_owned(), cause })
    }

    pub(super) async fn put_object(
        &self,
        StoredFile { id, bytes }: StoredFile,
        from: PathBuf,
        to: &Place,
    ) -> Result<()> {
        // Each copy has a name of its own, so a move between two names of one folder cannot delete the only one.
        let place = to.child(&format!("{id}-{}", FileId::fresh()))?;
        let (object, file) =
            (Object { id, format: FORMAT, url: place.url().to_owned(), bytes }, File::open(from)?);
        blocking(move || place.upload(&file)).await?;
        self.on(OBJECTS, |all: mongodb::Collection<Object>| async move {
            all.replace_one(doc! { "_id": id }, object).upsert(true).await.map(drop)
        })
        .await
    }

    pub(super) async fn objects(&self) -> Result<Vec<Object>> {
        self.find(OBJECTS, doc! {}, doc! {}).await
    }
}

/// The cause can name hosts, so it goes to the log and not to the caller.
async fn blocking(work: impl FnOnce() -> io::Result<()> + Send + 'static) -> Result<()> {
    tokio::task::spawn_blocking(work).await?.map_err(|cause| match cause.kind() {
        kind if kind == ErrorKind::NotFound || converge_engine::is_disk_full(&cause) => Error::from(cause),
        _ => {
            tracing::warn!(%cause, "the place of the files is unavailable");
            Code::Unavailable
                .because("The place of the stored files cannot be reached. Try again in a moment")
        }
    })
}
