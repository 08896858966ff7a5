//! The playground, which is built into the binary. It holds no data, so it needs no token.

use axum::extract::Path;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};

use crate::error::{Error, Result};

/// Each file's name and content.
const ASSETS: [(&str, &str); 5] = [
    ("playground.css", include_str!("../../playground/playground.css")),
    ("playground.js", include_str!("../../playground/playground.js")),
    ("examples.js", include_str!("../../playground/examples.js")),
    ("schema.js", include_str!("../../playground/schema.js")),
    ("icon.svg", include_str!("../../playground/icon.svg")),
];

pub(super) fn playground() -> Response {
    Html(include_str!("../../playground/index.html")).into_response()
}

pub(super) async fn asset(Path(name): Path<String>) -> Result<Response> {
    let (name, content) =
        ASSETS.iter().find(|asset| asset.0 == name).ok_or_else(|| Error::not_found("file", name))?;
    Ok(([(header::CONTENT_TYPE, media_type(name))], *content).into_response())
}

pub(super) fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" => "text/plain; charset=utf-8",
        "json" | "map" => "application/json",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
