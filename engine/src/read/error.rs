//! Why a file cannot be read, and what to do about it.

use std::fmt;
use std::path::PathBuf;

use super::limits;
use crate::wording::{count, number};

/// Shown as `risk.csv, line 4817: 13 fields, but the header has 12`, followed by the way out.
#[derive(Debug, thiserror::Error)]
pub struct ReadError {
    pub file: PathBuf,
    pub line: Option<u64>,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("there is no such file")]
    Missing,
    #[error("this is a folder")]
    Folder,
    #[error("cannot be read: {0}")]
    Io(std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("no lines are left for a table")]
    NoTable,
    #[error("this is binary data, not a table")]
    Binary,
    #[error("this is {0}")]
    Unsupported(&'static str),
    #[error("this is not a readable {format} file ({detail})")]
    Damaged { format: &'static str, detail: String },
    #[error("this is not valid {encoding} text")]
    Undecodable { encoding: &'static str },
    #[error("{flag} cannot be `{value}`: it takes {allowed}")]
    Option { flag: &'static str, value: String, allowed: &'static str },
    #[error("there is no sheet `{name}`, only {known}")]
    UnknownSheet { name: String, known: String },
    #[error("{} fields, but {} {width}", number(*.fields), yardstick(*.header))]
    TooManyFields { fields: usize, width: usize, header: bool },
    #[error("{}, but {} {width}, and `{cell}` does not fit {column}", count(*.fields, "field"), yardstick(*.header))]
    Misfit { fields: usize, width: usize, header: bool, cell: String, column: String },
    #[error("a quote never closes")]
    UnclosedQuote,
    #[error("the record is longer than the limit of {} MB", limits::RECORD_BYTES / 1_000_000)]
    LongRecord,
    #[error("there are more columns than the limit of {}", number(limits::COLUMNS))]
    ManyColumns,
    #[error("there are more rows than the limit of {}", number(limits::ROWS))]
    ManyRows,
    #[error("it unpacks to more than the limit of {} times its size", limits::GZIP_RATIO)]
    Expansion,
    #[error("it has more than the limit of {} cells for each of its bytes", limits::GZIP_RATIO)]
    ManyCells,
    #[error("a quote in the header never closes")]
    UnclosedHeader,
}

fn yardstick(header: bool) -> &'static str {
    if header { "the header has" } else { "the other rows have" }
}

impl Cause {
    fn way_out(&self) -> Option<&'static str> {
        Some(match self {
            Self::Io(_) | Self::Option { .. } => return None,
            Self::Missing => "Check the path",
            Self::Folder => "Name the files in it",
            Self::Empty => "Export it again",
            Self::NoTable => "Check the export, and --skip-lines if it is set",
            Self::Binary => "If it is text, name its encoding, as in --encoding utf-16le",
            Self::Unsupported(_) => "Save the table as CSV, .xlsx or Parquet",
            Self::Damaged { .. } => "Copy or export it again",
            Self::Undecodable { .. } => "Correct the line, or name the file's encoding with --encoding",
            Self::UnknownSheet { .. } => "Choose one with --sheet",
            Self::TooManyFields { .. } | Self::Misfit { .. } => {
                "Correct the line, or set such rows aside with --rejects FILE. \
                 If the table was misread, set --delimiter or --skip-lines"
            }
            Self::UnclosedQuote => {
                "Correct the line, or set such rows aside with --rejects FILE. \
                 If quotes were misread, set --escape, or --quote none"
            }
            Self::UnclosedHeader => "Correct the line, or set --quote none or --skip-lines",
            Self::LongRecord => "Check the file's line ends",
            Self::ManyColumns => "Check --delimiter, or split the file",
            Self::ManyRows => "Split the file",
            Self::ManyCells => {
                "Remove any stray cell far from the table, or save it as CSV with every separator"
            }
            Self::Expansion => "If that is right, unpack it first",
        })
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(out, ", line {line}")?;
        }
        write!(out, ": {}", self.cause)?;
        self.cause.way_out().map_or(Ok(()), |way_out| write!(out, ". {way_out}"))
    }
}
