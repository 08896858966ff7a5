//! Saved connections and checks.

use chrono::{DateTime, Utc};
use mongodb::bson::doc;
use serde::{Deserialize, Serialize};

use super::documents::id;
use super::{Body, CHECKS, CONNECTIONS, FileId, Named, Store};
use crate::checks::{Definition, Schedule};
use crate::error::Result;
use crate::sources::Endpoint;

id!(ConnectionId, "connection");
id!(CheckId, "check");

/// Its password is sealed.
#[derive(Clone, Serialize, Deserialize)]
pub struct ConnectionBody(pub Endpoint);

#[derive(Clone, Serialize, Deserialize)]
pub struct CheckBody {
    pub definition: Definition,
    pub schedule: Option<Schedule>,
    /// The occurrences that are to fire next: of a run, and of its target.
    pub next: [Option<DateTime<Utc>>; 2],
}

impl Body for ConnectionBody {
    type Id = ConnectionId;
    const COLLECTION: &str = CONNECTIONS;
    const WHAT: &str = "connection";

    fn files(&self) -> Vec<FileId> {
        Vec::new()
    }
}

impl Body for CheckBody {
    type Id = CheckId;
    const COLLECTION: &str = CHECKS;
    const WHAT: &str = "check";

    fn files(&self) -> Vec<FileId> {
        Vec::new()
    }

    fn due(&self) -> Option<mongodb::bson::DateTime> {
        self.next.into_iter().flatten().min().map(super::stamp)
    }
}

impl Store {
    pub async fn due_checks(&self) -> Result<Vec<Named<CheckBody>>> {
        self.find(CHECKS, doc! { "due": { "$lte": mongodb::bson::DateTime::now() } }, doc! {}).await
    }
}
