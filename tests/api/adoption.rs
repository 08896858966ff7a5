//! Making entities of a survey, through the API and `converge load`.

use std::fs;

use serde_json::{Value, json};

use crate::estate::{Survey, trades};
use crate::fixture::{assert_mentions, brief};
use crate::harness::{Server, converge, shared};

const DATASETS: &str = "datasets { nodes { name versions { totalCount } } }";
const WAITING: &str = "drafts { nodes { fileName isVersion analysed { doubt } } }";

#[test]
fn adoption_merges_the_best_connected_first_queues_doubts_and_can_be_repeated() {
    let mut server = Server::start(&["--collect-every", "1s"]);
    server.create_entity("trade");
    let odd = trades("TradeId,Book,Limit", 0..40).replace("Book 1", "Desk 1");
    let mut survey = Survey::of(
        &server,
        &[
            ("a.csv", trades("Value,Ref", 0..50)),
            ("b.csv", trades("TradeId,Dealt,Book,Amount", 0..60)),
            ("c.csv", odd),
            ("settlements.csv", trades("SettlementId,Settles,Agent", 0..80)),
        ],
    );
    for _ in 0..2 {
        survey.adopt();
        assert_eq!(
            survey.adopted(&format!("name version recordCount {DATASETS}")),
            "Trade 2 1 60 b 1; a 1; Settlements 1 80 settlements 1"
        );
        let queue =
            brief(&server.query("{ reviewQueue { nodes { entity { name } fileName analysed { doubt } } } }"));
        assert_eq!(
            queue,
            "Trade 2 c.csv `Book`: It is named like `Book`, but agrees with it in only 52.5% of 40 rows."
        );
    }
    assert_eq!(brief(&server.query(r#"{ entity(name: "trade") { version } }"#)), "0");
    let related = r#"{ entity(name: "Trade 2") { recordsByKey(keys: [["TRD410007"]]) {
        related { relationship { direction other { name } } records { nodes { value(attribute: "SettlementId") } } } } } }"#;
    assert_eq!(brief(&server.query(related)), "REFERRED_BY Settlements STL900002; STL900003");

    // The files outlive their survey.
    server.query(&survey.fill("mutation { deleteSurvey(id: $survey) }"));
    while server.metric("converge_files_collected") == 0.0 {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    server.stop();
    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    server.restart();
    survey.server = server.clone();
    server.publish(&format!(
        r#"acceptDraft(id: "{}")"#,
        brief(&server.query("{ reviewQueue { nodes { id } } }"))
    ));
    assert_eq!(
        brief(&server.query(r#"{ entity(name: "Trade 2") { conflictCount } reviewQueue { totalCount } }"#)),
        "19 0"
    );
}

#[test]
fn dated_exports_become_versions_in_order_of_time_and_one_that_loses_rows_waits() {
    let export = |rows| trades("TradeId,Book,Amount", rows);
    let survey =
        Survey::of(shared(), &[("deals-march.csv", export(0..50)), ("deals-april.csv", export(1..60))]);
    survey.adopt();
    let shown = || {
        survey.adopted(
            "recordCount datasets { nodes { fileName versions { totalCount } } } drafts { totalCount }",
        )
    };
    assert_eq!(shown(), "59 deals-april.csv 2 0");

    survey.server.query(&survey.fill(r#"mutation { removeSurveyFiles(survey: $survey, paths: ["deals-march.csv", "deals-april.csv"]) { id } }"#));
    survey.add(&[("deals-may.csv", export(1..70))]).data();
    survey.run();
    survey.adopt();
    assert_eq!(shown(), "69 deals-may.csv 3 0");

    survey.add(&[("deals-june.csv", export(1..20)), ("deals-feb.csv", export(0..40))]).data();
    survey.run();
    survey.adopt();
    assert_eq!(shown(), "69 deals-may.csv 3 2");
    assert_mentions(
        &survey.adopted(WAITING),
        &[
            "deals-june.csv true As a snapshot",
            "deals-feb.csv true It is an export of this dataset that is older",
        ],
    );
}

#[test]
fn exports_whose_order_is_open_are_not_guessed() {
    let export = |rows| trades("TradeId,Book,Amount", rows);
    let survey = Survey::of(
        shared(),
        &[("loans_01-02-2025.csv", export(0..50)), ("loans_02-01-2025.csv", export(0..60))],
    );
    survey.adopt();
    assert_mentions(
        &survey.adopted(&format!("recordCount {WAITING}")),
        &["60 loans_01-02-2025.csv true", "do not say which is later"],
    );
}

#[test]
fn one_entity_can_be_picked_and_named() {
    let files = [
        ("b.csv", trades("TradeId,Book", 0..60)),
        ("settlements.csv", trades("SettlementId,Settles", 0..80)),
    ];
    let survey = Survey::of(shared(), &files);
    let unknown =
        survey.fill(r#"mutation { adoptSurvey(id: $survey, entities: [{ entity: "None" }]) { id } }"#);
    assert_eq!(survey.server.error_code(&unknown), "NOT_FOUND");
    survey.succeed(
        r#"adoptSurvey(id: $survey, entities: [{ entity: "Settlements", into: "Picked payments" }])"#,
    );
    assert_eq!(survey.adopted("name recordCount relationships { id }"), "Picked payments 80 []");
    survey.adopt();
    assert_eq!(
        survey.show(
            r#"adoptedAs(entity: "Settlements") { name version relationships { attribute otherAttribute } }"#
        ),
        "Picked payments 1 Settles TradeId"
    );
}

#[test]
fn load_with_no_entity_surveys_a_folder_and_later_sends_only_what_changed() {
    let (server, folder) = (Server::start(&[]), tempfile::tempdir().unwrap());
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    let load = |flags: &[&str]| {
        let output = converge()
            .arg("load")
            .arg(folder.path())
            .args(["--server", &server.url, "--json"])
            .args(flags)
            .output()
            .unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    };
    fs::create_dir(folder.path().join("desk")).unwrap();
    write("desk/front.csv", trades("TradeId,Dealt,Book,Amount", 0..60));
    write("risk.csv", trades("Value,Ref", 0..50));
    write("broken.csv", "a,b\n1,\"never closed\n".to_owned());
    let surveyed = load(&["--no-adopt"]);
    assert_eq!(
        (&surveyed["uploaded"], &surveyed["entities"], &surveyed["unreadable"][0]["file"]),
        (&json!(3), &json!([]), &json!("broken.csv"))
    );
    let adopted = load(&[]);
    assert_eq!((&adopted["uploaded"], brief(&adopted["entities"])), (&json!(0), "Trade 60 0 2 0".to_owned()));

    write("risk.csv", trades("Value,Ref", 0..65));
    fs::remove_file(folder.path().join("broken.csv")).unwrap();
    let again = load(&[]);
    assert_eq!(
        (&again["uploaded"], &again["records"], &again["unreadable"]),
        (&json!(1), &json!(65), &json!([]))
    );
    assert_eq!(
        brief(&server.query(&format!(r#"{{ entity(name: "Trade") {{ {DATASETS} }} }}"#))),
        "front 1; risk 2"
    );

    let single = converge()
        .arg("load")
        .arg(folder.path().join("risk.csv"))
        .args(["--server", &server.url])
        .output()
        .unwrap();
    assert_mentions(&String::from_utf8_lossy(&single.stderr), &["--entity"]);
}

#[test]
fn of_slices_that_arrive_together_the_largest_wins_and_a_later_arrival_outdates_them() {
    let slice = |rows, amount| trades("TradeId,Book,Amount", rows).replace("7919.01", amount);
    let survey =
        Survey::of(shared(), &[("all.csv", slice(0..60, "7919.01")), ("part.csv", slice(0..50, "1.01"))]);
    let amount = r#"recordsByKey(keys: [["TRD410007"]]) { value(attribute: "Amount") }"#;
    survey.adopt();
    assert_eq!(survey.adopted(amount), "7919.01");
    survey.add(&[("next.csv", slice(0..70, "2.01")), ("next-part.csv", slice(0..40, "3.01"))]).data();
    survey.run();
    survey.adopt();
    assert_eq!(survey.adopted(amount), "2.01");
}
