//! A person edits `recipe.json` and runs it again, on the same files or on next month's.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, amount, assert_mentions, book, feed, id, join, mapping, named, noise, trades};

const RERUN: &str = "merge a.csv b.csv --recipe edited.json --out again";

fn risk(rows: std::ops::Range<usize>) -> String {
    feed("Ref,Gross,Delta,Tag", rows, |row| {
        let gross = if row == 5 { "0.01".to_owned() } else { amount(row, 1) };
        format!("{},{gross},{},{}/{}", id(row), amount(row, 2), book(row), id(row))
    })
}

fn edited(edit: impl FnOnce(&mut Value)) -> Sandbox {
    let sandbox = Sandbox::pair(&trades(0..60), &risk(0..62));
    sandbox.merge("a.csv b.csv");
    sandbox.edit_recipe(edit);
    sandbox
}

fn rerun(edit: impl FnOnce(&mut Value)) -> (Sandbox, Value) {
    let sandbox = edited(edit);
    let report = sandbox.merge("a.csv b.csv --recipe edited.json");
    (sandbox, report)
}

fn column<'a>(recipe: &'a mut Value, id: &str) -> &'a mut Value {
    let datasets = recipe["datasets"].as_array_mut().unwrap().iter_mut();
    datasets
        .flat_map(|dataset| dataset["columns"].as_array_mut().unwrap())
        .find(|column| column["id"] == id)
        .unwrap()
}

fn remap(id: &str, mapping: Value) -> (Sandbox, Value) {
    rerun(|recipe| column(recipe, id)["mapping"] = mapping)
}

#[test]
fn another_key_is_taken_if_it_holds() {
    let (_, report) = rerun(|recipe| recipe["datasets"][0]["key"] = json!(["Book", "Amount"]));
    assert_eq!(report["grain"], "One record per `Book` + `Amount`");
    edited(|recipe| recipe["datasets"][0]["key"] = json!(["Book"]))
        .assert_refused(RERUN, &["a.csv", "Book", "repeatedKeys"]);
}

#[test]
fn another_join_links_the_rows_again() {
    let (_, report) = rerun(|recipe| {
        recipe["datasets"][1]["join"] = json!({"columns": ["Gross"], "attributes": ["Amount"]})
    });
    assert_eq!(join(&report["datasets"][1]), "Gross to Amount, ONE_TO_ONE, 59 rows");
    assert_eq!(rerun(|recipe| recipe["datasets"][1]["join"] = Value::Null).1["records"], 122);
}

#[test]
fn another_type_is_taken_if_every_cell_fits() {
    let sandbox = Sandbox::with(&[("a.csv", "Id,Serial,Units\nA1,20240131,007\nA2,20240201,012\n")]);
    sandbox.merge("a.csv");
    assert_eq!(sandbox.master().lines()[0], "A1,2024-01-31,007");
    sandbox.edit_recipe(|recipe| {
        column(recipe, "Serial")["type"] = json!("STRING");
        column(recipe, "Units")["type"] = json!("NUMERIC");
    });
    sandbox.merge("a.csv --recipe edited.json");
    assert_eq!(sandbox.master().lines(), ["A1,20240131,7", "A2,20240201,12"]);
    edited(|recipe| column(recipe, "Book")["type"] = json!("DATE"))
        .assert_refused(RERUN, &["a.csv", "Book", "not a date"]);
}

#[test]
fn a_renamed_attribute_keeps_its_joins_and_mappings() {
    let (sandbox, report) = rerun(|recipe| {
        recipe["attributes"][0]["name"] = json!("Deal");
        recipe["attributes"][2]["name"] = json!("Notional");
    });
    assert_eq!(join(&report["datasets"][1]), "Ref to Deal, ONE_TO_ONE, 60 rows");
    assert_eq!(sandbox.master().names[..3], ["Deal", "Book", "Notional"]);
    assert_eq!(sandbox.table("out/conflicts.csv").column("attribute"), ["Notional"]);
}

#[test]
fn same_becomes_new_by_changing_the_kind_alone() {
    let (sandbox, report) = rerun(|recipe| column(recipe, "Gross")["mapping"]["kind"] = json!("NEW"));
    assert_eq!(report["conflicts"], 0);
    assert_eq!(sandbox.master().column("Gross"), sandbox.table("b.csv").column("Gross"));
}

#[test]
fn a_forced_same_is_followed_with_a_warning() {
    let (sandbox, report) = remap("Delta", json!({"kind": "SAME", "attributes": ["Amount"]}));
    assert!(!sandbox.master().names.contains(&"Delta".to_owned()));
    assert_eq!(report["conflicts"], 63);
    assert_mentions(&report["datasets"][1]["warnings"], &["`Delta` is SAME"]);
}

#[test]
fn a_forced_composite_splits_at_the_given_separator() {
    let (sandbox, report) =
        remap("Tag", json!({"kind": "COMPOSITE", "attributes": ["Book", "TradeId"], "separators": "/"}));
    assert_eq!(report["conflicts"], 1);
    assert_eq!(sandbox.master().column("Book"), (0..62).map(book).collect_vec());
}

#[test]
fn a_forced_determined_column_keeps_its_own_values() {
    let (sandbox, report) = remap("Delta", json!({"kind": "DETERMINED", "attributes": ["Book"]}));
    assert_eq!(mapping(&report["datasets"][1], "Delta"), "DETERMINED Book");
    assert_mentions(&report["datasets"][1]["warnings"], &["`Delta` is DETERMINED"]);
    let derived = report["attributes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|attribute| attribute["determinedBy"] == "Book")
        .unwrap();
    assert_eq!(
        sandbox.master().column(derived["name"].as_str().unwrap()),
        sandbox.table("b.csv").column("Delta")
    );
}

#[test]
fn a_skipped_column_is_left_out_and_the_next_source_takes_over() {
    assert!(!remap("Delta", json!({"kind": "SKIP"})).0.master().names.contains(&"Delta".to_owned()));
    let (sandbox, report) = remap("Amount", json!({"kind": "SKIP"}));
    assert_eq!(report["conflicts"], 0);
    assert_eq!(sandbox.master().column("Amount"), sandbox.table("b.csv").column("Gross"));
}

#[test]
fn the_offered_coarser_key_groups_rows_into_records() {
    let lines = feed("LineId,OrderId,Client,Paid", 0..90, |row| {
        format!("LN{},{},CL{},{}", 5000 + row * 3, id(row / 3), noise(row / 3, 1) % 9, amount(row, 2))
    });
    let sandbox = Sandbox::with(&[("a.csv", &lines)]);
    assert_eq!(sandbox.merge("a.csv")["coarserKey"], "OrderId");
    sandbox.edit_recipe(|recipe| {
        recipe["datasets"][0]["key"] = json!(["OrderId"]);
        recipe["datasets"][0]["shape"] = json!("MANY_TO_ONE");
    });
    assert_eq!(sandbox.merge("a.csv --recipe edited.json")["records"], 30);
    assert_eq!(sandbox.master().names, ["OrderId", "Client"]);
    assert_eq!(sandbox.table("out/details-a.csv").column("Paid"), sandbox.table("a.csv").column("Paid"));
}

#[test]
fn next_months_files_follow_the_recipe_under_other_names() {
    let sandbox = edited(|recipe| recipe["attributes"][2]["name"] = json!("Notional"));
    sandbox.write("front-april.csv", trades(100..103));
    sandbox.write("risk-april.csv", risk(101..104));
    let report = sandbox.merge("front-april.csv risk-april.csv --recipe edited.json");
    assert_eq!(join(&report["datasets"][1]), "Ref to TradeId, ONE_TO_ONE, 2 rows");
    assert_eq!(sandbox.master().column("Notional"), (100..104).map(|row| amount(row, 1)).collect_vec());
}

#[test]
fn files_and_columns_are_found_by_name_in_any_order() {
    let sandbox = edited(|_| {});
    let before = sandbox.master();
    sandbox.write("b.csv", risk(0..62).lines().map(|line| line.rsplit(',').join(",")).join("\n"));
    sandbox.merge("b.csv a.csv --recipe edited.json");
    assert_eq!(sandbox.master(), before);
}

#[test]
fn a_column_that_the_recipe_lacks_is_added_with_a_warning() {
    let sandbox = edited(|_| {});
    sandbox.write("b.csv", risk(0..62).replace('\n', ",Open\n").replacen("Open", "Status", 1));
    let report = sandbox.merge("a.csv b.csv --recipe edited.json");
    assert_mentions(&report["datasets"][1]["warnings"], &["`Status` is not in the recipe"]);
    assert_eq!(named(&report["attributes"], "Status")["filled"], 62);
}

#[test]
fn a_missing_column_or_file_is_refused() {
    let sandbox = edited(|_| {});
    sandbox.assert_refused("merge a.csv --recipe edited.json --out again", &["b.csv", "no file"]);
    sandbox.write("b.csv", risk(0..62).replacen("Delta", "Gamma", 1));
    sandbox.assert_refused(RERUN, &["b.csv", "no column `Delta`"]);
}

#[test]
fn a_malformed_recipe_is_refused_with_its_fault() {
    let sandbox = edited(|_| {});
    let faults = [
        ("/formatVersion", json!(99), "format version 99"),
        ("/priority", json!(["nobody"]), "`nobody`"),
        ("/settings/samePercent", json!(150), "same-percent"),
        ("/attributes/1/name", json!("Amount"), "`Amount` twice"),
        ("/attributes/1/survivorship", json!({"ORDER": ["nobody"]}), "`nobody`"),
        ("/datasets/1/name", json!("a"), "`a` twice"),
        ("/datasets/1/key", json!(["Nothing"]), "`Nothing`"),
        ("/datasets/1/join/attributes", json!(["Nothing"]), "`Nothing`"),
        ("/datasets/1/join/columns", json!([]), "its join needs"),
        ("/datasets/1/columns/1/type", json!("MONEY"), "MONEY"),
        ("/datasets/1/columns/1/mapping", json!({"kind": "SAME"}), "needs one id"),
        ("/datasets/1/columns/1/mapping", json!({"kind": "SAME", "attributes": ["Nothing"]}), "`Nothing`"),
        ("/datasets/1/columns/1/mapping", json!({"kind": "NEW", "intoo": "X"}), "intoo"),
    ];
    for (place, value, cause) in faults {
        sandbox.edit_recipe(|recipe| *recipe.pointer_mut(place).unwrap() = value);
        sandbox.assert_refused(RERUN, &[cause]);
    }
    sandbox.write("edited.json", "{\n\"formatVersion\": 1,,");
    sandbox.assert_refused(RERUN, &["edited.json", "line 2"]);
}

/// Its columns are known by position alone, so one more can move all the others.
#[test]
fn a_headerless_file_with_another_width_is_refused() {
    let ledger = |extra: &str| (0..30).map(|row| format!("{},{extra}{}\n", id(row), amount(row, 1))).join("");
    let sandbox = Sandbox::pair(&ledger(""), &ledger("7,"));
    sandbox.merge("a.csv");
    sandbox.assert_refused("merge b.csv --recipe out/recipe.json --out again", &["b.csv"]);
}

#[test]
fn a_recipe_and_edits_of_format_1_still_apply() {
    let (sandbox, files) = Sandbox::sample("trades");
    for name in ["recipe.json", "edits.json"] {
        sandbox.write(
            name,
            std::fs::read(crate::sandbox::project().join("tests/formats/1").join(name)).unwrap(),
        );
    }
    let report = sandbox.merge(&format!("{files} --recipe recipe.json --edits edits.json"));
    assert_eq!([&report["records"], &report["conflicts"], &report["edits"]["applied"]], [208, 7, 15]);
}
