//! Edits of the master itself: values that a person sets, and records that they merge and split.

use crate::fixture::{BACK, Entity, FRONT};

const STATES: &str = "edits { nodes { state } }";

fn overriding(entity: &Entity, key: &str, attribute: &str, value: &str) -> String {
    let record = entity.record(key, "id");
    format!(
        r#"overrideValue(entity: $entity, record: "{record}", attribute: "{attribute}", value: "{value}", signature: {{by: "Ops"}})"#
    )
}

fn merging(record: &str, into: &str) -> String {
    format!(r#"mergeRecords(entity: $entity, record: "{record}", into: "{into}")"#)
}

#[test]
fn an_override_settles_a_conflict_until_a_source_says_something_new() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish(&overriding(&entity, "A5", "Name", "Wych elm"));
    let cell = r#"cell(attribute: "Name") { value reason edit { made { by } } sources { outcome } }"#;
    assert_eq!(entity.record("A5", cell), "Wych elm A person set this value. Ops OVERRIDDEN; AGREED");
    assert_eq!(entity.show("conflictCount"), "0");
    let with = |name: &str| {
        entity.next_version("$front", &FRONT.1.replace("Elm", name));
        format!(
            "{} {}",
            entity.record("A5", r#"value(attribute: "Name")"#),
            entity.show(&format!("conflictCount {STATES}"))
        )
    };
    assert_eq!(
        [with("ELM"), with("Wych elm"), with("Oak")],
        ["Wych elm 0 APPLIED", "Wych elm 0 ABSORBED", "Oak 1 STALE"]
    );
    entity.decide("STALE", "APPLY");
    assert_eq!([with("Oak"), with("Yew")], ["Wych elm 0 APPLIED", "Yew 1 STALE"]);
}

#[test]
fn an_override_keeps_to_the_attributes_type_and_can_fill_or_clear_a_value() {
    let entity = Entity::with(&[FRONT, BACK]);
    assert_eq!(entity.refusal(&overriding(&entity, "A1", "Amount", "tbc")), "BAD_REQUEST");
    assert_eq!(entity.refusal(&overriding(&entity, "A1", "Due", "2025-01-31 10:15")), "BAD_REQUEST");
    for (key, attribute, value) in
        [("A1", "Amount", "1,000.125"), ("A5", "Due", "31 Jan 2026"), ("A2", "Due", "")]
    {
        entity.publish(&overriding(&entity, key, attribute, value));
    }
    assert_eq!(entity.values("Amount", ""), "1000.125,9.000,100.000,-2.000,7.000,1.000");
    assert_eq!(entity.values("Due", ""), "2025-01-31,-,2024-12-25,2025-03-01,2026-01-31,-");
    assert_eq!(entity.show(r#"attribute(name: "Due") { filledCount }"#), "4");
}

#[test]
fn merged_records_become_one_under_the_new_key_and_the_old_id_redirects() {
    let renamed = BACK.1.replace("A2,", "B2,");
    let entity = Entity::with(&[FRONT, ("back.csv", &renamed)]);
    let (before, [old, new]) = (entity.csv(), ["A2", "B2"].map(|key| entity.record(key, "id")));
    entity.publish(&merging(&old, &new));
    assert_eq!(entity.show("recordCount conflictCount"), "6 1");
    assert_eq!(
        entity.show(&format!(r#"record(id: "{old}") {{ id values }}"#)),
        format!("{new} B2,Birch,9.00,2025-02-01,South")
    );
    assert_eq!(entity.refusal(&merging(&old, &new)), "BAD_REQUEST");

    entity.next_version("$front", &FRONT.1.replace("A2,", "B2,"));
    assert_eq!(entity.show(&format!(r#"{STATES} record(id: "{old}") {{ id }}"#)), format!("ABSORBED {new}"));
    entity.publish("restoreDatasetVersion(dataset: $front, number: 1)");
    entity.undo();
    assert_eq!(entity.csv(), before);
}

#[test]
fn records_merge_where_the_last_dataset_founded_none() {
    let entity = Entity::with(&[FRONT, ("back.csv", BACK.1.trim_end_matches("A6,Fig,1,Coast\n"))]);
    let kept = entity.record("A3", "id");
    entity.publish(&merging(&entity.record("A1", "id"), &kept));
    assert_eq!((entity.values("Id", ""), entity.record("A3", "id")), ("A2,A3,A4,A5".to_owned(), kept));
}

#[test]
fn a_row_that_loses_its_place_in_a_merge_is_kept_as_a_detail() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(&merging(&entity.record("A1", "id"), &entity.record("A3", "id")));
    assert_eq!(entity.values("Id", ""), "A2,A3,A4,A5");
    assert_eq!(
        entity.record("A3", "details(dataset: $front) { nodes { values } }"),
        "2,1,A1,Ash,10.50,2025-01-31"
    );
}

#[test]
fn the_id_of_a_record_that_a_version_took_away_can_lead_to_its_successor() {
    let entity = Entity::with(&[FRONT]);
    let old = entity.record("A2", "id");
    entity.next_version("$front", &FRONT.1.replace("A2,", "B2,"));
    let follow = format!(r#"record(id: "{old}") {{ value(attribute: "Id") }}"#);
    assert_eq!(entity.show(&follow), "-");
    entity.publish(&merging(&old, &entity.record("B2", "id")));
    assert_eq!(entity.show(&follow), "B2");
}

#[test]
fn a_split_row_is_a_record_of_its_own_that_can_be_edited_in_turn() {
    let entity = Entity::with(&[FRONT, BACK]);
    let split = |key: &str| {
        format!(r#"splitRecord(entity: $entity, record: "{}", dataset: $back)"#, entity.record(key, "id"))
    };
    assert_eq!(entity.refusal(&split("A6")), "BAD_REQUEST");
    entity.publish(&split("A5"));
    assert_eq!(entity.show("recordCount conflictCount"), "7 0");
    let last = entity.show("masterRecords(offset: 6) { nodes { id } }");
    entity.publish(&format!(
        r#"overrideValue(entity: $entity, record: "{last}", attribute: "Id", value: "A7")"#
    ));
    entity.next_version("$back", BACK.1);
    assert_eq!(
        ["A5", "A7"].map(|key| entity.record(key, "values")),
        ["A5,Elm,-,-,-", "A7,Wych elm,7.00,-,Centre"]
    );
}

#[test]
fn an_override_spares_the_key_and_goes_stale_when_what_it_saw_is_gone() {
    let entity = Entity::with(&[FRONT, BACK]);
    assert_eq!(entity.refusal(&overriding(&entity, "A2", "Id", "A3")), "BAD_REQUEST");
    entity.publish(&overriding(&entity, "A5", "Name", "Elm"));
    entity.publish(&overriding(&entity, "A1", "Due", "2026-01-01"));
    entity.next_version("$front", &FRONT.1.replace("Elm", "Wych elm").replace("2025-01-31", ""));
    assert_eq!(entity.show(STATES), "STALE; STALE");
}
