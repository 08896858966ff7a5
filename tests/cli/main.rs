//! Runs the `converge` binary on files, as a user does.
#![allow(clippy::unwrap_used)]

#[path = "../binary.rs"]
mod binary;
mod check_flags;
mod checks;
mod compare;
mod edit_cycles;
mod edits;
mod failures;
mod joins;
mod mappings;
mod matching;
mod output;
mod reading;
mod recipes;
mod reconcile_decisions;
mod reconcile_discovery;
mod reconcile_merge;
mod reconcile_rules;
mod samples;
mod sandbox;
mod settings;
mod small_files;
mod survey;
mod survivorship;
#[path = "../systems.rs"]
mod systems;
mod values;
mod verification;
