//! What a query answered, exactly: every value as text, and NULL apart from empty text.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::types::{Dialect, Type};
use crate::table::{Column, Store};
use crate::wording::{list, number};

const NULL: u32 = 1 << 31;
const MOST_BYTES: usize = 2_000_000_000;
const MOST_CELLS: usize = 200_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    /// In its own system's words.
    pub declared: String,
    pub kind: Type,
    /// Whether it is part of its table's primary key.
    pub is_key: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rows {
    pub headings: Vec<Heading>,
    /// Whether its system has no empty text apart from NULL, as a CSV file has not.
    pub lacks_empty_text: bool,
    text: String,
    /// Where each cell's text ends, row after row.
    ends: Vec<u32>,
}

impl Heading {
    pub fn new(name: &str, declared: &str, dialect: Dialect) -> Self {
        let declared = declared.to_lowercase();
        Self { name: name.to_owned(), kind: Type::parse(&declared, dialect), declared, is_key: false }
    }
}

impl Rows {
    pub fn new(headings: Vec<Heading>) -> Self {
        Self { headings, ..Self::default() }
    }

    /// Adds the next cell.
    #[inline]
    pub fn push(&mut self, cell: Option<&str>) -> Result<(), String> {
        if self.text.len() + cell.map_or(0, str::len) > MOST_BYTES || self.ends.len() == MOST_CELLS {
            return Err(format!("the answer is past the limit of 2 GB or {} cells", number(MOST_CELLS)));
        }
        self.text.push_str(cell.unwrap_or_default());
        self.ends.push(self.text.len() as u32 | if cell.is_none() { NULL } else { 0 });
        Ok(())
    }

    /// Adds another answer's rows, by the names of their columns. A column that only one has is NULL in the other.
    pub fn append(&mut self, other: &Self) -> Result<(), String> {
        let is_new = |theirs: &&Heading| self.headings.iter().all(|own| own.name != theirs.name);
        let added = other.headings.iter().filter(is_new).cloned().collect_vec();
        if !added.is_empty() {
            let wider = Self::new([self.headings.clone(), added].concat());
            let own = std::mem::replace(self, Self { lacks_empty_text: other.lacks_empty_text, ..wider });
            self.append(&own)?;
        }
        let place = |own: &Heading| other.headings.iter().position(|theirs| theirs.name == own.name);
        let places = self.headings.iter().map(place).collect_vec();
        (0..other.len())
            .cartesian_product(&places)
            .try_for_each(|(row, place)| self.push(place.and_then(|column| other.cell(row, column))))
    }

    pub fn len(&self) -> usize {
        self.ends.len().checked_div(self.headings.len()).unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Option<&str> {
        let at = row * self.headings.len() + column;
        let end = *self.ends.get(at).filter(|&end| end & NULL == 0)?;
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before] & !NULL);
        self.text.get(start as usize..end as usize)
    }

    /// By its name as written, or else in any case.
    pub fn find(&self, name: &str) -> Option<usize> {
        let names = || self.headings.iter().map(|heading| &heading.name);
        let alike = || names().positions(|own| own.to_lowercase() == name.to_lowercase()).exactly_one().ok();
        names().position(|own| own == name).or_else(alike)
    }

    pub fn position(&self, name: &str, side: &str) -> Result<usize, String> {
        self.find(name).ok_or_else(|| {
            let known = list(self.headings.iter().take(30).map(|heading| format!("`{}`", heading.name)));
            format!("the {side} has no column `{name}`. Its columns are {known}")
        })
    }

    /// NULL is an empty cell.
    pub fn sheet(&self, store: &std::sync::Arc<Store>, name: &str) -> crate::Result<crate::export::Sheet> {
        let field = |(column, heading): (usize, &Heading)| {
            let cells = (0..self.len()).map(|row| self.cell(row, column).unwrap_or_default());
            Ok(crate::export::Field::text(&heading.name, Column::from_texts(store, cells)?))
        };
        let fields: crate::Result<Vec<_>> = self.headings.iter().enumerate().map(field).collect();
        Ok(crate::export::Sheet::new(name, fields?))
    }
}
