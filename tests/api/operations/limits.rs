//! Requests that are too large or malformed are refused at once, with a code.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use itertools::Itertools;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::steps::{PATIENCE, UPLOAD, entity, eventually, feed, files_in, load};
use crate::harness::{Client, Server, send, shared, text};

/// Doing the work that is refused would take far longer than this.
const QUICKLY: Duration = Duration::from_secs(20);

/// Gives the message.
#[track_caller]
fn refused(request: RequestBuilder, code: &str) -> String {
    let reply = send(request.timeout(QUICKLY));
    assert_eq!(reply.code(), code, "{}", reply.text());
    text(&reply.json()["errors"][0]["message"])
}

#[track_caller]
fn assert_past_limit(query: &str, which: &str) {
    let message = refused(shared().graphql(query, json!({})), "LIMIT_EXCEEDED");
    assert!(message.contains(which), "{message}");
}

/// Sends the start of a multipart request, and leaves the connection open.
fn begin_upload(client: &Client, length: u64, body: &str) -> TcpStream {
    let address = client.url.strip_prefix("http://").unwrap();
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let head = format!(
        "POST /graphql HTTP/1.1\r\nHost: {address}\r\nGraphQL-Preflight: 1\r\n\
         Content-Type: multipart/form-data; boundary=cut\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all((head + body).as_bytes()).unwrap();
    stream
}

/// Named parts, with no closing boundary.
fn parts(parts: &[(&str, &str)]) -> String {
    let part = |(name, content): &(&str, &str)| {
        format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{content}\r\n")
    };
    parts.iter().map(part).collect()
}

fn upload_to(entity: &str) -> String {
    json!({ "query": UPLOAD, "variables": { "entity": entity, "file": null } }).to_string()
}

#[test]
fn an_upload_that_is_too_large_or_abandoned_leaves_nothing_behind() {
    let server = Server::start(&["--upload-limit", "10KB"]);
    let id = server.create_entity("Trades");
    let upload = |bytes: usize| {
        let variables = json!({ "entity": id, "file": null });
        server.multipart(UPLOAD, variables, &[("variables.file", "a.csv", &vec![b'a'; bytes])])
    };
    assert!(refused(upload(10_001), "LIMIT_EXCEEDED").contains("10.0 kB"));

    let query = r#"mutation($files: [Upload!]!) { loadDatasets(entity: "Trades", files: $files) { id } }"#;
    let halves = ["variables.files.0", "variables.files.1"].map(|place| (place, "a.csv", &[b'a'; 6_000][..]));
    refused(server.multipart(query, json!({ "files": [null, null] }), &halves), "LIMIT_EXCEEDED");

    let answer = BufReader::new(begin_upload(&server, 1 << 40, "")).lines().next().unwrap().unwrap();
    assert!(answer.starts_with("HTTP/1.1 413"), "{answer}");

    let start = [("operations", &*upload_to(&id)), ("map", r#"{"0":["variables.file"]}"#), ("0", "a,b\n1,2")];
    let abandoned = begin_upload(&server, 9_000, &parts(&start));
    eventually("the upload is being saved", || !files_in(&server, "converge-temporary").is_empty());
    drop(abandoned);
    eventually("it is removed", || files_in(&server, "converge-temporary").is_empty());

    assert!(files_in(&server, "converge-cache").is_empty());
    assert_eq!(entity(&server, "Trades", "jobs { totalCount }")["jobs"]["totalCount"], 0);
    assert!(send(upload(10_000)).data()["uploadDataset"]["id"].is_string());
}

#[test]
fn a_page_holds_at_most_ten_thousand_items() {
    load(shared(), "Limited pages", "Price");
    let records = |first: i64| {
        format!(r#"{{ entity(name: "Limited pages") {{ masterRecords(first: {first}) {{ totalCount }} }} }}"#)
    };
    assert_eq!(shared().query(&records(10_000))["entity"]["masterRecords"]["totalCount"], 20);
    assert_past_limit(&records(10_001), "10000");
    assert_past_limit(&records(i32::MAX.into()), "10000");
    assert_past_limit("{ entities(first: 10001) { totalCount } }", "10000");
    assert_eq!(shared().error_code(&records(-1)), "BAD_REQUEST");

    let query = r#"query($keys: [[String!]!]!) {
        entity(name: "Limited pages") { recordsByKey(keys: $keys) { id } } }"#;
    refused(shared().graphql(query, json!({ "keys": vec![["T1"]; 10_001] })), "LIMIT_EXCEEDED");
}

#[test]
fn a_deep_query_is_refused() {
    let nested = |levels: usize| {
        format!(
            r#"{{ job(id: "{:024}") {{ {} id {} }} }}"#,
            0,
            "finished {".repeat(levels),
            "}".repeat(levels)
        )
    };
    assert_eq!(shared().query(&nested(18)), json!({ "job": null }));
    for levels in [19, 40, 5_000] {
        assert_past_limit(&nested(levels), "depth");
    }
    assert_past_limit(&format!("{{ entity(name: {}) {{ id }} }}", "[".repeat(50_000)), "depth");

    let variables = format!(r#"{{"query": "{{ __typename }}", "variables": {{"a": {}"#, "[".repeat(50_000));
    let post = shared().request(Method::POST, "/graphql").header("content-type", "application/json");
    refused(post.body(variables), "BAD_REQUEST");
}

#[test]
fn a_costly_query_is_refused_however_it_is_written() {
    let records = "masterRecords(first: 10000) { nodes { id } }";
    assert_past_limit(&format!("{{ entities(first: 10000) {{ nodes {{ {records} }} }} }}"), "cost");
    assert_past_limit(
        &format!(
            "{{ entities(first: 10000) {{ nodes {{ ...All }} }} }} fragment All on Entity {{ {records} }}"
        ),
        "cost",
    );
    let plans = (0..100).map(|alias| format!(r#"a{alias}: sql(query: "SELECT 1") {{ rows }}"#)).join(" ");
    assert_past_limit(&format!("{{ {plans} }}"), "cost");

    let by_variable = "query($size: Int! = 1) {
        entities(first: $size) { nodes { masterRecords(first: $size) { nodes { id } } } } }";
    refused(shared().graphql(by_variable, json!({ "size": 10_000 })), "LIMIT_EXCEEDED");
}

#[test]
fn the_whole_catalog_in_default_pages_is_within_the_cost() {
    let catalog = shared().query(
        "{ entities { nodes { name datasets { nodes { name
            columns { nodes { id name type isKey mapping { kind } } } } } } } }",
    );
    assert!(catalog["entities"]["nodes"].is_array());
}

#[test]
fn fragments_that_multiply_or_loop_are_refused() {
    let chain = |length: usize, spreads: usize| {
        let fragment = |link| {
            format!("fragment F{link} on Query {{ {} }}", format!("...F{} ", link + 1).repeat(spreads))
        };
        format!(
            "{{ ...F0 }} {} fragment F{length} on Query {{ __typename }}",
            (0..length).map(fragment).join(" ")
        )
    };
    assert_eq!(shared().query(&chain(3, 2)), json!({ "__typename": "Query" }));
    assert_past_limit(&chain(30, 2), "fragments");
    assert_past_limit(&chain(2_000, 1), "fragments");
    assert_past_limit("{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }", "fragments");
}

#[test]
fn fragments_that_multiply_are_refused_even_if_they_hold_no_field() {
    let fragments = (0..26).map(|link| format!("fragment F{link} on Query {{ ...F{0} ...F{0} }}", link + 1));
    let query = format!("{{ ...F0 }} {}", fragments.format(" "));
    assert_past_limit(&query, "fragments");
}

#[test]
fn a_long_request_or_text_is_refused() {
    assert_past_limit(&format!("{{ __typename }} #{}", "x".repeat(100_000)), "length");
    assert_past_limit(
        &format!(r#"mutation {{ createEntity(name: "{}") {{ id }} }}"#, "x".repeat(201)),
        "200",
    );
    assert_past_limit(&format!("{{ {} }}", "__typename ".repeat(5_001)), "fields");

    let padded = |bytes: usize| shared().graphql("{ __typename }", json!({ "padding": "x".repeat(bytes) }));
    assert_eq!(send(padded(3_900_000)).data(), json!({ "__typename": "Query" }));
    assert!(refused(padded(4_000_000), "LIMIT_EXCEEDED").contains("4.0 MB"));
}

#[test]
fn an_operation_is_named_as_clients_name_it_and_every_refusal_has_a_code() {
    let two = "query A { __typename } query B($skip: Boolean!) { canWrite @skip(if: $skip) }";
    let parts = [("query", two), ("operationName", "B"), ("variables", r#"{"skip": false}"#)];
    assert_eq!(
        send(shared().request(Method::GET, "/graphql").query(&parts)).data(),
        json!({ "canWrite": true })
    );
    let nameless = json!({ "query": "{ canWrite }", "operationName": "" });
    assert_eq!(send(shared().request(Method::POST, "/graphql").json(&nameless)).data()["canWrite"], true);

    for (method, path, status) in [
        (Method::PUT, "/graphql", 405),
        (Method::GET, "/export/%ff.csv", 400),
        (Method::GET, "/download/reconciliation/a/b/c", 400),
    ] {
        let reply = send(shared().request(method, path));
        assert_eq!((reply.status, reply.code().as_str()), (status, "BAD_REQUEST"), "{path}");
    }
}

#[test]
fn malformed_json_is_a_bad_request() {
    for body in
        ["", "{", "null", "{}", r#"{"query": 1}"#, r#"{"query": "{"}"#, r#"[{"query": "{ __typename }"}]"#]
    {
        let post = shared().request(Method::POST, "/graphql").header("content-type", "application/json");
        refused(post.body(body), "BAD_REQUEST");
    }
}

#[test]
fn malformed_multipart_is_a_bad_request_and_makes_no_draft() {
    let operations = upload_to(&shared().create_entity("Malformed multipart"));
    let (operations, map, file) =
        (("operations", operations.as_str()), ("map", r#"{"0":["variables.file"]}"#), ("0", "a,b\n1,2"));
    let post = |kind: &str, body: String| {
        let request = shared().request(Method::POST, "/graphql").header("graphql-preflight", "1");
        request.header("content-type", kind).body(body)
    };
    let kind = "multipart/form-data; boundary=cut";
    let whole = |named: &[(&str, &str)]| parts(named) + "--cut--\r\n";
    for body in [
        String::new(),
        parts(&[operations, map, file]),
        whole(&[operations]),
        whole(&[operations, map]),
        whole(&[map, operations, file]),
        whole(&[operations, map, file, file]),
        whole(&[operations, map, ("1", "a,b")]),
        whole(&[("operations", "[]"), map, file]),
        whole(&[operations, ("map", "[1]"), file]),
        whole(&[operations, ("map", r#"{"0":[]}"#), file]),
        whole(&[operations, ("map", r#"{"0":["query"]}"#), file]),
        whole(&[operations, ("map", r#"{"0":["variables.file.99999999999"]}"#), file]),
    ] {
        refused(post(kind, body), "BAD_REQUEST");
    }
    refused(post("multipart/form-data", whole(&[operations, map, file])), "BAD_REQUEST");
    let many = json!((0..501).map(|file| (file.to_string(), json!([]))).collect::<serde_json::Map<_, _>>());
    refused(post(kind, whole(&[operations, ("map", &many.to_string())])), "LIMIT_EXCEEDED");

    let drafts =
        || entity(shared(), "Malformed multipart", "drafts { totalCount }")["drafts"]["totalCount"].take();
    assert_eq!(drafts(), 0);
    send(post(kind, whole(&[operations, map, file]))).data();
    assert_eq!(drafts(), 1);
}

#[test]
fn an_upload_value_must_stand_for_a_file_of_its_own_request() {
    let id = shared().create_entity("Malformed uploads");
    let texts = ["trades.csv", "upload:0", "upload:-1", "upload:99999999999999999999", "#__graphql_file__:0"];
    for file in texts.map(Value::from).into_iter().chain([json!(null), json!(0), json!({}), json!([])]) {
        refused(shared().graphql(UPLOAD, json!({ "entity": id, "file": file })), "BAD_REQUEST");
    }
    let twice = r#"mutation($file: Upload!) {
        loadDatasets(entity: "Malformed uploads", files: [$file, $file]) { id } }"#;
    let file = feed("Price", 3);
    let files = [("variables.file", "a.csv", file.as_bytes())];
    refused(shared().multipart(twice, json!({ "file": null }), &files), "BAD_REQUEST");
    assert_eq!(entity(shared(), "Malformed uploads", "jobs { totalCount }")["jobs"]["totalCount"], 0);
}
