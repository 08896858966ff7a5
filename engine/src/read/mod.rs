//! Turns the bytes of a file into columns of raw text. It knows nothing of keys or other files.
//!
//! Delimited text and workbooks both become [`records::Records`]. The first of them settle the
//! [`layout::Layout`], and [`assembly::Assembly`] sorts the rest into rows, left-out lines and rejects.

mod assembly;
mod delimited;
mod dialect;
mod error;
mod header;
mod kinds;
mod layout;
mod limits;
mod options;
mod padding;
mod parquet;
mod raw_file;
mod records;
#[cfg(test)]
mod round_trip;
mod source;
mod text;
mod tokenizer;
mod trailer;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub use error::{Cause, ReadError};
pub(crate) use limits::is_overpacked;
pub use options::ReadOptions;
pub use raw_file::{FileFormat, LeftOut, RawFile, Reading, Reason, Reject};
use source::Source;

use crate::{Engine, Error, Result};

/// Small enough that a chunk and the positions of its cells stay in the processor's cache.
const CHUNK_BYTES: usize = 256 << 10;

impl Engine {
    /// Reads delimited text, a workbook or Parquet, gzipped or not. The content decides which.
    pub fn read(&self, path: &Path, options: &ReadOptions) -> Result<RawFile> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.planner.cluster
            && let Some(file) = cluster.read(self, path, options)?
        {
            return Ok(file);
        }
        self.read_here(path, options)
    }

    /// A table that Converge itself wrote, which may be packed however tightly.
    pub fn read_own(&self, path: &Path) -> Result<RawFile> {
        self.run(|| Job { is_own: true, ..Job::new(self, path, &ReadOptions::default()) }.read())
    }

    pub(crate) fn read_here(&self, path: &Path, options: &ReadOptions) -> Result<RawFile> {
        self.run(|| Job::new(self, path, options).read())
    }
}

/// Whether a spreadsheet would run this text, were it not for any `'` in front.
///
/// An exported CSV puts one more `'` before such text, and the reader takes one off.
pub(crate) fn needs_formula_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@'])
}

/// The reading of one file.
#[derive(Clone, Copy)]
struct Job<'a> {
    engine: &'a Engine,
    path: &'a Path,
    options: &'a ReadOptions,
    chunk_bytes: usize,
    is_own: bool,
}

impl<'a> Job<'a> {
    fn new(engine: &'a Engine, path: &'a Path, options: &'a ReadOptions) -> Self {
        let chunk_bytes = (engine.store().budget() / 256).min(CHUNK_BYTES);
        Self { engine, path, options, chunk_bytes, is_own: false }
    }

    /// Refuses a table that is out of all proportion to its file's bytes.
    fn check_cells(self, cells: u64, bytes: u64) -> Result<()> {
        if is_overpacked(cells, bytes) && !self.is_own { Err(self.error(Cause::ManyCells)) } else { Ok(()) }
    }

    fn read(self) -> Result<RawFile> {
        let source = Source::open(self)?;
        // The libraries behind the binary formats panic on some damaged files.
        let guarded = |format, read: fn(Job, &Source) -> Result<RawFile>| {
            catch_unwind(AssertUnwindSafe(|| read(self, &source)))
                .unwrap_or_else(|_| Err(self.damaged(format, "its parts do not fit together")))
        };
        let file = match source.format {
            FileFormat::Delimited => delimited::read(self, &source),
            FileFormat::Xlsx => guarded(workbook::NAME, workbook::read),
            FileFormat::Parquet => guarded(parquet::NAME, parquet::read),
        }?;
        self.report(source.bytes, source.bytes);
        Ok(file)
    }

    fn report(self, done: u64, total: u64) {
        let name = self.path.file_name().unwrap_or(self.path.as_os_str());
        self.engine.report(&format!("Reading {}", name.display()), done, total);
    }

    fn error(self, cause: Cause) -> Error {
        ReadError { file: self.path.to_owned(), line: None, cause }.into()
    }

    fn error_at(self, line: u64, cause: Cause) -> Error {
        ReadError { file: self.path.to_owned(), line: Some(line), cause }.into()
    }

    fn damaged(self, format: &'static str, detail: impl ToString) -> Error {
        self.error(Cause::Damaged { format, detail: detail.to_string() })
    }
}
