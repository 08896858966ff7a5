//! Inputs, outputs and stored files on S3.

use std::fs;

use crate::harness::{Server, text};
use crate::s3::S3;
use crate::sandbox::{Sandbox, assert_mentions, trades};
use crate::steps::{entity, eventually, export, feed, load};

#[test]
fn commands_read_and_write_s3_as_they_do_a_disk() {
    let (s3, sandbox) = (S3::start(), Sandbox::with(&[]));
    let run = |arguments: &str| sandbox.run_with(arguments, &s3.variables());
    s3.put("in/a+1=b.csv", &trades(0..30));
    run("merge s3://bank/in/a+1=b.csv --out s3://bank/out/ --json").json();
    assert_eq!(s3.get("out/master.csv"), trades(0..30).as_bytes());
    run("merge s3://bank/in/a+1=b.csv --recipe s3://bank/out/recipe.json --out s3://bank/out --format parquet --json")
        .json();
    assert!(s3.list("out").iter().all(|name| !name.ends_with(".csv")), "{:?}", s3.list("out"));
    assert_eq!(run("compare s3://bank/out/master.parquet s3://bank/in/a+1=b.csv").status, 0);

    s3.put("in/b.csv", &trades(5..35));
    let reconcile =
        "reconcile s3://bank/in/a+1=b.csv s3://bank/in/b.csv --decisions s3://bank/kept.json --json";
    assert_eq!(run(&format!("{reconcile} --pair 1:30")).json()["byHand"], 1);
    assert_eq!(run(reconcile).json()["byHand"], 1);

    for (cycle, book) in ["LDNRATES", "NYCRATES"].iter().enumerate() {
        s3.put("in/copy.csv", &trades(5..35).replacen(book, "MOVED", 1));
        run("edits learn s3://bank/in/b.csv s3://bank/in/copy.csv --out s3://bank/edits.json --json").json();
        let kept: serde_json::Value = serde_json::from_slice(&s3.get("edits.json")).unwrap();
        assert_eq!(kept["rounds"].as_array().unwrap().len(), cycle + 1);
    }

    let before = s3.list("out");
    assert!(before.contains(&"master.parquet".to_owned()));
    for (arguments, cause) in [
        ("profile s3://bank/in/absent.csv", "s3://bank/in/absent.csv: there is no such file"),
        ("merge s3://bank/out/master.parquet --out s3://bank/out --format parquet", "would replace an input"),
        ("merge s3://bank/in/b.csv s3://bank/in/absent.csv --out s3://bank/out", "no such file"),
        ("merge s3://bank/in/b.csv --out s3://", "cannot write s3://"),
    ] {
        assert_mentions(run(arguments).stderr, &[cause]);
    }
    let wrong = [s3.variables(), vec![("AWS_SECRET_ACCESS_KEY", "mistaken")]].concat();
    let refused = sandbox.run_with("merge s3://bank/in/b.csv --out s3://bank/out", &wrong).stderr;
    assert!(refused.contains("cannot write s3://bank/out") && !refused.contains("mistaken"), "{refused}");
    assert_eq!((s3.list("out"), sandbox.contents().len()), (before, 0));
}

#[test]
fn a_store_moves_between_mongodb_s3_and_a_folder_and_stays_whole() {
    let (s3, sandbox) = (S3::start(), Sandbox::with(&[("shared/foreign", "")]));
    let mut server = Server::start_with(&[], &s3.variables());
    ["Price", "Risk"].iter().for_each(|column| drop(load(&server, "Trades", column)));
    let (master, folder) =
        (export(&server, "Trades"), format!("file://{}", sandbox.path("shared").display()));
    let mut counts = Vec::new();
    for to in ["s3://bank/store", "s3://bank/store/", &folder, "mongodb"] {
        server.stop();
        let command = format!("move-files --data {} --to {to} --json", server.data().display());
        let moved = sandbox.run_with(&command, &s3.variables()).json()["files"].as_u64().unwrap() as usize;
        counts.push([moved, s3.list("store").len(), sandbox.path("shared").read_dir().unwrap().count() - 1]);
        fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
        server.restart();
        assert_eq!(export(&server, "Trades"), master, "{to}");
        let datasets = entity(&server, "Trades", "datasets { nodes { downloadUrl } }");
        let uploaded = server.download(&text(&datasets["datasets"]["nodes"][1]["downloadUrl"]));
        assert_eq!(uploaded, feed("Risk", 20).as_bytes(), "{to}");
    }
    let all = counts[0][0];
    assert!(all > 4);
    assert_eq!(counts, [[all, all, 0], [0, all, 0], [all, 0, all], [all, 0, 0]]);
}

#[test]
fn a_server_keeps_its_files_on_s3_and_collects_only_its_own() {
    let mut s3 = S3::start();
    s3.put("store/foreign", "kept");
    let server =
        Server::start_with(&["--files", "s3://bank/store", "--collect-every", "1s"], &s3.variables());
    load(&server, "Kept", "Price");
    let (needed, deleted) = (s3.list("store"), load(&server, "Deleted", "Risk"));
    assert!(needed.len() > 3 && s3.list("store").len() > needed.len());
    server.query(&format!(r#"mutation {{ deleteEntity(id: "{deleted}") }}"#));
    eventually("the unused files are gone", || s3.list("store") == needed);
    assert_eq!(server.metric(r#"converge_mongodb_commands_total{command="insert",collection="fs."#), 0.0);

    let url = text(
        &entity(&server, "Kept", "datasets { nodes { downloadUrl } }")["datasets"]["nodes"][0]["downloadUrl"],
    );
    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    assert_eq!(server.download(&url), feed("Price", 20).as_bytes());
    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    s3.process.kill();
    assert_eq!(server.get(&url).code(), "UNAVAILABLE");
}
