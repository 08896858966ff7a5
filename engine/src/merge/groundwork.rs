//! What a merge has worked out about its datasets, kept so that the next only has to add to it.

use std::sync::Arc;

use super::{DatasetReport, Merge};
use crate::export::Sheet;
use crate::master::Settled;

/// It serves a merge that begins with the same data, merged in the same way, into attributes with the
/// same names. The priority, survivorship and edits of records may differ. The default has no datasets.
#[derive(Default)]
pub struct Groundwork {
    pub(crate) settled: Settled,
    pub(crate) reports: Vec<Arc<DatasetReport>>,
    pub(super) lookups: Vec<Arc<[Sheet]>>,
}

impl Groundwork {
    pub fn datasets(&self) -> usize {
        self.reports.len()
    }
}

impl Merge {
    pub fn groundwork(&self) -> Groundwork {
        Groundwork {
            settled: self.master.settled.clone(),
            reports: self.report.datasets.clone(),
            lookups: self.lookups.clone(),
        }
    }
}
