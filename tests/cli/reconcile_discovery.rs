//! `converge reconcile` with no rules, and `converge estimate`.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use itertools::Itertools;
use serde_json::Value;

use crate::sandbox::{Sandbox, amount, assert_mentions, book, feed, id, noise, trades};

/// Row `n` of the left file is event `n`, and the right file has the events from 30 on, backwards.
const LEFT: std::ops::Range<usize> = 0..1_500;
const RIGHT: std::ops::Range<usize> = 30..1_520;

/// Events are some minutes apart.
fn at(start: &str, event: usize) -> DateTime<Utc> {
    start.parse::<DateTime<Utc>>().unwrap()
        + chrono::Duration::seconds((event * 240 + noise(event, 1) % 200) as i64)
}

fn serial(event: usize) -> usize {
    900_000_000 + noise(noise(event, 2) % 12, 3) % 900_000_000
}

fn counter(event: usize) -> usize {
    event / 12 % 50
}

pub fn claims(report: &Value) -> String {
    let passes =
        report["passes"].as_array().unwrap().iter().flat_map(|pass| pass["findings"].as_array().unwrap());
    passes.chain(report["fields"].as_array().unwrap()).map(|it| it["claim"].as_str().unwrap()).join("; ")
}

/// Checks that the pairs are exactly the true ones, and that the rules give them again.
#[track_caller]
fn discover(left: (&str, &dyn Fn(usize) -> String), right: (&str, &dyn Fn(usize) -> String)) -> String {
    let sandbox = Sandbox::pair(&feed(left.0, LEFT, left.1), &feed(right.0, RIGHT.rev(), right.1));
    let found = claims(&sandbox.json("reconcile a.csv b.csv --out out"));
    let expected = (RIGHT.start..LEFT.end).map(|event| format!("{},{},1", event + 1, RIGHT.end - event));
    assert!(sandbox.table("out/pairs.csv").lines() == expected.collect_vec(), "{found}");
    sandbox.json("reconcile a.csv b.csv --rules out/rules.json --out again");
    assert_eq!(sandbox.read("again/pairs.csv"), sandbox.read("out/pairs.csv"));
    found
}

#[test]
fn milliseconds_meet_new_york_time_through_the_hour_that_repeats() {
    let at = |event| at("2025-10-31T00:00:00Z", event);
    let found = discover(
        ("ts,device,seq", &|event| {
            format!("{},{},{}", at(event).timestamp_millis() + 417, serial(event), counter(event))
        }),
        ("Seq,When,Unit", &|event| {
            let local = at(event).with_timezone(&Tz::America__New_York);
            format!("{:03},{},0x{:x}", counter(event), local.format("%m/%d/%Y %I:%M:%S %p"), serial(event))
        }),
    );
    assert_mentions(found, &["milliseconds", "America/New_York", "in hex", "seconds of"]);
}

#[test]
fn excel_days_in_adelaide_meet_a_date_and_a_time_in_utc() {
    let at = |event| at("2025-04-03T00:00:00Z", event);
    let found = discover(
        ("Unit,Stamp", &|event| {
            let local = at(event).with_timezone(&Tz::Australia__Adelaide).naive_local().and_utc();
            format!("{:o},{:.8}", serial(event), 25_569.0 + local.timestamp() as f64 / 86_400.0)
        }),
        ("Date,Time,Serial", &|event| format!("{},{}", at(event).format("%Y-%m-%d,%T"), serial(event))),
    );
    assert_mentions(found, &["Excel", "Australia/Adelaide", "base 8"]);
}

#[test]
fn a_zone_with_a_half_hour_and_a_delay_is_found() {
    let at = |event| at("2025-06-01T00:00:00Z", event);
    let found = discover(
        ("When,Unit", &|event| {
            let late = at(event) + chrono::Duration::seconds((noise(event, 7) % 20) as i64);
            format!("{},{:b}", late.with_timezone(&Tz::Asia__Kolkata).format("%d %b %Y %T"), serial(event))
        }),
        ("unit,us", &|event| format!("{},{}", serial(event), at(event).timestamp_micros())),
    );
    assert_mentions(found, &["microseconds", "Asia/Kolkata", "base 2"]);
}

#[test]
fn the_pairs_teach_a_lookup_table_a_scale_and_a_packed_code() {
    let airport = |event: usize| noise(event, 4) % 5;
    let found = discover(
        ("Ticket,From,Fare,Desk", &|event| {
            let (from, desk) = (["LHR", "JFK", "CDG", "SIN", "NRT"][airport(event)], &book(event)[..4]);
            format!("{},{from},{},{desk}", id(event), amount(event, 1))
        }),
        ("Origin,Cents,Code,Number", &|event| {
            let from = ["EGLL", "KJFK", "LFPG", "WSSS", "RJAA"][airport(event)];
            let desk = u32::from_be_bytes(book(event).as_bytes()[..4].try_into().unwrap());
            format!("{from},-{},{desk},{}", noise(event, 1) % 9_000_000, &id(event)[3..])
        }),
    );
    assert_mentions(found, &["TRD", "`Origin`", "table", "-0.01", "packed"]);
}

#[test]
fn payments_that_add_up_to_an_invoice_and_rows_of_a_reference_list_pair_many_to_one() {
    let invoices = feed("Invoice,Due", 0..60, |row| format!("{},{}.00", id(row), 300 + row * 21));
    let payments = feed("Payment,For,Paid", 0..150, |row| {
        let short = usize::from(row == 7);
        format!("P{},{},{}.00", 700 + row, id(row / 3), 100 + row / 3 * 7 - short)
    });
    let report = Sandbox::pair(&invoices, &payments).json("reconcile a.csv b.csv");
    assert_eq!(
        ["pairs", "breaks", "onlyLeft", "onlyRight"].map(|it| report[it].as_u64().unwrap()),
        [150, 3, 10, 0]
    );
    assert_mentions(claims(&report), &["add"]);
}

fn firm(row: usize) -> String {
    let word = |salt: u64| {
        let syllable = |place: u64| {
            let drawn = noise(row, salt * 10 + place);
            format!("{}{}", b"bcdfgklmnprstvz"[drawn % 15] as char, b"aeiou"[drawn / 15 % 5] as char)
        };
        (0..3).map(syllable).join("")
    };
    format!("{} {}", word(1), word(2))
}

#[test]
fn names_pair_by_similar_text_and_each_pair_has_a_confidence() {
    let left = feed("Name", 0..200, |row| format!("{} Limited", firm(row)));
    let right = feed("Client", (20..220).rev(), |row| {
        let mut name = firm(row).to_uppercase();
        name.remove(noise(row, 5) % 6);
        format!("{name} LTD")
    });
    let sandbox = Sandbox::pair(&left, &right);
    sandbox.json("reconcile a.csv b.csv --out out");
    let pairs = sandbox.table("out/pairs.csv");
    let is_true =
        |row: &&Vec<String>| row[..2].iter().map(|it| it.parse::<usize>().unwrap()).sum::<usize>() == 221;
    let (right, wrong): (Vec<_>, Vec<_>) = pairs.rows.iter().partition(is_true);
    assert_eq!((right.len(), pairs.names[3].as_str()), (180, "confidence"));
    // A pair that is wrong must at least be put to a person.
    let review = sandbox.table("out/review.csv");
    assert!(
        wrong.len() < 3 && wrong.iter().all(|row| review.rows.iter().any(|it| it[..2] == row[..2])),
        "{wrong:?}"
    );
}

#[test]
fn unrelated_files_give_no_pairs_and_say_so() {
    let side = |salt: u64| {
        feed("Row,Name,Day,Amount,Book", 0..400, move |row| {
            let (other, day) = (row + 1_000 * salt as usize, 1 + noise(row, salt) % 28);
            format!("{},{},2025-03-{day:02},{},{}", row + 1, firm(other), amount(row, salt), book(other))
        })
    };
    let sandbox = Sandbox::pair(&side(1), &side(2).replacen("Row,Name", "Line,Client", 1));
    let run = sandbox.run("reconcile a.csv b.csv --out out");
    assert_eq!((run.status, sandbox.table("out/pairs.csv").rows.len()), (1, 0));
    assert_mentions(run.stdout, &["No rows pair"]);
}

#[test]
fn the_samples_reconcile_as_they_were_made() {
    for (folder, expected) in [("terminals", [580, 5, 14, 6]), ("invoices", [220, 6, 15, 8])] {
        let (sandbox, files) = Sandbox::sample(folder);
        let report = sandbox.json(&format!("reconcile {files}"));
        assert_eq!(
            ["pairs", "breaks", "onlyLeft", "onlyRight"].map(|it| report[it].as_u64().unwrap()),
            expected
        );
    }
}

#[test]
fn a_baseline_needs_no_settings_and_a_poor_one_names_the_column_that_spoils_it() {
    let theirs = feed("Ref,Desk", 20..120, |row| format!("{},{}", id(row), book(row).to_lowercase() + "-1"));
    let sandbox = Sandbox::pair(&trades(0..100), &theirs);
    let baseline = sandbox.json("estimate a.csv b.csv");
    assert_eq!((baseline["baselineRows"].as_u64(), &baseline["spoiler"]), (Some(80), &Value::Null));
    let poor = sandbox.json("estimate a.csv b.csv --key tradeid=Ref --key Book=Desk");
    assert_eq!(poor["baselineRows"], 0);
    assert_mentions(&poor["spoiler"], &["`Book` spoils it"]);
    sandbox.assert_refused("estimate a.csv b.csv --key Book", &["right", "Book", "Desk"]);
}

#[test]
fn some_equal_prices_or_two_numberings_pair_nothing() {
    let side = |letter: char, first: usize| {
        feed("Code,Price", first..first + 200, move |row| {
            format!("{letter}{:03},{}.99", row - first, noise(row, 1) % 600)
        })
    };
    assert_eq!(Sandbox::pair(&side('C', 0), &side('S', 500)).json("reconcile a.csv b.csv")["pairs"], 0);
}
