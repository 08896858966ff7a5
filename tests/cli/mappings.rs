//! What each kind of mapping does to the master, and what must not be mapped.

use itertools::Itertools;

use crate::sandbox::{Sandbox, amount, book, feed, id, mapping, noise, trades};

fn region(row: usize) -> &'static str {
    match &book(row)[..3] {
        "LDN" => "Europe",
        "NYC" => "Americas",
        _ => "Asia",
    }
}

fn beside_trades(header: &str, cell: impl Fn(usize) -> String) -> Sandbox {
    Sandbox::pair(&trades(0..100), &feed(header, 0..100, |row| format!("{},{}", id(row), cell(row))))
}

#[test]
fn same_needs_95_percent_under_another_name_and_half_under_its_own() {
    for (name, differing, expected) in [
        ("Gross", 5, "SAME Amount"),
        ("Gross", 6, "NEW Gross"),
        ("Amount", 50, "SAME Amount"),
        ("Amount", 51, "NEW Amount (b)"),
    ] {
        let sandbox =
            beside_trades(&format!("Ref,{name}"), |row| amount(row, if row < differing { 2 } else { 1 }));
        let report = sandbox.merge("a.csv b.csv");
        assert_eq!(mapping(&report["datasets"][1], name), expected);
        assert_eq!(report["conflicts"], if expected.starts_with("SAME") { differing } else { 0 });
    }
}

#[test]
fn two_flags_that_are_nearly_always_off_are_not_one_column() {
    let flags = |header, on: usize| {
        feed(header, 0..200, |row| format!("{},{}", id(row), if row % 50 == on { "Y" } else { "N" }))
    };
    let report = Sandbox::pair(&flags("TradeId,Amended", 1), &flags("Ref,Disputed", 2)).merge("a.csv b.csv");
    assert_eq!(mapping(&report["datasets"][1], "Disputed"), "NEW Disputed");
}

#[test]
fn the_sections_of_a_composite_column_fill_gaps_and_new_records() {
    let side = |row| ["BUY", "SELL"][noise(row, 2) % 2];
    let sandbox = Sandbox::pair(
        &feed("TradeId,Book,Side", 0..60, |row| {
            format!("{},{},{}", id(row), if row == 3 { "" } else { book(row) }, side(row))
        }),
        &feed("Ref,RiskKey", 0..62, |row| format!("{},{}_{}", id(row), book(row), side(row))),
    );
    assert_eq!(mapping(&sandbox.merge("a.csv b.csv")["datasets"][1], "RiskKey"), "COMPOSITE Book+Side");
    assert_eq!(
        sandbox.master().lines(),
        (0..62).map(|row| format!("{},{},{}", id(row), book(row), side(row))).collect_vec()
    );
}

#[test]
fn a_determined_column_is_kept_apart_and_its_lookup_fills_nothing() {
    let sandbox = Sandbox::pair(
        &trades(0..100),
        &feed("Ref,Region", 1..100, |row| format!("{},{}", id(row), region(row))),
    );
    assert_eq!(mapping(&sandbox.merge("a.csv b.csv")["datasets"][1], "Region"), "DETERMINED Book");
    assert_eq!(sandbox.master().column("Book"), (0..100).map(book).collect_vec());
    assert_eq!(sandbox.master().column("Region"), [""].into_iter().chain((1..100).map(region)).collect_vec());
    let lookup = (1..100).map(|row| format!("{},{}", book(row), region(row))).unique().collect_vec();
    assert_eq!(sandbox.table("out/lookup-region.csv").lines(), lookup);
}

#[test]
fn hiding_derived_attributes_keeps_their_lookups() {
    let sandbox = beside_trades("Ref,Region", |row| region(row).to_owned());
    sandbox.merge("a.csv b.csv --hide-derived");
    assert_eq!(sandbox.master(), sandbox.table("a.csv"));
    assert_eq!(sandbox.table("out/lookup-region.csv").rows.len(), 6);
}

#[test]
fn constant_and_unrelated_columns_are_not_determined() {
    let sandbox =
        beside_trades("Ref,Source,Side", |row| format!("RISK,{}", ["BUY", "SELL"][noise(row, 2) % 2]));
    let dataset = &sandbox.merge("a.csv b.csv")["datasets"][1];
    assert_eq!(["Source", "Side"].map(|column| mapping(dataset, column)), ["NEW Source", "NEW Side"]);
}

#[test]
fn headerless_columns_are_named_after_their_matches() {
    let sandbox = beside_trades("", |row| {
        format!("{},{},2024-03-{:02}", amount(row, 1), region(row), 1 + noise(row, 2) % 28)
    });
    let report = sandbox.merge("a.csv b.csv");
    let names = report["datasets"][1]["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|column| &column["name"])
        .collect_vec();
    assert_eq!(names, ["TradeId", "Amount", "By Book", "Date 1"]);
}

#[test]
fn lineage_and_conflicts_say_where_each_value_came_from() {
    let gross = feed("Ref,Gross", 1..43, |row| {
        format!("{},{}", id(row), if row == 5 { "0.01".to_owned() } else { amount(row, 1) })
    });
    let sandbox = Sandbox::pair(&trades(0..40), &gross);
    sandbox.merge("a.csv b.csv");
    assert_eq!(
        sandbox.table("out/lineage.csv").lines(),
        [
            "TradeId,a,TradeId,NEW,40,0",
            "TradeId,b,Ref,SAME,3,0",
            "Book,a,Book,NEW,40,0",
            "Amount,a,Amount,NEW,40,0",
            "Amount,b,Gross,SAME,3,1"
        ]
    );
    assert_eq!(
        sandbox.table("out/conflicts.csv").lines(),
        [format!("6,{},Amount,{},a,0.01,b,Gross,5", id(5), amount(5, 1))]
    );
}

#[test]
fn a_copy_whose_dates_became_a_spreadsheets_day_numbers_has_the_same_dates() {
    let file = |day: &dyn Fn(usize) -> String| {
        feed("TradeId,Dealt,Amount", 0..60, |row| format!("{},{},{}", id(row), day(row % 28), amount(row, 1)))
    };
    let iso = file(&|day| format!("2025-03-{:02}", day + 1));
    let sandbox = Sandbox::pair(&iso, &file(&|day| (45_717 + day).to_string()));
    sandbox.write("c.csv", &iso);
    for files in ["a.csv b.csv", "a.csv b.csv c.csv"] {
        assert_eq!(sandbox.json(&format!("merge {files} --out out"))["conflicts"], 0, "{files}");
        assert_eq!(sandbox.read("out/master.csv").lines().collect_vec(), iso.lines().collect_vec());
    }
}
