//! Chooses each record's value among an attribute's sources, and lists the values that lost.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Attribute, Draft, Source, Survivorship};
use crate::Result;
use crate::table::{Cells, Codes, NO_ROW, Row};
use crate::values::{Values, agree};

/// Sources that are spread over all the records at one time.
const GATHERED_AT_ONCE: usize = 16;

/// An attribute's final values.
#[derive(Clone)]
pub struct Survivors {
    pub values: Values,
    /// One per source, in the attribute's order.
    pub outcomes: Vec<Outcome>,
    /// For each record, the source that won counted from 1, or 0 if none has a value. Empty unless there are several.
    choices: Codes,
    /// Records whose value a person set.
    pub chosen: u64,
    terms: Terms,
}

#[derive(Clone, Default)]
pub struct Outcome {
    /// Records that took their value from the source.
    pub won: u64,
    /// Records in which it lost to a different value, in order.
    pub lost: Vec<Row>,
}

/// All that decides an attribute's values, besides its sources.
#[derive(Clone, PartialEq, Hash)]
struct Terms {
    rule: Survivorship,
    /// The sources, the one that wins first.
    order: Vec<usize>,
    has_symbols: bool,
    /// Whether the values themselves have a say in which wins.
    is_scored: bool,
}

impl Terms {
    fn new(draft: &Draft, attribute: &Attribute, rule: &Survivorship, standings: &[usize]) -> Self {
        let rank = |source: &Source| {
            let member = &draft.members[source.member].recipe;
            let (listed, recency) = match rule {
                Survivorship::Order(names) => (names.iter().position(|name| *name == member.name), None),
                Survivorship::MostRecent => (None, Some(Reverse((member.as_of, source.member)))),
                _ => (None, None),
            };
            (source.is_section, listed.unwrap_or(usize::MAX), recency, standings[source.member])
        };
        let sources = &attribute.sources;
        Self {
            rule: rule.clone(),
            order: (0..sources.len()).sorted_by_cached_key(|&source| rank(&sources[source])).collect(),
            has_symbols: attribute.has_symbols(),
            is_scored: matches!(rule, Survivorship::MostFrequent | Survivorship::Longest)
                || sources.iter().any(|source| source.cells.extent.months),
        }
    }

    /// Whether what was settled on the `earlier` terms still stands, but for the sources that came since.
    fn continues(&self, earlier: &Self) -> bool {
        let known = earlier.order.len();
        let order = self.order.iter().copied().filter(|&source| source < known).collect();
        known > 1
            && Self { order, ..self.clone() } == *earlier
            && (!self.is_scored || known == self.order.len())
    }
}

impl Survivors {
    /// `standings` has each member's place in the priority. What was settled `earlier`, from the
    /// attribute's first sources, spares going through those again.
    pub fn new(
        draft: &Draft,
        attribute: &Attribute,
        rule: &Survivorship,
        standings: &[usize],
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let (terms, values) = (Terms::new(draft, attribute, rule, standings), &attribute.values);
        let earlier = earlier.filter(|earlier| terms.continues(&earlier.terms));
        if earlier.is_some() {
            return Self::settle(draft, attribute, terms, earlier);
        }
        let bytes = |own: &Self| own.values.bytes() + draft.records;
        let step = ("survivors", &terms, values, &attribute.sources);
        values.shown.store().recall(step, bytes, || Self::settle(draft, attribute, terms.clone(), None))
    }

    fn settle(draft: &Draft, attribute: &Attribute, terms: Terms, earlier: Option<&Self>) -> Result<Self> {
        let sources = &attribute.sources;
        if sources.len() <= 1 {
            let (values, choices) = (attribute.values.clone(), Codes::default());
            let won = draft.records as u64 - values.shown.count_empty()?;
            let outcomes = vec![Outcome { won, lost: Vec::new() }; sources.len()];
            return Ok(Self { values, outcomes, choices, chosen: 0, terms });
        }
        let (known, choices) =
            (earlier.map_or(0, |earlier| earlier.outcomes.len()), terms.choose(draft, sources, earlier)?);
        let mut outcomes = earlier.map_or_else(Vec::new, |earlier| earlier.outcomes.clone());
        outcomes.resize_with(sources.len(), Outcome::default);
        outcomes.iter_mut().for_each(|outcome| outcome.won = 0);
        for run in choices.chunk_by(|a, b| a == b).filter(|run| run[0] != NO_ROW) {
            outcomes[run[0] as usize].won += run.len() as u64;
        }

        let winning = terms.order.iter().copied().filter(|&source| outcomes[source].won > 0).collect_vec();
        let values = if (terms.order.is_sorted() && !terms.is_scored) || winning.is_empty() {
            attribute.values.clone()
        } else {
            let fresh = winning.iter().copied().filter(|&source| source >= known).collect_vec();
            gather(earlier.map_or(&attribute.values, |earlier| &earlier.values), sources, &fresh, &choices)?
                .typed_as(winning.iter().map(|&source| &sources[source].cells))
        };
        let changed = earlier.map_or(Ok(Vec::new()), |earlier| earlier.changed_in(&values, &choices))?;
        for (position, (source, outcome)) in sources.iter().zip(&mut outcomes).enumerate() {
            if position < known && !changed.is_empty() {
                outcome.lost.retain(|record| changed.binary_search(record).is_err());
                outcome.lost.extend(source.losses_among(&values, &changed)?);
                outcome.lost.sort();
            } else if position >= known && (terms.is_scored || position != terms.order[0]) {
                outcome.lost = source.losses(&values)?;
            }
        }
        let choices = Codes::new(&choices.into_iter().map(|source| source.wrapping_add(1)).collect_vec());
        Ok(Self { values, outcomes, choices, chosen: 0, terms })
    }

    /// For each record, the source that won, or `NO_ROW`.
    fn choices(&self) -> Vec<u32> {
        self.choices.widened().iter().map(|source| source.wrapping_sub(1)).collect()
    }

    /// The source that gave a record its value.
    pub fn winner(&self, record: Row) -> usize {
        self.choices.get(record as usize).saturating_sub(1) as usize
    }

    /// For each record, the source that won, or `NO_ROW` for the first. There are none if that always did.
    pub fn winners(&self) -> Option<Vec<Row>> {
        let others =
            || self.choices().into_iter().map(|source| if source == 0 { NO_ROW } else { source }).collect();
        self.outcomes.iter().skip(1).any(|outcome| outcome.won > 0).then(others)
    }

    /// The records that had a value, and now have another.
    fn changed_in(&self, values: &Values, choices: &[u32]) -> Result<Vec<Row>> {
        let taken =
            self.choices().into_iter().zip(choices).positions(|(old, &new)| old != NO_ROW && old != new);
        let taken = taken.map(|record| record as Row).collect_vec();
        let texts = |values: &Values| -> Result<_> {
            let values = values.take(&taken)?;
            Ok(values.shown.to_strings()?.into_iter().zip(values.matched.to_strings()?))
        };
        let differ = texts(&self.values)?.zip(texts(values)?).positions(|(old, new)| old != new);
        Ok(differ.map(|place| taken[place]).collect())
    }
}

impl Terms {
    fn choose(&self, draft: &Draft, sources: &[Source], earlier: Option<&Survivors>) -> Result<Vec<u32>> {
        if self.is_scored && earlier.is_none() {
            let ranked: Vec<Values> =
                self.order.iter().map(|&source| sources[source].aligned(draft.records)).try_collect()?;
            let ranks = by_score(&ranked.iter().collect_vec(), |cells, text| match self.rule {
                Survivorship::MostFrequent => cells.iter().filter(|other| agree(other.1, text)).count(),
                Survivorship::Longest => text.chars().count(),
                _ => 0,
            })?;
            let source = |rank: u32| self.order.get(rank as usize).map_or(NO_ROW, |&source| source as u32);
            return Ok(ranks.into_iter().map(source).collect());
        }
        let (known, mut choices) =
            earlier.map(|earlier| (earlier.outcomes.len(), earlier.choices())).unwrap_or_default();
        choices.resize(draft.records, NO_ROW);
        let ranks = places(&self.order);
        for &source in self.order.iter().filter(|&&source| source >= known) {
            let beats = |choice: u32| ranks.get(choice as usize).is_none_or(|&rank| rank > ranks[source]);
            sources[source].claim(&mut choices, source as u32, beats)?;
        }
        Ok(choices)
    }
}

/// For each of the numbers below a list's length, where the list has it.
pub(super) fn places(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &number)| places[number] = place);
    places
}

/// The values so far, with those of the `fresh` sources wherever they were chosen.
fn gather(so_far: &Values, sources: &[Source], fresh: &[usize], choices: &[u32]) -> Result<Values> {
    let mut values = so_far.resized(choices.len())?;
    for group in fresh.chunks(GATHERED_AT_ONCE) {
        let aligned: Vec<Values> =
            group.iter().map(|&source| sources[source].aligned(choices.len())).try_collect()?;
        let place = |&choice: &u32| group.iter().position(|&source| source as u32 == choice);
        let picks = choices.iter().map(|choice| place(choice).unwrap_or(group.len()) as u32).collect_vec();
        values = Values::pick(&aligned.iter().chain([&values]).collect_vec(), &picks)?;
    }
    Ok(values)
}

/// For each record, the first source with a value, or else the first source.
pub(super) fn first_filled(sources: &[&Values]) -> Result<Vec<u32>> {
    by_segment(sources, |filled, choices| {
        for (row, choice) in choices.iter_mut().enumerate() {
            *choice = filled.iter().find(|(_, cells)| !cells.get(row).is_empty()).map_or(0, |found| found.0);
        }
    })
}

/// For each record, the best of the sources with a value. `score` is given them all, as (source, value).
fn by_score(sources: &[&Values], score: impl Fn(&[(u32, &str)], &str) -> usize + Sync) -> Result<Vec<u32>> {
    by_segment(sources, |filled, choices| {
        let mut offered = Vec::new();
        for (row, choice) in choices.iter_mut().enumerate() {
            offered.clear();
            offered.extend(
                filled
                    .iter()
                    .map(|(source, cells)| (*source, cells.get(row)))
                    .filter(|offer| !offer.1.is_empty()),
            );
            *choice = best(&offered, |text| score(&offered, text));
        }
    })
}

/// The first source with the highest score. A month gives way to a day in it, which says more.
fn best(offered: &[(u32, &str)], score: impl Fn(&str) -> usize) -> u32 {
    let Some(&(source, text)) = offered.iter().min_by_key(|offer| Reverse(score(offer.1))) else {
        return NO_ROW;
    };
    let finer = |offer: &&(u32, &str)| {
        text.len() == 7
            && offer.1.strip_prefix(text).is_some_and(|day| day.starts_with('-'))
            && agree(text, offer.1)
    };
    offered.iter().find(finer).map_or(source, |offer| offer.0)
}

fn by_segment(sources: &[&Values], decide: impl Fn(&[(u32, Cells)], &mut [u32]) + Sync) -> Result<Vec<u32>> {
    let mut choices = vec![0; sources[0].rows()];
    if sources.len() > 1 {
        let segments = choices.par_chunks_mut(sources[0].shown.store().segment_rows()).enumerate();
        segments.try_for_each(|(index, choices)| -> Result<()> {
            let filled = (0..).zip(sources).filter(|(_, source)| !source.shown.is_blank(index));
            let filled: Vec<_> = filled
                .map(|(position, source)| source.shown.segment(index).map(|cells| (position, cells)))
                .try_collect()?;
            decide(&filled, choices);
            Ok(())
        })?;
    }
    Ok(choices)
}
