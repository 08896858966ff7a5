//! Reads one sheet of an .xlsx workbook, row by row.

use std::fs::File;
use std::io::{self, BufReader, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::NaiveTime;
use itertools::Itertools;
use zip::ZipArchive;

use super::assembly::Assembly;
use super::layout::Layout;
use super::records::Records;
use super::source::Source;
use super::{Cause, FileFormat, Job, RawFile, ReadError, Reading, Reason, limits};
use crate::wording::list;
use crate::{Error, Result};

pub const NAME: &str = ".xlsx";
/// Excel's own limit. A larger row number is damage.
const SHEET_ROWS: u32 = 1 << 20;

type Workbook<'a> = Xlsx<BufReader<&'a File>>;

pub fn read(job: Job, source: &Source) -> Result<RawFile> {
    check_expansion(job, source)?;
    let mut workbook: Workbook = Xlsx::new(BufReader::new(&source.file)).map_err(|error| match error {
        XlsxError::FileNotFound(_) => {
            job.error(Cause::Unsupported("a zip archive, but not an .xlsx workbook"))
        }
        other => job.damaged(NAME, other),
    })?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.sorted_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let names = sheets.map(|sheet| sheet.name.clone()).collect_vec();
    let quoted = |name: &String| format!("`{name}`");

    let mut file = match &job.options.sheet {
        Some(wanted) => {
            let Some(name) = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase()) else {
                let known = list(names.iter().map(quoted));
                return Err(job.error(Cause::UnknownSheet { name: wanted.clone(), known }));
            };
            read_sheet(job, source, &mut workbook, name)?
        }
        None => first_table(job, source, &mut workbook, &names)?,
    };
    let is_guess = job.options.sheet.is_none() && names.len() > 1;
    if let Some(chosen) = file.reading.sheet.as_ref().filter(|_| is_guess) {
        let others = list(names.iter().filter(|&name| name != chosen).map(quoted));
        file.warnings.push(format!("the sheet `{chosen}` was read, and not {others}. Choose with --sheet"));
    }
    file.reading.sheets = names;
    Ok(file)
}

/// A workbook's strings are held in memory whole, and the sizes that an archive states can be wrong.
fn check_expansion(job: Job, source: &Source) -> Result<()> {
    let mut room = source.bytes.saturating_mul(limits::GZIP_RATIO).max(limits::GZIP_FREE_BYTES);
    let mut archive =
        ZipArchive::new(BufReader::new(&source.file)).map_err(|error| job.damaged(NAME, error))?;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| job.damaged(NAME, error))?;
        room -= io::copy(&mut part.take(room), &mut io::sink()).map_err(|error| job.damaged(NAME, error))?;
        if room == 0 {
            return Err(job.error(Cause::Expansion));
        }
    }
    Ok(())
}

/// A cover sheet has one column or no rows, so such a sheet is taken only if there is no better.
fn first_table(job: Job, source: &Source, workbook: &mut Workbook, names: &[String]) -> Result<RawFile> {
    let mut fallback = None;
    for name in names {
        match read_sheet(job, source, workbook, name) {
            Ok(file) if file.table.columns.len() > 1 && file.table.rows() > 0 => return Ok(file),
            Ok(file) => fallback = fallback.or(Some(file)),
            Err(Error::Read(ReadError { cause: Cause::Empty | Cause::NoTable, .. })) => {}
            Err(error) => return Err(error),
        }
    }
    fallback.ok_or_else(|| job.error(Cause::NoTable))
}

/// A row's number, counted from 1, and its cells up to the last value.
type SheetRow = (u64, Vec<String>);

fn read_sheet(job: Job, source: &Source, workbook: &mut Workbook, name: &str) -> Result<RawFile> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(|error| job.damaged(NAME, error))?;
    let mut sheet = Sheet {
        job,
        bytes: source.bytes,
        reading: Reading { format: FileFormat::Xlsx, sheet: Some(name.to_owned()), ..Reading::default() },
        rows: Vec::new(),
        assembly: None,
    };
    let mut row: SheetRow = (1, Vec::new());
    while let Some(cell) = cells.next_cell().map_err(|error| job.damaged(NAME, error))? {
        let (text, (index, column)) = (spell(cell.get_value()), cell.get_position());
        let (line, column) = (u64::from(index) + 1, column as usize);
        if text.is_empty() {
            continue;
        }
        if index >= SHEET_ROWS || column >= limits::COLUMNS || line < row.0 {
            return Err(job.damaged(NAME, format!("a cell of row {line} is out of place")));
        }
        while row.0 < line {
            let next = (row.0 + 1, Vec::new());
            sheet.push(std::mem::replace(&mut row, next))?;
            if row.0.is_multiple_of(10_000) {
                job.report(source.position(), source.bytes);
            }
        }
        row.1.resize(row.1.len().max(column + 1), String::new());
        row.1[column] = text;
    }
    sheet.push(row)?;
    sheet.finish()
}

struct Sheet<'a> {
    job: Job<'a>,
    bytes: u64,
    reading: Reading,
    rows: Vec<SheetRow>,
    assembly: Option<Assembly<'a>>,
}

impl<'a> Sheet<'a> {
    fn push(&mut self, (line, cells): SheetRow) -> Result<()> {
        if line <= self.job.options.skip_lines.unwrap_or(0) {
            self.reading.leave_out(line, Reason::Skipped, &cells.join(","));
        } else if cells.is_empty() && self.rows.is_empty() && self.assembly.is_none() {
            self.reading.leave_out(line, Reason::Empty, "");
        } else {
            self.rows.push((line, cells));
        }
        if self.rows.len() == limits::HEAD_RECORDS {
            self.assembly = Some(self.flush()?);
        }
        Ok(())
    }

    /// A sheet does not store empty cells, so no row of it is short or too long.
    fn flush(&mut self) -> Result<Assembly<'a>> {
        let width = self.rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0).max(1);
        let mut records = Records::default();
        for (line, cells) in self.rows.drain(..) {
            records.push(line, cells.iter().map(String::as_str).pad_using(width, |_| ""), &cells.join(","));
        }
        let mut assembly = match self.assembly.take() {
            Some(assembly) => assembly,
            None => {
                let layout = Layout::find(self.job, &records.iter().collect_vec(), &mut self.reading)?;
                records.entries.drain(..layout.first_row);
                Assembly::new(
                    self.job,
                    self.bytes,
                    Layout { least_fields: 0, ..layout },
                    self.reading.clone(),
                )
            }
        };
        assembly.widen(width)?;
        assembly.add(&[records])?;
        Ok(assembly)
    }

    fn finish(mut self) -> Result<RawFile> {
        let mut file = self.flush()?.finish()?;
        // The table need not start in column A.
        let table = &mut file.table;
        while table.names.len() > 1
            && table.names[0].is_empty()
            && table.columns[0].find(1, |cell| !cell.is_empty())?.is_empty()
        {
            table.names.remove(0);
            table.columns.remove(0);
        }
        Ok(file)
    }
}

fn spell(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        // Rust writes the shortest decimal that reads back the same, and never an exponent.
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => if *flag { "TRUE" } else { "FALSE" }.to_owned(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTime(moment) => spell_time(moment).unwrap_or_else(|| moment.as_f64().to_string()),
        DataRef::Error(error) => error.to_string(),
    }
}

fn spell_time(moment: &ExcelDateTime) -> Option<String> {
    /// The serial number of the year 10000.
    const END_OF_TIME: f64 = 2_958_466.0;
    let serial = Some(moment.as_f64()).filter(|serial| (0.0..END_OF_TIME).contains(serial))?;
    if moment.is_duration() {
        let millis = moment.as_duration()?.num_milliseconds();
        let within = NaiveTime::MIN + chrono::Duration::milliseconds(millis);
        return Some(format!("{:02}:{}", millis / 3_600_000, within.format("%M:%S%.f")));
    }
    let at = moment.as_datetime()?;
    Some(match at.time() {
        time if serial < 1.0 => time.to_string(),
        NaiveTime::MIN => at.date().to_string(),
        time => format!("{}T{time}", at.date()),
    })
}
