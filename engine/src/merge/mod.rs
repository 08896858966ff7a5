//! Merges files from end to end: reads them, follows the recipe where there is one, and proposes the rest.

mod follow;
mod grain;
mod report;
mod sentences;
mod sources;

use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;

pub use report::{
    AttributeReport, ColumnReport, DatasetReport, JoinReport, MappingReport, MergeReport, SourceReport,
};

use crate::export::{Field, Sheet};
use crate::master::{DatasetRecipe, Draft, Join, Joined, Master, Recipe, Shape, file_name_part};
use crate::names::Namer;
use crate::profile::Dataset;
use crate::propose::{Finding, Proposal, settle_date_orders};
use crate::read::{RawFile, ReadOptions};
use crate::{Engine, Result, Settings};

/// A file, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub path: PathBuf,
    pub reading: ReadOptions,
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self { path: path.into(), reading: ReadOptions::default() }
    }
}

/// A master, with everything that explains it.
pub struct Merge {
    pub report: MergeReport,
    /// Gives this master again, from these files.
    pub recipe: Recipe,
    master: Master,
    lookups: Vec<Sheet>,
}

/// Why a dataset was merged as it was.
struct Account {
    findings: Vec<Finding>,
    potential: Vec<Vec<usize>>,
    /// Distinct keys that matched, and why the join is sound.
    join: Option<(u64, String)>,
    /// The member of which it is a later export.
    supersedes: Option<usize>,
    warnings: Vec<String>,
}

impl Engine {
    /// Files merge in the recipe's order, and then in the order given.
    pub fn merge(&self, inputs: &[Input], recipe: Option<&Recipe>, settings: &Settings) -> Result<Merge> {
        settings.validate()?;
        let (priority, attributes, entries) = match recipe {
            Some(recipe) => (recipe.priority.clone(), recipe.attributes.clone(), recipe.datasets.as_slice()),
            None => (Vec::new(), Vec::new(), &[][..]),
        };
        let format_version = Recipe::FORMAT_VERSION;
        let mut recipe =
            Recipe { format_version, settings: settings.clone(), priority, attributes, datasets: Vec::new() };
        self.run(|| {
            let datasets = self.datasets(&sources::in_merge_order(inputs, entries)?, entries, settings)?;
            let (mut draft, mut accounts, mut lookups) = (Draft::default(), Vec::new(), Vec::new());
            recipe.attributes.iter().for_each(|attribute| draft.reserve(&attribute.id));
            for (index, dataset) in datasets.into_iter().enumerate() {
                self.report(&format!("Merging {}", dataset.name), 0, 0);
                let (entry, joined, account) = match entries.get(index) {
                    Some(entry) => self.follow(&draft, &dataset, entry, settings)?,
                    None => accept(self.propose(&draft, &dataset, settings)?, &draft, &dataset),
                };
                draft.add(dataset, entry, joined)?;
                lookups.extend(lookups_of_last(&draft, &account.findings)?);
                place_in_priority(&mut recipe.priority, &draft, account.supersedes);
                accounts.push(account);
            }
            self.report("Choosing values", 0, 0);
            let master = Master::finish(draft, &recipe)?;
            recipe.attributes = master.attributes.iter().map(|attribute| attribute.recipe.clone()).collect();
            recipe.datasets = master.draft.members.iter().map(|member| member.recipe.clone()).collect();
            let report = MergeReport::new(self, &master, &accounts, &recipe)?;
            Ok(Merge { report, recipe, master, lookups })
        })
    }

    /// Reads, types and keys all the files at once. Of several errors, the earliest file's is given.
    fn datasets(
        &self,
        inputs: &[Input],
        entries: &[DatasetRecipe],
        settings: &Settings,
    ) -> Result<Vec<Dataset>> {
        let load = |(index, input): (usize, &Input)| {
            let mut dataset = self.dataset(&input.path, &input.reading, settings)?;
            match entries.get(index) {
                Some(entry) => self.conform(&mut dataset, entry, settings)?,
                None => self.find_keys(&mut dataset, settings, 1)?,
            }
            Ok(dataset)
        };
        let loaded: Vec<Result<Dataset>> = inputs.par_iter().enumerate().with_max_len(1).map(load).collect();
        let mut datasets: Vec<Dataset> = loaded.into_iter().try_collect()?;
        let mut namer = Namer::default();
        datasets.iter_mut().for_each(|dataset| dataset.name = namer.claim(&dataset.name));
        settle_date_orders(self, &mut datasets, entries.len()..inputs.len(), settings)?;
        Ok(datasets)
    }
}

fn accept(proposal: Proposal, draft: &Draft, dataset: &Dataset) -> (DatasetRecipe, Joined, Account) {
    let Proposal { join, joined, findings, potential, twin, is_stranger } = proposal;
    let mut entry = DatasetRecipe { shape: joined.links.shape, ..DatasetRecipe::of(dataset) };
    for (column, finding) in entry.columns.iter_mut().zip(&findings) {
        column.mapping = finding.mapping.clone();
        // Said outright, so that next month's file cannot quietly move a column out of the master.
        if entry.shape == Shape::ManyToOne {
            column.mapping.detail.get_or_insert(false);
        }
    }
    let mut account = Account { findings, potential, join: None, supersedes: None, warnings: Vec::new() };
    if let Some(join) = join {
        let attributes =
            join.attributes.iter().map(|&attribute| draft.attributes[attribute].id.clone()).collect();
        entry.join = Some(Join { columns: dataset.ids(&join.columns), attributes, exact: false });
        entry.repeated_keys |= follow::shape_fault(&join.matches, join.shape).is_some();
        let smaller = |twin: &usize| dataset.rows().min(draft.members[*twin].dataset.rows()) as u64;
        account.supersedes = twin.filter(|twin| join.matches.rows * 2 > smaller(twin));
        account.join = Some((join.matches.keys, join.reason));
    }
    if is_stranger {
        account.warnings.push(
            "It shares neither a key nor its columns with the files before it, so it may belong to another entity. \
             Its rows became records of their own"
                .to_owned(),
        );
    }
    (entry, joined, account)
}

/// The newest member goes last, or else ahead of the one that it supersedes and of that one's other exports.
fn place_in_priority(priority: &mut Vec<String>, draft: &Draft, supersedes: Option<usize>) {
    let Some(newest) = draft.members.last().filter(|member| !priority.contains(&member.recipe.name)) else {
        return;
    };
    let headers = |entry: &DatasetRecipe| {
        entry.columns.iter().map(|column| crate::names::folded(&column.id)).sorted().collect_vec()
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
        let mapping = &draft.members[member].recipe.columns[column].mapping;
        let [determinant, derived] = [mapping.attributes.first(), mapping.filled()]
            .map(|id| Some(&draft.attributes[draft.find(id?)?]));
        let (determinant, derived) = (determinant?, derived.filter(|_| !finding.lookup.is_empty())?);
        let source =
            derived.sources.iter().find(|source| (source.member, source.column) == (member, column))?;
        let fields = [(determinant, &determinant.values), (derived, &source.values)]
            .map(|(attribute, values)| Ok(Field::values(&attribute.id.0, &values.take(&finding.lookup)?)));
        let name = format!("lookup-{}", file_name_part(&derived.id.0));
        Some(fields.into_iter().collect::<Result<Vec<_>>>().map(|fields| Sheet::new(&name, fields)))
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

    /// The files as they were read, in merge order.
    pub fn files(&self) -> impl Iterator<Item = &RawFile> {
        self.master.draft.members.iter().map(|member| &member.dataset.file)
    }
}
