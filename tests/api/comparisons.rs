//! Comparing two datasets.

use crate::fixture::{BACK, Entity, FRONT, brief, sample_files};
use crate::harness::shared;

#[track_caller]
fn compare(entity: &Entity, options: &str, fields: &str) -> String {
    brief(&entity.query(&format!("{{ comparison(left: $front, right: $back, {options}) {{ {fields} }} }}")))
}

#[test]
fn columns_are_common_or_on_one_side() {
    let entity = Entity::with(&[FRONT, BACK]);
    let fields = "key commonColumns { left { name } right { name } differingCount }
        onlyLeftColumns { name } onlyRightColumns { name }";
    assert_eq!(compare(&entity, "", fields), "Id Id Id 0; Name Name 1; Amount Amount 1 Due Owner");
    assert!(compare(&entity, "", "commonColumns { right { potentialMatches } }").contains("Amount"));
}

#[test]
fn common_rows_show_the_cells_that_differ() {
    let entity = Entity::with(&[FRONT, BACK]);
    let differing = "commonRows(differing: true) { nodes { leftRow rightRow cells(differing: true) { column left right } } }";
    assert_eq!(compare(&entity, "", differing), "5 5 Name Elm Wych elm; Amount - 7");
    assert_eq!(
        compare(
            &entity,
            "",
            "commonRows(differing: false, first: 1) { totalCount nodes { cells { left right differs } } }"
        ),
        "4 A1 A1 false; Ash Ash false; 10.50 10.5 false"
    );
    assert_eq!(compare(&entity, "", r#"commonRows(search: "wych") { nodes { leftRow } }"#), "5");
    assert_eq!(
        compare(&entity, "", "onlyLeftRows { totalCount } onlyRightRows { columns nodes { values } }"),
        "0 row,Id,Name,Amount,Owner 6,A6,Fig,1.0,Coast"
    );
}

#[test]
fn the_key_exactness_and_a_tolerance_can_be_chosen() {
    let entity = Entity::with(&[FRONT, (BACK.0, &BACK.1.replace("Cedar,100", "Cedar,100.05"))]);
    for (options, expected) in [
        ("", "5 2"),
        ("exact: true", "5 3"),
        (r#"tolerance: "0.1""#, "5 1"),
        (r#"tolerance: "0.01%""#, "5 2"),
        (r#"key: ["Name"]"#, "4 1"),
        (r#"key: ["Name=Name"]"#, "4 1"),
    ] {
        let counts = "commonRows { totalCount } differing: commonRows(differing: true) { totalCount }";
        assert_eq!(compare(&entity, options, counts), expected, "{options}");
    }
    for (options, code) in [(r#"key: ["Missing"]"#, "NOT_FOUND"), (r#"tolerance: "a bit""#, "BAD_REQUEST")] {
        let query =
            entity.fill(&format!("{{ comparison(left: $front, right: $back, {options}) {{ key }} }}"));
        assert_eq!(shared().error_code(&query), code, "{options}");
    }
}

#[test]
fn datasets_of_two_entities_are_compared_and_paged_by_cursor() {
    let (march, april) = (Entity::with(&sample_files("trades")[..1]), Entity::sample("trades-next-month"));
    let compare = |fields: &str| {
        march.query(&format!("{{ comparison(left: $1, right: {}) {{ {fields} }} }}", april.fill("$1")))
    };
    let counts = "commonRows { totalCount } differing: commonRows(differing: true) { totalCount }
        onlyLeftRows { totalCount } onlyRightRows { totalCount }";
    assert_eq!(brief(&compare(counts)), "190 12 10 30");
    let cursor = brief(&compare("onlyRightRows(first: 28) { pageInfo { endCursor } }"));
    let rest = brief(&compare(&format!(r#"onlyRightRows(after: "{cursor}") {{ nodes {{ values }} }}"#)));
    assert_eq!(rest, brief(&compare("onlyRightRows(offset: 28) { nodes { values } }")));
    assert_eq!(rest.split("; ").count(), 2);
}

#[test]
fn columns_of_different_names_are_paired_by_content() {
    let entity = Entity::sample("trades");
    let pairs = brief(&entity.query(
        "{ comparison(left: $1, right: $2) { commonColumns { left { name } right { name } byContent differingCount } } }",
    ));
    assert!(pairs.contains("Quantity Qty true 2"), "{pairs}");
}

#[test]
fn a_dataset_equals_itself_and_shares_nothing_with_a_stranger() {
    let (entity, other) =
        (Entity::with(&[FRONT]), Entity::with(&[("back.csv", "Port,Berths\nOslo,14\nRiga,33\n")]));
    let counts = "commonRows { totalCount } onlyLeftRows { totalCount } onlyRightRows { totalCount }";
    for (right, expected) in [(entity.fill("$front"), "5 0 0"), (other.fill("$back"), "0 5 2")] {
        let query = format!("{{ comparison(left: $front, right: {right}) {{ {counts} }} }}");
        assert_eq!(brief(&entity.query(&query)), expected);
    }
}
