//! Settles what a file leaves open, such as `03/04/2024` and `1,250`, by what other files show.

use foldhash::HashSet;
use itertools::Itertools;

use super::Steer;
use crate::master::{Draft, MappingKind};
use crate::profile::{Dataset, TypedColumn};
use crate::table::Column;
use crate::values::{DateOrder, Format};
use crate::{Engine, Result, Settings};

/// Other datasets that are merged on trial with one that has open dates.
const MOST_TRIALS: usize = 3;

/// Each of the `open` datasets first follows a file with its header. Dates that are still open get
/// the order under which they agree with another dataset's. The `earlier` ones are already merged.
pub fn settle_formats(
    engine: &Engine,
    earlier: &[&Dataset],
    datasets: &mut [Dataset],
    open: impl Iterator<Item = usize>,
    settings: &Settings,
) -> Result<()> {
    for index in open {
        follow_twin(engine, earlier, datasets, index, settings)?;
        let columns = datasets[index].columns.iter().positions(|column| column.order_is_open()).collect_vec();
        if columns.is_empty() {
            continue;
        }
        let readings = [DateOrder::DayFirst, DateOrder::MonthFirst]
            .map(|order| read_as(engine, &datasets[index], &columns, order, settings));
        let readings: Vec<Dataset> = readings.into_iter().try_collect()?;
        let (mut support, mut trials) = ([0; 2], 0);
        for other in earlier.iter().copied().chain(&datasets[..index]).chain(&datasets[index + 1..]) {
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

fn follow_twin(
    engine: &Engine,
    earlier: &[&Dataset],
    datasets: &mut [Dataset],
    index: usize,
    settings: &Settings,
) -> Result<()> {
    let own = &datasets[index];
    let is_open = |column: &TypedColumn| {
        column.order_is_open() || (own.decimal_mark.is_none() && column.tally.mark_is_open())
    };
    let open = own.columns.iter().positions(is_open).collect_vec();
    let twins = earlier.iter().copied().chain(&*datasets).filter(|other| {
        !open.is_empty() && other.file.reading.header && other.file.table.names == own.file.table.names
    });
    let mark = twins.clone().filter_map(|twin| twin.decimal_mark).all_equal_value().ok();
    let order = twins.filter_map(|twin| twin.date_order).all_equal_value().ok();
    if mark.is_none() && order.is_none() {
        return Ok(());
    }
    let own = &mut datasets[index];
    own.decimal_mark = own.decimal_mark.or(mark);
    for position in open {
        own.retype(
            position,
            own.columns[position].tally.format(own.decimal_mark.unwrap_or_default(), order, false),
            settings,
        )?;
    }
    if own.keys.iter().any(|key| !key.is_chosen()) {
        engine.find_keys(own, settings, own.keys.len())
    } else {
        Ok(())
    }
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
    if reading.keys.iter().all(|key| !key.is_chosen()) {
        engine.find_keys(&mut reading, settings, dataset.keys.len().max(1))?;
    }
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
    let findings = engine.propose(&draft, dataset, &Steer::default(), settings)?.findings;
    let same = columns
        .iter()
        .map(|&column| &findings[column])
        .filter(|found| found.mapping.kind == MappingKind::Same);
    Ok(same.map(|found| found.evidence.agreeing).sum())
}
