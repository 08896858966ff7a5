//! A column's type, and its cells under that type.

use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::date::{self, DateOrder};
use super::number::{self, DecimalMark, Plain};
use super::{Tally, is_blank, is_missing_marker};
use crate::Result;
use crate::table::{Column, Row};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum BaseType {
    #[default]
    Text,
    Decimal,
    Date,
    Timestamp,
}

impl BaseType {
    pub fn is_date(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }

    /// The type that holds the values of both.
    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            _ if self.is_date() && other.is_date() => Self::Timestamp,
            _ => Self::Text,
        }
    }
}

/// How a column's text is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    pub base: BaseType,
    pub decimal_mark: DecimalMark,
    pub date_order: Option<DateOrder>,
}

/// What a typed file format must make room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Extent {
    /// The most digits before the decimal point.
    pub digits: usize,
    /// The most digits after it.
    pub scale: usize,
    /// The most zeros that any number lacks to reach that scale.
    pub unfilled: usize,
    /// Some dates name only a month.
    pub months: bool,
    /// Some times came with an offset, and are in UTC.
    pub utc: bool,
    /// Some times came with no offset.
    pub local: bool,
    /// Some times are finer than a microsecond.
    pub nanoseconds: bool,
}

impl Extent {
    #[inline(always)]
    pub(super) fn add(&mut self, number: Plain) {
        let (digits, scale) = (number.whole.len(), number.fraction.len());
        if (digits > self.digits) | (self.scale.wrapping_sub(scale) > self.unfilled) {
            *self = self.with(Self { digits, scale, ..Self::default() });
        }
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        let scale = self.scale.max(other.scale);
        let unfilled =
            |extent: Self| if extent.digits == 0 { 0 } else { extent.unfilled + scale - extent.scale };
        Self {
            digits: self.digits.max(other.digits),
            scale,
            unfilled: unfilled(self).max(unfilled(other)),
            months: self.months | other.months,
            utc: self.utc | other.utc,
            local: self.local | other.local,
            nanoseconds: self.nanoseconds | other.nanoseconds,
        }
    }
}

impl Format {
    /// The plain decimal or ISO date that a cell stands for, if it is one of the type `base`.
    fn read<'a>(self, base: BaseType, text: &'a str, out: &'a mut String) -> Option<&'a str> {
        match base {
            BaseType::Text => return Some(text),
            BaseType::Decimal
                if self.base == base
                    && let Some(number) = Plain::of(text).filter(|number| number.is_padded()) =>
            {
                out.clear();
                Plain { whole: number.reduced().whole, ..number }.write(out);
            }
            BaseType::Decimal => drop(number::parse(text, self.decimal_mark, out)?),
            BaseType::Date | BaseType::Timestamp => {
                let moment = date::parse(text)?.under(self.date_order)?;
                out.clear();
                moment.write(base == BaseType::Timestamp, out);
            }
        }
        Some(out)
    }

    /// The first cells that are not of the type `base`.
    pub fn exceptions(self, base: BaseType, raw: &Column, most: usize) -> Result<Vec<(Row, String)>> {
        let scratch = &mut String::new();
        raw.find(most, |text| {
            !is_blank(text) && !is_missing_marker(text) && self.read(base, text, scratch).is_none()
        })
    }

    /// How many of the counted values are of the type `base`.
    pub fn fitting(self, base: BaseType, tally: &Tally) -> u64 {
        match base {
            BaseType::Text => tally.values,
            BaseType::Decimal if self.base == base => tally.numbers(self.decimal_mark) + tally.padded,
            BaseType::Decimal => tally.numbers(self.decimal_mark),
            BaseType::Date | BaseType::Timestamp => tally.dates(self.date_order),
        }
    }
}

/// The cells of a column under its type.
#[derive(Clone, Debug, Hash)]
pub struct Values {
    pub base: BaseType,
    /// What the master shows: text as written, plain decimals, ISO dates.
    pub shown: Column,
    /// What is compared. It differs from `shown` in a text column of mostly numbers or dates.
    pub matched: Column,
    /// The type of most of `matched`.
    pub matches_as: BaseType,
    /// Whether the column that it came from has any value, and so says anything about the type.
    pub filled: bool,
    pub extent: Extent,
    pub currency: Option<char>,
}

impl Values {
    /// A cell that does not fit the format is kept as written.
    pub fn new(raw: &Column, tally: &Tally, format: Format) -> Result<Self> {
        let read = |base: BaseType| {
            let emptied = tally.blanks + if base == BaseType::Text { 0 } else { tally.markers };
            let as_written = match base {
                BaseType::Text => true,
                BaseType::Decimal => {
                    format.decimal_mark == DecimalMark::Point && tally.plain == format.fitting(base, tally)
                }
                BaseType::Date | BaseType::Timestamp => false,
            };
            if as_written && emptied == 0 {
                return Ok(raw.clone());
            }
            raw.map(|text, out| match text {
                _ if is_blank(text) || (base != BaseType::Text && is_missing_marker(text)) => "",
                _ if as_written => text,
                _ => format.read(base, text, out).unwrap_or(text),
            })
        };
        let mostly = |base: &BaseType| format.fitting(*base, tally) * 2 > tally.values;
        let matches_as = match format.base {
            BaseType::Text if (tally.plain + tally.padded) == tally.values && tally.values > 0 => {
                BaseType::Decimal
            }
            BaseType::Text => {
                [tally.date_type(), BaseType::Decimal].into_iter().find(mostly).unwrap_or_default()
            }
            base => base,
        };
        let shown = read(format.base)?;
        let matched = if matches_as == format.base { shown.clone() } else { read(matches_as)? };
        let (extent, currency) = (tally.extent(format.decimal_mark), tally.currency());
        Ok(Self { base: format.base, shown, matched, matches_as, filled: tally.values > 0, extent, currency })
    }

    /// The values of a column that has no file to settle what its own cells leave open.
    pub fn detect(raw: &Column, as_text: bool) -> Result<Self> {
        let tally = Tally::of(raw)?;
        let format = tally.format(DecimalMark::Point, None, false);
        Self::new(raw, &tally, if as_text { Format { base: BaseType::Text, ..format } } else { format })
    }

    /// What keys are made of. A few stray cells do not stop a column of dates from joining as dates.
    pub fn keyed(&self) -> &Column {
        if self.matches_as.is_date() { &self.matched } else { &self.shown }
    }

    /// Amounts as text with their currency's symbol, for where they meet amounts in another.
    pub fn with_symbol(&self) -> Result<Self> {
        let Some(symbol) = self.currency.filter(|_| self.base == BaseType::Decimal) else {
            return Ok(self.clone());
        };
        let shown = self.shown.map(|text, out| {
            out.push(symbol);
            out.push_str(text);
            out
        })?;
        Ok(Self { base: BaseType::Text, matches_as: BaseType::Text, matched: shown.clone(), shown, ..*self })
    }

    /// `$12` and `€12` are the same number, but not the same amount.
    pub fn has_other_currency(&self, other: &Self) -> bool {
        self.currency.zip(other.currency).is_some_and(|(ours, theirs)| ours != theirs)
    }

    pub fn rows(&self) -> usize {
        self.shown.rows()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.shown.bytes() + if self.matched.is(&self.shown) { 0 } else { self.matched.bytes() }
    }

    /// As `Store::recall`, for a step that makes values.
    pub(crate) fn recall(&self, step: impl Hash, work: impl FnOnce() -> Result<Self>) -> Result<Self> {
        self.shown.store().recall((self, step), Self::bytes, work)
    }

    pub fn take(&self, rows: &[Row]) -> Result<Self> {
        self.rearranged(|column| column.take(rows))
    }

    pub fn resized(&self, rows: usize) -> Result<Self> {
        self.rearranged(|column| column.resized(rows))
    }

    fn rearranged(&self, arrange: impl Fn(&Column) -> Result<Column>) -> Result<Self> {
        let shown = arrange(&self.shown)?;
        let matched = if self.matched.is(&self.shown) { shown.clone() } else { arrange(&self.matched)? };
        Ok(Self { shown, matched, ..*self })
    }

    /// As `Column::pick`. The result has the type that holds the values of all that have any.
    pub fn pick(all: &[&Self], choices: &[u32]) -> Result<Self> {
        let pick = |form: fn(&Self) -> &Column| {
            Column::pick(&all.iter().map(|values| form(values)).collect::<Vec<_>>(), choices)
        };
        let shown = pick(|values| &values.shown)?;
        let alike = all.iter().all(|values| values.matched.is(&values.shown));
        let matched = if alike { shown.clone() } else { pick(|values| &values.matched)? };
        let used = (0..).zip(all).filter(|(position, _)| choices.contains(position));
        Ok(Self { shown, matched, ..*all[0] }.typed_as(used.map(|(_, values)| *values)))
    }

    /// With the type that holds the values of all those `used` that have any.
    pub fn typed_as<'a>(self, used: impl Iterator<Item = &'a Self>) -> Self {
        let mut used = used.filter(|values| values.filled);
        let Some(first) = used.next() else { return self };
        used.fold(Self { shown: self.shown, matched: self.matched, ..*first }, |total, values| Self {
            base: total.base.with(values.base),
            extent: total.extent.with(values.extent),
            ..total
        })
    }
}
