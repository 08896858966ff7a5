//! Runs plans over key tables: here, within the memory limit, or on a cluster.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::UInt32Type;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::execution::{SendableRecordBatchStream, SessionStateBuilder, TaskContext};
use datafusion::functions_aggregate::{count, min_max, sum};
use datafusion::physical_plan::execute_stream;
use datafusion::prelude::{SessionConfig, SessionContext};
use futures::TryStreamExt;

use super::firsts::Firsts;
use super::key_table::KeyTable;
use super::scanned::Scanned;
use super::{Keys, Plan};
#[cfg(feature = "cluster")]
use crate::cluster::Cluster;
use crate::table::Row;
use crate::{ClusterSettings, Error, Result};

/// What an aggregate holds per group, with room to spare: the keys, the figures and the hash table.
const GROUP_BYTES: usize = 160;
/// A partition with fewer rows or less memory than this costs more to run than it gains.
const PARTITION_ROWS: usize = 50_000;
const PARTITION_BYTES: usize = 32 << 20;

pub struct Planner {
    runtime: Runtime,
    environment: Arc<RuntimeEnv>,
    memory: usize,
    threads: usize,
    temp_dir: PathBuf,
    /// Held by a plan that needs most of the memory, so that two of them do not starve each other.
    large_plan: Mutex<()>,
    #[cfg(feature = "cluster")]
    pub(crate) cluster: Option<Cluster>,
}

/// A runtime that may be dropped from asynchronous code, where Tokio's own would panic.
struct Runtime {
    handle: tokio::runtime::Handle,
    owned: Option<tokio::runtime::Runtime>,
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.owned.take().into_iter().for_each(tokio::runtime::Runtime::shutdown_background);
    }
}

impl Planner {
    pub fn new(
        memory: usize,
        threads: usize,
        temp_dir: &Path,
        cluster: Option<&ClusterSettings>,
    ) -> Result<Self> {
        if cluster.is_some() && !cfg!(feature = "cluster") {
            return Err(Error::Cluster("this Converge was built without `--features cluster`".to_owned()));
        }
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).build();
        // DataFusion would stop spilling at 100 GB, however large the disk.
        let environment = RuntimeEnvBuilder::new()
            .with_memory_pool(Arc::new(FairSpillPool::new(memory)))
            .with_max_temp_directory_size(u64::MAX);
        let environment =
            environment.with_temp_file_path(temp_dir).build_arc().map_err(|error| Error::TempFile {
                folder: temp_dir.to_owned(),
                source: std::io::Error::other(error.strip_backtrace()),
            })?;
        let runtime = runtime.map_err(|error| Error::Threads(error.to_string()))?;
        let runtime = Runtime { handle: runtime.handle().clone(), owned: Some(runtime) };
        Ok(Self {
            runtime,
            environment,
            memory,
            threads,
            temp_dir: temp_dir.to_owned(),
            large_plan: Mutex::new(()),
            #[cfg(feature = "cluster")]
            cluster: cluster.map(Cluster::new).transpose()?,
        })
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn environment(&self) -> Arc<RuntimeEnv> {
        Arc::clone(&self.environment)
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.handle.block_on(work)
    }

    /// The partitions and the batch size for so many rows.
    fn config(&self, rows: usize) -> SessionConfig {
        let partitions = self.threads.min(rows / PARTITION_ROWS).min(self.memory / PARTITION_BYTES).max(1);
        let batch_rows = (self.memory / partitions / 4096).clamp(256, 8192);
        let mut config = SessionConfig::new().with_target_partitions(partitions).with_batch_size(batch_rows);
        let execution = &mut config.options_mut().execution;
        execution.skip_partial_aggregation_probe_rows_threshold = batch_rows;
        execution.sort_spill_reservation_bytes = (self.memory / partitions / 16).min(10 << 20);
        config
    }

    /// Hands each batch of the result to `each`, in no particular order. The table is called `cells`.
    pub(super) fn query(&self, sql: &str, table: KeyTable, each: impl FnMut(&RecordBatch)) -> Result<()> {
        let plan = |mut scans: Vec<Plan>, config: &SessionConfig| {
            let functions =
                vec![count::count_udaf(), min_max::min_udaf(), min_max::max_udaf(), sum::sum_udaf()];
            let state =
                SessionStateBuilder::new().with_config(config.clone()).with_runtime_env(self.environment());
            let context = SessionContext::new_with_state(state.with_aggregate_functions(functions).build());
            context.register_table("cells", Arc::new(Scanned(scans.remove(0))))?;
            Ok(self.block_on(async { context.sql(sql).await?.create_physical_plan().await })?)
        };
        let is_large = table.rows().saturating_mul(GROUP_BYTES) > self.memory / (2 * self.threads);
        self.run(&[table], plan, is_large, each)
    }

    /// Hands `each` the rows that `Firsts` gives for these inputs.
    pub(super) fn firsts(&self, inputs: &[&Keys], mut each: impl FnMut(Row, Row)) -> Result<()> {
        let tables: Vec<_> = inputs.iter().map(|keys| KeyTable::new(&[("key", keys)])).collect();
        let plan = |scans, _: &_| Firsts::plan(scans, tables.iter().map(KeyTable::rows), tables[0].store());
        self.run(&tables, plan, false, |batch| {
            let [rows, firsts] =
                [0, 1].map(|column| batch.column(column).as_primitive::<UInt32Type>().values());
            rows.iter().zip(firsts).for_each(|(&row, &first)| each(row, first));
        })
    }

    /// `plan` is given a scan of each table, which is all that differs between here and a cluster.
    fn run(
        &self,
        tables: &[KeyTable],
        plan: impl FnOnce(Vec<Plan>, &SessionConfig) -> Result<Plan>,
        is_large: bool,
        each: impl FnMut(&RecordBatch),
    ) -> Result<()> {
        let rows = tables.iter().map(KeyTable::rows).max().unwrap_or(0);
        #[cfg(feature = "cluster")]
        if let Some(cluster) = self.cluster.as_ref().filter(|cluster| rows >= cluster.least_rows) {
            return cluster.run(tables, rows, plan, each);
        }
        let _turn = is_large.then(|| self.large_plan.lock().unwrap_or_else(PoisonError::into_inner));
        let config = self.config(rows);
        let plan = plan(tables.iter().map(|table| table.scan(&config)).collect::<Result<_>>()?, &config)?;
        let (id, runtime) = (String::new(), self.environment());
        let context = TaskContext::new(None, id, config, [].into(), [].into(), [].into(), [].into(), runtime);
        self.block_on(async { drain(execute_stream(plan, Arc::new(context))?, each).await }).map_err(
            |error| {
                // The only files that a plan touches here are those that it spills to.
                let causes =
                    std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
                let spilling = causes.filter_map(|cause| cause.downcast_ref()).last();
                spilling.map(|cause| Error::temp_file(&self.temp_dir, cause)).unwrap_or(error)
            },
        )
    }
}

async fn drain(mut batches: SendableRecordBatchStream, mut each: impl FnMut(&RecordBatch)) -> Result<()> {
    while let Some(batch) = batches.try_next().await? {
        each(&batch);
    }
    Ok(())
}
