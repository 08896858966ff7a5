//! Learns from rows that already pair which other columns should agree, and through what table of values.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::Search;
use crate::Result;
use crate::convert::{Chain, Conversion, Lookup, Unpack};
use crate::profile::Role;
use crate::propose::{SURPRISING, Trial, compatible};
use crate::reconcile::measure::{ABSENT, instants};
use crate::reconcile::rules::{Amount, Amounts, Condition, Operand, Rules, Test};
use crate::reconcile::{Pair, both, oriented};
use crate::table::Row;
use crate::values::{canonical, canonical_hash, canonical_hashes};

/// Pairs on which columns are compared, and those from which a table of values is learnt.
const COMPARED: usize = 400;
const TABULATED: usize = 50_000;
/// Under other names, agreement must go this share of the way from chance to always.
const LIFT: f64 = 0.6;
/// A table has up to this many values, each seen so often on average, and explains this share of the pairs.
const MOST_VALUES: u64 = 5_000;
const LEAST_SEEN: usize = 4;
const EXPLAINED: f64 = 0.97;
const MOST_FIELDS: usize = 300;

/// Evenly spread over the pairs, whatever their order.
fn some(pairs: &[Pair], most: usize) -> [Vec<Row>; 2] {
    let bound = (u32::MAX as usize / pairs.len().max(1)).saturating_mul(most);
    let is_picked =
        |pair: &&Pair| pairs.len() <= most || (pair.rows[0].wrapping_mul(0x9E37_79B9) as usize) < bound;
    let picked = pairs.iter().filter(is_picked).map(|pair| pair.rows).sorted().collect_vec();
    [0, 1].map(|side| picked.iter().map(|rows| rows[side]).collect())
}

impl Search<'_> {
    pub fn add_fields(&self, rules: &mut Rules, pairs: &[Pair]) -> Result<()> {
        if pairs.is_empty() {
            return Ok(());
        }
        let rows = some(pairs, COMPARED);
        self.add_times(rules, &rows)?;
        self.add_equals(rules, &rows)?;
        self.add_lookups(rules, pairs, &rows)?;
        rules.fields.truncate(MOST_FIELDS);
        let compared = rules.fields.iter().chain(rules.passes.iter().flat_map(|pass| &pass.conditions));
        let ranked = compared.filter_map(|condition| {
            let columns = [0, 1].map(|side| self.sides[side].find(&condition.operands()[side].columns[0]));
            let columns = [columns[0]?, columns[1]?];
            let ranks =
                [0, 1].map(|side| Amount::rank(&self.sides[side].columns[columns[side]], self.settings));
            Some((
                !condition.is_sum(),
                ranks.into_iter().flatten().min().filter(|_| !condition.has_lookup())?,
                columns,
            ))
        });
        let [left, right] = match ranked.min() {
            Some((.., columns)) => [0, 1].map(|side| Some(Amount::of(self.sides[side], columns[side]))),
            None => self.sides.map(|side| Amount::guess(side, self.settings)),
        };
        rules.amounts = Some(Amounts { left, right }).filter(|amounts| *amounts != Amounts::default());
        Ok(())
    }

    /// The columns that no rule names yet. A row's number is nothing to compare.
    fn unused(&self, rules: &Rules, side: usize) -> Vec<usize> {
        let all = rules.passes.iter().flat_map(|pass| &pass.conditions).chain(&rules.fields);
        let used: HashSet<&String> = all.flat_map(|condition| &condition.operands()[side].columns).collect();
        let is_unused = |&column: &usize| {
            !used.contains(&self.sides[side].columns[column].id)
                && self.sides[side].columns[column].role != Role::Counter
        };
        self.columns(side).filter(is_unused).collect()
    }

    fn add_times(&self, rules: &mut Rules, rows: &[Vec<Row>; 2]) -> Result<()> {
        let clocks = both(|side| self.clocks_of(side))?;
        for (ours, theirs) in
            clocks[0].iter().cartesian_product(&clocks[1]).filter(|(a, b)| a.has_time && b.has_time)
        {
            let own = [ours, theirs];
            let is_unused = |side: usize| {
                self.unused(rules, side)
                    .iter()
                    .any(|&column| self.sides[side].columns[column].id == own[side].operand.columns[0])
            };
            if is_unused(0) && is_unused(1) {
                let [left, right] =
                    both(|side| Ok(instants(&own[side].operand, self.sides[side], Some(&rows[side]))?.0))?;
                let seeds = left
                    .iter()
                    .zip(right.iter())
                    .filter(|&(a, b)| a != ABSENT && b != ABSENT)
                    .map(|(a, b)| [a as i64, b as i64]);
                rules.fields.extend(Self::same_time(own, &seeds.collect_vec()));
            }
        }
        Ok(())
    }

    fn add_equals(&self, rules: &mut Rules, rows: &[Vec<Row>; 2]) -> Result<()> {
        // Each unused column under each chain, the first of which is no conversion.
        let views = both(|side| {
            let of = |column: usize| -> Result<_> {
                let values = &self.sides[side].columns[column].values;
                let (cells, plain) = (
                    values.keyed().take(&rows[side])?.to_strings()?,
                    canonical_hashes(&values.matched.take(&rows[side])?)?,
                );
                let some =
                    cells.iter().filter(|text| !text.is_empty()).unique().take(64).cloned().collect_vec();
                let converted = self.chains(side, &some).into_iter().skip(1).map(|chain| {
                    let hash = |text: &String| {
                        chain.of_text(text).map_or(0, |text| canonical_hash(&text, &mut String::new()))
                    };
                    let hashes = cells.iter().map(hash).collect_vec();
                    (chain, hashes)
                });
                Ok((column, [(Chain::default(), plain)].into_iter().chain(converted).collect_vec()))
            };
            self.unused(rules, side).into_par_iter().map(of).collect::<Result<Vec<_>>>()
        })?;
        /// A column, and its hashes under each conversion.
        type Ways = (usize, Vec<(Chain, Vec<u64>)>);
        let best = |(ours, theirs): (&Ways, &Ways)| {
            let (columns, both) = ([ours.0, theirs.0], [&ours.1, &theirs.1]);
            let ways = (0..both[1].len()).map(|way| [0, way]).chain((1..both[0].len()).map(|way| [way, 0]));
            let held = |way: [usize; 2]| {
                both[0][way[0]].1.iter().zip(&both[1][way[1]].1).filter(|(a, b)| a == b && **a != 0).count()
            };
            // A conversion must make a tenth more of the pairs agree.
            let way = ways
                .rev()
                .max_by_key(|&way| held(way) + if way == [0, 0] { rows[0].len() / 10 + 1 } else { 0 })?;
            let [left, right] = [0, 1].map(|side| &self.sides[side].columns[columns[side]]);
            let is_named =
                self.is_named(columns) && (compatible(&left.values, &right.values) || way != [0, 0]);
            let trial = (is_named || held(way) > 1)
                .then(|| Trial::of_agreement(&both[0][way[0]].1, &both[1][way[1]].1))?;
            let is_sound = trial.lift() >= LIFT
                && (trial.surprise() >= SURPRISING
                    || trial.held == rows[0].len() as f64 && trial.held >= 3.0);
            // Each system numbers its own rows, so two ids that never agree are not one field.
            let is_own = trial.held * 2.0 < trial.tried
                && left.role != Role::Amount
                && Amount::rank(left, self.settings).is_none();
            let operands =
                [0, 1].map(|side| Operand::of(&[left, right][side].id, both[side][way[side]].0.clone()));
            (is_sound || (is_named && !is_own)).then(|| {
                (trial.held + if is_named { rows[0].len() as f64 / 2.0 } else { 0.0 }, columns, operands)
            })
        };
        let all = views[0].iter().cartesian_product(&views[1]).collect_vec();
        let found: Vec<_> = all.into_par_iter().filter_map(best).collect();
        let mut taken: Vec<([usize; 2], Condition)> = Vec::new();
        for (_, columns, operands) in found.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)) {
            if taken.iter().all(|(known, _)| known[0] != columns[0] && known[1] != columns[1]) {
                taken.push((columns, Condition::of(operands, Test::Equal)));
            }
        }
        rules.fields.extend(taken.into_iter().sorted_by_key(|(columns, _)| *columns).map(|(_, field)| field));
        Ok(())
    }

    /// Two columns of codes whose values go together one for one.
    fn add_lookups(&self, rules: &mut Rules, pairs: &[Pair], rows: &[Vec<Row>; 2]) -> Result<()> {
        let many = some(pairs, TABULATED);
        let coded = both(|side| {
            let is_coded = |&column: &usize| {
                let own = &self.sides[side].columns[column];
                (2..=MOST_VALUES.min((many[side].len() / LEAST_SEEN) as u64))
                    .contains(&own.statistics.distinct)
                    && !matches!(own.role, Role::Amount | Role::Date)
            };
            let hashes = |column: usize| {
                Ok((
                    column,
                    canonical_hashes(&self.sides[side].columns[column].values.shown.take(&rows[side])?)?,
                ))
            };
            self.unused(rules, side).into_iter().filter(is_coded).map(hashes).collect::<Result<Vec<_>>>()
        })?;
        let mut used = Vec::new();
        for ((ours, left), (theirs, right)) in coded[0].iter().cartesian_product(&coded[1]) {
            let sizes = [
                self.sides[0].columns[*ours].statistics.distinct,
                self.sides[1].columns[*theirs].statistics.distinct,
            ];
            let is_open = sizes[0].max(sizes[1]) <= 2 * sizes[0].min(sizes[1])
                && !used.iter().any(|known: &[usize; 2]| known[0] == *ours || known[1] == *theirs);
            if is_open
                && one_for_one(left, right).is_some()
                && let Some(field) = self.lookup([*ours, *theirs], &many)?
            {
                used.push([*ours, *theirs]);
                rules.fields.push(field);
            }
        }
        Ok(())
    }

    /// The table converts the side that is packed, or else the right one.
    fn lookup(&self, columns: [usize; 2], rows: &[Vec<Row>; 2]) -> Result<Option<Condition>> {
        let own = [0, 1].map(|side| &self.sides[side].columns[columns[side]]);
        let unpacking = |side: usize| -> Result<Option<Chain>> {
            let values = self.values(side, columns[side], 64)?;
            let chains = [false, true].map(|reversed| Chain::from(Conversion::Unpack(Unpack { reversed })));
            let is_word =
                |text: String| text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let mut fitting = chains
                .into_iter()
                .filter(|chain| values.iter().all(|text| chain.of_text(text).is_some_and(is_word)))
                .peekable();
            // Bytes can be read either way round. Codes start like the names that they stand for.
            let others = self.values(1 - side, columns[1 - side], 64)?;
            let initials = |chain: &Chain| {
                values
                    .iter()
                    .filter_map(|text| chain.of_text(text))
                    .filter(|code| {
                        others.iter().any(|name| {
                            name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(&code[..2]))
                        })
                    })
                    .count()
            };
            Ok(fitting.peek().is_some().then(|| fitting.rev().max_by_key(initials)).flatten())
        };
        let [ours, theirs] = both(unpacking)?;
        let side = usize::from(ours.is_none() || theirs.is_some());
        let chain = theirs.or(ours).unwrap_or_default();
        let from = Operand::of(&own[side].id, chain);
        let to = Operand::of(&own[1 - side].id, Chain::default());
        let cells = [
            from.cells(self.sides[side], Some(&rows[side]), false)?,
            to.cells(self.sides[1 - side], Some(&rows[1 - side]), false)?,
        ];
        let hashes = [canonical_hashes(&cells[0])?, canonical_hashes(&cells[1])?];
        let Some(examples) = one_for_one(&hashes[0], &hashes[1]).filter(|examples| {
            let filled = hashes[0].iter().zip(&hashes[1]).filter(|(a, b)| **a != 0 && **b != 0);
            let top = filled.clone().counts_by(|(a, _)| a).into_values().max().unwrap_or(0);
            // Two flags that are nearly always off go together by chance.
            examples.len() > 1
                && filled.clone().count() >= examples.len() * LEAST_SEEN
                && (top as f64) < 0.9 * filled.count() as f64
        }) else {
            return Ok(None);
        };
        let meanings: foldhash::HashMap<String, String> = cells[0]
            .take(&examples)?
            .to_strings()?
            .iter()
            .map(|text| canonical(text, &mut String::new()).to_owned())
            .zip(cells[1].take(&examples)?.to_strings()?)
            .collect();
        let spellings = cells[0].fold_values(HashSet::default, |all, text, _| {
            all.extend((!all.contains(text)).then(|| text.to_owned()))
        })?;
        let meaning = |text: String| {
            Some((text.trim().to_owned(), meanings.get(canonical(&text, &mut String::new()))?.clone()))
        };
        let values: BTreeMap<String, String> = spellings.into_iter().flatten().filter_map(meaning).collect();
        let table = Conversion::Lookup(Lookup { values: Arc::new(values), ..Lookup::default() });
        Ok(Some(Condition::of(oriented(side, from.then(table), to), Test::Equal)))
    }
}

/// If nearly all rows keep to one partner for each value of either column: a row that shows each partnership.
fn one_for_one(ours: &[u64], theirs: &[u64]) -> Option<Vec<Row>> {
    let mut seen: foldhash::HashMap<(u64, u64), (usize, Row)> = Default::default();
    for (row, (&a, &b)) in (0..).zip(ours.iter().zip(theirs)).filter(|(_, (a, b))| **a != 0 && **b != 0) {
        seen.entry((a, b)).or_insert((0, row)).0 += 1;
    }
    let (filled, mut taken) =
        (seen.values().map(|seen| seen.0).sum::<usize>(), [HashSet::default(), HashSet::default()]);
    let ranked = seen.into_iter().sorted_by_key(|&(_, (count, row))| (std::cmp::Reverse(count), row));
    let mut is_new = |(a, b): (u64, u64)| {
        !taken[0].contains(&a) && !taken[1].contains(&b) && taken[0].insert(a) && taken[1].insert(b)
    };
    let kept = ranked.filter(|(values, _)| is_new(*values)).map(|(_, seen)| seen).collect_vec();
    (kept.iter().map(|seen| seen.0).sum::<usize>() as f64 >= EXPLAINED * filled as f64)
        .then(|| kept.into_iter().map(|seen| seen.1).collect())
}
