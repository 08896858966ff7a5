//! An Excel workbook in which text is never a formula, and no digit is rounded away.

use std::sync::Arc;

use chrono::{Datelike, NaiveDate, NaiveDateTime};
use itertools::Itertools;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::sheet::Content;
use super::{Failure, Outlet, Sheet};
use crate::table::{Cells, Column, Store};
use crate::values::BaseType;
use crate::values::number::Plain;

/// Excel keeps this many digits of a number.
const EXACT_DIGITS: usize = 15;
const MOST_ROWS: usize = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
/// Excel's calendar is wrong before this year is out.
const LAST_BAD_YEAR: i32 = 1900;

/// The pages of a workbook that has several are named after their sheets.
pub(super) fn write(
    sheets: &[Sheet],
    file: &mut Outlet,
    store: &Arc<Store>,
    progress: impl Fn(usize),
) -> Result<(), Failure> {
    let mut workbook = Workbook::new();
    workbook.set_tempdir(store.temp_dir())?;
    for sheet in sheets {
        let page = workbook.add_worksheet_with_constant_memory()?.set_freeze_panes(1, 0)?;
        if sheets.len() > 1 {
            page.set_name(&sheet.name)?;
        }
        fill(page, sheet, store, &progress)?;
    }
    Ok(workbook.save_to_writer(file)?)
}

fn fill(
    page: &mut Worksheet,
    sheet: &Sheet,
    store: &Arc<Store>,
    progress: impl Fn(usize),
) -> Result<(), Failure> {
    if sheet.rows() > MOST_ROWS || sheet.fields.len() > MOST_COLUMNS {
        return Err(XlsxError::RowColumnLimitError.into());
    }
    let bold = Format::new().set_bold();
    for (position, field) in (0..).zip(&sheet.fields) {
        page.set_column_width(position, field.name.chars().count().clamp(18, 60) as f64)?;
        page.write_string_with_format(0, position, &field.name, &bold)?;
    }
    let formats = sheet
        .fields
        .iter()
        .map(|field| Format::new().set_num_format(number_format(&field.content)))
        .collect_vec();
    let columns: Vec<Column> =
        sheet.fields.iter().map(|field| field.spelled(store, sheet.rows())).try_collect()?;
    for index in 0..columns.first().map_or(0, Column::segment_count) {
        let start = columns[0].segment_start(index);
        progress(start);
        let cells: Vec<Cells> = columns.iter().map(|column| column.segment(index)).try_collect()?;
        for (offset, position) in (0..cells[0].rows()).cartesian_product(0..cells.len()) {
            let (text, format) = (cells[position].get(offset), &formats[position]);
            let (row, column) = ((start + offset + 1) as u32, position as u16);
            match sheet.fields[position].base() {
                _ if text.is_empty() => continue,
                BaseType::Decimal if let Some(number) = exact_number(text) => {
                    page.write_number_with_format(row, column, number, format)
                }
                BaseType::Date | BaseType::Timestamp if let Some(at) = exact_moment(text) => {
                    page.write_datetime_with_format(row, column, at, format)
                }
                _ => page.write_string(row, column, text),
            }?;
        }
    }
    Ok(())
}

fn number_format(content: &Content) -> String {
    match content {
        Content::Cells { base: BaseType::Date, .. } => "yyyy-mm-dd".to_owned(),
        Content::Cells { base: BaseType::Timestamp, .. } => "yyyy-mm-dd hh:mm:ss".to_owned(),
        Content::Cells { extent, .. } if extent.scale > 0 => {
            format!("0.{}", "0".repeat(extent.scale.min(30)))
        }
        _ => "0".to_owned(),
    }
}

/// A float holds any decimal of up to 15 digits so that it reads back the same.
fn exact_number(text: &str) -> Option<f64> {
    let number = Plain::of(text)?.reduced();
    (number.whole.len() + number.fraction.len() <= EXACT_DIGITS).then(|| text.parse().ok())?
}

/// Months, offsets and fractions of a second stay text, because a cell's date has no place for them.
fn exact_moment(text: &str) -> Option<NaiveDateTime> {
    let at = if text.len() == 10 {
        text.parse::<NaiveDate>().ok()?.into()
    } else {
        NaiveDateTime::parse_from_str(text, "%Y-%m-%dT%H:%M:%S").ok()?
    };
    (at.year() > LAST_BAD_YEAR).then_some(at)
}
