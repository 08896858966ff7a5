//! Exact Arrow types for typed cells. What no Arrow type holds exactly stays text.

use std::sync::Arc;

use chrono::NaiveDate;
use datafusion::arrow::array::{
    ArrayRef, Date32Array, Decimal128Array, Int64Array, LargeStringArray, TimestampMicrosecondArray,
};
use datafusion::arrow::buffer::{BooleanBuffer, NullBuffer};
use datafusion::arrow::datatypes::{DataType, TimeUnit};

use crate::values::number::Plain;
use crate::values::{BaseType, Extent, date};

/// The most digits of a 64-bit and of a 128-bit decimal.
const PRECISIONS: [u8; 2] = [18, 38];

pub fn data_type(base: BaseType, extent: Extent) -> DataType {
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

/// Typed cells are plain decimals and ISO dates, so only the empty ones fail to parse, and become null.
pub fn convert(texts: &LargeStringArray, to: &DataType) -> ArrayRef {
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
            let micros = cells().map(|text| Some(date::instant(text)?.0));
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
