//! `converge edits learn`

use std::path::{Path, PathBuf};

use converge_engine::Settings;
use converge_engine::edits::{Demands, Edits, Learned, Rule, State, header_of_copy};
use converge_engine::export::Folder;
use converge_engine::objects::Location;
use converge_engine::read::ReadOptions;
use converge_engine::wording::{count, number};
use itertools::Itertools;
use serde::Serialize;

use super::Signature;
use super::listing::{Listed, offer_rules};
use crate::cli::reading::ReadingFlags;
use crate::cli::terminal::Report;
use crate::cli::{Context, Outcome, Result};

/// Work out what a person changed in a copy of a file
///
/// What a spreadsheet does by itself, such as respelling dates or dropping leading zeros, is no edit.
#[derive(clap::Args)]
pub struct Arguments {
    /// The export as it came
    source: PathBuf,
    /// The copy that a person edited
    working: PathBuf,
    /// The edits file. If it exists, this is added to it as the next cycle
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A column that names the rows. Repeat it for a composite key [default: as before, or found]
    #[arg(long, value_name = "NAME")]
    key: Vec<String>,
    #[command(flatten)]
    signature: Signature,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    #[derive(Serialize)]
    struct Printed<'a> {
        cycle: u32,
        round: u32,
        edits: u64,
        #[serde(flatten)]
        learned: &'a Learned,
        unsettled: &'a [Listed],
        rules: &'a [Rule],
        warnings: &'a [String],
    }
    let (engine, paths) = (&context.engine, [arguments.source.clone(), arguments.working.clone()]);
    let (inputs, settings) =
        (arguments.reading.inputs(&paths)?, context.options.settings(&Settings::default())?);
    let (folder, name) = Folder::stage_file(engine, &arguments.out, &paths)?;
    folder.check(name)?;
    // An empty file is one that was only given a name, as by mktemp.
    let mut edits = match Location::of(&arguments.out).and_then(|out| out.bytes()).map_err(|it| it.kind()) {
        Ok(0) | Err(std::io::ErrorKind::NotFound) => Edits::default(),
        _ => Edits::load(&arguments.out)?,
    };
    let [source, mut copy] = engine.datasets([&inputs[0], &inputs[1]], &settings)?;
    if let Some(header) = header_of_copy(&source, &copy)?.filter(|_| inputs[1].reading.header.is_none()) {
        copy = engine.dataset(
            &inputs[1].path,
            &ReadOptions { header: Some(header), ..inputs[1].reading.clone() },
            &settings,
        )?;
    }
    let rejects = arguments.reading.stage_rejects(
        engine,
        [&source.file, &copy.file].into_iter(),
        &[&context.config],
        Some(&folder),
    )?;
    let mut warnings = [&source, &copy]
        .map(|file| {
            file.file.warnings.iter().map(|warning| format!("{}: {warning}", file.label())).collect_vec()
        })
        .concat();
    let cycle = edits.rounds.iter().map(|round| round.cycle).max().unwrap_or(0) + 1;
    let learned = engine.learn_edits(
        &mut edits,
        &source,
        copy,
        (&arguments.key, &Demands::default()),
        arguments.signature.round(cycle, file_name(&arguments.source)),
        &settings,
    )?;
    warnings.extend(learned.warnings.iter().cloned());
    if learned.deleted_rows * 2 > source.rows() as u64 {
        warnings.push(format!(
            "The copy lacks {} of {}. Was it saved under a filter, or made from another file?",
            number(learned.deleted_rows),
            count(source.rows(), "row")
        ));
    }
    folder.write(name, edits.to_json()?.as_bytes())?;
    rejects.map(|rejects| rejects.publish(None)).transpose()?;
    folder.publish(None)?;

    let inconsistent = edits.edits.iter().positions(|edit| edits.is_inconsistent(edit));
    let unsettled =
        inconsistent.map(|position| Listed::new(&edits, position, &State::Inconsistent.into())).collect_vec();
    let round = edits.last_ids.0;
    let printed = Printed {
        cycle,
        round,
        edits: learned.total(),
        learned: &learned,
        unsettled: &unsettled,
        rules: &edits.rules,
        warnings: &warnings,
    };
    context.outcome(&printed, || {
        let mut report = Report::default();
        report.heading(&format!("Cycle {cycle}: {}", learned.summary()));
        report.line(&match learned.key.as_slice() {
            [] => "The file has no key, so each edit names its row by all its cells.".to_owned(),
            key => format!("Rows are named by `{}`.", key.join("` + `")),
        });
        if learned.repeated > 0 {
            report.line(&format!("{} of them were made the same way before.", number(learned.repeated)));
        }
        if learned.kept > 0 {
            report.line(&format!(
                "The copy lacks {} of earlier cycles, which still apply.",
                count(learned.kept, "edit")
            ));
        }
        warnings.iter().for_each(|warning| report.warning(warning));
        if !unsettled.is_empty() {
            report.heading(&format!("{} for a decision", count(unsettled.len(), "inconsistent edit")));
            report.line("The source's value stands until `edits decide` has --keep or --drop for it.");
            Listed::table(&mut report, &unsettled);
        }
        offer_rules(&mut report, &edits);
        report.heading("File");
        report.line(&format!("Wrote round {round} to `{}`.", arguments.out.display()));
        report
    })
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
