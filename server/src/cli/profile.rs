//! `converge profile`

use std::path::PathBuf;

use comfy_table::Color;
use converge_engine::Settings;
use converge_engine::profile::{ColumnProfile, Profile};
use converge_engine::wording::{count, number};
use itertools::Itertools;

use super::reading::ReadingFlags;
use super::terminal::{Report, notable, short, text, tinted};
use super::{Context, Outcome, Result};

const EXAMPLES: &str = "\
Examples:
  converge profile trades.csv
  converge profile book.xlsx --sheet Trades --json";
const LINES_SHOWN: usize = 5;

/// Show what a file is: its dialect, types, statistics and keys
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Delimited text, a workbook or Parquet, gzipped or not
    file: PathBuf,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let (engine, settings) = (&context.engine, context.options.settings(&Settings::default())?);
    let input = arguments.reading.inputs(std::slice::from_ref(&arguments.file))?.remove(0);
    let mut dataset = engine.dataset(&input.path, &input.reading, &settings)?;
    let profile = engine.profile(&mut dataset, &settings)?;
    if let Some(rejects) =
        arguments.reading.stage_rejects(engine, [&dataset.file].into_iter(), &[&context.config], None)?
    {
        rejects.publish(None)?;
    }
    context.outcome(&profile, || report(&profile))
}

fn report(profile: &Profile) -> Report {
    let mut report = Report::default();
    introduce(&mut report, profile);
    for key in profile.key_candidates.iter().skip(1) {
        report.line(&format!("Or `{}`. {}", key.columns.join("` + `"), key.reason));
    }
    profile.warnings.iter().for_each(|warning| report.warning(warning));
    let row = |column: &ColumnProfile| {
        let statistics = &column.statistics;
        let [min, max] =
            [&statistics.min, &statistics.max].map(|end| text(&short(end.as_deref().unwrap_or(""))));
        let frequent = statistics
            .most_frequent
            .iter()
            .take(2)
            .map(|top| format!("{} ({})", short(&top.value), number(top.rows)))
            .join(", ");
        vec![
            if profile.primary_key.contains(&column.name) {
                tinted(&column.name, Color::Cyan)
            } else {
                text(&column.name)
            },
            text(column.kind.label()),
            notable(statistics.empty),
            text(&format!(
                "{}{}",
                if statistics.distinct_is_estimate { "~" } else { "" },
                number(statistics.distinct)
            )),
            min,
            max,
            text(&frequent),
        ]
    };
    report.table(
        &["column", "type", ">empty", ">distinct", "least", "greatest", "most frequent"],
        profile.columns.iter().map(row),
    );
    report
}

/// How a file was read, and its key.
pub fn introduce<C>(report: &mut Report, profile: &Profile<C>) {
    report.heading(&profile.file);
    report.line(&profile.summary());
    for line in profile.reading.left_out.iter().take(LINES_SHOWN) {
        report.line(
            format!("Left out line {}, {}: {}", line.line, line.reason, line.text)
                .trim_end_matches([' ', ':']),
        );
    }
    if profile.reading.left_out_count > LINES_SHOWN as u64 {
        report.line(&format!(
            "Left out {}.",
            count(profile.reading.left_out_count - LINES_SHOWN as u64, "more line")
        ));
    }
    if let Some(key) = profile.key_candidates.first() {
        report.line(&format!("Key: `{}`. {}", key.columns.join("` + `"), key.reason));
    }
}
