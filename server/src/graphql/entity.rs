//! An entity, as of one version of its master.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::attribute::Attribute;
use super::change::RecordChange;
use super::conflict::Conflict;
use super::dataset::Dataset;
use super::draft::Draft;
use super::edit_lists::EditLists;
use super::findings::Findings;
use super::job::Job;
use super::page::{Page, Window};
use super::record::Record;
use super::relationship::Relationship;
use super::settings::Settings;
use super::view::{Asked, Filter, Sort, containing};
use super::{app, cost, light_cost, loaders};
use crate::error::{Code, Error, Result};
use crate::limits::{DEFAULT_PAGE, PAGE, PASS_COST, PLAN_COST};
use crate::services::Snapshot;
use crate::store::{EntityDocument, unstamp};

pub struct Entity {
    document: Arc<EntityDocument>,
    version: u32,
    snapshot: OnceCell<Snapshot>,
}

impl Entity {
    pub fn current(document: impl Into<Arc<EntityDocument>>) -> Self {
        let document = document.into();
        Self { version: document.version, document, snapshot: OnceCell::new() }
    }

    pub fn at(self, version: u32) -> Self {
        Self { version, ..self }
    }

    pub(super) async fn snapshot(&self, context: &Context<'_>) -> Result<&Snapshot> {
        self.snapshot.get_or_try_init(|| loaders::snapshot(context, &self.document, self.version)).await
    }

    /// A window on one of the master's lists, and the master that its cursor began with.
    pub(super) async fn window(
        &self,
        context: &Context<'_>,
        list: impl std::fmt::Debug,
        (first, after, offset): (u32, Option<String>, u32),
    ) -> Result<(Window, Snapshot)> {
        let window = Window::new((self.document.id, list), self.version, first, after, offset)?;
        let snapshot = if window.version == self.version {
            self.snapshot(context).await?.clone()
        } else {
            loaders::snapshot(context, &self.document, window.version).await?
        };
        Ok((window, snapshot))
    }
}

/// A business thing, such as Trades, with its datasets and their master.
#[Object]
impl Entity {
    /// Its id.
    async fn id(&self) -> ID {
        self.document.id.into()
    }

    /// Its name.
    async fn name(&self) -> &str {
        &self.document.name
    }

    /// When it was created.
    async fn created_at(&self) -> DateTime<Utc> {
        unstamp(self.document.created)
    }

    /// Its thresholds and word lists.
    async fn settings(&self) -> Result<Settings> {
        Settings::of(&self.document.settings.0)
    }

    /// The version of the master that the other fields show. It is 0 until the first is published.
    async fn version(&self) -> u32 {
        self.version
    }

    /// How many records the master has.
    async fn record_count(&self, context: &Context<'_>) -> Result<u64> {
        Ok(self.snapshot(context).await?.manifest().report.records)
    }

    /// How many cells lost to a different value.
    async fn conflict_count(&self, context: &Context<'_>) -> Result<u64> {
        Ok(self.snapshot(context).await?.manifest().report.conflicts)
    }

    /// How many columns its datasets have in all.
    async fn column_count(&self, context: &Context<'_>) -> Result<usize> {
        Ok(self.snapshot(context).await?.manifest().mappings().count())
    }

    /// How many of those are SAME, COMPOSITE or DETERMINED, but for the first to fill an attribute that a person created.
    async fn redundant_column_count(&self, context: &Context<'_>) -> Result<usize> {
        Ok(self.snapshot(context).await?.manifest().redundant_columns())
    }

    /// The names of the attributes that tell records apart. Empty if the first dataset has no key.
    async fn key(&self, context: &Context<'_>) -> Result<Vec<&str>> {
        let manifest = self.snapshot(context).await?.manifest();
        Ok(manifest
            .key()?
            .into_iter()
            .map(|position| manifest.report.attributes[position].name.as_str())
            .collect())
    }

    /// The names of its datasets, the one whose values win first.
    async fn priority(&self, context: &Context<'_>) -> Result<&[String]> {
        Ok(&self.snapshot(context).await?.manifest().recipe.priority)
    }

    /// All its decisions as JSON, which `converge merge --recipe` follows.
    async fn recipe(&self, context: &Context<'_>) -> Result<String> {
        Ok(serde_json::to_string_pretty(&app(context).whole_recipe(self.snapshot(context).await?).await?)?)
    }

    #[graphql(flatten)]
    async fn edit_lists(&self) -> EditLists<'_> {
        EditLists(self)
    }

    /// Which of its datasets repeat others, and which could be switched off. It is worked out on all cells
    /// when it is first asked for.
    #[graphql(complexity = "PLAN_COST + child_complexity")]
    async fn redundancy(&self, context: &Context<'_>) -> Result<Findings> {
        app(context).redundancy(self.snapshot(context).await?).await.map(Findings)
    }

    /// Its attributes that name another entity's records, and other entities' that name its own.
    #[graphql(complexity = "cost(10, child_complexity)")]
    async fn relationships(&self, context: &Context<'_>) -> Result<Vec<Relationship>> {
        Ok(app(context).ways(self.snapshot(context).await?).await?.into_iter().map(Relationship).collect())
    }

    /// Its datasets, in merge order.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn datasets(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "Text that the name or the description must contain, in any case.")] search: Option<
            String,
        >,
    ) -> Result<Page<Dataset>> {
        let (window, snapshot) = self.window(context, ("datasets", &search), (first, after, offset)).await?;
        let (manifest, is_wanted) = (snapshot.manifest(), containing(search));
        let found = manifest.datasets.iter().zip(&manifest.recipe.datasets);
        let found = found
            .positions(|(stored, entry)| is_wanted(&entry.name) || is_wanted(&stored.description))
            .collect_vec();
        Ok(window.of(found.len(), |place| Dataset { snapshot: snapshot.clone(), position: found[place] }))
    }

    /// The master's attributes, in order.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn attributes(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Attribute>> {
        let (window, snapshot) = self.window(context, "attributes", (first, after, offset)).await?;
        Ok(window.of(snapshot.manifest().attributes.len(), |position| Attribute {
            snapshot: snapshot.clone(),
            position,
        }))
    }

    /// The attribute that has this name, or had it.
    async fn attribute(&self, context: &Context<'_>, name: String) -> Result<Option<Attribute>> {
        let snapshot = self.snapshot(context).await?;
        Ok(snapshot
            .manifest()
            .attribute(&name)
            .ok()
            .map(|position| Attribute { snapshot: snapshot.clone(), position }))
    }

    /// The master's records, by default in order of first appearance. A cursor stays on the version that it began with.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn master_records(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "Text that some value must contain, in any case.")] search: Option<String>,
        #[graphql(default, desc = "All must hold.")] filter: Vec<Filter>,
        #[graphql(default, desc = "The first counts most.")] sort: Vec<Sort>,
        #[graphql(desc = "The attributes of `values`, `cells` and the export. By default, all.")] attributes: Option<Vec<String>>,
    ) -> Result<Page<Record>> {
        let asked = Asked { search, filter, sort };
        let (window, snapshot) = self.window(context, ("records", &asked), (first, after, offset)).await?;
        Record::page(context, snapshot, &asked, attributes.as_deref(), &window).await
    }

    /// The record with this id or, if that was merged into another, the other.
    async fn record(&self, context: &Context<'_>, id: ID) -> Result<Option<Record>> {
        let snapshot = self.snapshot(context).await?;
        let found = Vec::from_iter(app(context).find_record(snapshot, &id).await?.map(|found| found.0));
        Ok(Record::at(context, snapshot.clone(), found).await?.pop())
    }

    /// For each key, in order, the first record that has it, or null. Text matches exactly, and numbers and dates by value.
    #[graphql(complexity = "PASS_COST + cost(keys.len() as u32, child_complexity)")]
    async fn records_by_key(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Each has one value per attribute of the entity's `key`.")] keys: Vec<Vec<String>>,
    ) -> Result<Vec<Option<Record>>> {
        let snapshot = self.snapshot(context).await?;
        let parts = snapshot
            .manifest()
            .key()?
            .into_iter()
            .map(|position| snapshot.manifest().attributes[position].clone())
            .collect_vec();
        if keys.len() > PAGE {
            return Err(Error::limit("The number of keys", PAGE));
        }
        if parts.is_empty() {
            return Err(Code::BadRequest.because("This master has no key. Find its records with a filter"));
        }
        if keys.iter().any(|key| key.len() != parts.len()) {
            return Err(Code::BadRequest.because(format!(
                "Each key is a list of one value for each of: {}",
                parts.iter().map(|part| &part.fields[0].name).join(", ")
            )));
        }
        let found = app(context).look_up(&parts, keys).await?;
        let mut records = Record::at(
            context,
            snapshot.clone(),
            found.iter().filter_map(|all| all.first().copied()).collect(),
        )
        .await?
        .into_iter();
        Ok(found.iter().map(|all| all.first().and_then(|_| records.next())).collect())
    }

    /// The cells that lost to a different value, by record.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn conflicts(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "Only those of this attribute.")] attribute: Option<String>,
        search: Option<String>,
    ) -> Result<Page<Conflict>> {
        let (window, snapshot) =
            self.window(context, ("conflicts", &attribute, &search), (first, after, offset)).await?;
        Conflict::page(context, snapshot, attribute.as_deref(), search, &window).await
    }

    /// The records that were added, changed and deleted between an earlier version and the list's `version`.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn changes(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The version that the caller has. With 0, every record is ADDED.")] since: u32,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<RecordChange>> {
        let (window, snapshot) = self.window(context, ("changes", since), (first, after, offset)).await?;
        RecordChange::page(
            context,
            loaders::snapshot(context, &self.document, since).await?,
            snapshot,
            &window,
        )
        .await
    }

    /// The published masters that are still kept, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn history(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<MasterVersion>> {
        let (entity, window) =
            (&self.document, Window::new((self.document.id, "history"), self.version, first, after, offset)?);
        let versions = entity
            .earlier
            .iter()
            .map(|earlier| earlier.version)
            .chain(entity.master.map(|_| entity.version))
            .rev();
        let versions = versions
            .filter(|&version| version <= window.version && app(context).master_at(entity, version).is_ok())
            .collect_vec();
        let history = app(context).history(entity, &versions[window.span(versions.len())]).await?;
        let described = history.into_iter().map(|(heading, counts)| MasterVersion {
            version: heading.version,
            published_at: unstamp(heading.published),
            change: heading.change,
            dataset_count: counts.datasets,
            record_count: counts.records,
            conflict_count: counts.conflicts,
        });
        Ok(window.page(versions.len(), described))
    }

    /// Its drafts, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn drafts(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Draft>> {
        let window = Window::new((self.document.id, "drafts"), 0, first, after, offset)?;
        let (drafts, total) = app(context).store.drafts(self.document.id, window.wanted()).await?;
        Ok(window.page(total, drafts.into_iter().map(Draft)))
    }

    /// Its jobs of the last seven days, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn jobs(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Job>> {
        let window = Window::new((self.document.id, "jobs"), 0, first, after, offset)?;
        let (jobs, total) = app(context).store.jobs(self.document.id, window.wanted()).await?;
        Ok(window.page(total, jobs.into_iter().map(Job)))
    }
}

/// One published master. `entity(version:)` reads it, and `restoreVersion` goes back to it.
#[derive(SimpleObject)]
pub struct MasterVersion {
    /// Its number, from 1.
    version: u32,
    /// When it was published.
    published_at: DateTime<Utc>,
    /// What was done, such as "Add risk.csv".
    change: String,
    /// How many datasets it has.
    dataset_count: u64,
    /// How many records.
    record_count: u64,
    /// How many cells lost to a different value.
    conflict_count: u64,
}
