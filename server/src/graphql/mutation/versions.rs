//! Writes to a dataset's versions.

use async_graphql::{Context, ID, Object};

use super::submit_for;
use crate::error::Result;
use crate::graphql::app;
use crate::graphql::inputs::ReadingInput;
use crate::graphql::job::Job;
use crate::graphql::upload::Upload;
use crate::graphql::version::Series;
use crate::services::{Arrival, Change};
use crate::store::{StoredVersion, Terms};

#[derive(Default)]
pub struct Versions;

#[Object]
impl Versions {
    /// Takes in a dataset's next export, under its recipe and with its edits. If it would lose many rows or a
    /// column, or breaks the recipe, the job fails with NEEDS_REVIEW and the file waits among the entity's `drafts`.
    async fn upload_version(
        &self,
        context: &Context<'_>,
        dataset: ID,
        file: Upload,
        #[graphql(desc = "By default, it is read as the last version was.")] reading: Option<ReadingInput>,
        #[graphql(desc = "By default the dataset's own, or else what the overlap suggests.")] series: Option<
            Series,
        >,
        #[graphql(default, desc = "Confirms that it may drop many rows, or a column.")] allow_loss: bool,
    ) -> Result<Job> {
        let (app, dataset, terms) =
            (app(context), dataset.parse()?, Terms { series: series.map(Into::into), allow_loss });
        let upload = (file.take(context)?, reading.unwrap_or_default().try_into()?);
        let change = |mut versions: Vec<StoredVersion>| {
            Change::Receive(vec![Arrival { dataset, version: versions.remove(0), terms }])
        };
        app.submit_files(&app.locate(dataset).await?.0, vec![upload], change).await.map(Job)
    }

    /// Makes an earlier version the latest again, as a new one. Edits stay, and are applied to it.
    async fn restore_dataset_version(
        &self,
        context: &Context<'_>,
        dataset: ID,
        #[graphql(desc = "The version's number.")] number: u32,
    ) -> Result<Job> {
        submit_for(context, &dataset, |dataset, manifest, position| {
            let old = manifest.datasets[position].version(number)?.clone();
            let version = StoredVersion { restores: Some(number), uploaded: chrono::Utc::now(), ..old };
            Ok(Change::Receive(vec![Arrival { dataset, version, terms: Terms::default() }]))
        })
        .await
    }

    /// Says what a dataset's versions are, for its latest version and all later ones.
    async fn set_series(
        &self,
        context: &Context<'_>,
        dataset: ID,
        series: Series,
        #[graphql(default, desc = "Confirms that a snapshot drops the batches before it.")] allow_loss: bool,
    ) -> Result<Job> {
        submit_for(context, &dataset, |dataset, _, _| {
            Ok(Change::SetSeries { dataset, series: series.into(), allow_loss })
        })
        .await
    }
}
