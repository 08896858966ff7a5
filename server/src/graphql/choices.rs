//! What a person has set in a draft.

use async_graphql::SimpleObject;
use chrono::NaiveDate;
use converge_engine::merge::{self, ColumnChoice, JoinChoice};

use super::inputs::ReadingInput;
use crate::error::Result;
use crate::store::DraftBody;

/// What a person has set. In a draft from `editDataset`, a flag is true only for what differs from the accepted decisions.
#[derive(SimpleObject)]
pub struct Choices {
    /// The reading overrides.
    reading: ReadingInput,
    /// Whether they chose the key, or that there is none.
    key: bool,
    /// Whether they chose the join, or that there is none.
    join: bool,
    /// Whether they chose the shape.
    shape: bool,
    /// Whether keys may repeat.
    allow_repeated_keys: bool,
    /// The date that the data is as of.
    as_of: Option<NaiveDate>,
    /// The columns about which they chose anything, by id.
    columns: Vec<ColumnChoices>,
}

/// What a person has set about one column.
#[derive(SimpleObject)]
pub struct ColumnChoices {
    /// The column's id.
    id: String,
    /// Whether they named it.
    name: bool,
    /// Whether they chose its type, decimal mark or date order.
    #[graphql(name = "type")]
    kind: bool,
    /// Whether they chose its mapping.
    mapping: bool,
}

fn is_set<T: PartialEq>(now: &Option<T>, at_first: &Option<T>) -> bool {
    now.is_some() && now != at_first
}

impl Choices {
    pub fn of(body: &DraftBody) -> Result<Self> {
        let (unchosen, untouched) = (merge::Choices::default(), ColumnChoice::default());
        let (now, at_first) = (&body.choices, body.started_from.as_ref().map_or(&unchosen, |start| &start.1));
        let column = |(id, now): (&String, &ColumnChoice)| {
            let at_first = at_first.columns.get(id).unwrap_or(&untouched);
            // Whether a column is a detail follows from the join, and is no choice about it.
            let [mapping, first_mapping] = [now, at_first]
                .map(|choice| choice.mapping.as_ref().map(|it| (it.kind, &it.attributes, &it.separators)));
            ColumnChoices {
                id: id.clone(),
                name: is_set(&now.name, &at_first.name),
                kind: is_set(&now.kind, &at_first.kind)
                    || is_set(&now.decimal_mark, &at_first.decimal_mark)
                    || is_set(&now.date_order, &at_first.date_order),
                mapping: is_set(&mapping, &first_mapping),
            }
        };
        Ok(Self {
            reading: serde_json::from_value(serde_json::to_value(&body.dataset.reading)?)?,
            key: is_set(&now.key, &at_first.key),
            join: now.join != JoinChoice::Proposed && now.join != at_first.join,
            shape: is_set(&now.shape, &at_first.shape),
            allow_repeated_keys: now.repeated_keys,
            as_of: now.as_of,
            columns: now.columns.iter().map(column).filter(|it| it.name || it.kind || it.mapping).collect(),
        })
    }
}
