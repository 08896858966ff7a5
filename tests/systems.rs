//! Real databases, a mail server and a webhook, each of one test's own and on loopback.
// Two test programs share this, and neither uses all of it.
#![allow(dead_code)]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use mongodb::bson::{Bson, Document, doc};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, ConnectOptions, Executor};
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub const PASSWORD: &str = "p@ss w'rd/1";
const ESCAPED: &str = "p%40ss%20w%27rd%2F1";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
});

#[track_caller]
pub fn wait_for(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// One of the servers of `tests/databases.py`. It stops when it is dropped.
pub struct System {
    kind: &'static str,
    pub port: u16,
    keeper: Child,
    folder: TempDir,
}

impl System {
    pub fn start(kind: &'static str) -> Self {
        let (folder, script) =
            (TempDir::new().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/databases.py"));
        let mut command = Command::new("python");
        command.args([script, kind]).arg(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut keeper, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(keeper.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let ready: Value =
            serde_json::from_str(&line).unwrap_or_else(|_| panic!("no {kind}: run scripts/test"));
        let system = Self { kind, port: ready["port"].as_u64().unwrap() as u16, keeper, folder };
        if kind == "mongodb" {
            let user = doc! { "createUser": "tester", "pwd": PASSWORD, "roles": ["root"] };
            system.command(&format!("mongodb://127.0.0.1:{}/admin", system.port), user);
        }
        system
    }

    pub fn with(kind: &'static str, statements: &str) -> Self {
        let system = Self::start(kind);
        system.sql(statements);
        system
    }

    pub fn endpoint(&self) -> Value {
        let system = match self.kind {
            "postgres" | "postgres-tls" => "POSTGRESQL",
            "mariadb" => "MYSQL",
            other => &other.to_uppercase(),
        };
        json!({"system": system, "host": "127.0.0.1", "port": self.port, "database": "bank", "user": "tester", "password": PASSWORD})
    }

    pub fn url(&self) -> String {
        format!("{}://tester:{ESCAPED}@127.0.0.1:{}/bank", self.kind, self.port)
    }

    /// Gives how many rows the statements gave.
    #[track_caller]
    pub fn sql(&self, statements: &str) -> usize {
        let (url, statements) = (self.url(), sqlx::raw_sql(AssertSqlSafe(statements.to_owned())));
        let rows = RUNTIME.block_on(async {
            if self.kind == "postgres" {
                url.parse::<sqlx::postgres::PgConnectOptions>()?
                    .connect()
                    .await?
                    .fetch_all(statements)
                    .await
                    .map(|it| it.len())
            } else {
                url.parse::<sqlx::mysql::MySqlConnectOptions>()?
                    .connect()
                    .await?
                    .fetch_all(statements)
                    .await
                    .map(|it| it.len())
            }
        });
        rows.unwrap()
    }

    fn command(&self, url: &str, command: Document) -> Document {
        RUNTIME.block_on(async {
            mongodb::Client::with_uri_str(url)
                .await
                .unwrap()
                .default_database()
                .unwrap()
                .run_command(command)
                .await
                .unwrap()
        })
    }

    /// The command is in extended JSON.
    pub fn mongo(&self, command: Value) -> Document {
        let Bson::Document(command) = command.try_into().unwrap() else { panic!("no command") };
        self.command(&format!("{}?authSource=admin", self.url()), command)
    }

    /// How many of its queries with this text are running.
    pub fn running(&self, text: &str) -> usize {
        match self.kind {
            "postgres" => self.sql(&format!(
                "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%{text}%' AND pid <> pg_backend_pid()"
            )),
            "mariadb" => self.sql(&format!(
                "SELECT 1 FROM information_schema.processlist WHERE info LIKE '%{text}%' AND id <> connection_id()"
            )),
            _ => {
                let all = self.command(&self.url().replace("/bank", "/admin"), doc! { "currentOp": 1, "ns": format!("bank.{text}") });
                all.get_array("inprog").unwrap().len()
            }
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// For a mail server: the flags that send through it.
    pub fn mail_flags(&self) -> Vec<String> {
        let (url, authority) =
            (format!("smtp://tester:{ESCAPED}@localhost:{}", self.port), self.path("ca.pem"));
        ["--smtp", &url, "--mail-from", "checks@example.com", "--smtp-ca", authority.to_str().unwrap()]
            .map(str::to_owned)
            .into()
    }

    pub fn mail(&self) -> Vec<Value> {
        let mut paths: Vec<_> =
            std::fs::read_dir(self.path("mail")).into_iter().flatten().map(|it| it.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
        paths.sort();
        paths.iter().map(|path| serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()).collect()
    }
}

impl Drop for System {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.keeper.wait();
    }
}

pub fn sqlite(path: &std::path::Path, statements: &str) {
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(path).create_if_missing(true);
    let statements = sqlx::raw_sql(AssertSqlSafe(statements.to_owned()));
    RUNTIME.block_on(async { options.connect().await?.execute(statements).await }).unwrap();
}

pub struct Webhook {
    pub url: String,
    /// Each body, with its idempotency key as `key`.
    calls: Arc<Mutex<Vec<Value>>>,
}

impl Webhook {
    pub fn start() -> Self {
        let calls = Arc::<Mutex<Vec<Value>>>::default();
        let noted = Arc::clone(&calls);
        let receive = async move |headers: HeaderMap, axum::Json(mut body): axum::Json<Value>| {
            body["key"] = headers["idempotency-key"].to_str().unwrap().into();
            noted.lock().unwrap().push(body);
            StatusCode::NO_CONTENT
        };
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/hook/secret", listener.local_addr().unwrap());
        let router = axum::Router::new().route("/hook/secret", axum::routing::post(receive));
        RUNTIME.spawn(async { axum::serve(listener, router).await });
        Self { url, calls }
    }

    pub fn calls(&self) -> Vec<Value> {
        self.calls.lock().unwrap().clone()
    }
}
