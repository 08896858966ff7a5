//! What a recipe needs of a dataset. An edit that would break it waits, so that the others still apply.

use serde::{Deserialize, Serialize};

use super::Style;
use super::operation::quoted;
use crate::master::{DatasetRecipe, MappingKind};
use crate::merge::{Choices, JoinChoice};
use crate::profile::ColumnType;
use crate::values::{BaseType, DateOrder, DecimalMark};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Demands {
    /// The columns that must hold numbers or dates.
    typed: Vec<(String, BaseType, Option<DecimalMark>, Option<DateOrder>)>,
    /// The columns of its key and its join.
    needed: Vec<String>,
    /// Whether each row must have a key of its own.
    pub(super) unique: bool,
}

impl Demands {
    pub fn of(entry: &DatasetRecipe) -> Self {
        Self::chosen(&Choices::of(entry))
    }

    pub fn chosen(choices: &Choices) -> Self {
        let kept = choices.columns.iter().filter(|(_, column)| {
            column.mapping.as_ref().is_none_or(|mapping| mapping.kind != MappingKind::Skip)
        });
        let typed = kept.filter_map(|(id, column)| {
            let base = match column.kind.filter(|&kind| kind != ColumnType::Enumeration).or(column.base)? {
                ColumnType::Numeric => BaseType::Decimal,
                ColumnType::Date => BaseType::Date,
                ColumnType::String | ColumnType::Enumeration => return None,
            };
            Some((id.clone(), base, column.decimal_mark, column.date_order))
        });
        let key = choices.key.clone().unwrap_or_default();
        let joined = if let JoinChoice::On(join) = &choices.join { join.columns.as_slice() } else { &[] };
        let is_grouped =
            choices.shape.is_some_and(|shape| shape.has_many_rows()) && (joined.is_empty() || joined == key);
        let unique = !key.is_empty() && !choices.repeated_keys && !is_grouped;
        Self { typed: typed.collect(), needed: [&key, joined].concat(), unique }
    }

    /// Why a text cannot stand in a column, if it cannot.
    pub(super) fn misfit(&self, id: &str, text: &str, style: &Style) -> Option<String> {
        let (_, base, mark, order) = self.typed.iter().find(|typed| typed.0 == id)?;
        let style = Style::plain(*base).read_as(mark.unwrap_or(style.mark), order.or(style.order));
        let expected = if base.is_date() { "a date" } else { "a number" };
        style
            .read(text)
            .is_none()
            .then(|| format!("{} is not {expected}, which {} must hold", quoted(text), quoted(id)))
    }

    pub(super) fn needs(&self, id: &str) -> bool {
        self.needed.iter().any(|needed| needed == id)
    }
}
