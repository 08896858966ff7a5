//! Serving the web app. These pass whether or not `webapp/dist` was there to be built in.

use std::io::Read;

use flate2::read::GzDecoder;
use reqwest::Method;

use crate::fixture::assert_mentions;
use crate::harness::{Reply, repository, send, shared};

const HTML: (&str, &str) = ("accept", "text/html,application/xhtml+xml,*/*;q=0.8");
const DEEP_LINK: &str = "/entities/0123/master?search=x";

fn ask(method: Method, path: &str, headers: &[(&str, &str)]) -> Reply {
    send(super::guards::with(shared().request(method, path), headers))
}

fn header<'a>(reply: &'a Reply, name: &str) -> &'a str {
    reply.headers.get(name).map_or("", |value| value.to_str().unwrap())
}

#[test]
fn the_home_page_is_the_app_or_says_how_to_add_it() {
    let home = shared().get("/");
    assert_eq!((home.status, header(&home, "cache-control")), (200, "no-store"));
    assert_eq!(header(&home, "content-type"), "text/html; charset=utf-8");
    assert_eq!(
        header(&home, "content-security-policy"),
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         frame-ancestors 'none'; form-action 'none'; base-uri 'self'"
    );
    let page = home.text();
    if !repository().join("webapp/dist/index.html").exists() {
        return assert_mentions(
            &page,
            &["not built", "Node.js 20", "scripts/build-webapp", r#"href="/graphql""#],
        );
    }
    for (start, kind) in [("main-", "text/javascript; charset=utf-8"), ("styles-", "text/css; charset=utf-8")]
    {
        let path = format!("/{}", page.split('"').find(|part| part.starts_with(start)).unwrap());
        let packed = ask(Method::GET, &path, &[("accept-encoding", "br, gzip")]);
        assert_eq!(
            ["content-type", "content-encoding", "cache-control"].map(|name| header(&packed, name)),
            [kind, "gzip", "public, max-age=31536000, immutable"]
        );
        let (plain, mut unpacked) = (ask(Method::GET, &path, &[("accept-encoding", "gzip;q=0")]), Vec::new());
        GzDecoder::new(packed.body.as_slice()).read_to_end(&mut unpacked).unwrap();
        assert!(unpacked == plain.body && packed.body.len() < plain.body.len(), "{path}");
    }
    let icon = shared().get("/icon.svg");
    assert_eq!(
        ["content-type", "cache-control"].map(|name| header(&icon, name)),
        ["image/svg+xml", "no-store"]
    );
}

#[test]
fn a_browser_gets_the_home_page_at_any_path_that_is_not_the_servers_own() {
    let page = ask(Method::GET, DEEP_LINK, &[HTML]);
    assert_eq!((page.status, header(&page, "cache-control")), (200, "no-store"));
    assert_eq!(page.text(), shared().get("/").text());
    for (method, path, accept) in [
        (Method::GET, DEEP_LINK, ("accept", "*/*")),
        (Method::GET, "/chunk-AAAAAAAA.js", ("accept", "*/*")),
        (Method::POST, DEEP_LINK, HTML),
        (Method::GET, "/export/Nothing.csv", HTML),
        (Method::GET, "/assets/nothing.js", HTML),
    ] {
        let reply = ask(method, path, &[accept]);
        assert_eq!((reply.status, reply.code().as_str()), (404, "NOT_FOUND"), "{path}");
        assert_eq!(header(&reply, "cache-control"), "no-store");
    }
}

#[test]
fn a_link_from_another_site_opens_any_page_and_nothing_else() {
    let from_afar = |method, path, mode| {
        ask(method, path, &[HTML, ("sec-fetch-site", "cross-site"), ("sec-fetch-mode", mode)]).status
    };
    for path in ["/", "/?page=2", DEEP_LINK, "/graphql"] {
        assert_eq!(from_afar(Method::GET, path, "navigate"), 200, "{path}");
        assert_eq!(from_afar(Method::GET, path, "no-cors"), 403, "{path}");
        assert_eq!(from_afar(Method::POST, path, "navigate"), 403, "{path}");
    }
    for path in
        ["/graphql?query={canWrite}", "/export?format=csv", "/export/A.csv", "/download/a/1/b", "/metrics"]
    {
        assert_eq!(from_afar(Method::GET, path, "navigate"), 403, "{path}");
    }
}
