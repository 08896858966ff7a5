//! Downloading a master, a part of one, or a comparison.

use std::fs;
use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use serde_json::Value;

use crate::fixture::{BACK, Entity, FRONT, brief};
use crate::harness::{converge, shared};

const VIEW: &str = r#"masterRecords(first: 1, attributes: ["Name", "Amount"], search: "2025",
    filter: [{ attribute: "Amount", operator: GREATER, value: "0" }], sort: [{ attribute: "Amount" }])"#;

fn export(entity: &Entity, format: &str) -> Vec<u8> {
    shared().download(&entity.show(&format!("{VIEW} {{ exportUrl(format: {format}) }}")))
}

fn csv_at(url: &Value) -> String {
    String::from_utf8(shared().download(&brief(url))).unwrap()
}

#[test]
fn a_csv_export_has_the_whole_list_as_it_was_narrowed_and_sorted() {
    assert_eq!(export(&Entity::with(&[FRONT]), "CSV"), b"Name,Amount\nBirch,9.00\nAsh,10.50\n");
}

#[test]
fn a_workbook_has_numbers_as_numbers() {
    let mut workbook = Xlsx::new(Cursor::new(export(&Entity::with(&[FRONT]), "XLSX"))).unwrap();
    let sheet = workbook.worksheet_range_at(0).unwrap().unwrap();
    assert_eq!(sheet.height(), 3);
    assert_eq!(sheet.rows().next_back().unwrap(), [Data::String("Ash".into()), Data::Float(10.5)]);
}

#[test]
fn a_parquet_export_reads_back_as_the_same_table() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("part.parquet"), export(&Entity::with(&[FRONT]), "PARQUET")).unwrap();
    let merge =
        converge().args(["merge", "part.parquet", "--out", "out"]).current_dir(&folder).output().unwrap();
    assert!(merge.status.success(), "{merge:?}");
    assert_eq!(
        fs::read_to_string(folder.path().join("out/master.csv")).unwrap(),
        "Name,Amount\nBirch,9.00\nAsh,10.50\n"
    );
}

#[test]
fn a_whole_master_is_at_a_path_of_its_name() {
    let name = "P&L / März v1.2";
    Entity { server: shared().clone(), id: shared().create_entity(name), name: name.into() }.load(&[FRONT]);
    for (extension, start, kind) in
        [("csv", "Id,Name", "text/csv"), ("xlsx", "PK", "spreadsheetml"), ("parquet", "PAR1", "parquet")]
    {
        let reply = shared().get(&format!("/export/P%26L%20%2F%20M%C3%A4rz%20v1.2.{extension}"));
        assert!(reply.text().starts_with(start), "{}", reply.text());
        assert!(reply.headers["content-type"].to_str().unwrap().contains(kind));
    }
    for (path, status) in
        [("/export/Missing.csv", 404), ("/export/Missing.pdf", 400), ("/export?format=csv&link=x", 400)]
    {
        assert_eq!(shared().get(path).status, status, "{path}");
    }
}

#[test]
fn text_that_would_run_as_a_formula_is_guarded_in_csv_only() {
    let entity = Entity::with(&[("a.csv", "Id,Note,Balance\nA1,=1+1,-5\nA2,plain,3\n")]);
    assert_eq!(entity.csv(), "Id,Note,Balance\nA1,'=1+1,-5\nA2,plain,3\n");
    assert_eq!(entity.values("Note", ""), "=1+1,plain");
}

#[test]
fn a_link_stays_on_the_master_that_gave_it() {
    let entity = Entity::with(&[FRONT]);
    let (url, before) = (entity.read("masterRecords { exportUrl }"), entity.csv());
    entity.load(&[BACK]);
    assert_eq!(csv_at(&url), before);
}

#[test]
fn an_export_of_no_records_still_has_its_header() {
    let entity = Entity::with(&[FRONT]);
    assert_eq!(
        csv_at(&entity.read(r#"masterRecords(search: "nothing") { exportUrl }"#)),
        "Id,Name,Amount,Due\n"
    );
    for format in ["XLSX", "PARQUET"] {
        let url =
            entity.show(&format!(r#"masterRecords(search: "nothing") {{ exportUrl(format: {format}) }}"#));
        assert!(shared().download(&url).starts_with(b"P"));
    }
}

#[test]
fn conflicts_rows_and_comparisons_export_as_they_are_listed() {
    let entity = Entity::with(&[FRONT, BACK]);
    let comparison =
        |list: &str| format!("{{ comparison(left: $front, right: $back) {{ {list} {{ exportUrl }} }} }}");
    for (query, row) in [
        (
            r#"{ entity(id: $entity) { conflicts(attribute: "Name") { exportUrl } } }"#.to_owned(),
            "Elm,front,Wych elm,back",
        ),
        (r#"{ dataset(id: $back) { rows(search: "fig") { exportUrl } } }"#.to_owned(), "A6,Fig,1,Coast"),
        (comparison("onlyRightRows"), "6,A6,Fig,1.0,Coast"),
        (comparison("commonRows(differing: true)"), "Elm,Wych elm"),
    ] {
        let csv = csv_at(&entity.query(&query));
        assert!(csv.lines().count() == 2 && csv.contains(row), "{query}: {csv}");
    }
    assert_eq!(entity.show("datasets { exportUrl }"), "-");
}

#[test]
fn a_records_details_export_alone() {
    let entity = Entity::sample("settlements");
    let found = entity.read(
        r#"recordsByKey(keys: [["000405907"]]) { details(dataset: $3, first: 1) { totalCount exportUrl } }"#,
    );
    let details = &found["recordsByKey"][0]["details"];
    let exported = String::from_utf8(shared().download(details["exportUrl"].as_str().unwrap())).unwrap();
    let legs = exported.lines().skip(1).collect::<Vec<_>>();
    assert_eq!(details["totalCount"], legs.len());
    assert!(legs.len() > 1 && legs.iter().all(|leg| leg.contains(",000405907,")), "{exported}");
}
