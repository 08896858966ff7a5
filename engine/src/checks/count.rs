//! Whether two tables have as many rows.

use super::{Judged, Line, Rows, SIDES, Terms};
use crate::wording::{count, number};

pub(super) fn judge(terms: &Terms, sides: [&Rows; 2]) -> Result<Judged, String> {
    let rows = |side: usize| {
        let rows = sides[side].cell(0, 0).and_then(|text| text.parse::<u64>().ok());
        rows.ok_or_else(|| format!("the {} gave no count", SIDES[side]))
    };
    let [ours, theirs] = [rows(0)?, rows(1)?];
    let is_violation = !terms.threshold.allows_units(ours.into(), theirs.into(), 0);
    let mut judged = Judged {
        summary: format!("{} in the source, and {} in the target.", count(ours, "row"), number(theirs)),
        violations: is_violation.into(),
        measures: vec![terms.measure("rows", [ours as f64, theirs as f64])],
        ..Judged::default()
    };
    judged.lines.add(is_violation, || Line {
        source: Some(ours.to_string()),
        target: Some(theirs.to_string()),
        difference: Some((i128::from(theirs) - i128::from(ours)).to_string()),
        threshold: Some(terms.threshold.to_string()),
        ..terms.line("rows")
    });
    Ok(judged)
}
