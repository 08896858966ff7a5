//! `converge load`

use std::path::{Path, PathBuf};

use converge_engine::edits::Counts;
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
use crate::services::WAITS;

const EXAMPLES: &str = "\
Examples:
  converge load front.csv risk.csv ledger.csv --entity Trades --server http://localhost:8080
  converge load exports/ --entity Trades
  converge load front-april.csv --entity Trades --dataset front
  converge load --samples";
const LOAD: &str = "mutation($entity: String!, $files: [Upload!]!, $reading: [ReadingInput!]!,
    $dataset: String, $asNew: Boolean!, $series: Series, $allowLoss: Boolean!) {
    loadDatasets(entity: $entity, files: $files, reading: $reading, dataset: $dataset, asNew: $asNew,
        series: $series, allowLoss: $allowLoss) { id }
}";
const LOAD_SAMPLES: &str = "mutation { loadSamples { id entity { name } } }";
const WAIT: &str = "query($id: ID!) { job(id: $id) { finished(timeout: 1) { state error { message } progress { step } version } } }";
const RESULT: &str = "query($name: String!, $version: Int!) { entity(name: $name, version: $version) {
    name version recordCount conflictCount
    editCounts { applied absorbed stale orphaned inconsistent blocked waiting byRules rulesOffered }
    datasets(first: 10000) {
        totalCount nodes { name fileName warnings series version { number delta { overlap summary } } }
    }
} }";
const WAYS_OUT: &str = " in the app. Or load it again: with --allow-loss to confirm a loss, with --series batches to keep \
    the earlier rows, or with --as-new if it is another feed";
/// Files in one request, each of which is open while it is sent.
const FILES_AT_ONCE: usize = limits::FILES_PER_REQUEST / 2;

/// Upload files to a server, accept each proposal, and wait for the master
///
/// A folder stands for the files in it, by name. A file that the entity already has is passed over.
/// One that has a dataset's columns, and its name but for dates and numbers, is that dataset's next version.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// In merge order
    #[arg(required_unless_present = "samples", value_name = "FILE_OR_DIR")]
    paths: Vec<PathBuf>,

    /// The entity's name. It is created if it is missing
    #[arg(long, required_unless_present = "samples", value_name = "NAME")]
    entity: Option<String>,

    /// Load the five sample entities in place of files. A name that is taken is passed over
    #[arg(long, conflicts_with_all = ["paths", "entity"])]
    samples: bool,

    /// Take every file as the next version of this dataset, whatever its name
    #[arg(long, value_name = "NAME", conflicts_with = "samples")]
    dataset: Option<String>,

    /// Take every file as a dataset of its own
    #[arg(long, conflicts_with_all = ["dataset", "samples", "series", "allow_loss"])]
    as_new: bool,

    /// Whether a version replaces the last or adds to it [default: as before, or as their overlap suggests]
    #[arg(long, value_parser = ["snapshot", "batches"], conflicts_with = "samples")]
    series: Option<String>,

    /// Take in a version although it drops many rows, or a column
    #[arg(long, conflicts_with = "samples")]
    allow_loss: bool,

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
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let server = Server::new(context, arguments)?;
    let Some(name) = &arguments.entity else {
        let loaded = runtime.block_on(server.load_samples())?;
        let loaded = loaded.iter().map(|entity| Loaded::of(entity, &[])).collect_vec();
        return context.outcome(&json!({ "entities": loaded }), || {
            let mut report = Report::default();
            loaded.iter().for_each(|entity| entity.describe(&mut report));
            if loaded.is_empty() {
                report.line("No sample was loaded, because the server has an entity with the name of each.");
            }
            report
        });
    };
    let paths: Vec<PathBuf> = arguments.paths.iter().map(|path| files_at(path)).flatten_ok().try_collect()?;
    let inputs = arguments.reading.inputs(&paths)?;
    if inputs.iter().any(|input| input.reading.set_aside_bad_rows.is_some()) {
        return Err(Error::Refused(
            "load does not take --rejects. Upload the file as a draft, with reading.setAsideBadRows"
                .to_owned(),
        ));
    }
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str()).collect_vec();
    let loaded = Loaded::of(&runtime.block_on(server.load(name, &inputs))?, &names);
    context.outcome(&loaded, || {
        let mut report = Report::default();
        loaded.describe(&mut report);
        report
    })
}

/// An entity, once its files are in.
#[derive(serde::Serialize)]
struct Loaded {
    entity: String,
    version: u64,
    records: u64,
    conflicts: u64,
    datasets: u64,
    /// The files that are the latest version of a dataset which has others.
    versions: Vec<Value>,
    edits: Counts,
    warnings: Vec<String>,
}

impl Loaded {
    /// It has the warnings of the files with these names.
    fn of(entity: &Value, names: &[&str]) -> Self {
        let datasets =
            items(&entity["datasets"]["nodes"]).filter(|it| names.contains(&text(&it["fileName"])));
        let datasets = datasets.collect_vec();
        let version = |dataset: &&Value| {
            let (version, delta) = (&dataset["version"], dataset["version"]["delta"].as_object()?);
            Some(json!({
                "file": dataset["fileName"], "dataset": dataset["name"], "version": version["number"],
                "series": dataset["series"], "overlap": delta["overlap"], "summary": delta["summary"],
            }))
        };
        let warnings = datasets.iter().flat_map(|dataset| {
            items(&dataset["warnings"])
                .map(|warning| format!("{}: {}", text(&dataset["fileName"]), text(warning)))
        });
        let number = |value: &Value| value.as_u64().unwrap_or_default();
        Self {
            entity: text(&entity["name"]).to_owned(),
            version: number(&entity["version"]),
            records: number(&entity["recordCount"]),
            conflicts: number(&entity["conflictCount"]),
            datasets: number(&entity["datasets"]["totalCount"]),
            versions: datasets.iter().filter_map(version).collect(),
            edits: serde_json::from_value(entity["editCounts"].clone()).unwrap_or_default(),
            warnings: warnings.collect(),
        }
    }

    fn describe(&self, report: &mut Report) {
        report.heading(&format!("{}, version {}", self.entity, self.version));
        report.line(&format!(
            "{} from {}, with {}.",
            count(self.records, "record"),
            count(self.datasets, "dataset"),
            count(self.conflicts, "conflict")
        ));
        for version in &self.versions {
            let kind = if version["series"] == "BATCHES" { "a batch" } else { "a snapshot" };
            let [file, dataset, summary] = ["file", "dataset", "summary"].map(|field| text(&version[field]));
            report
                .line(&format!("{file} is version {} of `{dataset}`, {kind}. {summary}", version["version"]));
        }
        if !self.edits.is_zero() {
            report.line(&self.edits.summary());
        }
        self.warnings.iter().for_each(|warning| report.warning(warning));
    }
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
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

struct Server<'a> {
    context: &'a Context,
    arguments: &'a Arguments,
    client: Client,
}

impl<'a> Server<'a> {
    fn new(context: &'a Context, arguments: &'a Arguments) -> Result<Self> {
        let is_local = arguments
            .server
            .host_str()
            .is_some_and(|host| matches!(host, "localhost" | "127.0.0.1" | "[::1]"));
        // Files for this machine never go by way of a proxy, nor any file to where a redirect leads.
        let client = Client::builder().redirect(reqwest::redirect::Policy::none());
        let client = if is_local { client.no_proxy() } else { client }
            .build()
            .map_err(|cause| unreachable(arguments, &cause))?;
        Ok(Self { context, arguments, client })
    }

    fn post(&self) -> RequestBuilder {
        let address = self.arguments.server.as_str().trim_end_matches('/').trim_end_matches("/graphql");
        let request = self.client.post(format!("{address}/graphql")).header("GraphQL-Preflight", "1");
        self.arguments.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    async fn ask(&self, query: &str, variables: Value) -> Result<Value> {
        send(self.arguments, self.post().json(&json!({ "query": query, "variables": variables }))).await
    }

    /// Gives the entity as it is once the last file is in.
    async fn load(&self, name: &str, inputs: &[Input]) -> Result<Value> {
        let mut version = Value::Null;
        for batch in inputs.chunks(FILES_AT_ONCE) {
            self.context.engine.start(&format!("Uploading {}", count(batch.len(), "file")))?;
            let queued =
                send(self.arguments, self.post().multipart(form(self.arguments, name, batch).await?)).await?;
            version = self.wait(&queued["loadDatasets"]).await?;
        }
        self.entity(name, version).await
    }

    /// Gives the entities that were created.
    async fn load_samples(&self) -> Result<Vec<Value>> {
        let (queued, mut entities) = (self.ask(LOAD_SAMPLES, json!({})).await?, Vec::new());
        for job in items(&queued["loadSamples"]) {
            entities.push(self.entity(text(&job["entity"]["name"]), self.wait(job).await?).await?);
        }
        Ok(entities)
    }

    /// Gives the version that the job published.
    async fn wait(&self, job: &Value) -> Result<Value> {
        loop {
            let mut job = self.ask(WAIT, json!({ "id": job["id"] })).await?["job"]["finished"].take();
            match text(&job["state"]) {
                "SUCCEEDED" => return Ok(job["version"].take()),
                "QUEUED" => self.context.engine.start("Waiting for the server")?,
                "RUNNING" => self.context.engine.start(text(&job["progress"]["step"]))?,
                _ => {
                    let message = text(&job["error"]["message"]);
                    let ways = if message.ends_with(WAITS) { WAYS_OUT } else { "" };
                    return Err(Error::Refused(format!("{message}{ways}")));
                }
            }
        }
    }

    async fn entity(&self, name: &str, version: Value) -> Result<Value> {
        Ok(self.ask(RESULT, json!({ "name": name, "version": version })).await?["entity"].take())
    }
}

async fn form(arguments: &Arguments, entity: &str, inputs: &[Input]) -> Result<Form> {
    let variables = json!({
        "entity": entity, "files": vec![Value::Null; inputs.len()],
        "reading": inputs.iter().map(|input| &input.reading).collect_vec(),
        "dataset": arguments.dataset, "asNew": arguments.as_new, "allowLoss": arguments.allow_loss,
        "series": arguments.series.as_ref().map(|series| series.to_uppercase()),
    });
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
