//! Steps that several of these tests take.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{Client, FINISHED, Server, send, text};

/// Far more than anything here needs, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(90);
pub const UPLOAD: &str =
    "mutation($entity: ID!, $file: Upload!) { uploadDataset(entity: $entity, file: $file) { id } }";

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// The same trades whatever the column, which holds values that no other column has.
pub fn feed(column: &str, rows: u64) -> String {
    let salt = column.bytes().fold(7, |salt, byte| (salt * 131 + u64::from(byte)) % 1_000_003);
    (0..rows).fold(format!("TradeId,{column}\n"), |mut feed, row| {
        writeln!(feed, "T{row:07},{}.25", (row + 1) * salt % 9_999_991).unwrap();
        feed
    })
}

/// Sends one feed for each column, in a file named after it. Gives the job's id.
pub fn start_load(client: &Client, entity: &str, columns: &[&str], rows: u64) -> String {
    let query = "mutation($entity: String!, $files: [Upload!]!) {
        loadDatasets(entity: $entity, files: $files) { id } }";
    let owned: Vec<_> = (columns.iter().enumerate())
        .map(|(index, column)| {
            (format!("variables.files.{index}"), format!("{column}.csv"), feed(column, rows))
        })
        .collect();
    let files: Vec<_> =
        owned.iter().map(|file| (file.0.as_str(), file.1.as_str(), file.2.as_bytes())).collect();
    let variables = json!({ "entity": entity, "files": vec![Value::Null; files.len()] });
    text(&send(client.multipart(query, variables, &files)).data()["loadDatasets"]["id"])
}

/// Merges a small feed into the entity, which may be new. Gives the entity's id.
#[track_caller]
pub fn load(client: &Client, name: &str, column: &str) -> String {
    let job = finished(client, &start_load(client, name, &[column], 20));
    assert_eq!(job["state"], "SUCCEEDED", "{job}");
    text(&entity(client, name, "id")["id"])
}

#[track_caller]
pub fn finished(client: &Client, job: &str) -> Value {
    client.query(&format!(r#"{{ job(id: "{job}") {{ {FINISHED} }} }}"#))["job"]["finished"].take()
}

#[track_caller]
pub fn entity(client: &Client, name: &str, fields: &str) -> Value {
    client.query(&format!(r#"{{ entity(name: "{name}") {{ {fields} }} }}"#))["entity"].take()
}

#[track_caller]
pub fn export(client: &Client, name: &str) -> String {
    String::from_utf8(client.download(&format!("/export/{name}.csv"))).unwrap()
}

/// The files directly in one of the data folder's parts.
pub fn files_in(server: &Server, part: &str) -> BTreeSet<PathBuf> {
    let entries = fs::read_dir(server.data().join(part)).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

pub fn log_lines(server: &Server) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"));
    server.log().lines().map(parse).collect()
}
