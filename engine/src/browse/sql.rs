//! Read-only SQL over sheets. It has no statement or function that could reach a file beyond those that it is given.
//!
//! DataFusion does not count all its memory, so a caller that needs a hard bound runs this in a process of its own.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::{cast, take};
use datafusion::arrow::datatypes::{Field as ArrowField, Schema, SchemaRef};
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::TableReference;
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::DataFusionError;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::context::SQLOptions;
use datafusion::logical_expr::TableType;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::prelude::{Expr, SessionConfig, SessionContext};
use futures::TryStreamExt;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::files::{self, Opened};
use super::overflow::RefuseOverflow;
use crate::export::typed::{convert, data_type};
use crate::table::{Cells, Column};
use crate::values::{BaseType, Extent};
use crate::{Engine, Error, Result, Settings};

/// A table whose columns are fetched only if a query reads them.
pub struct SqlTable {
    pub name: String,
    pub rows: usize,
    pub fields: Vec<(String, BaseType, Extent)>,
    /// Gives the column at a position.
    pub load: Box<dyn Fn(usize) -> Result<Column> + Send + Sync>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SqlAnswer {
    /// Each column's name and Arrow type.
    pub columns: Vec<(String, String)>,
    pub rows: Vec<Vec<Option<String>>>,
    /// Whether there were more rows than were asked for.
    pub truncated: bool,
    /// Whether it read a file of text, whose types were worked out from its values.
    pub is_inferred: bool,
}

impl Engine {
    /// Names match as written, with or without quotes.
    pub fn sql(
        &self,
        mut tables: Vec<SqlTable>,
        files: &[(String, PathBuf)],
        query: &str,
        most_rows: usize,
        settings: &Settings,
    ) -> Result<SqlAnswer> {
        let mut parquet = Vec::new();
        for (name, path) in files {
            match self.run(|| self.open_files(name, path, settings))? {
                Opened::Parquet(path) => parquet.push((name, path)),
                Opened::Text(table) => tables.push(table),
            }
        }
        let is_inferred = parquet.len() < files.len();
        let mut config = SessionConfig::new().with_target_partitions(self.planner.threads());
        config.options_mut().sql_parser.enable_ident_normalization = false;
        config.options_mut().sql_parser.parse_float_as_decimal = true;
        let state = SessionStateBuilder::new()
            .with_default_features()
            .with_analyzer_rule(Arc::new(RefuseOverflow))
            .with_config(config)
            .with_runtime_env(self.planner.environment());
        let context = SessionContext::new_with_state(
            state.with_table_factories(Default::default()).with_file_formats(Vec::new()).build(),
        );
        let read_only =
            SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false);
        let work = async {
            for table in tables {
                context.register_table(
                    TableReference::bare(table.name.as_str()),
                    Arc::new(Provider::new(table, self.planner.threads())),
                )?;
            }
            for (name, path) in &parquet {
                context.register_table(
                    TableReference::bare(name.as_str()),
                    files::parquet(&context, path).await?,
                )?;
            }
            let frame = context.sql_with_options(query, read_only).await?;
            let columns = frame
                .schema()
                .fields()
                .iter()
                .map(|field| (field.name().clone(), field.data_type().to_string()))
                .collect();
            let (mut answer, mut batches) =
                (SqlAnswer { columns, is_inferred, ..SqlAnswer::default() }, frame.execute_stream().await?);
            while !answer.truncated
                && let Some(batch) = batches.try_next().await?
            {
                let room = most_rows - answer.rows.len();
                answer.truncated = batch.num_rows() > room;
                answer.rows.extend(as_text(&batch.slice(0, room.min(batch.num_rows())))?);
            }
            Ok(answer)
        };
        self.planner.block_on(work).map_err(|error: DataFusionError| match error.find_root() {
            DataFusionError::ResourcesExhausted(_) => Error::OutOfMemory,
            root => Error::Sql(root.strip_backtrace()),
        })
    }
}

fn as_text(batch: &RecordBatch) -> datafusion::error::Result<Vec<Vec<Option<String>>>> {
    let options = FormatOptions::new();
    let column = |array| ArrayFormatter::try_new(array, &options).map(|cells| (cells, array.logical_nulls()));
    let columns: Vec<_> = batch.columns().iter().map(|array| column(array.as_ref())).try_collect()?;
    let row = |row: usize| {
        let cells = columns.iter().map(|(cells, nulls)| {
            nulls
                .as_ref()
                .is_none_or(|nulls| nulls.is_valid(row))
                .then(|| cells.value(row).try_to_string())
                .transpose()
        });
        cells.try_collect()
    };
    Ok((0..batch.num_rows()).map(row).try_collect()?)
}

struct Provider {
    table: SqlTable,
    schema: SchemaRef,
    partitions: usize,
}

impl fmt::Debug for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.table.name)
    }
}

impl Provider {
    fn new(table: SqlTable, partitions: usize) -> Self {
        let fields = table
            .fields
            .iter()
            .map(|(name, base, extent)| ArrowField::new(name, data_type(*base, *extent), true));
        Self { schema: Arc::new(Schema::new(fields.collect_vec())), table, partitions }
    }

    fn arrays(&self, position: usize) -> Result<Vec<ArrayRef>> {
        let (column, to) = ((self.table.load)(position)?, self.schema.field(position).data_type());
        let dictionary = column.dictionary().map(|texts| convert(texts, to));
        let array = |index| -> Result<ArrayRef> {
            let array = match (column.segment(index)?, &dictionary) {
                (Cells::Coded { codes, .. }, Some(values)) => take(values, &codes, None)?,
                (Cells::Coded { dictionary, .. }, None) => convert(&dictionary, to),
                (Cells::Plain(texts), _) => convert(&texts, to),
            };
            Ok(cast(&array, to)?)
        };
        (0..column.segment_count()).map(array).collect()
    }
}

#[async_trait]
impl TableProvider for Provider {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        _: Option<usize>,
    ) -> datafusion::error::Result<Arc<dyn ExecutionPlan>> {
        let positions = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        let schema = Arc::new(self.schema.project(&positions)?);
        let columns: Result<Vec<_>> = positions.iter().map(|&position| self.arrays(position)).collect();
        let columns = columns.map_err(|error| DataFusionError::External(error.into()))?;
        let mut partitions = vec![Vec::new(); self.partitions];
        for index in 0..columns.first().map_or(1, Vec::len) {
            let arrays = columns.iter().map(|arrays| Arc::clone(&arrays[index])).collect_vec();
            let rows = RecordBatchOptions::new()
                .with_row_count(Some(arrays.first().map_or(self.table.rows, |array| array.len())));
            partitions[index % self.partitions].push(RecordBatch::try_new_with_options(
                Arc::clone(&schema),
                arrays,
                &rows,
            )?);
        }
        Ok(MemorySourceConfig::try_new_exec(&partitions, schema, None)?)
    }
}
