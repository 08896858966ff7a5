//! Delimited text as people, programs and spreadsheets write it.
#![cfg(test)]

use std::io::Write;

use converge_engine::read::{RawFile, ReadOptions, Reason};
use converge_engine::{Engine, Resources};
use flate2::write::GzEncoder;
use serde_json::{Value, json};

const CLEAN: &str =
    "id,name,day,amount\n1,Zoë,2024-01-31,10.50\n2,Bo Li,2024-02-01,7\n3,Müller,2024-02-02,-1\n";

fn attempt(bytes: impl AsRef<[u8]>, options: Value) -> Result<RawFile, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("feed.csv");
    std::fs::write(&path, bytes).unwrap();
    let options: ReadOptions = serde_json::from_value(options).unwrap();
    let read = Engine::new(&Resources::default()).unwrap().read(&path, &options);
    read.map_err(|error| error.to_string().replace(path.to_str().unwrap(), "feed.csv"))
}

fn read(bytes: impl AsRef<[u8]>) -> RawFile {
    attempt(bytes, json!({})).unwrap()
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, options: Value, parts: &[&str]) {
    let message = attempt(bytes, options).map(|file| shown(&file)).unwrap_err();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

/// The names and rows, as `a¦b / 1¦2`.
fn shown(file: &RawFile) -> String {
    let rows = [vec![file.table.names.clone()], file.table.to_rows().unwrap()].concat();
    rows.iter().map(|row| row.join("¦")).collect::<Vec<_>>().join(" / ")
}

#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>) -> RawFile {
    let file = read(&bytes);
    assert_eq!(shown(&file), shown(&read(CLEAN)), "{}", String::from_utf8_lossy(bytes.as_ref()));
    file
}

fn left_out(file: &RawFile) -> Vec<(u64, Reason)> {
    file.reading.left_out.iter().map(|line| (line.line, line.reason)).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_delimiter_and_line_end_gives_the_same_table() {
    for delimiter in [",", ";", "\t", "|", ", ", " | ", "^"] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = CLEAN.replace(',', delimiter).replace('\n', line_end);
            assert_eq!(assert_clean(text.trim_end()).line_of(2), Some(4));
            assert!(assert_clean(text).warnings.is_empty());
        }
    }
    let hinted = assert_clean(format!("sep=:\r\n{}", CLEAN.replace(',', ":")));
    assert_eq!(left_out(&hinted), [(1, Reason::DelimiterHint)]);
}

#[test]
fn every_encoding_and_gzip_give_the_same_table() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_clean(&marked);
    assert_clean(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_clean(gzip(&marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()));
    assert_eq!(assert_clean(encoding_rs::WINDOWS_1252.encode(CLEAN).0).reading.encoding, "windows-1252");
    assert_clean([gzip(&CLEAN.as_bytes()[..30]), gzip(&CLEAN.as_bytes()[30..])].concat());
    assert_refused(&gzip(CLEAN.as_bytes())[..40], json!({}), &["not a readable gzip"]);
}

#[test]
fn a_late_byte_that_is_not_utf8_changes_the_encoding_and_is_never_replaced() {
    let text = [b"id,price\n", "1,none\n".repeat(300_000).as_bytes(), b"2,\xa35\n"].concat();
    let file = read(&text);
    assert_eq!(file.table.columns[1].cell(300_000).unwrap(), "£5");
    assert!(file.warnings[0].starts_with("line 300002 is not UTF-8"));
    assert_refused(text, json!({"encoding": "utf-8"}), &["line 300002", "--encoding"]);
    assert_refused(b"\xff\xfea\0\n\0\x00\xd8b\0", json!({}), &["line 2", "UTF-16LE"]);
}

#[test]
fn utf16_without_a_mark_needs_its_encoding_named() {
    let bytes: Vec<_> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(&bytes, json!({}), &["--encoding"]);
    assert_eq!(attempt(bytes, json!({"encoding": "utf-16le"})).unwrap().table.rows(), 3);
}

#[test]
fn lines_above_the_header_are_left_out_and_listed() {
    for above in [
        "Trades\n",
        "Trades, January 2024\n",
        "Trades,,,\n,,,\n",
        "\"Trades\nof January\",,,\n",
        "Account,1042\nExported,2024-02-03\n\n",
        "Who,,When,How much\n",
        "# Exported, \"by hand\n# a, b, c, d\n",
        "One\nTwo\nThree\nFour\nFive\nSix\n",
        &"# A long licence\n".repeat(700),
    ] {
        let file = assert_clean(format!("{above}{CLEAN}"));
        assert_eq!(file.reading.left_out[0].line, 1);
        assert_eq!(file.line_of(0), Some(above.lines().count() as u64 + 2));
    }
    assert_eq!(shown(&read("Account,1042\nDay,2024-02-03\n\nid,sum\n1,2\n3,4\n")), "id¦sum / 1¦2 / 3¦4");
}

#[test]
fn empty_rows_and_repeated_headers_are_left_out_and_listed() {
    let file = assert_clean(CLEAN.replace("\n2,", "\n\n,,,\n  \n\u{feff}id,name,day,amount\n2,"));
    let empty = Reason::Empty;
    assert_eq!(left_out(&file), [(3, empty), (4, empty), (5, empty), (6, Reason::RepeatedHeader)]);
    assert_eq!([0, 1, 2, 3].map(|row| file.line_of(row)), [Some(2), Some(7), Some(8), None]);
    assert_eq!(left_out(&assert_clean(CLEAN.replace("\n1,", "\n,,,EUR\n1,"))), [(2, Reason::Units)]);

    let many = assert_clean(format!("{CLEAN}{}", "\n".repeat(1000))).reading;
    assert_eq!((many.left_out.len(), many.left_out_count), (100, 1000));
}

#[test]
fn the_last_comment_is_the_header_if_it_fills_every_column() {
    assert_clean(format!("# Trades\n# {CLEAN}"));
    assert_eq!(shown(&read("# Note\n#ISO,Area\nAD,468\n#1,5\n")), "#ISO¦Area / AD¦468 / #1¦5");
    assert_eq!(shown(&read("# Note\n1,2\n5,4\n")), "¦ / 1¦2 / 5¦4");
    assert_eq!(shown(&read("#101,5\n#102,7\n")), "¦ / #101¦5 / #102¦7");
    assert_eq!(shown(&read("#,name\n1,Al\n2,Bo\n")), "#¦name / 1¦Al / 2¦Bo");
}

#[test]
fn a_last_column_goes_only_if_its_header_and_cells_are_empty() {
    assert_clean(CLEAN.replace('\n', ",\n"));
    assert_clean(CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1));
    assert!(assert_clean(CLEAN.replacen('\n', ",\n", 1)).warnings.is_empty());
    assert_eq!(shown(&read("a,b\n1,\n2,\n")), "a¦b / 1¦ / 2¦");
    assert_eq!(shown(&read("a,b,\n1,2,\n3,4,x\n")), "a¦b¦ / 1¦2¦ / 3¦4¦x");
}

#[test]
fn a_trailer_is_listed_and_its_count_checked() {
    for trailer in [
        "TRAILER|3",
        "TRAILER,3",
        "Total,,,16.50",
        "File Creation Time: 0131 22:01,,,\n,,,",
        "(3 rows affected)",
    ] {
        let file = assert_clean(format!("{CLEAN}{trailer}\n"));
        assert_eq!((left_out(&file)[0], file.warnings.len()), ((5, Reason::Trailer), 0), "{trailer}");
    }
    let file = assert_clean(format!("{CLEAN}TRAILER,1042\n").replace(',', "|"));
    assert_eq!(file.warnings, ["the trailer on line 5 states 1,042 rows, but the file has 3"]);
    assert_eq!(shown(&read("code|sum\nA|1\nB|2\nTRAILER|2\n")), "code¦sum / A¦1 / B¦2");
}

#[test]
fn an_ordinary_last_row_is_a_record_unless_a_setting_says_otherwise() {
    let companies = "name,country,staff,sales\nShell,GB,90,1.5\nEni,IT,30,2.5\n";
    for last in ["Total,FR,100,3.5", "Total,FR,,3.5", "Total Energies,,,3.5", "Repsol,,,"] {
        assert_eq!(read(format!("{companies}{last}\n")).table.rows(), 3, "{last}");
    }
    let rows = |text: &str, trailer| attempt(text, json!({"trailer": trailer})).unwrap().table.rows();
    assert_eq!([rows(companies, true), rows(&format!("{companies}Total,,,4"), false)], [1, 3]);
}

#[test]
fn quoted_text_is_one_cell() {
    let expected = "id¦note / 1¦a,b / 2¦say \"hi\" / 3¦two\nlines / 4¦5\" disk / 5¦C:\\";
    let doubled = "id,note\n1,\"a,b\"\n2,\"say \"\"hi\"\"\"\n3,\"two\nlines\"\n4,5\" disk\n5,\"C:\\\"";
    assert_eq!(shown(&read(doubled)), expected);
    assert_eq!(shown(&read(doubled.replace("\"\"hi\"\"", "\\\"hi\\\""))), expected);
    assert_eq!(shown(&read("id, note\n1, \"a, b\"\n2, c\n")), "id¦note / 1¦a, b / 2¦c");
    assert_eq!(shown(&read("id,name\n1,'Li, Bo'\n2,'O''Neil'\n")), "id¦name / 1¦Li, Bo / 2¦O'Neil");
    assert_eq!(shown(&read("id,name\n1,\"Big\" Jim\n2,'t Hooft\n")), "id¦name / 1¦\"Big\" Jim / 2¦'t Hooft");
}

#[test]
fn line_breaks_in_quotes_hold_wherever_the_file_is_split() {
    let note = "7,looks like a row\n".repeat(50);
    let long = "x\n".repeat(1_500_000);
    let rows: String = (0..3000).map(|id| format!("{id},\"{note}\"\n")).collect();
    let notes = read(format!("id,note\n{rows}3000,\"{long}\"\n")).table.columns[1].to_strings().unwrap();
    assert!(notes == [vec![note; 3000], vec![long]].concat());
}

#[test]
fn a_short_row_is_padded_with_a_warning_unless_its_cells_have_shifted() {
    let file = read(CLEAN.replace(",7\n", "\n"));
    assert_eq!(file.table.to_rows().unwrap()[1], ["2", "Bo Li", "2024-02-01", ""]);
    assert_eq!(file.warnings, ["line 3 has 3 fields of 4. The rest were left empty"]);
    assert_refused(
        CLEAN.replace("Bo Li,", ""),
        json!({}),
        &["line 3: 3 fields", "`7`", "`day`", "--rejects"],
    );
    assert_eq!(shown(&read("a,b,c\n1,2\n3,4\n")), "a¦b¦c / 1¦2¦ / 3¦4¦");
    assert_eq!(shown(&read("1,2\n3,9,5\n8,7,6\n")), "¦¦ / 1¦2¦ / 3¦9¦5 / 8¦7¦6");
    assert_eq!(read(format!("{CLEAN}{}", "4,Al\n".repeat(50))).warnings.len(), 6);
}

#[test]
fn a_broken_row_is_an_error_or_is_set_aside() {
    for (cell, cause) in [("Li, Bo", "5 fields, but the header has 4"), ("\"Bo Li", "a quote never closes")] {
        let text = CLEAN.replace("Bo Li", cell).replace("Müller", "\"Müller\"");
        assert_refused(&text, json!({}), &[&format!("feed.csv, line 3: {cause}. "), "--rejects"]);
        let file = attempt(&text, json!({"setAsideBadRows": true})).unwrap();
        let rejects = serde_json::to_value(&file.rejects).unwrap();
        assert_eq!(rejects, json!([{"line": 3, "cause": cause, "text": format!("2,{cell},2024-02-01,7")}]));
        assert_eq!(file.table.columns[0].to_strings().unwrap(), ["1", "3"]);
    }
    assert_refused("a,b\n1,2,3\n4,5,6\n", json!({}), &["line 2: 3 fields"]);
    assert_refused("a,b\n1,2\n3,\"cut sho", json!({}), &["line 3: a quote never closes"]);
}

#[test]
fn a_value_past_the_limit_of_columns_is_not_taken_for_an_empty_line() {
    let far = ",".repeat(20_000) + "x\n";
    assert_refused(&far, json!({}), &["more columns than the limit"]);
    assert_refused(format!("a,b\n{}{far}3,4\n", "1,2\n".repeat(600)), json!({}), &["line 602"]);
}

#[test]
fn header_cells_are_kept_as_they_are() {
    let file = read("a,a_2,a,,1:00-2:00AM,a.b,$x,select,\"\"\"\", A \n1,2,3,4,5,6,7,8,9,0\n");
    assert_eq!(file.table.names, ["a", "a_2", "a", "", "1:00-2:00AM", "a.b", "$x", "select", "\"", "A"]);
    assert_eq!(shown(&read(",sum\nA,1\nB,2\n")), "¦sum / A¦1 / B¦2");
}

#[test]
fn the_header_is_decided_from_evidence_and_one_setting_flips_it() {
    for (text, header) in [
        ("AED,Dirham\nAFN,Afghani\nALL,Lek\nAMD,Dram\n", false),
        ("Alice,Paris\nBob,Rome\nCarol,Oslo\n", false),
        ("ann,red\nbob,green\ncy,red\n", false),
        ("Name,City\nAlice,Paris\nBob,Rome\n", true),
        ("fruit,taste\nApple,Sweet\nLemon,Sour\n", true),
        ("Ccy,Called\nAFN,Afghani\nALL,Lek\nAMD,Dram\n", true),
        ("2023,2024\n10.5,11\n7,8\n", true),
        ("Land,2023,2024\nFR,1999,11\nDE,7,8\nIT,5,6\n", true),
        ("2023,2024\n2019,2021\n2001,2002\n", false),
        ("1,2,3\n4,5,6\n", false),
        ("Fruit,Mass\nFig,3 g\nDate,7 g\nPear,90 g\nNuts,Mass\nPecan,2 g\n", true),
    ] {
        let (file, flipped) = (read(text), attempt(text, json!({"header": !header})).unwrap());
        assert_eq!((file.reading.header, flipped.reading.header), (header, !header), "{text}");
        assert_eq!(file.table.rows() + flipped.table.rows(), text.lines().count() * 2 - 1);
    }
}

#[test]
fn a_header_alone_one_column_and_one_row_are_tables() {
    assert_eq!(shown(&read("id,name\n")), "id¦name");
    assert_eq!(shown(&read("count,total\n")), "count¦total");
    assert_eq!(shown(&read("7,Al")), "¦ / 7¦Al");
    assert_eq!(shown(&read("id,name\n7,Al")), "id¦name / 7¦Al");
    assert_eq!(shown(&read("name\nBo Li\nLee, Al\nTotal\n")), "name / Bo Li / Lee, Al / Total");
    assert_eq!(shown(&read("amount\n1,5\n2,25\n1.000,75\n")), "amount / 1,5 / 2,25 / 1.000,75");
    assert_eq!(shown(&read("1,5;2,5\n3,5;4,5\n")), "¦ / 1,5¦2,5 / 3,5¦4,5");
}

#[test]
fn what_is_no_table_is_refused_with_its_cause() {
    for empty in ["", "\u{feff}", " \r\n\n"] {
        assert_refused(empty, json!({}), &["feed.csv: the file is empty"]);
    }
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", json!({}), &["a PNG image"]);
    assert_refused(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", json!({}), &[".xls"]);
    assert_refused((0..=255).collect::<Vec<u8>>(), json!({}), &["binary"]);
    assert_refused("a,".repeat(20_001), json!({}), &["line 1", "limit of 20,000"]);
    assert_refused("a".repeat(64_000_100), json!({}), &["line 1", "limit of 64 MB"]);
    assert_refused(CLEAN, json!({"delimiter": "::"}), &["--delimiter cannot be `::`"]);
    assert_refused(CLEAN, json!({"skipLines": 9}), &["--skip-lines"]);

    let (engine, folder) = (Engine::new(&Resources::default()).unwrap(), tempfile::tempdir().unwrap());
    let refusal =
        |name| engine.read(&folder.path().join(name), &ReadOptions::default()).unwrap_err().to_string();
    assert!(refusal("").contains("is a folder") && refusal("gone.csv").contains("no such file"));
}

#[test]
fn every_guess_can_be_overridden() {
    let with = |text: &str, options| shown(&attempt(text, options).unwrap());
    assert_eq!(with("a;b,c\n1;2,3\n", json!({"delimiter": ","})), "a;b¦c / 1;2¦3");
    assert_eq!(with("a,b\n1,\"x\n", json!({"quote": "none"})), "a¦b / 1¦\"x");
    assert_eq!(with("a,b\n1,\"x\\\\\"\n", json!({"escape": "backslash"})), "a¦b / 1¦x\\");
    assert_eq!(with("a,\"b\nc,d\ne,f\n1,2\n", json!({"skipLines": 2})), "e¦f / 1¦2");
}

#[test]
fn padding_goes_only_where_a_whole_column_has_it() {
    assert_eq!(shown(&read("code,note\nAB ,x \nCDE,yy\nF  , zzz\n")), "code¦note / AB¦x  / CDE¦yy / F¦ zzz");
}

#[test]
fn one_formula_guard_comes_off() {
    let file = read("id,'=sum\n1,'=A1\n2,\"'-a,b\"\n3,''@x\n4,'tis\n");
    assert_eq!(shown(&file), "id¦=sum / 1¦=A1 / 2¦-a,b / 3¦'@x / 4¦'tis");
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 1500,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_gives_an_error_or_accounts_for_every_line(text in "([a1é,,;\t \"'\\\\#=\n\n]|Total|# ){0,40}") {
        if let Ok(file) = attempt(&text, json!({"setAsideBadRows": true})) && !text.contains(['"', '\'']) {
            let others = file.reading.left_out.len() + file.rejects.len() + usize::from(file.reading.header);
            assert_eq!(file.table.rows() + others, text.lines().count());
        }
    }
}
