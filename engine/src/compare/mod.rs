//! Compares two files: which columns and rows they share, and which cells differ.

mod alignment;
mod cells;
mod renames;
mod report;

use itertools::Itertools;
use rayon::prelude::*;

pub use report::{ColumnComparison, Columns, CompareReport, Difference, Rows};

pub(crate) use self::alignment::Alignment;
pub(crate) use self::cells::unequal;
use crate::export::{Field, Sheet};
use crate::master::Draft;
use crate::merge::Input;
use crate::profile::Dataset;
use crate::propose::settle_formats;
use crate::read::RawFile;
use crate::table::{Column, ColumnBuilder, NO_ROW, Row};
use crate::values::Tolerance;
use crate::{Engine, Result, Settings};

#[derive(Clone, Debug, Default)]
pub struct CompareOptions {
    /// Columns to pair rows by: a name, or `LEFT=RIGHT`. By default the key is found.
    pub key: Vec<String>,
    /// Compare cells as they are written, not in canonical form.
    pub exact: bool,
    pub tolerance: Option<Tolerance>,
    /// Whether both are of one feed, so that a column with a new name is likely an old one.
    pub same_feed: bool,
}

pub struct Comparison {
    pub report: CompareReport,
    left: Dataset,
    right: Dataset,
    alignment: Alignment,
    /// For each pair of common columns, the left rows in which they differ.
    differing: Vec<Vec<Row>>,
}

impl Engine {
    pub fn compare(
        &self,
        left: &Input,
        right: &Input,
        options: &CompareOptions,
        settings: &Settings,
    ) -> Result<Comparison> {
        self.compare_datasets(self.datasets([left, right], settings)?, options, settings)
    }

    /// A dataset that has been given a key keeps it.
    pub fn compare_datasets(
        &self,
        mut both: [Dataset; 2],
        options: &CompareOptions,
        settings: &Settings,
    ) -> Result<Comparison> {
        self.run(|| {
            let keyless =
                both.par_iter_mut().filter(|dataset| options.key.is_empty() && dataset.keys.is_empty());
            keyless.try_for_each(|dataset| self.find_keys(dataset, settings, 1))?;
            settle_formats(self, &[], &mut both, 0..2, settings)?;
            let [left, right] = both;
            self.report("Pairing rows", 0, 0);
            let alignment = Alignment::find(self, &Draft::of(left.clone())?, &right, options, settings)?;
            self.report("Comparing cells", 0, 0);
            let differing = |&(ours, theirs): &(usize, usize)| {
                cells::differing(&left.columns[ours], &right.columns[theirs], &alignment.partner, options)
            };
            let differing: Vec<_> = alignment.columns.par_iter().map(differing).collect::<Result<_>>()?;
            let report = CompareReport::new(&left, &right, &alignment, &differing)?;
            Ok(Comparison { report, left, right, alignment, differing })
        })
    }
}

impl Comparison {
    /// The cells that differ, as written, and the rows that only one side has.
    pub fn sheets(&self, engine: &Engine) -> Result<Vec<Sheet>> {
        let only = |name: &str, dataset: &Dataset, rows: Vec<Row>| -> Result<Sheet> {
            let fields = dataset
                .columns
                .iter()
                .map(|column| Ok(Field::values(&column.name, &column.values.take(&rows)?)));
            let fields = fields.collect::<Result<Vec<_>>>()?;
            let length = rows.len();
            Ok(Sheet::new(name, std::iter::once(Field::rows("row", rows, length)).chain(fields)))
        };
        let partner = &self.alignment.partner;
        let mut is_paired = vec![false; self.right.rows()];
        partner.iter().filter(|&&row| row != NO_ROW).for_each(|&row| is_paired[row as usize] = true);
        engine.run(|| {
            Ok(vec![
                self.differences(engine)?,
                only(
                    "only-left",
                    &self.left,
                    partner.iter().positions(|&row| row == NO_ROW).map(|row| row as Row).collect(),
                )?,
                only(
                    "only-right",
                    &self.right,
                    is_paired.iter().positions(|paired| !paired).map(|row| row as Row).collect(),
                )?,
            ])
        })
    }

    fn differences(&self, engine: &Engine) -> Result<Sheet> {
        let mut texts: [_; 3] = std::array::from_fn(|_| ColumnBuilder::new(engine.store()));
        let partners =
            |rows: &[Row]| rows.iter().map(|&row| self.alignment.partner[row as usize]).collect_vec();
        for (&(ours, theirs), rows) in self.alignment.columns.iter().zip(&self.differing) {
            let (ours, theirs) = (&self.left.columns[ours], &self.right.columns[theirs]);
            rows.iter().try_for_each(|_| texts[0].push(&ours.name))?;
            ours.raw.take(rows)?.append_to(&mut texts[1])?;
            theirs.raw.take(&partners(rows))?.append_to(&mut texts[2])?;
        }
        let rows = self.differing.concat();
        let order = (0..rows.len() as Row).sorted_by_key(|&index| rows[index as usize]).collect_vec();
        let rows = order.iter().map(|&index| rows[index as usize]).collect_vec();
        let mut fields = vec![
            Field::rows("leftRow", rows.clone(), rows.len()),
            Field::rows("rightRow", partners(&rows), rows.len()),
        ];
        for column in self.alignment.key.iter().map(|&position| &self.left.columns[position]) {
            fields.push(Field::values(&column.name, &column.values.take(&rows)?));
        }
        for (name, texts) in ["column", "left", "right"].into_iter().zip(texts) {
            fields.push(Field::text(name, texts.finish()?.take(&order)?));
        }
        Ok(Sheet::new("differences", fields))
    }

    /// The rows that both sides have: their numbers, the names of the columns that differ as a JSON
    /// list, and then each common column's left and right cell, as written.
    pub fn common(&self, engine: &Engine) -> Result<Sheet> {
        let partner = &self.alignment.partner;
        let rows = partner.iter().positions(|&row| row != NO_ROW).map(|row| row as Row).collect_vec();
        let partners = rows.iter().map(|&row| partner[row as usize]).collect_vec();
        let differs = |place: usize, out: &mut String| {
            let columns = self
                .report
                .compared
                .iter()
                .zip(&self.differing)
                .filter(|(_, differing)| differing.binary_search(&rows[place]).is_ok());
            let names = columns.map(|(column, _)| column.left.as_str()).collect_vec();
            out.extend((!names.is_empty()).then(|| serde_json::Value::from(names).to_string()));
        };
        engine.run(|| {
            let mut fields = vec![
                Field::rows("leftRow", rows.clone(), rows.len()),
                Field::rows("rightRow", partners.clone(), rows.len()),
                Field::text("differs", Column::generate(engine.store(), rows.len(), differs)?),
            ];
            for &(ours, theirs) in &self.alignment.columns {
                let (ours, theirs) = (&self.left.columns[ours], &self.right.columns[theirs]);
                fields.push(Field::text(&format!("{} (left)", ours.name), ours.raw.take(&rows)?));
                fields.push(Field::text(&format!("{} (right)", theirs.name), theirs.raw.take(&partners)?));
            }
            Ok(Sheet::new("common", fields))
        })
    }

    pub(crate) fn sides(&self) -> [&Dataset; 2] {
        [&self.left, &self.right]
    }

    pub(crate) fn column_pairs(&self) -> &[(usize, usize)] {
        &self.alignment.columns
    }

    pub fn files(&self) -> impl Iterator<Item = &RawFile> {
        [&self.left.file, &self.right.file].into_iter()
    }
}
