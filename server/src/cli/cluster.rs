//! `converge cluster`

use std::net::Ipv4Addr;

use converge_engine::cluster::{Address, run_executor, run_scheduler};
use converge_engine::{Engine, Resources};

use super::running::{announce, logged};
use super::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  converge cluster scheduler
  converge cluster executor --scheduler http://127.0.0.1:50050
  converge merge a.csv b.csv --out result --cluster http://127.0.0.1:50050 --exchange file:///srv/exchange

They ask for no password and encrypt nothing. Whoever reaches their ports can read and write all that they can.";

/// Run a part of a Ballista cluster, which takes large work from commands with --cluster
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    part: Part,

    /// The IPv4 address to listen on
    #[arg(long, global = true, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST)]
    bind: Ipv4Addr,

    /// The name by which other machines reach this one [default: the address]
    #[arg(long, global = true, value_name = "NAME")]
    host: Option<String>,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Split plans into tasks, and hand them out. A cluster has one
    Scheduler {
        /// With 0, any free port
        #[arg(long, value_name = "N", default_value_t = 50050)]
        port: u16,
    },
    /// Do tasks, as many at once as --threads
    Executor {
        #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:50050")]
        scheduler: String,

        /// The port from which its results are fetched. With 0, any free port
        #[arg(long, value_name = "N", default_value_t = 0)]
        port: u16,
    },
}

pub fn run(Arguments { part, bind, host }: Arguments, resources: Resources, json: bool) -> Result<()> {
    let host = host.or_else(|| (!bind.is_unspecified()).then(|| bind.to_string()));
    let host =
        host.ok_or_else(|| Error::Refused(format!("with --bind {bind}, name this machine with --host")))?;
    let engine = Engine::new(&Resources { cluster: None, ..resources })?;
    Ok(match part {
        Part::Scheduler { port } => {
            let ready = |url: String| announce("The scheduler", &url, json);
            logged(run_scheduler(engine, &Address { bind, host, port }, ready))
        }
        Part::Executor { scheduler, port } => {
            logged(run_executor(engine, &Address { bind, host, port }, &scheduler))
        }
    }??)
}
