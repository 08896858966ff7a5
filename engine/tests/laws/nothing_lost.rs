//! Law 2: every cell can be found again through the master, its links, details and conflicts.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::feeds::{Feed, scenarios};
use crate::meaning::meaning;
use crate::outcome::{Outcome, follow, parts, propose};
use crate::recipe_decides::rules;
use crate::seeded;

pub fn assert_nothing_lost(feeds: &[Feed], outcome: &Outcome) {
    let conflicts = &outcome.sheets["conflicts"];
    let fields =
        ["record", "attribute", "dataset", "column", "row", "lost"].map(|name| conflicts.position(name));
    let losses: BTreeSet<_> = conflicts
        .rows
        .iter()
        .map(|conflict| {
            let [record, attribute, dataset, column, row, lost] =
                fields.map(|field| conflict[field].as_str());
            (
                record.parse::<usize>().unwrap() - 1,
                attribute,
                dataset,
                column,
                row.parse::<usize>().unwrap() - 1,
                meaning(lost),
            )
        })
        .collect();
    for (index, (feed, entry)) in feeds.iter().zip(&outcome.recipe.datasets).enumerate() {
        let records_of = outcome.links(index).into_iter().zip(0..).into_group_map();
        let details =
            outcome.sheets.get(&format!("details-{}", feed.name)).into_iter().flat_map(|sheet| &sheet.rows);
        let details: HashMap<usize, &[String]> =
            details.map(|detail| (detail[1].parse::<usize>().unwrap() - 1, &detail[2..])).collect();
        for (row, cells) in feed.rows.iter().enumerate() {
            let place = format!("{}, row {}", feed.name, row + 1);
            if let Some(detail) = details.get(&row) {
                let meanings = |cells: &[String]| cells.iter().map(|cell| meaning(cell)).collect_vec();
                assert_eq!(meanings(detail), meanings(cells), "{place}");
                continue;
            }
            let records =
                records_of.get(&Some(row)).unwrap_or_else(|| panic!("{place} is in no record and no detail"));
            for (column, cell) in
                entry.columns.iter().zip(cells).filter(|(_, cell)| !meaning(cell).is_empty())
            {
                let parts = parts(column, cell);
                assert!(!parts.is_empty(), "{place}: `{}` fills nothing", column.id);
                for (&record, (id, part)) in records.iter().cartesian_product(parts) {
                    let kept = outcome.value(record, id);
                    let loss = (record, id.0.as_str(), feed.name, column.id.as_str(), row, meaning(part));
                    assert_ne!(
                        meaning(kept) == meaning(part),
                        losses.contains(&loss),
                        "{place}: `{part}` of `{}` must be either the master's `{kept}` or a conflict",
                        column.id
                    );
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(5, 24))]

    #[test]
    fn every_cell_is_found_again_whichever_value_wins(scenario in scenarios(), rule in rules()) {
        let files = scenario.files();
        let proposed = propose(&files.inputs);
        assert_nothing_lost(&files.feeds, &proposed);
        let mut recipe = proposed.recipe;
        recipe.priority.reverse();
        recipe.attributes.iter_mut().for_each(|attribute| attribute.survivorship = rule.clone());
        assert_nothing_lost(&files.feeds, &follow(&files.inputs, &recipe)?);
    }
}

/// The laws would hold trivially if the feeds never joined.
#[test]
fn the_generated_feeds_reach_every_shape_and_mapping() {
    let mut unseen = BTreeSet::from([
        "one to one",
        "one to many",
        "many to one",
        "many to many",
        "append",
        "later export",
        "NEW",
        "SAME",
        "COMPOSITE",
        "DETERMINED",
        "conflict",
    ]);
    let mut runner = TestRunner::new(seeded(5, 1));
    for _ in 0..40 {
        let report = propose(&scenarios().new_tree(&mut runner).unwrap().current().files().inputs).report;
        for dataset in &report.datasets[1..] {
            let shape = dataset.join.as_ref().map_or("append", |join| join.shape.label());
            let kinds = dataset.profile.columns.iter().map(|column| column.mapping.kind.label());
            let others = [(dataset.supersedes.is_some(), "later export"), (report.conflicts > 0, "conflict")];
            for seen in kinds.chain([shape]).chain(others.iter().filter(|other| other.0).map(|other| other.1))
            {
                unseen.remove(seen);
            }
        }
        if unseen.is_empty() {
            break;
        }
    }
    assert_eq!(unseen, BTreeSet::new());
}
