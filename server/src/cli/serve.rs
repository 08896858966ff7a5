//! `converge serve`

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use converge_engine::Resources;

use super::running::{announce, logged};
use super::{Error, Result};
use crate::checks::{Courier, MailFlags};
use crate::http::Guard;
use crate::serve::{Config, serve};
use crate::services::Policy;

const EXAMPLES: &str = "\
Examples:
  converge serve --data ~/converge
  CONVERGE_TOKEN=… converge serve --data /srv/converge --bind 0.0.0.0 --allow-host converge.example.com";
const LEAST_TOKEN_CHARS: usize = 16;

/// Serve the web app and the GraphQL API
///
/// With no --mongodb, it starts, watches and stops a private MongoDB under the data folder.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The folder for the private MongoDB and the cache. One server uses it at a time
    #[arg(long, env = "CONVERGE_DATA", value_name = "DIR")]
    data: PathBuf,

    /// With 0, any free port
    #[arg(long, env = "CONVERGE_PORT", value_name = "N", default_value_t = 8080)]
    port: u16,

    /// A MongoDB to use, as in mongodb://host/converge. Several servers can share one
    #[arg(long, env = "CONVERGE_MONGODB", value_name = "URL", hide_env_values = true)]
    mongodb: Option<String>,

    /// The program for the private MongoDB [default: mongod on the PATH, or else conda-forge's]
    #[arg(long, env = "CONVERGE_MONGOD", value_name = "PATH")]
    mongod: Option<PathBuf>,

    /// Where new files are stored: s3://bucket/path, or a file:// folder that all servers share [default: MongoDB]
    #[arg(long, env = "CONVERGE_FILES", value_name = "URL")]
    files: Option<String>,

    /// The address to listen on. Any but loopback needs --token
    #[arg(long, env = "CONVERGE_BIND", value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,

    /// A host name that the server answers to, besides localhost. Any needs --token
    #[arg(long, env = "CONVERGE_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,

    /// The secret that callers must send. Prefer the variable: other users can see a command line
    #[arg(long, env = "CONVERGE_TOKEN", value_name = "SECRET", hide_env_values = true)]
    token: Option<String>,

    /// A second secret, which can only read
    #[arg(
        long,
        env = "CONVERGE_READ_TOKEN",
        value_name = "SECRET",
        hide_env_values = true,
        requires = "token"
    )]
    read_token: Option<String>,

    /// How long a superseded master stays readable, such as 12h
    #[arg(long, env = "CONVERGE_KEEP_MASTERS", value_name = "TIME", default_value = "7d", value_parser = duration)]
    keep_masters: Duration,

    /// How often unused files are collected. A file younger than this never is
    #[arg(long, env = "CONVERGE_COLLECT_EVERY", value_name = "TIME", default_value = "1h", value_parser = duration, hide_short_help = true)]
    collect_every: Duration,

    /// The most that one request may upload
    #[arg(
        long,
        env = "CONVERGE_UPLOAD_LIMIT",
        value_name = "SIZE",
        default_value = "20GB",
        hide_short_help = true
    )]
    upload_limit: ByteSize,

    /// The longest that a SQL query may run
    #[arg(long, env = "CONVERGE_SQL_TIME", value_name = "TIME", default_value = "30s", value_parser = duration, hide_short_help = true)]
    sql_time: Duration,

    /// The most memory that a SQL query may use
    #[arg(
        long,
        env = "CONVERGE_SQL_MEMORY",
        value_name = "SIZE",
        default_value = "2GB",
        hide_short_help = true
    )]
    sql_memory: ByteSize,

    /// The key that encrypts connections' passwords. It is created if it is missing [default: in the data folder]
    #[arg(long, env = "CONVERGE_SECRET_KEY_FILE", value_name = "FILE")]
    secret_key_file: Option<PathBuf>,

    /// A folder in which checks may read files and SQLite databases [default: none]
    #[arg(long, env = "CONVERGE_CHECK_FOLDER", value_name = "DIR", value_delimiter = ',')]
    check_folder: Vec<PathBuf>,

    #[command(flatten)]
    mail: MailFlags,
}

fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = |(unit, seconds): (char, u64)| {
        Some(u64::from(text.strip_suffix(unit)?.parse::<u32>().ok().filter(|&count| count > 0)?) * seconds)
    };
    [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)]
        .into_iter()
        .find_map(seconds)
        .map(Duration::from_secs)
        .ok_or("write a whole number and s, m, h or d, as in 7d")
}

pub fn run(arguments: Arguments, resources: Resources, json: bool) -> Result<()> {
    let Arguments {
        data,
        port,
        mongodb,
        mongod,
        files,
        bind,
        allow_host,
        token,
        read_token,
        keep_masters,
        collect_every,
        upload_limit,
        sql_time,
        sql_memory,
        secret_key_file,
        check_folder,
        mail,
    } = arguments;
    if token.is_none() && !(bind.is_loopback() && allow_host.is_empty()) {
        return Err(Error::Refused(
            "other machines could reach this server, so it needs an access token. Set CONVERGE_TOKEN"
                .to_owned(),
        ));
    }
    if token
        .iter()
        .chain(&read_token)
        .any(|token| token.len() < LEAST_TOKEN_CHARS || !token.bytes().all(|byte| byte.is_ascii_graphic()))
        || (token.is_some() && token == read_token)
    {
        return Err(Error::Refused(format!(
            "a token needs at least {LEAST_TOKEN_CHARS} ASCII characters with no spaces, and the two tokens must differ"
        )));
    }
    let config = Config {
        data,
        address: SocketAddr::new(bind, port),
        mongodb,
        mongod,
        files,
        guard: Guard { hosts: allow_host, is_local: bind.is_loopback(), token, read_token },
        policy: Policy {
            keep_masters,
            upload_bytes: upload_limit.as_u64(),
            sql_time,
            sql_memory: sql_memory.as_u64(),
        },
        secret_key_file,
        check_folders: check_folder,
        courier: Courier::new(&mail).map_err(Error::Refused)?,
        collect_every,
        resources,
    };
    let ready = |address: SocketAddr| announce("Converge", &format!("http://{address}"), json);
    Ok(logged(serve(config, ready))??)
}
