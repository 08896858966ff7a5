//! Suggests how a dataset joins the master and what each of its columns is, with the evidence.
//!
//! A sample only rules candidates out. Whatever is proposed was confirmed on all rows.

mod by_name;
mod chance;
mod composite;
mod converted;
mod determined;
mod dissent;
mod doubt;
mod evidence;
mod join;
mod open_formats;
mod potential;
mod same;
mod sampled;
mod unjoined;

use itertools::Itertools;

pub(crate) use by_name::{Namesakes, compatible, same_header};
pub(crate) use chance::{SURPRISING, Trial};
pub(crate) use dissent::Dissent;
pub(crate) use doubt::type_doubt;
pub use evidence::{Evidence, Example};
pub(crate) use join::{
    Chosen, FAR_BEYOND, Given, LEAST_SHARED, LIFT, Lead, REFERENCE_LIFT, SHORT_NUMBER, crowding, find_join,
    refers_to,
};
pub(crate) use open_formats::settle_formats;
pub(crate) use sampled::JoinedSample;

use crate::convert::Chain;
use crate::master::{Draft, Joined, Links, Mapping, MappingKind, Shape};
use crate::profile::Dataset;
use crate::table::Row;
use crate::{Engine, Result, Settings};

/// A mapping, and what speaks for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finding {
    pub mapping: Mapping,
    pub evidence: Evidence,
    pub dissent: Vec<Dissent>,
    /// Why a person should look at it. Only what was proposed has one.
    pub doubt: Option<String>,
    /// For a DETERMINED column, one record per value of its determinant.
    pub lookup: Vec<Row>,
}

/// What the mapping rules work on.
pub(crate) struct Scene<'a> {
    pub engine: &'a Engine,
    pub settings: &'a Settings,
    pub draft: &'a Draft,
    pub dataset: &'a Dataset,
    pub joined: &'a Joined,
    pub namesakes: &'a Namesakes,
    pub sample: JoinedSample,
}

/// One entry per column. A rule fills only those that the rules before it left open.
type Findings = [Option<Finding>];

/// The mapping rules, in the order in which they are tried.
const RULES: [fn(&Scene, &mut Findings) -> Result<()>; 4] =
    [by_name::repeat_twin, same::propose, composite::propose, determined::propose];

pub(crate) struct Proposal {
    pub join: Option<Chosen>,
    /// The joins that the search found, best first.
    pub leads: Vec<Lead>,
    pub joined: Joined,
    pub findings: Vec<Finding>,
    /// For each column, attributes by position, best first.
    pub potential: Vec<Vec<usize>>,
    /// The member whose header it repeats.
    pub twin: Option<usize>,
    /// Why it was not joined, where that needs saying.
    pub warning: Option<String>,
    /// Columns that would be SAME as an attribute once they are converted.
    pub conversions: Vec<(usize, Chain)>,
}

/// What a person has already decided about the join.
#[derive(Default)]
pub(crate) struct Steer {
    pub join: Option<Given>,
    pub append: bool,
    pub shape: Option<Shape>,
    /// Whether to search for joins even so, only to list them.
    pub lists_joins: bool,
}

impl Engine {
    pub(crate) fn propose(
        &self,
        draft: &Draft,
        dataset: &Dataset,
        steer: &Steer,
        settings: &Settings,
    ) -> Result<Proposal> {
        let mut namesakes = Namesakes::new(draft, dataset, settings)?;
        let search = |given| find_join(self, draft, dataset, &namesakes, given, settings);
        let (join, mut leads) = if steer.append { (None, Vec::new()) } else { search(steer.join.as_ref())? };
        if steer.lists_joins && (steer.append || steer.join.is_some()) {
            leads = search(None)?.1;
        }
        let join = join.map(|join| Chosen {
            shape: steer.shape.filter(|_| join.rules.is_none()).unwrap_or(join.shape),
            ..join
        });
        let joined = match &join {
            Some(join) => Joined::on(draft, dataset, &join.matches, join.shape)?,
            None => Joined::new(
                dataset,
                Links::unjoined(draft.records, dataset, steer.shape.unwrap_or_default())?,
            )?,
        };
        let is_unexplained = join.is_none() && !steer.append && !draft.attributes.is_empty();
        let warning = if is_unexplained {
            unjoined::explain(self, draft, dataset, &namesakes, settings)?
        } else {
            None
        };
        if is_unexplained && !namesakes.is_next_batch {
            namesakes.forget();
        }
        let scene = Scene::new(self, settings, draft, dataset, &joined, &namesakes)?;
        let mut findings = vec![None; dataset.columns.len()];
        if let Some(join) =
            join.as_ref().filter(|join| join.rules.is_none() && join.columns.len() == join.attributes.len())
        {
            for (&column, &attribute) in join.columns.iter().zip(&join.attributes) {
                findings[column] = Some(scene.join_column(column, attribute)?);
            }
        }
        for (column, finding) in
            findings.iter_mut().enumerate().filter(|(column, _)| joined.is_detail(*column))
        {
            finding.get_or_insert_with(|| scene.detail(column));
        }
        RULES.iter().try_for_each(|rule| rule(&scene, &mut findings))?;
        let potential = scene.potential_matches();
        let judge = |(column, found): (usize, Option<Finding>)| {
            let found = found.unwrap_or_else(|| scene.unmatched(column, &potential[column]));
            let joins = join.as_ref().is_some_and(|join| join.columns.contains(&column));
            let doubt = if joins { None } else { scene.doubt(column, &found, &potential[column]) };
            Finding { doubt, ..found }
        };
        let findings = findings.into_iter().enumerate().map(judge).collect_vec();
        let conversions = converted::find(&scene, &findings)?;
        Ok(Proposal { join, leads, findings, conversions, potential, twin: namesakes.twin, warning, joined })
    }
}

impl<'a> Scene<'a> {
    pub fn new(
        engine: &'a Engine,
        settings: &'a Settings,
        draft: &'a Draft,
        dataset: &'a Dataset,
        joined: &'a Joined,
        namesakes: &'a Namesakes,
    ) -> Result<Self> {
        let sample = JoinedSample::new(draft, dataset, &joined.links.record_of, settings)?;
        Ok(Self { engine, settings, draft, dataset, joined, namesakes, sample })
    }

    /// The evidence for a mapping that is already decided. `reason` says by whom.
    pub fn measure(&self, column: usize, mapping: Mapping, reason: &str) -> Result<Finding> {
        let attributes: Option<Vec<usize>> =
            mapping.attributes.iter().map(|id| self.draft.find(id)).collect();
        let mut finding = match (mapping.kind, attributes.as_deref()) {
            _ if mapping.is_detail() => self.detail(column),
            (MappingKind::Same, Some(&[attribute])) => same::measure(self, column, attribute)?,
            (MappingKind::Composite, Some(attributes)) => {
                composite::measure(self, column, &mapping, attributes)?
            }
            (MappingKind::Determined, Some(&[attribute])) => determined::measure(self, column, attribute)?,
            _ => Finding::default(),
        };
        finding.evidence.reason = format!("{reason} {}", finding.evidence.reason).trim_end().to_owned();
        Ok(Finding { mapping, ..finding })
    }

    pub fn potential_matches(&self) -> Vec<Vec<usize>> {
        potential::rank(self)
    }

    /// The SAME rule alone.
    pub fn same_columns(&self, findings: &mut Findings) -> Result<()> {
        same::propose(self, findings)
    }

    pub fn mapping(&self, kind: MappingKind, attributes: &[usize]) -> Mapping {
        Mapping::to(kind, attributes.iter().map(|&attribute| self.draft.attributes[attribute].id.clone()))
    }

    fn open_columns(findings: &Findings) -> Vec<usize> {
        findings.iter().positions(Option::is_none).collect()
    }
}
