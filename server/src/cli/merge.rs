//! `converge merge`

use std::path::{Path, PathBuf};

use comfy_table::Color;
use converge_engine::Settings;
use converge_engine::edits::{Counts, Edits};
use converge_engine::export::Folder;
use converge_engine::master::{MappingKind, Recipe};
use converge_engine::merge::{ColumnReport, DatasetReport, MergeReport};
use converge_engine::objects::is_missing;
use converge_engine::wording::{count, percent};
use itertools::Itertools;
use serde::Serialize;

use super::reading::{ReadingFlags, names};
use super::terminal::{Report, text, tinted};
use super::{Context, Error, FormatFlag, Outcome, Result, page, profile};

const EXAMPLES: &str = "\
Examples:
  converge merge front.csv risk.csv ledger.csv --out result
  converge merge april/*.csv --recipe result/recipe.json --out april-result";

/// Merge feeds into one master, and explain every decision
///
/// Finds each file's key, joins the files in the order given, and folds repeated columns into one
/// attribute. The first file decides what a record is.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Delimited text, workbooks or Parquet, gzipped or not
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The folder for the master, its conflicts, details and lookups, recipe.json and report.html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The format of the tables
    #[arg(long, value_enum, default_value_t)]
    format: FormatFlag,

    /// Follow the decisions of an earlier run's recipe.json, edited or not
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,

    /// Apply what `edits learn` wrote to one FILE, given by name or position [default: the first]
    #[arg(long, value_name = "[FILE=]EDITS")]
    edits: Vec<String>,

    /// Join on this column, in every file that has it. Repeat it for a composite key [default: found]
    #[arg(long, value_name = "NAME")]
    on: Vec<String>,

    /// Leave DETERMINED columns out of the master. Their lookup tables are still written
    #[arg(long)]
    hide_derived: bool,

    #[command(flatten)]
    reading: ReadingFlags,
}

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    report: &'a MergeReport,
    /// Of all the datasets, and of the master.
    edits: Counts,
    files: &'a [String],
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let engine = &context.engine;
    let recipe = arguments.recipe.as_deref().map(Recipe::load).transpose()?;
    let settings =
        context.options.settings(recipe.as_ref().map_or(&Settings::default(), |recipe| &recipe.settings))?;
    let mut inputs = arguments.reading.inputs(&arguments.files)?;
    for given in &arguments.edits {
        let (name, path) =
            given.split_once('=').filter(|_| is_missing(Path::new(given))).unwrap_or(("1", given));
        let position = (0..inputs.len()).find(|&index| names(name, &arguments.files, index));
        let position =
            position.ok_or_else(|| Error::UnknownFile { flag: "--edits", name: name.to_owned() })?;
        inputs[position].edits = Some(Edits::load(Path::new(path))?.into());
    }
    // Staged first, so that a folder which cannot be written is found before the work is done.
    let folder = Folder::stage(engine, &arguments.out, &arguments.files)?;
    let merge = engine.merge_on(&inputs, recipe.as_ref(), &arguments.on, &settings)?;

    let sheets = merge.sheets(engine, !arguments.hide_derived)?;
    let mut files = engine.export(&sheets, arguments.format.into(), &folder)?;
    folder.write("recipe.json", (serde_json::to_string_pretty(&merge.recipe)? + "\n").as_bytes())?;
    folder.write("report.html", page::render(engine, &merge.report, &sheets, &files)?.as_bytes())?;
    files.extend(["recipe.json", "report.html"].map(String::from));
    if let Some(rejects) = arguments.reading.stage_rejects(
        engine,
        merge.files(),
        &[&context.config, &arguments.recipe],
        Some(&folder),
    )? {
        rejects.publish(None)?;
    }
    folder.publish(Some("merge"))?;
    context.outcome(&Printed { report: &merge.report, edits: merge.report.edits(), files: &files }, || {
        report(&merge.report, &arguments.out, &files)
    })
}

fn report(merge: &MergeReport, out: &Path, files: &[String]) -> Report {
    let mut report = Report::default();
    for (index, dataset) in merge.datasets.iter().enumerate() {
        describe(&mut report, dataset, index == 0);
    }
    report.heading("Master");
    report.line(&merge.summary());
    if let Some(offer) = merge.coarser_offer() {
        report.line(&offer);
    }
    let conflicted = merge.attributes.iter().filter(|attribute| attribute.conflicts > 0);
    let conflicted = conflicted
        .map(|attribute| {
            format!("{} in `{}`", converge_engine::wording::number(attribute.conflicts), attribute.name)
        })
        .join(", ");
    report.line(&if merge.conflicts == 0 {
        "No conflicts.".to_owned()
    } else {
        format!("{}: {conflicted}.", count(merge.conflicts, "conflict"))
    });
    if !merge.edits().is_zero() {
        report.line(&merge.edits().summary());
    }
    report.line(&format!("Wrote {} to `{}`.", converge_engine::wording::list(files), out.display()));
    report
}

fn describe(report: &mut Report, dataset: &DatasetReport, is_first: bool) {
    profile::introduce(report, &dataset.profile);
    if let Some(join) = &dataset.join {
        report.line(&format!("Join: {}. {}", join.summary(), join.reason));
    }
    report.line(&dataset.effect());
    dataset.profile.warnings.iter().for_each(|warning| report.warning(warning));
    if !is_first {
        report.table(
            &["column", "type", "mapping", "attribute", "evidence"],
            dataset.profile.columns.iter().map(row),
        );
    }
}

fn row(column: &ColumnReport) -> Vec<comfy_table::Cell> {
    let (mapping, evidence) = (&column.mapping, &column.mapping.evidence);
    let colour = match mapping.kind {
        MappingKind::Same => Color::Green,
        MappingKind::Composite | MappingKind::Determined => Color::Magenta,
        MappingKind::New | MappingKind::Skip => Color::Reset,
    };
    let verb = if mapping.kind == MappingKind::Determined { "follow" } else { "agree" };
    let said = match (mapping.kind, evidence.compared, column.potential_matches.first()) {
        _ if mapping.detail => "in the details alone".to_owned(),
        (MappingKind::New, _, Some(nearest)) => format!("nearest: {nearest}"),
        (MappingKind::New | MappingKind::Skip, ..) => String::new(),
        (_, 0, _) => "no row has both values".to_owned(),
        (_, compared, _) => {
            format!("{} of {} {verb}", percent(evidence.agreeing, compared), count(compared, "row"))
        }
    };
    vec![
        text(&column.profile.name),
        text(column.profile.kind.label()),
        tinted(mapping.kind.label(), colour),
        text(&mapping.attributes.join(" + ")),
        text(&said),
    ]
}
