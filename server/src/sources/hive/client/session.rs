//! Opening a session, preparing it and closing it.

use std::time::{Duration, Instant};

use super::connection::Connection;
use super::query::Query;
use super::value::Value;
use super::{Error, Field};

/// Version 6, counted from 0: the first that sends rows by column. Later ones add nothing needed here.
const PROTOCOL: i32 = 5;
/// What `GetInfo` is asked for, to learn the name of the product.
const INFO_DBMS_NAME: i32 = 17;
/// Longer waits are cut to this, because adding them to the clock could overflow.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);
/// Servers also close a session when its connection ends, so a long wait would gain nothing.
const CLOSING_PATIENCE: Duration = Duration::from_secs(2);

/// Not `Debug`, so that the password reaches no log.
#[derive(Clone)]
pub struct Login {
    pub host: String,
    pub port: u16,
    pub database: Option<String>,
    pub user: String,
    pub password: String,
    /// SASL PLAIN, for a server whose authentication is NONE, LDAP or CUSTOM. Otherwise NOSASL.
    pub sasl: bool,
}

/// One session, which is closed on drop.
pub struct Client {
    pub(super) login: Login,
    pub(super) connection: Connection,
    pub(super) session: Value,
    pub(super) is_spark: bool,
}

impl Client {
    /// Opens a session, in UTC if the server allows it. `patience` limits each step of that, and
    /// later any silence in the middle of a reply.
    pub fn connect(login: &Login, patience: Duration) -> Result<Self, Error> {
        let patience = patience.min(LONGEST_WAIT);
        let mut client = Self::open(login, patience).map_err(|error| match error {
            Error::Closed | Error::Lost(_) | Error::Silent | Error::Malformed(_) => {
                Error::NotHive { sasl: login.sasl, cause: Box::new(error) }
            }
            other => other,
        })?;

        let request = Value::record([(1, client.session.clone()), (2, Value::I32(INFO_DBMS_NAME))]);
        let info = unless_refused(client.connection.call("GetInfo", request, Instant::now() + patience))?;
        let product = info.as_ref().and_then(|info| info.field(2)?.field(1)?.as_str());
        client.is_spark = product.is_some_and(|name| name.contains("Spark"));

        // Hive has this setting from version 3, and an administrator may forbid changing it.
        let zone = if client.is_spark { "spark.sql.session.timeZone" } else { "hive.local.time.zone" };
        unless_refused(client.execute(&format!("SET {zone}=UTC"), patience))?;
        if let Some(database) = &login.database {
            client.execute(&format!("USE `{}`", database.replace('`', "``")), patience)?;
        }
        Ok(client)
    }

    /// Runs one statement, and gives its values as text. It is stopped in the server on cancellation,
    /// or when `timeout`, which includes fetching, has passed.
    ///
    /// `start` is called once, before any row. `row` returns false to stop early.
    pub fn query(
        &mut self,
        sql: &str,
        timeout: Duration,
        is_cancelled: &dyn Fn() -> bool,
        start: &mut dyn FnMut(Vec<Field>),
        row: &mut dyn FnMut(&[Option<&str>]) -> bool,
    ) -> Result<(), Error> {
        Query::new(self, timeout.min(LONGEST_WAIT), is_cancelled).run(sql, start, row)
    }

    fn execute(&mut self, sql: &str, timeout: Duration) -> Result<(), Error> {
        self.query(sql, timeout, &|| false, &mut |_| (), &mut |_| false)
    }

    fn open(login: &Login, patience: Duration) -> Result<Self, Error> {
        let mut connection = Connection::open(login, patience)?;
        let mut request = vec![(1, Value::I32(PROTOCOL)), (2, Value::text(&login.user))];
        if !login.sasl {
            request.push((3, Value::text(&login.password)));
        }
        let opened = connection.call("OpenSession", Value::Struct(request), Instant::now() + patience)?;
        let session = opened.field(3).ok_or_else(|| Error::malformed("it names no session"))?.clone();
        let client = Self { login: login.clone(), connection, session, is_spark: false };
        if opened.field(2).and_then(Value::as_i32) < Some(PROTOCOL) {
            return Err(Error::TooOld);
        }
        Ok(client)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let request = Value::record([(1, self.session.clone())]);
        let _ = self.connection.call("CloseSession", request, Instant::now() + CLOSING_PATIENCE);
    }
}

fn unless_refused<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Refused(_)) => Ok(None),
        other => other.map(Some),
    }
}
