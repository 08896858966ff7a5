//! A run of records, cut into cells but not yet judged.

use super::limits;
use crate::table::Cell;

/// A range of `text`, or past its end a range of `owned`.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub first_cell: u32,
    pub fields: u32,
    /// Counted from `first_line`.
    pub line: u32,
    pub raw: Span,
    pub unclosed: bool,
}

#[derive(Default)]
pub struct Records<'a> {
    pub text: &'a str,
    /// Cells that are not in `text` as they stand.
    pub owned: String,
    pub cells: Vec<Span>,
    pub entries: Vec<Entry>,
    pub first_line: u64,
}

impl Records<'_> {
    #[inline(always)]
    pub fn text_of(&self, span: Span) -> &str {
        let (start, end) = (span.start as usize, span.end as usize);
        match self.text.get(start..end) {
            Some(text) => text,
            None => &self.owned[start - self.text.len()..end - self.text.len()],
        }
    }

    #[inline(always)]
    pub fn cell_at(&self, span: Span) -> Cell<'_> {
        let (start, text) = (span.start as usize, self.text.as_bytes());
        let rest = if span.end as usize <= text.len() {
            &text[start..]
        } else {
            &self.owned.as_bytes()[start - text.len()..]
        };
        Cell::new(rest, (span.end - span.start) as usize)
    }

    pub fn own(&mut self, text: &str) -> Span {
        let start = self.text.len() + self.owned.len();
        self.owned.push_str(text);
        if text.is_empty() { Span::default() } else { Span::new(start, start + text.len()) }
    }

    /// Adds a copy of a record. Lines must rise.
    pub fn push<'t>(&mut self, line: u64, cells: impl Iterator<Item = &'t str>, raw: &str) {
        if self.entries.is_empty() {
            self.first_line = line;
        }
        let first_cell = self.cells.len() as u32;
        for cell in cells {
            let span = self.own(cell);
            self.cells.push(span);
        }
        let (fields, line) = (self.cells.len() as u32 - first_cell, (line - self.first_line) as u32);
        let raw = self.own(raw);
        self.entries.push(Entry { first_cell, fields, line, raw, unclosed: false });
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator {
        self.entries.iter().map(|entry| Record { records: self, entry })
    }
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    records: &'a Records<'a>,
    pub entry: &'a Entry,
}

impl<'a> Record<'a> {
    pub fn line(self) -> u64 {
        self.records.first_line + u64::from(self.entry.line)
    }

    pub fn fields(self) -> usize {
        self.entry.fields as usize
    }

    pub fn raw(self) -> &'a str {
        self.records.text_of(self.entry.raw)
    }

    fn spans(self) -> &'a [Span] {
        &self.records.cells[self.entry.first_cell as usize..][..self.fields().min(limits::COLUMNS)]
    }

    /// A cell without the spaces around it, and empty past the record's end.
    pub fn cell(self, index: usize) -> &'a str {
        self.spans().get(index).map_or("", |&span| bare(self.records.text_of(span)))
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        self.spans().iter().map(|&span| self.records.text_of(span))
    }

    /// The cells that are not empty, without the spaces around them.
    pub fn values(self) -> impl Iterator<Item = &'a str> {
        self.cells().map(bare).filter(|cell| !cell.is_empty())
    }

    pub fn filled(self) -> usize {
        self.values().count()
    }

    /// The cells past the limit of columns are not kept, so may hold anything.
    pub fn is_empty(self) -> bool {
        self.fields() <= limits::COLUMNS && self.values().next().is_none()
    }

    pub fn starts_with_hash(self) -> bool {
        self.cell(0).starts_with('#')
    }

    /// Whether it starts as a comment does, and `#1042` or `#ISO` does not.
    pub fn is_remark(self) -> bool {
        let rest = self.cell(0).strip_prefix('#');
        rest.is_some_and(|rest| rest.starts_with([' ', '\t', '#']) && !rest.starts_with(" of "))
            || self.raw().trim() == "#"
    }

    pub fn to_owned(self) -> Records<'static> {
        let mut copy = Records::default();
        copy.push(self.line(), self.cells(), self.raw());
        copy.entries[0] =
            Entry { fields: self.entry.fields, unclosed: self.entry.unclosed, ..copy.entries[0] };
        copy
    }
}

/// Files that were joined end to end each bring their byte order mark.
fn bare(cell: &str) -> &str {
    cell.trim_start_matches('\u{feff}').trim()
}
