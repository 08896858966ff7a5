//! Where no key joins, a reconciliation's rules may.

use itertools::Itertools;

use super::{Chosen, Search};
use crate::Result;
use crate::convert::Conversion;
use crate::master::Join;
use crate::reconcile::{Condition, Rules, Test};
use crate::wording::list;

impl Search<'_> {
    /// With no rules, some are found. They must pair half the smaller side, by more than equal cells:
    /// a join on those alone has already been weighed.
    pub(super) fn reconciled(&self, given: Option<&Rules>) -> Result<Option<Chosen>> {
        let (rules, matches, shape) =
            self.draft.reconcile(self.engine, self.dataset, given, self.settings)?;
        let conditions = rules.passes.first().map_or(&[][..], |pass| &pass.conditions);
        let says_more = |condition: &Condition| {
            let mut steps = condition.operands().into_iter().flat_map(|operand| &operand.conversions.0);
            condition.test != Test::Equal || steps.any(|step| !matches!(step, Conversion::Simplify(_)))
        };
        // Codes that each have their own prefix are two numberings, however well they meet.
        let cuts_both = |condition: &Condition| {
            condition
                .operands()
                .iter()
                .all(|operand| operand.conversions.0.first().is_some_and(Conversion::cuts))
        };
        let is_sound = conditions.iter().any(says_more)
            && !conditions.iter().any(cuts_both)
            && matches.keys * 2 >= self.draft.records.min(self.dataset.rows()) as u64;
        if given.is_none() && !is_sound {
            return Ok(None);
        }
        let reason = match conditions {
            [] => "Their text is alike.".to_owned(),
            _ => format!("In them, {}.", list(conditions.iter().map(Condition::words))),
        };
        let Join { columns, attributes, rules, .. } = Join::by(rules);
        let (columns, attributes) = (
            columns.iter().map(|id| self.dataset.position(id)),
            attributes.iter().map(|id| self.draft.position(id, self.dataset)),
        );
        Ok(Some(Chosen {
            columns: columns.try_collect()?,
            attributes: attributes.try_collect()?,
            matches,
            shape,
            reason,
            rules,
        }))
    }
}
