//! Sorts the records beneath the header into rows, left-out lines and rejects, and builds the columns.

use rayon::prelude::*;

use super::layout::Layout;
use super::records::{Record, Records};
use super::{Cause, Job, RawFile, Reading, Reason, Reject, limits, trailer};
use crate::Result;
use crate::table::{Cell, Column, ColumnBuilder, Row, Table};
use crate::wording::{count, excerpt, number};

pub struct Assembly<'a> {
    job: Job<'a>,
    /// Of the file as it is stored.
    bytes: u64,
    layout: Layout,
    /// Gets its table last.
    file: RawFile,
    builders: Vec<ColumnBuilder>,
    rows: usize,
    /// The line of the next row, if no line comes between.
    next_line: u64,
    short_rows: u64,
    /// The last record so far that is not empty. It waits, because it may be the trailer.
    held: Option<Records<'static>>,
}

/// A row's first cell and number of fields.
type Place = (u32, u32);

impl<'a> Assembly<'a> {
    pub fn new(job: Job<'a>, bytes: u64, mut layout: Layout, reading: Reading) -> Self {
        let file = RawFile {
            reading,
            options: job.options.clone(),
            warnings: layout.warning.take().into_iter().collect(),
            ..RawFile::new(job.path.to_owned(), Table::default())
        };
        let builders = layout.names.iter().map(|_| ColumnBuilder::new(job.engine.store())).collect();
        Self { job, bytes, layout, file, builders, rows: 0, next_line: 0, short_rows: 0, held: None }
    }

    /// Adds nameless columns until there are `width`.
    pub fn widen(&mut self, width: usize) -> Result<()> {
        self.job.check_cells((self.rows * width) as u64, self.bytes)?;
        while self.builders.len() < width {
            let mut builder = ColumnBuilder::new(self.job.engine.store());
            (0..self.rows).try_for_each(|_| builder.push(""))?;
            self.builders.push(builder);
            self.layout.names.push(String::new());
        }
        Ok(())
    }

    pub fn add(&mut self, runs: &[Records]) -> Result<()> {
        let last = runs.iter().rev().flat_map(|run| run.iter().rev()).find(|record| !record.is_empty());
        let released = last.and_then(|last| self.held.replace(last.to_owned()));
        let runs: Vec<&Records> = released.iter().chain(runs).collect();
        self.add_except(&runs, last.map(Record::line))
    }

    pub fn finish(mut self) -> Result<RawFile> {
        if let Some(held) = self.held.take() {
            for last in held.iter() {
                if !self.take_as_trailer(last) {
                    self.add_except(&[&held], None)?;
                }
            }
        }
        let Self { mut file, layout, builders, short_rows, .. } = self;
        if let Some(more @ 1..) = short_rows.checked_sub(limits::SHORT_ROW_WARNINGS) {
            file.warnings.push(format!("too few fields in {}", count(more, "more row")));
        }
        if let Some(first) = file.rejects.first() {
            let rows = count(file.rejects.len(), "row");
            file.warnings
                .push(format!("{rows} set aside, the first on line {}: {}", first.line, first.cause));
        }
        file.reading.left_out.sort_by_key(|left_out| left_out.line);
        let columns = builders.into_par_iter().map(ColumnBuilder::finish).collect::<Result<_>>()?;
        file.table = without_trailing_separators(Table { names: layout.names, columns })?;
        Ok(file)
    }

    fn add_except(&mut self, runs: &[&Records], held_line: Option<u64>) -> Result<()> {
        let mut kept: Vec<(&Records, Vec<Place>)> = Vec::with_capacity(runs.len());
        for &run in runs {
            let mut places = Vec::with_capacity(run.entries.len());
            for record in run.iter().filter(|record| Some(record.line()) != held_line) {
                if self.is_plain_row(record) || self.is_row(record)? {
                    if record.line() != self.next_line {
                        self.file.lines.push((self.rows as Row, record.line()));
                    }
                    (self.rows, self.next_line) = (self.rows + 1, record.line() + 1);
                    places.push((record.entry.first_cell, record.entry.fields));
                }
            }
            kept.push((run, places));
        }
        if self.rows > limits::ROWS {
            return Err(self.job.error(Cause::ManyRows));
        }
        self.job.check_cells((self.rows * self.builders.len()) as u64, self.bytes)?;
        // Each thread takes its columns from one run after another, so that the run is still in its cache.
        let each = self.builders.len().div_ceil(rayon::current_num_threads()).max(1);
        self.builders.par_chunks_mut(each).enumerate().try_for_each(|(group, builders)| {
            kept.iter().try_for_each(|(run, places)| {
                (group * each..).zip(&mut *builders).try_for_each(|(column, builder)| {
                    builder.add(places, |&(first, fields)| match column < fields as usize {
                        true => run.cell_at(run.cells[first as usize + column]),
                        false => Cell::default(),
                    })
                })
            })
        })
    }

    /// Settles nearly every record by its width and first cell.
    #[inline]
    fn is_plain_row(&self, record: Record) -> bool {
        let first = record.cells().next().unwrap_or_default();
        let is_start = |name: &str| {
            name.bytes().next().is_none_or(|it| first.as_bytes()[0] == it) && first.starts_with(name)
        };
        record.fields() == self.builders.len()
            && !record.entry.unclosed
            && first.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric)
            && !(self.layout.header && is_start(&self.layout.names[0]))
            && record.entry.raw.end - record.entry.raw.start <= limits::RECORD_BYTES as u32
    }

    fn is_row(&mut self, record: Record) -> Result<bool> {
        if let Some(reason) = self.reason_to_leave_out(record) {
            self.file.reading.leave_out(record.line(), reason, record.raw());
            return Ok(false);
        }
        if record.raw().len() > limits::RECORD_BYTES {
            return Err(self.job.error_at(record.line(), Cause::LongRecord));
        }
        if let Some(cause) = self.fault(record) {
            if self.job.options.set_aside_bad_rows != Some(true) {
                return Err(self.job.error_at(record.line(), cause));
            }
            let (line, cause, text) = (record.line(), cause.to_string(), record.raw().to_owned());
            self.file.rejects.push(Reject { line, cause, text });
            return Ok(false);
        }
        if record.fields() < self.layout.least_fields {
            self.short_rows += 1;
            if self.short_rows <= limits::SHORT_ROW_WARNINGS {
                let (line, fields) = (record.line(), count(record.fields(), "field"));
                let width = self.layout.least_fields;
                self.file
                    .warnings
                    .push(format!("line {line} has {fields} of {width}. The rest were left empty"));
            }
        }
        Ok(true)
    }

    fn reason_to_leave_out(&self, record: Record) -> Option<Reason> {
        let names = &self.layout.names;
        let is_name = |index| record.cell(index) == names.get(index).map_or("", String::as_str);
        if record.is_empty() {
            Some(Reason::Empty)
        } else if self.layout.header && (0..names.len().max(record.fields())).all(is_name) {
            Some(Reason::RepeatedHeader)
        } else if record.fields() == 1 && self.layout.least_fields > 1 && record.is_remark() {
            Some(Reason::Comment)
        } else {
            None
        }
    }

    fn fault(&self, record: Record) -> Option<Cause> {
        let (fields, width, header) = (record.fields(), self.builders.len(), self.layout.header);
        if record.entry.unclosed {
            return Some(Cause::UnclosedQuote);
        }
        if fields > width {
            return Some(Cause::TooManyFields { fields, width, header });
        }
        let index =
            (fields < self.layout.least_fields).then(|| self.layout.kinds.misfit(record)).flatten()?;
        let column = match self.layout.names[index].as_str() {
            "" => format!("column {}", index + 1),
            name => format!("the column `{}`", excerpt(name)),
        };
        Some(Cause::Misfit { fields, width, header, cell: excerpt(record.cell(index)), column })
    }

    fn take_as_trailer(&mut self, last: Record) -> bool {
        let rows = (self.rows + self.file.rejects.len()) as u64;
        let recognised = || {
            (self.layout.header || rows > 0)
                && self.reason_to_leave_out(last).is_none()
                && trailer::is_trailer(last, &self.layout.kinds, rows)
        };
        if !self.job.options.trailer.unwrap_or_else(recognised) {
            return false;
        }
        self.file.reading.leave_out(last.line(), Reason::Trailer, last.raw());
        if let Some(stated) = trailer::other_count(last, rows) {
            let (line, stated, rows) = (last.line(), count(stated, "row"), number(rows));
            self.file
                .warnings
                .push(format!("the trailer on line {line} states {stated}, but the file has {rows}"));
        }
        true
    }
}

fn without_trailing_separators(mut table: Table) -> Result<Table> {
    let is_empty =
        |column: &Column| column.find(1, |cell| !cell.trim().is_empty()).map(|found| found.is_empty());
    while let ([_, .., name], [.., column]) = (table.names.as_slice(), table.columns.as_slice()) {
        if !name.is_empty() || !is_empty(column)? {
            break;
        }
        table.names.pop();
        table.columns.pop();
    }
    Ok(table)
}
