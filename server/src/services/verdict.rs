//! Says in words why a record's value won. Names stand in backticks.

use converge_engine::master::{Recipe, Survivorship};
use itertools::Itertools;

use super::{Origin, Outcome};

/// There is no reason if there is no value.
pub fn why_it_won(origins: &[Origin], rule: &Survivorship, recipe: &Recipe) -> Option<String> {
    let winner = origins.iter().find(|origin| origin.outcome == Outcome::Won)?;
    let rivals = origins.iter().filter(|origin| origin.outcome == Outcome::Lost).collect_vec();
    let given = origins.iter().filter(|origin| origin.outcome != Outcome::Empty).count();
    let name = &winner.dataset_name;
    Some(match (rule, given) {
        (_, 1) => format!("Only `{name}` has a value."),
        (_, 2) if rivals.is_empty() => "Both sources agree.".to_owned(),
        _ if rivals.is_empty() => format!("All {given} sources agree."),
        (Survivorship::Longest, _) => format!("No source has a longer value than `{name}`."),
        (Survivorship::MostFrequent, _) => match given - rivals.len() {
            1 => format!("Every source has a different value. {}", by_rank(winner, &rivals, rule, recipe)),
            votes => format!("{votes} of {given} sources give this value, and no other is more frequent."),
        },
        _ => by_rank(winner, &rivals, rule, recipe),
    })
}

/// Why the winner stands ahead of the sources that it beat, whatever their values.
fn by_rank(winner: &Origin, rivals: &[&Origin], rule: &Survivorship, recipe: &Recipe) -> String {
    let name = &winner.dataset_name;
    if !winner.is_section && rivals.iter().all(|rival| rival.is_section) {
        return format!(
            "`{name}` has it in a column of its own, which wins over a section of a composite one."
        );
    }
    if rivals.iter().all(|rival| rival.dataset == winner.dataset) {
        return format!("`{}` comes first among the columns of `{name}`.", winner.column);
    }
    let as_of = |origin: &Origin| recipe.datasets.iter().find(|it| it.name == origin.dataset_name)?.as_of;
    let first_in = |order: &[String], what: &str| match order.first() == Some(name) {
        true => format!("`{name}` comes first in {what}."),
        false => format!("Of the sources with a value, `{name}` comes first in {what}."),
    };
    match (rule, as_of(winner)) {
        (Survivorship::MostRecent, Some(date)) if rivals.iter().any(|rival| as_of(rival) == Some(date)) => {
            format!("Several sources are as of {date}, and `{name}` was merged last.")
        }
        (Survivorship::MostRecent, Some(date)) => format!("`{name}` is the most recent, as of {date}."),
        (Survivorship::MostRecent, None) => {
            format!("No source with a value has an as-of date, and `{name}` was merged last.")
        }
        (Survivorship::Order(names), _) if names.contains(name) => {
            first_in(names, "the attribute's own order")
        }
        _ => first_in(&recipe.priority, "the priority"),
    }
}
