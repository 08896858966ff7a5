//! A private `mongod` under the data folder. It listens only on a socket in a folder that no other user can enter.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use mongodb::bson::doc;
use mongodb::options::{ClientOptions, ServerAddress};
use tokio::net::UnixStream;
use tokio::time::sleep;

use super::{DataFolder, StartError, Store, install};

/// Replaying the journal after a crash can take this long.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(25);
/// The system allows a socket's path little more than this.
const LONGEST_SOCKET: usize = 100;

pub struct Mongod {
    program: PathBuf,
    folder: PathBuf,
    socket: PathBuf,
    /// There is none if a server that was killed left it running.
    child: Option<Child>,
}

impl Mongod {
    /// How to reach the MongoDB at `url`. With none, that of a private one, which is started.
    pub async fn unless(
        url: Option<&str>,
        data: &DataFolder,
        program: Option<&Path>,
    ) -> Result<(ClientOptions, Option<Self>), StartError> {
        match url {
            Some(url) => Ok((Store::options(url).await?, None)),
            None => Self::start(data, program).await.map(|mongod| (mongod.options(), Some(mongod))),
        }
    }

    /// Starts one, or takes over the one that a killed server left. The caller holds the data folder's lock.
    async fn start(data: &DataFolder, program: Option<&Path>) -> Result<Self, StartError> {
        let failed =
            |error: std::io::Error| StartError::Mongod(format!("cannot prepare MongoDB's folder: {error}"));
        let folder = data.part("mongodb").map_err(failed)?;
        let socket = socket_for(&folder).map_err(failed)?;
        let mut mongod = Self { program: install::find_or_install(program)?, folder, socket, child: None };
        mongod.ensure_running().await?;
        Ok(mongod)
    }

    fn options(&self) -> ClientOptions {
        ClientOptions::builder()
            .hosts(vec![ServerAddress::Unix { path: self.socket.clone() }])
            .direct_connection(true)
            .build()
    }

    /// Starts it again if it has died.
    pub async fn revive(&mut self) -> Result<(), StartError> {
        if self.is_alive() {
            return Ok(());
        }
        tracing::error!("MongoDB has stopped");
        self.ensure_running().await
    }

    async fn ensure_running(&mut self) -> Result<(), StartError> {
        let (deadline, log) = (Instant::now() + PATIENCE, self.folder.join("mongod.log"));
        let failed = |what: &str| StartError::Mongod(format!("MongoDB {what}. Its log is {}", log.display()));
        let mut started = false;
        while UnixStream::connect(&self.socket).await.is_err() {
            if !self.is_alive() {
                if std::mem::replace(&mut started, true) {
                    return Err(failed("stopped as it was starting"));
                }
                self.spawn(&log).map_err(|error| {
                    StartError::Mongod(format!("cannot run {}: {error}", self.program.display()))
                })?;
            }
            if Instant::now() > deadline {
                return Err(failed("does not answer"));
            }
            sleep(POLL).await;
        }
        Ok(())
    }

    fn spawn(&mut self, log: &Path) -> std::io::Result<()> {
        tracing::info!(program = %self.program.display(), "starting MongoDB");
        fs::create_dir_all(self.folder.join("db"))?;
        let _ = fs::rename(log, log.with_extension("log.previous"));
        let mut command = Command::new(&self.program);
        command
            .arg("--dbpath")
            .arg(self.folder.join("db"))
            .arg("--bind_ip")
            .arg(&self.socket)
            .arg("--logpath")
            .arg(log);
        command.args([
            "--nounixsocket",
            "--quiet",
            "--wiredTigerCacheSizeGB",
            "1",
            "--setParameter",
            "diagnosticDataCollectionEnabled=false",
        ]);
        // Most of what is written is files. Compressing them in the journal too, or evicting them
        // while they still arrive, takes the processor from the merge that they are for.
        command.args(["--wiredTigerJournalCompressor", "none"]);
        command.args(["--wiredTigerEngineConfigString", "eviction_dirty_target=50,eviction_dirty_trigger=75,eviction_updates_target=50,eviction_updates_trigger=75"]);
        // In a group of its own, Ctrl-C reaches only the server, which stops it last.
        self.child = Some(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()?,
        );
        Ok(())
    }

    /// A running `mongod` holds a lock on this file.
    fn is_alive(&mut self) -> bool {
        self.child.take_if(|child| !matches!(child.try_wait(), Ok(None)));
        let is_locked = |lock: File| matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        self.child.is_some() || File::open(self.folder.join("db/mongod.lock")).is_ok_and(is_locked)
    }

    pub async fn stop(mut self) {
        if self.is_alive()
            && let Ok(client) = mongodb::Client::with_options(self.options())
        {
            // It closes the connection in place of an answer.
            let _ = client.database("admin").run_command(doc! { "shutdown": 1, "timeoutSecs": 0 }).await;
        }
        let deadline = Instant::now() + PATIENCE;
        while self.is_alive() && Instant::now() < deadline {
            sleep(POLL).await;
        }
    }
}

/// In MongoDB's own folder or, if that path is too long, in a private temporary one that a link there remembers.
fn socket_for(folder: &Path) -> std::io::Result<PathBuf> {
    const NAME: &str = "mongod.sock";
    // `--bind_ip` takes a comma for the end of an address.
    if folder.join(NAME).as_os_str().len() <= LONGEST_SOCKET && !folder.to_string_lossy().contains(',') {
        return Ok(folder.join(NAME));
    }
    let (link, owner) = (folder.join("socket"), fs::metadata(folder)?.uid());
    let is_private = |path: &PathBuf| {
        fs::symlink_metadata(path)
            .is_ok_and(|found| found.is_dir() && found.uid() == owner && found.mode() & 0o077 == 0)
    };
    if let Some(known) = fs::read_link(&link).ok().filter(is_private) {
        return Ok(known.join(NAME));
    }
    let fresh = tempfile::Builder::new()
        .prefix("converge-")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in("/tmp")?
        .keep();
    let _ = fs::remove_file(&link);
    std::os::unix::fs::symlink(&fresh, link).map(|()| fresh.join(NAME))
}
