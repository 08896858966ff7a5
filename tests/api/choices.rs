//! What a person can choose about a draft, and what each choice does.

use crate::fixture::{BACK, Entity, FRONT, assert_mentions, sample_files};
use crate::harness::shared;

const PROBLEMS: &str = "effect { problems { kind } }";
const VISITS: (&str, &str) =
    ("visits.csv", "Visit,Id,Hours\nV1,A1,3\nV2,A1,4\nV3,A2,5\nV4,A3,6\nV5,A3,7\nV6,A4,8\n");

#[test]
fn a_columns_name_goes_to_its_attribute_and_null_takes_it_back() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    draft.change(r#"columns: [{ id: "Owner", name: "Region" }]"#);
    draft.change(r#"columns: [{ id: "Owner", type: ENUMERATION }]"#);
    assert_eq!(draft.column("Owner", "name type mapping { starts }"), "Region ENUMERATION Region");
    draft.change(r#"columns: [{ id: "Owner", name: null }]"#);
    assert_eq!(draft.column("Owner", "name type mapping { starts }"), "Owner ENUMERATION Owner");
}

#[test]
fn a_type_that_values_do_not_fit_blocks_the_draft_until_it_is_withdrawn() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(FRONT);
    draft.change(r#"columns: [{ id: "Name", type: NUMERIC }]"#);
    assert_eq!(draft.show("effect { problems { kind column rows } }"), "TYPE_MISFIT Name 5");
    assert_mentions(&draft.show("effect { problems { message } }"), &["Ash"]);
    assert_eq!(draft.refusal(), "NEEDS_REVIEW");
    assert_eq!(draft.change(r#"columns: [{ id: "Name", type: null }]"#).show(PROBLEMS), "[]");
    assert_eq!(draft.accept(), 1);
}

#[test]
fn a_number_that_is_chosen_to_be_text_keeps_its_spelling() {
    let entity = Entity::empty(shared());
    entity.upload(FRONT).change(r#"columns: [{ id: "Amount", type: STRING }]"#).accept();
    assert_eq!(entity.values("Amount", ""), "10.50,9,100,-2,-");
}

#[test]
fn the_decimal_mark_and_the_date_order_decide_what_a_value_means() {
    for (mark, order, expected) in
        [("COMMA", "DAY_FIRST", "A1,1.234,2025-04-03"), ("POINT", "MONTH_FIRST", "A1,1234,2025-03-04")]
    {
        let entity = Entity::empty(shared());
        let draft = entity.upload(("a.csv", "Id;Size;Day\nA1;1,234;03/04/2025\nA2;5,678;05/06/2025\n"));
        draft.change(&format!(
            r#"columns: [{{ id: "Size", decimalMark: {mark} }}, {{ id: "Day", dateOrder: {order} }}]"#
        ));
        draft.accept();
        assert_eq!(entity.show("masterRecords(first: 1) { nodes { values } }"), expected);
    }
}

#[test]
fn the_key_can_be_chosen_removed_and_given_back() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(FRONT);
    for (key, expected) in
        [(r#"["Name"]"#, "Name"), ("[]", "[]"), ("null", "Id"), (r#"["Id", "Name"]"#, "Id,Name")]
    {
        assert_eq!(draft.change(&format!("key: {key}")).show("proposal { primaryKey }"), expected);
    }
    draft.accept();
    assert_eq!(entity.show("key"), "Id,Name");
}

#[test]
fn a_key_that_repeats_needs_consent_and_then_every_row_is_kept() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(VISITS);
    assert_eq!(draft.change(r#"key: ["Id"]"#).show("effect { problems { kind rows } }"), "KEY_NOT_UNIQUE 2");
    assert_eq!(draft.refusal(), "NEEDS_REVIEW");
    assert_eq!(draft.change("allowRepeatedKeys: true").show(PROBLEMS), "[]");
    draft.accept();
    assert_eq!(entity.values("Id", ""), "A1,A1,A2,A3,A3,A4");
    assert_eq!(entity.show(r#"recordsByKey(keys: [["A3"]]) { number }"#), "4");
}

#[test]
fn a_first_dataset_can_be_grouped_by_a_coarser_key() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(VISITS);
    draft.change(r#"key: ["Id"], shape: MANY_TO_ONE"#);
    assert_eq!(draft.show("effect { recordsAfter problems { kind } }"), "4 []");
    draft.accept();
    assert_eq!(entity.show("key datasets { nodes { details { totalCount } } }"), "Id 6");
}

#[test]
fn the_join_can_be_chosen_removed_and_given_back() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    for (join, expected) in
        [(r#"{ columns: ["Name"], attributes: ["Name"] }"#, "Name 4 7"), ("{}", "- 11"), ("null", "Id 5 6")]
    {
        draft.change(&format!("join: {join}"));
        assert_eq!(draft.show("proposal { join { columns matchedRows } } effect { recordsAfter }"), expected);
    }
}

#[test]
fn an_exact_join_matches_no_key_that_differs_in_case() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(("low.csv", "Code,Height\nA1,31\na2,42\na3,53\na4,64\n"));
    for (exact, matched) in [(false, "4"), (true, "1")] {
        draft.change(&format!(r#"join: {{ columns: ["Code"], attributes: ["Id"], exact: {exact} }}"#));
        assert_eq!(draft.show("effect { rowsMatched }"), matched);
    }
}

#[test]
fn a_shape_that_the_keys_break_is_a_problem_and_a_new_join_forgets_it() {
    let entity = Entity::with(&[FRONT]);
    let (draft, join) = (entity.upload(VISITS), r#"join: { columns: ["Id"], attributes: ["Id"] }"#);
    assert_eq!(draft.change(&format!("{join}, shape: ONE_TO_ONE")).show(PROBLEMS), "SHAPE_BROKEN");
    assert_eq!(draft.refusal(), "NEEDS_REVIEW");
    assert_eq!(
        draft.change(join).show("proposal { join { shape } detailCount } effect { problems { kind } }"),
        "MANY_TO_ONE 6 []"
    );
}

#[test]
fn each_plain_mapping_shows_its_effect_before_it_is_saved() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    for (mapping, expected) in [
        ("{ kind: SKIP }", "1 []"),
        (r#"{ kind: SAME, attributes: ["Name"] }"#, "7 []"),
        ("{ kind: NEW }", "1 Owner"),
        ("null", "1 Owner"),
    ] {
        draft.change(&format!(r#"columns: [{{ id: "Owner", mapping: {mapping} }}]"#));
        assert_eq!(draft.show("effect { conflictsAfter attributesAdded }"), expected, "{mapping}");
    }
}

#[test]
fn composite_and_determined_mappings_are_checked_against_the_data() {
    let files = sample_files("trades");
    let entity = Entity::with(&files[..1]);
    let draft = entity.upload((&files[1].0, &files[1].1));
    draft.change(
        r#"columns: [
            { id: "RiskKey", mapping: { kind: COMPOSITE, attributes: ["Book", "Currency", "Side"], separators: "_-" } },
            { id: "Desk", mapping: { kind: DETERMINED, attributes: ["Book"] } }]"#,
    );
    assert_eq!(draft.column("RiskKey", "mapping { kind compared agreeing }"), "COMPOSITE 188 188");
    assert_eq!(draft.show(PROBLEMS), "[]");
    draft.change(r#"columns: [{ id: "Desk", mapping: { kind: DETERMINED, attributes: ["Side"] } }]"#);
    let evidence = draft.column("Desk", "mapping { kind attributes disagreements { row } }");
    assert!(evidence.starts_with("DETERMINED Side ") && !evidence.ends_with("[]"), "{evidence}");
}

#[test]
fn a_choice_that_names_nothing_or_is_malformed_is_refused_and_changes_nothing() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    for (changes, code) in [
        (r#"key: ["Missing"]"#, "NOT_FOUND"),
        (r#"columns: [{ id: "Missing", name: "X" }]"#, "NOT_FOUND"),
        (r#"join: { columns: ["Id"], attributes: ["Missing"] }"#, "NOT_FOUND"),
        (r#"join: { columns: ["Id"] }"#, "BAD_REQUEST"),
        (r#"columns: [{ id: "Owner", name: " " }]"#, "BAD_REQUEST"),
        (r#"columns: [{ id: "Owner", mapping: { kind: SAME } }]"#, "BAD_REQUEST"),
        (r#"columns: [{ id: "Owner", mapping: { kind: COMPOSITE, attributes: ["Id"] } }]"#, "BAD_REQUEST"),
        (r#"asOf: "2025-02-30""#, "BAD_REQUEST"),
    ] {
        assert_eq!(draft.change_error(&format!(r#"description: "Lost", {changes}"#)), code, "{changes}");
    }
    assert_eq!(draft.show("status description"), "READY ");
}

#[test]
fn a_choice_whose_attribute_has_since_been_deleted_blocks_the_draft() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    draft.change(r#"join: { columns: ["Name"], attributes: ["Name"] }"#);
    entity.publish(r#"deleteAttribute(entity: $entity, attribute: "Name")"#);
    assert_eq!(draft.refusal(), "NEEDS_REVIEW");
    draft.change("join: null").accept();
    assert_eq!(entity.show("recordCount"), "6");
}

#[test]
fn two_columns_given_one_name_stay_two_attributes() {
    let entity = Entity::empty(shared());
    entity.upload(FRONT).change(r#"columns: [{ id: "Due", name: "Name" }]"#).accept();
    assert_eq!(entity.show("masterRecords(first: 1) { nodes { values } }"), "A1,Ash,10.50,2025-01-31");
    assert_eq!(entity.values("Name", r#"search: "A1""#), "Ash");
}

#[test]
fn one_column_can_be_joined_to_several_attributes() {
    let entity = Entity::with(&[("a.csv", "Book,Code,Size\nLDN,A1,5\nLDN,A2,6\nNYC,A1,7\nNYC,A2,8\n")]);
    let draft = entity.upload(("b.csv", "Ref,Owner\nNYC-A2,North\nLDN-A1,South\nNYC-A1,East\n"));
    draft.change(r#"join: { columns: ["Ref"], attributes: ["Book", "Code"] }"#).accept();
    assert_eq!(entity.values("Owner", ""), "South,-,East,North");
}
