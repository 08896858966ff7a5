//! Finds few feeds that together hold every cell. All the others can go.
//!
//! The fewest cannot be found in reasonable time, as this is set cover. So the smallest feed that others
//! cover goes first, and then a feed is called back wherever that lets two go, or one that is smaller.

use std::cmp::Reverse;

use itertools::Itertools;
use roaring::RoaringBitmap;

use super::feeds::{Feed, find};
use super::ledger::Held;

/// Comparisons of two feeds that calling back may cost, for each feed of the entity.
const EFFORT: usize = 5_000;

/// Whether each feed stays.
pub(super) fn fewest(feeds: &[Feed]) -> Vec<bool> {
    let attributes =
        feeds.iter().flat_map(|feed| &feed.facts).map(|held| held.attribute + 1).max().unwrap_or(0);
    let sole_of = |some: &[usize]| {
        sole_cells(&some.iter().map(|&feed| &feeds[feed].facts[..]).collect_vec(), attributes)
    };
    // Of two copies, the one with headers and then the shorter name stays.
    let worth = |&feed: &usize| {
        let Feed { size, has_headers, files, .. } = &feeds[feed];
        (*size, *has_headers, Reverse(files[0].len()), Reverse(feed))
    };
    let all = (0..feeds.len()).sorted_by_key(worth).collect_vec();
    let (mut kept, mut effort) = (prune(feeds, &all, attributes), EFFORT * feeds.len());
    let (mut sole, mut idle) = (sole_of(&kept), 0);
    for &called in all.iter().rev().cycle() {
        if idle == all.len() || effort < kept.len() {
            break;
        }
        (idle, effort) = (idle + 1, effort - kept.len());
        let is_freed = |&(&feed, sole): &(&usize, &Vec<(usize, RoaringBitmap)>)| {
            let is_held = |(attribute, cells): &(usize, RoaringBitmap)| {
                find(&feeds[called].facts, *attribute).is_some_and(|held| cells.is_subset(&held.cells))
            };
            feed != called && !feeds[feed].has_more && sole.iter().all(is_held)
        };
        let freed = kept.iter().zip(&sole).filter(is_freed).map(|(&feed, _)| feed).collect_vec();
        if freed.len() < 2 && freed.iter().all(|&feed| feeds[feed].size >= feeds[called].size) {
            continue;
        }
        let rest = kept.iter().filter(|feed| !freed.contains(feed));
        let order = freed.iter().chain(rest).copied().chain([called]).collect_vec();
        let left = prune(feeds, &order, attributes);
        effort = effort.saturating_sub(order.iter().map(|&feed| feeds[feed].facts.len()).sum());
        let merit =
            |set: &[usize]| (Reverse(set.len()), set.iter().map(|&feed| feeds[feed].size).sum::<u64>());
        if merit(&left) > merit(&kept) {
            kept = left.into_iter().sorted_by_key(worth).collect();
            (sole, idle) = (sole_of(&kept), 0);
        }
    }
    let mut stays = vec![false; feeds.len()];
    kept.into_iter().for_each(|feed| stays[feed] = true);
    stays
}

/// Drops each feed in turn whose every cell is in one that has stayed or is yet to come.
fn prune(feeds: &[Feed], order: &[usize], attributes: usize) -> Vec<usize> {
    let mut to_come = vec![vec![RoaringBitmap::new()]; attributes];
    for held in order.iter().rev().flat_map(|&feed| &feeds[feed].facts) {
        let unions = &mut to_come[held.attribute];
        unions.push(&unions[unions.len() - 1] | &*held.cells);
    }
    let mut stayed = vec![RoaringBitmap::new(); attributes];
    let mut stays = |feed: &Feed| {
        feed.facts.iter().for_each(|held| drop(to_come[held.attribute].pop()));
        let is_needed = feed.has_more
            || feed.facts.iter().any(|held| {
                let open = &*held.cells - &stayed[held.attribute];
                to_come[held.attribute].last().is_none_or(|later| !open.is_subset(later))
            });
        feed.facts.iter().filter(|_| is_needed).for_each(|held| stayed[held.attribute] |= &*held.cells);
        is_needed
    };
    order.iter().copied().filter(|&feed| stays(&feeds[feed])).collect()
}

/// For each of some feeds, the cells that none of the others holds, in the attributes that have any.
pub(super) fn sole_cells(feeds: &[&[Held]], attributes: usize) -> Vec<Vec<(usize, RoaringBitmap)>> {
    let mut seen = vec![(RoaringBitmap::new(), RoaringBitmap::new()); attributes];
    for held in feeds.iter().copied().flatten() {
        let (once, twice) = &mut seen[held.attribute];
        *twice |= &*once & &*held.cells;
        *once |= &*held.cells;
    }
    let sole = |feed: &&[Held]| {
        let cells = feed.iter().map(|held| (held.attribute, &*held.cells - &seen[held.attribute].1));
        cells.filter(|(_, cells)| !cells.is_empty()).collect()
    };
    feeds.iter().map(sole).collect()
}
