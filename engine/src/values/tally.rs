//! Counts how a column's cells could be read, and decides its format from the counts.

use chrono::Timelike;

use super::date::{self, DateOrder, Precision};
use super::format::{BaseType, Extent, Format};
use super::number::{self, DecimalMark, Plain};
use super::{is_blank, is_missing_marker, trimmed};
use crate::Result;
use crate::table::Column;

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
const ORDERS: [Option<DateOrder>; 3] = [None, Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst)];

/// Counts of rows. Arrays follow the order of `MARKS` or `ORDERS`.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Cells that are neither blank nor a missing marker.
    pub values: u64,
    pub blanks: u64,
    pub markers: u64,
    /// Values that are plain decimals as they stand.
    pub plain: u64,
    /// Values such as `0870`, which are numbers only if a person says so.
    pub padded: u64,
    numbers: [u64; 2],
    /// Numbers such as `12E4`, which are codes unless the column has fractions.
    code_like: u64,
    /// Values such as `192.168.100.200`, which are addresses if all are.
    dotted_quads: u64,
    /// Values such as `20-11-15`, which could put the year first, or be sort codes.
    terse_dates: u64,
    /// Values such as `1.23457E+15`, which is what a spreadsheet makes of a long id.
    pub rounded: u64,
    dates: [u64; 3],
    extents: [Extent; 2],
    /// Whether any date comes with a time that a date alone would lose.
    timed: bool,
    currencies: Vec<char>,
}

impl Tally {
    pub fn of(column: &Column) -> Result<Self> {
        let parts = column.fold_values(
            || (Self::default(), String::new()),
            |(tally, scratch), text, rows| tally.add(text, rows, scratch),
        )?;
        Ok(parts.into_iter().fold(Self::default(), |total, (part, _)| total.merged(part)))
    }

    #[inline]
    fn add(&mut self, text: &str, rows: u64, scratch: &mut String) {
        let plain = Plain::of(text);
        if let Some(number) = plain.filter(|number| !number.is_padded()) {
            self.values += rows;
            self.plain += rows;
            self.add_plain(0, number, rows);
            if number.fraction.is_empty() {
                self.add_plain(1, number, rows);
                if text.len() == 8 {
                    self.add_date(text, rows);
                }
            } else if number.fraction.len() == 3 {
                self.add_written(1, text, rows, scratch);
            }
        } else if is_blank(text) {
            self.blanks += rows;
        } else if is_missing_marker(text) {
            self.markers += rows;
        } else {
            self.values += rows;
            // Only eight bare digits can be both a date and a number.
            let could_be_number = !self.add_date(text, rows) || trimmed(text).len() == 8;
            if let Some(number) = plain {
                self.padded += rows;
                self.extents.iter_mut().for_each(|extent| extent.add(number));
            } else if could_be_number && !text.as_bytes()[0].is_ascii_alphabetic() {
                (0..MARKS.len()).for_each(|mark| self.add_written(mark, text, rows, scratch));
            }
        }
    }

    #[inline]
    fn add_plain(&mut self, mark: usize, number: Plain, rows: u64) {
        self.numbers[mark] += rows;
        self.extents[mark].add(number);
    }

    fn add_written(&mut self, mark: usize, text: &str, rows: u64, scratch: &mut String) {
        let Some(spelling) = number::parse(text, MARKS[mark], scratch) else { return };
        if let Some(number) = Plain::of(scratch) {
            self.add_plain(mark, number, rows);
        }
        self.code_like += if spelling.could_be_code && mark == 0 { rows } else { 0 };
        let is_quad = text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok());
        self.dotted_quads += if is_quad { rows } else { 0 };
        let is_long = text
            .rsplit_once("E+")
            .is_some_and(|(_, power)| power.parse().is_ok_and(|power: u32| power >= 11));
        self.rounded += if is_long { rows } else { 0 };
        self.currencies.extend(spelling.currency.filter(|symbol| !self.currencies.contains(symbol)));
    }

    /// Says whether it is one.
    #[inline]
    fn add_date(&mut self, text: &str, rows: u64) -> bool {
        let Some(readings) = date::parse(text) else { return false };
        for (count, order) in self.dates.iter_mut().zip(ORDERS) {
            *count += if readings.under(order).is_some() { rows } else { 0 };
        }
        self.terse_dates +=
            if matches!(trimmed(text).as_bytes(), [_, _, b'-', _, _, b'-', _, _]) { rows } else { 0 };
        if let Some(moment) = readings.day_first.or(readings.month_first) {
            self.timed |= moment.has_time();
            for extent in &mut self.extents {
                extent.months |= moment.precision == Precision::Month;
                extent.utc |= moment.precision == Precision::Utc;
                extent.nanoseconds |= moment.at.nanosecond() % 1000 != 0;
                extent.local |= moment.precision == Precision::Local;
            }
        }
        true
    }

    fn merged(mut self, other: Self) -> Self {
        self.values += other.values;
        self.blanks += other.blanks;
        self.markers += other.markers;
        self.plain += other.plain;
        self.padded += other.padded;
        self.code_like += other.code_like;
        self.dotted_quads += other.dotted_quads;
        self.terse_dates += other.terse_dates;
        self.rounded += other.rounded;
        self.timed |= other.timed;
        self.numbers = std::array::from_fn(|mark| self.numbers[mark] + other.numbers[mark]);
        self.dates = std::array::from_fn(|order| self.dates[order] + other.dates[order]);
        self.extents = std::array::from_fn(|mark| self.extents[mark].with(other.extents[mark]));
        self.currencies.extend(other.currencies);
        self.currencies.sort_unstable();
        self.currencies.dedup();
        self
    }

    /// Values that are numbers under this mark. Amounts in several currencies are not.
    pub fn numbers(&self, mark: DecimalMark) -> u64 {
        let has_fractions = self.extents[mark as usize].scale > 0;
        let codes = if has_fractions { 0 } else { self.code_like };
        if self.has_mixed_currencies() || self.dotted_quads == self.values {
            0
        } else {
            self.numbers[mark as usize] - codes
        }
    }

    pub fn dates(&self, order: Option<DateOrder>) -> u64 {
        self.dates[order.map_or(0, |order| order as usize + 1)]
    }

    pub fn extent(&self, mark: DecimalMark) -> Extent {
        self.extents[mark as usize]
    }

    pub fn has_mixed_currencies(&self) -> bool {
        self.currencies.len() > 1
    }

    pub fn currency(&self) -> Option<char> {
        self.currencies.first().copied().filter(|_| self.currencies.len() == 1)
    }

    /// The mark under which more of the values are numbers, if most of them then are.
    pub fn own_mark(&self) -> Option<DecimalMark> {
        let [point, comma] = MARKS.map(|mark| self.numbers(mark));
        (point != comma && point.max(comma) * 2 > self.values).then_some(MARKS[usize::from(comma > point)])
    }

    /// The order under which more of the values are dates, if most of them then are.
    pub fn own_order(&self) -> Option<DateOrder> {
        let [_, day_first, month_first] = self.dates;
        let decided =
            !self.is_terse() && day_first != month_first && day_first.max(month_first) * 2 > self.values;
        ORDERS[if day_first > month_first { 1 } else { 2 }].filter(|_| decided)
    }

    fn is_terse(&self) -> bool {
        self.terse_dates * 2 > self.values
    }

    /// Whether the values could all be dates, but do not themselves say which days.
    pub fn order_is_open(&self) -> bool {
        let fitting = self.dates[1..].iter().filter(|&&dates| dates == self.values).count();
        self.values > 0
            && if self.is_terse() { fitting > 0 } else { fitting == 2 && self.dates[0] < self.values }
    }

    /// Whether the values are numbers under either mark, and mean different amounts.
    pub fn mark_is_open(&self) -> bool {
        MARKS.map(|mark| self.numbers(mark)) == [self.values; 2] && self.extents[0] != self.extents[1]
    }

    /// The column's format. `mark` and `order` count only where its own values leave them open.
    /// A column that is named as a code keeps its eight-digit numbers, and tells `1.1` from `1.10`.
    pub fn format(&self, mark: DecimalMark, order: Option<DateOrder>, is_code: bool) -> Format {
        let (mark, order) = (self.own_mark().unwrap_or(mark), self.own_order().or(order));
        let order = order.filter(|_| !(is_code && self.is_terse()));
        let (numbers, dates) = (self.numbers(mark), self.dates(order));
        let base = match self.values {
            0 => BaseType::Text,
            all if dates == all && !(is_code && numbers == all) && !(self.is_terse() && order.is_none()) => {
                self.date_type()
            }
            all if numbers == all && !(is_code && self.extent(mark).unfilled > 0) => BaseType::Decimal,
            _ => BaseType::Text,
        };
        let mark_matters = self.extents[0] != self.extents[1] || self.numbers[0] != self.numbers[1];
        Format {
            base,
            decimal_mark: if mark_matters && numbers * 2 > self.values { mark } else { DecimalMark::Point },
            date_order: order.filter(|_| dates > self.dates[0]),
        }
    }

    pub fn date_type(&self) -> BaseType {
        if self.timed { BaseType::Timestamp } else { BaseType::Date }
    }
}
