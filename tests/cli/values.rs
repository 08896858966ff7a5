//! Which type a column gets, and what its cells become in the master.

use itertools::Itertools;

use crate::sandbox::{Sandbox, assert_mentions, feed, id};

/// The base type of a column of these cells, and the cells as the master has them.
fn read<'a>(cells: impl IntoIterator<Item = &'a str>) -> (String, Vec<String>) {
    let text =
        feed("TradeId,Value", cells.into_iter().enumerate(), |(row, cell)| format!("{},\"{cell}\"", id(row)));
    let sandbox = Sandbox::with(&[("a.csv", &text)]);
    let base = sandbox.merge("a.csv")["datasets"][0]["columns"][1]["baseType"].as_str().unwrap().to_owned();
    (base, sandbox.master().column("Value").into_iter().map(str::to_owned).collect())
}

#[track_caller]
fn assert_read(cells: &[&str], base: &str, expected: &[&str]) {
    let (found, master) = read(cells.iter().copied());
    assert_eq!((found.as_str(), master.iter().map(String::as_str).collect_vec()), (base, expected.to_vec()));
}

#[track_caller]
fn assert_kept(cells: &[&str], base: &str) {
    assert_read(cells, base, cells);
}

#[test]
fn leading_zeros_stay() {
    assert_kept(&["0870", "00042", "1234"], "TEXT");
}

#[test]
fn long_numbers_are_exact_and_differ_from_their_neighbours() {
    for cells in [
        ["12345678901234567890", "12345678901234567891"],
        ["123456789012345.678901234567891", "123456789012345.678901234567892"],
    ] {
        assert_eq!(read(cells).1, cells);
        let [a, b] = cells.map(|cell| format!("Id,Value\nA1,{cell}\n"));
        assert_eq!(Sandbox::pair(&a, &b).compare("--key Id"), [1, 1, 0, 0]);
    }
}

#[test]
fn codes_that_look_like_exponents_are_text() {
    assert_kept(&["12E4", "3D10", "77A1"], "TEXT");
    assert_kept(&["12E4", "1234", "5678", "9012"], "TEXT");
}

#[test]
fn na_is_empty_only_among_numbers_or_dates() {
    assert_kept(&["GB", "NA", "ZA", "N/A", "NaN"], "TEXT");
    assert_read(&["1", "NA", "N/A", "NaN", "-", "2"], "DECIMAL", &["1", "", "", "", "", "2"]);
    assert_read(&["2024-01-31", "NA", "-", "2024-02-01"], "DATE", &["2024-01-31", "", "", "2024-02-01"]);
}

#[test]
fn white_space_and_null_are_empty_but_the_surname_is_not() {
    assert_read(
        &["Okafor", "  ", "\u{a0}", "NULL", "\\N", "Null"],
        "TEXT",
        &["Okafor", "", "", "", "", "Null"],
    );
    assert_read(&["7", "\u{a0}", "NULL", "\\N"], "DECIMAL", &["7", "", "", ""]);
}

#[test]
fn numbers_are_read_by_value_however_they_are_written() {
    assert_read(
        &["1,234.50", "(12.00)", "12.00-", "$12", "1.2e3"],
        "DECIMAL",
        &["1234.50", "-12.00", "-12.00", "12.00", "1200.00"],
    );
    assert_read(&["1.234,50", "1 234,50", "7,25"], "DECIMAL", &["1234.50", "1234.50", "7.25"]);
}

#[test]
fn a_point_before_three_digits_is_decimal_unless_the_file_shows_commas() {
    assert_kept(&["1.234", "5.678"], "DECIMAL");
    let sandbox = Sandbox::with(&[("a.csv", "Id;Units;Price\nA1;1.234;7,25\nA2;5.678;8,50\n")]);
    sandbox.merge("a.csv");
    assert_eq!(sandbox.master().lines(), ["A1,1234,7.25", "A2,5678,8.50"]);
}

#[test]
fn a_late_value_changes_the_type_and_is_not_emptied() {
    let whole = (1..=50_000).map(|number| number.to_string()).collect_vec();
    for (late, expected) in [("3,5", ("DECIMAL", "1.0", "3.5")), ("pending", ("TEXT", "1", "pending"))] {
        let (base, cells) = read(whole.iter().map(String::as_str).chain([late]));
        assert_eq!((base.as_str(), cells[0].as_str(), cells[50_000].as_str()), expected);
    }
}

#[test]
fn one_value_decides_the_day_order_of_its_column() {
    assert_read(&["03/04/2024", "25/04/2024"], "DATE", &["2024-04-03", "2024-04-25"]);
    assert_read(&["03/04/2024", "04/25/2024"], "DATE", &["2024-03-04", "2024-04-25"]);
}

#[test]
fn dates_are_read_in_every_usual_form() {
    for form in ["20240131", "31-JAN-24", "31.01.2024", "Jan 31, 2024", "2024-01-31"] {
        assert_read(&[form, form], "DATE", &["2024-01-31", "2024-01-31"]);
    }
    for form in ["2024-01-31T09:30:00", "2024-01-31T09:30:00+02:00"] {
        assert_eq!(read([form, form]).0, "TIMESTAMP", "{form}");
    }
}

#[test]
fn digits_are_a_date_only_if_every_value_is_one() {
    assert_kept(&["20240131", "20241301"], "DECIMAL");
    assert_kept(&["20240131", "21000101"], "DECIMAL");
    assert_kept(&["20240131", "18991231"], "DECIMAL");
    assert_kept(&["41_10_1", "41_11_2"], "TEXT");
}

/// Every day and month is 12 or less, and they differ.
fn dated(header: &str, date: fn(usize, usize) -> String) -> String {
    feed(header, 0..30, |row| format!("{},{}", id(row), date(1 + row % 6, 7 + row % 5)))
}

#[test]
fn an_open_day_order_stays_text_until_the_setting_decides() {
    let sandbox =
        Sandbox::with(&[("a.csv", &dated("Ref,Dealt", |day, month| format!("{day:02}/{month:02}/2024")))]);
    assert_mentions(&sandbox.merge("a.csv")["datasets"][0]["warnings"], &["Dealt", "--date-order"]);
    assert_eq!(sandbox.master().column("Dealt")[0], "01/07/2024");
    sandbox.merge("a.csv --date-order month-first");
    assert_eq!(sandbox.master().column("Dealt")[0], "2024-01-07");
}

#[test]
fn another_file_settles_an_open_day_order_whichever_comes_first() {
    let iso = dated("TradeId,TradeDate", |day, month| format!("2024-{month:02}-{day:02}"));
    for open in [
        dated("Ref,Dealt", |day, month| format!("{day:02}/{month:02}/2024")),
        dated("Ref,Dealt", |day, month| format!("{month:02}/{day:02}/2024")),
    ] {
        let sandbox = Sandbox::pair(&iso, &open);
        for files in ["a.csv b.csv", "b.csv a.csv", "b.csv a.csv --recipe out/recipe.json"] {
            assert_eq!(sandbox.merge(files)["conflicts"], 0, "{files}");
            assert_eq!(sandbox.master().rows, sandbox.table("a.csv").rows, "{files}");
        }
        assert_eq!(sandbox.compare(""), [30, 0, 0, 0]);
    }
}
