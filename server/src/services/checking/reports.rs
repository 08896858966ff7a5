//! Runs' reports as downloads, and all runs as tables for SQL.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use askama::Template;
use converge_engine::checks::Report;
use converge_engine::export::{Field, Format, Sheet};
use converge_engine::table::Column;
use converge_engine::values::Values;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::TempPath;

use crate::checks::Page;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::services::sql::{Table, is_named_in};
use crate::services::{App, compute};
use crate::store::{RunDocument, StoredFile, unstamp};

/// Each table's columns. Those after the first so many are typed by their values, and the others are text.
const TABLES: [(&str, &[&str], usize); 4] = [
    (
        "runs",
        &[
            "run",
            "name",
            "check",
            "kind",
            "state",
            "summary",
            "called_at",
            "finished_at",
            "violations",
            "anomalies",
        ],
        6,
    ),
    ("measures", &["run", "name", "item", "metric", "called_at", "source", "target", "expected"], 4),
    (
        "queries",
        &["run", "name", "item", "side", "text", "state", "error", "started_at", "seconds", "row_count"],
        7,
    ),
    (
        "violations",
        &["run", "name", "item", "group", "subject", "source", "target", "note", "called_at", "difference"],
        8,
    ),
];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunFormat {
    Html,
    Json,
    Csv,
    Xlsx,
}

impl RunDocument {
    pub(super) fn page<'a>(&'a self, report: &'a Report) -> Page<'a> {
        let finished = unstamp(self.finished.unwrap_or(self.created));
        Page {
            name: &self.definition.0.name,
            finished,
            report,
            queries: &self.queries.0,
            most: Page::IN_A_FILE,
        }
    }
}

impl App {
    pub(super) async fn load_json<T: DeserializeOwned + Send + 'static>(
        &self,
        file: StoredFile,
    ) -> Result<T> {
        let path = self.store.fetch(file).await?;
        tokio::task::spawn_blocking(move || Ok(serde_json::from_slice(&std::fs::read(path)?)?)).await?
    }

    pub async fn report_of(&self, run: &RunDocument) -> Result<Arc<Report>> {
        let file = run.report.ok_or_else(|| Code::NotFound.because("The run has no report"))?;
        self.memos.reports.get(file.id, self.load_json(file)).await
    }

    pub async fn write_run(&self, run: RunDocument, format: RunFormat) -> Result<TempPath> {
        let (report, (mut file, path)) =
            (self.report_of(&run).await?, self.store.folder.temp_file()?.into_parts());
        compute(&self.read_engine, move |engine| {
            let (page, sheet) = (run.page(&report), || report.sheet(engine.store()));
            match format {
                RunFormat::Html => file.write_all(page.render().map_err(Error::internal)?.as_bytes())?,
                RunFormat::Json => {
                    file.write_all(&serde_json::to_vec(&Page { most: usize::MAX, ..page }.json())?)?
                }
                RunFormat::Csv => engine.write_sheet(&sheet()?, Format::Csv, file, &path)?,
                RunFormat::Xlsx => engine.write_sheet(&sheet()?, Format::Xlsx, file, &path)?,
            }
            Ok(path)
        })
        .await
    }

    /// Those that a query names, as files in `scratch`.
    pub async fn run_tables(&self, query: &str, scratch: &Path) -> Result<Vec<Table>> {
        let ((runs, _), mut tables) = (self.store.runs(None, &[], 0..limits::RUNS_IN_SQL).await?, Vec::new());
        for (name, columns, texts) in TABLES.into_iter().filter(|table| is_named_in(query, table.0)) {
            let (mut rows, path) = (Vec::new(), scratch.join(format!("{name}.parquet")));
            for run in &runs {
                rows.extend(self.sql_rows(name, run).await?);
                if rows.len() > limits::RUN_ROWS_IN_SQL {
                    return Err(Error::limit(
                        &format!("The table {name}"),
                        format!("{} rows. Delete some runs", limits::RUN_ROWS_IN_SQL),
                    ));
                }
            }
            let write = move |engine: &converge_engine::Engine| {
                let field = |(position, name): (usize, &&str)| {
                    let cells = Column::from_texts(
                        engine.store(),
                        rows.iter().map(|row: &Vec<String>| &row[position]),
                    )?;
                    Ok(if position < texts {
                        Field::text(name, cells)
                    } else {
                        Field::values(name, &Values::detect(&cells, false)?)
                    })
                };
                let sheet =
                    Sheet::new(name, columns.iter().enumerate().map(field).collect::<Result<Vec<_>>>()?);
                engine.write_sheet(&sheet, Format::Parquet, std::fs::File::create(&path)?, &path)?;
                Ok(Table::Files(name.to_owned(), path))
            };
            tables.push(compute(&self.read_engine, write).await?);
        }
        Ok(tables)
    }

    async fn sql_rows(&self, table: &str, run: &RunDocument) -> Result<Vec<Vec<String>>> {
        fn or_empty(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let time =
            |at: chrono::DateTime<chrono::Utc>| at.to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        let label = |name: &dyn std::fmt::Debug| format!("{name:?}").to_uppercase();
        let row = |rest: &[String]| [&[run.id.to_string(), run.definition.0.name.clone()], rest].concat();
        let (called, outcome) = (time(unstamp(run.created)), run.outcome.as_ref().map(|outcome| &outcome.0));
        let figure = |value: f64| format!("{value:.6}");
        if table == "violations" && outcome.is_some_and(|outcome| outcome.violations > 0) {
            let report = self.report_of(run).await?;
            let lines = report.lines.iter().filter(|line| line.is_violation).cloned();
            return Ok(lines
                .map(|it| {
                    row(&[
                        it.item,
                        it.group,
                        it.subject,
                        or_empty(it.source),
                        or_empty(it.target),
                        it.note,
                        called.clone(),
                        or_empty(it.difference),
                    ])
                })
                .collect());
        }
        Ok(match table {
            "runs" => vec![row(&[
                or_empty(run.check),
                label(&run.definition.0.kind),
                label(&run.state),
                or_empty(outcome.map(|it| &it.summary)),
                called,
                or_empty(run.finished.map(unstamp).map(time)),
                or_empty(outcome.map(|it| it.violations)),
                or_empty(outcome.map(|it| it.anomalies.len())),
            ])],
            "measures" => outcome
                .iter()
                .flat_map(|outcome| outcome.measures.iter().map(move |it| (it, outcome.expected(it))))
                .map(|(it, expected)| {
                    row(&[
                        it.item.clone(),
                        it.metric.clone(),
                        called.clone(),
                        figure(it.values[0]),
                        figure(it.values[1]),
                        or_empty(expected.map(figure)),
                    ])
                })
                .collect(),
            "queries" => run
                .queries
                .0
                .iter()
                .cloned()
                .map(|it| {
                    let (side, seconds) = (it.side_name().to_owned(), figure(it.elapsed()));
                    row(&[
                        it.item,
                        side,
                        it.text,
                        label(&it.state),
                        or_empty(it.error),
                        time(it.started),
                        seconds,
                        or_empty(it.rows),
                    ])
                })
                .collect_vec(),
            _ => Vec::new(),
        })
    }
}
