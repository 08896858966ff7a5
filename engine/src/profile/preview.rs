//! A glance at each column, for a page: a few values, and how all of them are spread.

use std::cmp::Reverse;

use chrono::DateTime;
use itertools::Itertools;
use rayon::prelude::*;

use super::{ColumnProfile, ColumnType, Dataset, TypedColumn};
use crate::table::{Column, Row};
use crate::values::number::Plain;
use crate::values::{BaseType, Extent, Format, Values, date, is_blank};
use crate::wording::shortened;
use crate::{Engine, Result, Settings, sample};

const SAMPLES: usize = 5;
const MOST_CHARS: usize = 200;
const MOST_RANGES: i128 = 12;
const MOST_VALUES: usize = 8;
/// A column with more stored values than this is judged by the sample, which is no larger.
const COUNTED_EXACTLY: usize = 10_000;
/// Leaves an `i128` room for the span between two numbers, and for rounding that up.
const MOST_DIGITS: usize = 36;
const MINUTE: i64 = 60;
const DAY: i64 = 86_400;

pub struct Preview {
    /// The column's id.
    pub column: String,
    /// Different values, as they are written.
    pub samples: Vec<String>,
    /// Whether the buckets are ranges in rising order, and not the commonest values.
    pub ordered: bool,
    pub buckets: Vec<Bucket>,
}

pub struct Bucket {
    pub label: String,
    pub rows: u64,
}

impl Engine {
    /// The profiles say how each column is typed, which a person may have changed since the file was read.
    pub fn previews(
        &self,
        dataset: &Dataset,
        profiles: &[ColumnProfile],
        settings: &Settings,
    ) -> Result<Vec<Preview>> {
        let sampled = sample::rows(dataset.rows(), settings);
        let each = |profile: &ColumnProfile| {
            preview(&dataset.columns[dataset.position(&profile.id)?], profile, &sampled)
        };
        self.run(|| profiles.par_iter().map(each).collect())
    }
}

fn preview(column: &TypedColumn, profile: &ColumnProfile, sampled: &[Row]) -> Result<Preview> {
    let is_whole = column.raw.stored_values() <= COUNTED_EXACTLY;
    let raw = if is_whole { column.raw.clone() } else { column.raw.take(sampled)? };
    let decimal_mark = profile.decimal_mark.unwrap_or_default();
    let format = Format { base: profile.base_type, decimal_mark, date_order: profile.date_order };
    let values = Values::new(&raw, &column.tally, format)?;
    let (statistics, is_enumeration) = (&profile.statistics, profile.kind == ColumnType::Enumeration);
    let ends = statistics.min.as_deref().zip(statistics.max.as_deref()).filter(|_| !is_enumeration);
    let ranges = ends.and_then(|(min, max)| Ranges::new(values.base, values.extent, min, max));
    let buckets = match &ranges {
        Some(ranges) => ranges.count(&values.shown, column.raw.rows() as u64 - statistics.empty)?,
        None if !is_enumeration && !statistics.has_repeats() => Vec::new(),
        None if is_whole => commonest(&values.shown)?,
        // Among so many values a sample would overstate the rare, and the statistics have exact counts.
        None => statistics.most_frequent.iter().map(|top| bucket(&top.value, top.rows)).collect(),
    };
    Ok(Preview {
        column: profile.id.clone(),
        samples: samples(&column.raw)?,
        ordered: ranges.is_some(),
        buckets,
    })
}

fn bucket(value: &str, rows: u64) -> Bucket {
    Bucket { label: shortened(value, MOST_CHARS), rows }
}

fn samples(raw: &Column) -> Result<Vec<String>> {
    let keep = |found: &mut Vec<String>, text: &str| {
        let is_new = found.len() < SAMPLES && !is_blank(text) && found.iter().all(|known| known != text);
        found.extend(is_new.then(|| text.to_owned()));
        is_new
    };
    let mut found = Vec::new();
    // A search of the rows would run to their end where there are fewer values than it wants.
    if raw.dictionary().is_some() {
        found = raw.fold_values(Vec::new, |found, text, _| _ = keep(found, text))?.concat();
    } else {
        raw.find(SAMPLES, |text| keep(&mut found, text))?;
    }
    Ok(found.iter().map(|text| shortened(text, MOST_CHARS)).collect())
}

fn commonest(cells: &Column) -> Result<Vec<Bucket>> {
    let parts = cells.fold_values(Vec::new, |all, text, rows| all.push((text.to_owned(), rows)))?;
    let counts = parts.into_iter().flatten().into_grouping_map().sum();
    let top = counts.iter().map(|(text, &rows)| (Reverse(rows), text)).k_smallest(MOST_VALUES);
    Ok(top.map(|(Reverse(rows), text)| bucket(text, rows)).collect())
}

/// What the values of an ordered column are counted in, so that none passes through a float.
#[derive(Clone, Copy)]
enum Unit {
    /// The last of this many decimal places.
    Place(usize),
    Seconds(i64),
}

impl Unit {
    fn of(self, text: &str) -> Option<i128> {
        match self {
            Self::Place(scale) => {
                let number = Plain::of(text)?;
                Plain { fraction: &number.fraction[..number.fraction.len().min(scale)], ..number }
                    .units(scale)
            }
            Self::Seconds(length) => {
                Some(date::parse(text)?.under(None)?.at.and_utc().timestamp().div_euclid(length).into())
            }
        }
    }

    fn spell(self, units: i128) -> String {
        match self {
            Self::Place(scale) => {
                let digits = format!("{:0>scale$}", units.unsigned_abs());
                let ((whole, fraction), mut text) = (digits.split_at(digits.len() - scale), String::new());
                Plain { negative: units < 0, whole, fraction }.reduced().write(&mut text);
                text
            }
            Self::Seconds(length) => {
                let at = DateTime::from_timestamp(units as i64 * length, 0).unwrap_or_default();
                at.format(if length == DAY { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M" }).to_string()
            }
        }
    }
}

/// Equal ranges that cover a column's values.
struct Ranges {
    unit: Unit,
    start: i128,
    width: i128,
    /// The greatest value.
    last: i128,
}

impl Ranges {
    /// There are none for text, or for numbers too long to count with.
    fn new(base: BaseType, extent: Extent, min: &str, max: &str) -> Option<Self> {
        let ends = |unit: Unit| unit.of(min).zip(unit.of(max));
        let unit = match base {
            BaseType::Text => return None,
            BaseType::Decimal => Unit::Place(extent.scale.min(MOST_DIGITS.checked_sub(extent.digits)?)),
            BaseType::Timestamp if ends(Unit::Seconds(DAY)).is_some_and(|(first, last)| last - first < 2) => {
                Unit::Seconds(MINUTE)
            }
            BaseType::Date | BaseType::Timestamp => Unit::Seconds(DAY),
        };
        let (first, last) = ends(unit).filter(|(first, last)| first <= last)?;
        if let Unit::Seconds(_) = unit {
            return Some(Self { unit, start: first, width: (last - first) / MOST_RANGES + 1, last });
        }
        let mut round =
            (0..=MOST_DIGITS as u32).flat_map(|power| [1, 2, 5].map(|lead| lead * 10i128.pow(power)));
        let width = round.find(|&width| last.div_euclid(width) - first.div_euclid(width) < MOST_RANGES)?;
        Some(Self { unit, start: first - first.rem_euclid(width), width, last })
    }

    /// The counts add up to `filled`, also where `cells` are only a sample.
    fn count(&self, cells: &Column, filled: u64) -> Result<Vec<Bucket>> {
        let place = |units: i128| ((units.clamp(self.start, self.last) - self.start) / self.width) as usize;
        let ranges = place(self.last) + 1;
        let parts = cells.fold_values(
            || vec![0; ranges],
            |counts, text, rows| {
                self.unit.of(text).into_iter().for_each(|units| counts[place(units)] += rows)
            },
        )?;
        let seen = parts.iter().flatten().sum::<u64>().max(1);
        let below = |end: usize| parts.iter().flat_map(|counts| &counts[..end]).sum::<u64>() * filled / seen;
        let bucket =
            |range: usize| Bucket { label: self.label(range), rows: below(range + 1) - below(range) };
        Ok((0..ranges).map(bucket).collect())
    }

    /// A range of numbers ends where the next starts. One of dates names its last day.
    fn label(&self, range: usize) -> String {
        let low = self.start + range as i128 * self.width;
        let high = match self.unit {
            Unit::Place(_) if self.width > 1 => low + self.width,
            _ => (low + self.width - 1).min(self.last),
        };
        [low, high].iter().dedup().map(|&end| self.unit.spell(end)).join(" to ")
    }
}
