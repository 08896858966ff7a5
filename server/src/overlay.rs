//! Lays the fields that someone has set over a full set of settings.

use converge_engine::Settings;
use serde::Serialize;

/// `layer` serialises under the names of the settings, with null for those that it leaves alone.
pub fn overlay(base: &Settings, layer: &impl Serialize) -> serde_json::Result<Settings> {
    let mut merged = serde_json::to_value(base)?;
    let layer: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(layer)?)?;
    layer.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(name, value)| merged[name] = value);
    serde_json::from_value(merged)
}
