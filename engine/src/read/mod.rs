//! Turns the bytes of a file into columns of raw text. It knows nothing of keys or other files.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::table::Table;

/// Overrides for what is otherwise worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ReadOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
}

/// How a file was read.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub header: bool,
    pub delimiter: Option<String>,
    pub encoding: Option<String>,
}

/// A file as raw text.
#[derive(Clone, Debug)]
pub struct RawFile {
    /// The file as the caller named it.
    pub path: PathBuf,
    /// The names are the header's cells. They can repeat, and are empty where there is none.
    pub table: Table,
    pub reading: Reading,
    /// The overrides that it was read with.
    pub options: ReadOptions,
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {}
