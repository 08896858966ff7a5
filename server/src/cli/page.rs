//! `report.html`: one self-contained page that explains a merge to someone who was not there.

use askama::Template;
use converge_engine::Engine;
use converge_engine::export::Sheet;
use converge_engine::master::MappingKind;
use converge_engine::merge::{ColumnReport, MergeReport};
use converge_engine::wording::{self, excerpt};

use super::Result;

const RECORDS_SHOWN: usize = 10;
const CONFLICTS_SHOWN: usize = 25;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    merge: &'a MergeReport,
    records: Preview,
    conflicts: Preview,
    /// Each file, and what it holds.
    files: Vec<(&'a str, &'static str)>,
}

/// The first rows of a sheet.
struct Preview {
    /// Each name, and whether its column holds numbers.
    header: Vec<(String, bool)>,
    rows: Vec<Vec<String>>,
}

/// `sheets` are the merge's, and `files` their file names.
pub fn render(engine: &Engine, merge: &MergeReport, sheets: &[Sheet], files: &[String]) -> Result<String> {
    let preview = |sheet: &Sheet, rows| -> Result<Preview> {
        let rows = engine.run(|| sheet.head(engine.store(), rows))?;
        Ok(Preview {
            header: sheet.fields.iter().map(|field| (field.name.clone(), field.is_numeric())).collect(),
            rows: rows.iter().map(|row| row.iter().map(|cell| excerpt(cell)).collect()).collect(),
        })
    };
    let (records, conflicts) = (preview(&sheets[0], RECORDS_SHOWN)?, preview(&sheets[1], CONFLICTS_SHOWN)?);
    Ok(Page {
        merge,
        records,
        conflicts,
        files: files.iter().map(|file| (file.as_str(), purpose(file))).collect(),
    }
    .render()?)
}

fn purpose(file: &str) -> &'static str {
    match file.split(['.', '-']).next() {
        Some("master") => "One row per record. Its first row is record 1.",
        Some("conflicts") => "Every cell that lost to a different value, with the value that was kept.",
        Some("links") => "For each record, the row of each file that fills it.",
        Some("lineage") => "For each attribute, the columns that fill it.",
        Some("details") => "Rows of one file that the master does not hold in full, each with its record.",
        _ => "The value of a derived attribute for each value of the attribute that fixes it.",
    }
}

/// The parts of a sentence, and whether each stood between backticks as a name or value.
pub fn spans(sentence: &str) -> impl Iterator<Item = (&str, bool)> {
    sentence.split('`').zip([false, true].into_iter().cycle())
}

impl Page<'_> {
    fn columns(&self) -> impl Iterator<Item = &ColumnReport> {
        self.merge.datasets.iter().flat_map(|dataset| &dataset.profile.columns)
    }

    fn rows(&self) -> u64 {
        self.merge.datasets.iter().map(|dataset| dataset.profile.rows).sum()
    }

    fn redundant(&self) -> usize {
        self.columns()
            .filter(|column| !matches!(column.mapping.kind, MappingKind::New | MappingKind::Skip))
            .count()
    }

    fn warnings(&self) -> Vec<String> {
        let datasets = self.merge.datasets.iter();
        datasets
            .flat_map(|dataset| {
                dataset.profile.warnings.iter().map(|warning| format!("`{}`: {warning}.", dataset.name))
            })
            .collect()
    }
}
