//! Datasets that have been accepted.

use crate::fixture::{BACK, Entity, FRONT, brief, items, sample_files};
use crate::harness::{shared, text};

#[test]
fn a_dataset_shows_how_it_was_read_and_joined() {
    let entity = Entity::sample("trades");
    assert_eq!(
        entity.show(
            "datasets { nodes { name position rowCount reading { header delimiter } join { matchedRows } newRecordCount } }"
        ),
        "1-front-office 1 200 true , - 200; 2-risk 2 194 true , 188 6; 3-ledger 3 185 false | 183 2"
    );
    let rows = r#"{ dataset(id: $3) { rows(search: "trd410052") { totalCount nodes { number values } } } }"#;
    assert!(brief(&entity.query(rows)).starts_with("1 1 20250303,TRD410052,884155.35,007643442,"));
}

#[test]
fn a_download_has_the_uploaded_bytes_and_name() {
    let entity = Entity::empty(shared());
    let bytes = "\u{feff}Id;Note\r\nA1;\"two\r\nlines\"\r\nA2; =padded \r\n";
    entity.upload(("coûts 2025.csv", bytes)).accept();
    let reply = shared().get(&entity.show("datasets { nodes { downloadUrl } }"));
    assert_eq!(reply.body, bytes.as_bytes());
    assert!(reply.headers["content-disposition"].to_str().unwrap().ends_with("co%C3%BBts%202025.csv"));
}

#[test]
fn describing_a_dataset_changes_no_record() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"describeDataset(id: $front, description: "From the desk")"#);
    assert_eq!(
        entity.show("datasets { nodes { description } } changes(since: 1) { totalCount }"),
        "From the desk 0"
    );
}

#[test]
fn accepting_an_edit_with_no_choices_leaves_every_sample_as_it_was() {
    for folder in ["trades", "settlements", "products", "reference-data"] {
        let entity = Entity::sample(folder);
        let before = (entity.csv(), entity.show("conflictCount"));
        for dataset in ["$1", "$2", "$3"] {
            entity.edit(dataset).accept();
            assert_eq!((entity.csv(), entity.show("conflictCount")), before, "{folder} {dataset}");
        }
    }
}

#[test]
fn an_edit_shows_its_effect_and_replaces_the_datasets_decisions() {
    let entity = Entity::with(&[FRONT, BACK]);
    let draft = entity.edit("$back");
    draft.change(
        r#"columns: [{ id: "Owner", mapping: { kind: SKIP } }, { id: "Name", mapping: { kind: SKIP } }]"#,
    );
    assert_eq!(
        draft.show("isChange effect { conflictsBefore conflictsAfter attributesRemoved }"),
        "true 1 0 Owner"
    );
    assert_eq!(entity.show("conflictCount"), "1");
    draft.accept();
    assert_eq!(entity.show("conflictCount datasets { totalCount }"), "0 2");
    assert_eq!(entity.attributes(), "Id,Name,Amount,Due");
}

#[test]
fn renaming_the_key_column_of_the_first_dataset_keeps_later_joins_and_record_ids() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.edit("$front").change(r#"columns: [{ id: "Id", name: "Code" }]"#).accept();
    assert_eq!(entity.show("key recordCount changes(since: 1) { totalCount }"), "Code 6 0");
}

#[test]
fn an_edit_can_change_the_join() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.edit("$back").change(r#"join: { columns: ["Name"], attributes: ["Name"] }"#).accept();
    assert_eq!(entity.values("Name", "").split(',').count(), 7);
}

#[test]
fn an_edit_does_not_undo_a_change_that_was_published_while_it_was_open() {
    let entity = Entity::with(&[FRONT, BACK]);
    let draft = entity.edit("$back");
    draft.change(r#"asOf: "2025-06-30""#);
    entity.publish(r#"unmapColumn(dataset: $back, column: "Owner")"#);
    entity.publish(r#"describeDataset(id: $back, description: "Newer")"#);
    draft.accept();
    assert_eq!(entity.attributes(), "Id,Name,Amount,Due");
    assert_eq!(entity.show("datasets(offset: 1) { nodes { asOf description } }"), "2025-06-30 Newer");
}

#[test]
fn an_edit_of_a_dataset_that_was_removed_cannot_be_accepted() {
    let entity = Entity::with(&[FRONT, BACK]);
    let draft = entity.edit("$back");
    entity.publish("removeDataset(id: $back)");
    assert_eq!(draft.refusal(), "NOT_FOUND");
}

#[test]
fn the_merge_order_decides_the_records_and_whose_values_win() {
    let entity = Entity::with(&[FRONT, BACK]);
    let before = entity.csv();
    entity.publish("reorderDatasets(entity: $entity, datasets: [$back])");
    assert_eq!(
        entity.show("priority datasets { nodes { name newRecordCount } }"),
        "back,front back 6; front 0"
    );
    assert_eq!(entity.values("Name", r#"search: "elm""#), "Wych elm");
    entity.publish("reorderDatasets(entity: $entity, datasets: [$front, $back])");
    assert_eq!(entity.csv(), before);
}

#[test]
fn reordering_a_sample_keeps_its_records_and_going_back_gives_the_same_master() {
    for (folder, records) in [("settlements", "124"), ("products", "85"), ("pnl", "176"), ("trades", "208")] {
        let entity = Entity::sample(folder);
        let before = entity.csv();
        entity.publish("reorderDatasets(entity: $entity, datasets: [$2])");
        assert_eq!(entity.show("recordCount"), records, "{folder}");
        entity.publish("reorderDatasets(entity: $entity, datasets: [$1])");
        assert_eq!(entity.csv().lines().next(), before.lines().next());
        assert!(entity.csv() == before, "{folder}");
    }
}

#[test]
fn an_order_must_name_each_of_the_entitys_own_datasets_at_most_once() {
    let (entity, other) = (Entity::with(&[FRONT, BACK]), Entity::with(&[FRONT]));
    for mutation in ["reorderDatasets", "setPriority"] {
        let ordering =
            |datasets: &str| entity.refusal(&format!("{mutation}(entity: $entity, datasets: [{datasets}])"));
        assert_eq!([ordering("$back, $back"), ordering(&other.fill("$front"))], ["BAD_REQUEST", "NOT_FOUND"]);
    }
}

#[test]
fn removing_the_last_dataset_gives_the_master_from_before_it() {
    let files = sample_files("trades");
    let entity = Entity::with(&files[..2]);
    let before = entity.csv();
    entity.load(&files[2..]);
    let ledger = entity.fill("$3");
    entity.publish("removeDataset(id: $3)");
    assert_eq!(entity.csv(), before);
    assert_eq!(brief(&entity.query(&format!("{{ dataset(id: {ledger}) {{ id }} }}"))), "-");
    assert_eq!(entity.refusal(&format!("removeDataset(id: {ledger})")), "NOT_FOUND");
}

#[test]
fn removing_the_first_dataset_leaves_the_others_joined_under_the_same_names() {
    let entity = Entity::sample("trades");
    entity.publish("removeDataset(id: $1)");
    assert_eq!(entity.show("key priority"), "TradeId 2-risk,3-ledger");
    let datasets = entity.read("datasets { nodes { join { attributes } } }");
    assert_eq!(brief(&datasets), "-; TradeId");
    assert_eq!(entity.show(r#"attribute(name: "Trader") { id }"#), "-");
    assert_eq!(entity.values("Quantity", r#"search: "TRD410019""#), "2085000");
}

#[test]
fn any_one_dataset_of_any_sample_can_be_removed() {
    for folder in ["trades", "settlements", "products", "reference-data"] {
        let entity = Entity::sample(folder);
        for dataset in ["$1", "$2"] {
            entity.publish(&format!("removeDataset(id: {dataset})"));
            let read = entity.read("recordCount datasets { nodes { id } } masterRecords(first: 1) { nodes { cells { sources { row } } } }");
            assert_eq!(items(&read["datasets"]["nodes"]).len(), 2, "{folder} {dataset}");
            assert_eq!(read["recordCount"], entity.csv().lines().count() - 1);
            entity.publish("restoreVersion(entity: $entity, version: 1)");
        }
    }
}

#[test]
fn removing_the_only_dataset_empties_the_master_and_another_can_follow() {
    let entity = Entity::with(&[FRONT]);
    entity.publish("removeDataset(id: $front)");
    assert_eq!(
        entity.show("recordCount attributes { totalCount } changes(since: 1) { totalCount }"),
        "0 0 5"
    );
    entity.load(&[BACK]);
    assert_eq!(entity.attributes(), "Id,Name,Amount,Owner");
    let earlier = entity.query("{ entity(id: $entity, version: 1) { datasets { nodes { downloadUrl } } } }");
    assert_eq!(
        shared().download(&text(&earlier["entity"]["datasets"]["nodes"][0]["downloadUrl"])),
        FRONT.1.as_bytes()
    );
}

#[test]
fn an_edit_can_change_a_type_and_take_the_change_back() {
    let entity = Entity::with(&[FRONT]);
    entity.edit("$front").change(r#"columns: [{ id: "Amount", type: STRING }]"#).accept();
    assert_eq!(entity.values("Amount", r#"sort: [{ attribute: "Amount" }]"#), "-2,10.50,100,9,-");
    entity.edit("$front").change(r#"columns: [{ id: "Amount", type: null }]"#).accept();
    assert_eq!(entity.values("Amount", r#"sort: [{ attribute: "Amount" }]"#), "-2.00,9.00,10.50,100.00,-");
}

#[test]
fn an_edit_can_read_the_file_another_way() {
    let entity = Entity::with(&[("a.csv", "Code,Word\nB1,Ash\nB2,Birch\nB3,Cedar\n")]);
    entity.edit("$a").change("reading: { header: false }").accept();
    assert_eq!(entity.show("recordCount attributes { totalCount }"), "4 2");
    entity.edit("$a").change("reading: {}").accept();
    assert_eq!(entity.attributes(), "Code,Word");
}

#[test]
fn changing_the_first_datasets_key_keeps_later_joins() {
    let entity = Entity::with(&[FRONT, BACK]);
    let before = entity.csv();
    entity.edit("$front").change(r#"key: ["Name"]"#).accept();
    assert_eq!(entity.csv(), before);
    assert_eq!(entity.show(r#"key recordsByKey(keys: [["Cedar"]]) { number }"#), "Name 3");
}

#[test]
fn a_chosen_priority_survives_additions_and_removals() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish("setPriority(entity: $entity, datasets: [$back])");
    entity.load(&[("more.csv", "Id,Height\nA1,31\nA2,42\nA3,53\nA4,64\n")]);
    assert_eq!(entity.show("priority"), "back,front,more");
    entity.publish("removeDataset(id: $more)");
    assert_eq!(
        [entity.show("priority"), entity.values("Name", r#"search: "A5""#)],
        ["back,front", "Wych elm"]
    );
}

#[test]
fn a_later_export_supersedes_its_dataset_and_its_values_win() {
    let entity = Entity::sample("products");
    assert_eq!(entity.show("datasets { nodes { supersedes } }"), "-; -; 1-catalogue");
    assert_eq!(
        entity.show(r#"conflicts(attribute: "Rating", first: 1) { nodes { keptFrom } }"#),
        "3-catalogue-april"
    );
    entity.publish("removeDataset(id: $1)");
    assert_eq!(entity.show("datasets { nodes { supersedes } }"), "-; -");
}
