//! Text that one system puts before or after every value.

use serde::{Deserialize, Serialize};

use super::Convert;
use crate::wording::{excerpt, list};

const LONGEST: usize = 200;

/// A value that lacks them stays as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Strip {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Wrap {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
}

fn words(prefix: &str, suffix: &str) -> String {
    let ends = [("leading", prefix), ("trailing", suffix)].into_iter().filter(|end| !end.1.is_empty());
    list(ends.map(|(place, text)| format!("a {place} `{}`", excerpt(text))))
}

fn fault(prefix: &str, suffix: &str) -> Option<String> {
    (!(1..=LONGEST).contains(&(prefix.len() + suffix.len())))
        .then(|| format!("a prefix and suffix have 1 to {LONGEST} bytes between them"))
}

impl Convert for Strip {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let rest = text.strip_prefix(&self.prefix).unwrap_or(text);
        out.push_str(rest.strip_suffix(&self.suffix).unwrap_or(rest));
        (!out.is_empty()).then_some(())
    }

    fn words(&self) -> String {
        format!("without {}", words(&self.prefix, &self.suffix))
    }

    fn fault(&self) -> Option<String> {
        fault(&self.prefix, &self.suffix)
    }
}

impl Convert for Wrap {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.extend([&self.prefix, text, &self.suffix]);
        Some(())
    }

    fn words(&self) -> String {
        format!("with {}", words(&self.prefix, &self.suffix))
    }

    fn fault(&self) -> Option<String> {
        fault(&self.prefix, &self.suffix)
    }
}
