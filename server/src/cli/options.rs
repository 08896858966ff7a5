//! Settings, from flags, the environment and a TOML file, in that order.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use converge_engine::values::{DateOrder, DecimalMark};
use converge_engine::{ClusterSettings, Resources, Settings};
use figment::providers::{Format, Toml};
use serde::{Deserialize, Serialize};

use super::{Error, Result};
use crate::overlay::overlay;

const RESOURCES: &str = "Resources";
const SETTINGS: &str = "Settings";
/// A plan over fewer rows takes less time than sending it anywhere.
const CLUSTER_ROWS: usize = 500_000;

/// It is read under the names of the flags, and written under those of the engine's `Settings`.
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all(deserialize = "kebab-case", serialize = "camelCase"))]
pub struct Options {
    /// Memory to work in, past which tables and work move to disk, such as 512MB [default: half the machine's]
    #[arg(long, global = true, env = "CONVERGE_MEMORY_LIMIT", value_name = "SIZE", help_heading = RESOURCES)]
    #[serde(skip_serializing)]
    memory_limit: Option<ByteSize>,

    /// Threads to work on [default: one per core]
    #[arg(long, global = true, env = "CONVERGE_THREADS", value_name = "N", help_heading = RESOURCES)]
    #[serde(skip_serializing)]
    threads: Option<usize>,

    /// Where what does not fit in memory goes [default: the system's temporary folder]
    #[arg(long, global = true, env = "CONVERGE_TEMP_DIR", value_name = "DIR", help_heading = RESOURCES)]
    #[serde(skip_serializing)]
    temp_dir: Option<PathBuf>,

    /// A scheduler to send large files and plans to, as in http://host:50050. It needs --exchange
    #[arg(long, global = true, env = "CONVERGE_CLUSTER", value_name = "URL", help_heading = RESOURCES, hide_short_help = true)]
    #[serde(skip_serializing)]
    cluster: Option<String>,

    /// An s3:// or file:// folder that this machine shares with the cluster's executors
    #[arg(long, global = true, env = "CONVERGE_EXCHANGE", value_name = "URL", help_heading = RESOURCES, hide_short_help = true)]
    #[serde(skip_serializing)]
    exchange: Option<String>,

    /// Work on fewer rows than this stays on this machine [default: 500000]
    #[arg(long, global = true, env = "CONVERGE_CLUSTER_ROWS", value_name = "N", help_heading = RESOURCES, hide_short_help = true)]
    #[serde(skip_serializing)]
    cluster_rows: Option<usize>,

    /// How to read dates such as 03/04/2024 where a column's own values leave it open
    #[arg(long, global = true, env = "CONVERGE_DATE_ORDER", value_name = "ORDER", help_heading = SETTINGS)]
    date_order: Option<DateOrderFlag>,

    /// How to read numbers such as 1.234 where a column's own values leave it open
    #[arg(long, global = true, env = "CONVERGE_DECIMAL_MARK", value_name = "MARK", help_heading = SETTINGS)]
    decimal_mark: Option<DecimalMarkFlag>,

    /// The share of compared rows that must agree for SAME [default: 95]
    #[arg(long, global = true, env = "CONVERGE_SAME_PERCENT", value_name = "PERCENT", help_heading = SETTINGS, hide_short_help = true)]
    same_percent: Option<f64>,

    /// The same share where the names are equal [default: 50]
    #[arg(long, global = true, env = "CONVERGE_SAME_NAME_PERCENT", value_name = "PERCENT", help_heading = SETTINGS, hide_short_help = true)]
    same_name_percent: Option<f64>,

    /// The share of rows that must follow a dependency for DETERMINED [default: 99]
    #[arg(long, global = true, env = "CONVERGE_DETERMINED_PERCENT", value_name = "PERCENT", help_heading = SETTINGS, hide_short_help = true)]
    determined_percent: Option<f64>,

    /// The share of rows that a key must tell apart [default: 95]
    #[arg(long, global = true, env = "CONVERGE_NEAR_KEY_PERCENT", value_name = "PERCENT", help_heading = SETTINGS, hide_short_help = true)]
    near_key_percent: Option<f64>,

    /// The most columns in a key [default: 4]
    #[arg(long, global = true, env = "CONVERGE_KEY_COLUMNS", value_name = "N", help_heading = SETTINGS, hide_short_help = true)]
    key_columns: Option<usize>,

    /// Header words that win a tie between keys [default: id,identifier,number,num]
    #[arg(long, global = true, env = "CONVERGE_PREFER_WORDS", value_name = "WORDS", value_delimiter = ',', help_heading = SETTINGS, hide_short_help = true)]
    prefer_words: Option<Vec<String>>,

    /// Header words that lose a tie between keys [default: currency,net,gross,value]
    #[arg(long, global = true, env = "CONVERGE_AVOID_WORDS", value_name = "WORDS", value_delimiter = ',', help_heading = SETTINGS, hide_short_help = true)]
    avoid_words: Option<Vec<String>>,

    /// A column is an enumeration if its distinct values are under this share of its rows [default: 5]
    #[arg(long, global = true, env = "CONVERGE_ENUMERATION_PERCENT", value_name = "PERCENT", help_heading = SETTINGS, hide_short_help = true)]
    enumeration_percent: Option<f64>,

    /// It is one too if it has fewer distinct values than this [default: 10]
    #[arg(long, global = true, env = "CONVERGE_ENUMERATION_VALUES", value_name = "N", help_heading = SETTINGS, hide_short_help = true)]
    enumeration_values: Option<u64>,

    /// The share of rows on which candidates are tried first, kept within 2,000 to 10,000 rows [default: 1]
    #[arg(long, global = true, env = "CONVERGE_SAMPLE_PERCENT", value_name = "PERCENT", help_heading = SETTINGS, hide_short_help = true)]
    sample_percent: Option<f64>,

    /// Seeds the samples [default: 0]
    #[arg(long, global = true, env = "CONVERGE_SEED", value_name = "N", help_heading = SETTINGS, hide_short_help = true)]
    seed: Option<u64>,

    /// What the TOML file says, which counts where this says nothing.
    #[arg(skip)]
    #[serde(skip)]
    file: Option<Box<Options>>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", into = "DateOrder")]
enum DateOrderFlag {
    DayFirst,
    MonthFirst,
}

impl From<DateOrderFlag> for DateOrder {
    fn from(flag: DateOrderFlag) -> Self {
        if matches!(flag, DateOrderFlag::DayFirst) { Self::DayFirst } else { Self::MonthFirst }
    }
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", into = "DecimalMark")]
enum DecimalMarkFlag {
    Point,
    Comma,
}

impl From<DecimalMarkFlag> for DecimalMark {
    fn from(flag: DecimalMarkFlag) -> Self {
        if matches!(flag, DecimalMarkFlag::Point) { Self::Point } else { Self::Comma }
    }
}

impl Options {
    pub fn over_file(self, named: Option<&Path>) -> Result<Self> {
        let Some(path) = named else {
            return Ok(self);
        };
        let unreadable = |cause: &dyn ToString| Error::Config {
            path: path.to_owned(),
            cause: cause.to_string().trim_end().to_owned(),
        };
        let text = std::fs::read_to_string(path).map_err(|error| unreadable(&error))?;
        Ok(Self { file: Some(Toml::from_str(&text).map_err(|error| unreadable(&error))?), ..self })
    }

    pub fn resources(&self) -> Result<Resources> {
        let file = self.file.as_deref().cloned().unwrap_or_default();
        let least_rows = self.cluster_rows.or(file.cluster_rows).unwrap_or(CLUSTER_ROWS);
        let cluster = match (self.cluster.clone().or(file.cluster), self.exchange.clone().or(file.exchange)) {
            (Some(scheduler), Some(exchange)) => Some(ClusterSettings { scheduler, exchange, least_rows }),
            (Some(_), None) => {
                let needs = "--cluster needs --exchange: an s3:// or file:// folder that the executors share";
                return Err(Error::Refused(needs.to_owned()));
            }
            (None, _) => None,
        };
        Ok(Resources {
            memory_limit: self.memory_limit.or(file.memory_limit).map(|size| size.as_u64()),
            threads: self.threads.or(file.threads),
            temp_dir: self.temp_dir.clone().or(file.temp_dir),
            cluster,
            ..Resources::default()
        })
    }

    /// `base`, with whatever these options set.
    pub fn settings(&self, base: &Settings) -> Result<Settings> {
        Ok(self
            .file
            .as_deref()
            .into_iter()
            .chain([self])
            .try_fold(base.clone(), |settings, layer| overlay(&settings, layer))?)
    }
}
