//! Finds the rows in which any cell contains some text, in any case.

use datafusion::arrow::array::{Array, LargeStringArray};
use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};

use crate::table::{Cells, Column};
use crate::{Error, Result};

const MOST_CHARS: usize = 1000;

pub(super) fn marks(columns: &[Column], text: &str) -> Result<Vec<bool>> {
    let pattern = literal(text)?;
    let Some(first) = columns.first() else { return Ok(Vec::new()) };
    let in_dictionary = |column: &Column| {
        let mut found = vec![false; column.dictionary()?.len()];
        mark(&pattern, column.dictionary()?, &mut found);
        Some(found)
    };
    let dictionaries: Vec<Option<Vec<bool>>> = columns.par_iter().map(in_dictionary).collect();
    let worth_reading: Vec<_> = columns
        .iter()
        .zip(&dictionaries)
        .filter(|(_, found)| found.as_ref().is_none_or(|found| found.contains(&true)))
        .collect();
    let mut marks = vec![false; first.rows()];
    marks.par_chunks_mut(first.store().segment_rows()).enumerate().try_for_each(
        |(index, marks)| -> Result<()> {
            // Threads that share a pattern wait for its scratch space.
            let pattern = pattern.clone();
            for (column, found) in &worth_reading {
                match (column.segment(index)?, found) {
                    (Cells::Coded { codes, .. }, Some(found)) => marks
                        .iter_mut()
                        .zip(codes.values())
                        .for_each(|(mark, &code)| *mark |= found[code as usize]),
                    (Cells::Plain(texts), _) => mark(&pattern, &texts, marks),
                    (Cells::Coded { .. }, None) => {}
                }
            }
            Ok(())
        },
    )?;
    Ok(marks)
}

/// Matches the text itself: `%`, `_` and `.*` are characters like any other.
pub(super) fn literal(text: &str) -> Result<Regex> {
    let too_long =
        || Error::Limit { what: "the text to search for".into(), limit: format!("{MOST_CHARS} characters") };
    if text.chars().count() > MOST_CHARS {
        return Err(too_long());
    }
    RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build().map_err(|_| too_long())
}

/// Searches all the cells' bytes at once, which is far faster than cell by cell.
fn mark(pattern: &Regex, texts: &LargeStringArray, marks: &mut [bool]) {
    let (offsets, bytes) = (texts.value_offsets(), texts.value_data());
    let (bytes, mut cell) = (&bytes[..offsets[texts.len()] as usize], 0);
    while let Some(hit) = pattern.find_at(bytes, offsets[cell] as usize).filter(|_| cell < texts.len()) {
        cell += offsets[cell + 1..].iter().take_while(|&&end| end as usize <= hit.start()).count();
        // The first hit in a cell ends first too, so if it runs into the next cell there is no other.
        marks[cell] |= hit.end() <= offsets[cell + 1] as usize;
        cell += 1;
    }
}
