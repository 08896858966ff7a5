//! Which of many feeds belong together, and which can be switched off.
//!
//! Each file of the [`estate`] is read once into a [`digest`]. [`placing`] gives it to the [`ledger`] of
//! one entity, which knows the cells that each holds. All the findings are sums over those.

mod agreement;
mod digest;
mod estate;
mod facts;
mod feeds;
mod index;
mod ledger;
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

use self::digest::{Digest, Shelf};
use self::estate::Estate;
use self::ledger::Ledger;
pub use self::report::{
    AttributeUse, Disagreement, Entity, FeedReport, NearMiss, Relationship, Share, Survey, Unread,
};
use crate::{Engine, Result, Settings};

impl Engine {
    /// Surveys a folder tree or a zip. With a folder for its `results`, the survey
    /// keeps digests there, so that the next reads only the files that have changed.
    pub fn survey(&self, root: &Path, results: Option<&Path>, settings: &Settings) -> Result<Survey> {
        settings.validate()?;
        let (estate, shelf) = (Estate::list(root)?, Shelf::open(self, results, settings)?);
        let (digests, unreadable) = shelf.digest_all(self, &estate)?;
        self.run(|| {
            let (ledgers, index) = placing::place(self, &digests, &shelf, settings)?;
            self.start("Finding relationships")?;
            let links = relationships::find(&ledgers, &index, &digests, &shelf)?;
            self.start("Measuring redundancy")?;
            let entities = ledgers.par_iter().map(|ledger| describe(ledger, &digests)).collect();
            let (entities, relationships) = naming::arrange(entities, &links, settings);
            let retired = entities.iter().flat_map(|entity| &entity.feeds).filter(|feed| feed.can_retire);
            Ok(Survey {
                files: digests.len(),
                unchanged: digests.iter().filter(|digest| digest.is_reused).count(),
                retire: retired.flat_map(|feed| feed.files.iter().cloned()).sorted().collect(),
                entities,
                relationships,
                unreadable,
                passed_over: estate.passed_over.clone(),
            })
        })
    }
}

/// An entity that has no name yet.
fn describe(ledger: &Ledger, digests: &[Digest]) -> Entity {
    let feeds = feeds::of(ledger, digests);
    let kept = retirement::fewest(&feeds);
    let overlaps = overlaps::Overlaps::new(ledger, &feeds, &kept);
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
        datasets: ledger.members.iter().map(|member| digests[member.digest].file.clone()).collect(),
        attributes: ledger.attributes.iter().enumerate().map(attribute).collect(),
        feeds: (0..feeds.len()).into_par_iter().map(|feed| overlaps.report(feed)).collect(),
        near_misses: overlaps.near_misses(),
        disagreements: overlaps.disagreements(),
    }
}
