//! The edits of a dataset or of a master, as of one master, with what became of each.

use std::sync::Arc;

use converge_engine::edits::{Edits, Operation, Outcome, RecordRef, State};
use converge_engine::master::{EditsSource, Recipe};
use converge_engine::table::Row;
use itertools::Itertools;

use super::{App, Edited, Owner, Snapshot};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Book {
    pub snapshot: Snapshot,
    pub owner: Owner,
    pub edits: Arc<Edits>,
    /// A dataset's rows before and after, once it has edits.
    pub edited: Option<Arc<Edited>>,
}

impl Book {
    pub fn outcomes(&self) -> &[Outcome] {
        match (&self.edited, self.owner) {
            (Some(edited), _) => &edited.working.outcomes,
            (None, Some(_)) => &[],
            (None, None) => &self.snapshot.manifest().report.record_edits,
        }
    }
}

impl Snapshot {
    /// The positions of the master's own edits that apply to a record.
    pub fn edits_of(&self, record: Row) -> impl Iterator<Item = usize> {
        self.manifest()
            .report
            .record_edits
            .iter()
            .positions(move |outcome| outcome.row == Some(record) && outcome.state == State::Applied)
    }

    /// The position of the edit that set a value of the master: an override, or the merge whose key it keeps.
    pub fn setter_of(&self, record: Row, attribute: usize) -> Option<usize> {
        let (manifest, id) = (self.manifest(), &self.manifest().report.attributes[attribute].id);
        let rank = |&position: &usize| match manifest.recipe.edits.edits[position].operation() {
            Operation::Override { attribute, .. } if *attribute == id.0 => Some((true, position)),
            Operation::MergeRecords { .. } if manifest.report.key.contains(id) => Some((false, position)),
            _ => None,
        };
        self.edits_of(record).filter_map(|position| rank(&position)).max().map(|found| found.1)
    }
}

impl App {
    pub async fn book(&self, snapshot: &Snapshot, owner: Owner) -> Result<Book> {
        let manifest = snapshot.manifest();
        let stored =
            owner.map(|id| manifest.dataset(id)).transpose()?.map(|position| &manifest.datasets[position]);
        let (edits, edited) = match stored {
            Some(stored) if stored.edits.is_some() => {
                let edited = self.read_edited(&self.read_engine, stored, &snapshot.entity.settings.0).await?;
                (Arc::clone(&edited.edits), Some(edited))
            }
            Some(_) => (Arc::default(), None),
            None => {
                let own = async { Ok(manifest.recipe.edits.clone()) };
                (
                    self.memos
                        .record_edits
                        .get(snapshot.master.as_ref().map(|master| master.id), own)
                        .await?,
                    None,
                )
            }
        };
        Ok(Book { snapshot: snapshot.clone(), owner, edits, edited })
    }

    /// That of one dataset, or else those of all that have edits and the master's.
    pub async fn books(&self, snapshot: &Snapshot, only: Owner) -> Result<Vec<Book>> {
        let edited = snapshot
            .manifest()
            .datasets
            .iter()
            .filter(|stored| stored.edits.is_some())
            .map(|stored| Some(stored.id));
        let owners = if only.is_some() { vec![only] } else { edited.chain([None]).collect() };
        let mut books = Vec::new();
        for owner in owners {
            books.push(self.book(snapshot, owner).await?);
        }
        Ok(books)
    }

    /// The record with an id, or the one that it was merged into.
    pub async fn find_record(&self, snapshot: &Snapshot, id: &str) -> Result<Option<(Row, String)>> {
        let Some(ids) = snapshot.manifest().table("ids", None) else { return Ok(None) };
        let chain = snapshot.manifest().recipe.edits.redirect(id).map(str::to_owned).unique().collect_vec();
        let found = self
            .look_up(std::slice::from_ref(ids), chain.iter().map(|id| vec![id.clone()]).collect())
            .await?;
        Ok(found.into_iter().zip(chain).find_map(|(rows, id)| Some((*rows.first()?, id))))
    }

    /// A record, as an edit names it. With `may_be_gone`, also one that only a kept earlier master has.
    pub async fn name_record(&self, snapshot: &Snapshot, id: &str, may_be_gone: bool) -> Result<RecordRef> {
        const MASTERS_SEARCHED: u32 = 20;
        let oldest = if may_be_gone {
            snapshot.version().saturating_sub(MASTERS_SEARCHED)
        } else {
            snapshot.version()
        };
        for version in (oldest..=snapshot.version()).rev() {
            let Ok(master) = self.snapshot(Arc::clone(&snapshot.entity), Some(version)).await else { break };
            let Some((record, id)) = self.find_record(&master, id).await? else { continue };
            let mut key = Vec::new();
            for position in master.manifest().key()? {
                key.push(self.columns(&master.manifest().attributes[position]).await?[0].cell(record)?);
            }
            return Ok(RecordRef {
                id,
                key: if key.is_empty() { format!("record {}", record + 1) } else { key.join(", ") },
            });
        }
        Err(Error::not_found("record", id))
    }

    /// All an entity's decisions, as `converge merge --recipe` needs them for its latest files.
    pub async fn whole_recipe(&self, snapshot: &Snapshot) -> Result<Recipe> {
        let mut recipe = snapshot.manifest().recipe.clone();
        for (entry, stored) in recipe.datasets.iter_mut().zip(&snapshot.manifest().datasets) {
            entry.series = stored.series;
            if stored.edits.is_some() {
                entry.edits = Some(EditsSource::Inline(self.read_edits(stored).await?));
            }
            for column in &mut entry.columns {
                column.header = stored
                    .latest
                    .aliases
                    .iter()
                    .find(|alias| alias.1 == column.id)
                    .map(|alias| alias.0.clone());
            }
        }
        Ok(recipe)
    }
}
