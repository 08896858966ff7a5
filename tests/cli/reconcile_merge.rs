//! Conversions and a reconciliation's rules in a merge.

use serde_json::json;

use crate::sandbox::{Sandbox, amount, feed, id, mapping, named, noise};

#[test]
fn a_serial_in_hex_is_the_same_as_its_decimal_twin() {
    let serial = |row: usize| 100_000_000 + noise(row, 1);
    let sandbox = Sandbox::pair(
        &feed("Id,Serial", 0..60, |row| format!("{},{}", id(row), serial(row))),
        &feed("Id,Unit", 10..70, |row| format!("{},{:X}", id(row), serial(row))),
    );
    let report = sandbox.merge("a.csv b.csv");
    assert_eq!(mapping(&report["datasets"][1], "Unit"), "SAME Serial");
    let master = sandbox.master();
    assert_eq!(master.lines(), (0..70).map(|row| format!("{},{}", id(row), serial(row))).collect::<Vec<_>>());
    sandbox.merge("a.csv b.csv --recipe out/recipe.json");
    assert_eq!(sandbox.master(), master);
}

#[test]
fn a_person_gives_a_mapping_a_map_of_values() {
    let sandbox = Sandbox::pair(
        &feed("Id,Side,Amount", 0..40, |row| {
            format!("{},{},{}", id(row), ["Buy", "Sell"][row % 2], amount(row, 1))
        }),
        &feed("Id,Way", 20..43, |row| {
            format!("{},{}", id(row), if row == 42 { "X" } else { ["K", "V"][row % 2] })
        }),
    );
    sandbox.merge("a.csv b.csv");
    sandbox.edit_recipe(|recipe| {
        let lookup = json!({"kind": "lookup", "values": {"K": "Buy", "V": "Sell"}});
        recipe["datasets"][1]["columns"][1]["mapping"] =
            json!({"kind": "SAME", "attributes": ["Side"], "conversions": [lookup]});
    });
    let report = sandbox.merge("a.csv b.csv --recipe edited.json");
    assert_eq!(
        named(&report["datasets"][1]["columns"], "Way")["mapping"]["conversions"][0]["kind"],
        "lookup"
    );
    assert_eq!(sandbox.master().column("Side")[39..], ["Sell", "Buy", "Sell", "X"]);
    assert_eq!(sandbox.table("out/conflicts.csv").rows.len(), 0);
}

#[test]
fn where_no_key_joins_a_reconciliations_rules_do_and_the_recipe_keeps_them() {
    let (sandbox, files) = Sandbox::sample("terminals");
    let report = sandbox.merge(&files);
    assert_eq!(
        (report["datasets"][1]["join"]["matchedRows"].as_u64(), sandbox.master().rows.len()),
        (Some(580), 600)
    );
    assert_eq!(mapping(&report["datasets"][1], "Terminal"), "SAME terminal_serial");
    let master = sandbox.master();
    sandbox.merge(&format!("{files} --recipe out/recipe.json"));
    assert_eq!(sandbox.master(), master);
}
