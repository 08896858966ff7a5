//! Writes to connections, checks and runs.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use crate::checks::{Definition, Schedule};
use crate::error::{Code, Result};
use crate::graphql::app;
use crate::graphql::check::{Check, SavedConnection};
use crate::graphql::draft::Draft;
use crate::graphql::job::Job;
use crate::graphql::run::Run;
use crate::limits;
use crate::services::{Arrival, Change, Upload};
use crate::sources::{Ask, Endpoint};
use crate::store::{StoredVersion, Terms};

#[derive(Default)]
pub struct Checks;

/// What came of logging in.
#[derive(SimpleObject)]
pub struct ConnectionTest {
    /// Why it failed. Null if it succeeded.
    error: Option<String>,
    /// The first 10,000 of its tables, as a check names them.
    tables: Vec<String>,
}

/// Rows of a saved connection: a table's, or a query's.
#[derive(InputObject)]
pub struct ImportInput {
    /// The connection's id or name.
    connection: ID,
    /// The table.
    table: Option<String>,
    /// In its place, a query.
    query: Option<String>,
    /// What to call the rows' file. By default, after the table.
    name: Option<String>,
}

impl ImportInput {
    async fn fetch(&self, context: &Context<'_>) -> Result<Upload> {
        let ask = match (&self.table, &self.query) {
            (Some(table), None) => Ask::Rows(table, None),
            (None, Some(query)) => Ask::Query(query),
            _ => return Err(Code::BadRequest.because("Give either a table or a query")),
        };
        app(context)
            .export_of(
                &self.connection,
                ask,
                self.name.as_deref().or(self.table.as_deref()).unwrap_or("query"),
            )
            .await
    }
}

#[Object]
impl Checks {
    /// Saves a connection, or with `id` changes one. A password that is left out stays, unless the host, the port or TLS changes. An empty one is removed.
    async fn save_connection(
        &self,
        context: &Context<'_>,
        id: Option<ID>,
        name: String,
        endpoint: Endpoint,
    ) -> Result<SavedConnection> {
        app(context)
            .save_connection(id.map(|id| id.parse()).transpose()?, &name, endpoint)
            .await
            .map(SavedConnection)
    }

    /// Logs in and lists the tables. Nothing is stored.
    #[graphql(complexity = "limits::PLAN_COST")]
    async fn test_connection(
        &self,
        context: &Context<'_>,
        endpoint: Endpoint,
        #[graphql(desc = "The saved connection whose password to use, if none is given.")] id: Option<ID>,
    ) -> Result<ConnectionTest> {
        let tested = app(context).test_connection(endpoint, id.map(|id| id.parse()).transpose()?).await?;
        let error = tested.as_ref().err().cloned();
        Ok(ConnectionTest { error, tables: tested.into_iter().flatten().take(limits::PAGE).collect() })
    }

    /// Deletes a connection that no check uses. Gives its id.
    async fn delete_connection(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        app(context).delete_connection(id.parse()?).await.map(|()| id)
    }

    /// Saves a check, or with `id` replaces one and keeps its runs. With no schedule, it runs only when it is called.
    async fn save_check(
        &self,
        context: &Context<'_>,
        id: Option<ID>,
        check: Definition,
        schedule: Option<Schedule>,
    ) -> Result<Check> {
        app(context).save_check(id.map(|id| id.parse()).transpose()?, check, schedule).await.map(Check)
    }

    /// Deletes a check with all its runs, for good. Gives its id.
    async fn delete_check(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        app(context).delete_check(id.parse()?).await.map(|()| id)
    }

    /// Calls a run of a saved check, or of one that is given whole. Ask for `finished` to wait for it.
    async fn run_check(
        &self,
        context: &Context<'_>,
        id: Option<ID>,
        check: Option<Definition>,
    ) -> Result<Run> {
        let app = app(context);
        match (id, check) {
            (Some(id), None) => app.run_saved(&app.store.get(id.parse()?).await?).await.map(Run),
            (None, Some(check)) => app.run_unsaved(check).await.map(Run),
            _ => Err(Code::BadRequest.because("Give either a saved check's id or a whole check")),
        }
    }

    /// The second call of a multifold run, on any server. The target is captured as soon as the source is.
    async fn capture_target(&self, context: &Context<'_>, run: ID) -> Result<Run> {
        app(context).capture_target(run.parse()?).await.map(Run)
    }

    /// Asks a run to stop, and stops its queries in their systems.
    async fn cancel_run(&self, context: &Context<'_>, id: ID) -> Result<Run> {
        app(context).store.cancel_run(id.parse()?).await?;
        app(context).run_news.send_replace(());
        app(context).store.run(id.parse()?).await.map(Run)
    }

    /// Tries now each of a run's deliveries that has failed.
    async fn retry_deliveries(&self, context: &Context<'_>, run: ID) -> Result<Run> {
        app(context).retry_deliveries(run.parse()?).await.map(Run)
    }

    /// Deletes a run with its report, which also takes it out of its history. Gives its id.
    async fn delete_run(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        app(context).store.remove_run(id.parse()?).await.map(|()| id)
    }

    /// As `uploadDataset`, with a database's rows as they are now.
    async fn import_dataset(&self, context: &Context<'_>, entity: ID, from: ImportInput) -> Result<Draft> {
        let entity = app(context).store.entity(entity.parse()?).await?;
        app(context)
            .upload(&entity, from.fetch(context).await?, String::new(), Default::default())
            .await
            .map(Draft)
    }

    /// As `uploadVersion`, with a database's rows as they are now.
    async fn import_version(
        &self,
        context: &Context<'_>,
        dataset: ID,
        from: ImportInput,
        #[graphql(default, desc = "Confirms that it may drop many rows, or a column.")] allow_loss: bool,
    ) -> Result<Job> {
        let (app, dataset, terms) = (app(context), dataset.parse()?, Terms { series: None, allow_loss });
        let base = app.locate(dataset).await?.0;
        let change = |mut versions: Vec<StoredVersion>| {
            Change::Receive(vec![Arrival { dataset, version: versions.remove(0), terms }])
        };
        app.submit_files(&base, vec![(from.fetch(context).await?, Default::default())], change).await.map(Job)
    }

    /// Saves and runs a check of the sample trades' master against the front office's file. Null if its name is taken. It needs `loadSamples`.
    async fn load_sample_check(&self, context: &Context<'_>) -> Result<Option<Run>> {
        Ok(app(context).load_sample_check().await?.map(Run))
    }
}
