//! Writes tables as CSV, Parquet or workbooks, and publishes a folder of them whole or not at all.

mod csv;
mod folder;
mod parquet;
mod sheet;
mod workbook;

use std::fs::File;
use std::path::PathBuf;

use rayon::prelude::*;

pub use folder::Folder;
pub use sheet::{Field, Sheet};

use crate::{Engine, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    Unwritable { path: PathBuf, cause: String },
    #[error("writing {} would replace an input file. Choose another place for the output", path.display())]
    ReplacesInput { path: PathBuf },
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
    #[error("{0}. Use --format csv or parquet")]
    Workbook(#[from] rust_xlsxwriter::XlsxError),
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
        let (file, step): (File, _) = (folder.create(name)?, format!("Writing {name}"));
        let progress = |rows: usize| self.report(&step, rows as u64, sheet.rows() as u64);
        progress(0);
        let written = self.run(|| match format {
            Format::Csv => csv::write(sheet, file, self.store(), progress),
            Format::Parquet => parquet::write(sheet, file, self.store(), progress),
            Format::Xlsx => workbook::write(sheet, file, self.store(), progress),
        });
        progress(sheet.rows());
        written.map_err(|failure| match failure {
            Failure::Engine(error) => error,
            other => folder.failure(name, &other),
        })
    }
}
