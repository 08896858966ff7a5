//! Merges datasets from end to end: follows the recipe where there is one, and proposes the rest.

mod choices;
mod choose;
mod feeds;
mod follow;
mod grain;
mod report;
mod review;
mod sentences;
mod sources;

use itertools::Itertools;
use rayon::prelude::*;

pub use choices::{Choices, ColumnChoice, JoinChoice, Problem, ProblemKind};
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
use crate::read::RawFile;
use crate::{Engine, Result, Settings};

/// How one dataset is to be merged.
#[derive(Clone, Debug)]
pub enum Plan {
    /// As an entry of a recipe says. Data that does not bear it out is an error.
    Follow(Box<DatasetRecipe>),
    /// As proposed, but for a person's choices. Data that does not bear those out is a `Problem`.
    Choose(Choices),
}

type Step = (Dataset, Plan);

/// What a report lists besides what was decided. Each costs passes over the rows.
#[derive(Clone, Copy)]
pub struct Alternatives {
    /// The most keys for a dataset whose key is proposed.
    pub keys: usize,
    /// Whether joins are searched for even where a person has chosen one, or none.
    pub joins: bool,
}

/// A master, with everything that explains it.
pub struct Merge {
    pub report: MergeReport,
    /// Gives this master again, from these files.
    pub recipe: Recipe,
    pub problems: Vec<Problem>,
    master: Master,
    /// The lookup tables, and the list of edits if there are any.
    lookups: Vec<Sheet>,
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
}

impl Engine {
    /// Merges datasets in order. Of `recipe`, only the settings, priority, attributes and edits count.
    pub fn build(&self, steps: Vec<Step>, recipe: &Recipe, alternatives: Alternatives) -> Result<Merge> {
        let (mut recipe, settings) = (recipe.clone(), &recipe.settings);
        self.run(|| {
            let (steps, mut problems) = self.ready(steps, alternatives.keys, settings)?;
            let (mut draft, mut accounts, mut lookups) =
                (Draft::listing(&recipe.attributes), Vec::new(), Vec::new());
            for (dataset, plan) in steps {
                let (entry, joined, mut account) =
                    self.decide(&draft, &dataset, &plan, alternatives.joins, settings)?;
                draft.add(dataset, entry, joined)?;
                lookups.extend(lookups_of_last(&draft, &account.findings)?);
                place_in_priority(&mut recipe.priority, &draft, account.supersedes);
                problems.append(&mut account.problems);
                accounts.push(account);
            }
            self.start("Choosing values")?;
            let master = Master::finish(draft, &recipe, self.store())?;
            recipe.attributes = master.attributes.iter().map(|attribute| attribute.recipe.clone()).collect();
            recipe.datasets = master.draft.members.iter().map(|member| member.recipe.clone()).collect();
            recipe.edits.complete(&master.edited);
            let report = MergeReport::new(self, &master, &accounts, &recipe)?;
            Ok(Merge { report, recipe, problems, master, lookups })
        })
    }

    /// Gives each dataset its name, types and key.
    fn ready(&self, steps: Vec<Step>, keys: usize, settings: &Settings) -> Result<(Vec<Step>, Vec<Problem>)> {
        settings.validate()?;
        let (mut datasets, plans): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        let ready = |(dataset, plan): (&mut Dataset, &Plan)| match plan {
            Plan::Follow(entry) => self.conform(dataset, entry, settings).map(|()| Vec::new()),
            Plan::Choose(choices) => self.prepare(dataset, choices, keys, settings),
        };
        let problems: Vec<_> = datasets.par_iter_mut().zip(&plans).with_max_len(1).map(ready).collect();
        let problems = problems.into_iter().flatten_ok().try_collect()?;
        let mut namer = Namer::default();
        datasets.iter_mut().for_each(|dataset| dataset.name = namer.claim(&dataset.name));
        let is_open = |plan: &Plan| match plan {
            Plan::Choose(choices) => choices.columns.values().all(|column| column.kind.is_none()),
            Plan::Follow(_) => false,
        };
        settle_formats(self, &mut datasets, plans.iter().positions(is_open), settings)?;
        Ok((datasets.into_iter().zip(plans).collect(), problems))
    }

    fn decide(
        &self,
        draft: &Draft,
        dataset: &Dataset,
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

/// The newest member goes last, or else ahead of the one that it supersedes and of that one's other exports.
fn place_in_priority(priority: &mut Vec<String>, draft: &Draft, supersedes: Option<usize>) {
    let Some(newest) = draft.members.last().filter(|member| !priority.contains(&member.recipe.name)) else {
        return;
    };
    let headers = |entry: &DatasetRecipe| {
        entry.columns.iter().map(|column| names::folded(&column.id)).sorted().collect_vec()
    };
    let is_outdated = |name: &String| {
        let mut earlier = draft.members.iter().skip(supersedes.unwrap_or(usize::MAX));
        earlier
            .any(|member| member.recipe.name == *name && headers(&member.recipe) == headers(&newest.recipe))
    };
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
        let fields = [(determinant, &determinant.values), (derived, &source.values)]
            .map(|(attribute, values)| Ok(Field::values(&attribute.id.0, &values.take(&finding.lookup)?)));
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

impl Merge {
    /// The master first, then its conflicts, links, lineage, details and lookups, under distinct names.
    pub fn sheets(&self, engine: &Engine, with_derived: bool) -> Result<Vec<Sheet>> {
        let (master, store) = (&self.master, engine.store());
        engine.run(|| {
            let mut sheets = vec![
                master.table(with_derived),
                master.conflicts(store)?,
                master.links(),
                master.lineage(store)?,
            ];
            for member in &master.draft.members {
                sheets.extend(master.details(member)?);
            }
            sheets.extend(self.lookups.iter().cloned());
            let mut namer = Namer::default();
            sheets.iter_mut().for_each(|sheet| sheet.name = namer.claim(&sheet.name));
            Ok(sheets)
        })
    }

    /// Each record's lasting id, and then which of each attribute's sources gave its value.
    pub fn provenance(&self, engine: &Engine) -> Result<[Sheet; 2]> {
        engine.run(|| Ok([self.master.ids(engine.store())?, self.master.winners()]))
    }

    /// The files as they were read, in merge order.
    pub fn files(&self) -> impl Iterator<Item = &RawFile> {
        self.master.draft.members.iter().map(|member| &member.dataset.file)
    }
}
