//! A few facts about each column of a table, which are enough to choose a key with another table's.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::profile::{Dataset, Role, TypedColumn, is_generic};
use crate::propose::SHORT_NUMBER;
use crate::values::{BaseType, KeyForm};
use crate::{Error, Result, Settings, names};

/// The columns that are outlined, and the keys that are sketched before the other table is known.
const MOST_COLUMNS: usize = 200;
const MOST_KEYS: usize = 2;
const MOST_PARTS: usize = 4;
/// Up to here, it costs little to sample the amounts and times too.
const FEW_ROWS: u64 = 250_000;
/// Columns correspond if this share of the smaller one's values are in the other.
const LEAST_OVERLAP: f64 = 0.1;
/// Columns tell rows apart together if they could take this many times more values than there are rows.
const ROOM: f64 = 100.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub rows: u64,
    columns: Vec<Trait>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Trait {
    id: String,
    /// Its folded header, if that says what it names.
    name: Option<String>,
    role: Role,
    distinct: u64,
    is_unique: bool,
    /// Whether any other numbering or calendar would have its values too.
    is_common: bool,
    /// There is none of a large table's amounts or times. Only its name can speak for it.
    values: Option<Lowest>,
}

/// The lowest hashes of a set, which are a fair sample that every other set takes alike.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lowest(BTreeSet<u64>);

/// Column ids, pairwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BaselineKey {
    pub left: Vec<String>,
    pub right: Vec<String>,
}

/// Keeps the hashes that could be among the lowest.
pub(super) struct Sieve {
    kept: Vec<u64>,
    bound: u64,
}

impl Sieve {
    pub fn new() -> Self {
        Self { kept: Vec::new(), bound: u64::MAX }
    }

    #[inline(always)]
    pub fn add(&mut self, hash: u64) {
        if hash <= self.bound {
            self.keep(hash);
        }
    }

    fn keep(&mut self, hash: u64) {
        self.kept.push(hash);
        if self.kept.len() == 2 * Lowest::SIZE {
            self.kept.sort_unstable();
            self.kept.dedup();
            self.kept.truncate(Lowest::SIZE);
            self.bound = self.kept.get(Lowest::SIZE - 1).copied().unwrap_or(u64::MAX);
        }
    }
}

impl Lowest {
    const SIZE: usize = 512;

    pub fn of(parts: impl IntoIterator<Item = Sieve>) -> Self {
        let hashes = parts.into_iter().flat_map(|part| part.kept);
        Self(hashes.sorted_unstable().dedup().take(Self::SIZE).collect())
    }

    /// The share of the smaller set that is in the larger.
    pub fn overlap(&self, other: &Self) -> f64 {
        let bound = [self, other]
            .iter()
            .filter_map(|set| set.0.last().filter(|_| set.0.len() == Self::SIZE))
            .min()
            .copied();
        let [ours, theirs] = [self, other].map(|set| set.0.range(..=bound.unwrap_or(u64::MAX)).count());
        self.0.intersection(&other.0).count() as f64 / ours.min(theirs).max(1) as f64
    }
}

impl Trait {
    fn of(column: &TypedColumn, settings: &Settings) -> Result<Self> {
        let (seen, cells) = (&column.statistics, column.values.keyed());
        let is_whole = column.values.matches_as == BaseType::Decimal && column.values.extent.scale == 0;
        let add = |(sieve, scratch): &mut (Sieve, String), text: &str, _| {
            sieve.add(xxh3_64(KeyForm::Zeros.of(text, scratch).as_bytes()));
        };
        let is_sampled = cells.dictionary().is_some()
            || seen.filled <= FEW_ROWS
            || matches!(column.role, Role::Identifier | Role::FreeText);
        let parts =
            is_sampled.then(|| cells.fold_values(|| (Sieve::new(), String::new()), add)).transpose()?;
        Ok(Self {
            id: column.id.clone(),
            name: (column.named && !is_generic(&column.name, settings)).then(|| names::folded(&column.name)),
            role: column.role,
            distinct: seen.distinct,
            is_unique: seen.is_key_like() && seen.filled > seen.empty,
            is_common: column.role == Role::Date || (is_whole && seen.lengths.0 < SHORT_NUMBER),
            values: parts.map(|parts| Lowest::of(parts.into_iter().map(|part| part.0))),
        })
    }

    fn overlap(&self, other: &Self) -> Option<f64> {
        Some(self.values.as_ref()?.overlap(other.values.as_ref()?))
    }

    fn could_be_key(&self) -> bool {
        self.is_unique && matches!(self.role, Role::Identifier | Role::FreeText)
    }
}

impl Outline {
    pub fn of(dataset: &Dataset, settings: &Settings) -> Result<Self> {
        let columns = dataset.columns.par_iter().take(MOST_COLUMNS).map(|column| Trait::of(column, settings));
        Ok(Self { rows: dataset.rows() as u64, columns: columns.collect::<Result<_>>()? })
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.id.as_str())
    }

    /// Those that another table will most likely share, best first.
    pub fn likely_keys(&self) -> Vec<Vec<String>> {
        let singles = self
            .columns
            .iter()
            .filter(|column| column.could_be_key())
            .sorted_by_key(|column| (column.role, column.is_common));
        match singles.take(MOST_KEYS).map(|column| vec![column.id.clone()]).collect_vec() {
            singles if singles.is_empty() => {
                let parts = enough(self.columns.iter().map(|column| [column; 2]).collect(), self.rows);
                Vec::from_iter(
                    Some(parts.iter().map(|part| part[0].id.clone()).collect_vec())
                        .filter(|key| !key.is_empty()),
                )
            }
            singles => singles,
        }
    }

    fn column(&self, id: &str) -> Option<&Trait> {
        let alike = || {
            self.columns
                .iter()
                .filter(|column| names::folded(&column.id) == names::folded(id))
                .exactly_one()
                .ok()
        };
        self.columns.iter().find(|column| column.id == id).or_else(alike)
    }

    /// 1 where it is not known.
    pub(super) fn overlap(&self, own: &str, other: &Self, theirs: &str) -> f64 {
        self.column(own)
            .zip(other.column(theirs))
            .and_then(|(ours, theirs)| ours.overlap(theirs))
            .unwrap_or(1.0)
    }
}

/// The fewest of the column pairs that tell so many rows apart, amounts last. There are none if all do not.
fn enough(mut pairs: Vec<[&Trait; 2]>, rows: u64) -> Vec<[&Trait; 2]> {
    pairs.retain(|pair| pair[0].role != Role::Counter && pair[0].distinct > 1);
    pairs.sort_by_key(|pair| (pair[0].role >= Role::Quantity, std::cmp::Reverse(pair[0].distinct)));
    let room = |parts: &[[&Trait; 2]]| {
        parts.iter().map(|pair| pair[0].distinct.min(pair[1].distinct) as f64).product::<f64>()
    };
    let parts = (1..=pairs.len().min(MOST_PARTS)).find(|&parts| room(&pairs[..parts]) >= ROOM * rows as f64);
    pairs.truncate(parts.unwrap_or(0));
    pairs
}

impl BaselineKey {
    /// From `NAME` or `LEFT=RIGHT` for each part.
    pub fn parse(parts: &[String]) -> Self {
        let (left, right) = parts
            .iter()
            .map(|part| part.split_once('=').unwrap_or((part, part)))
            .map(|(a, b)| (a.to_owned(), b.to_owned()))
            .unzip();
        Self { left, right }
    }

    pub fn is_empty(&self) -> bool {
        self.left.is_empty()
    }

    pub fn of(&self, side: usize) -> &[String] {
        [&self.left, &self.right][side]
    }

    /// With the columns' own ids, in whatever case they were typed.
    pub fn resolved(&self, outlines: [&Outline; 2]) -> Result<Self> {
        let [left, right] = super::both(|side| {
            let own = |name: &String| {
                let unknown = || Error::UnknownColumn {
                    file: ["the left side", "the right side"][side].to_owned(),
                    name: name.clone(),
                    known: crate::wording::list(
                        outlines[side].columns().take(30).map(|id| format!("`{id}`")),
                    ),
                };
                outlines[side].column(name).map(|column| column.id.clone()).ok_or_else(unknown)
            };
            self.of(side).iter().map(own).collect()
        })?;
        Ok(Self { left, right })
    }

    /// Columns that correspond as they are written, and that tell the rows of a side apart.
    pub fn between(outlines: [&Outline; 2]) -> Self {
        let score = |[ours, theirs]: [&Trait; 2]| {
            let is_named = ours.name.is_some() && ours.name == theirs.name;
            let overlap = ours.overlap(theirs).filter(|&overlap| {
                overlap >= LEAST_OVERLAP && (is_named || !(ours.is_common && ours.is_unique))
            });
            let size =
                ours.distinct.min(theirs.distinct) as f64 / ours.distinct.max(theirs.distinct).max(1) as f64;
            (overlap.is_some() || is_named)
                .then(|| overlap.unwrap_or(0.0) * (0.5 + size / 2.0) + if is_named { 0.2 } else { 0.0 })
        };
        let all = outlines[0].columns.iter().cartesian_product(&outlines[1].columns).map(<[&Trait; 2]>::from);
        let ranked = all
            .filter_map(|pair| Some((score(pair)?, pair)))
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
            .map(|(_, pair)| pair);
        let mut pairs: Vec<[&Trait; 2]> = Vec::new();
        for pair in ranked {
            if pairs.iter().all(|known| known[0].id != pair[0].id && known[1].id != pair[1].id) {
                pairs.push(pair);
            }
        }
        let single = |is_key: fn(&[&Trait; 2]) -> bool| {
            let singles = pairs.iter().filter(|pair| is_key(pair) && pair[0].overlap(pair[1]) > Some(0.0));
            singles.min_by_key(|pair| pair[0].role).map(|&pair| vec![pair])
        };
        let parts = single(|pair| pair.iter().all(|column| column.could_be_key()))
            .or_else(|| {
                single(|pair| {
                    pair.iter().any(|it| it.could_be_key())
                        && pair.iter().all(|it| {
                            it.distinct * 4 > pair[0].distinct.max(pair[1].distinct) && !it.is_common
                        })
                })
            })
            .or_else(|| {
                Some(enough(pairs.clone(), outlines[0].rows.max(outlines[1].rows)))
                    .filter(|parts| !parts.is_empty())
            })
            .or_else(|| {
                pairs
                    .iter()
                    .find(|pair| pair.iter().all(|column| column.could_be_key()))
                    .map(|&pair| vec![pair])
            });
        let (left, right) =
            parts.unwrap_or_default().iter().map(|pair| (pair[0].id.clone(), pair[1].id.clone())).unzip();
        Self { left, right }
    }
}
