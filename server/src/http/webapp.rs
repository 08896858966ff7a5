//! The web app, as `build.rs` found it. Its files hold no data, so they need no token.

use std::io::Read;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::response::{Html, IntoResponse, Response};
use flate2::read::GzDecoder;

use super::guard::text;
use super::pages::media_type;
use crate::error::{Code, Result};

/// Each file's path and gzipped content. There are none if the app was not built.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/webapp.rs"));
const INDEX: &str = "index.html";
const HASH_CHARS: usize = 8;

/// Answers every path that is no route of the server's: with a file, or else with the app, whose own router reads the path.
pub(super) async fn serve(request: Request) -> Result<Response> {
    let (path, headers) = (request.uri().path().trim_start_matches('/'), request.headers());
    let file = |path: &str| FILES.iter().find(|file| file.0 == path);
    let is_page = path.is_empty() || accepts(headers, header::ACCEPT, "text/html");
    if !matches!(*request.method(), Method::GET | Method::HEAD) || !(is_page || file(path).is_some()) {
        return Err(Code::NotFound.because("There is nothing at this path. The API is at /graphql"));
    }
    let Some(&(name, packed)) = file(path).or_else(|| file(INDEX)) else {
        return Ok(Html(include_str!("../../playground/no-app.html")).into_response());
    };
    let mut described = HeaderMap::new();
    let mut describe = |name, value| described.insert(name, HeaderValue::from_static(value));
    describe(header::CONTENT_TYPE, media_type(name));
    describe(header::VARY, "accept-encoding");
    if is_hashed(name) {
        describe(header::CACHE_CONTROL, "public, max-age=31536000, immutable");
    }
    let body = if accepts(headers, header::ACCEPT_ENCODING, "gzip") {
        describe(header::CONTENT_ENCODING, "gzip");
        Body::from(packed)
    } else {
        let mut plain = Vec::new();
        GzDecoder::new(packed).read_to_end(&mut plain)?;
        Body::from(plain)
    };
    Ok((described, body).into_response())
}

/// Whether a header lists this, and not with the weight 0 that refuses it.
fn accepts(headers: &HeaderMap, name: header::HeaderName, wanted: &str) -> bool {
    text(headers, name).unwrap_or_default().split(',').any(|offer| {
        let mut parts = offer.split(';').map(str::trim);
        parts.next().is_some_and(|offered| offered.eq_ignore_ascii_case(wanted))
            && parts.all(|part| part.strip_prefix("q=").and_then(|weight| weight.parse().ok()) != Some(0.0))
    })
}

/// Whether the name changes with the content, as in `main-4KQ2ZB7X.js`.
fn is_hashed(name: &str) -> bool {
    let hash = name.rsplit_once('.').and_then(|(stem, _)| stem.rsplit_once('-')).map_or("", |(_, hash)| hash);
    hash.len() == HASH_CHARS && hash.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}
