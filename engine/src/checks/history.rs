//! Judges a run's measures against their own past, allowing for growth and for the day of the week.
//!
//! Only medians are used, so one bad day in the past does not move what is expected.

use chrono::{DateTime, Datelike, Utc, Weekday};
use chrono_tz::Tz;
use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Anomaly, Measure};
use crate::wording::number;

/// The earlier runs that are worth reading.
pub const MOST_RUNS: usize = 400;
const FEWEST_RUNS: usize = 8;
/// The earlier runs on its weekday from which a figure is expected. With fewer than the least, any day's will do.
const PEERS: std::ops::RangeInclusive<usize> = 3..=6;
/// The recent figures on which the usual error is measured.
const TRIED: usize = 56;
/// An anomaly is this many usual errors from what was expected. A hundred tables a day give few false alarms.
const ERRORS: f64 = 5.0;
/// And it is at least this share off: of a figure, or of what a running total gains.
const LEAST_SHARE: [f64; 2] = [0.05, 0.25];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Past {
    pub at: DateTime<Utc>,
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy)]
struct Point {
    day: f64,
    weekday: Weekday,
    value: f64,
}

/// `past` is oldest first. The days of the week are those of `zone`.
pub fn anomalies(past: &[Past], now: &Past, zone: Tz) -> Vec<Anomaly> {
    let point = |at: DateTime<Utc>, value| Point {
        day: at.timestamp_millis() as f64 / 86_400_000.0,
        weekday: at.with_timezone(&zone).weekday(),
        value,
    };
    let mut series: HashMap<(&str, &str), Vec<[Point; 2]>> = HashMap::default();
    for (run, measure) in past.iter().flat_map(|run| run.measures.iter().map(move |measure| (run, measure))) {
        series
            .entry((&measure.item, &measure.metric))
            .or_default()
            .push(measure.values.map(|value| point(run.at, value)));
    }
    let judge = |measure: &Measure| {
        let earlier = series.get(&(measure.item.as_str(), measure.metric.as_str()))?;
        let expected = [0, 1].map(|side| {
            unexpected(
                &earlier.iter().map(|both| both[side]).collect_vec(),
                point(now.at, measure.values[side]),
            )
        });
        let (side, whose) = match expected {
            [Some(_), Some(_)] if measure.values[0] == measure.values[1] => (0, "on both sides"),
            [Some(_), _] => (0, "in the source"),
            _ => (1, "in the target"),
        };
        let Measure { item, metric, values } = measure.clone();
        let (value, expected) = (figure(values[side]), expected[side]?);
        let message = format!(
            "`{metric}` of `{item}` is {value} {whose}, where its past suggests about {}.",
            figure(expected)
        );
        Some(Anomaly { item, metric, expected, message })
    };
    now.measures.iter().filter_map(judge).collect()
}

fn figure(value: f64) -> String {
    match value.abs() {
        size if size >= 100.0 || size.fract() == 0.0 => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, number(size.round() as u64))
        }
        _ => format!("{value:.2}"),
    }
}

/// What was expected, if `now` is too far from that.
fn unexpected(past: &[Point], now: Point) -> Option<f64> {
    let last = *past.last().filter(|_| past.len() >= FEWEST_RUNS)?;
    let rate =
        |(a, b): (&Point, &Point)| Point { value: (b.value - a.value) / (b.day - a.day).max(1e-8), ..*b };
    let rates = past.iter().tuple_windows().map(rate).collect_vec();
    let share = |holds: fn(f64) -> bool| {
        rates.iter().filter(|it| holds(it.value)).count() as f64 / rates.len() as f64
    };
    // A table that only grows hardly changes on the day when nothing is loaded. What it gains does.
    let is_total = share(|rate| rate < 0.0) <= 0.05 && share(|rate| rate > 0.0) >= 0.5;
    let (expected, room) = if is_total {
        let ((rate, room), days) = (forecast(&rates, now)?, now.day - last.day);
        // Loads come in lumps, so a run out of turn can see none of a step, or all of it.
        let usual = median(past.iter().tuple_windows().map(|(a, b)| b.day - a.day))?;
        let lump = if days < usual / 2.0 { rate.abs() * usual } else { 0.0 };
        (last.value + rate * days, room.max(LEAST_SHARE[1] * rate.abs()) * days.max(usual) + lump)
    } else {
        forecast(past, now).map(|(expected, room)| (expected, room.max(LEAST_SHARE[0] * expected.abs())))?
    };
    let are_counts = past.iter().all(|point| point.value.fract() == 0.0);
    ((now.value - expected).abs() > room.max(if are_counts { 1.0 } else { 0.0 })).then_some(expected)
}

/// The value to expect, and how far from it is still usual.
fn forecast(past: &[Point], now: Point) -> Option<(f64, f64)> {
    let peers =
        |at: Point| past.iter().filter(move |it| it.weekday == at.weekday && (it.day - at.day).abs() > 1.0);
    let is_weekly =
        peers(now).map(|it| ((now.day - it.day) / 7.0).round() as i64).dedup().count() >= *PEERS.start();
    let recent = &past[past.len().saturating_sub(TRIED)..];
    let growths =
        recent.iter().tuple_combinations().filter(|(a, b)| a.weekday == b.weekday && b.day - a.day > 1.0);
    let growths = growths
        .filter(|(a, b)| a.value * b.value > 0.0)
        .map(|(a, b)| (b.value / a.value).ln() / (b.day - a.day));
    let growth = median(growths).unwrap_or(0.0);
    let expect = |at: Point| {
        let all = if is_weekly {
            peers(at).collect_vec()
        } else {
            recent.iter().filter(|it| it.day != at.day).collect_vec()
        };
        let gap = |it: &Point| (it.day - at.day).abs();
        let closest = all.into_iter().k_smallest_by(*PEERS.end(), |a, b| gap(a).total_cmp(&gap(b)));
        median(closest.map(|it| it.value * (growth * (at.day - it.day)).exp()))
    };
    let (expected, tried) =
        (expect(now)?, recent.iter().filter_map(|&it| Some((it.value, expect(it)?))).collect_vec());
    // Errors grow with the figure, so a quiet Sunday is held to a narrower range than a Monday.
    let is_relative = is_weekly && expected > 0.0 && tried.iter().all(|(value, _)| *value >= 0.0);
    let errors = tried
        .iter()
        .filter(|(_, expected)| !is_relative || *expected > 0.0)
        .map(|(value, own)| (value - own).abs() * if is_relative { expected / own } else { 1.0 });
    let errors = errors.sorted_by(f64::total_cmp).collect_vec();
    let at = |share: f64| errors.get((errors.len().saturating_sub(1) as f64 * share) as usize).copied();
    let usual = (1.48 * at(0.5)?).max(0.61 * at(0.9)?);
    // Until the week's pattern is known, whatever has happened before can be part of it.
    Some((expected, (ERRORS * usual).max(if is_weekly { 0.0 } else { 1.5 * at(1.0)? })))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values = values.sorted_by(f64::total_cmp).collect_vec();
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// From a Monday, with quiet weekends, 1% of growth a day and some noise.
    fn daily(seed: u64) -> Vec<f64> {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let level = |day: i32| if day % 7 >= 5 { 900.0 } else { 10_000.0 } * 1.01f64.powi(day);
        (0..70).map(|day| (level(day) * rng.random_range(0.96..1.04)).round()).collect()
    }

    fn flagged(values: &[f64]) -> Vec<usize> {
        let run = |(day, &value): (usize, &f64)| Past {
            at: "2025-03-03T06:00:00Z".parse::<DateTime<Utc>>().unwrap() + chrono::Days::new(day as u64),
            measures: vec![Measure { item: "trades".into(), metric: "rows".into(), values: [value; 2] }],
        };
        let runs = values.iter().enumerate().map(run).collect_vec();
        (0..runs.len()).filter(|&day| !anomalies(&runs[..day], &runs[day], Tz::UTC).is_empty()).collect()
    }

    #[test]
    fn growth_and_weekends_are_no_anomaly_but_a_half_day_and_a_busy_sunday_are() {
        for seed in 0..10 {
            let mut values = daily(seed);
            assert_eq!(flagged(&values), [0; 0], "seed {seed}");
            values[44] /= 2.0;
            values[62] = values[60];
            assert_eq!(flagged(&values), [44, 62], "seed {seed}");
        }
    }

    #[test]
    fn a_table_that_only_grows_is_flagged_on_the_day_that_it_stands_still() {
        for seed in 0..10 {
            let mut gains = daily(seed);
            gains[51] = 0.0;
            let totals = (1..=gains.len()).map(|days| 5e7 + gains[..days].iter().sum::<f64>()).collect_vec();
            assert_eq!(flagged(&totals), [51], "seed {seed}");
        }
    }

    #[test]
    fn a_constant_may_drift_but_not_vanish() {
        assert_eq!(flagged(&[[250.0; 12].as_slice(), &[251.0, 0.0]].concat()), [13]);
    }
}
