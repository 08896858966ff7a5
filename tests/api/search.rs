//! Searching, filtering and sorting a master.

use serde_json::json;

use crate::fixture::{Entity, FRONT};
use crate::harness::shared;

#[track_caller]
fn assert_filters(entity: &Entity, attribute: &str, cases: &[(&str, &str)]) {
    for (test, expected) in cases {
        let filter = format!(r#"filter: [{{ attribute: "{attribute}", operator: {test} }}]"#);
        assert_eq!(entity.values("Id", &filter), *expected, "{attribute} {test}");
    }
}

#[test]
fn a_search_is_plain_text_in_any_case() {
    let entity = Entity::with(&[(
        "notes.csv",
        "Id,Note\nA1,50% off\nA2,a_b\nA3,C:\\temp\nA4,O'Neill\nA5,x.*y\nA6,ZÜRICH\nA7,axb\nA8,ΟΔΟΣ\n",
    )]);
    for (search, expected) in [
        ("%", "A1"),
        ("a_b", "A2"),
        ("\\", "A3"),
        ("'", "A4"),
        (".*", "A5"),
        ("züri", "A6"),
        ("o'NEILL", "A4"),
        ("οδος", "A8"),
        ("a7axb", ""),
        ("offa_b", ""),
        ("(", ""),
        ("", "A1,A2,A3,A4,A5,A6,A7,A8"),
    ] {
        assert_eq!(entity.values("Id", &format!("search: {}", json!(search))), expected, "{search}");
    }
}

#[test]
fn a_search_finds_numbers_and_dates_as_the_master_shows_them() {
    let entity = Entity::with(&[FRONT]);
    for (search, expected) in [("9.00", "A2"), ("-2.", "A4"), ("2025-0", "A1,A2,A4")] {
        assert_eq!(entity.values("Id", &format!(r#"search: "{search}""#)), expected, "{search}");
    }
}

#[test]
fn numbers_are_filtered_by_value() {
    assert_filters(
        &Entity::with(&[FRONT]),
        "Amount",
        &[
            (r#"EQUALS, value: "10.5""#, "A1"),
            (r#"EQUALS, value: "10.501""#, ""),
            (r#"EQUALS, values: ["9", "-2"]"#, "A2,A4"),
            (r#"NOT_EQUALS, value: "9""#, "A1,A3,A4,A5"),
            (r#"IS, value: "10.5""#, ""),
            (r#"IS, value: "10.50""#, "A1"),
            (r#"CONTAINS, value: "0.5""#, "A1"),
            (r#"STARTS_WITH, value: "10""#, "A1,A3"),
            (r#"LESS, value: "10.5""#, "A2,A4"),
            (r#"LESS, value: "10.501""#, "A1,A2,A4"),
            (r#"LESS_OR_EQUAL, value: "10.5""#, "A1,A2,A4"),
            (r#"GREATER, value: "9""#, "A1,A3"),
            (r#"GREATER_OR_EQUAL, value: "-2""#, "A1,A2,A3,A4"),
            ("EMPTY", "A5"),
            ("NOT_EMPTY", "A1,A2,A3,A4"),
        ],
    );
}

#[test]
fn dates_are_filtered_by_time() {
    assert_filters(
        &Entity::with(&[FRONT]),
        "Due",
        &[
            (r#"EQUALS, value: "2025-02-01""#, "A2"),
            (r#"NOT_EQUALS, values: ["2025-02-01", "2024-12-25"]"#, "A1,A4,A5"),
            (r#"IS, value: "2025-03-01""#, "A4"),
            (r#"CONTAINS, value: "-12-""#, "A3"),
            (r#"STARTS_WITH, value: "2025""#, "A1,A2,A4"),
            (r#"LESS, value: "2025-02-01""#, "A1,A3"),
            (r#"LESS_OR_EQUAL, value: "2025-02-01""#, "A1,A2,A3"),
            (r#"GREATER, value: "2025-02-01""#, "A4"),
            (r#"GREATER_OR_EQUAL, value: "2025-02-01""#, "A2,A4"),
            ("EMPTY", "A5"),
            ("NOT_EMPTY", "A1,A2,A3,A4"),
        ],
    );
}

#[test]
fn a_day_stands_for_every_time_in_it() {
    assert_filters(
        &Entity::with(&[(
            "a.csv",
            "Id,At\nA1,2025-01-31 23:59:59\nA2,2025-02-01 00:00:00\nA3,2025-02-01 17:30:00\n",
        )]),
        "At",
        &[
            (r#"EQUALS, value: "2025-02-01""#, "A2,A3"),
            (r#"LESS_OR_EQUAL, value: "2025-02-01""#, "A1,A2,A3"),
            (r#"GREATER, value: "2025-01-31""#, "A2,A3"),
            (r#"GREATER, value: "2025-02-01 09:00:00""#, "A3"),
        ],
    );
}

#[test]
fn text_is_filtered_without_case_unless_it_must_be_exact() {
    assert_filters(
        &Entity::with(&[FRONT]),
        "Name",
        &[
            (r#"EQUALS, value: "douglas FIR""#, "A4"),
            (r#"NOT_EQUALS, values: ["ash", "Elm"]"#, "A2,A3,A4"),
            (r#"IS, values: ["ash", "Elm"]"#, "A5"),
            (r#"CONTAINS, value: "IR""#, "A2,A4"),
            (r#"STARTS_WITH, value: "c""#, "A3"),
            (r#"LESS, value: "cedar""#, "A1,A2"),
            (r#"LESS_OR_EQUAL, value: "cedar""#, "A1,A2,A3"),
            (r#"GREATER, value: "cedar""#, "A4,A5"),
            (r#"GREATER_OR_EQUAL, value: "cedar""#, "A3,A4,A5"),
            ("EMPTY", ""),
            ("NOT_EMPTY", "A1,A2,A3,A4,A5"),
        ],
    );
}

#[test]
fn an_enumeration_of_numbers_is_filtered_and_sorted_by_value() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(("a.csv", "Id,Tier\nA1,10\nA2,9\nA3,10\nA4,2\n"));
    draft.change(r#"columns: [{ id: "Tier", type: ENUMERATION }]"#).accept();
    assert_filters(
        &entity,
        "Tier",
        &[(r#"GREATER, value: "2""#, "A1,A2,A3"), (r#"EQUALS, value: "10""#, "A1,A3")],
    );
    assert_eq!(entity.values("Tier", r#"sort: [{ attribute: "Tier" }]"#), "2,9,10,10");
}

#[test]
fn a_filter_that_cannot_be_tested_is_refused() {
    let entity = Entity::with(&[FRONT]);
    for (filter, code) in [
        (r#"attribute: "Missing", value: "1""#, "NOT_FOUND"),
        (r#"attribute: "Amount", operator: LESS, value: "many""#, "BAD_REQUEST"),
        (r#"attribute: "Due", operator: LESS, value: "2025-13-45""#, "BAD_REQUEST"),
        (r#"attribute: "Amount", operator: LESS"#, "BAD_REQUEST"),
        (r#"attribute: "Amount", operator: LESS, values: ["1", "2"]"#, "BAD_REQUEST"),
    ] {
        assert_eq!(
            entity.read_error(&format!("masterRecords(filter: [{{ {filter} }}]) {{ totalCount }}")),
            code,
            "{filter}"
        );
    }
}

#[test]
fn sorting_follows_the_type_and_puts_empty_cells_last() {
    let entity = Entity::with(&[FRONT]);
    for (attribute, up, down) in [
        ("Amount", "A4,A2,A1,A3,A5", "A3,A1,A2,A4,A5"),
        ("Due", "A3,A1,A2,A4,A5", "A4,A2,A1,A3,A5"),
        ("Name", "A1,A2,A3,A4,A5", "A5,A4,A3,A2,A1"),
    ] {
        let sorted = |descending| {
            entity
                .values("Id", &format!(r#"sort: [{{ attribute: "{attribute}", descending: {descending} }}]"#))
        };
        assert_eq!([sorted(false), sorted(true)], [up, down], "{attribute}");
    }
}

#[test]
fn ties_go_to_the_next_sort_and_then_to_the_first_record() {
    let entity =
        Entity::with(&[("a.csv", "Id,Side,Size\nA1,Sell,1\nA2,buy,1\nA3,Sell,2\nA4,buy,1\nA5,buy,3\n")]);
    let sort = r#"sort: [{ attribute: "Side" }, { attribute: "Size", descending: true }]"#;
    assert_eq!(entity.values("Id", sort), "A5,A2,A4,A3,A1");
}

#[test]
fn a_search_filters_and_a_sort_all_apply_at_once() {
    let arguments = r#"search: "2025", sort: [{ attribute: "Amount" }], filter: [
        { attribute: "Amount", operator: GREATER, value: "0" }, { attribute: "Name", operator: CONTAINS, value: "h" }]"#;
    assert_eq!(Entity::with(&[FRONT]).values("Id", arguments), "A2,A1");
}
