//! Attributes, the columns that are mapped to them, and which value survives.

use crate::fixture::{BACK, Entity, FRONT, brief, sample_files};
use crate::harness::{Server, shared};

const THIRD: (&str, &str) =
    ("third.csv", "Id,Name,Height\nA1,Ash,31\nA2,Birch,42\nA3,Cedar,53\nA4,Douglas fir,64\nA5,Wych elm,75\n");

fn name_of_a5(entity: &Entity) -> String {
    entity.values("Name", r#"search: "A5""#)
}

#[test]
fn an_attribute_lists_its_columns_with_what_each_gave() {
    let entity = Entity::with(&[FRONT, BACK]);
    assert_eq!(
        entity.show("attributes { nodes { name type isKey filledCount conflictCount } }"),
        "Id STRING true 6 0; Name STRING false 6 1; Amount NUMERIC false 6 0; Due DATE false 4 0; Owner STRING false 6 0"
    );
    assert_eq!(
        entity.show(r#"attribute(name: "Name") { mappedColumns { dataset column kind fills keptCount conflictCount } }"#),
        "front Name NEW true 5 0; back Name SAME true 1 1"
    );
}

#[test]
fn an_unmapped_column_leaves_the_master_and_can_be_mapped_again() {
    let entity = Entity::with(&[FRONT, BACK]);
    let before = entity.csv();
    entity.publish(r#"unmapColumn(dataset: $back, column: "Owner")"#);
    entity.publish(r#"unmapColumn(dataset: $back, column: "Amount")"#);
    assert_eq!(entity.attributes(), "Id,Name,Amount,Due");
    assert_eq!(entity.values("Amount", ""), "10.50,9.00,100.00,-2.00,-,-");
    entity.publish(r#"mapColumn(dataset: $back, column: "Owner", mapping: { kind: NEW })"#);
    entity.publish(
        r#"mapColumn(dataset: $back, column: "Amount", mapping: { kind: SAME, attributes: ["Amount"] })"#,
    );
    assert_eq!(entity.csv(), before);
}

#[test]
fn an_attribute_outlives_the_column_that_started_it() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish(r#"unmapColumn(dataset: $front, column: "Name")"#);
    assert_eq!((name_of_a5(&entity), entity.show("conflictCount")), ("Wych elm".into(), "0".into()));
    entity.publish(
        r#"mapColumn(dataset: $front, column: "Name", mapping: { kind: SAME, attributes: ["Name"] })"#,
    );
    assert_eq!(name_of_a5(&entity), "Elm");
}

#[test]
fn a_column_that_is_split_off_starts_an_attribute_of_another_name() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish(r#"mapColumn(dataset: $back, column: "Name", mapping: { kind: NEW })"#);
    assert_eq!(entity.show("conflictCount attributes { totalCount }"), "0 6");
    assert_eq!(entity.values("Name", ""), "Ash,Birch,Cedar,Douglas fir,Elm,-");
}

#[test]
fn text_that_is_mapped_to_a_date_is_not_lost() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish(
        r#"mapColumn(dataset: $back, column: "Owner", mapping: { kind: SAME, attributes: ["Due"] })"#,
    );
    assert_eq!(entity.values("Due", r#"search: "A6""#), "Coast");
}

#[test]
fn a_created_attribute_is_empty_until_it_is_filled_and_stays_when_it_is_not() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish(r#"createAttribute(entity: $entity, name: "Region")"#);
    assert_eq!(entity.values("Region", r#"sort: [{ attribute: "Region" }]"#), "-,-,-,-,-,-");
    entity.publish(
        r#"mapColumn(dataset: $back, column: "Owner", mapping: { kind: SAME, attributes: ["Region"] })"#,
    );
    assert_eq!(entity.values("Region", ""), "North,South,East,West,Centre,Coast");
    entity.publish("removeDataset(id: $back)");
    assert_eq!(entity.attributes(), "Id,Name,Amount,Due,Region");
}

#[test]
fn an_attribute_can_be_created_before_any_dataset() {
    let entity = Entity::empty(shared());
    entity.publish(r#"createAttribute(entity: $entity, name: "Region")"#);
    assert_eq!(entity.attributes(), "Region");
    entity.load(&[FRONT]);
    assert_eq!(entity.attributes(), "Region,Id,Name,Amount,Due");
}

#[test]
fn a_renamed_attribute_answers_to_its_old_names_until_another_takes_one() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Tree")"#);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Species")"#);
    entity.load(&[BACK]);
    assert_eq!(entity.attributes(), "Id,Species,Amount,Due,Owner");
    assert_eq!(entity.show(r#"attribute(name: "Tree") { id name formerNames }"#), "Name Species Name,Tree");
    let arguments = r#"filter: [{ attribute: "Tree", operator: LESS, value: "c" }], attributes: ["Tree"],
        sort: [{ attribute: "Name", descending: true }]"#;
    assert_eq!(entity.values("Name", arguments), "Birch,Ash");
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Owner", name: "Tree")"#);
    assert_eq!(entity.values("Tree", r#"search: "A1""#), "North");
}

#[test]
fn a_later_file_with_an_attributes_new_name_fills_that_attribute() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Tree")"#);
    entity.load(&[("back.csv", BACK.1.replace("Name", "Tree"))]);
    assert_eq!(entity.attributes(), "Id,Tree,Amount,Due,Owner");
}

#[test]
fn two_attributes_never_share_a_name() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Due", name: "Owner")"#);
    entity.load(&[BACK]);
    let mut names: Vec<_> = entity.attributes().split(',').map(str::to_owned).collect();
    names.sort();
    names.dedup();
    assert_eq!(names.len(), 5, "{names:?}");
}

#[test]
fn attributes_can_be_reordered_and_keep_that_order() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"reorderAttributes(entity: $entity, attributes: ["Due", "Name"])"#);
    entity.load(&[BACK]);
    assert!(entity.csv().starts_with("Due,Name,Id,Amount,Owner\n2025-01-31,Ash,A1,10.50,North\n"));
    assert_eq!(entity.show(r#"key recordsByKey(keys: [["A2"]]) { number }"#), "Id 2");
}

#[test]
fn deleting_an_attribute_skips_its_columns_and_drops_its_conflicts() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish(r#"deleteAttribute(entity: $entity, attribute: "Name")"#);
    assert_eq!(
        (entity.attributes(), entity.show("conflictCount")),
        ("Id,Amount,Due,Owner".into(), "0".into())
    );
    assert_eq!(
        entity.show("datasets { nodes { columns(first: 1, offset: 1) { nodes { mapping { kind } } } } }"),
        "SKIP; SKIP"
    );
}

#[test]
fn an_attribute_that_is_a_section_or_fixes_another_can_be_deleted() {
    let entity = Entity::sample("trades");
    for name in ["Side", "Book"] {
        entity.publish(&format!(r#"deleteAttribute(entity: $entity, attribute: "{name}")"#));
        assert_eq!(entity.show(&format!(r#"attribute(name: "{name}") {{ id }} recordCount"#)), "- 208");
    }
    assert_eq!(entity.values("Desk", r#"search: "TRD410019""#), "Credit");
}

#[test]
fn a_change_that_cannot_be_made_is_refused_and_publishes_nothing() {
    let entity = Entity::with(&[FRONT, BACK]);
    for (mutation, code) in [
        (r#"createAttribute(entity: $entity, name: "Name")"#, "NAME_TAKEN"),
        (r#"createAttribute(entity: $entity, name: "")"#, "BAD_REQUEST"),
        (r#"renameAttribute(entity: $entity, attribute: "Due", name: "Name")"#, "NAME_TAKEN"),
        (r#"renameAttribute(entity: $entity, attribute: "Missing", name: "X")"#, "NOT_FOUND"),
        (r#"reorderAttributes(entity: $entity, attributes: ["Missing"])"#, "NOT_FOUND"),
        (r#"deleteAttribute(entity: $entity, attribute: "Id")"#, "NEEDS_REVIEW"),
        (r#"unmapColumn(dataset: $front, column: "Id")"#, "NEEDS_REVIEW"),
        (r#"unmapColumn(dataset: $back, column: "Missing")"#, "NOT_FOUND"),
        (
            r#"mapColumn(dataset: $back, column: "Owner", mapping: { kind: SAME, attributes: ["X"] })"#,
            "NOT_FOUND",
        ),
        (r#"setSurvivorship(entity: $entity, attribute: "Name", rule: ORDER)"#, "BAD_REQUEST"),
    ] {
        assert_eq!(entity.refusal(mutation), code, "{mutation}");
    }
}

#[test]
fn each_survivorship_rule_picks_its_value() {
    let entity = Entity::with(&[FRONT, BACK, THIRD]);
    entity.edit("$front").change(r#"asOf: "2025-01-01""#).accept();
    entity.edit("$back").change(r#"asOf: "2025-02-01""#).accept();
    for (rule, name, conflicts) in [
        ("LONGEST", "Wych elm", "1"),
        ("PRIORITY", "Elm", "2"),
        ("MOST_FREQUENT", "Wych elm", "1"),
        ("ORDER, order: [$front]", "Elm", "2"),
        ("MOST_RECENT", "Wych elm", "1"),
        ("ORDER, order: [$third, $front]", "Wych elm", "1"),
    ] {
        entity.publish(&format!(r#"setSurvivorship(entity: $entity, attribute: "Name", rule: {rule})"#));
        assert_eq!([name_of_a5(&entity), entity.show("conflictCount")], [name, conflicts], "{rule}");
    }
    let rule = r#"attribute(name: "Name") { survivorship survivorshipOrder }"#;
    assert_eq!(entity.show(rule), "ORDER third,front");
    entity.publish("removeDataset(id: $third)");
    assert_eq!([entity.show(rule), name_of_a5(&entity)], ["ORDER front", "Elm"]);
}

#[test]
fn a_derived_attribute_has_a_lookup_table() {
    let entity = Entity::sample("trades");
    let desk = entity.read(r#"attribute(name: "Desk") { determinedBy lookup { columns nodes { values } } }"#);
    assert!(brief(&desk).starts_with("Book Book,Desk "), "{desk}");
    assert!(brief(&desk).contains("LDNCREDIT,Credit"), "{desk}");
    assert_eq!(entity.show(r#"attribute(name: "Book") { determinedBy lookup { totalCount } }"#), "- 0");
}

#[test]
fn a_change_stores_only_the_files_that_it_touches() {
    let server = Server::start(&[]);
    let entity = Entity::empty(&server);
    let inserts = || {
        server.metric(r#"converge_mongodb_commands_total{command="insert",collection="fs.files"}"#) as usize
    };
    entity.load(&sample_files("trades"));
    assert!(inserts() > 17, "a file for each attribute, and more: {}", inserts());
    // Names and order are in the lineage. Values are in one attribute, the conflicts and the winners too.
    for (mutation, most) in [
        (r#"renameAttribute(entity: $entity, attribute: "Price", name: "Clean price")"#, 1),
        (r#"reorderAttributes(entity: $entity, attributes: ["Status"])"#, 1),
        (r#"setSurvivorship(entity: $entity, attribute: "Quantity", rule: ORDER, order: [$2])"#, 4),
        (r#"unmapColumn(dataset: $2, column: "Px")"#, 4),
    ] {
        let before = inserts();
        entity.publish(mutation);
        assert!(inserts() - before <= most, "{mutation} stored {} files", inserts() - before);
    }
}
