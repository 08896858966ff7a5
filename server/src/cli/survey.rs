//! `converge survey`

use std::path::PathBuf;

use askama::Template;
use converge_engine::Settings;
use converge_engine::export::Folder;
use converge_engine::survey::{Disagreement, Entity, FeedReport, NearMiss, Survey};
use converge_engine::wording::{self, count, list, number};
use itertools::Itertools;

use super::terminal::{Report, text};
use super::{Context, Outcome, Result};

const EXAMPLES: &str = "\
Examples:
  converge survey exports/
  converge survey exports.zip --out survey    # see survey/survey.html";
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
}

/// One self-contained page, for someone who decides what to switch off.
#[derive(Template)]
#[template(path = "survey.html")]
struct Page<'a> {
    survey: &'a Survey,
}

impl Page<'_> {
    /// Those that others repeat most come first.
    fn feeds<'a>(&self, entity: &'a Entity) -> Vec<&'a FeedReport> {
        let share = |feed: &&FeedReport| feed.shared_cells * 1000 / feed.cells.max(1);
        entity.feeds.iter().sorted_by_key(|feed| std::cmp::Reverse((feed.can_retire, share(feed)))).collect()
    }

    fn near_misses(&self) -> Vec<&NearMiss> {
        near_misses(self.survey)
    }

    fn disagreements(&self) -> Vec<&Disagreement> {
        disagreements(self.survey)
    }
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Outcome> {
    let (engine, settings) = (&context.engine, context.options.settings(&Settings::default())?);
    let (root, out) = (&arguments.root, arguments.out.as_deref());
    // Among the feeds, a file with the name of a result is a feed, unless a survey wrote it.
    let feeds =
        Survey::FILES.iter().filter(|_| !root.join(Survey::DIGESTS).exists()).map(|name| root.join(name));
    let folder = out.map(|out| Folder::stage(out, &feeds.chain([root.clone()]).collect_vec())).transpose()?;
    folder.iter().cartesian_product(Survey::FILES).try_for_each(|(folder, name)| folder.check(name))?;
    let survey = engine.survey(root, out, &settings)?;
    if let Some(folder) = folder {
        let [page, workbook, json] = Survey::FILES;
        folder.write(page, Page { survey: &survey }.render()?.as_bytes())?;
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

fn near_misses(survey: &Survey) -> Vec<&NearMiss> {
    let all = survey.entities.iter().flat_map(|entity| &entity.near_misses);
    all.sorted_by_key(|miss| (miss.columns.len(), miss.cells)).collect()
}

fn disagreements(survey: &Survey) -> Vec<&Disagreement> {
    let all = survey.entities.iter().flat_map(|entity| &entity.disagreements);
    all.sorted_by_key(|found| std::cmp::Reverse(found.differing)).collect()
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
    let misses = near_misses(survey)
        .into_iter()
        .map(|miss| vec![miss.feed.clone(), list(&miss.columns), miss.to.clone()]);
    section(&mut report, "Near misses", &["feed", "can go if these move", "to"], misses);
    let disputes = disagreements(survey).into_iter().map(|found| vec![list(&found.feeds), found.places()]);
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
