//! Times that are kept as a count since some day.

use chrono::DateTime;
use serde::{Deserialize, Serialize};

use super::Convert;
use crate::values::date::{Moment, Precision};
use crate::values::number::Plain;

/// Excel's day 0, which allows for the 29 February 1900 that it counts.
const EXCEL_START: i64 = -2_209_161_600_000_000;
const DAY: i128 = 86_400_000_000;
/// Digits after the point that still say anything.
const MOST_PLACES: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Unit {
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
    ExcelDays,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Epoch {
    pub unit: Unit,
}

impl Epoch {
    pub(crate) const UNITS: [Unit; 5] =
        [Unit::Seconds, Unit::Milliseconds, Unit::Microseconds, Unit::Nanoseconds, Unit::ExcelDays];

    /// Excel's days are on a wall clock, and the others in UTC.
    pub(crate) fn is_local(&self) -> bool {
        self.unit == Unit::ExcelDays
    }

    /// Microseconds since 1970.
    #[inline]
    pub(crate) fn instant(&self, text: &str) -> Option<i64> {
        let number = Plain::of(text)?;
        let places = number.fraction.len().min(MOST_PLACES);
        let count = Plain { fraction: &number.fraction[..places], ..number }.units(places)?;
        let times = |each: i128| {
            let product = count.checked_mul(each)?;
            i64::try_from(if places == 0 { product } else { product / 10i128.pow(places as u32) }).ok()
        };
        match self.unit {
            Unit::Seconds => times(1_000_000),
            Unit::Milliseconds => times(1_000),
            Unit::Microseconds => times(1),
            Unit::Nanoseconds => Some(times(1)? / 1_000),
            // A day's fraction seldom ends, so it is rounded to the second.
            Unit::ExcelDays => {
                (times(DAY)?.checked_add(500_000)? / 1_000_000 * 1_000_000).checked_add(EXCEL_START)
            }
        }
    }
}

impl Convert for Epoch {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let precision = if self.is_local() { Precision::Local } else { Precision::Utc };
        write_instant(self.instant(text)?, precision, out)
    }

    fn words(&self) -> String {
        match self.unit {
            Unit::ExcelDays => "as an Excel serial".to_owned(),
            unit => format!("as {} since 1970", format!("{unit:?}").to_lowercase()),
        }
    }

    fn takes_values(&self) -> bool {
        true
    }
}

pub(super) fn write_instant(instant: i64, precision: Precision, out: &mut String) -> Option<()> {
    let at = DateTime::from_timestamp_micros(instant)?.naive_utc();
    let moment =
        Some(Moment { at, precision }).filter(|_| (1..=9999).contains(&chrono::Datelike::year(&at)))?;
    moment.write(moment.has_time(), out);
    Some(())
}
