//! Says why a dataset was not joined, and how a person can join it all the same.

use super::Namesakes;
use crate::master::{Draft, Matches};
use crate::profile::{Dataset, is_generic};
use crate::wording::{count, number};
use crate::{Engine, Result, Settings};

/// There is nothing to say of the next batch, if none of its keys is in the master.
pub(super) fn explain(
    engine: &Engine,
    draft: &Draft,
    dataset: &Dataset,
    namesakes: &Namesakes,
    settings: &Settings,
) -> Result<Option<String>> {
    const OWN_RECORDS: &str = "Its rows became records of their own";
    if let [attribute] = *draft.key
        && let Some(column) = namesakes.column_for(attribute)
    {
        let matched =
            Matches::find(&engine.planner, &draft.key_columns(&draft.key), dataset, &[column], false)?.rows;
        let name = &dataset.columns[column].name;
        if matched > 0 {
            return Ok(Some(format!(
                "`{name}` matches the master's key in {} of {}, but such values match by chance and no other column bears it out, \
                 so the file may belong to another entity. {OWN_RECORDS}. To join on it, set --on {name}",
                number(matched),
                count(dataset.rows(), "row"),
            )));
        }
    }
    if namesakes.is_next_batch {
        return Ok(None);
    }
    for member in draft.members.iter().filter(|member| member.links.shape.has_many_rows()) {
        if let [key] = *member.dataset.key()
            && let name = &member.dataset.columns[key].name
            && !is_generic(name, settings)
            && dataset.find(name).is_some()
        {
            let other = &member.dataset.name;
            return Ok(Some(format!(
                "It shares `{name}` with {other}, whose rows are details and cannot be joined to. {OWN_RECORDS}. To join the two, put the finer file first"
            )));
        }
    }
    Ok(Some(format!(
        "It shares neither a key nor most of its columns with the files before it, so it may belong to another entity. {OWN_RECORDS}"
    )))
}
