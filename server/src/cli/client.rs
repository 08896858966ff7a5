//! Talks to a server, for the commands that need one.

use std::path::Path;

use reqwest::multipart::{Form, Part};
use reqwest::{Client, RequestBuilder, Url};
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;

use super::{Context, Error, Result};
use crate::limits;

/// Files in one request, each of which is open while it is sent.
pub const FILES_AT_ONCE: usize = limits::FILES_PER_REQUEST / 2;
const WAIT: &str = "query($id: ID!) { job(id: $id) { finished(timeout: 1) { state error { message } progress { step } version } } }";

#[derive(clap::Args)]
pub struct Address {
    /// The server's address
    #[arg(long, env = "CONVERGE_SERVER", value_name = "URL", default_value = "http://localhost:8080")]
    server: Url,

    /// The server's access token, if it has one
    #[arg(long, env = "CONVERGE_TOKEN", value_name = "SECRET", hide_env_values = true)]
    token: Option<String>,
}

pub struct Server<'a> {
    pub context: &'a Context,
    address: &'a Address,
    client: Client,
}

impl<'a> Server<'a> {
    pub fn new(context: &'a Context, address: &'a Address) -> Result<Self> {
        let is_local =
            address.server.host_str().is_some_and(|host| matches!(host, "localhost" | "127.0.0.1" | "[::1]"));
        // Files for this machine never go by way of a proxy, nor any file to where a redirect leads.
        let client = Client::builder().redirect(reqwest::redirect::Policy::none());
        let client = if is_local { client.no_proxy() } else { client }.build();
        Ok(Self { context, address, client: client.map_err(|cause| address.unreachable(&cause))? })
    }

    /// The address of a path on it.
    pub fn url(&self, path: &str) -> String {
        let mut server = self.address.server.clone();
        let _ = server.set_password(None);
        format!("{}{path}", server.as_str().trim_end_matches('/').trim_end_matches("/graphql"))
    }

    fn post(&self) -> RequestBuilder {
        let address = self.address.server.as_str().trim_end_matches('/').trim_end_matches("/graphql");
        let request = self.client.post(format!("{address}/graphql")).header("GraphQL-Preflight", "1");
        self.address.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn ask(&self, query: &str, variables: Value) -> Result<Value> {
        self.send(self.post().json(&json!({ "query": query, "variables": variables }))).await
    }

    /// The files become the variable `files`.
    pub async fn upload(&self, query: &str, mut variables: Value, files: &[&Path]) -> Result<Value> {
        variables["files"] = vec![Value::Null; files.len()].into();
        let map: serde_json::Map<_, _> = (0..files.len())
            .map(|index| (index.to_string(), json!([format!("variables.files.{index}")])))
            .collect();
        let mut form = Form::new()
            .text("operations", json!({ "query": query, "variables": variables }).to_string())
            .text("map", Value::from(map).to_string());
        for (index, path) in files.iter().enumerate() {
            let file = tokio::fs::File::open(path)
                .await
                .map_err(|cause| Error::Refused(format!("{}: {cause}", path.display())))?;
            let found = file.metadata().await?;
            let body = reqwest::Body::wrap_stream(ReaderStream::with_capacity(file, 1 << 20));
            let part = if found.is_file() {
                Part::stream_with_length(body, found.len())
            } else {
                Part::stream(body)
            };
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            form = form.part(index.to_string(), part.file_name(name));
        }
        self.send(self.post().multipart(form)).await
    }

    /// Gives the version that the job published.
    pub async fn wait(&self, job: &Value) -> Result<Value> {
        loop {
            let mut job = self.ask(WAIT, json!({ "id": job["id"] })).await?["job"]["finished"].take();
            match text(&job["state"]) {
                "SUCCEEDED" => return Ok(job["version"].take()),
                "QUEUED" => self.context.engine.start("Waiting for the server")?,
                "RUNNING" => self.context.engine.start(text(&job["progress"]["step"]))?,
                _ => return Err(Error::Refused(text(&job["error"]["message"]).to_owned())),
            }
        }
    }

    /// Gives the answer's data.
    async fn send(&self, request: RequestBuilder) -> Result<Value> {
        let answer = async { request.send().await?.json::<Value>().await };
        let mut answer = answer.await.map_err(|cause| self.address.unreachable(&cause.without_url()))?;
        match answer["errors"][0]["message"].as_str() {
            Some(_) if answer["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED" => {
                Err(Error::Refused("the server wants its access token. Set CONVERGE_TOKEN".to_owned()))
            }
            Some(message) => Err(Error::Refused(message.to_owned())),
            None => Ok(answer["data"].take()),
        }
    }
}

impl Address {
    fn unreachable(&self, cause: &dyn std::error::Error) -> Error {
        let root = std::iter::successors(Some(cause), |cause| cause.source()).last().unwrap_or(cause);
        let server = self.server.origin().ascii_serialization();
        Error::Refused(format!(
            "no answer from Converge at {server}: {root}. Check --server, the access token and the server's upload limit"
        ))
    }
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
