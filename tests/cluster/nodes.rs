//! A scheduler and its executors, each a process of its own.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command};

use reqwest::Method;
use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Client, converge, try_send};
use crate::steps::eventually;

/// It is killed when it is dropped.
pub struct Process {
    child: Child,
    folder: TempDir,
}

impl Process {
    /// It runs in a folder of its own, which is also its temporary one.
    pub fn start(command: &mut Command) -> Self {
        let folder = TempDir::new().unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        command
            .current_dir(&folder)
            .env("TMPDIR", folder.path())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        Self { child: command.spawn().unwrap(), folder }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    #[track_caller]
    pub fn await_log(&mut self, text: &str) {
        eventually(text, || {
            assert!(self.child.try_wait().unwrap().is_none(), "{}", self.log());
            self.log().contains(text)
        });
    }

    /// The operator of each of an executor's tasks that is `started`, or `done`.
    pub fn tasks(&self, state: &str) -> Vec<String> {
        let (log, message) = (self.log(), format!("task {state}"));
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines
            .filter(|line| line["message"] == *message)
            .map(|line| crate::harness::text(&line["operator"]))
            .collect()
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn free_ports<const N: usize>() -> [u16; N] {
    [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|held| held.local_addr().unwrap().port())
}

pub struct Cluster {
    pub url: String,
    pub executors: Vec<Process>,
    pub scheduler: Process,
}

impl Cluster {
    pub fn start(executors: usize, variables: &[(&str, &str)]) -> Self {
        let node = |arguments: &[&str]| {
            Process::start(converge().arg("cluster").args(arguments).envs(variables.iter().copied()))
        };
        let mut scheduler = node(&["scheduler", "--port", "0", "--json"]);
        scheduler.await_log(r#"{"url""#);
        let log = scheduler.log();
        let announced: Value =
            serde_json::from_str(log.lines().find(|line| line.starts_with(r#"{"url""#)).unwrap()).unwrap();
        let url = crate::harness::text(&announced["url"]);
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        let all =
            (0..executors).map(|_| node(&["executor", "--threads", "1", "--scheduler", &url])).collect();
        eventually("the executors have joined", || {
            let answer = try_send(Client::new(&url).request(Method::GET, "/readyz"));
            answer.is_ok_and(|answer| answer.text().contains(&format!(": {executors}")))
        });
        Self { url, executors: all, scheduler }
    }
}
