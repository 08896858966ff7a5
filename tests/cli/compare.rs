//! `converge compare`

use serde_json::json;

use crate::sandbox::{Sandbox, amount, assert_mentions, book, feed, id, trades};

#[test]
fn the_exit_status_tells_agreement_from_differences_from_errors() {
    let sandbox = Sandbox::pair(&trades(0..30), &trades((0..30).rev()));
    sandbox.write("shorter.csv", trades(0..29));
    sandbox.write("wider.csv", trades(0..30).replace('\n', ",Open\n").replacen("Open", "Status", 1));
    let statuses = ["b", "shorter", "wider", "missing"]
        .map(|right| sandbox.run(&format!("compare a.csv {right}.csv")).status);
    assert_eq!(statuses, [0, 1, 1, 2]);
}

fn renamed() -> Sandbox {
    let other = feed("Gross,Delta,Ref", 2..63, |row| {
        format!("{},{},{}", amount(row, if row == 9 { 3 } else { 1 }), amount(row, 2), id(row))
    });
    Sandbox::pair(&trades(0..60), &other)
}

#[test]
fn columns_pair_by_content() {
    let sandbox = renamed();
    let expected = json!({"common": ["TradeId", "Amount"], "onlyLeft": ["Book"], "onlyRight": ["Delta"]});
    assert_eq!(sandbox.json("compare a.csv b.csv")["columns"], expected);
    assert_eq!(sandbox.compare(""), [58, 1, 2, 3]);
}

#[test]
fn columns_of_one_name_pair_even_if_every_cell_differs() {
    let repriced = feed("TradeId,Amount", 0..30, |row| format!("{},{}", id(row), amount(row, 2)));
    assert_eq!(Sandbox::pair(&trades(0..30), &repriced).compare(""), [30, 30, 0, 0]);
}

#[test]
fn a_key_is_named_on_the_left_or_on_both_sides() {
    let sandbox = renamed();
    for key in ["TradeId", "TradeId=Ref"] {
        assert_eq!(sandbox.compare(&format!("--key {key}")), [58, 1, 2, 3], "{key}");
    }
    assert_eq!(sandbox.compare("--key TradeId=Ref --key Amount=Gross"), [57, 0, 3, 4]);
    sandbox.assert_refused("compare a.csv b.csv --key Nothing --out out", &["`Nothing`"]);
    sandbox.assert_refused("compare a.csv b.csv --key Book --out out", &["b.csv", "--key LEFT=RIGHT"]);
}

#[test]
fn the_output_folder_lists_cells_and_one_sided_rows() {
    let sandbox = renamed();
    sandbox.compare("--out deep/out");
    assert_eq!(
        sandbox.table("deep/out/differences.csv").lines(),
        [format!("10,8,{},Amount,{},{}", id(9), amount(9, 1), amount(9, 3))]
    );
    assert_eq!(sandbox.table("deep/out/only-left.csv").column("TradeId"), [0, 1].map(id));
    assert_eq!(sandbox.table("deep/out/only-right.csv").column("row"), ["59", "60", "61"]);
}

#[test]
fn tolerance_is_an_inclusive_amount_or_share_in_exact_arithmetic() {
    let sandbox = Sandbox::pair("Id,Value\nA1,1.10\nA2,1000\nA3,5\n", "Id,Value\nA1,1.00\nA2,1001\nA3,5\n");
    for (tolerance, differing) in [("0", 2), ("0.09", 2), ("0.1", 1), ("1", 0), ("0.1%", 1), ("10%", 0)] {
        assert_eq!(sandbox.compare(&format!("--tolerance {tolerance}")), [3, differing, 0, 0], "{tolerance}");
    }
    sandbox.assert_refused("compare a.csv b.csv --tolerance lots", &["not a tolerance"]);
}

#[test]
fn exact_compares_cells_as_written() {
    let sandbox = Sandbox::pair(
        "Id,Value,Name\nA1,1.50,Elm\nA2,2,Oak\nA3,3,Yew\n",
        "Id,Value,Name\nA1,1.5,Elm\nA2,2,OAK\nA3,3,Yew\n",
    );
    assert_eq!([sandbox.compare(""), sandbox.compare("--exact")], [[3, 0, 0, 0], [3, 2, 0, 0]]);
}

#[test]
fn rows_left_over_under_a_repeated_key_pair_and_differ() {
    let sandbox = Sandbox::pair("Id,Value\nA1,1\nA1,2\nA1,3\nA2,4\n", "Id,Value\nA1,9\nA1,1\nA2,4\nA2,4\n");
    assert_eq!(sandbox.compare("--key Id"), [3, 1, 1, 1]);
}

#[test]
fn files_with_no_key_pair_whole_rows_once_each() {
    let text = feed("Book,Side", 0..40, |row| format!("{},{}", book(row), ["BUY", "SELL"][row % 2]));
    let sandbox =
        Sandbox::pair(&format!("{text}LDNRATES,BUY\nLDNRATES,BUY\n"), &format!("{text}LDNRATES,SELL\n"));
    assert_eq!(sandbox.compare(""), [40, 0, 2, 1]);
    assert_mentions(sandbox.run("compare a.csv b.csv").stdout, &["share no key"]);
}

#[test]
fn files_that_share_nothing_differ_with_a_reason() {
    let sandbox = Sandbox::pair(&trades(0..30), "Station,Sky\nWX1K,clear\nWX2K,cloudy\n");
    assert_eq!(sandbox.compare(""), [0, 0, 30, 2]);
    assert_mentions(sandbox.run("compare a.csv b.csv").stdout, &["No rows pair", "--key"]);
}
