//! `converge check`

mod flags;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use chrono::{DateTime, Utc};
use converge_engine::checks::history::{MOST_RUNS, Past, anomalies};
use converge_engine::checks::{Answer, Line, Report as Found};
use converge_engine::export::Folder;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use self::flags::{Flags, Prepared};
use super::terminal::{Report, short, text};
use super::{Context, Error, FormatFlag, Outcome, Result};
use crate::checks::{Courier, Definition, Log, MailFlags, Notice, Page, Query, Runner, Subscriber};
use crate::sources::local::{self, Local};
use crate::sources::{Endpoint, Fallible, Source, System};

const EXAMPLES: &str = "\
Examples:
  converge check count --source postgresql://reader@db/bank?passwordEnv=SECRET --target lake/
  converge check custom --source a.csv --target b.csv --query 'SELECT Book, sum(Amount) AS total FROM a GROUP BY Book'
  converge check counts.json --out result --history counts-history.json
  converge check batch.json --capture source.json     # before the batch
  converge check batch.json --captured source.json    # after it

Exit status: 0 it agrees; 1 a violation or an anomaly; 2 an error, or a report that could not be sent.";
const FORMAT_VERSION: u32 = 1;
const LINES_SHOWN: usize = 20;
/// The waits before each attempt at a delivery.
const WAITS: [u64; 3] = [0, 1, 4];

/// Check that a target still agrees with its source
///
/// It needs no server. Paths in the check's file start at that file's folder.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// count, schema, custom or sample, with --source and --target. Or a whole check, as JSON
    #[arg(value_name = "KIND_OR_FILE")]
    check: PathBuf,

    /// A folder for the report, as a page, a table and JSON. It is written even if a source fails
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The format of the table
    #[arg(long, value_enum, default_value_t)]
    format: FormatFlag,

    /// A file that keeps each run's figures, against which anomalies are flagged. It is created if it is missing
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,

    /// Only capture the source, into this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["captured", "out", "history"])]
    capture: Option<PathBuf>,

    /// Take the source from this earlier capture
    #[arg(long, value_name = "FILE")]
    captured: Option<PathBuf>,

    #[command(flatten)]
    flags: Flags,

    #[command(flatten)]
    mail: MailFlags,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Capture {
    format_version: u32,
    /// All that decided what the source was asked.
    asked: String,
    at: DateTime<Utc>,
    queries: Vec<Query>,
    answers: Vec<Answer>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    format_version: u32,
    runs: Vec<Past>,
}

fn load<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    let unreadable =
        |cause: String| Error::Refused(format!("cannot read the {what} in {}: {cause}", path.display()));
    converge_engine::json::load(path, FORMAT_VERSION).map_err(|fault| unreadable(fault.to_string()))
}

fn stage(context: &Context, content: &impl Serialize, path: &Path, arguments: &Arguments) -> Result<Folder> {
    let (folder, name) = Folder::stage_file(&context.engine, path, std::slice::from_ref(&arguments.check))?;
    folder.write(name, &serde_json::to_vec(content)?)?;
    Ok(folder)
}

fn source(
    context: &Context,
    mut endpoint: Endpoint,
    beside: &Path,
    aliases: Vec<String>,
) -> Fallible<Source> {
    if let Some(name) = &endpoint.password_env {
        endpoint.password = Some(std::env::var(name).map_err(|_| format!("the variable {name} is not set"))?);
    }
    let path = endpoint.path.as_ref().map(|path| beside.with_file_name("").join(path));
    match (endpoint.system, path) {
        (None | Some(System::Converge), _) => {
            Err("saved connections and Converge's own tables are a server's. Run the check there".to_owned())
        }
        (Some(System::Files), Some(path)) => {
            let resources = context.options.resources().map_err(|error| error.to_string())?;
            let (memory, temp_dir) =
                (resources.limit(), resources.temp_dir.unwrap_or_else(std::env::temp_dir));
            Ok(Source::Local(Arc::new(Local {
                catalogue: Box::new(local::Folder { path, aliases }),
                memory,
                temp_dir,
                settings: context.options.settings(&Default::default()).map_err(|error| error.to_string())?,
            })))
        }
        (_, path) => Ok(Source::Database(Box::new(Endpoint {
            path: path.map(|it| it.to_string_lossy().into_owned()),
            ..endpoint
        }))),
    }
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome =
        runtime.block_on(async { execute(context, arguments, prepare(context, arguments).await?).await });
    runtime.shutdown_background();
    outcome
}

async fn prepare(context: &Context, arguments: &Arguments) -> Result<Prepared> {
    let (check, flags) = (&arguments.check, &arguments.flags);
    match flags::kind(check) {
        Some(kind) if flags.are_given() => {
            let open = |endpoint, aliases| source(context, endpoint, check, aliases);
            let prepared = flags.prepare(kind, arguments.capture.is_none(), open).await;
            prepared.and_then(|it| it.definition.validate().map(|()| it)).map_err(Error::Refused)
        }
        Some(_) if !check.is_file() => {
            Err(Error::Refused("give the check's --source and --target".to_owned()))
        }
        None if flags.are_given() => Err(Error::Refused(
            "with --source, name a kind of check: count, schema, custom or sample".to_owned(),
        )),
        _ => from_file(context, arguments),
    }
}

fn from_file(context: &Context, arguments: &Arguments) -> Result<Prepared> {
    let mut given: serde_json::Value = load(&arguments.check, "check")?;
    given.as_object_mut().map(|fields| fields.remove("formatVersion"));
    let refused = |fault: String| {
        Error::Refused(format!("cannot use the check in {}: {fault}", arguments.check.display()))
    };
    let definition: Definition = serde_json::from_value(given).map_err(|error| refused(error.to_string()))?;
    definition.validate().map_err(refused)?;
    if definition.multifold && arguments.capture.is_none() && arguments.captured.is_none() {
        return Err(refused("it is multifold, so give --capture, and later --captured".to_owned()));
    }
    let sources =
        definition.endpoints().map(|own| source(context, own.clone(), &arguments.check, Vec::new()));
    Ok(Prepared { definition, sources, missing: Vec::new() })
}

async fn execute(context: &Context, arguments: &Arguments, prepared: Prepared) -> Result<Outcome> {
    let Prepared { ref definition, sources, missing } = prepared;
    let asked = (
        definition.kind,
        definition.sampled(),
        definition.source.label(),
        definition.items.iter().map(|it| (&it.source, &it.key)).collect_vec(),
    );
    let (asked, courier) =
        (serde_json::to_string(&asked)?, Courier::new(&arguments.mail).map_err(Error::Refused)?);
    let earlier: Option<Capture> =
        arguments.captured.as_deref().map(|path| load(path, "capture")).transpose()?;
    if earlier.as_ref().is_some_and(|capture| capture.asked != asked) {
        return Err(Error::Refused(
            "the capture is of another check, or the check's source has changed since".to_owned(),
        ));
    }
    let history: Option<History> = arguments
        .history
        .as_deref()
        .filter(|path| !converge_engine::objects::is_missing(path))
        .map(|path| load(path, "history"))
        .transpose()?;
    let inputs = [Some(&arguments.check), arguments.history.as_ref(), arguments.captured.as_ref()]
        .into_iter()
        .flatten()
        .cloned()
        .collect_vec();
    let folder =
        arguments.out.as_deref().map(|out| Folder::stage(&context.engine, out, &inputs)).transpose()?;

    let (at, queries, drawn) =
        earlier.map_or((Utc::now(), Vec::new(), None), |it| (it.at, it.queries, Some(it.answers)));
    let log = Log::new(queries);
    let runner = Runner { definition, sources, log: &log, stop: CancellationToken::new() };
    let (answers, mut undelivered) = ask(&runner, &courier, drawn, arguments.capture.is_some()).await?;
    if let Some(path) = &arguments.capture {
        let [answers, _] = answers;
        if let Some((position, Err(cause))) = answers.iter().find_position(|answer| answer.is_err()) {
            return Err(Error::Refused(format!(
                "the source failed at `{}`: {cause}",
                definition.item_name(position)
            )));
        }
        stage(
            context,
            &Capture { format_version: FORMAT_VERSION, asked, at, queries: log.queries(), answers },
            path,
            arguments,
        )?
        .publish(None)?;
        return context.outcome(&serde_json::json!({ "name": definition.name, "state": "WAITING" }), || {
            let mut report = Report::default();
            report.line(&format!("Captured the source in `{}`.", path.display()));
            report
        });
    }

    let (engine, terms) = (&context.engine, definition.terms().map_err(Error::Refused)?);
    let mut found =
        engine.run(|| Found::new(definition.kind.into(), &terms, answers.each_ref().map(Vec::as_slice)));
    flags::count_missing(&mut found, &missing);
    let (mut runs, now) =
        (history.map(|own| own.runs).unwrap_or_default(), Past { at, measures: found.measures.clone() });
    found.anomalies = anomalies(&runs, &now, chrono_tz::UTC);
    runs.push(now);
    let history = History {
        format_version: FORMAT_VERSION,
        runs: runs.split_off(runs.len().saturating_sub(MOST_RUNS)),
    };
    let kept =
        arguments.history.as_deref().map(|path| stage(context, &history, path, arguments)).transpose()?;
    let queries = log.queries();
    let page = Page {
        name: &definition.name,
        finished: Utc::now(),
        report: &found,
        queries: &queries,
        most: Page::IN_A_FILE,
    };
    let whole = || {
        let mut whole = Page { most: usize::MAX, ..page }.json();
        whole["status"] = whole["state"].clone();
        whole
    };
    if let Some(folder) = folder {
        engine.export(&[engine.run(|| found.sheet(engine.store()))?], arguments.format.into(), &folder)?;
        folder.write("report.html", page.render()?.as_bytes())?;
        folder.write("report.json", &serde_json::to_vec(&whole())?)?;
        folder.publish(Some("check"))?;
    }
    kept.map(|kept| kept.publish(None)).transpose()?;
    let told =
        definition.subscribers.iter().filter(|to| page.has_problem() || !to.only_problems).collect_vec();
    if !told.is_empty() {
        undelivered.extend(send(&courier, &told, &Notice::report(page, None).map_err(Error::Refused)?).await);
    }
    let outcome =
        context.outcome(&context.json.then(whole), || describe(Page { most: LINES_SHOWN, ..page }))?;
    let failure = found
        .has_error()
        .then(|| found.summary())
        .into_iter()
        .chain(undelivered)
        .reduce(|a, b| format!("{a} {b}"));
    Ok(Outcome { found_differences: page.has_problem(), failure, ..outcome })
}

/// Also gives each failure to deliver an alert. A signal stops the queries in their systems.
async fn ask(
    runner: &Runner<'_>,
    courier: &Courier,
    drawn: Option<Vec<Answer>>,
    only_source: bool,
) -> Result<([Vec<Answer>; 2], Vec<String>)> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let (stop, answered, definition) = (runner.stop.clone(), CancellationToken::new(), runner.definition);
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        stop.cancel();
    });
    let queries = async {
        let _done = answered.clone().drop_guard();
        match drawn {
            _ if only_source => [runner.capture(0, &[]).await, Vec::new()],
            None => runner.both().await,
            Some(source) => {
                let target = runner.capture(1, &source).await;
                [source, target]
            }
        }
    };
    let alert = async {
        let sla = definition.sla()?;
        answered.run_until_cancelled(tokio::time::sleep(sla)).await?;
        let notice = Notice::alert(&definition.name, sla, &runner.log.queries(), None).ok()?;
        Some(send(courier, &definition.subscribers.iter().collect_vec(), &notice).await)
    };
    let (answers, undelivered) = tokio::join!(queries, alert);
    if runner.stop.is_cancelled() {
        Err(converge_engine::Error::Cancelled.into())
    } else {
        Ok((answers, undelivered.unwrap_or_default()))
    }
}

/// Gives what failed in the end.
async fn send(courier: &Courier, all: &[&Subscriber], notice: &Notice) -> Vec<String> {
    let one = async |to: &&Subscriber| {
        let (id, mut cause) = (crate::store::RunId::fresh().to_string(), String::new());
        for wait in WAITS {
            tokio::time::sleep(Duration::from_secs(wait)).await;
            cause = courier.send(to, notice, &id).await.err()?;
        }
        Some(format!("Nothing could be sent to {}: {cause}.", to.label()))
    };
    futures::future::join_all(all.iter().map(&one)).await.into_iter().flatten().collect()
}

fn describe(page: Page<'_>) -> Report {
    let mut report = Report::default();
    report.heading(&page.title());
    report.line(&page.report.summary());
    page.report.anomalies.iter().for_each(|anomaly| report.warning(&anomaly.message));
    let row = |line: &Line| {
        let values =
            [&line.source, &line.target, &line.difference].map(|value| value.as_deref().unwrap_or_default());
        let result = if line.is_violation { "violation" } else { "ok" };
        let cells = [result, &line.item, &line.group, &line.subject].into_iter().chain(values).map(short);
        cells.chain([line.note.clone()]).map(|cell| text(&cell)).collect()
    };
    if !page.lines().is_empty() {
        report.table(
            &["result", "item", "group", "subject", ">source", ">target", ">difference", "note"],
            page.lines().iter().map(row),
        );
    }
    page.more().iter().for_each(|more| report.line(more));
    report.heading("Items");
    page.items().iter().for_each(|item| report.line(&format!("`{}`: {}", item.name, item.summary)));
    report
}
