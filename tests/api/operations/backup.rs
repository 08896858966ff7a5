//! What a server stored opens again: from a backup, and in every later version.

use std::fs;
use std::path::Path;
use std::process::Command;

use mongodb::bson::{Document, doc};
use serde_json::Value;

use super::steps::{export, load};
use crate::harness::{RUNTIME, Server, converge, repository};

#[track_caller]
fn tool(name: &str, flags: &[&str], server: &Server, archive: &Path) {
    let mut command = Command::new(name);
    command.current_dir(server.data().join("converge-mongodb"));
    command
        .args(flags)
        .args(["--gzip", "--uri", "mongodb://.%2Fmongod.sock/converge"])
        .arg(format!("--archive={}", archive.display()));
    let output = command.output().unwrap_or_else(|_| panic!("no {name}: run scripts/test"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn restored(archive: &Path) -> Server {
    let mut server = Server::start(&[]);
    tool("mongorestore", &["--drop"], &server, archive);
    server.restart();
    server
}

#[test]
fn a_store_of_format_1_opens_whole_takes_changes_and_is_backed_up() {
    let stored = repository().join("tests/formats/1");
    let read = |name| fs::read_to_string(stored.join(name)).unwrap();
    let server = restored(&stored.join("database.gz"));
    let answer: Value = serde_json::from_str(&read("answer.json")).unwrap();
    assert_eq!(server.query(&read("query.graphql")), answer["data"]);
    assert_eq!(export(&server, "Trades"), read("trades.csv"));

    // This builds the master again from the stored uploads, versions, edits and recipe.
    load(&server, "Trades", "Margin");
    let master = export(&server, "Trades");
    let is_kept = |(was, now): (&str, &str)| now.starts_with(was);
    assert!(master.contains("Margin") && read("trades.csv").lines().zip(master.lines()).all(is_kept));

    let archive = server.data().with_file_name("backup.gz");
    tool("mongodump", &[], &server, &archive);
    assert_eq!(export(&restored(&archive), "Trades"), master);
}

#[test]
fn a_store_of_a_later_format_is_refused_untouched() {
    let owner = Server::start(&[]);
    let socket = owner.data().join("converge-mongodb/mongod.sock");
    let later = format!("mongodb://{}/later", socket.display().to_string().replace('/', "%2F"));
    let client = RUNTIME.block_on(async { mongodb::Client::with_uri_str(&later).await }).unwrap();
    let (database, format) = (client.database("later"), doc! { "_id": "format", "version": 999 });
    let schema = database.collection::<Document>("schema");
    RUNTIME.block_on(async { schema.insert_one(&format).await }).unwrap();

    let mut command = converge();
    command
        .args(["serve", "--port", "0", "--mongodb", &later, "--data"])
        .arg(owner.data().with_file_name("other"));
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("format version 999"), "{output:?}");
    RUNTIME.block_on(async {
        assert_eq!(database.list_collection_names().await.unwrap(), ["schema"]);
        assert_eq!(schema.find_one(doc! {}).await.unwrap(), Some(format));
    });
}
