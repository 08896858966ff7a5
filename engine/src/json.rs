//! Reads the JSON files that people keep and edit: recipes, edits and rules.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::objects::Location;

pub enum Fault {
    Unreadable(String),
    /// It has this format version, and not the wanted one.
    Version(u32),
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unreadable(cause) => cause.fmt(formatter),
            Self::Version(found) => {
                write!(formatter, "the format version is {found}, which this Converge does not know")
            }
        }
    }
}

pub fn load<T: DeserializeOwned>(path: &Path, version: u32) -> Result<T, Fault> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Versioned {
        format_version: u32,
    }
    let unreadable = |cause: &dyn std::fmt::Display| Fault::Unreadable(cause.to_string());
    let file =
        Location::of(path).and_then(|it| it.open(tempfile::tempfile)).map_err(|error| unreadable(&error))?;
    let text = std::io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(file))
        .map_err(|error| unreadable(&error))?;
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Versioned>(text).map_err(|error| unreadable(&error))?.format_version {
        found if found == version => serde_json::from_str(text).map_err(|error| unreadable(&error)),
        found => Err(Fault::Version(found)),
    }
}
