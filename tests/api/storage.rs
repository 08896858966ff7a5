//! A master reads the same whatever its size, and wherever it is read from.

use std::fs;

use itertools::Itertools;

use crate::fixture::{Entity, sample_files};
use crate::harness::Server;

/// Enough for the engine to work on a table in several parts.
const ROWS: usize = 70_000;

#[test]
fn a_master_reads_the_same_after_a_restart_with_no_cache() {
    let mut server = Server::start(&[]);
    let mut entities = ["trades", "settlements"].map(|folder| {
        let entity = Entity::empty(&server);
        entity.load(&sample_files(folder));
        entity
    });
    let everything = |entity: &Entity| {
        let read = entity.read(
            "recipe conflicts { nodes { kept lost row } } attributes { nodes { lookup { nodes { values } } } }
            datasets { nodes { rows(first: 3) { nodes { values } } details(first: 3) { nodes { values } } } }
            masterRecords(first: 5) { nodes { id cells { sources { dataset row value outcome } } } }",
        );
        (read, entity.csv())
    };
    let before = entities.each_ref().map(everything);
    server.stop();
    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    server.restart();
    for (entity, before) in entities.iter_mut().zip(before) {
        entity.server = server.clone();
        assert_eq!(everything(entity), before);
        entity.edit("$2").accept();
        assert_eq!(entity.csv(), before.1);
    }
}

#[test]
fn a_large_master_is_paged_searched_and_traced_to_its_end() {
    let sizes = (1..=ROWS).map(|row| format!("K{row:06},{}\n", row * 3)).join("");
    let checked = (1..=ROWS).rev().map(|row| format!("K{row:06},{}\n", row * 3 + row / ROWS)).join("");
    let entity =
        Entity::with(&[("a.csv", format!("Id,Size\n{sizes}")), ("b.csv", format!("Ref,Qty\n{checked}"))]);
    assert_eq!(
        entity.show("masterRecords(first: 2, offset: 65535) { nodes { values } }"),
        "K065536,196608; K065537,196611"
    );
    assert_eq!(entity.values("Size", r#"search: "k069999""#), "209997");
    assert_eq!(
        entity.show(
            r#"masterRecords(first: 1, sort: [{ attribute: "Size", descending: true }]) { nodes { number } }"#
        ),
        "70000"
    );
    assert_eq!(
        entity.show(r#"recordsByKey(keys: [["K070000"]]) { cell(attribute: "Size") { sources { row value outcome } } }"#),
        "70000 210000 WON; 1 210001 LOST"
    );
    entity.publish("setPriority(entity: $entity, datasets: [$b])");
    assert_eq!(
        entity.show("changes(since: 1) { nodes { kind record { values } } }"),
        "CHANGED K070000,210001"
    );
    assert_eq!(entity.csv().lines().count(), ROWS + 1);
}
