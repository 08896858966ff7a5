//! What a merge did and why, as plain data for the command line, the API and the pages to render.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Account;
use crate::convert::Chain;
use crate::edits::{Counts, Outcome};
use crate::master::{AttributeId, MappingKind, Master, Member, Recipe, Shape, Survivorship};
use crate::profile::{ColumnProfile, ColumnType, Profile};
use crate::propose::{Evidence, Lead};
use crate::reconcile::Rules;
use crate::values::KeyForm;
use crate::wording::{count, number, percent};
use crate::{Engine, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MergeReport {
    pub records: u64,
    /// Cells that lost to a different value.
    pub conflicts: u64,
    /// What a record is, such as "One record per `TradeId`".
    pub grain: String,
    /// The attributes that tell records apart. Empty if the first dataset has no key.
    pub key: Vec<AttributeId>,
    /// A column of the first dataset by which its rows could be grouped into fewer records.
    pub coarser_key: Option<String>,
    /// Dataset names, the one whose values win first.
    pub priority: Vec<String>,
    pub attributes: Vec<AttributeReport>,
    pub datasets: Vec<Arc<DatasetReport>>,
    /// What became of each of the recipe's edits of the master's records.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub record_edits: Vec<Outcome>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AttributeReport {
    pub id: AttributeId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// The attribute that fixes its value, if it is derived.
    pub determined_by: Option<String>,
    pub survivorship: Survivorship,
    /// Records that have a value.
    pub filled: u64,
    pub conflicts: u64,
    pub sources: Vec<SourceReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceReport {
    pub dataset: String,
    pub column: String,
    pub column_id: String,
    /// Records that took their value from it.
    pub kept: u64,
    pub conflicts: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DatasetReport {
    pub name: String,
    #[serde(flatten)]
    pub profile: Profile<ColumnReport>,
    /// There is none if no row found a record.
    pub join: Option<JoinReport>,
    /// The joins that the search found, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub join_candidates: Vec<JoinCandidate>,
    pub new_records: u64,
    /// Rows that are kept as details.
    pub details: u64,
    /// The dataset of which it is a later export, and over which its values win.
    pub supersedes: Option<String>,
    #[serde(default, skip_serializing_if = "Counts::is_zero")]
    pub edits: Counts,
    /// Why its proposal should not be accepted unseen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JoinCandidate {
    pub columns: Vec<String>,
    pub column_ids: Vec<String>,
    pub attributes: Vec<String>,
    pub matched_keys: u64,
    /// Why it is sound, or that it may be an accident.
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JoinReport {
    pub columns: Vec<String>,
    #[serde(default)]
    pub column_ids: Vec<String>,
    pub attributes: Vec<String>,
    /// Rows of this file that found a record.
    pub matched_rows: u64,
    pub matched_keys: u64,
    pub shape: Shape,
    pub form: KeyForm,
    /// In place of equal keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnReport {
    #[serde(flatten)]
    pub profile: ColumnProfile,
    pub mapping: MappingReport,
    /// Attribute names, best first.
    pub potential_matches: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MappingReport {
    pub kind: MappingKind,
    /// What it fills, or for DETERMINED what fixes it.
    pub attributes: Vec<String>,
    /// The attribute that it starts.
    pub into: Option<String>,
    /// Whether only the details hold it.
    pub detail: bool,
    #[serde(default, skip_serializing_if = "Chain::is_empty")]
    pub conversions: Chain,
    pub evidence: Evidence,
    /// Why a person should look at the column. There is none if the suggestion is safe, or was their choice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

impl MergeReport {
    /// Of all datasets, and of the master's own records.
    pub fn edits(&self) -> Counts {
        self.datasets.iter().map(|dataset| dataset.edits).chain([Counts::of(&self.record_edits)]).sum()
    }

    /// The first datasets have `earlier` reports, which hold unless their rows have `moved` among the records.
    pub(super) fn new(
        engine: &Engine,
        master: &Master,
        (earlier, moved): (&[Arc<DatasetReport>], bool),
        accounts: &[Account],
        recipe: &Recipe,
    ) -> Result<Self> {
        let draft = &master.draft;
        let mut datasets = earlier.to_vec();
        for (report, member) in datasets.iter_mut().zip(&draft.members).filter(|_| moved) {
            Arc::make_mut(report).details = member.links.details().len() as u64;
        }
        for (member, account) in draft.members[earlier.len()..].iter().zip(accounts) {
            datasets.push(Arc::new(DatasetReport::new(master, member, account)?));
        }
        let attributes = master.attributes.iter().map(|finished| {
            let (attribute, base) = (&draft.attributes[finished.position], finished.survivors.values.base);
            let sources =
                attribute.sources.iter().zip(&finished.survivors.outcomes).map(|(source, outcome)| {
                    SourceReport {
                        dataset: datasets[source.member].name.clone(),
                        column: datasets[source.member].profile.columns[source.column].profile.name.clone(),
                        column_id: draft.members[source.member].dataset.columns[source.column].id.clone(),
                        kept: outcome.won,
                        conflicts: outcome.lost.len() as u64,
                    }
                });
            AttributeReport {
                id: finished.recipe.id.clone(),
                name: finished.recipe.name.clone(),
                kind: if attribute.kind == ColumnType::Enumeration {
                    attribute.kind
                } else {
                    ColumnType::of(base)
                },
                determined_by: attribute.determined_by.as_ref().map(|id| master.name(id)),
                survivorship: finished.recipe.survivorship.clone(),
                filled: finished.survivors.outcomes.iter().map(|outcome| outcome.won).sum::<u64>()
                    + finished.survivors.chosen,
                conflicts: finished.conflicts(),
                sources: sources.collect(),
            }
        });
        let attributes = attributes.collect_vec();
        let first = draft.members.first();
        let coarser = first
            .filter(|first| first.links.shape == Shape::OneToOne)
            .map(|first| engine.coarser_key(&first.dataset, &recipe.settings));
        let key = draft.key.iter().map(|&position| master.name(&draft.attributes[position].id)).join("` + `");
        Ok(Self {
            records: draft.records as u64,
            conflicts: attributes.iter().map(|attribute| attribute.conflicts).sum(),
            grain: match first {
                Some(first) if key.is_empty() => format!("One record per row of {}", first.recipe.name),
                Some(_) => format!("One record per `{key}`"),
                None => "There is no dataset yet".to_owned(),
            },
            key: draft.key.iter().map(|&position| draft.attributes[position].id.clone()).collect(),
            coarser_key: first
                .zip(coarser.transpose()?.flatten())
                .map(|(first, position)| first.dataset.columns[position].id.clone()),
            priority: recipe.priority.clone(),
            attributes,
            datasets,
            record_edits: master.edited.clone(),
        })
    }
}

impl DatasetReport {
    fn new(master: &Master, member: &Member, account: &Account) -> Result<Self> {
        let Member { dataset, recipe, links, .. } = member;
        let names = |ids: &[AttributeId]| ids.iter().map(|id| master.name(id)).collect_vec();
        // A column with no header is called after the attribute that it fills.
        let mut dataset = dataset.clone();
        let mut namer = crate::names::Namer::default();
        dataset
            .columns
            .iter()
            .filter(|column| column.named)
            .for_each(|column| drop(namer.claim(&column.name)));
        for (column, entry) in
            dataset.columns.iter_mut().zip(&recipe.columns).filter(|(column, _)| !column.named)
        {
            let attribute = entry.mapping.filled().or(entry.mapping.attributes.first());
            column.name = namer.claim(&attribute.map_or_else(|| column.name.clone(), |id| master.name(id)));
        }
        let column = |position: usize| -> Result<ColumnReport> {
            let mapping = &recipe.columns[position].mapping;
            let into = mapping.into.as_ref().filter(|_| !mapping.is_detail()).map(|id| master.name(id));
            let potential =
                account.potential[position].iter().map(|&attribute| &master.draft.attributes[attribute].id);
            let mut evidence = account.findings[position].evidence.clone();
            if !mapping.conversions.is_empty() {
                evidence.reason = format!("It is read {}. {}", mapping.conversions.words(), evidence.reason);
            }
            Ok(ColumnReport {
                profile: ColumnProfile::of(&dataset.columns[position])?,
                potential_matches: mapping
                    .attributes
                    .iter()
                    .chain(potential)
                    .unique()
                    .map(|id| master.name(id))
                    .collect(),
                mapping: MappingReport {
                    kind: mapping.kind,
                    attributes: if mapping.kind == MappingKind::New {
                        Vec::from_iter(into.clone())
                    } else {
                        names(&mapping.attributes)
                    },
                    into,
                    detail: mapping.is_detail(),
                    conversions: mapping.conversions.clone(),
                    evidence,
                    doubt: account.findings[position].doubt.clone(),
                },
            })
        };
        let mut profile = Profile::of(&dataset, (0..dataset.columns.len()).map(column).try_collect()?)?;
        profile.warnings.extend(account.warnings.iter().cloned());
        let matched_rows = member.matched_rows;
        let join = recipe.join.as_ref().zip(account.join.as_ref()).filter(|_| matched_rows > 0).map(
            |(join, (keys, reason))| JoinReport {
                columns: dataset.names(&join.columns.iter().filter_map(|id| dataset.find(id)).collect_vec()),
                column_ids: join.columns.clone(),
                attributes: names(&join.attributes),
                matched_rows,
                matched_keys: *keys,
                shape: links.shape,
                form: links.form,
                rules: join.rules.clone(),
                reason: format!(
                    "{} of {} ({}) found a record, matched {}. {reason}",
                    number(matched_rows),
                    count(profile.rows, "row"),
                    percent(matched_rows, profile.rows),
                    if join.rules.is_some() { "by rules" } else { links.form.description() },
                ),
            },
        );
        let candidate = |lead: &Lead| JoinCandidate {
            columns: dataset.names(&lead.columns),
            column_ids: dataset.ids(&lead.columns),
            attributes: lead
                .attributes
                .iter()
                .map(|&at| master.name(&master.draft.attributes[at].id))
                .collect(),
            matched_keys: lead.keys,
            reason: lead.reason.clone(),
        };
        Ok(Self {
            name: recipe.name.clone(),
            profile,
            join,
            join_candidates: account.leads.iter().map(candidate).collect(),
            new_records: member.new_records,
            details: links.details().len() as u64,
            edits: Counts::default(),
            doubt: account.doubt.clone(),
            supersedes: account.supersedes.map(|earlier| master.draft.members[earlier].recipe.name.clone()),
        })
    }
}
