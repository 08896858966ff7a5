//! How one column spells its numbers and dates, so that a value from elsewhere can be written like them.

use std::fmt::Write;
use std::sync::OnceLock;

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use itertools::Itertools;

use super::Value;
use crate::profile::TypedColumn;
use crate::table::Column;
use crate::values::number::{self, Plain};
use crate::values::{BaseType, DateOrder, DecimalMark, date, is_blank, is_missing_marker};

/// Cells from which a column's date pattern is chosen.
const DATES_SEEN: usize = 24;
const DAYS: [&str; 27] = [
    "%Y-%m-%d",
    "%Y%m%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%-d/%-m/%Y",
    "%-m/%-d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%-d/%-m/%y",
    "%-m/%-d/%y",
    "%d.%m.%Y",
    "%-d.%-m.%Y",
    "%d.%m.%y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%-d-%b-%y",
    "%d%b%Y",
    "%d %b %Y",
    "%-d %b %Y",
    "%-d %B %Y",
    "%b %-d, %Y",
    "%b %d, %Y",
    "%B %-d, %Y",
    "%Y-%m",
];
const TIMES: [&str; 7] =
    ["", "T%H:%M:%S%.f", " %H:%M:%S%.f", "T%H:%M:%S%.fZ", " %H:%M", " %-H:%M", " %-I:%M:%S %p"];

#[derive(Clone, Debug, Default)]
pub struct Style {
    /// The type of most of its cells.
    pub base: BaseType,
    pub mark: DecimalMark,
    pub order: Option<DateOrder>,
    /// Whether its numbers have no thousands separators, brackets or symbols.
    is_bare: bool,
    /// Whether its dates have lost their format, and are a spreadsheet's counts of days.
    pub has_serials: bool,
    cells: Option<Column>,
    /// A strftime pattern, and whether its letters are capitals.
    pattern: OnceLock<Option<(String, bool)>>,
}

impl Style {
    pub fn of(column: &TypedColumn) -> Self {
        Self {
            base: column.values.matches_as,
            mark: column.format.decimal_mark,
            order: column.format.date_order,
            is_bare: column.tally.plain + column.tally.padded == column.tally.values,
            has_serials: false,
            cells: Some(column.raw.clone()),
            pattern: OnceLock::new(),
        }
    }

    /// Plain decimals or ISO dates, as a master has them.
    pub fn plain(base: BaseType) -> Self {
        Self { base, is_bare: true, ..Self::default() }
    }

    pub fn read_as(&self, mark: DecimalMark, order: Option<DateOrder>) -> Self {
        Self { mark, order, ..self.clone() }
    }

    /// The plain decimal or ISO date that a cell stands for, if it is of this type. Empty if it is empty.
    pub fn read(&self, text: &str) -> Option<String> {
        let mut out = String::new();
        match self.base {
            _ if is_blank(text) => {}
            BaseType::Text => out.push_str(text),
            _ if is_missing_marker(text) => {}
            BaseType::Decimal if Plain::of(text).is_some_and(Plain::is_padded) => out.push_str(text),
            BaseType::Decimal => drop(number::parse(text, self.mark, &mut out)?),
            BaseType::Date | BaseType::Timestamp => {
                let moment = date::parse(self.serial(text).as_deref().unwrap_or(text))?.under(self.order)?;
                moment.write(moment.has_time(), &mut out);
            }
        }
        Some(out)
    }

    /// The ISO date and time, to the second, of a count of days.
    pub fn serial(&self, text: &str) -> Option<String> {
        const SCALE: usize = 20;
        let mut plain = String::new();
        number::parse(text, self.mark, &mut plain).filter(|_| self.has_serials)?;
        let (days, unit) = (Plain::of(&plain)?.units(SCALE)?, 10i128.pow(SCALE as u32));
        let seconds =
            TimeDelta::try_seconds(((days.checked_mul(86_400)? + unit / 2) / unit).try_into().ok()?)?;
        let start = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
        Some(start.checked_add_signed(seconds)?.format("%Y-%m-%dT%H:%M:%S").to_string())
    }

    pub fn value(&self, text: &str) -> Value {
        Value { text: text.to_owned(), means: self.read(text).filter(|means| means != text) }
    }

    /// The value as this column would have it.
    pub fn write(&self, value: &Value) -> String {
        let (text, meaning) = (&value.text, value.meaning());
        let means_it =
            |text: &String| self.read(text).is_some_and(|read| Value::from(&*read).agrees(&meaning.into()));
        let spellings = match self.base {
            _ if meaning.is_empty() => Vec::new(),
            BaseType::Text => Vec::new(),
            BaseType::Decimal => {
                let own = Some(text.clone()).filter(|text| !self.is_bare || Plain::of(text).is_some());
                let mark = if self.mark == DecimalMark::Comma { "," } else { "." };
                own.into_iter().chain([meaning.replace('.', mark)]).collect()
            }
            BaseType::Date | BaseType::Timestamp => {
                let patterned = self.pattern().zip(date::parse(meaning).and_then(|read| read.under(None)));
                let patterned =
                    patterned.map(|((pattern, is_upper), moment)| spelled(moment, pattern, *is_upper));
                patterned.into_iter().chain([text.clone(), meaning.to_owned()]).collect()
            }
        };
        spellings.into_iter().find(means_it).unwrap_or_else(|| text.clone())
    }

    /// The value as this column would write it and then read it.
    pub fn adopt(&self, value: &Value) -> Value {
        self.value(&self.write(value))
    }

    fn pattern(&self) -> Option<&(String, bool)> {
        let find = || {
            let moment = |text: &str| date::parse(text)?.under(self.order);
            let seen = self.cells.as_ref()?.find(DATES_SEEN, |text| moment(text).is_some()).ok()?;
            let seen = seen.iter().filter_map(|(_, text)| Some((text.trim(), moment(text)?))).collect_vec();
            let is_upper = seen.iter().all(|(text, _)| !text.contains(char::is_lowercase));
            let patterns = TIMES.iter().cartesian_product(DAYS).map(|(time, day)| format!("{day}{time}"));
            let fitting = |pattern: &String| {
                seen.iter().filter(|(text, moment)| spelled(*moment, pattern, is_upper) == *text).count()
            };
            let best = patterns.min_by_key(|pattern| std::cmp::Reverse(fitting(pattern)))?;
            (fitting(&best) * 2 > seen.len()).then_some((best, is_upper))
        };
        self.pattern.get_or_init(find).as_ref()
    }
}

fn spelled(moment: date::Moment, pattern: &str, is_upper: bool) -> String {
    let mut text = String::new();
    let _ = write!(text, "{}", moment.at.format(pattern));
    if is_upper { text.to_uppercase() } else { text }
}
