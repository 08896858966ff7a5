//! Where every read starts.

use async_graphql::{Context, ID, Json, Object, SimpleObject};
use converge_engine::convert::Conversion;

use super::comparison::Comparison;
use super::dataset::Dataset;
use super::draft::Draft;
use super::entity::Entity;
use super::job::Job;
use super::page::{Page, Window};
use super::reconciliation::Reconciliation;
use super::settings::Settings;
use super::survey::Survey;
use super::{app, cost};
use crate::error::{Code, Result};
use crate::limits::{DEFAULT_PAGE, PLAN_COST};
use crate::services::Pairing;
use crate::store::{Body, Named};

#[derive(Default)]
pub struct DataQuery;

/// What is not there is null, not an error.
pub(super) fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == Code::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(super) async fn by_id_or_name<B: Body>(
    context: &Context<'_>,
    id: Option<ID>,
    name: Option<String>,
) -> Result<Option<Named<B>>> {
    let store = &app(context).store;
    match (id, name) {
        (Some(id), None) => found(async { store.get(id.parse()?).await }.await),
        (None, Some(name)) => store.get_named(&name).await,
        _ => Err(Code::BadRequest.because(format!("Give the {}'s id or its name", B::WHAT))),
    }
}

#[Object]
impl DataQuery {
    /// All entities, by name.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn entities(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Entity>> {
        let window = Window::new("entities", 0, first, after, offset)?;
        let (entities, total) = app(context).store.entities(window.wanted()).await?;
        Ok(window.page(total, entities.into_iter().map(Entity::current)))
    }

    /// One entity, by its id or by its name in any case. Null if there is none.
    async fn entity(
        &self,
        context: &Context<'_>,
        id: Option<ID>,
        name: Option<String>,
        #[graphql(desc = "An earlier version of its master to read. By default, the current one.")]
        version: Option<u32>,
    ) -> Result<Option<Entity>> {
        let app = app(context);
        let document = match (id, name) {
            (Some(id), None) => found(async { app.store.entity(id.parse()?).await }.await)?,
            (None, Some(name)) => app.store.entity_named(&name).await?,
            _ => return Err(Code::BadRequest.because("Give the entity's id or its name")),
        };
        let Some(document) = document else { return Ok(None) };
        let version = version.unwrap_or(document.version);
        app.master_at(&document, version)?;
        Ok(Some(Entity::current(document).at(version)))
    }

    /// One accepted dataset. Null if there is none.
    async fn dataset(&self, context: &Context<'_>, id: ID) -> Result<Option<Dataset>> {
        Ok(found(async { app(context).locate(id.parse()?).await }.await)?
            .map(|(snapshot, position)| Dataset { snapshot, position }))
    }

    /// One draft. Null if there is none, as after it is accepted or discarded.
    async fn draft(&self, context: &Context<'_>, id: ID) -> Result<Option<Draft>> {
        Ok(found(async { app(context).store.draft(id.parse()?).await }.await)?.map(Draft))
    }

    /// The drafts of all entities, oldest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn review_queue(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Draft>> {
        let window = Window::new("review queue", 0, first, after, offset)?;
        let (drafts, total) = app(context).store.all_drafts(window.wanted()).await?;
        Ok(window.page(total, drafts.into_iter().map(Draft)))
    }

    /// All surveys, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn surveys(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Survey>> {
        let window = Window::new("surveys", 0, first, after, offset)?;
        let (surveys, total) = app(context).store.list(window.wanted()).await?;
        Ok(window.page(total, surveys.into_iter().map(Survey)))
    }

    /// One survey, by its id or by its name in any case. Null if there is none.
    async fn survey(
        &self,
        context: &Context<'_>,
        id: Option<ID>,
        name: Option<String>,
    ) -> Result<Option<Survey>> {
        Ok(by_id_or_name(context, id, name).await?.map(Survey))
    }

    /// All reconciliations, newest first.
    #[graphql(complexity = "cost(first, child_complexity)")]
    async fn reconciliations(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Reconciliation>> {
        let window = Window::new("reconciliations", 0, first, after, offset)?;
        let (all, total) = app(context).store.list(window.wanted()).await?;
        Ok(window.page(total, all.into_iter().map(Reconciliation)))
    }

    /// One reconciliation, by its id or by its name in any case. Null if there is none.
    async fn reconciliation(
        &self,
        context: &Context<'_>,
        id: Option<ID>,
        name: Option<String>,
    ) -> Result<Option<Reconciliation>> {
        Ok(by_id_or_name(context, id, name).await?.map(Reconciliation))
    }

    /// A lookup conversion made of two columns of an accepted dataset, as they are now.
    #[graphql(complexity = "PLAN_COST")]
    async fn lookup_table(
        &self,
        context: &Context<'_>,
        dataset: ID,
        from: String,
        to: String,
    ) -> Result<Json<Conversion>> {
        app(context).lookup_from(dataset.parse()?, from, to).await.map(Json)
    }

    /// One job. Null if there is none.
    async fn job(&self, context: &Context<'_>, id: ID) -> Result<Option<Job>> {
        Ok(found(async { app(context).store.job(id.parse()?).await }.await)?.map(Job))
    }

    /// The settings that a new entity starts with.
    async fn default_settings(&self) -> Result<Settings> {
        Settings::of(&converge_engine::Settings::default())
    }

    /// Whether the caller may run mutations. It is false for the read-only token.
    async fn can_write(&self, context: &Context<'_>) -> bool {
        super::can_write(context)
    }

    /// Compares any two accepted datasets, of one entity or of two.
    #[graphql(complexity = "PLAN_COST + child_complexity")]
    async fn comparison(
        &self,
        context: &Context<'_>,
        left: ID,
        right: ID,
        #[graphql(
            default,
            desc = "Columns to pair rows by, each NAME or LEFT=RIGHT. By default the key is found."
        )]
        key: Vec<String>,
        #[graphql(default, desc = "Compare cells as written, so that 1.50 differs from 1.5.")] exact: bool,
        #[graphql(desc = "How far numbers may differ: an amount such as 0.01, or a share such as 0.1%.")]
        tolerance: Option<String>,
    ) -> Result<Comparison> {
        let tolerance = tolerance
            .map(|text| text.parse())
            .transpose()
            .map_err(|cause: String| Code::BadRequest.because(cause))?;
        app(context)
            .compare(Pairing { datasets: [left.parse()?, right.parse()?], key, exact, tolerance })
            .await
            .map(Comparison)
    }

    /// Runs one SELECT over the current masters. Each entity is a table, and names match as written.
    #[graphql(complexity = "PLAN_COST + child_complexity")]
    async fn sql(
        &self,
        context: &Context<'_>,
        query: String,
        #[graphql(default = 1000, desc = "The most rows to return.")] max_rows: u32,
    ) -> Result<SqlResult> {
        app(context).sql(query, max_rows as usize, false).await.map(SqlResult::from)
    }
}

impl From<converge_engine::browse::SqlAnswer> for SqlResult {
    fn from(answer: converge_engine::browse::SqlAnswer) -> Self {
        let (columns, types) = answer.columns.into_iter().unzip();
        Self { columns, types, rows: Json(answer.rows), truncated: answer.truncated }
    }
}

/// The answer to a SQL query.
#[derive(SimpleObject)]
pub struct SqlResult {
    /// The columns' names.
    columns: Vec<String>,
    /// Their Arrow types.
    types: Vec<String>,
    /// A list of rows, each a list of strings and nulls.
    rows: async_graphql::Json<Vec<Vec<Option<String>>>>,
    /// Whether there were more rows than `maxRows`.
    truncated: bool,
}
