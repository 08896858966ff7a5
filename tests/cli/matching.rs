//! Which values and keys count as equal.

use crate::sandbox::{Sandbox, amount, assert_mentions, feed, id, join, mapping, noise};

/// Whether two cells agree. A merge and a comparison must say the same.
#[track_caller]
fn agree(left: &str, right: &str, neighbour: fn(usize) -> String) -> bool {
    let side = |first: &str| {
        feed("TradeId,Value", 0..20, |row| {
            format!("{},\"{}\"", id(row), if row == 0 { first.to_owned() } else { neighbour(row) })
        })
    };
    let sandbox = Sandbox::pair(&side(left), &side(right));
    let [common, differing, ..] = sandbox.compare("");
    assert_eq!(
        (common, sandbox.merge("a.csv b.csv")["conflicts"].as_u64()),
        (20, Some(differing)),
        "{left} and {right}"
    );
    differing == 0
}

fn number(row: usize) -> String {
    amount(row, 1)
}

fn date(row: usize) -> String {
    format!("2024-03-{row:02}")
}

fn word(row: usize) -> String {
    ["Alder", "Birch", "Cedar"][row % 3].to_owned()
}

#[test]
fn respellings_of_one_value_are_equal() {
    assert!(agree("1.50", "1.5", number));
    assert!(agree("2024-01-31", "2024-01-31 00:00:00", date));
    assert!(agree("2024-01-31T09:30:00Z", "2024-01-31T11:30:00+02:00", date));
    assert!(agree("ACME, Ltd.", "acme_ltd", word));
}

#[test]
fn signs_symbols_and_marks_between_digits_tell_values_apart() {
    assert!(!agree("-0.19", "0.19", number));
    for (left, right) in [("1.5", "15"), ("BBB+", "BBB-"), ("$", "€"), ("東京", "大阪")] {
        assert!(!agree(left, right, word), "{left} and {right}");
    }
}

#[test]
fn the_parts_of_a_composite_key_do_not_run_together() {
    let sandbox = Sandbox::pair(
        "Branch,Account,Owner\n1,23,Alder\n4,5,Birch\n",
        "Branch,Account,Owner\n12,3,Alder\n4,5,Birch\n",
    );
    assert_eq!(sandbox.compare("--key Branch --key Account"), [1, 0, 1, 1]);
}

#[test]
fn a_key_that_lost_its_zeros_joins_and_the_evidence_says_how() {
    let padded = feed("AccountId,Balance", 0..40, |row| format!("{:05},{}", 42 + row * 37, amount(row, 1)));
    let saved = feed("Account,Total", 0..40, |row| format!("{},{}", 42 + row * 37, amount(row, 1)));
    let sandbox = Sandbox::pair(&padded, &saved);
    let dataset = &sandbox.merge("a.csv b.csv")["datasets"][1];
    assert_eq!(join(dataset), "Account to AccountId, ONE_TO_ONE, 40 rows");
    assert_mentions(&dataset["join"]["reason"], &["leading zeros"]);
    assert_eq!(sandbox.master().column("AccountId")[0], "00042");
}

#[test]
fn a_looser_key_form_is_not_used_where_it_would_collide() {
    let sandbox =
        Sandbox::pair("Ticker,Price\nBRK.A,1\nBRKA,2\naB,3\nAb,4\n", "Ticker,Price\nBRKA,2\nAB,3\n");
    assert_eq!(sandbox.compare("--key Ticker"), [1, 0, 3, 1]);
}

fn with_extra_rows(header: &str, extra: &str) -> String {
    feed(header, 0..100, |row| format!("{},{}", id(row), word(noise(row, 1)))) + extra
}

#[test]
fn under_a_repeated_key_equal_rows_pair_first_and_each_row_once() {
    let sandbox = Sandbox::pair(
        &with_extra_rows("TradeId,Client", "TRD1,Alder\nTRD1,Birch\n"),
        &with_extra_rows("TradeId,Client", "TRD1,Cedar\nTRD1,Birch\nTRD1,Alder\n"),
    );
    assert_eq!(sandbox.compare("--key TradeId"), [102, 0, 0, 1]);
    assert_eq!(sandbox.merge("a.csv b.csv")["conflicts"], 0);
    assert_eq!(sandbox.table("out/links.csv").lines()[100..], ["101,101,103", "102,102,102", "103,,101"]);
}

#[test]
fn empty_keys_are_neither_joined_nor_dropped() {
    let sandbox = Sandbox::pair(
        &with_extra_rows("TradeId,Client", ",Alder\n"),
        &with_extra_rows("Ref,Cpty", ",Alder\n"),
    );
    assert_eq!(sandbox.compare("--key TradeId=Ref"), [100, 0, 1, 1]);
    assert_eq!(mapping(&sandbox.merge("a.csv b.csv")["datasets"][1], "Cpty"), "SAME Client");
    assert_eq!(sandbox.table("out/links.csv").lines()[100..], ["101,101,", "102,,101"]);
}

#[test]
fn two_row_counters_do_not_join() {
    for [ours, theirs] in [["id,Balance", "id,Rainfall"], ["Row,Balance", "No,Rainfall"]] {
        let counted = |header, salt| feed(header, 1..=60, |row| format!("{row},{}", amount(row, salt)));
        let report = Sandbox::pair(&counted(ours, 1), &counted(theirs, 2)).merge("a.csv b.csv");
        assert_eq!((join(&report["datasets"][1]).as_str(), report["records"].as_u64()), ("none", Some(120)));
    }
}

#[test]
fn zero_is_within_any_share_of_zero_and_an_empty_cell_is_within_none() {
    let sandbox =
        Sandbox::pair("Id,Value\nA1,0\nA2,\nA3,NaN\nA4,100\n", "Id,Value\nA1,0.00\nA2,0\nA3,5\nA4,100.5\n");
    assert_eq!(sandbox.compare("--key Id --tolerance 1% --out out"), [4, 2, 0, 0]);
    assert_eq!(sandbox.table("out/differences.csv").column("Id"), ["A2", "A3"]);
}

#[test]
fn no_pair_is_an_empty_result_with_a_reason() {
    let sandbox = Sandbox::pair("Id,Value\nA1,1\nA2,2\n", "Id,Value\nB1,3\n");
    assert_eq!(sandbox.compare("--key Id"), [0, 0, 2, 1]);
    assert_mentions(sandbox.run("compare a.csv b.csv --key Id").stdout, &["No rows pair", "in both files"]);
}

#[test]
fn amounts_in_different_currencies_never_merge_as_equal() {
    let priced = |rows: std::ops::Range<usize>, symbol| {
        feed("TradeId,Amount", rows, |row| format!("{},{symbol}{}", id(row), amount(row, 1)))
    };
    // A later export, then the next batch.
    for (rows, conflicts, dollars) in [(0..30, 30, 0), (30..60, 0, 30)] {
        let sandbox = Sandbox::pair(&priced(0..30, "$"), &priced(rows, "€"));
        assert_eq!(sandbox.merge("a.csv b.csv")["conflicts"], conflicts);
        let master = sandbox.table("out/master.csv");
        let with = |symbol| master.column("Amount").iter().filter(|cell| cell.starts_with(symbol)).count();
        assert_eq!((with('$'), with('€')), (dollars, 30));
    }
}
