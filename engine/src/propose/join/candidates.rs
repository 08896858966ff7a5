//! The joins worth trying, most promising first.

use itertools::Itertools;

use super::overlap::{ATTRIBUTES, COLUMNS};
use super::{Overlap, Search};
use crate::Result;
use crate::profile::{Role, is_generic, is_named_as_id};

/// Key-like columns of one side that are tried against everything on the other, ids first.
const MOST_KEY_LIKE: usize = 40;
/// A part of a composite key is tried against those on the other side that have this share of its values.
const PART_OVERLAP: f64 = 0.25;
const OPTIONS_PER_PART: usize = 3;
const MOST_COMPOSITES: usize = 8;
/// Whole keys that a split key is tried against, and the most parts whose every order is tried.
const MOST_WHOLES: usize = 2;
const MOST_PARTS_REORDERED: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Candidate {
    pub columns: Vec<usize>,
    pub attributes: Vec<usize>,
}

/// A queue by promise. An entry starts with the most keys that it could match, and gets a real
/// estimate only if it comes to the front, since that costs a pass over a column.
#[derive(Default)]
pub(super) struct Candidates {
    /// The most promising is last.
    waiting: Vec<Entry>,
}

struct Entry {
    promise: f64,
    is_estimated: bool,
    candidate: Candidate,
}

impl Candidates {
    /// Keys against as many columns on the other side.
    pub fn whole(search: &Search) -> Result<Self> {
        let Search { draft, dataset, overlap, namesakes, settings, .. } = search;
        let mut all = Self::default();
        let identifies = |role: Role, key_like: bool| key_like && role != Role::Amount;
        let columns = dataset
            .columns
            .iter()
            .positions(|column| identifies(column.role, column.statistics.is_key_like()));
        let columns = columns
            .sorted_by_key(|&column| dataset.columns[column].role)
            .take(MOST_KEY_LIKE)
            .chain(dataset.key().iter().copied().exactly_one().ok());
        let attributes = draft
            .attributes
            .iter()
            .positions(|attribute| identifies(attribute.role, attribute.is_key_like()));
        let attributes = attributes
            .sorted_by_key(|&attribute| draft.attributes[attribute].role)
            .take(MOST_KEY_LIKE)
            .chain(draft.key.iter().copied().exactly_one().ok());
        let named_ids = dataset.columns.iter().positions(|column| {
            is_named_as_id(&column.name, settings) && !is_generic(&column.name, settings)
        });
        let pairs =
            columns
                .cartesian_product(0..draft.attributes.len())
                .chain((0..dataset.columns.len()).cartesian_product(attributes.collect_vec()))
                .chain(named_ids.flat_map(|column| {
                    namesakes.of(column).iter().map(move |&attribute| (column, attribute))
                }));
        for (column, attribute) in pairs.sorted().dedup() {
            let (ours, theirs) = (&dataset.columns[column], &draft.attributes[attribute]);
            let is_key = dataset.key() == [column] || draft.key == [attribute];
            if overlap.could_share(column, attribute) {
                // Equal names are tried even where the estimate sees no overlap.
                let is_estimated = namesakes.has(column, attribute) && is_key;
                let promise = ours.statistics.distinct.min(theirs.distinct) as f64;
                all.waiting.push(Entry {
                    promise,
                    is_estimated,
                    candidate: Candidate { columns: vec![column], attributes: vec![attribute] },
                });
            }
        }
        let (own_key, master_key) = (dataset.key(), draft.key.as_slice());
        let from_ours = counterparts(own_key, draft.attributes.len(), |column, attribute| {
            search.part_score(column, attribute)
        })?;
        let from_theirs = counterparts(master_key, dataset.columns.len(), |attribute, column| {
            search.part_score(column, attribute)
        })?;
        let from_ours =
            from_ours.into_iter().map(|attributes| Candidate { columns: own_key.to_vec(), attributes });
        let from_theirs =
            from_theirs.into_iter().map(|columns| Candidate { columns, attributes: master_key.to_vec() });
        // Two composite keys can have some parts in common, as player and year are.
        let (columns, attributes): (Vec<_>, Vec<_>) =
            master_key.iter().filter_map(|&part| Some((namesakes.column_for(part)?, part))).unzip();
        let common = (columns.len() > 1).then_some(Candidate { columns, attributes });
        for candidate in from_theirs.chain(from_ours).chain(common).unique_by(|found| {
            found.columns.iter().copied().zip(found.attributes.clone()).sorted().collect_vec()
        }) {
            // The master's key names a record already. More columns could only split its rows off.
            let pads_key = !master_key.is_empty()
                && candidate.attributes.len() > master_key.len()
                && master_key.iter().all(|part| candidate.attributes.contains(part));
            if !pads_key {
                all.push_unestimable(search, candidate);
            }
        }
        Ok(all.sorted())
    }

    /// A composite key on one side against one column on the other.
    pub fn split(search: &Search) -> Self {
        let Search { draft, dataset, .. } = search;
        // A key of one column may be one part of the whole, and unique by luck.
        let orders = |key: &[usize], side: usize, whole: usize| match *key {
            [] => Vec::new(),
            [part] => search
                .overlap
                .affixes(side, whole)
                .filter(|&(other, _)| other != part)
                .map(|(other, leads)| if leads { vec![other, part] } else { vec![part, other] })
                .take(MOST_WHOLES)
                .collect(),
            _ if key.len() <= MOST_PARTS_REORDERED => key.iter().copied().permutations(key.len()).collect(),
            _ => vec![key.to_vec()],
        };
        let is_whole = |role: Role, key_like: bool| {
            key_like && matches!(role, Role::Identifier | Role::FreeText | Role::Quantity)
        };
        let attributes =
            draft.attributes.iter().positions(|attribute| is_whole(attribute.role, attribute.is_key_like()));
        let columns =
            dataset.columns.iter().positions(|column| is_whole(column.role, column.statistics.is_key_like()));
        let mut all = Self::default();
        for attribute in attributes.take(MOST_WHOLES) {
            for columns in orders(dataset.key(), COLUMNS, attribute) {
                all.push_unestimable(search, Candidate { columns, attributes: vec![attribute] });
            }
        }
        for column in columns.take(MOST_WHOLES) {
            for attributes in orders(&draft.key, ATTRIBUTES, column) {
                all.push_unestimable(search, Candidate { columns: vec![column], attributes });
            }
        }
        all.sorted()
    }

    fn push_unestimable(&mut self, search: &Search, candidate: Candidate) {
        let promise = search.dataset.rows().min(search.draft.records) as f64;
        self.waiting.push(Entry { promise, is_estimated: true, candidate });
    }

    fn sorted(mut self) -> Self {
        self.waiting.reverse();
        self.waiting.sort_by(|a, b| a.promise.total_cmp(&b.promise));
        self
    }

    /// The most promising candidate that could match more than `floor` keys.
    pub fn next_above(&mut self, floor: f64, overlap: &Overlap) -> Result<Option<Candidate>> {
        while let Some(entry) = self.waiting.pop_if(|entry| entry.promise > floor) {
            if entry.is_estimated {
                return Ok(Some(entry.candidate));
            }
            let promise = overlap.shared(entry.candidate.columns[0], entry.candidate.attributes[0])?;
            if promise > floor {
                let place = self.waiting.partition_point(|other| other.promise < promise);
                self.waiting.insert(place, Entry { promise, is_estimated: true, ..entry });
            }
        }
        Ok(None)
    }
}

impl Search<'_> {
    /// How well a column and an attribute would serve as one part of a composite key.
    fn part_score(&self, column: usize, attribute: usize) -> Result<Option<f64>> {
        let (ours, theirs) =
            (self.dataset.columns[column].statistics.distinct, self.draft.attributes[attribute].distinct);
        let shared = if self.overlap.could_share(column, attribute) {
            self.overlap.shared(column, attribute)?
        } else {
            0.0
        };
        let named = self.namesakes.has(column, attribute);
        let is_option = shared > 0.0 && (named || shared >= PART_OVERLAP * ours.min(theirs) as f64);
        Ok(is_option.then(|| shared / ours.max(theirs) as f64 + f64::from(named)))
    }
}

/// The best ways to give each part of a composite key a counterpart among `others`.
fn counterparts(
    key: &[usize],
    others: usize,
    score: impl Fn(usize, usize) -> Result<Option<f64>>,
) -> Result<Vec<Vec<usize>>> {
    if key.len() < 2 {
        return Ok(Vec::new());
    }
    let options = |&part: &usize| -> Result<Vec<(f64, usize)>> {
        let scored: Vec<_> = (0..others)
            .map(|other| Ok(score(part, other)?.map(|score| (score, other))))
            .collect::<Result<_>>()?;
        Ok(scored
            .into_iter()
            .flatten()
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
            .take(OPTIONS_PER_PART)
            .collect())
    };
    let total = |way: &[(f64, usize)]| way.iter().map(|option| option.0).sum::<f64>();
    let ways = key.iter().map(options).collect::<Result<Vec<_>>>()?.into_iter().multi_cartesian_product();
    let ways = ways
        .filter(|way| way.iter().map(|option| option.1).all_unique())
        .sorted_by(|a, b| total(b).total_cmp(&total(a)));
    Ok(ways.take(MOST_COMPOSITES).map(|way| way.iter().map(|option| option.1).collect()).collect())
}
