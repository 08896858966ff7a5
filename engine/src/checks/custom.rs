//! Whether two queries give the same metrics for each group of their dimensions.

use itertools::Itertools;

use super::cells::Twin;
use super::groups::Groups;
use super::{Judged, Line, Rows, Terms};
use crate::wording::{count, number};

pub(super) fn judge(terms: &Terms, sides: [&Rows; 2]) -> Result<Judged, String> {
    // A system with no schema names no columns when it has no rows.
    let blank = Rows::new(sides.iter().flat_map(|side| side.headings.clone()).collect());
    let sides = sides.map(|side| if side.headings.is_empty() { &blank } else { side });
    let (dimensions, metrics) = roles(terms, sides);
    let groups = Groups::new(terms, sides, &dimensions)?;
    if let Some(repeat) = groups.strays.iter().find(|stray| stray.is_repeat) {
        let side = super::SIDES[repeat.side];
        return Err(match groups.label(repeat.side, repeat.row) {
            none if none.is_empty() => format!("the {side} gives several rows, so name the dimensions"),
            label => format!(
                "the {side} gives several rows for {label}. Group by the dimensions, and name them all"
            ),
        });
    }
    let twins: Vec<Twin> = metrics.iter().map(|name| Twin::new(terms, sides, name)).try_collect()?;
    let threshold = |name: &str| {
        let own = terms.metrics.iter().find(|(metric, _)| metric == name).and_then(|(_, own)| own.as_ref());
        own.unwrap_or(&terms.threshold)
    };
    let thresholds = metrics.iter().map(|name| threshold(name)).collect_vec();
    let (mut judged, mut scratch, mut agreeing) = (Judged::default(), Default::default(), 0u64);
    for stray in &groups.strays {
        judged.violations += 1;
        judged.lines.add(true, || {
            let (mut line, first) = (groups.stray_line(terms, stray), twins.first());
            let value = first.and_then(|twin| twin.cell(stray.side, stray.row)).map(super::report::kept);
            *[&mut line.source, &mut line.target][stray.side] = value;
            Line { subject: first.map_or("", Twin::name).to_owned(), ..line }
        });
    }
    for &rows in &groups.pairs {
        let before = judged.violations;
        for (twin, threshold) in twins.iter().zip(&thresholds) {
            let is_violation = !twin.agree(rows, Some(threshold), &mut scratch);
            judged.violations += u64::from(is_violation);
            let line =
                || Line { threshold: Some(threshold.to_string()), ..groups.cell_line(terms, twin, rows) };
            judged.lines.add(is_violation, line);
        }
        agreeing += u64::from(judged.violations == before);
    }
    let totals = twins.iter().filter_map(|twin| Some(terms.measure(twin.name(), twin.totals()?)));
    let sizes =
        (!dimensions.is_empty()).then(|| terms.measure("groups", sides.map(|side| side.len() as f64)));
    let summary = format!(
        "{} of {} agree.",
        number(agreeing),
        count(groups.pairs.len() + groups.strays.len(), "group")
    );
    Ok(Judged {
        summary,
        measures: totals.chain(sizes).unique_by(|it| it.metric.clone()).collect(),
        ..judged
    })
}

/// The dimensions and the metrics. Whichever are not named are the other columns. If neither are, the metrics are the numbers.
fn roles(terms: &Terms, sides: [&Rows; 2]) -> (Vec<String>, Vec<String>) {
    let (source, named) = (sides[0], terms.metrics.iter().map(|(name, _)| name.clone()).collect_vec());
    let others = |taken: &[String]| {
        let taken = taken.iter().filter_map(|name| source.find(name)).collect_vec();
        let rest = source.headings.iter().enumerate().filter(|(position, _)| !taken.contains(position));
        rest.map(|(_, heading)| heading.name.clone()).collect_vec()
    };
    let is_number = |name: &String| {
        sides
            .iter()
            .any(|side| side.find(name).is_some_and(|column| side.headings[column].kind.family.is_number()))
    };
    match (terms.key.is_empty(), named.is_empty()) {
        (true, true) => others(&[]).into_iter().partition(|name| !is_number(name)),
        (true, false) => (others(&named), named),
        (false, true) => (terms.key.clone(), others(&terms.key)),
        (false, false) => (terms.key.clone(), named),
    }
}
