//! What the first rows show of each column: enough to tell a row that belongs from one that does not.

use super::records::Record;
use crate::values::{date, is_blank, is_missing_marker, looks_typed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    Date,
    Text,
}

impl Kind {
    /// None for a cell that could be empty. Digits alone are a number, even if they spell a date.
    pub fn of(cell: &str) -> Option<Self> {
        if is_blank(cell) || is_missing_marker(cell) {
            None
        } else if !looks_typed(cell) {
            Some(Self::Text)
        } else if cell.bytes().all(|byte| byte.is_ascii_digit()) || date::parse(cell).is_none() {
            Some(Self::Number)
        } else {
            Some(Self::Date)
        }
    }

    pub fn is_typed(cell: &str) -> bool {
        matches!(Self::of(cell), Some(Self::Number | Self::Date))
    }

    /// The kind of nine cells in ten, or else text. None if all could be empty.
    pub fn of_column<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let kinds: Vec<_> = cells.filter_map(Self::of).collect();
        let usual = |kind: &Self| kinds.iter().filter(|&other| other == kind).count() * 10 >= kinds.len() * 9;
        (!kinds.is_empty()).then(|| [Self::Number, Self::Date].into_iter().find(usual).unwrap_or(Self::Text))
    }
}

#[derive(Default)]
pub struct Kinds {
    pub columns: Vec<Option<Kind>>,
    /// Per column, whether every row has a value.
    always_filled: Vec<bool>,
    fewest_filled: usize,
}

impl Kinds {
    pub fn of(rows: &[Record], width: usize) -> Self {
        let column = |index| rows.iter().map(move |row| row.cell(index));
        Self {
            columns: (0..width).map(|index| Kind::of_column(column(index))).collect(),
            always_filled: (0..width).map(|index| column(index).all(|cell| !cell.is_empty())).collect(),
            fewest_filled: rows.iter().map(|row| row.filled()).min().unwrap_or(width),
        }
    }

    /// The columns of numbers or dates.
    pub fn typed(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len())
            .filter(|&index| matches!(self.columns[index], Some(Kind::Number | Kind::Date)))
    }

    /// The first column of numbers or dates in which the record has something else.
    pub fn misfit(&self, record: Record) -> Option<usize> {
        self.typed().find(|&index| {
            let cell = record.cell(index);
            let compact_date = || self.columns[index] == Some(Kind::Date) && date::parse(cell).is_some();
            Kind::of(cell).is_some_and(|kind| Some(kind) != self.columns[index]) && !compact_date()
        })
    }

    /// Whether the record lacks values that the rows have.
    pub fn has_gap(&self, record: Record) -> bool {
        self.is_sparser(record)
            || self
                .always_filled
                .iter()
                .enumerate()
                .any(|(index, &always)| always && record.cell(index).is_empty())
    }

    pub fn is_sparser(&self, record: Record) -> bool {
        record.filled() < self.fewest_filled
    }
}
