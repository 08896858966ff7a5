//! Tells which of the compared fields differ in a pair.

use foldhash::HashMap;
use rayon::prelude::*;

use super::measure::{ABSENT, Form, Measure};
use super::rules::{Condition, Operand};
use super::{Pair, Sides, both};
use crate::Result;
use crate::convert::{Chain, Conversion};
use crate::table::{Mapped, Row};
use crate::values::canonical_hash;

pub(super) struct Field {
    pub measure: Measure,
    /// Of the cells before any conversion. They tell an empty cell from one that no conversion took.
    written: Option<[Mapped<u64>; 2]>,
    /// For a sum: by a row of each side, the total of the rows that it pairs with.
    totals: Option<[HashMap<Row, i128>; 2]>,
}

impl Field {
    pub fn all(conditions: &[Condition], sides: Sides) -> Result<Vec<Self>> {
        let field = |condition: &Condition| {
            let measure = Measure::new(condition, sides, [None; 2], Form::Canonical)?;
            let is_plain = matches!(measure, Measure::Equal(_))
                && condition.operands().iter().all(|it| it.conversions.is_empty());
            let written = |side: usize| {
                let bare = Operand { conversions: Chain::default(), ..condition.operands()[side].clone() };
                bare.cells(sides[side], None, true)?.map_values(canonical_hash)
            };
            let totals = condition.is_sum().then(Default::default);
            Ok(Self { measure, written: (!is_plain).then(|| both(written)).transpose()?, totals })
        };
        conditions.par_iter().map(field).collect()
    }

    /// A sum is only known once all the pairs are.
    pub fn add_up(&mut self, pairs: &[Pair]) {
        let (Some(totals), Measure::Near(near)) = (&mut self.totals, &self.measure) else { return };
        for (pair, side) in pairs.iter().flat_map(|pair| [(pair, 0), (pair, 1)]) {
            let (total, value) = (
                totals[side].entry(pair.rows[side]).or_default(),
                near.values[1 - side].get(pair.rows[1 - side] as usize),
            );
            *total = total.saturating_add(if value == ABSENT { 0 } else { value });
        }
    }

    pub fn is_sum(&self) -> bool {
        self.totals.is_some()
    }

    /// What each side of a pair's group adds up to.
    pub fn sums(&self, rows: [Row; 2]) -> Option<[i128; 2]> {
        let totals = self.totals.as_ref()?;
        Some([*totals[1].get(&rows[1])?, *totals[0].get(&rows[0])?])
    }

    /// Two empty cells agree, and so do two that are written alike but that the test cannot read.
    #[inline]
    pub fn differs(&self, rows: [Row; 2]) -> bool {
        // Small enough to be inlined, so that many pairs' reads of memory overlap.
        let is_equal = matches!(&self.measure, Measure::Equal([ours, theirs])
            if ours[rows[0] as usize] == theirs[rows[1] as usize] && ours[rows[0] as usize] != 0);
        !is_equal && self.fails(rows)
    }

    fn fails(&self, rows: [Row; 2]) -> bool {
        if let (Some([ours, theirs]), Measure::Near(near)) = (self.sums(rows), &self.measure) {
            return near.distance(ours, theirs).is_none();
        }
        let is_unread = || !self.measure.has(0, rows[0]) && !self.measure.has(1, rows[1]);
        let is_alike = || {
            self.written.as_ref().is_none_or(|cells| cells[0][rows[0] as usize] == cells[1][rows[1] as usize])
        };
        self.measure.distance(rows).is_none() && !(is_unread() && is_alike())
    }
}

impl Condition {
    /// Whether a table says what one side's values stand for.
    pub(super) fn has_lookup(&self) -> bool {
        self.operands()
            .iter()
            .flat_map(|it| &it.conversions.0)
            .any(|step| matches!(step, Conversion::Lookup(_)))
    }
}
