//! Exports are safe to open, and read back as the same table.

use calamine::{Data, Reader, Xlsx};
use itertools::Itertools;

use crate::sandbox::{Sandbox, amount, assert_mentions, book, feed, id};

const FORMULAS: &str = "Id,=Note,Balance\nA1,=1+1,-5.25\nA2,+SUM(A1),3.00\nA3,-A1,-0.50\nA4,@NOW(),4.00\n";

fn workbook_rows(text: &str) -> Vec<Vec<Data>> {
    let sandbox = Sandbox::with(&[("a.csv", text)]);
    sandbox.merge("a.csv --format xlsx");
    let mut workbook: Xlsx<_> = calamine::open_workbook(sandbox.path("out/master.xlsx")).unwrap();
    let name = workbook.sheet_names()[0].clone();
    assert!(workbook.worksheet_formula(&name).unwrap().is_empty());
    workbook.worksheet_range(&name).unwrap().rows().map(<[Data]>::to_vec).collect()
}

#[test]
fn csv_guards_text_that_would_be_a_formula_and_leaves_negative_numbers() {
    let sandbox = Sandbox::with(&[("a.csv", FORMULAS)]);
    sandbox.merge("a.csv");
    assert_eq!(sandbox.master().column("'=Note"), ["'=1+1", "'+SUM(A1)", "'-A1", "'@NOW()"]);
    assert_eq!(sandbox.master().column("Balance"), ["-5.25", "3.00", "-0.50", "4.00"]);
}

#[test]
fn conflicts_and_differences_are_guarded_too() {
    let sandbox = Sandbox::pair(FORMULAS, &FORMULAS.replace("=1+1", "=2+2"));
    sandbox.merge("a.csv b.csv");
    assert_eq!(sandbox.table("out/conflicts.csv").lines(), ["1,A1,'=Note,'=2+2,b,'=1+1,a,'=Note,1"]);
    sandbox.compare("--out differences");
    assert_eq!(sandbox.table("differences/differences.csv").lines(), ["1,1,A1,'=Note,'=1+1,'=2+2"]);
}

#[test]
fn a_workbook_holds_formulas_as_text_and_negative_numbers_as_numbers() {
    let rows = workbook_rows(FORMULAS);
    let notes = ["=Note", "=1+1", "+SUM(A1)", "-A1", "@NOW()"].map(|text| Data::String(text.to_owned()));
    assert_eq!(rows.iter().map(|row| row[1].clone()).collect_vec(), notes);
    assert_eq!(rows[1][2], Data::Float(-5.25));
}

#[test]
fn a_workbook_holds_numbers_of_over_15_digits_as_text() {
    let rows = workbook_rows(
        "Id,Short,Long,Fine\nA1,123456789012345,1234567890123456,0.1234567890123456\nA2,1,2,3\n",
    );
    let text = |text: &str| Data::String(text.to_owned());
    assert_eq!(
        rows[1][1..],
        [Data::Float(123_456_789_012_345.0), text("1234567890123456"), text("0.1234567890123456")]
    );
}

#[test]
fn every_format_reads_back_as_the_same_table() {
    let awkward = "Id,=Note,Code,Amount,Long,Day,At\n\
        A1,=1+1,007,-5.25,123456789012345678901234567890.5,2024-01-31,2024-01-31T09:30:00\n\
        A2,'=kept,0870,1000000.10,1.5,1999-12-31,2024-02-01T23:59:59.125\n\
        A3,\"two\nlines, \"\"quoted\"\"\",NA,,,,\n\
        A4,東京; Zoë|#,12E4,0.01,-7,2024-02-29,2024-03-01T00:00:00\n\
        A5,-,-5,3,2,2024-03-01,2024-03-01T12:00:00\n";
    let sandbox = Sandbox::with(&[("a.csv", awkward)]);
    sandbox.merge("a.csv");
    let expected = sandbox.master();
    for format in ["csv", "parquet", "xlsx"] {
        sandbox.json(&format!("merge a.csv --format {format} --out export"));
        sandbox.merge(&format!("export/master.{format}"));
        assert_eq!(sandbox.master(), expected, "{format}");
        assert_eq!(sandbox.run(&format!("compare a.csv export/master.{format}")).status, 0, "{format}");
    }
}

#[test]
fn the_report_page_shows_markup_as_text_and_loads_nothing() {
    let side = |header, note: &str| {
        feed(header, 0..40, |row| {
            format!("{},{}", id(row), if row == 0 { note.to_owned() } else { amount(row, 1) })
        })
    };
    let sandbox =
        Sandbox::pair(&side("Id,<script>name", "<script>ours"), &side("Ref,<script>name", "<script>theirs"));
    sandbox.merge("a.csv b.csv");
    let page = sandbox.read("out/report.html");
    for markup in ["<script", "<link", "src=", "@import"] {
        assert!(!page.contains(markup), "{markup}");
    }
    let shown = page.replace("&#60;", "<").replace("&#62;", ">").replace("&lt;", "<").replace("&gt;", ">");
    assert_mentions(shown, &["<script>name", "<script>ours", "<script>theirs"]);
}

#[test]
fn json_is_all_that_is_printed_even_with_warnings() {
    let ragged = feed("TradeId,Book,Note", 0..20, |row| {
        format!("{},{}{}", id(row), book(row), if row == 7 { "" } else { ",late" })
    });
    let sandbox = Sandbox::pair(&ragged, &ragged);
    for command in ["profile a.csv", "merge a.csv b.csv --out out", "compare a.csv b.csv"] {
        let run = sandbox.run(&format!("{command} --json"));
        assert_eq!((run.status, run.stderr.as_str()), (0, ""));
        assert_mentions(run.json(), &["ine 9"]);
    }
}

#[test]
fn a_new_result_removes_the_last_ones_tables_and_no_other_file() {
    let (sandbox, files) = Sandbox::sample("settlements");
    sandbox.write("out/notes.txt", "mine");
    sandbox.merge(&files);
    assert!(sandbox.path("out/details-3-payment-legs.csv").exists());
    sandbox.merge("1-instructions.csv --format parquet");
    let exists = ["details-3-payment-legs.csv", "master.csv", "master.parquet", "notes.txt"]
        .map(|name| sandbox.path("out").join(name).exists());
    assert_eq!(exists, [false, false, true, true]);
}
