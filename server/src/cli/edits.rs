//! `converge edits`

use std::path::{Path, PathBuf};

use converge_engine::Settings;
use converge_engine::edits::{
    Counts, Decision, Demands, Edits, Learned, Outcome as Fate, Round, Rule, RuleState, State, header_of_copy,
};
use converge_engine::export::{Folder, Format};
use converge_engine::merge::Input;
use converge_engine::objects::Location;
use converge_engine::profile::Dataset;
use converge_engine::read::ReadOptions;
use converge_engine::wording::{count, list, number};
use itertools::Itertools;
use serde::Serialize;

use super::reading::ReadingFlags;
use super::terminal::{Report, short, text};
use super::{Context, Error, FormatFlag, Outcome, Result};

const EXAMPLES: &str = "\
Examples:
  converge edits learn march.csv march-corrected.xlsx --out edits.json --by Ops
  converge edits apply edits.json april.csv --out april-corrected.csv
  converge edits decide edits.json --accept-rule 1 --pin 7 --drop 9";
/// Edits that a report lists. `--json` has them all.
const LISTED: usize = 20;

/// Learn the corrections in an edited copy, and apply them to later exports
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Learn(Learn),
    Apply(Apply),
    Decide(Decide),
}

/// Work out what a person changed in a copy of a file
///
/// What a spreadsheet does by itself, such as respelling dates or dropping leading zeros, is no edit.
#[derive(clap::Args)]
struct Learn {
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

/// Apply edits to an export, and write the working data
///
/// An edit whose cell now has a third value waits for review, and stops no other.
#[derive(clap::Args)]
struct Apply {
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

/// Settle the edits that wait, and accept or dismiss rules
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("decisions").required(true).multiple(true))]
struct Decide {
    /// The edits file, which is changed
    edits: PathBuf,
    /// Use an inconsistent edit's latest correction
    #[arg(long, value_name = "ID", group = "decisions")]
    keep: Vec<u32>,
    /// Let the source's value stand from now on
    #[arg(long, value_name = "ID", group = "decisions")]
    drop: Vec<u32>,
    /// Apply an edit whenever its key matches, whatever the source has
    #[arg(long, value_name = "ID", group = "decisions")]
    pin: Vec<u32>,
    /// Take a pin out again
    #[arg(long, value_name = "ID", group = "decisions")]
    unpin: Vec<u32>,
    /// Pin every edit, later ones too
    #[arg(long, group = "decisions")]
    pin_all: bool,
    /// Leave only the edits that were pinned one by one
    #[arg(long, group = "decisions", conflicts_with = "pin_all")]
    unpin_all: bool,
    /// Apply a rule to every row from now on
    #[arg(long, value_name = "ID", group = "decisions")]
    accept_rule: Vec<u32>,
    /// Stop offering a rule, or applying it
    #[arg(long, value_name = "ID", group = "decisions")]
    dismiss_rule: Vec<u32>,
    /// Take back all that one `learn` or `decide` did
    #[arg(long, value_name = "ROUND", group = "decisions")]
    undo: Vec<u32>,
    #[command(flatten)]
    signature: Signature,
}

#[derive(clap::Args)]
struct Signature {
    /// Who did it
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    by: String,
    /// Why
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    note: String,
}

impl Signature {
    fn round(&self, cycle: u32, source: String) -> Round {
        Round {
            cycle,
            source,
            at: chrono::SubsecRound::trunc_subsecs(chrono::Utc::now(), 0),
            by: self.by.clone(),
            note: self.note.clone(),
            ..Round::default()
        }
    }
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    match &arguments.command {
        Command::Learn(arguments) => learn(context, arguments),
        Command::Apply(arguments) => apply(context, arguments),
        Command::Decide(arguments) => decide(context, arguments),
    }
}

/// An edit that needs saying more about.
#[derive(Serialize)]
struct Listed {
    id: u32,
    state: State,
    edit: String,
    reason: String,
    /// What it was in each cycle, if those differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    history: Vec<String>,
}

impl Listed {
    fn new(edits: &Edits, position: usize, fate: &Fate) -> Self {
        let edit = &edits.edits[position];
        let told = edit.history.iter().filter(|_| fate.state == State::Inconsistent).map(|step| {
            let cycle = edits.round(step.round).map_or(0, |round| round.cycle);
            format!(
                "cycle {cycle}: {}",
                if step.corrects() { step.operation.description() } else { "left as it was".to_owned() }
            )
        });
        Self {
            id: edit.id,
            state: fate.state,
            edit: edit.operation().description(),
            reason: fate.reason.clone(),
            history: told.collect(),
        }
    }

    fn table(report: &mut Report, all: &[Self]) {
        let row = |listed: &Self| {
            let why =
                if listed.history.is_empty() { listed.reason.clone() } else { listed.history.join("; ") };
            [&listed.id.to_string(), listed.state.label(), &listed.edit, &why]
                .map(|cell| text(&cell.replace('`', "\"")))
                .to_vec()
        };
        if !all.is_empty() {
            report.table(&[">id", "state", "edit", "why"], all.iter().take(LISTED).map(row));
        }
        if all.len() > LISTED {
            report.line(&format!("And {} more, which --json lists.", number(all.len() - LISTED)));
        }
    }
}

fn learn(context: &Context, arguments: &Learn) -> Result<Outcome> {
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

fn offer_rules(report: &mut Report, edits: &Edits) {
    let offered = edits.rules.iter().filter(|rule| rule.state == RuleState::Offered).collect_vec();
    if offered.is_empty() {
        return;
    }
    report.heading("Rules on offer");
    report.line("One that `edits decide --accept-rule` accepts also applies to rows that nobody has seen.");
    let row = |rule: &&Rule| {
        let examples = short(&list(&rule.counter_examples));
        [
            rule.id.to_string(),
            rule.description().replace('`', "\""),
            number(rule.support),
            number(rule.counter_example_count()),
            examples,
        ]
        .map(|cell| text(&cell))
        .to_vec()
    };
    report.table(&[">id", "rule", ">edits for it", ">rows against", "such as"], offered.iter().map(row));
}

fn apply(context: &Context, arguments: &Apply) -> Result<Outcome> {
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

fn decide(context: &Context, arguments: &Decide) -> Result<Outcome> {
    let mut edits = Edits::load(&arguments.edits)?;
    arguments.undo.iter().try_for_each(|&round| edits.undo(round))?;
    let decisions = [
        (&arguments.keep, Decision::Apply { step: None }),
        (&arguments.drop, Decision::Drop),
        (&arguments.pin, Decision::Pin),
        (&arguments.unpin, Decision::Unpin),
    ];
    if let Some(id) = decisions.iter().flat_map(|(ids, _)| ids.iter().unique()).duplicates().next() {
        return Err(Error::Refused(format!("edit {id} is given two decisions")));
    }
    let rules = arguments
        .accept_rule
        .iter()
        .map(|&id| (id, true))
        .chain(arguments.dismiss_rule.iter().map(|&id| (id, false)))
        .collect_vec();
    let is_round = !rules.is_empty() || decisions.iter().any(|(ids, _)| !ids.is_empty());
    if is_round {
        let last = edits.rounds.last().cloned().unwrap_or_default();
        edits.begin(arguments.signature.round(last.cycle, last.source));
    }
    for (ids, decision) in &decisions {
        ids.iter().unique().try_for_each(|&id| edits.decide(id, decision, &[]))?;
    }
    rules.into_iter().try_for_each(|(id, is_accepted)| edits.decide_rule(id, is_accepted))?;
    edits.pinned = (edits.pinned || arguments.pin_all) && !arguments.unpin_all;
    let (folder, name) = Folder::stage_file(&context.engine, &arguments.edits, &[])?;
    folder.write(name, edits.to_json()?.as_bytes())?;
    folder.publish(None)?;

    let (round, inconsistent) = (
        is_round.then_some(edits.last_ids.0),
        edits.edits.iter().filter(|edit| edits.is_inconsistent(edit)).count(),
    );
    context.outcome(
        &serde_json::json!({ "round": round, "pinned": edits.pinned, "inconsistent": inconsistent }),
        || {
            let mut report = Report::default();
            report.heading(&arguments.edits.display().to_string());
            round
                .into_iter()
                .for_each(|round| report.line(&format!("Round {round}: {}.", edits.summary_of(round))));
            report.line(&format!(
                "{} left.{}",
                count(inconsistent, "inconsistent edit"),
                if edits.pinned { " All edits are pinned." } else { "" }
            ));
            report
        },
    )
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
