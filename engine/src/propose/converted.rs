//! Finds the conversions under which a column is SAME as an attribute, as a serial in hex is as its decimal twin.

use itertools::Itertools;
use rayon::prelude::*;

use super::sampled::Sampled;
use super::{Finding, Scene, same};
use crate::Result;
use crate::convert::{Chain, lossless};
use crate::master::MappingKind;
use crate::table::Row;
use crate::values::canonical_hash;

/// Joined rows on which every conversion is tried.
const GLANCED: usize = 48;

/// For the columns that would otherwise start an attribute, or that only share their name with one of dates.
pub(super) fn find(scene: &Scene, findings: &[Finding]) -> Result<Vec<(usize, Chain)>> {
    let dates_named = |column: usize| {
        let Finding { mapping, doubt, .. } = &findings[column];
        let own = scene
            .draft
            .find(mapping.filled()?)
            .filter(|_| mapping.kind == MappingKind::Same && doubt.is_some());
        own.filter(|&attribute| scene.draft.attributes[attribute].values.base.is_date())
    };
    let is_open = |&column: &usize| {
        let mapping = &findings[column].mapping;
        (matches!(mapping.kind, MappingKind::New | MappingKind::Determined) || dates_named(column).is_some())
            && !mapping.is_detail()
            && scene.dataset.columns[column].conversions.is_empty()
    };
    let is_free = |attribute: usize| {
        findings.iter().all(|found| found.mapping.filled() != Some(&scene.draft.attributes[attribute].id))
    };
    let free = (0..scene.draft.attributes.len()).filter(|&attribute| is_free(attribute)).collect_vec();
    let open = (0..findings.len()).filter(is_open).filter(|_| scene.sample.joined > 0).collect_vec();
    let found = open.into_par_iter().map(|column| {
        let named = dates_named(column);
        let attributes = if named.is_some() { named.as_slice() } else { &free };
        Ok(chain_of(scene, column, attributes)?.map(|found| (column, found)))
    });
    let found = found.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    Ok(found
        .unique_by(|(_, (attribute, _))| *attribute)
        .map(|(column, (_, chain))| (column, chain))
        .collect())
}

/// With the attribute that the column then fills.
fn chain_of(scene: &Scene, column: usize, free: &[usize]) -> Result<Option<(usize, Chain)>> {
    let (values, rows) = (&scene.dataset.columns[column].values, &scene.sample.rows);
    // Spread out, since the first rows of a sorted file can all have one value.
    let step = rows.len().div_ceil(GLANCED).max(1);
    let cells = values.keyed().take(&rows.iter().copied().step_by(step).collect_vec())?.to_strings()?;
    let filled = cells.iter().filter(|text| !text.is_empty()).cloned().collect_vec();
    for chain in lossless(&filled) {
        let hash =
            |text: &String| chain.of_text(text).map_or(0, |text| canonical_hash(&text, &mut String::new()));
        let hashes = cells.iter().map(hash).collect_vec();
        let is_alike = |&&attribute: &&usize| {
            let agreeing = hashes
                .iter()
                .zip(scene.sample.attributes[attribute].hashes.iter().step_by(step))
                .filter(|(a, b)| a == b && **a != 0);
            agreeing.clone().count() * 2 > filled.len() && !agreeing.map(|(hash, _)| hash).all_equal()
        };
        let alike = free.iter().filter(is_alike).collect_vec();
        if alike.is_empty() {
            continue;
        }
        let sample =
            Sampled::new(&chain.of_values(&values.take(rows)?)?, &(0..rows.len() as Row).collect_vec())?;
        let aligned = || chain.of_values(&scene.joined.aligned[column]);
        let confirmed = same::candidates(scene, &sample, aligned, |attribute| alike.contains(&&attribute))?;
        if let Some(found) = confirmed.into_iter().find(|found| found.is_telling) {
            return Ok(Some((found.attribute, chain)));
        }
    }
    Ok(None)
}
