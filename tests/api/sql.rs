//! Read-only SQL over the masters.

use serde_json::json;

use crate::fixture::{BACK, Entity, FRONT, assert_mentions, brief};
use crate::harness::{Reply, Server, send, shared};

/// `$master` stands for the entity's table.
fn ask(entity: &Entity, sql: &str, most_rows: usize) -> Reply {
    let query = "query($sql: String!, $most: Int!) { sql(query: $sql, maxRows: $most) { columns types rows truncated } }";
    let sql = sql.replace("$master", &entity.name);
    send(entity.server.graphql(query, json!({ "sql": sql, "most": most_rows })))
}

#[track_caller]
fn rows(entity: &Entity, sql: &str) -> String {
    brief(&ask(entity, sql, 100).data()["sql"]["rows"])
}

#[test]
fn attributes_are_typed_columns() {
    let entity = Entity::with(&[FRONT]);
    let sql = "SELECT Id, Amount, Due FROM $master WHERE Due < DATE '2025-02-01' OR Due IS NULL ORDER BY Amount DESC NULLS LAST";
    let answer = ask(&entity, sql, 100).data()["sql"].take();
    assert_eq!(brief(&answer["columns"]), "Id,Amount,Due");
    assert_mentions(&brief(&answer["types"]), &["Utf8", "Decimal", "Date32"]);
    assert_eq!(
        answer["rows"],
        json!([["A3", "100.00", "2024-12-25"], ["A1", "10.50", "2025-01-31"], ["A5", null, null]])
    );
    assert_eq!(rows(&entity, "SELECT count(*) FROM $master;"), "5");
}

#[test]
fn decimals_are_exact() {
    let entity = Entity::with(&[("a.csv", "Id,Amount\nA1,0.10\nA2,0.20\nA3,90071992547409.93\n")]);
    assert_eq!(rows(&entity, "SELECT sum(Amount) FROM $master"), "90071992547410.23");
    assert_eq!(rows(&entity, "SELECT Id FROM $master WHERE Amount + 0.2 = 0.3"), "A1");
}

#[test]
fn an_overflow_is_an_error_and_all_that_fits_is_as_sql_has_it() {
    let line =
        |row| format!("A{row},G{},{row},99999999999999999{},{}{row}\n", row % 2, row % 10, "9".repeat(36));
    let file = format!("Id,Desk,Small,Large,Huge\n{}", (1..=12).map(line).collect::<String>());
    let entity = Entity::with(&[("a.csv", &file)]);
    for sql in [
        "SELECT sum(Large) FROM $master",
        "SELECT sum(DISTINCT Large) FROM $master",
        "SELECT sum(Huge) FROM $master",
        "SELECT sum(Large) OVER (ORDER BY Small) FROM $master",
        "SELECT Large * Large FROM $master",
        "SELECT Id FROM $master WHERE Large * 10 > Small",
        "SELECT (SELECT max(Large * Small) FROM $master)",
        "SELECT 9223372036854775807 + 1",
    ] {
        assert_eq!(ask(&entity, sql, 100).code(), "BAD_SQL", "{sql}");
    }
    for (sql, expected) in [
        (
            "SELECT sum(Small), sum(Small) / count(*), sum(Small * 2 - 1), avg(Small) FROM $master",
            "78,6,144,6.5",
        ),
        ("SELECT sum(CAST(Large AS DECIMAL(20))) FROM $master", "11999999999999999928"),
        (
            "SELECT Desk, sum(Small) FROM $master GROUP BY ROLLUP (Desk) HAVING sum(Small) > 40 ORDER BY 2 LIMIT 2 - 1",
            "G0,42",
        ),
        ("SELECT Small + 1, count(*) FROM $master GROUP BY Small + 1 ORDER BY Small + 1 LIMIT 1", "2,1"),
        (
            "SELECT sum(Small) OVER (ORDER BY Small ROWS 1 PRECEDING) FROM $master ORDER BY 1 DESC LIMIT 1",
            "23",
        ),
        (
            "SELECT Id FROM $master a WHERE Small * 7 = 2 * (SELECT sum(Small) FROM $master b WHERE b.Desk = a.Desk)",
            "A12",
        ),
        ("SELECT count(*) FROM $master a JOIN $master b ON a.Small = b.Small + 1", "11"),
        ("SELECT DATE '2025-03-02' - DATE '2025-03-01'", "1"),
    ] {
        assert_eq!(rows(&entity, sql), expected, "{sql}");
    }
    assert_eq!(rows(&entity, &format!("SELECT sum(0{}) FROM $master", " + Small".repeat(100))), "7800");
    let answer = ask(&entity, "SELECT sum(Small), 1 + 1 FROM $master", 1).data()["sql"].take();
    assert_eq!(brief(&answer["types"]), "Int64,Int64");
    assert_eq!(answer["columns"], json!([format!("sum({}.Small)", entity.name), "Int64(1) + Int64(1)"]));
}

#[test]
fn two_masters_can_be_joined() {
    let (front, back) = (Entity::with(&[FRONT]), Entity::with(&[BACK]));
    let sql = format!(
        r#"SELECT f.Name, b.Owner FROM $master f JOIN "{}" b USING (Id) WHERE f.Name <> b.Name"#,
        back.name
    );
    assert_eq!(rows(&front, &sql), "Elm,Centre");
}

#[test]
fn a_query_sees_the_current_master_under_its_current_names() {
    let entity = Entity::with(&[FRONT]);
    entity.publish(r#"renameAttribute(entity: $entity, attribute: "Name", name: "Tree name")"#);
    entity.publish(r#"createAttribute(entity: $entity, name: "Blank")"#);
    assert_eq!(rows(&entity, r#"SELECT max("Tree name"), count(Blank) FROM $master"#), "Elm,0");
    assert_eq!(ask(&entity, "SELECT Name FROM $master", 10).code(), "BAD_SQL");
    assert_eq!(rows(&Entity::empty(shared()), "SELECT count(*) FROM $master"), "0");
}

#[test]
fn max_rows_cuts_the_answer_and_says_so() {
    let entity = Entity::with(&[FRONT]);
    for (most, expected) in [(2, "A1; A2 true"), (5, "A1; A2; A3; A4; A5 false"), (0, "[] true")] {
        let answer = &ask(&entity, "SELECT Id FROM $master ORDER BY Id", most).data()["sql"];
        assert_eq!(format!("{} {}", brief(&answer["rows"]), answer["truncated"]), expected);
    }
    assert_eq!(ask(&entity, "SELECT 1", 100_001).code(), "LIMIT_EXCEEDED");
}

#[test]
fn only_one_query_is_run_and_it_reaches_no_file() {
    let (entity, folder) = (Entity::with(&[FRONT]), tempfile::tempdir().unwrap());
    let [existing, new] = ["a.csv", "b.csv"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&existing, FRONT.1).unwrap();
    for sql in [
        "",
        "SELEC 1",
        "SELECT * FROM Missing",
        "SELECT 1; SELECT 2",
        "SELECT 1 / 0",
        "DROP TABLE $master",
        "DELETE FROM $master",
        "INSERT INTO $master SELECT * FROM $master",
        "CREATE TABLE copy AS SELECT 1",
        "SELECT * INTO copy FROM $master",
        "SET datafusion.execution.batch_size = 1",
        &format!("COPY $master TO '{new}'"),
        &format!("EXPLAIN ANALYZE COPY $master TO '{new}'"),
        &format!("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '{existing}'"),
        &format!("SELECT * FROM '{existing}'"),
        &format!("SELECT * FROM read_csv('{existing}')"),
    ] {
        assert_eq!(ask(&entity, sql, 10).code(), "BAD_SQL", "{sql}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(rows(&entity, "SELECT count(*) FROM $master"), "5");
}

#[test]
fn a_query_is_stopped_at_its_time_and_the_server_goes_on() {
    let server = Server::start(&["--sql-time", "1s"]);
    let entity = Entity::empty(&server);
    let endless = "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    let reply = ask(&entity, endless, 10);
    assert_eq!(reply.code(), "LIMIT_EXCEEDED");
    assert_mentions(&reply.text(), &["time"]);
    assert_eq!(server.get("/healthz").status, 200);
}

#[test]
fn a_query_is_stopped_at_its_memory_and_the_next_one_runs() {
    let server = Server::start(&["--sql-memory", "200MB"]);
    let entity = Entity::empty(&server);
    entity.load(&[FRONT]);
    let reply = ask(&entity, "SELECT max(length(upper(repeat(Name, 20000000)))) FROM $master", 10);
    assert_eq!(reply.code(), "LIMIT_EXCEEDED");
    assert_mentions(&reply.text(), &["memory"]);
    assert_eq!(rows(&entity, "SELECT count(*) FROM $master"), "5");
}
