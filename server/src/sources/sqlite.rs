//! A SQLite file.

use async_trait::async_trait;
use converge_engine::checks::{Dialect, Family, Heading, Rows, is_one_query, write_hex};
use futures::FutureExt;
use futures::future::BoxFuture;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteRow};
use sqlx::{ConnectOptions, Row, TypeInfo, ValueRef};
use tokio_util::sync::CancellationToken;

use super::rows::{Driver, cause};
use super::sql::Sql;
use super::{Ask, Endpoint, Fallible, NO_QUERY, Session};

const SQL: Sql = Sql(Dialect::Sqlite);
const DRIVER: Driver<sqlx::Sqlite> = Driver { dialect: SQL.0, begin: "BEGIN", key_field: 2, push };
const STEPS_BETWEEN_LOOKS: i32 = 10_000;

struct Sqlite {
    connection: SqliteConnection,
    stop: CancellationToken,
}

pub(super) async fn open(endpoint: &Endpoint) -> Fallible<Box<dyn Session>> {
    let options = SqliteConnectOptions::new().filename(endpoint.path.as_deref().unwrap_or_default());
    let options = options.read_only(true).pragma("query_only", "on").disable_statement_logging();
    let (mut connection, stop) = (options.connect().await.map_err(cause)?, CancellationToken::new());
    let watched = stop.clone();
    connection
        .lock_handle()
        .await
        .map_err(cause)?
        .set_progress_handler(STEPS_BETWEEN_LOOKS, move || !watched.is_cancelled());
    Ok(Box::new(Sqlite { connection, stop }))
}

/// Each value has its own type. An expression's column takes that of its first.
fn push(row: &SqliteRow, column: usize, rows: &mut Rows) -> Fallible<()> {
    let value = row.try_get_raw(column).map_err(cause)?;
    if value.is_null() {
        return rows.push(None);
    }
    let (own, heading) = (value.type_info(), &mut rows.headings[column]);
    if heading.kind.family == Family::Unknown {
        *heading = Heading::new(&heading.name, own.name(), SQL.0);
    }
    let mut text = String::new();
    match own.name() {
        "REAL" => text = row.try_get_unchecked::<f64, _>(column).map_err(cause)?.to_string(),
        "BLOB" => write_hex(row.try_get_unchecked(column).map_err(cause)?, &mut text),
        _ => return rows.push(Some(row.try_get_unchecked(column).map_err(cause)?)),
    }
    rows.push(Some(&text))
}

#[async_trait]
impl Session for Sqlite {
    fn statement(&self, ask: Ask<'_>) -> String {
        match ask {
            Ask::Tables => {
                "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1".to_owned()
            }
            Ask::Columns(table) => format!("SELECT name, type, iif(pk, 'PRI', '') FROM pragma_table_info({})", SQL.text(table)),
            _ => SQL.statement(ask),
        }
    }

    async fn fetch(&mut self, ask: Ask<'_>, statement: &str) -> Fallible<Rows> {
        // A read-only connection could still attach another file, or copy its own.
        if matches!(ask, Ask::Query(_)) && !is_one_query(statement, SQL.0) {
            return Err(NO_QUERY.to_owned());
        }
        DRIVER.fetch(&mut self.connection, ask, statement).await
    }

    fn stopper(&self) -> BoxFuture<'static, ()> {
        let stop = self.stop.clone();
        async move { stop.cancel() }.boxed()
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}
