//! `converge load`, and that a server's master is the command line's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;

use crate::fixture::{BACK, Entity, FRONT, assert_mentions, brief, fresh_name, sample_files, sample_paths};
use crate::harness::{converge, shared};

fn load(name: &str, paths: &[impl AsRef<Path>], flags: &[&str]) -> Output {
    let mut command = converge();
    command.args(["load", "--entity", name, "--server", &shared().url]).args(flags);
    command.args(paths.iter().map(AsRef::as_ref)).output().unwrap()
}

#[track_caller]
fn loaded(name: &str, paths: &[impl AsRef<Path>]) -> Value {
    let output = load(name, paths, &["--json"]);
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// The master and the conflicts that `converge merge` writes.
fn merged(paths: &[PathBuf], recipe: Option<&str>) -> [String; 2] {
    let folder = folder_with(&[("given.json", recipe.unwrap_or_default())]);
    let mut command = converge();
    command.arg("merge").args(paths).args(["--out", "out"]).current_dir(&folder);
    let output = command.args(recipe.iter().flat_map(|_| ["--recipe", "given.json"])).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    ["out/master.csv", "out/conflicts.csv"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap())
}

fn served(entity: &Entity) -> [String; 2] {
    let conflicts = shared().download(&entity.show("conflicts { exportUrl }"));
    [entity.csv(), String::from_utf8(conflicts).unwrap()]
}

#[test]
fn every_sample_gives_the_command_lines_master_whether_loaded_or_accepted_in_turn() {
    let folders = sample_paths("").into_iter().filter(|path| path.is_dir() && !path.ends_with("generator"));
    for path in folders {
        let folder = path.file_name().unwrap().to_str().unwrap();
        let expected = merged(&sample_paths(folder), None);
        let (at_once, in_turn) = (Entity::empty(shared()), Entity::empty(shared()));
        assert_eq!(loaded(&at_once.name, &[&path])["records"], expected[0].lines().count() - 1);
        assert_eq!(served(&at_once), expected, "{folder}, loaded");
        for (name, text) in sample_files(folder) {
            in_turn.upload((&name, &text)).accept();
        }
        assert_eq!(served(&in_turn), expected, "{folder}, accepted in turn");
    }
}

#[test]
fn the_command_line_follows_an_entitys_recipe_to_the_same_master() {
    let entity = Entity::sample("trades");
    for mutation in [
        r#"renameAttribute(entity: $entity, attribute: "Price", name: "Clean price")"#,
        r#"createAttribute(entity: $entity, name: "Blank")"#,
        r#"reorderAttributes(entity: $entity, attributes: ["Status"])"#,
        r#"unmapColumn(dataset: $2, column: "DV01")"#,
        r#"setSurvivorship(entity: $entity, attribute: "Counterparty", rule: ORDER, order: [$2])"#,
        "setPriority(entity: $entity, datasets: [$3])",
    ] {
        entity.publish(mutation);
    }
    assert_eq!(served(&entity), merged(&sample_paths("trades"), Some(&entity.show("recipe"))));
}

#[test]
fn a_folder_is_loaded_by_name_into_a_new_entity_and_only_new_files_count() {
    let (name, folder) =
        (fresh_name(), folder_with(&[("1.csv", FRONT.1), (".hidden", "\0"), ("~$lock.xlsx", "")]));
    let counts = || {
        let printed = loaded(&name, &[&folder]);
        ["version", "datasets", "records"].map(|field| brief(&printed[field]))
    };
    assert_eq!(counts(), ["1", "1", "5"]);
    assert_eq!(counts(), ["1", "1", "5"]);
    fs::write(folder.path().join("2.csv"), BACK.1).unwrap();
    assert_eq!(counts(), ["2", "2", "6"]);
    let report = String::from_utf8(load(&name, &[&folder], &[]).stdout).unwrap();
    assert_mentions(&report, &[&name, "6 records from 2 datasets, with 1 conflict"]);
}

#[test]
fn reading_flags_reach_the_server() {
    let (entity, folder) = (Entity::empty(shared()), folder_with(&[FRONT]));
    let output = load(&entity.name, &[&folder], &["--no-header"]);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(entity.show("recordCount"), "6");
}

#[test]
fn a_failure_exits_with_2_names_its_cause_and_publishes_nothing() {
    let (entity, nothing) = (Entity::empty(shared()), folder_with(&[]));
    let broken = folder_with(&[FRONT, ("zero.csv", "")]);
    for (name, path, cause) in [
        (entity.name.as_str(), broken.path(), "zero.csv"),
        (&entity.name, &broken.path().join("missing.csv"), "missing.csv"),
        (&entity.name, nothing.path(), "no files"),
        (" ", &broken.path().join(FRONT.0), "name"),
    ] {
        let output = load(name, &[path], &["--json"]);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{output:?}");
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &[cause]);
    }
    assert_eq!(entity.show("version"), "0");
}
