//! Servers on a MongoDB that none of them started.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Barrier;
use std::{env, fs, thread};

use serde_json::json;
use tempfile::TempDir;

use super::steps::{UPLOAD, entity, eventually, export, feed, files_in, finished, load, start_load};
use crate::checks::{between, call, ended, save};
use crate::harness::{Client, Server, send, shared, text};
use crate::systems::{System, Webhook};

struct Database {
    process: Child,
    port: u16,
    folder: TempDir,
}

impl Database {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new(mongod());
        command.args(["--bind_ip", "127.0.0.1", "--nounixsocket", "--port", &port.to_string()]);
        command.arg("--dbpath").arg(folder.path()).arg("--logpath").arg(folder.path().join("log"));
        let mut database = Self { process: command.stdout(Stdio::null()).spawn().unwrap(), port, folder };
        // Only its log shows that what listens on the port is this process.
        eventually("MongoDB listens", || {
            let log = fs::read_to_string(database.folder.path().join("log")).unwrap_or_default();
            assert!(database.process.try_wait().unwrap().is_none(), "{log}");
            log.contains("Waiting for connections")
        });
        database
    }

    fn server(&self) -> Server {
        let url = format!("mongodb://127.0.0.1:{}/converge?serverSelectionTimeoutMS=3000", self.port);
        Server::start(&[
            "--mongodb",
            &url,
            "--secret-key-file",
            self.folder.path().join("key").to_str().unwrap(),
        ])
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The one on the PATH, or else the one that a server installs as it starts.
fn mongod() -> PathBuf {
    let path = env::var_os("PATH").unwrap();
    env::split_paths(&path).map(|folder| folder.join("mongod")).find(|path| path.is_file()).unwrap_or_else(
        || {
            shared();
            let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
            cache
                .unwrap_or_else(|| env::home_dir().unwrap().join(".cache"))
                .join("converge/mongodb/bin/mongod")
        },
    )
}

#[test]
fn two_servers_accept_datasets_for_one_entity_at_once_and_lose_none() {
    let database = Database::start();
    let servers = [database.server(), database.server()];
    let id = load(&servers[0], "Trades", "Price");
    assert_eq!(export(&servers[1], "Trades"), feed("Price", 20));

    let columns = [["Delta", "Gamma", "Vega"], ["Fee", "Tax", "Margin"]];
    let together = Barrier::new(servers.len());
    let accept = |client: &Client, drafts: [String; 3]| {
        together.wait();
        let jobs = drafts.map(|draft| {
            text(&client.query(&format!(r#"mutation {{ acceptDraft(id: "{draft}") {{ id }} }}"#))["acceptDraft"]["id"])
        });
        jobs.map(|job| finished(client, &job)["version"].as_u64())
    };
    let drafts = [0, 1].map(|side| {
        let upload = |column| servers[side].upload(&id, &format!("{column}.csv"), feed(column, 20));
        (&*servers[side], columns[side].map(upload))
    });
    let mut versions = thread::scope(|scope| {
        let threads = drafts.map(|(client, drafts)| scope.spawn(move || accept(client, drafts)));
        threads.map(|thread| thread.join().unwrap()).concat()
    });
    versions.sort();
    assert_eq!(versions, [2, 3, 4, 5, 6, 7].map(Some));

    let master = export(&servers[0], "Trades");
    let mut header: Vec<_> = master.lines().next().unwrap().split(',').collect();
    header.sort();
    assert_eq!(header, ["Delta", "Fee", "Gamma", "Margin", "Price", "Tax", "TradeId", "Vega"]);
    assert_eq!(export(&servers[1], "Trades"), master);

    let newcomer = database.server();
    assert!(files_in(&newcomer, "converge-cache").is_empty());
    assert_eq!(export(&newcomer, "Trades"), master);
    let found = entity(&newcomer, "Trades", "drafts { totalCount } datasets { nodes { name downloadUrl } }");
    assert_eq!(found["drafts"]["totalCount"], 0);
    for dataset in found["datasets"]["nodes"].as_array().unwrap() {
        let bytes = newcomer.download(&text(&dataset["downloadUrl"]));
        assert_eq!(bytes, feed(&text(&dataset["name"]), 20).as_bytes());
    }

    drop(database);
    assert_eq!(newcomer.get("/healthz").status, 503);
    assert_eq!(newcomer.error_code("{ entities { totalCount } }"), "UNAVAILABLE");
}

#[test]
fn a_full_disk_is_named_and_leaves_the_master_and_no_file() {
    let database = Database::start();
    let mut server = database.server();
    let id = load(&server, "Trades", "Price");
    let draft = server.upload(&id, "risk.csv", feed("Risk", 50_000));
    server.room = Some(100_000);
    server.restart();

    let (variables, bytes) = (json!({ "entity": id, "file": null }), feed("Fee", 10_000));
    let refused =
        send(server.multipart(UPLOAD, variables, &[("variables.file", "fee.csv", bytes.as_bytes())]));
    assert!(
        refused.code() == "LIMIT_EXCEEDED" && refused.text().contains("disk is full"),
        "{}",
        refused.text()
    );
    let job = server.job(&format!(r#"acceptDraft(id: "{draft}")"#));
    assert!(text(&job["error"]["message"]).contains("disk is full"), "{job}");
    assert_eq!(export(&server, "Trades"), feed("Price", 20));
    eventually("no temporary file is left", || files_in(&server, "converge-temporary").is_empty());

    server.room = None;
    server.restart();
    assert_eq!(server.publish(&format!(r#"acceptDraft(id: "{draft}")"#)), 2);
}

#[test]
fn a_page_of_entities_costs_the_same_few_queries_whatever_its_size() {
    let database = Database::start();
    let mut server = database.server();
    let jobs: Vec<_> =
        (0..100).map(|number| start_load(&server, &format!("Desk {number:03}"), &["Price"], 3)).collect();
    for job in jobs {
        assert_eq!(finished(&server, &job)["state"], "SUCCEEDED");
    }

    // An idle server polls for jobs, schedules and runs.
    let queries = |client: &Client| {
        let page = client.get("/metrics").text();
        let commands = page.lines().filter(|line| line.starts_with("converge_mongodb_commands_total"));
        let is_polled = |line: &str| {
            ["jobs", "checks", "runs"].iter().any(|name| line.contains(&format!(r#"collection="{name}""#)))
        };
        let counts = commands.filter(|line| !is_polled(line));
        counts.map(|line| line.rsplit(' ').next().unwrap().parse::<u32>().unwrap()).sum::<u32>()
    };
    let costs = [2, 100].map(|size| {
        server.restart();
        let before = queries(&server);
        let page = server.query(&format!(
            "{{ entities(first: {size}) {{ totalCount nodes {{
                name recordCount key columnCount redundantColumnCount
                datasets {{ nodes {{ name rowCount columns(first: 10) {{ nodes {{ name }} }} }} }}
                attributes {{ nodes {{ name mappedColumns {{ dataset }} }} }}
            }} }} }}"
        ));
        let entities = page["entities"]["nodes"].as_array().unwrap();
        assert_eq!(entities.len(), size);
        for entity in entities {
            assert_eq!(entity["datasets"]["nodes"][0]["rowCount"], 3);
            let price = json!({ "name": "Price", "mappedColumns": [{ "dataset": "Price" }] });
            assert_eq!(entity["attributes"]["nodes"][1], price);
        }
        queries(&server) - before
    });
    // It counts the entities, reads a page of them, and reads their masters.
    assert_eq!(costs, [3, 3]);
}

#[test]
fn each_of_200_runs_ends_with_one_report_although_a_server_is_killed_and_a_schedule_fires_once() {
    let (database, source, hook) = (Database::start(), System::start("postgres"), Webhook::start());
    let mut servers = [database.server(), database.server()];
    let mut check = between(&source.endpoint(), "CUSTOM", "SELECT 1 AS naps", "SELECT 1 AS naps");
    check["subscribers"] = json!([{"webhook": hook.url}]);
    let mut runs = (0..100).map(|nth| call(&servers[nth % 2], &check)).collect::<Vec<_>>();
    // More than one server can take, and held up, so that both have runs in hand at the kill.
    source.sql(
        "CREATE TABLE gate (); CREATE FUNCTION held() RETURNS int LANGUAGE plpgsql AS
        'BEGIN WHILE NOT EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.2); END LOOP; RETURN 1; END'",
    );
    check["items"][0]["source"] = json!("SELECT held() AS naps");
    runs.extend((0..100).map(|nth| call(&servers[nth % 2], &check)));
    eventually("both have runs in hand", || source.running("held()") == 32);
    servers[0].kill();
    source.sql("INSERT INTO gate DEFAULT VALUES");
    for run in &runs {
        assert_eq!(
            ended(&servers[1], run, "state report { lines { totalCount } } deliveries { isAlert }"),
            "PASSED 1 false"
        );
    }
    // A server that dies between sending and noting it sends again, with the same key and the same report.
    let reports =
        || hook.calls().iter().map(|call| call.to_string()).collect::<std::collections::HashSet<_>>().len();
    eventually("all are delivered", || reports() >= 200);
    assert_eq!(reports(), 200);

    servers[0].restart();
    let mut scheduled =
        between(&json!({"system": "CONVERGE"}), "CUSTOM", "SELECT 1 AS one", "SELECT 1 AS one");
    scheduled["multifold"] = json!(true);
    let id =
        save(&servers[0], &scheduled, json!({"cron": "*/4 * * * * *", "targetCron": "2-59/4 * * * * *"}))
            .data()["saveCheck"]["id"]
            .take();
    let called = |states: &str| {
        let runs = servers[1].query(&format!(
            "{{ check(id: {id}) {{ runs(states: [{states}]) {{ nodes {{ calledAt }} }} }} }}"
        ));
        let times = runs["check"]["runs"]["nodes"].as_array().unwrap().iter();
        times
            .map(|run| {
                text(&run["calledAt"]).parse::<chrono::DateTime<chrono::Utc>>().unwrap().timestamp() / 4
            })
            .collect::<Vec<_>>()
    };
    eventually("three have passed", || called("PASSED").len() >= 3);
    assert!(itertools::Itertools::all_unique(&mut called("").iter()), "{:?}", called(""));
}
