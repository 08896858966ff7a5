//! Takes off spaces that a whole column has, since those come from the format and not from the data.

use crate::Result;
use crate::table::Column;

/// A column shows its padding this early, so most need no pass over all their cells.
const SAMPLE_ROWS: usize = 1000;

pub fn trimmed(column: &Column) -> Result<Column> {
    let sample =
        column.resized(column.rows().min(SAMPLE_ROWS))?.find(SAMPLE_ROWS, |cell| !cell.is_empty())?;
    let [(_, first), _, ..] = sample.as_slice() else {
        return Ok(column.clone());
    };
    if !sample.iter().any(|(_, cell)| cell.starts_with(' ') || cell.ends_with(' ')) {
        return Ok(column.clone());
    }
    let all = |test: &dyn Fn(&str) -> bool| {
        column.find(1, |cell| !cell.is_empty() && !test(cell)).map(|exceptions| exceptions.is_empty())
    };
    let width = first.chars().count();
    let fixed = all(&|cell| cell.chars().count() == width)?;
    let start = fixed || all(&|cell| cell.starts_with(' '))?;
    let end = fixed || all(&|cell| cell.ends_with(' '))?;
    if !start && !end {
        return Ok(column.clone());
    }
    column.map(|cell, _| {
        let cell = if start { cell.trim_start_matches(' ') } else { cell };
        if end { cell.trim_end_matches(' ') } else { cell }
    })
}
