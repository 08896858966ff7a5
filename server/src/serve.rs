//! Starts the server's parts, keeps them running, and stops them in order.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use converge_engine::{Engine, Resources};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::checks::Courier;
use crate::http::{self, Guard};
use crate::jobs;
use crate::metrics::Metrics;
use crate::services::{App, Checking, Policy};
use crate::store::{DataFolder, Mongod, Secret, StartError, Store};

/// A second worker keeps one entity's long merge from holding up the others.
const WORKERS: usize = 2;
/// Requests and jobs get this long to end. A job that does not is taken up again.
const TIME_TO_STOP: Duration = Duration::from_secs(20);
const WATCH: Duration = Duration::from_millis(500);

pub struct Config {
    pub data: PathBuf,
    pub address: SocketAddr,
    pub mongodb: Option<String>,
    pub mongod: Option<PathBuf>,
    pub files: Option<String>,
    pub guard: Guard,
    pub policy: Policy,
    pub secret_key_file: Option<PathBuf>,
    pub check_folders: Vec<PathBuf>,
    pub courier: Courier,
    pub collect_every: Duration,
    pub resources: Resources,
}

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Engine(#[from] converge_engine::Error),
    #[error("cannot listen on {address}: {cause}. Choose another --port, or stop what is using this one")]
    Listen { address: SocketAddr, cause: std::io::Error },
    #[error("cannot use {} as {flag}: {cause}", path.display())]
    Path { flag: &'static str, path: PathBuf, cause: std::io::Error },
    #[error("cannot run the server: {0}")]
    Io(#[from] std::io::Error),
}

/// Runs until a signal asks it to stop. `announce` is given the address once the server is ready.
pub async fn serve(config: Config, announce: impl FnOnce(SocketAddr)) -> Result<(), ServeError> {
    let folder = Arc::new(DataFolder::open(&config.data)?);
    let unusable = |flag, path: &PathBuf| {
        let path = path.clone();
        move |cause| ServeError::Path { flag, path, cause }
    };
    let key = config.secret_key_file.unwrap_or_else(|| folder.secret_key());
    let folders =
        config.check_folders.iter().map(|path| path.canonicalize().map_err(unusable("--check-folder", path)));
    let checking = Checking {
        secret: Secret::open(&key).map_err(unusable("--secret-key-file", &key))?,
        courier: config.courier,
        folders: folders.collect::<Result<_, _>>()?,
    };
    let listener = TcpListener::bind(config.address)
        .await
        .map_err(|cause| ServeError::Listen { address: config.address, cause })?;
    // From here on a signal is noted and acted on in order, so that it never leaves MongoDB running.
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let asked_to_stop = async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    };
    let resources = Resources {
        temp_dir: Some(config.resources.temp_dir.clone().unwrap_or_else(|| folder.temp_dir())),
        ..config.resources.clone()
    }
    .halved();
    // Readers do only small work, which no cluster would speed up.
    let engines = (Engine::new(&resources)?, Engine::new(&Resources { cluster: None, ..resources })?);
    let place = config.files.as_deref().map(Store::place).transpose()?;
    let (options, mut mongod) =
        Mongod::unless(config.mongodb.as_deref(), &folder, config.mongod.as_deref()).await?;
    let running = async {
        let metrics = Arc::new(Metrics::default());
        let store = Store::open(options, place, folder, Arc::clone(&metrics)).await?;
        let app = Arc::new(App::new(store, config.policy, checking, metrics, engines.0, engines.1));
        announce(listener.local_addr()?);
        run(app, listener, config.guard, config.collect_every, asked_to_stop).await;
        Ok(())
    };
    let outcome = tokio::select! {
        outcome = running => outcome,
        error = watch(mongod.as_mut()) => Err(error.into()),
    };
    if let Some(mongod) = mongod {
        mongod.stop().await;
    }
    outcome
}

async fn run(
    app: Arc<App>,
    listener: TcpListener,
    guard: Guard,
    collect_every: Duration,
    asked_to_stop: impl Future<Output = ()>,
) {
    // This folder's last server is gone, since this one holds its lock. If this fails, the leases run out.
    let _ = app.store.release_own().await;
    let mut tasks = JoinSet::new();
    (0..WORKERS).for_each(|_| drop(tasks.spawn(jobs::work(Arc::clone(&app)))));
    tasks.spawn(jobs::run_checks(Arc::clone(&app)));
    tasks.spawn(tidy(Arc::clone(&app), collect_every));
    let listener = axum::serve::ListenerExt::tap_io(listener, |socket| drop(socket.set_nodelay(true)));
    let serving = axum::serve(listener, http::router(Arc::clone(&app), guard))
        .with_graceful_shutdown(app.stopping.clone().cancelled_owned());
    tasks.spawn(async { drop(serving.await) });
    tracing::info!("ready");

    asked_to_stop.await;
    tracing::info!("stopping");
    app.stopping.cancel();
    let _ = timeout(TIME_TO_STOP, async { while tasks.join_next().await.is_some() {} }).await;
    let _ = app.store.release_own().await;
}

/// Keeps the private MongoDB running. It returns only if that cannot be done.
async fn watch(mongod: Option<&mut Mongod>) -> StartError {
    let Some(mongod) = mongod else { return std::future::pending().await };
    loop {
        sleep(WATCH).await;
        if let Err(error) = mongod.revive().await {
            return error;
        }
    }
}

async fn tidy(app: Arc<App>, every: Duration) {
    while app.stopping.run_until_cancelled(sleep(every)).await.is_some() {
        if let Err(error) = app.store.collect(app.policy.keep_masters, every).await {
            tracing::warn!(cause = error.message, "could not collect unused files");
        }
    }
}
