//! Writes to drafts and datasets.

use async_graphql::{Context, ID, Object};
use converge_engine::read::ReadOptions;
use itertools::Itertools;

use super::{dataset_ids, submit, submit_for};
use crate::error::{Code, Error, Result};
use crate::graphql::app;
use crate::graphql::draft::Draft;
use crate::graphql::inputs::{DraftChanges, ReadingInput};
use crate::graphql::job::Job;
use crate::graphql::upload::Upload;
use crate::graphql::version::Series;
use crate::services::{Arrival, Change, checked_description};
use crate::store::{StoredDataset, StoredVersion, Terms};

#[derive(Default)]
pub struct Datasets;

#[Object]
impl Datasets {
    /// Stores a file and starts its analysis. Nothing reaches the master until the draft is accepted.
    async fn upload_dataset(
        &self,
        context: &Context<'_>,
        entity: ID,
        file: Upload,
        #[graphql(default)] description: String,
        reading: Option<ReadingInput>,
    ) -> Result<Draft> {
        let (app, description) = (app(context), checked_description(description)?);
        let entity = app.store.entity(entity.parse()?).await?;
        app.upload(&entity, file.take(context)?, description, reading.unwrap_or_default().try_into()?)
            .await
            .map(Draft)
    }

    /// Starts a draft from an accepted dataset's decisions, to change them.
    async fn edit_dataset(&self, context: &Context<'_>, id: ID) -> Result<Draft> {
        app(context).reopen_dataset(id.parse()?).await.map(Draft)
    }

    /// Records choices, and analyses the draft again against the current master.
    async fn change_draft(&self, context: &Context<'_>, id: ID, changes: DraftChanges) -> Result<Draft> {
        let (app, draft) = (app(context), app(context).store.draft(id.parse()?).await?);
        let mut body = draft.body.0;
        body.dataset.latest.reading = changes.reading(&body)?;
        let file =
            if changes.names_columns() { Some(app.read_draft(draft.entity, &body).await?) } else { None };
        app.change_draft(draft.id, |body, base| changes.apply(body, base.manifest(), file.as_deref()))
            .await
            .map(Draft)
    }

    /// Merges a draft into whichever master is current when its job runs, keeping its choices. If the job fails, the draft stays.
    async fn accept_draft(&self, context: &Context<'_>, id: ID) -> Result<Job> {
        app(context).accept_draft(id.parse()?).await.map(Job)
    }

    /// Drops a draft. Gives its id.
    async fn discard_draft(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        if app(context).store.delete_draft(id.parse()?).await? {
            Ok(id)
        } else {
            Err(Error::not_found("draft", id.0))
        }
    }

    /// Adds files in order, as proposed, in one new master. A file whose bytes the entity already has is passed over.
    /// A file that has the columns of one of the entity's datasets, and its name but for dates and numbers, is
    /// that dataset's next version, as in `uploadVersion`.
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn load_datasets(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The entity's name. It is created if it is missing.")] entity: String,
        files: Vec<Upload>,
        #[graphql(default, desc = "For each file in order, its reading overrides.")] reading: Vec<
            ReadingInput,
        >,
        #[graphql(desc = "The name of a dataset, whose next versions all the files are.")] dataset: Option<
            String,
        >,
        #[graphql(default, desc = "Makes every file a dataset of its own.")] as_new: bool,
        #[graphql(desc = "For versions, as in `uploadVersion`.")] series: Option<Series>,
        #[graphql(default, desc = "For versions, as in `uploadVersion`.")] allow_loss: bool,
    ) -> Result<Job> {
        let (app, uploads): (_, Vec<_>) =
            (app(context), files.iter().map(|file| file.take(context)).try_collect()?);
        if uploads.is_empty() || reading.len() > uploads.len() {
            return Err(
                Code::BadRequest.because("Give at least one file, and no more reading overrides than files")
            );
        }
        let reading: Vec<ReadOptions> = reading.into_iter().map(TryInto::try_into).try_collect()?;
        let reading = reading.into_iter().chain(std::iter::repeat_with(ReadOptions::default));
        if as_new && dataset.is_some() {
            return Err(Code::BadRequest.because("The files cannot be both new datasets and versions of one"));
        }
        let entity = match dataset {
            Some(_) => {
                app.store.entity_named(&entity).await?.ok_or_else(|| Error::not_found("entity", &entity))?
            }
            None => app.entity_or_new(&entity).await?,
        };
        let (base, terms) =
            (app.snapshot(entity, None).await?, Terms { series: series.map(Into::into), allow_loss });
        let dataset = dataset
            .map(|name| base.manifest().dataset_named(&name))
            .transpose()?
            .map(|position| base.manifest().datasets[position].id);
        let change = |versions: Vec<StoredVersion>| {
            let (versions, own) =
                (versions.into_iter(), |version| StoredDataset::new(version, String::new()));
            match dataset {
                Some(dataset) => {
                    Change::Receive(versions.map(|version| Arrival { dataset, version, terms }).collect())
                }
                None if as_new => Change::Load(versions.map(own).collect()),
                None => Change::Sort { files: versions.map(own).collect(), terms },
            }
        };
        app.submit_files(&base, uploads.into_iter().zip(reading).collect(), change).await.map(Job)
    }

    /// Creates the five sample entities and loads their files, with a job for each. A name that is taken is passed over.
    async fn load_samples(&self, context: &Context<'_>) -> Result<Vec<Job>> {
        Ok(app(context).load_samples().await?.into_iter().map(Job).collect())
    }

    /// Changes what is said of an accepted dataset.
    async fn describe_dataset(&self, context: &Context<'_>, id: ID, description: String) -> Result<Job> {
        submit_for(context, &id, |dataset, _, _| {
            Ok(Change::Describe { dataset, description: checked_description(description)? })
        })
        .await
    }

    /// Takes a dataset out of the master. Later ones keep their decisions where those still hold.
    async fn remove_dataset(&self, context: &Context<'_>, id: ID) -> Result<Job> {
        submit_for(context, &id, |dataset, _, _| Ok(Change::Remove(dataset))).await
    }

    /// Sets the merge order, which decides the records. Datasets that are not named follow as they stand.
    async fn reorder_datasets(&self, context: &Context<'_>, entity: ID, datasets: Vec<ID>) -> Result<Job> {
        submit(context, &entity, |_| dataset_ids(&datasets).map(Change::Reorder)).await
    }

    /// Sets which dataset's values win, first to last. It changes no link and no record's id.
    async fn set_priority(&self, context: &Context<'_>, entity: ID, datasets: Vec<ID>) -> Result<Job> {
        submit(context, &entity, |_| dataset_ids(&datasets).map(Change::Prioritise)).await
    }
}
