//! Connections, checks and their runs on the server.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::fixture::{assert_mentions, brief, items};
use crate::harness::{Client, Reply, Server, send, text};
use crate::systems::{PASSWORD, System, Webhook, wait_for};

const TABLES: &str = "CREATE TABLE trades (id int PRIMARY KEY, book text, amount numeric(9,2));
    INSERT INTO trades VALUES (1, '<script>x</script>', 10.50), (2, '=1+1', 7.25); CREATE TABLE copy AS SELECT * FROM trades WHERE id = 1";

/// Gives its id.
#[track_caller]
pub fn call(server: &Client, check: &Value) -> Value {
    server.query_with(
        "mutation($check: CheckInput!) { runCheck(check: $check) { id } }",
        json!({ "check": check }),
    )["runCheck"]["id"]
        .take()
}

#[track_caller]
pub fn ended(server: &Client, run: &Value, fields: &str) -> String {
    brief(&server.query(&format!("{{ run(id: {run}) {{ finished(timeout: 120) {{ {fields} }} }} }}")))
}

pub fn save(server: &Client, check: &Value, schedule: Value) -> Reply {
    let query = "mutation($check: CheckInput!, $schedule: ScheduleInput) { saveCheck(check: $check, schedule: $schedule) { id } }";
    send(server.graphql(query, json!({"check": check, "schedule": schedule})))
}

fn connect(server: &Client, id: &Value, endpoint: &Value) -> Reply {
    let query = r#"mutation($id: ID, $endpoint: EndpointInput!) { saveConnection(id: $id, name: "Bank", endpoint: $endpoint) { id } }"#;
    send(server.graphql(query, json!({"id": id, "endpoint": endpoint})))
}

pub fn between(endpoint: &Value, kind: &str, source: &str, target: &str) -> Value {
    json!({"name": "Trades", "kind": kind, "source": endpoint, "target": endpoint, "items": [{"source": source, "target": target}]})
}

#[test]
fn a_saved_password_is_never_shown_and_goes_to_no_other_host() {
    let (mut server, database) = (Server::start(&[]), System::with("postgres", TABLES));
    let id = connect(&server, &Value::Null, &database.endpoint()).data()["saveConnection"]["id"].take();
    let mut bare = database.endpoint();
    bare["password"].take();
    connect(&server, &id, &bare).data();
    let test = |server: &Client| {
        brief(
            &server
                .query(r#"mutation { testConnection(endpoint: { connection: "bank" }) { error tables } }"#),
        )
    };
    assert_eq!(test(&server), "- copy,trades");
    assert_eq!(server.error_code("{ connections { nodes { endpoint { password } } } }"), "BAD_REQUEST");
    bare["host"] = json!("localhost");
    assert_mentions(&connect(&server, &id, &bare).text(), &["Give the password again"]);
    assert_eq!(connect(&server, &id, &json!({"system": "FILES", "path": "."})).code(), "BAD_REQUEST");

    save(&server, &between(&json!({"connection": "Bank"}), "COUNT", "trades", "copy"), Value::Null).data();
    assert_mentions(
        &send(server.graphql(&format!("mutation {{ deleteConnection(id: {id}) }}"), json!({}))).text(),
        &["used by `Trades`"],
    );
    server.stop();
    std::fs::remove_file(server.data().join("converge-secret.key")).unwrap();
    server.restart();
    assert_mentions(&test(&server), &["another secret key"]);
    assert!(!server.log().contains(PASSWORD));
}

#[test]
fn a_report_is_listed_downloaded_queried_and_delivered_even_after_a_refusal() {
    let (smtp, hook, database) = (System::start("smtp"), Webhook::start(), System::with("postgres", TABLES));
    let server = Server::start(&smtp.mail_flags().iter().map(String::as_str).collect_vec());
    let query = |table: &str| format!("SELECT book, sum(amount) AS total FROM {table} GROUP BY book");
    let mut check = between(&database.endpoint(), "CUSTOM", &query("trades"), &query("copy"));
    check["subscribers"] = json!([{"email": "ops@example.com"}, {"webhook": hook.url}]);
    std::fs::write(smtp.path("refuse"), "").unwrap();
    let run = call(&server, &check);
    assert_eq!(
        ended(
            &server,
            &run,
            "state report { lines { nodes { group source target isViolation } } } queries { nodes { state } }"
        ),
        "FAILED book = =1+1 7.25 - true; book = <script>x</script> 10.50 10.50 false DONE; DONE"
    );
    wait_for("the refusal shows", || ended(&server, &run, "deliveries { error }").contains("451"));
    std::fs::remove_file(smtp.path("refuse")).unwrap();
    wait_for("the mail is sent", || !ended(&server, &run, "deliveries { error }").contains("451"));
    let ([mail], [called]) = (&smtp.mail()[..], &hook.calls()[..]) else { panic!("not one of each") };
    assert_eq!(
        (&mail["subject"], &called["state"], &called["run"]),
        (&json!("Failed: Trades"), &json!("FAILED"), &run)
    );
    let page = String::from_utf8(server.download(&ended(&server, &run, "report { downloadUrl }"))).unwrap();
    assert!(
        [page, text(&mail["html"])]
            .iter()
            .all(|html| html.contains("&#60;script") && !html.contains("<script"))
    );
    let table = server.download(&ended(&server, &run, "report { downloadUrl(format: CSV) }"));
    assert_mentions(&String::from_utf8(table).unwrap(), &["VIOLATION,Query 1,book = =1+1,total,7.25"]);

    let sql = |query: &str| {
        server.query(&format!(r#"{{ runsSql(query: "{query}") {{ rows }} }}"#))["runsSql"]["rows"].take()
    };
    assert_eq!(sql("SELECT state, violations FROM runs WHERE called_at <= now()"), json!([["FAILED", "1"]]));
    assert_eq!(sql("SELECT source - target FROM measures WHERE metric = 'total'"), json!([["7.250000"]]));
    assert_eq!(sql("SELECT count(*) FROM queries JOIN violations USING (run)"), json!([["2"]]));
    assert_eq!(
        ended(&server, &call(&server, &check), "history(first: 1) { nodes { metric points { source } } }"),
        "total 17.75; 17.75"
    );
}

#[test]
fn a_late_run_alerts_once_while_it_runs_and_cancelling_stops_its_queries() {
    let (server, hook) = (Server::start(&[]), Webhook::start());
    let (postgres, mariadb, mongo) =
        (System::start("postgres"), System::start("mariadb"), System::start("mongodb"));
    mongo.mongo(json!({"insert": "naps", "documents": [{"id": 1}]}));
    let many = [json!({"$set": {"step": {"$range": [0, 10_000]}}}), json!({"$unwind": "$step"})];
    let stages = [&many[..], &many, &many, &[json!({"$count": "rows"})]].concat();
    let endless = json!({"aggregate": "naps", "pipeline": stages}).to_string();
    let slow = [
        (&postgres, "SELECT pg_sleep(100) AS naps"),
        (&mariadb, "SELECT sleep(100) AS naps"),
        (&mongo, &endless),
    ];
    for (system, query) in slow {
        let mut check = between(&system.endpoint(), "CUSTOM", query, "SELECT 1 AS quick");
        (check["target"], check["slaSeconds"], check["subscribers"]) =
            (postgres.endpoint(), json!(4), json!([{"webhook": hook.url}]));
        let run = call(&server, &check);
        let alerts = || hook.calls().into_iter().filter(|call| call["run"] == run).collect_vec();
        wait_for("it alerts", || !alerts().is_empty() && system.running("naps") == 1);
        assert_eq!(
            brief(&server.query(
                "{ runs(states: [RUNNING]) { nodes { isLate queries(state: RUNNING) { nodes { text } } } } }"
            )),
            format!("true {query}")
        );
        server.query(&format!("mutation {{ cancelRun(id: {run}) {{ id }} }}"));
        assert_eq!(ended(&server, &run, "state report { omittedCount }"), "CANCELLED -");
        wait_for("its query stops", || system.running("naps") == 0);
        let [alert] = &alerts()[..] else { panic!("{:?}", alerts()) };
        assert_eq!((&alert["event"], &items(&alert["queries"])[0]["text"]), (&json!("SLA"), &json!(query)));
    }
}

#[test]
fn a_multifold_run_outlasts_a_restart_and_a_table_can_be_a_dataset() {
    let (mut server, database) = (Server::start(&[]), System::with("postgres", TABLES));
    let mut check = between(&database.endpoint(), "SAMPLE", "trades", "copy");
    check["multifold"] = json!(true);
    let run = call(&server, &check);
    assert_eq!(ended(&server, &run, "state"), "WAITING");
    database.sql("INSERT INTO copy SELECT * FROM trades WHERE id = 2; UPDATE trades SET amount = 1.25");
    server.stop();
    std::fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    server.restart();
    let second = format!("mutation {{ captureTarget(run: {run}) {{ id }} }}");
    server.query(&second);
    assert_eq!(
        ended(&server, &run, "state report { items { nodes { summary } } }"),
        "PASSED 2 of 2 rows agree."
    );
    assert_eq!(server.error_code(&second), "BAD_REQUEST");

    connect(&server, &Value::Null, &database.endpoint()).data();
    let entity = server.create_entity("Deals");
    let import = |table: &str| {
        format!(
            r#"mutation {{ importDataset(entity: "{entity}", from: {{ connection: "Bank", table: "{table}" }}) {{ analysed {{ id }} }} }}"#
        )
    };
    assert_eq!(server.error_code(&import("missing")), "SOURCE_FAILED");
    server.publish(&format!(r#"acceptDraft(id: "{}")"#, brief(&server.query(&import("copy")))));
    for table in ["Deals", "Deals/copy"] {
        let mut own = between(&json!({"connection": "Bank"}), "SAMPLE", table, "copy");
        (own["source"], own["sampleRows"]) = (json!({"system": "CONVERGE"}), json!(0));
        assert_eq!(
            ended(&server, &call(&server, &own), "summary"),
            "The target agrees with the source in 1 comparison."
        );
    }
}

#[test]
fn files_are_read_only_within_the_operators_folders_and_the_sample_check_runs() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("open")).unwrap();
    ["open/a.csv", "secret.csv"]
        .iter()
        .for_each(|name| std::fs::write(folder.path().join(name), "Id,Size\nA1,5\n").unwrap());
    std::os::unix::fs::symlink("../secret.csv", folder.path().join("open/link.csv")).unwrap();
    let server = Server::start(&["--check-folder", folder.path().join("open").to_str().unwrap()]);
    let test = |path: &str| {
        send(server.graphql(
            &format!(
                r#"mutation {{ testConnection(endpoint: {{ system: FILES, path: "{path}" }}) {{ tables }} }}"#
            ),
            json!({}),
        ))
    };
    assert_eq!(brief(&test(".").data()), "a");
    assert_eq!(["..", "link.csv", "../missing"].map(|path| test(path).code()), ["BAD_REQUEST"; 3]);
    let check = between(&json!({"system": "FILES", "path": "."}), "COUNT", "a", "open");
    assert_eq!(ended(&server, &call(&server, &check), "state"), "PASSED");
    for schedule in [
        json!({"cron": "61 * * * *"}),
        json!({"cron": "0 6 * * *", "zone": "Mars/Olympus"}),
        json!({"cron": "0 0 30 2 *"}),
    ] {
        assert_eq!(save(&server, &check, schedule).code(), "BAD_REQUEST");
    }

    server.query("mutation { loadSamples { finished(timeout: 120) { id } } }");
    assert_eq!(brief(&server.query("mutation { loadSampleCheck { finished { state } } }")), "FAILED");
}
