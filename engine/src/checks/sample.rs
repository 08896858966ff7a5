//! Whether the rows with the same keys have the same cells.

use itertools::Itertools;

use super::cells::Twin;
use super::groups::Groups;
use super::{Judged, Line, Rows, Terms};
use crate::wording::{count, number};

/// The one that is named, or else the source's primary key.
pub fn key_of(named: &[String], source: &Rows) -> Result<Vec<String>, String> {
    let own = source.headings.iter().filter(|heading| heading.is_key).map(|heading| heading.name.clone());
    let key = if named.is_empty() { own.collect() } else { named.to_vec() };
    key.iter().try_for_each(|name| source.position(name, "source").map(drop))?;
    if key.is_empty() { Err("the source has no primary key, so name the key".to_owned()) } else { Ok(key) }
}

pub(super) fn judge(terms: &Terms, sides: [&Rows; 2]) -> Result<Judged, String> {
    let blank = Rows::new(sides[0].headings.clone());
    let sides = [sides[0], if sides[1].headings.is_empty() { &blank } else { sides[1] }];
    let mut groups = Groups::new(terms, sides, &key_of(&terms.key, sides[0])?)?;
    // A target that ignores case, or that is read whole, also gives rows that were not asked for.
    groups.strays.retain(|stray| !(terms.is_partial && stray.side == 1 && !stray.is_known));
    terms.metrics.iter().try_for_each(|(name, _)| Twin::new(terms, sides, name).map(drop))?;
    let (twins, missing): (Vec<_>, Vec<_>) = sides[0]
        .headings
        .iter()
        .map(|own| Twin::new(terms, sides, &own.name).map_err(|_| own))
        .partition_result();
    let tolerance = |twin: &Twin| {
        let named = terms.metrics.iter().find(|(name, _)| sides[0].find(name) == Some(twin.columns[0]));
        named.and_then(|(_, tolerance)| tolerance.as_ref())
    };
    let (tolerances, mut scratch) = (twins.iter().map(tolerance).collect_vec(), Default::default());
    let mut differing = |rows: [usize; 2]| {
        twins
            .iter()
            .zip(&tolerances)
            .positions(|(twin, own)| !twin.agree(rows, *own, &mut scratch))
            .collect_vec()
    };
    let faulty = groups
        .pairs
        .iter()
        .map(|&rows| (rows, differing(rows)))
        .filter(|(_, columns)| !columns.is_empty())
        .collect_vec();
    let (wrong, all) =
        ((faulty.len() + groups.strays.len()) as u64, (groups.pairs.len() + groups.strays.len()) as u64);
    let is_breach = !terms.forgives(wrong, all);
    let mut judged = Judged {
        summary: format!("{} of {} agree.", number(all - wrong), count(all, "row")),
        measures: vec![terms.measure("rows that agree", [all, all - wrong].map(|rows| rows as f64))],
        ..Judged::default()
    };
    let mut add = |is_violation: bool, line: &dyn Fn() -> Line| {
        judged.violations += u64::from(is_violation);
        judged.lines.add(is_violation, line);
    };
    // MongoDB gives every document an id of its own, which a copy need not keep.
    for heading in missing.into_iter().filter(|heading| heading.declared != "objectid") {
        add(true, &|| Line { note: "Only in the source".to_owned(), ..terms.line(&heading.name) });
    }
    groups.strays.iter().for_each(|stray| add(is_breach, &|| groups.stray_line(terms, stray)));
    for (rows, column) in
        faulty.iter().flat_map(|(rows, columns)| columns.iter().map(|column| (*rows, *column)))
    {
        let threshold = || tolerances[column].map(ToString::to_string);
        add(is_breach, &|| Line { threshold: threshold(), ..groups.cell_line(terms, &twins[column], rows) });
    }
    Ok(judged)
}
