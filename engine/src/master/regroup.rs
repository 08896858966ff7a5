//! Merges and splits records as people have asked, once every dataset has found its links.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Draft, Shape};
use crate::Result;
use crate::edits::{Edits, Operation, Outcome, RecordRef, State};
use crate::table::{NO_ROW, Row};
use crate::values::Values;

/// The records after merges and splits.
pub(super) struct Regrouped {
    pub ids: Vec<u64>,
    /// The record that each id of an edit now leads to.
    pub records: HashMap<u64, Row>,
    /// Records that took another in, each with the key that it had and keeps.
    pub keys: Vec<(Row, Vec<String>)>,
    /// Whether any row now has another record.
    pub has_moved: bool,
}

/// Records go by their old numbers here, and split ones follow those.
struct Groups<'a> {
    draft: &'a Draft,
    ids: Vec<u64>,
    records: HashMap<u64, Row>,
    /// For a record that has changed, and each member: the old records whose rows it has. The first fills it.
    parts: HashMap<Row, Vec<Vec<Row>>>,
    gone: HashSet<Row>,
    hosts: Vec<Row>,
}

pub(super) fn number_of(record: &RecordRef) -> u64 {
    u64::from_str_radix(&record.id, 16).unwrap_or_default()
}

impl Draft {
    /// Writes the outcome of each merge and split.
    pub(super) fn regroup(&mut self, edits: &Edits, outcomes: &mut [Outcome]) -> Result<Regrouped> {
        let ids = self.ids()?;
        let named = edits.edits.iter().flat_map(|edit| match edit.operation() {
            Operation::MergeRecords { record, into } => vec![record, into],
            other => Vec::from_iter(other.record()),
        });
        let wanted: HashSet<u64> = named.map(number_of).collect();
        let records = ids.iter().copied().zip(0..).filter(|(id, _)| wanted.contains(id)).collect();
        let (parts, gone, hosts) = Default::default();
        let mut groups = Groups { draft: self, ids, records, parts, gone, hosts };
        for (edit, outcome) in
            edits.edits.iter().zip(&mut *outcomes).filter(|(edit, _)| edit.latest().corrects())
        {
            match edit.operation() {
                Operation::MergeRecords { record, into } => {
                    *outcome = groups.merge(number_of(record), number_of(into))
                }
                Operation::SplitRecord { record, dataset } => {
                    *outcome = groups.split(number_of(record), dataset)
                }
                _ => {}
            }
        }
        let Groups { ids, mut records, parts, gone, mut hosts, .. } = groups;
        let kept = (0..ids.len() as Row).filter(|record| !gone.contains(record)).collect_vec();
        let renumbered = |record: Row| kept.binary_search(&record).ok().map(|place| place as Row);
        records.values_mut().for_each(|record| *record = renumbered(*record).unwrap_or(NO_ROW));
        for (edit, outcome) in
            edits.edits.iter().zip(outcomes).filter(|(_, outcome)| outcome.state != State::Dropped)
        {
            outcome.row =
                edit.operation().record().and_then(|record| records.get(&number_of(record)).copied());
        }
        hosts.retain(|&host| (host as usize) < self.records && !gone.contains(&host));
        let key: Vec<Vec<String>> = self
            .key_columns_shown()
            .iter()
            .map(|values| values.shown.take(&hosts)?.to_strings())
            .try_collect()?;
        let keys = hosts.iter().enumerate().filter_map(|(place, &host)| {
            Some((renumbered(host)?, key.iter().map(|part| part[place].clone()).collect()))
        });
        let keys = keys.collect();
        if !parts.is_empty() {
            self.rearrange(&kept, &parts)?;
        }
        let ids = kept.iter().map(|&record| ids[record as usize]).collect();
        Ok(Regrouped { ids, records, keys, has_moved: !parts.is_empty() })
    }

    fn key_columns_shown(&self) -> Vec<&Values> {
        self.key.iter().map(|&attribute| &self.attributes[attribute].values).collect()
    }

    fn rearrange(&mut self, kept: &[Row], parts: &HashMap<Row, Vec<Vec<Row>>>) -> Result<()> {
        let mut fillers = Vec::new();
        for (position, member) in self.members.iter_mut().enumerate() {
            let own = |record: &Row| {
                parts.get(record).map_or(std::slice::from_ref(record), |parts| &parts[position]).to_vec()
            };
            let (mut filler, mut moved) = (Vec::with_capacity(kept.len()), vec![NO_ROW; self.records]);
            for (record, new) in kept.iter().zip(0..) {
                let olds = own(record);
                olds.iter().for_each(|&old| moved[old as usize] = new);
                filler.push(olds.first().copied().unwrap_or(NO_ROW));
            }
            let links = &mut Arc::make_mut(member).links;
            links.row_of =
                filler.iter().map(|&old| links.row_of.get(old as usize).copied().unwrap_or(NO_ROW)).collect();
            links
                .record_of
                .iter_mut()
                .for_each(|record| *record = moved.get(*record as usize).copied().unwrap_or(NO_ROW));
            // A row of reference data belongs to the first of the records that it still fills.
            if links.shape == Shape::OneToMany {
                let filled = links.row_of.iter().enumerate().rev().filter(|(_, row)| **row != NO_ROW);
                filled.for_each(|(record, &row)| links.record_of[row as usize] = record as Row);
            }
            fillers.push(filler);
        }
        self.records = kept.len();
        self.attributes.par_iter_mut().try_for_each(|attribute| {
            for source in &mut attribute.sources {
                (source.cells, source.spread) = (source.at(&fillers[source.member])?, None);
            }
            let sources = attribute.sources.iter().map(|source| &source.cells).collect_vec();
            attribute.values = match sources.is_empty() {
                true => attribute.values.resized(kept.len())?,
                false => Values::pick(&sources, &super::survivorship::first_filled(&sources)?)?,
            };
            Ok(())
        })
    }
}

impl Groups<'_> {
    fn take_parts(&mut self, record: Row) -> Vec<Vec<Row>> {
        let own = |member: &Arc<super::Member>| {
            Vec::from_iter(
                member.links.row_of.get(record as usize).filter(|&&row| row != NO_ROW).map(|_| record),
            )
        };
        self.parts.remove(&record).unwrap_or_else(|| self.draft.members.iter().map(own).collect())
    }

    fn merge(&mut self, id: u64, into: u64) -> Outcome {
        match [id, into].map(|id| self.records.get(&id).copied()) {
            [Some(guest), Some(host)] if guest != host => {
                let (mut parts, others) = (self.take_parts(host), self.take_parts(guest));
                parts.iter_mut().zip(others).for_each(|(own, other)| own.extend(other));
                self.parts.insert(host, parts);
                self.gone.insert(guest);
                self.hosts.push(host);
                self.records
                    .values_mut()
                    .filter(|record| **record == guest)
                    .for_each(|record| *record = host);
                State::Applied.into()
            }
            [_, Some(host)] => {
                self.records.insert(id, host);
                State::Absorbed.into()
            }
            [_, None] => State::Orphaned.because("The master lacks the record that it merges into"),
        }
    }

    fn split(&mut self, id: u64, dataset: &str) -> Outcome {
        let member = self.draft.members.iter().position(|member| member.recipe.name == dataset);
        let Some((record, member)) = self.records.get(&id).copied().zip(member) else {
            return State::Orphaned.because("The master lacks its record or dataset");
        };
        if self.draft.members[member].links.shape.has_many_records() {
            return State::Blocked
                .because("That dataset's rows are shared by records, and cannot be one of their own");
        }
        let mut parts = self.take_parts(record);
        let founders = self
            .draft
            .members
            .iter()
            .zip(&parts)
            .filter(|(member, olds)| !olds.is_empty() && !member.links.shape.has_many_records());
        let is_shared = !parts[member].is_empty() && founders.count() > 1;
        if is_shared {
            let (new, mut own) = (self.ids.len() as Row, vec![Vec::new(); parts.len()]);
            own[member] = std::mem::take(&mut parts[member]);
            self.ids.push(xxh3_64_with_seed(dataset.as_bytes(), id));
            self.records.insert(self.ids[new as usize], new);
            self.parts.insert(new, own);
        }
        self.parts.insert(record, parts);
        if is_shared { State::Applied.into() } else { State::Absorbed.into() }
    }
}
