//! Compares two files: which columns and rows they share, and which cells differ.

mod alignment;
mod cells;
mod report;

use itertools::Itertools;
use rayon::prelude::*;

pub use report::{ColumnComparison, Columns, CompareReport, Difference, Rows};

use self::alignment::Alignment;
use crate::export::{Field, Sheet};
use crate::master::Draft;
use crate::merge::Input;
use crate::profile::Dataset;
use crate::propose::settle_date_orders;
use crate::read::RawFile;
use crate::table::{ColumnBuilder, NO_ROW, Row};
use crate::values::Tolerance;
use crate::{Engine, Result, Settings};

#[derive(Clone, Debug, Default)]
pub struct CompareOptions {
    /// Columns to pair rows by: a name, or `LEFT=RIGHT`. By default the key is found.
    pub key: Vec<String>,
    /// Compare cells as they are written, not in canonical form.
    pub exact: bool,
    pub tolerance: Option<Tolerance>,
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
        self.run(|| {
            let load = |input: &Input, needs_key: bool| -> Result<Dataset> {
                let mut dataset = self.dataset(&input.path, &input.reading, settings)?;
                if needs_key {
                    self.find_keys(&mut dataset, settings, 1)?;
                }
                Ok(dataset)
            };
            let (left, right) =
                rayon::join(|| load(left, options.key.is_empty()), || load(right, options.key.is_empty()));
            let mut both = [left?, right?];
            settle_date_orders(self, &mut both, 0..2, settings)?;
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

    pub fn files(&self) -> impl Iterator<Item = &RawFile> {
        [&self.left.file, &self.right.file].into_iter()
    }
}
