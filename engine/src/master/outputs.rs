//! The finished master, and the tables through which every cell of its datasets can be found again.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::survivorship::{Survivors, places};
use super::{Attribute, AttributeId, AttributeRecipe, Draft, MappingKind, Member, Recipe, RecipeError};
use crate::Result;
use crate::edits::Outcome;
use crate::export::{Field, Sheet};
use crate::names::Namer;
use crate::table::{Column, ColumnBuilder, NO_ROW, Row, Store};
use crate::wording::list;

/// The conflicts table ends with these fields, whatever key comes before them.
pub const CONFLICT_FIELDS: [&str; 7] = ["attribute", "kept", "keptFrom", "lost", "dataset", "column", "row"];

pub struct Master {
    pub draft: Draft,
    /// In the recipe's order.
    pub attributes: Vec<Finished>,
    /// What became of each of the recipe's edits.
    pub edited: Vec<Outcome>,
    /// The records' ids, if edits needed them before records were merged and split.
    pub(super) regrouped_ids: Option<Vec<u64>>,
    pub settled: Settled,
}

/// A master before the edits of its records, from which a later one can go on.
#[derive(Clone, Default)]
pub struct Settled {
    pub draft: Draft,
    /// By position in the draft.
    survivors: Vec<Option<Arc<Survivors>>>,
    /// Whether the edits then gave any row another record.
    pub has_moved: bool,
}

pub struct Finished {
    /// In the draft.
    pub position: usize,
    pub recipe: AttributeRecipe,
    pub survivors: Arc<Survivors>,
}

impl Finished {
    pub fn conflicts(&self) -> u64 {
        self.survivors.outcomes.iter().map(|outcome| outcome.lost.len() as u64).sum()
    }

    fn field(&self) -> Field {
        Field::values(&self.recipe.name, &self.survivors.values)
    }
}

impl Master {
    /// Applies the recipe's names, order, priority and survivorship to a draft with all its datasets,
    /// which has grown from the `earlier` one.
    pub fn finish(mut draft: Draft, earlier: &Settled, recipe: &Recipe, store: &Arc<Store>) -> Result<Self> {
        let survivors = vec![None; draft.attributes.len()];
        let mut settled = Settled { draft: draft.clone(), survivors, has_moved: false };
        for entry in recipe.attributes.iter().filter(|entry| entry.keep) {
            if draft.find(&entry.id).is_none() {
                draft.add_empty(entry.id.clone(), store)?;
            }
        }
        let members: HashMap<&String, usize> =
            settled.draft.members.iter().map(|member| &member.recipe.name).zip(0..).collect();
        let member = |name: &String| {
            let known = || list(draft.members.iter().map(|member| format!("`{}`", member.recipe.name)));
            let found = members.get(name).copied();
            found.ok_or_else(|| RecipeError::UnknownDataset { name: name.clone(), known: known() })
        };
        let listed: Vec<usize> = recipe.priority.iter().map(member).try_collect()?;
        let standings = places(&listed.into_iter().chain(0..draft.members.len()).unique().collect_vec());
        let mut entries = recipe
            .attributes
            .iter()
            .filter_map(|entry| Some((draft.find(&entry.id)?, entry.clone())))
            .collect_vec();
        if let Some(name) = entries
            .iter()
            .map(|(_, entry)| &entry.name)
            .duplicates()
            .chain(entries.iter().map(|(_, entry)| &entry.id.0).duplicates())
            .next()
        {
            return Err(RecipeError::Repeated { what: "attribute", name: name.clone() }.into());
        }
        let (mut namer, mut is_listed) = (Namer::default(), vec![false; draft.attributes.len()]);
        for (position, entry) in &entries {
            namer.claim(&entry.name);
            is_listed[*position] = true;
        }
        for (position, Attribute { id, .. }) in
            draft.attributes.iter().enumerate().filter(|(position, _)| !is_listed[*position])
        {
            entries.push((
                position,
                AttributeRecipe {
                    id: id.clone(),
                    name: namer.claim(&id.0),
                    survivorship: Default::default(),
                    keep: false,
                },
            ));
        }
        entries
            .iter()
            .flat_map(|(_, entry)| entry.survivorship.datasets())
            .try_for_each(|name| member(name).map(drop))?;
        let mut edited = vec![Outcome::default(); recipe.edits.edits.len()];
        let regrouped =
            (!edited.is_empty()).then(|| draft.regroup(&recipe.edits, &mut edited)).transpose()?;
        let overrides = regrouped
            .as_ref()
            .map(|regrouped| draft.overrides(&recipe.edits, regrouped, &mut edited))
            .transpose()?;
        settled.has_moved = regrouped.as_ref().is_some_and(|regrouped| regrouped.has_moved);
        let finish = |(position, recipe): (usize, AttributeRecipe)| {
            let earlier = earlier.survivors.get(position).and_then(Option::as_deref);
            let (attribute, earlier) = (&draft.attributes[position], earlier.filter(|_| !settled.has_moved));
            let plain =
                Arc::new(Survivors::new(&draft, attribute, &recipe.survivorship, &standings, earlier)?);
            let mut survivors = Arc::clone(&plain);
            if let Some(set) = overrides.as_ref().map(|all| &all[position]).filter(|set| !set.is_empty()) {
                Arc::make_mut(&mut survivors).set(set)?;
            }
            Ok((Finished { position, recipe, survivors }, plain))
        };
        let (attributes, plain): (Vec<_>, Vec<_>) =
            entries.into_par_iter().map(finish).collect::<Result<_>>()?;
        for (attribute, plain) in attributes.iter().zip(plain).filter(|_| !settled.has_moved) {
            settled
                .survivors
                .get_mut(attribute.position)
                .into_iter()
                .for_each(|own| *own = Some(plain.clone()));
        }
        let regrouped_ids = regrouped.map(|regrouped| regrouped.ids);
        Ok(Self { draft, attributes, edited, regrouped_ids, settled })
    }

    pub fn at(&self, position: usize) -> Option<&Finished> {
        self.attributes.iter().find(|attribute| attribute.position == position)
    }

    /// What an attribute is called now.
    pub fn name(&self, id: &AttributeId) -> String {
        let found = self.attributes.iter().find(|attribute| attribute.recipe.id == *id);
        found.map_or(&id.0, |attribute| &attribute.recipe.name).clone()
    }

    pub fn table(&self, with_derived: bool) -> Sheet {
        let shown = |attribute: &&Finished| {
            with_derived || self.draft.attributes[attribute.position].determined_by.is_none()
        };
        Sheet::new("master", self.attributes.iter().filter(shown).map(Finished::field))
    }

    /// For each record, the row of each dataset that fills it.
    pub fn links(&self) -> Sheet {
        let records = self.draft.records;
        let rows = self
            .draft
            .members
            .iter()
            .map(|member| Field::rows(&member.recipe.name, member.links.row_of.clone(), records));
        Sheet::new(
            "links",
            std::iter::once(Field::rows("record", (0..records as Row).collect(), records)).chain(rows),
        )
    }

    /// By attribute id, the position from 1 of the source that won. Where the first did, the cell is
    /// empty, and an attribute whose first source always did is left out.
    pub fn winners(&self) -> Sheet {
        let field = |attribute: &Finished| {
            Some(Field::rows(&attribute.recipe.id.0, attribute.survivors.winners()?, self.draft.records))
        };
        Sheet::new("winners", self.attributes.iter().filter_map(field))
    }

    /// Every cell that lost to a different value, by record.
    pub fn conflicts(&self, store: &Arc<Store>) -> Result<Sheet> {
        let mut texts: [_; 6] = std::array::from_fn(|_| ColumnBuilder::new(store));
        let (mut records, mut rows) = (Vec::new(), Vec::new());
        for attribute in &self.attributes {
            let sources = &self.draft.attributes[attribute.position].sources;
            let outcomes = sources.iter().zip(&attribute.survivors.outcomes);
            for (source, outcome) in outcomes.filter(|(_, outcome)| !outcome.lost.is_empty()) {
                let Member { dataset, links, .. } = &*self.draft.members[source.member];
                for &record in &outcome.lost {
                    let winner = sources[attribute.survivors.winner(record)].member;
                    let winner = &self.draft.members[winner].dataset.name;
                    let labels = [
                        (0, &attribute.recipe.name),
                        (2, winner),
                        (4, &dataset.name),
                        (5, &dataset.columns[source.column].id),
                    ];
                    labels.into_iter().try_for_each(|(column, label)| texts[column].push(label))?;
                }
                attribute.survivors.values.shown.take(&outcome.lost)?.append_to(&mut texts[1])?;
                source.at(&outcome.lost)?.shown.append_to(&mut texts[3])?;
                records.extend(&outcome.lost);
                rows.extend(outcome.lost.iter().map(|&record| links.row_of[record as usize]));
            }
        }
        let order = (0..records.len() as Row).sorted_by_key(|&index| records[index as usize]).collect_vec();
        let [records, rows] =
            [records, rows].map(|all: Vec<Row>| order.iter().map(|&index| all[index as usize]).collect_vec());
        let mut fields = vec![Field::rows("record", records.clone(), order.len())];
        for attribute in self.draft.key.iter().filter_map(|&position| self.at(position)) {
            fields.push(Field::values(&attribute.recipe.name, &attribute.survivors.values.take(&records)?));
        }
        let [text_names @ .., row_name] = CONFLICT_FIELDS;
        for (name, texts) in text_names.into_iter().zip(texts) {
            fields.push(Field::text(name, texts.finish()?.take(&order)?));
        }
        fields.push(Field::rows(row_name, rows, order.len()));
        Ok(Sheet::new("conflicts", fields))
    }

    /// One row for each column that fills an attribute.
    pub fn lineage(&self, store: &Arc<Store>) -> Result<Sheet> {
        let mut rows = Vec::new();
        for attribute in &self.attributes {
            for (source, outcome) in
                self.draft.attributes[attribute.position].sources.iter().zip(&attribute.survivors.outcomes)
            {
                let Member { dataset, recipe, .. } = &*self.draft.members[source.member];
                let names = [&attribute.recipe.name, &dataset.name, &dataset.columns[source.column].id]
                    .map(String::clone);
                let kind = recipe.columns[source.column].mapping.kind.label().to_owned();
                rows.push(
                    names
                        .into_iter()
                        .chain([kind, outcome.won.to_string(), outcome.lost.len().to_string()])
                        .collect_vec(),
                );
            }
        }
        let names = ["attribute", "dataset", "column", "mapping", "valuesKept", "conflicts"];
        let field = |(index, name): (usize, &str)| {
            Ok(Field::text(name, Column::from_texts(store, rows.iter().map(|row| &row[index]))?))
        };
        Ok(Sheet::new("lineage", names.into_iter().enumerate().map(field).collect::<Result<Vec<_>>>()?))
    }

    /// The rows of one dataset that the master does not hold in full, each with its record.
    pub fn details(&self, member: &Member) -> Result<Option<Sheet>> {
        let rows = member.links.details();
        if rows.is_empty() {
            return Ok(None);
        }
        let records = rows
            .iter()
            .map(|&row| member.links.record_of.get(row as usize).copied().unwrap_or(NO_ROW))
            .collect();
        let mut fields =
            vec![Field::rows("record", records, rows.len()), Field::rows("row", rows.clone(), rows.len())];
        for (column, entry) in member.dataset.columns.iter().zip(&member.recipe.columns) {
            if entry.mapping.kind != MappingKind::Skip {
                fields.push(Field::values(&column.name, &column.values.take(&rows)?));
            }
        }
        Ok(Some(
            Sheet::new(&format!("details-{}", file_name_part(&member.recipe.name)), fields)
                .about(&member.recipe.name),
        ))
    }
}

/// A user's name made safe for a file name on any system.
pub fn file_name_part(name: &str) -> String {
    const MOST_BYTES: usize = 80;
    let part = name
        .to_lowercase()
        .split(|symbol: char| !symbol.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .join("-");
    part[..part.floor_char_boundary(MOST_BYTES)].to_owned()
}
