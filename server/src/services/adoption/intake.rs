//! Sorts a survey's files for one entity: into new datasets, next versions, and what a person must place.

use std::collections::{HashMap, HashSet};

use converge_engine::master::DatasetRecipe;
use converge_engine::profile::Dataset;
use converge_engine::survey::Entity;
use converge_engine::versions::oldest_first;
use converge_engine::{Engine, Settings};
use itertools::Itertools;

use crate::error::{Code, Result};
use crate::services::{App, Arrival, Snapshot, compute};
use crate::store::{
    DatasetId, DraftBody, Manifest, StoredDataset, StoredVersion, SurveyBody, SurveyFile, Terms,
};

const OPEN_ORDER: &str = "It is another export of this dataset, and the names do not say which is later.";
const NOT_LATEST: &str = "It is an export of this dataset that is older than its latest version.";

#[derive(Default)]
pub(super) struct Intake {
    /// Best connected first.
    pub datasets: Vec<StoredDataset>,
    pub arrivals: Vec<Arrival>,
    /// Versions that are not taken in unseen, each with the reason if its analysis cannot show that.
    held: Vec<(DatasetId, StoredVersion, Option<&'static str>)>,
}

impl Intake {
    /// For all that has not reached the master.
    pub fn drafts(self, master: &Manifest) -> impl Iterator<Item = DraftBody> {
        let left_out = self.datasets.into_iter().filter(|dataset| master.dataset(dataset.id).is_err());
        let held = self.held.into_iter().map(|(dataset, version, note)| match master.dataset(dataset) {
            Ok(position) => DraftBody {
                note: note.map(str::to_owned),
                ..DraftBody::following(master, position, version, Terms::default())
            },
            Err(_) => DraftBody::new(described(version)),
        });
        left_out.map(DraftBody::new).chain(held)
    }
}

impl App {
    pub(super) async fn intake(
        &self,
        engine: &Engine,
        base: &Snapshot,
        groups: &[&Entity],
        body: &SurveyBody,
    ) -> Result<Intake> {
        let (manifest, settings, mut intake) = (base.manifest(), &base.entity.settings.0, Intake::default());
        let waiting = self.store.draft_bodies(base.entity.id).await?;
        // What the entity has from elsewhere, or from a path that has gone, is known by its bytes alone.
        let mark = |version: &StoredVersion| {
            (version.path.clone().filter(|path| body.files.contains_key(path)), version.digest.clone())
        };
        let present = manifest.datasets.iter().chain(waiting.iter().map(|draft| &draft.dataset));
        let known: HashSet<_> = present.flat_map(StoredDataset::versions).map(mark).collect();
        let is_known = |file: &StoredVersion| {
            known.contains(&mark(file)) || known.contains(&(None, file.digest.clone()))
        };
        let paths = manifest.datasets.iter().zip(0..).flat_map(|(dataset, position): (_, usize)| {
            dataset.versions().filter_map(move |version| Some((version.path.as_ref()?, position)))
        });
        let owners: HashMap<&String, usize> = paths.collect();

        for group in groups {
            let ranks: HashMap<&String, usize> = group.datasets.iter().zip(0..).collect();
            let feeds = group
                .feeds
                .iter()
                .map(|feed| feed.files.iter().sorted_by_key(|path| ranks.get(path)).collect_vec());
            for paths in feeds.sorted_by_key(|paths| ranks.get(paths[0])).collect_vec() {
                engine.start("Sorting the files")?;
                let files = paths.iter().filter_map(|path| version_at(body, path));
                let mut fresh = files.filter(|file| !is_known(file)).collect_vec();
                if fresh.is_empty() {
                    continue;
                }
                let owner = paths.iter().find_map(|path| owners.get(path).copied());
                let owner = owner.or_else(|| predecessor(manifest, body, paths[0]));
                let last = owner.map(|position| &manifest.datasets[position].latest);
                let (doubtful, note) = put_in_order(&mut fresh, last);
                let (id, untaken) = match owner {
                    Some(position) => {
                        let (mut stored, entry) =
                            (manifest.datasets[position].clone(), &manifest.recipe.datasets[position]);
                        let taken = self.extend_safely(engine, &mut stored, entry, &fresh, settings).await?;
                        intake.arrivals.extend(fresh.drain(..taken).map(|version| arrival(&stored, version)));
                        (stored.id, fresh)
                    }
                    None => {
                        let mut stored = described(fresh.remove(0));
                        if !fresh.is_empty() {
                            let entry = self.likely_entry(engine, &stored.latest, settings).await?;
                            let taken =
                                self.extend_safely(engine, &mut stored, &entry, &fresh, settings).await?;
                            fresh.drain(..taken);
                        }
                        intake.datasets.push(stored.clone());
                        (stored.id, fresh)
                    }
                };
                intake.held.extend(untaken.into_iter().map(|version| (id, version, None)));
                intake.held.extend(doubtful.into_iter().map(|version| (id, version, Some(note))));
            }
        }
        Ok(intake)
    }

    /// Adds versions up to the first that would lose something, and gives their number.
    async fn extend_safely(
        &self,
        engine: &Engine,
        stored: &mut StoredDataset,
        entry: &DatasetRecipe,
        versions: &[StoredVersion],
        settings: &Settings,
    ) -> Result<usize> {
        for (taken, version) in versions.iter().enumerate() {
            let mut next = stored.clone();
            match self
                .extend_feed(engine, &mut next, entry, &arrival(stored, version.clone()), settings)
                .await
            {
                Ok(losses) if losses.is_empty() => *stored = next,
                Err(error) if matches!(error.code, Code::Cancelled | Code::Unavailable | Code::Internal) => {
                    return Err(error);
                }
                _ => return Ok(taken),
            }
        }
        Ok(versions.len())
    }

    /// How a file would be merged by itself.
    async fn likely_entry(
        &self,
        engine: &Engine,
        version: &StoredVersion,
        settings: &Settings,
    ) -> Result<DatasetRecipe> {
        let (dataset, settings) = (self.read_version(engine, version, settings).await?, settings.clone());
        compute(engine, move |engine| {
            let mut dataset = Dataset::clone(&dataset);
            engine.find_keys(&mut dataset, &settings, 1)?;
            Ok(DatasetRecipe::of(&dataset))
        })
        .await
    }
}

fn version_at(body: &SurveyBody, path: &str) -> Option<StoredVersion> {
    let SurveyFile::Stored { file, digest } = body.files.get(path)? else { return None };
    let name = path.rsplit('/').next()?.to_owned();
    Some(StoredVersion {
        path: Some(path.to_owned()),
        ..StoredVersion::new(*file, name, digest.clone(), Default::default())
    })
}

fn described(version: StoredVersion) -> StoredDataset {
    let description = version.path.clone().filter(|path| *path != version.file_name);
    StoredDataset::new(version, description.unwrap_or_default())
}

fn arrival(stored: &StoredDataset, version: StoredVersion) -> Arrival {
    Arrival { dataset: stored.id, version, terms: Terms::default() }
}

/// The one dataset whose export has left the survey, and had this path but for its date.
fn predecessor(manifest: &Manifest, body: &SurveyBody, path: &str) -> Option<usize> {
    let is_it =
        |old: &String| !body.files.contains_key(old) && converge_engine::versions::is_redated(old, path);
    manifest
        .datasets
        .iter()
        .positions(|dataset| dataset.latest.path.as_ref().is_some_and(is_it))
        .exactly_one()
        .ok()
}

/// Leaves the files that follow the `last` version in order of time, and gives the others with the reason.
/// With no last version, at least one is left.
fn put_in_order(
    files: &mut Vec<StoredVersion>,
    last: Option<&StoredVersion>,
) -> (Vec<StoredVersion>, &'static str) {
    let path = |version: &StoredVersion| version.path.clone().unwrap_or_else(|| version.file_name.clone());
    // A file that has changed under the last version's own name follows that.
    let names = last.into_iter().chain(&*files).map(path).unique().collect_vec();
    let Some(order) = oldest_first(&names) else {
        return (files.split_off(usize::from(last.is_none())), OPEN_ORDER);
    };
    let time = |version: &StoredVersion| order.iter().position(|&name| names[name] == path(version));
    files.sort_by_cached_key(time);
    (files.extract_if(.., |file| last.is_some_and(|last| time(file) < time(last))).collect(), NOT_LATEST)
}
