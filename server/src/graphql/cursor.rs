//! A place in a list, as text that a client holds. It needs nothing else of the server, so it can be fuzzed alone.

use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    /// A hash of the list's arguments.
    pub list: u64,
    /// Of the master that the list is read from.
    pub version: u32,
    pub position: u32,
}

impl Cursor {
    /// Only what a cursor is written as is one.
    pub fn parse(text: &str) -> Option<Self> {
        let part = |range: Range<usize>| u64::from_str_radix(text.get(range)?, 16).ok();
        let cursor =
            Self { list: part(0..16)?, version: part(16..24)? as u32, position: part(24..32)? as u32 };
        (cursor.to_string() == text).then_some(cursor)
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}{:08x}{:08x}", self.list, self.version, self.position)
    }
}
