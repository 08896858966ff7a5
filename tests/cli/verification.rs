//! Keeps `docs/verification.md` true: its tables and figures are derived from a real merge.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::sandbox::{Sandbox, named, project, texts};

fn merged() -> (Sandbox, Value) {
    let (sandbox, files) = Sandbox::sample("trades");
    let report = sandbox.merge(&files);
    (sandbox, report)
}

fn page() -> String {
    fs::read_to_string(project().join("docs/verification.md")).unwrap().replace("\r\n", "\n")
}

#[track_caller]
fn assert_page_has(expected: &str) {
    assert!(page().contains(expected), "docs/verification.md is stale. It should have:\n{expected}");
}

/// The body of a table, up to the blank line that ends it, so that a row too many is noticed too.
#[track_caller]
fn assert_page_has_table(rows: impl IntoIterator<Item = Vec<String>>) {
    assert_page_has(&format!(
        "|\n{}\n",
        rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).join("")
    ));
}

fn code(value: &Value) -> String {
    let names = value.as_str().map_or_else(|| texts(value), |name| vec![name]);
    names.iter().map(|name| format!("`{name}`")).join(", ")
}

fn datasets(report: &Value) -> &[Value] {
    report["datasets"].as_array().unwrap()
}

#[test]
fn the_page_gives_the_keys_joins_and_totals() {
    let (sandbox, report) = merged();
    assert_page_has_table(datasets(&report).iter().map(|dataset| {
        let distinct = &dataset["keyCandidates"][0]["distinct"];
        vec![
            code(&dataset["file"]),
            dataset["rows"].to_string(),
            code(&dataset["primaryKey"]),
            distinct.to_string(),
        ]
    }));
    assert_page_has_table(datasets(&report)[1..].iter().map(|dataset| {
        let join = &dataset["join"];
        assert_eq!(join["shape"], "ONE_TO_ONE");
        let names = [&dataset["file"], &join["columns"], &join["attributes"]].map(code);
        [&names[..], &[&join["matchedRows"], &dataset["newRecords"]].map(Value::to_string)].concat()
    }));
    let sum = datasets(&report).iter().map(|dataset| &dataset["newRecords"]).join(" + ");
    assert_page_has(&format!("{sum} = {} records", report["records"]));
    assert_page_has(&format!("{} attributes", sandbox.master().names.len()));
}

#[test]
fn the_page_gives_each_mapping_with_its_evidence() {
    for dataset in &datasets(&merged().1)[1..] {
        assert_page_has_table(dataset["columns"].as_array().unwrap().iter().zip(1..).map(
            |(column, position)| {
                let (mapping, evidence) = (&column["mapping"], &column["mapping"]["evidence"]);
                vec![
                    if dataset["header"] == true { code(&column["name"]) } else { position.to_string() },
                    mapping["kind"].as_str().unwrap().to_owned(),
                    code(&mapping["attributes"]),
                    if evidence["compared"] == 0 {
                        "-".to_owned()
                    } else {
                        format!("{} of {}", evidence["agreeing"], evidence["compared"])
                    },
                ]
            },
        ));
    }
}

#[test]
fn the_page_lists_the_conflicts() {
    let conflicts = merged().0.table("out/conflicts.csv");
    assert!(conflicts.column("keptFrom").iter().all(|winner| *winner == "1-front-office"));
    let columns =
        ["TradeId", "attribute", "kept", "lost", "dataset", "row"].map(|name| conflicts.column(name));
    assert_page_has_table(
        (0..conflicts.rows.len()).map(|row| columns.iter().map(|cells| cells[row].to_owned()).collect()),
    );
}

#[cfg(unix)]
#[test]
fn the_pages_check_by_hand_prints_the_reported_figure() {
    let page = page();
    let script = page
        .split("```")
        .find_map(|block| block.strip_prefix("sh\n").filter(|script| script.starts_with("awk")));
    let output = std::process::Command::new("sh")
        .args(["-c", script.unwrap()])
        .current_dir(project())
        .output()
        .unwrap();
    let report = merged().1;
    let evidence = &named(&report["datasets"][1]["columns"], "Qty")["mapping"]["evidence"];
    let figure = format!("{} of {}", evidence["agreeing"], evidence["compared"]);
    assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), figure);
    assert_page_has(&format!("It prints `{figure}`"));
}
