//! DETERMINED: the value of one attribute fixes that of a column.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::chance::{SURPRISING, Trial};
use super::{Dissent, Evidence, Finding, Findings, Scene};
use crate::Result;
use crate::master::MappingKind;
use crate::plans::{Dependency, Keys};
use crate::settings::reaches;
use crate::table::{Column, NO_ROW};
use crate::values::{KeyForm, canonical, differences};
use crate::wording::{count, percent};

/// The share of joined rows that must have both values. A rule about a few rows is no redundancy.
const COVERAGE_PERCENT: f64 = 90.0;
/// The dependency must go this share of the way from what a shuffled column gives to always.
const LIFT: f64 = 0.9;
/// Determinants confirmed for one column.
const MOST_CONFIRMED: usize = 4;

pub(super) fn propose(scene: &Scene, findings: &mut Findings) -> Result<()> {
    if scene.sample.joined == 0 || findings.iter().all(Option::is_some) {
        return Ok(());
    }
    // For each attribute whose values repeat, the pairs of sampled rows that share one.
    let repeats = |attribute: usize| {
        let mut last = HashMap::default();
        let cells =
            scene.sample.attributes[attribute].hashes.iter().enumerate().filter(|(_, hash)| **hash != 0);
        (
            attribute,
            cells
                .filter_map(|(row, hash)| last.insert(hash, row).map(|earlier| (earlier, row)))
                .collect_vec(),
        )
    };
    let attributes = &scene.draft.attributes;
    let repeating = (0..attributes.len()).filter(|&attribute| !attributes[attribute].is_key_like());
    let determinants =
        repeating.sorted_by_key(|&attribute| attributes[attribute].distinct).map(repeats).collect_vec();

    findings.par_iter_mut().enumerate().filter(|(_, found)| found.is_none()).try_for_each(
        |(column, found)| {
            let hashes = &scene.sample.columns[column].hashes;
            let commonest =
                hashes.iter().filter(|&&hash| hash != 0).counts().into_values().max().unwrap_or(0);
            let by_chance = commonest as f64 / hashes.iter().filter(|&&hash| hash != 0).count().max(1) as f64;
            let plausible = |(_, pairs): &&(usize, Vec<(usize, usize)>)| {
                let compared =
                    pairs.iter().map(|&(a, b)| (hashes[a], hashes[b])).filter(|&(a, b)| a != 0 && b != 0);
                let (tried, broken) = compared
                    .fold((0.0, 0.0), |(tried, broken), (a, b)| (tried + 1.0, broken + f64::from(a != b)));
                // One stray row breaks the pairs on both sides of it.
                let allowed = 2.0 * tried * (1.0 - scene.settings.determined_percent / 100.0);
                tried > 0.0
                    && broken <= 2.0 * allowed + 5.0
                    && Trial { held: tried - broken, tried, by_chance }.lift() > 0.5
            };
            for (attribute, _) in determinants.iter().filter(plausible).take(MOST_CONFIRMED) {
                let dependency = dependency(scene, column, *attribute)?;
                if holds(scene, &dependency, by_chance) {
                    *found = Some(finding(scene, column, *attribute, dependency)?);
                    break;
                }
            }
            Ok(())
        },
    )
}

pub(super) fn measure(scene: &Scene, column: usize, attribute: usize) -> Result<Finding> {
    finding(scene, column, attribute, dependency(scene, column, attribute)?)
}

/// The determinant's cells and the column's, for the records that were there before.
fn cells(scene: &Scene, column: usize, attribute: usize) -> Result<[Column; 2]> {
    let dependent = scene.joined.aligned[column].matched.resized(scene.joined.links.known)?;
    Ok([scene.draft.attributes[attribute].values.matched.map(canonical)?, dependent.map(canonical)?])
}

fn dependency(scene: &Scene, column: usize, attribute: usize) -> Result<Dependency> {
    let plan = || {
        let [determinant, dependent] =
            cells(scene, column, attribute)?.map(|cells| Keys::new([&cells], KeyForm::Exact));
        scene.engine.planner.dependency(&determinant, &dependent)
    };
    let step = ("dependency", &scene.draft.attributes[attribute].values, &scene.joined.aligned[column]);
    scene.engine.store().recall(step, |found: &Dependency| size_of_val(&found.lookup[..]), plan)
}

/// `by_chance` is the share of the column's commonest value, which is what a lookup table would get
/// right if the column were shuffled.
fn holds(scene: &Scene, dependency: &Dependency, by_chance: f64) -> bool {
    let links = &scene.joined.links;
    let joined = links.row_of[..links.known].iter().filter(|&&row| row != NO_ROW).count() as u64;
    // A row that fills many records is still one observation, and a value's first row is none.
    let observations = dependency.compared.min(scene.sample.joined as u64);
    let tried = observations.saturating_sub(dependency.lookup.len() as u64) as f64;
    let trial = Trial { held: tried - (dependency.compared - dependency.agreeing) as f64, tried, by_chance };
    let attempts = (scene.draft.attributes.len() * scene.dataset.columns.len()) as f64;
    reaches(dependency.compared, joined, COVERAGE_PERCENT)
        && reaches(dependency.agreeing, dependency.compared, scene.settings.determined_percent)
        && tried * 2.0 >= observations as f64
        && trial.lift() >= LIFT
        && trial.surprise() >= SURPRISING + attempts.ln()
}

fn finding(scene: &Scene, column: usize, attribute: usize, dependency: Dependency) -> Result<Finding> {
    let Dependency { compared, agreeing, lookup } = dependency;
    let reason = format!(
        "`{}` fixes its value: a lookup table of {} gives it in {} of {}.",
        scene.draft.attributes[attribute].id,
        count(lookup.len(), "line"),
        percent(agreeing, compared),
        count(compared, "row"),
    );
    let dissent =
        if agreeing < compared { vec![violations(scene, column, attribute, &lookup)?] } else { Vec::new() };
    let evidence = Evidence { compared, agreeing, examples: scene.examples(column, &dissent)?, reason };
    Ok(Finding {
        mapping: scene.mapping(MappingKind::Determined, &[attribute]),
        evidence,
        dissent,
        lookup,
        doubt: None,
    })
}

fn violations(scene: &Scene, column: usize, attribute: usize, lookup: &[u32]) -> Result<Dissent> {
    let [determinant, dependent] = cells(scene, column, attribute)?;
    let (planner, keys) = (&scene.engine.planner, Keys::new([&determinant], KeyForm::Exact));
    let line_of = planner.matches(&keys, &keys.take(lookup)?)?;
    let model_of =
        line_of.iter().map(|&line| lookup.get(line as usize).copied().unwrap_or(NO_ROW)).collect_vec();
    let records = differences(&dependent, &dependent.take(&model_of)?)?;
    let models = records.iter().map(|&record| model_of[record as usize]).collect();
    Ok(Dissent::Lookup { records, models })
}
