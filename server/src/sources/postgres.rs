//! PostgreSQL.

use std::time::Duration;

use async_trait::async_trait;
use converge_engine::checks::{Dialect, Family, Rows};
use futures::FutureExt;
use futures::future::BoxFuture;
use sqlx::postgres::{PgConnectOptions, PgConnection, PgRow, PgSslMode};
use sqlx::{ConnectOptions, Row};

use super::address::Tls;
use super::rows::{Driver, cause};
use super::sql::Sql;
use super::{Ask, Endpoint, Fallible, Session};

/// The driver reads these, and has no way to unset them. They could send a check and its password to another
/// host, or change what its tables' names mean.
pub const VARIABLES: [&str; 5] = ["PGHOSTADDR", "PGOPTIONS", "PGSSLCERT", "PGSSLKEY", "PGSSLROOTCERT"];
const SQL: Sql = Sql(Dialect::Postgres);
const DRIVER: Driver<sqlx::Postgres> =
    Driver { dialect: SQL.0, begin: "BEGIN READ ONLY", key_field: 2, push };

struct Postgres {
    connection: PgConnection,
    options: PgConnectOptions,
    process: String,
}

pub(super) async fn open(endpoint: &Endpoint, timeout: Duration) -> Fallible<Box<dyn Session>> {
    let user = endpoint.user.as_deref().unwrap_or_default();
    // Every setting is given, or is one of `VARIABLES`, so that none comes from this process's environment.
    let mut options = PgConnectOptions::new_without_pgpass()
        .host(endpoint.address())
        .port(endpoint.port.unwrap_or(5432))
        .username(user)
        .password(endpoint.password.as_deref().unwrap_or_default())
        .database(endpoint.database.as_deref().unwrap_or(user))
        .application_name("converge")
        // PgBouncer refuses it at login, so it is set after.
        .extra_float_digits(None)
        .disable_statement_logging()
        .ssl_mode(match endpoint.protection() {
            Tls::Verify => PgSslMode::VerifyFull,
            Tls::Unverified => PgSslMode::Require,
            Tls::Off => PgSslMode::Disable,
        });
    if let Some(authority) = &endpoint.ca_certificate {
        options = options.ssl_root_cert_from_pem(authority.clone().into_bytes());
    }
    let mut connection = options.connect().await.map_err(cause)?;
    let setup = format!(
        "SET default_transaction_read_only = on; SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET bytea_output = 'hex';
         SET standard_conforming_strings = on; SET extra_float_digits = 3; SET statement_timeout = {}; SELECT pg_backend_pid()",
        (timeout + Duration::from_secs(1)).as_millis()
    );
    let own = DRIVER.plain(&mut connection, &setup).await?;
    Ok(Box::new(Postgres { connection, options, process: own.cell(0, 0).unwrap_or("0").to_owned() }))
}

fn push(row: &PgRow, column: usize, rows: &mut Rows) -> Fallible<()> {
    let text: Option<&str> = row.try_get_unchecked(column).map_err(cause)?;
    match (rows.headings[column].kind.family, text) {
        (Family::Boolean, Some(text)) => rows.push(Some(if text == "t" { "true" } else { "false" })),
        (Family::Timestamp, Some(text)) if text.ends_with("+00") => {
            rows.push(Some(&text.replace("+00", "Z")))
        }
        _ => rows.push(text),
    }
}

#[async_trait]
impl Session for Postgres {
    fn statement(&self, ask: Ask<'_>) -> String {
        match ask {
            Ask::Tables => "SELECT CASE WHEN name LIKE '%.%' THEN quote_ident(name) ELSE name END FROM (\
                    SELECT table_name::text AS name FROM information_schema.tables WHERE table_schema = current_schema()) own \
                UNION ALL SELECT table_schema || '.' || table_name FROM information_schema.tables \
                WHERE table_schema NOT IN (current_schema(), 'pg_catalog', 'information_schema') ORDER BY 1"
                .to_owned(),
            Ask::Columns(table) => format!(
                "SELECT attname, CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) WHEN 'e' THEN 'enum' \
                    ELSE format_type(atttypid, atttypmod) END, \
                 (SELECT 'PRI' FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey)) \
                 FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid \
                 WHERE attrelid = {}::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                SQL.text(&SQL.table(table))
            ),
            _ => SQL.statement(ask),
        }
    }

    async fn fetch(&mut self, ask: Ask<'_>, statement: &str) -> Fallible<Rows> {
        DRIVER.fetch(&mut self.connection, ask, statement).await
    }

    fn stopper(&self) -> BoxFuture<'static, ()> {
        let (options, stop) =
            (self.options.clone(), format!("SELECT pg_cancel_backend({})", SQL.text(&self.process)));
        async move {
            if let Ok(mut other) = options.connect().await {
                let _ = DRIVER.plain(&mut other, &stop).await;
            }
        }
        .boxed()
    }
}
