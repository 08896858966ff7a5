//! The flags that override how files are read.

use serde_json::json;

use crate::sandbox::{Sandbox, join, trades};

#[test]
fn profile_reports_the_dialect_types_and_key() {
    let text = "Id;Day;Amount;Side\nA1;31.01.2024;7,25;BUY\nA2;01.02.2024;8,50;BUY\n";
    let profile = Sandbox::with(&[("a.csv", text)]).json("profile a.csv");
    let fields =
        ["rows", "header", "delimiter", "encoding", "primaryKey", "warnings"].map(|field| &profile[field]);
    assert_eq!(json!(fields), json!([2, true, ";", "UTF-8", ["Id"], []]));
    assert_eq!(
        json!([1, 2].map(|column| &profile["columns"][column]["baseType"])),
        json!(["DATE", "DECIMAL"])
    );
}

#[test]
fn a_flag_names_its_file_by_path_name_stem_or_position() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..30)), ("in/b.csv", &trades(0..30).replace(',', "~"))]);
    for file in ["in/b.csv", "b.csv", "b", "2"] {
        let report = sandbox.merge(&format!("a.csv in/b.csv --delimiter {file}=~ --delimiter ,"));
        assert_eq!(join(&report["datasets"][1]), "TradeId to TradeId, ONE_TO_ONE, 30 rows", "{file}");
    }
    sandbox.assert_refused("merge a.csv in/b.csv --delimiter c.csv=~ --out out", &["--delimiter", "c.csv"]);
}

#[test]
fn the_header_can_be_flipped_for_one_file_and_the_recipe_remembers() {
    let sandbox = Sandbox::pair(&trades(0..30), &trades(0..30));
    for flags in ["--no-header=b.csv", "--recipe out/recipe.json"] {
        let report = sandbox.merge(&format!("a.csv b.csv {flags}"));
        assert_eq!(json!([0, 1].map(|index| &report["datasets"][index]["rows"])), json!([30, 31]), "{flags}");
    }
}

#[test]
fn a_broken_row_is_an_error_until_rejects_sets_it_aside() {
    let sandbox =
        Sandbox::with(&[("a.csv", &(trades(0..30) + "TRD1,LDNRATES,1.00,extra\nTRD2,LDNRATES,2.00\n"))]);
    sandbox.assert_refused("merge a.csv --out out", &["a.csv", "line 32", "--rejects"]);
    assert_eq!(sandbox.merge("a.csv --rejects bad.csv")["records"], 31);
    let rejects = sandbox.table("bad.csv");
    assert_eq!(
        ["file", "line", "text"].map(|name| rejects.column(name)),
        [["a.csv"], ["32"], ["TRD1,LDNRATES,1.00,extra"]]
    );
    // The recipe must not go on dropping rows once nobody collects them.
    sandbox.assert_refused("merge a.csv --recipe out/recipe.json --out out", &["line 32"]);
}

#[test]
fn a_sheet_is_chosen_by_name() {
    let sandbox = Sandbox::with(&[]);
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, cells) in [("March", &["Id", "A1"][..]), ("April", &["Id", "A1", "A2", "A3"])] {
        workbook.add_worksheet().set_name(name).unwrap().write_column(0, 0, cells.iter().copied()).unwrap();
    }
    workbook.save(sandbox.path("a.xlsx")).unwrap();
    assert_eq!(sandbox.json("profile a.xlsx --header --sheet April")["rows"], 3);
    let report = sandbox.json("compare a.xlsx a.xlsx --header --key Id --sheet 1=March --sheet 2=April");
    assert_eq!(report["rows"], json!({"common": 1, "differing": 0, "onlyLeft": 0, "onlyRight": 2}));
    sandbox.assert_refused("profile a.xlsx --sheet May", &["May", "March", "April"]);
}

#[test]
fn a_named_encoding_overrides_the_guess() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.csv", b"Id,Sign\nA1,\xa4\nA2,x\n");
    sandbox.merge("a.csv --encoding iso-8859-15");
    assert_eq!(sandbox.master().column("Sign"), ["€", "x"]);
}
