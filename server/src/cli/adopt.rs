//! `converge load` with no entity: brings a server's survey up to date with a folder, and adopts it.

use std::collections::HashMap;
use std::path::Path;

use converge_engine::survey::{Estate, Unread};
use converge_engine::wording::{count, number};
use itertools::Itertools;
use serde_json::{Value, json};

use super::client::{FILES_AT_ONCE, Server, items, text};
use super::terminal::{self, Report};
use super::{Error, Outcome, Result};
use crate::limits;
use crate::services::digest_of;

const FILES: &str = "query($name: String!, $after: String) { survey(name: $name) {
    id files(first: 10000, after: $after) { pageInfo { hasNextPage endCursor } nodes { path digest } } } }";
const CREATE: &str = "mutation($name: String!) { survey: createSurvey(name: $name) { id } }";
const ADD: &str = "mutation($id: ID!, $files: [Upload!]!, $paths: [String!]!) {
    addSurveyFiles(survey: $id, files: $files, paths: $paths) { id } }";
const REMOVE: &str =
    "mutation($id: ID!, $paths: [String!]!) { removeSurveyFiles(survey: $id, paths: $paths) { id } }";
const RUN: &str = "mutation($id: ID!) { job: runSurvey(id: $id) { id } }";
const ADOPT: &str = "mutation($id: ID!) { job: adoptSurvey(id: $id) { id } }";
const RESULT: &str = "query($id: ID!) { survey(id: $id) {
    findings { summary unreadable(first: 10000) { nodes { file cause } } }
    adopted(first: 10000) { nodes {
        name recordCount conflictCount datasets(first: 0) { totalCount } drafts(first: 0) { totalCount }
    } } } }";

#[derive(serde::Serialize)]
struct Adopted {
    survey: String,
    url: String,
    summary: String,
    /// The files that the server did not have yet.
    uploaded: usize,
    records: u64,
    /// Drafts that wait for review.
    waiting: u64,
    entities: Vec<Entity>,
    unreadable: Vec<Unread>,
}

#[derive(serde::Serialize)]
struct Entity {
    entity: String,
    records: u64,
    conflicts: u64,
    datasets: u64,
    waiting: u64,
}

pub async fn run(server: &Server<'_>, root: &Path, name: Option<&str>, adopts: bool) -> Result<Outcome> {
    let estate = Estate::list(root).map_err(|error| match root.is_file() {
        true => Error::Refused(format!("{error}. To load one file, give --entity")),
        false => error.into(),
    })?;
    let folder = root.canonicalize()?.file_name().unwrap_or("Survey".as_ref()).to_string_lossy().into_owned();
    let name = name.unwrap_or(&folder);
    let (id, known) = open(server, name).await?;
    let (uploaded, mut unreadable) = synchronise(server, &id, &estate, known).await?;
    for step in [RUN, ADOPT].iter().take(1 + usize::from(adopts)) {
        server.wait(&server.ask(step, json!({ "id": id })).await?["job"]).await?;
    }

    let mut survey = server.ask(RESULT, json!({ "id": id })).await?["survey"].take();
    let figure = |value: &Value| value.as_u64().unwrap_or_default();
    let entity = |entity: &Value| Entity {
        entity: text(&entity["name"]).to_owned(),
        records: figure(&entity["recordCount"]),
        conflicts: figure(&entity["conflictCount"]),
        datasets: figure(&entity["datasets"]["totalCount"]),
        waiting: figure(&entity["drafts"]["totalCount"]),
    };
    let entities = items(&survey["adopted"]["nodes"]).map(entity).collect_vec();
    unreadable
        .extend(serde_json::from_value::<Vec<Unread>>(survey["findings"]["unreadable"]["nodes"].take())?);
    let adopted = Adopted {
        survey: name.to_owned(),
        url: server.url(&format!("/surveys/{id}")),
        summary: text(&survey["findings"]["summary"]).to_owned(),
        uploaded,
        records: entities.iter().map(|entity| entity.records).sum(),
        waiting: entities.iter().map(|entity| entity.waiting).sum(),
        entities,
        unreadable,
    };
    server.context.outcome(&adopted, || adopted.report())
}

/// The survey's id, and the digest of each file that it has.
async fn open(server: &Server<'_>, name: &str) -> Result<(String, HashMap<String, String>)> {
    let (mut known, mut after) = (HashMap::new(), Value::Null);
    loop {
        let mut answer = server.ask(FILES, json!({ "name": name, "after": after })).await?;
        if answer["survey"].is_null() {
            answer = server.ask(CREATE, json!({ "name": name })).await?;
        }
        let files = &answer["survey"]["files"];
        known.extend(
            items(&files["nodes"]).map(|file| (text(&file["path"]).into(), text(&file["digest"]).into())),
        );
        if files["pageInfo"]["hasNextPage"] != true {
            return Ok((text(&answer["survey"]["id"]).to_owned(), known));
        }
        after = files["pageInfo"]["endCursor"].clone();
    }
}

/// Gives the number of files that were uploaded, and those that could not be opened.
async fn synchronise(
    server: &Server<'_>,
    id: &str,
    estate: &Estate,
    mut known: HashMap<String, String>,
) -> Result<(usize, Vec<Unread>)> {
    let (engine, mut uploaded, mut unopened) = (&server.context.engine, 0, estate.unopened.clone());
    for (batch, entries) in estate.entries.chunks(FILES_AT_ONCE).enumerate() {
        engine.start(&format!(
            "Uploading, at file {} of {}",
            number(batch * FILES_AT_ONCE + 1),
            number(estate.entries.len())
        ))?;
        let mut changed = Vec::new();
        for entry in entries {
            let opened = estate.open(engine, entry).map_err(Error::from);
            match opened.and_then(|opened| Ok((digest_of(opened.path())?, opened))) {
                Ok((digest, _)) if known.get(&entry.name) == Some(&digest) => _ = known.remove(&entry.name),
                Ok((_, opened)) => changed.push((&entry.name, opened)),
                Err(error) => unopened.push(Unread { file: entry.name.clone(), cause: error.to_string() }),
            }
        }
        let (paths, files): (Vec<_>, Vec<_>) =
            changed.iter().map(|(name, file)| (*name, file.path())).unzip();
        if !paths.is_empty() {
            server.upload(ADD, json!({ "id": id, "paths": paths }), &files).await?;
        }
        paths.iter().for_each(|path| drop(known.remove(*path)));
        uploaded += paths.len();
    }
    for gone in known.keys().collect_vec().chunks(limits::REQUEST_BYTES / limits::PATH_CHARS / 4) {
        server.ask(REMOVE, json!({ "id": id, "paths": gone })).await?;
    }
    Ok((uploaded, unopened))
}

impl Adopted {
    fn report(&self) -> Report {
        let mut report = Report::default();
        report.heading(&self.summary);
        let row = |entity: &Entity| {
            let figures = [entity.datasets, entity.records, entity.conflicts, entity.waiting].map(number);
            std::iter::once(&entity.entity).chain(&figures).map(|cell| terminal::text(cell)).collect()
        };
        if !self.entities.is_empty() {
            report.table(
                &["entity", ">datasets", ">records", ">conflicts", ">to review"],
                self.entities.iter().map(row),
            );
        }
        self.unreadable
            .iter()
            .for_each(|unread| report.warning(&format!("{}: {}", unread.file, unread.cause)));
        report.line(&format!("Uploaded {}. The survey is at {}", count(self.uploaded, "file"), self.url));
        report
    }
}
