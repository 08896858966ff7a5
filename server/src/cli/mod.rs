//! The command line: one file per command. It prints, and decides nothing.

mod adopt;
mod check;
mod client;
#[cfg(feature = "cluster")]
mod cluster;
mod compare;
mod decide;
mod edits;
mod load;
mod merge;
mod move_files;
mod options;
mod page;
mod profile;
mod progress;
mod reading;
mod reconcile;
mod running;
mod serve;
mod survey;
mod terminal;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use converge_engine::Engine;
use converge_engine::export::Format;
use serde::Serialize;

use self::options::Options;
use self::terminal::Report;
use crate::services::sql;

const DEFAULT_CONFIG: &str = "converge.toml";
const AFTER_HELP: &str = "\
Settings come from flags, then CONVERGE_* variables, then the TOML file.
Exit status: 0 done; 1 differences found; 2 error, with nothing written.";

/// Turns overlapping feeds into one master per business entity, and shows its evidence.
#[derive(Parser)]
#[command(name = "converge", version, after_help = AFTER_HELP, arg_required_else_help = true, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print one JSON object in place of the report
    #[arg(long, global = true)]
    json: bool,

    /// A TOML file of settings, named like the flags [default: converge.toml, if there is one]
    #[arg(long, global = true, env = "CONVERGE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Profile(profile::Arguments),
    Merge(merge::Arguments),
    Compare(compare::Arguments),
    Edits(edits::Arguments),
    Estimate(reconcile::Estimate),
    Reconcile(reconcile::Arguments),
    Check(check::Arguments),
    Survey(survey::Arguments),
    Serve(serve::Arguments),
    Load(load::Arguments),
    MoveFiles(move_files::Arguments),
    #[cfg(feature = "cluster")]
    Cluster(cluster::Arguments),
    /// Print the GraphQL schema
    Schema,
    /// Print a script that completes commands and flags in a shell
    #[command(
        after_help = "Example:\n  converge completions bash > ~/.local/share/bash-completion/completions/converge"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
    #[command(name = sql::COMMAND, hide = true)]
    AnswerSql,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Engine(#[from] converge_engine::Error),
    #[error("cannot read the settings in {}: {cause}", path.display())]
    Config { path: PathBuf, cause: String },
    #[error(
        "{flag} names `{name}`, which is not one of the files. Give a file's name, or its position from 1"
    )]
    UnknownFile { flag: &'static str, name: String },
    #[error("{flag} needs {needs}, not `{value}`")]
    Flag { flag: &'static str, needs: &'static str, value: String },
    #[error(transparent)]
    Serve(#[from] crate::serve::ServeError),
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("internal error: {0}")]
    Json(#[from] serde_json::Error),
    #[error("internal error: {0}")]
    Page(#[from] askama::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// What every command works with.
struct Context {
    engine: Engine,
    options: Options,
    json: bool,
    /// The file of settings, if one was read.
    config: Option<PathBuf>,
}

/// What a command has to say, once its work is done.
struct Outcome {
    text: String,
    found_differences: bool,
    /// An error that comes with a report.
    failure: Option<String>,
}

impl Context {
    fn outcome(&self, data: &impl Serialize, report: impl FnOnce() -> Report) -> Result<Outcome> {
        let text = if self.json { serde_json::to_string_pretty(data)? + "\n" } else { report().finish() };
        Ok(Outcome { text, found_differences: false, failure: None })
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FormatFlag {
    #[default]
    Csv,
    Parquet,
    Xlsx,
}

impl From<FormatFlag> for Format {
    fn from(flag: FormatFlag) -> Self {
        match flag {
            FormatFlag::Csv => Self::Csv,
            FormatFlag::Parquet => Self::Parquet,
            FormatFlag::Xlsx => Self::Xlsx,
        }
    }
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(found_differences) => ExitCode::from(u8::from(found_differences)),
        Err(error) => {
            let _ = writeln!(anstream::stderr(), "{}", terminal::error(&error.to_string()));
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<bool> {
    let config = cli.config.or_else(|| Some(PathBuf::from(DEFAULT_CONFIG)).filter(|path| path.is_file()));
    let options = cli.options.over_file(config.as_deref())?;
    let (resources, bars) = (options.resources()?, progress::Bars::new());
    let context = || {
        Engine::new(&resources).map(|engine| Context {
            engine: engine.with_observer(bars.observer()),
            options,
            json: cli.json,
            config,
        })
    };
    let outcome = match cli.command {
        Command::Profile(arguments) => profile::run(&context()?, &arguments)?,
        Command::Merge(arguments) => merge::run(&context()?, &arguments)?,
        Command::Compare(arguments) => compare::run(&context()?, &arguments)?,
        Command::Edits(arguments) => edits::run(&context()?, &arguments)?,
        Command::Estimate(arguments) => reconcile::estimate(&context()?, &arguments)?,
        Command::Reconcile(arguments) => reconcile::run(&context()?, &arguments)?,
        Command::Check(arguments) => check::run(&context()?, &arguments)?,
        Command::Survey(arguments) => survey::run(&context()?, &arguments)?,
        Command::Load(arguments) => load::run(&context()?, &arguments)?,
        Command::Serve(arguments) => {
            return serve::run(arguments, resources.clone(), cli.json).map(|()| false);
        }
        Command::MoveFiles(arguments) => move_files::run(&context()?, &arguments)?,
        #[cfg(feature = "cluster")]
        Command::Cluster(arguments) => {
            return cluster::run(arguments, resources.clone(), cli.json).map(|()| false);
        }
        Command::Schema => {
            Outcome { text: crate::graphql::definition(), found_differences: false, failure: None }
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "converge", &mut script);
            Outcome {
                text: String::from_utf8_lossy(&script).into_owned(),
                found_differences: false,
                failure: None,
            }
        }
        Command::AnswerSql => return sql::answer().map(|()| false).map_err(Error::from),
    };
    drop(bars);
    let printed = if cli.json {
        std::io::stdout().write_all(outcome.text.as_bytes())
    } else {
        anstream::stdout().write_all(outcome.text.as_bytes())
    };
    match printed {
        // A reader such as `head` may stop listening once it has enough.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => outcome.failure.map_or(Ok(outcome.found_differences), |failure| Err(Error::Refused(failure))),
    }
}
