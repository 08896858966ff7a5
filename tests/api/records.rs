//! Reading a master: pages, look-ups and where each value came from.

use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::fixture::{BACK, Entity, FRONT, brief, items, sample_files};
use crate::harness::{Server, send, shared};

fn page(entity: &Entity, arguments: &str, after: &Value) -> Value {
    let fields = format!(
        "masterRecords({arguments}, after: {after}) {{
            version totalCount pageInfo {{ hasNextPage endCursor }} nodes {{ id values }} }}"
    );
    entity.read(&fields)["masterRecords"].take()
}

#[test]
fn the_documented_query_works_as_written() {
    let entity =
        Entity { server: shared().clone(), id: shared().create_entity("Trades"), name: "Trades".into() };
    entity.load(&sample_files("trades"));
    let data = shared().query(
        r#"{ entity(name: "Trades") {
            masterRecords(first: 50, after: null, search: "4471") {
              totalCount
              pageInfo { hasNextPage endCursor }
              edges { node { id value(attribute: "TradeId") } } } } }"#,
    );
    let csv = entity.csv();
    let expected = csv.lines().filter(|line| line.contains("4471")).map(|line| &line[..9]).collect_vec();
    let page = &data["entity"]["masterRecords"];
    assert_eq!(
        items(&page["edges"]).iter().map(|edge| brief(&edge["node"]["value"])).collect_vec(),
        expected
    );
    assert_eq!(page["totalCount"], expected.len());
}

#[test]
fn a_page_knows_where_it_stands() {
    let entity = Entity::with(&[FRONT]);
    for (arguments, expected) in [
        ("first: 2", "5 false true 1; 2"),
        ("first: 2, offset: 2", "5 true true 3; 4"),
        ("first: 2, offset: 3", "5 true false 4; 5"),
        ("offset: 2147483647", "5 true false []"),
        ("first: 0", "5 false true []"),
    ] {
        let fields = format!(
            "masterRecords({arguments}) {{ totalCount pageInfo {{ hasPreviousPage hasNextPage }} nodes {{ number }} }}"
        );
        assert_eq!(entity.show(&fields), expected, "{arguments}");
    }
    let cursor = &entity.read("masterRecords { edges { cursor } }")["masterRecords"]["edges"][1]["cursor"];
    assert_eq!(
        entity.show(&format!("masterRecords(after: {cursor}, offset: 1) {{ nodes {{ number }} }}")),
        "4; 5"
    );
    assert_eq!(entity.read_error("masterRecords(first: -1) { totalCount }"), "BAD_REQUEST");
}

#[test]
fn a_cursor_stays_on_its_master_through_rebuilds() {
    let entity = Entity::sample("trades");
    let order = r#"sort: [{ attribute: "Trader" }, { attribute: "Price", descending: true }]"#;
    let whole = page(&entity, &format!("first: 1000, {order}"), &Value::Null);
    let (mut seen, mut after) = (Vec::new(), Value::Null);
    for rebuild in [
        r#"renameAttribute(entity: $entity, attribute: "Price", name: "Px")"#,
        r#"deleteAttribute(entity: $entity, attribute: "Trader")"#,
        "removeDataset(id: $3)",
    ] {
        let mut part = page(&entity, &format!("first: 70, {order}"), &after);
        assert_eq!([&part["version"], &part["totalCount"]], [1, 208]);
        seen.extend_from_slice(items(&part["nodes"]));
        assert_eq!(part["pageInfo"]["hasNextPage"], seen.len() < 208);
        after = part["pageInfo"]["endCursor"].take();
        entity.publish(rebuild);
    }
    assert_eq!(seen, items(&whole["nodes"]));
}

#[test]
fn a_cursor_of_another_list_or_query_is_refused() {
    let (entity, other) = (Entity::with(&[FRONT]), Entity::with(&[FRONT]));
    let cursor = page(&entity, "first: 2", &Value::Null)["pageInfo"]["endCursor"].take();
    for (entity, list) in [
        (&other, format!("masterRecords(after: {cursor})")),
        (&entity, format!(r#"masterRecords(after: {cursor}, search: "a")"#)),
        (&entity, format!("attributes(after: {cursor})")),
        (&entity, r#"masterRecords(after: "")"#.to_owned()),
        (&entity, format!(r#"masterRecords(after: "a{}b")"#, "é".repeat(15))),
    ] {
        assert_eq!(entity.read_error(&format!("{list} {{ totalCount }}")), "BAD_CURSOR", "{list}");
    }
}

#[test]
fn a_master_that_is_no_longer_kept_gives_version_expired() {
    let server = Server::start(&["--keep-masters", "1s"]);
    let entity = Entity::empty(&server);
    entity.load(&[FRONT]);
    let cursor = page(&entity, "first: 2", &Value::Null)["pageInfo"]["endCursor"].take();
    let export = entity.show("masterRecords { exportUrl }");
    entity.load(&[BACK]);
    let next = format!("masterRecords(after: {cursor}) {{ totalCount }}");
    let query = entity.fill(&format!("{{ entity(id: $entity) {{ {next} }} }}"));
    // No field waits for time to pass.
    let deadline = Instant::now() + Duration::from_secs(30);
    while send(server.graphql(&query, json!({}))).json()["errors"].is_null() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(entity.read_error(&next), "VERSION_EXPIRED");
    assert_eq!(entity.read_error("changes(since: 1) { totalCount }"), "VERSION_EXPIRED");
    assert_eq!(entity.refusal("restoreVersion(entity: $entity, version: 1)"), "VERSION_EXPIRED");
    assert_eq!(server.get(&export).status, 410);
    assert_eq!(entity.show("history { nodes { version } } masterRecords { totalCount }"), "2 6");
}

#[test]
fn chosen_attributes_narrow_values_and_cells_but_not_the_search() {
    let entity = Entity::with(&[FRONT]);
    assert_eq!(
        entity.show(
            r#"masterRecords(attributes: ["Due", "Id"], search: "birch") {
                columns nodes { values cells { attribute } value(attribute: "Name") } }"#
        ),
        "Due,Id 2025-02-01,A2 Due; Id Birch"
    );
    for fields in [r#"(attributes: ["X"]) { columns }"#, r#"{ nodes { value(attribute: "X") } }"#] {
        assert_eq!(entity.read_error(&format!("masterRecords {fields}")), "NOT_FOUND");
    }
}

#[test]
fn a_records_id_finds_it_and_survives_rebuilds() {
    let entity = Entity::with(&[FRONT]);
    let ids = entity.show("masterRecords(first: 5) { nodes { id } }");
    entity.load(&[BACK]);
    for rebuild in [
        "setPriority(entity: $entity, datasets: [$back])",
        r#"renameAttribute(entity: $entity, attribute: "Id", name: "Code")"#,
        "reorderDatasets(entity: $entity, datasets: [$back])",
        "removeDataset(id: $front)",
    ] {
        entity.publish(rebuild);
        assert_eq!(entity.show("masterRecords(first: 5) { nodes { id } }"), ids, "{rebuild}");
    }
    let id = ids.split("; ").nth(2).unwrap();
    assert_eq!(
        entity.show(&format!(r#"record(id: "{id}") {{ number value(attribute: "Name") }}"#)),
        "3 Cedar"
    );
    assert_eq!(entity.show(r#"record(id: "nonsense") { id }"#), "-");
}

#[test]
fn identical_rows_with_no_key_have_ids_of_their_own() {
    let entity = Entity::with(&[("a.csv", "Side,Size\nBuy,1\nBuy,1\nSell,1\nSell,1\n")]);
    assert_eq!(entity.show("masterRecords { nodes { id } }").split("; ").unique().count(), 4);
    assert_eq!(entity.read_error(r#"recordsByKey(keys: [["Buy"]]) { id }"#), "BAD_REQUEST");
}

#[test]
fn a_batch_of_keys_is_answered_in_order() {
    let entity = Entity::with(&[FRONT, BACK]);
    let batch =
        r#"recordsByKey(keys: [["A6"], ["Z9"], ["A1"], ["a1"], [""], ["A6"]]) { value(attribute: "Name") }"#;
    assert_eq!(entity.show(batch), "Fig; -; Ash; -; -; Fig");
    assert_eq!(entity.show("recordsByKey(keys: []) { id }"), "[]");
    assert_eq!(entity.read_error(r#"recordsByKey(keys: [["A1", "A2"]]) { id }"#), "BAD_REQUEST");
}

#[test]
fn numeric_and_composite_keys_match_by_value() {
    let numbers = Entity::with(&[("a.csv", "Id,Side\n9007199254740993,Buy\n9007199254740992,Buy\n17,Buy\n")]);
    assert_eq!(
        numbers.show(r#"recordsByKey(keys: [["9007199254740992"], ["17.0"], ["x"]]) { number }"#),
        "2; 3; -"
    );
    let entity = Entity::sample("pnl");
    assert_eq!(entity.show("key"), "BusinessDate,Book");
    let batch = r#"recordsByKey(keys: [["2025-03-03", "LDNCREDIT"], ["1999-01-01", "LDNCREDIT"]]) {
        value(attribute: "TotalPnL") }"#;
    assert_eq!(entity.show(batch), "57067.01; -");
}

#[test]
fn a_cell_says_what_each_dataset_said_and_which_won() {
    let entity = Entity::with(&[FRONT, BACK]);
    let cell = |key: &str, attribute: &str| {
        entity.show(&format!(
            r#"recordsByKey(keys: [["{key}"]]) {{
                cell(attribute: "{attribute}") {{ value sources {{ dataset column row value outcome }} }} }}"#
        ))
    };
    assert_eq!(cell("A5", "Name"), "Elm front Name 5 Elm WON; back Name 5 Wych elm LOST");
    assert_eq!(cell("A1", "Amount"), "10.50 front Amount 1 10.50 WON; back Amount 1 10.5 AGREED");
    assert_eq!(cell("A5", "Amount"), "7.00 front Amount 5  EMPTY; back Amount 5 7 WON");
    assert_eq!(cell("A6", "Due"), "- []");
}

#[test]
fn in_every_sample_a_value_has_one_winner_and_each_loser_is_a_conflict() {
    for folder in ["trades", "settlements", "products", "pnl", "reference-data"] {
        let entity = Entity::sample(folder);
        let read = entity.read(
            "conflictCount attributes { nodes { determinedBy } }
            masterRecords(first: 250) { nodes { cells { attribute value sources { outcome } } } }",
        );
        let mut lost = 0;
        for record in items(&read["masterRecords"]["nodes"]) {
            for (cell, attribute) in items(&record["cells"]).iter().zip(items(&read["attributes"]["nodes"])) {
                let count = |outcome| brief(&cell["sources"]).matches(outcome).count();
                lost += count("LOST");
                let is_derived = !attribute["determinedBy"].is_null();
                assert!(
                    is_derived || count("WON") == usize::from(!cell["value"].is_null()),
                    "{folder}: {cell}"
                );
            }
        }
        assert_eq!(read["conflictCount"], lost, "{folder}");
    }
}

#[test]
fn conflicts_are_listed_for_the_master_an_attribute_and_a_record() {
    let entity = Entity::with(&[FRONT, BACK]);
    let fields = "attribute kept keptFrom lost dataset column row record { number }";
    let expected = "Name Elm front Wych elm back Name 5 5";
    assert_eq!(entity.show(&format!(r#"conflicts(search: "WYCH") {{ nodes {{ {fields} }} }}"#)), expected);
    assert_eq!(
        entity.show(&format!(r#"recordsByKey(keys: [["A1"], ["A5"]]) {{ conflicts {{ {fields} }} }}"#)),
        format!("[]; {expected}")
    );
    let trades = Entity::sample("trades");
    trades.publish(r#"renameAttribute(entity: $entity, attribute: "Quantity", name: "Size")"#);
    assert_eq!(
        trades.show("conflicts(first: 2, offset: 4) { totalCount pageInfo { hasNextPage } }"),
        "5 false"
    );
    assert_eq!(
        trades.show(r#"conflicts(attribute: "Quantity") { nodes { attribute column } }"#),
        "Size Qty; Size Qty"
    );
    assert_eq!(trades.show(r#"conflicts(attribute: "Book") { totalCount }"#), "0");
}

#[test]
fn details_are_paged_for_a_dataset_and_for_a_record() {
    let entity = Entity::sample("settlements");
    assert_eq!(
        entity.show(
            r#"recordsByKey(keys: [["000405907"]]) {
                details(dataset: $3, first: 2, offset: 1) { totalCount nodes { value(column: "LegType") } }
                none: details(dataset: $2) { totalCount } }"#
        ),
        "3 INTEREST; FEE 0"
    );
    let details = r#"{ dataset(id: $3) { detailCount details(
        filter: [{ attribute: "InstructionId", value: "000405907" }], sort: [{ attribute: "LegAmount" }], first: 1
    ) { totalCount columns nodes { values } } } }"#;
    assert_eq!(
        brief(&entity.query(details)),
        "280 3 record,row,PaymentId,InstructionId,LegType,LegAmount,Currency 1,3,PAY70182,000405907,FEE,25.50,CHF"
    );
}
