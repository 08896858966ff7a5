//! Whole numbers in hex, or in another base.

use serde::{Deserialize, Serialize};

use super::Convert;

/// To decimal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FromBase {
    pub base: u32,
}

/// From decimal, in capitals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ToBase {
    pub base: u32,
}

fn fault(base: u32) -> Option<String> {
    (!(2..=36).contains(&base)).then(|| "a base is between 2 and 36".to_owned())
}

fn name(base: u32) -> String {
    if base == 16 { "hex".to_owned() } else { format!("base {base}") }
}

impl Convert for FromBase {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let text = text.trim();
        let digits = ["0x", "0X"].iter().find_map(|mark| text.strip_prefix(mark).filter(|_| self.base == 16));
        out.push_str(
            itoa::Buffer::new().format(u128::from_str_radix(digits.unwrap_or(text), self.base).ok()?),
        );
        Some(())
    }

    fn words(&self) -> String {
        format!("in {}", name(self.base))
    }

    fn fault(&self) -> Option<String> {
        fault(self.base)
    }
}

impl Convert for ToBase {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let base = u128::from(self.base);
        let rests = std::iter::successors(text.parse::<u128>().ok(), |rest| {
            Some(rest / base).filter(|&rest| rest > 0)
        });
        for rest in rests {
            out.insert(0, char::from_digit((rest % base) as u32, self.base)?.to_ascii_uppercase());
        }
        (!out.is_empty()).then_some(())
    }

    fn words(&self) -> String {
        format!("turned into {}", name(self.base))
    }

    fn fault(&self) -> Option<String> {
        fault(self.base)
    }

    fn takes_values(&self) -> bool {
        true
    }
}
