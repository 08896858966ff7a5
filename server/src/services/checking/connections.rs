//! Saved connections, and what a server lets an endpoint reach.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use converge_engine::export::{Field, Format, Sheet};
use converge_engine::wording::list;

use super::refused;
use crate::checks::ask_once;
use crate::error::{Code, Error, Result};
use crate::services::sql::{Table, is_named_in};
use crate::services::{App, Snapshot, Upload, checked_name, compute};
use crate::sources::local::{Catalogue, Folder, Local};
use crate::sources::{Ask, Endpoint, Fallible, Source, System};
use crate::store::{CheckBody, ConnectionBody, ConnectionId, Named};

const TEST_TIME: Duration = Duration::from_secs(20);
const IMPORT_TIME: Duration = Duration::from_secs(600);

impl App {
    /// By its id or its name.
    pub(super) async fn connection(&self, named: &str) -> Result<Named<ConnectionBody>> {
        match self.store.get_named(named).await? {
            Some(found) if named.parse::<ConnectionId>().is_err() => Ok(found),
            _ => self.store.get(named.parse()?).await,
        }
    }

    /// With no password it keeps that of `old`, but never for another host.
    pub(super) fn sealed(&self, mut endpoint: Endpoint, old: Option<&Endpoint>) -> Result<Endpoint> {
        endpoint
            .validate()
            .and_then(|()| endpoint.kind())
            .map_err(|fault| refused(format!("the connection is not whole: {fault}")))?;
        self.allowed_path(&endpoint).map_err(refused)?;
        endpoint.password = match (&endpoint.password, old.filter(|old| old.password.is_some())) {
            (Some(password), _) if password.is_empty() => None,
            (Some(password), _) => Some(self.checking.secret.seal(password, &endpoint.recipient())?),
            (None, Some(old)) if old.recipient() != endpoint.recipient() => {
                return Err(Code::BadRequest
                    .because("Give the password again, since the host, the port or TLS has changed"));
            }
            (None, old) => old.and_then(|old| old.password.clone()),
        };
        Ok(endpoint)
    }

    async fn sealed_over(&self, endpoint: Endpoint, id: Option<ConnectionId>) -> Result<Endpoint> {
        let Some(id) = id else { return self.sealed(endpoint, None) };
        self.sealed(endpoint, Some(&self.store.get::<ConnectionBody>(id).await?.body.0.0))
    }

    pub async fn save_connection(
        &self,
        id: Option<ConnectionId>,
        name: &str,
        endpoint: Endpoint,
    ) -> Result<Named<ConnectionBody>> {
        let (name, body) = (checked_name(name)?, ConnectionBody(self.sealed_over(endpoint, id).await?));
        let Some(id) = id else { return self.store.create_with(name, body).await };
        self.store.rename::<ConnectionBody>(id, &name).await?;
        let replace = |old: &mut ConnectionBody| {
            old.clone_from(&body);
            Ok(())
        };
        self.store.change(id, replace).await
    }

    pub async fn delete_connection(&self, id: ConnectionId) -> Result<()> {
        let checks = self.store.all::<CheckBody>().await?;
        let uses = |check: &&Named<CheckBody>| {
            check.body.0.definition.endpoints().iter().any(|it| it.connection == Some(id.into()))
        };
        match list(checks.iter().filter(uses).take(5).map(|check| format!("`{}`", check.name))) {
            none if none.is_empty() => self.store.remove::<ConnectionBody>(id).await,
            names => Err(Code::BadRequest
                .because(format!("The connection is used by {names}. Change or delete that first"))),
        }
    }

    /// Logs in, and gives the tables. With `id`, a password that is left out is that saved connection's.
    pub async fn test_connection(
        self: &Arc<Self>,
        endpoint: Endpoint,
        id: Option<ConnectionId>,
    ) -> Result<Fallible<Vec<String>>> {
        let endpoint =
            if endpoint.connection.is_some() { endpoint } else { self.sealed_over(endpoint, id).await? };
        let source = self.source(&endpoint).await?;
        let rows = async { ask_once(&source?, Ask::Tables, TEST_TIME).await }.await;
        Ok(rows.map(|rows| (0..rows.len()).filter_map(|row| rows.cell(row, 0)).map(str::to_owned).collect()))
    }

    /// A table's rows or a query's, as a file that can be taken in like any upload.
    pub async fn export_of(self: &Arc<Self>, connection: &str, ask: Ask<'_>, name: &str) -> Result<Upload> {
        let endpoint = self.connection(connection).await?.body.0.0;
        let failed = |cause: String| Code::SourceFailed.because(format!("The source failed: {cause}"));
        let rows = ask_once(&self.source(&endpoint).await?.map_err(failed)?, ask, IMPORT_TIME)
            .await
            .map_err(failed)?;
        let ((file, path), name) =
            (self.store.folder.temp_file()?.into_parts(), checked_name(name)?.replace('/', "-"));
        compute(&self.job_engine, move |engine| {
            engine.write_sheet(&rows.sheet(engine.store(), &name)?, Format::Parquet, file, &path)?;
            let digest = crate::services::digest_of(&path)?;
            Ok(Upload { file_name: format!("{name}.parquet"), digest, path })
        })
        .await
    }

    /// The outer error is the server's own, and may pass.
    pub(super) async fn source(self: &Arc<Self>, endpoint: &Endpoint) -> Result<Fallible<Source>> {
        let endpoint = match &endpoint.connection {
            None => endpoint.clone(),
            Some(named) => match self.connection(named).await {
                Err(error) if error.code == Code::NotFound => {
                    return Ok(Err("its connection was deleted".to_owned()));
                }
                found => found?.body.0.0,
            },
        };
        Ok(self.opened(endpoint))
    }

    fn opened(self: &Arc<Self>, mut endpoint: Endpoint) -> Fallible<Source> {
        let (memory, temp_dir, path) =
            (self.policy.sql_memory, self.store.folder.temp_dir(), self.allowed_path(&endpoint)?);
        let local = |catalogue| {
            Ok(Source::Local(Arc::new(Local { catalogue, memory, temp_dir, settings: Default::default() })))
        };
        match (endpoint.kind()?, path) {
            (System::Converge, _) => local(Box::new(Own(Arc::clone(self)))),
            (System::Files, Some(path)) => local(Box::new(Folder { path, aliases: Vec::new() })),
            (_, path) => {
                let unseal = |sealed: &String| self.checking.secret.unseal(sealed, &endpoint.recipient());
                let password = endpoint.password.as_ref().map(|sealed| {
                    unseal(sealed).ok_or("its password was saved under another secret key. Give every server one --secret-key-file, or save it again")
                });
                (endpoint.password, endpoint.path) =
                    (password.transpose()?, path.map(|path| path.to_string_lossy().into_owned()));
                Ok(Source::Database(Box::new(endpoint)))
            }
        }
    }

    /// A relative path starts at the first of the operator's folders. Nothing says whether a path outside them exists.
    fn allowed_path(&self, endpoint: &Endpoint) -> Fallible<Option<PathBuf>> {
        let Some(path) = endpoint
            .path
            .as_ref()
            .filter(|_| matches!(endpoint.system, Some(System::Files | System::Sqlite)))
        else {
            return Ok(None);
        };
        let folders = &self.checking.folders;
        let first = folders.first().ok_or(
            "this server lets checks read no files. Its operator can name folders with --check-folder",
        )?;
        let real = first
            .join(path)
            .canonicalize()
            .ok()
            .filter(|real| folders.iter().any(|folder| real.starts_with(folder)));
        real.map(Some).ok_or_else(|| {
            format!("there is no `{path}` within the folders that this server lets checks read")
        })
    }
}

/// The masters, and each dataset with its edits.
struct Own(Arc<App>);

impl Own {
    /// Each table's name, and the position of its dataset.
    async fn all(&self, within: Option<&str>) -> Result<Vec<(String, Snapshot, Option<usize>)>> {
        let mut tables = Vec::new();
        for entity in self.0.store.all_entities().await? {
            if within.is_none_or(|query| is_named_in(query, &entity.name)) {
                let (name, snapshot) = (entity.name.clone(), self.0.snapshot(entity, None).await?);
                tables.push((name.clone(), snapshot.clone(), None));
                let datasets = snapshot.manifest().recipe.datasets.iter().enumerate();
                tables.extend(datasets.map(|(position, own)| {
                    (format!("{name}/{}", own.name), snapshot.clone(), Some(position))
                }));
            }
        }
        tables.retain(|table| within.is_none_or(|query| is_named_in(query, &table.0)));
        Ok(tables)
    }

    async fn table(
        &self,
        (name, snapshot, dataset): (String, Snapshot, Option<usize>),
        path: PathBuf,
    ) -> Result<Table> {
        let Some(position) = dataset else { return self.0.master_table(&snapshot).await };
        let (app, manifest) = (&self.0, snapshot.manifest());
        let accepted = Some((manifest.recipe.datasets[position].clone(), snapshot.entity.settings.0.clone()));
        let table = app.accepted_table(&app.job_engine, &manifest.datasets[position], &accepted).await?;
        compute(&app.job_engine, move |engine| {
            let sheet = Sheet::new(
                "table",
                table.columns.iter().map(|column| Field::values(&column.name, &column.values)),
            );
            engine.write_sheet(&sheet, Format::Parquet, std::fs::File::create(&path)?, &path)?;
            Ok(Table::Files(name, path))
        })
        .await
    }
}

fn message(error: Error) -> String {
    error.message
}

#[async_trait]
impl Catalogue for Own {
    async fn names(&self) -> Fallible<Vec<String>> {
        Ok(self.all(None).await.map_err(message)?.into_iter().map(|table| table.0).collect())
    }

    async fn tables(&self, query: &str, scratch: &Path) -> Fallible<Vec<Table>> {
        let mut tables = Vec::new();
        for own in self.all(Some(query)).await.map_err(message)? {
            tables.push(
                self.table(own, scratch.join(format!("{}.parquet", tables.len()))).await.map_err(message)?,
            );
        }
        Ok(tables)
    }

    async fn key(&self, table: &str) -> Vec<String> {
        let all = self.all(Some(table)).await.unwrap_or_default();
        let Some((_, snapshot, dataset)) = all.into_iter().find(|own| own.0 == table) else {
            return Vec::new();
        };
        let manifest = snapshot.manifest();
        let named = |id: &converge_engine::master::AttributeId| {
            manifest.recipe.attributes.iter().find(|it| it.id == *id).map(|it| it.name.clone())
        };
        let own = || manifest.report.key.iter().filter_map(named).collect();
        dataset.map_or_else(own, |position| manifest.recipe.datasets[position].key.clone())
    }

    fn infers_types(&self) -> bool {
        true
    }
}
