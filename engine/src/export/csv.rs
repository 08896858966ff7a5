//! CSV that a spreadsheet opens safely, and that Converge reads back as the same table.

use std::io::Write;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Failure, Outlet, Sheet};
use crate::Result;
use crate::read::needs_formula_guard;
use crate::table::{Cells, Column, Store};
use crate::values::number::{self, Plain};
use crate::values::{BaseType, DecimalMark};

pub(super) fn write(
    sheet: &Sheet,
    file: &mut Outlet,
    store: &Arc<Store>,
    progress: impl Fn(usize),
) -> Result<(), Failure> {
    let encoded = |field: &super::Field| {
        let column = field.spelled(store, sheet.rows())?;
        if field.base() == BaseType::Text { column.map(encode) } else { Ok(column) }
    };
    let columns: Vec<Column> = sheet.fields.par_iter().map(encoded).collect::<Result<_>>()?;
    let header =
        sheet.fields.iter().map(|field| encode(&field.name, &mut String::new()).to_owned()).join(",");
    // Excel takes a file with no byte order mark for the local code page. Other tools prefer none.
    if !header.is_ascii()
        || columns.iter().map(Column::is_ascii).process_results(|mut all| !all.all(|ascii| ascii))?
    {
        file.write_all("\u{feff}".as_bytes())?;
    }
    if sheet.fields.iter().any(|field| !field.name.is_empty()) || sheet.fields.is_empty() {
        writeln!(file, "{header}")?;
    }
    let segments = (0..columns.first().map_or(0, Column::segment_count)).collect_vec();
    for wave in segments.chunks(rayon::current_num_threads()) {
        progress(wave[0] * store.segment_rows());
        for bytes in wave.par_iter().map(|&index| lines(&columns, index)).collect::<Result<Vec<_>>>()? {
            file.write_all(&bytes)?;
        }
    }
    Ok(())
}

fn lines(columns: &[Column], segment: usize) -> Result<Vec<u8>> {
    let cells: Vec<Cells> = columns.iter().map(|column| column.segment(segment)).try_collect()?;
    let mut out = Vec::new();
    for row in 0..cells[0].rows() {
        let start = out.len();
        for cells in &cells {
            out.extend_from_slice(cells.get(row).as_bytes());
            out.push(b',');
        }
        out.pop();
        // A line with nothing on it would be taken for no row at all.
        out.extend_from_slice(if out.len() == start { b"\"\"\n" } else { b"\n" });
    }
    Ok(out)
}

fn encode<'a>(text: &'a str, out: &'a mut String) -> &'a str {
    let is_negative = || {
        let is_number = |mark| number::parse(text, mark, &mut String::new()).is_some();
        Plain::of(text).is_some()
            || (text.starts_with('-') && [DecimalMark::Point, DecimalMark::Comma].into_iter().any(is_number))
    };
    let guarded = needs_formula_guard(text) && !is_negative();
    // Other separators are quoted too, because a spreadsheet in another locale splits on them.
    let quoted = text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t' | b'|'))
        || text.starts_with([' ', '#'])
        || text.ends_with(' ');
    if !guarded && !quoted {
        return text;
    }
    out.extend(quoted.then_some('"').into_iter().chain(guarded.then_some('\'')));
    for part in text.split_inclusive('"') {
        out.push_str(part);
        out.extend(part.ends_with('"').then_some('"'));
    }
    out.extend(quoted.then_some('"'));
    out
}
