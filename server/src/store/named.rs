//! Documents that have a name of their own and one packed body: surveys, reconciliations, connections and checks.

use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use mongodb::bson::oid::ObjectId;
use mongodb::bson::{DateTime, Document, doc, to_bson};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{FORMAT, FileId, JobId, Packed, Store};
use crate::error::{Error, Result};

pub trait Id:
    Copy + Display + FromStr<Err = Error> + Serialize + DeserializeOwned + Send + Sync + 'static
{
    fn of(id: ObjectId) -> Self;
    fn raw(self) -> ObjectId;
}

pub trait Body: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    type Id: Id;
    const COLLECTION: &str;
    /// What a message calls it.
    const WHAT: &str;

    /// Those that it keeps from the collector.
    fn files(&self) -> Vec<FileId>;

    /// When it next has something to do by itself.
    fn due(&self) -> Option<DateTime> {
        None
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Named<B: Body> {
    #[serde(rename = "_id")]
    pub id: B::Id,
    pub format: i32,
    pub name: String,
    /// The name in lower case, which is unique.
    pub name_key: String,
    pub created: DateTime,
    /// Rises with every change to `body`.
    pub revision: u32,
    /// Its newest job.
    pub job: Option<JobId>,
    pub files: Vec<FileId>,
    pub due: Option<DateTime>,
    pub body: Packed<B>,
}

impl Store {
    pub async fn create<B: Body + Default>(&self, name: String) -> Result<Named<B>> {
        self.create_with(name, B::default()).await
    }

    pub async fn create_with<B: Body>(&self, name: String, body: B) -> Result<Named<B>> {
        let (id, created, name_key) = (B::Id::of(ObjectId::new()), DateTime::now(), name.to_lowercase());
        let (revision, job, files, due, body) = (0, None, body.files(), body.due(), Packed(body));
        let document = Named { id, format: FORMAT, name, name_key, created, revision, job, files, due, body };
        self.insert(B::COLLECTION, document.clone()).await.map(|()| document)
    }

    pub async fn get<B: Body>(&self, id: B::Id) -> Result<Named<B>> {
        self.find_one(B::COLLECTION, doc! { "_id": id.raw() })
            .await?
            .ok_or_else(|| Error::not_found(B::WHAT, id))
    }

    pub async fn get_named<B: Body>(&self, name: &str) -> Result<Option<Named<B>>> {
        self.find_one(B::COLLECTION, doc! { "name_key": name.trim().to_lowercase() }).await
    }

    pub async fn all<B: Body>(&self) -> Result<Vec<Named<B>>> {
        self.find(B::COLLECTION, doc! {}, doc! {}).await
    }

    /// Newest first.
    pub async fn list<B: Body>(&self, span: Range<usize>) -> Result<(Vec<Named<B>>, usize)> {
        self.page(B::COLLECTION, doc! {}, doc! { "_id": -1 }, span).await
    }

    /// `change` is applied again if someone else changes the body meanwhile, so neither's is lost.
    pub async fn change<B: Body>(
        &self,
        id: B::Id,
        change: impl Fn(&mut B) -> Result<()>,
    ) -> Result<Named<B>> {
        loop {
            let Named { revision, mut body, .. } = self.get::<B>(id).await?;
            change(&mut body.0)?;
            let update = doc! { "$set": { "body": to_bson(&body)?, "files": body.0.files(), "due": body.0.due() }, "$inc": { "revision": 1 } };
            let filter = doc! { "_id": id.raw(), "revision": revision };
            if let Some(changed) = self.update(B::COLLECTION, filter, update).await? {
                return Ok(changed);
            }
        }
    }

    pub async fn rename<B: Body>(&self, id: B::Id, name: &str) -> Result<Named<B>> {
        let update = doc! { "$set": { "name": name, "name_key": name.to_lowercase() } };
        self.update(B::COLLECTION, doc! { "_id": id.raw() }, update)
            .await?
            .ok_or_else(|| Error::not_found(B::WHAT, id))
    }

    pub async fn note_job<B: Body>(&self, id: B::Id, job: JobId) -> Result<()> {
        self.update::<Document>(B::COLLECTION, doc! { "_id": id.raw() }, doc! { "$set": { "job": job } })
            .await
            .map(drop)
    }

    /// Its files are left to the collector, which keeps those that something else names.
    pub async fn remove<B: Body>(&self, id: B::Id) -> Result<()> {
        match self.delete(B::COLLECTION, doc! { "_id": id.raw() }).await? {
            0 => Err(Error::not_found(B::WHAT, id)),
            _ => Ok(()),
        }
    }
}
