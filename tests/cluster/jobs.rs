//! A cluster gives what one machine gives.

use itertools::Itertools;

use crate::nodes::{Cluster, free_ports};
use crate::s3::S3;
use crate::sandbox::{Sandbox, amount, assert_mentions, book, feed, id, noise, trades};

/// More than a segment, so that every partition has rows.
const ROWS: usize = 70_000;

fn feeds() -> Sandbox {
    let desk = |row| &book(row)[..3];
    let risk = feed("Ref;Value;Desk;Note", (1_000..ROWS + 1_000).rev(), |row| {
        let value = amount(row, if row % 997 == 0 { 2 } else { 1 });
        format!("{};{value};{};\"für {}\n{}\"", id(row).to_lowercase(), desk(row), noise(row, 3), row % 7)
    });
    let legs =
        feed("TradeId,Leg,Fee", 0..ROWS, |row| format!("{},{},{}", id(row / 2), row % 2, amount(row, 4)));
    let next = trades((500..ROWS).chain(600..650)).replacen(",LDNRATES,", ",,", 40);
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..ROWS)), ("c.csv", &legs), ("next.csv", &next)]);
    sandbox.write("b.csv", format!("Risk report\n\n{risk}"));
    sandbox
}

#[test]
fn merge_compare_and_reconcile_give_the_same_results_and_both_executors_work() {
    let (s3, sandbox) = (S3::start(), feeds());
    let cluster = Cluster::start(2, &s3.variables());
    s3.put("in/a.csv", &sandbox.read("a.csv"));
    let shared = format!("file://{}", sandbox.path("").display());
    for (job, others) in [("merge", "b.csv c.csv"), ("compare", "next.csv"), ("reconcile", "b.csv")] {
        let here = sandbox.run(&format!("{job} a.csv {others} --out {job} --json"));
        let flags = format!("--cluster {} --exchange s3://bank/exchange --cluster-rows 10000", cluster.url);
        let others = others.replace("c.csv", &format!("{shared}c.csv"));
        let command = format!("{job} s3://bank/in/a.csv {others} --out s3://bank/{job} --json {flags}");
        let mut there = sandbox.run_with(&command, &s3.variables());
        there.stdout = there.stdout.replace("s3://bank/in/", "").replace(&shared, "");
        assert_eq!((there.json(), there.status), (here.json(), here.status), "{job}");

        let written = sandbox.path(job).read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let written = written.map(|name| name.into_string().unwrap()).sorted().collect_vec();
        assert_eq!(s3.list(job), written);
        for name in written
            .iter()
            .filter(|name| !name.ends_with(".html") && !name.starts_with('.'))
            .map(|name| format!("{job}/{name}"))
        {
            assert!(s3.get(&name) == sandbox.read(&name).as_bytes(), "{name} differs");
        }
    }
    let done = cluster.executors.iter().map(|executor| executor.tasks("done")).collect_vec();
    assert!(done.iter().all(|tasks| tasks.contains(&"Firsts".to_owned())), "{done:?}");
    assert_eq!(done.concat().iter().filter(|&task| task == "ReadFile").count(), 7);
    assert!(done.concat().contains(&"AggregateExec".to_owned()), "{done:?}");
    assert_eq!(s3.list("exchange"), [""; 0]);
}

#[test]
fn a_broken_file_gives_the_same_message_and_the_same_rejects() {
    let (sandbox, cluster) = (Sandbox::with(&[("shared/kept", "")]), Cluster::start(1, &[]));
    sandbox.write("a.csv", trades(0..4_000) + "TRD1,LDNRATES,1.00,extra\n" + &id(9_000) + ",LDNRATES,2.00\n");
    let exchange = sandbox.path("shared");
    let flags =
        format!("--cluster {} --exchange file://{} --cluster-rows 500", cluster.url, exchange.display());
    sandbox.assert_refused(&format!("merge a.csv --out out {flags}"), &["a.csv, line 4002: 4 fields"]);
    assert_eq!(
        sandbox.merge(&format!("a.csv --rejects there.csv {flags}")),
        sandbox.merge("a.csv --rejects here.csv")
    );
    assert_eq!(sandbox.read("there.csv"), sandbox.read("here.csv"));
    assert_eq!(cluster.executors[0].tasks("done")[..2], ["ReadFile"; 2]);
}

#[test]
fn small_work_needs_no_cluster_and_large_work_says_what_is_missing() {
    let (sandbox, idle) =
        (Sandbox::with(&[("a.csv", &trades(0..3_000)), ("shared/kept", "")]), Cluster::start(0, &[]));
    let exchange = format!("--exchange file://{}", sandbox.path("shared").display());
    let absent = format!("http://127.0.0.1:{}", free_ports::<1>()[0]);
    assert_eq!(sandbox.merge(&format!("a.csv --cluster {absent} {exchange}")), sandbox.merge("a.csv"));
    for (flags, cause) in [
        (format!("--cluster {absent} {exchange}"), "no scheduler answers"),
        (format!("--cluster {} {exchange}", idle.url), "has no executor"),
        (format!("--cluster {}", idle.url), "needs --exchange"),
        (format!("--cluster {} --exchange shared", idle.url), "s3://bucket/path or file:///path"),
        (format!("--cluster nowhere {exchange}"), "no scheduler's address"),
    ] {
        sandbox.assert_refused(&format!("merge a.csv --out new --cluster-rows 100 {flags}"), &[cause]);
    }
    assert_mentions(sandbox.run("cluster scheduler --bind 0.0.0.0").stderr, &["--host"]);
}
