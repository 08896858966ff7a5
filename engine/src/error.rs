//! Every way in which the engine can fail. Each message says where, and what to do.

use std::path::{Path, PathBuf};

use datafusion::arrow::error::ArrowError;
use datafusion::error::DataFusionError;

use crate::edits::EditError;
use crate::export::ExportError;
use crate::master::RecipeError;
use crate::read::ReadError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error("{file} has no column `{name}`. Its columns are {known}")]
    UnknownColumn { file: String, name: String, known: String },
    #[error(
        "{file} has no column with the name or the values of `{name}`. Name both, as in --key LEFT=RIGHT"
    )]
    UnpairedKey { file: String, name: String },
    #[error("no file after the first shares the columns of --on with the files before it")]
    NothingToJoinOn,
    #[error("{} is no folder or zip with feeds in it", .0.display())]
    NoEstate(PathBuf),
    #[error("the filter on `{field}` {problem}")]
    Filter { field: String, problem: String },
    #[error("{0}")]
    Sql(String),
    /// Of a reconciliation, or of a conversion.
    #[error("{0}")]
    Rules(String),
    #[error("the work was cancelled")]
    Cancelled,
    #[error("the setting `{name}` must be {allowed}")]
    Setting { name: &'static str, allowed: &'static str },
    #[error("{what} is past the limit of {limit}")]
    Limit { what: String, limit: String },
    #[error("the memory limit is too small for this input: raise --memory-limit")]
    OutOfMemory,
    #[error("cannot use a temporary file in {}: {source}. Free some space there, or choose another --temp-dir", folder.display())]
    TempFile { folder: PathBuf, source: std::io::Error },
    #[error("cannot start the worker threads: {0}. Ask for fewer --threads")]
    Threads(String),
    #[error("the cluster cannot do the work: {0}")]
    Cluster(String),
    #[error("internal error: {0}")]
    Arrow(#[from] ArrowError),
    #[error("internal error: {0}")]
    Plan(#[source] DataFusionError),
}

impl From<DataFusionError> for Error {
    fn from(error: DataFusionError) -> Self {
        match error.find_root() {
            DataFusionError::ResourcesExhausted(_) => Self::OutOfMemory,
            _ => Self::Plan(error),
        }
    }
}

impl Error {
    /// From a cause that is only lent, as those inside DataFusion's errors are.
    pub(crate) fn temp_file(folder: &Path, cause: &std::io::Error) -> Self {
        Self::TempFile {
            folder: folder.to_owned(),
            source: std::io::Error::new(cause.kind(), cause.to_string()),
        }
    }
}

impl From<Error> for DataFusionError {
    fn from(error: Error) -> Self {
        Self::External(error.into())
    }
}

pub fn is_disk_full(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::*;
    matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge)
}
