//! COMPOSITE: a column is several attributes written together, as in `A_B-C D`.

use itertools::Itertools;
use rayon::prelude::*;

use super::evidence::Agreement;
use super::sampled::Sampled;
use super::{Dissent, Evidence, Finding, Findings, Scene, same};
use crate::Result;
use crate::master::{Mapping, MappingKind, Sections};
use crate::table::Row;
use crate::values::BaseType;
use crate::wording::list;

/// The narrower sets serve where a section has a separator of its own, as a date or a name has.
const SEPARATORS: [&str; 9] = [Sections::USUAL_SEPARATORS, "_-", "_ ", "_", "-", " ", "/", "|", ":"];
const MOST_SECTIONS: usize = 8;

pub(super) fn propose(scene: &Scene, findings: &mut Findings) -> Result<()> {
    let is_text = |&column: &usize| {
        scene.sample.joined > 0 && scene.dataset.columns[column].values.matches_as == BaseType::Text
    };
    findings
        .par_iter_mut()
        .enumerate()
        .filter(|(column, found)| found.is_none() && is_text(column))
        .try_for_each(|(column, found)| {
            let cells = scene.sample.columns[column].glance.iter().filter(|text| !text.is_empty());
            let Some(example) = cells.clone().next() else { return Ok(()) };
            let ways = SEPARATORS.map(|separators| Sections {
                separators,
                count: Sections::split(separators, example).count(),
            });
            let ways = ways.into_iter().filter(|way| {
                (2..=MOST_SECTIONS).contains(&way.count) && cells.clone().all(|text| way.fits(text))
            });
            for way in ways.unique_by(|way| Sections::split(way.separators, example).collect_vec()) {
                *found = confirm(scene, column, way)?;
                if found.is_some() {
                    break;
                }
            }
            Ok(())
        })
}

fn confirm(scene: &Scene, column: usize, way: Sections) -> Result<Option<Finding>> {
    let whole = &scene.dataset.columns[column].values.shown;
    let (sampled, all) = (whole.take(&scene.sample.rows)?, (0..scene.sample.rows.len() as Row).collect_vec());
    let mut parts: Vec<same::Candidate> = Vec::new();
    for section in 0..way.count {
        let sample = Sampled::new(&way.values(&sampled, section, false)?, &all)?;
        let aligned = || way.values(&scene.joined.aligned[column].shown, section, false);
        let unused = |attribute| parts.iter().all(|part| part.attribute != attribute);
        // A section that is constant proves nothing, but is no objection if it always agrees.
        let acceptable =
            |candidate: &same::Candidate| candidate.is_telling || candidate.agreement.differing.is_empty();
        match same::candidates(scene, &sample, aligned, unused)?.into_iter().find(acceptable) {
            Some(part) => parts.push(part),
            None => return Ok(None),
        }
    }
    if !parts.iter().any(|part| part.is_telling) || way.misfit(whole)?.is_some() {
        return Ok(None);
    }
    let parts = parts.into_iter().map(|part| (part.attribute, part.agreement)).collect_vec();
    finding(scene, column, way, &parts).map(Some)
}

pub(super) fn measure(
    scene: &Scene,
    column: usize,
    mapping: &Mapping,
    attributes: &[usize],
) -> Result<Finding> {
    let way = Sections::of(mapping);
    let part = |(section, &attribute): (usize, &usize)| -> Result<_> {
        let values = way.values(&scene.joined.aligned[column].shown, section, false)?;
        Ok((attribute, scene.agreement(attribute, &values.matched)?))
    };
    finding(scene, column, way, &attributes.iter().enumerate().map(part).collect::<Result<Vec<_>>>()?)
}

/// The evidence is that of the section which agrees least.
fn finding(scene: &Scene, column: usize, way: Sections, parts: &[(usize, Agreement)]) -> Result<Finding> {
    let weakest = parts
        .iter()
        .map(|part| &part.1)
        .min_by(|a, b| a.share().total_cmp(&b.share()))
        .cloned()
        .unwrap_or_default();
    let dissent = parts
        .iter()
        .map(|(attribute, seen)| Dissent::Attribute {
            attribute: *attribute,
            records: seen.differing.clone(),
        })
        .collect_vec();
    let names =
        list(parts.iter().map(|(attribute, _)| format!("`{}`", scene.draft.attributes[*attribute].id)));
    let evidence = Evidence {
        compared: weakest.compared,
        agreeing: weakest.agreeing,
        examples: scene.examples(column, &dissent)?,
        reason: format!(
            "Its sections are {names}. The one that agrees least does so in {}.",
            weakest.phrase()
        ),
    };
    let mapping = scene.mapping(MappingKind::Composite, &parts.iter().map(|part| part.0).collect_vec());
    Ok(Finding {
        mapping: Mapping { separators: Some(way.separators.to_owned()), ..mapping },
        evidence,
        dissent,
        ..Finding::default()
    })
}
