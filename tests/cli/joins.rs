//! How rows find their records, and what each shape does with them.

use itertools::Itertools;
use serde_json::Value;

use crate::sandbox::{Sandbox, amount, assert_mentions, book, feed, id, join, mapping, noise, trades};

fn merged(a: &str, b: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::pair(a, b);
    let dataset = sandbox.merge("a.csv b.csv")["datasets"][1].take();
    (sandbox, dataset)
}

fn client(number: usize) -> String {
    format!("CL{}X", 3000 + number * 71)
}

fn trades_of_ten_clients() -> String {
    feed("TradeId,ClientCode", 0..60, |row| format!("{},{}", id(row), client(row % 10)))
}

#[test]
fn one_to_one_fills_records_and_makes_new_ones_of_the_rest() {
    let (sandbox, dataset) = merged(
        &trades(0..40),
        &feed("Ref,Delta", (10..45).rev(), |row| format!("{},{}", id(row), amount(row, 2))),
    );
    assert_eq!(join(&dataset), "Ref to TradeId, ONE_TO_ONE, 30 rows");
    let (master, rows) = (sandbox.master(), (0..40).chain((40..45).rev()).collect_vec());
    assert_eq!(master.column("TradeId"), rows.iter().map(|&row| id(row)).collect_vec());
    let delta = |&row: &usize| if row < 10 { String::new() } else { amount(row, 2) };
    assert_eq!(master.column("Delta"), rows.iter().map(delta).collect_vec());
}

#[test]
fn reference_data_enriches_each_record_and_its_unused_rows_are_details() {
    let limits = feed("ClientCode,Limit", 0..12, |row| format!("{},{}", client(row), amount(row, 2)));
    let (sandbox, dataset) = merged(&trades_of_ten_clients(), &limits);
    assert_eq!(join(&dataset), "ClientCode to ClientCode, ONE_TO_MANY, 10 rows");
    assert_eq!(sandbox.master().column("Limit"), (0..60).map(|row| amount(row % 10, 2)).collect_vec());
    let unused = [10, 11].map(|row| format!(",{},{},{}", row + 1, client(row), amount(row, 2)));
    assert_eq!(sandbox.table("out/details-b.csv").lines(), unused);
}

#[test]
fn many_rows_give_their_record_what_is_constant_and_stay_as_details() {
    let legs = feed("LegId,TradeId,Agent,Paid,Note", 0..96, |leg| {
        let note = if leg == 4 { "" } else { "checked" };
        format!("LEG{},{},AG{},{},{note}", 7000 + leg * 3, id(leg / 3), noise(leg / 3, 2), amount(leg, 3))
    });
    let (sandbox, dataset) = merged(&trades(0..30), &legs);
    assert_eq!(join(&dataset), "TradeId to TradeId, MANY_TO_ONE, 90 rows");
    // `Note` is left out because an empty cell counts as a value.
    assert_eq!(sandbox.master().names, ["TradeId", "Book", "Amount", "Agent"]);
    assert_eq!(sandbox.master().column("TradeId"), (0..32).map(id).collect_vec());
    let details = sandbox.table("out/details-b.csv");
    assert_eq!(details.column("record"), (0..96).map(|leg| (leg / 3 + 1).to_string()).collect_vec());
    assert_eq!(details.column("Paid"), sandbox.table("b.csv").column("Paid"));
}

#[test]
fn many_to_many_keeps_details_and_fills_nothing() {
    let contacts = feed("ClientCode,Mailbox", 0..30, |row| {
        format!("{},desk{}@example.com", client(row / 3), noise(row, 2))
    });
    let (sandbox, dataset) = merged(&trades_of_ten_clients(), &contacts);
    assert_eq!(join(&dataset), "ClientCode to ClientCode, MANY_TO_MANY, 30 rows");
    assert_eq!(sandbox.master(), sandbox.table("a.csv"));
    assert_eq!(
        sandbox.table("out/details-b.csv").column("Mailbox"),
        sandbox.table("b.csv").column("Mailbox")
    );
}

fn positions(header: &str, separator: &str, salt: u64) -> String {
    let venue = |row: usize| ["XLON", "XNYS", "XPAR", "XTKS", "XSWX"][row % 5];
    feed(header, 0..60, |row| {
        format!("{}{separator}{},{}", venue(row), 7000 + row / 5 * 13, amount(row, salt))
    })
}

#[test]
fn a_composite_key_joins_under_other_names() {
    let (sandbox, dataset) =
        merged(&positions("Venue,Ticket,Amount", ",", 1), &positions("Market,Deal,Fee", ",", 2));
    assert_eq!(join(&dataset), "Market+Deal to Venue+Ticket, ONE_TO_ONE, 60 rows");
    assert_eq!(sandbox.master().column("Fee"), sandbox.table("b.csv").column("Fee"));
}

#[test]
fn a_key_that_either_side_splits_joins_with_or_without_a_separator() {
    for separator in ["-", "/", ""] {
        let (split, whole) = (positions("Venue,Ticket,Amount", ",", 1), positions("Ref,Fee", separator, 2));
        assert_eq!(
            join(&merged(&split, &whole).1),
            "Ref to Venue+Ticket, ONE_TO_ONE, 60 rows",
            "`{separator}`"
        );
        assert_eq!(
            join(&merged(&whole, &split).1),
            "Venue+Ticket to Ref, ONE_TO_ONE, 60 rows",
            "`{separator}`"
        );
    }
}

#[test]
fn the_next_batch_is_appended_into_the_same_attributes() {
    let (sandbox, dataset) = merged(&trades(0..30), &trades(30..55));
    assert_eq!((join(&dataset).as_str(), mapping(&dataset, "Amount").as_str()), ("none", "SAME Amount"));
    assert_eq!(sandbox.read("out/master.csv"), trades(0..55));
}

#[test]
fn a_stranger_gets_records_of_its_own_and_a_warning() {
    let (sandbox, dataset) = merged(
        &trades(0..30),
        &feed("Station,Rainfall", 0..12, |row| format!("WX{row}K,{}", amount(row, 2))),
    );
    assert_mentions(&dataset["warnings"], &["another entity"]);
    assert_eq!(sandbox.master().names, ["TradeId", "Book", "Amount", "Station", "Rainfall"]);
    assert_eq!(
        sandbox.master().lines()[30..],
        sandbox.table("b.csv").lines().iter().map(|line| format!(",,,{line}")).collect_vec()
    );
}

#[test]
fn the_latest_export_wins_however_many_of_its_values_changed() {
    let repriced = |rows: std::ops::Range<usize>, salt| {
        feed("TradeId,Book,Amount", rows, |row| format!("{},{},{}", id(row), book(row), amount(row, salt)))
    };
    let sandbox = Sandbox::with(&[
        ("a.csv", &repriced(0..40, 1)),
        ("b.csv", &repriced(2..42, 2)),
        ("c.csv", &repriced(4..44, 3)),
    ]);
    assert_eq!(sandbox.merge("a.csv b.csv c.csv")["conflicts"], 38 + 38);
    assert_eq!(
        sandbox.master().column("Amount"),
        (0..44).map(|row| amount(row, 1 + (row as u64 / 2).min(2))).collect_vec()
    );
}

#[test]
fn a_file_with_no_key_keeps_every_row() {
    let text = feed("Book,Side", 0..40, |row| format!("{},{}", book(row), ["BUY", "SELL"][row % 2]));
    let sandbox = Sandbox::with(&[("a.csv", &text)]);
    assert_eq!(sandbox.merge("a.csv")["grain"], "One record per row of a");
    assert_eq!(sandbox.read("out/master.csv"), text);
}

#[test]
fn a_header_alone_merges_in_either_place() {
    let sandbox = Sandbox::pair(&trades(0..30), &trades(0..0));
    for files in ["a.csv b.csv", "b.csv a.csv"] {
        sandbox.merge(files);
        assert_eq!(sandbox.read("out/master.csv"), trades(0..30), "{files}");
    }
}

#[test]
fn a_nearly_unique_composite_key_is_not_padded_with_a_chance_column() {
    let key = |row: usize| format!("{},T{}", ["XLON", "XNYS", "XPAR", "XTKS"][row % 4], 7000 + row / 4 * 13);
    let booked = |row: usize| format!("{},{}", key(row), if row % 25 == 3 { "" } else { book(row) });
    let sandbox = Sandbox::pair(
        &(feed("Venue,TradeId,Book", 0..72, booked) + &key(5) + ",TKYRATES\n"),
        &feed("LegId,Venue,TradeId,Book", 0..144, |leg| {
            format!("LEG{},{},{}", 5000 + leg * 3, key(leg / 2), book(leg / 2))
        }),
    );
    let report = sandbox.merge("a.csv b.csv");
    assert_eq!(join(&report["datasets"][1]), "Venue+TradeId to Venue+TradeId, MANY_TO_ONE, 144 rows");
    assert_eq!(report["records"], 73);
}
