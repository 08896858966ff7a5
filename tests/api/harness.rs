//! Runs `converge serve`, and talks to it as a client would.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder};
use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::binary::{self, with_room, without_settings};

/// Selects a job's outcome, once it has one.
pub const FINISHED: &str = "finished(timeout: 120) { id state version error { code message } }";

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
});

pub fn converge() -> Command {
    with_room(None)
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A server of one test's own. It stops when it is dropped.
pub struct Server {
    client: Client,
    process: Option<Child>,
    flags: Vec<String>,
    variables: Vec<(String, String)>,
    /// From its next start, no file of its own can be larger.
    pub room: Option<usize>,
    folder: TempDir,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_with(flags, &[])
    }

    pub fn start_with(flags: &[&str], variables: &[(&str, &str)]) -> Self {
        let flags = flags.iter().map(|&flag| flag.to_owned()).collect();
        let variables = variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let mut server = Self {
            client: Client::new(""),
            process: None,
            flags,
            variables,
            room: None,
            folder: TempDir::new().unwrap(),
        };
        server.restart();
        server
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// All that it has written to standard error.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// Stops it if it is running, and starts it on the same data folder and a new port.
    pub fn restart(&mut self) {
        self.stop();
        let log = File::options().create(true).append(true).open(self.folder.path().join("log")).unwrap();
        let mut command = with_room(self.room);
        command.envs(self.variables.iter().cloned());
        command.args(["serve", "--port", "0", "--json", "--data"]).arg(self.data()).args(&self.flags);
        let process = self.process.insert(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let url = announced(process).unwrap_or_else(|| panic!("it did not start:\n{}", self.log()));
        self.client = Client { token: self.client.token.take(), ..Client::new(&url) };
    }

    /// Sends SIGTERM and waits. Gives nothing if it was not running.
    pub fn stop(&mut self) -> Option<ExitStatus> {
        let mut process = self.process.take()?;
        Command::new("kill").arg(process.id().to_string()).status().unwrap();
        Some(process.wait().unwrap())
    }

    /// Sends SIGKILL, which leaves its `mongod` running.
    pub fn kill(&mut self) {
        let mut process = self.process.take().unwrap();
        process.kill().unwrap();
        process.wait().unwrap();
    }

    /// The process of its private MongoDB, if there is one.
    pub fn mongod(&self) -> Option<sysinfo::Pid> {
        self.with_mongod(sysinfo::Process::pid)
    }

    fn with_mongod<T>(&self, act: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
        use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
        let mut system = System::new();
        let commands = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, commands);
        let data = self.data().canonicalize().ok()?;
        let is_ours = |process: &&sysinfo::Process| {
            process.name() == "mongod" && process.cmd().iter().any(|word| Path::new(word).starts_with(&data))
        };
        system.processes().values().find(is_ours).map(act)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
        self.with_mongod(sysinfo::Process::kill);
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

fn announced(process: &mut Child) -> Option<String> {
    let mut line = String::new();
    BufReader::new(process.stdout.as_mut()?).read_line(&mut line).ok()?;
    Some(serde_json::from_str::<Value>(&line).ok()?["url"].as_str()?.to_owned())
}

/// One server with default settings, for tests that keep to entities of their own.
pub fn shared() -> &'static Client {
    // A static is never dropped, so a shell stops the server when this process's end closes the pipe.
    const KEEPER: &str = r#"trap '' INT; "$0" serve --port 0 --json --data "$1/data" 2>"$1/log" &
        exec >&-; read -r _; kill $!; wait; rm -rf "$1""#;
    static SHARED: LazyLock<(Client, Child)> = LazyLock::new(|| {
        let folder = TempDir::new().unwrap().keep();
        let mut shell = without_settings(Command::new("sh"));
        shell.args(["-c", KEEPER, binary::PATH]).arg(&folder);
        let mut keeper =
            shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = announced(&mut keeper).unwrap_or_else(|| {
            panic!("it did not start:\n{}", fs::read_to_string(folder.join("log")).unwrap())
        });
        (Client::new(&url), keeper)
    });
    &SHARED.0
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let Ok(json) = serde_json::from_slice(&self.body) else { panic!("not JSON: {}", self.text()) };
        json
    }

    /// The `data` of a GraphQL answer that must have no errors.
    #[track_caller]
    pub fn data(&self) -> Value {
        let mut answer = self.json();
        assert!(answer["errors"].is_null(), "{answer}");
        answer["data"].take()
    }

    /// The code of the first error, which there must be.
    #[track_caller]
    pub fn code(&self) -> String {
        let answer = self.json();
        let Some(code) = answer["errors"][0]["extensions"]["code"].as_str() else {
            panic!("no error code: {answer}")
        };
        code.to_owned()
    }
}

pub fn try_send(request: RequestBuilder) -> reqwest::Result<Reply> {
    RUNTIME.block_on(async {
        let response = request.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Reply { status, headers, body: response.bytes().await?.to_vec() })
    })
}

pub fn send(request: RequestBuilder) -> Reply {
    try_send(request).unwrap()
}

#[derive(Clone)]
pub struct Client {
    /// As in `http://127.0.0.1:8080`.
    pub url: String,
    pub token: Option<String>,
    http: reqwest::Client,
}

impl Client {
    pub fn new(url: &str) -> Self {
        let http = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(180)).build().unwrap();
        Self { url: url.to_owned(), token: None, http }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    pub fn get(&self, path: &str) -> Reply {
        send(self.request(Method::GET, path))
    }

    #[track_caller]
    pub fn download(&self, path: &str) -> Vec<u8> {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.text());
        reply.body
    }

    pub fn graphql(&self, query: &str, variables: Value) -> RequestBuilder {
        self.request(Method::POST, "/graphql").json(&json!({ "query": query, "variables": variables }))
    }

    #[track_caller]
    pub fn query(&self, query: &str) -> Value {
        self.query_with(query, json!({}))
    }

    #[track_caller]
    pub fn query_with(&self, query: &str, variables: Value) -> Value {
        send(self.graphql(query, variables)).data()
    }

    #[track_caller]
    pub fn error_code(&self, query: &str) -> String {
        send(self.graphql(query, json!({}))).code()
    }

    /// A multipart request. Each file is its place, such as `variables.file`, its name and its bytes.
    pub fn multipart(&self, query: &str, variables: Value, files: &[(&str, &str, &[u8])]) -> RequestBuilder {
        let places: Map<_, _> =
            files.iter().enumerate().map(|(index, file)| (index.to_string(), json!([file.0]))).collect();
        let mut form = Form::new()
            .text("operations", json!({ "query": query, "variables": variables }).to_string())
            .text("map", Value::Object(places).to_string());
        for (index, &(_, name, bytes)) in files.iter().enumerate() {
            form = form.part(index.to_string(), Part::bytes(bytes.to_vec()).file_name(name.to_owned()));
        }
        self.request(Method::POST, "/graphql").header("GraphQL-Preflight", "1").multipart(form)
    }

    /// Gives the new entity's id.
    #[track_caller]
    pub fn create_entity(&self, name: &str) -> String {
        let data = self.query(&format!("mutation {{ createEntity(name: {}) {{ id }} }}", json!(name)));
        text(&data["createEntity"]["id"])
    }

    /// Gives the draft's id, once it has been analysed.
    #[track_caller]
    pub fn upload(&self, entity: &str, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let query = "mutation($entity: ID!, $file: Upload!) {
            uploadDataset(entity: $entity, file: $file) { analysed(timeout: 120) { id } } }";
        let files = [("variables.file", name, bytes.as_ref())];
        let data = send(self.multipart(query, json!({ "entity": entity, "file": null }), &files)).data();
        text(&data["uploadDataset"]["analysed"]["id"])
    }

    /// Runs a mutation that gives a job, such as `acceptDraft(id: "…")`, and gives the job at its end.
    #[track_caller]
    pub fn job(&self, mutation: &str) -> Value {
        self.query(&format!("mutation {{ job: {mutation} {{ {FINISHED} }} }}"))["job"]["finished"].take()
    }

    /// As `job`, but it must succeed. Gives the version that it published.
    #[track_caller]
    pub fn publish(&self, mutation: &str) -> u64 {
        let job = self.job(mutation);
        assert_eq!(job["state"], "SUCCEEDED", "{mutation}: {job}");
        job["version"].as_u64().unwrap()
    }

    /// The sum of the samples in `/metrics` whose lines start with this.
    pub fn metric(&self, start: &str) -> f64 {
        let page = String::from_utf8(self.download("/metrics")).unwrap();
        let samples = page.lines().filter(|line| line.starts_with(start));
        samples.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    let Some(text) = value.as_str() else { panic!("not a string: {value}") };
    text.to_owned()
}
