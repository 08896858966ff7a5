//! Finds the rules by which two tables' rows pair.
//!
//! [`leads`] are columns whose values overlap under some conversion. A [`trial`] on a sample shows which of
//! them, with a [`clock`] or without, tell a row's partner from all other rows. The pairs then show the [`fields`].
//! A sample only chooses the rules. Every count that is reported comes from running them on all rows.

mod clock;
mod fields;
mod leads;
mod shape;
mod trial;

use itertools::Itertools;

use super::alike::{Likeness, MOST_ROWS};
use super::rules::{Alike, Condition, Pass, Rules, Test};
use super::{Progress, Sides};
use crate::convert::{Conversion, Simplify};
use crate::profile::{Dataset, Role};
use crate::table::Row;
use crate::values::BaseType;
use crate::{Engine, Result, Settings, sample};

/// Rows of each side on which rules are tried.
const SAMPLED: usize = 1_000;
/// The columns of a wider table that are looked at.
const MOST_COLUMNS: usize = 300;
/// Leftovers beyond this are not tried by similar text unasked, since that takes long.
const MOST_LEFT_OVER: usize = 50_000;

struct Search<'a> {
    sides: Sides<'a>,
    samples: [Vec<Row>; 2],
    settings: &'a Settings,
}

/// Also gives the rules' pairs, unless they must be run again to get those.
pub(super) fn rules(engine: &Engine, sides: Sides, settings: &Settings) -> Result<(Rules, Option<Progress>)> {
    let (mut rules, progress) = passes(engine, sides, true, settings)?;
    engine.start("Finding the fields to compare")?;
    Search::new(sides, settings).add_fields(&mut rules, &progress.pairs)?;
    // Fields decide between rows that are otherwise equally close.
    let is_final = rules.fields.is_empty() || !progress.pairs.iter().any(|pair| pair.is_tied);
    Ok((rules, is_final.then_some(progress)))
}

/// The passes, and their pairs. Similar text is tried only `by_text`.
pub(super) fn passes(
    engine: &Engine,
    sides: Sides,
    by_text: bool,
    settings: &Settings,
) -> Result<(Rules, Progress)> {
    let (mut rules, mut progress) = (Rules::default(), Progress::new(sides, None));
    if sides.iter().any(|side| side.rows() == 0) {
        return Ok((rules, progress));
    }
    engine.start("Finding the columns that correspond")?;
    let search = Search::new(sides, settings);
    let leads = search.leads()?;
    engine.start("Finding what identifies a row")?;
    // A name that happens to be written alike is only the best case of a similar one.
    let is_prose =
        |key: &trial::Key| by_text && key.is_prose && sides.iter().all(|side| side.rows() <= MOST_LEFT_OVER);
    let key = search.key(&leads)?;
    drop(leads);
    let by_likeness = match &key {
        Some(key) if !is_prose(key) => None,
        _ if by_text && sides.iter().all(|side| side.rows() <= MOST_ROWS && has_names(side)) => {
            engine.start("Comparing text")?;
            Likeness::learn(&Alike::default(), None, sides, &progress)?
        }
        _ => None,
    };
    if let Some(likeness) = by_likeness {
        add_likeness(likeness, &mut rules, &mut progress);
    } else if let Some(key) = key {
        let (pairing, sum) = search.shape(&key)?;
        rules.fields.extend(sum);
        rules.passes.push(Pass::on(key.conditions.clone(), pairing));
        progress.run(engine, &rules.passes, 0, sides, &[])?;
        if let Some(conditions) = search.loosened(&key.conditions)? {
            let known = progress.pairs.len();
            rules.passes.push(Pass::on(conditions, pairing));
            progress.run(engine, &rules.passes, 1, sides, &[])?;
            rules.passes.truncate(1 + usize::from(progress.pairs.len() > known));
        }
        let is_few =
            |side: usize| progress.open(side, false).len() <= MOST_LEFT_OVER && has_names(sides[side]);
        if by_text
            && pairing.many().is_none()
            && is_few(0)
            && is_few(1)
            && let Some(likeness) = Likeness::learn(&Alike::default(), Some(pairing), sides, &progress)?
        {
            add_likeness(likeness, &mut rules, &mut progress);
        }
    }
    Ok((rules, progress))
}

fn add_likeness(likeness: Likeness, rules: &mut Rules, progress: &mut Progress) {
    let (number, known, alike) = (rules.passes.len(), progress.pairs.len(), Alike::default());
    likeness.pair(number, alike.least, progress);
    if progress.pairs.len() > known || (number > 0 && !progress.suggested.is_empty()) {
        rules.passes.push(Pass { pairing: likeness.pairing(), alike: Some(alike), ..Pass::default() });
        progress.likenesses.push((number, likeness));
    } else {
        progress.suggested.clear();
    }
}

/// Whether it has words that could tell its rows apart, alone or together.
fn has_names(dataset: &Dataset) -> bool {
    let is_wordy = |column: &&crate::profile::TypedColumn| {
        column.role == Role::FreeText
            || (column.values.matches_as == BaseType::Text && column.statistics.prose >= 0.5)
    };
    let variety = dataset.columns.iter().filter(is_wordy).map(|column| column.statistics.distinct);
    variety.max().unwrap_or(0) * 10 >= (dataset.rows() as u64).min(MOST_LEFT_OVER as u64)
}

impl<'a> Search<'a> {
    fn new(sides: Sides<'a>, settings: &'a Settings) -> Self {
        Self {
            sides,
            samples: sides.map(|side| sample::of_size(side.rows(), SAMPLED, settings.seed)),
            settings,
        }
    }

    /// Some of a column's different values, in the order of the rows.
    fn values(&self, side: usize, column: usize, most: usize) -> Result<Vec<String>> {
        let cells =
            self.sides[side].columns[column].values.keyed().take(&self.samples[side])?.to_strings()?;
        let all = cells.into_iter().filter(|text| !text.is_empty()).unique().collect_vec();
        Ok(all.iter().step_by(all.len().div_ceil(most).max(1)).cloned().collect())
    }

    fn columns(&self, side: usize) -> impl Iterator<Item = usize> {
        self.sides[side].columns.iter().take(MOST_COLUMNS).positions(|column| column.statistics.filled > 0)
    }

    /// The same conditions without case and punctuation, if any compares text.
    fn loosened(&self, conditions: &[Condition]) -> Result<Option<Vec<Condition>>> {
        let mut loose = conditions.to_vec();
        for condition in loose.iter_mut().filter(|condition| condition.test == Test::Equal) {
            let cells = |side: usize| {
                condition.operands()[side]
                    .cells(self.sides[side], Some(&self.samples[side]), false)?
                    .to_strings()
            };
            if super::both(cells)?
                .iter()
                .flatten()
                .any(|text| !text.is_empty() && !crate::values::looks_typed(text))
            {
                let operands = condition
                    .operands()
                    .map(|operand| operand.clone().then(Conversion::Simplify(Simplify {})));
                *condition = Condition::of(operands, Test::Equal);
            }
        }
        Ok((loose != conditions).then_some(loose))
    }
}
