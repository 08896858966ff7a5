//! One part of a value. Places count from 1, and from the end if they are negative.

use serde::{Deserialize, Serialize};

use super::Convert;
use crate::wording::excerpt;

fn index(place: i32, length: usize) -> Option<usize> {
    let steps = place.unsigned_abs() as usize;
    if place > 0 { Some(steps - 1) } else { length.checked_sub(steps) }
}

fn fault(place: i32) -> Option<String> {
    (place == 0).then(|| "places count from 1, or from -1 at the end".to_owned())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Substring {
    pub start: i32,
    /// By default, to the end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
}

impl Convert for Substring {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.extend(
            text.chars()
                .skip(index(self.start, text.chars().count())?)
                .take(self.length.unwrap_or(usize::MAX)),
        );
        (!out.is_empty()).then_some(())
    }

    fn words(&self) -> String {
        let length = self.length.map(|length| format!(" for {length}")).unwrap_or_default();
        format!("from character {}{length}", self.start)
    }

    fn fault(&self) -> Option<String> {
        fault(self.start)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Split {
    pub separator: String,
    pub part: i32,
}

impl Convert for Split {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let mut parts = text.split(&self.separator);
        out.push_str(parts.nth(index(self.part, parts.clone().count())?)?.trim());
        (!out.is_empty()).then_some(())
    }

    fn words(&self) -> String {
        let part =
            if self.part == -1 { "its last part".to_owned() } else { format!("its part {}", self.part) };
        format!("by {part} between `{}`", excerpt(&self.separator))
    }

    fn fault(&self) -> Option<String> {
        fault(self.part).or_else(|| self.separator.is_empty().then(|| "a split needs a separator".to_owned()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Digits {}

impl Convert for Digits {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.extend(text.chars().filter(char::is_ascii_digit));
        (!out.is_empty()).then_some(())
    }

    fn words(&self) -> String {
        "by its digits".to_owned()
    }
}
