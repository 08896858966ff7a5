//! Sends plans to a scheduler, and takes their results.

use std::time::Duration;

use ballista_core::config::BALLISTA_SCHEDULER_MAX_PARTITIONS_PER_TASK;
use ballista_core::execution_plans::execute_physical_plan;
use ballista_core::extension::SessionConfigExt;
use datafusion::arrow::array::RecordBatch;
use datafusion::error::DataFusionError;
use datafusion::prelude::SessionConfig;
use datafusion_proto::protobuf::PhysicalPlanNode;
use futures::TryStreamExt;

use super::exchange::Loan;
use super::{codec, failure, scheduler_address};
use crate::objects::{Place, wait};
use crate::plans::Plan;
use crate::plans::key_table::KeyTable;
use crate::{ClusterSettings, Result};

/// A task over fewer rows spends more time in being scheduled than in working.
const PARTITION_ROWS: usize = 1 << 20;
const MOST_PARTITIONS: usize = 1024;
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Cluster {
    scheduler: String,
    pub(super) exchange: Place,
    pub least_rows: usize,
    http: reqwest::Client,
}

impl Cluster {
    pub fn new(settings: &ClusterSettings) -> Result<Self> {
        let (host, port) = scheduler_address(&settings.scheduler)?;
        let exchange = Place::writable(&settings.exchange);
        Ok(Self {
            scheduler: format!("http://{host}:{port}"),
            exchange: exchange.map_err(|cause| failure(format!("cannot write to --exchange: {cause}")))?,
            least_rows: settings.least_rows.max(1),
            http: reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().map_err(failure)?,
        })
    }

    /// The largest of the tables has so many rows.
    pub fn run(
        &self,
        tables: &[KeyTable],
        rows: usize,
        plan: impl FnOnce(Vec<Plan>, &SessionConfig) -> Result<Plan>,
        each: impl FnMut(&RecordBatch),
    ) -> Result<()> {
        let (partitions, loan) = (rows.div_ceil(PARTITION_ROWS).clamp(2, MOST_PARTITIONS), self.loan()?);
        let config = SessionConfig::new_with_ballista().with_target_partitions(partitions);
        let config = config.set_usize(BALLISTA_SCHEDULER_MAX_PARTITIONS_PER_TASK, 1);
        let scans = tables.iter().map(|table| loan.scan(table, partitions)).collect::<Result<_>>()?;
        self.submit(plan(scans, &config)?, config, each)
    }

    /// First asks whether there are executors, since a job that has none would wait for ever.
    pub(super) fn loan(&self) -> Result<Loan<'_>> {
        let scheduler = &self.scheduler;
        match wait(async { self.http.get(format!("{scheduler}/readyz")).send().await }) {
            Ok(answer) if answer.status().is_success() => Ok(Loan::new(&self.exchange)),
            Ok(_) => Err(failure(format!("{scheduler} has no executor. Start one, and run this again"))),
            Err(_) => Err(failure(format!("no scheduler answers at {scheduler}. Check --cluster"))),
        }
    }

    pub(super) fn submit(
        &self,
        plan: Plan,
        config: SessionConfig,
        mut each: impl FnMut(&RecordBatch),
    ) -> Result<()> {
        let (url, own, codec) = (self.scheduler.clone(), config.ballista_config(), codec::new(None));
        let session = format!("{:032x}", rand::random::<u128>());
        let done = wait(async {
            let mut batches =
                execute_physical_plan::<PhysicalPlanNode>(url, &own, plan, &*codec, session, config).await?;
            while let Some(batch) = batches.try_next().await? {
                each(&batch);
            }
            Ok::<_, DataFusionError>(())
        });
        done.map_err(|cause| {
            failure(format!("a part of it failed, so run this again. Ballista says: {}", cause.message()))
        })
    }
}
