//! The pages that are built into the binary. They hold no data, so they need no token.

use axum::extract::Path;
use axum::http::header;
use axum::response::{Html, IntoResponse, Redirect, Response};

use crate::error::{Error, Result};

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// Each file's name, media type and content.
const ASSETS: [(&str, &str, &str); 5] = [
    ("playground.css", "text/css; charset=utf-8", include_str!("../../playground/playground.css")),
    ("playground.js", SCRIPT, include_str!("../../playground/playground.js")),
    ("examples.js", SCRIPT, include_str!("../../playground/examples.js")),
    ("schema.js", SCRIPT, include_str!("../../playground/schema.js")),
    ("icon.svg", "image/svg+xml", include_str!("../../playground/icon.svg")),
];

pub(super) async fn home() -> Redirect {
    Redirect::temporary("/graphql")
}

pub(super) fn playground() -> Response {
    Html(include_str!("../../playground/index.html")).into_response()
}

pub(super) async fn asset(Path(name): Path<String>) -> Result<Response> {
    let (_, kind, content) =
        ASSETS.iter().find(|asset| asset.0 == name).ok_or_else(|| Error::not_found("file", name))?;
    Ok(([(header::CONTENT_TYPE, *kind)], *content).into_response())
}
