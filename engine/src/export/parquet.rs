//! Parquet with exact types. A field that no Parquet type holds exactly is written as text.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use datafusion::arrow::array::{
    ArrayRef, Date32Array, Decimal128Array, DictionaryArray, Int64Array, LargeStringArray,
    TimestampMicrosecondArray,
};
use datafusion::arrow::buffer::{BooleanBuffer, NullBuffer};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::{DataType, Field as ArrowField, Schema, TimeUnit};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use datafusion::parquet::basic::{Compression, Encoding};
use datafusion::parquet::file::properties::{EnabledStatistics, WriterProperties};
use datafusion::parquet::schema::types::ColumnPath;
use itertools::Itertools;
use rayon::prelude::*;

use super::sheet::Content;
use super::{Failure, Field, Sheet};
use crate::table::{Cells, NO_ROW, Store};
use crate::values::BaseType;
use crate::values::number::Plain;

/// Rows in a row group, all of which is in memory while it is written.
const GROUP_ROWS: usize = 1 << 19;
/// The most digits of a 64-bit and of a 128-bit decimal.
const PRECISIONS: [u8; 2] = [18, 38];

pub(super) fn write(
    sheet: &Sheet,
    file: File,
    store: &Arc<Store>,
    progress: impl Fn(usize),
) -> Result<(), Failure> {
    let fields =
        sheet.fields.iter().map(|field| ArrowField::new(&field.name, data_type(field), true)).collect_vec();
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk);
    for field in &sheet.fields {
        let path = || ColumnPath::new(vec![field.name.clone()]);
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

fn data_type(field: &Field) -> DataType {
    let Content::Cells { base, extent, .. } = field.content else { return DataType::Int64 };
    let precision =
        PRECISIONS.into_iter().find(|&precision| extent.digits + extent.scale <= precision.into());
    match (base, precision) {
        (BaseType::Decimal, Some(precision)) if extent.scale == 0 && precision == PRECISIONS[0] => {
            DataType::Int64
        }
        (BaseType::Decimal, Some(precision)) => DataType::Decimal128(precision, extent.scale as i8),
        (BaseType::Date, _) if !extent.months => DataType::Date32,
        (BaseType::Timestamp, _) if !(extent.months || extent.nanoseconds || extent.utc && extent.local) => {
            DataType::Timestamp(TimeUnit::Microsecond, extent.utc.then(|| "UTC".into()))
        }
        _ => DataType::Utf8,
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

/// Typed cells are plain decimals and ISO dates, so only the empty ones fail to parse, and become null.
fn convert(texts: &LargeStringArray, to: &DataType) -> ArrayRef {
    let cells = || (0..texts.value_offsets().len() - 1).map(|index| texts.value(index));
    let day = |text: &str| text.get(..10)?.parse::<NaiveDate>().ok();
    match to {
        DataType::Int64 => Arc::new(cells().map(|text| text.parse().ok()).collect::<Int64Array>()),
        DataType::Decimal128(_, scale) => {
            let units = cells().map(|text| Plain::of(text)?.units(*scale as usize));
            Arc::new(units.collect::<Decimal128Array>().with_data_type(to.clone()))
        }
        DataType::Date32 => {
            Arc::new(cells().map(|text| Some(day(text)?.to_epoch_days())).collect::<Date32Array>())
        }
        DataType::Timestamp(..) => {
            let at = |text: &str| {
                text.trim_end_matches('Z')
                    .parse::<NaiveDateTime>()
                    .ok()
                    .or_else(|| Some(day(text)?.and_time(NaiveTime::MIN)))
            };
            let micros = cells().map(|text| Some(at(text)?.and_utc().timestamp_micros()));
            Arc::new(micros.collect::<TimestampMicrosecondArray>().with_data_type(to.clone()))
        }
        _ => {
            let offsets = texts.value_offsets();
            let present =
                BooleanBuffer::collect_bool(offsets.len() - 1, |index| offsets[index] < offsets[index + 1]);
            Arc::new(LargeStringArray::new(
                texts.offsets().clone(),
                texts.values().clone(),
                Some(NullBuffer::new(present)),
            ))
        }
    }
}
