//! The schema is other teams' manual.

use itertools::Itertools;

use crate::fixture::items;
use crate::harness::{converge, repository, shared, text};

#[test]
fn the_committed_schema_is_the_one_that_is_served() {
    let printed = String::from_utf8(converge().arg("schema").output().unwrap().stdout).unwrap();
    let committed = std::fs::read_to_string(repository().join("schema.graphql")).unwrap();
    assert!(printed == committed, "run `scripts/run schema > schema.graphql`");
}

#[test]
fn every_type_field_and_enum_value_has_a_description() {
    let data = shared().query(
        "{ __schema { types { name description
            fields { name description } inputFields { name description } enumValues { name description } } } }",
    );
    let types =
        items(&data["__schema"]["types"]).iter().filter(|kind| !text(&kind["name"]).starts_with("__"));
    let mut bare = Vec::new();
    for kind in types.filter(|kind| kind["name"] != "ID") {
        let members =
            ["fields", "inputFields", "enumValues"].into_iter().filter_map(|list| kind[list].as_array());
        let parts = members.flatten().chain([kind]);
        let undescribed = parts.filter(|part| part["description"].as_str().is_none_or(str::is_empty));
        bare.extend(undescribed.map(|part| format!("{}.{}", kind["name"], part["name"])));
    }
    assert!(bare.is_empty(), "{}", bare.iter().join(", "));
}
