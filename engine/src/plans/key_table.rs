//! Keys as a table that plans can scan.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Decimal128Array, RecordBatch, UInt32Array};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::TableProvider;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use datafusion::prelude::SessionConfig;
use itertools::Itertools;

use super::Keys;
use super::keys::Prints;
use crate::Result;
use crate::table::Row;

/// The widest type that DataFusion groups as one primitive.
const FINGERPRINT: DataType = DataType::Decimal128(38, 0);

/// A table with the column `position` and one column per named key, which is 0 where a row has none.
/// Fingerprints are made as the table is read.
#[derive(Clone)]
pub(super) struct KeyTable {
    keys: Arc<[Prints]>,
    schema: SchemaRef,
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

    fn segment_rows(&self) -> usize {
        self.keys[0].keys.store().segment_rows()
    }

    pub fn provider(&self, config: &SessionConfig) -> Result<Arc<dyn TableProvider>> {
        Ok(Arc::new(StreamingTable::try_new(Arc::clone(&self.schema), self.partitions(config))?))
    }

    pub fn scan(&self, config: &SessionConfig) -> Result<Arc<dyn ExecutionPlan>> {
        let (schema, partitions) = (Arc::clone(&self.schema), self.partitions(config));
        Ok(Arc::new(StreamingTableExec::try_new(schema, partitions, None, [], false, None)?))
    }

    fn partitions(&self, config: &SessionConfig) -> Vec<Arc<dyn PartitionStream>> {
        let (partitions, batch_rows) = (config.target_partitions(), config.batch_size());
        let partition =
            |first| Arc::new(Partition { table: self.clone(), first, partitions, batch_rows }) as _;
        (0..partitions).map(partition).collect()
    }

    /// Each batch owns its memory, because DataFusion counts a slice as large as its whole.
    fn batches(&self, segment: usize, batch_rows: usize) -> Result<Vec<RecordBatch>> {
        let start = segment * self.segment_rows();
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
        let (table, batch_rows) = (self.table.clone(), self.batch_rows);
        let segments = (self.first..table.rows().div_ceil(table.segment_rows())).step_by(self.partitions);
        let batches = segments.map(move |segment| table.batches(segment, batch_rows)).flatten_ok();
        let batches = batches.map(|batch| Ok(batch?));
        Box::pin(RecordBatchStreamAdapter::new(Arc::clone(self.schema()), futures::stream::iter(batches)))
    }
}
