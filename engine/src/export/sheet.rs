//! A named table to export, whose fields know their types.

use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use crate::table::{Column, NO_ROW, Row, Store};
use crate::values::number::Plain;
use crate::values::{BaseType, Extent, Values};
use crate::{Result, names};

/// One very fine value is not worth lengthening all the others by more than this.
const MOST_PADDED_SCALE: usize = 38;

#[derive(Clone, Debug)]
pub struct Sheet {
    /// Safe as a file name, with no extension.
    pub name: String,
    pub fields: Vec<Field>,
    /// The dataset whose details it holds, or the attribute whose lookup table it is.
    pub subject: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub(super) content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Cells {
        column: Column,
        base: BaseType,
        extent: Extent,
    },
    /// Shown counted from 1. Places past the end of the list are empty.
    Rows {
        rows: Arc<Vec<Row>>,
        length: usize,
    },
}

impl Sheet {
    /// Fields are renamed where they must be, so that all names differ.
    pub fn new(name: &str, fields: impl IntoIterator<Item = Field>) -> Self {
        let fields = fields.into_iter().collect_vec();
        let distinct = names::distinct(&fields.iter().map(|field| field.name.clone()).collect_vec());
        let fields = fields.into_iter().zip(distinct).map(|(field, name)| Field { name, ..field }).collect();
        Self { name: name.to_owned(), fields, subject: None }
    }

    pub fn about(self, subject: &str) -> Self {
        Self { subject: Some(subject.to_owned()), ..self }
    }

    /// These rows, in this order.
    pub fn take(&self, rows: &[Row]) -> Result<Self> {
        let field = |field: &Field| {
            let content = match &field.content {
                Content::Cells { column, base, extent } => {
                    Content::Cells { column: column.take(rows)?, base: *base, extent: *extent }
                }
                Content::Rows { rows: all, .. } => {
                    let taken = rows.iter().map(|&row| all.get(row as usize).copied().unwrap_or(NO_ROW));
                    Content::Rows { rows: Arc::new(taken.collect()), length: rows.len() }
                }
            };
            Ok(Field { name: field.name.clone(), content })
        };
        Ok(Self {
            name: self.name.clone(),
            fields: self.fields.iter().map(field).collect::<Result<_>>()?,
            subject: self.subject.clone(),
        })
    }

    pub fn rows(&self) -> usize {
        self.fields.first().map_or(0, |field| match &field.content {
            Content::Cells { column, .. } => column.rows(),
            Content::Rows { length, .. } => *length,
        })
    }

    /// Equal for sheets whose fields have equal cells, whatever their names and types.
    pub fn digest(&self) -> Result<u128> {
        let field = |field: &Field| match &field.content {
            Content::Cells { column, .. } => column.digest(),
            Content::Rows { rows, length } => Ok(crate::recall::origin((rows, length))),
        };
        let digests: Vec<u128> = self.fields.par_iter().map(field).collect::<Result<_>>()?;
        Ok(if let [only] = digests[..] { only } else { crate::recall::origin(digests) })
    }

    /// The first rows, as a CSV file would show them.
    pub fn head(&self, store: &Arc<Store>, rows: usize) -> Result<Vec<Vec<String>>> {
        let rows = rows.min(self.rows());
        let columns: Vec<_> =
            self.fields.iter().map(|field| field.spelled(store, rows)?.to_strings()).try_collect()?;
        Ok((0..rows).map(|row| columns.iter().map(|cells| cells[row].clone()).collect()).collect())
    }
}

impl Field {
    pub fn values(name: &str, values: &Values) -> Self {
        Self::typed(name, values.shown.clone(), values.base, values.extent)
    }

    /// Cells that are plain decimals or ISO dates, if their type says so.
    pub fn typed(name: &str, column: Column, base: BaseType, extent: Extent) -> Self {
        Self { name: name.to_owned(), content: Content::Cells { column, base, extent } }
    }

    pub fn text(name: &str, column: Column) -> Self {
        Self::typed(name, column, BaseType::Text, Extent::default())
    }

    pub fn rows(name: &str, rows: Vec<Row>, length: usize) -> Self {
        Self { name: name.to_owned(), content: Content::Rows { rows: Arc::new(rows), length } }
    }

    pub fn is_numeric(&self) -> bool {
        self.base() == BaseType::Decimal
    }

    /// The cells, unless they are row numbers that have not been spelled out.
    pub fn cells(&self) -> Option<&Column> {
        if let Content::Cells { column, .. } = &self.content { Some(column) } else { None }
    }

    pub fn extent(&self) -> Extent {
        if let Content::Cells { extent, .. } = self.content {
            extent
        } else {
            Extent { digits: 10, ..Extent::default() }
        }
    }

    pub fn base(&self) -> BaseType {
        if let Content::Cells { base, .. } = self.content { base } else { BaseType::Decimal }
    }

    /// The first `rows` cells as text, with every decimal at the field's scale.
    pub fn spelled(&self, store: &Arc<Store>, rows: usize) -> Result<Column> {
        match &self.content {
            Content::Cells { column, base: BaseType::Decimal, extent }
                if extent.unfilled > 0 && extent.scale <= MOST_PADDED_SCALE =>
            {
                store.recall(("padded", column, rows, extent.scale), Column::bytes, || {
                    column.resized(rows)?.map(|text, out| {
                        let Some(number) =
                            Plain::of(text).filter(|number| number.fraction.len() < extent.scale)
                        else {
                            return text;
                        };
                        out.push_str(text);
                        out.extend(number.fraction.is_empty().then_some('.'));
                        out.extend(std::iter::repeat_n('0', extent.scale - number.fraction.len()));
                        out
                    })
                })
            }
            Content::Cells { column, .. } => column.resized(rows),
            Content::Rows { rows: numbers, .. } => Column::generate(store, rows, |place, out| {
                if let Some(row) = numbers.get(place).filter(|&&row| row != NO_ROW) {
                    let _ = out.write_str(itoa::Buffer::new().format(row + 1));
                }
            }),
        }
    }
}
