//! A check that is given as flags, in place of a file.

use std::path::Path;
use std::time::Duration;

use converge_engine::browse::tables_at;
use converge_engine::checks::{Line, Report};
use itertools::Itertools;

use crate::checks::{Definition, Item, Kind, Metric, ask_once};
use crate::sources::{Ask, Endpoint, Fallible, Source, System};

const LISTING_TIME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(next_help_heading = "A check of a KIND")]
#[group(requires = "source")]
pub struct Flags {
    /// Where the data comes from: a database's URL, a file, or a folder whose files are tables
    #[arg(long, value_name = "URL_OR_PATH", requires = "target")]
    source: Option<String>,

    /// Where it should have arrived
    #[arg(long, value_name = "URL_OR_PATH")]
    target: Option<String>,

    /// A table, or SOURCE=TARGET. Repeat it for several [default: all of the source's]
    #[arg(long, value_name = "NAME")]
    table: Vec<String>,

    /// For custom: the query of both sides
    #[arg(long, value_name = "SQL")]
    query: Option<String>,

    /// The target's query, if it differs
    #[arg(long, value_name = "SQL", requires = "query")]
    target_query: Option<String>,

    /// For custom, a column that names a group. For sample, one of the key. Repeat it for several
    #[arg(long, visible_alias = "key", value_name = "NAME")]
    dimension: Vec<String>,

    /// For custom, a column to compare [default: the others]. For sample, one that may differ by the threshold
    #[arg(long, value_name = "NAME")]
    metric: Vec<String>,

    /// What may differ: an amount such as 5, or a share such as 0.1% [default: nothing]
    #[arg(long, value_name = "AMOUNT")]
    threshold: Option<String>,

    /// For sample: the rows to draw from each table, or 0 for all [default: 1000]
    #[arg(long, value_name = "N")]
    sample_rows: Option<u32>,
}

/// A check, and how to reach its sides.
pub struct Prepared {
    pub definition: Definition,
    pub sources: [Fallible<Source>; 2],
    /// The source's tables that the target lacks.
    pub missing: Vec<String>,
}

pub fn kind(word: &Path) -> Option<Kind> {
    serde_json::from_value(word.to_str()?.to_uppercase().into()).ok()
}

impl Flags {
    pub fn are_given(&self) -> bool {
        self.source.is_some()
    }

    /// `open` is also given the names that a side of one file answers to. The target is listed only if `has_target`.
    pub async fn prepare(
        &self,
        kind: Kind,
        has_target: bool,
        open: impl Fn(Endpoint, Vec<String>) -> Fallible<Source>,
    ) -> Fallible<Prepared> {
        let parse = |flag: &str, text: &Option<String>| {
            let parsed = Endpoint::parse(text.as_deref().unwrap_or_default());
            parsed.and_then(|it| it.validate().map(|()| it)).map_err(|fault| format!("{flag}: {fault}"))
        };
        let sides = [parse("--source", &self.source)?, parse("--target", &self.target)?];
        // One file is the table that is meant, whatever either side calls that.
        let lone = sides.each_ref().map(lone_table);
        let only = self.table.iter().exactly_one().ok();
        let aliases = lone.iter().flatten().chain(only).cloned().collect_vec();
        let open = |side: usize| {
            open(sides[side].clone(), aliases.iter().filter(|_| lone[side].is_some()).cloned().collect())
        };
        let (sources, mut missing) = ([open(0), open(1)], Vec::new());
        let named = |source: &str, target: Option<&str>| self.item(kind, source, target);
        let items = match (&self.query, lone.iter().flatten().next()) {
            (None, _) if kind == Kind::Custom => return Err("a custom check needs --query".to_owned()),
            (Some(_), _) if kind != Kind::Custom => {
                return Err("only a custom check takes --query".to_owned());
            }
            (Some(query), _) => vec![named(query, self.target_query.as_deref())],
            _ if !self.table.is_empty() => {
                let item = |table: &String| match table.split_once('=') {
                    Some((source, target)) => named(source, Some(target)),
                    None => named(table, None),
                };
                self.table.iter().map(item).collect()
            }
            (None, Some(table)) => vec![named(table, None)],
            (None, None) => {
                let ours =
                    tables(&sources[0]).await.map_err(|cause| format!("the source failed: {cause}"))?;
                let theirs = if has_target { tables(&sources[1]).await } else { Ok(ours.clone()) };
                let theirs = theirs.map_err(|cause| format!("the target failed: {cause}"))?;
                missing = ours.iter().filter(|table| twin(table, &theirs).is_none()).cloned().collect();
                ours.iter().map(|table| named(table, twin(table, &theirs))).collect()
            }
        };
        if items.is_empty() {
            return Err("the source has no tables".to_owned());
        }
        let [source, target] = sides;
        let definition = Definition {
            name: format!("{kind:?} check"),
            kind,
            source,
            target,
            items,
            threshold: self.threshold.clone().filter(|_| kind != Kind::Sample || self.metric.is_empty()),
            sample_rows: self.sample_rows,
            ignore_spelling: false,
            multifold: false,
            timeout_seconds: None,
            sla_seconds: None,
            subscribers: Vec::new(),
        };
        Ok(Prepared { definition, sources, missing })
    }

    fn item(&self, kind: Kind, source: &str, target: Option<&str>) -> Item {
        let metric = |name: &String| Metric { name: name.clone(), threshold: self.threshold.clone() };
        let mut item = Item {
            source: source.to_owned(),
            target: target.map(str::to_owned),
            metrics: self.metric.iter().map(metric).collect(),
            ..Item::default()
        };
        *(if kind == Kind::Sample { &mut item.key } else { &mut item.dimensions }) = self.dimension.clone();
        item
    }
}

fn lone_table(endpoint: &Endpoint) -> Option<String> {
    let path = Path::new(endpoint.path.as_ref().filter(|_| endpoint.system == Some(System::Files))?);
    tables_at(path).ok().filter(|_| path.is_file())?.pop().map(|(name, _)| name)
}

async fn tables(source: &Fallible<Source>) -> Fallible<Vec<String>> {
    let listed = ask_once(source.as_ref()?, Ask::Tables, LISTING_TIME).await?;
    Ok((0..listed.len()).filter_map(|row| listed.cell(row, 0)).map(str::to_owned).collect())
}

/// The same name, or else the only one that differs in letter case.
fn twin<'a>(table: &str, others: &'a [String]) -> Option<&'a str> {
    let alike = || others.iter().filter(|other| other.eq_ignore_ascii_case(table)).exactly_one().ok();
    others.iter().find(|other| *other == table).or_else(alike).map(String::as_str)
}

/// A table that was not asked for by name, and did not arrive, is a violation and no error of the caller's.
pub fn count_missing(report: &mut Report, missing: &[String]) {
    const NOTE: &str = "Only in the source";
    let mut lines = Vec::new();
    for item in report.items.iter_mut().filter(|item| missing.contains(&item.name)) {
        (item.is_error, item.violations, item.summary) = (false, 1, format!("{NOTE}."));
        lines.push(Line {
            item: item.name.clone(),
            note: NOTE.to_owned(),
            is_violation: true,
            ..Line::default()
        });
    }
    report.lines.splice(0..0, lines);
}
