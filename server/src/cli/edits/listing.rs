//! Lists the edits and the rules that a person should look at.

use converge_engine::edits::{Edits, Outcome as Fate, Rule, RuleState, State};
use converge_engine::wording::{list, number};
use itertools::Itertools;
use serde::Serialize;

use crate::cli::terminal::{Report, short, text};

/// Edits that a report lists. `--json` has them all.
const LISTED: usize = 20;

/// An edit that needs saying more about.
#[derive(Serialize)]
pub struct Listed {
    id: u32,
    state: State,
    edit: String,
    reason: String,
    /// What it was in each cycle, if those differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    history: Vec<String>,
}

impl Listed {
    pub fn new(edits: &Edits, position: usize, fate: &Fate) -> Self {
        let edit = &edits.edits[position];
        let told = edit.history.iter().filter(|_| fate.state == State::Inconsistent).map(|step| {
            let cycle = edits.round(step.round).map_or(0, |round| round.cycle);
            format!(
                "cycle {cycle}: {}",
                if step.corrects() { step.operation.description() } else { "left as it was".to_owned() }
            )
        });
        Self {
            id: edit.id,
            state: fate.state,
            edit: edit.operation().description(),
            reason: fate.reason.clone(),
            history: told.collect(),
        }
    }

    pub fn table(report: &mut Report, all: &[Self]) {
        let row = |listed: &Self| {
            let why =
                if listed.history.is_empty() { listed.reason.clone() } else { listed.history.join("; ") };
            [&listed.id.to_string(), listed.state.label(), &listed.edit, &why]
                .map(|cell| text(&cell.replace('`', "\"")))
                .to_vec()
        };
        if !all.is_empty() {
            report.table(&[">id", "state", "edit", "why"], all.iter().take(LISTED).map(row));
        }
        if all.len() > LISTED {
            report.line(&format!("And {} more, which --json lists.", number(all.len() - LISTED)));
        }
    }
}

pub fn offer_rules(report: &mut Report, edits: &Edits) {
    let offered = edits.rules.iter().filter(|rule| rule.state == RuleState::Offered).collect_vec();
    if offered.is_empty() {
        return;
    }
    report.heading("Rules on offer");
    report.line("One that `edits decide --accept-rule` accepts also applies to rows that nobody has seen.");
    let row = |rule: &&Rule| {
        let examples = short(&list(&rule.counter_examples));
        [
            rule.id.to_string(),
            rule.description().replace('`', "\""),
            number(rule.support),
            number(rule.counter_example_count()),
            examples,
        ]
        .map(|cell| text(&cell))
        .to_vec()
    };
    report.table(&[">id", "rule", ">edits for it", ">rows against", "such as"], offered.iter().map(row));
}
