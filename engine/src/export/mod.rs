//! Writes tables as CSV, Parquet or workbooks, and publishes a folder of them whole or not at all.

mod csv;
mod folder;
mod outlet;
mod parquet;
mod sheet;
pub(crate) mod typed;
mod workbook;

use std::fs::File;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rust_xlsxwriter::XlsxError;
use serde::{Deserialize, Serialize};

pub use folder::Folder;
use outlet::Outlet;
pub use sheet::{Field, Sheet};

use crate::table::Row;
use crate::{Engine, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Parquet,
    Xlsx,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Parquet => "parquet",
            Self::Xlsx => "xlsx",
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
    #[error("writing {} would replace an input file. Choose another place for the output", path.display())]
    ReplacesInput { path: PathBuf },
    #[error("the table does not fit a workbook ({}). Write it as CSV or Parquet", .0.trim_end_matches('.'))]
    NotForWorkbook(String),
}

/// Why a writer stopped. The caller knows which file it was.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Engine(#[from] crate::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Parquet(#[from] datafusion::parquet::errors::ParquetError),
    #[error(transparent)]
    Workbook(#[from] XlsxError),
}

impl Failure {
    fn at(self, path: &Path) -> crate::Error {
        let unwritable = |cause| ExportError::Unwritable { path: path.to_owned(), cause }.into();
        match self {
            Self::Engine(error) => error,
            Self::Workbook(error) => ExportError::NotForWorkbook(error.to_string()).into(),
            Self::Io(cause) => unwritable(cause),
            Self::Parquet(cause) => unwritable(std::io::Error::other(cause)),
        }
    }
}

impl Engine {
    /// Writes sheets into the folder, and gives their files' names.
    pub fn export(&self, sheets: &[Sheet], format: Format, folder: &Folder) -> Result<Vec<String>> {
        let write = |sheet: &Sheet| {
            let name = format!("{}.{}", sheet.name, format.extension());
            self.export_as(sheet, format, folder, &name).map(|()| name)
        };
        self.run(|| sheets.par_iter().with_max_len(1).map(write).collect())
    }

    pub fn export_as(&self, sheet: &Sheet, format: Format, folder: &Folder, name: &str) -> Result<()> {
        self.write_sheet(sheet, format, folder.create(name)?, &folder.path_of(name))
    }

    /// Writes a sheet into an open file. Progress and errors call that `path`.
    pub fn write_sheet(&self, sheet: &Sheet, format: Format, file: File, path: &Path) -> Result<()> {
        let step = format!("Writing {}", path.file_name().unwrap_or_default().display());
        let progress = |rows: usize| self.report(&step, rows as u64, sheet.rows() as u64);
        progress(0);
        let written = self.write_file(file, path, |out| match format {
            Format::Csv => csv::write(sheet, out, self.store(), progress),
            Format::Parquet => parquet::write(sheet, out, self.store(), progress),
            Format::Xlsx => workbook::write(std::slice::from_ref(sheet), out, self.store(), progress),
        });
        progress(sheet.rows());
        written
    }

    /// Writes sheets as the pages of one workbook.
    pub fn export_workbook(&self, sheets: &[Sheet], folder: &Folder, name: &str) -> Result<()> {
        self.write_workbook(sheets, folder.create(name)?, &folder.path_of(name))
    }

    pub fn write_workbook(&self, sheets: &[Sheet], file: File, path: &Path) -> Result<()> {
        self.write_file(file, path, |out| workbook::write(sheets, out, self.store(), |_| {}))
    }

    fn write_file(
        &self,
        file: File,
        path: &Path,
        write: impl FnOnce(&mut Outlet) -> Result<(), Failure> + Send,
    ) -> Result<()> {
        let mut out = Outlet::new(file);
        match (self.run(|| write(&mut out)), out.failure) {
            (_, Some(error)) => Err(Failure::Io(error).at(path)),
            // A workbook's rows wait in a temporary file.
            (Err(Failure::Workbook(XlsxError::IoError(error))), None) => Err(self.store().failure(error)),
            (written, None) => written.map_err(|failure| failure.at(path)),
        }
    }
}

/// The fields of a Parquet file that was written from row numbers alone.
pub fn read_rows(path: &Path) -> Result<Vec<Vec<Row>>> {
    parquet::read_rows(path).map_err(|failure| failure.at(path))
}
