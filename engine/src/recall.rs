//! Results of steps over whole columns, kept so that a build with one change repeats only what that touches.
//!
//! A step is known by a hash of its name and of all that it reads. Columns are immutable and hash as their
//! origins, so no result goes stale.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use xxhash_rust::xxh3::Xxh3Default;

use crate::Result;
use crate::table::Store;

const IDLE: Duration = Duration::from_secs(15 * 60);
/// What any result costs, besides its rows.
const ENTRY_BYTES: usize = 1024;

/// Engines that share one also share their results.
#[derive(Debug)]
pub struct Recall(Cache<u128, (Arc<dyn Any + Send + Sync>, u32)>);

impl Recall {
    pub fn new(bytes: u64) -> Self {
        let cache = Cache::builder().max_capacity(bytes / ENTRY_BYTES as u64).time_to_idle(IDLE);
        Self(cache.weigher(|_, kept: &(_, u32)| kept.1).eviction_policy(EvictionPolicy::lru()).build())
    }

    /// Frees what has not been used for a while.
    pub fn forget_idle(&self) {
        self.0.run_pending_tasks();
    }
}

pub(crate) fn origin(step: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    step.hash(&mut hasher);
    hasher.digest128()
}

impl Store {
    /// `step` must hold everything that `work` reads. `bytes` says roughly what keeping a result costs.
    pub(crate) fn recall<T: Clone + Send + Sync + 'static>(
        &self,
        step: impl Hash,
        bytes: impl FnOnce(&T) -> usize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(recall) = self.recalling() else { return work() };
        let key = origin(step);
        if let Some(known) = recall.0.get(&key).and_then(|kept| kept.0.downcast_ref::<T>().cloned()) {
            return Ok(known);
        }
        let result = work()?;
        let weight = u32::try_from(1 + bytes(&result) / ENTRY_BYTES).unwrap_or(u32::MAX);
        recall.0.insert(key, (Arc::new(result.clone()), weight));
        // Until then, results that it has no room for would stay.
        if weight > 1024 {
            recall.0.run_pending_tasks();
        }
        Ok(result)
    }
}
