//! A MongoDB replica set whose primary dies.

use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use itertools::Itertools;
use mongodb::bson::{Document, doc};
use serde_json::json;

use crate::harness::{RUNTIME, Server, send, text};
use crate::nodes::{Process, free_ports};
use crate::steps::{UPLOAD, eventually, export, feed, finished};

/// Several of GridFS's chunks.
const ROWS: u64 = 120_000;

fn command(host: &str, command: Document) -> mongodb::error::Result<Document> {
    let url = format!("mongodb://{host}/?directConnection=true&serverSelectionTimeoutMS=2000");
    RUNTIME.block_on(async {
        mongodb::Client::with_uri_str(url).await?.database("admin").run_command(command).await
    })
}

fn primary(hosts: &[String]) -> Option<usize> {
    hosts.iter().position(|host| {
        command(host, doc! { "hello": 1 }).is_ok_and(|hello| hello.get_bool("isWritablePrimary") == Ok(true))
    })
}

#[test]
fn no_acknowledged_upload_is_lost_with_the_primary() {
    let ports = free_ports::<3>();
    let mut members = ports.map(|port| {
        let mut mongod = Command::new("mongod");
        mongod.args(["--replSet", "set", "--dbpath", ".", "--bind_ip", "127.0.0.1", "--nounixsocket"]);
        Process::start(mongod.args(["--wiredTigerCacheSizeGB", "0.25", "--port", &port.to_string()]))
    });
    members.iter_mut().for_each(|member| member.await_log("Waiting for connections"));
    let hosts = ports.map(|port| format!("127.0.0.1:{port}"));
    let listed = (0..).zip(&hosts).map(|(id, host): (i32, _)| doc! { "_id": id, "host": host }).collect_vec();
    let set = doc! { "_id": "set", "members": listed, "settings": { "electionTimeoutMillis": 4000 } };
    command(&hosts[0], doc! { "replSetInitiate": set }).unwrap();
    eventually("there is a primary", || primary(&hosts).is_some());
    let url = format!("mongodb://{}/converge?replicaSet=set", hosts.join(","));
    let mut server = Server::start(&["--mongodb", &url]);
    let entities = ["North", "South", "West"].map(|name| server.create_entity(name));

    let (acknowledged, done) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let upload = |(side, entity): (usize, &String)| {
        for number in (0..40).take_while(|_| !done.load(Relaxed)) {
            let column = format!("Risk{side}x{number}");
            let (name, bytes) = (format!("{column}.csv"), feed(&column, ROWS));
            let files = [("variables.file", name.as_str(), bytes.as_bytes())];
            let reply = send(server.multipart(UPLOAD, json!({ "entity": entity, "file": null }), &files));
            match reply.json()["data"]["uploadDataset"]["id"].as_str() {
                Some(draft) => acknowledged.lock().unwrap().push((draft.to_owned(), column)),
                None => assert_eq!(reply.code(), "UNAVAILABLE", "{}", server.log()),
            }
        }
    };
    let count = || acknowledged.lock().unwrap().len();
    thread::scope(|scope| {
        entities.iter().enumerate().for_each(|each| drop(scope.spawn(move || upload(each))));
        eventually("uploads are under way", || count() >= 4);
        let leader = primary(&hosts).unwrap();
        members[leader].kill();
        let before = count();
        eventually("uploads go on", || count() >= before + 6);
        done.store(true, Relaxed);
    });
    server.stop();

    // This one has no cache, so all that it serves comes from the two members that are left.
    let newcomer = Server::start(&["--mongodb", &url]);
    for (draft, column) in acknowledged.into_inner().unwrap() {
        let accept = format!(r#"mutation {{ acceptDraft(id: "{draft}") {{ id }} }}"#);
        newcomer.query(&format!(r#"{{ draft(id: "{draft}") {{ analysed(timeout: 120) {{ id }} }} }}"#));
        let job = finished(&newcomer, &text(&newcomer.query(&accept)["acceptDraft"]["id"]));
        assert_eq!(job["state"], "SUCCEEDED", "{column}: {job}");
        let all = newcomer.query("{ entities { nodes { datasets { nodes { name downloadUrl } } } } }");
        let entities = all["entities"]["nodes"].as_array().unwrap().iter();
        let mut datasets = entities.flat_map(|entity| entity["datasets"]["nodes"].as_array().unwrap());
        let url = text(&datasets.find(|dataset| dataset["name"] == *column).unwrap()["downloadUrl"]);
        assert!(newcomer.download(&url) == feed(&column, ROWS).as_bytes(), "{column}");
    }
    assert_eq!(export(&newcomer, "North").lines().count() as u64, ROWS + 1);
}
