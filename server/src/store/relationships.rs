//! Relationships: an attribute whose values name the records of an entity.

use converge_engine::master::AttributeId;
use mongodb::bson::doc;
use mongodb::bson::oid::ObjectId;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::documents::id;
use super::{EntityId, FORMAT, RELATIONSHIPS, Store};
use crate::error::{Code, Error, Result};

id!(RelationshipId, "relationship");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RelationshipDocument {
    /// A hash of its ends, so that none is stored twice.
    #[serde(rename = "_id")]
    pub id: RelationshipId,
    pub format: i32,
    /// The one that refers, and the one that is referred to.
    pub ends: [End; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub entity: EntityId,
    pub attribute: AttributeId,
}

impl Store {
    pub async fn add_relationship(&self, ends: [End; 2]) -> Result<RelationshipId> {
        let [bytes @ .., _, _, _, _] = xxh3_128(&serde_json::to_vec(&ends)?).to_le_bytes();
        let id = RelationshipId(ObjectId::from_bytes(bytes));
        match self.insert(RELATIONSHIPS, RelationshipDocument { id, format: FORMAT, ends }).await {
            Err(error) if error.code != Code::NameTaken => Err(error),
            _ => Ok(id),
        }
    }

    /// Those with an end at the entity.
    pub async fn relationships(&self, entity: EntityId) -> Result<Vec<RelationshipDocument>> {
        self.find(RELATIONSHIPS, doc! { "ends.entity": entity }, doc! {}).await
    }

    pub async fn delete_relationship(&self, id: RelationshipId) -> Result<()> {
        match self.delete(RELATIONSHIPS, doc! { "_id": id }).await? {
            0 => Err(Error::not_found("relationship", id)),
            _ => Ok(()),
        }
    }
}
