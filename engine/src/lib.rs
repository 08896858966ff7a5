//! Reads, profiles, merges and compares overlapping feeds.
//!
//! Data flows one way: `read`, `profile`, `versions`, `edits`, `propose`, `master`, then `compare` or `export`.
//! The engine knows no database, HTTP or terminal.

pub mod browse;
pub mod checks;
#[cfg(feature = "cluster")]
pub mod cluster;
pub mod compare;
pub mod convert;
pub mod edits;
mod engine;
mod error;
pub mod export;
mod head;
pub mod json;
pub mod master;
pub mod merge;
pub mod names;
pub mod objects;
mod plans;
pub mod profile;
mod progress;
mod propose;
pub mod read;
mod recall;
pub mod reconcile;
mod sample;
mod settings;
pub mod survey;
pub mod table;
pub mod values;
pub mod versions;
pub mod wording;

pub use engine::Engine;
pub use error::{Error, Result, is_disk_full};
pub use progress::Progress;
pub use propose::{Evidence, Example};
pub use recall::Recall;
pub use settings::{ClusterSettings, Resources, Settings};

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
