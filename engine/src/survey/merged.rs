//! The redundancy of an entity that is already merged, by the links and mappings that were accepted.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::digest::{HAS_MORE, has_more};
use super::feeds::Feed;
use super::ledger::{Held, Ledger};
use super::{Entity, Survey, describe, retirement_list};
use crate::master::{Member, Recipe, Source};
use crate::merge::Groundwork;
use crate::table::{NO_ROW, Row};
use crate::values::canonical_hashes;
use crate::{Engine, Result};

impl Engine {
    /// A survey of one entity, whose feeds are named as its datasets are.
    pub fn redundancy(&self, name: &str, ground: &Groundwork, recipe: &Recipe) -> Result<Survey> {
        let draft = &ground.settled.draft;
        let names = draft.attributes.iter().map(|attribute| {
            let listed = recipe.attributes.iter().find(|listed| listed.id == attribute.id);
            listed.map_or(&attribute.id.0, |listed| &listed.name).clone()
        });
        let mut ledger = Ledger::known(draft.records, names.collect(), draft.key.clone());
        let sources = draft.attributes.iter().enumerate().flat_map(|(position, attribute)| {
            attribute.sources.iter().map(move |source| (source.member, (position, source)))
        });
        let sources = sources.into_group_map();
        self.run(|| {
            let mut feeds = Vec::new();
            for (position, (member, report)) in draft.members.iter().zip(&ground.reports).enumerate() {
                self.start("Measuring redundancy")?;
                let reason = match &report.join {
                    Some(join) => join.reason.clone(),
                    None => "Its rows are records of their own.".to_owned(),
                };
                let sources = sources.get(&position).map_or(&[][..], Vec::as_slice);
                feeds.push(feed(&mut ledger, member, sources, reason)?);
            }
            let datasets = feeds.iter().map(|feed| feed.files[0].clone()).collect();
            let entity = Entity { name: name.to_owned(), ..describe(&ledger, &feeds, datasets) };
            let entities = Vec::from_iter((!feeds.is_empty()).then_some(entity));
            Ok(Survey {
                files: feeds.len(),
                retire: retirement_list(&entities),
                entities,
                ..Survey::default()
            })
        })
    }
}

/// Each of the member's `sources` comes with its attribute.
fn feed(ledger: &mut Ledger, member: &Member, sources: &[(usize, &Source)], reason: String) -> Result<Feed> {
    let listed = member.links.row_of.iter().positions(|&row| row != NO_ROW).map(|record| record as Row);
    let listed = listed.collect_vec();
    let records = Arc::new(listed.iter().collect::<RoaringBitmap>());
    let hashes = sources.par_iter().map(|(_, source)| canonical_hashes(&source.at(&listed)?.matched));
    let hashes: Vec<Vec<u64>> = hashes.collect::<Result<_>>()?;
    let columns = sources.iter().zip(hashes);
    let held =
        Held::merged(columns.map(|(source, hashes)| ledger.hold(source.0, (&listed, &records), &hashes)));
    let is_list =
        held.iter().all(|own| ledger.key().contains(&own.attribute)) && listed.len() < ledger.records();
    let grounds = [
        (!member.links.details().is_empty(), "It stays, because the master holds its rows only as details"),
        (is_list, "It stays, because it says which records are on a list"),
        (has_more(&member.dataset) || !member.dataset.file.rejects.is_empty(), HAS_MORE),
    ];
    let warnings = grounds.iter().filter(|ground| ground.0).map(|ground| ground.1.to_owned()).collect_vec();
    Ok(Feed {
        files: vec![member.recipe.name.clone()],
        records,
        size: held.iter().map(|held| held.cells.len()).sum(),
        facts: held.clone(),
        held,
        has_headers: member.dataset.file.reading.header,
        has_more: !warnings.is_empty(),
        reason,
        warnings,
    })
}
