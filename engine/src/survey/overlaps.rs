//! How the feeds of one entity overlap: who else holds a feed's cells, and who contradicts them.
//!
//! A few of a feed's cells pick the feeds to compare it with. Every figure is then counted exactly.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;
use roaring::{MultiOps, RoaringBitmap};

use super::feeds::Feed;
use super::ledger::{Held, Ledger};
use super::retirement::sole_cells;
use super::{Disagreement, FeedReport, NearMiss, Share};

/// The cells of each column that pick the others, and how many of those are compared and listed.
const PROBED: u64 = 8;
const COMPARED: usize = 12;
const LISTED: usize = 5;
/// A feed that alone has more columns than this is no near miss.
const MOST_MOVED: usize = 3;

pub(super) struct Overlaps<'a> {
    ledger: &'a Ledger,
    feeds: &'a [Feed],
    stays: &'a [bool],
    /// For each attribute, the feeds that have it.
    pub users: Vec<Vec<(usize, &'a Held)>>,
    sole: Vec<Vec<(usize, RoaringBitmap)>>,
    /// The records that several feeds have.
    shared_records: RoaringBitmap,
}

impl<'a> Overlaps<'a> {
    pub fn new(ledger: &'a Ledger, feeds: &'a [Feed], stays: &'a [bool]) -> Self {
        let mut users = vec![Vec::new(); ledger.attributes.len()];
        let (mut once, mut shared_records) = (RoaringBitmap::new(), RoaringBitmap::new());
        for (position, feed) in feeds.iter().enumerate() {
            feed.held.iter().for_each(|held| users[held.attribute].push((position, held)));
            shared_records |= &once & &*feed.records;
            once |= &*feed.records;
        }
        let sole = sole_cells(&feeds.iter().map(|feed| &feed.held[..]).collect_vec(), users.len());
        Self { ledger, feeds, stays, users, sole, shared_records }
    }

    pub fn distinct_cells(&self) -> u64 {
        self.users.iter().map(|users| users.iter().map(|(_, held)| &*held.cells).union().len()).sum()
    }

    fn name(&self, attribute: usize) -> String {
        self.ledger.attributes[attribute].name.clone()
    }

    /// The other feeds that most often `meet` a few of the numbers that `of` gives for each column.
    fn likeliest(
        &self,
        feed: usize,
        of: impl Fn(&Held) -> RoaringBitmap,
        meet: impl Fn(&Held, u32) -> bool,
    ) -> impl Iterator<Item = usize> {
        let mut hits = vec![0; self.feeds.len()];
        for held in &self.feeds[feed].held {
            let all = of(held);
            let probes = (0..PROBED).filter_map(|nth| all.select((all.len() * nth / PROBED) as u32)).dedup();
            let probes = probes.collect_vec();
            for (other, theirs) in self.users[held.attribute].iter().filter(|_| !probes.is_empty()) {
                hits[*other] += probes.iter().filter(|&&probe| meet(theirs, probe)).count();
            }
        }
        let few = self.feeds.len() <= COMPARED + 1;
        let others = (0..self.feeds.len()).filter(|&other| other != feed && (few || hits[other] > 0));
        others.k_smallest_by_key(COMPARED, |&other| (Reverse(hits[other]), other))
    }

    pub fn report(&self, position: usize) -> FeedReport {
        let (feed, sole) = (&self.feeds[position], &self.sole[position]);
        let shared = |held: &Held| match sole.iter().find(|(attribute, _)| *attribute == held.attribute) {
            Some((_, own)) => &*held.cells - own,
            None => RoaringBitmap::clone(&held.cells),
        };
        let holder = |other: usize| {
            let common =
                |held: &Held| Some(held.cells.intersection_len(&self.feeds[other].of(held.attribute)?.cells));
            Share {
                name: self.feeds[other].files[0].clone(),
                cells: feed.held.iter().filter_map(common).sum(),
            }
        };
        let holders =
            self.likeliest(position, shared, |theirs, cell| theirs.cells.contains(cell)).map(holder);
        let own =
            sole.iter().map(|(attribute, cells)| Share { name: self.name(*attribute), cells: cells.len() });
        let own_cells = largest_first(own);
        FeedReport {
            files: feed.files.clone(),
            records: feed.records.len(),
            cells: feed.size,
            shared_cells: feed.size - own_cells.iter().map(|own| own.cells).sum::<u64>(),
            attributes: feed.held.iter().map(|held| held.attribute).collect(),
            holders: largest_first(holders).into_iter().take(LISTED).collect(),
            own_records: feed.records.difference_len(&self.shared_records),
            own_cells,
            can_retire: !self.stays[position],
            reason: feed.reason.clone(),
            warnings: feed.warnings.clone(),
        }
    }

    /// Each is measured after the retirements, and against one feed that has all the records concerned.
    pub fn near_misses(&self) -> Vec<NearMiss> {
        let kept = self.stays.iter().positions(|&stays| stays).collect_vec();
        let miss = |(&feed, sole): (&usize, Vec<(usize, RoaringBitmap)>)| {
            let is_few = sole.len() <= MOST_MOVED
                && sole.len() + self.ledger.key().len() < self.feeds[feed].held.len();
            let records = sole.iter().filter(|_| is_few).flat_map(|(attribute, cells)| {
                cells.iter().map(|cell| self.ledger.attributes[*attribute].record_of(cell))
            });
            let records: RoaringBitmap = records.collect();
            // A feed that has another value there cannot take this one too.
            let has_room = |other: &Feed| {
                let is_free = |(attribute, cells): &(usize, RoaringBitmap)| {
                    let mut wanted =
                        cells.iter().map(|cell| self.ledger.attributes[*attribute].record_of(cell));
                    other
                        .of(*attribute)
                        .is_none_or(|held| wanted.all(|record| !held.records.contains(record)))
                };
                !records.is_empty() && records.is_subset(&other.records) && sole.iter().all(is_free)
            };
            let hosts = kept.iter().filter(|&&other| other != feed && has_room(&self.feeds[other]));
            let host = hosts.max_by_key(|&&other| self.feeds[other].size).filter(|_| {
                !self.feeds[feed].has_more && self.feeds[feed].facts.len() == self.feeds[feed].held.len()
            })?;
            Some(NearMiss {
                feed: self.feeds[feed].files[0].clone(),
                columns: sole.iter().map(|(attribute, _)| self.name(*attribute)).collect(),
                cells: sole.iter().map(|(_, cells)| cells.len()).sum(),
                to: self.feeds[*host].files[0].clone(),
            })
        };
        let misses = kept
            .iter()
            .zip(sole_cells(
                &kept.iter().map(|&feed| &self.feeds[feed].held[..]).collect_vec(),
                self.users.len(),
            ))
            .filter_map(miss);
        misses.sorted_by_key(|miss| (miss.columns.len(), miss.cells)).collect()
    }

    /// For each feed, those that it contradicts most.
    pub fn disagreements(&self) -> Vec<Disagreement> {
        let rivals = |feed: usize| {
            let in_dispute = |held: &Held| &*held.records & &self.ledger.attributes[held.attribute].contested;
            let own = |attribute: usize, record: u32| {
                self.feeds[feed].of(attribute).is_some_and(|held| held.cells.contains(record))
            };
            // Where neither has the first value, they may differ as well.
            let differs = |theirs: &Held, record: u32| {
                theirs.records.contains(record)
                    && !(theirs.cells.contains(record) && own(theirs.attribute, record))
            };
            let found =
                self.likeliest(feed, in_dispute, differs).filter_map(|other| self.dispute(feed, other));
            found.k_smallest_by_key(LISTED, |found| Reverse(found.differing)).collect_vec()
        };
        let all: Vec<Disagreement> = (0..self.feeds.len()).into_par_iter().flat_map_iter(rivals).collect();
        let all = all.into_iter().unique_by(|found| found.feeds.clone());
        all.sorted_by_key(|found| Reverse(found.differing)).collect()
    }

    fn dispute(&self, one: usize, other: usize) -> Option<Disagreement> {
        let [ours, theirs] = [one.min(other), one.max(other)].map(|feed| &self.feeds[feed]);
        let (mut compared, mut columns) = (0, Vec::new());
        for (a, b) in ours.held.iter().filter_map(|held| Some((held, theirs.of(held.attribute)?))) {
            let (both, agreeing) =
                (a.records.intersection_len(&b.records), a.cells.intersection_len(&b.cells));
            compared += both;
            columns.push(Share { name: self.name(a.attribute), cells: both.saturating_sub(agreeing) });
        }
        let columns = largest_first(columns.into_iter());
        let (feeds, differing) = (
            [ours, theirs].map(|feed| feed.files[0].clone()),
            columns.iter().map(|column| column.cells).sum(),
        );
        (differing > 0).then_some(Disagreement { feeds, compared, differing, columns })
    }
}

fn largest_first(shares: impl Iterator<Item = Share>) -> Vec<Share> {
    shares.filter(|share| share.cells > 0).sorted_by_key(|share| Reverse(share.cells)).collect()
}
