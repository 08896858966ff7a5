//! The working data: a source with its rules and edits carried out.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::apply::Verdicts;
use super::finder::Source;
use super::rules::rewritten;
use super::{Counts, Demands, Edits, Operation, Outcome, Pattern, RowHandle, RuleState};
use crate::export::{Field, Format, Sheet};
use crate::profile::{Dataset, RawColumn};
use crate::table::{Column, NO_ROW, Row};
use crate::{Engine, Result, Settings};

pub struct Working {
    /// One per edit.
    pub outcomes: Vec<Outcome>,
    pub counts: Counts,
    pub columns: Vec<WorkingColumn>,
    /// The source's row for each of the first rows. The inserted ones follow.
    kept: Vec<Row>,
    /// For each inserted row, the position and the id of its edit.
    inserted: Vec<(usize, u32)>,
    /// By source column and row, the position of the edit that set the cell.
    edited: HashMap<(usize, Row), usize>,
}

pub struct WorkingColumn {
    pub raw: RawColumn,
    /// Its position in the source, or past the source's columns if an edit added it.
    pub position: usize,
}

impl Engine {
    /// An edit that cannot apply, or that would break what the recipe `demands`, stops no other.
    pub fn apply_edits(&self, edits: &Edits, source: &Dataset, demands: &Demands) -> Result<Working> {
        self.start("Applying edits")?;
        self.run(|| {
            let source = Source::new(source);
            Working::new(self, edits, &source, Verdicts::new(edits, &source, demands)?)
        })
    }
}

impl Working {
    fn new(engine: &Engine, edits: &Edits, source: &Source, verdicts: Verdicts) -> Result<Self> {
        let (dataset, Verdicts { layout, effects, .. }) = (source.dataset, &verdicts);
        let blank = Column::from_texts(engine.store(), [""; 0])?.resized(dataset.rows())?;
        let added = layout.added.iter().map(|id| RawColumn {
            id: id.clone(),
            name: id.clone(),
            named: !id.starts_with('#'),
            cells: blank.clone(),
        });
        let mut all = dataset.columns.iter().map(RawColumn::from).chain(added).collect_vec();
        let patches = effects.patches();

        let correct = |(position, column): (usize, &mut RawColumn)| -> Result<(u64, Vec<Row>)> {
            let patterns = edits.patterns(|id| layout.of(id) == Some(position));
            let patches = patches.get(&position).map_or(&[][..], Vec::as_slice);
            let (ruled, changed) = ruled(&column.cells, &patterns, patches)?;
            column.cells = ruled.patched(patches)?;
            let deletes = |text: &str| patterns.iter().any(|pattern| pattern.deletes(text));
            let any_deletes = patterns.iter().any(|pattern| matches!(pattern, Pattern::DeleteWhere { .. }));
            let doomed = if any_deletes { column.cells.map_rows(deletes)? } else { Vec::new() };
            // A person's own value is never a reason for a rule to delete its row.
            let is_own = |row: &Row| effects.cells.contains_key(&(position, *row));
            Ok((
                changed,
                doomed
                    .iter()
                    .positions(|&doomed| doomed)
                    .map(|row| row as Row)
                    .filter(|row| !is_own(row))
                    .collect(),
            ))
        };
        let (changed, doomed): (Vec<u64>, Vec<Vec<Row>>) =
            all.par_iter_mut().enumerate().map(correct).collect::<Result<_>>()?;
        let deleted: HashSet<Row> = doomed.iter().flatten().chain(&effects.deleted).copied().collect();
        let kept = (0..dataset.rows() as Row).filter(|row| !deleted.contains(row)).collect_vec();

        let mut order = (0..dataset.columns.len()).collect_vec();
        let mut dropped = Vec::new();
        for operation in verdicts.applied(edits) {
            let Some(position) = operation.column().and_then(|id| layout.of(id)) else { continue };
            match operation {
                Operation::InsertColumn { after, .. } if !order.contains(&position) => {
                    let place = |id: &String| {
                        order
                            .iter()
                            .position(|&other| layout.of(id) == Some(other))
                            .map_or(order.len(), |place| place + 1)
                    };
                    order.insert(after.as_ref().map_or(0, place), position);
                }
                Operation::DeleteColumn { .. } => dropped.push(position),
                Operation::RenameColumn { name, .. } => {
                    (all[position].name, all[position].named) = (name.clone(), true)
                }
                _ => {}
            }
        }
        order.retain(|position| !dropped.contains(position));
        let rows = kept.iter().copied().chain(effects.inserted.iter().map(|_| NO_ROW)).collect_vec();
        let new_cells = effects.inserted.iter().zip(kept.len() as Row..);
        let new_cells = new_cells
            .flat_map(|((_, texts), row)| {
                texts.iter().map(move |(column, text)| (*column, (row, text.as_str())))
            })
            .into_group_map();
        let column = |position: usize| {
            let cells = all[position]
                .cells
                .take(&rows)?
                .patched(new_cells.get(&position).map_or(&[], Vec::as_slice))?;
            Ok(WorkingColumn { raw: RawColumn { cells, ..all[position].clone() }, position })
        };
        let counts = Counts {
            by_rules: changed.iter().sum::<u64>() + (deleted.len() - effects.deleted.len()) as u64,
            rules_offered: edits.rules.iter().filter(|rule| rule.state == RuleState::Offered).count() as u64,
            ..Counts::of(&verdicts.outcomes)
        };
        Ok(Self {
            counts,
            columns: order.into_par_iter().map(column).collect::<Result<_>>()?,
            inserted: effects
                .inserted
                .iter()
                .map(|&(position, _)| (position, edits.edits[position].id))
                .collect(),
            edited: effects.cells.iter().map(|(&cell, &(_, position))| (cell, position)).collect(),
            kept,
            outcomes: verdicts.outcomes,
        })
    }

    pub fn rows(&self) -> usize {
        self.kept.len() + self.inserted.len()
    }

    /// Names a row in a way that other edits do not change.
    pub fn handle(&self, row: Row) -> RowHandle {
        match self.kept.get(row as usize) {
            Some(&row) => RowHandle::Source(row),
            None => RowHandle::Inserted(self.inserted[row as usize - self.kept.len()].1),
        }
    }

    /// The position of the edit that gave a cell its value.
    pub fn edit_at(&self, row: Row, column: &WorkingColumn) -> Option<usize> {
        match self.kept.get(row as usize) {
            Some(&row) => self.edited.get(&(column.position, row)).copied(),
            None => self.inserted.get(row as usize - self.kept.len()).map(|inserted| inserted.0),
        }
    }

    /// The positions of the edits that apply to a row.
    pub fn edits_in(&self, row: Row) -> Vec<usize> {
        let edits = self.columns.iter().filter_map(|column| self.edit_at(row, column)).unique();
        edits.filter(|&edit| self.outcomes[edit].state == super::State::Applied).collect()
    }

    /// The rows with a cell that an edit set, in order.
    pub fn edited_rows(&self) -> Vec<Row> {
        let changed =
            self.edited.iter().filter(|(_, edit)| self.outcomes[**edit].state == super::State::Applied);
        let changed = changed.filter_map(|((_, row), _)| self.kept.binary_search(row).ok());
        changed.chain(self.kept.len()..self.rows()).map(|row| row as Row).sorted().dedup().collect()
    }

    /// Typed, under the source's ids: a renamed column differs only in its name.
    pub fn dataset(&self, source: &Dataset, settings: &Settings) -> Result<Dataset> {
        source.with_columns(self.columns.iter().map(|column| column.raw.clone()).collect(), settings)
    }

    /// As a file would have it. A source with no header gets one only if its columns' places changed.
    pub fn sheet(&self, source: &Dataset, format: Format) -> Sheet {
        let in_place = self.columns.iter().map(|column| column.position).eq(0..source.columns.len());
        let is_bare =
            format == Format::Csv && in_place && self.columns.iter().all(|column| !column.raw.named);
        let header = |RawColumn { id, name, named, .. }: &RawColumn| {
            (if is_bare {
                ""
            } else if *named {
                name
            } else {
                id
            })
            .to_owned()
        };
        let fields =
            self.columns.iter().map(|column| Field::text(&header(&column.raw), column.raw.cells.clone()));
        Sheet { name: source.name.clone(), fields: fields.collect(), subject: None }
    }
}

/// The column after its rules, and how many cells they change besides the `spared` ones.
fn ruled(column: &Column, patterns: &[&Pattern], spared: &[(Row, &str)]) -> Result<(Column, u64)> {
    if patterns.iter().all(|pattern| matches!(pattern, Pattern::DeleteWhere { .. })) {
        return Ok((column.clone(), 0));
    }
    let changes = |column: &Column| -> Result<u64> {
        let filled = column
            .fold_values(|| 0, |count, text, rows| *count += rewritten(patterns, text).map_or(0, |_| rows))?;
        Ok(filled.iter().sum::<u64>() + rewritten(patterns, "").map_or(Ok(0), |_| column.count_empty())?)
    };
    let mut ruled = column.map(|text, out| match rewritten(patterns, text) {
        Some(new) => {
            *out = new;
            out
        }
        None => text,
    })?;
    if let Some(filling) = rewritten(patterns, "") {
        let empty = column.map_rows(str::is_empty)?;
        ruled = ruled.patched(
            &empty.iter().positions(|&empty| empty).map(|row| (row as Row, filling.as_str())).collect_vec(),
        )?;
    }
    Ok((ruled, changes(column)? - changes(&column.take(&spared.iter().map(|patch| patch.0).collect_vec())?)?))
}
