//! Decides whether matching values are a join or an accident, as tickers and currency codes are.

use itertools::Itertools;

use super::{Candidate, Chosen, Search};
use crate::master::Matches;
use crate::profile::{Role, is_generic, is_named_as_id};
use crate::propose::chance::{SURPRISING, Trial};
use crate::propose::{JoinedSample, same};
use crate::settings::reaches;
use crate::values::{BaseType, Values};
use crate::{Result, names};

/// Overlap must go this share of the way from chance to complete. Real codes are not spread evenly,
/// so unrelated lists overlap several times more than their shapes predict.
pub const LIFT: f64 = 0.25;
/// A small overlap of two keys still counts if it is this many times what chance gives.
pub const FAR_BEYOND: f64 = 1000.0;
/// Where a side's values repeat, it refers to the other's, so most of them should be found.
pub const REFERENCE_LIFT: f64 = 0.6;
/// One or two shared words, such as `OPEN`, are a coincidence whatever their shape.
pub const LEAST_SHARED: f64 = 3.0;
/// Pairs under different names that are tried as a witness, for each join that needs one.
const MOST_WITNESSES: usize = 50_000;
/// Names this alike halve the surprise that an overlap needs.
const SIMILAR_NAMES: f64 = 0.5;
/// Digits below which a number could be two others written together by accident.
pub const SHORT_NUMBER: usize = 6;

impl Search<'_> {
    /// Why the join is no accident, or nothing if it may be one.
    pub(super) fn support(&self, chosen: &Chosen) -> Result<Option<String>> {
        if chosen.matches.keys == 0 || self.is_descriptive(chosen) {
            return Ok(None);
        }
        let sample = || JoinedSample::new(self.draft, self.dataset, &chosen.matches.record_of, self.settings);
        let rival = self
            .named_like(&self.draft.key)
            .filter(|rival| rival.attributes.iter().any(|part| !chosen.attributes.contains(part)));
        if let Some(rival) = rival
            && self.is_refuted(&sample()?, &rival)
        {
            return Ok(None);
        }
        if let Some(reason) = self.inherent_support(chosen)? {
            return Ok(Some(reason.to_owned()));
        }
        Ok(self.witness(&sample()?, chosen).map(|(column, attribute)| {
            let (column, attribute) =
                (&self.dataset.columns[column].name, &self.draft.attributes[attribute].id);
            format!("On the joined rows `{column}` agrees with `{attribute}`, which chance would not give.")
        }))
    }

    /// Whether it is no key or id on either side, and only a few values meet: customers and
    /// suppliers both have cities, and are not joined by them.
    fn is_descriptive(&self, chosen: &Chosen) -> bool {
        let (&[column], &[attribute]) = (&*chosen.columns, &*chosen.attributes) else { return false };
        let (ours, theirs) = (&self.dataset.columns[column], &self.draft.attributes[attribute]);
        let is_id = |name: &str, role: Role| role == Role::Identifier && is_named_as_id(name, self.settings);
        if self.is_own_key(&[column])
            || self.is_master_key(&[attribute])
            || is_id(&ours.name, ours.role)
            || is_id(&theirs.id.0, theirs.role)
        {
            return false;
        }
        match (ours.statistics.is_key_like(), theirs.is_key_like()) {
            // Equal quantities do not make two rows one thing, however many there are.
            _ if ours.role == Role::Quantity || theirs.role == Role::Quantity => true,
            (true, true) => !self.is_broad(chosen),
            (true, false) => (chosen.matches.keys as f64) < REFERENCE_LIFT * theirs.distinct as f64,
            (false, _) => (chosen.matches.keys as f64) < REFERENCE_LIFT * ours.statistics.distinct as f64,
        }
    }

    /// Whether the dataset has the master's key by name, and that key says that these are other records.
    fn is_refuted(&self, sample: &JoinedSample, rival: &Candidate) -> bool {
        rival.columns.iter().zip(&rival.attributes).any(|(&column, &attribute)| {
            let (seen, ours) = (sample.compare(column, attribute), &self.dataset.columns[column]);
            ours.role <= Role::Date
                && !is_generic(&ours.name, self.settings)
                && seen.agreeing * 2 < seen.compared
        })
    }

    fn inherent_support(&self, chosen: &Chosen) -> Result<Option<&'static str>> {
        const BY_NAME: &str = "Both sides give it the same specific name.";
        const BY_OVERLAP: &str = "Its values overlap far more than values of their shape do by chance.";
        let parts = chosen.columns.iter().copied().zip(chosen.attributes.iter().copied()).collect_vec();
        let is_broad = self.is_broad(chosen);
        let are_keys = self.is_own_key(&chosen.columns) && self.is_master_key(&chosen.attributes);
        let are_dates = |&(column, _): &(usize, usize)| self.dataset.columns[column].role == Role::Date;
        if chosen.columns.len() != chosen.attributes.len() {
            // Two small numbers written together are found in any numbering.
            let is_small_number =
                |values: &Values| values.base == BaseType::Decimal && values.extent.digits < SHORT_NUMBER;
            let whole = match (&*chosen.columns, &*chosen.attributes) {
                (&[column], _) => &self.dataset.columns[column].values,
                (_, attributes) => &self.draft.attributes[attributes[0]].values,
            };
            return Ok((is_broad && !is_small_number(whole)).then_some(BY_OVERLAP));
        }
        if parts.iter().all(|&(column, attribute)| self.has_specific_name(column, attribute)) {
            return Ok(Some(BY_NAME));
        }
        let is_named_text = |&(column, attribute): &(usize, usize)| {
            self.namesakes.has(column, attribute)
                && self.dataset.columns[column].values.matches_as == BaseType::Text
        };
        if are_keys && is_broad && parts.iter().all(is_named_text) {
            return Ok(Some(
                "It is the key of both sides, under one name, and its values are no mere numbering.",
            ));
        }
        // Any two calendars overlap, so dates need to be what both sides are about.
        if parts.iter().all(are_dates) {
            let named = parts.iter().all(|&(column, attribute)| self.namesakes.has(column, attribute));
            return Ok((are_keys || named).then_some("Both sides are series by date."));
        }
        for &(column, attribute) in parts.iter().filter(|part| !are_dates(part)) {
            let shared = if parts.len() == 1 {
                chosen.matches.keys as f64
            } else {
                self.overlap.shared(column, attribute)?
            };
            let convincing = self.has_specific_name(column, attribute)
                || self.is_beyond_chance(column, attribute, self.overlap.trial(column, attribute, shared));
            if convincing && (parts.len() == 1 || is_broad) {
                return Ok(Some(BY_OVERLAP));
            }
        }
        Ok(None)
    }

    /// Whether a good part of the smaller side matched. One value of an enumeration is no part at all.
    fn is_broad(&self, chosen: &Chosen) -> bool {
        let Matches { keys, groups, .. } = &chosen.matches;
        let smaller = groups.distinct.min(self.draft.records as u64);
        *keys as f64 >= LIFT * smaller as f64 && (*keys > 1 || groups.repeats() == 0)
    }

    fn is_beyond_chance(&self, column: usize, attribute: usize, trial: Trial) -> bool {
        let (ours, theirs) = (&self.dataset.columns[column], &self.draft.attributes[attribute]);
        let similar = !is_generic(&ours.name, self.settings)
            && names::similarity(&ours.name, &theirs.id.0) >= SIMILAR_NAMES;
        let are_ids = ours.role.max(theirs.role) == Role::Identifier
            && self.is_own_key(&[column])
            && self.is_master_key(&[attribute]);
        let far_beyond = are_ids && trial.held >= FAR_BEYOND * trial.by_chance * trial.tried;
        let fewer_repeat = if ours.statistics.distinct <= theirs.distinct {
            !ours.statistics.is_key_like()
        } else {
            !theirs.is_key_like()
        };
        trial.held >= if similar { 2.0 } else { LEAST_SHARED }
            && trial.surprise() >= SURPRISING / if similar { 2.0 } else { 1.0 }
            && (far_beyond || trial.lift() >= if fewer_repeat { REFERENCE_LIFT } else { LIFT })
    }

    /// `supplierID` on both sides, or `id` in suppliers.csv against `supplier_id`. Not `id` on both.
    fn has_specific_name(&self, column: usize, attribute: usize) -> bool {
        let (ours, theirs) = (&self.dataset.columns[column], &self.draft.attributes[attribute]);
        let founder =
            theirs.sources.first().map_or("", |source| &self.draft.members[source.member].dataset.name);
        let is_equal =
            theirs.headers.contains(&names::folded(&ours.name)) && !is_generic(&ours.name, self.settings);
        let refers = refers_to(&theirs.id.0, &self.dataset.name, &ours.name)
            || refers_to(&ours.name, founder, &theirs.id.0);
        ours.named && ours.role != Role::Amount && (is_equal || refers)
    }

    /// Another column and attribute that agree on the joined rows, and are no copy of the key.
    fn witness(&self, sample: &JoinedSample, chosen: &Chosen) -> Option<(usize, usize)> {
        let copies_key = |column: usize| {
            self.dataset.columns[column].role == Role::Counter
                || chosen.columns.iter().any(|&key| {
                    let seen = sample.columns[column].compare(&sample.columns[key]);
                    seen.agreeing * 2 > seen.compared
                })
        };
        let attempts = (self.dataset.columns.len() * self.draft.attributes.len()) as f64;
        let columns = (0..self.dataset.columns.len()).filter(|&column| !copies_key(column));
        let named = columns
            .clone()
            .flat_map(|column| self.namesakes.of(column).iter().map(move |&attribute| (column, attribute)));
        named.chain(columns.cartesian_product(0..self.draft.attributes.len()).take(MOST_WITNESSES)).find(
            |&(column, attribute)| {
                let (seen, named) =
                    (sample.compare(column, attribute), self.namesakes.has(column, attribute));
                let share = if named { self.settings.same_name_percent } else { self.settings.same_percent };
                let (ours, theirs) = sample.columns[column].against(&sample.attributes[attribute]);
                seen.agreeing > 0
                    && reaches(seen.agreeing, seen.compared, share)
                    && seen.compared * 2 >= seen.either
                    && {
                        let trial = Trial::of_agreement(ours, theirs);
                        (same::is_beyond_chance(trial) && trial.surprise() >= SURPRISING + attempts.ln())
                            || (named && self.is_broad(chosen) && trial.surprise() >= SURPRISING / 2.0)
                    }
            },
        )
    }
}

/// Whether `name` is a word of a dataset's name and then its column's: `customer_id`, for `id` in cust_2025.csv.
pub fn refers_to(name: &str, dataset: &str, column: &str) -> bool {
    let (words, column) = (names::words(name), names::words(column));
    let Some([thing]) = words.strip_suffix(column.as_slice()) else { return false };
    names::words(dataset).iter().any(|word| {
        let singular = word.strip_suffix("ies").or(word.strip_suffix('s')).unwrap_or(word);
        singular.len().min(thing.len()) >= 3
            && (thing.starts_with(singular) || singular.starts_with(thing.as_str()))
    })
}
