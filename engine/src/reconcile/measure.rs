//! A condition, worked out for some rows of each side so that trying a pair costs next to nothing.

use foldhash::HashMap;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::rules::{Condition, Operand, Test};
use super::{Sides, both};
use crate::convert::{Almanac, Chain, Conversion};
use crate::profile::Dataset;
use crate::table::{Column, Mapped, Row};
use crate::values::number::Plain;
use crate::values::{KeyForm, Tolerance, canonical, canonical_hash, date};
use crate::{Error, Result};

/// Stands for a cell that is empty, or no number or time.
pub(super) const ABSENT: i128 = i128::MIN;
/// Amounts have up to 38 digits, which leaves room for 20 before the point.
const MOST_PLACES: usize = 18;
/// Edit distance grows with the square of the length, so longer text is compared by its start.
const COMPARED_CHARS: usize = 200;
pub(super) const SECOND: i64 = 1_000_000;

pub(super) enum Measure {
    /// An empty cell has 0.
    Equal([Mapped<u64>; 2]),
    Near(Near),
    Similar([Vec<String>; 2], f64),
}

/// Numbers in units of one decimal place, or times in microseconds.
pub(super) struct Near {
    pub values: [Numbers; 2],
    /// The other reading of each time in the hour that repeats.
    pub later: [HashMap<Row, i128>; 2],
    limit: Limit,
}

/// One for each row, in half the room where they all fit that. The least of either width is `ABSENT`.
pub(super) enum Numbers {
    Narrow(Mapped<i64>),
    Wide(Mapped<i128>),
}

impl Numbers {
    #[inline(always)]
    pub fn get(&self, row: usize) -> i128 {
        match self {
            Self::Narrow(numbers) if numbers[row] == i64::MIN => ABSENT,
            Self::Narrow(numbers) => numbers[row].into(),
            Self::Wide(numbers) => numbers[row],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = i128> {
        let rows = match self {
            Self::Narrow(numbers) => numbers.rows(),
            Self::Wide(numbers) => numbers.rows(),
        };
        (0..rows).map(|row| self.get(row))
    }
}

enum Limit {
    Window(i128),
    Tolerance(Tolerance, usize),
}

/// What equal means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// As written, but numbers and dates by value.
    Key,
    Canonical,
}

impl Measure {
    /// With `rows`, its pairs are of positions among those.
    pub fn new(condition: &Condition, sides: Sides, rows: [Option<&[Row]>; 2], form: Form) -> Result<Self> {
        let measure = Self::unchecked(condition, sides, rows, form)?;
        let Self::Near(near) = &measure else { return Ok(measure) };
        for side in
            (0..2).filter(|&side| rows[side].is_none() && near.values[side].iter().all(|it| it == ABSENT))
        {
            let operand = condition.operands()[side];
            if operand.positions(sides[side])?.iter().any(|&it| sides[side].columns[it].statistics.filled > 0)
            {
                let wanted = if matches!(condition.test, Test::Window { .. }) { "time" } else { "number" };
                return Err(Error::Rules(format!(
                    "no cell of {} in {} is a {wanted}. Give it a conversion that makes one, or choose another test",
                    operand.name(),
                    sides[side].label()
                )));
            }
        }
        Ok(measure)
    }

    fn unchecked(condition: &Condition, sides: Sides, rows: [Option<&[Row]>; 2], form: Form) -> Result<Self> {
        let operands = condition.operands();
        let cells = |side: usize, as_values| operands[side].cells(sides[side], rows[side], as_values);
        let numbers = |tolerance: Option<&Tolerance>| {
            let columns = both(|side| cells(side, true))?;
            let scale = places(&columns[0])?.max(places(&columns[1])?);
            let (values, later) = (both(|side| units(&columns[side], scale))?, Default::default());
            let limit =
                tolerance.map_or(Limit::Window(0), |tolerance| Limit::Tolerance(tolerance.clone(), scale));
            Ok::<_, Error>(Self::Near(Near { values, later, limit }))
        };
        match &condition.test {
            Test::Equal if form == Form::Key => {
                Ok(Self::Equal(both(|side| key_hashes(&cells(side, false)?))?))
            }
            Test::Equal => Ok(Self::Equal(both(|side| cells(side, true)?.map_values(canonical_hash))?)),
            Test::Within { tolerance } => numbers(Some(tolerance)),
            Test::Sum { tolerance } => numbers(tolerance.as_ref()),
            Test::Window { seconds } => {
                let [(left, ours), (right, theirs)] =
                    both(|side| instants(operands[side], sides[side], rows[side]))?;
                let limit = Limit::Window(i128::from(*seconds) * i128::from(SECOND));
                Ok(Self::Near(Near { values: [left, right], later: [ours, theirs], limit }))
            }
            Test::Similar { least } => {
                let start =
                    |text: &str| canonical(text, &mut String::new()).chars().take(COMPARED_CHARS).collect();
                Ok(Self::Similar(both(|side| cells(side, false)?.map_rows(start))?, *least))
            }
        }
    }

    #[inline]
    pub fn has(&self, side: usize, row: Row) -> bool {
        match self {
            Self::Equal(hashes) => hashes[side][row as usize] != 0,
            Self::Near(near) => near.values[side].get(row as usize) != ABSENT,
            Self::Similar(texts, _) => !texts[side][row as usize].is_empty(),
        }
    }

    /// How much of what the test allows a pair uses up, from 0 to 1. There is none if it fails, as empty cells do.
    #[inline]
    pub fn distance(&self, [left, right]: [Row; 2]) -> Option<f64> {
        let (ours, theirs) = (left as usize, right as usize);
        match self {
            Self::Equal(hashes) => {
                (hashes[0][ours] == hashes[1][theirs] && hashes[0][ours] != 0).then_some(0.0)
            }
            Self::Near(near) => near.closest([left, right]).and_then(|[a, b]| near.distance(a, b)),
            Self::Similar(texts, least) => {
                let (a, b) = (&texts[0][ours], &texts[1][theirs]);
                let likeness = strsim::normalized_damerau_levenshtein(a, b);
                (!a.is_empty() && !b.is_empty() && likeness >= *least).then_some(1.0 - likeness)
            }
        }
    }
}

impl Near {
    /// The two values of a pair. Of the readings of a time, those that are closest.
    #[inline]
    pub fn closest(&self, rows: [Row; 2]) -> Option<[i128; 2]> {
        let first = [0, 1].map(|side| self.values[side].get(rows[side] as usize));
        if first.contains(&ABSENT) {
            return None;
        }
        match [0, 1].map(|side| self.later[side].get(&rows[side]).copied()) {
            [None, None] => Some(first),
            [a, b] => [first[0]]
                .into_iter()
                .chain(a)
                .cartesian_product([first[1]].into_iter().chain(b))
                .map(<[i128; 2]>::from)
                .min_by_key(|[a, b]| a.abs_diff(*b)),
        }
    }

    #[inline]
    pub fn distance(&self, a: i128, b: i128) -> Option<f64> {
        let gap = a.abs_diff(b);
        let is_allowed = match &self.limit {
            Limit::Window(most) => gap <= most.unsigned_abs(),
            Limit::Tolerance(tolerance, scale) => gap == 0 || tolerance.allows_units(a, b, *scale),
        };
        is_allowed.then(|| if gap == 0 { 0.0 } else { gap as f64 / self.reach(a.abs().max(b.abs())) as f64 })
    }

    /// No value further than this from `value` passes.
    pub fn reach(&self, value: i128) -> i128 {
        match &self.limit {
            Limit::Window(most) => *most,
            Limit::Tolerance(tolerance, scale) => tolerance.reach(value, *scale),
        }
    }
}

/// A cell as keys are compared: as written, but numbers and times by value.
#[inline]
pub(super) fn as_key<'a>(text: &'a str, out: &'a mut String) -> &'a str {
    KeyForm::Zeros
        .of(text.strip_suffix('Z').filter(|time| date::instant(time).is_some()).unwrap_or(text), out)
}

pub(super) fn key_hashes(column: &Column) -> Result<Mapped<u64>> {
    column.map_values(|text, scratch| match as_key(text, scratch) {
        "" => 0,
        key => xxh3_64(key.as_bytes()).max(1),
    })
}

/// The most decimal places that any of its numbers needs.
pub(super) fn places(column: &Column) -> Result<usize> {
    let widen = |most: &mut usize, text: &str, _| {
        *most = Plain::of(text).map_or(0, |it| it.reduced().fraction.len()).max(*most)
    };
    Ok(column.fold_values(|| 0, widen)?.into_iter().max().unwrap_or(0).min(MOST_PLACES))
}

/// A number with more digits than fit is an error, since it would otherwise count as none.
pub(super) fn units(column: &Column, scale: usize) -> Result<Numbers> {
    const TOO_LONG: i128 = ABSENT + 1;
    let read = |text: &str| Plain::of(text).map(|it| it.reduced().units(scale).unwrap_or(TOO_LONG));
    let narrowed = |units: i128| i64::try_from(units).ok().filter(|&it| it != i64::MIN).unwrap_or(i64::MAX);
    let narrow = column.map_values(|text, _| read(text).map_or(i64::MIN, narrowed))?;
    if !narrow.any(|units| units == i64::MAX) {
        return Ok(Numbers::Narrow(narrow));
    }
    match column.map_values(|text, _| read(text).unwrap_or(ABSENT))? {
        all if all.any(|units| units == TOO_LONG) => Err(Error::Limit {
            what: "a number to compare or add up".into(),
            limit: format!("38 digits, and {MOST_PLACES} after the point"),
        }),
        all => Ok(Numbers::Wide(all)),
    }
}

/// Each row's time, and the later reading of those that have two. The conversions that end in a time are
/// not spelled out, since text would lose the second reading.
pub(super) fn instants(
    operand: &Operand,
    dataset: &Dataset,
    rows: Option<&[Row]>,
) -> Result<(Numbers, HashMap<Row, i128>)> {
    let mut steps = operand.conversions.0.clone();
    let almanac = match steps.pop_if(|step| matches!(step, Conversion::Zone(_))) {
        Some(Conversion::Zone(zone)) => Some(Almanac::new(zone)),
        _ => None,
    };
    let epoch = steps.pop_if(|step| matches!(step, Conversion::Epoch(_)));
    let cells = Operand { conversions: Chain(steps), ..operand.clone() }.cells(dataset, rows, true)?;
    let read = |text: &str| {
        let (at, is_local) = match &epoch {
            Some(Conversion::Epoch(epoch)) => (epoch.instant(text)?, epoch.is_local()),
            _ => date::instant(text)?,
        };
        almanac.as_ref().filter(|_| is_local).map_or(Some([at; 2]), |almanac| almanac.readings(at))
    };
    // For now, the lowest bit marks a time with two readings.
    let marked = |[at, later]: [i64; 2]| Some(at.checked_mul(2)? | i64::from(at != later));
    let mut times = cells.map_values(|text, _| read(text).and_then(marked).unwrap_or(i64::MIN))?;
    let twice = (0..).zip(times.iter()).filter(|(_, at)| at & 1 == 1).map(|(row, _)| row).collect_vec();
    let later = twice.iter().zip(cells.take(&twice)?.map_rows(read)?);
    times.change(|at| if at == i64::MIN { at } else { at >> 1 });
    Ok((Numbers::Narrow(times), later.filter_map(|(&row, both)| Some((row, both?[1].into()))).collect()))
}
