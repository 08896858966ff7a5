//! Which of a source's columns each edit means, also where the source has renamed one since.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::finder::Source;
use super::{Cells, Edits, Operation, RowRef, Value};
use crate::{Result, names};

/// New columns that are tried for one that has gone, and the edits that they are tried on.
const COLUMNS_TRIED: usize = 50;
const EDITS_TRIED: usize = 200;

/// Positions by the ids that edits use. The columns that edits add come after the source's.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    positions: HashMap<String, usize>,
    /// The ids of the columns that the source lacks and edits add.
    pub added: Vec<String>,
}

impl Layout {
    pub fn new(edits: &Edits, source: &Source) -> Result<Self> {
        let columns = &source.dataset.columns;
        let live = edits.edits.iter().filter(|edit| edits.is_live(edit)).collect_vec();
        let operations = live.iter().map(|edit| edit.operation()).collect_vec();
        let mut layout = Self {
            positions: columns.iter().map(|column| column.id.clone()).zip(0..).collect(),
            added: Vec::new(),
        };
        for edit in &live {
            match edit.operation() {
                Operation::RenameColumn { column, name } if layout.of(column).is_none() => {
                    layout.positions.extend(layout.of(name).map(|position| (column.clone(), position)));
                }
                Operation::InsertColumn { column, .. }
                    if layout.of(column).is_none() && !edits.is_inconsistent(edit) =>
                {
                    layout.positions.insert(column.clone(), columns.len() + layout.added.len());
                    layout.added.push(column.clone());
                }
                _ => {}
            }
        }

        let is_ours = |id: &String| {
            edits.columns.contains(id)
                || operations.iter().any(|operation| match operation {
                    Operation::RenameColumn { name: own, .. }
                    | Operation::InsertColumn { column: own, .. } => own == id,
                    _ => false,
                })
        };
        let mut strangers = columns.iter().positions(|column| !is_ours(&column.id)).collect_vec();
        let mut missing = edits.columns.iter().filter(|id| layout.of(id).is_none()).collect_vec();
        missing.retain(|id| {
            let place = strangers
                .iter()
                .position(|&position| names::folded(&columns[position].id) == names::folded(id));
            place.map(|place| layout.positions.insert((*id).clone(), strangers.remove(place))).is_none()
        });
        // Keys first, since the other columns are known by what their rows hold.
        missing.sort_by_key(|id| !edits.key.contains(id));
        // Failing any value to go by, the only new column is the only lost one if it has its place.
        // That is too little to delete a column on.
        let is_in_place = match (missing.as_slice(), strangers.as_slice()) {
            ([id], &[position]) => {
                edits.columns.get(position) == Some(id)
                    && operations.iter().all(|operation| operation.column() != Some(id))
            }
            _ => false,
        };
        for id in missing {
            if let Some(place) = layout.recognise(id, &operations, &strangers, is_in_place, source)? {
                layout.positions.insert(id.clone(), strangers.remove(place));
            }
        }
        Ok(layout)
    }

    pub fn of(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// The ids in edits that the source now has others for.
    pub fn renamed(&self, source: &Source) -> BTreeMap<String, String> {
        let new = |(id, &position): (&String, &usize)| {
            Some((id.clone(), source.dataset.columns.get(position)?.id.clone()))
        };
        self.positions.iter().filter_map(new).filter(|(old, new)| old != new).collect()
    }

    /// Which of the `strangers` holds most of the values that edits remember of a column.
    fn recognise(
        &self,
        id: &str,
        operations: &[&Operation],
        strangers: &[usize],
        is_in_place: bool,
        source: &Source,
    ) -> Result<Option<usize>> {
        fn remembered<'a>(operation: &'a Operation, id: &str) -> Option<(&'a RowRef, [&'a Value; 2])> {
            match operation {
                Operation::Update { row, column, from, to, .. } if column == id => Some((row, [from, to])),
                Operation::DeleteRow { row, cells } if let Some(value) = cells.get(id) => {
                    Some((row, [value; 2]))
                }
                Operation::Update { row, .. } => Some((row, [row.key.get(id)?; 2])),
                _ => None,
            }
        }
        let clues = operations.iter().filter_map(|operation| remembered(operation, id));
        let clues = clues.filter(|(_, [from, _])| !from.meaning().is_empty()).take(EDITS_TRIED).collect_vec();
        let keys: Vec<&Cells> = clues.iter().map(|(row, _)| &row.key).collect();
        let is_key = keys.iter().any(|key| key.get(id).is_some());
        let (mut scores, mut found) = (Vec::new(), Vec::new());
        for &stranger in strangers.iter().take(COLUMNS_TRIED) {
            if is_key || scores.is_empty() {
                found =
                    source.find(&keys, |other| if other == id { Some(stranger) } else { self.of(other) })?;
            }
            let located = clues
                .iter()
                .zip(&found)
                .filter_map(|((row, values), found)| Some((*found.as_ref()?.rows(row).first()?, values)));
            let (rows, expected): (Vec<_>, Vec<&[&Value; 2]>) = located.unzip();
            if is_in_place && rows.is_empty() && (clues.is_empty() || !is_key) {
                return Ok(Some(0));
            }
            let held = source.values(stranger, &rows)?;
            let agreeing = held
                .iter()
                .zip(expected)
                .filter(|(held, values)| values.iter().any(|value| value.agrees(held)));
            scores
                .push(Some(agreeing.count()).filter(|&count| {
                    count > 0 && count * 2 >= if is_key { clues.len() } else { rows.len() }
                }));
        }
        let best = scores.iter().flatten().max();
        Ok(scores.iter().positions(|score| best.is_some() && score.as_ref() == best).exactly_one().ok())
    }
}
