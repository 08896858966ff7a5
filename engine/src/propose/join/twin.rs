//! Joins a file that has the header of an earlier one: as that one does, or on its key, or not at all.

use itertools::Itertools;

use super::{Candidate, Chosen, Search};
use crate::Result;
use crate::master::Member;
use crate::propose::JoinedSample;
use crate::values::agree;

impl Search<'_> {
    pub(super) fn as_twin(&self, twin: usize) -> Result<Option<Chosen>> {
        let member = &self.draft.members[twin];
        let same_header = format!("It has the header of {}", member.dataset.name);
        let Some(mut candidate) = self.candidate_of(twin) else { return Ok(None) };
        let confirm = |candidate: &Candidate| {
            let chosen = self.confirm(candidate)?;
            let shape = if member.recipe.join.is_none() { member.recipe.shape } else { chosen.shape };
            Result::<_>::Ok(Chosen {
                shape,
                reason: format!("{same_header}, and joins on the same key."),
                ..chosen
            })
        };
        let chosen = confirm(&candidate)?;
        if member.recipe.join.is_some() {
            return Ok(Some(chosen));
        }
        if !has_key(member) {
            // Equal rows in two keyless batches may be different things. Most of a file being equal is no accident.
            let reason = format!("{same_header}, which has no key, and most of its rows too.");
            return Ok((chosen.matches.rows * 2 >= self.dataset.rows() as u64)
                .then_some(Chosen { reason, ..chosen }));
        }
        if chosen.matches.keys == 0 {
            return Ok(Some(chosen));
        }
        let labels = self.labels(member, &chosen)?;
        if labels.is_empty() {
            return Ok(self.weigh(&chosen)?.map(|_| chosen));
        }
        candidate.columns.extend(labels.iter().map(|label| label.0));
        candidate.attributes.extend(labels.iter().map(|label| label.1));
        confirm(&candidate).map(Some)
    }

    fn candidate_of(&self, twin: usize) -> Option<Candidate> {
        let member = &self.draft.members[twin];
        let own =
            |earlier: usize| self.namesakes.twin_columns.iter().position(|&position| position == earlier);
        let filled = |earlier: usize| self.draft.find(member.recipe.columns[earlier].mapping.filled()?);
        let Some(join) = &member.recipe.join else {
            return self.named_like(&match (has_key(member), twin) {
                (true, 0) => self.draft.key.clone(),
                (true, _) => {
                    member.dataset.key().iter().map(|&column| filled(column)).collect::<Option<_>>()?
                }
                (false, _) => (0..member.dataset.columns.len()).filter_map(filled).collect_vec(),
            });
        };
        Some(Candidate {
            columns: join.columns.iter().map(|id| own(member.dataset.find(id)?)).collect::<Option<_>>()?,
            attributes: join.attributes.iter().map(|id| self.draft.find(id)).collect::<Option<_>>()?,
        })
    }

    /// The columns, with their attributes, that are constant in each file and differ between them,
    /// as in one file per currency or per day. They belong to the key, unless the rest mostly agrees.
    fn labels(&self, member: &Member, chosen: &Chosen) -> Result<Vec<(usize, usize)>> {
        let pairs = (0..self.dataset.columns.len()).filter(|column| !chosen.columns.contains(column));
        let pairs = pairs.filter_map(|column| Some((column, *self.namesakes.of(column).first()?)));
        let (labels, others): (Vec<_>, Vec<_>) = pairs.partition(|&(column, _)| {
            let both =
                [&self.dataset.columns[column], &member.dataset.columns[self.namesakes.twin_columns[column]]];
            let [ours, theirs] = both.map(|column| &column.statistics).map(|seen| {
                seen.min.as_ref().filter(|_| seen.distinct == 1 && seen.empty == 0 && seen.filled > 1)
            });
            ours.zip(theirs).is_some_and(|(ours, theirs)| !agree(ours, theirs))
        });
        if labels.is_empty() {
            return Ok(labels);
        }
        let sample = JoinedSample::new(self.draft, self.dataset, &chosen.matches.record_of, self.settings)?;
        let seen = others.iter().map(|&(column, attribute)| sample.compare(column, attribute));
        let (agreeing, compared) = seen
            .fold((0, 0), |(agreeing, compared), seen| (agreeing + seen.agreeing, compared + seen.compared));
        Ok(if agreeing * 2 >= compared { Vec::new() } else { labels })
    }
}

fn has_key(member: &Member) -> bool {
    member.dataset.keys.first().is_some_and(|key| key.is_meaningful())
}
