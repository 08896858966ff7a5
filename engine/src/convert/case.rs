//! Letter case, and the other things that people type as they please.

use serde::{Deserialize, Serialize};

use super::Convert;
use crate::values::canonical;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Upper {}

impl Convert for Upper {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.extend(text.chars().flat_map(char::to_uppercase));
        Some(())
    }

    fn words(&self) -> String {
        "in capitals".to_owned()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Lower {}

impl Convert for Lower {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.push_str(&text.to_lowercase());
        Some(())
    }

    fn words(&self) -> String {
        "in small letters".to_owned()
    }
}

/// To the canonical form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Simplify {}

impl Convert for Simplify {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.push_str(canonical(text, &mut String::new()));
        Some(())
    }

    fn words(&self) -> String {
        "without case and punctuation".to_owned()
    }
}
