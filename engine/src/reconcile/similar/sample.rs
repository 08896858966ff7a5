//! Seeded samples, and the statistics taken from them.

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// Up to `count` of the numbers below `total`, in an order that is random but always the same.
pub fn sample(total: usize, count: usize) -> Vec<u32> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    rand::seq::index::sample(&mut random, total, count.min(total)).iter().map(|at| at as u32).collect()
}

pub fn sample_of<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    sample(items.len(), count).into_iter().map(|at| items[at as usize]).collect()
}

/// The value that `share` of the values lie below, or 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values = values.into_iter().collect_vec();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}

/// The mean, or 0 if there are no values.
pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values.into_iter().fold((0.0, 0u32), |(sum, n), x| (sum + f64::from(x), n + 1));
    (sum / f64::from(count.max(1))) as f32
}
