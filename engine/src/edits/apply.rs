//! Judges each edit against a source: whether it applies, and to which cells. It changes nothing.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::finder::{Found, Source};
use super::layout::Layout;
use super::operation::quoted;
use super::{Cells, Demands, Edit, Edits, Operation, Outcome, RowRef, State, Value};
use crate::Result;
use crate::table::Row;

const ANOTHER_ROW: &str = "The row with its key now holds other values";

/// What a set of edits comes to on one source.
pub struct Verdicts {
    pub layout: Layout,
    /// One per edit.
    pub outcomes: Vec<Outcome>,
    pub effects: Effects,
}

#[derive(Default)]
pub struct Effects {
    /// By column and source row: the text, and the edit that puts it there. No rule changes these.
    pub cells: HashMap<(usize, Row), (String, usize)>,
    pub deleted: Vec<Row>,
    /// Each with its edit, and its texts by column.
    pub inserted: Vec<(usize, Vec<(usize, String)>)>,
}

impl Effects {
    /// The changed cells of each column.
    pub fn patches(&self) -> HashMap<usize, Vec<(Row, &str)>> {
        let cells = self.cells.iter().map(|(&(column, row), (text, _))| (column, (row, text.as_str())));
        cells.into_group_map().into_iter().collect()
    }
}

struct Judge<'a> {
    edits: &'a Edits,
    source: &'a Source<'a>,
    demands: &'a Demands,
    layout: &'a Layout,
    found: HashMap<&'a Cells, Found>,
    /// What each row's key becomes, where edits change it.
    successors: &'a HashMap<&'a RowRef, RowRef>,
    /// The source's cells that any edit could look at.
    held: HashMap<(usize, Row), Value>,
    /// The keys that edits have given to rows so far, each with the row that has it.
    taken: HashMap<Vec<&'a str>, &'a RowRef>,
}

/// An outcome, and what follows if it stands.
type Ruling = (Outcome, Effects);

impl Verdicts {
    pub fn new(edits: &Edits, source: &Source, demands: &Demands) -> Result<Self> {
        let layout = Layout::new(edits, source)?;
        let live = edits.edits.iter().enumerate().filter(|(_, edit)| edits.is_live(edit)).collect_vec();
        let mut successors: HashMap<&RowRef, RowRef> = HashMap::default();
        for (_, edit) in &live {
            if let Operation::Update { row, column, to, .. } = edit.operation()
                && row.key.get(column).is_some()
            {
                successors.entry(row).or_insert_with(|| row.clone()).key.set(column, to.clone());
            }
        }
        let rows = live.iter().filter_map(|(_, edit)| edit.operation().row()).chain(successors.values());
        let keys = rows.map(|row| &row.key).unique().collect_vec();
        let found = keys
            .iter()
            .zip(source.find(&keys, |id| layout.of(id))?)
            .filter_map(|(key, found)| Some((*key, found?)));
        let (held, taken) = Default::default();
        let mut judge = Judge {
            edits,
            source,
            demands,
            layout: &layout,
            found: found.collect(),
            successors: &successors,
            held,
            taken,
        };
        judge.read(live.iter().map(|(_, edit)| edit.operation()))?;

        let (mut outcomes, mut effects) = (vec![Outcome::default(); edits.edits.len()], Effects::default());
        for (position, edit) in live {
            let (mut outcome, own) = judge.rule(position, edit);
            if edits.is_inconsistent(edit) && matches!(outcome.state, State::Applied | State::Stale) {
                outcome = Outcome {
                    state: State::Inconsistent,
                    reason: "It was corrected differently in different cycles".to_owned(),
                    ..outcome
                };
                // No source stands in for an inserted row, so it stays while its cells are in doubt.
                effects.inserted.extend(own.inserted.into_iter().filter(|_| edit.latest().corrects()));
            } else {
                effects.cells.extend(own.cells);
                effects.deleted.extend(own.deleted);
                effects.inserted.extend(own.inserted);
            }
            outcomes[position] = outcome;
        }
        effects.deleted.sort_unstable();
        effects.deleted.dedup();
        let mut verdicts = Self { layout, outcomes, effects };
        verdicts.pass_over_deleted(edits);
        Ok(verdicts)
    }

    /// An update in a row or column that another edit deletes has nothing to apply to.
    fn pass_over_deleted(&mut self, edits: &Edits) {
        let columns: HashSet<usize> = self
            .applied(edits)
            .filter_map(|operation| match operation {
                Operation::DeleteColumn { column } => self.layout.of(column),
                _ => None,
            })
            .collect();
        for (edit, outcome) in edits.edits.iter().zip(&mut self.outcomes) {
            if let (Operation::Update { column, .. }, Some(row)) = (edit.operation(), outcome.row)
                && (self.effects.deleted.binary_search(&row).is_ok()
                    || self.layout.of(column).is_some_and(|column| columns.contains(&column)))
            {
                *outcome = Outcome {
                    row: Some(row),
                    ..State::Orphaned.because("Another edit deletes its row or column")
                };
            }
        }
    }

    pub fn applied<'a>(&'a self, edits: &'a Edits) -> impl Iterator<Item = &'a Operation> {
        let applied =
            edits.edits.iter().zip(&self.outcomes).filter(|(_, outcome)| outcome.state == State::Applied);
        applied.map(|(edit, _)| edit.operation())
    }
}

impl<'a> Judge<'a> {
    /// The rows that a reference stands for, and whether they already have its corrected key.
    /// There is no answer if the source lacks a column of the key.
    fn locate(&self, row: &RowRef) -> Option<(&[Row], bool)> {
        let rows = self.found.get(&row.key)?.rows(row);
        let moved =
            self.successors.get(row).filter(|_| rows.is_empty()).and_then(|next| self.found.get(&next.key));
        Some(moved.map_or((rows, false), |found| (&found.exact, true)))
    }

    /// Gathers each column's cells at once, which costs one pass over a table that is on disk.
    fn read(&mut self, operations: impl Iterator<Item = &'a Operation>) -> Result<()> {
        let mut wanted: HashMap<usize, Vec<Row>> = HashMap::default();
        for operation in operations {
            let ids = match operation {
                Operation::Update { column, others, .. } => {
                    [vec![column.as_str()], others.columns()].concat()
                }
                Operation::InsertRow { cells, .. } | Operation::DeleteRow { cells, .. } => cells.columns(),
                _ => continue,
            };
            let Some((rows, _)) = operation.row().and_then(|row| self.locate(row)) else { continue };
            for column in ids.into_iter().filter_map(|id| self.layout.of(id)) {
                wanted.entry(column).or_default().extend(rows.first());
            }
        }
        for (column, rows) in wanted {
            let values = self.source.values(column, &rows)?;
            self.held.extend(rows.into_iter().map(|row| (column, row)).zip(values));
        }
        Ok(())
    }

    fn rule(&mut self, position: usize, edit: &'a Edit) -> Ruling {
        let (operation, is_pinned) = (edit.operation(), self.edits.is_pinned(edit));
        let Some(row) = operation.row() else { return (self.rule_on_column(operation), Effects::default()) };
        let Some((rows, is_moved)) = self.locate(row).map(|(rows, is_moved)| (rows.to_vec(), is_moved))
        else {
            return (State::Orphaned.because("The source lacks a column of its key"), Effects::default());
        };
        let mut effects = Effects::default();
        let outcome = match operation {
            // Which of several equal rows it once changed cannot be told, and need not be.
            Operation::Update { .. } if is_moved && row.copy.is_some() && !rows.is_empty() => {
                return (State::Absorbed.into(), effects);
            }
            Operation::Update { .. } if rows.is_empty() => {
                State::Orphaned.because("The source lacks its row")
            }
            Operation::DeleteRow { .. } if rows.is_empty() => State::Absorbed.into(),
            Operation::InsertRow { cells, .. } if rows.is_empty() => {
                self.insert(position, row, cells, &mut effects)
            }
            _ if rows.len() > 1 && !is_pinned => Outcome {
                found: vec![Value::default(); rows.len()],
                ..State::Stale.because(format!("{} rows now have its key", rows.len()))
            },
            Operation::Update { .. } => self.update(position, edit, &rows, is_moved, &mut effects),
            Operation::DeleteRow { cells, .. } => self.delete(row, cells, &rows, is_pinned, &mut effects),
            Operation::InsertRow { cells, .. } => {
                self.insert_again(position, cells, rows[0], is_pinned, &mut effects)
            }
            _ => Outcome::default(),
        };
        (Outcome { row: rows.first().copied(), ..outcome }, effects)
    }

    fn rule_on_column(&self, operation: &Operation) -> Outcome {
        let columns = &self.source.dataset.columns;
        let position = operation.column().and_then(|id| self.layout.of(id));
        let own = position.and_then(|position| columns.get(position));
        match (operation, own) {
            (Operation::InsertColumn { .. }, None) => State::Applied.into(),
            (Operation::InsertColumn { .. }, Some(_)) => State::Absorbed.into(),
            (Operation::DeleteColumn { .. }, None) => State::Absorbed.into(),
            (Operation::DeleteColumn { .. }, Some(own)) if self.demands.needs(&own.id) => {
                State::Blocked.because(format!("{} is part of the dataset's key or join", quoted(&own.name)))
            }
            (Operation::DeleteColumn { .. }, Some(_)) => State::Applied.into(),
            (Operation::RenameColumn { .. }, None) if position.is_none() => {
                State::Orphaned.because("The source lacks its column")
            }
            (Operation::RenameColumn { name, .. }, Some(own)) if own.named && own.name == *name => {
                State::Absorbed.into()
            }
            (Operation::RenameColumn { name, .. }, _)
                if columns.iter().any(|other| other.named && other.name == *name) =>
            {
                State::Stale.because(format!("The source has another column {}", quoted(name)))
            }
            (Operation::RenameColumn { .. }, _) => State::Applied.into(),
            _ => State::Orphaned.because("It is an edit of a master, not of a dataset"),
        }
    }

    fn update(
        &mut self,
        position: usize,
        edit: &'a Edit,
        rows: &[Row],
        is_moved: bool,
        effects: &mut Effects,
    ) -> Outcome {
        let operation = edit.operation();
        let Operation::Update { row, column: id, from, to, others } = operation else {
            return Outcome::default();
        };
        let Some(column) = self.layout.of(id) else {
            return State::Orphaned.because("The source lacks its column");
        };
        let (held, text) = (self.held[&(column, rows[0])].clone(), self.source.style(column).write(to));
        let was_corrected = edit.history.iter().any(|step| {
            matches!(&step.operation, Operation::Update { from, .. } if from.agrees(&held))
                && step.operation.has_result_of(operation)
        });
        // Equal rows are told apart by their places alone, which an earlier run has used up.
        let is_filled = row.copy.is_some()
            && row.key.get(id).is_none()
            && column < self.source.styles.len()
            && self.is_inserted(id);
        let mut write = |text: &str| {
            effects.cells.extend(rows.iter().map(|&row| ((column, row), (text.to_owned(), position))))
        };
        if is_filled || (from != to && (held.text == text || (held.agrees(to) && !from.agrees(to)))) {
            write(&held.text);
            return State::Absorbed.into();
        }
        let is_other = self.is_another_row(row, others, rows[0]);
        if (is_other || !was_corrected) && !self.edits.is_pinned(edit) {
            let reason = match is_other {
                true => ANOTHER_ROW.to_owned(),
                false => format!("The source now has {}", quoted(&held.text)),
            };
            return Outcome { found: vec![held], ..State::Stale.because(reason) };
        }
        if let Some(cause) = self.misfit(column, &text) {
            return State::Blocked.because(cause);
        }
        if let Some(next) = self.successors.get(row).filter(|_| operation.corrects_key() && !is_moved) {
            if self
                .found
                .get(&next.key)
                .is_some_and(|found| found.exact.iter().any(|other| !rows.contains(other)))
            {
                return State::Stale
                    .because(format!("Another row now has the key {}", quoted(&next.label())));
            }
            if let Some(refusal) = self.take_key(next) {
                return refusal;
            }
        }
        write(&text);
        State::Applied.into()
    }

    fn is_inserted(&self, id: &str) -> bool {
        !self.edits.columns.iter().any(|known| known == id)
    }

    /// Whether the source's row `found` is not the one that held `cells`, although it has its key.
    fn is_another_row(&self, row: &RowRef, cells: &Cells, found: Row) -> bool {
        let others =
            cells.iter().filter(|(id, value)| row.key.get(id).is_none() && !value.meaning().is_empty());
        let verdicts = others
            .filter_map(|(id, value)| Some(self.held.get(&(self.layout.of(id)?, found))?.agrees(value)))
            .collect_vec();
        let agreeing = verdicts.iter().filter(|&&agrees| agrees).count();
        // Values move on from one export to the next. Only a row with nothing left of the old is another.
        match self.found.get(&row.key).is_some_and(|found| found.exact.is_empty()) {
            true => agreeing * 2 < verdicts.len(),
            false => agreeing == 0 && verdicts.len() > 1,
        }
    }

    fn delete(
        &self,
        row: &RowRef,
        cells: &Cells,
        rows: &[Row],
        is_pinned: bool,
        effects: &mut Effects,
    ) -> Outcome {
        if !is_pinned && self.is_another_row(row, cells, rows[0]) {
            return Outcome { found: vec![Value::default()], ..State::Stale.because(ANOTHER_ROW) };
        }
        effects.deleted.extend(rows);
        State::Applied.into()
    }

    fn insert(&mut self, position: usize, row: &'a RowRef, cells: &Cells, effects: &mut Effects) -> Outcome {
        let texts = self.written(cells);
        if let Some(refusal) = self.misfit_among(&texts).or_else(|| self.take_key(row)) {
            return refusal;
        }
        effects.inserted.push((position, texts));
        State::Applied.into()
    }

    /// An inserted row whose key the source now has.
    fn insert_again(
        &self,
        position: usize,
        cells: &Cells,
        row: Row,
        is_pinned: bool,
        effects: &mut Effects,
    ) -> Outcome {
        let (width, mut texts) = (self.source.styles.len(), self.written(cells));
        // A cell that a person left empty says nothing against the source.
        texts.retain(|(_, text)| !text.is_empty());
        let own = cells.iter().filter(|(_, value)| !value.text.is_empty()).filter_map(|(id, value)| {
            Some((id, self.layout.of(id).filter(|&column| column < width)?, value))
        });
        let differing = own
            .map(|(id, column, value)| (id, &self.held[&(column, row)], value))
            .find(|(_, held, value)| !held.agrees(value));
        let outcome = match differing {
            Some((id, held, _)) if !is_pinned => {
                let reason =
                    format!("The source now has this row, with {} in {}", quoted(&held.text), quoted(id));
                return Outcome { found: vec![held.clone()], ..State::Stale.because(reason) };
            }
            Some(_) if let Some(refusal) = self.misfit_among(&texts) => return refusal,
            Some(_) => State::Applied,
            None => {
                texts
                    .iter_mut()
                    .filter(|(column, _)| *column < width)
                    .for_each(|(column, text)| text.clone_from(&self.held[&(*column, row)].text));
                State::Absorbed
            }
        };
        effects.cells.extend(texts.into_iter().map(|(column, text)| ((column, row), (text, position))));
        outcome.into()
    }

    fn written(&self, cells: &Cells) -> Vec<(usize, String)> {
        let write =
            |(id, value)| self.layout.of(id).map(|column| (column, self.source.style(column).write(value)));
        cells.iter().filter_map(write).collect()
    }

    fn misfit(&self, column: usize, text: &str) -> Option<String> {
        let own = self.source.dataset.columns.get(column).map(|column| &column.id);
        let id = own.unwrap_or_else(|| &self.layout.added[column - self.source.styles.len()]);
        self.demands.misfit(id, text, self.source.style(column))
    }

    fn misfit_among(&self, texts: &[(usize, String)]) -> Option<Outcome> {
        texts
            .iter()
            .find_map(|(column, text)| self.misfit(*column, text))
            .map(|cause| State::Blocked.because(cause))
    }

    /// Gives a row its key, or says why the recipe does not allow that.
    fn take_key(&mut self, row: &'a RowRef) -> Option<Outcome> {
        let is_own = row.copy.is_none()
            && !row.key.is_blank()
            && std::ptr::eq(*self.taken.entry(row.identity().0).or_insert(row), row);
        (self.demands.unique && !is_own)
            .then(|| State::Blocked.because("Its key is empty, or another row has it"))
    }
}
