//! Work over whole tables, as DataFusion plans: uniqueness, matching and dependencies.
//!
//! Plans see narrow tables of row numbers and key fingerprints. They never see a user's names or
//! values, and they return row numbers.

mod dependency;
pub(crate) mod firsts;
mod groups;
pub(crate) mod key_table;
mod keys;
mod planner;
mod scanned;

pub use dependency::Dependency;
pub use groups::Groups;
pub use keys::Keys;
pub use planner::Planner;

pub(crate) type Plan = std::sync::Arc<dyn datafusion::physical_plan::ExecutionPlan>;
