//! The joins that a search confirmed on all rows, for a person to choose among.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Chosen, Search};
use crate::Result;

const MOST_LISTED: usize = 5;
const ACCIDENTAL: &str =
    "Its values overlap, but that may be an accident: too little bears it out as a join.";

#[derive(Clone)]
pub struct Lead {
    pub columns: Vec<usize>,
    pub attributes: Vec<usize>,
    /// Distinct keys that both sides have.
    pub keys: u64,
    pub reason: String,
    is_supported: bool,
}

impl Lead {
    fn of(chosen: &Chosen, support: Option<&str>) -> Self {
        Self {
            columns: chosen.columns.clone(),
            attributes: chosen.attributes.clone(),
            keys: chosen.matches.keys,
            reason: support.unwrap_or(ACCIDENTAL).to_owned(),
            is_supported: support.is_some(),
        }
    }
}

impl Search<'_> {
    /// As `support`, but the join is remembered whatever comes of it.
    pub(super) fn weigh(&self, chosen: &Chosen) -> Result<Option<String>> {
        let support = self.support(chosen)?;
        self.weighed.borrow_mut().push(Lead::of(chosen, support.as_deref()));
        Ok(support)
    }

    /// The proposed join, then the other sound ones, then those that may be accidents.
    pub(super) fn leads(&self, proposed: Option<&Chosen>) -> Vec<Lead> {
        let others = self.weighed.take().into_iter().sorted_by_key(|it| Reverse((it.is_supported, it.keys)));
        let all = proposed.map(|chosen| Lead::of(chosen, Some(&chosen.reason))).into_iter().chain(others);
        all.filter(|lead| lead.keys > 0)
            .unique_by(|lead| (lead.columns.clone(), lead.attributes.clone()))
            .take(MOST_LISTED)
            .collect()
    }
}
