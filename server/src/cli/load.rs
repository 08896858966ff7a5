//! `converge load`

use std::path::{Path, PathBuf};

use converge_engine::edits::Counts;
use converge_engine::merge::Input;
use converge_engine::wording::count;
use itertools::Itertools;
use serde_json::{Value, json};

use super::client::{Address, FILES_AT_ONCE, Server, items, text};
use super::reading::ReadingFlags;
use super::terminal::Report;
use super::{Context, Error, Outcome, Result, adopt};
use crate::services::WAITS;

const EXAMPLES: &str = "\
Examples:
  converge load front.csv risk.csv ledger.csv --entity Trades --server http://localhost:8080
  converge load exports/ --entity Trades
  converge load front-april.csv --entity Trades --dataset front
  converge load exports/                      # find the entities too
  converge load --samples";
const LOAD: &str = "mutation($entity: String!, $files: [Upload!]!, $reading: [ReadingInput!]!,
    $dataset: String, $asNew: Boolean!, $series: Series, $allowLoss: Boolean!) {
    loadDatasets(entity: $entity, files: $files, reading: $reading, dataset: $dataset, asNew: $asNew,
        series: $series, allowLoss: $allowLoss) { id }
}";
const LOAD_SAMPLES: &str = "mutation { loadSamples { id entity { name } } loadSampleReconciliations { id } }";
const RESULT: &str = "query($name: String!, $version: Int!) { entity(name: $name, version: $version) {
    name version recordCount conflictCount
    editCounts { applied absorbed stale orphaned inconsistent blocked waiting byRules rulesOffered }
    datasets(first: 10000) {
        totalCount nodes { name fileName warnings series version { number delta { overlap summary } } }
    }
} }";
const WAYS_OUT: &str = " in the app. Or load it again: with --allow-loss to confirm a loss, with --series batches to keep \
    the earlier rows, or with --as-new if it is another feed";

/// Upload files to a server, accept each proposal, and wait for the master
///
/// A folder stands for the files in it, by name. A file that the entity already has is passed over.
/// One that has a dataset's columns, and its name but for dates and numbers, is that dataset's next version.
///
/// With no --entity, it surveys one folder tree or zip and makes an entity of each group of feeds. Proposals that
/// are in doubt wait for review in the app.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// In merge order
    #[arg(required_unless_present = "samples", value_name = "FILE_OR_DIR")]
    paths: Vec<PathBuf>,

    /// The entity's name. It is created if it is missing
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,

    /// Load the sample entities, reconciliations and check in place of files. A name that is taken is passed over
    #[arg(long, conflicts_with_all = ["paths", "entity"])]
    samples: bool,

    /// Take every file as the next version of this dataset, whatever its name
    #[arg(long, value_name = "NAME", requires = "entity")]
    dataset: Option<String>,

    /// Take every file as a dataset of its own
    #[arg(long, requires = "entity", conflicts_with_all = ["dataset", "series", "allow_loss"])]
    as_new: bool,

    /// Whether a version replaces the last or adds to it [default: as before, or as their overlap suggests]
    #[arg(long, value_parser = ["snapshot", "batches"], requires = "entity")]
    series: Option<String>,

    /// Take in a version although it drops many rows, or a column
    #[arg(long, requires = "entity")]
    allow_loss: bool,

    /// What to call the survey, whose files a later load replaces [default: the folder's name]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["entity", "samples"])]
    survey: Option<String>,

    /// Only survey the folder, for people to look at in the app
    #[arg(long, conflicts_with_all = ["entity", "samples"])]
    no_adopt: bool,

    #[command(flatten)]
    address: Address,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let server = Server::new(context, &arguments.address)?;
    if arguments.entity.is_none() && !arguments.samples {
        let root = match &arguments.paths[..] {
            [root] if arguments.reading.inputs(&arguments.paths)?[0].reading == Default::default() => root,
            _ => {
                return Err(Error::Refused(
                    "without --entity, give one folder or zip to survey, and no flag on how to read it"
                        .to_owned(),
                ));
            }
        };
        return runtime.block_on(adopt::run(&server, root, arguments.survey.as_deref(), !arguments.no_adopt));
    }
    let Some(name) = &arguments.entity else {
        let loaded = runtime.block_on(load_samples(&server))?;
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
    let loaded = Loaded::of(&runtime.block_on(load(&server, arguments, name, &inputs))?, &names);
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
async fn load(server: &Server<'_>, arguments: &Arguments, name: &str, inputs: &[Input]) -> Result<Value> {
    let mut version = Value::Null;
    for batch in inputs.chunks(FILES_AT_ONCE) {
        server.context.engine.start(&format!("Uploading {}", count(batch.len(), "file")))?;
        let variables = json!({
            "entity": name, "reading": batch.iter().map(|input| &input.reading).collect_vec(),
            "dataset": arguments.dataset, "asNew": arguments.as_new, "allowLoss": arguments.allow_loss,
            "series": arguments.series.as_ref().map(|series| series.to_uppercase()),
        });
        let paths = batch.iter().map(|input| input.path.as_path()).collect_vec();
        let queued = server.upload(LOAD, variables, &paths).await?;
        version = server.wait(&queued["loadDatasets"]).await.map_err(|error| match error {
            Error::Refused(message) if message.ends_with(WAITS) => Error::Refused(message + WAYS_OUT),
            other => other,
        })?;
    }
    entity(server, name, version).await
}

/// Gives the entities that were created.
async fn load_samples(server: &Server<'_>) -> Result<Vec<Value>> {
    let (queued, mut entities) = (server.ask(LOAD_SAMPLES, json!({})).await?, Vec::new());
    for job in items(&queued["loadSamples"]) {
        entities.push(entity(server, text(&job["entity"]["name"]), server.wait(job).await?).await?);
    }
    for job in items(&queued["loadSampleReconciliations"]) {
        server.wait(job).await?;
    }
    if entities.iter().any(|entity| entity["name"] == "Trades") {
        server.ask("mutation { loadSampleCheck { finished { id } } }", json!({})).await?;
    }
    Ok(entities)
}

async fn entity(server: &Server<'_>, name: &str, version: Value) -> Result<Value> {
    Ok(server.ask(RESULT, json!({ "name": name, "version": version })).await?["entity"].take())
}
