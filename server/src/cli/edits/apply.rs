//! `converge edits apply`

use std::path::PathBuf;

use converge_engine::Settings;
use converge_engine::edits::{Counts, Demands, Edits, State};
use converge_engine::export::{Folder, Format};
use converge_engine::merge::Input;
use converge_engine::profile::Dataset;
use converge_engine::read::ReadOptions;
use converge_engine::wording::count;
use itertools::Itertools;
use serde::Serialize;

use super::listing::{Listed, offer_rules};
use crate::cli::reading::ReadingFlags;
use crate::cli::terminal::Report;
use crate::cli::{Context, FormatFlag, Outcome, Result};

/// Apply edits to an export, and write the working data
///
/// An edit whose cell now has a third value waits for review, and stops no other.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `edits learn` wrote
    edits: PathBuf,
    /// The export. It is never changed
    source: PathBuf,
    /// Where the working data goes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The format of that file [default: as its name ends, or else csv]
    #[arg(long, value_enum)]
    format: Option<FormatFlag>,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    #[derive(Serialize)]
    struct Printed<'a> {
        #[serde(flatten)]
        counts: Counts,
        rows: usize,
        unapplied: &'a [Listed],
        warnings: &'a [String],
    }
    let (engine, settings) = (&context.engine, context.options.settings(&Settings::default())?);
    let Input { path, reading, .. } =
        arguments.reading.inputs(std::slice::from_ref(&arguments.source))?.remove(0);
    let (folder, name) =
        Folder::stage_file(engine, &arguments.out, &[path.clone(), arguments.edits.clone()])?;
    folder.check(name)?;
    let edits = Edits::load(&arguments.edits)?;
    let mut source: Dataset = engine.dataset(&path, &reading, &settings)?;
    if let Some(header) = edits.header_of(&source)?.filter(|_| reading.header.is_none()) {
        source = engine.dataset(&path, &ReadOptions { header: Some(header), ..reading }, &settings)?;
    }
    let working = engine.apply_edits(&edits, &source, &Demands::default())?;
    let ending = arguments
        .out
        .extension()
        .and_then(|ending| serde_json::from_value(ending.to_str()?.to_lowercase().into()).ok());
    let format = arguments.format.map(Format::from).or(ending).unwrap_or_default();
    engine.export_as(&working.sheet(&source, format), format, &folder, name)?;
    let rejects = arguments.reading.stage_rejects(
        engine,
        [&source.file].into_iter(),
        &[&context.config, &Some(arguments.edits.clone())],
        Some(&folder),
    )?;
    rejects.map(|rejects| rejects.publish(None)).transpose()?;
    folder.publish(None)?;

    let unapplied = working
        .outcomes
        .iter()
        .enumerate()
        .filter(|(_, fate)| fate.state.is_waiting() || fate.state == State::Orphaned);
    let unapplied = unapplied
        .sorted_by_key(|(_, fate)| !fate.state.is_waiting())
        .map(|(position, fate)| Listed::new(&edits, position, fate))
        .collect_vec();
    let printed = Printed {
        counts: working.counts,
        rows: working.rows(),
        unapplied: &unapplied,
        warnings: &source.file.warnings,
    };
    context.outcome(&printed, || {
        let mut report = Report::default();
        report.heading(&format!("{}: {}", arguments.out.display(), count(working.rows(), "row")));
        report.line(&working.counts.summary());
        source.file.warnings.iter().for_each(|warning| report.warning(warning));
        if working.counts.waiting > 0 {
            report.line("There the source's value stands. `edits decide` can --pin or --drop each.");
        }
        Listed::table(&mut report, &unapplied);
        offer_rules(&mut report, &edits);
        report
    })
}
