//! Adds what a working copy shows to the edits of earlier cycles.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::apply::Verdicts;
use super::diff::{Diff, Earlier};
use super::finder::Source;
use super::rules::rewritten;
use super::spreadsheet::Saving;
use super::{Cells, Demands, Edits, Operation, Round, RowRef, State, StepKind};
use crate::profile::Dataset;
use crate::table::Row;
use crate::wording::{count, list};
use crate::{Engine, Result, Settings};

/// What one working copy showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Learned {
    /// The columns that name rows. Empty if all their cells do.
    pub key: Vec<String>,
    pub inserted_rows: u64,
    pub deleted_rows: u64,
    pub inserted_columns: u64,
    pub deleted_columns: u64,
    pub renamed_columns: u64,
    /// Besides those of keys and of inserted columns.
    pub updated_cells: u64,
    pub corrected_keys: u64,
    /// Cells of inserted columns.
    pub filled_cells: u64,
    /// Those of all these that earlier cycles already had.
    pub repeated: u64,
    /// Edits that now differ between cycles, and wait for a decision.
    pub inconsistent: u64,
    /// Earlier edits that the copy lacks and that still apply, because it was not made with them in it.
    pub kept: u64,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// What an edit is about. Two edits with one place are one edit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Cell(Row, String),
    Row(Row),
    /// A row that the source lacks.
    Absent(Vec<String>, Option<u32>),
    Column(String),
    Name(String),
}

impl Place {
    pub fn absent(row: &RowRef) -> Self {
        Self::Absent(row.identity().0.into_iter().map(str::to_owned).collect(), row.copy)
    }

    pub fn of(operation: &Operation, row: Option<Row>) -> Option<Self> {
        Some(match operation {
            Operation::Update { column, .. } => Self::Cell(row?, column.clone()),
            Operation::InsertRow { row: name, .. } | Operation::DeleteRow { row: name, .. } => {
                row.map_or_else(|| Self::absent(name), Self::Row)
            }
            Operation::InsertColumn { column, .. } | Operation::DeleteColumn { column } => {
                Self::Column(column.clone())
            }
            Operation::RenameColumn { column, .. } => Self::Name(column.clone()),
            _ => return None,
        })
    }
}

impl Edits {
    /// Makes the edits speak of this source's columns, and gives the position of the edit at each place.
    pub(super) fn settle_on(
        &mut self,
        source: &Source,
        demands: &Demands,
    ) -> Result<(HashMap<Place, usize>, Verdicts)> {
        let verdicts = Verdicts::new(self, source, demands)?;
        let renamed = verdicts.layout.renamed(source);
        self.edits
            .iter_mut()
            .flat_map(|edit| &mut edit.history)
            .for_each(|step| step.operation.follow(&renamed));
        for id in self.key.iter_mut().chain(self.rules.iter_mut().map(|rule| &mut rule.column)) {
            renamed.get(id).into_iter().for_each(|new| id.clone_from(new));
        }
        self.columns = source.dataset.columns.iter().map(|column| column.id.clone()).collect();
        let places = self
            .edits
            .iter()
            .zip(&verdicts.outcomes)
            .enumerate()
            .filter(|(_, (_, outcome))| outcome.state != State::Dropped);
        let places = places.filter_map(|(position, (edit, outcome))| {
            Some((Place::of(edit.operation(), outcome.row)?, position))
        });
        Ok((places.collect(), verdicts))
    }

    /// The cells that a copy has as the source does although a rule would change them, or delete their
    /// row. If it follows the rules in most places, it was made under them, and these are meant.
    fn exceptions(
        &self,
        source: &Source,
        diff: &Diff,
        places: &HashMap<Place, usize>,
    ) -> Result<Vec<(Operation, Option<Row>)>> {
        let followed = diff.operations.iter().filter(|(operation, _)| self.is_ruled(operation)).count();
        if followed == 0 {
            return Ok(Vec::new());
        }
        let changed: HashSet<Place> =
            diff.operations.iter().filter_map(|(operation, row)| Place::of(operation, *row)).collect();
        let mut spared = Vec::new();
        for (position, column) in source.dataset.columns.iter().enumerate() {
            let patterns = self.patterns(|id| id == column.id);
            if patterns.is_empty() || changed.contains(&Place::Column(column.id.clone())) {
                continue;
            }
            let is_touched = |text: &str| {
                rewritten(&patterns, text).is_some() || patterns.iter().any(|pattern| pattern.deletes(text))
            };
            let is_left = |&row: &Row| {
                [Place::Row(row), Place::Cell(row, column.id.clone())]
                    .iter()
                    .all(|place| !changed.contains(place) && !places.contains_key(place))
            };
            let touched = column.raw.map_rows(is_touched)?.into_iter().positions(|is| is);
            spared.push((position, touched.map(|row| row as Row).filter(is_left).collect_vec()));
        }
        if spared.iter().map(|(_, rows)| rows.len()).sum::<usize>() > followed {
            return Ok(Vec::new());
        }
        let key = diff.key.iter().filter_map(|id| source.dataset.find(id)).collect_vec();
        let (all, mut exceptions) = ((0..source.styles.len()).collect_vec(), Vec::new());
        for (position, rows) in spared {
            let (names, id) =
                (source.name(&rows, &key, &all, |_| false)?, &source.dataset.columns[position].id);
            for ((name, value), row) in names.iter().zip(source.values(position, &rows)?).zip(rows) {
                exceptions.push((
                    Operation::update(name, id, [value.clone(), value], &Cells::default()),
                    Some(row),
                ));
            }
        }
        Ok(exceptions)
    }

    /// Whether an accepted rule does this already.
    fn is_ruled(&self, operation: &Operation) -> bool {
        let ruled = |id: &str, text: &str| rewritten(&self.patterns(|column| column == id), text);
        match operation {
            Operation::Update { column, from, to, .. } => {
                ruled(column, &from.text).as_ref() == Some(&to.text)
            }
            Operation::DeleteRow { cells, .. } => self.accepted_rules().any(|rule| {
                let text = cells.get(&rule.column).map(|value| &value.text);
                text.is_some_and(|text| {
                    rule.pattern.deletes(ruled(&rule.column, text).as_ref().unwrap_or(text))
                })
            }),
            _ => false,
        }
    }
}

impl Engine {
    /// Records, as one round, what was done to `source` to give `copy`. Rows are named by the columns
    /// `key`, or by those of earlier rounds, or by the key that is found.
    pub fn learn_edits(
        &self,
        edits: &mut Edits,
        source: &Dataset,
        copy: Dataset,
        (key, demands): (&[String], &Demands),
        round: Round,
        settings: &Settings,
    ) -> Result<Learned> {
        self.run(|| {
            let source = Source::new(source);
            let (places, before) = edits.settle_on(&source, demands)?;
            let is_there = edits.key.iter().all(|id| edits.columns.contains(id));
            let known = Some(edits.key.as_slice()).filter(|_| key.is_empty() && is_there);
            let renamed = before.applied(edits).filter_map(|operation| match operation {
                Operation::RenameColumn { column, name } => Some((name.clone(), column.clone())),
                _ => None,
            });
            let earlier = Earlier { renamed: renamed.collect(), cells: before.effects.patches() };
            let diff = Diff::new(self, &source, copy, known.unwrap_or(key), &earlier, settings)?;
            let origins =
                edits.edits.iter().map(|edit| edits.origin(edit).map_or(0, |round| round.id)).collect_vec();
            let exceptions = edits.exceptions(&source, &diff, &places)?;
            let mut learned =
                Learned { key: diff.key.clone(), warnings: diff.warnings, ..Learned::default() };
            let cycle = round.cycle;
            edits.key = diff.key;
            edits.begin(Round { warnings: learned.warnings.clone(), ..round });

            let (mut seen, mut gone) = (HashSet::default(), HashSet::default());
            for (operation, row) in diff.operations.into_iter().chain(exceptions) {
                let place = Place::of(&operation, row);
                let earlier = place.as_ref().and_then(|place| places.get(place)).copied();
                if matches!(operation, Operation::DeleteRow { .. } | Operation::DeleteColumn { .. }) {
                    gone.extend(place);
                }
                if earlier.is_none() && edits.is_ruled(&operation) {
                    continue;
                }
                learned.count(&operation, &edits.columns);
                seen.extend(earlier);
                let latest = earlier.map(|position| edits.edits[position].latest());
                let repeated =
                    latest.filter(|latest| latest.corrects() && latest.operation.has_result_of(&operation));
                learned.repeated += u64::from(repeated.is_some());
                if repeated
                    .is_none_or(|latest| edits.cycle_of(latest) != cycle || latest.operation != operation)
                {
                    edits.push(earlier, StepKind::Learned, operation)?;
                }
            }

            let applied = before.outcomes.iter().positions(|outcome| outcome.state == State::Applied);
            let (again, mut omitted): (Vec<usize>, Vec<usize>) = applied
                .filter(|&position| shows_in_a_copy(edits.edits[position].operation(), &source))
                .partition(|position| seen.contains(position));
            for &position in &omitted {
                if let Operation::InsertColumn { column, .. } = edits.edits[position].operation() {
                    gone.insert(Place::Column(column.clone()));
                }
            }
            omitted.retain(|&position| {
                match Place::of(edits.edits[position].operation(), before.outcomes[position].row) {
                    Some(Place::Cell(row, column)) => {
                        !gone.contains(&Place::Row(row)) && !gone.contains(&Place::Column(column))
                    }
                    _ => true,
                }
            });
            // A copy that has most of the edits up to some round was made from the working data of
            // that time, and lacks the rest on purpose. It says nothing of later edits, or of any if it
            // was made from the bare source.
            let newest = again.iter().map(|&position| origins[position]).max();
            learned.kept = omitted.len() as u64;
            omitted.retain(|&position| Some(origins[position]) <= newest);
            for &position in omitted.iter().filter(|_| again.len() >= omitted.len()) {
                let operation = edits.edits[position].operation().clone();
                edits.push(Some(position), StepKind::Omitted, operation)?;
                learned.kept -= 1;
            }
            if let Some(round) = edits.rounds.last_mut().filter(|_| learned.kept > 0) {
                round
                    .warnings
                    .push(format!("{} that the copy lacks stayed", count(learned.kept, "earlier edit")));
            }
            learned.inconsistent =
                edits.edits.iter().filter(|edit| edits.is_inconsistent(edit)).count() as u64;
            edits.suggest(&source, &Verdicts::new(edits, &source, demands)?)?;
            Ok(learned)
        })
    }
}

/// An edit that a spreadsheet could have made by itself, or that changes nothing, cannot be missed.
fn shows_in_a_copy(operation: &Operation, source: &Source) -> bool {
    let Operation::Update { column, from, to, .. } = operation else { return true };
    let style = source.style(source.dataset.find(column).unwrap_or(usize::MAX));
    !Saving { source: style.clone(), copy: style.clone(), narrow: None }.explains(&from.text, &to.text)
}

impl Learned {
    fn count(&mut self, operation: &Operation, columns: &[String]) {
        *match operation {
            Operation::Update { .. } if operation.corrects_key() => &mut self.corrected_keys,
            Operation::Update { column, .. } if !columns.contains(column) => &mut self.filled_cells,
            Operation::InsertRow { .. } => &mut self.inserted_rows,
            Operation::DeleteRow { .. } => &mut self.deleted_rows,
            Operation::InsertColumn { .. } => &mut self.inserted_columns,
            Operation::DeleteColumn { .. } => &mut self.deleted_columns,
            Operation::RenameColumn { .. } => &mut self.renamed_columns,
            _ => &mut self.updated_cells,
        } += 1;
    }

    fn counts(&self) -> [(u64, &'static str); 8] {
        [
            (self.updated_cells, "updated cell"),
            (self.corrected_keys, "corrected key"),
            (self.inserted_rows, "inserted row"),
            (self.deleted_rows, "deleted row"),
            (self.inserted_columns, "inserted column"),
            (self.filled_cells, "filled cell"),
            (self.deleted_columns, "deleted column"),
            (self.renamed_columns, "renamed column"),
        ]
    }

    pub fn total(&self) -> u64 {
        self.counts().iter().map(|counted| counted.0).sum()
    }

    /// Such as "3 updated cells and 1 deleted row".
    pub fn summary(&self) -> String {
        let parts = self
            .counts()
            .into_iter()
            .filter(|counted| counted.0 > 0)
            .map(|(number, noun)| count(number, noun));
        Some(list(parts)).filter(|_| self.total() > 0).unwrap_or_else(|| "no edits".to_owned())
    }
}

impl Edits {
    /// What was done in a round, such as "2 updated cells" or the one edit's own description.
    pub fn summary_of(&self, round: u32) -> String {
        let steps = self.edits.iter().flat_map(|edit| &edit.history).filter(|step| step.round == round);
        let (pins, steps): (Vec<_>, Vec<_>) = steps.partition(|step| step.pin.is_some());
        let (made, taken_back): (Vec<_>, Vec<_>) = steps.into_iter().partition(|step| step.corrects());
        let rules = self.rules.iter().filter(|rule| rule.round == Some(round));
        let mut parts = rules
            .map(|rule| {
                format!(
                    "{} the rule: {}",
                    if rule.state == super::RuleState::Accepted { "Accept" } else { "Dismiss" },
                    rule.description()
                )
            })
            .collect_vec();
        for (verb, pin) in [("Pin", true), ("Unpin", false)] {
            match pins.iter().filter(|step| step.pin == Some(pin)).collect_vec().as_slice() {
                [] => {}
                [only] => parts.push(format!("{verb} the edit: {}", only.operation.description())),
                many => parts.push(format!("{verb} {}", count(many.len(), "edit"))),
            }
        }
        let mut learned = Learned::default();
        made.iter().for_each(|step| learned.count(&step.operation, &self.columns));
        match made.as_slice() {
            [] => {}
            [only] => parts.push(only.operation.description()),
            [first, ..] if first.operation.record().is_some() => {
                parts.push(format!("{} of the master", count(made.len(), "edit")))
            }
            _ => parts.push(learned.summary()),
        }
        match taken_back.as_slice() {
            [] => {}
            [only] => parts.push(format!("Drop the edit: {}", only.operation.description())),
            many => parts.push(format!("{} dropped", count(many.len(), "edit"))),
        }
        if parts.is_empty() {
            parts.push("No change".to_owned());
        }
        parts.iter().chain(self.round(round).into_iter().flat_map(|round| &round.warnings)).join("; ")
    }
}
