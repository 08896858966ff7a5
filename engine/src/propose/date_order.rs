//! Settles dates such as `03/04/2024`, which their own file leaves open, by a matching column in another.

use foldhash::HashSet;
use itertools::Itertools;

use crate::master::{Draft, MappingKind};
use crate::profile::Dataset;
use crate::table::Column;
use crate::values::{DateOrder, Format};
use crate::{Engine, Result, Settings};

/// Other datasets that are merged on trial with one that has open dates.
const MOST_TRIALS: usize = 3;

/// Gives the open dates of each of the `open` datasets the order under which they agree with another dataset's.
pub fn settle_date_orders(
    engine: &Engine,
    datasets: &mut [Dataset],
    open: impl Iterator<Item = usize>,
    settings: &Settings,
) -> Result<()> {
    for index in open {
        let columns = datasets[index].columns.iter().positions(|column| column.order_is_open()).collect_vec();
        if columns.is_empty() {
            continue;
        }
        let readings = [DateOrder::DayFirst, DateOrder::MonthFirst]
            .map(|order| read_as(engine, &datasets[index], &columns, order, settings));
        let readings: Vec<Dataset> = readings.into_iter().try_collect()?;
        let (mut support, mut trials) = ([0; 2], 0);
        for other in (0..datasets.len()).filter(|&other| other != index).map(|other| &datasets[other]) {
            if support[0] != support[1] || trials == MOST_TRIALS {
                break;
            }
            let worth_trying: Vec<bool> =
                readings.iter().map(|reading| shares_days(reading, &columns, other)).try_collect()?;
            trials += usize::from(worth_trying.contains(&true));
            for order in worth_trying.iter().positions(|&worth| worth) {
                support[order] = agreeing_rows(engine, other, &readings[order], &columns, settings)?;
            }
        }
        if let Some(winner) = readings
            .into_iter()
            .nth(usize::from(support[1] > support[0]))
            .filter(|_| support[0] != support[1])
        {
            datasets[index] = winner;
        }
    }
    Ok(())
}

fn read_as(
    engine: &Engine,
    dataset: &Dataset,
    columns: &[usize],
    order: DateOrder,
    settings: &Settings,
) -> Result<Dataset> {
    let mut reading = dataset.clone();
    for &column in columns {
        let old = &dataset.columns[column];
        reading.retype(
            column,
            Format { base: old.tally.date_type(), date_order: Some(order), ..old.format },
            settings,
        )?;
    }
    engine.find_keys(&mut reading, settings, 1)?;
    Ok(reading)
}

fn shares_days(dataset: &Dataset, columns: &[usize], other: &Dataset) -> Result<bool> {
    let days = |column: &Column| -> Result<HashSet<String>> {
        let add = |days: &mut HashSet<String>, text: &str, _| {
            days.extend([text[..text.floor_char_boundary(10)].to_owned()])
        };
        Ok(column.fold_values(HashSet::default, add)?.into_iter().flatten().collect())
    };
    let ours: Vec<_> =
        columns.iter().map(|&column| days(&dataset.columns[column].values.matched)).try_collect()?;
    for column in other.columns.iter().filter(|column| column.values.matches_as.is_date()) {
        let theirs = days(&column.values.matched)?;
        if ours.iter().any(|ours| !ours.is_disjoint(&theirs)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// In how many rows the columns agree with the dates that they are found to be SAME as.
fn agreeing_rows(
    engine: &Engine,
    other: &Dataset,
    dataset: &Dataset,
    columns: &[usize],
    settings: &Settings,
) -> Result<u64> {
    let draft = Draft::of(other.clone())?;
    let findings = engine.propose(&draft, dataset, settings)?.findings;
    let same = columns
        .iter()
        .map(|&column| &findings[column])
        .filter(|found| found.mapping.kind == MappingKind::Same);
    Ok(same.map(|found| found.evidence.agreeing).sum())
}
