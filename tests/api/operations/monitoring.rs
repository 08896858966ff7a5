//! What an operator watches: health, metrics and the log.

use super::steps::{eventually, export, load, log_lines};
use crate::harness::{Server, shared};

#[test]
fn requests_and_jobs_are_counted_and_logged_without_users_data() {
    let server = Server::start(&[]);
    let health = server.get("/healthz");
    assert_eq!((health.status, health.text().as_str()), (200, "ok\n"));
    let id = load(&server, "Confidential", "Price");
    export(&server, "Confidential");
    assert_eq!(server.get("/Confidential").code(), "NOT_FOUND");

    for series in [
        r#"converge_http_requests_total{route="/healthz",status="200"}"#,
        r#"converge_http_requests_total{route="/export/{file}",status="200"}"#,
        r#"converge_http_requests_total{route="other",status="404"}"#,
        r#"converge_http_request_seconds_count{route="/healthz"}"#,
        r#"converge_http_request_seconds_bucket{route="/healthz",le="+Inf"}"#,
        r#"converge_jobs_total{outcome="succeeded"}"#,
    ] {
        assert_eq!(server.metric(series), 1.0, "{series}");
    }
    let metrics = server.get("/metrics").text();
    assert!(!metrics.contains("Confidential") && !server.log().contains("Confidential"));

    eventually("no line is half written", || server.log().ends_with('\n'));
    let lines = log_lines(&server);
    for line in &lines {
        assert!(line["timestamp"].is_string() && line["message"].is_string(), "{line}");
        assert_eq!(line["level"], "INFO", "{line}");
    }
    let request = lines.iter().find(|line| line["route"] == "/healthz").unwrap();
    assert!(request["method"] == "GET" && request["status"] == 200 && request["milliseconds"].is_u64());
    let started = lines.iter().find(|line| line["entity"] == id.as_str()).unwrap();
    assert!(lines.iter().any(|line| line["job"] == started["job"] && line["version"] == 1));
}

#[test]
fn a_histograms_buckets_rise_as_prometheus_requires() {
    shared().download("/healthz");
    let page = shared().get("/metrics").text();
    assert!(page.contains("# TYPE converge_http_request_seconds histogram\n"));
    let buckets = page.lines().filter_map(|line| {
        let rest = line.strip_prefix(r#"converge_http_request_seconds_bucket{route="/healthz",le=""#)?;
        let (bound, count) = rest.split_once("\"} ")?;
        Some((bound.parse::<f64>().unwrap(), count.parse::<f64>().unwrap()))
    });
    let (bounds, counts): (Vec<_>, Vec<_>) = buckets.unzip();
    assert!(bounds.is_sorted() && counts.is_sorted(), "{bounds:?} {counts:?}");
    assert_eq!(bounds.last(), Some(&f64::INFINITY));
}
