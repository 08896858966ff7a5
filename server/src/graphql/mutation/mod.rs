//! Every write. One that publishes a master answers with its job, which is stored by then and will run.

mod attributes;
mod checks;
mod datasets;
mod edits;
mod entities;
mod reconciliations;
mod surveys;
mod versions;

use async_graphql::{Context, ID, MergedObject};

use super::app;
use super::job::Job;
use crate::error::Result;
use crate::services::Change;
use crate::store::{DatasetId, Manifest};

/// Writes. One that returns a Job publishes a new master when that succeeds: ask for `finished` to wait for it.
#[derive(Default, MergedObject)]
pub struct Mutation(
    entities::Entities,
    datasets::Datasets,
    attributes::Attributes,
    versions::Versions,
    edits::Edits,
    surveys::Surveys,
    reconciliations::Reconciliations,
    checks::Checks,
);

/// Queues the change that `change` makes out of an entity's current master.
async fn submit(
    context: &Context<'_>,
    entity: &ID,
    change: impl FnOnce(&Manifest) -> Result<Change>,
) -> Result<Job> {
    let base = app(context).current(entity.parse()?).await?;
    let change = change(base.manifest())?;
    app(context).submit(&base, change).await.map(Job)
}

/// The same for the entity that has a dataset. `change` is also given the dataset's position.
async fn submit_for(
    context: &Context<'_>,
    dataset: &ID,
    change: impl FnOnce(DatasetId, &Manifest, usize) -> Result<Change>,
) -> Result<Job> {
    let (base, position) = app(context).locate(dataset.parse()?).await?;
    let change = change(dataset.parse()?, base.manifest(), position)?;
    app(context).submit(&base, change).await.map(Job)
}

fn dataset_ids(ids: &[ID]) -> Result<Vec<DatasetId>> {
    ids.iter().map(|id| id.parse()).collect()
}
