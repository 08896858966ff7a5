//! A cluster that fails takes nothing with it.

use tempfile::TempDir;

use crate::harness::Server;
use crate::nodes::Cluster;
use crate::steps::{eventually, export, finished, start_load};

const ROWS: u64 = 70_000;

fn server(cluster: &Cluster, exchange: &TempDir) -> Server {
    let exchange = format!("file://{}", exchange.path().display());
    Server::start(&["--cluster", &cluster.url, "--exchange", &exchange, "--cluster-rows", "10000"])
}

fn load(server: &Server, column: &str) {
    let job = finished(server, &start_load(server, "Trades", &[column], ROWS));
    assert_eq!(job["state"], "SUCCEEDED", "{job}\n{}", server.log());
}

#[test]
fn a_merge_whose_executor_is_killed_ends_right_or_fails_clearly_and_succeeds_on_retry() {
    let (mut cluster, exchange) = (Cluster::start(2, &[]), TempDir::new().unwrap());
    let (server, alone) = (server(&cluster, &exchange), Server::start(&[]));
    ["Price", "Risk"].iter().for_each(|column| load(&alone, column));
    load(&server, "Price");
    let started = |cluster: &Cluster| [0, 1].map(|which| cluster.executors[which].tasks("started").len());
    let (earlier, before) = (export(&server, "Trades"), started(&cluster));

    let job = start_load(&server, "Trades", &["Risk"], ROWS);
    // The first task reads the file. Those after it shuffle.
    eventually("a plan is running", || {
        started(&cluster).iter().sum::<usize>() > before.iter().sum::<usize>() + 1
    });
    let busy = usize::from(started(&cluster)[0] == before[0]);
    cluster.executors[busy].kill();
    let job = finished(&server, &job);
    if job["state"] != "SUCCEEDED" {
        assert_eq!(job["error"]["code"], "SOURCE_FAILED", "{job}");
        assert!(export(&server, "Trades") == earlier);
        load(&server, "Risk");
    }
    assert!(export(&server, "Trades") == export(&alone, "Trades"));
    assert_eq!(exchange.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_merge_that_loses_its_last_executor_or_its_scheduler_fails_and_leaves_the_earlier_master() {
    for loses_scheduler in [false, true] {
        let (mut cluster, exchange) = (Cluster::start(1, &[]), TempDir::new().unwrap());
        let server = server(&cluster, &exchange);
        load(&server, "Price");
        let (earlier, before) = (export(&server, "Trades"), cluster.executors[0].tasks("started").len());

        let job = start_load(&server, "Trades", &["Risk", "Fee", "Tax"], ROWS);
        eventually("the executor has a task", || cluster.executors[0].tasks("started").len() > before);
        if loses_scheduler { &mut cluster.scheduler } else { &mut cluster.executors[0] }.kill();
        let job = finished(&server, &job);
        assert_eq!(job["error"]["code"], "SOURCE_FAILED", "{job}");
        assert!(export(&server, "Trades") == earlier);
    }
}
