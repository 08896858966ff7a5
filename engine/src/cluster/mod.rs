//! Runs the engine's large plans, and the reading of large files, on Ballista.
//!
//! The plans are those of `plans`. Only their scans differ: tables pass through a shared folder as Parquet.

mod client;
mod codec;
mod exchange;
mod node;
mod reading;
mod tasks;

pub(crate) use client::Cluster;
pub use node::{Address, run_executor, run_scheduler};

use crate::Error;

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::Cluster(cause.to_string())
}

/// The host and port of a scheduler's URL, in which the scheme may be left out.
fn scheduler_address(url: &str) -> crate::Result<(String, u16)> {
    let address = url.trim_start_matches("http://").trim_start_matches("df://").trim_end_matches('/');
    let parts = address.rsplit_once(':').filter(|(host, _)| !host.is_empty() && !host.contains('/'));
    let parts = parts.and_then(|(host, port)| Some((host.to_owned(), port.parse().ok()?)));
    parts.ok_or_else(|| failure(format!("`{url}` is no scheduler's address. Write http://host:50050")))
}
