//! Seeded samples of row numbers.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::Settings;
use crate::table::Row;

/// Fewer rows would rule out too little. More would cost more than the checks that they save.
const SIZES: std::ops::RangeInclusive<usize> = 2_000..=10_000;

/// A sample of `0..rows` in rising order: all of them if they are few.
pub fn rows(rows: usize, settings: &Settings) -> Vec<Row> {
    let wanted = (rows as f64 * settings.sample_percent / 100.0) as usize;
    of_size(rows, wanted.clamp(*SIZES.start(), *SIZES.end()), settings.seed)
}

pub fn of_size(rows: usize, size: usize, seed: u64) -> Vec<Row> {
    let picked = rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(seed), rows, size.min(rows));
    let mut picked: Vec<Row> = picked.into_iter().map(|row| row as Row).collect();
    picked.sort_unstable();
    picked
}
