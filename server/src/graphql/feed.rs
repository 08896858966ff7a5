//! One feed among a survey's findings.

use std::cmp::Ordering;

use async_graphql::{Enum, Object, SimpleObject};
use converge_engine::survey::{self, Entity, FeedReport};

use super::findings::FoundEntity;
use crate::error::in_api_words;

#[derive(Clone)]
pub struct Feed<'a> {
    pub entity: &'a Entity,
    pub report: &'a FeedReport,
}

/// What feeds are sorted by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Enum)]
pub enum FeedOrder {
    /// Their names.
    #[default]
    Name,
    /// Their entities' names.
    Entity,
    /// Those that stay, and then those that can go.
    Verdict,
    /// Their number of records.
    Records,
    /// Their number of cells.
    Cells,
    /// The share of their cells that others hold too.
    SharedShare,
    /// The number of cells that they alone have.
    OwnCells,
}

impl FeedOrder {
    pub fn compare(self, ours: &Feed, theirs: &Feed) -> Ordering {
        let (a, b) = (ours.report, theirs.report);
        let scaled = |shared: u64, cells: u64| u128::from(shared) * u128::from(cells.max(1));
        match self {
            Self::Name => a.files[0].cmp(&b.files[0]),
            Self::Entity => ours.entity.name.cmp(&theirs.entity.name),
            Self::Verdict => a.can_retire.cmp(&b.can_retire),
            Self::Records => a.records.cmp(&b.records),
            Self::Cells => a.cells.cmp(&b.cells),
            Self::SharedShare => scaled(a.shared_cells, b.cells).cmp(&scaled(b.shared_cells, a.cells)),
            Self::OwnCells => (a.cells - a.shared_cells).cmp(&(b.cells - b.shared_cells)),
        }
    }
}

/// A file with its dated exports, or a dataset of a merged entity.
#[Object]
impl Feed<'_> {
    /// The path of its first file, or the dataset's name.
    async fn name(&self) -> &str {
        &self.report.files[0]
    }

    /// Its versions, which stay or go together.
    async fn files(&self) -> &[String] {
        &self.report.files
    }

    /// Its entity.
    async fn entity(&self) -> FoundEntity<'_> {
        FoundEntity(self.entity)
    }

    /// Why it belongs to that.
    async fn reason(&self) -> &str {
        &self.report.reason
    }

    /// Whether it is on the retirement list. One that others hold in full can still have to stay, for the sake of those that go.
    async fn can_retire(&self) -> bool {
        self.report.can_retire
    }

    /// How many records it has.
    async fn record_count(&self) -> u64 {
        self.report.records
    }

    /// How many filled cells.
    async fn cell_count(&self) -> f64 {
        self.report.cells as f64
    }

    /// How many of those another feed has too.
    async fn shared_cell_count(&self) -> f64 {
        self.report.shared_cells as f64
    }

    /// The attributes that it has cells of, as positions from 0 among its entity's.
    async fn attributes(&self) -> &[usize] {
        &self.report.attributes
    }

    /// Up to five feeds that hold many of its cells, most first.
    async fn holders(&self) -> Vec<Share> {
        Share::all(&self.report.holders)
    }

    /// How many records no other feed has.
    async fn own_record_count(&self) -> u64 {
        self.report.own_records
    }

    /// The cells that no other feed has, by attribute, most first.
    async fn own_cells(&self) -> Vec<Share> {
        Share::all(&self.report.own_cells)
    }

    /// What it alone has, in words.
    async fn contribution(&self) -> String {
        self.report.contribution()
    }

    /// What a reader should know about how it was read, or why it stays.
    async fn warnings(&self) -> Vec<String> {
        self.report.warnings.iter().map(|warning| in_api_words(warning)).collect()
    }
}

/// A number of cells in a feed or an attribute.
#[derive(SimpleObject)]
pub struct Share {
    /// The name of the feed or attribute.
    name: String,
    /// How many.
    cell_count: f64,
}

impl Share {
    pub fn all(shares: &[survey::Share]) -> Vec<Self> {
        shares.iter().map(|share| Self { name: share.name.clone(), cell_count: share.cells as f64 }).collect()
    }
}
