//! The feed of records that were added, changed and deleted.

use crate::fixture::{BACK, Entity, FRONT};

fn since(entity: &Entity, version: u64) -> String {
    entity.show(&format!(
        r#"changes(since: {version}) {{ nodes {{
            kind before {{ value(attribute: "Name") }} record {{ value(attribute: "Name") }} }} }}"#
    ))
}

#[test]
fn since_nothing_every_record_is_added_and_since_now_none_is() {
    let entity = Entity::with(&[FRONT]);
    assert_eq!(
        since(&entity, 0),
        "ADDED - Ash; ADDED - Birch; ADDED - Cedar; ADDED - Douglas fir; ADDED - Elm"
    );
    assert_eq!(since(&entity, 1), "[]");
    assert_eq!(entity.read_error("changes(since: 2) { totalCount }"), "NOT_FOUND");
}

#[test]
fn a_changed_record_names_its_attributes_and_has_both_values() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish("setPriority(entity: $entity, datasets: [$back])");
    assert_eq!(since(&entity, 1), "CHANGED Elm Wych elm");
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Tree")"#);
    assert_eq!(entity.show("changes(since: 1) { version nodes { attributes } }"), "3 Tree");
}

#[test]
fn records_come_and_go_with_their_dataset() {
    let entity = Entity::with(&[FRONT]);
    entity.load(&[("more.csv", "Id,Name\nA1,Ash\nA2,Birch\nA3,Cedar\nA4,Douglas fir\nA6,Fig\n")]);
    assert_eq!(since(&entity, 1), "ADDED - Fig");
    let id = entity.show("changes(since: 1) { nodes { id } }");
    entity.publish("removeDataset(id: $more)");
    assert_eq!([since(&entity, 2), since(&entity, 1)], ["DELETED Fig -", "[]"]);
    assert_eq!(entity.show("changes(since: 2) { nodes { id } }"), id);
}

#[test]
fn renaming_reordering_and_an_empty_attribute_change_no_record() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Due", name: "Day")"#);
    entity.publish(r#"reorderAttributes(entity: $entity, attributes: ["Day"])"#);
    entity.publish(r#"createAttribute(entity: $entity, name: "Blank")"#);
    assert_eq!(since(&entity, 1), "[]");
    entity.publish(r#"deleteAttribute(entity: $entity, attribute: "Day")"#);
    assert_eq!(
        entity.show("changes(since: 4, first: 1) { totalCount nodes { kind attributes } }"),
        "4 CHANGED Day"
    );
}

#[test]
fn a_number_that_only_gains_decimal_places_has_not_changed() {
    let entity = Entity::with(&[FRONT]);
    entity.load(&[("more.csv", "Id,Amount\nA1,10.5\nA2,9\nA3,100\nA4,-2\nA6,0.125\n")]);
    assert_eq!(entity.show("changes(since: 1) { nodes { kind } }"), "ADDED");
}

#[test]
fn a_cursor_stays_between_its_two_versions() {
    let entity = Entity::with(&[FRONT]);
    entity.load(&[BACK]);
    let cursor = entity.show("changes(since: 1, first: 4) { pageInfo { endCursor } }");
    entity.publish("removeDataset(id: $back)");
    let rest = format!(r#"changes(since: 1, after: "{cursor}") {{ version totalCount nodes {{ kind }} }}"#);
    assert_eq!(entity.show(&rest), "2 6 CHANGED; ADDED");
}

#[test]
fn the_record_as_it_was_answers_to_the_latest_names() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish("setPriority(entity: $entity, datasets: [$back])");
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Tree")"#);
    assert_eq!(entity.show(r#"changes(since: 1) { nodes { before { value(attribute: "Tree") } } }"#), "Elm");
}
