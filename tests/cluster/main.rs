//! Converge on several processes: Ballista, S3 and a MongoDB replica set, all real and on loopback.
//! `scripts/test --cluster` runs these.
#![allow(clippy::unwrap_used)]

#[path = "../binary.rs"]
mod binary;
mod failures;
#[allow(dead_code)]
#[path = "../api/harness.rs"]
mod harness;
mod jobs;
mod nodes;
mod replicas;
mod s3;
#[allow(dead_code)]
#[path = "../cli/sandbox.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../api/operations/steps.rs"]
mod steps;
mod storage;
