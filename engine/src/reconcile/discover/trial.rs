//! Finds the leads that tell a row's partner from all other rows.
//!
//! The yardstick for chance is a table's own rows: a key is sound if a sampled row finds a row on the other
//! side far more often than that side's rows find each other.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::Search;
use super::clock::{Clocks, Timing};
use super::leads::{Filter, Lead};
use crate::Result;
use crate::convert::{Conversion, Simplify};
use crate::profile::Role;
use crate::propose::{FAR_BEYOND, LEAST_SHARED, LIFT, SHORT_NUMBER, SURPRISING, Trial, crowding};
use crate::reconcile::blocks::{RUN, combine};
use crate::reconcile::measure::key_hashes;
use crate::reconcile::rules::{Condition, Test};
use crate::reconcile::{both, oriented};
use crate::table::Row;
use crate::values::BaseType;

/// Leads that are tried alone, leads that are combined, and the most in one key.
const MOST_SINGLES: usize = 12;
const MOST_COMBINED: usize = 7;
const MOST_PARTS: usize = 4;
const MOST_TRIALS: usize = 48;
/// A key tells rows apart if fewer of one side's rows than this share it with another.
pub(super) const MOST_SHARED: f64 = 0.3;
/// Keys whose scores are this close are equally good, and the soundest of them is taken.
const TIE: f64 = 0.03;
/// A key that links fewer of a side's rows than this is more likely an accident.
const LEAST_LINKED: f64 = 0.03;
const LINKED_BY_AMOUNT: f64 = 0.5;
/// Combinations that leave more rows than this to each key are tried only if no other serves.
const FEW_ROWS: f64 = 50.0;

pub(super) struct Key {
    pub conditions: Vec<Condition>,
    /// Whether it is nothing but names and other words.
    pub is_prose: bool,
    /// There are none if a time is part of it.
    pub blocks: Option<Blocks>,
}

/// The rows of both sides that have the key of some sampled row.
pub(super) struct Blocks {
    /// For each side's sampled rows, the position of its block.
    pub of_sample: [Vec<Option<usize>>; 2],
    pub rows: Vec<[Vec<Row>; 2]>,
}

struct Attempt<'a> {
    leads: Vec<&'a Lead>,
    timing: Option<Timing>,
    /// The share of a side's rows that it links beyond chance.
    score: f64,
    /// How many rows share its leads' values with another, on the side where fewer do.
    shared: f64,
}

impl Blocks {
    /// The share of a side's sampled rows whose block has more than so many rows of a side.
    pub fn share(&self, sampled: usize, side: usize, more_than: usize) -> f64 {
        let all = &self.of_sample[sampled];
        all.iter().flatten().filter(|&&block| self.rows[block][side].len() > more_than).count() as f64
            / all.len() as f64
    }
}

impl Search<'_> {
    pub fn key(&self, leads: &[Lead]) -> Result<Option<Key>> {
        let is_unique = |lead: &Lead, side: usize| {
            self.column(lead, side).statistics.distinct * 10 >= self.column(lead, side).statistics.filled * 7
        };
        let singles = leads.iter().filter(|lead| is_unique(lead, 0) || is_unique(lead, 1));
        let mut attempts = Vec::new();
        for lead in singles.sorted_by_key(|lead| self.is_amount(lead)).take(MOST_SINGLES) {
            attempts.extend(self.attempt(vec![lead], leads, &Clocks::default())?);
        }
        let is_settled = |attempt: &Attempt| {
            attempt.score >= 0.7 && attempt.shared <= 0.01 && !self.is_amount(attempt.leads[0])
        };
        if !attempts.iter().any(is_settled) {
            let clocks = self.clocks()?;
            let (narrow, wide): (Vec<_>, Vec<_>) =
                self.combinations(leads).into_iter().partition(|parts| self.rows_per_key(parts) <= FEW_ROWS);
            for round in
                [narrow, wide.into_iter().filter(|_| !clocks.is_empty()).take(MOST_COMBINED + 1).collect()]
            {
                if attempts.iter().all(|attempt| attempt.score < 0.5 || attempt.leads.len() == 1) {
                    round.iter().flatten().try_for_each(|lead| self.prepare(lead))?;
                    let tried = round
                        .into_par_iter()
                        .take(MOST_TRIALS)
                        .map(|parts| self.attempt(parts, leads, &clocks));
                    attempts.extend(tried.collect::<Result<Vec<_>>>()?.into_iter().flatten());
                }
            }
            return self.best(attempts).map(|best| self.conditions(best, &clocks)).transpose();
        }
        self.best(attempts).map(|best| self.conditions(best, &Clocks::default())).transpose()
    }

    /// A key without amounts shows a wrong amount as a break, where one with them would show two unmatched rows.
    fn best<'a>(&self, attempts: Vec<Attempt<'a>>) -> Option<Attempt<'a>> {
        let top = attempts.iter().map(|attempt| attempt.score).fold(0.0, f64::max);
        attempts.into_iter().filter(|attempt| attempt.score >= top * (1.0 - TIE)).min_by_key(|attempt| {
            let (amounts, is_timed) =
                (attempt.leads.iter().filter(|lead| self.is_amount(lead)).count(), attempt.timing.is_some());
            let is_alone = attempt.leads.len() == 1 && attempt.shared <= 0.01 && !is_timed;
            let prose = attempt.leads.iter().filter(|lead| self.is_prose(lead)).count();
            (
                amounts,
                !is_alone,
                (attempt.shared * 200.0) as u32,
                !is_timed,
                attempt.leads.len(),
                prose,
                -(attempt.score * 1000.0) as i32,
            )
        })
    }

    fn is_amount(&self, lead: &Lead) -> bool {
        (0..2).any(|side| {
            self.column(lead, side).role == Role::Amount
                || crate::reconcile::Amount::rank(self.column(lead, side), self.settings).is_some()
        })
    }

    fn is_prose(&self, lead: &Lead) -> bool {
        (0..2).any(|side| self.column(lead, side).role == Role::FreeText)
    }

    /// Roughly, if the parts have nothing to do with each other.
    fn rows_per_key(&self, parts: &[&Lead]) -> f64 {
        let of = |side: usize| {
            parts.iter().map(|lead| self.column(lead, side).statistics.collision).product::<f64>()
                * self.sides[side].rows() as f64
        };
        of(0).min(of(1))
    }

    /// Sets of the most telling leads in which no column stands twice, the smallest first.
    fn combinations<'a>(&self, leads: &'a [Lead]) -> Vec<Vec<&'a Lead>> {
        let variety = |lead: &Lead| {
            (self.column(lead, 0).statistics.distinct.min(self.column(lead, 1).statistics.distinct) as f64)
                .ln()
        };
        let worth = |lead: &Lead| {
            let [ours, theirs] = [0, 1].map(|side| self.column(lead, side).statistics.distinct as f64);
            variety(lead).sqrt()
                * lead.share
                * (ours.min(theirs) / ours.max(theirs)).sqrt().sqrt()
                * if lead.is_named { 1.5 } else { 1.0 }
        };
        let useful = leads.iter().filter(|lead| {
            variety(lead) > 0.0 && (0..2).all(|side| self.column(lead, side).role != Role::Counter)
        });
        let useful = useful.sorted_by(|a, b| worth(b).total_cmp(&worth(a))).take(MOST_COMBINED).collect_vec();
        let is_apart = |parts: &Vec<&Lead>| {
            parts.iter().tuple_combinations().all(|(a, b)| {
                (0..2).all(|side| {
                    a.operands[side] != b.operands[side]
                        && (a.columns[side] != b.columns[side] || is_part(a, side) && is_part(b, side))
                })
            })
        };
        let sets =
            (0..=MOST_PARTS).flat_map(|size| useful.iter().copied().combinations(size)).filter(is_apart);
        let (narrow, wide): (Vec<_>, Vec<_>) = sets.partition(|parts| self.rows_per_key(parts) <= FEW_ROWS);
        narrow
            .into_iter()
            .chain(wide.into_iter().sorted_by(|a, b| self.rows_per_key(a).total_cmp(&self.rows_per_key(b))))
            .collect()
    }

    fn blocks(&self, parts: &[&Lead]) -> Blocks {
        let columns = [0, 1].map(|side| parts.iter().map(|lead| &lead.side(side).hashes).collect_vec());
        let key = |side: usize, row: usize| {
            let mut hashes = columns[side].iter().map(|hashes| hashes[row]);
            hashes.try_fold(0, |key, hash| (hash != 0).then(|| combine(key, hash)))
        };
        let mut places: HashMap<u64, usize> = HashMap::default();
        let of_sample = [0, 1].map(|side| {
            let mut place = |&row: &Row| {
                let next = places.len();
                Some(*places.entry(key(side, row as usize)?).or_insert(next))
            };
            self.samples[side].iter().map(&mut place).collect()
        });
        let mut rows = vec![[Vec::new(), Vec::new()]; places.len()];
        let filter = Filter::of(places.keys().copied());
        for (side, dataset) in self.sides.iter().enumerate() {
            let fewest =
                parts.iter().filter_map(|lead| lead.side(side).likely.as_ref()).min_by_key(|rows| rows.len());
            let count = fewest.map_or(dataset.rows(), Vec::len);
            let run = |start: usize| {
                let rows = (start..count.min(start + RUN))
                    .map(|place| fewest.map_or(place as Row, |rows| rows[place]));
                let mut keys = rows.map(|row| (0, row)).collect_vec();
                for hashes in &columns[side] {
                    keys.iter_mut().for_each(|(key, row)| *key = combine(*key, hashes[*row as usize]));
                }
                keys.retain(|&(key, _)| filter.could_have(key));
                keys.iter().filter_map(|(key, row)| Some((*places.get(key)? as u32, *row))).collect_vec()
            };
            let found: Vec<_> = (0..count).into_par_iter().step_by(RUN).map(run).collect();
            found.into_iter().flatten().for_each(|(place, row)| rows[place as usize][side].push(row));
        }
        Blocks { of_sample, rows }
    }

    /// The leads as a key by themselves, and with each clock.
    fn attempt<'a>(&self, parts: Vec<&'a Lead>, all: &[Lead], clocks: &Clocks) -> Result<Vec<Attempt<'a>>> {
        parts.iter().try_for_each(|lead| self.prepare(lead))?;
        let blocks = self.blocks(&parts);
        let own = [0, 1].map(|side| blocks.share(side, side, 1));
        let shared = own[0].min(own[1]);
        let timed = self.timings(&blocks, clocks).into_iter().filter(|timing| timing.score >= LEAST_LINKED);
        let mut attempts = timed
            .map(|timing| Attempt { leads: parts.clone(), score: timing.score, timing: Some(timing), shared })
            .collect_vec();
        // Where one side repeats the key, a key that both tell their rows apart by is the better.
        let score =
            |near: usize| (blocks.share(near, 1 - near, 0) - own[1 - near] / 2.0) * (1.0 - own[near] / 2.0);
        let near = (0..2)
            .filter(|&near| own[1 - near] <= MOST_SHARED)
            .max_by(|&a, &b| score(a).total_cmp(&score(b)));
        // Any two price lists have some prices in common.
        let least =
            if parts.iter().all(|lead| self.is_amount(lead)) { LINKED_BY_AMOUNT } else { LEAST_LINKED };
        if let Some(near) = near.filter(|&near| !parts.is_empty() && score(near) >= least)
            && self.is_borne_out(&parts, &blocks, near, all)?
        {
            attempts.push(Attempt { leads: parts, timing: None, score: score(near), shared });
        }
        Ok(attempts)
    }

    /// Two numberings or calendars meet whatever they number. So another column must agree on the rows that
    /// meet, or the values be too rare to meet by chance, or the names say that they are the same.
    fn is_borne_out(&self, parts: &[&Lead], blocks: &Blocks, near: usize, all: &[Lead]) -> Result<bool> {
        let (far, sampled) = (1 - near, self.samples[near].iter().zip(&blocks.of_sample[near]));
        let keys = sampled
            .filter_map(|(&row, block)| Some((row, (*block)?)))
            .unique_by(|(_, block)| *block)
            .collect_vec();
        let pairs = keys
            .iter()
            .filter_map(|&(row, block)| Some(oriented(near, row, *blocks.rows[block][far].first()?)))
            .collect_vec();
        let rows = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).collect_vec());
        let is_other = |lead: &&Lead| {
            (0..2).all(|side| {
                self.column(lead, side).role != Role::Counter
                    && parts.iter().all(|part| part.columns[side] != lead.columns[side])
            })
        };
        let mut is_contradicted = false;
        for lead in all.iter().filter(is_other).take(MOST_TRIALS) {
            let [ours, theirs] = both(|side| {
                crate::values::canonical_hashes(&lead.operands[side].cells(
                    self.sides[side],
                    Some(&rows[side]),
                    false,
                )?)
            })?;
            let copies_key = parts.iter().any(|part| {
                rows[0]
                    .iter()
                    .zip(&ours)
                    .filter(|&(&row, hash)| part.side(0).hashes[row as usize] == *hash)
                    .count()
                    * 2
                    > ours.len()
            });
            // Two diaries have the same day in their tenth row.
            let is_calendar =
                self.column(lead, 0).role == Role::Date && parts.iter().all(|part| self.is_common(part, far));
            let agreement = Trial::of_agreement(&ours, &theirs);
            if !copies_key && !is_calendar && agreement.lift() >= 0.5 && agreement.surprise() >= SURPRISING {
                return Ok(true);
            }
            is_contradicted |= lead.is_named && agreement.held * 2.0 < agreement.tried;
        }
        let mut by_chance = self.sides[far].rows() as f64;
        for lead in parts {
            let (column, seen) = (self.column(lead, far), &self.column(lead, far).statistics);
            let is_converted =
                !lead.operands[far].conversions.is_empty() || !lead.operands[near].conversions.is_empty();
            let crowded = if self.is_common(lead, far)
                || (is_converted && self.is_common(lead, near))
                || parts.len() > 1
            {
                1.0
            } else {
                crowding(column)?
            };
            by_chance *= if parts.len() > 1 {
                seen.collision.max(1.0 / seen.distinct as f64)
            } else {
                crowded / seen.filled as f64
            };
        }
        let overlap =
            Trial { held: pairs.len() as f64, tried: keys.len() as f64, by_chance: by_chance.min(1.0) };
        let are_codes = parts
            .iter()
            .all(|lead| self.column(lead, far).values.matches_as == BaseType::Text && !self.is_prose(lead));
        let is_rare = overlap.held >= LEAST_SHARED.min(overlap.tried)
            && overlap.surprise() >= SURPRISING
            && (overlap.lift() >= LIFT
                || (are_codes && overlap.held >= FAR_BEYOND * overlap.by_chance * overlap.tried));
        let is_named = parts.iter().all(|lead| lead.is_named)
            && parts.iter().any(|lead| self.column(lead, 0).role != Role::Date);
        Ok(is_rare || (is_named && !is_contradicted && overlap.held >= LIFT * overlap.tried))
    }

    /// Whether any other numbering or calendar would have its values too.
    fn is_common(&self, lead: &Lead, side: usize) -> bool {
        let column = self.column(lead, side);
        let is_short = |text: &String| {
            let digits = lead.operands[side].conversions.of_text(text).unwrap_or_default();
            digits.trim_start_matches('0').len() < SHORT_NUMBER
                && digits.bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_cut = matches!(&lead.operands[side].conversions.0[..], [only] if only.cuts());
        column.role == Role::Date
            || (is_cut
                && self.values(side, lead.columns[side], 32).is_ok_and(|values| values.iter().all(is_short)))
            || (column.values.matches_as == BaseType::Decimal
                && column.values.extent.scale == 0
                && column.statistics.lengths.1 < SHORT_NUMBER)
    }

    fn conditions(&self, best: Attempt, clocks: &Clocks) -> Result<Key> {
        let blocks = self.blocks(&best.leads);
        let met =
            blocks.rows.iter().filter_map(|rows| Some([*rows[0].first()?, *rows[1].first()?])).collect_vec();
        let rows = [0, 1].map(|side| met.iter().map(|pair| pair[side]).collect_vec());
        let equal = |lead: &&Lead| {
            let [ours, theirs] = both(|side| {
                key_hashes(&lead.operands[side].cells(self.sides[side], Some(&rows[side]), false)?)
            })?;
            let is_strict = ours.iter().zip(theirs.iter()).filter(|(a, b)| a == b).count() * 2 > met.len();
            let operands = lead
                .operands
                .clone()
                .map(|it| if is_strict { it } else { it.then(Conversion::Simplify(Simplify {})) });
            Ok(Condition::of(operands, Test::Equal))
        };
        let mut conditions = best.leads.iter().map(equal).collect::<Result<Vec<_>>>()?;
        conditions.extend(best.timing.as_ref().map(|timing| self.window(timing, &blocks, clocks)));
        let is_prose = best.timing.is_none() && best.leads.iter().any(|lead| self.is_prose(lead));
        Ok(Key { conditions, is_prose, blocks: best.timing.is_none().then_some(blocks) })
    }
}

fn is_part(lead: &Lead, side: usize) -> bool {
    matches!(lead.operands[side].conversions.0[..], [Conversion::Split(_) | Conversion::Substring(_)])
}
