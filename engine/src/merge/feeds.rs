//! What a recipe's dataset is made of on the command line: its file or its batches, with its edits.

use std::sync::Arc;

use itertools::Itertools;

use crate::edits::{Demands, Edits, Working};
use crate::master::{ColumnRecipe, DatasetRecipe, EditsSource};
use crate::profile::Dataset;
use crate::versions::Series;
use crate::{Engine, Result, Settings};

/// A dataset as it is merged.
pub(super) struct Feed {
    pub dataset: Dataset,
    pub entry: Option<DatasetRecipe>,
    pub edited: Option<(Arc<Edits>, Working)>,
}

impl Engine {
    /// `files` has one for each of the `entries` and then the rest, each with its place among the
    /// inputs. Of the rest, those with the columns of a dataset of batches are further batches.
    pub(super) fn feeds(
        &self,
        entries: &[DatasetRecipe],
        mut files: Vec<(usize, Dataset, Option<Arc<Edits>>)>,
        settings: &Settings,
    ) -> Result<Vec<Feed>> {
        let (mut spare, mut feeds) = (files.split_off(entries.len()), Vec::new());
        for (entry, first) in entries.iter().zip(files) {
            let is_batch = |other: &mut (_, Dataset, _)| {
                entry.series == Some(Series::Batches) && other.1.shared_columns(&first.1) > 0.5
            };
            let others = spare.extract_if(.., is_batch).collect_vec();
            let mut batches = others.into_iter().chain([first]).sorted_by_key(|batch| batch.0).collect_vec();
            let aliases = entry
                .columns
                .iter()
                .filter_map(|column| Some((column.header.clone()?, column.id.clone())))
                .collect_vec();
            batches.iter_mut().for_each(|batch| batch.1.alias(&aliases));
            let given = batches.iter().find_map(|batch| batch.2.clone());
            let Some((_, mut dataset, _)) = batches.pop() else { continue };
            if !batches.is_empty() {
                let earlier = batches.iter().map(|batch| &batch.1).collect_vec();
                dataset = self.stack(&earlier, &dataset, entry.batch_key(), settings)?;
            }
            let own = if let Some(EditsSource::Inline(edits)) = &entry.edits {
                Some(Arc::clone(edits))
            } else {
                None
            };
            feeds.push(self.feed(dataset, Some(entry.clone()), given.or(own), settings)?);
        }
        for (_, dataset, edits) in spare {
            feeds.push(self.feed(dataset, None, edits, settings)?);
        }
        Ok(feeds)
    }

    fn feed(
        &self,
        source: Dataset,
        mut entry: Option<DatasetRecipe>,
        edits: Option<Arc<Edits>>,
        settings: &Settings,
    ) -> Result<Feed> {
        let Some(edits) = edits else { return Ok(Feed { dataset: source, entry, edited: None }) };
        let working =
            self.apply_edits(&edits, &source, &entry.as_ref().map(Demands::of).unwrap_or_default())?;
        let dataset = self.run(|| working.dataset(&source, settings))?;
        // The recipe may be older than the edits, and so not know of the columns that they add and delete.
        if let Some(entry) = &mut entry {
            let has = |dataset: &Dataset, id: &str| dataset.columns.iter().any(|column| column.id == id);
            entry.columns.retain(|column| has(&dataset, &column.id) || !has(&source, &column.id));
            let added = dataset.columns.iter().filter(|column| {
                !has(&source, &column.id) && entry.columns.iter().all(|known| known.id != column.id)
            });
            entry.columns.extend(added.map(ColumnRecipe::of).collect_vec());
        }
        Ok(Feed { dataset, entry, edited: Some((edits, working)) })
    }
}
