//! Makes entities of what a survey found. Adopting again takes in only what is new.

mod intake;

use std::collections::HashMap;

use converge_engine::Engine;
use converge_engine::survey::{ColumnPlace, Entity, Relationship, Survey};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{App, Change, Findings, Snapshot, checked_name};
use crate::error::{Code, Error, Result};
use crate::jobs::Work;
use crate::limits;
use crate::store::{End, EntityId, JobDocument, SurveyBody, SurveyDocument, SurveyId};

/// One of a survey's entities to adopt.
#[derive(Clone, Debug, Serialize, Deserialize, async_graphql::InputObject)]
#[graphql(name = "AdoptionInput")]
pub struct Pick {
    /// Its name in the findings.
    pub entity: String,
    /// The entity to merge it into, which is created if it is missing. By default it goes where its files
    /// went before, or else into a new entity.
    pub into: Option<String>,
}

impl App {
    pub async fn queue_adoption(&self, id: SurveyId, picks: Vec<Pick>) -> Result<JobDocument> {
        let survey = self.store.get::<SurveyBody>(id).await?;
        picked(&self.current_findings(&survey).await?.survey, &picks)?;
        self.queue_for(
            &survey,
            format!("Adopt the survey of {}", survey.name),
            Work::Adopt { survey: id, picks },
            Vec::new(),
        )
        .await
    }

    async fn current_findings(&self, survey: &SurveyDocument) -> Result<Findings> {
        let findings = self.findings(survey).await?.filter(|_| !survey.body.0.is_stale());
        findings.ok_or_else(|| {
            Code::BadRequest.because("The survey has not run since its files last changed. Run it first")
        })
    }

    pub async fn adopt(
        &self,
        engine: &Engine,
        job: &JobDocument,
        id: SurveyId,
        picks: &[Pick],
    ) -> Result<()> {
        let survey = self.store.get::<SurveyBody>(id).await?;
        let (findings, body) = (self.current_findings(&survey).await?.survey, &survey.body.0);
        let mut homes = self.homes(&findings, body).await?;
        let mut guests: Vec<(EntityId, Vec<&Entity>)> = Vec::new();
        for (group, into) in picked(&findings, picks)? {
            let home = match (into, homes.get(&group.name)) {
                (Some(name), _) => self.entity_or_new(&name).await?.id,
                (None, Some(&home)) => home,
                (None, None) => self.unused_entity(&group.name).await?,
            };
            homes.insert(group.name.clone(), home);
            let note = |body: &mut SurveyBody| {
                body.adopted.retain(|(name, entity)| (name, *entity) != (&group.name, home));
                body.adopted.push((group.name.clone(), home));
                Ok(())
            };
            if !body.adopted.contains(&(group.name.clone(), home)) {
                self.store.change(id, note).await?;
            }
            match guests.iter_mut().find(|(entity, _)| *entity == home) {
                Some((_, groups)) => groups.push(group),
                None => guests.push((home, vec![group])),
            }
        }
        for (entity, groups) in guests {
            self.take_in(engine, &JobDocument { entity, ..job.clone() }, &groups, body).await?;
        }
        engine.start("Relating the entities")?;
        for found in &findings.relationships {
            self.adopt_relationship(found, &homes).await?;
        }
        Ok(())
    }

    /// Merges what is in no doubt into the job's entity, and leaves the rest there as drafts.
    async fn take_in(
        &self,
        engine: &Engine,
        job: &JobDocument,
        groups: &[&Entity],
        body: &SurveyBody,
    ) -> Result<()> {
        let mut intake = self.intake(engine, &self.current(job.entity).await?, groups, body).await?;
        let change = |intake: &intake::Intake| Change::Adopt {
            datasets: intake.datasets.clone(),
            arrivals: intake.arrivals.clone(),
        };
        match self.publish(engine, job, &change(&intake)).await {
            // The versions have become drafts, and need not hold up the new datasets.
            Err(error) if error.code == Code::NeedsReview && !intake.arrivals.is_empty() => {
                intake.arrivals.clear();
                self.publish(engine, job, &change(&intake)).await?;
            }
            published => drop(published?),
        }
        // Each is analysed when someone first looks at it.
        for draft in intake.drafts(self.current(job.entity).await?.manifest()) {
            self.store.create_draft(job.entity, draft, crate::store::JobId::fresh()).await?;
        }
        Ok(())
    }

    /// For each of the survey's entities that was adopted before, the one that has most of its files.
    async fn homes(&self, findings: &Survey, body: &SurveyBody) -> Result<HashMap<String, EntityId>> {
        let (mut by_path, mut by_name) = (HashMap::new(), HashMap::new());
        for entity in self.store.entities_by_id(&body.adopted.iter().map(|pair| pair.1).collect_vec()).await?
        {
            let (id, snapshot) = (entity.id, self.snapshot(entity, None).await?);
            let versions = snapshot.manifest().datasets.iter().flat_map(|dataset| dataset.versions());
            by_path.extend(versions.filter_map(|version| Some((version.path.clone()?, id))));
            by_name.extend(body.adopted.iter().filter(|pair| pair.1 == id).cloned());
        }
        let mut homes: HashMap<String, EntityId> = HashMap::new();
        for group in &findings.entities {
            let counts = group.datasets.iter().filter_map(|path| by_path.get(path)).counts();
            let most = counts.into_iter().max_by_key(|&(entity, files)| (files, entity));
            homes.extend(most.map(|(entity, _)| (group.name.clone(), *entity)));
        }
        // Next month's files can all have other names than last month's.
        for group in &findings.entities {
            let named = by_name.get(&group.name).filter(|entity| !homes.values().contains(entity));
            if let Some(&entity) = named {
                homes.entry(group.name.clone()).or_insert(entity);
            }
        }
        Ok(homes)
    }

    /// A new entity with this name or, since one that has it may be someone's own, with a number after it.
    async fn unused_entity(&self, name: &str) -> Result<EntityId> {
        const ROOM_FOR_NUMBER: usize = 10;
        let name: String = name
            .chars()
            .filter(|symbol| !symbol.is_control())
            .take(limits::NAME_CHARS - ROOM_FOR_NUMBER)
            .collect();
        let name = checked_name(&name).unwrap_or_else(|_| "Entity".to_owned());
        let mut nth = 1;
        loop {
            match self
                .store
                .create_entity(&if nth == 1 { name.clone() } else { format!("{name} {nth}") })
                .await
            {
                Err(error) if error.code == Code::NameTaken => nth += 1,
                created => return created.map(|entity| entity.id),
            }
        }
    }

    /// It is left out while an end is not adopted, or is in no master's attributes.
    async fn adopt_relationship(
        &self,
        found: &Relationship,
        homes: &HashMap<String, EntityId>,
    ) -> Result<()> {
        let mut ends = Vec::new();
        let named = [(&found.from, &found.attribute), (&found.to, &found.to_attribute)];
        for ((entity, attribute), place) in named.into_iter().zip(&found.columns) {
            let Some(&entity) = homes.get(entity) else { return Ok(()) };
            ends.extend(end(&self.current(entity).await?, place, attribute));
        }
        match <[End; 2]>::try_from(ends) {
            Ok(ends) if ends[0] != ends[1] => self.store.add_relationship(ends).await.map(drop),
            _ => Ok(()),
        }
    }
}

/// The attribute that a column fills or, while its file is not merged, the one with that name.
fn end(snapshot: &Snapshot, place: &ColumnPlace, name: &str) -> Option<End> {
    let manifest = snapshot.manifest();
    let member = manifest.datasets.iter().position(|it| it.latest.path.as_ref() == Some(&place.file));
    let attribute = match member {
        Some(member) => {
            manifest.recipe.datasets[member].columns.get(place.position)?.mapping.filled()?.clone()
        }
        None => manifest.attribute_id(name).ok()?,
    };
    Some(End { entity: snapshot.entity.id, attribute })
}

/// Each entity to adopt, with the name that was asked for.
fn picked<'a>(findings: &'a Survey, picks: &[Pick]) -> Result<Vec<(&'a Entity, Option<String>)>> {
    if picks.is_empty() {
        return Ok(findings.entities.iter().map(|entity| (entity, None)).collect());
    }
    let one = |pick: &Pick| {
        let entity = findings.entities.iter().find(|entity| entity.name == pick.entity);
        let entity = entity.ok_or_else(|| Error::not_found("entity in the survey", &pick.entity))?;
        Ok((entity, pick.into.as_deref().map(checked_name).transpose()?))
    };
    picks.iter().unique_by(|pick| &pick.entity).map(one).collect()
}
