//! Puts an answer's fields in the query's order. The library gives them as they finish.

use async_graphql::indexmap::IndexMap;
use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};
use async_graphql::{Name, Value};

/// The names that a selection answers under, in order, each with its own selection.
#[derive(Default)]
pub struct Order(IndexMap<Name, Order>);

impl Order {
    /// The document's fragments are known to lead nowhere in a circle.
    pub fn add(&mut self, document: &ExecutableDocument, set: &SelectionSet) {
        for selection in &set.items {
            match &selection.node {
                Selection::Field(field) => self
                    .0
                    .entry(field.node.response_key().node.clone())
                    .or_default()
                    .add(document, &field.node.selection_set.node),
                Selection::InlineFragment(fragment) => self.add(document, &fragment.node.selection_set.node),
                Selection::FragmentSpread(spread) => {
                    if let Some(fragment) = document.fragments.get(&spread.node.fragment_name.node) {
                        self.add(document, &fragment.node.selection_set.node);
                    }
                }
            }
        }
    }

    pub fn apply(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::List(items) => items.iter_mut().for_each(|item| self.apply(item)),
            Value::Object(fields) => {
                if !fields.keys().eq(self.0.keys()) {
                    fields.sort_by_cached_key(|name, _| self.0.get_index_of(name));
                }
                fields.iter_mut().for_each(|(name, value)| {
                    self.0.get(name).into_iter().for_each(|order| order.apply(value))
                });
            }
            _ => {}
        }
    }
}
