//! The next export of a dataset.

use std::fs;

use serde_json::Value;

use crate::fixture::{BACK, Entity, FRONT, assert_mentions, brief, table};
use crate::harness::converge;

const DELTA: &str =
    "series version { number delta { overlap commonRows changedRows changedCells addedRows removedRows } }";

fn feed(rows: std::ops::Range<usize>, price: usize) -> String {
    table("Id,Name,Price", rows.len(), |row| {
        format!("K{0},Firm {0},{1}", rows.start + row, price + rows.start + row)
    })
}

fn with_feed() -> Entity {
    Entity::with(&[("prices.csv", feed(0..20, 100))])
}

#[test]
fn a_version_is_identical_partly_the_same_or_disjoint_and_that_suggests_the_series() {
    let snapshot = with_feed();
    snapshot.next_version("$prices", &feed(0..20, 100).replace(',', ";"));
    assert_eq!(snapshot.dataset("$prices", DELTA), "- 2 IDENTICAL 20 0 0 0 0");
    let id = snapshot.record("K5", "id");
    snapshot.next_version("$prices", &feed(2..23, 100).replace("Firm 5,105", "Firm five,7"));
    assert_eq!(snapshot.dataset("$prices", DELTA), "SNAPSHOT 3 PARTIAL 18 1 2 3 2");
    assert_eq!(
        (snapshot.show("recordCount"), snapshot.record("K5", "id values")),
        ("21".into(), format!("{id} K5,Firm five,7"))
    );

    let batches = with_feed();
    batches.next_version("$prices", &feed(20..30, 100));
    assert_eq!(batches.dataset("$prices", DELTA), "BATCHES 2 DISJOINT 0 0 0 10 20");
    batches.next_version("$prices", &feed(19..21, 500));
    assert_eq!(
        batches.values("Price", r#"filter: [{attribute: "Id", values: ["K18", "K19", "K20"]}]"#),
        "118,519,520"
    );
    assert_eq!(
        batches.show("recordCount datasets { nodes { versions { nodes { number rowCount isInUse } } } }"),
        "30 3 2 true; 2 10 true; 1 20 true"
    );
}

#[test]
fn a_snapshot_that_would_lose_many_rows_waits_as_a_draft() {
    let entity = with_feed();
    let cut_short = ("prices.csv", &*feed(0..8, 200));
    for _ in 0..2 {
        assert_mentions(
            &entity.try_version("$prices", cut_short, ""),
            &["NEEDS_REVIEW", "drop 12 of the 20 rows"],
        );
    }
    assert_eq!(entity.show("version recordCount drafts { totalCount }"), "1 20 1");
    let (draft, fields) = (
        entity.waiting_draft(),
        "isVersion nextVersion { number series } effect { recordsAfter problems { kind rows } }",
    );
    assert_eq!(
        (draft.show(fields), draft.refusal()),
        ("true 2 SNAPSHOT 8 LOSS_UNCONFIRMED 12".into(), "NEEDS_REVIEW".into())
    );
    assert_eq!(draft.change("series: BATCHES").show(fields), "true 2 BATCHES 20 []");
    draft.change("series: SNAPSHOT, allowLoss: true").accept();
    assert_eq!(entity.show("recordCount datasets { totalCount } drafts { totalCount }"), "8 1 0");

    // A snapshot is not taken for a batch on a guess either.
    assert_mentions(
        &entity.try_version("$prices", ("next.csv", &feed(50..60, 0)), ""),
        &["drop 8 of the 8 rows"],
    );
    assert_eq!(entity.try_version("$prices", ("next.csv", &feed(50..60, 0)), "allowLoss: true"), "SUCCEEDED");
}

#[test]
fn rows_that_only_share_their_numbers_are_not_replaced_on_a_guess() {
    let batch = |name: &str| table("Id,Name", 20, |row| format!("{},{name} {row}", row + 1));
    let entity = Entity::with(&[("people.csv", batch("North"))]);
    assert_mentions(
        &entity.try_version("$people", ("next.csv", &batch("South")), ""),
        &["NEEDS_REVIEW", "other values in every column"],
    );
}

#[test]
fn a_wrong_guess_of_the_series_can_be_put_right() {
    let entity = with_feed();
    entity.next_version("$prices", &feed(2..22, 100));
    entity.publish("setSeries(dataset: $prices, series: BATCHES)");
    assert_eq!(entity.show("recordCount"), "22");
    assert_eq!(entity.refusal("setSeries(dataset: $prices, series: SNAPSHOT)"), "NEEDS_REVIEW");
    entity.publish("setSeries(dataset: $prices, series: SNAPSHOT, allowLoss: true)");
    assert_eq!(entity.show("recordCount"), "20");
}

#[test]
fn columns_may_be_added_renamed_reordered_and_respelled_with_no_review() {
    let entity = Entity::with(&[FRONT, BACK]);
    let next = "Title;Id;Due;Amount;Grade\nAsh;A1;31/01/2025;10,5;x\nBirch;A2;01/02/2025;9;y\nCedar;A3;25/12/2024;100;x\nDouglas fir;A4;01/03/2025;-2;z\nElm;A5;;;x\n";
    entity.next_version("$front", next);
    let columns = "version { delta { changedCells addedColumns removedColumns renamedColumns { from to } isReordered } } columns { nodes { id name } }";
    assert_eq!(
        entity.dataset("$front", columns),
        "0 Grade [] Name Title true Name Title; Id Id; Due Due; Amount Amount; Grade Grade"
    );
    assert_eq!(entity.attributes(), "Id,Name,Amount,Due,Owner,Grade");
    assert_eq!(entity.record("A1", "values"), "A1,Ash,10.5,2025-01-31,North,x");
    entity.next_version("$front", &next.replace("Ash", "Aspen"));
    assert_eq!(entity.dataset("$front", "version { delta { changedCells renamedColumns { to } } }"), "1 []");
}

#[test]
fn a_lost_column_or_a_broken_type_needs_review_and_a_column_returns_as_it_was() {
    let entity = Entity::with(&[FRONT, BACK]);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Amount", name: "Sum")"#);
    let lacking =
        BACK.1.lines().map(|line| line.rsplit_once(',').unwrap().0.to_owned() + "\n").collect::<String>();
    assert_mentions(
        &entity.try_version("$back", ("next.csv", &lacking), ""),
        &["NEEDS_REVIEW", "lacks the column `Owner`"],
    );
    entity.waiting_draft().change("allowLoss: true").accept();
    assert_eq!(entity.attributes(), "Id,Name,Sum,Due");
    entity.next_version("$back", BACK.1);
    assert_eq!(entity.attributes(), "Id,Name,Sum,Due,Owner");

    assert_mentions(
        &entity.try_version("$back", ("next.csv", &BACK.1.replace(",7,", ",tbc,")), ""),
        &["NEEDS_REVIEW", "`tbc`"],
    );
    let draft = entity.waiting_draft();
    assert_eq!(
        draft
            .show("nextVersion { delta { retypedColumns { column from to } } } effect { problems { kind } }"),
        "Amount NUMERIC STRING TYPE_MISFIT"
    );
    draft.change(r#"columns: [{id: "Amount", type: STRING}]"#).accept();
    assert_eq!(entity.record("A5", r#"value(attribute: "Sum")"#), "tbc");
}

#[test]
fn any_version_can_be_viewed_downloaded_compared_and_restored() {
    let entity = with_feed();
    let first = entity.csv();
    entity.next_version("$prices", &feed(1..21, 100).replace(",105", ",7"));
    assert_eq!(
        entity.dataset("$prices", "version(number: 1) { rows(first: 1) { totalCount nodes { values } } }"),
        "20 K0,Firm 0,100"
    );
    assert_eq!(
        entity.server.download(&entity.dataset("$prices", "version(number: 1) { downloadUrl }")),
        feed(0..20, 100).as_bytes()
    );
    let rows = |table: &str| {
        entity.dataset(
            "$prices",
            &format!("compareVersions(from: 1, to: 2) {{ rows(table: {table}) {{ nodes {{ values }} }} }}"),
        )
    };
    assert_eq!(
        ["CHANGED_CELLS", "REMOVED_ROWS", "ADDED_ROWS"].map(rows),
        ["6,5,K5,Price,105,7", "1,K0,Firm 0,100", "20,K20,Firm 20,120"]
    );
    entity.publish("restoreDatasetVersion(dataset: $prices, number: 1)");
    assert_eq!(
        (entity.csv(), entity.dataset("$prices", "version { number restores }")),
        (first, "3 1".into())
    );
    assert_eq!(entity.refusal("restoreDatasetVersion(dataset: $prices, number: 4)"), "NOT_FOUND");

    let batches = with_feed();
    (1..3).for_each(|batch| batches.next_version("$prices", &feed(batch * 20..batch * 20 + 5, 100)));
    batches.publish("restoreDatasetVersion(dataset: $prices, number: 2)");
    batches.next_version("$prices", &feed(90..91, 100));
    assert_eq!(batches.show("recordCount"), "26");
}

#[test]
fn load_knows_a_feed_by_its_name_and_columns_and_says_what_waits() {
    let (entity, folder) =
        (Entity::with(&[("prices_2025-03.csv", feed(0..20, 100))]), tempfile::tempdir().unwrap());
    let load = |name: &str, text: &str, flags: &[&str]| {
        fs::write(folder.path().join(name), text).unwrap();
        let mut command = converge();
        command.args(["load", "--json", "--entity", &entity.name, "--server", &entity.server.url]);
        let output = command.args(flags).arg(folder.path().join(name)).output().unwrap();
        let Ok(printed) = serde_json::from_slice::<Value>(&output.stdout) else {
            return String::from_utf8(output.stderr).unwrap();
        };
        brief(
            &["records", "datasets"]
                .map(|field| printed[field].clone())
                .into_iter()
                .chain([printed["edits"]["waiting"].clone()])
                .collect(),
        )
    };
    entity.working_copy("$prices_2025", &feed(0..20, 100).replace(",105", ",5"));
    assert_eq!(load("prices_2025-04.csv", &feed(1..22, 200), &[]), "21,1,1");
    assert_eq!(load("prices_2025-03.csv", &feed(0..20, 100), &[]), "21,1,1", "it has that file");
    assert_mentions(
        &load("prices_2025-05.csv", &feed(1..5, 300), &[]),
        &["drop 17 of the 21 rows", "--allow-loss"],
    );
    assert_eq!(load("prices_2025-05.csv", &feed(1..5, 300), &["--series", "batches"]), "21,1,1");
    assert_eq!(load("paris.csv", &feed(40..42, 300), &[]), "23,2,1");
    assert_eq!(load("whatever.csv", &feed(42..44, 300), &["--dataset", "paris"]), "25,2,1");
    assert_eq!(load("paris 2.csv", &feed(44..46, 300), &["--as-new"]), "27,3,1");
}
