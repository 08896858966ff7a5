//! Sets the values that people have chosen for the master, for as long as its sources say what they saw.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::regroup::{Regrouped, number_of};
use super::survivorship::Survivors;
use super::{Attribute, Draft};
use crate::Result;
use crate::edits::{Edits, Operation, Outcome, State, Style};
use crate::table::{Column, NO_ROW, Row};
use crate::values::{BaseType, DecimalMark, Tally, Values, agree};
use crate::wording::{excerpt, list};

/// The values to set in one attribute, by record.
pub(super) type Overrides = HashMap<Row, String>;

impl Draft {
    /// Gives each attribute's overrides, and writes the outcome of each.
    pub(super) fn overrides(
        &self,
        edits: &Edits,
        regrouped: &Regrouped,
        outcomes: &mut [Outcome],
    ) -> Result<Vec<Overrides>> {
        let mut all = vec![Overrides::default(); self.attributes.len()];
        for (record, key) in &regrouped.keys {
            self.key
                .iter()
                .zip(key)
                .filter(|(_, value)| !value.is_empty())
                .for_each(|(&part, value)| drop(all[part].insert(*record, value.clone())));
        }
        let mut asked: HashMap<usize, Vec<_>> = HashMap::default();
        for (edit, outcome) in edits.edits.iter().zip(outcomes).filter(|(edit, _)| edit.latest().corrects()) {
            let Operation::Override { record, attribute, from, to } = edit.operation() else { continue };
            let position = self.attributes.iter().position(|known| known.id.0 == *attribute);
            match position.zip(regrouped.records.get(&number_of(record)).filter(|&&record| record != NO_ROW))
            {
                Some((position, &record)) => asked.entry(position).or_default().push((
                    record,
                    from,
                    to,
                    edits.is_pinned(edit),
                    outcome,
                )),
                None => *outcome = State::Orphaned.because("The master lacks its record or attribute"),
            }
        }
        for (position, asked) in asked {
            let attribute = &self.attributes[position];
            let said = attribute.said(&asked.iter().map(|asked| asked.0).collect_vec())?;
            for ((record, from, to, is_pinned, outcome), said) in asked.into_iter().zip(said) {
                *outcome = match typed(to, &attribute.values) {
                    Some(to) if self.spoils_key(position, record, &to, &all[position])? => {
                        State::Blocked.because("Its key would be empty, or another record's")
                    }
                    None => {
                        State::Blocked.because(format!("`{}` is not of the attribute's type", excerpt(to)))
                    }
                    Some(to) => {
                        let outcome = judge(
                            &said,
                            from.as_deref().unwrap_or(&said),
                            &to,
                            is_pinned,
                            attribute.values.base,
                        );
                        all[position].extend((outcome.state == State::Applied).then_some((record, to)));
                        outcome
                    }
                };
                outcome.row = Some(record);
                if from.is_none() || outcome.state == State::Stale {
                    outcome.found = said.iter().map(|text| text.as_str().into()).collect();
                }
            }
        }
        Ok(all)
    }

    /// Whether a value would leave a record with no key of its own. `set` has the attribute's other overrides.
    fn spoils_key(&self, position: usize, record: Row, to: &str, set: &Overrides) -> Result<bool> {
        if !self.key.contains(&position) {
            return Ok(false);
        }
        let mut rivals = set.iter().filter(|(_, value)| *value == to).map(|(&other, _)| other).collect_vec();
        for source in self.attributes[position].sources.iter().filter(|_| !to.is_empty()) {
            let holders = source.aligned(self.records)?.shown.find(usize::MAX, |text| text == to)?;
            rivals
                .extend(holders.into_iter().map(|(other, _)| other).filter(|other| !set.contains_key(other)));
        }
        rivals.retain(|&other| other != record);
        for &part in self.key.iter().filter(|&&part| part != position) {
            let (own, theirs) =
                (self.attributes[part].said(&[record])?, self.attributes[part].said(&rivals)?);
            rivals = rivals
                .into_iter()
                .zip(theirs)
                .filter(|(_, said)| *said == own[0])
                .map(|pair| pair.0)
                .collect();
        }
        Ok(to.is_empty() || !rivals.is_empty())
    }
}

impl Attribute {
    /// For each of some records, the different values that its sources give.
    fn said(&self, records: &[Row]) -> Result<Vec<Vec<String>>> {
        let sources: Vec<Vec<String>> =
            self.sources.iter().map(|source| source.at(records)?.shown.to_strings()).try_collect()?;
        let of = |place: usize| {
            sources
                .iter()
                .map(|cells| cells[place].clone())
                .filter(|text| !text.is_empty())
                .unique()
                .collect()
        };
        Ok((0..records.len()).map(of).collect())
    }
}

fn judge(said: &[String], seen: &[String], to: &str, is_pinned: bool, base: BaseType) -> Outcome {
    let is_same = |a: &str, b: &str| if base == BaseType::Text { a == b } else { agree(a, b) };
    let is_it = |text: &String| is_same(text, to);
    let is_known = |text: &String| is_it(text) || seen.iter().any(|old| is_same(old, text));
    // Another spelling is news only if no source keeps a known one.
    let is_respelt = |text: &String| said.iter().any(is_known) && seen.iter().any(|old| agree(old, text));
    let news = said.iter().filter(|text| !is_known(text) && !is_respelt(text)).collect_vec();
    match () {
        () if said.iter().all(is_it) && said.is_empty() == to.is_empty() => State::Absorbed.into(),
        () if is_pinned => State::Applied.into(),
        () if !news.is_empty() => State::Stale.because(format!(
            "A source now has {}",
            list(news.iter().map(|text| format!("`{}`", excerpt(text))))
        )),
        () if said.is_empty() && !seen.is_empty() => State::Stale.because("Its sources are now empty"),
        () if seen.iter().any(is_it) && !said.iter().any(is_it) => {
            State::Stale.because(format!("No source has `{}` any more", excerpt(to)))
        }
        () => State::Applied.into(),
    }
}

/// A typed value as the attribute would show it, if it is of the attribute's type.
fn typed(text: &str, values: &Values) -> Option<String> {
    const DAY: usize = "2025-01-31".len();
    let read = Style::plain(values.base).read(text)?;
    match values.base {
        BaseType::Date if read.len() > DAY => None,
        BaseType::Timestamp if read.len() == DAY => Some(read + "T00:00:00"),
        _ => Some(read),
    }
}

impl Survivors {
    /// A value that a person chose has no conflicts, and no source won it.
    pub(super) fn set(&mut self, overrides: &Overrides) -> Result<()> {
        let patches = overrides.iter().map(|(&record, text)| (record, text.as_str())).sorted().collect_vec();
        let records = patches.iter().map(|patch| patch.0).collect_vec();
        for (record, _) in records
            .iter()
            .zip(self.values.shown.take(&records)?.to_strings()?)
            .filter(|(_, old)| !old.is_empty())
        {
            let winner = self.winner(*record);
            self.outcomes[winner].won -= 1;
        }
        let settled: HashSet<Row> = records.into_iter().collect();
        for outcome in &mut self.outcomes {
            outcome.lost.retain(|record| !settled.contains(record));
        }
        self.chosen = patches.iter().filter(|patch| !patch.1.is_empty()).count() as u64;
        let tally =
            Tally::of(&Column::from_texts(self.values.shown.store(), patches.iter().map(|patch| patch.1))?)?;
        let shown = self.values.shown.patched(&patches)?;
        let extent = self.values.extent.with(tally.extent(DecimalMark::Point));
        self.values = Values { matched: shown.clone(), shown, extent, ..self.values };
        Ok(())
    }
}
