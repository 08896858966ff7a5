//! HiveServer2, and Spark's Thrift server.

mod client;

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use converge_engine::checks::{Dialect, Heading, Rows, is_one_query};
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use self::client::{Client, Field, Login};
use super::sql::Sql;
use super::{Ask, Endpoint, Fallible, NO_QUERY, PATIENCE, Session};

const SQL: Sql = Sql(Dialect::Hive);

struct Hive {
    client: Arc<Mutex<Client>>,
    stop: CancellationToken,
    timeout: Duration,
}

pub(super) async fn open(endpoint: &Endpoint, timeout: Duration) -> Fallible<Box<dyn Session>> {
    let login = Login {
        host: endpoint.address().to_owned(),
        port: endpoint.port.unwrap_or(10_000),
        database: endpoint.database.clone(),
        user: endpoint.user.clone().unwrap_or_else(|| "anonymous".to_owned()),
        password: endpoint.password.clone().unwrap_or_else(|| "anonymous".to_owned()),
        sasl: endpoint.no_sasl != Some(true),
    };
    let client =
        spawn_blocking(move || Client::connect(&login, PATIENCE)).await.map_err(|error| error.to_string())?;
    let client = Arc::new(Mutex::new(client.map_err(|error| error.to_string())?));
    Ok(Box::new(Hive { client, stop: CancellationToken::new(), timeout: timeout + Duration::from_secs(1) }))
}

#[async_trait]
impl Session for Hive {
    fn statement(&self, ask: Ask<'_>) -> String {
        SQL.statement(ask)
    }

    async fn fetch(&mut self, ask: Ask<'_>, statement: &str) -> Fallible<Rows> {
        if matches!(ask, Ask::Query(_)) && !is_one_query(statement, SQL.0) {
            return Err(NO_QUERY.to_owned());
        }
        let (mut client, stop) = (Arc::clone(&self.client).lock_owned().await, self.stop.clone());
        let (statement, timeout) = (statement.to_owned(), self.timeout);
        let read = move || {
            let (rows, mut pushed) = (RefCell::new(Rows::default()), Ok(()));
            let mut start = |fields: Vec<Field>| {
                rows.borrow_mut().headings =
                    fields.iter().map(|it| Heading::new(&it.name, &it.declared, SQL.0)).collect();
            };
            let mut row = |cells: &[Option<&str>]| {
                pushed = cells.iter().try_for_each(|&cell| rows.borrow_mut().push(cell));
                pushed.is_ok()
            };
            client
                .query(&statement, timeout, &|| stop.is_cancelled(), &mut start, &mut row)
                .map_err(|error| error.to_string())?;
            pushed.map(|()| rows.into_inner())
        };
        let rows = spawn_blocking(read).await.map_err(|error| error.to_string())??;
        // Spark gives each table's database before its name.
        match rows.find("tableName").filter(|_| matches!(ask, Ask::Tables)) {
            Some(column) => {
                let mut names = Rows::new(vec![rows.headings[column].clone()]);
                (0..rows.len()).try_for_each(|row| names.push(rows.cell(row, column))).map(|()| names)
            }
            None => Ok(rows),
        }
    }

    fn stopper(&self) -> BoxFuture<'static, ()> {
        let (stop, client) = (self.stop.clone(), Arc::clone(&self.client));
        async move {
            stop.cancel();
            drop(client.lock().await);
        }
        .boxed()
    }
}

impl Drop for Hive {
    /// Closing the session waits for the server.
    fn drop(&mut self) {
        self.stop.cancel();
        let client = Arc::clone(&self.client);
        std::thread::spawn(move || drop(client.blocking_lock()));
    }
}
