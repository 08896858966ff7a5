//! Files of a few rows, as a person types them, where chance and design are hardest to tell apart.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions, feed, join, mapping};

/// Lines are written with ` / ` between them.
fn lines(text: &str) -> String {
    text.replace(" / ", "\n") + "\n"
}

fn merged(a: &str, b: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::pair(&lines(a), &lines(b));
    let report = sandbox.merge("a.csv b.csv");
    (sandbox, report)
}

fn alone(text: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::with(&[("a.csv", &lines(text))]);
    let dataset = sandbox.merge("a.csv")["datasets"][0].take();
    (sandbox, dataset)
}

#[test]
fn names_that_are_the_key_of_both_files_join() {
    let (_, report) =
        merged("name,age / Alice,30 / Bob,25 / Carol,41", "name,city / Alice,London / Bob,Paris / Dave,Rome");
    assert_eq!(join(&report["datasets"][1]), "name to name, ONE_TO_ONE, 2 rows");
}

#[test]
fn bare_numbering_joins_only_when_asked_and_the_warning_says_how() {
    let (sandbox, report) =
        merged("id,city / 1,Oslo / 2,Rome / 3,Bern / 4,Riga", "id,limit / 1,2.5 / 2,7.1 / 3,9.9 / 5,4.2");
    assert_eq!(join(&report["datasets"][1]), "none");
    assert_mentions(&report["datasets"][1]["warnings"], &["3 of 4 rows", "--on id"]);
    assert_eq!(join(&sandbox.merge("a.csv b.csv --on id")["datasets"][1]), "id to id, ONE_TO_ONE, 3 rows");
    sandbox.assert_refused("merge a.csv b.csv --on limit --out other", &["--on"]);
}

#[test]
fn a_foreign_key_that_is_named_after_a_file_joins_its_id() {
    let customers = lines("id,city / 1,Oslo / 2,Rome / 3,Bern");
    let orders = lines("id,customer_id,amount / 11,1,2.5 / 12,1,7.1 / 13,3,9.9 / 14,3,4.2");
    let sandbox = Sandbox::with(&[("cust_2025.csv", &customers), ("orders.csv", &orders)]);
    assert_eq!(
        join(&sandbox.merge("cust_2025.csv orders.csv")["datasets"][1]),
        "customer_id to id, MANY_TO_ONE, 4 rows"
    );
}

#[test]
fn one_file_per_currency_adds_its_rows() {
    let rates = |currency: &str, base: usize| {
        feed("date,ccy,rate", 2..6, |day| format!("2025-01-0{day},{currency},{base}.{day}1"))
    };
    let sandbox = Sandbox::with(&[
        ("a.csv", &rates("EUR", 1)),
        ("b.csv", &rates("GBP", 2)),
        ("c.csv", &rates("CHF", 3)),
    ]);
    let report = sandbox.merge("a.csv b.csv c.csv");
    assert_eq!(
        [&report["records"], &report["conflicts"], &report["key"]],
        [&json!(12), &json!(0), &json!(["date", "ccy"])]
    );
}

#[test]
fn statements_are_keyed_by_date_and_not_by_payee() {
    let (_, report) = merged(
        "date,payee,amount / 2025-01-03,Grocer,10.00 / 2025-01-09,Fuel,45.10 / 2025-01-20,Rent,900.00",
        "date,payee,amount / 2025-02-02,Grocer,12.00 / 2025-02-11,Fuel,41.10 / 2025-02-20,Rent,900.00",
    );
    assert_eq!(report["records"], 6);
}

#[test]
fn round_amounts_do_not_beat_the_natural_key() {
    let (_, dataset) = alone("Month,Book,Budget / 2025-01,A,10 / 2025-02,A,20 / 2025-01,B,30 / 2025-02,B,40");
    assert_eq!(dataset["primaryKey"], json!(["Month", "Book"]));
}

#[test]
fn one_stray_date_costs_only_its_own_row() {
    let book = |row: usize| ["LDNFX", "NYCEQ"][row % 2];
    let a = feed("Date,Book,Qty", 0..10, |row| format!("2025-01-{},{},{row}.5", 13 + row / 2, book(row)));
    let day = |row: usize| if row == 9 { "TBD".to_owned() } else { format!("{}/01/2025", 13 + row / 2) };
    let b = feed("Date,Book,Delta", 0..10, |row| format!("{},{},0.{row}7", day(row), book(row)));
    assert_eq!(
        join(&Sandbox::pair(&a, &b).merge("a.csv b.csv")["datasets"][1]),
        "Date+Book to Date+Book, ONE_TO_ONE, 9 rows"
    );
}

#[test]
fn a_split_key_is_found_though_one_part_is_unique_by_luck() {
    let (_, report) = merged(
        "Account,Balance / LDN-48213,1.5 / NYC-90412,2.5 / LDN-11873,3.5 / SGP-55102,4.5",
        "Branch,Number,Limit / LDN,48213,7.1 / NYC,90412,8.2 / LDN,11873,9.3 / SGP,55102,6.4",
    );
    assert_eq!(join(&report["datasets"][1]), "Branch+Number to Account, ONE_TO_ONE, 4 rows");
}

#[test]
fn a_few_shared_cities_do_not_join_customers_with_suppliers() {
    let city =
        |number: usize| format!("Town {}{}", char::from(b'A' + (number % 26) as u8), "x".repeat(number / 26));
    let a = feed("customerID,city", 0..60, |row| format!("C{row:03}X,{}", city(row % 30)));
    let b = feed("supplierID,city", 0..20, |row| format!("S{row:03}Y,{}", city(row + 26)));
    let dataset = &Sandbox::pair(&a, &b).merge("a.csv b.csv")["datasets"][1];
    assert_eq!((join(dataset), mapping(dataset, "city")), ("none".to_owned(), "NEW city (b)".to_owned()));
}

#[test]
fn codes_that_could_pass_for_dates_or_numbers_stay_as_written() {
    for (name, cells) in [
        ("sortcode", ["20-11-15", "30-10-22", "16-04-01"]),
        ("opened", ["25-03-04", "25-03-14", "25-04-28"]),
        ("host", ["192.168.100.200", "172.168.200.100", "192.168.100.201"]),
        ("section", ["1.1", "1.10", "2"]),
        ("account", ["20100115", "20110220", "20120305"]),
    ] {
        let (sandbox, _) = alone(&format!("id,{name} / A1,{} / A2,{} / A3,{}", cells[0], cells[1], cells[2]));
        assert_eq!(sandbox.master().column(name), cells);
    }
}

#[test]
fn a_doubtful_reading_of_numbers_is_named() {
    assert_mentions(
        &alone("id;px / A1;1,234 / A2;2,500 / A3;3,125").1["warnings"],
        &["--decimal-mark comma"],
    );
    assert_mentions(&alone("id,card / A1,1.23457E+15 / A2,4111111111111111").1["warnings"], &["last digits"]);
}

#[test]
fn a_batch_takes_the_decimal_mark_that_its_twin_shows() {
    let (sandbox, _) = merged("TradeId;px / A1;1,5 / A2;2,25", "TradeId;px / A3;1,250 / A4;2,125");
    assert_eq!(sandbox.master().column("px"), ["1.500", "2.250", "1.250", "2.125"]);
}

#[test]
fn tenors_above_rates_are_a_header() {
    let (_, dataset) =
        alone("Rating,1,2,3,5,10 / AAA,0.1,0.2,0.3,0.5,0.9 / AA,0.2,0.3,0.4,0.7,1.2 / A,0.3,0.5,0.6,0.9,1.5");
    assert_eq!([&dataset["header"], &dataset["rows"]], [&json!(true), &json!(3)]);
}

#[test]
fn two_shared_words_are_no_reference() {
    let a = feed("Symbol,Lot", ["OPEN", "SHUT", "QZXA", "WKLB", "RTPC", "MNVD"], |symbol| {
        format!("{symbol},1.5")
    });
    let b = feed("Venue,State", 0..12, |row| format!("V{row:03}Z,{}", ["OPEN", "SHUT"][row % 2]));
    assert_eq!(join(&Sandbox::pair(&a, &b).merge("a.csv b.csv")["datasets"][1]), "none");
}

#[test]
fn equal_quantities_are_no_join() {
    let quantity = |row: usize| 5000 * (1 + row * row % 977);
    let a = feed("TradeId,Quantity", 0..80, |row| format!("T{row:03}X,{}", quantity(row % 76)));
    let b = feed("Ticket,Qty", 0..80, |row| format!("K{row:05}Z,{}", quantity(row % 75)));
    assert_eq!(join(&Sandbox::pair(&a, &b).merge("a.csv b.csv")["datasets"][1]), "none");
}
