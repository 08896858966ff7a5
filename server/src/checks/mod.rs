//! Runs a check against its two systems, and tells people the result. The command line and the server share it.

mod capture;
mod definition;
mod delivery;
mod page;
mod schedule;

pub use self::capture::{Log, Query, QueryState, Runner, ask_once};
pub use self::definition::{Definition, Item, Kind, Metric, Subscriber};
pub use self::delivery::{Courier, MailFlags, Notice};
pub use self::page::{Page, Verdict};
pub use self::schedule::Schedule;
