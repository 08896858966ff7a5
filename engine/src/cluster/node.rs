//! Ballista's own scheduler and executor, started with Converge's operators and stores.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use ballista_core::config::TaskSchedulingPolicy;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::SchedulerConfig;
use ballista_scheduler::scheduler_process::{create_scheduler, start_grpc_service_with_listener};
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::prelude::SessionConfig;
use datafusion_proto::protobuf::{LogicalPlanNode, PhysicalPlanNode};

use super::exchange::Stores;
use super::tasks::Logged;
use super::{codec, failure, scheduler_address};
use crate::{Engine, Result};

/// Executors ask for tasks. Where the scheduler sends them, it loses count of the slots of a stage that it
/// rolls back, and the executors that are left can wait for ever.
const POLICY: TaskSchedulingPolicy = TaskSchedulingPolicy::PullStaged;
/// A busy executor calls every five seconds. Ballista would wait three minutes before taking it for dead.
const SILENCE_SECONDS: u64 = 15;
/// A plan's results stay this long for its caller to fetch.
const RESULTS_SECONDS: u64 = 900;

pub struct Address {
    pub bind: Ipv4Addr,
    /// The name by which other machines reach this one.
    pub host: String,
    /// With 0, any that is free.
    pub port: u16,
}

impl Address {
    fn listen(&self) -> Result<(TcpListener, u16)> {
        let port = self.port;
        let listen =
            || TcpListener::bind((self.bind, port)).and_then(|it| it.local_addr().map(|at| (it, at.port())));
        listen().map_err(|cause| failure(format!("cannot listen on {}:{port}: {cause}", self.bind)))
    }
}

fn environment() -> RuntimeEnvBuilder {
    RuntimeEnvBuilder::new().with_object_store_registry(Arc::new(Stores))
}

/// Runs until the process ends. `announce` is given its URL.
pub async fn run_scheduler(engine: Engine, address: &Address, announce: impl FnOnce(String)) -> Result<()> {
    let (listener, port) = address.listen()?;
    let session = |config: SessionConfig| -> datafusion::error::Result<_> {
        let state = SessionStateBuilder::new().with_default_features().with_config(config);
        Ok(state.with_runtime_env(environment().build_arc()?).build())
    };
    let config = SchedulerConfig {
        external_host: address.host.clone(),
        bind_host: address.bind.to_string(),
        bind_port: port,
        scheduling_policy: POLICY,
        executor_timeout_seconds: SILENCE_SECONDS,
        no_executors_grace_period_seconds: SILENCE_SECONDS,
        expire_dead_executor_interval_seconds: 1,
        finished_job_data_clean_up_interval_seconds: RESULTS_SECONDS,
        override_session_builder: Some(Arc::new(session)),
        override_physical_codec: Some(codec::new(Some(engine))),
        ..SchedulerConfig::default()
    };
    let cluster = BallistaCluster::new_from_config(&config).await.map_err(failure)?;
    let scheduler = create_scheduler::<LogicalPlanNode, PhysicalPlanNode>(cluster, Arc::new(config));
    let scheduler = scheduler.await.map_err(failure)?;
    let listener = listener.set_nonblocking(true).and_then(|()| tokio::net::TcpListener::from_std(listener));
    let listener = listener.map_err(failure)?;
    announce(format!("http://{}:{port}", address.host));
    start_grpc_service_with_listener(listener, scheduler).await.map_err(failure)
}

/// Runs until a signal stops it. Its results are fetched at the address.
pub async fn run_executor(engine: Engine, address: &Address, scheduler: &str) -> Result<()> {
    let (scheduler_host, scheduler_port) = scheduler_address(scheduler)?;
    let store = Arc::clone(engine.store());
    let folder = tempfile::Builder::new().prefix("converge-executor-").tempdir_in(store.temp_dir());
    let (folder, temp_dir) = (folder.map_err(|cause| store.failure(cause))?, store.temp_dir().to_owned());
    // Ballista takes only a number, so a free port is found and let go.
    let port = address.listen()?.1;
    let config = ExecutorProcessConfig {
        bind_host: address.bind.to_string(),
        external_host: Some(address.host.clone()),
        port,
        // The scheduler calls it to cancel tasks, which it must not ask of some other program.
        grpc_port: port,
        scheduler_host,
        scheduler_port,
        vcores: engine.planner.threads(),
        memory_pool_size: Some(store.budget() as u64),
        work_dir: Some(folder.path().display().to_string()),
        task_scheduling_policy: POLICY,
        override_runtime_producer: Some(Arc::new(move |_| {
            environment().with_temp_file_path(&temp_dir).build_arc()
        })),
        override_execution_engine: Some(Arc::new(Logged)),
        override_physical_codec: Some(codec::new(Some(engine))),
        ..ExecutorProcessConfig::default()
    };
    let stopped = start_executor_process(Arc::new(config)).await;
    stopped.map_err(|cause| failure(format!("the executor for {scheduler} stopped: {cause}")))
}
