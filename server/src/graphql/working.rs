//! A row of a dataset's working data, and what edits and rules have done to it.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};
use converge_engine::edits::{RowHandle, State};
use converge_engine::table::Row;

use super::app;
use super::edit::{Edit, Rule};
use super::page::{Page, Window};
use super::view::{self, Asked, Slice};
use crate::error::{Error, Result};
use crate::services::{Book, Part, Snapshot};
use crate::store::DatasetId;

pub struct WorkingRow {
    book: Book,
    /// The number of the dataset's latest version.
    version: u32,
    row: Row,
    slice: Arc<Slice>,
    index: usize,
}

/// A row's id has the dataset's version, since the next one numbers its rows otherwise.
pub fn parse_row(id: &ID) -> Result<(u32, RowHandle)> {
    let parts = id.split_once('-').and_then(|(version, row)| {
        let handle = match row.strip_prefix('e') {
            Some(edit) => RowHandle::Inserted(edit.parse().ok()?),
            None => RowHandle::Source(row.parse::<Row>().ok()?.checked_sub(1)?),
        };
        Some((version.parse().ok()?, handle))
    });
    parts.ok_or_else(|| Error::not_found("row", id.as_str()))
}

impl WorkingRow {
    pub async fn page(
        context: &Context<'_>,
        snapshot: Snapshot,
        dataset: DatasetId,
        only_edited: bool,
        asked: &Asked,
        window: &Window,
    ) -> Result<Page<Self>> {
        let (book, manifest) = (app(context).book(&snapshot, Some(dataset)).await?, snapshot.manifest());
        let version = manifest.datasets[manifest.dataset(dataset)?].number();
        let rows = book.edited.as_ref().filter(|_| only_edited).map(|edited| edited.working.edited_rows());
        let table = app(context).part(&snapshot, Part::Working { dataset, only_edited }).await?;
        let view = asked.view(|name| view::column(&table.sheet, name))?;
        let item = |slice: Arc<Slice>, index: usize| {
            let row = rows.as_ref().map_or(slice.rows[index], |rows| rows[slice.rows[index] as usize]);
            Self { book: book.clone(), version, row, slice, index }
        };
        view::page(context, table, view, window, item).await
    }

    fn handle(&self) -> RowHandle {
        self.book
            .edited
            .as_ref()
            .map_or(RowHandle::Source(self.row), |edited| edited.working.handle(self.row))
    }
}

/// A row of a dataset as it is merged: after its batches, rules and edits.
#[Object]
impl WorkingRow {
    /// Names it in `editRows`, until the dataset has another version.
    async fn id(&self) -> ID {
        ID(match self.handle() {
            RowHandle::Source(row) => format!("{}-{}", self.version, row + 1),
            RowHandle::Inserted(edit) => format!("{}-e{edit}", self.version),
        })
    }

    /// Its place in the working data, from 1, as conflicts and sources give it.
    async fn number(&self) -> u32 {
        self.row + 1
    }

    /// Its cells as they are written, in the order of the dataset's `columns`. An empty one is null.
    #[graphql(complexity = 20)]
    async fn values(&self) -> Result<Vec<Option<&str>>> {
        (0..self.slice.sheet.fields.len()).map(|field| self.slice.cell(self.index, field)).collect()
    }

    /// The edit that inserted it, if one did.
    async fn inserted_by(&self) -> Result<Option<Edit>> {
        let RowHandle::Inserted(id) = self.handle() else { return Ok(None) };
        Ok(Some(Edit { book: self.book.clone(), position: self.book.edits.position(id)? }))
    }

    /// Its cells that an edit or a rule has changed. An inserted row has none.
    #[graphql(complexity = "super::cost(5, child_complexity)")]
    async fn corrections(&self) -> Result<Vec<Correction>> {
        let columns =
            if matches!(self.handle(), RowHandle::Source(_)) { self.slice.sheet.fields.len() } else { 0 };
        (0..columns).filter_map(|column| Correction::at(&self.book, self.row, column).transpose()).collect()
    }
}

/// What an edit or a rule has done to one cell.
#[derive(SimpleObject)]
pub struct Correction {
    /// The column's id.
    column: String,
    /// The cell as the source has it. Null if it is empty there, or the source lacks it.
    original: Option<String>,
    /// The edit, if it was one.
    edit: Option<Edit>,
    /// The rule, if it was one.
    rule: Option<Rule>,
}

impl Correction {
    /// Of a cell of the working data. There is none if it is as the source has it.
    pub fn at(book: &Book, row: Row, column: usize) -> Result<Option<Self>> {
        let Some(edited) = &book.edited else { return Ok(None) };
        let (working, own) = (&edited.working, &edited.working.columns[column]);
        let original = match (working.handle(row), edited.source.columns.get(own.position)) {
            (RowHandle::Source(row), Some(column)) => column.raw.cell(row)?,
            _ => String::new(),
        };
        let edit = working.edit_at(row, own).filter(|&edit| working.outcomes[edit].state == State::Applied);
        let rule =
            book.edits.accepted_rules().find(|rule| rule.column == own.raw.id && rule.changes(&original));
        let is_changed = edit.is_some() || (rule.is_some() && own.raw.cells.cell(row)? != original);
        Ok(is_changed.then(|| Self {
            column: own.raw.id.clone(),
            original: Some(original).filter(|text| !text.is_empty()),
            rule: rule.filter(|_| edit.is_none()).map(|rule| Rule::new(book, rule)),
            edit: edit.map(|position| Edit { book: book.clone(), position }),
        }))
    }
}
