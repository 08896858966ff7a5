//! SAME: a column holds the values of an attribute.

use itertools::Itertools;
use rayon::prelude::*;

use super::chance::{SURPRISING, Trial};
use super::evidence::Agreement;
use super::sampled::Sampled;
use super::{Dissent, Evidence, Finding, Findings, Scene, compatible};
use crate::master::MappingKind;
use crate::settings::reaches;
use crate::table::NO_ROW;
use crate::values::{BaseType, Values, canonical_hashes, differences};
use crate::{Result, names};

/// Agreement must go this share of the way from chance to always.
const LIFT: f64 = 0.75;
/// With chance this high, the few rows that could tell are likely to be outside the sample.
const NEARLY_CONSTANT: f64 = 0.9;
/// Fewer compared rows than this say too little to overrule equal names.
pub(super) const TOO_FEW: u64 = 5;
/// Attributes confirmed for one column, besides those of its own name.
const MOST_CONFIRMED: usize = 3;

/// An attribute that agrees with some cells on all joined rows.
pub(super) struct Candidate {
    pub attribute: usize,
    pub agreement: Agreement,
    /// Whether the agreement is more than chance would give.
    pub is_telling: bool,
}

pub(super) fn propose(scene: &Scene, findings: &mut Findings) -> Result<()> {
    let options = Scene::open_columns(findings).into_par_iter().map(|column| options(scene, column));
    let options = options.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let closeness = |(column, candidate): &(usize, Candidate)| {
        let Candidate { attribute, agreement, .. } = candidate;
        let convincing = reaches(agreement.agreeing, agreement.compared, scene.settings.same_percent);
        let (name, id) = (&scene.dataset.columns[*column].name, &scene.draft.attributes[*attribute].id.0);
        let named = scene.namesakes.has(*column, *attribute);
        (
            convincing && named,
            agreement.agreeing as f64 / agreement.either.max(1) as f64,
            name == id,
            names::similarity(name, id),
        )
    };
    let ranked = options.map(|option| (closeness(&option), option));
    for (_, (column, candidate)) in
        ranked.sorted_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal))
    {
        let id = &scene.draft.attributes[candidate.attribute].id;
        let rival = findings
            .iter()
            .position(|found| found.as_ref().is_some_and(|found| found.mapping.filled() == Some(id)));
        if findings[column].is_none() && rival.map_or(Ok(true), |rival| identical(scene, column, rival))? {
            findings[column] = Some(finding(scene, column, candidate.attribute, &candidate.agreement)?);
        }
    }
    Ok(())
}

pub(super) fn measure(scene: &Scene, column: usize, attribute: usize) -> Result<Finding> {
    let (aligned, master) = (&scene.joined.aligned[column], &scene.draft.attributes[attribute].values);
    let has_symbols = aligned.has_other_currency(master) || master.base == BaseType::Text;
    let cells = if has_symbols { aligned.with_symbol()?.matched } else { aligned.matched.clone() };
    finding(scene, column, attribute, &scene.agreement(attribute, &cells)?)
}

fn options(scene: &Scene, column: usize) -> Result<Vec<(usize, Candidate)>> {
    let aligned = &scene.joined.aligned[column];
    let mut options = Vec::new();
    for &attribute in scene.namesakes.of(column) {
        let (agreement, master) =
            (scene.agreement(attribute, &aligned.matched)?, &scene.draft.attributes[attribute].values);
        let too_few = agreement.compared < TOO_FEW
            && (agreement.compared < 2 || agreement.compared * 2 < scene.sample.joined as u64);
        let agrees = agreement.compared > 0
            && reaches(agreement.agreeing, agreement.compared, scene.settings.same_name_percent);
        if !aligned.has_other_currency(master) && (agrees || too_few && compatible(aligned, master)) {
            options.push(Candidate { attribute, agreement, is_telling: true });
        }
    }
    if let Some(sampled) = scene.sample.columns.get(column) {
        let others = candidates(
            scene,
            sampled,
            || Ok(aligned.clone()),
            |attribute| !scene.namesakes.has(column, attribute),
        )?;
        options.extend(others.into_iter().filter(|candidate| candidate.is_telling));
    }
    Ok(options.into_iter().map(|candidate| (column, candidate)).collect())
}

/// The allowed attributes that agree with some cells on enough of all joined rows, best first.
/// `aligned` gives the cells in the order of the records, and is asked only if the sample leaves any.
pub(super) fn candidates(
    scene: &Scene,
    sampled: &Sampled,
    aligned: impl FnOnce() -> Result<Values>,
    allowed: impl Fn(usize) -> bool,
) -> Result<Vec<Candidate>> {
    let survivors = (0..scene.draft.attributes.len())
        .filter(|&attribute| allowed(attribute))
        .map(|attribute| (attribute, sampled.compare(&scene.sample.attributes[attribute])))
        .filter(|(_, seen)| could_agree(scene, seen))
        .sorted_by_key(|(_, seen)| (seen.either - seen.agreeing, seen.compared == 0))
        .take(MOST_CONFIRMED)
        .collect_vec();
    if survivors.is_empty() {
        return Ok(Vec::new());
    }
    let (aligned, mut confirmed) = (aligned()?, Vec::new());
    for (attribute, _) in survivors {
        let agreement = scene.agreement(attribute, &aligned.matched)?;
        let enough = agreement.compared > 0 && agreement.compared * 2 >= agreement.either;
        if enough
            && reaches(agreement.agreeing, agreement.compared, scene.settings.same_percent)
            && !aligned.has_other_currency(&scene.draft.attributes[attribute].values)
        {
            confirmed.push(Candidate {
                attribute,
                agreement,
                is_telling: beats_chance(scene, sampled, &aligned, attribute)?,
            });
        }
    }
    Ok(confirmed)
}

/// Whether the sample leaves room for agreement. The margin is five standard errors, and a little more.
fn could_agree(scene: &Scene, seen: &Agreement) -> bool {
    let within_reach = |part: u64, whole: u64, share: f64| {
        let whole = whole as f64;
        part as f64 + 5.0 * (whole * share * (1.0 - share)).sqrt() + 2.0 >= whole * share
    };
    let has_chance = seen.agreeing > 0 || (!scene.sample.is_complete() && seen.compared == 0);
    has_chance
        && within_reach(seen.agreeing, seen.compared, scene.settings.same_percent / 100.0)
        && within_reach(seen.compared, seen.either, 0.5)
}

pub(super) fn is_beyond_chance(trial: Trial) -> bool {
    trial.lift() >= LIFT && trial.surprise() >= SURPRISING
}

fn beats_chance(scene: &Scene, sampled: &Sampled, aligned: &Values, attribute: usize) -> Result<bool> {
    let (ours, theirs) = sampled.against(&scene.sample.attributes[attribute]);
    let trial = Trial::of_agreement(ours, theirs);
    if scene.sample.is_complete() || (is_beyond_chance(trial) && trial.by_chance < NEARLY_CONSTANT) {
        return Ok(is_beyond_chance(trial));
    }
    let links = &scene.joined.links;
    let fills_first = |&record: &u32| {
        links.row_of[record as usize] != NO_ROW
            && links.record_of[links.row_of[record as usize] as usize] == record
    };
    let records = (0..links.known as u32).filter(fills_first).collect_vec();
    let [ours, theirs] = [aligned, &scene.draft.attributes[attribute].values]
        .map(|values| canonical_hashes(&values.matched.take(&records)?));
    Ok(is_beyond_chance(Trial::of_agreement(&ours?, &theirs?)))
}

fn identical(scene: &Scene, column: usize, other: usize) -> Result<bool> {
    let [ours, theirs] = [column, other].map(|column| &scene.dataset.columns[column]);
    let same_cells = ours.statistics.filled == theirs.statistics.filled && ours.statistics.filled > 0;
    Ok(same_cells && differences(&ours.values.matched, &theirs.values.matched)?.is_empty())
}

fn finding(scene: &Scene, column: usize, attribute: usize, agreement: &Agreement) -> Result<Finding> {
    let id = &scene.draft.attributes[attribute].id;
    let reason = match (scene.namesakes.has(column, attribute), agreement.compared) {
        (true, 0) => format!("It has the name or place of `{id}`, and no row has both values."),
        (true, _) => {
            format!("It has the name or place of `{id}`, and agrees with it in {}.", agreement.phrase())
        }
        (false, 0) => format!("No row has both its value and that of `{id}`."),
        (false, _) => format!("It agrees with `{id}` in {}.", agreement.phrase()),
    };
    let dissent = vec![Dissent::Attribute { attribute, records: agreement.differing.clone() }];
    let examples = scene.examples(column, &dissent)?;
    let evidence = Evidence { compared: agreement.compared, agreeing: agreement.agreeing, examples, reason };
    Ok(Finding {
        mapping: scene.mapping(MappingKind::Same, &[attribute]),
        evidence,
        dissent,
        ..Finding::default()
    })
}
