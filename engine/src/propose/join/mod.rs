//! Finds the columns on which a dataset joins the master, and the shape of that join.

mod candidates;
mod leads;
mod overlap;
mod reconciled;
mod support;
mod twin;

use std::cell::RefCell;
use std::cmp::Reverse;

use itertools::Itertools;

use self::candidates::{Candidate, Candidates};
pub use self::leads::Lead;
use self::overlap::Overlap;
pub use self::overlap::crowding;
pub use self::support::{FAR_BEYOND, LEAST_SHARED, LIFT, REFERENCE_LIFT, SHORT_NUMBER, refers_to};
use super::Namesakes;
use crate::master::{Draft, Matches, Shape};
use crate::profile::Dataset;
use crate::reconcile::Rules;
use crate::settings::reaches;
use crate::table::NO_ROW;
use crate::{Engine, Result, Settings};

/// Joins that match this share of the best one's distinct keys are tied with it.
const TIE_PERCENT: f64 = 95.0;
/// An estimate this far below the best confirmed join cannot be tied with it.
const ESTIMATE_MARGIN: f64 = 0.85;
/// Each is a plan over all rows. They are tried in order of promise.
const MOST_CONFIRMED: usize = 40;
/// A side with this share of distinct keys has faults, not many rows per key.
const ONE_PERCENT: f64 = 99.0;
/// If this share of keys repeat equally often on both sides, the rows are the same things.
const EVEN_PERCENT: f64 = 90.0;

pub struct Chosen {
    pub columns: Vec<usize>,
    pub attributes: Vec<usize>,
    pub matches: Matches,
    pub shape: Shape,
    /// Why it is no accident, as a sentence.
    pub reason: String,
    /// In place of equal keys.
    pub rules: Option<Rules>,
}

#[derive(Clone)]
pub enum Given {
    Keys { columns: Vec<usize>, attributes: Vec<usize>, exact: bool },
    Rules(Rules),
}

struct Search<'a> {
    engine: &'a Engine,
    draft: &'a Draft,
    dataset: &'a Dataset,
    namesakes: &'a Namesakes,
    settings: &'a Settings,
    overlap: Overlap<'a>,
    weighed: RefCell<Vec<Lead>>,
}

/// `given` is a person's choice of columns and attributes, which needs no support. It also gives the
/// joins that were found on the way, of which there are none if one is given.
pub fn find_join(
    engine: &Engine,
    draft: &Draft,
    dataset: &Dataset,
    namesakes: &Namesakes,
    given: Option<&Given>,
    settings: &Settings,
) -> Result<(Option<Chosen>, Vec<Lead>)> {
    if draft.attributes.is_empty() {
        return Ok((None, Vec::new()));
    }
    let overlap = Overlap::new(draft, dataset)?;
    let search = Search { engine, draft, dataset, namesakes, settings, overlap, weighed: RefCell::default() };
    if let Some(Given::Rules(rules)) = given {
        return Ok((search.reconciled(Some(rules))?, Vec::new()));
    }
    if let Some(Given::Keys { columns, attributes, exact }) = given.cloned() {
        let chosen = search.confirm_in(&Candidate { columns, attributes }, exact)?;
        return Ok((Some(Chosen { reason: "It was chosen by a person.".to_owned(), ..chosen }), Vec::new()));
    }
    let chosen = search.propose()?;
    let leads = search.leads(chosen.as_ref());
    if !namesakes.is_next_batch
        && chosen.as_ref().is_none_or(|chosen| chosen.shape == Shape::ManyToMany)
        && let Some(reconciled) = search.reconciled(None)?
    {
        return Ok((Some(reconciled), leads));
    }
    Ok((chosen, leads))
}

impl Search<'_> {
    fn propose(&self) -> Result<Option<Chosen>> {
        if let Some(twin) = self.namesakes.twin {
            return self.as_twin(twin);
        }
        if let Some(chosen) = self.best(Candidates::whole(self)?)? {
            return Ok(Some(chosen));
        }
        if let Some(chosen) = self.best(Candidates::split(self))? {
            return Ok(Some(chosen));
        }
        // The next batch shares no key today, but the recipe should join on it once it does.
        let by_name = self.named_like(&self.draft.key).filter(|_| self.namesakes.is_next_batch);
        Ok(by_name
            .map(|candidate| self.confirm(&candidate))
            .transpose()?
            .filter(|chosen| chosen.matches.keys == 0))
    }

    fn best(&self, mut candidates: Candidates) -> Result<Option<Chosen>> {
        let mut accepted: Vec<Chosen> = Vec::new();
        let most = |accepted: &[Chosen]| accepted.iter().map(|chosen| chosen.matches.keys).max().unwrap_or(0);
        for _ in 0..MOST_CONFIRMED {
            let Some(candidate) =
                candidates.next_above(most(&accepted) as f64 * ESTIMATE_MARGIN, &self.overlap)?
            else {
                break;
            };
            let chosen = self.confirm(&candidate)?;
            accepted.extend(self.weigh(&chosen)?.map(|reason| Chosen { reason, ..chosen }));
        }
        let best = most(&accepted);
        let tied = accepted.into_iter().filter(|chosen| reaches(chosen.matches.keys, best, TIE_PERCENT));
        Ok(tied.min_by_key(|chosen| {
            let keys = usize::from(self.is_master_key(&chosen.attributes))
                + usize::from(self.is_own_key(&chosen.columns));
            let role = chosen.columns.iter().map(|&column| self.dataset.columns[column].role).max();
            let Matches { keys: matched, records, rows, .. } = chosen.matches;
            // In tenths, so that a few faulty keys do not decide.
            let fan_out = (10 * (records + rows) + matched / 2) / matched;
            (
                chosen.shape,
                fan_out,
                role,
                Reverse(keys),
                Reverse(chosen.matches.keys),
                chosen.columns.clone(),
                chosen.attributes.clone(),
            )
        }))
    }

    /// The columns that are named like these attributes, if all are.
    fn named_like(&self, attributes: &[usize]) -> Option<Candidate> {
        let columns: Vec<usize> = attributes
            .iter()
            .map(|&attribute| self.namesakes.column_for(attribute))
            .collect::<Option<_>>()?;
        (!columns.is_empty()).then(|| Candidate { columns, attributes: attributes.to_vec() })
    }

    fn confirm(&self, candidate: &Candidate) -> Result<Chosen> {
        self.confirm_in(candidate, false)
    }

    fn confirm_in(&self, candidate: &Candidate, exact: bool) -> Result<Chosen> {
        let Candidate { columns, attributes } = candidate.clone();
        let matches = Matches::find(
            &self.engine.planner,
            &self.draft.key_columns(&attributes),
            self.dataset,
            &columns,
            exact,
        )?;
        let shape = self.shape(candidate, &matches);
        Ok(Chosen {
            columns,
            attributes,
            matches,
            shape,
            reason: "It is named like the master's key.".to_owned(),
            rules: None,
        })
    }

    fn shape(&self, candidate: &Candidate, matches: &Matches) -> Shape {
        let keyed_rows = matches.groups.distinct + matches.groups.repeats();
        let one_row =
            self.is_own_key(&candidate.columns) || reaches(matches.groups.distinct, keyed_rows, ONE_PERCENT);
        // A few matched records can be unique by luck, in an attribute whose values repeat.
        let repeats_elsewhere =
            matches!(*candidate.attributes, [only] if !self.draft.attributes[only].is_key_like());
        let one_record = self.is_master_key(&candidate.attributes)
            || (reaches(matches.keys, matches.records, ONE_PERCENT) && !repeats_elsewhere);
        match (one_row, one_record) {
            (true, true) => Shape::OneToOne,
            (true, false) => Shape::OneToMany,
            (false, _) if matches.records > matches.keys && repeats_evenly(matches) => Shape::OneToOne,
            (false, true) => Shape::ManyToOne,
            (false, false) => Shape::ManyToMany,
        }
    }

    fn is_own_key(&self, columns: &[usize]) -> bool {
        columns.iter().sorted().eq(self.dataset.key().iter().sorted())
    }

    fn is_master_key(&self, attributes: &[usize]) -> bool {
        attributes.iter().sorted().eq(self.draft.key.iter().sorted())
    }
}

/// Whether the keys that repeat do so equally often on both sides.
fn repeats_evenly(matches: &Matches) -> bool {
    let mut counts = vec![[0u32; 2]; matches.record_of.len()];
    for (side, firsts) in [&*matches.row_of, &*matches.groups.first].into_iter().enumerate() {
        firsts.iter().filter(|&&first| first != NO_ROW).for_each(|&first| counts[first as usize][side] += 1);
    }
    let repeated = counts.iter().filter(|[records, rows]| *records > 0 && *records.max(rows) > 1);
    reaches(
        repeated.clone().filter(|[records, rows]| records == rows).count() as u64,
        repeated.count() as u64,
        EVEN_PERCENT,
    )
}
