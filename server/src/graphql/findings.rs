//! What a survey found, or the same of one merged entity.

use async_graphql::{Object, SimpleObject};
use converge_engine::survey;
use itertools::Itertools;

use super::feed::{Feed, FeedOrder, Share};
use super::page::{Page, Window};
use super::view::containing;
use super::{cost, light_cost};
use crate::error::{Error, Result, in_api_words};
use crate::limits::DEFAULT_PAGE;
use crate::services::{self, ReportFormat};

pub struct Findings(pub services::Findings);

impl Findings {
    fn window(
        &self,
        list: impl std::fmt::Debug,
        first: u32,
        after: Option<String>,
        offset: u32,
    ) -> Result<Window> {
        Window::new((&self.0.identity, list), 0, first, after, offset)
    }

    /// Whether an entity is the one that a list is narrowed to, if it is.
    fn only(&self, name: &Option<String>) -> Result<impl Fn(&survey::Entity) -> bool + use<>> {
        match name.clone() {
            Some(name) if self.0.survey.entities.iter().all(|entity| entity.name != name) => {
                Err(Error::not_found("entity in the findings", name))
            }
            name => Ok(move |entity: &survey::Entity| name.as_ref().is_none_or(|name| *name == entity.name)),
        }
    }

    fn all_feeds(&self) -> impl Iterator<Item = Feed<'_>> {
        let entities = self.0.survey.entities.iter();
        entities.flat_map(|entity| entity.feeds.iter().map(move |report| Feed { entity, report }))
    }
}

/// Which feeds belong together, and which can be switched off. A cell is a record, an attribute and a value
/// that is not empty. Counts of cells are Floats, because an Int has only 32 bits.
#[Object]
impl Findings {
    /// In two sentences.
    async fn summary(&self) -> String {
        self.0.survey.summary()
    }

    /// How many files were placed.
    async fn file_count(&self) -> usize {
        self.0.survey.files
    }

    /// How many of those were known from the run before, and not read again.
    async fn unchanged_count(&self) -> usize {
        self.0.survey.unchanged
    }

    /// The filled cells of all feeds.
    async fn cell_count(&self) -> f64 {
        self.0.survey.entities.iter().map(|entity| entity.cells).sum::<u64>() as f64
    }

    /// How many are left once each is counted once.
    async fn distinct_cell_count(&self) -> f64 {
        self.0.survey.entities.iter().map(|entity| entity.distinct_cells).sum::<u64>() as f64
    }

    /// A path on this server that downloads all of it.
    async fn report_url(&self, #[graphql(default)] format: ReportFormat) -> String {
        format!("{}/{}", self.0.address, format!("{format:?}").to_lowercase())
    }

    /// The groups of feeds whose keys name the same things. Those with most feeds come first.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn entities(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<FoundEntity<'_>>> {
        let all = &self.0.survey.entities;
        Ok(self.window("entities", first, after, offset)?.of(all.len(), |place| FoundEntity(&all[place])))
    }

    /// One of them. Null if there is none.
    async fn entity(&self, name: String) -> Option<FoundEntity<'_>> {
        self.0.survey.entities.iter().find(|entity| entity.name == name).map(FoundEntity)
    }

    /// The feeds. With `canRetire: true` they are the retirement list: all can go together, and no cell is lost.
    #[graphql(complexity = "cost(first, child_complexity)")]
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn feeds(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "Only those of the entity with this name.")] entity: Option<String>,
        can_retire: Option<bool>,
        #[graphql(desc = "Text that the path of one of its files must contain, in any case.")] search: Option<
            String,
        >,
        #[graphql(default)] order: FeedOrder,
        #[graphql(default)] descending: bool,
    ) -> Result<Page<Feed<'_>>> {
        let window = self.window((&entity, can_retire, &search, order, descending), first, after, offset)?;
        let (is_of, is_wanted) = (self.only(&entity)?, containing(search));
        let feeds = self.all_feeds().filter(|Feed { entity, report }| {
            is_of(entity)
                && can_retire.is_none_or(|wanted| wanted == report.can_retire)
                && report.files.iter().any(|file| is_wanted(file))
        });
        let feeds =
            feeds.sorted_by(|a, b| if descending { order.compare(b, a) } else { order.compare(a, b) });
        Ok(window.over(&feeds.collect_vec(), Clone::clone))
    }

    /// The feed that has this file among its versions. Null if there is none.
    async fn feed(&self, file: String) -> Option<Feed<'_>> {
        self.all_feeds().find(|feed| feed.report.files.contains(&file))
    }

    /// Feeds that could go too, if another took over a few columns. Each stands by itself. The easiest come first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn near_misses(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        entity: Option<String>,
    ) -> Result<Page<NearMiss>> {
        let (mut all, is_of) = (self.0.survey.near_misses(), self.only(&entity)?);
        all.retain(|(entity, _)| is_of(entity));
        Ok(self.window(("near misses", &entity), first, after, offset)?.over(&all, |&(entity, miss)| {
            let survey::NearMiss { feed, columns, cells, to } = miss.clone();
            NearMiss { entity: entity.name.clone(), feed, columns, cell_count: cells as f64, to }
        }))
    }

    /// Pairs of feeds with different values in one place: up to five for each feed. The largest come first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn disagreements(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        entity: Option<String>,
    ) -> Result<Page<FeedDisagreement>> {
        let (mut all, is_of) = (self.0.survey.disagreements(), self.only(&entity)?);
        all.retain(|(entity, _)| is_of(entity));
        Ok(self.window(("disagreements", &entity), first, after, offset)?.over(&all, |(entity, found)| {
            FeedDisagreement {
                entity: entity.name.clone(),
                feeds: found.feeds.to_vec(),
                compared_count: found.compared as f64,
                differing_count: found.differing as f64,
                attributes: Share::all(&found.columns),
            }
        }))
    }

    /// The attributes whose values name another entity's records.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn relationships(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<FoundRelationship>> {
        Ok(self.window("relationships", first, after, offset)?.over(&self.0.survey.relationships, |found| {
            let survey::Relationship { from, attribute, to, to_attribute, values, found, .. } = found.clone();
            FoundRelationship { from, attribute, to, to_attribute, value_count: values, found_count: found }
        }))
    }

    /// The files that could not be read, and so must stay.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn unreadable(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<UnreadFile>> {
        let file = |unread: &survey::Unread| UnreadFile {
            file: unread.file.clone(),
            cause: in_api_words(&unread.cause),
        };
        Ok(self.window("unreadable", first, after, offset)?.over(&self.0.survey.unreadable, file))
    }

    /// How many files were passed over, because their endings say that they are no tables.
    async fn passed_over_count(&self) -> usize {
        self.0.survey.passed_over.len()
    }
}

pub struct FoundEntity<'a>(pub &'a survey::Entity);

/// A group of feeds whose keys name the same things.
#[Object]
impl FoundEntity<'_> {
    /// The name that is suggested for it.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// The attributes that tell its records apart. Empty if only whole rows do.
    async fn key(&self) -> &[String] {
        &self.0.key
    }

    /// How many records its feeds have between them.
    async fn record_count(&self) -> u64 {
        self.0.records
    }

    /// How many feeds it has.
    async fn feed_count(&self) -> usize {
        self.0.feeds.len()
    }

    /// How many of them can go.
    async fn retired_count(&self) -> usize {
        self.0.retired()
    }

    /// The filled cells of all its feeds.
    async fn cell_count(&self) -> f64 {
        self.0.cells as f64
    }

    /// How many are left once each is counted once.
    async fn distinct_cell_count(&self) -> f64 {
        self.0.distinct_cells as f64
    }

    /// Its attributes. A feed's `attributes` are positions among them.
    #[graphql(complexity = "cost(20, child_complexity)")]
    async fn attributes(&self) -> Vec<FoundAttribute<'_>> {
        self.0.attributes.iter().map(|it| FoundAttribute { name: &it.name, feed_count: it.feeds }).collect()
    }
}

/// What some columns of an entity's feeds all hold.
#[derive(SimpleObject)]
pub struct FoundAttribute<'a> {
    /// The header that most of them have.
    name: &'a str,
    /// How many feeds have it.
    feed_count: usize,
}

/// A feed that stays only for a few columns.
#[derive(SimpleObject)]
pub struct NearMiss {
    /// Its entity's name.
    entity: String,
    /// Its name.
    feed: String,
    /// The attributes that would have to move.
    columns: Vec<String>,
    /// How many cells those are.
    cell_count: f64,
    /// A feed that stays, and has those records and room for the values.
    to: String,
}

/// Two feeds that overlap but disagree.
#[derive(SimpleObject)]
pub struct FeedDisagreement {
    /// Their entity's name.
    entity: String,
    /// Their two names.
    feeds: Vec<String>,
    /// The places where both have a value.
    compared_count: f64,
    /// Those where it is not the same.
    differing_count: f64,
    /// Those by attribute, most first.
    attributes: Vec<Share>,
}

/// An attribute whose values name the records of another entity.
#[derive(SimpleObject)]
pub struct FoundRelationship {
    /// The entity that refers.
    from: String,
    /// Its attribute.
    attribute: String,
    /// The entity that is referred to.
    to: String,
    /// Its attribute.
    to_attribute: String,
    /// The different values in one file.
    value_count: u64,
    /// How many of them name a record.
    found_count: u64,
}

/// A file that could not be read.
#[derive(SimpleObject)]
pub struct UnreadFile {
    /// Its path.
    file: String,
    /// Why not.
    cause: String,
}
