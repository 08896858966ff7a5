//! The API, tested from outside: the real binary, a real MongoDB, and HTTP.

#![allow(clippy::unwrap_used)]

mod adoption;
mod attributes;
#[path = "../binary.rs"]
mod binary;
mod changes;
mod checks;
mod choices;
mod comparisons;
mod datasets;
mod doubts;
mod drafts;
mod edits;
mod entities;
mod estate;
mod exports;
mod fixture;
mod harness;
mod load;
mod operations;
mod reasons;
mod reconciliations;
mod record_edits;
mod records;
mod relationships;
mod review;
mod samples;
mod schema;
mod search;
mod sql;
mod storage;
mod surveys;
#[path = "../systems.rs"]
mod systems;
mod versions;
