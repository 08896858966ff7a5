//! Where a record's values came from, and what the other datasets said.

use std::collections::HashMap;
use std::ops::Range;

use converge_engine::export::read_rows;
use converge_engine::master::{CONFLICT_FIELDS, MappingKind};
use converge_engine::table::{Column, NO_ROW, Row};
use converge_engine::values::{agree, is_blank};
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;

use super::reading::FILES_AT_ONCE;
use super::{App, Snapshot, compute};
use crate::error::{Error, Result};
use crate::store::{DatasetId, StoredSheet};

/// What became of a source's value.
#[derive(Clone, Copy, PartialEq, Eq, async_graphql::Enum)]
pub enum Outcome {
    /// The master shows it.
    Won,
    /// It means the same as the value that won.
    Agreed,
    /// It lost to a different value, and is a conflict.
    Lost,
    /// The cell is empty.
    Empty,
    /// A person has set another value in the master.
    Overridden,
}

pub struct Origin {
    pub dataset: DatasetId,
    pub dataset_name: String,
    pub column: String,
    /// In the dataset's working data.
    pub position: usize,
    /// Counted from 1.
    pub row: Row,
    /// As it is written in the file.
    pub value: String,
    pub outcome: Outcome,
    /// Whether only a section of the cell fills the attribute.
    pub is_section: bool,
}

/// The position of one of `CONFLICT_FIELDS` in a conflicts table of this width.
pub fn conflict_field(width: usize, name: &str) -> usize {
    width - CONFLICT_FIELDS.iter().skip_while(|field| **field != name).count()
}

impl App {
    /// The row, counted from 1, that each dataset gives a record.
    pub async fn links(&self, snapshot: &Snapshot, record: Row) -> Result<Vec<Option<Row>>> {
        let Some(master) = &snapshot.master else { return Ok(Vec::new()) };
        let read = async {
            // Each dataset has a file, in their order, unless one file has the record's number and then them all.
            let tables = snapshot.manifest().tables.iter().filter(|table| table.name == "links");
            let fetches = tables.map(|table| self.store.fetch(table.file)).collect_vec();
            let paths: Vec<_> = futures::stream::iter(fetches).buffered(FILES_AT_ONCE).try_collect().await?;
            let skipped = usize::from(snapshot.manifest().table("links", None).is_some());
            compute(&self.read_engine, move |_| {
                Ok(paths.iter().map(|path| read_rows(path)).flatten_ok().skip(skipped).try_collect()?)
            })
            .await
        };
        let row =
            |rows: &Vec<Row>| rows.get(record as usize).filter(|&&row| row != NO_ROW).map(|row| row + 1);
        Ok(self.memos.links.get(master.id, read).await?.iter().map(row).collect())
    }

    /// The rows of the conflicts table that are about a record.
    pub async fn conflicts_of(&self, snapshot: &Snapshot, record: Row) -> Result<Range<usize>> {
        let conflicts = self.columns(required(snapshot, "conflicts")?).await?;
        let first_above = |number: Row| -> Result<usize> {
            let mut open = 0..conflicts[0].rows();
            while !open.is_empty() {
                let middle = open.start + open.len() / 2;
                if number_at(&conflicts[0], middle as Row)? > Some(number) {
                    open.end = middle
                } else {
                    open.start = middle + 1
                }
            }
            Ok(open.start)
        };
        Ok(first_above(record)?..first_above(record + 1)?)
    }

    /// One for each source of the attribute that has a row for the record.
    pub async fn origins(
        &self,
        snapshot: &Snapshot,
        record: Row,
        attribute: usize,
        shown: Option<&str>,
    ) -> Result<Vec<Origin>> {
        let (manifest, winners) = (snapshot.manifest(), required(snapshot, "winners")?);
        let is_set = snapshot.setter_of(record, attribute).is_some();
        let attribute = &manifest.report.attributes[attribute];
        let winner = match winners.fields.iter().position(|field| field.name == attribute.id.0) {
            Some(position) => number_at(&self.columns(winners).await?[position], record)?
                .map_or(0, |source| source as usize - 1),
            None => 0,
        };
        let conflicts = self.columns(required(snapshot, "conflicts")?).await?;
        let cell = |name: &str, row: usize| conflicts[conflict_field(conflicts.len(), name)].cell(row as Row);
        let mut losers = Vec::new();
        for row in self.conflicts_of(snapshot, record).await? {
            losers.push([cell("attribute", row)?, cell("dataset", row)?, cell("column", row)?]);
        }
        let (links, mut origins) = (self.links(snapshot, record).await?, Vec::new());
        let linked = manifest.recipe.datasets.iter().zip(links).zip(0..);
        let linked: HashMap<&String, (usize, Row)> =
            linked.filter_map(|((entry, row), member)| Some((&entry.name, (member, row?)))).collect();
        let sources = attribute.sources.iter().enumerate();
        let sources = sources
            .filter_map(|(position, source)| Some((position, source, *linked.get(&source.dataset)?)))
            .collect_vec();
        let read = |member: usize| {
            self.read(&self.read_engine, &manifest.datasets[member], &snapshot.entity.settings.0)
        };
        let reads = sources.iter().map(|(.., (member, _))| read(*member)).collect_vec();
        let datasets: Vec<_> = futures::stream::iter(reads).buffered(FILES_AT_ONCE).try_collect().await?;
        for ((position, source, (member, row)), dataset) in sources.into_iter().zip(datasets) {
            let place = dataset.position(&source.column_id)?;
            let column = &dataset.columns[place];
            let value = column.raw.cell(row - 1)?;
            let outcome = match () {
                () if shown.is_some() && position == winner && !is_set => Outcome::Won,
                () if losers
                    .iter()
                    .any(|loser| loser.iter().eq([&attribute.name, &source.dataset, &source.column_id])) =>
                {
                    Outcome::Lost
                }
                () if is_blank(&value) || column.values.shown.cell(row - 1)?.is_empty() => Outcome::Empty,
                () if is_set
                    && !shown.is_some_and(|shown| {
                        column.values.shown.cell(row - 1).is_ok_and(|own| agree(&own, shown))
                    }) =>
                {
                    Outcome::Overridden
                }
                () => Outcome::Agreed,
            };
            origins.push(Origin {
                dataset: manifest.datasets[member].id,
                dataset_name: source.dataset.clone(),
                column: source.column.clone(),
                position: place,
                row,
                value,
                outcome,
                is_section: manifest.recipe.datasets[member].columns.iter().any(|column| {
                    column.id == source.column_id && column.mapping.kind == MappingKind::Composite
                }),
            });
        }
        Ok(origins)
    }

    /// The rows of a dataset's details table that belong to a record.
    pub async fn details_of(&self, snapshot: &Snapshot, member: usize, record: Row) -> Result<Vec<Row>> {
        let entry = &snapshot.manifest().recipe.datasets[member];
        let details = snapshot.manifest().table("details", Some(&entry.name));
        let Some((details, row)) = details.zip(self.links(snapshot, record).await?[member]) else {
            return Ok(Vec::new());
        };
        // With many rows to a record, every row is a detail, filed under the first of its records.
        // Otherwise only one is that lost its place when records were merged.
        let first = if entry.shape.has_many_rows() {
            self.columns(details).await?[0].cell(row - 1)?
        } else {
            (record + 1).to_string()
        };
        Ok(self.look_up(std::slice::from_ref(details), vec![vec![first]]).await?.concat())
    }

    pub async fn record_ids(&self, snapshot: &Snapshot) -> Result<Option<Column>> {
        match snapshot.manifest().table("ids", None) {
            Some(ids) => Ok(self.columns(ids).await?.first().cloned()),
            None => Ok(None),
        }
    }
}

fn required<'a>(snapshot: &'a Snapshot, kind: &str) -> Result<&'a StoredSheet> {
    snapshot
        .manifest()
        .table(kind, None)
        .ok_or_else(|| Error::internal(format!("a master with records has no {kind}")))
}

fn number_at(column: &Column, row: Row) -> Result<Option<Row>> {
    Ok(column.cell(row)?.parse().ok())
}
