//! `converge edits`: a file for each of its commands.

mod apply;
mod decide;
mod learn;
mod listing;

use converge_engine::edits::Round;

use super::{Context, Outcome, Result};

const EXAMPLES: &str = "\
Examples:
  converge edits learn march.csv march-corrected.xlsx --out edits.json --by Ops
  converge edits apply edits.json april.csv --out april-corrected.csv
  converge edits decide edits.json --accept-rule 1 --pin 7 --drop 9";

/// Learn the corrections in an edited copy, and apply them to later exports
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Learn(learn::Arguments),
    Apply(apply::Arguments),
    Decide(decide::Arguments),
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
        Command::Learn(arguments) => learn::run(context, arguments),
        Command::Apply(arguments) => apply::run(context, arguments),
        Command::Decide(arguments) => decide::run(context, arguments),
    }
}
