//! Keys as a table that plans can scan.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Decimal128Array, RecordBatch, UInt32Array};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use datafusion::prelude::SessionConfig;
use itertools::Itertools;

use super::keys::Prints;
use super::{Keys, Plan};
use crate::Result;
use crate::table::{Row, Store};

/// The widest type that DataFusion groups as one primitive.
const FINGERPRINT: DataType = DataType::Decimal128(38, 0);

/// A table with the column `position` and one column per named key, which is 0 where a row has none.
/// Fingerprints are made as the table is read.
#[derive(Clone)]
pub(crate) struct KeyTable {
    keys: Arc<[Prints]>,
    pub schema: SchemaRef,
}

impl KeyTable {
    pub fn new(keys: &[(&str, &Keys)]) -> Self {
        let fields = keys.iter().map(|(name, _)| Field::new(*name, FINGERPRINT, false));
        let fields = std::iter::once(Field::new("position", DataType::UInt32, false)).chain(fields);
        let keys = keys.iter().map(|(_, keys)| Prints::new(keys)).collect();
        Self { keys, schema: Arc::new(Schema::new(fields.collect_vec())) }
    }

    pub fn rows(&self) -> usize {
        self.keys[0].keys.rows()
    }

    pub fn store(&self) -> &Arc<Store> {
        self.keys[0].keys.store()
    }

    pub fn scan(&self, config: &SessionConfig) -> Result<Plan> {
        let (partitions, batch_rows) = (config.target_partitions(), config.batch_size());
        let partition =
            |first| Arc::new(Partition { table: self.clone(), first, partitions, batch_rows }) as _;
        let partitions = (0..partitions).map(partition).collect();
        Ok(Arc::new(StreamingTableExec::try_new(
            Arc::clone(&self.schema),
            partitions,
            None,
            [],
            false,
            None,
        )?))
    }

    /// The rows of one of so many partitions.
    pub fn partition(
        &self,
        index: usize,
        partitions: usize,
        batch_rows: usize,
    ) -> impl Iterator<Item = Result<RecordBatch>> + use<> {
        let table = self.clone();
        let segments = (index..self.rows().div_ceil(self.store().segment_rows())).step_by(partitions);
        segments.map(move |segment| table.batches(segment, batch_rows)).flatten_ok()
    }

    /// Each batch owns its memory, because DataFusion counts a slice as large as its whole.
    fn batches(&self, segment: usize, batch_rows: usize) -> Result<Vec<RecordBatch>> {
        let start = segment * self.store().segment_rows();
        let keys: Vec<_> = self.keys.iter().map(|keys| keys.of(segment)).try_collect()?;
        let batch = |from: usize| {
            let to = keys[0].len().min(from + batch_rows);
            let positions = UInt32Array::from_iter_values((start + from) as Row..(start + to) as Row);
            let mut columns: Vec<ArrayRef> = vec![Arc::new(positions)];
            for keys in &keys {
                columns.push(Arc::new(
                    Decimal128Array::from(keys[from..to].to_vec()).with_data_type(FINGERPRINT),
                ));
            }
            Ok(RecordBatch::try_new(Arc::clone(&self.schema), columns)?)
        };
        (0..keys[0].len()).step_by(batch_rows).map(batch).collect()
    }
}

impl fmt::Debug for KeyTable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.schema.fmt(out)
    }
}

#[derive(Debug)]
struct Partition {
    table: KeyTable,
    first: usize,
    partitions: usize,
    batch_rows: usize,
}

impl PartitionStream for Partition {
    fn schema(&self) -> &SchemaRef {
        &self.table.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batches =
            self.table.partition(self.first, self.partitions, self.batch_rows).map(|batch| Ok(batch?));
        Box::pin(RecordBatchStreamAdapter::new(Arc::clone(self.schema()), futures::stream::iter(batches)))
    }
}
