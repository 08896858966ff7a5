//! The rows that speak against a mapping: the first few as examples, or all as a table.

use itertools::Itertools;

use super::{Example, Scene};
use crate::Result;
use crate::export::{Field, Sheet};
use crate::master::{Draft, Joined};
use crate::table::{Column, ColumnBuilder, Row};

const EXAMPLES: usize = 3;

/// Records in which a column, or one section of it, is not what its mapping expects.
#[derive(Clone, Debug)]
pub(crate) enum Dissent {
    /// They differ from this attribute.
    Attribute { attribute: usize, records: Vec<Row> },
    /// Each differs from its model: the record that gives its line of the lookup table.
    Lookup { records: Vec<Row>, models: Vec<Row> },
}

impl Dissent {
    fn records(&self) -> &[Row] {
        let (Self::Attribute { records, .. } | Self::Lookup { records, .. }) = self;
        records
    }

    /// The cells that hold what was expected, and the place there for each record.
    fn expected<'a>(&'a self, draft: &'a Draft, aligned: &'a Column) -> (&'a Column, &'a [Row]) {
        match self {
            Self::Attribute { attribute, records } => (&draft.attributes[*attribute].values.shown, records),
            Self::Lookup { models, .. } => (aligned, models),
        }
    }

    /// All of it in the file's order, with the fields of an `Example`.
    pub fn sheet(all: &[Self], draft: &Draft, joined: &Joined, column: usize) -> Result<Sheet> {
        let aligned = &joined.aligned[column].shown;
        let mut expected = ColumnBuilder::new(aligned.store());
        for (cells, places) in all.iter().map(|dissent| dissent.expected(draft, aligned)) {
            cells.take(places)?.append_to(&mut expected)?;
        }
        let records = all.iter().flat_map(Self::records).copied().collect_vec();
        let rows = records.iter().map(|&record| joined.links.row_of[record as usize]).collect_vec();
        let order = (0..rows.len() as Row).sorted_by_key(|&place| rows[place as usize]).collect_vec();
        let fields = [
            Field::rows("row", rows, records.len()),
            Field::text("key", Column::from_texts(aligned.store(), keys(draft, &records)?)?),
            Field::text("value", aligned.take(&records)?),
            Field::text("expected", expected.finish()?),
        ];
        Sheet::new("disagreements", fields).take(&order)
    }
}

/// Each record's key, with commas between its parts.
fn keys(draft: &Draft, records: &[Row]) -> Result<Vec<String>> {
    let parts: Vec<_> =
        draft.key_columns(&draft.key).iter().map(|part| part.take(records)?.to_strings()).try_collect()?;
    Ok((0..records.len()).map(|place| parts.iter().map(|part| &part[place]).join(", ")).collect())
}

impl Scene<'_> {
    pub(super) fn examples(&self, column: usize, all: &[Dissent]) -> Result<Vec<Example>> {
        let aligned = &self.joined.aligned[column].shown;
        let each = all.iter().flat_map(|dissent| {
            let (cells, places) = dissent.expected(self.draft, aligned);
            dissent.records().iter().zip(places).map(move |(&record, &place)| {
                Ok(Example {
                    row: self.joined.links.row_of[record as usize] + 1,
                    key: keys(self.draft, &[record])?.concat(),
                    value: aligned.cell(record)?,
                    expected: cells.cell(place)?,
                })
            })
        });
        each.take(EXAMPLES).collect()
    }
}
