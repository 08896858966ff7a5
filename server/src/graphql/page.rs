//! The one page type of every list.

use std::borrow::Cow;
use std::fmt::Debug;
use std::ops::Range;

use async_graphql::{Object, OutputType, SimpleObject, TypeName};
use converge_engine::browse::View;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cursor::Cursor;
use super::enums::ExportFormat;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::services::Address;

/// Which part of a list is asked for.
pub struct Window {
    first: usize,
    start: usize,
    list: u64,
    /// Of the master that the list is read from. A cursor keeps it, whatever is published since.
    pub version: u32,
}

impl Window {
    /// `list` tells this list from every other, so that a cursor is never used on the wrong one.
    pub fn new(
        list: impl Debug,
        version: u32,
        first: u32,
        after: Option<String>,
        offset: u32,
    ) -> Result<Self> {
        if first as usize > limits::PAGE {
            return Err(Error::limit("`first`", limits::PAGE));
        }
        let mut window = Self {
            first: first as usize,
            start: offset as usize,
            list: xxh3_64(format!("{list:?}").as_bytes()),
            version,
        };
        if let Some(text) = after {
            let cursor = Cursor::parse(&text).filter(|cursor| cursor.list == window.list).ok_or_else(|| {
                Code::BadCursor.because(
                    "The cursor does not come from this list with these arguments. Start again with no cursor",
                )
            })?;
            (window.version, window.start) = (cursor.version, window.start + cursor.position as usize + 1);
        }
        Ok(window)
    }

    /// The positions that are asked for, in a list of unknown length.
    pub fn wanted(&self) -> Range<usize> {
        self.start..self.start + self.first
    }

    pub fn span(&self, total: usize) -> Range<usize> {
        self.start.min(total)..self.wanted().end.min(total)
    }

    /// `items` are those at `span(total)`.
    pub fn page<T>(&self, total: usize, items: impl IntoIterator<Item = T>) -> Page<T> {
        let edge = |(position, node)| Edge {
            cursor: Cursor { list: self.list, version: self.version, position: position as u32 }.to_string(),
            node,
        };
        let edges = (self.start..).zip(items).map(edge).collect();
        Page {
            edges,
            total,
            span: self.span(total),
            version: self.version,
            columns: Vec::new(),
            export: None,
        }
    }

    /// A page of a list that is all at hand.
    pub fn of<T>(&self, total: usize, item: impl FnMut(usize) -> T) -> Page<T> {
        self.page(total, self.span(total).map(item))
    }

    /// A page of a list, whose items `node` turns into what the page holds.
    pub fn over<I, T>(&self, all: &[I], mut node: impl FnMut(&I) -> T) -> Page<T> {
        self.of(all.len(), |place| node(&all[place]))
    }
}

/// What a download holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportLink {
    pub table: Address,
    #[serde(default)]
    pub view: View,
    pub fields: Option<Vec<usize>>,
}

pub struct Page<T> {
    edges: Vec<Edge<T>>,
    total: usize,
    span: Range<usize>,
    version: u32,
    pub columns: Vec<String>,
    pub export: Option<ExportLink>,
}

pub struct Edge<T> {
    cursor: String,
    node: T,
}

/// Where a page stands in its list.
#[derive(SimpleObject)]
pub struct PageInfo {
    /// Whether there are items after this page.
    has_next_page: bool,
    /// Whether there are items before it.
    has_previous_page: bool,
    /// The first item's cursor.
    start_cursor: Option<String>,
    /// The last item's cursor. Pass it as `after` for the next page.
    end_cursor: Option<String>,
}

impl<T: OutputType> TypeName for Page<T> {
    fn type_name() -> Cow<'static, str> {
        format!("{}Connection", T::type_name()).into()
    }
}

impl<T: OutputType> TypeName for Edge<T> {
    fn type_name() -> Cow<'static, str> {
        format!("{}Edge", T::type_name()).into()
    }
}

/// One page of a list. `first` is its size, `after` a cursor to go on from, and `offset` how many items to skip.
#[Object(name_type)]
impl<T: OutputType> Page<T> {
    /// How many items the whole list has.
    async fn total_count(&self) -> usize {
        self.total
    }

    /// Where this page stands.
    async fn page_info(&self) -> PageInfo {
        let [start_cursor, end_cursor] =
            [self.edges.first(), self.edges.last()].map(|edge| edge.map(|edge| edge.cursor.clone()));
        PageInfo {
            has_next_page: self.span.end < self.total,
            has_previous_page: self.span.start > 0,
            start_cursor,
            end_cursor,
        }
    }

    /// The items, each with its cursor.
    async fn edges(&self) -> &[Edge<T>] {
        &self.edges
    }

    /// The items alone.
    async fn nodes(&self) -> Vec<&T> {
        self.edges.iter().map(|edge| &edge.node).collect()
    }

    /// The version of the master that the list is read from, or 0 if it is read from none.
    async fn version(&self) -> u32 {
        self.version
    }

    /// If the list is a table: its columns' names, in the order of each item's `values`.
    async fn columns(&self) -> &[String] {
        &self.columns
    }

    /// If the list is a table: a path on this server that downloads all of it, as searched, filtered and sorted.
    async fn export_url(&self, #[graphql(default)] format: ExportFormat) -> Result<Option<String>> {
        let Some(link) = &self.export else { return Ok(None) };
        let format = converge_engine::export::Format::from(format).extension();
        let query =
            serde_urlencoded::to_string([("format", format), ("link", &serde_json::to_string(link)?)])
                .map_err(Error::internal)?;
        Ok(Some(format!("/export?{query}")))
    }
}

/// An item of a list.
#[Object(name_type)]
impl<T: OutputType> Edge<T> {
    /// Pass it as `after` to go on from this item.
    async fn cursor(&self) -> &str {
        &self.cursor
    }

    /// The item.
    async fn node(&self) -> &T {
        &self.node
    }
}
