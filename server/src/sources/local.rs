//! Files, and Converge's own tables. DataFusion answers for them, in a process of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use converge_engine::Settings;
use converge_engine::browse::{SqlAnswer, tables_at};
use converge_engine::checks::{Dialect, Heading, Rows};
use futures::FutureExt;
use futures::future::BoxFuture;
use itertools::Itertools;

use super::sql::Sql;
use super::{Ask, Fallible, Session};
use crate::services::sql::{Request, Table, is_named_in};

const SQL: Sql = Sql(Dialect::Arrow);
/// The most that an answer may hold. Its memory bounds it too.
const MOST_ROWS: usize = 50_000_000;
const MOST_BYTES: u64 = 2_000_000_000;

#[async_trait]
pub trait Catalogue: Send + Sync {
    async fn names(&self) -> Fallible<Vec<String>>;

    /// Those that a query names. Files that are made for it go into `scratch`.
    async fn tables(&self, query: &str, scratch: &Path) -> Fallible<Vec<Table>>;

    /// The columns that identify a table's rows, if that is known.
    async fn key(&self, _table: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether its tables' types were only worked out from text.
    fn infers_types(&self) -> bool {
        false
    }
}

pub struct Local {
    pub catalogue: Box<dyn Catalogue>,
    pub memory: u64,
    pub temp_dir: PathBuf,
    pub settings: Settings,
}

/// Or one file.
pub struct Folder {
    pub path: PathBuf,
    /// Other names of the one file.
    pub aliases: Vec<String>,
}

#[async_trait]
impl Catalogue for Folder {
    async fn names(&self) -> Fallible<Vec<String>> {
        let (mut all, root) = (self.all()?, self.path.canonicalize().ok());
        // The folder itself can be asked for by name, but is offered only if it has nothing else.
        if all.len() > 1 {
            all.retain(|(_, path)| Some(path) != root.as_ref());
        }
        Ok(all.into_iter().map(|(name, _)| name).collect())
    }

    async fn tables(&self, query: &str, _: &Path) -> Fallible<Vec<Table>> {
        let mut all = self.all()?;
        if let [(_, file)] = &all.clone()[..] {
            all.extend(self.aliases.iter().map(|name| (name.clone(), file.clone())));
        }
        let named = all.into_iter().unique().filter(|(name, _)| is_named_in(query, name));
        Ok(named.map(|(name, path)| Table::Files(name, path)).collect())
    }
}

impl Folder {
    fn all(&self) -> Fallible<Vec<(String, PathBuf)>> {
        tables_at(&self.path).map_err(|error| format!("cannot read {}: {error}", self.path.display()))
    }
}

struct Reader(Arc<Local>, Duration);

impl Local {
    pub(super) fn session(self: &Arc<Self>, timeout: Duration) -> Box<dyn Session> {
        Box::new(Reader(Arc::clone(self), timeout))
    }
}

impl Reader {
    async fn answer(&self, ask: Ask<'_>, statement: &str, query: Option<&str>) -> Fallible<SqlAnswer> {
        let Local { catalogue, memory, temp_dir, settings } = &*self.0;
        let scratch = tempfile::tempdir_in(temp_dir).map_err(|error| error.to_string())?;
        let request = Request {
            tables: catalogue.tables(statement, scratch.path()).await?,
            query: query.map(str::to_owned),
            settings: settings.clone(),
            most_rows: MOST_ROWS,
            memory: *memory,
            time: self.1,
            temp_dir: scratch.path().to_owned(),
        };
        if request.tables.is_empty() && !matches!(ask, Ask::Query(_)) {
            return Err("there is no such table".to_owned());
        }
        request.ask(MOST_BYTES).await.map_err(|error| error.message)
    }
}

#[async_trait]
impl Session for Reader {
    fn statement(&self, ask: Ask<'_>) -> String {
        SQL.statement(ask)
    }

    async fn fetch(&mut self, ask: Ask<'_>, statement: &str) -> Fallible<Rows> {
        let catalogue = &self.0.catalogue;
        if matches!(ask, Ask::Tables) {
            let mut rows = Rows::new(vec![Heading::new("name", "utf8", SQL.0)]);
            return catalogue.names().await?.iter().try_for_each(|name| rows.push(Some(name))).map(|()| rows);
        }
        let answer = self.answer(ask, statement, Some(statement)).await?;
        if answer.truncated {
            return Err(format!("the answer is past the limit of {MOST_ROWS} rows"));
        }
        let key = if let Ask::Columns(table) = ask { catalogue.key(table).await } else { Vec::new() };
        let is_inferred = answer.is_inferred || catalogue.infers_types();
        let heading = |(name, declared): &(String, String)| Heading {
            is_key: key.contains(name),
            ..Heading::new(name, declared, if is_inferred { Dialect::Inferred } else { SQL.0 })
        };
        let mut rows = Rows::new(answer.columns.iter().map(heading).collect());
        rows.lacks_empty_text = is_inferred;
        answer.rows.iter().flatten().try_for_each(|cell| rows.push(cell.as_deref())).map(|()| rows)
    }

    async fn find_key(&mut self, table: &str) -> Fallible<Vec<String>> {
        let answer = self.answer(Ask::Columns(table), &SQL.table(table), None).await?;
        Ok(answer.rows.into_iter().flatten().flatten().collect())
    }

    /// Its process is killed as soon as `fetch` is dropped.
    fn stopper(&self) -> BoxFuture<'static, ()> {
        std::future::ready(()).boxed()
    }

    fn looks_up_keys(&self) -> bool {
        false
    }
}
