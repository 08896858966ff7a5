//! The threads and memory that all work shares.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sysinfo::{MemoryRefreshKind, System};

use crate::plans::Planner;
use crate::progress::{Observer, Progress};
use crate::table::Store;
use crate::{Error, Resources, Result};

/// Below this, the buffers of one plan alone would not fit.
const LEAST_MEMORY: u64 = 8_000_000;
const MOST_THREADS: usize = 1024;

/// Its methods block, so an asynchronous caller runs them on a blocking thread. Clones share
/// their threads and memory.
#[derive(Clone)]
pub struct Engine {
    workers: Arc<rayon::ThreadPool>,
    pub(crate) planner: Arc<Planner>,
    store: Arc<Store>,
    observer: Option<Arc<Observer>>,
    cancelled: Arc<AtomicBool>,
}

impl Engine {
    pub fn new(resources: &Resources) -> Result<Self> {
        let threads =
            resources.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(Error::Setting { name: "threads", allowed: "between 1 and 1024" });
        }
        let limit = resources.limit();
        if limit < LEAST_MEMORY {
            return Err(Error::Setting { name: "memory-limit", allowed: "at least 8MB" });
        }
        // Tables get one third, and running work another. The last is for the lists of row numbers.
        let third = usize::try_from(limit / 3).unwrap_or(usize::MAX);
        let temp_dir = resources.temp_dir.clone().unwrap_or_else(std::env::temp_dir);
        let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self {
            workers: Arc::new(workers.map_err(|error| Error::Threads(error.to_string()))?),
            planner: Arc::new(Planner::new(third, threads, &temp_dir, resources.cluster.as_ref())?),
            store: Store::new(third, resources.segment_rows, temp_dir),
            observer: None,
            cancelled: Arc::default(),
        })
    }

    pub fn with_observer(self, observer: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Once the flag is set, work stops with `Error::Cancelled` before its next step.
    pub fn with_cancellation(self, cancelled: Arc<AtomicBool>) -> Self {
        Self { cancelled, ..self }
    }

    /// Announces a step of unknown size.
    pub fn start(&self, step: &str) -> Result<()> {
        self.report(step, 0, 0);
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.store
    }

    /// Runs `work` so that whatever it does in parallel uses this engine's threads. It must not wait for another
    /// thread that needs them, nor hold a lock while it works in parallel: there may be only the one that it is on.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.workers.install(work)
    }

    pub(crate) fn report(&self, step: &str, done: u64, total: u64) {
        if let Some(observer) = &self.observer {
            observer(Progress { step, done, total });
        }
    }
}

impl Resources {
    pub fn limit(&self) -> u64 {
        self.memory_limit.unwrap_or_else(|| (machine_memory() / 2).max(LEAST_MEMORY))
    }

    /// For each of two engines that share the memory.
    pub fn halved(self) -> Self {
        let limit = self.limit();
        Self { memory_limit: Some((limit / 2).max(LEAST_MEMORY.min(limit))), ..self }
    }
}

/// The machine's memory, or its container's if that is less.
fn machine_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory())
}
