//! What a survey found, as plain data. Files are named by their paths from the root, and a feed by its first file.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::wording::{count, list, number, percent};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    /// How many files were placed, and how many of those were known from an earlier survey.
    pub files: usize,
    pub unchanged: usize,
    pub entities: Vec<Entity>,
    pub relationships: Vec<Relationship>,
    /// Files that can all go together, without the loss of one cell.
    pub retire: Vec<String>,
    pub unreadable: Vec<Unread>,
    /// Files whose ending says that they are no tables, and links to files that were read.
    pub passed_over: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entity {
    pub name: String,
    /// Empty if only whole rows tell its records apart.
    pub key: Vec<String>,
    pub records: u64,
    /// The filled cells of all its feeds, and how many are left once each is counted once.
    pub cells: u64,
    pub distinct_cells: u64,
    /// Its files, best connected first.
    pub datasets: Vec<String>,
    pub attributes: Vec<AttributeUse>,
    pub feeds: Vec<FeedReport>,
    pub near_misses: Vec<NearMiss>,
    pub disagreements: Vec<Disagreement>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttributeUse {
    pub name: String,
    pub feeds: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedReport {
    /// Its versions.
    pub files: Vec<String>,
    pub records: u64,
    pub cells: u64,
    /// Those that another feed holds too.
    pub shared_cells: u64,
    /// Positions among the entity's attributes.
    pub attributes: Vec<usize>,
    /// Feeds that hold many of its cells.
    pub holders: Vec<Share>,
    /// What it alone contributes: records, and cells by attribute.
    pub own_records: u64,
    pub own_cells: Vec<Share>,
    pub can_retire: bool,
    /// Why it belongs to its entity.
    pub reason: String,
    pub warnings: Vec<String>,
}

/// A number of cells in a feed or an attribute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    pub name: String,
    pub cells: u64,
}

/// A feed that could go too, if another took over its cells in a few columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NearMiss {
    pub feed: String,
    pub columns: Vec<String>,
    pub cells: u64,
    pub to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Disagreement {
    pub feeds: [String; 2],
    /// Places where both have a value, and those where it is not the same.
    pub compared: u64,
    pub differing: u64,
    pub columns: Vec<Share>,
}

/// An attribute whose values name records of another entity.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Relationship {
    pub from: String,
    pub attribute: String,
    pub to: String,
    pub to_attribute: String,
    /// Its different values in one file, and how many of them name a record.
    pub values: u64,
    pub found: u64,
    /// A column of each of the two attributes.
    pub columns: [ColumnPlace; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnPlace {
    pub file: String,
    /// From 0.
    pub position: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unread {
    pub file: String,
    pub cause: String,
}

impl Survey {
    /// What is written to a folder of results.
    pub const FILES: [&str; 3] = ["survey.html", "survey.xlsx", "survey.json"];
    pub const DIGESTS: &str = ".converge-digests";

    pub fn feeds(&self) -> impl Iterator<Item = &FeedReport> {
        self.entities.iter().flat_map(|entity| &entity.feeds)
    }

    /// Those that are easiest to act on come first.
    pub fn near_misses(&self) -> Vec<(&Entity, &NearMiss)> {
        let all =
            self.entities.iter().flat_map(|entity| entity.near_misses.iter().map(move |miss| (entity, miss)));
        all.sorted_by_key(|(_, miss)| (miss.columns.len(), miss.cells)).collect()
    }

    /// The largest come first.
    pub fn disagreements(&self) -> Vec<(&Entity, &Disagreement)> {
        let all = self
            .entities
            .iter()
            .flat_map(|entity| entity.disagreements.iter().map(move |found| (entity, found)));
        all.sorted_by_key(|(_, found)| Reverse(found.differing)).collect()
    }

    pub fn retired(&self) -> usize {
        self.entities.iter().map(Entity::retired).sum()
    }

    /// The share of all cells that only repeat another.
    pub fn repeated(&self) -> String {
        let sum = |of: fn(&Entity) -> u64| self.entities.iter().map(of).sum();
        percent(sum(|entity| entity.cells - entity.distinct_cells), sum(|entity| entity.cells))
    }

    pub fn summary(&self) -> String {
        let (feeds, entities) = (self.feeds().count(), self.entities.len());
        let entities = format!("{} {}", number(entities), if entities == 1 { "entity" } else { "entities" });
        let verdict = match self.retired() {
            0 if feeds == 0 => return "No file could be read.".to_owned(),
            0 => "None can be switched off without a loss.".to_owned(),
            retired => format!("{} of them can be switched off without losing a cell.", number(retired)),
        };
        format!("{} in {entities}. {verdict}", count(feeds, "feed"))
    }
}

impl Entity {
    pub fn retired(&self) -> usize {
        self.feeds.iter().filter(|feed| feed.can_retire).count()
    }

    pub fn repeated(&self) -> String {
        percent(self.cells - self.distinct_cells, self.cells)
    }

    pub fn key_label(&self) -> String {
        if self.key.is_empty() { "whole rows".to_owned() } else { self.key.join(" + ") }
    }
}

impl FeedReport {
    /// Such as "12 records, and cells in Price and Rating".
    pub fn contribution(&self) -> String {
        const NAMED: usize = 4;
        let more = self.own_cells.len().checked_sub(NAMED + 1).map(|more| format!("{} more", more + 1));
        let columns = list(self.own_cells.iter().take(NAMED).map(|own| own.name.clone()).chain(more));
        let cells = count(self.cells - self.shared_cells, "cell");
        match (self.own_cells.len(), self.own_records) {
            (0, _) => "Nothing".to_owned(),
            (_, 0) => format!("{cells} in {columns}"),
            (_, records) => format!("{cells} in {columns}, with {}", count(records, "record")),
        }
    }

    /// Such as "risk.csv (80%) and ledger.csv (12%)".
    pub fn held_by(&self, most: usize) -> String {
        let share = |holder: &Share| format!("{} ({})", holder.name, percent(holder.cells, self.cells));
        list(self.holders.iter().take(most).map(share))
    }
}

impl Disagreement {
    /// Such as "Price (12) and Rating (1)".
    pub fn places(&self) -> String {
        list(self.columns.iter().map(|column| format!("{} ({})", column.name, number(column.cells))))
    }
}
