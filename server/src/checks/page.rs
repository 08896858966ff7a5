//! A run's report for people: a page of its own, and the two parts of a mail.

use askama::Template;
use chrono::{DateTime, Utc};
use converge_engine::checks::{ItemReport, Line, Report};
use converge_engine::wording::{self, count};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::Query;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Passed,
    Failed,
    Error,
}

impl Verdict {
    pub fn of(report: &Report) -> Self {
        match report.violations() {
            _ if report.has_error() => Self::Error,
            0 => Self::Passed,
            _ => Self::Failed,
        }
    }
}

#[derive(Clone, Copy, Template)]
#[template(path = "check.html")]
pub struct Page<'a> {
    pub name: &'a str,
    pub finished: DateTime<Utc>,
    pub report: &'a Report,
    pub queries: &'a [Query],
    /// The most lines, and the most items, that it shows.
    pub most: usize,
}

impl Page<'_> {
    pub const IN_A_FILE: usize = 5_000;
    pub const IN_A_MESSAGE: usize = 100;

    pub fn title(&self) -> String {
        let verdict = match Verdict::of(self.report) {
            Verdict::Error => "Error",
            Verdict::Failed => "Failed",
            Verdict::Passed if self.report.anomalies.is_empty() => "Passed",
            Verdict::Passed => "Passed, with anomalies",
        };
        format!("{verdict}: {}", self.name)
    }

    pub fn has_problem(&self) -> bool {
        Verdict::of(self.report) != Verdict::Passed || !self.report.anomalies.is_empty()
    }

    pub fn lines(&self) -> &[Line] {
        &self.report.lines[..self.report.lines.len().min(self.most)]
    }

    pub fn items(&self) -> &[ItemReport] {
        &self.report.items[..self.report.items.len().min(self.most)]
    }

    pub fn more(&self) -> Option<String> {
        let more = self.report.omitted + (self.report.lines.len() - self.lines().len()) as u64;
        (more > 0).then(|| format!("{} not shown.", count(more, "more line")))
    }

    fn seconds(&self, query: &Query) -> String {
        format!("{:.3}", query.elapsed())
    }

    fn values(&self, line: &Line) -> [String; 4] {
        [&line.source, &line.target, &line.difference, &line.threshold].map(|value| match value.as_deref() {
            None => "–".to_owned(),
            Some("") => "\"\"".to_owned(),
            Some(text) => text.to_owned(),
        })
    }

    fn slowest(&self) -> Vec<&Query> {
        self.queries.iter().k_largest_by(10, |a, b| a.elapsed().total_cmp(&b.elapsed())).collect()
    }

    pub fn text(&self) -> String {
        let anomalies = self.report.anomalies.iter().take(self.most).map(|it| it.message.clone()).join("\n");
        let items = self.items().iter().map(|item| format!("{}: {}", item.name, item.summary)).join("\n");
        let line = |line: &Line| {
            let [source, target] =
                [&line.source, &line.target].map(|value| value.as_deref().unwrap_or("nothing"));
            let about = [&line.item, &line.group, &line.subject]
                .into_iter()
                .filter(|part| !part.is_empty())
                .join(", ");
            let values = (line.source.is_some() || line.target.is_some())
                .then(|| format!(" {source} against {target}."));
            format!("- {about}:{} {}", values.unwrap_or_default(), line.note).trim_end().to_owned()
        };
        let violations = self.lines().iter().filter(|it| it.is_violation).map(line).join("\n");
        [self.title(), self.report.summary(), violations, anomalies, items]
            .iter()
            .filter(|part| !part.is_empty())
            .join("\n\n")
            + "\n"
    }

    pub fn json(&self) -> Value {
        let query = |it: &Query| json!({"side": it.side_name(), "item": it.item, "text": it.text, "state": it.state, "seconds": it.elapsed(), "rows": it.rows, "error": it.error});
        json!({
            "name": self.name,
            "state": Verdict::of(self.report),
            "summary": self.report.summary(),
            "finishedAt": self.finished,
            "violations": self.report.violations(),
            "anomalies": self.report.anomalies,
            "items": self.report.items,
            "lines": self.lines(),
            "omitted": self.report.omitted + (self.report.lines.len() - self.lines().len()) as u64,
            "queries": self.queries.iter().take(self.most).map(query).collect_vec(),
        })
    }
}
