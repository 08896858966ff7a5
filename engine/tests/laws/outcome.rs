//! Runs a merge, and holds all that it gives as plain text.

use std::collections::BTreeMap;

use converge_engine::master::{AttributeId, ColumnRecipe, MappingKind, Recipe};
use converge_engine::merge::{Input, MergeReport};
use converge_engine::{Engine, Resources, Result, Settings};

#[derive(Debug, PartialEq)]
pub struct Table {
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

pub struct Outcome {
    pub report: MergeReport,
    pub recipe: Recipe,
    pub sheets: BTreeMap<String, Table>,
}

pub fn engine(threads: usize) -> Engine {
    Engine::new(&Resources { threads: Some(threads), ..Resources::default() }).unwrap()
}

#[track_caller]
pub fn propose(inputs: &[Input]) -> Outcome {
    Outcome::of(&engine(1), inputs, None, &Settings::default()).unwrap()
}

pub fn follow(inputs: &[Input], recipe: &Recipe) -> Result<Outcome> {
    Outcome::of(&engine(1), inputs, Some(recipe), &Settings::default())
}

/// Each attribute that a column fills, with the part of `cell` that goes there.
pub fn parts<'a>(column: &'a ColumnRecipe, cell: &'a str) -> Vec<(&'a AttributeId, &'a str)> {
    let mapping = &column.mapping;
    if mapping.kind != MappingKind::Composite || mapping.is_detail() {
        return mapping.filled().map(|id| (id, cell)).into_iter().collect();
    }
    let separators = mapping.separators.as_deref().unwrap();
    let sections = cell.split(|symbol| separators.contains(symbol)).filter(|section| !section.is_empty());
    mapping.attributes.iter().zip(sections).collect()
}

impl Table {
    pub fn position(&self, name: &str) -> usize {
        self.names.iter().position(|other| other == name).unwrap()
    }
}

impl Outcome {
    pub fn of(
        engine: &Engine,
        inputs: &[Input],
        recipe: Option<&Recipe>,
        settings: &Settings,
    ) -> Result<Self> {
        let merge = engine.merge(inputs, recipe, settings)?;
        let mut sheets = BTreeMap::new();
        for sheet in merge.sheets(engine, true)? {
            let names = sheet.fields.iter().map(|field| field.name.clone()).collect();
            let rows = sheet.head(engine.store(), usize::MAX)?;
            sheets.insert(sheet.name, Table { names, rows });
        }
        // Through JSON, as a recipe travels between runs.
        let recipe = serde_json::from_str(&serde_json::to_string(&merge.recipe).unwrap()).unwrap();
        Ok(Self { report: merge.report, recipe, sheets })
    }

    pub fn value(&self, record: usize, id: &AttributeId) -> &str {
        let position = self.recipe.attributes.iter().position(|attribute| attribute.id == *id).unwrap();
        &self.sheets["master"].rows[record][position]
    }

    /// For each record, the row of a dataset that fills it, counted from 0.
    pub fn links(&self, dataset: usize) -> Vec<Option<usize>> {
        let row = |link: &Vec<String>| link[dataset + 1].parse::<usize>().ok().map(|row| row - 1);
        self.sheets["links"].rows.iter().map(row).collect()
    }

    /// Names the first row that differs, since whole sheets are too long to read.
    #[track_caller]
    pub fn assert_same_sheets(&self, other: &Self) {
        assert_eq!(Vec::from_iter(self.sheets.keys()), Vec::from_iter(other.sheets.keys()));
        for ((name, ours), theirs) in self.sheets.iter().zip(other.sheets.values()) {
            assert_eq!((&ours.names, ours.rows.len()), (&theirs.names, theirs.rows.len()), "{name}");
            for (row, (ours, theirs)) in ours.rows.iter().zip(&theirs.rows).enumerate() {
                assert_eq!(ours, theirs, "{name}, row {}", row + 1);
            }
        }
    }
}
