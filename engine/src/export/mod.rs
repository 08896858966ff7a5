//! Writes tables as files.

#[derive(Debug, thiserror::Error)]
pub enum ExportError {}
