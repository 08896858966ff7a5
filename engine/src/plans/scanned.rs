//! Lets SQL read from a scan that is already planned, wherever its rows are.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_expr::projection::ProjectionExprs;
use datafusion::physical_plan::projection::ProjectionExec;

use super::Plan;

#[derive(Debug)]
pub(super) struct Scanned(pub Plan);

#[async_trait]
impl TableProvider for Scanned {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _: &dyn Session,
        columns: Option<&Vec<usize>>,
        _: &[Expr],
        _: Option<usize>,
    ) -> Result<Plan> {
        let scan = Arc::clone(&self.0);
        let Some(columns) = columns else { return Ok(scan) };
        let columns = ProjectionExprs::from_indices(columns, &scan.schema());
        Ok(Arc::new(ProjectionExec::try_new(columns.iter().cloned(), scan)?))
    }
}
