//! What a person who reviews a draft can ask to see. It is worked out when asked for, and never stored.

use converge_engine::export::Sheet;
use converge_engine::profile::{ColumnProfile, Preview};

use super::drafts::KEYS_LISTED;
use super::{Address, App, Table, compute};
use crate::error::{Error, Result};
use crate::store::DraftDocument;

impl App {
    /// There are none unless the draft is ready.
    pub async fn previews(&self, draft: &DraftDocument) -> Result<Vec<Preview>> {
        let Some((report, _)) = draft.outcome() else { return Ok(Vec::new()) };
        let profiles: Vec<ColumnProfile> =
            report.profile.columns.iter().map(|column| column.profile.clone()).collect();
        let settings = self.store.entity(draft.entity).await?.settings.0;
        let dataset = self.read_draft(draft.entity, &draft.body.0).await?;
        compute(&self.read_engine, move |engine| Ok(engine.previews(&dataset, &profiles, &settings)?)).await
    }

    /// The rows that speak against a column's mapping. A draft that is not ready has no mappings, and so no such rows.
    pub async fn disagreements(&self, draft: &DraftDocument, column: String) -> Result<Table> {
        let address = Address::Disagreements { draft: draft.id, column: column.clone() };
        let Some(analysis) = draft.analysis.as_ref().filter(|_| draft.outcome().is_some()) else {
            return Ok(Table { sheet: Sheet::new("disagreements", []), address, identity: String::new() });
        };
        // The analysis is made again, against the same master, once for all the columns.
        let review = async {
            let base =
                self.snapshot(self.store.entity(draft.entity).await?, Some(analysis.0.version)).await?;
            let (plan, position) = self.drafted(&self.job_engine, &base, &draft.body.0).await?;
            let (ground, steps, recipe) = self.resume(&self.job_engine, &plan, &base).await?;
            let alternatives = plan.alternatives(KEYS_LISTED);
            compute(&self.job_engine, move |engine| {
                let review = engine.review(&ground, steps, &recipe, alternatives, position)?;
                review.ok_or_else(|| Error::internal("a draft is not among its blueprint's datasets"))
            })
            .await
        };
        let identity = format!("{} {} {column}", draft.job, analysis.0.version);
        let sheet = async {
            let review = self.memos.reviews.get((draft.job, analysis.0.version), review).await?;
            compute(&self.read_engine, move |_| Ok(review.disagreements(&column)?)).await
        };
        let sheet = Sheet::clone(&*self.memos.disagreements.get(identity.clone(), sheet).await?);
        Ok(Table { sheet, address, identity })
    }
}
