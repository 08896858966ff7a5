//! What people decide about a reconciliation, and how that carries on to the next versions.

use serde_json::{Value, json};

use crate::reconcile_rules::equal;
use crate::sandbox::{Sandbox, amount, feed, id};

const RUN: &str = "reconcile a.csv b.csv --rules rules.json --out out --decisions kept.json";

/// The fourth trade has another amount, which ends in the given cents.
fn theirs(rows: impl Iterator<Item = usize>, cents: u32) -> String {
    feed("TradeId,Amount", rows, |row| match row {
        3 => format!("{},1.{cents}", id(row)),
        _ => format!("{},{}", id(row), amount(row, 1)),
    })
}

fn sandbox() -> Sandbox {
    let rules = json!({"formatVersion": 1, "passes": [{"conditions": [equal("TradeId")]}], "fields": [equal("Amount")]});
    let ours = feed("TradeId,Amount", 0..20, |row| format!("{},{}", id(row), amount(row, 1)));
    Sandbox::with(&[("a.csv", &ours), ("b.csv", &theirs(1..22, 50)), ("rules.json", &rules.to_string())])
}

fn counts(report: &Value) -> [u64; 5] {
    ["pairs", "byHand", "onlyLeft", "onlyRight", "orphaned"].map(|it| report[it].as_u64().unwrap())
}

#[test]
fn pairs_that_are_made_and_undone_by_hand_follow_their_rows_into_later_versions() {
    let sandbox = sandbox();
    assert_eq!(counts(&sandbox.json(RUN)), [19, 0, 1, 2, 0]);
    assert_eq!(counts(&sandbox.json(&format!("{RUN} --pair 1:20,21 --unpair 6:5"))), [20, 2, 1, 1, 0]);

    sandbox.write("b.csv", theirs((1..21).rev(), 50));
    assert_eq!(counts(&sandbox.json(RUN)), [19, 1, 1, 1, 1]);
    assert_eq!(sandbox.table("out/only-left.csv").column("left.TradeId"), [id(5)]);
    assert_eq!(sandbox.table("out/pairs.csv").rows[0][..2], ["1", "1"]);

    sandbox.write("b.csv", theirs(1..22, 50));
    assert_eq!(counts(&sandbox.json(&format!("{RUN} --forget 6:5"))), [21, 2, 0, 0, 0]);
}

#[test]
fn a_break_keeps_its_note_and_its_age_and_opens_again_when_it_changes() {
    let sandbox = sandbox();
    sandbox.json(&format!("{RUN} --status 4:3=explained --note 4:3=Fee --note 1:=Chased --by Ops"));
    let today = chrono::Utc::now().date_naive();
    let earlier = (today - chrono::Days::new(9)).to_string();
    sandbox.write("kept.json", sandbox.read("kept.json").replace(&today.to_string(), &earlier));
    let state = |list: &str| {
        sandbox.json(RUN);
        let table = sandbox.table(&format!("out/{list}.csv"));
        ["status", "note", "age"].map(|name| table.column(name).join("+")).join(" ")
    };
    sandbox.write("b.csv", theirs((1..22).rev(), 50));
    assert_eq!([state("breaks"), state("only-left")], ["EXPLAINED Fee 9", "OPEN Chased 9"]);
    sandbox.write("b.csv", theirs(1..22, 75));
    assert_eq!(state("breaks"), "OPEN Fee 9");
}

#[test]
fn a_wrong_decision_is_refused_and_changes_nothing() {
    let sandbox = sandbox();
    sandbox.json(&format!("{RUN} --pair 1:20"));
    for (flags, cause) in [
        ("--pair 1:99", "rows that the files have"),
        ("--pair 1,2:3,4", "a row of each side"),
        ("--note 2:9=Lost", "a pair, or an unmatched row"),
        ("--status 4:3=done", "open, investigating or explained"),
    ] {
        sandbox.assert_refused(&format!("{RUN} {flags}"), &[cause]);
    }
    sandbox.write("kept.json", "{");
    sandbox.assert_refused(RUN, &["kept.json"]);
}
