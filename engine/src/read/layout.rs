//! Finds where the table starts among the first records, how wide it is, and its header.

use std::cmp::Reverse;

use itertools::Itertools;

use super::header::{self, PRESUMPTION, STRONG};
use super::kinds::{Kind, Kinds};
use super::records::Record;
use super::{Cause, Job, Reading, Reason, limits, trailer};
use crate::Result;

/// How far down a fuller header may lie beneath lines that pass for rows.
const PREAMBLE_LINES: usize = 20;
/// The cells that are looked at to judge a row against those beneath it.
const SAMPLE_CELLS: usize = 20_000;

pub struct Layout {
    /// The position in the head of the first record after the header.
    pub first_row: usize,
    /// One per column, and empty without a header.
    pub names: Vec<String>,
    pub header: bool,
    /// A row with fewer fields is short. A header's trailing separators do not count.
    pub least_fields: usize,
    pub kinds: Kinds,
    pub warning: Option<String>,
}

impl Layout {
    /// Also lists in `reading` the records before the first row.
    pub fn find(job: Job, records: &[Record], reading: &mut Reading) -> Result<Self> {
        let nothing = if reading.left_out.is_empty() { Cause::Empty } else { Cause::NoTable };
        let head = Head::new(records).ok_or_else(|| job.error(nothing))?;
        if let Some(wide) = records.iter().find(|record| record.fields() > limits::COLUMNS) {
            return Err(job.error_at(wide.line(), Cause::ManyColumns));
        }
        let start = match job.options.skip_lines {
            Some(_) => records.iter().position(|record| !record.is_empty()),
            None => head.start(),
        };
        let start = start.ok_or_else(|| job.error(Cause::NoTable))?;
        for record in &records[..start] {
            let reason = match record {
                _ if record.is_empty() => Reason::Empty,
                _ if record.starts_with_hash() => Reason::Comment,
                _ => Reason::Title,
            };
            reading.leave_out(record.line(), reason, record.raw());
        }

        let (top, score) = (records[start], head.score(start));
        let header = job.options.header.unwrap_or(score > 0.0 || (top.is_remark() && head.width > 1));
        if header && top.entry.unclosed {
            return Err(job.error_at(top.line(), Cause::UnclosedHeader));
        }
        let mut first_row = start + usize::from(header);
        if header && head.is_units(first_row) {
            reading.leave_out(records[first_row].line(), Reason::Units, records[first_row].raw());
            first_row += 1;
        }
        let mut rows = head.rows_from(first_row);
        rows.retain(|row| !(header && row.values().eq(top.values())));
        let (names, least_fields) = match header {
            true => names(top, &rows, head.width),
            false => (vec![String::new(); head.width], head.width),
        };
        let doubtful = job.options.header.is_none() && score.abs() <= PRESUMPTION && !rows.is_empty();
        let warning = doubtful.then(|| {
            let (taken, flag) = if header { ("the header", "--no-header") } else { ("a row", "--header") };
            format!("line {} was taken as {taken} on little evidence. If it is not, set {flag}", top.line())
        });
        let unnamed = (names.len() > top.fields() && header).then(|| {
            format!(
                "the rows end in a separator that the header on line {} lacks. Check that no name is missing",
                top.line()
            )
        });
        let warning = unnamed.or(warning);
        reading.header = header;
        Ok(Self { first_row, kinds: Kinds::of(&rows, names.len()), names, header, least_fields, warning })
    }
}

/// The header's names, and how many fields a row must have.
fn names(header: Record, rows: &[Record], usual: usize) -> (Vec<String>, usize) {
    let mut names = header.cells().map(|name| name.trim().to_owned()).collect_vec();
    if header.is_remark() {
        names[0] = names[0].trim_start_matches('#').trim_start().to_owned();
    }
    let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let least_fields = usual.clamp(named, names.len());
    // Some programs end every row with a separator, but not the header.
    let trailing =
        |row: &Record| row.fields() == usual && (names.len()..usual).all(|at| row.cell(at).is_empty());
    if usual > names.len() && rows.iter().all(trailing) {
        names.resize(usual, String::new());
    }
    (names, least_fields)
}

/// The most frequent number of fields. The earliest wins a tie.
pub fn usual_width<'a>(records: impl Iterator<Item = Record<'a>>) -> Option<usize> {
    let widths = records.map(Record::fields).collect_vec();
    let counts = widths.iter().counts();
    widths.iter().copied().min_by_key(|width| Reverse(counts[width]))
}

struct Head<'a> {
    /// Without a last line that could be a trailer.
    records: &'a [Record<'a>],
    width: usize,
    /// The number of values in a typical row.
    filled: usize,
}

impl<'a> Head<'a> {
    fn new(records: &'a [Record<'a>]) -> Option<Self> {
        let first = records.iter().position(|record| !record.is_empty())?;
        let last = records.iter().rposition(|record| !record.is_empty())?;
        let lone =
            records[last].filled() == 1 && records[first..last].iter().all(|other| other.filled() != 1);
        let suspect = last > first && (lone || trailer::is_labelled(records[last]));
        let records = &records[..last + usize::from(!suspect)];

        let mut rows = records.iter().copied().filter(|record| !record.is_empty()).collect_vec();
        let comments = rows.iter().take_while(|record| record.starts_with_hash()).count();
        rows.drain(..if comments < rows.len() { comments } else { 0 });
        let width = usual_width(rows.iter().copied().filter(|row| row.fields() > 1)).unwrap_or(1);
        let filled = rows.iter().filter(|row| row.fields() == width).map(|row| row.filled()).collect_vec();
        // Padded titles can outnumber the rows of a short table, so only the later half counts.
        let later = filled[filled.len() / 2..].iter().copied().sorted().collect_vec();
        Some(Self { records, width, filled: later.get(later.len() / 2).copied().unwrap_or(1) })
    }

    /// A sample of the whole rows from a position on.
    fn rows_from(&self, at: usize) -> Vec<Record<'a>> {
        let whole = |row: &Record| row.fields() == self.width && !row.is_empty() && !row.entry.unclosed;
        self.records.iter().skip(at).copied().filter(whole).take((SAMPLE_CELLS / self.width).max(5)).collect()
    }

    fn score(&self, at: usize) -> f64 {
        header::score(self.records[at], &self.rows_from(at + 1))
    }

    /// Whether the record is a header by its own evidence, and not just by presumption.
    fn is_evident_header(&self, at: usize) -> bool {
        self.score(at) > PRESUMPTION + 0.5
    }

    fn start(&self) -> Option<usize> {
        let positions = || 0..self.records.len();
        let Some(full) = positions().find(|&at| self.could_open(at)) else {
            return positions().find(|&at| !self.records[at].is_empty() && !self.records[at].is_remark());
        };
        let start = self.fuller_header(full).unwrap_or(full);
        if self.is_evident_header(start) {
            return Some(start);
        }
        // With no header in sight, the uneven lines just above belong to the table.
        let presumed = self.score(start) > 0.0;
        Some((0..start).rev().take_while(|&at| self.belongs(at, presumed)).last().unwrap_or(start))
    }

    /// Whether the record is as wide and about as full as the rows.
    fn could_open(&self, at: usize) -> bool {
        let record = self.records[at];
        let full = record.filled() * 2 > self.filled || lacks_only_first(record);
        if record.fields() != self.width || record.is_empty() || !full {
            return false;
        }
        if !record.starts_with_hash() {
            return true;
        }
        let next = (at + 1..self.records.len()).find(|&next| !self.records[next].is_empty());
        let superseded = next.is_some_and(|next| {
            let below = self.records[next];
            below.is_remark()
                || (below.starts_with_hash() && below.fields() != self.width)
                || (self.is_evident_header(next)
                    && (record.is_remark() || self.score(next) >= self.score(at)))
        });
        let fills_all = (0..self.width.max(2) - 1).all(|index| !record.cell(index).is_empty())
            && record.filled() >= self.filled;
        !superseded && (!record.is_remark() || (self.width > 1 && fills_all))
    }

    /// A header beneath lines that only pass for the table's start: names of groups of columns, or
    /// details of the export such as `Account,1042`.
    fn fuller_header(&self, start: usize) -> Option<usize> {
        let top = self.records[start];
        let mut fullest = if lacks_only_first(top) { self.width } else { top.filled() };
        for at in start + 1..self.records.len().min(start + PREAMBLE_LINES) {
            let record = self.records[at];
            let apart = self.records[at - 1].is_empty() && top.values().any(Kind::is_typed);
            let named =
                !record.is_empty() && record.fields() == self.width && !record.values().any(Kind::is_typed);
            if named && (record.filled() > fullest || (apart && record.filled() == fullest)) {
                let kinds = Kinds::of(&self.rows_from(at + 1), self.width);
                let names_all = kinds.typed().all(|index| Kind::of(record.cell(index)) == Some(Kind::Text));
                let typed = kinds.typed().next().is_some();
                if typed && names_all && self.score(at) > STRONG.max(self.score(start)) {
                    return Some(at);
                }
            }
            fullest = fullest.max(record.filled());
        }
        None
    }

    /// Whether an uneven record above the first even one is a header or a row, and not a title.
    fn belongs(&self, at: usize, presumed_header_below: bool) -> bool {
        let record = self.records[at];
        if record.is_empty() || record.starts_with_hash() || ["H", "HDR", "HEADER"].contains(&record.cell(0))
        {
            return false;
        }
        if presumed_header_below {
            return record.filled() > 1
                && record.filled() == record.fields()
                && record.fields() * 2 > self.width
                && !record.values().any(Kind::is_typed)
                && self.score(at) >= self.score(at + 1);
        }
        let words = record.values().any(|value| value.contains(' ') && !Kind::is_typed(value));
        record.filled() > 1
            || record.entry.unclosed
            || (!words && (record.fields() == self.width || Kind::is_typed(record.cell(0))))
    }

    /// Whether the record has a word above each column of numbers, and nothing else.
    fn is_units(&self, at: usize) -> bool {
        let Some(&record) = self.records.get(at).filter(|record| record.cell(0).is_empty()) else {
            return false;
        };
        let rows = self.rows_from(at + 1);
        let kinds = Kinds::of(&rows, self.width);
        let unit = |index: &usize| !record.cell(*index).is_empty() && !Kind::is_typed(record.cell(*index));
        rows.len() > 2
            && !record.is_empty()
            && rows.iter().all(|row| !row.cell(0).is_empty())
            && kinds.typed().filter(unit).count() == record.filled()
    }
}

/// As in the header of a table saved with its row labels.
fn lacks_only_first(record: Record) -> bool {
    record.cell(0).is_empty() && record.filled() + 1 == record.fields()
}
