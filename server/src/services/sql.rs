//! Read-only SQL over masters and files. Each query runs in a process of its own, which is the only hard
//! bound on its time and memory, and which holds no secret of the server's.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use converge_engine::browse::{SqlAnswer, SqlTable};
use converge_engine::{Engine, Resources, Settings};
use itertools::{Either, Itertools};
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::sheets::read_columns;
use super::{App, Snapshot};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::store::StoredField;

/// The hidden command that answers one query.
pub const COMMAND: &str = "answer-sql";
pub const AT_ONCE: usize = 2;
const WATCH: Duration = Duration::from_millis(10);
const OUT_OF_MEMORY: i32 = 3;

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// With none, the answer's one row names the key of the first table of files.
    pub query: Option<String>,
    pub most_rows: usize,
    pub memory: u64,
    pub time: Duration,
    pub temp_dir: PathBuf,
    pub tables: Vec<Table>,
    /// By which files are typed.
    pub settings: Settings,
}

#[derive(Serialize, Deserialize)]
pub enum Table {
    Master(Master),
    /// A name, and a file or a folder.
    Files(String, PathBuf),
}

#[derive(Serialize, Deserialize)]
pub struct Master {
    name: String,
    records: usize,
    attributes: Vec<(StoredField, PathBuf)>,
}

/// A name that only happens to occur in the query costs a reading, and does no harm.
pub fn is_named_in(query: &str, name: &str) -> bool {
    let (name, is_word) =
        (name.replace('"', "\"\""), |symbol: char| symbol.is_alphanumeric() || symbol == '_');
    query
        .match_indices(&name)
        .any(|(at, _)| !query[..at].ends_with(is_word) && !query[at + name.len()..].starts_with(is_word))
}

impl App {
    /// Over the masters, or else over the runs of checks.
    pub async fn sql(&self, query: String, most_rows: usize, of_runs: bool) -> Result<SqlAnswer> {
        if query.len() > limits::QUERY_BYTES {
            return Err(Error::limit("The SQL", ByteSize(limits::QUERY_BYTES as u64).display().si()));
        }
        if most_rows > limits::SQL_ROWS {
            return Err(Error::limit("maxRows", limits::SQL_ROWS));
        }
        let (time, memory, scratch) = (
            self.policy.sql_time,
            self.policy.sql_memory,
            tempfile::tempdir_in(self.store.folder.temp_dir())?,
        );
        let request = Request {
            tables: match of_runs {
                true => self.run_tables(&query, scratch.path()).await?,
                false => self.masters_named_in(&query).await?,
            },
            query: Some(query),
            settings: Settings::default(),
            most_rows,
            memory,
            time,
            temp_dir: scratch.path().to_owned(),
        };
        let too_slow = |_| Error::limit("The query's time", format!("{} seconds", time.as_secs_f64()));
        let busy = |_| Code::Unavailable.because("Too many SQL queries are running. Try again in a moment");
        let _slot = tokio::time::timeout(time, self.sql_slots.acquire()).await.map_err(busy)?;
        tokio::time::timeout(time, request.ask(limits::SQL_ANSWER_BYTES)).await.map_err(too_slow)?
    }

    async fn masters_named_in(&self, query: &str) -> Result<Vec<Table>> {
        let mut masters = Vec::new();
        for entity in
            self.store.all_entities().await?.into_iter().filter(|entity| is_named_in(query, &entity.name))
        {
            masters.push(self.master_table(&self.snapshot(entity, None).await?).await?);
        }
        Ok(masters)
    }

    pub(super) async fn master_table(&self, snapshot: &Snapshot) -> Result<Table> {
        let mut attributes = Vec::new();
        for attribute in &snapshot.manifest().attributes {
            attributes.push((attribute.fields[0].clone(), self.store.fetch(attribute.file).await?));
        }
        let (name, records) = (snapshot.entity.name.clone(), snapshot.manifest().report.records as usize);
        Ok(Table::Master(Master { name, records, attributes }))
    }
}

impl Request {
    pub async fn ask(&self, most_bytes: u64) -> Result<SqlAnswer> {
        // On Linux this is the running program even after an upgrade has replaced its file.
        let program = if cfg!(target_os = "linux") {
            PathBuf::from("/proc/self/exe")
        } else {
            std::env::current_exe()?
        };
        let mut child = Command::new(program)
            .arg(COMMAND)
            .env_clear()
            .current_dir(&self.temp_dir)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        let (mut input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or_else(|| Error::internal("the SQL process has no pipes"))?;
        input.write_all(&serde_json::to_vec(self)?).await?;
        drop(input);
        let mut answer = Vec::new();
        if output.take(most_bytes).read_to_end(&mut answer).await? as u64 == most_bytes {
            return Err(Error::limit("The query's answer", ByteSize(most_bytes).display().si()));
        }
        match child.wait().await?.code() {
            Some(0) => serde_json::from_slice(&answer)?,
            Some(OUT_OF_MEMORY) => Err(too_large(self.memory)),
            _ => Err(Code::LimitExceeded.because("The query is too large or too deeply nested to run")),
        }
    }
}

fn too_large(memory: u64) -> Error {
    Error::limit("The query's memory", ByteSize(memory).display().si())
}

/// The process that answers one query, from standard input to standard output.
pub fn answer() -> std::io::Result<()> {
    let request: Request = serde_json::from_reader(std::io::stdin().lock())?;
    let (memory, deadline) = (request.memory, Instant::now() + request.time * 2);
    std::thread::spawn(move || {
        let (mut system, own) = (System::new(), Pid::from_u32(std::process::id()));
        // The deadline ends a query whose server was killed before it could.
        while Instant::now() < deadline {
            system.refresh_processes_specifics(
                ProcessesToUpdate::Some(&[own]),
                false,
                ProcessRefreshKind::nothing().with_memory().without_tasks(),
            );
            if system.process(own).is_some_and(|process| process.memory() > memory) {
                break;
            }
            std::thread::sleep(WATCH);
        }
        std::process::exit(OUT_OF_MEMORY);
    });
    let outcome: Result<SqlAnswer> = run(request).map_err(|error| {
        if matches!(error, converge_engine::Error::OutOfMemory) { too_large(memory) } else { error.into() }
    });
    let mut output = std::io::BufWriter::new(std::io::stdout().lock());
    serde_json::to_writer(&mut output, &outcome)?;
    std::io::Write::flush(&mut output)
}

fn run(request: Request) -> converge_engine::Result<SqlAnswer> {
    let engine = Engine::new(&Resources {
        memory_limit: Some(request.memory),
        temp_dir: Some(request.temp_dir),
        ..Resources::default()
    })?;
    let table = |master: Master| {
        let (engine, (fields, paths)): (_, (Vec<_>, Vec<_>)) =
            (engine.clone(), master.attributes.into_iter().unzip());
        SqlTable {
            name: master.name,
            rows: master.records,
            fields: fields
                .into_iter()
                .map(|field: StoredField| (field.name, field.base, field.extent))
                .collect(),
            load: Box::new(move |position| Ok(read_columns(&engine, &paths[position])?.remove(0))),
        }
    };
    let (masters, files): (_, Vec<_>) = request.tables.into_iter().partition_map(|own| match own {
        Table::Master(master) => Either::Left(table(master)),
        Table::Files(name, path) => Either::Right((name, path)),
    });
    let Some(query) = request.query else {
        let key = files
            .first()
            .map(|(name, path)| engine.key_of_files(name, path, &request.settings))
            .transpose()?;
        let rows = vec![key.into_iter().flatten().map(Some).collect()];
        return Ok(SqlAnswer { rows, ..SqlAnswer::default() });
    };
    engine.sql(masters, &files, &query, request.most_rows, &request.settings)
}
