//! Finds the rows whose amounts add up to one row of the other side, as payments do to an invoice.

use itertools::Itertools;

use super::blocks::{Entry, within};
use super::measure::{ABSENT, Near};
use super::oriented;
use super::pass::{Contest, Found};
use crate::Result;
use crate::table::Row;

/// Unless all the candidates add up, only so many of the closest are combined, and so many at a time.
/// Among more, some would add up by chance.
const MOST_COMBINED: usize = 12;
const MOST_PARTS: usize = 4;

/// Single rows go first, so that no group takes a row that is some other's whole amount.
pub(super) fn settle(
    contest: &Contest,
    amounts: &Near,
    block: [&[Entry]; 2],
    found: &mut Found,
) -> Result<()> {
    let many = contest.pass.pairing.many().unwrap_or(0);
    let (one, amount) = (1 - many, |side: usize, row: Row| amounts.values[side].get(row as usize));
    contest.spend(block[one].iter().map(|&own| within(block[many], own, contest.range).len()).sum())?;
    for singles in [true, false] {
        for &own in
            block[one].iter().filter(|own| amount(one, own.row) != ABSENT && contest.is_free(one, own.row))
        {
            let open = within(block[many], own, contest.range).iter().map(|entry| entry.row);
            let open = open.filter(|&row| contest.is_free(many, row) && amount(many, row) != ABSENT);
            let near = open.filter_map(|row| Some((contest.distance(oriented(one, own.row, row))?, row)));
            let near = near
                .sorted_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
                .map(|near| near.1)
                .dedup()
                .collect_vec();
            let adds_up = |group: &Vec<Row>| {
                let total = group.iter().try_fold(0i128, |total, &row| total.checked_add(amount(many, row)));
                total.is_some_and(|total| amounts.distance(total, amount(one, own.row)).is_some())
            };
            // A row that is alone with its key takes all the others, if they add up.
            let groups: Vec<Vec<Row>> = match singles {
                _ if (!singles || block[one].len() == 1) && !near.is_empty() && adds_up(&near) => vec![near],
                true => near.iter().map(|&row| vec![row]).filter(adds_up).take(2).collect(),
                false => {
                    let closest = &near[..near.len().min(MOST_COMBINED)];
                    (2..=MOST_PARTS)
                        .flat_map(|parts| closest.iter().copied().combinations(parts))
                        .filter(adds_up)
                        .take(2)
                        .collect()
                }
            };
            for &row in groups.first().into_iter().flatten() {
                contest.accept(oriented(one, own.row, row), groups.len() > 1, found);
            }
        }
    }
    Ok(())
}
