//! Runs plans over key tables, within the memory limit.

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

use super::Keys;
use super::firsts::Firsts;
use super::key_table::KeyTable;
use crate::table::Row;
use crate::{Error, Result};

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
    pub fn new(memory: usize, threads: usize, temp_dir: &Path) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).build();
        let environment = RuntimeEnvBuilder::new().with_memory_pool(Arc::new(FairSpillPool::new(memory)));
        let environment =
            environment.with_temp_file_path(temp_dir).build_arc().map_err(|error| Error::TempFile {
                folder: temp_dir.to_owned(),
                source: std::io::Error::other(error.strip_backtrace()),
            })?;
        let runtime = runtime.map_err(|error| Error::Threads(error.to_string()))?;
        let runtime = Runtime { handle: runtime.handle().clone(), owned: Some(runtime) };
        Ok(Self { runtime, environment, memory, threads, temp_dir: temp_dir.to_owned(), large_plan: Mutex::new(()) })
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

    /// Hands each batch of the result to `each`, in no particular order.
    pub(super) fn run(
        &self,
        sql: &str,
        (name, table): (&str, KeyTable),
        each: impl FnMut(&RecordBatch),
    ) -> Result<()> {
        let large = table.rows().saturating_mul(GROUP_BYTES) > self.memory / (2 * self.threads);
        let _turn = large.then(|| self.large_plan.lock().unwrap_or_else(PoisonError::into_inner));
        let config = self.config(table.rows());
        let provider = table.provider(&config)?;
        let state = SessionStateBuilder::new()
            .with_config(config)
            .with_runtime_env(Arc::clone(&self.environment))
            .with_aggregate_functions(vec![
                count::count_udaf(),
                min_max::min_udaf(),
                min_max::max_udaf(),
                sum::sum_udaf(),
            ]);
        let context = SessionContext::new_with_state(state.build());
        context.register_table(name, provider)?;
        let done = self.block_on(async { drain(context.sql(sql).await?.execute_stream().await?, each).await });
        done.map_err(|error| {
            // The only files that such a plan touches are those that it spills to.
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
            let spilling = causes.filter_map(|cause| cause.downcast_ref()).last();
            spilling.map(|cause| Error::temp_file(&self.temp_dir, cause)).unwrap_or(error)
        })
    }

    /// Hands `each` the rows that `Firsts` gives for these inputs.
    pub(super) fn firsts(&self, inputs: &[&Keys], mut each: impl FnMut(Row, Row)) -> Result<()> {
        let config = self.config(inputs.iter().map(|keys| keys.rows()).max().unwrap_or(0));
        let scan = |keys: &&Keys| Ok((KeyTable::new(&[("key", keys)]).scan(&config)?, keys.rows()));
        let plan = Firsts::new(inputs.iter().map(scan).collect::<Result<_>>()?, inputs[0].store())?;
        let (id, runtime) = (String::new(), self.environment());
        let context = TaskContext::new(None, id, config, [].into(), [].into(), [].into(), [].into(), runtime);
        let pairs = |batch: &RecordBatch| {
            let [rows, firsts] =
                [0, 1].map(|column| batch.column(column).as_primitive::<UInt32Type>().values());
            rows.iter().zip(firsts).for_each(|(&row, &first)| each(row, first));
        };
        self.block_on(async { drain(execute_stream(Arc::new(plan), Arc::new(context))?, pairs).await })
    }
}

async fn drain(mut batches: SendableRecordBatchStream, mut each: impl FnMut(&RecordBatch)) -> Result<()> {
    while let Some(batch) = batches.try_next().await? {
        each(&batch);
    }
    Ok(())
}
