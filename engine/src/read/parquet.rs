//! Reads a Parquet file as text, its columns in parallel.

use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use datafusion::arrow::array::{Array, AsArray};
use datafusion::arrow::datatypes::{DataType, Float32Type, Float64Type};
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};
use datafusion::datasource::file_format::parquet::transform_schema_to_view;
use datafusion::parquet::arrow::ProjectionMask;
use datafusion::parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use datafusion::parquet::errors::Result as ParquetResult;
use datafusion::parquet::file::reader::{ChunkReader, Length};
use rayon::prelude::*;

use super::source::{Source, failure};
use super::{Cause, FileFormat, Job, RawFile, Reading, limits};
use crate::Result;
use crate::table::{Column, ColumnBuilder, Table};

pub const NAME: &str = "Parquet";
const BATCH_ROWS: usize = 8192;

pub fn read(job: Job, source: &Source) -> Result<RawFile> {
    let file = source.file.try_clone().map_err(|error| failure(job, error))?;
    let file = Cursor { file: Arc::new(Mutex::new(file)), bytes: source.bytes, at: 0 };
    // Without the writer's Arrow schema, every column has one plain encoding.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let metadata = ArrowReaderMetadata::load(&file, options.clone()).and_then(|plain| {
        // Views share a value that repeats, where strings would each copy it.
        let views = options.with_schema(Arc::new(transform_schema_to_view(plain.schema())));
        ArrowReaderMetadata::try_new(Arc::clone(plain.metadata()), views)
    });
    let metadata = metadata.map_err(|error| job.damaged(NAME, error))?;
    let names: Vec<_> =
        metadata.schema().fields().iter().map(|field| field.name().trim().to_owned()).collect();
    let rows = metadata.metadata().file_metadata().num_rows();
    match names.len() {
        0 => return Err(job.error(Cause::Empty)),
        width if width > limits::COLUMNS => return Err(job.error(Cause::ManyColumns)),
        _ if rows > limits::ROWS as i64 => return Err(job.error(Cause::ManyRows)),
        _ => {}
    }
    let (done, cells) = (AtomicU64::new(0), AtomicU64::new(0));
    let count = |more: u64| job.check_cells(cells.fetch_add(more, Relaxed) + more, source.bytes);
    count(rows.max(0) as u64 * names.len() as u64)?;
    let column = |index| {
        let column = read_column(job, file.clone(), &metadata, index, count)?;
        if column.rows() as i64 != rows {
            return Err(job.damaged(NAME, "its columns differ in length"));
        }
        job.report(source.bytes / names.len() as u64 * (done.fetch_add(1, Relaxed) + 1), source.bytes);
        Ok(column)
    };
    let columns = (0..names.len()).into_par_iter().map(column).collect::<Result<_>>()?;
    Ok(RawFile {
        reading: Reading { format: FileFormat::Parquet, ..Reading::default() },
        options: job.options.clone(),
        ..RawFile::new(job.path.to_owned(), Table { names, columns })
    })
}

/// `count` is told what its text adds to the table's cells.
fn read_column(
    job: Job,
    file: Cursor,
    metadata: &ArrowReaderMetadata,
    index: usize,
    count: impl Fn(u64) -> Result<()>,
) -> Result<Column> {
    let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone())
        .with_projection(ProjectionMask::roots(metadata.parquet_schema(), [index]))
        .with_batch_size(BATCH_ROWS)
        .build();
    let mut builder = ColumnBuilder::new(job.engine.store());
    for batch in batches.map_err(|error| job.damaged(NAME, error))? {
        let batch = batch.map_err(|error| job.damaged(NAME, error))?;
        let array = batch.column(0);
        let texts = array.as_string_view_opt().map(|texts| texts.total_buffer_bytes_used());
        let bytes = texts.or(array.as_binary_view_opt().map(|bytes| bytes.total_buffer_bytes_used()));
        count(bytes.unwrap_or(0) as u64 / limits::TEXT_BYTES_PER_CELL)?;
        append(job, array, &mut builder)?;
    }
    builder.finish()
}

fn append(job: Job, array: &dyn Array, builder: &mut ColumnBuilder) -> Result<()> {
    if let Some(texts) = array.as_string_view_opt() {
        return builder.extend(texts.iter().map(Option::unwrap_or_default));
    }
    let options = FormatOptions::new().with_display_error(false);
    let formatter = ArrayFormatter::try_new(array, &options).map_err(|error| job.damaged(NAME, error))?;
    let mut text = String::new();
    for row in 0..array.len() {
        text.clear();
        // Older writers store text as plain bytes.
        let bytes_as_text = || str::from_utf8(array.as_binary_view_opt()?.value(row)).ok();
        let written = match array.data_type() {
            _ if array.is_null(row) => Ok(()),
            // Arrow would write an exponent, and `1.0` for 1.
            DataType::Float32 => write!(text, "{}", array.as_primitive::<Float32Type>().value(row)),
            DataType::Float64 => write!(text, "{}", array.as_primitive::<Float64Type>().value(row)),
            _ => match bytes_as_text() {
                Some(stored) => text.write_str(stored),
                None => write!(text, "{}", formatter.value(row)),
            },
        };
        written.map_err(|_| job.damaged(NAME, format!("a {} value is out of range", array.data_type())))?;
        builder.push(&text)?;
    }
    Ok(())
}

/// A position of its own in a shared file. Clones of a `File` share one, so threads cannot use them.
#[derive(Clone)]
struct Cursor {
    file: Arc<Mutex<File>>,
    bytes: u64,
    at: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.at))?;
        let read = file.read(buffer)?;
        self.at += read as u64;
        Ok(read)
    }
}

impl Length for Cursor {
    fn len(&self) -> u64 {
        self.bytes
    }
}

impl ChunkReader for Cursor {
    type T = BufReader<Self>;

    fn get_read(&self, at: u64) -> ParquetResult<Self::T> {
        Ok(BufReader::new(Self { at, ..self.clone() }))
    }

    fn get_bytes(&self, at: u64, length: usize) -> ParquetResult<Bytes> {
        if at.saturating_add(length as u64) > self.bytes {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        let mut bytes = vec![0; length];
        Self { at, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
