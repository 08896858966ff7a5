//! The laws of a merge, as seeded properties over generated sets of overlapping feeds.
#![allow(clippy::unwrap_used)]

mod edited;
mod edits;
mod feeds;
mod groundwork;
mod late_rows;
mod meaning;
mod nothing_invented;
mod nothing_lost;
mod outcome;
mod recipe_decides;
mod reconciliation;
mod same_proposal;
mod stale_recipe;
mod survey;

use proptest::test_runner::{Config, RngSeed};

/// Every run tries the same cases. Each law has a seed of its own, so that together they try more.
fn seeded(seed: u64, cases: u32) -> Config {
    // A case is a whole merge, so shrinking is kept short.
    Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    }
}
