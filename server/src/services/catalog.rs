//! Entities as of one version, and the rules for their names.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use converge_engine::Settings;

use super::App;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::store::{
    DatasetId, EntityDocument, EntityId, Manifest, MasterCounts, MasterDocument, MasterHeading, MasterId,
};

/// An entity with one of its masters, which cannot change under a reader.
#[derive(Clone)]
pub struct Snapshot {
    pub entity: Arc<EntityDocument>,
    /// There is none until the first is published.
    pub master: Option<Arc<MasterDocument>>,
}

impl Snapshot {
    pub fn manifest(&self) -> &Manifest {
        static EMPTY: LazyLock<Manifest> = LazyLock::new(Manifest::default);
        self.master.as_ref().map_or(&EMPTY, |master| &master.manifest.0)
    }

    pub fn version(&self) -> u32 {
        self.master.as_ref().map_or(0, |master| master.version)
    }
}

impl App {
    /// The id of the entity's master at a version. Version 0 is the empty one that every entity starts with.
    pub fn master_at(&self, entity: &EntityDocument, version: u32) -> Result<Option<MasterId>> {
        if version > entity.version {
            return Err(Error::not_found("version", version));
        }
        let is_kept = |since: mongodb::bson::DateTime| {
            since.to_system_time().elapsed().unwrap_or_default() <= self.policy.keep_masters
        };
        match entity.earlier.iter().find(|earlier| earlier.version == version && is_kept(earlier.since)) {
            _ if version == 0 => Ok(None),
            _ if version == entity.version => Ok(entity.master),
            Some(earlier) => Ok(Some(earlier.master)),
            None => Err(expired(version)),
        }
    }

    /// Those of the masters that are still stored, with at most one query.
    pub async fn masters(&self, ids: &[MasterId]) -> Result<HashMap<MasterId, Arc<MasterDocument>>> {
        let mut found: HashMap<_, _> =
            ids.iter().filter_map(|id| Some((*id, self.memos.masters.peek(id)?))).collect();
        let missing: Vec<MasterId> = ids.iter().copied().filter(|id| !found.contains_key(id)).collect();
        if !missing.is_empty() {
            found.extend(
                self.store
                    .masters(&missing)
                    .await?
                    .into_iter()
                    .map(|master| (master.id, self.memos.masters.put(master.id, master))),
            );
        }
        Ok(found)
    }

    /// With no version, the current one.
    pub async fn snapshot(
        &self,
        entity: impl Into<Arc<EntityDocument>>,
        version: Option<u32>,
    ) -> Result<Snapshot> {
        let entity = entity.into();
        let version = version.unwrap_or(entity.version);
        let master = match self.master_at(&entity, version)? {
            Some(id) => Some(self.masters(&[id]).await?.remove(&id).ok_or_else(|| expired(version))?),
            None => None,
        };
        Ok(Snapshot { entity, master })
    }

    pub async fn current(&self, entity: EntityId) -> Result<Snapshot> {
        self.snapshot(self.store.entity(entity).await?, None).await
    }

    /// The current master that has the dataset, and its position there.
    pub async fn locate(&self, dataset: DatasetId) -> Result<(Snapshot, usize)> {
        let snapshot = self.snapshot(self.store.entity_with(dataset).await?, None).await?;
        let position = snapshot.manifest().dataset(dataset)?;
        Ok((snapshot, position))
    }

    /// What was done in each of some versions, when, and with what result.
    pub async fn history(
        &self,
        entity: &Arc<EntityDocument>,
        versions: &[u32],
    ) -> Result<Vec<(MasterHeading, MasterCounts)>> {
        let ids =
            versions.iter().filter_map(|&version| self.master_at(entity, version).ok()?).collect::<Vec<_>>();
        let mut history = Vec::new();
        for heading in self.store.master_headings(&ids).await? {
            let counts = match heading.counts {
                Some(counts) => counts,
                None => self.snapshot(Arc::clone(entity), Some(heading.version)).await?.manifest().counts(),
            };
            history.push((heading, counts));
        }
        history.sort_by_key(|(heading, _)| std::cmp::Reverse(heading.version));
        Ok(history)
    }

    pub async fn entity_or_new(&self, name: &str) -> Result<EntityDocument> {
        match self.store.create_entity(&checked_name(name)?).await {
            Err(error) if error.code == Code::NameTaken => self.store.entity_named(name).await?.ok_or(error),
            created => created,
        }
    }

    /// They apply to later proposals, and change no master.
    pub async fn change_settings(
        &self,
        id: EntityId,
        change: impl Fn(&Settings) -> Result<Settings>,
    ) -> Result<EntityDocument> {
        loop {
            let entity = self.store.entity(id).await?;
            let settings = change(&entity.settings.0)?;
            settings.validate()?;
            if let Some(entity) = self.store.set_settings(&entity, settings).await? {
                return Ok(entity);
            }
        }
    }
}

pub fn expired(version: u32) -> Error {
    Code::VersionExpired.because(format!(
        "Version {version} of the master is no longer kept. Start again from the current one"
    ))
}

/// A name as it is stored: trimmed, on one line, and not empty.
pub fn checked_name(name: &str) -> Result<String> {
    match name.trim() {
        name if name.chars().count() > limits::NAME_CHARS => {
            Err(Error::limit("The name", format!("{} characters", limits::NAME_CHARS)))
        }
        name if name.is_empty() || name.contains(char::is_control) => {
            Err(Code::BadRequest.because("A name needs some text, on one line"))
        }
        name => Ok(name.to_owned()),
    }
}

pub fn checked_description(description: String) -> Result<String> {
    if description.chars().count() > limits::DESCRIPTION_CHARS {
        return Err(Error::limit("The description", format!("{} characters", limits::DESCRIPTION_CHARS)));
    }
    Ok(description)
}
