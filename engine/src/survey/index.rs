//! Finds the entities that a file could belong to, without trying each.

use foldhash::HashMap;
use itertools::Itertools;

use super::digest::Digest;
use super::ledger::Ledger;

/// Entities listed for one value or name. One that more of them share, such as `1`, tells nothing.
const MOST_LISTED: usize = 32;

/// An entity, and one of its handles.
pub(super) type Lead = (usize, usize);

#[derive(Default)]
pub(super) struct Index {
    /// By a value and a count from 0, which spares most values a list of their own.
    by_value: HashMap<(u64, u8), (u32, u32)>,
    /// By the headers of a key's parts, and by the signatures of files.
    by_name: HashMap<String, Vec<Lead>>,
    /// The entity and member of each dated series' first file.
    pub by_series: HashMap<String, (usize, usize)>,
}

impl Index {
    /// Takes in the file that was just added to an entity, with the keys that were new there.
    pub fn add(&mut self, entity: usize, ledger: &Ledger, digest: &Digest, news: Vec<(usize, u64)>) {
        for (handle, key) in news {
            if let Some(free) = (0..MOST_LISTED as u8).find(|&nth| !self.by_value.contains_key(&(key, nth))) {
                self.by_value.insert((key, free), (entity as u32, handle as u32));
            }
        }
        if let Some(series) = digest.series() {
            self.by_series.entry(series).or_insert((entity, ledger.members.len() - 1));
        }
        for (position, handle) in ledger.handles.iter().enumerate().filter(|(_, handle)| handle.is_key) {
            let parts = handle.attributes.iter().map(|&part| &ledger.attributes[part]);
            let headers = parts.filter(|part| part.is_specific).flat_map(|part| part.headers.iter().cloned());
            for name in headers.chain(digest.signature()) {
                let leads = self.by_name.entry(name).or_default();
                if leads.len() < MOST_LISTED && !leads.contains(&(entity, position)) {
                    leads.push((entity, position));
                }
            }
        }
    }

    /// The handles that have some of the values, and how many. Those with most come first.
    pub fn holding(&self, values: impl Iterator<Item = u64>) -> Vec<(Lead, usize)> {
        let of = |value: u64| (0..MOST_LISTED as u8).map_while(move |nth| self.by_value.get(&(value, nth)));
        let counts = values.flat_map(of).map(|&(entity, handle)| (entity as usize, handle as usize)).counts();
        counts.into_iter().sorted_by_key(|&(lead, count)| (std::cmp::Reverse(count), lead)).collect()
    }

    pub fn named(&self, name: &str) -> &[Lead] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}
