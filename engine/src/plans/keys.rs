//! Keys as fixed-width fingerprints, which group and join far faster than text.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Decimal128Array, RecordBatch, UInt32Array};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::TableProvider;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::error::DataFusionError;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::Result;
use crate::table::{Cells, Column, Row};
use crate::values::KeyForm;

/// The widest type that DataFusion groups and joins as one primitive.
const FINGERPRINT: DataType = DataType::Decimal128(38, 0);

/// The key of each row of some equally long columns. A row whose cells are all empty has none.
///
/// A fingerprint has 126 bits: among four billion keys, the chance that two share one is below 10⁻¹⁸.
#[derive(Clone, Debug)]
pub struct Keys {
    columns: Vec<Column>,
    form: KeyForm,
}

impl Keys {
    /// There is at least one column.
    pub fn new<'a>(columns: impl IntoIterator<Item = &'a Column>, form: KeyForm) -> Self {
        Self { columns: columns.into_iter().cloned().collect(), form }
    }

    pub fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    pub fn in_form(&self, form: KeyForm) -> Self {
        Self { columns: self.columns.clone(), form }
    }

    pub fn take(&self, rows: &[Row]) -> Result<Self> {
        Ok(Self {
            columns: self.columns.iter().map(|column| column.take(rows)).try_collect()?,
            form: self.form,
        })
    }

    /// Whether each row has a key.
    pub(super) fn presence(&self) -> Result<Vec<bool>> {
        match (self.columns.as_slice(), self.form) {
            ([only], KeyForm::Exact) => only.map_rows(|text| !text.is_empty()),
            _ => Ok(self.each_segment(|_, keys| keys.iter().map(|&key| key != 0).collect_vec())?.concat()),
        }
    }

    /// Works on the fingerprints of each segment in parallel. `work` is given the segment's first row.
    pub fn each_segment<T: Send>(&self, work: impl Fn(usize, Vec<i128>) -> T + Sync) -> Result<Vec<T>> {
        let segments = (0..self.columns[0].segment_count()).into_par_iter();
        segments
            .map(|index| Ok(work(self.columns[0].segment_start(index), self.fingerprints(index)?)))
            .collect()
    }

    /// One per row of a segment. A row with no key has 0.
    fn fingerprints(&self, segment: usize) -> Result<Vec<i128>> {
        let cells: Vec<Cells> = self.columns.iter().map(|column| column.segment(segment)).try_collect()?;
        let (mut part, mut key) = (String::new(), Vec::new());
        let mut of_one = |text: &str| match self.form {
            KeyForm::Exact => fingerprint(text.as_bytes()),
            form => {
                part.clear();
                form.write(text, &mut part);
                fingerprint(part.as_bytes())
            }
        };
        match cells.as_slice() {
            [Cells::Coded { codes, dictionary }] if self.columns[0].stored_values() < codes.len() => {
                let known = dictionary.iter().flatten().map(of_one).collect_vec();
                return Ok(codes.values().iter().map(|&code| known[code as usize]).collect());
            }
            [only] => return Ok(only.iter().map(&mut of_one).collect()),
            parts if KeyForm::SPLIT.contains(&self.form) => {
                let whole = |row: usize| of_one(&parts.iter().map(|cells| cells.get(row)).join(" "));
                return Ok((0..parts[0].rows()).map(whole).collect());
            }
            _ => {}
        }
        let of_row = |row: usize| {
            key.clear();
            let mut filled = false;
            for cells in &cells {
                part.clear();
                self.form.write(cells.get(row), &mut part);
                filled |= !part.is_empty();
                key.extend_from_slice(part.as_bytes());
                // No text contains this byte, so (`1`, `23`) differs from (`12`, `3`).
                key.push(0xff);
            }
            if filled { fingerprint(&key) } else { 0 }
        };
        Ok((0..cells[0].rows()).map(of_row).collect())
    }
}

#[inline]
fn fingerprint(key: &[u8]) -> i128 {
    if key.is_empty() { 0 } else { ((xxh3_128(key) >> 2) as i128).max(1) }
}

/// A table with the column `position` and one column per named key, of the rows that have all those
/// keys and that `only` does not leave out. Fingerprints are made as the table is read.
#[derive(Clone, Debug)]
pub(super) struct KeyTable {
    keys: Vec<Keys>,
    only: Option<Arc<[bool]>>,
    schema: SchemaRef,
}

impl KeyTable {
    pub fn new(keys: &[(&str, &Keys)], only: Option<Arc<[bool]>>) -> Self {
        let fields = keys.iter().map(|(name, _)| Field::new(*name, FINGERPRINT, false));
        let fields = std::iter::once(Field::new("position", DataType::UInt32, false)).chain(fields);
        let keys = keys.iter().map(|(_, keys)| (*keys).clone()).collect();
        Self { keys, only, schema: Arc::new(Schema::new(fields.collect_vec())) }
    }

    pub fn rows(&self) -> usize {
        self.keys[0].rows()
    }

    pub fn provider(self, partitions: usize, batch_rows: usize) -> Result<Arc<dyn TableProvider>> {
        let partition =
            |first| Arc::new(Partition { table: self.clone(), first, partitions, batch_rows }) as _;
        let streams = (0..partitions).map(partition).collect();
        Ok(Arc::new(StreamingTable::try_new(Arc::clone(&self.schema), streams)?))
    }

    /// Each batch owns its memory, because DataFusion counts a slice as large as its whole.
    fn batches(&self, segment: usize, batch_rows: usize) -> Result<Vec<RecordBatch>> {
        let start = self.keys[0].columns[0].segment_start(segment);
        let keys: Vec<_> = self.keys.iter().map(|keys| keys.fingerprints(segment)).try_collect()?;
        let wanted = |&offset: &usize| {
            keys.iter().all(|keys| keys[offset] != 0)
                && self.only.as_ref().is_none_or(|only| only[start + offset])
        };
        let batch = |offsets: &[usize]| {
            let positions =
                UInt32Array::from_iter_values(offsets.iter().map(|offset| (start + offset) as Row));
            let mut columns: Vec<ArrayRef> = vec![Arc::new(positions)];
            for keys in &keys {
                let keys = Decimal128Array::from_iter_values(offsets.iter().map(|&offset| keys[offset]));
                columns.push(Arc::new(keys.with_data_type(FINGERPRINT)));
            }
            Ok(RecordBatch::try_new(Arc::clone(&self.schema), columns)?)
        };
        (0..keys[0].len()).filter(wanted).collect_vec().chunks(batch_rows).map(batch).collect()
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
        let segments = (self.first..table.keys[0].columns[0].segment_count()).step_by(self.partitions);
        let batches = segments.map(move |segment| table.batches(segment, batch_rows)).flatten_ok();
        let batches = batches.map(|batch| batch.map_err(|error| DataFusionError::External(error.into())));
        Box::pin(RecordBatchStreamAdapter::new(Arc::clone(self.schema()), futures::stream::iter(batches)))
    }
}
