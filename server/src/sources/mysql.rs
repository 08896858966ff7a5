//! MySQL and MariaDB.

use std::time::Duration;

use async_trait::async_trait;
use converge_engine::checks::{Dialect, Family, Rows, write_hex};
use futures::FutureExt;
use futures::future::BoxFuture;
use sqlx::mysql::{MySqlConnectOptions, MySqlConnection, MySqlRow, MySqlSslMode};
use sqlx::{ConnectOptions, Row};

use super::address::Tls;
use super::rows::{Driver, cause};
use super::sql::Sql;
use super::{Ask, Endpoint, Fallible, Session};

const SQL: Sql = Sql(Dialect::MySql);
const DRIVER: Driver<sqlx::MySql> =
    Driver { dialect: SQL.0, begin: "START TRANSACTION READ ONLY", key_field: 3, push };

struct MySql {
    connection: MySqlConnection,
    options: MySqlConnectOptions,
    thread: u64,
}

pub(super) async fn open(endpoint: &Endpoint, timeout: Duration) -> Fallible<Box<dyn Session>> {
    // The driver sets the session's zone to UTC. Queries are to mean what they do in any other client.
    let mut options = MySqlConnectOptions::new()
        .host(endpoint.address())
        .port(endpoint.port.unwrap_or(3306))
        .username(endpoint.user.as_deref().unwrap_or_default())
        .pipes_as_concat(false)
        .disable_statement_logging()
        .ssl_mode(match endpoint.protection() {
            Tls::Verify => MySqlSslMode::VerifyIdentity,
            Tls::Unverified => MySqlSslMode::Required,
            Tls::Off => MySqlSslMode::Disabled,
        });
    if let Some(password) = endpoint.password.as_deref().filter(|password| !password.is_empty()) {
        options = options.password(password);
    }
    if let Some(database) = &endpoint.database {
        options = options.database(database);
    }
    if let Some(authority) = &endpoint.ca_certificate {
        options = options.ssl_ca_from_pem(authority.clone().into_bytes());
    }
    let mut connection = options.connect().await.map_err(cause)?;
    let own = DRIVER.plain(&mut connection, "SELECT connection_id(), version()").await?;
    let (limit, is_maria) =
        (timeout.as_secs() + 1, own.cell(0, 1).is_some_and(|version| version.contains("MariaDB")));
    let limit = if is_maria {
        format!("max_statement_time = {limit}")
    } else {
        format!("max_execution_time = {limit}000")
    };
    let setup = format!("SET SESSION TRANSACTION READ ONLY; SET SESSION {limit}");
    DRIVER.plain(&mut connection, &setup).await?;
    Ok(Box::new(MySql {
        connection,
        options,
        thread: own.cell(0, 0).and_then(|it| it.parse().ok()).unwrap_or(0),
    }))
}

fn push(row: &MySqlRow, column: usize, rows: &mut Rows) -> Fallible<()> {
    let Some(bytes) = row.try_get_unchecked::<Option<&[u8]>, _>(column).map_err(cause)? else {
        return rows.push(None);
    };
    let heading = &rows.headings[column];
    match std::str::from_utf8(bytes) {
        _ if heading.declared == "bit" => {
            rows.push(Some(&bytes.iter().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte)).to_string()))
        }
        Ok(text) if heading.kind.family == Family::Timestamp && heading.declared == "timestamp" => {
            rows.push(Some(&format!("{text}Z")))
        }
        Ok(text) if heading.kind.family != Family::Binary || !text.contains(char::is_control) => {
            rows.push(Some(text))
        }
        _ => {
            let mut text = String::new();
            write_hex(bytes, &mut text);
            rows.push(Some(&text))
        }
    }
}

#[async_trait]
impl Session for MySql {
    fn statement(&self, ask: Ask<'_>) -> String {
        match ask {
            Ask::Columns(table) => format!("SHOW COLUMNS FROM {}", SQL.table(table)),
            _ => SQL.statement(ask),
        }
    }

    async fn fetch(&mut self, ask: Ask<'_>, statement: &str) -> Fallible<Rows> {
        DRIVER.fetch(&mut self.connection, ask, statement).await
    }

    fn stopper(&self) -> BoxFuture<'static, ()> {
        let (options, stop) = (self.options.clone(), format!("KILL QUERY {}", self.thread));
        async move {
            if let Ok(mut other) = options.connect().await {
                let _ = DRIVER.plain(&mut other, &stop).await;
            }
        }
        .boxed()
    }
}
