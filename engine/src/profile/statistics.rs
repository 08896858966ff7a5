//! Counts and ranges of one column, from a single pass.

use std::cmp::{Ordering, Reverse};

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::head::head;
use crate::table::Column;
use crate::values::number::Plain;
use crate::values::{BaseType, Values};
use crate::{Result, sample};

/// Up to this many stored values are all counted. Of more, a share chosen by hash is.
const COUNTED_EXACTLY: usize = (1 << 17) + 1;
const COUNTED_BY_HASH: usize = 1 << 15;
/// Rows searched for common values that the hash may have passed over.
const SEARCHED_ROWS: usize = 4096;
const MOST_FREQUENT: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Statistics {
    pub empty: u64,
    pub distinct: u64,
    /// Set for a large column of mostly different values. The error is about 1%.
    pub distinct_is_estimate: bool,
    pub min: Option<String>,
    pub max: Option<String>,
    /// The commonest of the values that repeat. Their counts are exact.
    pub most_frequent: Vec<Frequency>,
    /// Cells that are not empty.
    #[serde(skip)]
    pub filled: u64,
    /// The chance that two different rows hold the same value.
    #[serde(skip)]
    pub collision: f64,
    /// Bytes of the shortest and longest value.
    #[serde(skip)]
    pub lengths: (usize, usize),
    /// The share of values that have a space, or are one word with small letters.
    #[serde(skip)]
    pub prose: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frequency {
    pub value: String,
    pub rows: u64,
}

#[derive(Default)]
struct Part {
    filled: u64,
    /// The least and the greatest value, each after its rank.
    range: Option<[(u128, String); 2]>,
    lengths: Option<(usize, usize)>,
    counts: HashMap<u64, u64>,
}

impl Statistics {
    pub fn of(values: &Values) -> Result<Self> {
        let column = &values.shown;
        let stored = column.stored_values();
        let one_in =
            if stored <= COUNTED_EXACTLY { 1 } else { (stored / COUNTED_BY_HASH).next_power_of_two() as u64 };
        let by_hash = |hash: u64| hash & (one_in - 1) == 0;
        let searched = column.take(&sample::of_size(column.rows(), SEARCHED_ROWS, 0))?.to_strings()?;
        let searched = searched.iter().filter(|text| !text.is_empty()).collect_vec();
        let common: foldhash::HashSet<u64> =
            searched.iter().map(|text| xxh3_64(text.as_bytes())).duplicates().collect();

        let by_value = values.base == BaseType::Decimal;
        let mut total = Part::default();
        for part in column.fold_values(Part::default, |part, text, rows| {
            part.filled += rows;
            part.widen(text, by_value);
            let hash = xxh3_64(text.as_bytes());
            if by_hash(hash) || common.contains(&hash) {
                *part.counts.entry(hash).or_default() += rows;
            }
        })? {
            total.absorb(part, by_value);
        }

        // A common value stands for itself, and any other for those that the hash passed over.
        let weight = |hash: &u64| if common.contains(hash) { 1 } else { one_in };
        let rows = column.rows() as u64;
        let pairs = |count: u64| u128::from(count) * u128::from(count.saturating_sub(1));
        let colliding: u128 =
            total.counts.iter().map(|(hash, &count)| pairs(count) * u128::from(weight(hash))).sum();
        let repeats: u64 = total.counts.iter().map(|(hash, count)| (count - 1) * weight(hash)).sum();
        let counted: u64 = total.counts.keys().map(weight).sum();
        let (min, max) = total.range.map(|[min, max]| (min.1, max.1)).unzip();
        let is_word = |text: &str| text.chars().all(char::is_alphabetic) && text.contains(char::is_lowercase);
        let prose = searched.iter().filter(|text| text.trim().contains(' ') || is_word(text)).count();
        Ok(Self {
            empty: rows - total.filled,
            // Of the two estimates, the one of the smaller quantity has the smaller error.
            distinct: if repeats < counted {
                total.filled.saturating_sub(repeats)
            } else {
                counted.min(total.filled)
            },
            distinct_is_estimate: one_in > 1,
            min,
            max,
            most_frequent: most_frequent(column, &total.counts)?,
            filled: total.filled,
            collision: (colliding + pairs(rows - total.filled)) as f64 / pairs(rows).max(1) as f64,
            lengths: total.lengths.unwrap_or_default(),
            prose: prose as f64 / searched.len().max(1) as f64,
        })
    }

    /// Whether nearly all its values are different.
    pub fn is_key_like(&self) -> bool {
        self.filled > 0 && self.distinct * 10 >= self.filled * 9
    }

    /// Whether a repeated value was seen. If none was and the count is an estimate, there may still be one.
    pub fn has_repeats(&self) -> bool {
        !self.most_frequent.is_empty()
    }
}

impl Part {
    #[inline(always)]
    fn widen(&mut self, text: &str, by_value: bool) {
        let (shortest, longest) = self.lengths.unwrap_or((usize::MAX, 0));
        self.lengths = Some((shortest.min(text.len()), longest.max(text.len())));
        // Nearly every value is settled by its rank.
        let rank = if by_value { Plain::rank(text) } else { head(text.as_bytes()).swap_bytes() };
        let ends = self.range.get_or_insert_with(|| [(); 2].map(|()| (rank, text.to_owned())));
        if rank <= ends[0].0 || rank >= ends[1].0 {
            for (end, beyond) in ends.iter_mut().zip([Ordering::Less, Ordering::Greater]) {
                if rank.cmp(&end.0).then_with(|| order(text, &end.1, by_value)) == beyond {
                    end.0 = rank;
                    text.clone_into(&mut end.1);
                }
            }
        }
    }

    fn absorb(&mut self, other: Self, by_value: bool) {
        self.filled += other.filled;
        other.range.iter().flatten().for_each(|end| self.widen(&end.1, by_value));
        self.lengths =
            self.lengths.into_iter().chain(other.lengths).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        if self.counts.is_empty() {
            self.counts = other.counts;
        } else {
            other.counts.into_iter().for_each(|(hash, rows)| *self.counts.entry(hash).or_default() += rows);
        }
    }
}

#[inline]
fn order(left: &str, right: &str, by_value: bool) -> Ordering {
    if by_value { Plain::order(left, right) } else { left.cmp(right) }
}

fn most_frequent(column: &Column, counts: &HashMap<u64, u64>) -> Result<Vec<Frequency>> {
    let repeated = counts.iter().filter(|(_, rows)| **rows > 1).map(|(&hash, &rows)| (Reverse(rows), hash));
    let top = repeated.k_smallest(MOST_FREQUENT).collect_vec();
    let mut wanted = top.clone();
    let mut found = Vec::new();
    column.find(top.len(), |text| {
        let hash = xxh3_64(text.as_bytes());
        let place = wanted.iter().position(|entry| entry.1 == hash);
        found.extend(
            place.map(|place| Frequency { value: text.to_owned(), rows: wanted.swap_remove(place).0.0 }),
        );
        place.is_some()
    })?;
    found.sort_by(|a, b| b.rows.cmp(&a.rows).then_with(|| a.value.cmp(&b.value)));
    Ok(found)
}
