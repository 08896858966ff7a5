//! A profile as plain data, for the command line, the API and the pages to render.

use serde::{Deserialize, Serialize};

use super::{ColumnType, Dataset, KeyCandidate, Statistics, TypedColumn};
use crate::Result;
use crate::read::{FileFormat, Reading};
use crate::values::{BaseType, DateOrder, DecimalMark};
use crate::wording::count;

/// `C` describes a column. A merge says more about each than a profile alone does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile<C = ColumnProfile> {
    pub file: String,
    pub rows: u64,
    #[serde(flatten)]
    pub reading: Reading,
    /// Empty if there is no key.
    pub primary_key: Vec<String>,
    /// Best first. Each was checked on all rows.
    pub key_candidates: Vec<KeyCandidate>,
    pub columns: Vec<C>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnProfile {
    /// Its header, or its position as in `#3` if it has none.
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    pub base_type: BaseType,
    /// Only where it is a comma.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    /// Only where the spelling needs one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// The symbol that was written beside its numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<char>,
    #[serde(flatten)]
    pub statistics: Statistics,
    /// The first cells that keep a column of nearly all numbers or dates from having that type.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<Exception>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exception {
    /// Counted from 1.
    pub row: u64,
    pub value: String,
}

impl<C> Profile<C> {
    /// Its size and how it was read, as sentences.
    pub fn summary(&self) -> String {
        let Reading { format, header, delimiter, encoding, sheet, .. } = &self.reading;
        let how = match (format, delimiter.as_str()) {
            (FileFormat::Parquet, _) => "Parquet".to_owned(),
            (FileFormat::Xlsx, _) => {
                format!("The sheet `{}` of a workbook", sheet.as_deref().unwrap_or_default())
            }
            (_, _) if self.columns.len() == 1 => format!("{encoding} text"),
            (_, ",") => format!("{encoding} text separated by commas"),
            (_, ";") => format!("{encoding} text separated by semicolons"),
            (_, "\t") => format!("{encoding} text separated by tabs"),
            (_, " ") => format!("{encoding} text separated by spaces"),
            (_, other) => format!("{encoding} text separated by `{other}`"),
        };
        let header = if *header { "with a header" } else { "with no header" };
        format!("{} and {}. {how}, {header}.", count(self.rows, "row"), count(self.columns.len(), "column"))
    }

    pub(crate) fn of(dataset: &Dataset, columns: Vec<C>) -> Result<Self> {
        let named = |key: &KeyCandidate| key.named_in(dataset);
        Ok(Self {
            file: dataset.label(),
            rows: dataset.rows() as u64,
            reading: dataset.file.reading.clone(),
            primary_key: dataset.names(dataset.key()),
            key_candidates: dataset.keys.iter().map(named).collect(),
            columns,
            warnings: dataset.warnings()?,
        })
    }
}

impl ColumnProfile {
    pub(crate) fn of(column: &TypedColumn) -> Result<Self> {
        let exceptions = column.exceptions()?.into_iter();
        Ok(Self {
            id: column.id.clone(),
            name: column.name.clone(),
            kind: column.kind,
            base_type: column.format.base,
            decimal_mark: Some(column.format.decimal_mark).filter(|&mark| mark == DecimalMark::Comma),
            date_order: column.format.date_order,
            currency: column.values.currency,
            statistics: column.statistics.clone(),
            exceptions: exceptions.map(|(row, value)| Exception { row: u64::from(row) + 1, value }).collect(),
        })
    }
}
