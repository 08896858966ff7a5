//! Reading a file as one task. The executor leaves its text as Parquet, and what else it found as JSON.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::sync::Arc;

use ballista_core::extension::SessionConfigExt;
use datafusion::arrow::array::{RecordBatch, UInt64Array};
use datafusion::arrow::datatypes::{DataType, Field as ArrowField, Schema};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result as PlanResult;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties};
use datafusion::prelude::SessionConfig;
use serde::{Deserialize, Serialize};

use super::Cluster;
use super::codec::external;
use super::exchange::unshared;
use crate::export::{Field, Format, Sheet};
use crate::objects::{Location, Place};
use crate::plans::Plan;
use crate::read::{Cause, RawFile, ReadOptions};
use crate::table::Table;
use crate::{Engine, Error, Result};

/// About what a row of a feed takes.
const ROW_BYTES: u64 = 100;

/// The names of the columns, and the rest of the file. There are none if it is no readable table.
type Findings = Option<(Vec<String>, RawFile)>;

/// Each file is a URL.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Request {
    file: String,
    options: ReadOptions,
    table: String,
    findings: String,
}

impl Cluster {
    /// Gives nothing for a file that is to be read here: a small one, or one with a fault to report.
    pub fn read(&self, engine: &Engine, path: &Path, options: &ReadOptions) -> Result<Option<RawFile>> {
        let least = (self.least_rows as u64).saturating_mul(ROW_BYTES);
        let location = Location::of(path).ok().filter(|it| it.bytes().is_ok_and(|bytes| bytes >= least));
        let Some(location) = location else { return Ok(None) };
        engine.start(&format!("Reading {}", path.file_name().unwrap_or_default().display()))?;
        let loan = self.loan()?;
        let file = match location {
            Location::S3(place) => place.url().to_owned(),
            Location::Local(_) if path.starts_with("file:") => path.display().to_string(),
            Location::Local(path) => match File::open(path) {
                Ok(file) => loan.share(&file)?.url().to_owned(),
                Err(_) => return Ok(None),
            },
        };
        let (table, findings) = (loan.file()?.url().to_owned(), loan.file()?.url().to_owned());
        let request = Request { file, options: options.clone(), table, findings };
        self.submit(ReadFile::plan(request.clone(), engine), SessionConfig::new_with_ballista(), |_| {})?;

        let fetch = || -> io::Result<Findings> {
            let temp_file = || engine.store().temp_file().map_err(io::Error::other);
            let file = Location::of(Path::new(&request.findings))?.open(temp_file)?;
            Ok(serde_json::from_reader(BufReader::new(file))?)
        };
        let Some((names, mut file)) = fetch().map_err(unshared)? else { return Ok(None) };
        let stored = engine.read_own(Path::new(&request.table))?;
        (file.path, file.table) = (path.to_owned(), Table { names, columns: stored.table.columns });
        Ok(Some(file))
    }
}

impl Request {
    /// Gives the number of rows.
    fn serve(&self, engine: &Engine) -> Result<usize> {
        let read = match engine.read_here(Path::new(&self.file), &self.options) {
            Err(Error::Read(error)) if !matches!(error.cause, Cause::Missing | Cause::Io(_)) => None,
            other => Some(other?),
        };
        if let Some(file) = &read {
            let columns = file.table.columns.iter().enumerate();
            let fields = columns.map(|(position, cells)| Field::text(&position.to_string(), cells.clone()));
            let out = engine.store().temp_file()?;
            let (sheet, folder) = (Sheet::new("table", fields), engine.store().temp_dir());
            engine.write_sheet(&sheet, Format::Parquet, out.try_clone().map_err(unshared)?, folder)?;
            Place::parse(&self.table).and_then(|place| place.upload(&out)).map_err(unshared)?;
        }
        let rows = read.as_ref().map_or(0, |file| file.table.rows());
        let (findings, mut out): (Findings, _) =
            (read.map(|file| (file.table.names.clone(), file)), engine.store().temp_file()?);
        let mut share = || {
            out.write_all(&serde_json::to_vec(&findings)?)?;
            Place::parse(&self.findings)?.upload(&out)
        };
        share().map(|()| rows).map_err(unshared)
    }
}

/// Its one row has the number of the file's rows.
#[derive(Clone)]
pub(super) struct ReadFile {
    pub request: Request,
    engine: Engine,
    properties: Arc<PlanProperties>,
}

impl ReadFile {
    pub fn plan(request: Request, engine: &Engine) -> Plan {
        let schema = Schema::new(vec![ArrowField::new("rows", DataType::UInt64, false)]);
        let properties = PlanProperties::new(
            EquivalenceProperties::new(Arc::new(schema)),
            Partitioning::UnknownPartitioning(1),
            EmissionType::Final,
            Boundedness::Bounded,
        );
        Arc::new(Self { request, engine: engine.clone(), properties: Arc::new(properties) })
    }
}

impl ExecutionPlan for ReadFile {
    fn name(&self) -> &str {
        "ReadFile"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Plan> {
        Vec::new()
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> PlanResult<TreeNodeRecursion>,
    ) -> PlanResult<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, _: Vec<Plan>) -> PlanResult<Plan> {
        Ok(self)
    }

    fn execute(&self, _: usize, _: Arc<TaskContext>) -> PlanResult<SendableRecordBatchStream> {
        let (Self { request, engine, .. }, schema) = (self.clone(), self.schema());
        let batch = async move {
            let rows =
                tokio::task::spawn_blocking(move || request.serve(&engine)).await.map_err(external)??;
            Ok(RecordBatch::try_new(schema, vec![Arc::new(UInt64Array::from(vec![rows as u64]))])?)
        };
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), futures::stream::once(batch))))
    }
}

impl fmt::Debug for ReadFile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl DisplayAs for ReadFile {
    fn fmt_as(&self, _: DisplayFormatType, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
