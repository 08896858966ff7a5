//! A merge's report in sentences, so that every interface says the same. Names stand in backticks.

use super::{DatasetReport, JoinReport, MergeReport};
use crate::wording::count;

impl MergeReport {
    pub fn summary(&self) -> String {
        format!(
            "{} with {}. {}.",
            count(self.records, "record"),
            count(self.attributes.len(), "attribute"),
            self.grain
        )
    }

    pub fn coarser_offer(&self) -> Option<String> {
        let key = self.coarser_key.as_ref()?;
        Some(format!(
            "For one record per `{key}`, make it the first dataset's key in the recipe, with the shape MANY_TO_ONE."
        ))
    }
}

impl DatasetReport {
    /// What its rows became.
    pub fn effect(&self) -> String {
        let mut effect = match self.new_records {
            0 => "It adds no record.".to_owned(),
            records => format!("It adds {}.", count(records, "record")),
        };
        if self.details > 0 {
            effect += &format!(" The details keep {} of it.", count(self.details, "row"));
        }
        if let Some(earlier) = &self.supersedes {
            effect += &format!(" It is a later export of `{earlier}`, so its values win.");
        }
        effect
    }
}

impl JoinReport {
    pub fn summary(&self) -> String {
        format!(
            "`{}` to `{}`, {}",
            self.columns.join("` + `"),
            self.attributes.join("` + `"),
            self.shape.label()
        )
    }
}
