//! Edits of a dataset: made in its grid or in a working copy, and carried to its next versions.

use std::fs;

use crate::fixture::{BACK, Entity, FRONT, assert_mentions, table};
use crate::harness::converge;

const STATES: &str = "edits { nodes { state } }";

#[track_caller]
fn edit(entity: &Entity, changes: &str) {
    entity.publish(&format!(
        r#"editRows(dataset: $front, changes: [{changes}], signature: {{by: "Ops", note: "Checked"}})"#
    ));
}

fn set(row: &str, column: &str, value: &str) -> String {
    format!(r#"{{setCell: {{row: "{row}", column: "{column}", value: "{value}"}}}}"#)
}

#[test]
fn every_change_in_the_grid_reaches_the_master_leaves_the_source_alone_and_can_be_undone() {
    let entity = Entity::with(&[FRONT]);
    let before = entity.csv();
    assert_eq!(entity.dataset("$front", "workingRows(first: 2) { nodes { id } }"), "1-1; 1-2");
    edit(
        &entity,
        &[set("1-1", "Name", "Aspen"), r#"{deleteRow: "1-2"}"#.into(), set("1-3", "Id", "C3")].join(","),
    );
    edit(
        &entity,
        r#"{insertColumn: {name: "Remark"}}, {deleteColumn: "Due"}, {renameColumn: {column: "Name", name: "Tree"}}"#,
    );
    edit(
        &entity,
        &[r#"{insertRow: [{column: "Id", value: "A9"}]}"#.into(), set("1-4", "Remark", "ask")].join(","),
    );
    let inserted = entity.dataset("$front", r#"workingRows(search: "A9") { nodes { id } }"#);
    edit(&entity, &set(&inserted, "Amount", "1,250.5"));

    assert_eq!(
        entity.csv(),
        "Id,Name,Amount,Remark\nA1,Aspen,10.50,\nC3,Cedar,100.00,\nA4,Douglas fir,-2.00,ask\nA5,Elm,,\nA9,,1250.50,\n"
    );
    assert_eq!(
        entity.dataset("$front", "workingRows(edited: true) { columns nodes { number insertedBy { key } corrections { column original } } }"),
        "Id,Tree,Amount,Remark 1 - Name Ash; 2 - Id A3; 3 - Remark -; 5 A9 []"
    );
    assert_eq!(entity.server.download(&entity.dataset("$front", "downloadUrl")), FRONT.1.as_bytes());
    (0..4).for_each(|_| entity.undo());
    assert_eq!(
        (entity.csv(), entity.show("edits { totalCount } editRounds { totalCount }")),
        (before, "0 0".into())
    );
}

#[test]
fn lineage_says_who_edited_a_value_when_and_why() {
    let entity = Entity::with(&[FRONT, BACK]);
    edit(&entity, &set("1-5", "Name", "Wych elm"));
    assert_eq!(entity.show("conflictCount"), "0");
    let sources = r#"cell(attribute: "Name") { sources { value outcome correction { original edit { made { by note cycle } } } } }"#;
    assert_eq!(entity.record("A5", sources), "Wych elm WON Elm Ops Checked 1; Wych elm AGREED -");
    assert_eq!(entity.record("A5", "edits { kind attributes from to }"), "UPDATE_CELL Name Elm Wych elm");
    assert!(entity.show("editRounds { nodes { at } }").parse::<chrono::DateTime<chrono::Utc>>().is_ok());
    edit(&entity, &set("1-5", "Name", "Elm"));
    assert_eq!(entity.show("conflictCount edits { totalCount }"), "1 0", "the source's value drops the edit");
}

#[test]
fn a_change_that_would_break_the_recipe_is_refused_whole() {
    let entity = Entity::with(&[FRONT, BACK]);
    let refusal = |changes: &str| {
        entity.refusal(&format!(
            "editRows(dataset: $front, changes: [{}, {changes}])",
            set("1-1", "Name", "Aspen")
        ))
    };
    let breaking = [
        set("1-2", "Amount", "tbc"),
        set("1-2", "Id", "A3"),
        set("1-2", "Id", ""),
        r#"{deleteColumn: "Id"}"#.into(),
        r#"{insertRow: [{column: "Id", value: "A4"}]}"#.into(),
        r#"{insertColumn: {name: "Due"}}"#.into(),
    ];
    breaking.iter().for_each(|change| assert_eq!(refusal(change), "BAD_REQUEST", "{change}"));
    [set("1-9", "Name", "x"), set("1-1", "Nope", "x"), set("x", "Name", "x")]
        .iter()
        .for_each(|change| assert_eq!(refusal(change), "NOT_FOUND", "{change}"));
    entity.next_version("$front", FRONT.1);
    assert_eq!(refusal(&set("1-2", "Name", "Beech")), "VERSION_EXPIRED");
}

#[test]
fn a_stale_edit_waits_and_can_be_applied_pinned_or_dropped() {
    let entity = Entity::with(&[FRONT]);
    let with = |amount: &str| {
        entity.next_version("$front", &FRONT.1.replace("Birch,9", &format!("Birch,{amount}")));
        format!("{} {}", entity.record("A2", r#"value(attribute: "Amount")"#), entity.show(STATES))
    };
    edit(&entity, &set("1-2", "Amount", "90"));
    assert_eq!([with("9.0"), with("90"), with("8")], ["90.00 APPLIED", "90.00 ABSORBED", "8.00 STALE"]);
    assert_eq!(
        entity.show("editCounts { stale waiting } edits { nodes { reason } }"),
        "1 1 The source now has `8`"
    );
    entity.decide("STALE", "APPLY");
    assert_eq!([with("8"), with("7")], ["90.00 APPLIED", "7.00 STALE"]);
    entity.publish("pinEdits(dataset: $front, pinned: true)");
    assert_eq!(with("6"), "90.00 APPLIED");
    entity.publish("pinEdits(dataset: $front, pinned: false)");
    entity.decide("STALE", "PIN");
    assert_eq!(with("5"), "90.00 APPLIED");
    entity.decide("APPLIED", "DROP");
    assert_eq!(with("9"), "9.00 []");
}

#[test]
fn a_working_copy_corrected_differently_in_a_later_cycle_waits_with_its_history() {
    let entity = Entity::with(&[FRONT]);
    let copy = || {
        String::from_utf8(entity.server.download(&entity.dataset("$front", "workingRows { exportUrl }")))
            .unwrap()
    };
    entity.working_copy("$front", &copy().replace("Ash", "Aspen").replace("Elm", "Wych elm"));
    entity.working_copy("$front", &copy().replace("Aspen", "Alder"));
    assert_eq!(entity.show(STATES), "APPLIED; APPLIED", "a person may change their mind within a cycle");
    entity.next_version("$front", FRONT.1);
    entity.working_copy("$front", &copy().replace("Alder", "Acer"));
    assert_eq!(
        entity.show("edits { nodes { state history { to round { cycle } } } }"),
        "INCONSISTENT Aspen 1; Alder 1; Acer 2; APPLIED Wych elm 1; Wych elm 2"
    );
    assert_eq!(entity.values("Name", ""), "Ash,Birch,Cedar,Douglas fir,Wych elm");
    entity.decide("INCONSISTENT", "APPLY, step: 1");
    assert_eq!(entity.values("Name", ""), "Alder,Birch,Cedar,Douglas fir,Wych elm");
}

#[test]
fn a_working_copy_of_the_version_before_or_with_most_rows_missing_is_questioned() {
    let feed = |price: usize| table("Id,Name,Price", 40, |row| format!("K{row},Firm {row},{}", price + row));
    let entity = Entity::with(&[("prices.csv", feed(100))]);
    entity.next_version("$prices", &feed(200));
    let old_copy = feed(100).replace("Firm 7,", "Firm seven,");
    assert_mentions(&entity.try_copy("$prices", &old_copy, ""), &["NEEDS_REVIEW", "a copy of version 1"]);
    assert_eq!(entity.try_copy("$prices", &old_copy, "version: 1"), "SUCCEEDED");
    assert_eq!(entity.record("K7", "values"), "K7,Firm seven,207");

    let filtered = feed(200).lines().take(11).map(|line| format!("{line}\n")).collect::<String>();
    assert_mentions(
        &entity.try_copy("$prices", &filtered, "version: 2"),
        &["NEEDS_REVIEW", "would delete 30 of 40 rows"],
    );
    assert_mentions(&entity.try_copy("$prices", "Ticker,Size\nXYZ,1\n", ""), &["BAD_REQUEST"]);
}

#[test]
fn an_accepted_rule_corrects_the_next_batch_and_says_so() {
    let batch = |first: usize, city: &str| {
        table("Id,City", 12, |row| format!("K{},{}", first + row, if row % 3 == 0 { city } else { "Leeds" }))
    };
    let entity = Entity::with(&[("towns.csv", batch(0, "N.Y."))]);
    entity.working_copy("$towns", &batch(0, "New York"));
    assert_eq!(
        entity.show("rules { nodes { description state support counterExampleCount } }"),
        "In `City`, change `N.Y.` to `New York` OFFERED 4 0"
    );
    entity.publish(&format!(
        r#"decideRule(entity: $entity, rule: "{}", accept: true)"#,
        entity.show("rules { nodes { id } }")
    ));
    entity.next_version("$towns", &batch(50, "N.Y."));
    assert_eq!(
        entity.show(r#"editCounts { applied byRules } masterRecords(search: "New York") { totalCount }"#),
        "4 4 8"
    );
    assert_eq!(
        entity.record(
            "K50",
            r#"cell(attribute: "City") { sources { correction { original rule { state } } } }"#
        ),
        "N.Y. ACCEPTED"
    );
    entity.undo();
    assert_eq!(entity.record("K50", "values"), "K50,N.Y.");
}

#[test]
fn the_entitys_recipe_gives_its_master_on_the_command_line() {
    let entity = Entity::with(&[FRONT, BACK]);
    edit(
        &entity,
        &[&set("1-1", "Name", "Aspen"), r#"{insertColumn: {name: "Remark"}}"#, &set("1-2", "Remark", "ask")]
            .join(","),
    );
    let next = FRONT.1.replace("Name", "Tree").replace("-2,", "-3,");
    entity.next_version("$front", &next);
    entity.publish(&format!(
        r#"overrideValue(entity: $entity, record: "{}", attribute: "Owner", value: "Nobody")"#,
        entity.record("A3", "id")
    ));
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("next.csv", next.as_str()), BACK, ("recipe.json", &entity.show("recipe"))] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let output = converge()
        .args(["merge", "next.csv", "back.csv", "--recipe", "recipe.json", "--out", "out"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(fs::read_to_string(folder.path().join("out/master.csv")).unwrap(), entity.csv());
    assert_mentions(&entity.csv(), &["A1,Aspen", "ask", "Nobody", "-3.00"]);
}

#[test]
fn uploading_the_untouched_working_copy_changes_nothing() {
    let entity = Entity::with(&[(
        "codes.csv",
        "Id,Name,Zip,City\n1,Ash,01234,Ely\n2,Elm,02345,Bath\n3,Fig,99999,Hull\n",
    )]);
    let publish = |changes: &[String]| {
        entity.publish(&format!("editRows(dataset: $codes, changes: [{}])", changes.join(",")))
    };
    publish(&[
        set("1-1", "Id", "9"),
        set("1-1", "Name", "Yew"),
        set("1-1", "City", "Wells"),
        set("1-2", "Zip", "2345"),
    ]);
    publish(&[
        set("1-2", "City", "Ripon"),
        r#"{renameColumn: {column: "City", name: "Town"}}, {insertColumn: {name: "Note"}}"#.into(),
    ]);
    publish(&[set("1-3", "Note", "ask"), r#"{renameColumn: {column: "Note", name: "Memo"}}"#.into()]);
    let state = || (entity.csv(), entity.show("edits { nodes { state description } }"));
    let (before, copy) =
        (state(), entity.server.download(&entity.dataset("$codes", "workingRows { exportUrl }")));
    entity.working_copy("$codes", &String::from_utf8(copy).unwrap());
    assert_eq!(state(), before);
}

#[test]
fn a_working_copy_leaves_alone_the_edits_made_after_it_was_taken() {
    let entity = Entity::with(&[FRONT]);
    edit(&entity, &set("1-1", "Name", "Aspen"));
    edit(&entity, &set("1-2", "Name", "Beech"));
    entity.working_copy("$front", &FRONT.1.replace("Ash", "Aspen").replace("Cedar", "Cherry"));
    assert_eq!(entity.values("Name", ""), "Aspen,Beech,Cherry,Douglas fir,Elm");
    assert_mentions(
        &entity.show("editRounds { nodes { summary } }"),
        &["1 earlier edit that the copy lacks stayed"],
    );
}

#[test]
fn a_copy_of_an_old_version_is_questioned_however_little_the_feed_has_changed() {
    let (entity, next) = (Entity::with(&[FRONT]), FRONT.1.replace("100", "101"));
    (0..2).for_each(|_| entity.next_version("$front", &next));
    let copy = FRONT.1.replace("Ash", "Aspen").replace("Birch", "Beech");
    assert_mentions(&entity.try_copy("$front", &copy, ""), &["NEEDS_REVIEW", "a copy of version 1"]);
}

#[test]
fn a_corrected_copy_of_the_last_batch_keeps_the_earlier_batches() {
    let batch = |first: usize| table("Id,City", 3, |row| format!("K{0},Town {0}", first + row));
    let entity = Entity::with(&[("towns.csv", batch(0))]);
    entity.next_version("$towns", &batch(3));
    entity.working_copy("$towns", &batch(3).replace("Town 4", "Ely"));
    assert_eq!(entity.show("recordCount edits { nodes { kind to } }"), "6 UPDATE_CELL Ely");
}
