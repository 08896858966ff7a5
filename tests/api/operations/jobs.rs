//! Following, cancelling and recovering jobs.

use std::process::Command;
use std::{fs, thread};

use itertools::Itertools;
use serde_json::{Value, json};

use super::socket::Socket;
use super::steps::{entity, eventually, export, feed, finished, load, log_lines, start_load};
use crate::harness::{Client, Server, shared, text};

/// A merge of these is still running some requests after it starts.
const COLUMNS: [&str; 4] = ["Price", "Delta", "Gamma", "Vega"];
const ROWS: u64 = 450_000;

fn follow(client: &Client, job: &str) -> impl Iterator<Item = Value> + use<> {
    let query =
        format!(r#"subscription {{ job(id: "{job}") {{ state version progress {{ step fraction }} }} }}"#);
    Socket::greeted(client).run(&query).map(|mut answer| answer["data"]["job"].take())
}

fn await_running(client: &Client, job: &str) {
    eventually("the job starts", || {
        let state = client.query(&format!(r#"{{ job(id: "{job}") {{ state }} }}"#))["job"]["state"].take();
        assert!(state == "QUEUED" || state == "RUNNING", "{state}");
        state == "RUNNING"
    });
}

fn cancel(client: &Client, job: &str) -> Value {
    client.query(&format!(r#"mutation {{ cancelJob(id: "{job}") {{ state }} }}"#))["cancelJob"]["state"]
        .take()
}

#[test]
fn a_subscription_reports_progress_and_ends_with_the_job() {
    let job = start_load(shared(), "Followed", &COLUMNS, ROWS);
    let news: Vec<_> = follow(shared(), &job).collect();

    let states = news.iter().map(|job| text(&job["state"])).dedup().skip_while(|state| state == "QUEUED");
    assert_eq!(states.collect_vec(), ["RUNNING", "SUCCEEDED"]);
    assert!(news.iter().any(|job| job["progress"]["step"] != ""), "{news:?}");
    let mut fractions = news.iter().filter_map(|job| job["progress"]["fraction"].as_f64());
    assert!(fractions.all(|fraction| (0.0..=1.0).contains(&fraction)), "{news:?}");

    let end = json!({ "state": "SUCCEEDED", "version": 1, "progress": { "step": "", "fraction": null } });
    assert_eq!(news.last(), Some(&end));
    assert_eq!(cancel(shared(), &job), "SUCCEEDED");
    assert_eq!(follow(shared(), &job).collect_vec(), [end]);
}

#[test]
fn a_subscription_to_no_job_ends_with_a_code() {
    for id in ["nonsense", &"0".repeat(24)] {
        let query = format!(r#"subscription {{ job(id: "{id}") {{ state }} }}"#);
        let answers = Socket::greeted(shared()).run(&query);
        let codes = answers.map(|mut answer| answer["errors"][0]["extensions"]["code"].take());
        assert_eq!(codes.collect_vec(), ["NOT_FOUND"]);
    }
}

#[test]
fn cancelled_jobs_change_nothing_and_later_ones_still_run() {
    let client = shared();
    load(client, "Cancelled", "Fee");
    let running = start_load(client, "Cancelled", &COLUMNS, ROWS);
    let queued = start_load(client, "Cancelled", &["Tax"], 20);
    assert_eq!(cancel(client, &queued), "CANCELLED");
    await_running(client, &running);
    cancel(client, &running);

    for job in [running, queued] {
        let job = finished(client, &job);
        assert_eq!([&job["state"], &job["error"]["code"]], ["CANCELLED"; 2], "{job}");
    }
    assert_eq!(export(client, "Cancelled"), feed("Fee", 20));
    load(client, "Cancelled", "Tax");
    assert_eq!(entity(client, "Cancelled", "version")["version"], 2);
}

#[test]
fn a_draft_never_looks_failed_to_a_reader_while_it_is_changed() {
    let client = shared();
    let draft = client.upload(&client.create_entity("Watched draft"), "price.csv", feed("Price", 5));
    let change =
        format!(r#"mutation {{ changeDraft(id: "{draft}", changes: {{ description: "x" }}) {{ id }} }}"#);
    let read =
        format!(r#"{{ draft(id: "{draft}") {{ status job {{ id }} analysed(timeout: 0) {{ id }} }} }}"#);
    thread::scope(|scope| {
        let writer = scope.spawn(|| (0..30).for_each(|_| drop(client.query(&change))));
        while !writer.is_finished() {
            assert_ne!(client.query(&read)["draft"]["status"], "FAILED");
        }
    });
}

#[test]
fn accepting_a_draft_keeps_what_others_published_while_it_was_open() {
    let client = shared();
    load(client, "Edited twice", "Price");
    let dataset = |fields: &str| {
        let fields = format!("datasets {{ nodes {{ {fields} }} }}");
        entity(client, "Edited twice", &fields)["datasets"]["nodes"][0].take()
    };
    let id = dataset("id")["id"].take();
    let draft =
        client.query(&format!("mutation {{ editDataset(id: {id}) {{ id }} }}"))["editDataset"]["id"].take();
    client.publish(&format!(r#"describeDataset(id: {id}, description: "Closing prices")"#));
    client.publish(&format!(r#"mapColumn(dataset: {id}, column: "Price", mapping: {{ kind: SKIP }})"#));

    client.publish(&format!("acceptDraft(id: {draft})"));
    let found = dataset("description columns { nodes { mapping { kind } } }");
    assert_eq!(found["description"], "Closing prices");
    assert_eq!(found["columns"]["nodes"][1]["mapping"]["kind"], "SKIP");
}

#[test]
fn the_next_server_takes_over_a_killed_ones_mongod_and_runs_its_jobs_once() {
    let mut server = Server::start(&[]);
    let mongod = server.mongod().unwrap();
    let running = start_load(&server, "Trades", &COLUMNS, ROWS);
    let queued = start_load(&server, "Trades", &["Fee"], 20);
    await_running(&server, &running);
    server.kill();

    server.restart();
    assert_eq!(server.mongod(), Some(mongod));
    assert_eq!(finished(&server, &running)["version"], 1);
    assert_eq!(finished(&server, &queued)["version"], 2);
    assert_eq!(
        entity(&server, "Trades", "version recordCount datasets { totalCount }"),
        json!({ "version": 2, "recordCount": ROWS, "datasets": { "totalCount": 5 } })
    );

    assert!(server.stop().unwrap().success());
    assert_eq!(server.mongod(), None);
    let lines = log_lines(&server);
    let mut events =
        lines.iter().filter(|line| line["job"] == running.as_str()).map(|line| text(&line["message"]));
    assert_eq!(events.next_back().unwrap(), "job succeeded");
    assert!(lines.iter().any(|line| line["job"] == running.as_str() && line["attempt"] == 2));
}

#[test]
fn a_job_whose_mongodb_dies_midway_publishes_once() {
    let server = Server::start(&[]);
    let job = start_load(&server, "Trades", &COLUMNS, ROWS);
    await_running(&server, &job);
    let killed = server.mongod().unwrap();
    assert!(Command::new("kill").args(["-9", &killed.to_string()]).status().unwrap().success());
    eventually("another mongod runs", || server.mongod().is_some_and(|mongod| mongod != killed));
    eventually("the server is healthy", || server.get("/healthz").status == 200);

    assert_eq!(finished(&server, &job)["state"], "SUCCEEDED");
    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    assert_eq!(entity(&server, "Trades", "version")["version"], 1);
    assert_eq!(export(&server, "Trades").lines().count() as u64, ROWS + 1);
}

#[test]
fn a_job_that_sigterm_interrupts_is_finished_by_the_next_server() {
    let mut server = Server::start(&[]);
    let job = start_load(&server, "Trades", &COLUMNS, ROWS);
    await_running(&server, &job);
    assert!(server.stop().unwrap().success());

    server.restart();
    assert_eq!(finished(&server, &job)["state"], "SUCCEEDED");
    assert_eq!(
        entity(&server, "Trades", "version recordCount"),
        json!({ "version": 1, "recordCount": ROWS })
    );
}
