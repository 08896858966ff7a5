//! Which of many feeds belong together, and which can be switched off.
//!
//! Each file of the [`estate`] is read once into a [`digest`]. [`placing`] gives it to the [`ledger`] of
//! one entity, which knows the cells that each holds. All the findings are sums over those.

mod agreement;
mod digest;
mod estate;
mod facts;
mod feeds;
mod find;
mod index;
mod ledger;
mod merged;
mod naming;
mod overlaps;
mod placing;
mod relationships;
mod report;
mod retirement;
mod sheets;

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use self::digest::Shelf;
pub use self::estate::{Entry, Estate, Opened, is_hidden, is_table_name};
use self::feeds::Feed;
pub use self::find::{Hit, HitKind};
use self::ledger::Ledger;
pub use self::report::{
    AttributeUse, ColumnPlace, Disagreement, Entity, FeedReport, NearMiss, Relationship, Share, Survey,
    Unread,
};
use crate::{Engine, Result, Settings};

impl Engine {
    /// With a folder for its `results`, the survey keeps digests there, so that the next reads only the
    /// files that have changed.
    pub fn survey(&self, estate: &Estate, results: Option<&Path>, settings: &Settings) -> Result<Survey> {
        settings.validate()?;
        let shelf = Shelf::open(self, results, settings)?;
        let (digests, unreadable) = shelf.digest_all(self, estate)?;
        shelf.keep_only(&digests);
        self.run(|| {
            let (ledgers, index) = placing::place(self, &digests, &shelf, settings)?;
            self.start("Finding relationships")?;
            let links = relationships::find(&ledgers, &index, &digests, &shelf)?;
            self.start("Measuring redundancy")?;
            let entity = |ledger: &Ledger| {
                let files = ledger.members.iter().map(|member| digests[member.digest].file.clone());
                describe(ledger, &feeds::of(ledger, &digests), files.collect())
            };
            let entities = ledgers.par_iter().map(entity).collect();
            let (entities, relationships) = naming::arrange(entities, &links, settings);
            Ok(Survey {
                files: digests.len(),
                unchanged: digests.iter().filter(|digest| digest.is_reused).count(),
                retire: retirement_list(&entities),
                entities,
                relationships,
                unreadable,
                passed_over: estate.passed_over.clone(),
            })
        })
    }
}

fn retirement_list(entities: &[Entity]) -> Vec<String> {
    let retired = entities.iter().flat_map(|entity| &entity.feeds).filter(|feed| feed.can_retire);
    retired.flat_map(|feed| feed.files.iter().cloned()).sorted().collect()
}

/// An entity that has no name yet.
fn describe(ledger: &Ledger, feeds: &[Feed], datasets: Vec<String>) -> Entity {
    let kept = retirement::fewest(feeds);
    let overlaps = overlaps::Overlaps::new(ledger, feeds, &kept);
    let attribute = |(position, attribute): (usize, &ledger::Attribute)| AttributeUse {
        name: attribute.name.clone(),
        feeds: overlaps.users[position].len(),
    };
    Entity {
        name: String::new(),
        key: ledger.key().iter().map(|&part| ledger.attributes[part].name.clone()).collect(),
        records: ledger.records() as u64,
        cells: feeds.iter().map(|feed| feed.size).sum(),
        distinct_cells: overlaps.distinct_cells(),
        datasets,
        attributes: ledger.attributes.iter().enumerate().map(attribute).collect(),
        feeds: (0..feeds.len()).into_par_iter().map(|feed| overlaps.report(feed)).collect(),
        near_misses: overlaps.near_misses(),
        disagreements: overlaps.disagreements(),
    }
}
