//! The master so far, as datasets are added to it in merge order.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::source::Spread;
use super::{
    AttributeId, AttributeRecipe, DatasetRecipe, Joined, Links, Mapping, MappingKind, RecipeError, Sections,
    Source,
};
use crate::Result;
use crate::names::{self, Namer};
use crate::profile::{ColumnType, Dataset, Role, Statistics, TypedColumn};
use crate::table::{Column, Store};
use crate::values::{BaseType, Values};
use crate::wording::{excerpt, list};

#[derive(Clone, Default)]
pub struct Draft {
    pub records: usize,
    pub attributes: Vec<Attribute>,
    pub members: Vec<Arc<Member>>,
    /// The attributes that the first dataset's key fills.
    pub key: Vec<usize>,
    ids: Namer,
    /// What the recipe lists, whether or not anything fills it yet.
    listed: Vec<AttributeRecipe>,
}

#[derive(Clone)]
pub struct Attribute {
    pub id: AttributeId,
    /// The earliest value of each record. Later datasets join and are compared with these, so that
    /// survivorship never changes a link.
    pub values: Values,
    pub sources: Vec<Source>,
    /// The folded headers of the columns that fill it, and the name that a person gave it.
    pub headers: Vec<String>,
    /// The attribute that fixes its value, if it is derived.
    pub determined_by: Option<AttributeId>,
    /// Of the column that started it.
    pub kind: ColumnType,
    pub role: Role,
    pub statistics: Arc<Statistics>,
    /// Roughly how many distinct values it has now.
    pub distinct: u64,
}

#[derive(Clone)]
pub struct Member {
    pub dataset: Dataset,
    pub recipe: DatasetRecipe,
    pub links: Links,
    /// As it joined, whatever records people have merged or split since.
    pub matched_rows: u64,
    pub new_records: u64,
}

impl Draft {
    /// One dataset alone, with an attribute for each column, in order.
    pub fn of(dataset: Dataset) -> Result<Self> {
        let (recipe, joined) =
            (DatasetRecipe::of(&dataset), Joined::new(&dataset, Links::appended(0, dataset.rows())?)?);
        let mut draft = Self::default();
        draft.add(dataset, recipe, joined)?;
        Ok(draft)
    }

    pub fn find(&self, id: &AttributeId) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.id == *id)
    }

    /// The attribute that a recipe's entry for `dataset` names.
    pub fn position(&self, id: &AttributeId, dataset: &Dataset) -> Result<usize> {
        let known =
            || list(self.attributes.iter().map(|attribute| format!("`{}`", excerpt(&attribute.id.0))));
        Ok(self.find(id).ok_or_else(|| RecipeError::UnknownAttribute {
            file: dataset.label(),
            id: id.0.clone(),
            known: known(),
        })?)
    }

    pub fn key_columns(&self, attributes: &[usize]) -> Vec<&Column> {
        attributes.iter().map(|&attribute| self.attributes[attribute].values.keyed()).collect()
    }

    /// The draft, knowing a recipe's attributes by their ids and names.
    pub fn listing(mut self, attributes: &[AttributeRecipe]) -> Self {
        let own = self.attributes.iter().map(|attribute| attribute.id.clone()).collect_vec();
        self.ids = Namer::default();
        own.iter().chain(attributes.iter().map(|listed| &listed.id)).for_each(|id| self.reserve(id));
        Self { listed: attributes.to_vec(), ..self }
    }

    /// Keeps an id from being given to a column that does not ask for it.
    fn reserve(&mut self, id: &AttributeId) {
        if !self.ids.has(&id.0) {
            self.ids.claim(&id.0);
        }
    }

    pub fn is_reserved(&self, id: &AttributeId) -> bool {
        self.ids.has(&id.0)
    }

    /// Adds a dataset. The recipe has one entry per column, in the file's order.
    pub fn add(&mut self, dataset: Dataset, mut recipe: DatasetRecipe, joined: Joined) -> Result<()> {
        let (mut sources, spread) = (Vec::new(), Spread::of(&joined.links).map(Arc::new));
        let member = self.members.len();
        for (position, (column, entry)) in dataset.columns.iter().zip(&mut recipe.columns).enumerate() {
            let (mapping, aligned) = (&mut entry.mapping, &joined.aligned[position]);
            let source =
                |cells, is_section, spread| Source { member, column: position, is_section, cells, spread };
            if mapping.kind == MappingKind::Composite && !mapping.is_detail() {
                let sections = Sections::of(mapping);
                for (section, id) in mapping.attributes.iter().enumerate() {
                    let attribute = self.position(id, &dataset)?;
                    let as_text = self.attributes[attribute].values.base == BaseType::Text;
                    let values = sections.values(&aligned.shown, section, as_text)?;
                    sources.push((attribute, source(values.clone(), true, None), values));
                }
            } else if mapping.kind != MappingKind::Skip && !mapping.is_detail() {
                let cells = if spread.is_some() { &column.values } else { aligned };
                let source = source(cells.clone(), false, spread.clone());
                sources.push((
                    self.attribute_for(&dataset, column, mapping, aligned),
                    source,
                    aligned.clone(),
                ));
            }
        }
        sources.sort_by_key(|(_, source, _)| source.is_section);
        let mut fresh = vec![Vec::new(); self.attributes.len()];
        for (position, source, aligned) in sources {
            let (attribute, column) = (&mut self.attributes[position], &dataset.columns[source.column]);
            if !source.is_section {
                let header = column.named.then(|| names::folded(&column.name));
                attribute.headers.extend(header.filter(|header| !attribute.headers.contains(header)));
                let added =
                    column.statistics.distinct * joined.links.new_records() / dataset.rows().max(1) as u64;
                let keeps_growing = column.kind != ColumnType::Enumeration;
                attribute.distinct = column
                    .statistics
                    .distinct
                    .max(attribute.distinct + if keeps_growing { added } else { 0 });
            }
            attribute.sources.push(source);
            fresh[position].push(aligned);
        }
        self.records = joined.links.row_of.len();
        let (records, attributes) = (self.records, self.attributes.par_iter_mut());
        attributes.zip(fresh).try_for_each(|(attribute, fresh)| attribute.fill(records, fresh))?;
        if self.key.is_empty() && joined.links.known == 0 {
            let filled =
                dataset.key().iter().map(|&position| self.find(recipe.columns[position].mapping.filled()?));
            self.key = filled.collect::<Option<_>>().unwrap_or_default();
        }
        // Batches that each hold one day or one currency tell their rows apart by that too.
        let joined_on = recipe
            .join
            .iter()
            .filter(|join| join.rules.is_none())
            .flat_map(|join| &join.attributes)
            .filter_map(|id| self.find(id))
            .collect_vec();
        if !self.key.is_empty()
            && joined.links.new_records() > 0
            && joined_on.len() > self.key.len()
            && self.key.iter().all(|part| joined_on.contains(part))
        {
            self.key = joined_on;
        }
        let (matched_rows, new_records) = (joined.links.matched_rows(), joined.links.new_records());
        self.members.push(Arc::new(Member {
            dataset,
            recipe,
            links: joined.links,
            matched_rows,
            new_records,
        }));
        Ok(())
    }

    /// Adds an attribute that no column fills.
    pub fn add_empty(&mut self, id: AttributeId, store: &Arc<Store>) -> Result<()> {
        let values = Values::detect(&Column::from_texts(store, [""; 0])?.resized(self.records)?, true)?;
        let (sources, headers, statistics) = Default::default();
        let (kind, role) = (ColumnType::String, Role::FreeText);
        self.attributes.push(Attribute {
            id,
            values,
            sources,
            headers,
            determined_by: None,
            kind,
            role,
            statistics,
            distinct: 0,
        });
        Ok(())
    }

    /// The attribute that a column fills whole, started now if there is none yet.
    fn attribute_for(
        &mut self,
        dataset: &Dataset,
        column: &TypedColumn,
        mapping: &mut Mapping,
        aligned: &Values,
    ) -> usize {
        let determined_by =
            mapping.attributes.first().filter(|_| mapping.kind == MappingKind::Determined).cloned();
        let id = mapping.filled().cloned().unwrap_or_else(|| {
            let name = match &determined_by {
                Some(determinant) if !column.named => format!("By {determinant}"),
                _ => column.name.clone(),
            };
            let waits = |listed: &&AttributeRecipe| {
                listed.keep
                    && names::folded(&listed.name) == names::folded(&name)
                    && self.find(&listed.id).is_none()
            };
            if let Some(empty) = self.listed.iter().find(waits) {
                return mapping.into.insert(empty.id.clone()).clone();
            }
            let taken = self.ids.has(&name) || self.listed.iter().any(|listed| listed.name == name);
            let id =
                AttributeId(self.ids.claim(&if taken { format!("{name} ({})", dataset.name) } else { name }));
            mapping.into.insert(id).clone()
        });
        self.reserve(&id);
        self.find(&id).unwrap_or_else(|| {
            let renamed = self.listed.iter().filter(|listed| listed.id == id && listed.name != id.0);
            self.attributes.push(Attribute {
                headers: renamed.map(|listed| names::folded(&listed.name)).collect(),
                id,
                values: aligned.clone(),
                sources: Vec::new(),
                determined_by,
                kind: column.kind,
                role: column.role,
                statistics: Arc::new(column.statistics.clone()),
                distinct: 0,
            });
            self.attributes.len() - 1
        })
    }
}

impl Attribute {
    /// Whether its sources have amounts in several currencies, which then show their symbols.
    pub(super) fn has_symbols(&self) -> bool {
        !self.sources.iter().filter_map(|source| source.cells.currency).all_equal()
    }

    /// Takes what the records still lack from the newest sources, whose values are `fresh`.
    fn fill(&mut self, records: usize, mut fresh: Vec<Values>) -> Result<()> {
        if !fresh.is_empty() && self.has_symbols() {
            let sources = self.sources.iter_mut().map(|source| &mut source.cells);
            for values in sources.chain(&mut fresh).chain([&mut self.values]) {
                *values = values.with_symbol()?;
            }
        }
        self.values = self.values.resized(records)?;
        let others = fresh.iter().filter(|values| !values.shown.is(&self.values.shown));
        let all = std::iter::once(&self.values).chain(others).collect_vec();
        if all.len() > 1 {
            let filled = || Values::pick(&all, &super::survivorship::first_filled(&all)?);
            self.values = self.values.recall(("fill", &all), filled)?;
        }
        Ok(())
    }

    /// Whether nearly every value of the column that started it was different.
    pub fn is_key_like(&self) -> bool {
        self.statistics.is_key_like()
    }
}

impl<'a> Sections<'a> {
    pub fn of(mapping: &'a Mapping) -> Self {
        Self {
            separators: mapping.separators.as_deref().unwrap_or(Self::USUAL_SEPARATORS),
            count: mapping.attributes.len(),
        }
    }
}
