//! Takes in a side: reads it once, keeps its outline and the sketches of its likely keys, and gives the baseline.

use std::io::BufReader;
use std::sync::Arc;

use converge_engine::convert::{Conversion, Lookup};
use converge_engine::profile::Dataset;
use converge_engine::reconcile::{Baseline, BaselineKey, Outline, Sketch};
use converge_engine::{Engine, Settings};
use serde::{Deserialize, Serialize};

use super::Revision;
use crate::error::{Code, Result};
use crate::services::{App, Upload, compute};
use crate::store::{DatasetId, ReconciliationBody, StoredDataset, StoredSide, StoredVersion};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Source {
    /// With what a person says of it.
    File(Box<StoredVersion>, String),
    Dataset(DatasetId),
}

type Accepted = Option<(converge_engine::master::DatasetRecipe, Settings)>;

impl App {
    pub(super) async fn revise_sides(
        &self,
        engine: &Engine,
        body: &mut ReconciliationBody,
        revision: &Revision,
    ) -> Result<()> {
        for position in 0..2 {
            let old = body.sides[position].as_ref();
            let (dataset, accepted) = match revision {
                Revision::Side(side, Source::File(version, description)) if *side == position => {
                    let uploads = old
                        .filter(|old| old.accepted.is_none())
                        .into_iter()
                        .flat_map(|old| old.dataset.versions());
                    (
                        StoredDataset {
                            earlier: uploads.cloned().collect(),
                            ..StoredDataset::new((**version).clone(), description.clone())
                        },
                        None,
                    )
                }
                Revision::Side(side, Source::Dataset(id)) if *side == position => self.accepted(*id).await?,
                Revision::Refresh if let Some(newer) = self.newer(old).await? => newer,
                _ => continue,
            };
            body.sides[position] = Some(self.take_side(engine, dataset, accepted).await?);
        }
        let [Some(left), Some(right)] = &mut body.sides else { return Ok(()) };
        let outlines = [self.outline(left).await?, self.outline(right).await?];
        let chosen = if let Revision::Key(key) = revision {
            key.as_ref().map(|key| key.resolved(outlines.each_ref())).transpose()?
        } else {
            // A key that a new version lacks is chosen afresh.
            body.key.as_ref().and_then(|key| key.resolved(outlines.each_ref()).ok())
        };
        let key = chosen.clone().unwrap_or_else(|| BaselineKey::between(outlines.each_ref()));
        let sketches = match key.is_empty() {
            true => None,
            false => Some([
                self.sketch(engine, left, &key.left).await?,
                self.sketch(engine, right, &key.right).await?,
            ]),
        };
        let estimate = move |_: &Engine| {
            Ok(Baseline::new(outlines.each_ref(), key, sketches.as_ref().map(<[Sketch; 2]>::each_ref))?)
        };
        (body.key, body.baseline) = (chosen, Some(compute(engine, estimate).await?));
        Ok(())
    }

    async fn accepted(&self, id: DatasetId) -> Result<(StoredDataset, Accepted)> {
        let (snapshot, position) = self.locate(id).await?;
        let (manifest, settings) = (snapshot.manifest(), snapshot.entity.settings.0.clone());
        Ok((
            manifest.datasets[position].clone(),
            Some((manifest.recipe.datasets[position].clone(), settings)),
        ))
    }

    /// What an entity's dataset is now, if the side has an earlier state of it. One that was removed stays as it was.
    pub async fn newer(&self, side: Option<&StoredSide>) -> Result<Option<(StoredDataset, Accepted)>> {
        let Some(side) = side.filter(|side| side.accepted.is_some()) else { return Ok(None) };
        let (dataset, accepted) = match self.accepted(side.dataset.id).await {
            Err(error) if error.code == Code::NotFound => return Ok(None),
            found => found?,
        };
        let now = StoredSide { dataset, accepted, ..side.clone() };
        Ok((now.identity() != side.identity()).then_some((now.dataset, now.accepted)))
    }

    async fn take_side(
        &self,
        engine: &Engine,
        dataset: StoredDataset,
        accepted: Accepted,
    ) -> Result<StoredSide> {
        let table = self.accepted_table(engine, &dataset, &accepted).await?;
        let (rows, columns) =
            (table.rows() as u64, table.columns.iter().map(|it| (it.id.clone(), it.name.clone())).collect());
        let outline = compute(engine, move |_| Ok(Outline::of(&table, &Settings::default())?)).await?;
        let file = self.store.save_bytes(serde_json::to_vec(&outline)?).await?;
        let mut side = StoredSide { dataset, accepted, rows, columns, outline: file, sketches: Vec::new() };
        for key in outline.likely_keys() {
            self.sketch(engine, &mut side, &key).await?;
        }
        Ok(side)
    }

    async fn outline(&self, side: &StoredSide) -> Result<Outline> {
        Ok(serde_json::from_slice(&tokio::fs::read(self.store.fetch(side.outline).await?).await?)?)
    }

    /// The side is read only for a key that has no sketch yet.
    async fn sketch(&self, engine: &Engine, side: &mut StoredSide, key: &[String]) -> Result<Sketch> {
        const KEPT: usize = 6;
        if let Some((_, file)) = side.sketches.iter().find(|(own, _)| own == key) {
            let path = self.store.fetch(*file).await?;
            return compute(engine, move |engine| {
                Ok(Sketch::read(&mut BufReader::new(std::fs::File::open(path)?), engine.store())?)
            })
            .await;
        }
        let (table, own) = (self.accepted_table(engine, &side.dataset, &side.accepted).await?, key.to_vec());
        let make = move |_: &Engine| {
            let (sketch, mut bytes) = (Sketch::of(&table, &own, &Settings::default())?, Vec::new());
            sketch.write(&mut bytes)?;
            Ok((sketch, bytes))
        };
        let (sketch, bytes) = compute(engine, make).await?;
        side.sketches.truncate(KEPT - 1);
        side.sketches.push((key.to_vec(), self.store.save_bytes(bytes).await?));
        Ok(sketch)
    }

    /// An entity's dataset has the names, types and conversions that it was accepted with.
    pub(in crate::services) async fn accepted_table(
        &self,
        engine: &Engine,
        dataset: &StoredDataset,
        accepted: &Accepted,
    ) -> Result<Dataset> {
        let Some((entry, settings)) = accepted.clone() else {
            return Ok(Arc::unwrap_or_clone(self.read(engine, dataset, &Settings::default()).await?));
        };
        let mut table = Arc::unwrap_or_clone(self.read(engine, dataset, &settings).await?);
        let unkeyed = converge_engine::master::DatasetRecipe { key: Vec::new(), ..entry };
        compute(engine, move |engine| Ok(engine.conform(&mut table, &unkeyed, &settings).map(|()| table)?))
            .await
    }

    pub(super) async fn tables(&self, engine: &Engine, sides: &[StoredSide; 2]) -> Result<[Dataset; 2]> {
        let table = |side: usize| self.accepted_table(engine, &sides[side].dataset, &sides[side].accepted);
        Ok(futures::try_join!(table(0), table(1))?.into())
    }

    /// It is called within a job, whose files the collector leaves.
    pub async fn lookup_from(&self, dataset: DatasetId, from: String, to: String) -> Result<Conversion> {
        let (dataset, accepted) = self.accepted(dataset).await?;
        let table = self.accepted_table(&self.read_engine, &dataset, &accepted).await?;
        compute(&self.read_engine, move |_| Ok(Conversion::Lookup(Lookup::of(&table, &from, &to)?))).await
    }

    /// With no columns named, from the first to the second. The file is not kept.
    pub async fn lookup_in(&self, upload: Upload, named: [Option<String>; 2]) -> Result<Conversion> {
        compute(&self.read_engine, move |engine| {
            let table = crate::services::reading::read_as(
                engine,
                &upload.path,
                &upload.file_name,
                &Lookup::reading(named[0].as_deref()),
                &Settings::default(),
            )?;
            let column =
                |place: usize| named[place].as_ref().or(table.columns.get(place).map(|column| &column.id));
            let (from, to) = column(0)
                .zip(column(1))
                .ok_or_else(|| Code::BadRequest.because("A lookup table needs two columns"))?;
            Ok(Conversion::Lookup(Lookup::of(&table, from, to)?))
        })
        .await
    }
}
