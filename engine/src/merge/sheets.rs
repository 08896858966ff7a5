//! The tables of a finished merge.

use super::Merge;
use crate::export::{Field, Sheet};
use crate::names::Namer;
use crate::read::RawFile;
use crate::{Engine, Result};

impl Merge {
    /// The master first, then its conflicts, links, lineage, details and lookups, under distinct names.
    pub fn sheets(&self, engine: &Engine, with_derived: bool) -> Result<Vec<Sheet>> {
        let (master, store) = (&self.master, engine.store());
        engine.run(|| {
            let mut sheets = vec![
                master.table(with_derived),
                master.conflicts(store)?,
                master.links(),
                master.lineage(store)?,
            ];
            for member in &master.draft.members {
                sheets.extend(master.details(member)?);
            }
            sheets.extend(self.lookups.iter().flat_map(|own| own.iter()).chain(&self.edits).cloned());
            let mut namer = Namer::default();
            sheets.iter_mut().for_each(|sheet| sheet.name = namer.claim(&sheet.name));
            Ok(sheets)
        })
    }

    /// The master, its conflicts, each record's lasting id, and which of each attribute's sources won.
    pub fn record_sheets(&self, engine: &Engine) -> Result<[Sheet; 4]> {
        let (master, store) = (&self.master, engine.store());
        engine
            .run(|| Ok([master.table(true), master.conflicts(store)?, master.ids(store)?, master.winners()]))
    }

    /// One dataset's links, details and lookups, which later datasets leave as they are.
    pub fn dataset_sheets(&self, position: usize) -> Result<Vec<Sheet>> {
        let member = &self.master.draft.members[position];
        let (name, rows) = (&member.recipe.name, &member.links.row_of);
        let links = Sheet::new("links", [Field::rows(name, rows.clone(), rows.len())]).about(name);
        let rest = self.master.details(member)?.into_iter().chain(self.lookups[position].iter().cloned());
        Ok(std::iter::once(links).chain(rest).collect())
    }

    /// The files as they were read, in merge order.
    pub fn files(&self) -> impl Iterator<Item = &RawFile> {
        self.master.draft.members.iter().map(|member| &member.dataset.file)
    }
}
