//! `converge edits`, and edits in a merge.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions, feed, project};

const MARCH: &str = "Id,Name,City,Amount\nA1,Ash,N.Y.,10.50\nA2,Birch,Leeds,9.00\nA3,Cedar,York,7.25\nA4,Elm,Bath,3.00\nA5,Fig,Hull,1.00\n";

/// With the edits that turn `source` into `copy` in `edits.json`.
fn learned(source: &str, copy: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::pair(source, copy);
    let learned = sandbox.json("edits learn a.csv b.csv --out edits.json --by Ops --note Checked");
    (sandbox, learned)
}

/// The counts that are not zero, and the lines of the working data.
#[track_caller]
fn applied(sandbox: &Sandbox, source: &str) -> (String, String) {
    sandbox.write("next.csv", source);
    let counts = sandbox.json("edits apply edits.json next.csv --out out.csv");
    (
        nonzero(&counts, &["applied", "absorbed", "stale", "orphaned", "inconsistent", "byRules"]),
        sandbox.read("out.csv"),
    )
}

fn nonzero(counts: &Value, names: &[&str]) -> String {
    names.iter().filter(|name| counts[name] != 0).map(|name| format!("{} {name}", counts[name])).join(", ")
}

fn operations(learned: &Value) -> String {
    let names = [
        "updatedCells",
        "correctedKeys",
        "insertedRows",
        "deletedRows",
        "insertedColumns",
        "filledCells",
        "deletedColumns",
        "renamedColumns",
    ];
    nonzero(learned, &names)
}

#[test]
fn each_operation_is_recognised_as_what_it_is() {
    let copy = "Id,Title,Remark,City\nA1,ASH,,N.Y\nA2,Birch,ask,Leeds\nB3,Cedar,,York\nA5,Fig,,Hull\nA9,Oak,new,Ely\n";
    let (sandbox, learned) = learned(MARCH, copy);
    assert_eq!(
        operations(&learned),
        "2 updatedCells, 1 correctedKeys, 1 insertedRows, 1 deletedRows, 1 insertedColumns, 1 filledCells, 1 deletedColumns, 1 renamedColumns"
    );
    assert_eq!(applied(&sandbox, MARCH), ("9 applied".into(), copy.into()));
    assert_eq!(applied(&sandbox, copy), ("9 absorbed".into(), copy.into()));
}

#[test]
fn an_edit_applies_is_absorbed_goes_stale_or_is_orphaned_and_stops_no_other() {
    let (sandbox, _) = learned(
        MARCH,
        &MARCH
            .replace("N.Y.", "New York")
            .replace("Leeds", "Ripon")
            .replace("7.25", "7.52")
            .replace("Bath", "Wells"),
    );
    let april =
        "Id,Name,City,Amount\nA1,Ash,N.Y.,11.00\nA2,Birch,Ripon,9.00\nA3,Cedar,York,8.00\nA5,Fig,Hull,1.00\n";
    let counts = "1 applied, 1 absorbed, 1 stale, 1 orphaned";
    assert_eq!(applied(&sandbox, april), (counts.into(), april.replace("N.Y.", "New York")));
    assert_mentions(
        sandbox.run("edits apply edits.json next.csv --out out.csv").stdout,
        &["1 is waiting", "The source now has \"8.00\""],
    );
    assert_eq!(applied(&sandbox, MARCH).0, "4 applied", "the row has returned");

    sandbox.json("edits decide edits.json --pin 3");
    assert_mentions(applied(&sandbox, april).1, &["A3,Cedar,York,7.52"]);
    assert_eq!(applied(&sandbox, &april.replace("N.Y.", "NYC")).0, counts);
    sandbox.json("edits decide edits.json --pin-all --drop 3");
    assert_eq!(applied(&sandbox, &april.replace("N.Y.", "NYC")).1, april.replace("N.Y.", "New York"));
}

#[test]
fn a_row_edit_does_not_hide_a_newer_row() {
    let (sandbox, _) = learned(MARCH, &(MARCH.replace("A4,Elm,Bath,3.00\n", "") + "A9,Oak,Ely,2.00\n"));
    let repriced = MARCH.replace("3.00", "4.00");
    assert_eq!(applied(&sandbox, &repriced).0, "2 applied", "it is still the row that was deleted");
    let reused = MARCH.replace("Elm,Bath,3.00", "Yew,Deal,8.00") + "A9,Oak,Ely,2.50\n";
    assert_eq!(applied(&sandbox, &reused), ("2 stale".into(), reused));
}

#[test]
fn edits_follow_a_corrected_key_and_renamed_columns() {
    let (sandbox, _) = learned(MARCH, &MARCH.replace("A1,Ash,N.Y.", "A7,Ash,New York"));
    let fixed = MARCH.replace("A1,", "A7,");
    assert_eq!(
        applied(&sandbox, &fixed),
        ("1 applied, 1 absorbed".into(), fixed.replace("N.Y.", "New York"))
    );
    let renamed = MARCH.replace("Id,Name,City", "Code,Name,Town");
    assert_eq!(applied(&sandbox, &renamed).1, renamed.replace("A1,Ash,N.Y.", "A7,Ash,New York"));
    let clashing = MARCH.to_owned() + "A7,Yew,Deal,8.00\n";
    assert_eq!(applied(&sandbox, &clashing).0, "1 applied, 1 stale");
}

#[test]
fn a_key_that_differs_only_in_case_is_another_row() {
    let source = "Id,Name,Size\naB,Ash,1\nAb,Ash,1\ncd,Elm,3\nef,Fig,4\n";
    let (sandbox, _) = learned(source, &source.replace("aB,Ash,1\n", ""));
    let rest = source.replace("aB,Ash,1\n", "");
    assert_eq!(applied(&sandbox, &rest), ("1 absorbed".into(), rest));
}

#[test]
fn a_correction_is_written_as_the_source_spells_its_values() {
    let source = "Id;Due;Amount\n007;31/01/2025;1,50\n012;14/02/2025;2,25\n013;03/04/2025;3,00\n";
    let (sandbox, learned) = learned(
        source,
        "Id,Due,Amount\n12,2/15/2025,2.25\n7,1/31/2025,-1.75\n13,4/3/2025,3\n14,5/6/2025,4.5\n",
    );
    assert_eq!(operations(&learned), "2 updatedCells, 1 insertedRows");
    let expected = "Id,Due,Amount\n007,31/01/2025,\"-1,75\"\n012,15/02/2025,\"2,25\"\n013,03/04/2025,\"3,00\"\n014,06/05/2025,\"4,5\"\n";
    assert_eq!(applied(&sandbox, source).1, expected);
}

#[test]
fn dates_that_lost_their_format_or_were_all_misread_are_no_edits() {
    let source = "Id,Due\nA1,05/03/2025\nA2,06/03/2025\nA3,25/03/2025\nA4,07/03/2025\nA5,26/03/2025\n";
    let (sandbox, serials) = learned(source, "Id,Due\nA1,45721\nA2,45722\nA3,45741\nA4,45723\nA5,45743\n");
    assert_eq!(
        (operations(&serials), applied(&sandbox, source).1),
        ("1 updatedCells".into(), source.replace("26/03", "27/03"))
    );

    let one = source.replace("05/03/2025", "2025-05-03");
    assert_eq!(operations(&learned(source, &one).1), "1 updatedCells");
    let all = learned(source, &one.replace("06/03/2025", "2025-06-03").replace("07/03/2025", "2025-07-03")).1;
    assert_eq!(operations(&all), "");
    assert_mentions(&all["warnings"], &["In `Due`, 3 cells"]);
}

#[test]
fn a_copy_of_the_bare_source_adds_to_the_edits_and_one_of_the_working_data_can_take_one_back() {
    let (sandbox, _) = learned(MARCH, &MARCH.replace("N.Y.", "New York").replace("Leeds", "Ripon"));
    sandbox.write("b.csv", MARCH.replace("Hull", "Goole"));
    assert_eq!(sandbox.json("edits learn a.csv b.csv --out edits.json")["kept"], 2);
    let (counts, working) = applied(&sandbox, MARCH);
    assert_eq!(counts, "3 applied");
    sandbox.write("b.csv", working.replace("Ripon", "Leeds"));
    let third = sandbox.json("edits learn a.csv b.csv --out edits.json");
    assert_eq!(third["unsettled"][0]["history"][1], "cycle 3: left as it was");
    assert_eq!(applied(&sandbox, MARCH), ("2 applied, 1 inconsistent".into(), sandbox.read("b.csv")));
    sandbox.json("edits decide edits.json --undo 3");
    assert_eq!(applied(&sandbox, MARCH).1, working);
}

#[test]
fn a_pattern_is_offered_as_a_rule_and_once_accepted_applies_to_rows_never_seen() {
    let batch = |first: usize, is_corrected: bool| {
        let rows = (first..first + 24).filter(|row| !(is_corrected && row % 8 == 7));
        feed("Id,City,Code,Name,Status", rows, |row| {
            let city = if row % 4 > 0 {
                "Leeds"
            } else if is_corrected && row != 20 {
                "New York"
            } else {
                "N.Y."
            };
            let [code, name] = if is_corrected {
                [format!("C{row}X"), format!("Firm {row}")]
            } else {
                [format!("c{row}x"), format!("Firm {row}{}", " ".repeat(row % 3))]
            };
            format!("R{row},{city},{code},\"{name}\",{}", if row % 8 == 7 { "TEST" } else { "LIVE" })
        })
    };
    let (sandbox, learned) = learned(&batch(0, false), &batch(0, true));
    let rule = |rule: &Value| {
        format!(
            "{} {} {} {} {}",
            rule["rule"], rule["column"], rule["support"], rule["against"]["1"], rule["counterExamples"]
        )
        .replace('"', "")
    };
    let rules = learned["rules"].as_array().unwrap();
    assert_eq!(
        rules.iter().map(rule).sorted().collect_vec(),
        [
            "DELETE_WHERE Status 3 0 []",
            "REPLACE City 5 1 [R20]",
            "TRIM Name 14 0 []",
            "UPPER_CASE Code 21 0 []"
        ]
    );
    assert!(!applied(&sandbox, &batch(100, false)).0.contains("byRules"), "an offer does nothing");

    sandbox.json(&format!(
        "edits decide edits.json {}",
        rules.iter().map(|rule| format!("--accept-rule {}", rule["id"])).join(" ")
    ));
    let (_, working) = applied(&sandbox, &batch(100, false));
    assert_eq!(working, batch(100, true).replace('"', ""));
    sandbox.write("b.csv", &working);
    assert_eq!(
        sandbox.json("edits learn next.csv b.csv --out edits.json")["edits"],
        0,
        "what a rule did is no edit"
    );
}

#[test]
fn a_file_with_no_header_keeps_having_none() {
    let source = "A1|2025-01-31|10.5\nA2|2025-02-01|9\nA3|2025-02-02|7\n";
    let (sandbox, _) = learned(source, &source.replace("|9", "|8"));
    assert_eq!(applied(&sandbox, source).1, source.replace("|9", "|8").replace('|', ","));
}

#[test]
fn bad_input_is_refused_and_nothing_is_overwritten() {
    let (sandbox, _) = learned(MARCH, &MARCH.replace("N.Y.", "New York"));
    sandbox.write("other.csv", "Ticker,Price\nXYZ,1\nQRS,2\n");
    sandbox.write("future.json", r#"{"formatVersion": 9}"#);
    sandbox.write("broken.json", r#"{"formatVersion": 1, "edits": [{"id": 1, "history": []}]}"#);
    sandbox.assert_refused("edits learn a.csv other.csv --out new.json", &["no column in common"]);
    sandbox
        .assert_refused("edits learn a.csv b.csv --out other.csv", &["cannot read the edits in other.csv"]);
    sandbox.assert_refused("edits learn a.csv b.csv --out a.csv", &["would replace an input"]);
    sandbox.assert_refused("edits learn a.csv b.csv --out new.json --key Nope", &["no column `Nope`"]);
    sandbox.assert_refused("edits apply edits.json a.csv --out a.csv", &["would replace an input"]);
    sandbox.assert_refused("edits apply future.json a.csv --out out.csv", &["format version 9"]);
    sandbox.assert_refused("edits apply broken.json a.csv --out out.csv", &["edit 1 needs a history"]);
    sandbox.assert_refused("edits decide edits.json --drop 1 --keep 7", &["no edit `7`"]);
}

#[test]
fn a_recipe_carries_the_samples_edits_to_the_next_month() {
    let (sandbox, files) = Sandbox::sample("trades");
    for folder in ["trades-corrected", "trades-next-month"] {
        sandbox.write(
            &format!("{folder}.csv"),
            std::fs::read(project().join("samples").join(folder).join("1-front-office.csv")).unwrap(),
        );
    }
    let learned = sandbox.json(
        "edits learn 1-front-office.csv trades-corrected.csv --out edits.json --by Ops --note Month-end",
    );
    assert_eq!(operations(&learned), "13 updatedCells, 1 insertedRows, 1 deletedRows");
    assert_eq!(sandbox.merge(&format!("{files} --edits edits.json"))["edits"]["applied"], 15);
    sandbox.edit_recipe(|_| ());

    let april = sandbox.merge("trades-next-month.csv 2-risk.csv 3-ledger.csv --recipe edited.json");
    assert_eq!(
        nonzero(&april["edits"], &["applied", "absorbed", "stale", "orphaned", "waiting"]),
        "10 applied, 2 absorbed, 2 stale, 1 orphaned, 2 waiting"
    );
    assert_eq!(sandbox.master().column("Trader").iter().filter(|trader| **trader == "T116-DESK").count(), 9);
    let listed = sandbox.table("out/edits.csv");
    assert_eq!(
        (listed.rows.len(), listed.column("by")[0], listed.column("note")[0]),
        (15, "Ops", "Month-end")
    );
}

#[test]
fn an_edit_that_would_break_the_recipe_waits_while_the_others_apply() {
    let (sandbox, _) =
        learned(MARCH, &(MARCH.replace("9.00", "tbc").replace("N.Y.", "New York") + "A5,Fir,Deal,2.00\n"));
    sandbox.merge("a.csv");
    sandbox.edit_recipe(|recipe| recipe["datasets"][0]["edits"] = json!("edits.json"));
    assert_eq!(
        nonzero(&sandbox.merge("a.csv --recipe edited.json")["edits"], &["applied", "blocked"]),
        "1 applied, 2 blocked"
    );
    assert_eq!(sandbox.master().lines()[..2], ["A1,Ash,New York,10.50", "A2,Birch,Leeds,9.00"]);
}

#[test]
fn a_recipe_of_batches_takes_every_file_with_its_columns_and_the_later_row_wins() {
    let sandbox = Sandbox::pair(MARCH, "Id;Name;Town;Amount\nA2;Birch;Ripon;9,75\nA6;Oak;Ely;2,50\n");
    sandbox.merge("a.csv");
    sandbox.edit_recipe(|recipe| {
        recipe["datasets"][0]["series"] = json!("BATCHES");
        recipe["datasets"][0]["columns"][2]["header"] = json!("Town");
    });
    assert_eq!(sandbox.merge("a.csv b.csv --recipe edited.json")["datasets"].as_array().unwrap().len(), 1);
    let master = sandbox.master();
    assert_eq!(master.column("Amount"), ["10.50", "9.75", "7.25", "3.00", "1.00", "2.50"]);
    assert_eq!(master.column("City")[..2], ["N.Y.", "Ripon"]);
}

#[test]
fn a_row_that_shares_only_common_values_with_a_deleted_one_is_a_new_row() {
    let statuses = "Id,Status\n1001,open\n1002,open\n1003,shut\n1004,open\n";
    let (_, replaced) = learned(statuses, &(statuses.replace("1002,open\n", "") + "1005,open\n"));
    assert_eq!(operations(&replaced), "1 insertedRows, 1 deletedRows");
    assert_eq!(operations(&learned(statuses, &statuses.replace("1002", "1020")).1), "1 correctedKeys");
    let people = "Id,Name,City,State\n1,Ash,Ely,A\n2,Elm,Bath,A\n3,Fig,Hull,A\n";
    assert_eq!(
        operations(&learned(people, &people.replace("2,Elm", "4,Oak")).1),
        "1 insertedRows, 1 deletedRows"
    );
}

#[test]
fn a_corrected_key_is_left_to_its_rightful_owner() {
    let (sandbox, _) = learned(MARCH, &MARCH.replace("A1", "A9"));
    let april = MARCH.replace("Ash,N.Y.,10.50", "Yew,Ely,77.00");
    assert_eq!(applied(&sandbox, &april), ("1 stale".into(), april));
    assert_eq!(applied(&sandbox, &MARCH.replace("10.50", "77.00")).0, "1 applied");
}

#[test]
fn undoing_a_pin_lets_newer_data_through_again() {
    let (sandbox, _) = learned(MARCH, &MARCH.replace("Leeds", "Ripon"));
    let april = MARCH.replace("Leeds", "Otley");
    for (decision, counts) in [
        ("--pin 1", "1 applied"),
        ("--unpin 1", "1 stale"),
        ("--undo 3", "1 applied"),
        ("--undo 2", "1 stale"),
    ] {
        sandbox.json(&format!("edits decide edits.json {decision}"));
        assert_eq!(applied(&sandbox, &april).0, counts, "after {decision}");
    }
}

#[test]
fn an_inserted_row_follows_a_renamed_column_and_its_empty_cells_contradict_nothing() {
    let (sandbox, _) = learned(MARCH, &format!("{MARCH}A9,Oak,Ely,\n"));
    let april = MARCH.replace("City", "Town");
    assert_eq!(applied(&sandbox, &april), ("1 applied".into(), format!("{april}A9,Oak,Ely,\n")));
    let may = format!("{MARCH}A9,Oak,Ely,2.00\n");
    assert_eq!(applied(&sandbox, &may), ("1 absorbed".into(), may));
}

#[test]
fn a_day_and_month_swapped_in_one_cell_is_an_edit() {
    let source = "Id,Due\n1,03/04/2025\n2,05/06/2025\n3,07/08/2025\n";
    let copy = source.replace("03/04", "04/03");
    assert_eq!(applied(&learned(source, &copy).0, source), ("1 applied".into(), copy));
}

#[test]
fn a_copy_made_under_the_rules_can_make_an_exception_to_them() {
    let source = "Id,State\n1,OK\n2,TEST\n3,TEST\n4,TEST\n5,OK\n";
    let (sandbox, _) = learned(source, "Id,State\n1,OK\n5,OK\n");
    sandbox.json("edits decide edits.json --accept-rule 1");
    let (april, copy) = ("Id,State\n6,TEST\n7,TEST\n8,TEST\n9,OK\n", "Id,State\n7,TEST\n9,OK\n");
    assert_eq!(applied(&sandbox, &april.replace("State", "Status")).1, "Id,Status\n9,OK\n");
    sandbox.write("a.csv", april);
    for (copy, working) in [(april, "Id,State\n9,OK\n"), (copy, copy), (copy, copy)] {
        sandbox.write("b.csv", copy);
        sandbox.json("edits learn a.csv b.csv --out edits.json");
        assert_eq!(applied(&sandbox, april).1, working);
    }
}

#[test]
fn an_inserted_row_stays_while_one_of_its_cells_is_in_doubt() {
    let (sandbox, _) = learned(MARCH, &format!("{MARCH}A9,Oak,Ely,1.00\n"));
    let copy = format!("{MARCH}A9,Oak,Ely,2.00\n");
    sandbox.write("b.csv", &copy);
    sandbox.json("edits learn a.csv b.csv --out edits.json");
    assert_eq!(applied(&sandbox, MARCH), ("1 inconsistent".into(), copy));
}
