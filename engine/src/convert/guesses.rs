//! The conversions that are worth trying on a column, going by a few of its values.

use itertools::Itertools;

use super::affix::Strip;
use super::base::{FromBase, ToBase};
use super::packed::{Pack, Unpack};
use super::padding::Pad;
use super::part::{Digits, Split, Substring};
use super::scale::{Scale, Unsigned};
use super::{Chain, Conversion, Date, Epoch, date::Day};
use crate::values::number::Plain;
use crate::values::{DateOrder, date};

const SCALES: [&str; 9] = ["1", "100", "0.01", "1000", "0.001", "10000", "0.0001", "1000000", "0.000001"];
const SEPARATORS: [&str; 7] = ["-", "/", "_", " ", ":", "|", "."];
const MOST_PARTS: usize = 5;
/// Longer values are prose, and shorter parts of a code match by chance.
const LONGEST_CODE: usize = 40;
const SHORTEST_PART: usize = 4;
/// Microseconds since 1970 of 1980 and of 2080. A number outside them is no time.
const LIKELY_TIMES: std::ops::Range<i64> = 315_532_800_000_000..3_471_292_800_000_000;

fn mostly(values: &[String], holds: impl Fn(&str) -> bool) -> bool {
    !values.is_empty() && values.iter().filter(|text| holds(text)).count() * 10 >= values.len() * 9
}

impl Epoch {
    /// The unit in which these are likely times, if there is one.
    pub(crate) fn fitting(values: &[String]) -> Option<Self> {
        let is_time = |epoch: &Self| {
            mostly(values, |text| epoch.instant(text).is_some_and(|at| LIKELY_TIMES.contains(&at)))
        };
        Self::UNITS.into_iter().map(|unit| Self { unit }).find(is_time)
    }
}

/// Those after which each value can still be told from the others. None of `values` is empty.
pub fn lossless(values: &[String]) -> Vec<Chain> {
    let mut all: Vec<Chain> = Vec::new();
    let is_number = mostly(values, |text| Plain::of(text).is_some());
    all.extend([16, 36, 8, 2].map(|base| Conversion::FromBase(FromBase { base }).into()));
    if is_number {
        let signed = SCALES.iter().flat_map(|by| [by.to_string(), format!("-{by}")]).skip(1);
        all.extend(signed.map(|by| Conversion::Scale(Scale { by }).into()));
        all.extend(Epoch::fitting(values).map(|epoch| Conversion::Epoch(epoch).into()));
        all.extend([false, true].map(|reversed| Conversion::Unpack(Unpack { reversed }).into()));
        let hex = Chain::from(Conversion::ToBase(ToBase { base: 16 }));
        all.extend([8, 12, 16].map(|width| hex.clone().then(Conversion::Pad(Pad { width, with: None }))));
        all.insert(all.len() - 3, hex);
    } else {
        all.extend([false, true].map(|reversed| Conversion::Pack(Pack { reversed }).into()));
        if let Some(strip) = affixes(values).map(|strip| Chain::from(Conversion::Strip(strip))) {
            all.extend([strip.clone(), strip.then(Conversion::FromBase(FromBase { base: 16 }))]);
        }
    }
    all.retain(|chain| mostly(values, |text| chain.of_text(text).is_some()));
    all
}

/// The others. `lengths` are those of the codes that a part of these values could be.
pub fn lossy(values: &[String], lengths: &[usize]) -> Vec<Chain> {
    if mostly(values, |text| Plain::of(text).is_some()) {
        let signs = values.iter().map(|text| text.starts_with('-'));
        return Vec::from_iter(
            (!signs.clone().all_equal()).then(|| Conversion::Unsigned(Unsigned {}).into()),
        );
    }
    if mostly(values, |text| date::parse(text).is_some()) {
        let orders =
            [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| Conversion::Date(Date { order }));
        return orders.into_iter().chain([Conversion::Day(Day {})]).map(Chain::from).collect();
    }
    let mut all = vec![Conversion::Digits(Digits {})];
    for separator in
        SEPARATORS.into_iter().filter(|separator| mostly(values, |text| text.contains(separator)))
    {
        let parts =
            values.iter().map(|text| text.split(separator).count()).min().unwrap_or(0).min(MOST_PARTS);
        all.extend(
            (1..=parts as i32)
                .chain([-1])
                .map(|part| Conversion::Split(Split { separator: separator.to_owned(), part })),
        );
    }
    if let Ok(own @ ..=LONGEST_CODE) = values.iter().map(|text| text.chars().count()).all_equal_value() {
        for &length in lengths.iter().filter(|length| (SHORTEST_PART..own).contains(length)) {
            let starts = 1..=(own - length + 1) as i32;
            all.extend(starts.map(|start| Conversion::Substring(Substring { start, length: Some(length) })));
        }
    }
    all.into_iter()
        .map(Chain::from)
        .filter(|chain| mostly(values, |text| chain.of_text(text).is_some()))
        .collect()
}

/// What all the values start and end with, up to a digit or as far as the last mark.
fn affixes(values: &[String]) -> Option<Strip> {
    let common = |symbols: &dyn Fn(&str) -> Vec<char>| {
        let mut shared = symbols(values.first()?);
        for other in values.iter().map(|text| symbols(text)) {
            shared.truncate(shared.iter().zip(other).take_while(|(a, b)| **a == *b).count());
        }
        let mark = shared.iter().rposition(|symbol| !symbol.is_alphanumeric()).map_or(0, |place| place + 1);
        shared.truncate(mark + shared[mark..].iter().take_while(|symbol| symbol.is_alphabetic()).count());
        Some(shared)
    };
    let prefix: String = common(&|text| text.chars().take(LONGEST_CODE).collect())?.into_iter().collect();
    let suffix: String =
        common(&|text| text.chars().rev().take(LONGEST_CODE).collect())?.into_iter().rev().collect();
    (!values.iter().all_equal() && prefix.len() + suffix.len() > 0).then_some(Strip { prefix, suffix })
}
