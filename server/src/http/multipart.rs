//! Receives a GraphQL multipart request, streaming each file to disk.

use std::collections::HashMap;

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header;
use bytesize::ByteSize;
use tokio::io::{AsyncWriteExt, BufWriter};
use xxhash_rust::xxh3::Xxh3;

use super::Server;
use super::graphql::{parse, too_long};
use super::guard::text;
use crate::error::{Code, Error, Result};
use crate::graphql::{Access, Uploads};
use crate::limits;
use crate::services::Upload;

/// A form on another site can send multipart, but cannot add a header. Clients send one of these.
const PREFLIGHT_HEADERS: [&str; 3] = ["graphql-preflight", "apollo-require-preflight", "x-requested-with"];

pub(super) async fn receive(
    server: &Server,
    access: Access,
    request: Request,
) -> Result<async_graphql::Request> {
    if let Access::Read(reason) = access {
        return Err(Code::Forbidden.because(reason));
    }
    if !PREFLIGHT_HEADERS.iter().any(|name| request.headers().contains_key(*name)) {
        return Err(Code::Forbidden.because("A multipart request needs the header `GraphQL-Preflight: 1`"));
    }
    let mut room = server.app.policy.upload_bytes;
    let too_large = Error::limit("The upload", ByteSize(room).display().si());
    let stated =
        text(request.headers(), header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());
    let most = room.saturating_add(2 * limits::REQUEST_BYTES as u64);
    if stated.is_some_and(|length| length > most) {
        return Err(too_large);
    }
    let mut parts = Multipart::from_request(request, &())
        .await
        .map_err(|cause| Code::BadRequest.because(cause.body_text()))?;
    let mut operations: serde_json::Value = parse(&json_part(&mut parts, "operations").await?)?;
    let mut places: HashMap<String, Vec<String>> = parse(&json_part(&mut parts, "map").await?)?;
    if places.len() > limits::FILES_PER_REQUEST {
        return Err(Error::limit("The number of files in one request", limits::FILES_PER_REQUEST));
    }
    let mut uploads = Uploads::default();
    while let Some(part) = parts.next_field().await.map_err(malformed)? {
        let paths = part
            .name()
            .and_then(|name| places.remove(name))
            .ok_or_else(|| Code::BadRequest.because("A file is not in the request's `map`"))?;
        let marker = uploads.add(save(server, part, &mut room).await?.ok_or_else(|| too_large.clone())?);
        for path in paths {
            let place = operations
                .pointer_mut(&format!("/{}", path.replace('.', "/")))
                .filter(|_| path.starts_with("variables."));
            *place.ok_or_else(|| {
                Code::BadRequest
                    .because("The request's `map` names a variable that its `operations` do not have")
            })? = marker.clone().into();
        }
    }
    if !places.is_empty() {
        return Err(Code::BadRequest.because("The request's `map` names a file that it does not have"));
    }
    Ok(parse::<async_graphql::Request>(&serde_json::to_vec(&operations)?)?.data(uploads))
}

fn malformed(cause: MultipartError) -> Error {
    Code::BadRequest
        .because(format!("The multipart request is cut short or malformed: {}", cause.body_text()))
}

async fn json_part(parts: &mut Multipart, name: &str) -> Result<Vec<u8>> {
    let part = parts.next_field().await.map_err(malformed)?.filter(|part| part.name() == Some(name));
    let (mut part, mut json) = (
        part.ok_or_else(|| {
            Code::BadRequest.because("The parts come in this order: `operations`, `map`, then the files")
        })?,
        Vec::new(),
    );
    while let Some(chunk) = part.chunk().await.map_err(malformed)? {
        json.extend_from_slice(&chunk);
        if json.len() > limits::REQUEST_BYTES {
            return Err(too_long());
        }
    }
    Ok(json)
}

/// There is no upload if the file takes more than the `room` that is left.
async fn save(server: &Server, mut part: Field<'_>, room: &mut u64) -> Result<Option<Upload>> {
    // The name is only ever shown. Some browsers send it with its folders.
    let name = part.file_name().unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default();
    let name: String =
        name.trim().chars().filter(|symbol| !symbol.is_control()).take(limits::NAME_CHARS).collect();
    let file_name = if name.trim_matches('.').is_empty() { "upload".to_owned() } else { name };
    let (file, path) = server.app.store.folder.temp_file()?.into_parts();
    let (mut file, mut hasher) =
        (BufWriter::with_capacity(1 << 20, tokio::fs::File::from_std(file)), Box::new(Xxh3::new()));
    while let Some(chunk) = part.chunk().await.map_err(malformed)? {
        let Some(left) = room.checked_sub(chunk.len() as u64) else { return Ok(None) };
        *room = left;
        hasher.update(&chunk);
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    Ok(Some(Upload::new(file_name, hasher.digest128(), path)))
}
