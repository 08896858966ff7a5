//! Says whether a key pairs rows one to one, refers to a list, or gathers the parts of a sum.

use itertools::Itertools;

use super::Search;
use super::trial::Key;
use crate::Result;
use crate::convert::{Chain, Conversion, Scale};
use crate::profile::Role;
use crate::reconcile::measure::{ABSENT, Form, Measure};
use crate::reconcile::oriented;
use crate::reconcile::rules::{Amount, Condition, Operand, Pairing, Test};

/// A side refers to a list if this share of its keys repeat. Fewer are duplicates, which should show.
const REPEATED: f64 = 0.2;
const MOST_AMOUNTS: usize = 6;

impl Search<'_> {
    /// Also gives the amounts that add up, if any do.
    pub fn shape(&self, key: &Key) -> Result<(Pairing, Option<Condition>)> {
        let met = key
            .blocks
            .iter()
            .flat_map(|blocks| &blocks.rows)
            .filter(|rows| rows.iter().all(|rows| !rows.is_empty()))
            .collect_vec();
        let repeated = [0, 1].map(|side| met.iter().filter(|rows| rows[side].len() > 1).count());
        let many = usize::from(repeated[1] > repeated[0]);
        if repeated[many] == 0 || repeated[1 - many] * 4 > repeated[many] {
            return Ok((Pairing::OneToOne, None));
        }
        let groups = met
            .iter()
            .filter(|rows| rows[many].len() > 1 && rows[many].len() <= 100 && rows[1 - many].len() == 1)
            .collect_vec();
        let rows = [0, 1].map(|side| groups.iter().flat_map(|rows| rows[side].iter().copied()).collect_vec());
        let amounts = |side: usize| {
            let columns =
                self.sides[side].columns.iter().map(|column| (Amount::rank(column, self.settings), column));
            let columns = columns.filter(|(rank, column)| {
                rank.is_some()
                    || matches!(column.role, Role::Amount | Role::Quantity) && column.values.extent.scale <= 8
            });
            columns
                .sorted_by_key(|(rank, _)| rank.unwrap_or(usize::MAX))
                .take(MOST_AMOUNTS)
                .map(|(_, column)| &column.id)
                .collect_vec()
        };
        let negated = Chain::from(Conversion::Scale(Scale::negation()));
        let mut is_duplicated = false;
        for ((one, parts), chain) in amounts(1 - many)
            .into_iter()
            .cartesian_product(amounts(many))
            .cartesian_product([Chain::default(), negated])
        {
            let sum = Condition::of(
                oriented(many, Operand::of(parts, chain), Operand::of(one, Chain::default())),
                Test::Sum { tolerance: None },
            );
            let Measure::Near(near) =
                Measure::new(&sum, self.sides, rows.each_ref().map(|rows| Some(&rows[..])), Form::Key)?
            else {
                continue;
            };
            let (mut parts, mut adding, mut repeating) = (near.values[many].iter(), 0, 0);
            for (group, whole) in groups.iter().zip(near.values[1 - many].iter()) {
                let own = parts.by_ref().take(group[many].len()).collect_vec();
                let total = own
                    .iter()
                    .try_fold(0i128, |total, &part| total.checked_add(part).filter(|_| part != ABSENT));
                adding += usize::from(total == Some(whole) && whole != 0);
                repeating += usize::from(whole != ABSENT && own.iter().all(|&part| part == whole));
            }
            if adding > 0 && adding * 3 >= groups.len() {
                return Ok((Pairing::with_many(many), Some(sum)));
            }
            is_duplicated |= repeating * 2 > groups.len() && repeated[many] * 2 < met.len();
        }
        let is_list =
            !is_duplicated && repeated[many] > 1 && repeated[many] as f64 >= REPEATED * met.len() as f64;
        Ok((if is_list { Pairing::with_many(many) } else { Pairing::OneToOne }, None))
    }
}
