//! A version of a dataset, and how two versions differ.

use async_graphql::{Context, Enum, Object, SimpleObject};
use chrono::{DateTime, Utc};
use converge_engine::versions;

use super::dataset::Dataset;
use super::enums::ColumnType;
use super::page::Page;
use super::row::Row;
use super::view::Asked;
use super::{app, cost};
use crate::error::Result;
use crate::limits::{DEFAULT_PAGE, PASS_COST};
use crate::services::Part;
use crate::store::StoredVersion;

/// What a dataset's versions are to each other.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "versions::Series")]
pub enum Series {
    /// A version replaces the last.
    Snapshot,
    /// Versions accumulate. A row replaces an earlier one with its key.
    Batches,
}

/// How much two versions share.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "versions::Overlap")]
pub enum Overlap {
    /// The same rows and cells, in any order and spelling.
    Identical,
    /// No row.
    Disjoint,
    /// Some rows.
    Partial,
}

pub struct DatasetVersion {
    pub dataset: Dataset,
    pub number: u32,
}

impl DatasetVersion {
    fn stored(&self) -> Result<&StoredVersion> {
        self.dataset.stored().version(self.number)
    }
}

/// One exported file of a dataset.
#[Object]
impl DatasetVersion {
    /// Its number, from 1.
    async fn number(&self) -> u32 {
        self.number
    }

    /// The name that it was uploaded under.
    async fn file_name(&self) -> Result<&str> {
        Ok(&self.stored()?.file_name)
    }

    /// Its size in bytes.
    async fn file_size(&self) -> Result<f64> {
        Ok(self.stored()?.file.bytes as f64)
    }

    /// When it was uploaded, or restored.
    async fn uploaded_at(&self) -> Result<DateTime<Utc>> {
        Ok(self.stored()?.uploaded)
    }

    /// How many rows the file has.
    async fn row_count(&self, context: &Context<'_>) -> Result<u64> {
        let next = self.dataset.stored().version(self.number + 1).ok().and_then(|next| next.delta.as_ref());
        match (&self.stored()?.delta, next) {
            (Some(own), _) => Ok(own.common_rows + own.added_rows),
            (None, Some(next)) => Ok(next.common_rows + next.removed_rows),
            (None, None) => {
                let (app, settings) = (app(context), &self.dataset.snapshot.entity.settings.0);
                Ok(app.read_version(&app.read_engine, self.stored()?, settings).await?.rows() as u64)
            }
        }
    }

    /// Whether the master draws on it: the latest snapshot, or any batch since.
    async fn is_in_use(&self) -> bool {
        self.dataset.stored().layers(self.dataset.stored().number()).contains(&self.number)
    }

    /// Whether it added to the versions before it, and did not replace them.
    async fn is_batch(&self) -> Result<bool> {
        Ok(self.stored()?.adds_by.is_some())
    }

    /// The number of the earlier version that it brought back, if it did.
    async fn restores(&self) -> Result<Option<u32>> {
        Ok(self.stored()?.restores)
    }

    /// How it differs from the version before. Null for the first.
    async fn delta(&self) -> Result<Option<Delta>> {
        Ok(self.stored()?.delta.clone().map(Delta::from))
    }

    /// A path on this server that downloads the uploaded bytes, unchanged.
    async fn download_url(&self) -> String {
        format!("{}/{}", self.dataset.download_path(), self.number)
    }

    /// Its rows, as they are written in the file.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn rows(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
    ) -> Result<Page<Row>> {
        let part = Part::Version { dataset: self.dataset.stored().id, number: self.number };
        self.dataset.table(context, part, Asked { search, ..Asked::default() }, (first, after, offset)).await
    }
}

/// How one version differs from an earlier one. Cells are compared in canonical form.
#[derive(SimpleObject)]
pub struct Delta {
    /// How much they share.
    overlap: Overlap,
    /// All of it in sentences. Names stand in backticks.
    summary: String,
    /// The columns by which rows were paired. Empty if whole rows were.
    key: Vec<String>,
    /// Rows that both have.
    common_rows: u64,
    /// Those of them with a cell that differs.
    changed_rows: u64,
    /// Cells that differ.
    changed_cells: u64,
    /// Rows that only the later has.
    added_rows: u64,
    /// Rows that only the earlier has.
    removed_rows: u64,
    /// Columns that only the later has.
    added_columns: Vec<String>,
    /// Columns that only the earlier has.
    removed_columns: Vec<String>,
    /// Columns that were known by their values or place under a new name.
    renamed_columns: Vec<RenamedColumn>,
    /// Columns whose values are of another type.
    retyped_columns: Vec<RetypedColumn>,
    /// Whether the common columns are in another order.
    is_reordered: bool,
}

/// A column with a new name. It keeps its id, its mapping and its edits.
#[derive(SimpleObject)]
pub struct RenamedColumn {
    /// The old name.
    from: String,
    /// The new one.
    to: String,
}

/// A column whose values are of another type than before.
#[derive(SimpleObject)]
pub struct RetypedColumn {
    /// Its name.
    column: String,
    /// The old type.
    from: ColumnType,
    /// The new one.
    to: ColumnType,
}

impl From<versions::Delta> for Delta {
    fn from(delta: versions::Delta) -> Self {
        let retyped = |it: versions::Retyped| RetypedColumn {
            column: it.column,
            from: it.from.into(),
            to: it.to.into(),
        };
        Self {
            summary: delta.summary(),
            overlap: delta.overlap.into(),
            key: delta.key,
            common_rows: delta.common_rows,
            changed_rows: delta.changed_rows,
            changed_cells: delta.changed_cells,
            added_rows: delta.added_rows,
            removed_rows: delta.removed_rows,
            added_columns: delta.added_columns,
            removed_columns: delta.removed_columns,
            renamed_columns: delta
                .renamed_columns
                .into_iter()
                .map(|(from, to)| RenamedColumn { from, to })
                .collect(),
            retyped_columns: delta.retyped_columns.into_iter().map(retyped).collect(),
            is_reordered: delta.is_reordered,
        }
    }
}

/// One of the tables of what changed between two versions.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum ChangeTable {
    /// One row per cell that differs: `leftRow`, `rightRow`, the key, `column`, `left` (the earlier) and `right`.
    ChangedCells,
    /// The rows that only the earlier has. The first column is `row`.
    RemovedRows,
    /// The rows that only the later has.
    AddedRows,
}

pub struct VersionComparison {
    pub dataset: Dataset,
    pub numbers: [u32; 2],
}

/// Two versions of one dataset, compared as they were uploaded.
#[Object]
impl VersionComparison {
    /// The counts, and what became of the columns.
    async fn delta(&self, context: &Context<'_>) -> Result<Delta> {
        Ok(app(context)
            .compare_versions(&self.dataset.snapshot, self.dataset.stored().id, self.numbers)
            .await?
            .delta
            .clone()
            .into())
    }

    /// The cells that changed, or the rows that went or came.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn rows(
        &self,
        context: &Context<'_>,
        table: ChangeTable,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
    ) -> Result<Page<Row>> {
        let part =
            Part::Changed { dataset: self.dataset.stored().id, numbers: self.numbers, table: table as usize };
        self.dataset.table(context, part, Asked { search, ..Asked::default() }, (first, after, offset)).await
    }
}

/// What a draft that is a dataset's next version would do.
#[derive(SimpleObject)]
pub struct NextVersion {
    /// The number that it would have.
    pub number: u32,
    /// Whether it would replace the versions before it or add to them.
    pub series: Series,
    /// Whether a person has confirmed that it may drop many rows, or a column.
    pub allow_loss: bool,
    /// How it differs from the latest.
    pub delta: Delta,
}
