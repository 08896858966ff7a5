//! A physical operator that finds the first row with each row's key.
//!
//! DataFusion's own aggregate and hash join take five times as long, since their tables outgrow the
//! processor's cache, and the join cannot spill. This one works on one bucket of keys at a time.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::array::{AsArray, RecordBatch, UInt32Array};
use datafusion::arrow::datatypes::{DataType, Decimal128Type, Field, Schema, UInt32Type};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::{DataFusionError, Result as PlanResult};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, Partitioning, PlanProperties,
};
use futures::{TryStreamExt, stream};
use itertools::Itertools;

use super::Plan;
use crate::Result;
use crate::table::{BUCKETS, Buckets, NO_ROW, Row, Store};

/// Entries that go into the buckets together.
const RUN: usize = 1 << 15;

/// 96 bits of a fingerprint, and below them the row. Among a billion keys, the chance that two share
/// those bits is below 10⁻¹¹.
type Entry = [u64; 2];

/// Its inputs have the columns `position` and `key`, and its result `position` and `first`.
///
/// With one input, it gives each row that is not the first with its key, and `NO_ROW` for each with no key.
/// With two, it gives each row of the second whose key a row of the first has.
#[derive(Clone, Debug)]
pub(crate) struct Firsts {
    inputs: Vec<Plan>,
    /// About how many rows a partition of each input has.
    pub rows: Vec<usize>,
    store: Arc<Store>,
    properties: Arc<PlanProperties>,
}

impl Firsts {
    /// Over scans with equally many partitions, and so many rows in all.
    pub fn plan(scans: Vec<Plan>, rows: impl Iterator<Item = usize>, store: &Arc<Store>) -> Result<Plan> {
        let partitions = scans[0].output_partitioning().partition_count();
        let by_key = |scan: Plan| -> Result<Plan> {
            let hashed = Partitioning::Hash(vec![Arc::new(Column::new("key", 1))], partitions);
            Ok(if partitions > 1 { Arc::new(RepartitionExec::try_new(scan, hashed)?) } else { scan })
        };
        let rows = rows.map(|rows| rows / partitions).collect();
        Ok(Self::over(scans.into_iter().map(by_key).try_collect()?, rows, store))
    }

    /// Over inputs that are partitioned alike by key.
    pub fn over(inputs: Vec<Plan>, rows: Vec<usize>, store: &Arc<Store>) -> Plan {
        let fields = ["position", "first"].map(|name| Field::new(name, DataType::UInt32, false));
        let properties = PlanProperties::new(
            EquivalenceProperties::new(Arc::new(Schema::new(Vec::from(fields)))),
            Partitioning::UnknownPartitioning(inputs[0].output_partitioning().partition_count()),
            EmissionType::Final,
            Boundedness::Bounded,
        );
        Arc::new(Self { inputs, rows, store: Arc::clone(store), properties: Arc::new(properties) })
    }

    /// One partition of each input in buckets, and the rows with no key that belong in the result.
    async fn parted(
        &self,
        partition: usize,
        context: Arc<TaskContext>,
    ) -> PlanResult<(Vec<Buckets<2>>, Vec<Row>)> {
        let (mut all, mut keyless, mut run) = (Vec::new(), Vec::new(), Vec::new());
        for (input, &rows) in self.inputs.iter().zip(&self.rows) {
            let buckets = Buckets::new(&self.store, rows);
            let mut batches = input.execute(partition, Arc::clone(&context))?;
            while let Some(batch) = batches.try_next().await? {
                let rows = batch.column(0).as_primitive::<UInt32Type>().values();
                for (&row, &key) in rows.iter().zip(batch.column(1).as_primitive::<Decimal128Type>().values())
                {
                    if key != 0 {
                        run.push([key as u64, ((key >> 64) as u64) << 32 | u64::from(row)]);
                    } else if self.inputs.len() == 1 {
                        keyless.push(row);
                    }
                }
                if run.len() >= RUN {
                    buckets.add(&run)?;
                    run.clear();
                }
            }
            buckets.add(&run)?;
            run.clear();
            all.push(buckets);
        }
        Ok((all, keyless))
    }
}

/// The result's two columns, for one bucket.
fn firsts(among: &[Entry], seeking: Option<&[Entry]>) -> (Vec<Row>, Vec<Row>) {
    const FREE: u32 = u32::MAX;
    let mut slots = vec![FREE; (among.len() * 3).next_power_of_two()];
    let slot_of = |slots: &[u32], entry: &Entry| {
        let is_other = |held: &Entry| (held[0], held[1] >> 32) != (entry[0], entry[1] >> 32);
        let mut slot = entry[0] as usize & (slots.len() - 1);
        while among.get(slots[slot] as usize).is_some_and(is_other) {
            slot = (slot + 1) & (slots.len() - 1);
        }
        slot
    };
    let mut repeats = false;
    for (place, entry) in (0..).zip(among) {
        let slot = slot_of(&slots, entry);
        let held = among.get(slots[slot] as usize);
        repeats |= held.is_some();
        if held.is_none_or(|held| entry[1] < held[1]) {
            slots[slot] = place;
        }
    }
    let sought = seeking.unwrap_or(if repeats { among } else { &[] });
    let mut found = (Vec::with_capacity(sought.len()), Vec::with_capacity(sought.len()));
    for entry in sought {
        let first = among.get(slots[slot_of(&slots, entry)] as usize);
        found.extend(
            first
                .filter(|&first| seeking.is_some() || first != entry)
                .map(|it| (entry[1] as Row, it[1] as Row)),
        );
    }
    found
}

impl ExecutionPlan for Firsts {
    fn name(&self) -> &str {
        "Firsts"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.inputs.iter().collect()
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> PlanResult<TreeNodeRecursion>,
    ) -> PlanResult<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(
        self: Arc<Self>,
        children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> PlanResult<Arc<dyn ExecutionPlan>> {
        Ok(Self::over(children, self.rows.clone(), &self.store))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> PlanResult<SendableRecordBatchStream> {
        let operator = self.clone();
        let batches = async move {
            let (parted, keyless) = operator.parted(partition, context).await?;
            let bucket = move |index| -> Result<_> {
                let seeking = parted.get(1).map(|seeking| seeking.take(index)).transpose()?;
                Ok(firsts(&parted[0].take(index)?, seeking.as_deref()))
            };
            let none = vec![NO_ROW; keyless.len()];
            let found =
                (0..BUCKETS).map(bucket).chain([Ok((keyless, none))]).filter_ok(|found| !found.0.is_empty());
            Ok::<_, DataFusionError>(stream::iter(found.map(move |found| {
                let columns = <[_; 2]>::from(found?).map(|rows| Arc::new(UInt32Array::from(rows)) as _);
                Ok(RecordBatch::try_new(operator.schema(), columns.into())?)
            })))
        };
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), stream::once(batches).try_flatten())))
    }
}

impl DisplayAs for Firsts {
    fn fmt_as(&self, _: DisplayFormatType, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::plans::Keys;
    use crate::table::{Column, NO_ROW, Store};
    use crate::values::KeyForm;
    use crate::{Engine, Resources};

    fn check(among: &[String], seeking: &[String], budget: usize) {
        let (engine, store) =
            (Engine::new(&Resources::default()).unwrap(), Store::new(budget, 999, std::env::temp_dir()));
        let keys =
            |texts: &[String]| Keys::new([&Column::from_texts(&store, texts).unwrap()], KeyForm::Exact);
        let known: foldhash::HashMap<&String, u32> = among.iter().zip(0..among.len() as u32).rev().collect();
        let firsts = |texts: &[String]| -> Vec<u32> {
            texts
                .iter()
                .map(|text| known.get(text).filter(|_| !text.is_empty()).map_or(NO_ROW, |&row| row))
                .collect()
        };
        assert_eq!(*engine.planner.groups(&keys(among)).unwrap().first, firsts(among));
        assert_eq!(engine.planner.matches(&keys(seeking), &keys(among)).unwrap(), firsts(seeking));
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn each_row_gets_the_first_with_its_key(
            among in prop::collection::vec("[a-z]{0,3}", 0..2000),
            seeking in prop::collection::vec("[a-z]{0,3}", 0..200),
            budget in prop_oneof![Just(0), Just(usize::MAX)],
        ) {
            check(&among, &seeking, budget);
        }
    }

    #[test]
    fn rows_find_each_other_across_partitions() {
        let texts = |step: usize| {
            (0..110_000).map(|row| (row * step % 70_001).to_string().replace('7', "")).collect::<Vec<_>>()
        };
        check(&texts(13), &texts(1009), 1 << 20);
    }
}
