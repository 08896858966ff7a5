//! Lays a draft over a master, which can be newer than the one that the draft began with.

use converge_engine::merge::{Choices, ColumnChoice, Plan};

use super::build::Blueprint;
use super::{Arrival, AttributeChange};
use crate::error::Result;
use crate::store::{DraftBody, Manifest};

impl Blueprint {
    /// Gives the dataset's position.
    pub(super) fn accept(&mut self, base: &Manifest, body: &DraftBody) -> Result<usize> {
        self.lists_joins = true;
        let Some((old_dataset, old_choices)) = &body.started_from else {
            self.datasets.push((body.dataset.clone(), None, Plan::Choose(body.choices.clone())));
            return Ok(self.datasets.len() - 1);
        };
        let position = base.dataset(body.dataset.id)?;
        lay_over(self.reopen(position).swap_remove(0), old_choices, &body.choices);
        let dataset = &mut self.datasets[position].0;
        carry(&mut dataset.description, &old_dataset.description, &body.dataset.description);
        match body.terms {
            Some(terms) => self.arrivals.push(Arrival {
                dataset: dataset.id,
                version: body.dataset.latest.clone(),
                terms,
            }),
            // A version that came since is not read as this one was to be.
            None if dataset.latest.file != old_dataset.latest.file => {}
            None => {
                carry(&mut dataset.latest.reading, &old_dataset.latest.reading, &body.dataset.latest.reading)
            }
        }

        // An attribute that is named after the column which started it follows the column's new name.
        for column in &base.recipe.datasets[position].columns {
            let name = |choices: &Choices| choices.columns.get(&column.id)?.name.clone();
            let (old, new) = (name(old_choices), name(&body.choices));
            let started = self
                .recipe
                .attributes
                .iter()
                .find(|attribute| column.mapping.into.as_ref() == Some(&attribute.id));
            let follows = started.filter(|attribute| {
                attribute.name == attribute.id.0 || Some(&attribute.name) == old.as_ref()
            });
            if let Some((attribute, name)) = follows.zip(new.filter(|new| Some(new) != old.as_ref())) {
                AttributeChange::Rename { id: attribute.id.clone(), name }.apply(self)?;
            }
        }
        Ok(position)
    }
}

/// Takes only what the draft changed, so that it does not undo what others have changed since it began.
fn lay_over(current: &mut Choices, old: &Choices, new: &Choices) {
    carry(&mut current.key, &old.key, &new.key);
    carry(&mut current.repeated_keys, &old.repeated_keys, &new.repeated_keys);
    carry(&mut current.join, &old.join, &new.join);
    carry(&mut current.shape, &old.shape, &new.shape);
    carry(&mut current.as_of, &old.as_of, &new.as_of);
    let unchosen = ColumnChoice::default();
    for (id, new) in &new.columns {
        let (current, old) =
            (current.columns.entry(id.clone()).or_default(), old.columns.get(id).unwrap_or(&unchosen));
        carry(&mut current.name, &old.name, &new.name);
        carry(&mut current.kind, &old.kind, &new.kind);
        carry(&mut current.base, &old.base, &new.base);
        carry(&mut current.decimal_mark, &old.decimal_mark, &new.decimal_mark);
        carry(&mut current.date_order, &old.date_order, &new.date_order);
        carry(&mut current.mapping, &old.mapping, &new.mapping);
    }
}

fn carry<T: Clone + PartialEq>(current: &mut T, old: &T, new: &T) {
    if old != new {
        current.clone_from(new);
    }
}
