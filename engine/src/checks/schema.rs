//! Whether two tables have the same columns, of types that agree.

use itertools::Itertools;

use super::{Family, Heading, Judged, Line, Rows, Terms};
use crate::wording::{count, number};

pub(super) fn judge(terms: &Terms, [source, target]: [&Rows; 2]) -> Judged {
    let partners = source.headings.iter().map(|own| target.find(&own.name)).collect_vec();
    let paired = source
        .headings
        .iter()
        .zip(&partners)
        .map(|(own, partner)| [Some(own), partner.map(|it| &target.headings[it])]);
    let extra =
        target.headings.iter().enumerate().filter(|(position, _)| !partners.contains(&Some(*position)));
    let columns = paired.chain(extra.map(|(_, theirs)| [None, Some(theirs)])).collect_vec();
    let wrong = columns.iter().filter(|&&both| fault(both).is_some()).count() as u64;
    let is_breach = !terms.forgives(wrong, columns.len() as u64);
    let mut judged = Judged {
        summary: format!(
            "{} of {} agree.",
            number(columns.len() as u64 - wrong),
            count(columns.len(), "column")
        ),
        violations: if is_breach { wrong } else { 0 },
        measures: vec![terms.measure("columns", [source, target].map(|side| side.headings.len() as f64))],
        ..Judged::default()
    };
    for both in columns {
        let [source, target] = both.map(|heading| heading.map(|it| it.declared.clone()));
        let (name, note) =
            (both[0].or(both[1]).map_or("", |it| &it.name), fault(both).unwrap_or_default().to_owned());
        judged.lines.add(is_breach && !note.is_empty(), || Line { source, target, note, ..terms.line(name) });
    }
    judged
}

fn fault(both: [Option<&Heading>; 2]) -> Option<&'static str> {
    match both {
        [Some(ours), Some(theirs)]
            if ours.kind.family == Family::Other && theirs.kind.family == Family::Other =>
        {
            (ours.declared != theirs.declared).then_some("They are different types")
        }
        [Some(ours), Some(theirs)] => ours.kind.misfit(theirs.kind),
        [_, None] => Some("Only in the source"),
        [None, _] => Some("Only in the target"),
    }
}
