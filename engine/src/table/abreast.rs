//! Finds the rows in which two equally long columns are written differently.

use super::dictionary::{Dictionary, MOST_CODES};
use super::{Cell, Cells, Column};
use crate::Result;

pub struct Abreast {
    columns: [Column; 2],
    /// For each code of the two dictionaries, a number that equal texts share.
    numbers: Option<[Vec<u32>; 2]>,
}

impl Abreast {
    pub fn new(columns: [Column; 2]) -> Self {
        let mut known = Dictionary::new();
        let mut numbers = |column: &Column| {
            let texts = column.dictionary().filter(|_| column.repeats())?;
            let (codes, mut numbers) = (Vec::from_iter(0..column.stored_values()), Vec::new());
            let has_room = |known: &Dictionary, _| known.entries() < MOST_CODES;
            known.code(&codes, |&code| Cell::at(texts, code), &mut numbers, has_room).then_some(numbers)
        };
        let numbers = numbers(&columns[0]).and_then(|ours| Some([ours, numbers(&columns[1])?]));
        Self { columns, numbers }
    }

    /// The cells of one segment, and the places in it where they differ.
    pub fn unequal(&self, segment: usize) -> Result<([Cells; 2], Vec<u32>)> {
        let cells = [self.columns[0].segment(segment)?, self.columns[1].segment(segment)?];
        let rows = cells[0].rows().min(cells[1].rows());
        let places = match (&cells, &self.numbers) {
            ([Cells::Coded { codes: left, .. }, Cells::Coded { codes: right, .. }], Some([ours, theirs])) => {
                let (left, right) = (&left.values()[..rows], &right.values()[..rows]);
                places_where(rows, |place| ours[left[place] as usize] != theirs[right[place] as usize])
            }
            ([left, right], _) => places_where(rows, |place| !left.cell(place).equals(right.cell(place))),
        };
        Ok((cells, places))
    }
}

/// It does not branch on the test, whose outcome no processor could predict.
#[inline(always)]
fn places_where(rows: usize, test: impl Fn(usize) -> bool) -> Vec<u32> {
    let (mut places, mut found) = (vec![0; rows], 0);
    for place in 0..rows {
        places[found] = place as u32;
        found += usize::from(test(place));
    }
    places.truncate(found);
    places
}
