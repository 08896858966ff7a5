//! How loosely keys are matched. Keys are stricter than values: `BRK.A` need not be `BRKA`.

use serde::{Deserialize, Serialize};

use super::number::Plain;

/// Each form forgives what its description says. A form is used only where it makes no two
/// different keys of one side equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

    /// One cell of a key in this form: a part of the cell, or else the scratch string.
    #[inline]
    pub fn of<'a>(self, text: &'a str, out: &'a mut String) -> &'a str {
        if self == Self::Exact {
            return text;
        }
        let trimmed = super::trimmed(text);
        let trimmed = trimmed.strip_suffix("T00:00:00").unwrap_or(trimmed);
        let is_bare =
            || trimmed.bytes().fold(true, |all, it| all & (it.is_ascii_digit() | it.is_ascii_uppercase()));
        match self {
            Self::Zeros | Self::CaseAndZeros | Self::Punctuation if let Some(number) = Plain::of(trimmed) => {
                number.shortest(trimmed, out)
            }
            _ if self == Self::Zeros || is_bare() => trimmed,
            _ => {
                out.clear();
                match trimmed.is_ascii() {
                    true => self.fold(trimmed.bytes().map(|byte| byte.to_ascii_uppercase().into()), out),
                    false => self.fold(trimmed.chars().flat_map(char::to_uppercase), out),
                }
                out
            }
        }
    }

    fn fold(self, capitals: impl Iterator<Item = char>, out: &mut String) {
        if matches!(self, Self::Case | Self::CaseAndZeros) {
            return out.extend(capitals);
        }
        // Between digits a mark tells `1-23` from `12-3`, unless the other side has none to show.
        let (mut after_digit, mut mark) = (false, None);
        for symbol in capitals {
            if symbol.is_whitespace()
                || matches!(
                    symbol,
                    '.' | '_' | '-' | '/' | ',' | ':' | '|' | '\'' | '"' | '(' | ')' | '[' | ']'
                )
            {
                mark = Some(symbol);
                continue;
            }
            if self != Self::Joined && mark.is_some() && after_digit && symbol.is_ascii_digit() {
                out.push('-');
            }
            out.push(symbol);
            (after_digit, mark) = (symbol.is_ascii_digit(), None);
        }
        out.extend(mark.filter(|&last| last == '-'));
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
