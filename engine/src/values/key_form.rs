//! How loosely keys are matched. Keys are stricter than values: `BRK.A` need not be `BRKA`.

use serde::{Deserialize, Serialize};

use super::number::Plain;

/// Each form forgives what its description says. A form is used only where it makes no two
/// different keys of one side equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum KeyForm {
    #[default]
    Exact,
    Zeros,
    Case,
    CaseAndZeros,
    Punctuation,
    /// For a key that one side splits over several columns, and the other writes with separators.
    Separated,
    /// The same, where the other side has no separators.
    Joined,
}

impl KeyForm {
    /// The looser forms of a key with the same columns on both sides, strictest first.
    pub const LOOSER: [Self; 4] = [Self::Zeros, Self::Case, Self::CaseAndZeros, Self::Punctuation];

    /// The forms of a key that one side splits over several columns, strictest first.
    pub const SPLIT: [Self; 2] = [Self::Separated, Self::Joined];

    /// Appends one cell of a key to `out`.
    pub fn write(self, text: &str, out: &mut String) {
        let trimmed = text.trim();
        let trimmed = trimmed.strip_suffix("T00:00:00").unwrap_or(trimmed);
        let upper = || trimmed.chars().flat_map(char::to_uppercase);
        let number = || Plain::of(trimmed).map(Plain::reduced);
        match self {
            Self::Exact => out.push_str(text),
            Self::Zeros | Self::CaseAndZeros | Self::Punctuation if let Some(number) = number() => {
                number.write(out)
            }
            Self::Zeros => out.push_str(trimmed),
            _ if trimmed.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) => {
                out.push_str(trimmed)
            }
            Self::Case | Self::CaseAndZeros => out.extend(upper()),
            Self::Punctuation | Self::Separated | Self::Joined => {
                // Between digits a mark tells `1-23` from `12-3`, unless the other side has none to show.
                let (mut after_digit, mut marked) = (false, false);
                for symbol in upper() {
                    if symbol.is_whitespace() || "._-/,:|'\"()[]".contains(symbol) {
                        marked = true;
                        continue;
                    }
                    if self != Self::Joined && marked && after_digit && symbol.is_ascii_digit() {
                        out.push('-');
                    }
                    out.push(symbol);
                    (after_digit, marked) = (symbol.is_ascii_digit(), false);
                }
                if marked && trimmed.ends_with('-') {
                    out.push('-');
                }
            }
        }
    }

    /// What the form forgives, to follow "matched".
    pub fn description(self) -> &'static str {
        match self {
            Self::Exact => "exactly",
            Self::Zeros => "ignoring padding and leading zeros",
            Self::Case => "ignoring padding and letter case",
            Self::CaseAndZeros => "ignoring padding, letter case and leading zeros",
            Self::Punctuation => "ignoring padding, letter case, leading zeros and punctuation",
            Self::Separated | Self::Joined => {
                "with the key's parts written together, ignoring letter case and punctuation"
            }
        }
    }
}
