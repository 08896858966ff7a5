//! Parquet with exact types, each column of a row group on a thread of its own.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, DictionaryArray, Int64Array};
use datafusion::arrow::buffer::{BooleanBuffer, NullBuffer};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::{DataType, Field as ArrowField, Int64Type, Schema};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use datafusion::parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use datafusion::parquet::basic::{Compression, Encoding};
use datafusion::parquet::file::properties::{EnabledStatistics, WriterProperties};
use datafusion::parquet::schema::types::ColumnPath;
use itertools::Itertools;
use rayon::prelude::*;

use super::sheet::Content;
use super::typed::{convert, data_type};
use super::{Failure, Field, Outlet, Sheet};
use crate::table::{Cells, NO_ROW, Row, Store};

/// Rows in a row group, all of which is in memory while it is written.
const GROUP_ROWS: usize = 1 << 19;

pub(super) fn write(
    sheet: &Sheet,
    file: &mut Outlet,
    store: &Arc<Store>,
    progress: impl Fn(usize),
) -> Result<(), Failure> {
    let fields =
        sheet.fields.iter().map(|field| ArrowField::new(&field.name, field_type(field), true)).collect_vec();
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk);
    for field in &sheet.fields {
        let path = || ColumnPath::new(vec![field.name.clone()]);
        // The least and greatest text cost two comparisons a cell, and rule out no group of unsorted rows.
        if field_type(field) == DataType::Utf8 {
            properties = properties.set_column_statistics_enabled(path(), EnabledStatistics::None);
        }
        properties = match &field.content {
            Content::Cells { column, .. } => {
                properties.set_column_dictionary_enabled(path(), column.dictionary().is_some())
            }
            Content::Rows { .. } => properties
                .set_column_dictionary_enabled(path(), false)
                .set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED),
        };
    }
    let writer = ArrowWriter::try_new(file, Arc::new(Schema::new(fields.clone())), Some(properties.build()))?;
    let (mut writer, factory) = writer.into_serialized_writer()?;

    let group_rows = GROUP_ROWS.min(store.budget() / 16 / fields.len().max(1));
    let (segments, per_group) =
        (sheet.rows().div_ceil(store.segment_rows()), (group_rows / store.segment_rows()).max(1));
    for (index, start) in (0..segments).step_by(per_group).enumerate() {
        progress(start * store.segment_rows());
        let columns = factory
            .create_column_writers(index)?
            .into_par_iter()
            .zip(&sheet.fields)
            .zip(&fields)
            .with_max_len(1);
        let chunk = |((column, field), typed)| {
            chunk(column, field, typed, start..segments.min(start + per_group), store.segment_rows())
        };
        let chunks: Vec<ArrowColumnChunk> = columns.map(chunk).collect::<Result<_, _>>()?;
        let mut group = writer.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
        group.close()?;
    }
    writer.close()?;
    Ok(())
}

pub(super) fn read_rows(path: &Path) -> Result<Vec<Vec<Row>>, Failure> {
    let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(path)?)?;
    let mut fields = vec![Vec::new(); reader.schema().fields().len()];
    for batch in reader.with_batch_size(GROUP_ROWS).build()? {
        for (rows, numbers) in fields.iter_mut().zip(batch.map_err(crate::Error::from)?.columns()) {
            let numbers = numbers.as_primitive_opt::<Int64Type>().into_iter().flatten();
            rows.extend(numbers.map(|number| number.map_or(NO_ROW, |number| (number - 1) as Row)));
        }
    }
    Ok(fields)
}

fn field_type(field: &Field) -> DataType {
    if let Content::Cells { base, extent, .. } = field.content {
        data_type(base, extent)
    } else {
        DataType::Int64
    }
}

fn chunk(
    mut writer: ArrowColumnWriter,
    field: &Field,
    typed: &ArrowField,
    segments: Range<usize>,
    size: usize,
) -> Result<ArrowColumnChunk, Failure> {
    let mut converted_dictionary = None;
    for index in segments {
        let array: ArrayRef = match &field.content {
            Content::Rows { rows, length } => {
                let places = index * size..(*length).min((index + 1) * size);
                let row = |place| rows.get(place).copied().unwrap_or(NO_ROW);
                let present = NullBuffer::new(BooleanBuffer::collect_bool(places.len(), |offset| {
                    row(places.start + offset) != NO_ROW
                }));
                Arc::new(Int64Array::new(
                    places.map(|place| i64::from(row(place)) + 1).collect(),
                    Some(present),
                ))
            }
            Content::Cells { column, .. } => match column.segment(index)? {
                Cells::Plain(texts) => convert(&texts, typed.data_type()),
                Cells::Coded { codes, dictionary } => {
                    let values =
                        converted_dictionary.get_or_insert_with(|| convert(&dictionary, typed.data_type()));
                    let taken = match typed.data_type() {
                        DataType::Utf8 => DictionaryArray::try_new(codes, Arc::clone(values))
                            .map(|array| Arc::new(array) as ArrayRef),
                        _ => take(values, &codes, None),
                    };
                    taken.map_err(crate::Error::from)?
                }
            },
        };
        compute_leaves(typed, &array)?.iter().try_for_each(|leaf| writer.write(leaf))?;
    }
    Ok(writer.close()?)
}
