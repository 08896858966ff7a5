//! What one file is: its names, types, statistics and keys. It knows nothing of other files.

mod dataset;
mod derived;
mod keys;
mod preview;
mod report;
mod role;
mod statistics;

pub use dataset::{ColumnType, Dataset, TypedColumn, stem};
pub use derived::RawColumn;
pub use keys::KeyCandidate;
pub use preview::{Bucket, Preview};
pub use report::{ColumnProfile, Profile};
pub use role::{Role, is_generic, is_named_as_id};
pub use statistics::Statistics;

use std::path::Path;

use crate::merge::Input;
use crate::read::ReadOptions;
use crate::{Engine, Result, Settings};

/// How many confirmed keys a profile lists. Each costs a pass over all rows.
const KEYS_LISTED: usize = 5;

impl Engine {
    /// Reads a file and types its columns.
    pub fn dataset(&self, path: &Path, options: &ReadOptions, settings: &Settings) -> Result<Dataset> {
        settings.validate()?;
        self.run(|| Dataset::new(self.read(path, options)?, settings))
    }

    /// Reads two files at once. Of two errors, the first file's is given.
    pub fn datasets(&self, [left, right]: [&Input; 2], settings: &Settings) -> Result<[Dataset; 2]> {
        let read = |input: &Input| self.dataset(&input.path, &input.reading, settings);
        let (left, right) = self.run(|| rayon::join(|| read(left), || read(right)));
        Ok([left?, right?])
    }

    pub fn profile(&self, dataset: &mut Dataset, settings: &Settings) -> Result<Profile> {
        self.run(|| {
            self.find_keys(dataset, settings, KEYS_LISTED)?;
            Profile::of(dataset, dataset.columns.iter().map(ColumnProfile::of).collect::<Result<_>>()?)
        })
    }
}
