//! Writes to surveys.

use async_graphql::{Context, ID, Object};
use itertools::Itertools;

use crate::error::Result;
use crate::graphql::app;
use crate::graphql::job::Job;
use crate::graphql::survey::Survey;
use crate::graphql::upload::Upload;
use crate::services::{Pick, checked_name};
use crate::store::SurveyBody;

#[derive(Default)]
pub struct Surveys;

#[Object]
impl Surveys {
    /// Creates a survey with no files. Names are unique whatever their case.
    async fn create_survey(&self, context: &Context<'_>, name: String) -> Result<Survey> {
        app(context).store.create(checked_name(&name)?).await.map(Survey)
    }

    /// Stores files for a survey. Each replaces the one with its path. Hidden files are left out.
    async fn add_survey_files(
        &self,
        context: &Context<'_>,
        survey: ID,
        files: Vec<Upload>,
        #[graphql(default, desc = "For each file, its path from the surveyed folder. By default, its name.")]
        paths: Vec<String>,
    ) -> Result<Survey> {
        let uploads = files.iter().map(|file| file.take(context)).try_collect()?;
        app(context).add_survey_files(survey.parse()?, uploads, paths).await.map(Survey)
    }

    /// Gives a survey the files of a zip, in place of those that it has.
    async fn replace_survey_files(&self, context: &Context<'_>, survey: ID, zip: Upload) -> Result<Survey> {
        app(context).replace_survey_files(survey.parse()?, zip.take(context)?).await.map(Survey)
    }

    /// Takes files out of a survey. What was adopted from them stays.
    async fn remove_survey_files(
        &self,
        context: &Context<'_>,
        survey: ID,
        paths: Vec<String>,
    ) -> Result<Survey> {
        app(context).remove_survey_files(survey.parse()?, &paths).await.map(Survey)
    }

    /// Surveys the files, reading only those that have changed. It publishes findings, and changes no entity.
    async fn run_survey(&self, context: &Context<'_>, id: ID) -> Result<Job> {
        app(context).queue_survey(id.parse()?).await.map(Job)
    }

    /// Creates the entities that a survey found, merges their feeds best connected first, and adds the
    /// relationships. What is in doubt waits in `reviewQueue`. Entities are published one by one, so a job that
    /// fails or is cancelled leaves those that it has done. Adopting again takes in only what is new.
    async fn adopt_survey(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(default, desc = "The entities to adopt. By default, all.")] entities: Vec<Pick>,
    ) -> Result<Job> {
        app(context).queue_adoption(id.parse()?, entities).await.map(Job)
    }

    /// Deletes a survey with its files and findings. What was adopted from it stays. Gives its id.
    async fn delete_survey(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        app(context).store.remove::<SurveyBody>(id.parse()?).await.map(|()| id)
    }
}
