//! Dates that are still text, and the day of a time.

use serde::{Deserialize, Serialize};

use super::Convert;
use crate::values::{DateOrder, date};

/// For a column whose own values leave the order open, or a date and a time that were joined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Date {
    pub order: DateOrder,
}

impl Convert for Date {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        date::parse(text)?.under(Some(self.order)).map(|moment| moment.write(moment.has_time(), out))
    }

    fn words(&self) -> String {
        format!(
            "as a date with the {} first",
            if self.order == DateOrder::DayFirst { "day" } else { "month" }
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Day {}

impl Convert for Day {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        date::parse(text)?.under(None).map(|moment| moment.write(false, out))
    }

    fn words(&self) -> String {
        "by its day".to_owned()
    }

    fn takes_values(&self) -> bool {
        true
    }
}
