//! Characters that only fill a value up to some width.

use serde::{Deserialize, Serialize};

use super::Convert;

const WIDEST: usize = 200;

/// On the left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Pad {
    pub width: usize,
    /// By default, a zero.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<char>,
}

impl Convert for Pad {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.extend(std::iter::repeat_n(
            self.with.unwrap_or('0'),
            self.width.saturating_sub(text.chars().count()),
        ));
        out.push_str(text);
        Some(())
    }

    fn words(&self) -> String {
        format!("padded to {} characters", self.width)
    }

    fn fault(&self) -> Option<String> {
        (self.width > WIDEST).then(|| format!("padding goes up to a width of {WIDEST}"))
    }
}

/// Takes spaces off both ends, and these characters off the left. The last one always stays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Trim {
    #[serde(default)]
    pub characters: String,
}

impl Convert for Trim {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let rest = text.trim().trim_start_matches(|symbol| self.characters.contains(symbol));
        out.push_str(rest);
        out.extend(text.trim().chars().next_back().filter(|_| rest.is_empty()));
        Some(())
    }

    fn words(&self) -> String {
        "without its padding".to_owned()
    }
}
