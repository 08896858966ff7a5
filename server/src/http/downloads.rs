//! Exports and uploaded files, streamed from disk.

use std::fmt::Write;
use std::path::Path as FilePath;

use axum::body::Body;
use axum::extract::{Path, RawQuery, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use converge_engine::browse::View;
use converge_engine::export::Format;
use serde::Deserialize;
use tokio_util::io::ReaderStream;

use super::Server;
use super::guard::Caller;
use crate::error::{Code, Error, Result};
use crate::graphql::ExportLink;
use crate::services::{Findings, Part, ReportFormat, RunFormat, Table};
use crate::store::{ReconciliationBody, SurveyBody, unstamp};

const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

#[derive(Deserialize)]
struct Linked {
    format: Format,
    link: String,
}

/// What a list's `exportUrl` leads to.
pub(super) async fn linked(
    State(server): State<Server>,
    _: Caller,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let linked: Option<Linked> = serde_urlencoded::from_str(&query.unwrap_or_default()).ok();
    let parsed = linked
        .and_then(|linked| Some((linked.format, serde_json::from_str::<ExportLink>(&linked.link).ok()?)));
    let (format, link) = parsed
        .ok_or_else(|| Code::BadRequest.because("This is no export link. Ask a list for its exportUrl"))?;
    export(&server, server.app.open(link.table).await?, &link.view, link.fields.as_deref(), format).await
}

/// `/export/Trades.csv`: the whole of an entity's current master.
pub(super) async fn master(
    State(server): State<Server>,
    _: Caller,
    Path(file): Path<String>,
) -> Result<Response> {
    let named = file.rsplit_once('.').and_then(|(name, extension)| {
        Some((name, serde_json::from_value(extension.to_lowercase().into()).ok()?))
    });
    let (name, format) = named.ok_or_else(|| {
        Code::BadRequest
            .because("Name the entity and the format, as in /export/Trades.csv, .xlsx or .parquet")
    })?;
    let entity =
        server.app.store.entity_named(name).await?.ok_or_else(|| Error::not_found("entity", name))?;
    let table = server.app.part(&server.app.snapshot(entity, None).await?, Part::Records).await?;
    export(&server, table, &View::default(), None, format).await
}

#[derive(Deserialize)]
pub(super) struct Original {
    entity: String,
    /// Of the master.
    version: String,
    dataset: String,
    /// Of the dataset's version. By default, the latest.
    number: Option<String>,
}

pub(super) async fn original(
    State(server): State<Server>,
    _: Caller,
    Path(Original { entity, version, dataset, number }): Path<Original>,
) -> Result<Response> {
    let (app, version) = (&server.app, version.parse().map_err(|_| Error::not_found("version", version))?);
    let snapshot = app.snapshot(app.store.entity(entity.parse()?).await?, Some(version)).await?;
    let stored = &snapshot.manifest().datasets[snapshot.manifest().dataset(dataset.parse()?)?];
    let stored = stored.version(number.map_or(stored.number(), |number| number.parse().unwrap_or(0)))?;
    attachment(&app.store.fetch(stored.file).await?, &stored.file_name, "application/octet-stream").await
}

pub(super) async fn side(
    State(server): State<Server>,
    _: Caller,
    Path((id, side, number)): Path<(String, usize, u32)>,
) -> Result<Response> {
    let sides = server.app.store.get::<ReconciliationBody>(id.parse()?).await?.body.0.sides;
    let stored = sides
        .get(side)
        .and_then(Option::as_ref)
        .ok_or_else(|| Error::not_found("side", side))?
        .dataset
        .version(number)?;
    attachment(&server.app.store.fetch(stored.file).await?, &stored.file_name, "application/octet-stream")
        .await
}

pub(super) async fn survey(
    State(server): State<Server>,
    _: Caller,
    Path((survey, format)): Path<(String, String)>,
) -> Result<Response> {
    let findings = server.app.findings(&server.app.store.get::<SurveyBody>(survey.parse()?).await?).await?;
    report(&server, findings.ok_or_else(|| Error::not_found("finished survey", survey))?, &format).await
}

pub(super) async fn redundancy(
    State(server): State<Server>,
    _: Caller,
    Path((entity, version, format)): Path<(String, String, String)>,
) -> Result<Response> {
    let (app, version) = (&server.app, version.parse().map_err(|_| Error::not_found("version", version))?);
    let snapshot = app.snapshot(app.store.entity(entity.parse()?).await?, Some(version)).await?;
    report(&server, app.redundancy(&snapshot).await?, &format).await
}

pub(super) async fn run(
    State(server): State<Server>,
    _: Caller,
    Path((run, extension)): Path<(String, String)>,
) -> Result<Response> {
    let format = serde_json::from_value(extension.as_str().into())
        .map_err(|_| Error::not_found("format", &extension))?;
    let kind = match format {
        RunFormat::Html => "text/html; charset=utf-8",
        RunFormat::Json => "application/json",
        RunFormat::Csv => "text/csv; charset=utf-8",
        RunFormat::Xlsx => WORKBOOK,
    };
    let run = server.app.store.run(run.parse()?).await?;
    let name = format!("{} {}.{extension}", run.definition.0.name, unstamp(run.created).format("%F %H%M"));
    attachment(&server.app.write_run(run, format).await?, &name, kind).await
}

async fn report(server: &Server, findings: Findings, extension: &str) -> Result<Response> {
    let format =
        serde_json::from_value(extension.into()).map_err(|_| Error::not_found("format", extension))?;
    let kind = match format {
        ReportFormat::Html => "text/html; charset=utf-8",
        ReportFormat::Json => "application/json",
        ReportFormat::Xlsx => WORKBOOK,
    };
    let name = format!("{}.{extension}", findings.title);
    attachment(&server.app.write_report(findings, format).await?, &name, kind).await
}

async fn export(
    server: &Server,
    table: Table,
    view: &View,
    fields: Option<&[usize]>,
    format: Format,
) -> Result<Response> {
    let kind = match format {
        Format::Csv => "text/csv; charset=utf-8",
        Format::Parquet => "application/vnd.apache.parquet",
        Format::Xlsx => WORKBOOK,
    };
    let name = format!("{}.{}", table.sheet.name, format.extension());
    // The file loses its name as soon as it is open, and goes when the download ends.
    attachment(&server.app.export(table, view, fields, format).await?, &name, kind).await
}

async fn attachment(path: &FilePath, name: &str, kind: &str) -> Result<Response> {
    let file = tokio::fs::File::open(path).await?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    let plain: String =
        name.bytes().map(|byte| if is_plain(byte) { char::from(byte) } else { '_' }).collect();
    let mut disposition = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''");
    for byte in name.bytes() {
        let _ = if is_plain(byte) {
            disposition.write_char(byte.into())
        } else {
            write!(disposition, "%{byte:02X}")
        };
    }
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CONTENT_LENGTH, file.metadata().await?.len().to_string()),
    ];
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(file, 1 << 18))).into_response())
}
