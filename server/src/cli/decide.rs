//! The flags of `converge reconcile` by which a person pairs rows and annotates breaks.

use std::path::PathBuf;

use converge_engine::profile::Dataset;
use converge_engine::reconcile::{Action, Decisions, Reconciliation, Rules, Signature, Status};
use converge_engine::table::{NO_ROW, Row};
use converge_engine::{Engine, Settings};
use itertools::Itertools;

use super::{Error, Result};

#[derive(clap::Args)]
#[command(
    next_help_heading = "Decisions (ROWS is LEFT:RIGHT by row number, such as 12:40, or 12: for a left row alone)"
)]
pub struct DecisionFlags {
    /// A file that keeps decisions, notes and the age of each break from one run to the next. It is created if it is missing
    #[arg(long = "decisions", value_name = "FILE")]
    pub path: Option<PathBuf>,

    /// Pair these rows, whatever the rules say. One side can list several, as in 12:40,41
    #[arg(long, value_name = "ROWS", requires = "path")]
    pair: Vec<String>,

    /// Never pair these rows
    #[arg(long, value_name = "ROWS", requires = "path")]
    unpair: Vec<String>,

    /// Leave these rows to the rules again
    #[arg(long, value_name = "ROWS", requires = "path")]
    forget: Vec<String>,

    /// Give a break or an unmatched row the status open, investigating or explained
    #[arg(long, value_name = "ROWS=STATUS", requires = "path")]
    status: Vec<String>,

    /// Give it a note
    #[arg(long, value_name = "ROWS=TEXT", requires = "path")]
    note: Vec<String>,

    /// Who decides
    #[arg(long, value_name = "NAME", requires = "path")]
    by: Option<String>,
}

impl DecisionFlags {
    /// Also gives the decisions as they are to be kept.
    pub fn reconcile(
        &self,
        engine: &Engine,
        sides: [Dataset; 2],
        rules: Option<&Rules>,
        settings: &Settings,
    ) -> Result<(Reconciliation, Option<Decisions>)> {
        let Some(path) = &self.path else {
            return Ok((engine.reconcile(sides, rules, None, settings)?, None));
        };
        let mut decisions = if converge_engine::objects::is_missing(path) {
            Decisions::new(engine, sides.each_ref(), settings)?
        } else {
            Decisions::load(path)?
        };
        let mut done = engine.reconcile(sides, rules, Some(&decisions), settings)?;
        let signature = Signature { by: self.by.clone(), at: chrono::Utc::now() };
        let verdicts = self.verdicts(&done)?;
        if !verdicts.is_empty() {
            verdicts.iter().for_each(|action| decisions.apply(action, &signature));
            done = engine.reconcile(done.sides, Some(&done.rules), Some(&decisions), settings)?;
        }
        self.remarks(&done)?.iter().for_each(|action| decisions.apply(action, &signature));
        done.note_ages(&mut decisions, signature.at.date_naive(), verdicts.is_empty());
        Ok((done, Some(decisions)))
    }

    fn verdicts(&self, done: &Reconciliation) -> Result<Vec<Action>> {
        let flags = [("--forget", &self.forget), ("--unpair", &self.unpair), ("--pair", &self.pair)];
        let action = |(flag, value): (&'static str, &String)| {
            let rows = rows(done, flag, value)?;
            let ids = [0, 1].map(|side| {
                rows[side].iter().filter_map(|&row| done.ids.as_ref()?.id(side, row)).collect_vec()
            });
            match (flag, &ids[0][..], &ids[1][..]) {
                ("--pair", [_], [_, ..]) | ("--pair", [_, ..], [_]) => Ok(Action::Pair(ids)),
                ("--unpair", &[left], &[right]) => Ok(Action::Unpair([left, right])),
                ("--forget", &[left], &[right]) => Ok(Action::Forget([left, right])),
                _ => {
                    Err(Error::Flag { flag, needs: "a row of each side, as in 12:40", value: value.clone() })
                }
            }
        };
        flags
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |value| (flag, value)))
            .map(action)
            .collect()
    }

    fn remarks(&self, done: &Reconciliation) -> Result<Vec<Action>> {
        let action = |(flag, value): (&'static str, &String)| {
            let wrong = |needs| Error::Flag { flag, needs, value: value.clone() };
            let (named, text) =
                value.split_once('=').ok_or_else(|| wrong("rows, = and what to say of them"))?;
            let named = rows(done, flag, named)?
                .map(|rows| rows.into_iter().at_most_one().ok().map(|row| row.unwrap_or(NO_ROW)));
            let named = named[0].zip(named[1]).map(<[Row; 2]>::from).filter(|&rows| done.has_item(rows));
            let (rows, about) = done.subject(named.ok_or_else(|| wrong("a pair, or an unmatched row"))?)?;
            if flag == "--note" {
                return Ok(Action::Remark { rows, about, status: None, note: Some(text.to_owned()) });
            }
            let status: Status = serde_json::from_value(text.trim().to_uppercase().into())
                .map_err(|_| wrong("the status open, investigating or explained"))?;
            Ok(Action::Remark { rows, about, status: Some(status), note: None })
        };
        self.status
            .iter()
            .map(|value| ("--status", value))
            .chain(self.note.iter().map(|value| ("--note", value)))
            .map(action)
            .collect()
    }
}

/// Each side's, counted from 0.
fn rows(done: &Reconciliation, flag: &'static str, value: &str) -> Result<[Vec<Row>; 2]> {
    let side = |text: &str, side: usize| {
        let row = |number: &str| {
            number
                .trim()
                .parse::<Row>()
                .ok()?
                .checked_sub(1)
                .filter(|&row| (row as usize) < done.sides[side].rows())
        };
        text.split(',').filter(|number| !number.trim().is_empty()).map(row).collect::<Option<Vec<_>>>()
    };
    let rows = value.split_once(':').and_then(|(left, right)| Some([side(left, 0)?, side(right, 1)?]));
    rows.ok_or_else(|| Error::Flag {
        flag,
        needs: "the numbers of rows that the files have, as in 12:40",
        value: value.to_owned(),
    })
}
