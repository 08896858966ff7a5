//! The documents of each collection. Users' names are values in them, never field names.

use std::io::BufWriter;

use converge_engine::merge::DatasetReport;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use mongodb::bson::spec::BinarySubtype;
use mongodb::bson::{Binary, DateTime};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Analysis, DraftBody, Effect, FileId, Manifest};
use crate::error::Error;
use crate::jobs::Work;

/// The format version of every document.
pub const FORMAT: i32 = 1;
/// MongoDB allows a document 16 MB.
const MOST_PACKED_BYTES: usize = 15_000_000;

/// Declares an id that cannot be passed for another kind.
macro_rules! id {
    ($name:ident, $what:literal) => {
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
        )]
        #[serde(transparent)]
        pub struct $name(pub(in crate::store) mongodb::bson::oid::ObjectId);

        impl $name {
            pub fn fresh() -> Self {
                Self(mongodb::bson::oid::ObjectId::new())
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::error::Error;

            fn from_str(text: &str) -> crate::error::Result<Self> {
                text.parse().map(Self).map_err(|_| crate::error::Error::not_found($what, text))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl crate::store::Id for $name {
            fn of(id: mongodb::bson::oid::ObjectId) -> Self {
                Self(id)
            }

            fn raw(self) -> mongodb::bson::oid::ObjectId {
                self.0
            }
        }

        impl From<$name> for mongodb::bson::Bson {
            fn from(id: $name) -> Self {
                id.0.into()
            }
        }
    };
}
pub(super) use id;

id!(EntityId, "entity");
id!(MasterId, "master");
id!(DatasetId, "dataset");
id!(DraftId, "draft");
id!(JobId, "job");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EntityDocument {
    #[serde(rename = "_id")]
    pub id: EntityId,
    pub format: i32,
    pub name: String,
    /// The name in lower case, which is unique.
    pub name_key: String,
    pub created: DateTime,
    pub settings: Packed<converge_engine::Settings>,
    pub settings_revision: u32,
    /// How many masters have been published.
    pub version: u32,
    pub master: Option<MasterId>,
    /// Those of the current master, to find their entity by.
    pub datasets: Vec<DatasetId>,
    /// Oldest first.
    pub earlier: Vec<Superseded>,
    /// The last jobs that published, so that one which runs twice publishes once.
    pub jobs: Vec<JobId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Superseded {
    pub master: MasterId,
    pub version: u32,
    pub since: DateTime,
}

/// Never changed. It counts only once an entity points at it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MasterDocument {
    #[serde(rename = "_id")]
    pub id: MasterId,
    pub format: i32,
    pub entity: EntityId,
    pub version: u32,
    pub published: DateTime,
    /// What was done, as a sentence.
    pub change: String,
    pub files: Vec<FileId>,
    /// For lists, which then need not unpack the manifest. Not every stored master has them.
    #[serde(default)]
    pub counts: Option<MasterCounts>,
    pub manifest: Packed<Manifest>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MasterCounts {
    pub datasets: u64,
    pub records: u64,
    pub conflicts: u64,
}

/// A master's document without its manifest.
#[derive(Deserialize)]
pub struct MasterHeading {
    pub version: u32,
    pub published: DateTime,
    pub change: String,
    pub counts: Option<MasterCounts>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DraftDocument {
    #[serde(rename = "_id")]
    pub id: DraftId,
    pub format: i32,
    pub entity: EntityId,
    pub created: DateTime,
    /// The newest analysis that was asked for. It changes with every change to `body`.
    pub job: JobId,
    pub files: Vec<FileId>,
    pub body: Packed<DraftBody>,
    /// The result of that analysis, once it is done.
    pub analysis: Option<Packed<Analysis>>,
}

impl DraftDocument {
    /// There is none until its analysis has succeeded.
    pub fn outcome(&self) -> Option<&(DatasetReport, Effect)> {
        self.analysis.as_ref()?.0.outcome.as_ref().ok()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobDocument {
    #[serde(rename = "_id")]
    pub id: JobId,
    pub format: i32,
    /// Or the queue of its survey or reconciliation.
    pub entity: EntityId,
    pub created: DateTime,
    pub description: String,
    pub work: Packed<Work>,
    pub files: Vec<FileId>,
    pub state: JobState,
    /// The server that holds it, and until when unless that renews the lease.
    pub owner: Option<String>,
    pub lease: DateTime,
    /// When it was first taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<DateTime>,
    pub attempts: u32,
    pub cancel: bool,
    pub progress: Progress,
    pub finished: Option<DateTime>,
    pub error: Option<Error>,
    /// The version of the master once it was done.
    pub version: Option<u32>,
}

/// Where a job stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, async_graphql::Enum)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum JobState {
    /// It waits for the entity's earlier jobs, or for a server.
    Queued,
    /// A server is working on it.
    Running,
    /// It is done.
    Succeeded,
    /// It changed nothing. `error` says why.
    Failed,
    /// It was cancelled, and changed nothing.
    Cancelled,
}

impl JobState {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// What a job is doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, async_graphql::SimpleObject)]
pub struct Progress {
    /// Such as "Merging risk". Empty before it starts and after it ends.
    pub step: String,
    /// How much of the step is done, from 0 to 1, where that is known.
    pub fraction: Option<f64>,
}

/// Stored as gzipped JSON, so that a wide entity fits a document and no name of a column becomes a field name.
#[derive(Clone, Debug, Default)]
pub struct Packed<T>(pub T);

impl<T: Serialize> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        let mut packer = BufWriter::with_capacity(1 << 16, GzEncoder::new(Vec::new(), Compression::fast()));
        serde_json::to_writer(&mut packer, &self.0).map_err(S::Error::custom)?;
        let bytes = packer.into_inner().map_err(S::Error::custom)?.finish().map_err(S::Error::custom)?;
        if bytes.len() > MOST_PACKED_BYTES {
            return Err(S::Error::custom(
                "The entity has more columns than can be stored. Split it into several",
            ));
        }
        Binary { subtype: BinarySubtype::Generic, bytes }.serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;
        let json =
            std::io::read_to_string(GzDecoder::new(Binary::deserialize(deserializer)?.bytes.as_slice()))
                .map_err(D::Error::custom)?;
        serde_json::from_str(&json).map(Self).map_err(D::Error::custom)
    }
}
