//! Merges datasets from end to end: follows the recipe where there is one, and proposes the rest.

mod choices;
mod choose;
mod feeds;
mod follow;
mod grain;
mod groundwork;
mod report;
mod review;
mod sentences;
mod sheets;
mod sources;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

pub use choices::{Choices, ColumnChoice, JoinChoice, Problem, ProblemKind};
pub use groundwork::Groundwork;
pub use report::{
    AttributeReport, ColumnReport, DatasetReport, JoinCandidate, JoinReport, MappingReport, MergeReport,
    SourceReport,
};
pub use review::Review;
pub use sources::Input;

use crate::export::{Field, Sheet};
use crate::master::{DatasetRecipe, Draft, Joined, Master, Recipe, file_name_part};
use crate::names::{self, Namer};
use crate::profile::Dataset;
use crate::propose::{Finding, Lead, settle_formats};
use crate::{Engine, Result, Settings};

/// How one dataset is to be merged.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is only one for each dataset")]
pub enum Plan {
    /// As an entry of a recipe says. Data that does not bear it out is an error.
    Follow(Box<DatasetRecipe>),
    /// As proposed, but for a person's choices. Data that does not bear those out is a `Problem`.
    Choose(Choices),
}

type Step = (Dataset, Plan);

/// What a report lists besides what was decided. Each costs passes over the rows.
#[derive(Clone, Copy, Default)]
pub struct Alternatives {
    /// The most keys for a dataset whose key is proposed.
    pub keys: usize,
    /// Whether joins are searched for even where a person has chosen one, or none.
    pub joins: bool,
    /// Whether a dataset whose proposal is in doubt is left out.
    pub sets_aside: bool,
}

/// A doubt can pass once other datasets have filled the master, so those in doubt are tried so often.
const MOST_TRIES: usize = 3;

/// A master, with everything that explains it.
pub struct Merge {
    pub report: MergeReport,
    /// Gives this master again, from these files.
    pub recipe: Recipe,
    pub problems: Vec<Problem>,
    /// The positions of the steps that were merged, in that order.
    pub order: Vec<usize>,
    /// How many of the first datasets have the links, details and lookups that they had in the groundwork.
    pub unchanged: usize,
    master: Master,
    /// The lookup tables of each dataset.
    lookups: Vec<Arc<[Sheet]>>,
    /// The list of all edits, where the datasets' own are known.
    edits: Option<Sheet>,
}

/// Why a dataset was merged as it was.
#[derive(Default)]
struct Account {
    findings: Vec<Finding>,
    potential: Vec<Vec<usize>>,
    /// Distinct keys that matched, and why the join is sound.
    join: Option<(u64, String)>,
    leads: Vec<Lead>,
    /// The member of which it is a later export.
    supersedes: Option<usize>,
    warnings: Vec<String>,
    problems: Vec<Problem>,
    doubt: Option<String>,
}

impl Engine {
    /// Merges datasets in order, after those of the groundwork. Of `recipe`, only the settings, priority,
    /// attributes and edits count.
    pub fn build(
        &self,
        ground: &Groundwork,
        steps: Vec<Step>,
        mut recipe: Recipe,
        alternatives: Alternatives,
    ) -> Result<Merge> {
        let settings = &recipe.settings.clone();
        self.run(|| {
            let mut draft = ground.settled.draft.clone().listing(&recipe.attributes);
            let (steps, mut problems) = self.ready(&draft, steps, alternatives.keys, settings)?;
            let (mut accounts, mut lookups, mut order) = (Vec::new(), ground.lookups.clone(), Vec::new());
            // The order of a batch that nobody has looked at says nothing about which export is the later.
            let followed = steps.iter().take_while(|step| matches!(step.1, Plan::Follow(_))).count();
            let older = if alternatives.sets_aside { draft.members.len() + followed } else { usize::MAX };
            let mut waiting = steps.into_iter().enumerate().collect_vec();
            for _ in 0..MOST_TRIES {
                let before = order.len();
                for (position, (offered, plan)) in std::mem::take(&mut waiting) {
                    let mut dataset = offered.clone();
                    let (entry, joined, mut account) =
                        self.decide(&draft, &mut dataset, &plan, alternatives.joins, settings)?;
                    if alternatives.sets_aside && account.doubt.is_some() && !draft.members.is_empty() {
                        waiting.push((position, (offered, plan)));
                        continue;
                    }
                    draft.add(dataset, entry, joined)?;
                    lookups.push(lookups_of_last(&draft, &account.findings)?.into());
                    account.supersedes.take_if(|twin| *twin >= older);
                    let outdated = account.supersedes.map_or(0..0, |twin| twin..older);
                    place_in_priority(&mut recipe.priority, &draft, outdated);
                    problems.append(&mut account.problems);
                    accounts.push(account);
                    order.push(position);
                }
                if order.len() == before {
                    break;
                }
            }
            self.start("Choosing values")?;
            let master = Master::finish(draft, &ground.settled, &recipe, self.store())?;
            recipe.attributes = master.attributes.iter().map(|attribute| attribute.recipe.clone()).collect();
            recipe.datasets = master.draft.members.iter().map(|member| member.recipe.clone()).collect();
            recipe.edits.complete(&master.edited);
            let has_moved = ground.settled.has_moved || master.settled.has_moved;
            Ok(Merge {
                report: MergeReport::new(self, &master, (&ground.reports, has_moved), &accounts, &recipe)?,
                unchanged: if has_moved { 0 } else { ground.reports.len() },
                edits: None,
                recipe,
                problems,
                order,
                master,
                lookups,
            })
        })
    }

    /// Gives each dataset its name, types and key.
    fn ready(
        &self,
        draft: &Draft,
        steps: Vec<Step>,
        keys: usize,
        settings: &Settings,
    ) -> Result<(Vec<Step>, Vec<Problem>)> {
        settings.validate()?;
        let (mut datasets, plans): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        let ready = |(dataset, plan): (&mut Dataset, &Plan)| match plan {
            Plan::Follow(entry) => self.conform(dataset, entry, settings).map(|()| Vec::new()),
            Plan::Choose(choices) => self.prepare(dataset, choices, keys, settings),
        };
        let problems: Vec<_> = datasets.par_iter_mut().zip(&plans).with_max_len(1).map(ready).collect();
        let problems = problems.into_iter().flatten_ok().try_collect()?;
        let (mut namer, earlier) =
            (Namer::default(), draft.members.iter().map(|member| &member.dataset).collect_vec());
        earlier.iter().for_each(|dataset| drop(namer.claim(&dataset.name)));
        datasets.iter_mut().for_each(|dataset| dataset.name = namer.claim(&dataset.name));
        let is_open = |plan: &Plan| match plan {
            Plan::Choose(choices) => choices.columns.values().all(|column| column.kind.is_none()),
            Plan::Follow(_) => false,
        };
        settle_formats(self, &earlier, &mut datasets, plans.iter().positions(is_open), settings)?;
        Ok((datasets.into_iter().zip(plans).collect(), problems))
    }

    fn decide(
        &self,
        draft: &Draft,
        dataset: &mut Dataset,
        plan: &Plan,
        lists_joins: bool,
        settings: &Settings,
    ) -> Result<(DatasetRecipe, Joined, Account)> {
        self.start(&format!("Merging {}", dataset.name))?;
        match plan {
            Plan::Follow(entry) => self.follow(draft, dataset, entry, settings),
            Plan::Choose(choices) => self.choose(draft, dataset, choices, lists_joins, settings),
        }
    }
}

/// The newest member goes last, or else ahead of the other exports of its file among those that it outdates.
fn place_in_priority(priority: &mut Vec<String>, draft: &Draft, outdates: std::ops::Range<usize>) {
    let Some(newest) = draft.members.last().filter(|member| !priority.contains(&member.recipe.name)) else {
        return;
    };
    let headers = |entry: &DatasetRecipe| {
        entry.columns.iter().map(|column| names::folded(&column.id)).sorted().collect_vec()
    };
    let (own, earlier) =
        (headers(&newest.recipe), draft.members.iter().take(outdates.end).skip(outdates.start));
    let outdated =
        earlier.filter(|member| member.recipe.columns.len() == own.len() && headers(&member.recipe) == own);
    let outdated: foldhash::HashSet<&String> = outdated.map(|member| &member.recipe.name).collect();
    let is_outdated = |name: &String| outdated.contains(name);
    priority
        .insert(priority.iter().position(is_outdated).unwrap_or(priority.len()), newest.recipe.name.clone());
}

/// The lookup table of each DETERMINED column of the newest member.
fn lookups_of_last(draft: &Draft, findings: &[Finding]) -> Result<Vec<Sheet>> {
    let member = draft.members.len() - 1;
    let lookup = |(column, finding): (usize, &Finding)| {
        let mapping = Some(&draft.members[member].recipe.columns[column].mapping)
            .filter(|_| !finding.lookup.is_empty())?;
        let [determinant, derived] = [mapping.attributes.first(), mapping.filled()]
            .map(|id| Some(&draft.attributes[draft.find(id?)?]));
        let (determinant, derived) = (determinant?, derived?);
        let source =
            derived.sources.iter().find(|source| (source.member, source.column) == (member, column))?;
        let fields =
            [(determinant, determinant.values.take(&finding.lookup)), (derived, source.at(&finding.lookup))]
                .map(|(attribute, values)| Ok(Field::values(&attribute.id.0, &values?)));
        let name = format!("lookup-{}", file_name_part(&derived.id.0));
        Some(
            fields
                .into_iter()
                .collect::<Result<Vec<_>>>()
                .map(|fields| Sheet::new(&name, fields).about(&derived.id.0)),
        )
    };
    findings.iter().enumerate().filter_map(lookup).collect()
}
