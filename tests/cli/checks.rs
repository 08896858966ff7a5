//! `converge check`, against real databases.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, assert_mentions, feed};
use crate::systems::{System, sqlite, wait_for};

const POSTGRES: &str = r#"
    CREATE TABLE trades (id int4 PRIMARY KEY, book varchar(20), amount numeric(30,4), dealt timestamptz, done boolean);
    INSERT INTO trades VALUES (1, 'LDN', 12345678901234567890.1234, '2025-03-01 11:00:00+01', true),
        (2, '', 0.1, '2025-07-02 08:30:00.123+09', false), (3, NULL, NULL, NULL, NULL);
    CREATE SCHEMA "Odd One"; CREATE TABLE "Odd One"."a ""b""; c.d" ("the key" text PRIMARY KEY, "Value" int);
    INSERT INTO "Odd One"."a ""b""; c.d" VALUES ('it''s', 1), ('back\', 2);"#;
const MARIADB: &str = r"
    CREATE TABLE trades (ID int PRIMARY KEY, book varchar(40), amount decimal(30,4), dealt timestamp(6) NULL, done bool);
    SET time_zone = '-05:00';
    INSERT INTO trades VALUES (1, 'LDN', 12345678901234567890.1234, '2025-03-01 05:00:00', 1),
        (2, '', 0.1, '2025-07-01 18:30:00.123', 0), (3, NULL, NULL, NULL, NULL);
    CREATE TABLE `se``lect` (`the key` varchar(20), value int); INSERT INTO `se``lect` VALUES ('it''s', 1), ('back\\', 2);";

fn run(sandbox: &Sandbox, check: &Value, flags: &str) -> Run {
    let mut check = check.clone();
    (check["formatVersion"], check["name"]) = (json!(1), json!("Trades"));
    sandbox.write("check.json", check.to_string());
    sandbox.run(&format!("check check.json --json {flags}"))
}

/// Its state, and then each violation and each error.
#[track_caller]
fn said(run: &Run) -> String {
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
    let state = report["state"].as_str().unwrap();
    let anomalies = report["anomalies"].as_array().unwrap();
    assert_eq!(
        run.status,
        if state == "ERROR" { 2 } else { i32::from(state == "FAILED" || !anomalies.is_empty()) }
    );
    let violations =
        report["lines"].as_array().unwrap().iter().filter(|line| line["isViolation"] == true).map(|line| {
            let parts = ["group", "subject", "source", "target", "note"]
                .map(|part| line[part].as_str().unwrap_or("NULL"));
            parts.join("|")
        });
    let errors = report["items"].as_array().unwrap().iter().filter(|item| item["isError"] == true);
    [state.to_owned()]
        .into_iter()
        .chain(violations)
        .chain(errors.map(|item| item["summary"].to_string()))
        .join("\n")
}

#[track_caller]
fn check(kind: &str, sides: [&Value; 2], items: Value) -> String {
    said(&run(
        &Sandbox::with(&[]),
        &json!({"kind": kind, "source": sides[0], "target": sides[1], "items": items}),
        "",
    ))
}

#[test]
fn each_kind_judges_postgresql_against_mariadb() {
    let (ours, theirs) = (System::with("postgres", POSTGRES), System::with("mariadb", MARIADB));
    let (source, target) = (ours.endpoint(), theirs.endpoint());
    let tables = json!([{"source": "trades"}, {"source": r#"Odd One.a "b"; c.d"#, "target": "bank.se`lect"}]);
    let totals = json!([{"source": "SELECT book, count(*) AS trades, sum(amount) AS total FROM trades GROUP BY book;"}]);
    let all = |sides| ["COUNT", "SAMPLE"].map(|kind| check(kind, sides, tables.clone()));
    assert_eq!(all([&source, &target]), ["PASSED"; 2]);
    assert_eq!(check("SAMPLE", [&target, &source], json!([{"source": "trades"}])), "PASSED");
    assert_eq!(check("CUSTOM", [&source, &target], totals.clone()), "PASSED");
    assert_eq!(
        check("SCHEMA", [&source, &target], tables.clone()),
        "FAILED\n|the key|text|varchar(20)|The target's is narrower"
    );

    theirs.sql("UPDATE trades SET amount = amount + 0.0001 WHERE id = 1; UPDATE trades SET book = NULL WHERE id = 2; DELETE FROM trades WHERE id = 3");
    let large = "12345678901234567890.1234|12345678901234567890.1235|";
    let [count, sample] = all([&source, &target]);
    assert_eq!(count, "FAILED\n|rows|3|2|");
    let expected =
        format!("FAILED\nid = 1|amount|{large}\nid = 2|book||NULL|\nid = 3||NULL|NULL|Only in the source");
    assert_eq!(sample.lines().sorted().join("\n"), expected);
    assert_mentions(
        check("CUSTOM", [&source, &target], totals),
        &[&format!("book = LDN|total|{large}"), "book = |trades|1|NULL|Only in the source"],
    );
    for (threshold, state) in [("1", "PASSED"), ("34%", "PASSED"), ("33%", "FAILED")] {
        assert!(
            check("COUNT", [&source, &target], json!([{"source": "trades", "threshold": threshold}]))
                .starts_with(state)
        );
    }
    theirs.sql("ALTER TABLE trades MODIFY amount decimal(30,2), DROP done, ADD extra int");
    assert_eq!(
        check("SCHEMA", [&source, &target], json!([{"source": "trades"}])),
        "FAILED\n|amount|numeric(30,4)|decimal(30,2)|The target's is narrower\n|done|boolean|NULL|Only in the source\n|extra|NULL|int(11)|Only in the target"
    );

    let unnamed = json!([{"source": "SELECT sum(1), sum(2)", "target": "SELECT sum(1), sum(3)"}]);
    assert_mentions(check("CUSTOM", [&source, &source], unnamed), &["ERROR", "several columns called `sum`"]);
    for (ours, state) in [("0", "PASSED"), ("NULL::int", "FAILED"), ("'NaN'::float8", "FAILED")] {
        let item = json!({"source": format!("SELECT {ours} AS total"), "target": "SELECT 0.00 AS total", "threshold": "100%"});
        assert!(check("CUSTOM", [&source, &target], json!([item])).starts_with(state), "{ours}");
    }
}

#[test]
fn mysql_is_logged_into_with_no_tls_and_read_as_mariadb_is() {
    let (ours, theirs) = (System::with("postgres", POSTGRES), System::start("mysql"));
    let (source, target) = (ours.endpoint(), theirs.endpoint());
    // Only an account's first login needs its password encrypted.
    assert_eq!(check("CUSTOM", [&source, &target], json!([{"source": "SELECT 1 AS one"}])), "PASSED");
    theirs.sql(MARIADB);
    let table = json!([{"source": "trades"}]);
    assert_eq!(
        ["COUNT", "SCHEMA", "SAMPLE"].map(|kind| check(kind, [&source, &target], table.clone())),
        ["PASSED"; 3]
    );
    assert_eq!(check("SAMPLE", [&target, &source], table), "PASSED");
    let write = json!([{"source": "DELETE FROM trades"}]);
    assert_mentions(check("CUSTOM", [&target, &target], write), &["The source failed"]);
    assert_eq!(theirs.sql("SELECT * FROM trades"), 3);
}

#[test]
fn tls_needs_the_right_authority_and_name_unless_it_is_unverified() {
    let system = System::start("postgres-tls");
    let authority = json!(std::fs::read_to_string(system.path("ca.pem")).unwrap());
    let encrypted = "SELECT count(*) AS sessions FROM pg_stat_ssl WHERE ssl AND pid = pg_backend_pid()";
    for (host, tls, authority, state) in [
        ("localhost", "VERIFY", &authority, "PASSED"),
        ("127.0.0.1", "VERIFY", &authority, "ERROR"),
        ("localhost", "VERIFY", &Value::Null, "ERROR"),
        ("127.0.0.1", "UNVERIFIED", &Value::Null, "PASSED"),
        ("127.0.0.1", "OFF", &Value::Null, "FAILED"),
    ] {
        let mut own = system.endpoint();
        (own["host"], own["tls"], own["caCertificate"]) = (json!(host), json!(tls), authority.clone());
        let found =
            check("CUSTOM", [&own, &own], json!([{"source": encrypted, "target": "SELECT 1 AS sessions"}]));
        assert!(found.starts_with(state), "{host} {tls}: {found}");
    }
}

#[test]
fn postgresqls_own_variables_change_no_check() {
    let (sandbox, system) = (Sandbox::with(&[]), System::with("postgres", POSTGRES));
    let own = system.endpoint();
    run(
        &sandbox,
        &json!({"kind": "COUNT", "source": own, "target": own, "items": [{"source": "trades"}]}),
        "",
    );
    let variables =
        [("PGHOSTADDR", "127.0.0.2"), ("PGOPTIONS", "-c search_path=other"), ("PGSSLMODE", "require")];
    assert_eq!(said(&sandbox.run_with("check check.json --json", &variables)), "PASSED");
}

#[test]
fn no_query_writes_and_a_failure_is_an_error() {
    let (sandbox, postgres, mariadb) =
        (Sandbox::with(&[]), System::with("postgres", POSTGRES), System::with("mariadb", MARIADB));
    sqlite(&sandbox.path("a.db"), "CREATE TABLE trades (id); INSERT INTO trades VALUES (1), (2), (3)");
    let lite = json!({"system": "SQLITE", "path": sandbox.path("a.db")});
    let writes = [
        "DELETE FROM trades",
        "DELETE FROM trades RETURNING id",
        "SELECT 1 AS one; COMMIT; DROP TABLE trades",
        "WITH gone AS (DELETE FROM trades RETURNING id) SELECT count(*) FROM gone",
        "SET SESSION TRANSACTION READ WRITE",
        "TRUNCATE trades",
    ];
    for own in [postgres.endpoint(), mariadb.endpoint(), lite.clone()] {
        let found =
            check("CUSTOM", [&own, &own], writes.iter().map(|query| json!({ "source": query })).collect());
        assert_eq!(found.matches("The source failed").count(), writes.len(), "{found}");
        assert_eq!(check("COUNT", [&own, &lite], json!([{"source": "trades", "threshold": "0"}])), "PASSED");
        assert_mentions(
            check("COUNT", [&own, &lite], json!([{"source": "trades"}, {"source": "missing"}])),
            &["ERROR", "missing"],
        );
    }
    assert_eq!(postgres.sql("SELECT * FROM trades"), 3);
    for (mut wrong, cause) in
        [(postgres.endpoint(), "password authentication failed"), (mariadb.endpoint(), "Access denied")]
    {
        let mut secure = wrong.clone();
        secure["tls"] = json!("VERIFY");
        assert!(check("COUNT", [&secure, &lite], json!([{"source": "trades"}])).starts_with("ERROR"));
        wrong["password"] = json!("swordfish");
        let found = check("COUNT", [&wrong, &lite], json!([{"source": "trades"}]));
        assert!(
            found.starts_with("ERROR") && found.contains(cause) && !found.contains("swordfish"),
            "{found}"
        );
    }
}

#[test]
fn a_time_out_stops_the_query_and_a_source_that_dies_midway_is_an_error() {
    for (kind, sleep) in [("postgres", "pg_sleep(60)"), ("mariadb", "sleep(60)")] {
        let system = System::start(kind);
        let query = format!(
            "SELECT 1 AS one UNION ALL SELECT count(*) FROM (SELECT {sleep} AS nap) slow WHERE nap IS NULL"
        );
        let mut slow = json!({"kind": "CUSTOM", "source": system.endpoint(), "target": system.endpoint(), "timeoutSeconds": 1,
            "items": [{"source": query, "target": "SELECT 1 AS one"}]});
        assert_mentions(said(&run(&Sandbox::with(&[]), &slow, "")), &["ERROR", "time-out of 1 s"]);
        wait_for("it stops", || system.running("AS nap") == 0);
        slow["timeoutSeconds"] = json!(100);
        let running = std::thread::spawn(move || said(&run(&Sandbox::with(&[]), &slow, "")));
        wait_for("it runs", || system.running("AS nap") > 0);
        drop(system);
        assert_mentions(running.join().unwrap(), &["ERROR", "The source failed"]);
    }
}

#[test]
fn each_kind_judges_postgresql_against_mongodb() {
    let (ours, theirs) = (System::with("postgres", POSTGRES), System::start("mongodb"));
    let (source, target, table) = (ours.endpoint(), theirs.endpoint(), json!([{"source": "trades"}]));
    let trade = |id: u32, book: &str, amount: &str, dealt: &str| json!({"id": id, "book": book, "amount": {"$numberDecimal": amount}, "dealt": {"$date": dealt}, "done": id == 1});
    let documents = [
        trade(1, "LDN", "12345678901234567890.1234", "2025-03-01T10:00:00Z"),
        trade(2, "", "1E-1", "2025-07-01T23:30:00.123Z"),
        json!({"id": 3}),
    ];
    theirs.mongo(json!({"insert": "trades", "documents": documents}));
    let grouped = json!({"aggregate": "trades", "pipeline": [{"$group": {"_id": {"book": "$book"}, "most": {"$max": "$amount"}}}]});
    let totals = json!([{"source": "SELECT book, max(amount) AS most FROM trades GROUP BY book", "target": grouped.to_string()}]);
    assert_eq!(["COUNT", "SAMPLE"].map(|kind| check(kind, [&source, &target], table.clone())), ["PASSED"; 2]);
    assert_eq!(check("SAMPLE", [&target, &source], json!([{"source": "trades", "key": ["id"]}])), "PASSED");
    assert_eq!(check("CUSTOM", [&source, &target], totals), "PASSED");
    assert_eq!(
        check("SCHEMA", [&source, &target], table.clone()),
        "FAILED\n|dealt|timestamp with time zone|date|The target's is narrower\n|_id|NULL|objectid|Only in the target"
    );

    let write = json!({"aggregate": "trades", "pipeline": [{"$limit": 1}, {"$out": "trades"}]}).to_string();
    assert_mentions(
        check("CUSTOM", [&target, &target], json!([{ "source": write }])),
        &["ERROR", "only reads"],
    );
    assert_mentions(
        check("COUNT", [&target, &target], json!([{"source": "missing"}])),
        &["ERROR", "no collection"],
    );
    let mut wrong = target.clone();
    wrong["password"] = json!("swordfish");
    assert_mentions(check("COUNT", [&wrong, &target], table), &["ERROR", "Authentication failed"]);
}

#[test]
fn files_and_partitioned_folders_are_tables() {
    let sandbox = Sandbox::with(&[
        ("flat/trades.csv", "Id;Amount;Day;Desk\n1;1.234,50;13/03/2025;A/B\n2;0,10;14/03/2025;\n"),
        ("parts/trades/Desk=A%2FB/part-0.csv", "Id,Amount,Day\n1,1234.5,2025-03-13\n"),
        ("parts/trades/Desk=__HIVE_DEFAULT_PARTITION__/part-0.csv", "Id,Amount,Day\n2,0.1,2025-03-14\n"),
        ("parts/trades/_SUCCESS", ""),
    ]);
    sandbox.write("one.csv", "Id,Amount,Day\n1,1234.50,2025-03-13\n");
    sandbox.write("two.csv", "Id,Amount,Day\n2,0.10,2025-03-14\n");
    for (file, folder) in [("one", "A%2FB"), ("two", "__HIVE_DEFAULT_PARTITION__")] {
        sandbox.json(&format!("merge {file}.csv --format parquet --out out"));
        sandbox.write(
            &format!("lake/trades/Desk={folder}/0.parquet"),
            std::fs::read(sandbox.path("out/master.parquet")).unwrap(),
        );
    }
    sqlite(
        &sandbox.path("a.db"),
        "CREATE TABLE trades (id integer PRIMARY KEY, amount real, day date, desk text);
        INSERT INTO trades VALUES (1, 1234.5, '2025-03-13', 'A/B'), (2, 0.1, '2025-03-14', NULL)",
    );
    let lite = json!({"system": "SQLITE", "path": sandbox.path("a.db")});
    for path in ["flat", "flat/trades.csv", "parts", "lake", "lake/trades"] {
        let files = json!({"system": "FILES", "path": sandbox.path(path)});
        assert_eq!(
            ["COUNT", "SAMPLE"].map(|kind| check(kind, [&lite, &files], json!([{"source": "trades"}]))),
            ["PASSED"; 2],
            "{path}"
        );
        let totals = json!([{"source": "SELECT Desk, sum(Amount) AS total FROM trades GROUP BY Desk"}]);
        assert_eq!(check("CUSTOM", [&files, &lite], totals), "PASSED", "{path}");
    }
}

fn daily(rows: [usize; 2]) -> (Sandbox, Value) {
    let sandbox = Sandbox::with(&[]);
    (0..2).for_each(|side| {
        sandbox
            .write(&format!("{side}/trades.csv"), feed("Id,Note", 0..rows[side], |row| format!("T{row},<b>")))
    });
    let side = |path: &str| json!({"system": "FILES", "path": path});
    (
        sandbox,
        json!({"kind": "COUNT", "source": side("0"), "target": side("1"), "items": [{"source": "trades"}]}),
    )
}

#[test]
fn a_multifold_check_holds_the_target_to_the_source_as_it_was() {
    let (sandbox, mut check) = daily([5, 2]);
    assert_eq!(run(&sandbox, &check, "--capture source.json").json()["state"], "WAITING");
    std::fs::rename(sandbox.path("0/trades.csv"), sandbox.path("1/trades.csv")).unwrap();
    assert_eq!(said(&run(&sandbox, &check, "--captured source.json --out out")), "PASSED");
    assert_eq!(sandbox.table("out/report.csv").lines(), ["OK,trades,,rows,5,5,0,0,"]);
    check["items"][0]["source"] = json!("others");
    assert_mentions(run(&sandbox, &check, "--captured source.json").stderr, &["another check"]);
}

#[test]
fn a_day_on_which_both_sides_are_equally_wrong_is_an_anomaly_and_is_mailed() {
    let ((sandbox, mut check), smtp) = (daily([40, 40]), System::start("smtp"));
    let day = |ago: u64| json!({"at": chrono::Utc::now() - chrono::Days::new(ago), "measures": [{"item": "trades", "metric": "rows", "values": [100 + ago % 3, 100 + ago % 3]}]});
    sandbox.write(
        "past.json",
        json!({"formatVersion": 1, "runs": (1..30).rev().map(day).collect_vec()}).to_string(),
    );
    check["subscribers"] = json!([{"email": "ops@example.com", "onlyProblems": true}]);
    let found = run(&sandbox, &check, &format!("--history past.json {}", smtp.mail_flags().join(" ")));
    assert_eq!((said(&found).as_str(), found.status), ("PASSED", 1));
    let [mail] = &smtp.mail()[..] else { panic!("{}", found.stderr) };
    assert_eq!(mail["subject"], "Passed, with anomalies: Trades");
    assert_mentions(&mail["text"], &["is 40 on both sides"]);
    assert_mentions(&mail["html"], &["is 40 on both sides"]);
}

#[test]
fn a_check_that_is_not_whole_is_refused_with_the_cause() {
    let (sandbox, check) = daily([1, 1]);
    for (field, value, cause) in [
        ("threshold", json!("lots"), "lots"),
        ("items", json!([{"source": "a"}, {"source": "a"}]), "two items"),
        ("source", json!({"system": "POSTGRESQL", "host": "/run/postgresql", "user": "a"}), "needs a host"),
        ("subscribers", json!([{"email": "a@example.com\nBcc: b@example.com"}]), "no mail address"),
        ("treshold", json!("1"), "treshold"),
    ] {
        let mut wrong = check.clone();
        wrong[field] = value;
        run(&sandbox, &wrong, "");
        sandbox.assert_refused("check check.json --out out", &[cause]);
    }
}

#[test]
#[ignore = "needs Spark: scripts/test --hive"]
fn each_kind_judges_hive_against_postgresql() {
    let ours = System::start("hive");
    let theirs = System::with("postgres", "CREATE TABLE trades (id int, book text, amount numeric(18,2), dealt timestamptz, settled date, done boolean);
        INSERT INTO trades VALUES (1, 'LDN', 10.5, '2025-03-01 10:00Z', '2025-03-03', true),
            (2, '', 0.1, '2025-07-01 23:30:00.123456Z', NULL, false), (3, NULL, NULL, NULL, NULL, NULL)");
    let (hive, postgres) = (ours.endpoint(), theirs.endpoint());
    let totals = json!([{"source": "SELECT book, sum(amount) AS total FROM trades GROUP BY book"}]);
    for sides in [[&hive, &postgres], [&postgres, &hive]] {
        assert_eq!(
            ["COUNT", "SCHEMA"].map(|kind| check(kind, sides, json!([{"source": "trades"}]))),
            ["PASSED"; 2]
        );
        assert_eq!(check("SAMPLE", sides, json!([{"source": "trades", "key": ["id", "book"]}])), "PASSED");
        assert_eq!(check("CUSTOM", sides, totals.clone()), "PASSED");
    }
    assert_mentions(
        check("CUSTOM", [&hive, &postgres], json!([{"source": "DROP TABLE trades"}])),
        &["ERROR", "only reads"],
    );
    let slow = json!({"kind": "CUSTOM", "source": hive, "target": postgres, "timeoutSeconds": 3,
        "items": [{"source": "SELECT sum(hash(id)) AS total FROM range(1000000000000)", "target": "SELECT 1 AS total"}]});
    assert_mentions(said(&run(&Sandbox::with(&[]), &slow, "")), &["time-out of 3 s"]);
    // Spark has one core here, so this is answered only if that query was stopped.
    theirs.sql("DELETE FROM trades WHERE id = 3");
    assert_eq!(
        check("COUNT", [&hive, &postgres], json!([{"source": "bank.trades", "target": "trades"}])),
        "FAILED\n|rows|3|2|"
    );
}
