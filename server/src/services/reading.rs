//! A dataset's rows: its versions as they were uploaded, laid over each other, and with its edits.

use std::path::Path;
use std::sync::Arc;

use converge_engine::edits::{Edits, Working};
use converge_engine::profile::Dataset;
use converge_engine::read::ReadOptions;
use converge_engine::{Engine, Settings};
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;

use super::{App, compute};
use crate::error::Result;
use crate::store::{StoredDataset, StoredVersion};

pub(super) const FILES_AT_ONCE: usize = 4;

/// A dataset before and after its edits.
pub struct Edited {
    pub source: Arc<Dataset>,
    pub edits: Arc<Edits>,
    pub working: Working,
    pub dataset: Arc<Dataset>,
    /// Equal only for equal rows and outcomes.
    pub identity: String,
}

impl StoredVersion {
    /// Equal only for versions that read as the same table.
    pub(super) fn identity(&self) -> String {
        format!("{} {:?} {:?}", self.file.id, self.reading, self.aliases)
    }
}

impl App {
    /// One file, read and typed, with the ids that its columns have in the feed.
    pub async fn read_version(
        &self,
        engine: &Engine,
        version: &StoredVersion,
        settings: &Settings,
    ) -> Result<Arc<Dataset>> {
        let key = (version.file.id, serde_json::to_string(&(&version.reading, settings))?);
        let read = async {
            let (path, version, settings) =
                (self.store.fetch(version.file).await?, version.clone(), settings.clone());
            compute(engine, move |engine| {
                read_as(engine, &path, &version.file_name, &version.reading, &settings)
            })
            .await
        };
        let mut dataset = self.memos.datasets.get(key, read).await?;
        if !version.aliases.is_empty() {
            Arc::make_mut(&mut dataset).alias(&version.aliases);
        }
        Ok(dataset)
    }

    /// What the feed had as of one version, before any edit.
    pub async fn read_source(
        &self,
        engine: &Engine,
        stored: &StoredDataset,
        number: u32,
        settings: &Settings,
    ) -> Result<Arc<Dataset>> {
        let (newest, layers) = (stored.version(number)?, stored.layers(number));
        if layers.len() == 1 {
            return self.read_version(engine, newest, settings).await;
        }
        let stack = async {
            let versions: Vec<_> = layers.iter().map(|&layer| stored.version(layer)).try_collect()?;
            let reads = versions
                .into_iter()
                .map(|version| self.read_version(engine, version, settings))
                .collect_vec();
            let batches: Vec<Arc<Dataset>> =
                futures::stream::iter(reads).buffered(FILES_AT_ONCE).try_collect().await?;
            let (key, settings) = (newest.adds_by.clone().unwrap_or_default(), settings.clone());
            compute(engine, move |engine| {
                let batches = batches.iter().map(Arc::as_ref).collect_vec();
                let (earlier, newest) = batches.split_at(batches.len() - 1);
                Ok(engine.stack(earlier, newest[0], &key, &settings)?)
            })
            .await
        };
        self.memos.stacks.get(source_identity(stored, number, settings), stack).await
    }

    pub async fn read_edits(&self, stored: &StoredDataset) -> Result<Arc<Edits>> {
        let Some(file) = stored.edits else { return Ok(Arc::default()) };
        let read = async {
            let path = self.store.fetch(file).await?;
            compute(&self.read_engine, move |_| Edits::load(&path).map_err(crate::error::Error::internal))
                .await
        };
        self.memos.edits.get(file.id, read).await
    }

    pub async fn read_edited(
        &self,
        engine: &Engine,
        stored: &StoredDataset,
        settings: &Settings,
    ) -> Result<Arc<Edited>> {
        let identity = format!(
            "{} {:?} {:?}",
            source_identity(stored, stored.number(), settings),
            stored.edits,
            stored.demands
        );
        let apply = async {
            let (source, edits) = (
                self.read_source(engine, stored, stored.number(), settings).await?,
                self.read_edits(stored).await?,
            );
            let (demands, settings, identity) = (stored.demands.clone(), settings.clone(), identity.clone());
            compute(engine, move |engine| {
                let working = engine.apply_edits(&edits, &source, &demands)?;
                Ok(Edited {
                    dataset: Arc::new(working.dataset(&source, &settings)?),
                    source,
                    edits,
                    working,
                    identity,
                })
            })
            .await
        };
        self.memos.edited.get(identity.clone(), apply).await
    }

    /// The working data, which is what is merged.
    pub async fn read(
        &self,
        engine: &Engine,
        stored: &StoredDataset,
        settings: &Settings,
    ) -> Result<Arc<Dataset>> {
        match stored.edits {
            Some(_) => Ok(Arc::clone(&self.read_edited(engine, stored, settings).await?.dataset)),
            None => self.read_source(engine, stored, stored.number(), settings).await,
        }
    }
}

/// Reads a file under the name that it was uploaded with, so that no message shows where it is kept.
pub(super) fn read_as(
    engine: &Engine,
    path: &Path,
    name: &str,
    reading: &ReadOptions,
    settings: &Settings,
) -> Result<Dataset> {
    let mut file = engine.read(path, reading).map_err(|mut error| {
        if let converge_engine::Error::Read(error) = &mut error {
            error.file = name.into();
        }
        error
    })?;
    file.path = name.into();
    Ok(Dataset::new(file, settings)?)
}

pub(super) fn source_identity(stored: &StoredDataset, number: u32, settings: &Settings) -> String {
    let layers = stored.layers(number).into_iter().filter_map(|layer| stored.version(layer).ok());
    let described = format!(
        "{:?} {settings:?}",
        layers.map(|version| (version.identity(), &version.adds_by)).collect_vec()
    );
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(described.as_bytes()))
}
