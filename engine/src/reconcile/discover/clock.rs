//! Finds the times that two sides keep of one event: in what unit, in which zone, and how far apart.

use chrono_tz::{TZ_VARIANTS, Tz};
use itertools::Itertools;
use rayon::prelude::*;

use super::Search;
use super::trial::{Blocks, MOST_SHARED};
use crate::Result;
use crate::convert::{Chain, Conversion, Date, Epoch, Zone};
use crate::propose::{SURPRISING, Trial};
use crate::reconcile::measure::{ABSENT, Numbers, SECOND, instants};
use crate::reconcile::rules::{Condition, Operand, Test};
use crate::reconcile::{both, oriented};
use crate::table::Row;
use crate::values::{BaseType, DateOrder};

const MOST_CLOCKS: usize = 4;
const HOUR: i64 = 3_600 * SECOND;
/// Zones differ by whole quarters of an hour, and by up to this many.
const QUARTER: i64 = HOUR / 4;
const MOST_QUARTERS: i64 = 26 * 4;
/// Seconds of drift around a zone's offset that are tried, and seconds of delay around no offset at all.
const DRIFTS: [i64; 6] = [0, 2, 20, 120, 450, 1_800];
const DELAYS: [i64; 5] = [4 * 3_600, 86_400, 3 * 86_400, 7 * 86_400, 31 * 86_400];
/// The windows that a rule can get, in seconds.
const WINDOWS: [u32; 22] = [
    0, 1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 14_400, 43_200, 86_400, 172_800,
    259_200, 604_800, 1_209_600, 2_678_400,
];
/// Of zones that fit equally, one that people know is named.
const KNOWN_ZONES: [Tz; 24] = [
    Tz::Europe__London,
    Tz::Europe__Paris,
    Tz::America__New_York,
    Tz::America__Chicago,
    Tz::America__Denver,
    Tz::America__Los_Angeles,
    Tz::Europe__Athens,
    Tz::Europe__Moscow,
    Tz::Asia__Dubai,
    Tz::Asia__Kolkata,
    Tz::Asia__Singapore,
    Tz::Asia__Tokyo,
    Tz::Australia__Sydney,
    Tz::Pacific__Auckland,
    Tz::America__Sao_Paulo,
    Tz::Africa__Johannesburg,
    Tz::Africa__Lagos,
    Tz::Asia__Bangkok,
    Tz::Asia__Karachi,
    Tz::America__Mexico_City,
    Tz::America__Bogota,
    Tz::Australia__Brisbane,
    Tz::Australia__Adelaide,
    Tz::Pacific__Honolulu,
];

/// A way to read a column as times.
#[derive(Clone)]
pub(super) struct Clock {
    pub operand: Operand,
    /// Whether it has a time of day, and does not say in which zone.
    is_local: bool,
    pub has_time: bool,
}

/// Each side's clocks with the time of every row, and the pairs of them that cover the same period.
#[derive(Default)]
pub(super) struct Clocks {
    all: [Vec<(Clock, Option<Numbers>)>; 2],
    pairs: Vec<[usize; 2]>,
}

pub(super) struct Timing {
    clocks: [usize; 2],
    /// The side whose sample was used.
    near: usize,
    pub score: f64,
    /// The times of rows that seem to be pairs.
    seeds: Vec<[i64; 2]>,
}

impl Clocks {
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    fn time(&self, clocks: [usize; 2], side: usize, row: Row) -> Option<i64> {
        Some(self.all[side][clocks[side]].1.as_ref()?.get(row as usize))
            .filter(|&at| at != ABSENT)
            .map(|at| at as i64)
    }
}

/// The gap to the closest of some ordered times, but for the `skipped` closest.
fn gap(times: &[i64], at: i64, skipped: usize) -> Option<i64> {
    let (before, after) = times.split_at(times.partition_point(|&time| time < at));
    let closest_first = before.iter().rev().merge_by(after, |&earlier, &later| at - earlier <= later - at);
    closest_first.map(|time| time - at).nth(skipped)
}

/// For each shift of up to so many quarters, the least first: how many times then meet another within each drift.
fn drifts_by_shift<'a>(
    times: impl Iterator<Item = &'a (i64, &'a [i64])>,
    most: i64,
) -> Vec<(i64, [u32; DRIFTS.len()])> {
    let mut counts = (-most..=most).map(|quarters| (quarters * QUARTER, [0; DRIFTS.len()])).collect_vec();
    for &(at, others) in times {
        let mut place = 0;
        while let Some((shift, counts)) = counts.get_mut(place)
            && let Some(gap) = gap(others, at + *shift, 0).map(i64::abs)
        {
            counts
                .iter_mut()
                .zip(DRIFTS)
                .for_each(|(count, drift)| *count += u32::from(gap <= drift * SECOND));
            // No shift closes a gap by more than its own size.
            place += ((gap - DRIFTS[DRIFTS.len() - 1] * SECOND) / QUARTER).max(1) as usize;
        }
    }
    counts.sort_by_key(|(shift, _)| shift.abs());
    counts
}

fn share_within(gaps: &[Option<i64>], seconds: i64) -> f64 {
    gaps.iter().flatten().filter(|gap| gap.abs() <= seconds * SECOND).count() as f64
        / gaps.len().max(1) as f64
}

impl Search<'_> {
    /// Those with a time of day come first.
    pub fn clocks_of(&self, side: usize) -> Result<Vec<Clock>> {
        let (columns, mut clocks) = (&self.sides[side].columns, Vec::new());
        let is_time_of_day =
            |text: &String| crate::values::date::parse(&format!("2000-01-01 {text}")).is_some();
        let values: Vec<_> = self
            .columns(side)
            .map(|column| self.values(side, column, 32).map(|values| (column, values)))
            .try_collect()?;
        let hours = values
            .iter()
            .filter(|(_, values)| !values.is_empty() && values.iter().all(is_time_of_day))
            .map(|(column, _)| *column)
            .collect_vec();
        for (position, values) in &values {
            let (column, plain) = (&columns[*position], |chain| Operand::of(&columns[*position].id, chain));
            let has_time = values.iter().any(|text| text.contains(':'));
            let mut add = |operand, is_local, has_time| {
                clocks.push(Clock { operand, is_local: is_local && has_time, has_time })
            };
            let readings = match column.values.matches_as {
                BaseType::Decimal => {
                    if let Some(epoch) = Epoch::fitting(values) {
                        let has_time = !epoch.is_local() || column.values.extent.scale > 0;
                        add(plain(Conversion::Epoch(epoch.clone()).into()), epoch.is_local(), has_time);
                    }
                    continue;
                }
                _ if column.order_is_open() => [DateOrder::DayFirst, DateOrder::MonthFirst]
                    .map(|order| Conversion::Date(Date { order }).into())
                    .to_vec(),
                base if base.is_date() => vec![Chain::default()],
                _ => continue,
            };
            for chain in readings {
                if let Some(&hour) =
                    hours.iter().filter(|_| !has_time).min_by_key(|hour| hour.abs_diff(*position))
                {
                    let columns = vec![column.id.clone(), columns[hour].id.clone()];
                    add(
                        Operand { columns, separator: " ".to_owned(), conversions: chain.clone() },
                        true,
                        true,
                    );
                }
                add(plain(chain), !column.values.extent.utc, has_time);
            }
        }
        Ok(clocks.into_iter().sorted_by_key(|clock| !clock.has_time).take(MOST_CLOCKS).collect())
    }

    pub fn clocks(&self) -> Result<Clocks> {
        let found = both(|side| self.clocks_of(side))?;
        let period = |side: usize, clock: &Clock| {
            let times = instants(&clock.operand, self.sides[side], Some(&self.samples[side]))?.0;
            Ok(times.iter().filter(|&at| at != ABSENT).minmax().into_option())
        };
        let periods =
            both(|side| found[side].iter().map(|clock| period(side, clock)).collect::<Result<Vec<_>>>())?;
        let slack = i128::from(DELAYS[DELAYS.len() - 1] * SECOND);
        let overlap = |&[a, b]: &[usize; 2]| {
            periods[0][a].zip(periods[1][b]).is_some_and(|(a, b)| a.0 <= b.1 + slack && b.0 <= a.1 + slack)
        };
        let pairs = (0..found[0].len())
            .cartesian_product(0..found[1].len())
            .map(<[usize; 2]>::from)
            .filter(overlap)
            .collect_vec();
        let all = both(|side| {
            let timed =
                |(position, clock): (usize, &Clock)| match pairs.iter().any(|pair| pair[side] == position) {
                    true => Ok((clock.clone(), Some(instants(&clock.operand, self.sides[side], None)?.0))),
                    false => Ok((clock.clone(), None)),
                };
            found[side].iter().enumerate().map(timed).collect()
        })?;
        Ok(Clocks { all, pairs })
    }

    /// For each pair of clocks: whether the rows of a block lie close in time far more often than chance has it.
    pub fn timings(&self, blocks: &Blocks, clocks: &Clocks) -> Vec<Timing> {
        clocks.pairs.iter().filter_map(|&pair| self.timing(blocks, clocks, pair)).collect()
    }

    fn timing(&self, blocks: &Blocks, clocks: &Clocks, pair: [usize; 2]) -> Option<Timing> {
        let near = usize::from(self.sides[1].rows() < self.sides[0].rows());
        let times = ordered(blocks, 1 - near, |row| clocks.time(pair, 1 - near, row));
        let sampled = |side: usize| self.sampled(blocks, side, &times, |row| clocks.time(pair, side, row));
        let (ours, theirs) = (sampled(near), sampled(1 - near));
        let gaps = |shift: i64| {
            ours.iter().map(|own| own.and_then(|(at, times)| gap(times, at + shift, 0))).collect_vec()
        };
        let own = theirs.iter().map(|own| own.and_then(|(at, times)| gap(times, at, 1))).collect_vec();
        let is_zoned = (0..2).any(|side| clocks.all[side][pair[side]].0.is_local)
            && (0..2).all(|side| clocks.all[side][pair[side]].0.has_time);
        let by_shift = drifts_by_shift(ours.iter().flatten(), if is_zoned { MOST_QUARTERS } else { 0 });
        let drifts = DRIFTS.iter().enumerate().map(|(drift, &width)| {
            let shares = by_shift.iter().map(|(shift, counts)| (*shift, counts[drift])).collect_vec();
            let peak = shares.iter().rev().max_by_key(|share| share.1).map_or(0, |peak| peak.0);
            // Summer time gives a second peak, an hour from the first.
            let beside = shares
                .iter()
                .filter(|(shift, _)| shift.abs_diff(peak) == HOUR as u64)
                .max_by_key(|share| share.1);
            (width, [peak].into_iter().chain(beside.map(|beside| beside.0)).collect_vec())
        });
        let weigh = |(width, shifts): (i64, Vec<i64>)| {
            let at = |step: i64| {
                let all = shifts.iter().map(|&shift| {
                    gaps(shift + step)
                        .into_iter()
                        .map(move |gap| gap.filter(|gap| gap.abs() <= width * SECOND).map(|gap| gap + shift))
                        .collect_vec()
                });
                all.reduce(|first, second| first.into_iter().zip(second).map(|(a, b)| a.or(b)).collect())
                    .unwrap_or_default()
            };
            let (found, all) = (at(0), i64::MAX / SECOND);
            // A timetable meets itself at every step, and so also some days on.
            let away = (3 * width * SECOND).max(48 * HOUR) / (24 * HOUR) * (24 * HOUR);
            let by_chance = [-away, away]
                .map(|step| share_within(&at(step), all))
                .into_iter()
                .fold(share_within(&own, width), f64::max);
            let trial = Trial {
                held: share_within(&found, all) * found.len() as f64,
                tried: found.len() as f64,
                by_chance: by_chance.max(0.002),
            };
            let seeds = ours
                .iter()
                .zip(&found)
                .filter_map(|(own, gap)| Some(oriented(near, (*own)?.0, (*own)?.0 + (*gap)?)));
            let score = (trial.held / trial.tried - by_chance) * (1.0 - by_chance);
            (by_chance <= MOST_SHARED && trial.surprise() >= 2.0 * SURPRISING).then(|| Timing {
                clocks: pair,
                near,
                score,
                seeds: seeds.collect(),
            })
        };
        let tried = drifts
            .flat_map(|(width, shifts)| [(width, shifts[..1].to_vec()), (width, shifts)])
            .chain(DELAYS.map(|width| (width, vec![0])));
        tried
            .dedup()
            .filter_map(weigh)
            .reduce(|best, next| if next.score > best.score + 0.002 { next } else { best })
    }

    /// Each sampled row's time, with the other times that it could meet.
    fn sampled<'t, T>(
        &self,
        blocks: &Blocks,
        side: usize,
        times: &'t [Vec<i64>],
        time: impl Fn(Row) -> Option<T>,
    ) -> Vec<Option<(T, &'t [i64])>> {
        self.samples[side]
            .iter()
            .zip(&blocks.of_sample[side])
            .map(|(&row, block)| Some((time(row)?, &times[(*block)?][..])))
            .collect()
    }

    /// The zones that fit the seeds, and then the window that takes in the pairs with room to spare.
    pub fn window(&self, timing: &Timing, blocks: &Blocks, clocks: &Clocks) -> Condition {
        let (near, own) = (timing.near, [0, 1].map(|side| &clocks.all[side][timing.clocks[side]].0));
        let zones = zones(own, &timing.seeds);
        let readings = |side: usize, row: Row| {
            let at = clocks.time(timing.clocks, side, row)?;
            zones[side].map_or(Some([at; 2]), |zone| zone.readings(at))
        };
        let times = ordered(blocks, 1 - near, |row| readings(1 - near, row).into_iter().flatten().dedup());
        let [found, rivals] = [(near, 0), (1 - near, 1)].map(|(side, skipped)| {
            let closest = |(at, times): ([i64; 2], _)| {
                at.into_iter().filter_map(|at| gap(times, at, skipped)).min_by_key(|gap| gap.abs())
            };
            let sampled = self.sampled(blocks, side, &times, |row| readings(side, row));
            sampled.into_iter().map(|own| own.and_then(closest)).collect_vec()
        });
        let [linked, contested] =
            [&found, &rivals].map(|gaps| move |seconds: u32| share_within(gaps, seconds.into()));
        // Rows with no partner pair by chance as often as rows have a rival.
        let gain =
            |seconds: u32| (linked(seconds) - contested(seconds)) / (1.0 - contested(seconds)).max(0.01);
        let usable =
            WINDOWS.into_iter().filter(|&seconds| seconds == 0 || contested(seconds) <= 2.0 * MOST_SHARED);
        let most = usable.clone().map(gain).fold(0.0, f64::max);
        let least = usable.clone().find(|&seconds| gain(seconds) >= most - 0.004).unwrap_or(0);
        let roomy = usable.filter(|&seconds| {
            seconds <= least.saturating_mul(3) && contested(seconds) <= contested(least) + 0.002
        });
        condition(own, zones, roomy.max().unwrap_or(least))
    }

    /// For rows that are known to be pairs: the zones and the window, if the two clocks keep one time.
    pub fn same_time(clocks: [&Clock; 2], seeds: &[[i64; 2]]) -> Option<Condition> {
        let zones = zones(clocks, seeds);
        let gaps = |others: &mut dyn Iterator<Item = &[i64; 2]>| {
            let gap = |(own, other): (&[i64; 2], &[i64; 2])| {
                Some(in_zone(zones[0], own[0])?.abs_diff(in_zone(zones[1], other[1])?))
            };
            seeds.iter().zip(others).filter_map(gap).sorted().collect_vec()
        };
        let (paired, crossed) =
            (gaps(&mut seeds.iter()), gaps(&mut seeds.iter().cycle().skip(seeds.len() / 2)));
        let usual = *paired.get(paired.len() * 9 / 10)?;
        let seconds = WINDOWS.into_iter().find(|&seconds| u64::from(seconds) * SECOND as u64 >= 3 * usual)?;
        (usual <= HOUR as u64 && usual * 10 < crossed[crossed.len() / 2])
            .then(|| condition(clocks, zones, seconds))
    }
}

fn ordered<T: IntoIterator<Item = i64>>(
    blocks: &Blocks,
    side: usize,
    times: impl Fn(Row) -> T + Sync,
) -> Vec<Vec<i64>> {
    blocks
        .rows
        .par_iter()
        .map(|rows| rows[side].iter().flat_map(|&row| times(row)).sorted_unstable().collect())
        .collect()
}

fn in_zone(zone: Option<Zone>, at: i64) -> Option<i64> {
    zone.map_or(Some(at), |zone| Some(zone.readings(at)?[0]))
}

fn condition(clocks: [&Clock; 2], zones: [Option<Zone>; 2], seconds: u32) -> Condition {
    let operand = |side: usize| {
        zones[side].into_iter().map(Conversion::Zone).fold(clocks[side].operand.clone(), Operand::then)
    };
    Condition::of([0, 1].map(operand), Test::Window { seconds })
}

/// Those that bring the seeds closest. A zone must do clearly better than a simpler or better known choice.
fn zones(clocks: [&Clock; 2], seeds: &[[i64; 2]]) -> [Option<Zone>; 2] {
    const CLEARLY: i64 = 4 * 60 * SECOND;
    let is_local = clocks.map(|clock| clock.is_local && clocks.iter().all(|clock| clock.has_time));
    let one = |side: usize, zones: &[Tz]| {
        zones
            .iter()
            .filter(|_| is_local[side])
            .map(|&zone| oriented(side, Some(Zone(zone)), None))
            .collect_vec()
    };
    let two = KNOWN_ZONES
        .iter()
        .permutations(2)
        .filter(|_| is_local == [true; 2])
        .map(|zones| [zones[0], zones[1]].map(|&zone| Some(Zone(zone))));
    let choices = [
        vec![[None; 2]],
        one(1, &KNOWN_ZONES),
        one(0, &KNOWN_ZONES),
        two.collect(),
        one(1, &TZ_VARIANTS),
        one(0, &TZ_VARIANTS),
    ]
    .concat();
    // An hour's error in two seeds of a thousand is a wrong date for summer time, and no accident.
    let (as_good_as, mut least) = (|least: i64| least + least / 20 + HOUR / 2, i64::MAX / 2);
    let cost = |zones: &[Option<Zone>; 2]| {
        let gap = |seed: &[i64; 2]| {
            Some((in_zone(zones[0], seed[0])? - in_zone(zones[1], seed[1])?).abs().min(2 * HOUR))
        };
        // Most zones are out of the running after a few seeds.
        let add = |total: i64, seed| {
            Some(total + gap(seed).unwrap_or(2 * HOUR)).filter(|&it| it <= as_good_as(least))
        };
        let cost = seeds.iter().try_fold(0, add).unwrap_or(i64::MAX);
        least = least.min(cost);
        cost
    };
    let costs = choices.iter().map(cost).collect_vec();
    let is_as_good = |&(position, cost): &(usize, &i64)| {
        *cost <= as_good_as(least)
            || (position == 0 && *cost <= least + least / 4 && (*cost - least) < CLEARLY * seeds.len() as i64)
    };
    costs.iter().enumerate().find(is_as_good).map_or([None; 2], |(position, _)| choices[position])
}
