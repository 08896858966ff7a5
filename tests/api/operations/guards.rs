//! What another site's page, or a caller without the token, can change and see: nothing.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::socket::Socket;
use super::steps::{UPLOAD, entity, feed, load};
use crate::harness::{Client, Reply, Server, send, shared, text};

const TOKEN: &str = "writer-0123456789abcdef";
const READ_TOKEN: &str = "reader-0123456789abcdef";
/// A column's name, which no refusal may hold.
const SECRET: &str = "Confidential";

/// An entity with data, and the requests that would read or change it.
struct Target {
    owner: Client,
    name: &'static str,
    id: String,
    before: Value,
}

impl Target {
    const STATE: &str = "name version drafts { totalCount } jobs { totalCount }
        masterRecords { exportUrl } datasets { nodes { downloadUrl } }";

    fn new(owner: &Client, name: &'static str) -> Self {
        let id = load(owner, name, SECRET);
        Self { owner: owner.clone(), name, id, before: entity(owner, name, Self::STATE) }
    }

    fn query(&self) -> String {
        format!(r#"{{ entity(id: "{}") {{ masterRecords {{ columns }} }} }}"#, self.id)
    }

    fn mutation(&self) -> String {
        format!(r#"mutation {{ deleteEntity(id: "{}") }}"#, self.id)
    }

    fn reads(&self, client: &Client) -> Vec<RequestBuilder> {
        let get = |path: &str| client.request(Method::GET, path);
        vec![
            client.graphql(&self.query(), json!({})),
            get("/graphql").query(&[("query", self.query())]),
            get(&format!("/export/{}.csv", self.name)),
            get(&text(&self.before["masterRecords"]["exportUrl"])),
            get(&text(&self.before["datasets"]["nodes"][0]["downloadUrl"])),
        ]
    }

    fn writes(&self, client: &Client) -> Vec<RequestBuilder> {
        let (variables, file) = (json!({ "entity": self.id, "file": null }), feed("Risk", 3));
        vec![
            client.graphql(&self.mutation(), json!({})),
            client.multipart(UPLOAD, variables, &[("variables.file", "risk.csv", file.as_bytes())]),
        ]
    }

    fn everything(&self, client: &Client) -> impl Iterator<Item = RequestBuilder> {
        let metrics = client.request(Method::GET, "/metrics");
        self.reads(client).into_iter().chain(self.writes(client)).chain([metrics])
    }

    #[track_caller]
    fn assert_readable(&self, client: &Client, headers: &[(&str, &str)]) {
        for request in self.reads(client) {
            let answer = send(with(request, headers)).text();
            assert!(answer.contains(SECRET), "{headers:?}: {answer}");
        }
    }

    #[track_caller]
    fn assert_unchanged(&self) {
        assert_eq!(entity(&self.owner, self.name, Self::STATE), self.before);
    }
}

pub fn with(request: RequestBuilder, headers: &[(&str, &str)]) -> RequestBuilder {
    headers.iter().fold(request, |request, &(name, value)| request.header(name, value))
}

#[track_caller]
fn assert_refused(request: RequestBuilder, code: &str) -> Reply {
    let described = format!("{request:?}");
    let reply = send(request);
    let answer = reply.text();
    assert!(answer.contains(code) && !answer.contains(SECRET), "{described}: {answer}");
    assert_eq!(reply.code(), code);
    assert!(reply.json()["data"].is_null());
    assert!(!reply.headers.contains_key("access-control-allow-origin"));
    reply
}

#[test]
fn a_foreign_host_or_origin_changes_and_reveals_nothing() {
    let (client, target) = (shared(), Target::new(shared(), "GuardedFromSites"));
    let port = client.url.rsplit(':').next().unwrap();
    let (rebound, local) = (format!("other.example:{port}"), format!("localhost:{port}"));
    let foreign: [&[_]; 10] = [
        &[("host", rebound.as_str())],
        &[("host", &rebound), ("origin", &format!("http://{rebound}"))],
        &[("host", "localhost.other.example")],
        &[("host", "other.example@localhost")],
        &[("host", "192.0.2.1")],
        &[("origin", "https://other.example")],
        &[("origin", "null")],
        &[("origin", "http://127.0.0.1:1")],
        &[("sec-fetch-site", "cross-site"), ("sec-fetch-mode", "navigate")],
        &[("sec-fetch-site", "same-site"), ("sec-fetch-mode", "no-cors")],
    ];
    for headers in foreign {
        for request in target.everything(client) {
            assert_eq!(assert_refused(with(request, headers), "FORBIDDEN").status, 403);
        }
        if !headers.contains(&("sec-fetch-mode", "navigate")) {
            assert_refused(with(client.request(Method::OPTIONS, "/graphql"), headers), "FORBIDDEN");
            assert_eq!(Socket::open(client, headers).err(), Some(403), "{headers:?}");
        }
    }
    target.assert_unchanged();

    target.assert_readable(client, &[("origin", &client.url), ("sec-fetch-site", "same-origin")]);
    target.assert_readable(client, &[("host", &local), ("origin", &format!("http://{local}"))]);
}

#[test]
fn a_link_from_another_site_opens_the_playground_which_cannot_be_framed() {
    let link = [("sec-fetch-site", "cross-site"), ("sec-fetch-mode", "navigate")];
    let page = send(with(shared().request(Method::GET, "/graphql"), &link));
    assert_eq!(page.status, 200);
    assert!(page.headers["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
}

#[test]
fn what_a_form_can_post_is_refused_even_with_no_origin() {
    let (client, target) = (shared(), Target::new(shared(), "GuardedFromForms"));
    let (post, body) = (|| client.request(Method::POST, "/graphql"), json!({ "query": target.mutation() }));
    assert_refused(post().form(&[("query", target.mutation())]), "BAD_REQUEST");
    assert_refused(post().body(body.to_string()), "BAD_REQUEST");
    for kind in ["text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"] {
        assert_refused(post().header("content-type", kind).body(body.to_string()), "BAD_REQUEST");
    }
    let form = reqwest::multipart::Form::new().text("operations", body.to_string()).text("map", "{}");
    assert!(assert_refused(post().multipart(form), "FORBIDDEN").text().contains("GraphQL-Preflight"));
    target.assert_unchanged();
}

#[test]
fn no_mutation_runs_over_get_or_a_websocket() {
    let (client, target) = (shared(), Target::new(shared(), "GuardedFromGet"));
    let get = || client.request(Method::GET, "/graphql");
    assert_refused(get().query(&[("query", target.mutation())]), "FORBIDDEN");
    let both =
        format!("query Look {} {}", target.query(), target.mutation().replace("mutation", "mutation Drop"));
    assert_refused(get().query(&[("query", both.as_str()), ("operationName", "Drop")]), "FORBIDDEN");
    send(client.request(Method::HEAD, "/graphql").query(&[("query", target.mutation())]));

    let answers: Vec<_> = Socket::greeted(client).run(&target.mutation()).collect();
    assert_eq!(answers[0]["errors"][0]["extensions"]["code"], "FORBIDDEN", "{answers:?}");
    target.assert_unchanged();
}

#[test]
fn every_route_with_data_needs_a_token_and_the_read_token_only_reads() {
    let server =
        Server::start(&["--token", TOKEN, "--read-token", READ_TOKEN, "--allow-host", "converge.example"]);
    let holding = |token: Option<&str>| {
        let mut client = Client::new(&server.url);
        client.token = token.map(str::to_owned);
        client
    };
    let target = Target::new(&holding(Some(TOKEN)), "Trades");

    for token in [None, Some(""), Some(&TOKEN[..TOKEN.len() - 1]), Some(&TOKEN.to_uppercase())] {
        let stranger = holding(token);
        for request in target.everything(&stranger) {
            assert_eq!(assert_refused(request, "UNAUTHENTICATED").status, 401);
        }
        assert!(!Socket::open(&stranger, &[]).unwrap().greet(json!({ "token": token })));
    }
    let ungreeted: Vec<_> = Socket::open(&server, &[]).unwrap().run(&target.query()).collect();
    assert!(!json!(ungreeted).to_string().contains(SECRET));
    for path in ["/", "/healthz", "/graphql", "/assets/playground.js"] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }

    let reader = holding(Some(READ_TOKEN));
    target.assert_readable(&reader, &[]);
    assert_eq!(reader.get("/metrics").status, 200);
    assert!(Socket::greeted(&reader).run(&target.query()).any(|answer| answer.to_string().contains(SECRET)));
    for request in target.writes(&reader) {
        assert_refused(request, "FORBIDDEN");
    }

    for (client, can_write) in [(&reader, false), (&target.owner, true)] {
        let answers = [
            client.query("{ canWrite }"),
            client.get("/graphql?query={canWrite}").data(),
            Socket::greeted(client).run("{ canWrite }").next().unwrap()["data"].take(),
        ];
        assert!(answers.iter().all(|answer| answer["canWrite"] == can_write), "{answers:?}");
    }

    target.assert_readable(&target.owner, &[("host", "converge.example")]);
    for request in target.everything(&target.owner) {
        assert_refused(request.header("host", "other.example"), "FORBIDDEN");
    }
    target.assert_unchanged();
    let said = server.log() + &reader.get("/metrics").text();
    assert!(!said.contains("0123456789") && !said.contains(SECRET), "{said}");
}
