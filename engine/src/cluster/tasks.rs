//! Has an executor log each task with what it wrote, which Ballista deletes as soon as the job ends.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use ballista_core::JobId;
use ballista_core::serde::protobuf::ShuffleWritePartition;
use ballista_executor::execution_engine::{DefaultExecutionEngine, ExecutionEngine, QueryStageExecutor};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_plan::metrics::MetricsSet;
use datafusion::prelude::SessionConfig;

use crate::plans::Plan;

pub(super) struct Logged;

impl ExecutionEngine for Logged {
    fn create_query_stage_exec(
        &self,
        job: JobId,
        stage: usize,
        task: usize,
        partitions: Vec<usize>,
        plan: Plan,
        folder: &str,
        config: &SessionConfig,
    ) -> Result<Arc<dyn QueryStageExecutor>> {
        let operator = plan.children().first().map_or(plan.name(), |child| child.name()).to_owned();
        let engine = DefaultExecutionEngine::new();
        let work = engine.create_query_stage_exec(job, stage, task, partitions, plan, folder, config)?;
        Ok(Arc::new(Task { operator, work }))
    }
}

#[derive(Debug)]
struct Task {
    /// The last before its results are written.
    operator: String,
    work: Arc<dyn QueryStageExecutor>,
}

#[async_trait]
impl QueryStageExecutor for Task {
    async fn execute_query_stage(
        &self,
        task: usize,
        context: Arc<TaskContext>,
    ) -> Result<Vec<ShuffleWritePartition>> {
        let (start, operator) = (Instant::now(), &self.operator);
        tracing::info!(operator, "task started");
        let written = self.work.execute_query_stage(task, context).await?;
        let rows: u64 = written.iter().map(|part| part.num_rows).sum();
        let bytes: u64 = written.iter().map(|part| part.num_bytes).sum();
        tracing::info!(operator, rows, bytes, seconds = start.elapsed().as_secs_f64(), "task done");
        Ok(written)
    }

    fn collect_plan_metrics(&self) -> Vec<MetricsSet> {
        self.work.collect_plan_metrics()
    }
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.work, out)
    }
}
