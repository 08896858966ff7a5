//! `converge reconcile` with rules that a person wrote.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions};

const RUN: &str = "reconcile a.csv b.csv --rules rules.json --out out";

pub fn on(column: &str, test: Value) -> Value {
    json!({"left": {"columns": [column]}, "right": {"columns": [column]}, "test": test})
}

pub fn equal(column: &str) -> Value {
    on(column, json!({"kind": "equal"}))
}

fn ruled(left: &str, right: &str, mut rules: Value) -> Sandbox {
    rules["formatVersion"] = json!(1);
    Sandbox::with(&[("a.csv", left), ("b.csv", right), ("rules.json", &rules.to_string())])
}

/// Each as its left row, its right row and its pass.
#[track_caller]
fn pairs(left: &str, right: &str, passes: Value) -> String {
    let sandbox = ruled(left, right, json!({ "passes": passes }));
    sandbox.json(RUN);
    sandbox.table("out/pairs.csv").lines().join(" ")
}

#[test]
fn each_pass_takes_only_the_rows_that_are_still_unmatched() {
    let within = |tolerance: &str| json!({"conditions": [on("Sum", json!({"kind": "within", "tolerance": tolerance}))]});
    assert_eq!(
        pairs(
            "Id,Sum\nA1,10.00\nA2,10.00\nA3,2000.00\nA4,7.00\n",
            "Id,Sum\nB9,1990.00\nB8,10.01\nA2,10.00\nB7,7.10\n",
            json!([{"conditions": [equal("Id")]}, within("0.01"), within("0.5%")])
        ),
        "1,2,2 2,3,1 3,1,3"
    );
}

#[test]
fn the_closest_pair_comes_first_and_a_tie_is_reported() {
    let times = |seconds: &[u32]| {
        crate::sandbox::feed("Unit,At", seconds, |second| format!("U1,2025-03-13 10:00:{second:02}"))
    };
    let rules = json!({"passes": [{"conditions": [equal("Unit"), on("At", json!({"kind": "window", "seconds": 5}))]}]});
    let sandbox = ruled(&times(&[10, 13, 40]), &times(&[12, 38, 42]), rules);
    let report = sandbox.json(RUN);
    assert_eq!((&report["pairs"], &report["ties"]), (&json!(2), &json!(1)));
    assert_eq!(sandbox.table("out/pairs.csv").rows[0][..2], ["2", "1"]);
    assert_eq!(sandbox.table("out/review.csv").column("leftRow"), ["3"]);
    assert_eq!(sandbox.table("out/only-left.csv").column("nearestRightRow"), ["1"]);
}

#[test]
fn a_time_in_the_hour_that_repeats_pairs_with_either_instant() {
    let condition = json!({
        "left": {"columns": ["At"], "conversions": [{"kind": "epoch", "unit": "SECONDS"}]},
        "right": {"columns": ["At"], "conversions": [{"kind": "zone", "name": "Europe/London"}]},
        "test": {"kind": "window", "seconds": 0},
    });
    assert_eq!(
        pairs(
            "At\n1761438600\n1761442800\n1761445800\n",
            "At\n2025-10-26 02:30:00\n2025-10-26 01:40:00\n2025-10-26 01:30:00\n",
            json!([{ "conditions": [condition] }])
        ),
        "1,3,1 2,2,1 3,1,1"
    );
}

#[test]
fn several_payments_add_up_to_one_invoice_and_a_reference_row_serves_many() {
    let (invoices, payments) =
        ("Firm,Sum\nAsh,100.00\nElm,50.00\n", "Firm,Sum\nAsh,60.00\nElm,45.00\nAsh,17.00\nAsh,40.00\n");
    let pass = |conditions: Value| json!([{"pairing": "ONE_TO_MANY", "conditions": conditions}]);
    assert_eq!(
        pairs(invoices, payments, pass(json!([equal("Firm"), on("Sum", json!({"kind": "sum"}))]))),
        "1,1,1 1,4,1"
    );
    assert_eq!(pairs(invoices, payments, pass(json!([equal("Firm")]))), "1,1,1 1,3,1 1,4,1 2,2,1");
}

#[test]
fn similar_text_is_a_condition() {
    let conditions = json!([equal("City"), on("Name", json!({"kind": "similar", "least": 0.8}))]);
    assert_eq!(
        pairs(
            "City,Name\nYork,Mosskite Bank\nYork,Amberloom\n",
            "City,Name\nYork,Cobalt Wharf\nYork,Moskite Bank\nBath,Amberloom\n",
            json!([{ "conditions": conditions }])
        ),
        "1,2,1"
    );
}

#[test]
fn every_conversion_gives_what_it_says_and_they_chain() {
    let cases = [
        ("1741860000123", json!([{"kind": "epoch", "unit": "MILLISECONDS"}, {"kind": "day"}]), "2025-03-13"),
        ("45729.5", json!([{"kind": "epoch", "unit": "EXCEL_DAYS"}]), "2025-03-13 12:00:00"),
        (
            "2025-07-01 00:30:00",
            json!([{"kind": "zone", "name": "Europe/Paris"}, {"kind": "day"}]),
            "2025-06-30",
        ),
        ("03/04/2025", json!([{"kind": "date", "order": "MONTH_FIRST"}]), "2025-03-04"),
        ("0x00ff", json!([{"kind": "fromBase", "base": 16}]), "255"),
        ("1295", json!([{"kind": "toBase", "base": 36}, {"kind": "pad", "width": 4, "with": "X"}]), "XXZZ"),
        ("1280265796", json!([{"kind": "unpack"}, {"kind": "lower"}]), "lond"),
        ("dnol", json!([{"kind": "upper"}, {"kind": "pack", "reversed": true}]), "1280265796"),
        ("-1234", json!([{"kind": "scale", "by": "0.01"}, {"kind": "unsigned"}]), "12.34"),
        (
            "INV-XX7/A",
            json!([{"kind": "strip", "prefix": "INV-", "suffix": "/A"}, {"kind": "trim", "characters": "X"}]),
            "7",
        ),
        (
            "AB-CD-EF",
            json!([{"kind": "split", "separator": "-", "part": -1}, {"kind": "wrap", "prefix": "Q"}]),
            "QEF",
        ),
        ("GB12 3456x", json!([{"kind": "digits"}, {"kind": "substring", "start": 2, "length": 3}]), "234"),
        ("LHR", json!([{"kind": "lookup", "values": {"LHR": "EGLL"}}]), "EGLL"),
    ];
    for (from, conversions, to) in cases {
        let mut condition = equal("Value");
        condition["left"]["conversions"] = conversions;
        let [left, right] = [from, to].map(|value| format!("Value,Note\n{value},first\n"));
        assert_eq!(pairs(&left, &right, json!([{ "conditions": [condition] }])), "1,1,1", "{from}");
    }
}

#[test]
fn columns_are_joined_and_a_lookup_table_is_read_from_a_file() {
    let table = json!({"kind": "lookup", "table": {"file": "codes.csv", "from": "IATA", "to": "ICAO"}});
    let conditions = json!([
        {"left": {"columns": ["Carrier", "Number"], "separator": "-"}, "right": {"columns": ["Flight"]}},
        {"left": {"columns": ["From"], "conversions": [table]}, "right": {"columns": ["Origin"]}},
    ]);
    let sandbox = ruled(
        "Carrier,Number,From\nBA,117,LHR\nBA,117,JFK\n",
        "Flight,Origin\nBA-117,KJFK\nBA-117,EGLL\n",
        json!({"passes": [{ "conditions": conditions }]}),
    );
    sandbox.assert_refused(RUN, &["codes.csv"]);
    sandbox.write("codes.csv", "IATA,ICAO\nLHR,EGLL\nJFK,KJFK\nLHR,EGKK\n");
    sandbox.assert_refused(RUN, &["LHR", "EGLL", "EGKK"]);
    sandbox.write("codes.csv", "IATA;ICAO\nLHR;EGLL\nJFK;KJFK\n");
    sandbox.json(RUN);
    assert_eq!(sandbox.table("out/pairs.csv").lines(), ["1,2,1", "2,1,1"]);
}

#[test]
fn a_break_names_its_field_and_the_exit_status_says_whether_all_agrees() {
    let rules = json!({"passes": [{"conditions": [equal("Id")]}], "fields": [equal("Sum"), equal("Note")]});
    let sandbox =
        ruled("Id,Sum,Note\nA1,5.00,x\nA2,6.00,=1+1\n", "Id,Sum,Note\nA2,6.5,=1+1\nA1,5,x\n", rules);
    assert_eq!(sandbox.run(RUN).status, 1);
    assert_eq!(sandbox.table("out/breaks.csv").column("differs"), ["Sum"]);
    sandbox.write("b.csv", "Id,Sum,Note\nA2,6,=1+1\nA1,5,x\n");
    assert_eq!(sandbox.run(&format!("{RUN} --matched --format xlsx")).status, 0);
    assert_mentions(format!("{:?}", sandbox.contents().keys()), &[".xlsx"]);
}

#[test]
fn bad_rules_are_refused_with_their_cause() {
    let converted = |conversion: Value| json!({"left": {"columns": ["Id"], "conversions": [conversion]}, "right": {"columns": ["Id"]}});
    let cases = [
        (equal("Missing"), "Missing"),
        (on("Id", json!({"kind": "close"})), "close"),
        (on("Id", json!({"kind": "similar", "least": 7})), "pass 1"),
        (on("Sum", json!({"kind": "sum"})), "pass 1"),
        (on("Sum", json!({"kind": "within", "tolerance": "lots"})), "lots"),
        (on("Id", json!({"kind": "window", "seconds": 5})), "Id"),
        (converted(json!({"kind": "zone", "name": "Europe/Londn"})), "Europe/Londn"),
        (converted(json!({"kind": "toBase", "base": 99})), "between 2 and 36"),
        (converted(json!({"kind": "pad", "width": 4_000_000_000u64})), "pass 1"),
    ];
    for (condition, cause) in cases {
        let file = "Id,Sum\nA1,5.00\n";
        ruled(file, file, json!({"passes": [{ "conditions": [condition] }]})).assert_refused(RUN, &[cause]);
    }
}
