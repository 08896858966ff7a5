//! `converge survey`

use std::path::PathBuf;

use askama::Template;
use converge_engine::Settings;
use converge_engine::export::Folder;
use converge_engine::objects::Location;
use converge_engine::survey::{Estate, Hit, Survey};
use converge_engine::wording::{self, count, list, number};
use itertools::Itertools;

use super::terminal::{Report, text};
use super::{Context, Outcome, Result};
use crate::survey_page::SurveyPage;

const EXAMPLES: &str = "\
Examples:
  converge survey exports/
  converge survey exports.zip --out survey    # see survey/survey.html
  converge survey exports/ --out survey --find XS0123456789";
/// Lines of each list in the terminal.
const LISTED: usize = 15;

/// Find which of many feeds belong together, and which can be switched off
///
/// It reads every file in a folder tree or a zip, and changes none.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The folder or zip
    #[arg(value_name = "DIR")]
    root: PathBuf,

    /// A folder for the findings as a page, a workbook and JSON. The next survey into it reads only
    /// the files that have changed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Only list the columns whose header contains this, or that have it as a value
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let (engine, settings) = (&context.engine, context.options.settings(&Settings::default())?);
    let (root, out) = (&arguments.root, arguments.out.as_deref());
    let estate = Estate::list(root)?;
    // Digests are kept for the next survey only on a local disk.
    let digests = out.and_then(|out| Location::of(out).ok()?.local());
    if let Some(text) = &arguments.find {
        let hits = engine.find(&estate, digests.as_deref(), text, &settings)?;
        return context.outcome(&serde_json::json!({ "hits": hits }), || found(&hits));
    }
    // Among the feeds, a file with the name of a result is a feed, unless a survey wrote it.
    let feeds =
        Survey::FILES.iter().filter(|_| !root.join(Survey::DIGESTS).exists()).map(|name| root.join(name));
    let folder =
        out.map(|out| Folder::stage(engine, out, &feeds.chain([root.clone()]).collect_vec())).transpose()?;
    folder.iter().cartesian_product(Survey::FILES).try_for_each(|(folder, name)| folder.check(name))?;
    let survey = engine.survey(&estate, digests.as_deref(), &settings)?;
    if let Some(folder) = folder {
        let [page, workbook, json] = Survey::FILES;
        folder.write(page, SurveyPage { title: "Survey", survey: &survey }.render()?.as_bytes())?;
        engine.export_workbook(&survey.sheets(engine.store())?, &folder, workbook)?;
        folder.write(json, &serde_json::to_vec(&survey)?)?;
        folder.publish(None)?;
    }
    context.outcome(&survey, || {
        let mut report = report(&survey);
        report.heading("Files");
        report.line(&match out {
            Some(out) => format!("Wrote {} to `{}`.", list(Survey::FILES), out.display()),
            None => "--out DIR writes every feed's figures as a page and a workbook.".to_owned(),
        });
        report
    })
}

fn found(hits: &[Hit]) -> Report {
    let mut report = Report::default();
    let row = |hit: &Hit| {
        let what = hit.first_row.map_or("in its header".to_owned(), |first| {
            format!("in {}, first in row {}", count(hit.rows, "row"), number(first))
        });
        [&hit.file, &hit.column, &what].map(|cell| text(cell)).into()
    };
    match hits {
        [] => report.line("No header contains that, and no cell has it as its whole value."),
        _ => report.table(&["file", "column", "found"], hits.iter().map(row)),
    }
    report
}

fn report(survey: &Survey) -> Report {
    let mut report = Report::default();
    report.heading(&survey.summary());
    report.line(&format!("{} of the cells repeat another.", survey.repeated()));
    if survey.unchanged > 0 {
        report
            .line(&format!("{} had not changed, and were not read again.", count(survey.unchanged, "file")));
    }
    let entities = survey.entities.iter().map(|entity| {
        let [feeds, retired] = [entity.feeds.len(), entity.retired()].map(number);
        vec![
            entity.name.clone(),
            entity.key_label(),
            feeds,
            number(entity.records),
            entity.repeated(),
            retired,
        ]
    });
    section(
        &mut report,
        "Entities",
        &["entity", "key", ">feeds", ">records", ">repeated", ">can go"],
        entities,
    );
    let relationships = survey.relationships.iter().map(|found| {
        let target = format!("{}, by {}", found.to, found.to_attribute);
        vec![found.from.clone(), found.attribute.clone(), target, wording::percent(found.found, found.values)]
    });
    section(&mut report, "Relationships", &["entity", "attribute", "refers to", ">found"], relationships);
    let retired = survey
        .feeds()
        .filter(|feed| feed.can_retire)
        .map(|feed| vec![feed.files[0].clone(), feed.held_by(2)]);
    section(&mut report, "These can all go together", &["feed", "held by, among others"], retired);
    let misses = survey
        .near_misses()
        .into_iter()
        .map(|(_, miss)| vec![miss.feed.clone(), list(&miss.columns), miss.to.clone()]);
    section(&mut report, "Near misses", &["feed", "can go if these move", "to"], misses);
    let disputes =
        survey.disagreements().into_iter().map(|(_, found)| vec![list(&found.feeds), found.places()]);
    section(&mut report, "Feeds that disagree", &["feeds", "cells that differ"], disputes);
    let warnings = survey
        .feeds()
        .flat_map(|feed| feed.warnings.iter().map(|warning| vec![feed.files[0].clone(), warning.clone()]));
    section(&mut report, "Warnings", &["feed", "warning"], warnings);
    let unread = survey.unreadable.iter().map(|unread| vec![unread.file.clone(), unread.cause.clone()]);
    section(&mut report, "Files that were not read", &["file", "cause"], unread);
    report
}

fn section(report: &mut Report, title: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    let rows = rows.collect_vec();
    if !rows.is_empty() {
        report.heading(title);
        report.table(header, rows.iter().take(LISTED).map(|row| row.iter().map(|cell| text(cell)).collect()));
    }
    if rows.len() > LISTED {
        report.line(&format!("And {} more.", number(rows.len() - LISTED)));
    }
}
