//! The samples that are built into the binary, and the counts that a list of entities shows.

use serde_json::Value;

use crate::fixture::{BACK, Entity, FRONT, assert_mentions, brief, items, sample_files};
use crate::harness::{FINISHED, Server, converge, text};

#[test]
fn the_samples_load_as_their_files_do_and_never_into_an_entity_that_exists() {
    let server = Server::start(&[]);
    server.create_entity("products");
    let load = || server.query(&format!("mutation {{ loadSamples {{ entity {{ name }} {FINISHED} }} }}"));
    let jobs = load();
    assert!(items(&jobs["loadSamples"]).iter().all(|job| job["finished"]["state"] == "SUCCEEDED"), "{jobs}");
    assert_eq!((items(&jobs["loadSamples"]).len(), brief(&load())), (4, "[]".into()));
    assert_eq!(
        brief(
            &server.query(
                "{ entities { nodes { name version recordCount columnCount redundantColumnCount } } }"
            )
        ),
        "P&L 1 176 10 4; products 0 0 0 0; Reference Data 1 120 13 4; Settlements 1 124 19 7; Trades 1 208 29 14"
    );

    let trades = server.query(
        r#"{ entity(name: "Trades") { id datasets { nodes { fileName description downloadUrl } } } }"#,
    );
    let datasets = items(&trades["entity"]["datasets"]["nodes"]);
    for (dataset, (name, content)) in datasets.iter().zip(sample_files("trades")) {
        assert_eq!(dataset["fileName"], name);
        assert_eq!(server.download(&text(&dataset["downloadUrl"])), content.as_bytes());
    }
    assert_mentions(&text(&datasets[2]["description"]), &["Ledger", "no header"]);
    let entity = Entity { server: server.clone(), id: text(&trades["entity"]["id"]), name: "Trades".into() };
    entity.load(&sample_files("trades"));
    assert_eq!(entity.show("version"), "1", "the same bytes are known again");
}

#[test]
fn the_command_line_loads_the_samples_and_waits_for_them() {
    let server = Server::start(&[]);
    let run = |flags: &[&str]| {
        converge().args(["load", "--samples", "--server", &server.url]).args(flags).output().unwrap()
    };
    assert_eq!(run(&["--entity", "Trades"]).status.code(), Some(2));
    let printed: Value = serde_json::from_slice(&run(&["--json"]).stdout).unwrap();
    let figures = |entity: &Value| {
        ["entity", "records", "conflicts", "datasets"].map(|name| brief(&entity[name])).join(" ")
    };
    assert_eq!(
        printed["entities"].as_array().unwrap().iter().map(figures).collect::<Vec<_>>(),
        ["Trades 208 5 3", "Settlements 124 2 3", "Products 85 3 3", "P&L 176 3 2", "Reference Data 120 2 3"]
    );
    let again = run(&[]);
    assert!(again.status.success(), "{again:?}");
    assert_mentions(&String::from_utf8_lossy(&again.stdout), &["No sample was loaded"]);
}

#[test]
fn the_first_column_to_fill_a_created_attribute_is_not_redundant() {
    let entity = Entity::with(&[FRONT, BACK]);
    let counts = || entity.show("columnCount redundantColumnCount");
    assert_eq!(counts(), "8 3");
    entity.publish(r#"createAttribute(entity: $entity, name: "Label")"#);
    let fill = |dataset: &str, column: &str| {
        entity.publish(&format!(
            r#"mapColumn(dataset: {dataset}, column: "{column}", mapping: {{ kind: SAME, attributes: ["Label"] }})"#
        ))
    };
    fill("$front", "Due");
    assert_eq!(counts(), "8 3");
    fill("$back", "Owner");
    assert_eq!(counts(), "8 4");
    entity.publish(r#"unmapColumn(dataset: $back, column: "Amount")"#);
    assert_eq!(counts(), "8 3");
}

#[test]
fn the_default_settings_are_those_of_a_new_entity() {
    let entity = Entity::with(&[FRONT]);
    entity.query("mutation { changeSettings(entity: $entity, settings: { samePercent: 80 }) { id } }");
    let defaults = entity.query("{ defaultSettings { samePercent keyColumns preferWords } }");
    assert_eq!(brief(&defaults), "95.0 4 id,identifier,number,num");
}
