//! Finds the patterns that edits follow, and offers each as a rule with what speaks against it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::apply::Verdicts;
use super::finder::Source;
use super::{Edits, Operation, Pattern, Rule, RuleState, State};
use crate::Result;
use crate::table::Row;
use crate::wording::excerpt;

/// Two alike can be chance. Three is a habit.
const LEAST_SUPPORT: usize = 3;
/// Of the edits of one value, or the rows that have one, the share that must follow the rule.
const LEAST_SHARE: f64 = 0.8;
const MOST_OFFERED: usize = 30;
const EXAMPLES: usize = 5;

/// A rule that may be offered, with the positions of the edits that follow it.
struct Candidate {
    column: String,
    pattern: Pattern,
    edits: Vec<usize>,
    /// Rows of this source that it would change, and no edit changes so.
    against: u64,
}

impl Edits {
    /// Counts each rule's support again, and offers new ones. `source` is that of the latest round.
    pub(super) fn suggest(&mut self, source: &Source, verdicts: &Verdicts) -> Result<()> {
        let mut candidates = self.candidates();
        for (id, own) in candidates.iter_mut().into_group_map_by(|candidate| candidate.column.clone()) {
            if let Some(column) = verdicts.layout.of(&id) {
                count_against(own, column, source, verdicts)?;
            }
        }
        candidates.sort_by_key(|candidate| {
            (
                matches!(candidate.pattern, Pattern::Replace { .. }),
                Reverse(candidate.edits.len()),
                candidate.against,
            )
        });
        let (mut explained, mut offered) = (HashSet::default(), Vec::new());
        let cycle = self.rounds.last().map_or(0, |round| round.cycle).to_string();
        for candidate in candidates {
            let known = self
                .rules
                .iter()
                .find(|rule| (&rule.column, &rule.pattern) == (&candidate.column, &candidate.pattern));
            let mut against = known.map_or_else(BTreeMap::new, |rule| rule.against.clone());
            against.insert(cycle.clone(), candidate.against);
            let (support, counter) = (candidate.edits.len() as u64, against.values().sum::<u64>());
            // Leaving a cell as it was may only mean that the person has not got that far. Keeping a row is a choice.
            let is_sound = !matches!(candidate.pattern, Pattern::DeleteWhere { .. })
                || support as f64 >= LEAST_SHARE * (support + counter) as f64;
            let is_news =
                candidate.edits.iter().filter(|edit| !explained.contains(*edit)).count() >= LEAST_SUPPORT;
            let is_decided = known.is_some_and(|rule| rule.state != RuleState::Offered);
            let is_offered = is_sound && is_news && offered.len() < MOST_OFFERED;
            if !is_decided && !is_offered {
                continue;
            }
            explained.extend(candidate.edits.iter().copied());
            let examples =
                candidate.edits.iter().take(EXAMPLES).filter_map(|&edit| self.edits[edit].operation().key());
            let (examples, counter_examples) = (
                examples.map(|key| excerpt(&key)).collect(),
                self.counter_examples(&candidate, source, verdicts)?,
            );
            let (id, state, round) =
                known.map_or((0, RuleState::Offered, None), |rule| (rule.id, rule.state, rule.round));
            let Candidate { column, pattern, .. } = candidate;
            offered.push(Rule {
                id,
                state,
                round,
                column,
                pattern,
                support,
                against,
                examples,
                counter_examples,
            });
        }
        let mut last = self.rules.iter().map(|rule| rule.id).max().unwrap_or(0);
        self.rules
            .retain(|rule| rule.state != RuleState::Offered && offered.iter().all(|new| new.id != rule.id));
        for mut rule in offered {
            if rule.id == 0 {
                last += 1;
                rule.id = last;
            }
            self.rules.push(rule);
        }
        self.rules.sort_by_key(|rule| rule.id);
        Ok(())
    }

    /// Edits of every cycle count, also those whose rows have gone.
    fn candidates(&self) -> Vec<Candidate> {
        let mut following: HashMap<(&str, Pattern), Vec<usize>> = HashMap::default();
        let mut deleted: HashMap<(&str, &str), Vec<usize>> = HashMap::default();
        let mut corrected: HashMap<(&str, &str), usize> = HashMap::default();
        for (position, edit) in self
            .edits
            .iter()
            .enumerate()
            .filter(|(_, edit)| edit.latest().corrects() && !self.is_inconsistent(edit))
        {
            match edit.operation() {
                Operation::Update { column, from, to, .. } if from != to => {
                    *corrected.entry((column, &from.text)).or_default() += 1;
                    let general = Pattern::GENERAL
                        .into_iter()
                        .filter(|pattern| pattern.rewrite(&from.text).as_ref() == Some(&to.text));
                    for pattern in
                        general.chain([Pattern::Replace { from: from.text.clone(), to: to.text.clone() }])
                    {
                        following.entry((column, pattern)).or_default().push(position);
                    }
                }
                Operation::DeleteRow { cells, .. } => {
                    cells.iter().for_each(|(column, value)| {
                        deleted.entry((column, &value.text)).or_default().push(position)
                    });
                }
                _ => {}
            }
        }
        let from = |edit: &usize| self.edits[*edit].operation().values().map(|values| values.0);
        following.retain(|(column, pattern), edits| match pattern {
            Pattern::Replace { from, .. } => {
                edits.len() as f64 >= LEAST_SHARE * corrected[&(*column, from.as_str())] as f64
            }
            // One value that is always corrected says nothing of the others.
            _ => !edits.iter().map(from).all_equal(),
        });
        let deleted = deleted.into_iter().filter(|(_, edits)| edits.len() >= LEAST_SUPPORT);
        let deleted = deleted.map(|((column, value), edits)| {
            ((column, Pattern::DeleteWhere { value: value.to_owned() }), edits)
        });
        let all =
            following.into_iter().filter(|(_, edits)| edits.len() >= LEAST_SUPPORT).chain(deleted).sorted();
        all.map(|((column, pattern), edits)| Candidate {
            column: column.to_owned(),
            pattern,
            edits,
            against: 0,
        })
        .collect()
    }

    fn counter_examples(
        &self,
        candidate: &Candidate,
        source: &Source,
        verdicts: &Verdicts,
    ) -> Result<Vec<String>> {
        let column =
            verdicts.layout.of(&candidate.column).and_then(|column| source.dataset.columns.get(column));
        let Some(column) = column.filter(|_| candidate.against > 0) else { return Ok(Vec::new()) };
        let following = candidate.edits.iter().filter_map(|&edit| verdicts.outcomes[edit].row);
        let following: HashSet<Row> = following.chain(verdicts.effects.deleted.iter().copied()).collect();
        let touches =
            |text: &str| candidate.pattern.deletes(text) || candidate.pattern.rewrite(text).is_some();
        let rows = column.raw.find(following.len() + EXAMPLES, touches)?.into_iter().map(|(row, _)| row);
        let rows = rows.filter(|row| !following.contains(row)).take(EXAMPLES).collect_vec();
        let key = self
            .key
            .iter()
            .filter_map(|id| verdicts.layout.of(id))
            .filter(|&column| column < source.styles.len())
            .collect_vec();
        let label =
            |(row, key): (&Row, super::Cells)| match (super::RowRef { key, ..Default::default() }).label() {
                label if label.is_empty() => source.dataset.place(*row),
                label => excerpt(&label),
            };
        Ok(rows.iter().zip(source.cells(&key, &rows)?).map(label).collect())
    }
}

/// One pass over a column's values serves all of its candidates.
fn count_against(
    mut candidates: Vec<&mut Candidate>,
    column: usize,
    source: &Source,
    verdicts: &Verdicts,
) -> Result<()> {
    let (mut general, mut by_value) = (Vec::new(), HashMap::<String, Vec<usize>>::default());
    for (place, candidate) in candidates.iter().enumerate() {
        match &candidate.pattern {
            Pattern::Replace { from: value, .. } | Pattern::DeleteWhere { value } => {
                by_value.entry(value.clone()).or_default().push(place)
            }
            pattern => general.push((place, pattern.clone())),
        }
    }
    let add = |touched: &mut Vec<u64>, text: &str, rows: u64| {
        let general =
            general.iter().filter(|(_, pattern)| pattern.rewrite(text).is_some()).map(|(place, _)| place);
        by_value.get(text).into_iter().flatten().chain(general).for_each(|&place| touched[place] += rows);
    };
    let (count, raw) = (candidates.len(), source.dataset.columns.get(column).map(|column| &column.raw));
    let mut parts = raw.map_or(Ok(Vec::new()), |raw| raw.fold_values(|| vec![0; count], add))?;
    let mut empties = vec![0; count];
    if by_value.contains_key("") {
        add(&mut empties, "", raw.map_or(Ok(source.dataset.rows() as u64), |raw| raw.count_empty())?);
    }
    parts.push(empties);
    let deleted = source.values(column, &verdicts.effects.deleted)?;
    for (place, candidate) in candidates.iter_mut().enumerate() {
        let following =
            candidate.edits.iter().filter(|&&edit| verdicts.outcomes[edit].state == State::Applied).count();
        // A row that the person deleted says nothing against a rule for its cells.
        let gone = deleted.iter().filter(|value| candidate.pattern.rewrite(&value.text).is_some()).count();
        candidate.against =
            parts.iter().map(|part| part[place]).sum::<u64>().saturating_sub((following + gone) as u64);
    }
    Ok(())
}
