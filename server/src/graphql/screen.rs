//! Refuses a query whose parsing or validation alone would take long, before the library starts on either.

use std::collections::HashMap;

use async_graphql::parser::types::{ExecutableDocument, OperationType, Selection, SelectionSet};
use async_graphql::{Name, Request, ServerError};

use super::order::Order;
use crate::error::{Code, Error};
use crate::limits;

/// Brackets of any kind inside one another. The parser recurses into each.
const MOST_NESTED: usize = 64;

/// Whether the request could run a mutation, and the order of its fields.
pub fn screen(request: &mut Request) -> Result<(bool, Order), ServerError> {
    if request.query.len() > limits::QUERY_BYTES {
        return Err(Error::limit(
            "The query's length",
            format!("{} bytes. Pass long values as variables", limits::QUERY_BYTES),
        )
        .into_server_error());
    }
    if nesting(&request.query) > MOST_NESTED {
        return Err(Error::limit("The query's depth", limits::QUERY_DEPTH).into_server_error());
    }
    let wanted = request.operation_name.clone();
    let document = request.parsed_query().map_err(|error| ServerError {
        locations: error.locations,
        ..Code::BadRequest.because(error.message).into_server_error()
    })?;
    let mut counter = Counter { document, fragments: HashMap::new() };
    let sets = document
        .operations
        .iter()
        .map(|(_, operation)| &operation.node.selection_set)
        .chain(document.fragments.values().map(|fragment| &fragment.node.selection_set));
    if sets.map(|set| counter.fields(&set.node, 0)).fold(0, usize::saturating_add) > limits::QUERY_FIELDS {
        return Err(Error::limit(
            "The number of fields in the query, with its fragments written out,",
            limits::QUERY_FIELDS,
        )
        .into_server_error());
    }
    let runnable = document
        .operations
        .iter()
        .filter(|(name, _)| wanted.is_none() || name.map(Name::as_str) == wanted.as_deref());
    let (mut writes, mut order) = (false, Order::default());
    for (_, operation) in runnable {
        writes |= operation.node.ty == OperationType::Mutation;
        order.add(document, &operation.node.selection_set.node);
    }
    Ok((writes, order))
}

/// How deep the brackets outside strings and comments go.
fn nesting(query: &str) -> usize {
    let (mut rest, mut depth, mut deepest) = (query, 0usize, 0);
    let after = |text: &str, end: &str, escape: &str| {
        let mut at = 0;
        while at < text.len() && !text.as_bytes()[at..].starts_with(end.as_bytes()) {
            at += if text.as_bytes()[at..].starts_with(escape.as_bytes()) { escape.len().max(2) } else { 1 };
        }
        text.ceil_char_boundary(at + end.len())
    };
    while let Some(symbol) = rest.chars().next() {
        let skipped = match symbol {
            '"' if rest.starts_with("\"\"\"") => 3 + after(&rest[3..], "\"\"\"", "\\\"\"\""),
            '"' => 1 + after(&rest[1..], "\"", "\\"),
            '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            other => other.len_utf8(),
        };
        depth = match symbol {
            '{' | '[' | '(' => depth + 1,
            '}' | ']' | ')' => depth.saturating_sub(1),
            _ => depth,
        };
        (rest, deepest) = (&rest[skipped..], deepest.max(depth));
    }
    deepest
}

/// Counts each fragment once, where writing them out could take for ever.
struct Counter<'a> {
    document: &'a ExecutableDocument,
    fragments: HashMap<&'a Name, usize>,
}

impl<'a> Counter<'a> {
    fn fields(&mut self, set: &'a SelectionSet, depth: usize) -> usize {
        if depth > MOST_NESTED {
            return usize::MAX;
        }
        let count = |selection: &'a async_graphql::Positioned<Selection>| match &selection.node {
            Selection::Field(field) => {
                self.fields(&field.node.selection_set.node, depth + 1).saturating_add(1)
            }
            Selection::InlineFragment(fragment) => self.fields(&fragment.node.selection_set.node, depth + 1),
            Selection::FragmentSpread(spread) => {
                let name = &spread.node.fragment_name.node;
                if let Some(&known) = self.fragments.get(name) {
                    return known;
                }
                // A fragment that leads back to itself finds this.
                self.fragments.insert(name, usize::MAX);
                let found = self
                    .document
                    .fragments
                    .get(name)
                    .map_or(0, |fragment| self.fields(&fragment.node.selection_set.node, depth + 1))
                    .saturating_add(1);
                self.fragments.insert(name, found);
                found
            }
        };
        set.items.iter().map(count).fold(0, usize::saturating_add)
    }
}
