//! Sizes past which a file is refused, or a list cut short. `docs/reading.md` states them.

/// A longer record is a missing line end or an open quote, and must not fill the memory.
pub const RECORD_BYTES: usize = 64_000_000;
/// More than a spreadsheet holds.
pub const COLUMNS: usize = 20_000;
/// Row numbers are 32 bits wide, and the API's integers are signed.
pub const ROWS: usize = i32::MAX as usize;
/// Real tables shrink by a factor of 5 to 50...
pub const GZIP_RATIO: u64 = 300;
/// ...but a small file does no harm at any ratio.
pub const GZIP_FREE_BYTES: u64 = 128_000_000;

pub fn is_overpacked(bytes: u64, packed: u64) -> bool {
    bytes > GZIP_FREE_BYTES && bytes / GZIP_RATIO > packed
}

/// Short rows, gaps in a sheet and Parquet's runs all stand for cells that take no room in a file. So a table's
/// cells are limited as unpacked bytes are, and so much of Parquet's text counts as one more cell.
pub const TEXT_BYTES_PER_CELL: u64 = 100;

/// The records from which the dialect, the header and the columns' kinds are worked out.
pub const HEAD_RECORDS: usize = 500;
/// Left-out lines past this many are only counted.
pub const LISTED_LINES: usize = 100;
/// Short rows past this many share one warning.
pub const SHORT_ROW_WARNINGS: u64 = 5;
