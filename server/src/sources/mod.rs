//! The systems that checks read: one file each, behind [`Session`]. None of them can write.

mod address;
mod hive;
pub mod local;
mod mongo;
mod mysql;
mod postgres;
mod rows;
mod sql;
mod sqlite;
mod url;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use converge_engine::checks::{Heading, Rows};
use futures::future::BoxFuture;

pub use self::address::{Endpoint, System};
pub use self::postgres::VARIABLES as UNWANTED_VARIABLES;

/// How long a system may take to let a session in, or to stop a query.
const PATIENCE: Duration = Duration::from_secs(30);

/// The cause, in the system's own words. It never holds a password.
pub type Fallible<T> = Result<T, String>;

/// What a check wants to know.
#[derive(Clone, Copy)]
pub enum Ask<'a> {
    /// One name in each row.
    Tables,
    Count(&'a str),
    /// A table's headings, and no rows.
    Columns(&'a str),
    /// All of a table's rows, or so many at random.
    Rows(&'a str, Option<u32>),
    /// Its rows with some keys, and perhaps others.
    Keyed {
        table: &'a str,
        key: &'a [Heading],
        values: &'a [Vec<Option<&'a str>>],
    },
    /// A person's own.
    Query(&'a str),
}

#[async_trait]
pub trait Session: Send {
    /// In the system's own language.
    fn statement(&self, ask: Ask<'_>) -> String;

    /// If this is dropped, the session is of no more use.
    async fn fetch(&mut self, ask: Ask<'_>, statement: &str) -> Fallible<Rows>;

    /// For a table that declares none: the key that its values show, where those can be profiled.
    async fn find_key(&mut self, _table: &str) -> Fallible<Vec<String>> {
        Ok(Vec::new())
    }

    /// When it is awaited, it ends in the system whatever the session is running.
    fn stopper(&self) -> BoxFuture<'static, ()>;

    /// Whether to ask for rows by their keys, where reading them all would cost as much.
    fn looks_up_keys(&self) -> bool {
        true
    }
}

/// Where to open sessions.
#[derive(Clone)]
pub enum Source {
    /// With its password in the clear.
    Database(Box<Endpoint>),
    Local(Arc<local::Local>),
}

impl Source {
    /// The system itself ends any query that takes longer than `timeout`, even if this process is gone.
    pub async fn open(&self, timeout: Duration) -> Fallible<Box<dyn Session>> {
        let opening = async {
            let endpoint = match self {
                Self::Local(local) => return Ok(local.session(timeout)),
                Self::Database(endpoint) => endpoint,
            };
            match endpoint.kind()? {
                System::Postgresql => postgres::open(endpoint, timeout).await,
                System::Mysql => mysql::open(endpoint, timeout).await,
                System::Sqlite => sqlite::open(endpoint).await,
                System::Mongodb => mongo::open(endpoint, timeout).await,
                System::Hive => hive::open(endpoint, timeout).await,
                System::Files | System::Converge => Err("it is no database".to_owned()),
            }
        };
        let silent = |_| format!("it did not answer within {} seconds", PATIENCE.as_secs());
        tokio::time::timeout(PATIENCE, opening).await.map_err(silent)?
    }
}

/// Runs a statement until it ends, its time is up or `stop` comes. In the last two cases it is stopped in its system.
pub async fn fetch(
    session: &mut dyn Session,
    (ask, statement): (Ask<'_>, &str),
    timeout: Duration,
    stop: impl Future<Output = ()>,
) -> Fallible<Rows> {
    let stopper = session.stopper();
    let cause = tokio::select! {
        answer = session.fetch(ask, statement) => return answer,
        () = tokio::time::sleep(timeout) => format!("the query passed its time-out of {} s", timeout.as_secs()),
        () = stop => "the run was cancelled".to_owned(),
    };
    let _ = tokio::time::timeout(PATIENCE, stopper).await;
    Err(cause)
}

const NO_QUERY: &str = "it is no query that only reads";
