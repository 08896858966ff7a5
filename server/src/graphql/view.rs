//! Searching, filtering and sorting, the same for every table.

use std::sync::{Arc, OnceLock};

use async_graphql::{Context, InputObject};
use converge_engine::browse::{self, View};
use converge_engine::export::Sheet;
use converge_engine::table::Row;
use itertools::Itertools;

use super::app;
use super::enums::Operator;
use super::page::{ExportLink, Page, Window};
use crate::error::{Error, Result};
use crate::services::Table;

/// A test of one attribute. Values are written as the master shows them: `1234.5`, `2025-01-31`.
#[derive(Debug, InputObject)]
pub struct Filter {
    /// The attribute's name or, in a table of rows, the column's.
    pub attribute: String,
    /// The test.
    #[graphql(default_with = "Operator::Equals")]
    pub operator: Operator,
    /// What to test against.
    pub value: Option<String>,
    /// Several values, for EQUALS, NOT_EQUALS and IS.
    #[graphql(default)]
    pub values: Vec<String>,
}

/// One level of a sort. Empty cells come last either way.
#[derive(Debug, InputObject)]
pub struct Sort {
    /// The attribute's name or, in a table of rows, the column's.
    attribute: String,
    /// Whether the greatest comes first.
    #[graphql(default)]
    descending: bool,
}

/// A table's arguments, as the caller gave them.
#[derive(Debug, Default)]
pub struct Asked {
    pub search: Option<String>,
    pub filter: Vec<Filter>,
    pub sort: Vec<Sort>,
}

impl Asked {
    pub fn view(&self, position: impl Fn(&str) -> Result<usize>) -> Result<View> {
        let filter = |filter: &Filter| {
            let values = filter.value.iter().chain(&filter.values).cloned().collect();
            position(&filter.attribute).map(|field| browse::Filter {
                field,
                operator: filter.operator.into(),
                values,
            })
        };
        let sort = |sort: &Sort| {
            position(&sort.attribute).map(|field| browse::Sort { field, descending: sort.descending })
        };
        Ok(View {
            search: self.search.as_deref().unwrap_or_default().trim().to_owned(),
            filters: self.filter.iter().map(filter).try_collect()?,
            sort: self.sort.iter().map(sort).try_collect()?,
        })
    }
}

/// Whether a text has what is searched for, in any case.
pub fn containing(search: Option<String>) -> impl Fn(&str) -> bool {
    let wanted = search.unwrap_or_default().trim().to_lowercase();
    move |text| wanted.is_empty() || text.to_lowercase().contains(&wanted)
}

pub fn column(sheet: &Sheet, name: &str) -> Result<usize> {
    sheet.fields.iter().position(|field| field.name == name).ok_or_else(|| Error::not_found("column", name))
}

/// Some rows of a sheet. A column is gathered for all of them when the first is asked for it.
pub struct Slice {
    pub sheet: Sheet,
    pub rows: Vec<Row>,
    store: Arc<converge_engine::table::Store>,
    gathered: Vec<OnceLock<Result<Vec<String>>>>,
}

impl Slice {
    pub fn new(context: &Context<'_>, sheet: Sheet, rows: Vec<Row>) -> Arc<Self> {
        let (store, gathered) = (
            Arc::clone(app(context).read_engine.store()),
            sheet.fields.iter().map(|_| OnceLock::new()).collect(),
        );
        Arc::new(Self { sheet, rows, store, gathered })
    }

    /// There is none if the cell is empty.
    pub fn cell(&self, index: usize, field: usize) -> Result<Option<&str>> {
        let gather = || {
            Ok(Sheet::new("", [self.sheet.fields[field].clone()]).take(&self.rows)?.fields[0]
                .spelled(&self.store, self.rows.len())?
                .to_strings()?)
        };
        let cells = self.gathered[field].get_or_init(gather).as_ref().map_err(Error::clone)?;
        Ok(Some(cells[index].as_str()).filter(|text| !text.is_empty()))
    }

    /// A cell that holds a row's or record's number.
    pub fn number(&self, index: usize, field: usize) -> Result<u32> {
        self.cell(index, field)?
            .and_then(|text| text.parse().ok())
            .ok_or_else(|| Error::internal("a row number is missing"))
    }
}

/// One page of a view. `item` is given the page's rows, and a position among them.
pub async fn page<T>(
    context: &Context<'_>,
    table: Table,
    view: View,
    window: &Window,
    item: impl Fn(Arc<Slice>, usize) -> T + Send,
) -> Result<Page<T>> {
    let selection = app(context).select(&table, &view).await?;
    let columns = table.sheet.fields.iter().map(|field| field.name.clone()).collect();
    let slice = Slice::new(context, table.sheet, selection.rows(window.span(selection.count())));
    let mut page =
        window.page(selection.count(), (0..slice.rows.len()).map(|index| item(Arc::clone(&slice), index)));
    (page.columns, page.export) = (columns, Some(ExportLink { table: table.address, view, fields: None }));
    Ok(page)
}
