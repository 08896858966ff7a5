//! Opens any table that can be paged or exported, and selects its rows.

use std::sync::Arc;

use converge_engine::browse::View;
use converge_engine::export::{Field, Format, Sheet};
use converge_engine::reconcile::List;
use converge_engine::table::Row;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::{App, Pairing, Snapshot, compute};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::store::{
    DatasetId, DraftId, EntityId, ReconciliationBody, ReconciliationId, StoredDataset, StoredSheet,
    StoredVersion,
};

/// Names a table, so that a link can lead to it on any server.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Address {
    Master { entity: EntityId, version: u32, part: Part },
    Draft(DraftId),
    Disagreements { draft: DraftId, column: String },
    Comparison { pairing: Pairing, side: Option<usize> },
    Reconciliation { id: ReconciliationId, list: List },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    Records,
    Conflicts,
    /// By dataset name.
    Details(String),
    /// By attribute id.
    Lookup(String),
    /// A dataset's rows as they were uploaded.
    Rows(DatasetId),
    Version {
        dataset: DatasetId,
        number: u32,
    },
    /// A dataset's rows as they are merged.
    Working {
        dataset: DatasetId,
        only_edited: bool,
    },
    /// One of the tables of what changed between two versions of a dataset.
    Changed {
        dataset: DatasetId,
        numbers: [u32; 2],
        table: usize,
    },
}

pub struct Table {
    pub sheet: Sheet,
    pub address: Address,
    /// Equal only for tables with equal cells.
    pub identity: String,
}

/// Some rows of a table, in order.
pub enum Selection {
    All(usize),
    Some(Arc<Vec<Row>>),
}

impl Selection {
    pub fn count(&self) -> usize {
        match self {
            Self::All(rows) => *rows,
            Self::Some(rows) => rows.len(),
        }
    }

    /// `span` is within the selection.
    pub fn rows(&self, span: std::ops::Range<usize>) -> Vec<Row> {
        match self {
            Self::All(_) => (span.start as Row..span.end as Row).collect(),
            Self::Some(rows) => rows[span].to_vec(),
        }
    }
}

impl App {
    pub async fn open(&self, address: Address) -> Result<Table> {
        match address {
            Address::Master { entity, version, part } => {
                self.part(&self.snapshot(self.store.entity(entity).await?, Some(version)).await?, part).await
            }
            Address::Draft(id) => {
                let draft = self.store.draft(id).await?;
                self.rows_of(&self.current(draft.entity).await?, &draft.body.0.dataset.latest, address).await
            }
            Address::Disagreements { draft, column } => {
                self.disagreements(&self.store.draft(draft).await?, column).await
            }
            Address::Reconciliation { id, list } => {
                let last = self.store.get::<ReconciliationBody>(id).await?.body.0.inputs;
                self.listed(
                    &self.reconciled(id, last.ok_or_else(|| Error::not_found("result of", id))?).await?,
                    list,
                )
                .await
            }
            Address::Comparison { pairing, side } => self.compare(pairing).await?.table(side),
        }
    }

    /// A table that the master does not have is empty.
    pub async fn part(&self, snapshot: &Snapshot, part: Part) -> Result<Table> {
        let manifest = snapshot.manifest();
        let address =
            Address::Master { entity: snapshot.entity.id, version: snapshot.version(), part: part.clone() };
        let stored = |id: &DatasetId| manifest.dataset(*id).map(|position| &manifest.datasets[position]);
        let (name, stored) = match &part {
            Part::Rows(dataset) => return self.rows_of(snapshot, &stored(dataset)?.latest, address).await,
            Part::Version { dataset, number } => {
                return self.rows_of(snapshot, stored(dataset)?.version(*number)?, address).await;
            }
            Part::Working { dataset, only_edited } => {
                return self.working_rows(snapshot, stored(dataset)?, *only_edited, address).await;
            }
            Part::Changed { dataset, numbers, table } => {
                let changed = self.compare_versions(snapshot, *dataset, *numbers).await?;
                let (identity, own) = (format!("{} {table}", changed.identity), Arc::clone(&changed));
                let sheets = self
                    .memos
                    .changed_tables
                    .get(
                        changed.identity.clone(),
                        compute(&self.job_engine, move |engine| own.sheets(engine)),
                    )
                    .await?;
                let sheet = sheets.get(*table).ok_or_else(|| Error::not_found("table", table))?.clone();
                return Ok(Table { sheet, address, identity });
            }
            Part::Records => (snapshot.entity.name.as_str(), manifest.attributes.as_slice()),
            Part::Conflicts => ("conflicts", one(manifest.table("conflicts", None))),
            Part::Details(dataset) => ("details", one(manifest.table("details", Some(dataset)))),
            Part::Lookup(attribute) => ("lookup", one(manifest.table("lookup", Some(attribute)))),
        };
        let identity = format!("{:?} {part:?}", snapshot.master.as_ref().map(|master| master.id));
        Ok(Table { sheet: self.sheet(name, stored).await?, address, identity })
    }

    async fn rows_of(&self, snapshot: &Snapshot, version: &StoredVersion, address: Address) -> Result<Table> {
        let dataset = self.read_version(&self.read_engine, version, &snapshot.entity.settings.0).await?;
        Ok(Table {
            sheet: Sheet { name: dataset.name.clone(), ..dataset.sheet() },
            address,
            identity: version.identity(),
        })
    }

    async fn working_rows(
        &self,
        snapshot: &Snapshot,
        stored: &StoredDataset,
        only_edited: bool,
        address: Address,
    ) -> Result<Table> {
        let edited = self.read_edited(&self.read_engine, stored, &snapshot.entity.settings.0).await?;
        let sheet = Sheet { name: format!("{}-working", edited.source.name), ..edited.dataset.sheet() };
        let identity = format!("{} {only_edited}", edited.identity);
        let sheet = if only_edited {
            compute(&self.read_engine, move |_| Ok(sheet.take(&edited.working.edited_rows())?)).await?
        } else {
            sheet
        };
        Ok(Table { sheet, address, identity })
    }

    /// The rows are found once for each table and view, so every page after the first is only a gather.
    pub async fn select(&self, table: &Table, view: &View) -> Result<Selection> {
        if view.filters.len().max(view.sort.len()) > limits::CLAUSES {
            return Err(Error::limit("The number of filters or sorts", limits::CLAUSES));
        }
        if view.filters.iter().any(|filter| filter.values.len() > limits::PAGE) {
            return Err(Error::limit("The number of a filter's values", limits::PAGE));
        }
        check_fields(
            &table.sheet,
            view.filters.iter().map(|filter| filter.field).chain(view.sort.iter().map(|sort| sort.field)),
        )?;
        if *view == View::default() {
            return Ok(Selection::All(table.sheet.rows()));
        }
        let (sheet, wanted) = (table.sheet.clone(), view.clone());
        let select = compute(&self.read_engine, move |engine| Ok(engine.select(&sheet, &wanted)?));
        Ok(Selection::Some(self.memos.selections.get((table.identity.clone(), view.clone()), select).await?))
    }

    /// The rows that have each key. `parts` are the stored sheets whose first fields make it up.
    pub async fn look_up(&self, parts: &[StoredSheet], keys: Vec<Vec<String>>) -> Result<Vec<Vec<Row>>> {
        let index = async {
            let mut fields = Vec::new();
            for part in parts {
                fields
                    .extend(self.sheet("key", std::slice::from_ref(part)).await?.fields.into_iter().take(1));
            }
            let sheet = Sheet::new("key", fields);
            compute(&self.read_engine, move |engine| {
                Ok(engine.index(&sheet.fields.iter().collect::<Vec<&Field>>(), sheet.rows())?)
            })
            .await
        };
        let index = self.memos.indexes.get(parts.iter().map(|part| part.file.id).collect(), index).await?;
        compute(&self.read_engine, move |engine| Ok(engine.look_up(&index, &keys)?)).await
    }

    /// Writes a view to a temporary file, so that a slow reader holds no thread and an error comes before the first byte.
    pub async fn export(
        &self,
        table: Table,
        view: &View,
        fields: Option<&[usize]>,
        format: Format,
    ) -> Result<TempPath> {
        let selection = self.select(&table, view).await?;
        let mut sheet = table.sheet;
        if let Some(fields) = fields {
            check_fields(&sheet, fields.iter().copied())?;
            sheet = Sheet::new(&sheet.name, fields.iter().map(|&position| sheet.fields[position].clone()));
        }
        let (file, path) = self.store.folder.temp_file()?.into_parts();
        compute(&self.job_engine, move |engine| {
            let sheet = if let Selection::Some(rows) = selection { sheet.take(&rows)? } else { sheet };
            engine.write_sheet(&sheet, format, file, &path)?;
            Ok(path)
        })
        .await
    }
}

fn one(sheet: Option<&StoredSheet>) -> &[StoredSheet] {
    sheet.map_or(&[], std::slice::from_ref)
}

fn check_fields(sheet: &Sheet, mut positions: impl Iterator<Item = usize>) -> Result<()> {
    match positions.find(|&position| position >= sheet.fields.len()) {
        Some(_) => Err(Code::BadRequest.because("The link names a column that the table does not have")),
        None => Ok(()),
    }
}
