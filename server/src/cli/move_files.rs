//! `converge move-files`

use std::path::PathBuf;
use std::sync::Arc;

use converge_engine::wording::count;

use super::running::logged;
use super::terminal::Report;
use super::{Context, Error, Outcome, Result};
use crate::store::{DataFolder, Mongod, StartError, Store};

const EXAMPLES: &str = "\
Examples:
  converge move-files --to s3://bank/converge --mongodb mongodb://db1,db2,db3/converge
  converge move-files --to mongodb --data ~/converge";
const MONGODB: &str = "mongodb";

/// Move a server's stored files between MongoDB, S3 and a shared folder
///
/// Servers on --mongodb may go on running. If it is interrupted, run it again.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// s3://bucket/path, file:///path or mongodb. Give the servers the same with --files
    #[arg(long, value_name = "URL")]
    to: String,

    /// The servers' MongoDB
    #[arg(long, env = "CONVERGE_MONGODB", value_name = "URL", hide_env_values = true)]
    mongodb: Option<String>,

    /// The data folder of a stopped server with a private MongoDB
    #[arg(long, env = "CONVERGE_DATA", value_name = "DIR", required_unless_present = "mongodb")]
    data: Option<PathBuf>,

    /// The program for the private MongoDB [default: mongod on the PATH, or else conda-forge's]
    #[arg(long, env = "CONVERGE_MONGOD", value_name = "PATH")]
    mongod: Option<PathBuf>,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let refused = |error: StartError| Error::Refused(error.to_string());
    let scratch = tempfile::tempdir_in(context.engine.store().temp_dir())?;
    let data = arguments.data.as_deref().filter(|_| arguments.mongodb.is_none()).unwrap_or(scratch.path());
    if !data.is_dir() {
        return Err(Error::Refused(format!("there is no data folder {}", data.display())));
    }
    let to = Some(arguments.to.as_str()).filter(|&to| to != MONGODB);
    let place = to.map(Store::place).transpose().map_err(refused)?;
    let folder = Arc::new(DataFolder::open(data).map_err(refused)?);
    let moved = logged(async {
        let started = Mongod::unless(arguments.mongodb.as_deref(), &folder, arguments.mongod.as_deref());
        let (options, mongod) = started.await.map_err(refused)?;
        let moved = match Store::open(options, place, folder, Arc::default()).await {
            Ok(store) => store.move_files().await.map_err(|error| Error::Refused(error.message)),
            Err(error) => Err(refused(error)),
        };
        if let Some(mongod) = mongod {
            mongod.stop().await;
        }
        moved
    })??;
    let bytes: u64 = moved.iter().map(|file| file.bytes).sum();
    context.outcome(&serde_json::json!({ "files": moved.len(), "bytes": bytes }), || {
        let (mut report, size) = (Report::default(), bytesize::ByteSize(bytes).display().si());
        report.line(&format!("Moved {} ({size}) to `{}`.", count(moved.len(), "file"), arguments.to));
        report
    })
}
