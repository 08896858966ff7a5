//! Runs SQL over key tables, within the memory limit.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::UInt32Type;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::functions_aggregate::{count, min_max, sum};
use datafusion::prelude::{SessionConfig, SessionContext};
use futures::TryStreamExt;

use super::keys::KeyTable;
use crate::table::Row;
use crate::{Error, Result};

/// What a hash join holds per row, with room to spare: the key, the row number and the hash table.
const JOIN_BYTES_PER_ROW: usize = 160;
/// A partition with fewer rows or less memory than this costs more to run than it gains.
const PARTITION_ROWS: usize = 50_000;
const PARTITION_BYTES: usize = 32 << 20;

pub struct Planner {
    runtime: Runtime,
    environment: Arc<RuntimeEnv>,
    memory: usize,
    threads: usize,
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
        Ok(Self { runtime, environment, memory, threads, large_plan: Mutex::new(()) })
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

    /// Hands each batch of the result to `each`, in no particular order.
    pub(super) fn run(
        &self,
        sql: &str,
        tables: Vec<(&str, KeyTable)>,
        mut each: impl FnMut(&RecordBatch),
    ) -> Result<()> {
        let rows = tables.iter().map(|(_, table)| table.rows()).max().unwrap_or(0);
        let needed = rows.saturating_mul(JOIN_BYTES_PER_ROW);
        let large = needed > self.memory / (2 * self.threads);
        let _turn = large.then(|| self.large_plan.lock().unwrap_or_else(PoisonError::into_inner));
        let partitions = self.threads.min(rows / PARTITION_ROWS).min(self.memory / PARTITION_BYTES).max(1);
        let batch_rows = (self.memory / partitions / 4096).clamp(256, 8192);

        let mut config = SessionConfig::new().with_target_partitions(partitions).with_batch_size(batch_rows);
        let options = config.options_mut();
        // A hash join cannot spill, and a sort-merge join can.
        options.optimizer.prefer_hash_join = needed <= self.memory / 2;
        // Each plan names first the side to build on, and fingerprints have no range to prune by.
        options.optimizer.join_reordering = false;
        options.optimizer.enable_join_dynamic_filter_pushdown = false;
        options.optimizer.enable_dynamic_filter_pushdown = false;
        options.execution.skip_partial_aggregation_probe_rows_threshold = batch_rows;
        options.execution.sort_spill_reservation_bytes = (self.memory / partitions / 16).min(10 << 20);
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
        for (name, table) in tables {
            context.register_table(name, table.provider(partitions, batch_rows)?)?;
        }
        let work = async {
            let mut batches = context.sql(sql).await?.execute_stream().await?;
            while let Some(batch) = batches.try_next().await? {
                each(&batch);
            }
            Ok(())
        };
        self.block_on(work)
    }

    /// Runs a plan whose result is pairs of row numbers.
    pub(super) fn pairs(
        &self,
        sql: &str,
        tables: Vec<(&str, KeyTable)>,
        mut each: impl FnMut(Row, Row),
    ) -> Result<()> {
        self.run(sql, tables, |batch| {
            let [left, right] =
                [0, 1].map(|column| batch.column(column).as_primitive::<UInt32Type>().values());
            left.iter().zip(right).for_each(|(&left, &right)| each(left, right));
        })
    }
}
