//! An entity's feeds. The dated exports of one feed are its versions, and stand or go together.

use std::sync::Arc;

use itertools::Itertools;
use roaring::RoaringBitmap;

use super::digest::Digest;
use super::facts::Facts;
use super::ledger::{Held, Ledger, Member, union};
use crate::versions::{is_dated, lasting_words};

pub(super) struct Feed {
    /// In the order of their names.
    pub files: Vec<String>,
    pub records: Arc<RoaringBitmap>,
    /// What any of its versions holds, by attribute.
    pub held: Vec<Held>,
    /// What must be held elsewhere before it can go, and so what it holds for others.
    pub facts: Vec<Held>,
    /// The number of its cells.
    pub size: u64,
    pub has_headers: bool,
    /// Whether it has cells that were not read, so that it must stay.
    pub has_more: bool,
    /// Why its first file belongs to the entity.
    pub reason: String,
    pub warnings: Vec<String>,
}

impl Feed {
    pub fn of(&self, attribute: usize) -> Option<&Held> {
        find(&self.held, attribute)
    }

    fn new(members: &[&Member], digests: &[Digest], facts: &mut Facts) -> Self {
        let held = Held::merged(members.iter().flat_map(|member| member.columns.iter().cloned()));
        let own = members.iter().map(|member| &digests[member.digest]).collect_vec();
        let records =
            members[1..].iter().map(|member| &member.records).fold(Arc::clone(&members[0].records), union);
        Self {
            files: own.iter().map(|digest| digest.file.clone()).collect(),
            facts: facts.of(members, &own, &held, &records),
            records,
            size: held.iter().map(|held| held.cells.len()).sum(),
            held,
            has_headers: own[0].columns.iter().any(|column| !column.header.is_empty()),
            has_more: own.iter().any(|digest| digest.has_more),
            reason: members[0].reason.clone(),
            warnings: own.iter().flat_map(|digest| digest.warnings.iter().cloned()).unique().collect(),
        }
    }
}

/// `all` are in the order of their attributes.
pub(super) fn find(all: &[Held], attribute: usize) -> Option<&Held> {
    all.binary_search_by_key(&attribute, |held| held.attribute).ok().map(|place| &all[place])
}

/// In the order of their names.
pub(super) fn of(ledger: &Ledger, digests: &[Digest]) -> Vec<Feed> {
    let path = |member: &Member| digests[member.digest].title();
    let members = ledger.members.iter().sorted_by_key(|member| member.digest);
    let mut feeds = Vec::new();
    for alike in members.into_group_map_by(|member| lasting_words(&path(member))).into_values() {
        // Of several files with no date, such as `feed_1` and `feed_2`, none is another's version.
        let undated = alike.iter().filter(|member| !is_dated(&path(member))).count();
        let mut series: Vec<Vec<&Member>> = Vec::new();
        for member in alike {
            if undated > 1 && !is_dated(&path(member)) {
                feeds.push(vec![member]);
            } else if let Some(own) =
                series.iter_mut().find(|series| has_layout_of(member, series[series.len() - 1]))
            {
                own.push(member);
            } else {
                series.push(vec![member]);
            }
        }
        feeds.extend(series);
    }
    let feeds = feeds.into_iter().sorted_by_key(|members| members[0].digest);
    let mut facts = Facts::new(ledger);
    feeds.map(|members| Feed::new(&members, digests, &mut facts)).collect()
}

/// A feed gains or loses a column now and then, but not many.
fn has_layout_of(ours: &Member, theirs: &Member) -> bool {
    let is_shared = |held: &&Held| theirs.columns.iter().any(|other| other.attribute == held.attribute);
    ours.columns.iter().filter(is_shared).count() * 4 >= ours.columns.len().max(theirs.columns.len()) * 3
}
