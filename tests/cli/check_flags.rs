//! `converge check KIND`, which needs no file of its own.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions};
use crate::systems::{PASSWORD, System, sqlite};

const TRADES: &str = "Book,TradeId,Amount\nLDN,T1,100.00\nLDN,T2,50.50\nNYC,T3,7.00\n";
const TOTALS: &str = "SELECT Book, sum(Amount) AS total FROM trades GROUP BY Book";

/// Such as `FAILED 2`. A query follows ` --query `.
#[track_caller]
fn check(sandbox: &Sandbox, line: &str) -> String {
    let (flags, query) =
        line.split_once(" --query ").map_or((line, None), |(flags, query)| (flags, Some(query)));
    let words = ["check", "--json"].into_iter().chain(flags.split(' '));
    let run = sandbox
        .run_words(words.chain(query.into_iter().flat_map(|it| ["--query", it])), &[("SECRET", PASSWORD)]);
    let report: Value =
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{line}: {}", run.stderr));
    let status = report["status"].as_str().unwrap();
    assert_eq!(["PASSED", "FAILED", "ERROR"][run.status as usize], status, "{}", run.stderr);
    format!("{status} {}", report["violations"])
}

#[test]
fn two_files_are_one_table_whatever_their_names_and_their_key_is_found() {
    let sandbox = Sandbox::with(&[
        ("trades.csv", TRADES),
        ("copy.txt", "amount;tradeid;book\n7,0;T3;NYC\n100,0;T1;LDN\n50,5;T2;LDN\n"),
        ("wrong.csv", &TRADES.replace("50.50", "50.60")),
    ]);
    for kind in ["count", "schema", "sample", "sample --sample-rows 0", "SAMPLE --table any"] {
        assert_eq!(
            check(&sandbox, &format!("{kind} --source trades.csv --target copy.txt")),
            "PASSED 0",
            "{kind}"
        );
    }
    for (flags, expected) in [
        ("sample", "FAILED 1"),
        ("sample --key TradeId --threshold 1", "PASSED 0"),
        ("sample --metric Amount --threshold 0.1", "PASSED 0"),
        ("sample --metric Amount --threshold 0.09", "FAILED 1"),
        ("custom", "FAILED 1"),
        ("custom --dimension Book --metric total --threshold 0.1%", "PASSED 0"),
    ] {
        let query = if flags.starts_with("custom") { format!(" --query {TOTALS}") } else { String::new() };
        let line = format!("{flags} --source trades.csv --target wrong.csv{query}");
        assert_eq!(check(&sandbox, &line), expected, "{flags}");
    }
}

#[test]
fn every_table_of_the_source_is_checked_and_one_that_did_not_arrive_is_a_violation() {
    let sandbox = Sandbox::with(&[("lake/Trades.csv", TRADES), ("lake/legs.csv", "Id,Leg\n1,a\n2,b\n")]);
    sqlite(&sandbox.path("a.db"), "CREATE TABLE trades (id); INSERT INTO trades VALUES (1), (2), (3)");
    for (flags, expected) in [
        ("--source a.db --target lake", "PASSED 0"),
        ("--source lake --target sqlite:a.db", "FAILED 1"),
        ("--source lake --target a.db --table Trades=trades", "PASSED 0"),
        ("--source lake --target a.db --table legs=trades --threshold 1", "PASSED 0"),
        ("--source lake --target a.db --table legs", "ERROR 0"),
        ("--source a.db --target lake/legs.csv --table trades", "FAILED 1"),
    ] {
        assert_eq!(check(&sandbox, &format!("count {flags}")), expected, "{flags}");
    }
}

#[test]
fn dates_whose_order_is_open_are_named_as_the_cause_until_it_is_set() {
    let sandbox =
        Sandbox::pair("Id,Day\nA,2025-03-04\nB,2025-03-05\n", "Id,Day\nA,04/03/2025\nB,05/03/2025\n");
    let line = "sample --source a.csv --target b.csv";
    assert_mentions(sandbox.run(&format!("check {line} --json")).stdout, &["order of day and month is open"]);
    assert_eq!(check(&sandbox, &format!("{line} --date-order day-first")), "PASSED 0");
}

#[test]
fn a_database_is_named_by_its_url() {
    let statements = "CREATE TABLE trades (book text, tradeid text PRIMARY KEY, amount numeric(9,2));
        INSERT INTO trades VALUES ('LDN', 'T1', 100), ('LDN', 'T2', 50.5), ('NYC', 'T3', 7)";
    let (sandbox, system) =
        (Sandbox::with(&[("lake/trades.csv", TRADES)]), System::with("postgres", statements));
    let unspoken = format!("postgresql://tester@127.0.0.1:{}/bank?passwordEnv=SECRET", system.port);
    for url in [system.url(), unspoken] {
        for kind in ["count", "schema", "sample"] {
            assert_eq!(check(&sandbox, &format!("{kind} --source {url} --target lake")), "PASSED 0");
        }
        assert_eq!(check(&sandbox, &format!("sample --source lake --target {url}")), "PASSED 0");
        assert_eq!(
            check(&sandbox, &format!("custom --source {url} --target lake --query {TOTALS}")),
            "PASSED 0"
        );
    }
    let run =
        sandbox.run(&format!("check count --source {} --target lake", system.url().replace("p%40", "tuna")));
    assert_mentions(&run.stderr, &["password authentication failed"]);
    assert!(run.status == 2 && !run.stderr.contains("tuna"));
}

#[test]
fn flags_that_make_no_check_are_refused_with_the_cause() {
    let sandbox = Sandbox::with(&[("a.csv", TRADES)]);
    for (flags, cause) in [
        ("count", "--source and --target"),
        ("count --source a.csv", "--target"),
        ("rows --source a.csv --target a.csv", "count, schema"),
        ("custom --source a.csv --target a.csv", "needs --query"),
        ("count --source a.csv --target a.csv --threshold lots", "lots"),
        ("count --source nowhere --target elsewhere", "nowhere"),
        ("count --source oracle://db --target a.csv", "--source: a URL starts"),
    ] {
        sandbox.assert_refused(&format!("check {flags}"), &[cause]);
    }
}
