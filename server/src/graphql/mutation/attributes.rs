//! Writes to attributes and mappings. An attribute is named by its name, a former name or its id.

use async_graphql::{Context, ID, Object};
use converge_engine::master::{Mapping, MappingKind, Survivorship};

use super::{dataset_ids, submit, submit_for};
use crate::error::{Code, Result};
use crate::graphql::enums::SurvivorshipRule;
use crate::graphql::inputs::MappingInput;
use crate::graphql::job::Job;
use crate::services::{AttributeChange, Change, checked_name};
use crate::store::Manifest;

#[derive(Default)]
pub struct Attributes;

async fn change(
    context: &Context<'_>,
    entity: &ID,
    change: impl FnOnce(&Manifest) -> Result<AttributeChange>,
) -> Result<Job> {
    submit(context, entity, |manifest| change(manifest).map(Change::Attribute)).await
}

#[Object]
impl Attributes {
    /// Maps a column of an accepted dataset. An attribute that nothing fills any more goes, unless a person created it.
    async fn map_column(
        &self,
        context: &Context<'_>,
        dataset: ID,
        #[graphql(desc = "The column's id.")] column: String,
        mapping: MappingInput,
    ) -> Result<Job> {
        submit_for(context, &dataset, |dataset, manifest, position| {
            Ok(Change::Map { dataset, column, mapping: mapping.resolve(manifest, position)? })
        })
        .await
    }

    /// Leaves a column out of the master. It stays in its file, and can be mapped again.
    async fn unmap_column(
        &self,
        context: &Context<'_>,
        dataset: ID,
        #[graphql(desc = "The column's id.")] column: String,
    ) -> Result<Job> {
        submit_for(context, &dataset, |dataset, _, _| {
            Ok(Change::Map { dataset, column, mapping: Mapping::to(MappingKind::Skip, []) })
        })
        .await
    }

    /// Adds an attribute after the last. It is empty until a column is mapped to it.
    async fn create_attribute(&self, context: &Context<'_>, entity: ID, name: String) -> Result<Job> {
        change(context, &entity, |_| Ok(AttributeChange::Create { name: checked_name(&name)? })).await
    }

    /// Renames an attribute. It still answers to its old name, except in SQL.
    async fn rename_attribute(
        &self,
        context: &Context<'_>,
        entity: ID,
        attribute: String,
        name: String,
    ) -> Result<Job> {
        change(context, &entity, |manifest| {
            Ok(AttributeChange::Rename { id: manifest.attribute_id(&attribute)?, name: checked_name(&name)? })
        })
        .await
    }

    /// Puts these attributes first. The others follow as they stand.
    async fn reorder_attributes(
        &self,
        context: &Context<'_>,
        entity: ID,
        attributes: Vec<String>,
    ) -> Result<Job> {
        change(context, &entity, |manifest| {
            attributes
                .iter()
                .map(|name| manifest.attribute_id(name))
                .collect::<Result<_>>()
                .map(AttributeChange::Reorder)
        })
        .await
    }

    /// Deletes an attribute, and skips the columns that fill it. One that a dataset joins on cannot be deleted.
    async fn delete_attribute(&self, context: &Context<'_>, entity: ID, attribute: String) -> Result<Job> {
        change(context, &entity, |manifest| manifest.attribute_id(&attribute).map(AttributeChange::Delete))
            .await
    }

    /// Sets which value an attribute takes where several datasets give one.
    async fn set_survivorship(
        &self,
        context: &Context<'_>,
        entity: ID,
        attribute: String,
        rule: SurvivorshipRule,
        #[graphql(default, desc = "For ORDER: the datasets, the one that wins first.")] order: Vec<ID>,
    ) -> Result<Job> {
        let survive = |manifest: &Manifest| {
            let name = |dataset| Ok(manifest.recipe.datasets[manifest.dataset(dataset)?].name.clone());
            let rule = match (rule, order.is_empty()) {
                (SurvivorshipRule::Order, false) => {
                    Survivorship::Order(dataset_ids(&order)?.into_iter().map(name).collect::<Result<_>>()?)
                }
                (SurvivorshipRule::Priority, true) => Survivorship::Priority,
                (SurvivorshipRule::MostRecent, true) => Survivorship::MostRecent,
                (SurvivorshipRule::MostFrequent, true) => Survivorship::MostFrequent,
                (SurvivorshipRule::Longest, true) => Survivorship::Longest,
                _ => {
                    return Err(
                        Code::BadRequest.because("The rule ORDER needs an `order`, and the others take none")
                    );
                }
            };
            Ok(AttributeChange::Survive { id: manifest.attribute_id(&attribute)?, rule })
        };
        change(context, &entity, survive).await
    }
}
