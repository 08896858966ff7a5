//! What reading a file gives.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ReadOptions, limits};
use crate::table::{Row, Table};
use crate::wording::excerpt;

/// A file as raw text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RawFile {
    /// The file as the caller named it.
    pub path: PathBuf,
    /// The names are the header's cells. They can repeat, and are empty where there is none.
    #[serde(skip)]
    pub table: Table,
    pub reading: Reading,
    /// The overrides that it was read with.
    pub options: ReadOptions,
    pub warnings: Vec<String>,
    /// The rows that `set_aside_bad_rows` kept out of the table.
    pub rejects: Vec<Reject>,
    /// Rows with their lines. The rows up to the next entry follow line by line.
    pub(super) lines: Vec<(Row, u64)>,
}

impl RawFile {
    /// A table that did not come from lines of text.
    pub fn new(path: PathBuf, table: Table) -> Self {
        Self {
            path,
            table,
            reading: Reading::default(),
            options: ReadOptions::default(),
            warnings: Vec::new(),
            rejects: Vec::new(),
            lines: Vec::new(),
        }
    }

    /// The same file with another table, whose rows are no longer known to be its lines.
    pub(crate) fn with_table(&self, table: Table) -> Self {
        Self { table, lines: Vec::new(), ..self.clone() }
    }

    /// The line of the file, or row of the sheet, on which a row starts. Parquet has none.
    pub fn line_of(&self, row: Row) -> Option<u64> {
        let entry = self.lines.partition_point(|&(first, _)| first <= row).checked_sub(1)?;
        let (first, line) = self.lines[entry];
        ((row as usize) < self.table.rows()).then(|| line + u64::from(row - first))
    }
}

/// How a file was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub format: FileFormat,
    pub header: bool,
    /// A comma where the file has none.
    pub delimiter: String,
    pub encoding: String,
    pub quote: Option<String>,
    pub sheet: Option<String>,
    /// All the sheets of a workbook, the hidden ones last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<String>,
    /// The first of the lines that are neither the header, a row nor a reject, and always the trailer.
    pub left_out: Vec<LeftOut>,
    pub left_out_count: u64,
}

impl Default for Reading {
    fn default() -> Self {
        Self {
            format: FileFormat::Delimited,
            header: true,
            delimiter: ",".to_owned(),
            encoding: encoding_rs::UTF_8.name().to_owned(),
            quote: None,
            sheet: None,
            sheets: Vec::new(),
            left_out: Vec::new(),
            left_out_count: 0,
        }
    }
}

impl Reading {
    pub(super) fn leave_out(&mut self, line: u64, reason: Reason, text: &str) {
        self.left_out_count += 1;
        if self.left_out.len() < limits::LISTED_LINES || reason == Reason::Trailer {
            self.left_out.push(LeftOut { line, reason, text: excerpt(text) });
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FileFormat {
    Delimited,
    Xlsx,
    Parquet,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub line: u64,
    pub reason: Reason,
    /// The start of the line.
    pub text: String,
}

/// Why a line is not a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    Skipped,
    DelimiterHint,
    Title,
    Comment,
    Empty,
    Units,
    RepeatedHeader,
    Trailer,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Skipped => "skipped",
            Self::DelimiterHint => "delimiter hint",
            Self::Title => "title",
            Self::Comment => "comment",
            Self::Empty => "empty",
            Self::Units => "units",
            Self::RepeatedHeader => "repeated header",
            Self::Trailer => "trailer",
        })
    }
}

/// A row that was set aside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reject {
    pub line: u64,
    pub cause: String,
    /// The whole row as it is in the file, without its line end.
    pub text: String,
}
