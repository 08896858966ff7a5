//! What a person has set in a draft.

use async_graphql::{Json, SimpleObject};
use chrono::NaiveDate;
use converge_engine::convert::Chain;
use converge_engine::master::{AttributeId, Mapping};
use converge_engine::merge::{self, ColumnChoice, JoinChoice};

use super::enums::{ColumnType, MappingKind};
use super::inputs::ReadingInput;
use crate::error::Result;
use crate::store::{DraftBody, Manifest};

/// What a person has set. In a draft from `editDataset`, a flag is true only for what differs from the accepted decisions.
#[derive(SimpleObject)]
pub struct Choices {
    /// The reading overrides.
    reading: ReadingInput,
    /// Whether they chose the key, or that there is none.
    key: bool,
    /// Whether they chose the join, or that there is none.
    join: bool,
    /// Whether the chosen join matches keys only as they are written.
    exact_join: bool,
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
    /// The type that they chose. The proposal has another if the values do not fit this one.
    chosen_type: Option<ColumnType>,
    /// The mapping that they chose. The proposal has another if this one cannot be followed.
    chosen_mapping: Option<ChosenMapping>,
}

/// A mapping as a person chose it, with the fields of a MappingInput.
#[derive(SimpleObject)]
pub struct ChosenMapping {
    /// The kind.
    kind: MappingKind,
    /// The attributes' names.
    attributes: Vec<String>,
    /// For COMPOSITE: the characters between the sections, if they were given.
    separators: Option<String>,
    /// The list of its conversions.
    conversions: Json<Chain>,
}

impl ChosenMapping {
    fn of(mapping: &Mapping, manifest: &Manifest) -> Self {
        let name = |id: &AttributeId| {
            manifest
                .with_id(&id.0)
                .map_or(&id.0, |position| &manifest.report.attributes[position].name)
                .clone()
        };
        let attributes = mapping.attributes.iter().map(name).collect();
        Self {
            kind: mapping.kind.into(),
            attributes,
            separators: mapping.separators.clone(),
            conversions: Json(mapping.conversions.clone()),
        }
    }
}

fn is_set<T: PartialEq>(now: &Option<T>, at_first: &Option<T>) -> bool {
    now.is_some() && now != at_first
}

impl Choices {
    pub fn of(body: &DraftBody, manifest: &Manifest) -> Result<Self> {
        let (unchosen, untouched) = (merge::Choices::default(), ColumnChoice::default());
        let (now, at_first) = (&body.choices, body.started_from.as_ref().map_or(&unchosen, |start| &start.1));
        let column = |(id, now): (&String, &ColumnChoice)| {
            let at_first = at_first.columns.get(id).unwrap_or(&untouched);
            // Whether a column is a detail follows from the join, and is no choice about it.
            let [mapping, first_mapping] = [now, at_first].map(|choice| {
                choice.mapping.as_ref().map(|it| (it.kind, &it.attributes, &it.separators, &it.conversions))
            });
            let (is_typed, is_mapped) = (is_set(&now.kind, &at_first.kind), is_set(&mapping, &first_mapping));
            ColumnChoices {
                id: id.clone(),
                name: is_set(&now.name, &at_first.name),
                kind: is_typed
                    || is_set(&now.decimal_mark, &at_first.decimal_mark)
                    || is_set(&now.date_order, &at_first.date_order),
                mapping: is_mapped,
                chosen_type: now.kind.filter(|_| is_typed).map(Into::into),
                chosen_mapping: now
                    .mapping
                    .as_ref()
                    .filter(|_| is_mapped)
                    .map(|it| ChosenMapping::of(it, manifest)),
            }
        };
        Ok(Self {
            reading: serde_json::from_value(serde_json::to_value(&body.dataset.latest.reading)?)?,
            key: is_set(&now.key, &at_first.key),
            join: now.join != JoinChoice::Proposed && now.join != at_first.join,
            exact_join: matches!(&now.join, JoinChoice::On(join) if join.exact),
            shape: is_set(&now.shape, &at_first.shape),
            allow_repeated_keys: now.repeated_keys,
            as_of: now.as_of,
            columns: now.columns.iter().map(column).filter(|it| it.name || it.kind || it.mapping).collect(),
        })
    }
}
