//! Text whose bytes are kept as one whole number: `LOND` is 1280265796.

use serde::{Deserialize, Serialize};

use super::Convert;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Unpack {
    /// Whether the first letter is the lowest byte.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reversed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Pack {
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reversed: bool,
}

fn in_order(bytes: &[u8], reversed: bool) -> Vec<u8> {
    if reversed { bytes.iter().rev().copied().collect() } else { bytes.to_vec() }
}

impl Convert for Unpack {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let bytes = in_order(&text.parse::<u128>().ok()?.to_be_bytes(), self.reversed);
        let letters = str::from_utf8(&bytes).ok()?.trim_matches(['\0', ' ']);
        out.push_str(letters);
        (!letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' '))
            .then_some(())
    }

    fn words(&self) -> String {
        "as text packed into a number".to_owned()
    }

    fn takes_values(&self) -> bool {
        true
    }
}

impl Convert for Pack {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let bytes =
            in_order(Some(text.as_bytes()).filter(|bytes| bytes.len() <= size_of::<u128>())?, self.reversed);
        out.push_str(
            itoa::Buffer::new().format(bytes.iter().fold(0, |total, &byte| total << 8 | u128::from(byte))),
        );
        Some(())
    }

    fn words(&self) -> String {
        "packed into a number".to_owned()
    }
}
