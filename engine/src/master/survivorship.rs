//! Chooses each record's value among an attribute's sources, and lists the values that lost.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::draft::Source;
use super::{Attribute, Draft, Survivorship};
use crate::Result;
use crate::table::{Cells, NO_ROW, Row};
use crate::values::{Values, agree, differences};

/// An attribute's final values.
pub struct Survivors {
    pub values: Values,
    /// One per source, in the attribute's order.
    pub outcomes: Vec<Outcome>,
    /// For each record, the source that won, or `NO_ROW` for the first. Empty if the first always did.
    pub winners: Vec<Row>,
    /// Records whose value a person set.
    pub chosen: u64,
}

#[derive(Default)]
pub struct Outcome {
    /// Records that took their value from the source.
    pub won: u64,
    /// Records in which it lost to a different value.
    pub lost: Vec<Row>,
    /// For each of those, the source that won.
    pub lost_to: Vec<u32>,
}

/// `priority` lists every member, the one that wins first.
pub fn survivors(
    draft: &Draft,
    attribute: &Attribute,
    rule: &Survivorship,
    priority: &[usize],
) -> Result<Survivors> {
    if attribute.sources.is_empty() {
        return Ok(Survivors {
            values: attribute.values.clone(),
            outcomes: Vec::new(),
            winners: Vec::new(),
            chosen: 0,
        });
    }
    let rank = |source: &Source| {
        let member = &draft.members[source.member].recipe;
        let (listed, recency) = match rule {
            Survivorship::Order(names) => (names.iter().position(|name| *name == member.name), None),
            Survivorship::MostRecent => (None, Some(Reverse((member.as_of, source.member)))),
            _ => (None, None),
        };
        let standing = priority.iter().position(|&member| member == source.member);
        (source.is_section, listed.unwrap_or(usize::MAX), recency, standing)
    };
    let order = (0..attribute.sources.len())
        .sorted_by_cached_key(|&source| rank(&attribute.sources[source]))
        .collect_vec();
    let sources: Vec<Values> =
        order.iter().map(|&source| attribute.sources[source].values.resized(draft.records)).try_collect()?;
    let sources = sources.iter().collect_vec();
    let has_months = sources.iter().any(|source| source.extent.months);
    let choices = match rule {
        Survivorship::MostFrequent => choose(&sources, |cells| {
            best(cells, |text| cells.iter().filter(|other| agree(other.1, text)).count())
        })?,
        Survivorship::Longest => choose(&sources, |cells| best(cells, |text| text.chars().count()))?,
        _ if has_months => choose(&sources, |cells| best(cells, |_| 0))?,
        _ => first_filled(&sources)?,
    };
    let is_earliest = order.is_sorted()
        && !has_months
        && !matches!(rule, Survivorship::MostFrequent | Survivorship::Longest);
    let values = if is_earliest { attribute.values.clone() } else { Values::pick(&sources, &choices)? };

    let mut outcomes: Vec<Outcome> = order.iter().map(|_| Outcome::default()).collect();
    for (choice, run) in choices.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len() as u64)) {
        outcomes[order[choice]].won += run;
    }
    // A record with no value at all falls to the first source.
    outcomes[order[0]].won -= values.shown.count_empty()?;
    let always_first = choices.iter().all(|&choice| choice == 0) || is_earliest;
    for (source, &position) in sources.iter().zip(&order).skip(usize::from(always_first)) {
        let lost = losses(&values, source)?;
        outcomes[position].lost_to =
            lost.iter().map(|&record| order[choices[record as usize] as usize] as u32).collect();
        outcomes[position].lost = lost;
    }
    let winner =
        |choice: u32| Some(order[choice as usize] as Row).filter(|&source| source > 0).unwrap_or(NO_ROW);
    let winners = if outcomes[1..].iter().any(|outcome| outcome.won > 0) {
        choices.into_iter().map(winner).collect()
    } else {
        Vec::new()
    };
    Ok(Survivors { values, outcomes, winners, chosen: 0 })
}

/// The records in which a source has a value that the master does not show.
fn losses(master: &Values, source: &Values) -> Result<Vec<Row>> {
    let mut lost = differences(&master.shown, &source.shown)?;
    if !master.matched.is(&master.shown) || !source.matched.is(&source.shown) {
        // A date in a column of text can still be the master's date, written another way.
        let [ours, theirs] = [master, source].map(|values| values.matched.take(&lost)?.to_strings());
        let mut same = ours?.into_iter().zip(theirs?).map(|(a, b)| !a.is_empty() && agree(&a, &b));
        lost.retain(|_| same.next() != Some(true));
    }
    Ok(lost)
}

/// For each record, the first source with a value, or else the first source.
pub(super) fn first_filled(sources: &[&Values]) -> Result<Vec<u32>> {
    by_segment(sources, |filled, choices| {
        let mut open = (0..choices.len()).collect_vec();
        for (source, cells) in filled {
            open.retain(|&row| {
                let is_empty = cells.get(row).is_empty();
                if !is_empty {
                    choices[row] = *source;
                }
                is_empty
            });
        }
    })
}

/// For each record, the choice of `decide` among the sources with a value, given as (source, value).
fn choose(sources: &[&Values], decide: impl Fn(&[(u32, &str)]) -> u32 + Sync) -> Result<Vec<u32>> {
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
            *choice = decide(&offered);
        }
    })
}

/// The first source with the highest score. A month gives way to a day in it, which says more.
fn best(offered: &[(u32, &str)], score: impl Fn(&str) -> usize) -> u32 {
    let Some(&(source, text)) = offered.iter().min_by_key(|offer| Reverse(score(offer.1))) else { return 0 };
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
