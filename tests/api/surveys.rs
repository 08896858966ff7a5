//! Surveys on the server, and the redundancy of an entity.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::estate::{Survey, trades};
use crate::fixture::{Entity, assert_mentions};
use crate::harness::{Server, send, shared};

fn overlapping() -> Vec<(&'static str, String)> {
    vec![
        ("desk/front.csv", trades("TradeId,Dealt,Book,Amount", 0..60)),
        ("risk.csv", trades("Value,Ref", 0..50)),
        ("limits.csv", trades("TradeId,Book,Amount,Limit", 0..30)),
        ("broken.csv", "a,b\n1,\"never closed\n".to_owned()),
        ("notes.pdf", "no table".to_owned()),
        (".hidden/copy.csv", trades("TradeId,Book", 0..5)),
    ]
}

#[test]
fn a_survey_lists_what_can_go_what_nearly_can_and_what_it_could_not_read() {
    let survey = Survey::of(shared(), &overlapping());
    assert_eq!(
        survey.show("summary"),
        "3 feeds in 1 entity. 1 of them can be switched off without losing a cell."
    );
    let findings = |fields: &str| survey.show(&format!("findings {{ {fields} }}"));
    assert_eq!(
        findings("entities { nodes { name key recordCount cellCount distinctCellCount } }"),
        "Trade TradeId 60 460.0 270.0"
    );
    assert_eq!(
        findings("feeds(canRetire: true) { nodes { name attributes holders { name cellCount } } }"),
        "risk.csv 0,3 desk/front.csv 100.0; limits.csv 60.0"
    );
    assert_eq!(
        findings("feeds(order: OWN_CELLS, descending: true) { nodes { name } }"),
        "desk/front.csv; limits.csv; risk.csv"
    );
    assert_eq!(
        findings(r#"feeds(search: "DESK") { totalCount } feed(file: "limits.csv") { contribution }"#),
        "1 30 cells in Limit"
    );
    assert_eq!(findings("nearMisses { nodes { feed columns to } }"), "limits.csv Limit desk/front.csv");
    assert_eq!(findings("unreadable { nodes { file } } passedOverCount"), "broken.csv 1");
    let unknown =
        survey.fill(r#"{ survey(id: $survey) { findings { feeds(entity: "None") { totalCount } } } }"#);
    assert_eq!(survey.server.error_code(&unknown), "NOT_FOUND");
}

#[test]
fn a_second_run_reads_only_what_changed_and_stale_findings_are_not_adopted() {
    let survey = Survey::of(shared(), &overlapping());
    survey.add(&overlapping()).data();
    assert_eq!(survey.show("isStale"), "false");
    survey.add(&[("risk.csv", trades("Value,Ref", 0..70))]).data();
    assert_eq!(survey.show("isStale"), "true");
    assert_eq!(
        survey.server.error_code(&survey.fill("mutation { adoptSurvey(id: $survey) { id } }")),
        "BAD_REQUEST"
    );
    survey.run();
    assert_eq!(
        survey.show("isStale findings { unchangedCount feeds(canRetire: true) { totalCount } }"),
        "false 2 0"
    );
    survey.server.query(
        &survey.fill(r#"mutation { removeSurveyFiles(survey: $survey, paths: ["risk.csv"]) { id } }"#),
    );
    survey.run();
    assert_eq!(survey.show("findings { fileCount } job { kind state version }"), "2 SURVEY SUCCEEDED -");
}

#[test]
fn a_search_finds_headers_and_values_in_any_spelling_also_after_a_restart_with_no_cache() {
    let mut server = Server::start(&[]);
    let mut survey = Survey::of(&server, &overlapping());
    server.stop();
    for part in ["cache", "surveys"] {
        std::fs::remove_dir_all(server.data().join(format!("converge-{part}"))).unwrap();
    }
    server.restart();
    survey.server = server.clone();
    let search = |text: &str| {
        survey
            .show(&format!(r#"search(text: "{text}") {{ nodes {{ kind file column rowCount firstRow }} }}"#))
    };
    assert_eq!(search("trade id"), "COLUMN desk/front.csv TradeId 60 -; COLUMN limits.csv TradeId 30 -");
    assert_eq!(search("trd410280"), "VALUE desk/front.csv TradeId 1 41; VALUE risk.csv Ref 1 41");
    assert_eq!(search("14/03/2025"), "VALUE desk/front.csv Dealt 4 2");
    assert_mentions(&search("7,919.010"), &["VALUE risk.csv Value 1 2"]);
    assert_eq!(search("TRD41"), "[]");
    assert_eq!(survey.show("findings { fileCount }"), "3");
}

#[test]
fn a_zip_replaces_the_files_and_anything_else_is_refused() {
    let survey = Survey::of(shared(), &overlapping());
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["one/a.csv", "../two/b.csv"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(trades("TradeId,Book", 0..20).as_bytes()).unwrap();
    }
    let replace = |bytes: &[u8]| {
        let query =
            survey.fill("mutation($zip: Upload!) { replaceSurveyFiles(survey: $survey, zip: $zip) { id } }");
        send(survey.server.multipart(&query, json!({ "zip": null }), &[("variables.zip", "all.zip", bytes)]))
    };
    assert_eq!(replace(b"a,b\n1,2\n").code(), "UNREADABLE_FILE");
    replace(zip.finish().unwrap().get_ref()).data();
    survey.run();
    assert_eq!(
        survey.show("files { nodes { path } } findings { feeds(canRetire: true) { totalCount } }"),
        "one/a.csv; two/b.csv 1"
    );
}

#[test]
fn paths_are_checked_and_a_survey_with_no_table_does_not_run() {
    let (survey, file) = (Survey::empty(shared()), || trades("TradeId,Book", 0..5));
    assert_eq!(survey.add(&[("../up.csv", file())]).code(), "BAD_REQUEST");
    assert_eq!(survey.add(&[("a.csv", file()), ("./a.csv", file())]).code(), "BAD_REQUEST");
    assert_eq!(survey.add(&[(&"a".repeat(1001), file())]).code(), "LIMIT_EXCEEDED");
    assert_eq!(
        survey.server.error_code(&survey.fill("mutation { runSurvey(id: $survey) { id } }")),
        "BAD_REQUEST"
    );
    assert_eq!(survey.server.get(&format!("/report/survey/{}/html", survey.id)).status, 404);
    survey.server.query(&survey.fill("mutation { deleteSurvey(id: $survey) }"));
    assert_eq!(survey.show("id"), "-");
}

#[test]
fn reports_download_in_each_format_with_names_as_text() {
    let files = ["<b>x.csv", "y.csv"].map(|name| (name, trades("TradeId,Book", 0..20)));
    let survey = Survey::of(shared(), &files);
    let report = |format: &str| {
        survey.server.download(&survey.show(&format!("findings {{ reportUrl(format: {format}) }}")))
    };
    let page = String::from_utf8(report("HTML")).unwrap();
    assert!(page.contains("b&#62;x.csv") && !page.contains("<b>x"), "{page}");
    assert_eq!(serde_json::from_slice::<Value>(&report("JSON")).unwrap()["retire"], json!(["<b>x.csv"]));
    let workbook: calamine::Xlsx<_> = calamine::Reader::new(Cursor::new(report("XLSX"))).unwrap();
    assert!(calamine::Reader::sheet_names(&workbook).contains(&"Retire".to_owned()));
}

#[test]
fn a_hand_built_entity_has_the_same_report_by_the_mappings_that_were_accepted() {
    let entity = Entity::with(&[
        ("front.csv", trades("TradeId,Dealt,Book,Amount", 0..60)),
        ("risk.csv", trades("Value,Ref", 0..50)),
        ("limits.csv", trades("TradeId,Book,Amount,Limit", 0..30)),
        ("legs.csv", trades("SettlementId,Settles", 0..40)),
    ]);
    let verdicts = || entity.show("redundancy { feeds { nodes { name canRetire sharedCellCount } } }");
    assert_eq!(verdicts(), "front false 130.0; legs false 20.0; limits false 90.0; risk true 100.0");
    assert_mentions(&entity.show(r#"redundancy { feed(file: "legs") { warnings } }"#), &["details"]);
    entity.publish(r#"mapColumn(dataset: $limits, column: "Limit", mapping: { kind: SKIP })"#);
    entity.publish(r#"mapColumn(dataset: $risk, column: "Value", mapping: { kind: NEW })"#);
    assert_eq!(verdicts(), "front false 110.0; legs false 20.0; limits true 90.0; risk false 50.0");
    let page = entity.server.download(&entity.show("redundancy { reportUrl }"));
    assert_mentions(&String::from_utf8(page).unwrap(), &["Redundancy in Entity", "limits"]);
    assert_eq!(Entity::empty(shared()).show("redundancy { feeds { totalCount } }"), "0");
}

#[test]
fn a_server_with_one_thread_does_every_kind_of_work() {
    let server = crate::harness::Server::start(&["--threads", "1"]);
    let samples = crate::harness::repository().join("samples");
    for flags in [&[samples.to_str().unwrap(), "--survey", "Bank"][..], &["--samples"]] {
        let load = crate::harness::converge().arg("load").args(flags).args(["--server", &server.url]).spawn();
        let mut load = load.unwrap();
        crate::systems::wait_for("it is loaded", || load.try_wait().unwrap().is_some());
        assert!(load.wait().unwrap().success());
    }
    let found = server.query(r#"{ survey(name: "Bank") { search(text: "TRD410002") { totalCount } } }"#);
    assert!(found["survey"]["search"]["totalCount"].as_u64() > Some(0));
}
