//! The thresholds and word lists that proposals depend on, and the resources that they do not.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::values::{DateOrder, DecimalMark};
use crate::{Error, Result};

/// Everything that can change a proposal. Shares are percentages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Settings {
    /// Seeds the samples.
    pub seed: u64,
    /// The share of rows on which candidates are tried first, kept between 2,000 and 10,000 rows.
    /// A sample only rules candidates out, so a small one costs no accuracy.
    pub sample_percent: f64,
    /// A column is an enumeration if its distinct values are under this share of its rows...
    pub enumeration_percent: f64,
    /// ...or fewer than this.
    pub enumeration_values: u64,
    /// Words of a header that win a tie between keys.
    pub prefer_words: Vec<String>,
    /// Words of a header that lose such a tie.
    pub avoid_words: Vec<String>,
    /// The most columns in a key. Larger sets are nearly always unique by accident.
    pub key_columns: usize,
    /// A key is still proposed when this share of the rows have a value of their own.
    pub near_key_percent: f64,
    /// The share of compared rows that must agree for SAME. The rest are conflicts.
    pub same_percent: f64,
    /// The same share under equal names, which are evidence of their own.
    pub same_name_percent: f64,
    /// The share of compared rows that must follow a dependency for DETERMINED.
    pub determined_percent: f64,
    /// The decimal mark of columns whose own values leave it open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    /// The day order of columns whose own values leave it open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            sample_percent: 1.0,
            enumeration_percent: 5.0,
            enumeration_values: 10,
            prefer_words: ["id", "identifier", "number", "num"].map(String::from).into(),
            avoid_words: ["currency", "net", "gross", "value"].map(String::from).into(),
            key_columns: 4,
            near_key_percent: 95.0,
            same_percent: 95.0,
            same_name_percent: 50.0,
            determined_percent: 99.0,
            decimal_mark: None,
            date_order: None,
        }
    }
}

impl Settings {
    pub fn validate(&self) -> Result<()> {
        let shares = [
            ("sample-percent", self.sample_percent),
            ("enumeration-percent", self.enumeration_percent),
            ("near-key-percent", self.near_key_percent),
            ("same-percent", self.same_percent),
            ("same-name-percent", self.same_name_percent),
            ("determined-percent", self.determined_percent),
        ];
        if let Some((name, _)) = shares.iter().find(|(_, share)| !(0.0..=100.0).contains(share)) {
            return Err(Error::Setting { name, allowed: "between 0 and 100" });
        }
        if !(1..=8).contains(&self.key_columns) {
            return Err(Error::Setting { name: "key-columns", allowed: "between 1 and 8" });
        }
        Ok(())
    }
}

/// Whether `part` is at least `percent` of `whole`.
pub(crate) fn reaches(part: u64, whole: u64, percent: f64) -> bool {
    part as f64 * 100.0 >= whole as f64 * percent
}

/// What the engine may use. None of it changes a result.
#[derive(Clone, Debug)]
pub struct Resources {
    /// Bytes, beyond which tables and work move to disk. By default, half the machine's memory.
    pub memory_limit: Option<u64>,
    /// By default, one per core.
    pub threads: Option<usize>,
    /// By default, the system's folder for temporary files.
    pub temp_dir: Option<PathBuf>,
    /// Rows that are worked on, and spilled, together.
    pub segment_rows: usize,
    pub cluster: Option<ClusterSettings>,
}

/// Where large work is sent.
#[derive(Clone, Debug)]
pub struct ClusterSettings {
    /// As in `http://host:50050`.
    pub scheduler: String,
    /// An `s3://` or `file://` folder, through which tables pass to the executors and back.
    pub exchange: String,
    /// A plan over fewer rows stays on this machine, and so does a file of under 100 bytes for each of them.
    pub least_rows: usize,
}

impl Default for Resources {
    fn default() -> Self {
        Self { memory_limit: None, threads: None, temp_dir: None, segment_rows: 1 << 16, cluster: None }
    }
}
