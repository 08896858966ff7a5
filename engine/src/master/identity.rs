//! A record's public id, which survives rebuilds, later exports and changes of priority.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Draft, Master, Member};
use crate::Result;
use crate::export::{Field, Sheet};
use crate::plans::Keys;
use crate::table::{Column, Store};
use crate::values::KeyForm;

impl Master {
    /// Sixteen hex digits per record.
    pub fn ids(&self, store: &Arc<Store>) -> Result<Sheet> {
        let spell = || {
            let ids = self.regrouped_ids.clone().map_or_else(|| self.draft.ids(), Ok)?;
            Column::generate(store, ids.len(), |record, out| {
                let digit =
                    |place: u32| char::from(b"0123456789abcdef"[(ids[record] >> (4 * place)) as usize % 16]);
                out.extend((0..16).rev().map(digit));
            })
        };
        // Once records are merged or split, links no longer say which rows founded them.
        let members = self.draft.members.iter().filter(|_| self.regrouped_ids.is_none());
        let founding = members.map(|member| {
            let cells = member.dataset.columns.iter().map(|column| column.values.keyed()).collect_vec();
            (cells, naming_columns(member), &member.links.row_of[member.links.known..])
        });
        let column =
            store.recall(("ids", &self.regrouped_ids, founding.collect_vec()), Column::bytes, spell)?;
        Ok(Sheet::new("ids", [Field::text("id", column)]))
    }
}

impl Draft {
    /// For each record, a hash of the key of the row that founded it, and of how many earlier records have that key.
    pub(super) fn ids(&self) -> Result<Vec<u64>> {
        let mut ids: Vec<u64> =
            self.members.iter().map(|member| founding_keys(member)).flatten_ok().try_collect()?;
        let mut occurrences: HashMap<u64, u32> =
            HashMap::with_capacity_and_hasher(ids.len(), Default::default());
        for id in &mut ids {
            let key = *id;
            // This also parts two different keys that happen to share a hash.
            while occurrences.contains_key(id) {
                let earlier = occurrences.entry(key).or_default();
                *earlier += 1;
                *id = xxh3_64_with_seed(&key.to_le_bytes(), u64::from(*earlier));
            }
            occurrences.insert(*id, 0);
        }
        Ok(ids)
    }
}

fn naming_columns(Member { dataset, recipe, .. }: &Member) -> Vec<usize> {
    let ids = recipe.join.as_ref().map_or(&recipe.key, |join| &join.columns);
    ids.iter().filter_map(|id| dataset.find(id)).collect()
}

/// One hash for each record that the member added: of what it joins on, or its key, or all its cells.
fn founding_keys(member: &Member) -> Result<Vec<u64>> {
    let Member { dataset, links, .. } = member;
    let founders = &links.row_of[links.known..];
    let hashes = |positions: &[usize]| -> Result<Vec<u64>> {
        let keys = Keys::new(
            positions.iter().map(|&position| dataset.columns[position].values.keyed()),
            KeyForm::Exact,
        );
        Ok(keys
            .take(founders)?
            .each_segment(|_, keys| keys.iter().map(|&key| key as u64).collect_vec())?
            .concat())
    };
    let key = naming_columns(member);
    let mut found = if key.is_empty() { vec![0; founders.len()] } else { hashes(&key)? };
    if found.contains(&0) {
        let whole = hashes(&(0..dataset.columns.len()).collect_vec())?;
        found.iter_mut().zip(whole).filter(|(key, _)| **key == 0).for_each(|(key, whole)| *key = whole);
    }
    Ok(found)
}
