//! `converge edits decide`

use std::path::PathBuf;

use converge_engine::edits::{Decision, Edits};
use converge_engine::export::Folder;
use converge_engine::wording::count;
use itertools::Itertools;

use super::Signature;
use crate::cli::terminal::Report;
use crate::cli::{Context, Error, Outcome, Result};

/// Settle the edits that wait, and accept or dismiss rules
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("decisions").required(true).multiple(true))]
pub struct Arguments {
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

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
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
