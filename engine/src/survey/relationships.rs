//! Finds the columns that refer to another entity's records.

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::ColumnPlace;
use super::digest::{Digest, Shelf};
use super::index::{Index, Lead};
use super::ledger::{Ledger, Member};
use crate::Result;
use crate::names::words;
use crate::profile::{Role, stem};
use crate::propose::{FAR_BEYOND, LEAST_SHARED, LIFT, REFERENCE_LIFT, SURPRISING, Trial, refers_to};
use crate::versions::lasting_words;

/// Ends are an entity and an attribute's position.
pub(super) struct Link {
    pub from: (usize, usize),
    pub to: (usize, usize),
    /// The column's different values, and how many of them name a record.
    pub values: u64,
    pub found: u64,
    pub columns: [ColumnPlace; 2],
}

struct Search<'a> {
    ledgers: &'a [Ledger],
    index: &'a Index,
    digests: &'a [Digest],
    shelf: &'a Shelf<'a>,
    /// Among many attributes, some meet a key by chance.
    surprising: f64,
}

/// One for each attribute that refers, measured on the best connected file that shows it.
pub(super) fn find(
    ledgers: &[Ledger],
    index: &Index,
    digests: &[Digest],
    shelf: &Shelf,
) -> Result<Vec<Link>> {
    let attributes: usize = ledgers.iter().map(|ledger| ledger.attributes.len()).sum();
    let search = Search { ledgers, index, digests, shelf, surprising: SURPRISING + (attributes as f64).ln() };
    let of = |(entity, ledger): (usize, &Ledger)| {
        let (mut links, mut done) = (Vec::new(), HashSet::default());
        for member in &ledger.members {
            for (column, held) in
                member.columns.iter().enumerate().filter(|(column, _)| member.way != [*column])
            {
                if !done.contains(&held.attribute)
                    && let Some(link) = search.link(entity, member, column)?
                {
                    done.insert(held.attribute);
                    links.push(link);
                }
            }
        }
        Ok(links)
    };
    Ok(ledgers.par_iter().enumerate().map(of).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

impl Search<'_> {
    fn link(&self, entity: usize, member: &Member, column: usize) -> Result<Option<Link>> {
        let digest = &self.digests[member.digest];
        let sketch = &digest.columns[column];
        let file_of =
            |entity: usize| stem(self.digests[self.ledgers[entity].members[0].digest].file.as_ref());
        let is_named = |(other, handle): Lead| {
            let ledger = &self.ledgers[other];
            let attribute = &ledger.attributes[ledger.handles[handle].attributes[0]];
            (sketch.is_specific && attribute.headers.contains(&sketch.header))
                || refers_to(&sketch.name, &file_of(other), &attribute.name)
        };
        // With no header to go by, ProductVendor.csv still names Product.csv.
        let is_in_title = |other: usize| {
            let (ours, theirs) = (words(&stem(digest.file.as_ref())), lasting_words(&file_of(other)));
            sketch.header.is_empty() && !theirs.is_empty() && theirs.iter().all(|word| ours.contains(word))
        };
        let is_borne_out = |lead: Lead, found: usize, values: usize| {
            let handle = &self.ledgers[lead.0].handles[lead.1];
            let trial =
                Trial { held: found as f64, tried: values as f64, by_chance: handle.chance(Some(sketch)) };
            let least = if trial.held >= FAR_BEYOND * trial.by_chance * trial.tried
                && sketch.role == Role::Identifier
            {
                LIFT
            } else {
                REFERENCE_LIFT
            };
            let is_beyond_chance = trial.held >= LEAST_SHARED
                && trial.surprise() >= self.surprising
                && trial.lift() >= least
                && (!sketch.is_short_number || (found == values && is_in_title(lead.0)));
            // Any column of codes can be unique in a short table. Only its key, or its names, are referred to.
            (handle.is_key || (handle.role == Role::FreeText && sketch.role == Role::FreeText))
                && (is_beyond_chance
                    || (handle.is_key && is_named(lead) && trial.held >= REFERENCE_LIFT * trial.tried))
        };
        let leads = self.index.holding(sketch.lowest.iter().copied()).into_iter().filter(|&(lead, found)| {
            lead.0 != entity
                && self.ledgers[lead.0].handles[lead.1].attributes.len() == 1
                && is_borne_out(lead, found, sketch.lowest.len())
        });
        let leads = leads.map(|(lead, _)| lead).sorted_by_key(|&lead| !is_named(lead)).collect_vec();
        if leads.is_empty() {
            return Ok(None);
        }
        let values: HashSet<u64> =
            self.shelf.column(digest, column)?.into_iter().filter(|&hash| hash != 0).collect();
        Ok(leads.into_iter().find_map(|lead| {
            let handle = &self.ledgers[lead.0].handles[lead.1];
            let found = values.iter().filter(|value| handle.records.contains_key(value)).count();
            let target = self.ledgers[lead.0].members.iter().find_map(|member| {
                let position =
                    member.columns.iter().position(|held| held.attribute == handle.attributes[0])?;
                Some(ColumnPlace { file: self.digests[member.digest].file.clone(), position })
            })?;
            is_borne_out(lead, found, values.len()).then(|| Link {
                columns: [ColumnPlace { file: digest.file.clone(), position: column }, target],
                from: (entity, member.columns[column].attribute),
                to: (lead.0, handle.attributes[0]),
                values: values.len() as u64,
                found: found as u64,
            })
        }))
    }
}
