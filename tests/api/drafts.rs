//! An upload's proposal, and its way into the master.

use serde_json::json;

use crate::fixture::{BACK, Draft, Entity, FRONT, assert_mentions, brief, sample_files};
use crate::harness::{send, shared};

const RAGGED: (&str, &str) = ("ragged.csv", "Id,Size\nA1,1\nA2,2\nA3,3,4,5\nA4,4\nA5,5\nA6,6\n");

#[test]
fn an_upload_gives_a_proposal_and_its_effect_and_leaves_the_master_alone() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    assert_eq!(
        draft.show("status fileName isChange baseVersion isStale job { state }"),
        "READY back.csv false 1 false SUCCEEDED"
    );
    assert_eq!(draft.read("fileSize")["fileSize"], BACK.1.len() as f64);
    assert_eq!(
        draft.show(
            "proposal { rowCount primaryKey join { columns attributes shape matchedRows } newRecordCount }"
        ),
        "6 Id Id Id ONE_TO_ONE 5 1"
    );
    assert_eq!(
        draft.show(
            "effect { recordsBefore recordsAfter recordsAdded rowsMatched conflictsBefore conflictsAfter
                attributesAdded attributesRemoved problems { kind } }"
        ),
        "5 6 1 5 0 1 Owner [] []"
    );
    assert_eq!(entity.show("version recordCount drafts { totalCount }"), "1 5 1");
}

#[test]
fn a_proposal_comes_with_its_evidence() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    let evidence = "mapping { kind attributes compared agreeing disagreements { row key value expected } }";
    assert_eq!(draft.column("Name", evidence), "SAME Name 5 4 5 A5 Wych elm Elm");
    assert_eq!(draft.column("Amount", "type statistics { empty distinct }"), "NUMERIC 0 6");
    assert_eq!(draft.column("Owner", "mapping { kind starts }"), "NEW Owner");
    assert!(draft.column("Name", "potentialMatches").starts_with("Name"));
    assert!(draft.show("proposal { keyCandidates { columns unique } }").starts_with("Id true; "));
}

#[test]
fn a_drafts_rows_are_paged_and_searched_as_they_are_written() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(FRONT);
    assert_eq!(
        draft.show("rows(first: 1, offset: 1) { totalCount columns nodes { number values } }"),
        "5 Id,Name,Amount,Due 2 A2,Birch,9,2025-02-01"
    );
    assert_eq!(draft.show(r#"rows(search: "ELM") { nodes { number value(column: "Due") } }"#), "5 -");
}

#[test]
fn accepting_publishes_the_dataset_under_the_promised_id_and_ends_the_draft() {
    let entity = Entity::with(&[FRONT]);
    let draft = entity.upload(BACK);
    let id = draft.change(r#"description: "From operations""#).show("datasetId");
    assert_eq!(draft.accept(), 2);
    assert_eq!(
        entity.show("recordCount datasets(offset: 1) { nodes { id description } }"),
        format!("6 {id} From operations")
    );
    assert!(!draft.exists());
    assert_eq!(draft.refusal(), "NOT_FOUND");
}

#[test]
fn accepting_twice_at_once_adds_the_dataset_once() {
    let entity = Entity::with(&[FRONT]);
    let id = entity.upload(BACK).id;
    let twice = format!("mutation {{ a: acceptDraft(id: {id}) {{ id }} b: acceptDraft(id: {id}) {{ id }} }}");
    send(shared().graphql(&twice, json!({})));
    entity.publish(r#"describeDataset(id: $front, description: "After both")"#);
    assert_eq!(entity.show("datasets { totalCount }"), "2");
}

#[test]
fn a_discarded_draft_leaves_no_trace() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(FRONT);
    let discard = format!("mutation {{ discardDraft(id: {}) }}", draft.id);
    assert_eq!(shared().query(&discard)["discardDraft"], draft.id);
    assert_eq!(entity.show("version drafts { totalCount }"), "0 0");
    assert_eq!(shared().error_code(&discard), "NOT_FOUND");
    assert_eq!(draft.change_error("key: []"), "NOT_FOUND");
}

#[test]
fn a_file_that_is_no_table_fails_under_its_own_name() {
    let entity = Entity::empty(shared());
    for file in [("empty.csv", ""), ("paper.csv", "%PDF-1.7\n\0\0\u{1}\u{2}\0\0\0"), RAGGED] {
        let draft = entity.upload(file);
        assert_eq!(
            draft.show("status error { code } proposal { rowCount } effect { grain }"),
            "FAILED UNREADABLE_FILE - -"
        );
        let message = draft.show("error { message }");
        assert!(message.starts_with(file.0), "{message}");
        assert_eq!(draft.refusal(), "UNREADABLE_FILE");
        assert!(draft.exists());
    }
}

#[test]
fn broken_rows_can_be_set_aside_and_read_later() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(RAGGED);
    assert_mentions(&draft.show("error { message }"), &["line 4"]);
    assert_eq!(
        draft.change("reading: { setAsideBadRows: true }").show("status proposal { rowCount }"),
        "READY 5"
    );
    draft.accept();
    assert_eq!(
        entity.show("datasets { nodes { rejects { totalCount nodes { line text } } } }"),
        "1 4 A3,3,4,5"
    );
    entity.load(&[("more.csv", "Id,Colour\nA1,red\nA2,blue\nA4,green\nA5,grey\nA6,pink\n")]);
    assert_eq!(brief(&entity.query("{ dataset(id: $ragged) { rejects { totalCount } } }")), "1");
}

#[test]
fn reading_options_come_with_the_upload_and_can_be_replaced() {
    let entity = Entity::empty(shared());
    let upload = entity.fill(
        r#"mutation($file: Upload!) { uploadDataset(entity: $entity, file: $file, description: "Old system",
            reading: { encoding: "windows-1252", delimiter: ";", header: false, skipLines: 1 }) { id } }"#,
    );
    let file = ("variables.file", "towns.txt", &b"Id;Town\nA1;Z\xfcrich\nA2;Gen\xe8ve\n"[..]);
    let mut data = send(shared().multipart(&upload, json!({ "file": null }), &[file])).data();
    let draft = Draft { entity: &entity, id: data["uploadDataset"]["id"].take() };
    assert_eq!(
        draft.show("description proposal { reading { header delimiter } } rows { nodes { values } }"),
        "Old system false ; A1,Zürich; A2,Genève"
    );
    draft.change(r#"reading: { encoding: "windows-1252", header: true }"#).accept();
    assert_eq!(entity.attributes(), "Id,Town");
}

#[test]
fn choices_about_columns_that_a_new_reading_loses_do_not_block_the_draft() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(FRONT);
    draft.change(r#"key: ["Name"], columns: [{ id: "Name", name: "Tree" }]"#);
    draft.change("reading: { header: false }, key: null");
    assert_eq!(draft.show("status error { message } proposal { rowCount }"), "READY - 6");
}

#[test]
fn a_reading_option_that_makes_no_sense_is_refused() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(FRONT);
    for reading in [r#"delimiter: "abc""#, r#"encoding: "klingon""#, r#"escape: "x""#] {
        assert_eq!(draft.change_error(&format!("reading: {{ {reading} }}")), "BAD_REQUEST", "{reading}");
    }
}

#[test]
fn a_title_and_a_trailer_are_listed_as_left_out() {
    let (entity, (name, text)) = (Entity::empty(shared()), &sample_files("settlements")[2]);
    assert_eq!(
        entity
            .upload((name, text))
            .show("proposal { rowCount reading { leftOutCount leftOut { line reason } } }"),
        "280 2 1 title; 283 trailer"
    );
}

#[test]
fn a_draft_is_proposed_again_against_a_newer_master_and_keeps_its_choices() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(BACK);
    draft.change(r#"columns: [{ id: "Owner", name: "Region" }]"#);
    assert_eq!(draft.show("baseVersion proposal { join { columns } }"), "0 -");
    entity.load(&[FRONT]);
    assert_eq!(
        draft.show("baseVersion isStale proposal { join { columns } } effect { attributesAdded }"),
        "1 false Id Region"
    );
    draft.accept();
    assert_eq!(entity.attributes(), "Id,Name,Amount,Due,Region");
}

#[test]
fn files_of_one_name_become_datasets_of_different_names() {
    let entity = Entity::with(&[FRONT]);
    entity.upload((FRONT.0, BACK.1)).accept();
    let names = entity.read("datasets { nodes { name fileName } }")["datasets"]["nodes"].take();
    assert_ne!(names[0]["name"], names[1]["name"]);
    assert_eq!(names[0]["fileName"], names[1]["fileName"]);
    assert_eq!(entity.show("recordCount conflictCount"), "6 1");
}

#[test]
fn a_file_with_only_a_header_gives_attributes_and_no_records() {
    let entity = Entity::with(&[("bare.csv", "Id,Name\n")]);
    assert_eq!((entity.show("recordCount"), entity.attributes()), ("0".into(), "Id,Name".into()));
    assert_eq!(entity.values("Id", r#"search: "a", sort: [{ attribute: "Name" }]"#), "");
    entity.load(&[FRONT]);
    assert_eq!(entity.values("Id", ""), "A1,A2,A3,A4,A5");
}

#[test]
fn a_workbooks_sheet_can_be_chosen() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, header) in [("March", "Size"), ("April", "Weight")] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_column(0, 0, ["Id", "A1", "A2"]).unwrap().write(0, 1, header).unwrap();
        sheet.write_column(1, 1, [5, 7]).unwrap();
    }
    let entity = Entity::empty(shared());
    let id = shared().upload(&entity.id, "book.xlsx", workbook.save_to_buffer().unwrap());
    let draft = Draft { entity: &entity, id: json!(id) };
    assert_eq!(
        draft.show("proposal { reading { sheet sheets } } rows { columns }"),
        "March March,April Id,Size"
    );
    assert_mentions(
        &draft.change(r#"reading: { sheet: "May" }"#).show("error { message }"),
        &["March", "April"],
    );
    draft.change(r#"reading: { sheet: "April" }"#).accept();
    assert_eq!(entity.csv(), "Id,Weight\nA1,5\nA2,7\n");
    entity.load(&[FRONT]);
    assert_eq!(entity.show("datasets { nodes { reading { sheet sheets } } }"), "April March,April; - []");
}

#[test]
fn columns_with_the_same_header_or_none_each_have_an_id() {
    let entity = Entity::empty(shared());
    let draft = entity.upload(("a.csv", "Id,Size,Size,\nA1,1,4,7\nA2,2,5,8\nA3,3,6,9\n"));
    let ids = draft.show("proposal { columns(offset: 2) { nodes { id } } }");
    for (id, name) in ids.split("; ").zip(["Width", "Depth"]) {
        draft.change(&format!(r#"columns: [{{ id: "{id}", name: "{name}" }}]"#));
    }
    draft.accept();
    assert!(entity.csv().starts_with("Id,Size,Width,Depth\nA1,1,4,7\n"), "{}", entity.csv());
}

#[test]
fn a_file_name_loses_its_folders() {
    let entity = Entity::empty(shared());
    for name in ["exports/2025/front.csv", "../front.csv"] {
        assert_eq!(entity.upload((name, FRONT.1)).show("status fileName"), "READY front.csv");
    }
}
