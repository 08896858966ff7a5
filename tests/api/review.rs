//! What a page shows beside a draft: previews, other joins, disagreeing rows and the person's own choices.

use itertools::Itertools;
use serde_json::Value;

use crate::fixture::{BACK, Draft, Entity, FRONT, assert_mentions, brief, items, sample_files, table};
use crate::harness::{shared, text};

fn preview(draft: &Draft, column: &str) -> Value {
    let all = draft.read("previews { column samples ordered buckets { label rows } }");
    items(&all["previews"]).iter().find(|preview| preview["column"] == column).unwrap().clone()
}

fn buckets(draft: &Draft, column: &str) -> String {
    brief(&preview(draft, column)["buckets"])
}

#[test]
fn a_preview_has_values_as_written_and_ranges_or_the_commonest_values() {
    let file = table("Id,Amount,Day,Side,Blank", 24, |row| {
        let side = ["Buy", "Sell", "Buy"][row % 3];
        format!("A{row},\"{},{:03}.50\",{:02}/01/2025,{side},", 1 + row / 10, row % 10 * 100, row + 1)
    });
    let entity = Entity::empty(shared());
    let draft = entity.upload(("a.csv", &file));
    assert_eq!(
        draft.show("previews { column ordered }"),
        "Id false; Amount true; Day true; Side false; Blank false"
    );
    assert_eq!(brief(&preview(&draft, "Id")), "Id A0,A1,A2,A3,A4 false []");
    assert_eq!(brief(&preview(&draft, "Side")), "Side Buy,Sell false Buy 16; Sell 8");
    assert_eq!(brief(&preview(&draft, "Blank")), "Blank [] false []");
    assert_eq!(preview(&draft, "Amount")["samples"][1], "1,100.50");
    let amounts = (0..12).map(|step| format!("{} to {} 2", 1000 + step * 200, 1200 + step * 200));
    assert_eq!(buckets(&draft, "Amount"), amounts.format("; ").to_string());
    let days = (1..=12).map(|step| format!("2025-01-{:02} to 2025-01-{:02} 2", step * 2 - 1, step * 2));
    assert_eq!(buckets(&draft, "Day"), days.format("; ").to_string());

    draft.change(r#"columns: [{ id: "Amount", type: STRING }]"#);
    assert_eq!(draft.show("previews { ordered }"), "false; false; true; false; false");
    draft.change(r#"reading: { skipLines: 1000 }"#);
    assert_eq!(draft.show("status previews { column }"), "FAILED []");
}

#[test]
fn previews_cope_with_negative_tiny_and_huge_numbers_times_and_long_text() {
    let (long, huge) = ("é".repeat(300), "9".repeat(50));
    let file = format!(
        "Id,Rate,Huge,At,Note\nA1,-0.03,{huge},2025-01-01T09:00:00,{long}\nA2,0,1,2025-01-01T09:01:30,b\n\
         A3,0.01,2,2025-01-01T09:02:00,c\n"
    );
    let entity = Entity::empty(shared());
    let draft = entity.upload(("a.csv", &file));
    assert_eq!(buckets(&draft, "Rate"), "-0.03 1; -0.02 0; -0.01 0; 0 1; 0.01 1");
    assert_eq!(buckets(&draft, "Huge"), "[]");
    assert_eq!(buckets(&draft, "At"), "2025-01-01 09:00 1; 2025-01-01 09:01 1; 2025-01-01 09:02 1");
    assert_eq!(preview(&draft, "Note")["samples"][0], "é".repeat(200) + "…");
}

#[test]
fn a_large_files_ranges_are_scaled_to_all_its_rows_and_its_commonest_values_are_exact() {
    let entity = Entity::empty(shared());
    let file = table("Id,Size,Kind", 30_000, |row| format!("A{row},{row}.5,k{}", (row % 100).min(11)));
    let draft = entity.upload(("a.csv", &file));
    let sizes = preview(&draft, "Size");
    let rows = items(&sizes["buckets"]).iter().map(|bucket| bucket["rows"].as_u64().unwrap()).collect_vec();
    assert_eq!((rows.len(), rows.iter().sum::<u64>()), (6, 30_000));
    assert!(rows.iter().all(|rows| rows.abs_diff(5000) < 1000), "{rows:?}");
    assert_eq!(buckets(&draft, "Kind"), "k11 26700; k0 300; k1 300; k10 300; k2 300; k3 300; k4 300; k5 300");
}

const CANDIDATES: &str = "joinCandidates { columnIds columns attributes matchedKeys }";

#[test]
fn the_joins_that_were_found_stay_listed_whatever_a_person_chooses() {
    const FOUND: &str = "SECURITY_ID SECURITY_ID ISIN 74; DESCRIPTION DESCRIPTION Name 73; \
                         REDEMPTION REDEMPTION Maturity 72";
    let files = sample_files("products");
    let entity = Entity::with(&files[..1]);
    let draft = entity.upload((&files[1].0, &files[1].1));
    let shown = || draft.show(&format!("proposal {{ join {{ columnIds matchedKeys }} {CANDIDATES} }}"));
    assert_eq!(shown(), format!("SECURITY_ID 74 {FOUND}"));
    draft.change("join: {}");
    assert_eq!(shown(), format!("- {FOUND}"));
    draft.change(r#"join: { columns: ["DESCRIPTION"], attributes: ["Name"] }"#);
    assert_eq!(shown(), format!("DESCRIPTION 73 {FOUND}"));

    draft.accept();
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "ISIN", name: "Security")"#);
    let accepted = || entity.show(&format!("datasets {{ nodes {{ {CANDIDATES} }} }}"));
    assert_eq!(accepted(), format!("[]; {}", FOUND.replace("ISIN", "Security")));
    entity.publish(r#"unmapColumn(dataset: $1, column: "Maturity")"#);
    assert_eq!(accepted(), "[]; SECURITY_ID SECURITY_ID Security 74; DESCRIPTION DESCRIPTION Name 73");
}

#[test]
fn an_overlap_that_may_be_an_accident_is_listed_and_can_be_chosen() {
    let entity = Entity::with(&[("a.csv", table("id,Colour", 9, |row| format!("{},c{row}", row + 1)))]);
    let draft = entity.upload(("b.csv", &table("id,Animal", 6, |row| format!("{},x{row}", row + 1))));
    assert_eq!(draft.show(&format!("proposal {{ join {{ shape }} {CANDIDATES} }}")), "- id id id 6");
    assert_mentions(&draft.show("proposal { joinCandidates { reason } }"), &["may be an accident"]);
    draft.change(r#"join: { columns: ["id"], attributes: ["id"] }"#);
    assert_eq!(draft.show("effect { rowsMatched }"), "6");
}

#[test]
fn keys_and_joins_give_the_ids_of_columns_that_have_no_header() {
    let ledger = Entity::sample("trades").show(
        "datasets(offset: 2) { nodes { join { columnIds columns } keyCandidates { columnIds columns } } }",
    );
    assert_eq!(ledger, "#2 TradeId #2 TradeId");
}

fn disagreements(draft: &Draft, column: &str, paging: &str) -> String {
    draft.show(&format!(r#"disagreements(column: "{column}", {paging}) {{ totalCount nodes {{ values }} }}"#))
}

#[test]
fn every_row_that_speaks_against_a_mapping_is_listed_in_the_files_order() {
    let first = table("Id,Size,Book,Side", 1000, |row| {
        format!("TRD{row:05},{}.5,BK{},{}", row * 7, row % 5, ["BUY", "SELL"][row % 2])
    });
    // The second file runs backwards, so that its rows and the records are in different orders.
    let second = table("Id,Size,Desk,Tag", 1000, |line| {
        let row = 999 - line;
        let size = if row % 100 == 0 { 1 } else { row * 7 };
        let desk = if matches!(row, 501 | 602) { "Odd" } else { ["Rates", "Credit"][row % 5 % 2] };
        let book = if row == 12 { 9 } else { row % 5 };
        format!(
            "TRD{row:05},{size}.5,{desk},BK{book}_{}",
            ["BUY", "SELL"][(row + usize::from(row == 40)) % 2]
        )
    });
    let entity = Entity::with(&[("first.csv", first)]);
    let draft = entity.upload(("second.csv", &second));
    assert_eq!(
        draft.show("proposal { columns { nodes { mapping { kind } } } }"),
        "SAME; SAME; DETERMINED; COMPOSITE"
    );
    assert_eq!(
        disagreements(&draft, "Size", "first: 2"),
        "10 100,TRD00900,1.5,6300.5; 200,TRD00800,1.5,5600.5"
    );
    assert_eq!(disagreements(&draft, "Size", "offset: 9"), "10 1000,TRD00000,1.5,0.5");
    assert_eq!(disagreements(&draft, "Desk", ""), "2 398,TRD00602,Odd,Rates; 499,TRD00501,Odd,Credit");
    assert_eq!(disagreements(&draft, "Tag", ""), "2 960,TRD00040,BK0_SELL,BUY; 988,TRD00012,BK9_BUY,BK2");
    assert_eq!(disagreements(&draft, "Id", ""), "0 []");

    let page = draft.read(r#"disagreements(column: "Size", first: 9) { exportUrl pageInfo { endCursor } }"#);
    let (link, after) =
        (&page["disagreements"]["exportUrl"], &page["disagreements"]["pageInfo"]["endCursor"]);
    assert_eq!(disagreements(&draft, "Size", &format!("after: {after}")), "10 1000,TRD00000,1.5,0.5");
    let exported = String::from_utf8(shared().download(&text(link))).unwrap();
    assert!(exported.starts_with("row,key,value,expected\n100,TRD00900,1.5,6300.5\n"), "{exported}");
    assert_eq!(exported.lines().count(), 11);

    draft.change(r#"columns: [{ id: "Size", mapping: { kind: NEW } }]"#);
    assert_eq!(disagreements(&draft, "Size", ""), "0 []");
    let unknown =
        format!(r#"{{ draft(id: {}) {{ disagreements(column: "Nope") {{ totalCount }} }} }}"#, draft.id);
    assert_eq!(shared().error_code(&unknown), "NOT_FOUND");
}

#[test]
fn an_edited_dataset_disagrees_only_with_those_before_it() {
    let entity = Entity::with(&[FRONT, BACK]);
    assert_eq!(disagreements(&entity.edit("$back"), "Name", ""), "1 5,A5,Wych elm,Elm");
    assert_eq!(disagreements(&entity.edit("$front"), "Name", ""), "0 []");
}

const CHOICES: &str = "choices { reading { delimiter header } key join shape allowRepeatedKeys asOf
    columns { id name type mapping } }";

#[test]
fn a_draft_says_what_a_person_has_set_until_they_take_it_back() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    assert_eq!(draft.show(CHOICES), "- - false false false false - []");
    draft.change(
        r#"reading: { delimiter: "," }, key: ["Name"], join: {}, allowRepeatedKeys: true, asOf: "2025-03-31",
        columns: [{ id: "Owner", name: "Region" }, { id: "Amount", type: STRING, mapping: { kind: SKIP } }]"#,
    );
    assert_eq!(
        draft.show(CHOICES),
        ", - true true false true 2025-03-31 Amount false true true; Owner true false false"
    );
    draft.change(
        r#"reading: {}, key: null, join: null, shape: ONE_TO_MANY, asOf: null,
        columns: [{ id: "Owner", name: null }, { id: "Amount", type: null }]"#,
    );
    assert_eq!(draft.show(CHOICES), "- - false false true true - Amount false false true");
}

#[test]
fn an_edit_starts_with_nothing_set() {
    let entity = Entity::with(&[FRONT, BACK]);
    let draft = entity.edit("$back");
    assert_eq!(draft.show(CHOICES), "- - false false false false - []");
    draft.change(r#"columns: [{ id: "Owner", mapping: { kind: SKIP } }]"#);
    assert_eq!(draft.show(CHOICES), "- - false false false false - Owner false false true");
}

#[test]
fn a_draft_and_a_dataset_lead_to_their_entity() {
    let entity = Entity::with(&[FRONT]);
    entity.load(&[BACK]);
    assert_eq!(entity.upload(FRONT).show("entity { name version }"), format!("{} 2", entity.name));
    let earlier = entity
        .query("{ entity(id: $entity, version: 1) { datasets { nodes { entity { name version } } } } }");
    assert_eq!(brief(&earlier), format!("{} 1", entity.name));
}

#[test]
fn a_choice_that_the_data_does_not_bear_out_is_still_shown_as_it_was_made() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Tree")"#);
    let draft = entity.upload(BACK);
    draft.change(
        r#"join: { columns: ["Id"], attributes: ["Id"], exact: true },
        columns: [{ id: "Owner", type: NUMERIC, mapping: { kind: COMPOSITE, attributes: ["Tree", "Due"] } }]"#,
    );
    assert_eq!(draft.column("Owner", "type mapping { kind }"), "STRING NEW");
    assert_eq!(
        draft.show(
            "choices { exactJoin columns { chosenType chosenMapping { kind attributes separators } } }"
        ),
        "true NUMERIC COMPOSITE Tree,Due -"
    );
    assert_eq!(entity.show("jobs { nodes { kind } }"), "ANALYSE; ANALYSE; PUBLISH; PUBLISH");
}
