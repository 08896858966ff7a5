//! `converge compare`

use std::path::PathBuf;

use comfy_table::Color;
use converge_engine::Settings;
use converge_engine::compare::{ColumnComparison, CompareOptions, CompareReport};
use converge_engine::export::Folder;
use converge_engine::values::Tolerance;
use converge_engine::wording::{count, list, number};

use super::reading::ReadingFlags;
use super::terminal::{Report, short, text, tinted};
use super::{Context, FormatFlag, Outcome, Result};

const EXAMPLES: &str = "\
Examples:
  converge compare march.csv april.csv
  converge compare front.csv risk.csv --key TradeId=Ref --tolerance 0.01 --out differences

Exit status: 0 the files agree; 1 they differ; 2 error.";

/// Show which columns, rows and cells two files share
///
/// Columns pair by name and by content. Rows pair by key, or whole if the files have none.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The first file, such as the earlier export
    left: PathBuf,
    /// The file to compare it with
    right: PathBuf,

    /// A column to pair rows by, as NAME or LEFT=RIGHT. Repeat it for a composite key [default: found]
    #[arg(long, value_name = "NAME")]
    key: Vec<String>,

    /// Compare cells as written, so that 1.50 differs from 1.5
    #[arg(long)]
    exact: bool,

    /// How far numbers may differ: an amount such as 0.01, or a share such as 0.1%
    #[arg(long, value_name = "AMOUNT")]
    tolerance: Option<Tolerance>,

    /// A folder for the cells that differ and the rows that one side alone has
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The format of those tables
    #[arg(long, value_enum, default_value_t, requires = "out")]
    format: FormatFlag,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let (engine, paths) = (&context.engine, [arguments.left.clone(), arguments.right.clone()]);
    let (inputs, settings) =
        (arguments.reading.inputs(&paths)?, context.options.settings(&Settings::default())?);
    let folder = arguments.out.as_deref().map(|out| Folder::stage(engine, out, &paths)).transpose()?;
    let options = CompareOptions {
        key: arguments.key.clone(),
        exact: arguments.exact,
        tolerance: arguments.tolerance.clone(),
        same_feed: false,
    };
    let comparison = engine.compare(&inputs[0], &inputs[1], &options, &settings)?;
    let files = match &folder {
        Some(folder) => engine.export(&comparison.sheets(engine)?, arguments.format.into(), folder)?,
        None => Vec::new(),
    };
    if let Some(rejects) =
        arguments.reading.stage_rejects(engine, comparison.files(), &[&context.config], folder.as_ref())?
    {
        rejects.publish(None)?;
    }
    folder.map(|folder| folder.publish(Some("compare"))).transpose()?;
    let outcome = context.outcome(&comparison.report, || {
        let mut report = report(&comparison.report);
        if let Some(out) = &arguments.out {
            report.heading("Files");
            report.line(&format!("Wrote {} to `{}`.", list(&files), out.display()));
        }
        report
    })?;
    Ok(Outcome { found_differences: comparison.report.has_differences(), ..outcome })
}

fn report(found: &CompareReport) -> Report {
    let mut report = Report::default();
    let verdict = if found.has_differences() { "differ" } else { "agree" };
    report.heading(&format!("{} and {} {verdict}", found.left, found.right));
    found.warnings.iter().for_each(|warning| report.warning(warning));

    report.heading("Columns");
    report.line(&format!("{} in common.", count(found.columns.common.len(), "column")));
    let renamed: Vec<_> = found
        .compared
        .iter()
        .filter(|pair| pair.by_content)
        .map(|pair| format!("`{}` with `{}`", pair.left, pair.right))
        .collect();
    let quoted = |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>();
    let lists = [
        ("Paired by content", renamed),
        ("Only left", quoted(&found.columns.only_left)),
        ("Only right", quoted(&found.columns.only_right)),
    ];
    for (label, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
        report.line(&format!("{label}: {}.", list(names)));
    }

    let rows = found.rows;
    report.heading("Rows");
    report.line(&found.pairing);
    report.line(&format!(
        "{} in common, of which {} {}. {} only left, {} only right.",
        number(rows.common),
        number(rows.differing),
        if rows.differing == 1 { "differs" } else { "differ" },
        number(rows.only_left),
        number(rows.only_right),
    ));
    if rows.differing > 0 {
        report.table(
            &["column", ">cells that differ", "first at", "left", "right"],
            found.compared.iter().filter_map(row),
        );
    }
    report
}

fn row(column: &ColumnComparison) -> Option<Vec<comfy_table::Cell>> {
    let first = column.examples.first()?;
    let shown = |cell: &str| if cell.is_empty() { "(empty)".to_owned() } else { short(cell) };
    Some(vec![
        text(&column.left),
        text(&number(column.differing)),
        text(&if first.key.is_empty() { format!("row {}", first.left_row) } else { short(&first.key) }),
        tinted(&shown(&first.left), Color::Red),
        tinted(&shown(&first.right), Color::Green),
    ])
}
