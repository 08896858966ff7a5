//! `converge estimate` and `converge reconcile`

use std::path::PathBuf;
use std::time::Instant;

use converge_engine::export::Folder;
use converge_engine::profile::Dataset;
use converge_engine::reconcile::{
    Baseline, BaselineKey, Decisions, Finding, List, Report as Outcome, Rules, Tracking,
};
use converge_engine::wording::{count, list, number};
use converge_engine::{Engine, Settings};
use itertools::Itertools;
use serde_json::json;

use super::decide::DecisionFlags;
use super::reading::ReadingFlags;
use super::terminal::{Report, text};
use super::{Context, FormatFlag, Result};

const ESTIMATE_EXAMPLES: &str = "\
Examples:
  converge estimate ledger.csv register.csv
  converge estimate ledger.csv register.csv --key InvoiceNo=Invoice --key Amount";
const EXAMPLES: &str = "\
Examples:
  converge reconcile system-a.csv system-b.csv --out result
  converge reconcile april-a.csv april-b.csv --out april --rules result/rules.json --decisions kept.json
  converge reconcile a.csv b.csv --out result --decisions kept.json --pair 12:40 --note 7:=\"Chased\"

Exit status: 0 every row pairs and agrees; 1 some do not; 2 error.";

/// Say at once how many rows will match at least
#[derive(clap::Args)]
#[command(after_help = ESTIMATE_EXAMPLES)]
pub struct Estimate {
    left: PathBuf,
    right: PathBuf,

    /// A column of the baseline's key, as NAME or LEFT=RIGHT. Repeat it for a composite key [default: chosen]
    #[arg(long, value_name = "NAME")]
    key: Vec<String>,

    #[command(flatten)]
    reading: ReadingFlags,
}

/// Pair the rows of two systems that need share no key
///
/// With no rules, it finds the columns that correspond, their conversions, the time zone and the window.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A folder for the pairs, the breaks, the unmatched rows and the rules
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The rules to follow, such as an earlier run's rules.json [default: found]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,

    /// The format of the tables
    #[arg(long, value_enum, default_value_t, requires = "out")]
    format: FormatFlag,

    /// Also write every pair with all the cells of both its rows
    #[arg(long, requires = "out")]
    matched: bool,

    #[command(flatten)]
    files: Estimate,

    #[command(flatten)]
    decisions: DecisionFlags,
}

impl Estimate {
    fn paths(&self) -> [PathBuf; 2] {
        [self.left.clone(), self.right.clone()]
    }

    fn read(&self, context: &Context, settings: &Settings) -> Result<[Dataset; 2]> {
        let inputs = self.reading.inputs(&self.paths())?;
        Ok(context.engine.datasets([&inputs[0], &inputs[1]], settings)?)
    }

    fn baseline(&self, context: &Context, sides: &[Dataset; 2], settings: &Settings) -> Result<Baseline> {
        let key = Some(BaselineKey::parse(&self.key)).filter(|key| !key.is_empty());
        Ok(context.engine.estimate(sides.each_ref(), key, settings)?)
    }
}

pub fn estimate(context: &Context, arguments: &Estimate) -> Result<super::Outcome> {
    let settings = context.options.settings(&Settings::default())?;
    let start = Instant::now();
    let sides = arguments.read(context, &settings)?;
    let reading = start.elapsed().as_secs_f64();
    let baseline = arguments.baseline(context, &sides, &settings)?;
    let mut timed = serde_json::to_value(&baseline)?;
    timed["seconds"] = json!({"reading": reading, "baseline": start.elapsed().as_secs_f64() - reading});
    let files = sides.iter().map(|side| &side.file);
    arguments
        .reading
        .stage_rejects(&context.engine, files, &[&context.config], None)?
        .map(|it| it.publish(None))
        .transpose()?;
    context.outcome(&timed, || {
        let mut report = Report::default();
        describe_baseline(&mut report, &baseline);
        report
    })
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<super::Outcome> {
    let (engine, files) = (&context.engine, &arguments.files);
    let settings = context.options.settings(&Settings::default())?;
    let rules = arguments.rules.as_deref().map(|path| Rules::load(engine, path, &settings)).transpose()?;
    let inputs = files.paths().into_iter().chain(arguments.decisions.path.clone()).collect_vec();
    let folder = arguments.out.as_deref().map(|out| Folder::stage(engine, out, &inputs)).transpose()?;
    let sides = files.read(context, &settings)?;
    let baseline = files.baseline(context, &sides, &settings)?;
    let (mut done, decisions) = arguments.decisions.reconcile(engine, sides, rules.as_ref(), &settings)?;
    done.report.baseline = Some(baseline);

    let mut written = Vec::new();
    if let Some(folder) = &folder {
        let (tracking, today) = (decisions.as_ref().map(Tracking::of), chrono::Utc::now().date_naive());
        let lists = List::ALL.into_iter().filter(|&list| list != List::Matched || arguments.matched);
        let sheets = lists.map(|list| {
            engine.run(|| done.sheet(engine.store(), list, tracking.as_ref().map(|it| (it, today))))
        });
        let sheets: Vec<_> = [done.pairs_sheet(engine.store())].into_iter().chain(sheets).try_collect()?;
        written = engine.export(&sheets, arguments.format.into(), folder)?;
        folder.write("rules.json", (serde_json::to_string_pretty(&done.rules)? + "\n").as_bytes())?;
        written.push("rules.json".to_owned());
    }
    let kept = decisions
        .zip(arguments.decisions.path.as_ref())
        .map(|(decisions, path)| stage(engine, &decisions, path, arguments));
    let others = [&context.config, &arguments.rules, &arguments.decisions.path];
    let rejects = files.reading.stage_rejects(
        engine,
        done.sides.iter().map(|side| &side.file),
        &others,
        folder.as_ref(),
    )?;
    kept.transpose()?.into_iter().chain(rejects).try_for_each(|staged| staged.publish(None))?;
    folder.map(|folder| folder.publish(Some("reconcile"))).transpose()?;
    let outcome = context.outcome(&done.report, || {
        let mut report = report(&done.report);
        if let Some(out) = &arguments.out {
            report.heading("Files");
            report.line(&format!("Wrote {} to `{}`.", list(&written), out.display()));
        }
        report
    })?;
    Ok(super::Outcome { found_differences: done.report.has_differences(), ..outcome })
}

fn stage(
    engine: &Engine,
    decisions: &Decisions,
    path: &std::path::Path,
    arguments: &Arguments,
) -> Result<Folder> {
    let inputs = arguments.files.paths().into_iter().chain(arguments.rules.clone()).collect_vec();
    let (folder, name) = Folder::stage_file(engine, path, &inputs)?;
    folder.write(name, &serde_json::to_vec(decisions)?)?;
    Ok(folder)
}

fn describe_baseline(report: &mut Report, baseline: &Baseline) {
    report.heading("Baseline");
    report.line(&baseline.summary);
    for (side, shares) in
        ["left", "right"].iter().zip(&baseline.amounts).filter(|(_, shares)| !shares.is_empty())
    {
        let shares =
            shares.iter().map(|it| format!("{} {}", share(it.share), it.currency).trim_end().to_owned());
        report.line(&format!("By amount on the {side}, at least {}.", list(shares)));
    }
    if baseline.rows > 0 {
        report
            .line(&format!("The chance that hashes overstate it by even one row is {:.0e}.", baseline.odds));
    }
    baseline.spoiler.iter().for_each(|spoiler| report.line(spoiler));
}

fn share(share: f64) -> String {
    converge_engine::wording::percent((share * 1e9) as u64, 1_000_000_000)
}

fn report(found: &Outcome) -> Report {
    let mut report = Report::default();
    report.heading(&format!("{} against {}", found.left.name, found.right.name));
    report.line(&found.summary);
    report.line(&format!("{} only left, {} only right.", number(found.only_left), number(found.only_right)));
    let others = [(found.ties, "tied"), (found.to_review, "to review"), (found.by_hand, "made by hand")];
    others
        .iter()
        .filter(|(pairs, _)| *pairs > 0)
        .for_each(|(pairs, what)| report.line(&format!("{} {what}.", count(*pairs, "pair"))));
    found.warnings.iter().for_each(|warning| report.warning(warning));
    if found.orphaned > 0 {
        report.warning(&format!(
            "{} about rows that these files do not have",
            count(found.orphaned, "decision")
        ));
    }
    let list = |report: &mut Report, title: &str, findings: &[Finding]| {
        report.heading(title);
        findings.iter().for_each(|finding| report.line(&format!("{}: {}.", finding.claim, finding.evidence)));
    };
    found.passes.iter().for_each(|pass| {
        list(&mut report, &format!("{}: {}", pass.name, count(pass.pairs, "pair")), &pass.findings)
    });
    if !found.fields.is_empty() {
        list(&mut report, "Compared in each pair", &found.fields);
    }
    let totals = [&found.left, &found.right].into_iter().flat_map(|side| {
        side.totals.iter().map(move |it| {
            [
                &side.name,
                side.amount.as_ref().unwrap_or(&side.name),
                &it.currency,
                &it.total,
                &it.matched,
                &it.unmatched,
                &share(it.share),
            ]
            .map(|cell| text(cell))
            .into()
        })
    });
    if !(found.left.totals.is_empty() && found.right.totals.is_empty()) {
        report.heading("Amounts");
        report.table(&["side", "column", "currency", ">total", ">matched", ">unmatched", ">share"], totals);
    }
    found
        .baseline
        .iter()
        .filter(|_| found.pairs > 0)
        .for_each(|baseline| describe_baseline(&mut report, baseline));
    report
}
