//! Takes in the next export of a dataset: says how it differs, and whether it replaces the last or adds to it.

use std::path::Path;
use std::sync::Arc;

use converge_engine::export::Sheet;
use converge_engine::master::{DatasetRecipe, MappingKind};
use converge_engine::merge::{Plan, Problem, ProblemKind};
use converge_engine::profile::{Dataset, stem};
use converge_engine::versions::{Delta, Series, is_same_feed_name};
use converge_engine::wording::{count, number};
use converge_engine::{Engine, Settings};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::build::Blueprint;
use super::{App, Snapshot, compute};
use crate::error::{Code, Result};
use crate::store::{DatasetId, Manifest, StoredDataset, StoredVersion, Terms};

/// The share of its columns that a file with a feed's name must have in common with that feed.
const LEAST_SHARED: f64 = 0.3;

/// A version that is yet to be taken in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrival {
    pub dataset: DatasetId,
    pub version: StoredVersion,
    pub terms: Terms,
}

/// Two versions, compared.
pub struct Changed {
    pub delta: Delta,
    /// The ids that the later one's columns have in the feed.
    ids: Vec<String>,
    comparison: converge_engine::compare::Comparison,
    pub identity: String,
}

impl Changed {
    /// The cells that differ, the rows that went, and those that came.
    pub(super) fn sheets(&self, engine: &Engine) -> Result<Vec<Sheet>> {
        Ok(self.comparison.sheets(engine)?)
    }
}

impl App {
    async fn changed(
        &self,
        engine: &Engine,
        sides: [(Arc<Dataset>, String); 2],
        key: &[String],
        settings: &Settings,
    ) -> Result<Arc<Changed>> {
        let [(old, before), (new, after)] = sides;
        let identity = format!("{before} {after} {key:?} {settings:?}");
        let (key, settings, own) = (key.to_vec(), settings.clone(), identity.clone());
        let compare = compute(engine, move |engine| {
            let comparison = engine.compare_versions(&old, &new, &key, &settings)?;
            Ok(Changed {
                delta: comparison.delta(),
                ids: comparison.lasting_ids(),
                comparison,
                identity: own,
            })
        });
        self.memos.changed.get(identity, compare).await
    }

    async fn between(
        &self,
        engine: &Engine,
        versions: [&StoredVersion; 2],
        key: &[String],
        settings: &Settings,
    ) -> Result<Arc<Changed>> {
        let [old, new] = versions;
        let (before, after) = futures::try_join!(
            self.read_version(engine, old, settings),
            self.read_version(engine, new, settings)
        )?;
        self.changed(engine, [(before, old.identity()), (after, new.identity())], key, settings).await
    }

    /// Compares two of a dataset's files, by their numbers.
    pub async fn compare_versions(
        &self,
        snapshot: &Snapshot,
        dataset: DatasetId,
        [from, to]: [u32; 2],
    ) -> Result<Arc<Changed>> {
        let (manifest, settings) = (snapshot.manifest(), &snapshot.entity.settings.0);
        let position = manifest.dataset(dataset)?;
        let (stored, key) = (&manifest.datasets[position], manifest.recipe.datasets[position].batch_key());
        self.between(&self.job_engine, [stored.version(from)?, stored.version(to)?], key, settings).await
    }

    /// Makes each loaded file the next version of the dataset that has its name and columns, or else
    /// a dataset of its own. A file that the entity already has is passed over.
    pub(super) async fn sort_files(
        &self,
        engine: &Engine,
        base: &Snapshot,
        plan: &mut Blueprint,
    ) -> Result<()> {
        let (files, terms) = std::mem::take(&mut plan.unsorted);
        let is_known = |file: &StoredVersion, old: &StoredDataset| {
            // A feed that always has one name may well return to what it once was.
            let is_echo = file.file_name == old.latest.file_name;
            old.latest.digest == file.digest
                || (!is_echo && old.earlier.iter().any(|version| version.digest == file.digest))
        };
        for file in files.into_iter().unique_by(|file| file.latest.digest.clone()) {
            if base.manifest().datasets.iter().any(|old| is_known(&file.latest, old)) {
                continue;
            }
            match self.feed_of(engine, base, &file.latest).await? {
                Some(dataset) => plan.arrivals.push(Arrival { dataset, version: file.latest, terms }),
                None => plan.datasets.push((file, None, Plan::Choose(Default::default()))),
            }
        }
        Ok(())
    }

    async fn feed_of(
        &self,
        engine: &Engine,
        base: &Snapshot,
        file: &StoredVersion,
    ) -> Result<Option<DatasetId>> {
        let (manifest, settings) = (base.manifest(), &base.entity.settings.0);
        let name = |version: &StoredVersion| stem(Path::new(&version.file_name));
        let has_name = |old: &StoredDataset| {
            old.versions().any(|version| name(version).eq_ignore_ascii_case(&name(file)))
        };
        let namesakes = manifest.datasets.iter().zip(&manifest.recipe.datasets).rev();
        let namesakes = namesakes
            .filter(|(old, _)| old.versions().any(|version| is_same_feed_name(&name(version), &name(file))));
        for (old, entry) in namesakes.sorted_by_key(|(old, _)| !has_name(old)) {
            let next = following(file, old, entry.reading.header);
            // A file that cannot be read as this feed is may be another's.
            let Ok(new) = self.read_version(engine, &next, settings).await else { continue };
            let last = self.read_version(engine, &old.latest, settings).await?;
            if new.shared_columns(&last) < LEAST_SHARED {
                continue;
            }
            if has_name(old) {
                return Ok(Some(old.id));
            }
            // Under another name, a second file may be another feed's, or another day's or currency's.
            let delta =
                self.between(engine, [&old.latest, &next], entry.batch_key(), settings).await?.delta.clone();
            let is_doubtful = !delta.removed_columns.is_empty() || delta.is_other_period || delta.reuses_keys;
            if old.series.is_some() || !is_doubtful {
                return Ok(Some(old.id));
            }
        }
        Ok(None)
    }

    /// Makes a version its dataset's latest. What would be lost without a person's word becomes a problem.
    pub(super) async fn receive(
        &self,
        engine: &Engine,
        base: &Snapshot,
        plan: &mut Blueprint,
        arrival: &Arrival,
    ) -> Result<()> {
        let (position, settings) = (base.manifest().dataset(arrival.dataset)?, &base.entity.settings.0);
        let (stored, entry) = (&mut plan.datasets[position].0, &base.manifest().recipe.datasets[position]);
        plan.problems.extend(self.extend_feed(engine, stored, entry, arrival, settings).await?);
        let new = self.read_version(engine, &stored.latest, settings).await?;
        follow_spelling(&mut plan.datasets[position].2, &new);
        Ok(())
    }

    /// Adds a version to a dataset that is merged as `entry` says, and gives what that would lose.
    pub(super) async fn extend_feed(
        &self,
        engine: &Engine,
        stored: &mut StoredDataset,
        entry: &DatasetRecipe,
        arrival: &Arrival,
        settings: &Settings,
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        let mut version = match arrival.version.restores {
            Some(_) => arrival.version.clone(),
            None => following(&arrival.version, stored, entry.reading.header),
        };
        engine.start(&format!("Comparing {} with the last version", version.file_name))?;
        let changed = self.between(engine, [&stored.latest, &version], entry.batch_key(), settings).await?;
        let (delta, last) = (&changed.delta, self.read_version(engine, &stored.latest, settings).await?);
        if version.restores.is_none() {
            let own = self
                .read_version(engine, &StoredVersion { aliases: Vec::new(), ..version.clone() }, settings)
                .await?;
            version.aliases = own
                .columns
                .iter()
                .map(|column| column.id.clone())
                .zip(changed.ids.clone())
                .filter(|(own, id)| own != id)
                .collect();
            let is_guess = arrival.terms.series.or(stored.series).is_none();
            stored.series = arrival.terms.series.or(stored.series).or(delta.suggests());
            version.adds_by = (stored.series == Some(Series::Batches)).then(|| entry.batch_key().to_vec());

            let replaced = match version.adds_by {
                None if stored.layers(stored.number()).len() > 1 => {
                    let all = self.read_source(engine, stored, stored.number(), settings).await?;
                    let sides = [
                        (all, super::reading::source_identity(stored, stored.number(), settings)),
                        (self.read_version(engine, &version, settings).await?, version.identity()),
                    ];
                    Some(self.changed(engine, sides, entry.batch_key(), settings).await?.delta.clone())
                }
                None => Some(delta.clone()),
                Some(_) => None,
            };
            let is_merged = |name: &&String| {
                let id = last.columns.iter().find(|column| column.name == **name).map(|column| &column.id);
                entry
                    .columns
                    .iter()
                    .any(|column| Some(&column.id) == id && column.mapping.kind != MappingKind::Skip)
            };
            let name = &version.file_name;
            let rows = replaced.filter(Delta::loses_many).map(|lost| {
                let all = count(lost.removed_rows + lost.common_rows, "row");
                (
                    lost.removed_rows,
                    format!(
                        "As a snapshot, {name} would drop {} of the {all} of `{}`",
                        number(lost.removed_rows),
                        entry.name
                    ),
                )
            });
            let reused = (is_guess && delta.reuses_keys).then(|| {
                (
                    delta.common_rows,
                    format!(
                        "{name} has the keys of {}, but other values in every column, and would replace them",
                        count(delta.common_rows, "earlier row")
                    ),
                )
            });
            let columns = delta
                .removed_columns
                .iter()
                .filter(is_merged)
                .map(|column| (None, format!("{name} lacks the column `{column}`")));
            let losses = rows
                .into_iter()
                .chain(reused)
                .map(|(rows, message)| (Some(rows), message))
                .chain(columns)
                .filter(|_| !arrival.terms.allow_loss);
            problems.extend(losses.map(|(rows, message)| Problem {
                kind: ProblemKind::LossUnconfirmed,
                column: None,
                rows,
                message,
            }));
        }
        version.delta = Some(delta.clone());
        stored.earlier.push(std::mem::replace(&mut stored.latest, version));
        Ok(problems)
    }
}

/// A file as the next of a feed: read as the last was, unless a person says otherwise.
fn following(file: &StoredVersion, feed: &StoredDataset, header: Option<bool>) -> StoredVersion {
    let mut reading = file.reading.or(&feed.latest.reading);
    reading.header = reading.header.or(header);
    // With no header, an id is a place, which says nothing about the next file's.
    let aliases =
        feed.versions().rev().flat_map(|version| &version.aliases).filter(|alias| !alias.0.starts_with('#'));
    StoredVersion { reading, aliases: aliases.unique_by(|alias| &alias.0).cloned().collect(), ..file.clone() }
}

/// A new export may spell its numbers and dates otherwise. It is as of today, where the last had a date.
fn follow_spelling(plan: &mut Plan, new: &Dataset) {
    let today = |_| chrono::Utc::now().date_naive();
    let spellings = match plan {
        Plan::Follow(entry) => {
            entry.as_of = entry.as_of.map(today);
            entry
                .columns
                .iter_mut()
                .map(|column| (&column.id, &mut column.decimal_mark, &mut column.date_order))
                .collect_vec()
        }
        Plan::Choose(choices) => choices
            .columns
            .iter_mut()
            .map(|(id, column)| (id, &mut column.decimal_mark, &mut column.date_order))
            .collect(),
    };
    for (id, mark, order) in spellings {
        let Some(column) = new.columns.iter().find(|column| column.id == *id) else { continue };
        *mark = mark.map(|mark| column.tally.own_mark().or(new.decimal_mark).unwrap_or(mark));
        *order = order.map(|order| column.tally.own_order().or(new.date_order).unwrap_or(order));
    }
}

impl Blueprint {
    /// Says what a dataset is from now on, and takes its latest version so too.
    pub(super) fn set_series(
        &mut self,
        base: &Manifest,
        position: usize,
        series: Series,
        allow_loss: bool,
    ) -> Result<()> {
        let (stored, entry) = (&mut self.datasets[position].0, &base.recipe.datasets[position]);
        let batches = stored.layers(stored.number()).len();
        if series == Series::Snapshot && batches > 1 && !allow_loss {
            return Err(Code::NeedsReview.because(format!("As a snapshot, `{}` would keep only the last of its {batches} batches. Confirm that with allowLoss", entry.name)));
        }
        stored.series = Some(series);
        let is_batch = series == Series::Batches && !stored.earlier.is_empty();
        stored.latest.adds_by = is_batch.then(|| entry.batch_key().to_vec());
        stored.latest.restores.take_if(|_| !is_batch && batches > 1);
        Ok(())
    }
}
