//! Two datasets side by side.

use std::sync::Arc;

use async_graphql::{Context, Object, SimpleObject};
use converge_engine::browse::{Filter, Operator, View};

use super::analysis::Column;
use super::cost;
use super::page::{Page, Window};
use super::row::Row;
use super::view::{self, Asked, Slice};
use crate::error::{Result, in_api_words};
use crate::limits::{DEFAULT_PAGE, PASS_COST};
use crate::services::Compared;

/// The table of common rows starts with the two row numbers and the list of columns that differ.
const DIFFERS: usize = 2;

pub struct Comparison(pub Arc<Compared>);

impl Comparison {
    /// Sides are 0 for the left and 1 for the right.
    fn columns(&self, side: usize, names: &[String]) -> Vec<Column<'_>> {
        let (dataset, known) = (&self.0.datasets[side], &self.0.column_names[side]);
        let positions = names.iter().filter_map(|name| known.iter().position(|other| other == name));
        positions.map(|position| Column { dataset, report: &dataset.profile.columns[position] }).collect()
    }

    async fn only(
        &self,
        context: &Context<'_>,
        side: usize,
        search: Option<String>,
        (first, after, offset): (u32, Option<String>, u32),
    ) -> Result<Page<Row>> {
        let table = self.0.table(Some(side))?;
        let window = Window::new((&table.identity, &search), 0, first, after, offset)?;
        Row::page(context, table, &Asked { search, ..Asked::default() }, &window).await
    }
}

/// Which columns and rows two datasets share.
#[Object]
impl Comparison {
    /// The left dataset's columns by which rows were paired. Empty if whole rows were.
    async fn key(&self) -> &[String] {
        &self.0.report.key
    }

    /// How rows were paired, or why none were.
    async fn pairing(&self) -> String {
        in_api_words(&self.0.report.pairing)
    }

    /// The columns that both have, paired by name or by content.
    #[graphql(complexity = "cost(20, child_complexity)")]
    async fn common_columns(&self) -> Vec<ColumnPair<'_>> {
        let pairs = self.0.report.compared.iter().filter_map(|pair| {
            let [left, right] = [(0, &pair.left), (1, &pair.right)]
                .map(|(side, name)| self.columns(side, std::slice::from_ref(name)).pop());
            Some(ColumnPair {
                left: left?,
                right: right?,
                by_content: pair.by_content,
                differing_count: pair.differing,
            })
        });
        pairs.collect()
    }

    /// The columns that only the left dataset has.
    #[graphql(complexity = "cost(20, child_complexity)")]
    async fn only_left_columns(&self) -> Vec<Column<'_>> {
        self.columns(0, &self.0.report.columns.only_left)
    }

    /// The columns that only the right one has.
    #[graphql(complexity = "cost(20, child_complexity)")]
    async fn only_right_columns(&self) -> Vec<Column<'_>> {
        self.columns(1, &self.0.report.columns.only_right)
    }

    /// The rows that both have, in the left dataset's order.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn common_rows(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        #[graphql(desc = "With true, only rows with a cell that differs. With false, only those with none.")]
        differing: Option<bool>,
        search: Option<String>,
    ) -> Result<Page<RowPair>> {
        let table = self.0.table(None)?;
        let window = Window::new((&table.identity, differing, &search), 0, first, after, offset)?;
        let filter = differing.map(|differing| Filter {
            field: DIFFERS,
            operator: if differing { Operator::NotEmpty } else { Operator::Empty },
            values: Vec::new(),
        });
        let view =
            View { search: search.unwrap_or_default(), filters: Vec::from_iter(filter), sort: Vec::new() };
        view::page(context, table, view, &window, |slice, index| RowPair {
            compared: Arc::clone(&self.0),
            slice,
            index,
        })
        .await
    }

    /// The rows that only the left dataset has. The first column is `row`.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn only_left_rows(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
    ) -> Result<Page<Row>> {
        self.only(context, 0, search, (first, after, offset)).await
    }

    /// The rows that only the right one has.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn only_right_rows(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
    ) -> Result<Page<Row>> {
        self.only(context, 1, search, (first, after, offset)).await
    }
}

/// A column that both datasets have.
#[derive(SimpleObject)]
pub struct ColumnPair<'a> {
    /// In the left dataset.
    left: Column<'a>,
    /// In the right one.
    right: Column<'a>,
    /// Whether they were paired by their values, not by name or place.
    by_content: bool,
    /// In how many common rows they differ.
    differing_count: u64,
}

pub struct RowPair {
    compared: Arc<Compared>,
    slice: Arc<Slice>,
    index: usize,
}

/// A row that both datasets have.
#[Object]
impl RowPair {
    /// Its number in the left dataset, from 1.
    async fn left_row(&self) -> Result<u32> {
        self.slice.number(self.index, 0)
    }

    /// Its number in the right one.
    async fn right_row(&self) -> Result<u32> {
        self.slice.number(self.index, 1)
    }

    /// Its cells in the common columns, as they are written.
    #[graphql(complexity = "cost(20, child_complexity)")]
    async fn cells(
        &self,
        #[graphql(default, desc = "Only those that differ.")] differing: bool,
    ) -> Result<Vec<CellPair<'_>>> {
        let unequal: Vec<String> =
            serde_json::from_str(self.slice.cell(self.index, DIFFERS)?.unwrap_or("[]"))?;
        let columns = self
            .compared
            .report
            .compared
            .iter()
            .enumerate()
            .filter(|(_, column)| !differing || unequal.contains(&column.left));
        let cells = columns.map(|(position, column)| {
            let [left, right] = [1, 2].map(|side| self.slice.cell(self.index, DIFFERS + 2 * position + side));
            Ok(CellPair {
                column: &column.left,
                left: left?,
                right: right?,
                differs: unequal.contains(&column.left),
            })
        });
        cells.collect()
    }
}

/// One cell on each side.
#[derive(SimpleObject)]
pub struct CellPair<'a> {
    /// The column's name in the left dataset.
    column: &'a str,
    /// The left cell. Null if it is empty.
    left: Option<&'a str>,
    /// The right cell.
    right: Option<&'a str>,
    /// Whether they count as different.
    differs: bool,
}
