//! `converge load`

use std::path::{Path, PathBuf};

use converge_engine::merge::Input;
use converge_engine::wording::count;
use itertools::Itertools;
use reqwest::multipart::{Form, Part};
use reqwest::{Client, RequestBuilder, Url};
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;

use super::reading::ReadingFlags;
use super::terminal::Report;
use super::{Context, Error, Outcome, Result};
use crate::limits;

const EXAMPLES: &str = "\
Examples:
  converge load front.csv risk.csv ledger.csv --entity Trades --server http://localhost:8080
  converge load exports/ --entity Trades";
const LOAD: &str = "mutation($entity: String!, $files: [Upload!]!, $reading: [ReadingInput!]!) {
    loadDatasets(entity: $entity, files: $files, reading: $reading) { id }
}";
const WAIT: &str = "query($id: ID!) { job(id: $id) { finished(timeout: 1) { state error { message } progress { step } version } } }";
const RESULT: &str = "query($name: String!, $version: Int!) { entity(name: $name, version: $version) {
    name version recordCount conflictCount datasets(first: 10000) { totalCount nodes { fileName warnings } }
} }";
/// Files in one request, each of which is open while it is sent.
const FILES_AT_ONCE: usize = limits::FILES_PER_REQUEST / 2;

/// Upload files to a server, accept each proposal, and wait for the master
///
/// A folder stands for the files in it, by name. A file that the entity already has is passed over.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// In merge order
    #[arg(required = true, value_name = "FILE_OR_DIR")]
    paths: Vec<PathBuf>,

    /// The entity's name. It is created if it is missing
    #[arg(long, value_name = "NAME")]
    entity: String,

    /// The server's address
    #[arg(long, env = "CONVERGE_SERVER", value_name = "URL", default_value = "http://localhost:8080")]
    server: Url,

    /// The server's access token, if it has one
    #[arg(long, env = "CONVERGE_TOKEN", value_name = "SECRET", hide_env_values = true)]
    token: Option<String>,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let paths: Vec<PathBuf> = arguments.paths.iter().map(|path| files_at(path)).flatten_ok().try_collect()?;
    let inputs = arguments.reading.inputs(&paths)?;
    if inputs.iter().any(|input| input.reading.set_aside_bad_rows.is_some()) {
        return Err(Error::Refused(
            "load does not take --rejects. Upload the file as a draft, with reading.setAsideBadRows"
                .to_owned(),
        ));
    }
    let entity = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(load(context, arguments, &inputs))?;
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str()).collect_vec();
    let datasets = entity["datasets"]["nodes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|dataset| names.iter().any(|name| dataset["fileName"] == *name));
    let warnings = datasets
        .flat_map(|dataset| {
            dataset["warnings"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|warning| format!("{}: {}", text(&dataset["fileName"]), text(warning)))
        })
        .collect_vec();
    let [records, conflicts, datasets] =
        [&entity["recordCount"], &entity["conflictCount"], &entity["datasets"]["totalCount"]]
            .map(|count| count.as_u64().unwrap_or_default());
    let printed = json!({ "entity": entity["name"], "version": entity["version"], "records": records, "conflicts": conflicts, "datasets": datasets, "warnings": warnings });
    context.outcome(&printed, || {
        let mut report = Report::default();
        report.heading(&format!("{}, version {}", text(&entity["name"]), entity["version"]));
        report.line(&format!(
            "{} from {}, with {}.",
            count(records, "record"),
            count(datasets, "dataset"),
            count(conflicts, "conflict")
        ));
        warnings.iter().for_each(|warning| report.warning(warning));
        report
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A file, or the files in a folder but for hidden ones.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |cause: std::io::Error| Error::Refused(format!("{}: {cause}", path.display()));
    if !path.metadata().map_err(unreadable)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries: Vec<_> = path.read_dir().and_then(Iterator::collect).map_err(unreadable)?;
    let visible = entries.iter().filter(|entry| {
        !entry.file_name().to_string_lossy().starts_with(['.', '~']) && entry.path().is_file()
    });
    let files = visible.map(std::fs::DirEntry::path).sorted().collect_vec();
    if files.is_empty() {
        Err(Error::Refused(format!("{} has no files in it", path.display())))
    } else {
        Ok(files)
    }
}

/// Gives the entity as it is once the last file is in.
async fn load(context: &Context, arguments: &Arguments, inputs: &[Input]) -> Result<Value> {
    let is_local =
        arguments.server.host_str().is_some_and(|host| matches!(host, "localhost" | "127.0.0.1" | "[::1]"));
    // Files for this machine never go by way of a proxy, nor any file to where a redirect leads.
    let client = Client::builder().redirect(reqwest::redirect::Policy::none());
    let client = if is_local { client.no_proxy() } else { client }
        .build()
        .map_err(|cause| unreachable(arguments, &cause))?;
    let post = || {
        let request = client.post(format!(
            "{}/graphql",
            arguments.server.as_str().trim_end_matches('/').trim_end_matches("/graphql")
        ));
        arguments.token.iter().fold(request.header("GraphQL-Preflight", "1"), RequestBuilder::bearer_auth)
    };
    let mut version = Value::Null;
    for batch in inputs.chunks(FILES_AT_ONCE) {
        context.engine.start(&format!("Uploading {}", count(batch.len(), "file")))?;
        let id = send(arguments, post().multipart(form(&arguments.entity, batch).await?)).await?["loadDatasets"]["id"].take();
        version = loop {
            let mut job = send(arguments, post().json(&json!({ "query": WAIT, "variables": { "id": id } })))
                .await?["job"]["finished"]
                .take();
            match text(&job["state"]) {
                "SUCCEEDED" => break job["version"].take(),
                "QUEUED" => context.engine.start("Waiting for the server")?,
                "RUNNING" => context.engine.start(text(&job["progress"]["step"]))?,
                _ => return Err(Error::Refused(text(&job["error"]["message"]).to_owned())),
            }
        };
    }
    Ok(send(
        arguments,
        post()
            .json(&json!({ "query": RESULT, "variables": { "name": arguments.entity, "version": version } })),
    )
    .await?["entity"]
        .take())
}

async fn form(entity: &str, inputs: &[Input]) -> Result<Form> {
    let variables = json!({ "entity": entity, "files": vec![Value::Null; inputs.len()], "reading": inputs.iter().map(|input| &input.reading).collect_vec() });
    let map: serde_json::Map<_, _> = (0..inputs.len())
        .map(|index| (index.to_string(), json!([format!("variables.files.{index}")])))
        .collect();
    let mut form = Form::new()
        .text("operations", json!({ "query": LOAD, "variables": variables }).to_string())
        .text("map", Value::from(map).to_string());
    for (index, Input { path, .. }) in inputs.iter().enumerate() {
        let file = tokio::fs::File::open(path)
            .await
            .map_err(|cause| Error::Refused(format!("{}: {cause}", path.display())))?;
        let (found, body) =
            (file.metadata().await?, reqwest::Body::wrap_stream(ReaderStream::with_capacity(file, 1 << 20)));
        let part =
            if found.is_file() { Part::stream_with_length(body, found.len()) } else { Part::stream(body) };
        form = form.part(
            index.to_string(),
            part.file_name(path.file_name().unwrap_or_default().to_string_lossy().into_owned()),
        );
    }
    Ok(form)
}

/// Gives the answer's data.
async fn send(arguments: &Arguments, request: RequestBuilder) -> Result<Value> {
    let answer = async { request.send().await?.json::<Value>().await };
    let mut answer = answer.await.map_err(|cause| unreachable(arguments, &cause.without_url()))?;
    match answer["errors"][0]["message"].as_str() {
        Some(_) if answer["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED" => {
            Err(Error::Refused("the server wants its access token. Set CONVERGE_TOKEN".to_owned()))
        }
        Some(message) => Err(Error::Refused(message.to_owned())),
        None => Ok(answer["data"].take()),
    }
}

fn unreachable(arguments: &Arguments, cause: &dyn std::error::Error) -> Error {
    let root = std::iter::successors(Some(cause), |cause| cause.source()).last().unwrap_or(cause);
    let server = arguments.server.origin().ascii_serialization();
    Error::Refused(format!(
        "no answer from Converge at {server}: {root}. Check --server, the access token and the server's upload limit"
    ))
}
