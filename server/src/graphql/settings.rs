//! An entity's thresholds and word lists.

use async_graphql::{InputObject, SimpleObject};
use serde::{Deserialize, Serialize};

use crate::error::Result;

/// What proposals depend on. Shares are percentages. As input, a field that is left out stays as it is.
#[derive(Serialize, Deserialize, SimpleObject, InputObject)]
#[serde(rename_all = "camelCase")]
#[graphql(input_name = "SettingsInput")]
pub struct Settings {
    /// The share of compared rows that must agree for SAME.
    same_percent: Option<f64>,
    /// The same share where the names are equal.
    same_name_percent: Option<f64>,
    /// The share of rows that must follow a dependency for DETERMINED.
    determined_percent: Option<f64>,
    /// The share of rows that a key must tell apart.
    near_key_percent: Option<f64>,
    /// The most columns in a key, up to 8.
    key_columns: Option<u32>,
    /// Header words that win a tie between keys.
    #[graphql(validator(max_items = 200))]
    prefer_words: Option<Vec<String>>,
    /// Header words that lose such a tie.
    #[graphql(validator(max_items = 200))]
    avoid_words: Option<Vec<String>>,
    /// A column is an enumeration if its distinct values are under this share of its rows.
    enumeration_percent: Option<f64>,
    /// It is one too if it has fewer distinct values than this.
    enumeration_values: Option<u32>,
    /// The share of rows on which candidates are tried first, kept within 2,000 to 10,000 rows.
    sample_percent: Option<f64>,
    /// Seeds the samples.
    seed: Option<u32>,
}

impl Settings {
    pub fn of(settings: &converge_engine::Settings) -> Result<Self> {
        Ok(serde_json::from_value(serde_json::to_value(settings)?)?)
    }
}
