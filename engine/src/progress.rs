//! Tells a caller what the engine is working on.

/// A piece of work, with how much of it is done.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// Such as "Reading risk.csv".
    pub step: &'a str,
    pub done: u64,
    /// In the same unit as `done`, or 0 where the size is not known.
    pub total: u64,
}

/// Called from any of the engine's threads.
pub type Observer = dyn Fn(Progress<'_>) + Send + Sync;
