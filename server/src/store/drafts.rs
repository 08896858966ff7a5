//! Drafts: uploads and changes that a person is still reviewing.

use std::ops::Range;

use mongodb::bson::{Bson, DateTime, doc, to_bson};

use super::{Analysis, DRAFTS, DraftBody, DraftDocument, DraftId, EntityId, FORMAT, JobId, Packed, Store};
use crate::error::{Error, Result};

impl Store {
    /// `job` is the analysis that the caller is about to queue.
    pub async fn create_draft(&self, entity: EntityId, body: DraftBody, job: JobId) -> Result<DraftDocument> {
        let (id, created, files) = (DraftId::fresh(), DateTime::now(), body.dataset.files().collect());
        let draft = DraftDocument {
            id,
            format: FORMAT,
            entity,
            created,
            job,
            files,
            body: Packed(body),
            analysis: None,
        };
        self.insert(DRAFTS, draft.clone()).await.map(|()| draft)
    }

    pub async fn draft(&self, id: DraftId) -> Result<DraftDocument> {
        self.find_one(DRAFTS, doc! { "_id": id }).await?.ok_or_else(|| Error::not_found("draft", id))
    }

    /// Newest first.
    pub async fn drafts(&self, entity: EntityId, span: Range<usize>) -> Result<(Vec<DraftDocument>, usize)> {
        self.page(DRAFTS, doc! { "entity": entity }, doc! { "created": -1, "_id": -1 }, span).await
    }

    /// Those of all entities, oldest first.
    pub async fn all_drafts(&self, span: Range<usize>) -> Result<(Vec<DraftDocument>, usize)> {
        self.page(DRAFTS, doc! {}, doc! { "_id": 1 }, span).await
    }

    pub async fn draft_bodies(&self, entity: EntityId) -> Result<Vec<DraftBody>> {
        let drafts: Vec<DraftDocument> =
            self.find(DRAFTS, doc! { "entity": entity }, doc! { "analysis": 0 }).await?;
        Ok(drafts.into_iter().map(|draft| draft.body.0).collect())
    }

    /// Nothing changes if someone else has changed the draft since `old` was read.
    pub async fn revise_draft(
        &self,
        old: &DraftDocument,
        body: DraftBody,
        job: JobId,
    ) -> Result<Option<DraftDocument>> {
        let update = doc! { "$set": { "body": to_bson(&Packed(body))?, "job": job, "analysis": Bson::Null } };
        self.update(DRAFTS, doc! { "_id": old.id, "job": old.job }, update).await
    }

    /// The result is dropped if a newer analysis has been asked for.
    pub async fn save_analysis(&self, draft: DraftId, job: JobId, analysis: Analysis) -> Result<()> {
        let update = doc! { "$set": { "analysis": to_bson(&Packed(analysis))? } };
        self.update::<DraftDocument>(DRAFTS, doc! { "_id": draft, "job": job }, update).await.map(drop)
    }

    pub async fn delete_draft(&self, id: DraftId) -> Result<bool> {
        Ok(self.delete(DRAFTS, doc! { "_id": id }).await? > 0)
    }
}
