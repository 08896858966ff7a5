//! Compares any two accepted datasets, under the names and types that they were accepted with.

use std::sync::Arc;

use converge_engine::compare::{CompareOptions, CompareReport};
use converge_engine::export::Sheet;
use converge_engine::merge::{DatasetReport, MergeReport};
use converge_engine::profile::Dataset;
use converge_engine::values::Tolerance;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Address, App, Table, compute};
use crate::error::{Error, Result};
use crate::store::DatasetId;

/// Which datasets to compare, and how.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub datasets: [DatasetId; 2],
    pub key: Vec<String>,
    pub exact: bool,
    pub tolerance: Option<Tolerance>,
}

pub struct Compared {
    pub report: CompareReport,
    pub datasets: [DatasetReport; 2],
    /// What the report calls each side's columns, in the files' order.
    pub column_names: [Vec<String>; 2],
    pairing: Pairing,
    identity: String,
    common: Sheet,
    /// The rows that only the left has, and only the right.
    only: Vec<Sheet>,
}

impl Compared {
    /// The rows that only one side has or, with no side, those that both have.
    pub fn table(&self, side: Option<usize>) -> Result<Table> {
        let sheet = side
            .map_or(Some(&self.common), |side| self.only.get(side))
            .ok_or_else(|| Error::not_found("side", side.unwrap_or_default()))?;
        Ok(Table {
            sheet: sheet.clone(),
            address: Address::Comparison { pairing: self.pairing.clone(), side },
            identity: format!("{} {side:?}", self.identity),
        })
    }
}

impl App {
    pub async fn compare(&self, pairing: Pairing) -> Result<Arc<Compared>> {
        let sides = [self.locate(pairing.datasets[0]).await?, self.locate(pairing.datasets[1]).await?];
        // A cursor on a comparison outlives every new master that leaves its two datasets alone.
        let inputs = sides.each_ref().map(|(snapshot, position)| {
            (
                {
                    let stored = &snapshot.manifest().datasets[*position];
                    (&stored.latest.reading, stored.number(), stored.edits, &stored.latest.adds_by)
                },
                &snapshot.manifest().recipe.datasets[*position].columns,
            )
        });
        let identity = format!(
            "{pairing:?} {:032x}",
            xxh3_128(&serde_json::to_vec(&(inputs, &sides[0].0.entity.settings.0))?)
        );
        let versions = sides.each_ref().map(|(snapshot, _)| snapshot.version());
        let compare = async {
            let settings = sides[0].0.entity.settings.0.clone();
            let read = |side: usize| {
                self.read(
                    &self.job_engine,
                    &sides[side].0.manifest().datasets[sides[side].1],
                    &sides[side].0.entity.settings.0,
                )
            };
            let (left, right) = futures::try_join!(read(0), read(1))?;
            let entries = sides
                .each_ref()
                .map(|(snapshot, position)| snapshot.manifest().recipe.datasets[*position].clone());
            let datasets = sides
                .each_ref()
                .map(|(snapshot, position)| with_all_matches(&snapshot.manifest().report, *position));
            let identity = identity.clone();
            compute(&self.job_engine, move |engine| {
                let mut both: [Dataset; 2] = [left, right].map(Arc::unwrap_or_clone);
                for (dataset, entry) in both.iter_mut().zip(&entries) {
                    engine.conform(dataset, entry, &settings)?;
                    // Found again, since a key that only numbers the rows must not pair them.
                    dataset.keys.clear();
                }
                let column_names = both
                    .each_ref()
                    .map(|dataset| dataset.columns.iter().map(|column| column.name.clone()).collect());
                let options = CompareOptions {
                    key: pairing.key.clone(),
                    exact: pairing.exact,
                    tolerance: pairing.tolerance.clone(),
                    same_feed: false,
                };
                let comparison = engine.compare_datasets(both, &options, &settings)?;
                let (common, only) = (comparison.common(engine)?, comparison.sheets(engine)?.split_off(1));
                Ok(Compared {
                    report: comparison.report,
                    datasets,
                    column_names,
                    pairing,
                    identity,
                    common,
                    only,
                })
            })
            .await
        };
        self.memos.comparisons.get(format!("{identity} {versions:?}"), compare).await
    }
}

/// A proposal ranks only the attributes that were there before its dataset. In the whole master a
/// column also matches the attribute that it started, and later ones that were found to be like that.
fn with_all_matches(master: &MergeReport, position: usize) -> DatasetReport {
    let mut dataset = DatasetReport::clone(&master.datasets[position]);
    let later = master.datasets[position + 1..].iter().flat_map(|later| &later.profile.columns);
    let likeness =
        later.filter_map(|column| Some((column.mapping.into.as_ref()?, &column.potential_matches)));
    let alike = likeness
        .flat_map(|(started, matches)| matches.iter().map(move |earlier| (earlier, started)))
        .into_group_map();
    for column in &mut dataset.profile.columns {
        let own = column.mapping.into.iter().chain(&column.mapping.attributes);
        let since = own.clone().take(1).filter_map(|name| alike.get(name)).flatten().copied();
        column.potential_matches =
            own.chain(&column.potential_matches).chain(since).unique().cloned().collect();
    }
    dataset
}
