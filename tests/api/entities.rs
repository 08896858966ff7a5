//! Entities, their settings and their history.

use itertools::Itertools;
use serde_json::json;

use crate::fixture::{BACK, Entity, FRONT, brief, fresh_name, items};
use crate::harness::{shared, text};

#[test]
fn a_new_entity_is_empty_and_can_be_read_in_every_way() {
    let entity = Entity::empty(shared());
    assert_eq!(entity.show("version recordCount conflictCount key priority"), "0 0 0 [] []");
    for list in [
        "datasets",
        "attributes",
        "masterRecords",
        "conflicts",
        "changes(since: 0)",
        "history",
        "drafts",
        "jobs",
    ] {
        let page = format!("{list} {{ totalCount pageInfo {{ hasNextPage endCursor }} edges {{ cursor }} }}");
        assert_eq!(entity.show(&page), "0 false - []", "{list}");
    }
    assert_eq!(entity.values("Id", r#"search: "x""#), "");
    assert_eq!(entity.show(r#"record(id: "0123456789abcdef") { id } attribute(name: "Id") { id }"#), "- -");
    assert_eq!(entity.csv().trim(), "");
}

#[test]
fn an_entity_is_found_by_its_name_in_any_case_and_no_other_can_take_it() {
    let id = shared().create_entity("Coûts & P.L (2025)");
    assert_eq!(brief(&shared().query(r#"{ entity(name: "COÛTS & p.l (2025)") { id } }"#)), id);
    assert_eq!(brief(&shared().query(r#"{ entity(name: "Co.ts.*") { id } }"#)), "-");
    let again = r#"mutation { createEntity(name: "coûts & p.l (2025)") { id } }"#;
    assert_eq!(shared().error_code(again), "NAME_TAKEN");
}

#[test]
fn a_name_must_not_be_blank_or_hold_a_line_break() {
    for name in ["", "   ", "a\nb"] {
        let create = format!("mutation {{ createEntity(name: {}) {{ id }} }}", json!(name));
        assert_eq!(shared().error_code(&create), "BAD_REQUEST", "{name:?}");
    }
}

#[test]
fn entities_are_listed_by_name_whatever_its_case() {
    for name in ["listed c", "Listed B", "listed a"] {
        shared().create_entity(name);
    }
    let data = shared().query("{ entities(first: 1000) { nodes { name } } }");
    let names = items(&data["entities"]["nodes"]).iter().map(brief);
    assert_eq!(names.filter(|name| name.contains("isted ")).join(","), "listed a,Listed B,listed c");
}

#[test]
fn a_renamed_entity_keeps_its_master_and_frees_its_old_name() {
    let (entity, other, name) = (Entity::with(&[FRONT]), Entity::empty(shared()), fresh_name());
    let rename = |name: &str| {
        entity.fill(&format!(r#"mutation {{ renameEntity(id: $entity, name: "{name}") {{ name }} }}"#))
    };
    assert_eq!(shared().error_code(&rename(&other.name)), "NAME_TAKEN");
    assert_eq!(brief(&shared().query(&rename(&name.to_uppercase()))), name.to_uppercase());
    assert_eq!(brief(&shared().query(&rename(&name))), name);
    let count =
        |name: &str| brief(&shared().query(&format!(r#"{{ entity(name: "{name}") {{ recordCount }} }}"#)));
    assert_eq!([count(&name), count(&entity.name)], ["5", "-"]);
    assert_ne!(shared().create_entity(&entity.name), entity.id);
}

#[test]
fn deleting_an_entity_takes_its_datasets_drafts_and_downloads() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    let dataset = entity.fill("{ dataset(id: $front) { id } }");
    let download = entity.show("datasets { nodes { downloadUrl } }");
    let export = entity.show("masterRecords { exportUrl }");
    let delete = entity.fill("mutation { deleteEntity(id: $entity) }");
    assert_eq!(brief(&shared().query(&delete)), entity.id);
    assert_eq!([entity.show("id"), brief(&shared().query(&dataset))], ["-", "-"]);
    assert!(!draft.exists());
    assert_eq!([shared().get(&download).status, shared().get(&export).status], [404, 404]);
    assert_eq!(shared().error_code(&delete), "NOT_FOUND");
}

#[test]
fn what_does_not_exist_reads_as_null() {
    for id in ["0123456789abcdef01234567", "nonsense"] {
        for field in ["entity", "dataset", "draft", "job"] {
            assert_eq!(brief(&shared().query(&format!(r#"{{ {field}(id: "{id}") {{ id }} }}"#))), "-");
        }
    }
    assert_eq!(shared().error_code("{ entity { id } }"), "BAD_REQUEST");
}

#[test]
fn settings_belong_to_one_entity_and_shape_its_later_proposals() {
    let (entity, other) = (Entity::with(&[FRONT]), Entity::empty(shared()));
    let all = "settings { samePercent sameNamePercent preferWords seed }";
    let defaults = other.show(all);
    let change = |settings: &str| {
        entity.query(&format!(
            "mutation {{ changeSettings(entity: $entity, settings: {{ {settings} }}) {{ id }} }}"
        ))
    };
    change("samePercent: 99.5, sameNamePercent: 95");
    change(r#"preferWords: ["ticket"], seed: 7"#);
    assert_eq!(entity.show(all), "99.5 95.0 ticket 7");
    assert_eq!(other.show(all), defaults);
    assert_eq!(entity.show("version"), "1");
    assert_eq!(entity.upload(BACK).column("Name", "mapping { kind }"), "NEW");
}

#[test]
fn a_setting_out_of_range_is_refused() {
    let entity = Entity::empty(shared());
    for settings in ["samePercent: 101", "nearKeyPercent: -1", "keyColumns: 9", "keyColumns: 0", "seed: -1"] {
        let change =
            format!("mutation {{ changeSettings(entity: $entity, settings: {{ {settings} }}) {{ id }} }}");
        assert_eq!(shared().error_code(&entity.fill(&change)), "BAD_REQUEST", "{settings}");
    }
}

#[test]
fn history_lists_each_master_and_an_earlier_one_can_be_read() {
    let entity = Entity::with(&[FRONT]);
    entity.load(&[BACK]);
    assert_eq!(
        entity.show("history { nodes { version change datasetCount recordCount conflictCount } }"),
        "2 Add back.csv 2 6 1; 1 Add front.csv 1 5 0"
    );
    let earlier = "{ entity(id: $entity, version: 1) { version masterRecords { totalCount columns } } }";
    assert_eq!(brief(&entity.query(earlier)), "1 5 Id,Name,Amount,Due");
    assert_eq!(shared().error_code(&entity.fill("{ entity(id: $entity, version: 3) { id } }")), "NOT_FOUND");
}

#[test]
fn restoring_publishes_an_earlier_master_again_and_work_goes_on_from_it() {
    let entity = Entity::with(&[FRONT, BACK]);
    let (csv, recipe) = (entity.csv(), text(&entity.read("recipe")["recipe"]));
    let dataset = entity.fill("{ dataset(id: $back) { name } }");
    entity.publish("removeDataset(id: $back)");
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Tree")"#);
    assert_eq!(entity.publish("restoreVersion(entity: $entity, version: 1)"), 4);
    assert_eq!((entity.csv(), entity.show("recipe")), (csv, recipe));
    assert_eq!(brief(&shared().query(&dataset)), "back");
    entity.publish("setPriority(entity: $entity, datasets: [$back])");
    assert_eq!(entity.values("Name", r#"search: "elm""#), "Wych elm");
    assert_eq!(entity.refusal("restoreVersion(entity: $entity, version: 9)"), "NOT_FOUND");
}
