//! Says which suggestions a person should look at. It judges the evidence at hand, and reads no rows.

use super::chance::{SURPRISING, Trial};
use super::same::TOO_FEW;
use super::{Evidence, Finding, Scene};
use crate::master::MappingKind;
use crate::names;
use crate::profile::TypedColumn;
use crate::settings::reaches;
use crate::wording::{count, percent};

/// A dependency can pass the test against chance on fewer rows, and still break on the next file.
const FEW_FOR_A_RULE: u64 = 30;
/// A near miss goes this share of the way from chance to always. Two mostly false flags do not.
const NEAR_LIFT: f64 = 0.5;

/// Why a column's proposed type may be wrong.
pub fn type_doubt(column: &TypedColumn) -> Option<String> {
    if column.order_is_open() {
        return Some("Its values could be dates with the day first or with the month first.".to_owned());
    }
    let (what, others) = column.nearly_typed()?;
    Some(format!("It stays text, although it holds {what} but for {}.", count(others, "cell")))
}

impl Scene<'_> {
    /// Why a proposed mapping may be wrong. `potential` are the attributes that the column is most like.
    pub(super) fn doubt(&self, column: usize, finding: &Finding, potential: &[usize]) -> Option<String> {
        if finding.mapping.is_detail() || self.dataset.columns[column].statistics.filled == 0 {
            return None;
        }
        let Evidence { compared, agreeing, .. } = finding.evidence;
        match (finding.mapping.kind, finding.mapping.attributes.first()) {
            (MappingKind::Same, Some(id)) if !reaches(agreeing, compared, self.settings.same_percent) => {
                let (share, rows) = (percent(agreeing, compared), count(compared, "row"));
                Some(format!("It is named like `{id}`, but agrees with it in only {share} of {rows}."))
            }
            // A whole header that repeats an earlier file's is evidence enough, as in the next batch of a feed.
            (MappingKind::Same, Some(id)) if compared < TOO_FEW && self.namesakes.twin.is_none() => {
                let rows = if compared == 0 {
                    "no row".to_owned()
                } else {
                    format!("only {}", count(compared, "row"))
                };
                Some(format!("It was taken for `{id}`, but {rows} could be compared."))
            }
            (MappingKind::Determined, Some(id)) if agreeing < compared => {
                Some(format!("`{id}` fixes its value in all but {}.", count(compared - agreeing, "row")))
            }
            (MappingKind::Determined, Some(id)) => {
                let seen = compared.min(self.sample.joined as u64);
                (seen < FEW_FOR_A_RULE).then(|| {
                    format!("`{id}` fixes its value, but only {} can show that.", count(seen, "row"))
                })
            }
            (MappingKind::New, _) => self.passed_over(column, potential),
            _ => None,
        }
    }

    /// An attribute that a NEW column could be all the same.
    fn passed_over(&self, column: usize, potential: &[usize]) -> Option<String> {
        let (own, attributes) = (&self.dataset.columns[column], &self.draft.attributes);
        let header = names::folded(&own.name);
        if let Some(namesake) = attributes.iter().find(|it| own.named && it.headers.contains(&header)) {
            return Some(format!("It is added as new, although it is named like `{}`.", namesake.id));
        }
        let near = potential.iter().find(|&&attribute| {
            let (ours, theirs) = self.sample.columns[column].against(&self.sample.attributes[attribute]);
            let trial = Trial::of_agreement(ours, theirs);
            trial.held * 2.0 > trial.tried && trial.lift() >= NEAR_LIFT && trial.surprise() >= SURPRISING
        })?;
        Some(format!(
            "It is added as new, although it agrees with `{}` in most rows that have both.",
            attributes[*near].id
        ))
    }
}
