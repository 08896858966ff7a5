//! The records that were added, changed and deleted between two versions of a master.

use std::sync::Arc;

use converge_engine::browse::Change;
use converge_engine::export::Sheet;
use converge_engine::table::Column;
use itertools::Itertools;

use super::{App, Part, Snapshot, compute};
use crate::error::Result;

pub struct Feed {
    pub changes: Arc<Vec<Change>>,
    /// Every attribute of either version: its latest name, and its position before and after.
    pub attributes: Vec<(String, Option<usize>, Option<usize>)>,
}

impl App {
    pub async fn feed(&self, before: &Snapshot, after: &Snapshot) -> Result<Feed> {
        let [old, new] = [before, after].map(|snapshot| &snapshot.manifest().report.attributes);
        let all = new.iter().chain(old).unique_by(|attribute| &attribute.id).map(|attribute| {
            let [before, after] =
                [old, new].map(|side| side.iter().position(|other| other.id == attribute.id));
            (attribute.name.clone(), before, after)
        });
        let attributes = all.collect_vec();
        let find = async {
            let (old, new) =
                (self.part(before, Part::Records).await?.sheet, self.part(after, Part::Records).await?.sheet);
            let cells = |sheet: &Sheet, position: Option<usize>| Some(sheet.fields[position?].clone());
            let pairs = attributes
                .iter()
                .map(|&(_, before, after)| (cells(&old, before), cells(&new, after)))
                .collect_vec();
            let ids = (self.record_ids(before).await?, self.record_ids(after).await?);
            compute(&self.read_engine, move |engine| {
                let none = Column::from_texts(engine.store(), [""; 0])?;
                Ok(engine
                    .changes((ids.0.as_ref().unwrap_or(&none), ids.1.as_ref().unwrap_or(&none)), &pairs)?)
            })
            .await
        };
        let [from, to] = [before, after].map(|snapshot| snapshot.master.as_ref().map(|master| master.id));
        Ok(Feed { changes: self.memos.changes.get((from, to), find).await?, attributes })
    }
}
