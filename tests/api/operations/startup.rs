//! Starting and stopping, and the private MongoDB.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::steps::{eventually, export, feed, load};
use crate::harness::{Client, Server, converge, text};

/// Stops with SIGTERM when it is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            Command::new("kill").arg(self.0.id().to_string()).status().unwrap();
            self.0.wait().unwrap();
        }
    }
}

fn spawn(data: &Path, flags: &[&str], log: Stdio) -> Running {
    let mut command = converge();
    command.env("CONVERGE_PORT", "0").args(["serve", "--data"]).arg(data).args(flags);
    Running(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap())
}

/// All that a server says as it refuses to start.
#[track_caller]
fn refusal(data: &Path, flags: &[&str]) -> String {
    let mut server = spawn(data, flags, Stdio::piped());
    eventually("the server gives up", || server.0.try_wait().unwrap().is_some());
    let said = std::io::read_to_string(server.0.stdout.take().unwrap()).unwrap()
        + &std::io::read_to_string(server.0.stderr.take().unwrap()).unwrap();
    assert_eq!(server.0.wait().unwrap().code(), Some(2), "{said}");
    said
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[cfg(target_os = "linux")]
fn has_tcp_socket(process: sysinfo::Pid) -> bool {
    let tables = ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")));
    let inodes = tables.iter().flatten().flat_map(|table| table.lines());
    let sockets: Vec<_> =
        inodes.filter_map(|line| Some(format!("socket:[{}]", line.split_whitespace().nth(9)?))).collect();
    let mut open = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
    open.any(|file| {
        fs::read_link(file.path())
            .is_ok_and(|target| sockets.iter().any(|socket| target == Path::new(socket)))
    })
}

#[test]
fn a_data_folder_is_private_to_one_user_and_one_server_and_sigterm_stops_everything() {
    let mut server = Server::start(&[]);
    load(&server, "Trades", "Price");

    assert_eq!(mode(&server.data()), 0o700);
    for part in ["converge-mongodb", "converge-cache", "converge-temporary"] {
        assert_eq!(mode(&server.data().join(part)), 0o700, "{part}");
    }
    let mongod = server.mongod().unwrap();
    #[cfg(target_os = "linux")]
    assert!(!has_tcp_socket(mongod));

    let said = refusal(&server.data(), &[]);
    assert!(said.contains("another server is using the data folder"), "{said}");
    assert_eq!(server.mongod(), Some(mongod));
    assert_eq!(export(&server, "Trades"), feed("Price", 20));

    assert!(server.stop().unwrap().success(), "{}", server.log());
    assert_eq!(server.mongod(), None);
}

#[test]
fn a_killed_mongod_is_started_again_with_its_data() {
    let server = Server::start(&[]);
    load(&server, "Trades", "Price");

    let killed = server.mongod().unwrap();
    assert!(Command::new("kill").args(["-9", &killed.to_string()]).status().unwrap().success());
    eventually("another mongod runs", || server.mongod().is_some_and(|mongod| mongod != killed));
    eventually("the server is healthy", || server.get("/healthz").status == 200);

    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    assert_eq!(export(&server, "Trades"), feed("Price", 20));
    load(&server, "Trades", "Risk");
    assert!(export(&server, "Trades").starts_with("TradeId,Price,Risk\n"));
}

#[test]
fn a_data_path_may_be_too_long_for_a_socket() {
    let folder = TempDir::new().unwrap();
    let data = folder.path().join("reference data, Zürich ".repeat(6)).join("converge");
    let mut server = spawn(&data, &["--json"], Stdio::null());
    let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let client = Client::new(&text(&serde_json::from_str::<Value>(&line).unwrap()["url"]));

    load(&client, "Trades", "Price");
    assert_eq!(export(&client, "Trades"), feed("Price", 20));
    let socket_folder = fs::read_link(data.join("converge-mongodb/socket")).unwrap();
    assert_eq!(mode(&socket_folder), 0o700);

    drop(server);
    let _ = fs::remove_dir(socket_folder);
}

#[test]
fn a_taken_port_is_explained_before_mongodb_starts() {
    let (data, taken) = (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    let said = refusal(data.path(), &["--port", &port]);
    assert!(said.contains(&port) && said.contains("Choose another --port"), "{said}");
    assert!(!data.path().join("converge-mongodb").exists());
}

#[test]
fn a_mongod_that_cannot_run_is_explained() {
    let data = TempDir::new().unwrap();
    let missing = data.path().join("no-mongod");
    let said = refusal(data.path(), &["--mongod", missing.to_str().unwrap()]);
    assert!(said.contains("cannot run") && said.contains("no-mongod"), "{said}");

    let said = refusal(data.path(), &["--mongod", "false"]);
    assert!(said.contains("stopped as it was starting") && said.contains("mongod.log"), "{said}");
}

#[test]
fn a_bad_mongodb_url_is_explained_without_its_password() {
    // It accepts connections, and never answers.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let (data, host) = (TempDir::new().unwrap(), silent.local_addr().unwrap());
    let soon = "serverSelectionTimeoutMS=200";
    for url in [
        format!("mongodb://reader:swordfish@{host}/converge?{soon}"),
        format!("mongodb://reader:swordfish@{host}/converge?{soon}&unknown=swordfish"),
        format!("mongodb://reader:swordfish@{host}/converge?{soon}&authMechanism=swordfish"),
        format!("mongodb://reader:swordfish%zz@{host}/converge?{soon}"),
        format!("postgres://reader:swordfish@{host}/converge"),
    ] {
        let said = refusal(data.path(), &["--mongodb", &url]);
        assert!(said.contains("MongoDB") && !said.contains("swordfish"), "{url}: {said}");
    }
}

#[test]
fn a_server_that_others_could_reach_needs_a_sound_token() {
    let data = TempDir::new().unwrap();
    for flags in [["--bind", "0.0.0.0"], ["--bind", "::"], ["--allow-host", "converge.example"]] {
        let said = refusal(data.path(), &flags);
        assert!(said.contains("needs an access token"), "{said}");
    }
    let long = "swordfish-swordfish";
    for flags in [&["--token", "swordfish"][..], &["--token", long, "--read-token", long]] {
        let said = refusal(data.path(), flags);
        assert!(said.contains("at least 16") && !said.contains("swordfish"), "{said}");
    }
    let said = refusal(data.path(), &["--read-token", long]);
    assert!(said.contains("--token") && !said.contains("swordfish"), "{said}");
}
