//! Changes that a person makes to the working data one at a time, as edits.

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::apply::Verdicts;
use super::finder::Source;
use super::learn::Place;
use super::operation::quoted;
use super::rules::rewritten;
use super::{Cells, Demands, EditError, Edits, Operation, Round, RowRef, StepKind, Value};
use crate::profile::Dataset;
use crate::table::Row;
use crate::{Engine, Result};

/// Names a row of the working data for as long as the source stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RowHandle {
    Source(Row),
    /// By the id of the edit that inserts it.
    Inserted(u32),
}

/// Columns are named by id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    SetCell {
        row: RowHandle,
        column: String,
        value: String,
    },
    InsertRow {
        cells: Vec<(String, String)>,
    },
    DeleteRow(RowHandle),
    /// After the last, unless a column is named.
    InsertColumn {
        name: String,
        after: Option<String>,
    },
    DeleteColumn(String),
    RenameColumn {
        column: String,
        name: String,
    },
}

struct Editor<'a> {
    edits: &'a mut Edits,
    source: &'a Source<'a>,
    places: HashMap<Place, usize>,
    key: Vec<usize>,
    /// Of the source rows that the actions name: the reference, and all the cells.
    rows: HashMap<Row, (RowRef, Cells)>,
    /// The positions of the edits that the actions ask for.
    made: Vec<usize>,
}

impl Engine {
    /// Records the actions as one round, or none of them if one could not apply. `key` names the rows.
    pub fn act(
        &self,
        edits: &mut Edits,
        source: &Dataset,
        key: &[String],
        actions: &[Action],
        demands: &Demands,
        round: Round,
    ) -> Result<()> {
        self.run(|| {
            let (mut changed, source) = (edits.clone(), Source::new(source));
            let (places, _) = changed.settle_on(&source, demands)?;
            let key: Vec<usize> =
                key.iter().map(|id| source.dataset.find(id)).collect::<Option<_>>().unwrap_or_default();
            changed.key = source.dataset.ids(&key);
            changed.begin(round);
            let mut editor = Editor {
                edits: &mut changed,
                source: &source,
                places,
                key,
                rows: HashMap::default(),
                made: Vec::new(),
            };
            editor.read(actions)?;
            actions.iter().try_for_each(|action| editor.act(action))?;
            let made = editor.made;
            let verdicts = Verdicts::new(&changed, &source, demands)?;
            if let Some(outcome) = made
                .iter()
                .map(|&position| &verdicts.outcomes[position])
                .find(|outcome| outcome.state.is_waiting())
            {
                return Err(EditError::Refused(outcome.reason.clone()).into());
            }
            changed.suggest(&source, &verdicts)?;
            *edits = changed;
            Ok(())
        })
    }
}

impl Editor<'_> {
    fn all(&self) -> Vec<usize> {
        (0..self.source.styles.len()).collect()
    }

    fn read(&mut self, actions: &[Action]) -> Result<()> {
        let rows = actions.iter().filter_map(|action| match action {
            Action::SetCell { row: RowHandle::Source(row), .. }
            | Action::DeleteRow(RowHandle::Source(row)) => Some(*row),
            _ => None,
        });
        let rows = rows.filter(|&row| (row as usize) < self.source.dataset.rows()).unique().collect_vec();
        let names = self.source.name(&rows, &self.key, &self.all(), |_| false)?;
        self.rows =
            rows.iter().copied().zip(names.into_iter().zip(self.source.cells(&self.all(), &rows)?)).collect();
        Ok(())
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::SetCell { row: RowHandle::Source(row), column, value } => {
                let ((name, cells), to) = (self.row(*row)?, self.value(column, value)?);
                let from = cells.get(column).cloned().unwrap_or_default();
                let is_ruled = rewritten(&self.edits.patterns(|id| id == column), &from.text).is_some();
                if from == to && !is_ruled {
                    return self.drop_at(&Place::Cell(*row, column.clone()));
                }
                self.decide(Operation::update(name, column, [from, to], cells), Some(*row), None)
            }
            Action::SetCell { row: RowHandle::Inserted(id), column, value } => {
                let (position, mut cells) = self.inserted(*id)?;
                cells.set(column, self.value(column, value)?);
                self.insert(cells, Some(position))
            }
            Action::InsertRow { cells } => {
                let mut all: Cells =
                    self.edits.columns.iter().map(|id| (id.clone(), Value::default())).collect();
                cells.iter().try_for_each(|(column, text)| {
                    self.value(column, text).map(|value| all.set(column, value))
                })?;
                if all.is_blank() {
                    return Err(EditError::Refused("A new row needs at least one value".to_owned()).into());
                }
                self.insert(all, None)
            }
            Action::DeleteRow(RowHandle::Source(row)) => {
                let (name, cells) = self.row(*row)?.clone();
                self.decide(Operation::DeleteRow { row: name, cells }, Some(*row), None)
            }
            Action::DeleteRow(RowHandle::Inserted(id)) => self.drop_edit(self.inserted(*id)?.0),
            Action::InsertColumn { name, after } => {
                self.check_free(name, None)?;
                after.iter().try_for_each(|id| self.value(id, "").map(drop))?;
                let added = self
                    .live()
                    .filter(|operation| matches!(operation, Operation::InsertColumn { .. }))
                    .last();
                let last =
                    added.and_then(Operation::column).or(self.edits.columns.last().map(String::as_str));
                self.decide(
                    Operation::InsertColumn {
                        column: name.clone(),
                        after: after.clone().or(last.map(str::to_owned)),
                    },
                    None,
                    None,
                )
            }
            Action::DeleteColumn(column) if self.is_added(column) => {
                self.drop_at(&Place::Column(column.clone()))
            }
            Action::DeleteColumn(column) => {
                self.value(column, "")?;
                let gone = self
                    .live()
                    .filter(|operation| matches!(operation, Operation::DeleteColumn { .. }))
                    .count();
                if gone + 1 >= self.edits.columns.len() {
                    return Err(EditError::Refused(
                        "A dataset needs at least one of its own columns".to_owned(),
                    )
                    .into());
                }
                self.decide(Operation::DeleteColumn { column: column.clone() }, None, None)
            }
            Action::RenameColumn { column, name } => {
                self.value(column, "")?;
                self.check_free(name, Some(column))?;
                self.decide(
                    Operation::RenameColumn { column: column.clone(), name: name.clone() },
                    None,
                    None,
                )
            }
        }
    }

    fn row(&self, row: Row) -> Result<&(RowRef, Cells)> {
        self.rows.get(&row).ok_or_else(|| EditError::unknown("row", row))
    }

    fn live(&self) -> impl Iterator<Item = &Operation> {
        self.edits.edits.iter().filter(|edit| edit.latest().corrects()).map(|edit| edit.operation())
    }

    fn is_added(&self, id: &str) -> bool {
        let edit =
            self.places.get(&Place::Column(id.to_owned())).map(|&position| &self.edits.edits[position]);
        !self.edits.columns.iter().any(|own| own == id)
            && edit.is_some_and(|edit| {
                edit.latest().corrects() && matches!(edit.operation(), Operation::InsertColumn { .. })
            })
    }

    /// What a person typed, as its column spells such values.
    fn value(&self, id: &str, text: &str) -> Result<Value> {
        match self.edits.columns.iter().position(|own| own == id).map(|position| self.source.style(position))
        {
            Some(style) => Ok(style.adopt(&style.value(text))),
            None if self.is_added(id) => Ok(text.into()),
            None => Err(EditError::unknown("column", id)),
        }
    }

    fn check_free(&self, name: &str, owner: Option<&str>) -> Result<()> {
        let own = self.source.dataset.columns.iter().filter(|column| Some(column.id.as_str()) != owner);
        let is_given = |operation: &Operation| match operation {
            Operation::InsertColumn { column: given, .. } | Operation::RenameColumn { name: given, .. } => {
                given == name && operation.column() != owner
            }
            _ => false,
        };
        if own.flat_map(|column| [&column.id, &column.name]).any(|taken| taken == name)
            || self.live().any(is_given)
        {
            return Err(EditError::Refused(format!("There is already a column {}", quoted(name))).into());
        }
        Ok(())
    }

    fn inserted(&self, id: u32) -> Result<(usize, Cells)> {
        let position = self.edits.position(id)?;
        match &self.edits.edits[position].latest() {
            step if let (true, Operation::InsertRow { cells, .. }) = (step.corrects(), &step.operation) => {
                Ok((position, cells.clone()))
            }
            _ => Err(EditError::unknown("inserted row", id)),
        }
    }

    fn insert(&mut self, cells: Cells, edit: Option<usize>) -> Result<()> {
        let mut row = self.source.name_new(std::slice::from_ref(&cells), &self.key, &self.all())?.remove(0);
        // A row like one that was inserted before is a second such row, not the same edit again.
        let is_other =
            |position: &&usize| Some(**position) != edit && self.edits.edits[**position].latest().corrects();
        while self.places.get(&Place::absent(&row)).filter(is_other).is_some_and(|&position| {
            matches!(self.edits.edits[position].operation(), Operation::InsertRow { .. })
        }) {
            row = match row.copy {
                Some(copy) => RowRef { copy: Some(copy + 1), ..row },
                None => self.source.name_new(std::slice::from_ref(&cells), &[], &self.all())?.remove(0),
            };
        }
        self.places.retain(|_, position| Some(*position) != edit);
        self.decide(Operation::InsertRow { row, cells }, None, edit)
    }

    fn decide(&mut self, operation: Operation, row: Option<Row>, edit: Option<usize>) -> Result<()> {
        let place = Place::of(&operation, row);
        let earlier = edit.or_else(|| self.places.get(place.as_ref()?).copied());
        let position = self.edits.push(earlier, StepKind::Decided, operation)?;
        self.places.extend(place.map(|place| (place, position)));
        self.made.push(position);
        Ok(())
    }

    fn drop_at(&mut self, place: &Place) -> Result<()> {
        self.places.get(place).copied().map_or(Ok(()), |position| self.drop_edit(position))
    }

    fn drop_edit(&mut self, position: usize) -> Result<()> {
        let operation = self.edits.edits[position].operation().clone();
        self.edits.push(Some(position), StepKind::Dropped, operation).map(drop)
    }
}
