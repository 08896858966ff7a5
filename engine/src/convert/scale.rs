//! Amounts in other units, or with another sign. The arithmetic is exact.

use serde::{Deserialize, Serialize};

use super::Convert;
use crate::values::number::{Plain, from_units};

/// Multiplies: by 0.01 for cents, and by -1 for the other side of the books.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Scale {
    pub by: String,
}

impl Scale {
    pub(crate) fn negation() -> Self {
        Self { by: "-1".to_owned() }
    }
}

impl Convert for Scale {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let (number, by) = (Plain::of(text)?, Plain::of(&self.by)?);
        let (places, more) = (number.fraction.len(), by.fraction.len());
        let product = from_units(number.units(places)?.checked_mul(by.units(more)?)?, places + more);
        Plain::of(&product).map(|product| product.reduced().write(out))
    }

    fn words(&self) -> String {
        if self.by == "-1" { "with the other sign".to_owned() } else { format!("times {}", self.by) }
    }

    fn fault(&self) -> Option<String> {
        let fits =
            Plain::of(&self.by).is_some_and(|by| by.units(by.fraction.len()).is_some() && self.by.len() < 40);
        (!fits).then(|| "a scale is \"by\" a plain number, such as \"0.01\" or \"-1\"".to_owned())
    }

    fn takes_values(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Unsigned {}

impl Convert for Unsigned {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        Plain::of(text).map(|number| Plain { negative: false, ..number }.write(out))
    }

    fn words(&self) -> String {
        "without its sign".to_owned()
    }

    fn takes_values(&self) -> bool {
        true
    }
}
