//! Writes to entities and jobs.

use async_graphql::{Context, ID, Object};

use crate::error::Result;
use crate::graphql::app;
use crate::graphql::entity::Entity;
use crate::graphql::job::Job;
use crate::graphql::settings::Settings;
use crate::overlay::overlay;
use crate::services::{Change, checked_name};

#[derive(Default)]
pub struct Entities;

#[Object]
impl Entities {
    /// Creates an entity with no datasets. Names are unique whatever their case.
    async fn create_entity(&self, context: &Context<'_>, name: String) -> Result<Entity> {
        app(context).store.create_entity(&checked_name(&name)?).await.map(Entity::current)
    }

    /// Renames an entity. It no longer answers to its old name.
    async fn rename_entity(&self, context: &Context<'_>, id: ID, name: String) -> Result<Entity> {
        app(context).store.rename_entity(id.parse()?, &checked_name(&name)?).await.map(Entity::current)
    }

    /// Deletes an entity with its datasets, drafts and history, for good. Gives its id.
    async fn delete_entity(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        app(context).store.delete_entity(id.parse()?).await.map(|()| id)
    }

    /// Changes an entity's thresholds and word lists. They apply to later proposals, and change no master.
    async fn change_settings(&self, context: &Context<'_>, entity: ID, settings: Settings) -> Result<Entity> {
        app(context)
            .change_settings(entity.parse()?, |old| Ok(overlay(old, &settings)?))
            .await
            .map(Entity::current)
    }

    /// Publishes an earlier version's datasets and recipe again, as a new version.
    async fn restore_version(&self, context: &Context<'_>, entity: ID, version: u32) -> Result<Job> {
        let (app, base) = (app(context), app(context).current(entity.parse()?).await?);
        let files = app.snapshot(base.entity.clone(), Some(version)).await?.manifest().files();
        app.submit(&base, Change::Restore { version, files }).await.map(Job)
    }

    /// Says that an attribute's values name records of an entity, so that they can be followed. Gives the relationship's id.
    async fn add_relationship(
        &self,
        context: &Context<'_>,
        entity: ID,
        attribute: String,
        to: ID,
        #[graphql(desc = "The attribute there that has those values. By default, that entity's key.")]
        to_attribute: Option<String>,
    ) -> Result<ID> {
        let ends = [(entity.parse()?, Some(attribute)), (to.parse()?, to_attribute)];
        app(context).relate(ends).await.map(ID::from)
    }

    /// Forgets a relationship. No record changes. Gives its id.
    async fn remove_relationship(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        app(context).store.delete_relationship(id.parse()?).await.map(|()| id)
    }

    /// Asks a job to stop. One that has already published stays SUCCEEDED.
    async fn cancel_job(&self, context: &Context<'_>, id: ID) -> Result<Job> {
        app(context).cancel(id.parse()?).await.map(Job)
    }
}
