//! Dates and times as people write them, and the ISO text that they become.

use std::fmt::Write;
use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use serde::{Deserialize, Serialize};

/// Two-digit years below this are in the 2000s, as in POSIX.
const CENTURY_PIVOT: u32 = 69;
/// Eight bare digits, or a bare year and month, are a date only within these years.
const LIKELY_YEARS: RangeInclusive<u32> = 1900..=2099;
pub(crate) const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Month,
    Day,
    /// A time of day with no offset.
    Local,
    /// A time with an offset, moved to UTC.
    Utc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub at: NaiveDateTime,
    pub precision: Precision,
}

/// A cell's meaning under each order. At least one is there, and most spellings give both the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Readings {
    pub day_first: Option<Moment>,
    pub month_first: Option<Moment>,
}

impl Readings {
    /// With no order given, only a cell that means the same under both has a meaning.
    pub fn under(self, order: Option<DateOrder>) -> Option<Moment> {
        match order {
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => self.day_first.filter(|_| self.day_first == self.month_first),
        }
    }
}

impl Moment {
    /// Whether a date alone would not say it all.
    pub fn has_time(self) -> bool {
        self.precision == Precision::Utc || self.at.time() != NaiveTime::MIN
    }

    pub fn write(self, with_time: bool, out: &mut String) {
        let at = self.at;
        let (year, mut text) = (at.year().unsigned_abs(), *b"0000-00-00T00:00:00");
        let parts = [year / 100 % 100, year % 100, at.month(), at.day(), at.hour(), at.minute(), at.second()];
        for (place, part) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip(parts) {
            [text[place], text[place + 1]] = [part / 10, part % 10].map(|digit| b'0' + digit as u8);
        }
        let text = str::from_utf8(&text).unwrap_or_default();
        match self.precision {
            Precision::Month => return out.push_str(&text[..7]),
            _ if !with_time => return out.push_str(&text[..10]),
            _ => out.push_str(text),
        }
        if at.nanosecond() > 0 {
            let _ = write!(out, ".{:09}", at.nanosecond());
            out.truncate(out.trim_end_matches('0').len());
        }
        if self.precision == Precision::Utc {
            out.push('Z');
        }
    }
}

#[inline]
pub fn parse(text: &str) -> Option<Readings> {
    let text = super::trimmed(text);
    // Most codes are letters and then digits, with none of the gap that follows a month's name.
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let is_code = letters > 0 && text.as_bytes().get(letters).is_none_or(u8::is_ascii_digit);
    if is_code || !(6..=48).contains(&text.len()) {
        return None;
    }
    fixed(text.as_bytes()).or_else(|| searched(text))
}

fn searched(text: &str) -> Option<Readings> {
    let mut cursor = Cursor(text.as_bytes());
    let (days, precision) = cursor.calendar()?;
    let (since_midnight, precision) = match cursor.0 {
        [] => (TimeDelta::zero(), precision),
        _ if precision == Precision::Day => cursor.clock()?,
        _ => return None,
    };
    let [day_first, month_first] = days.map(|day| {
        let at = day?.and_time(NaiveTime::MIN).checked_add_signed(since_midnight)?;
        (1..=9999).contains(&at.year()).then_some(Moment { at, precision })
    });
    day_first.or(month_first).map(|_| Readings { day_first, month_first })
}

/// Microseconds since 1970 of a date that means the same under either order, and whether it states no offset.
#[inline]
pub fn instant(text: &str) -> Option<(i64, bool)> {
    let moment = parse(text)?.under(None)?;
    Some((moment.at.and_utc().timestamp_micros(), moment.precision != Precision::Utc))
}

/// Times to the second as machines write them, with every digit in a known place, need no search.
#[inline(always)]
fn fixed(text: &[u8]) -> Option<Readings> {
    let (&calendar, &[b' ' | b'T', h0, h1, b':', i0, i1, b':', s0, s1]) = text.split_first_chunk()? else {
        return None;
    };
    let two = |a: u8, b: u8| {
        (a.is_ascii_digit() && b.is_ascii_digit()).then(|| u32::from(a - b'0') * 10 + u32::from(b - b'0'))
    };
    let time = NaiveTime::from_hms_opt(two(h0, h1)?, two(i0, i1)?, two(s0, s1)?)?;
    let moment = |year: u32, month, day| {
        let day = (year > 0 && month <= 12).then(|| NaiveDate::from_ymd_opt(year as i32, month, day))??;
        Some(Moment { at: day.and_time(time), precision: Precision::Local })
    };
    let [day_first, month_first] = match calendar {
        [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] => {
            [moment(two(y0, y1)? * 100 + two(y2, y3)?, two(m0, m1)?, two(d0, d1)?); 2]
        }
        [a0, a1, b'/', b0, b1, b'/', y0, y1, y2, y3] => {
            let (year, a, b) = (two(y0, y1)? * 100 + two(y2, y3)?, two(a0, a1)?, two(b0, b1)?);
            [moment(year, b, a), moment(year, a, b)]
        }
        _ => return None,
    };
    day_first.or(month_first).map(|_| Readings { day_first, month_first })
}

/// A run of digits: its value and how many were written.
type Digits = (u32, usize);

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    /// The day under each order, and whether only a month was given.
    fn calendar(&mut self) -> Option<([Option<NaiveDate>; 2], Precision)> {
        let day = |year: u32, month, day| NaiveDate::from_ymd_opt(year as i32, month, day);
        let certain = |date| Some(([date, date], Precision::Day));
        let month_of =
            |year, month| LIKELY_YEARS.contains(&year).then(|| ([day(year, month, 1); 2], Precision::Month));
        if self.name(&WEEKDAYS).is_some() {
            self.gap()?;
        }
        if let Some(month) = self.name(&MONTHS) {
            self.gap()?;
            let next = self.digits()?;
            if self.0.is_empty() {
                return month_of(year(next)?, month);
            }
            self.ordinal();
            self.gap()?;
            return certain(day(year(self.digits()?)?, month, small(next)?));
        }
        let first = self.digits()?;
        if let (number, 8) = first {
            let year = Some(number / 10_000).filter(|year| LIKELY_YEARS.contains(year))?;
            return certain(day(year, number / 100 % 100, number % 100));
        }
        let mut named = *self;
        named.ordinal();
        named.gap();
        if let Some(month) = named.name(&MONTHS) {
            *self = named;
            self.gap();
            let last = self.digits()?;
            let (year_digits, day_digits) = if first.1 == 4 { (first, last) } else { (last, first) };
            return certain(day(year(year_digits)?, month, small(day_digits)?));
        }
        let separator = self.any_of(b"-/.")?;
        let second = self.digits()?;
        if self.0.is_empty() && first.1 == 4 && second.1 == 2 && separator == b'-' {
            return month_of(first.0, second.0);
        }
        self.any_of(&[separator])?;
        let third = self.digits()?;
        if first.1 == 4 {
            return certain(day(year(first)?, small(second)?, small(third)?));
        }
        // `1.2.10` is a version and `1-2-10` a code.
        if third.1 == 2 && separator != b'/' && (first.1, second.1) != (2, 2) {
            return None;
        }
        let (year, a, b) = (year(third)?, small(first)?, small(second)?);
        // Wherever dates are written with dots, the day comes first.
        if separator == b'.' {
            certain(day(year, b, a))
        } else {
            Some(([day(year, b, a), day(year, a, b)], Precision::Day))
        }
    }

    /// The time since the day's midnight, in UTC if an offset follows.
    fn clock(&mut self) -> Option<(TimeDelta, Precision)> {
        self.any_of(b"Tt").map(drop).or_else(|| self.gap())?;
        let mut hour = small(self.digits()?)?;
        let minute = self.any_of(b":").and_then(|_| self.two_digits())?;
        let (mut second, mut nanos) = (0, 0);
        if self.any_of(b":").is_some() {
            second = self.two_digits()?;
            if self.any_of(b".,").is_some() {
                let (fraction, places) = self.digits()?;
                nanos = fraction * 10u32.pow(9 - places as u32);
            }
        }
        self.any_of(b" ");
        if let Some(half) = self.name(&["am", "pm"]) {
            hour = Some(hour).filter(|hour| (1..=12).contains(hour))? % 12 + (half - 1) * 12;
            self.any_of(b" ");
        }
        let local = NaiveTime::from_hms_nano_opt(hour, minute, second, nanos)? - NaiveTime::MIN;
        let named_utc = self.name(&["z", "utc", "gmt"]).is_some();
        let read = match self.any_of(b"+-") {
            Some(sign) => (local - self.offset()? * if sign == b'-' { -1 } else { 1 }, Precision::Utc),
            None => (local, if named_utc { Precision::Utc } else { Precision::Local }),
        };
        self.0.is_empty().then_some(read)
    }

    fn offset(&mut self) -> Option<TimeDelta> {
        let (hours, minutes) = match self.digits()? {
            (both, 4) => (both / 100, both % 100),
            (hours, 2) if self.any_of(b":").is_some() => (hours, self.two_digits()?),
            (hours, 2) => (hours, 0),
            _ => return None,
        };
        (hours <= 14 && minutes < 60).then(|| TimeDelta::minutes((hours * 60 + minutes).into()))
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<Digits> {
        let count = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.0.split_at(Some(count).filter(|count| (1..=9).contains(count))?);
        self.0 = rest;
        Some((digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')), count))
    }

    fn two_digits(&mut self) -> Option<u32> {
        self.digits().filter(|digits| digits.1 == 2).map(|digits| digits.0)
    }

    #[inline(always)]
    fn any_of(&mut self, marks: &[u8]) -> Option<u8> {
        let (&first, rest) =
            self.0.split_first().filter(|(first, _)| marks.iter().any(|mark| mark == *first))?;
        self.0 = rest;
        Some(first)
    }

    fn gap(&mut self) -> Option<()> {
        self.any_of(b" -/.,")?;
        while self.any_of(b" ,").is_some() {}
        Some(())
    }

    fn ordinal(&mut self) {
        self.name(&["st", "nd", "rd", "th"]);
    }

    /// The position, from 1, of the name that the next word spells in full or by its start.
    #[inline(always)]
    fn name(&mut self, names: &[&str]) -> Option<u32> {
        self.0.first().filter(|byte| byte.is_ascii_alphabetic()).and_then(|_| self.word(names))
    }

    fn word(&mut self, names: &[&str]) -> Option<u32> {
        let (word, rest) =
            self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let spells = |name: &&str| {
            let short = word.len() == 3 || (word.len() == 4 && *name == "september");
            (short || word.len() == name.len())
                && name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let position = names.iter().position(spells)?;
        self.0 = rest;
        Some(position as u32 + 1)
    }
}

fn small((number, count): Digits) -> Option<u32> {
    (count <= 2).then_some(number)
}

fn year((number, count): Digits) -> Option<u32> {
    match count {
        2 => Some(number + if number < CENTURY_PIVOT { 2000 } else { 1900 }),
        4 => Some(number),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn iso(text: &str, order: Option<DateOrder>) -> Option<String> {
        let (moment, mut out) = (parse(text)?.under(order)?, String::new());
        moment.write(moment.has_time(), &mut out);
        Some(out)
    }

    #[test]
    fn common_spellings_give_the_same_day() {
        for text in [
            "20240131",
            "31-JAN-24",
            "31.01.2024",
            "Jan 31, 2024",
            "2024-01-31",
            "2024/1/31",
            "31JAN2024",
            "Wednesday, 31st January 2024",
            "2024-Jan-31",
            "2024-01-31 00:00:00",
            "Jan. 31 2024 12:00 AM",
        ] {
            assert_eq!(iso(text, None).as_deref(), Some("2024-01-31"), "{text}");
        }
    }

    #[test]
    fn an_offset_moves_the_time_to_utc() {
        assert_eq!(iso("2024-01-01T00:30:00.250+01:00", None).unwrap(), "2023-12-31T23:30:00.25Z");
        assert_eq!(iso("2024-01-01 17:05 -0500", None).unwrap(), "2024-01-01T22:05:00Z");
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(2048))]

        #[test]
        fn fixed_places_give_what_the_search_gives(
            text in "([02]0[02][04]-[01][0-3]-[0-3][019]|[0-3][0-2]/[0-2][0-2]/[02]0[02][04])[ T][0-2][034]:[056]0:[056]0",
        ) {
            proptest::prop_assert_eq!(fixed(text.as_bytes()), searched(&text));
        }
    }

    #[test]
    fn a_month_stays_a_month() {
        assert!(
            ["Nov-16", "NOVEMBER 2016", "2016-11"].iter().all(|text| iso(text, None).unwrap() == "2016-11")
        );
    }

    #[test]
    fn slashes_need_an_order() {
        assert_eq!(iso("03/04/2024", None), None);
        assert_eq!(iso("03/04/2024", Some(DateOrder::DayFirst)).unwrap(), "2024-04-03");
        assert_eq!(iso("3/4/24 1:05 PM", Some(DateOrder::MonthFirst)).unwrap(), "2024-03-04T13:05:00");
    }

    #[test]
    fn codes_are_not_dates() {
        for text in [
            "41_10_1",
            "1.2.10",
            "20241301",
            "12345678",
            "2023-02-29",
            "Marble 2024",
            "2024-01-31x",
            "1234-05",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
