//! Law 3: the master and its evidence hold nothing that the rows do not.

use std::collections::HashMap;

use converge_engine::master::{AttributeId, MappingKind, Shape};
use itertools::Itertools;
use proptest::prelude::*;

use crate::feeds::{Feed, scenarios};
use crate::meaning::meaning;
use crate::outcome::{Outcome, parts, propose};
use crate::seeded;

/// The meanings that the linked rows of `feeds` offer to each record's attributes, earliest first.
fn offers<'a>(feeds: &[Feed], outcome: &'a Outcome) -> HashMap<(usize, &'a AttributeId), Vec<String>> {
    let mut offers: HashMap<_, Vec<_>> = HashMap::new();
    for (index, (feed, entry)) in feeds.iter().zip(&outcome.recipe.datasets).enumerate() {
        let columns = entry
            .columns
            .iter()
            .enumerate()
            .sorted_by_key(|(_, column)| column.mapping.kind == MappingKind::Composite);
        for ((position, column), (record, row)) in
            columns.cartesian_product(outcome.links(index).into_iter().enumerate())
        {
            let Some(cell) =
                row.map(|row| &feed.rows[row][position]).filter(|cell| !meaning(cell).is_empty())
            else {
                continue;
            };
            for (id, part) in parts(column, cell) {
                let id = &outcome.recipe.attributes.iter().find(|attribute| attribute.id == *id).unwrap().id;
                offers.entry((record, id)).or_default().push(meaning(part));
            }
        }
    }
    offers
}

fn assert_no_row_is_multiplied(feeds: &[Feed], outcome: &Outcome) {
    let mut records = 0;
    for (index, (feed, entry)) in feeds.iter().zip(&outcome.recipe.datasets).enumerate() {
        let (links, added) = (outcome.links(index), outcome.report.datasets[index].new_records as usize);
        let founders = links[records..records + added].iter().flatten().unique().count();
        assert_eq!(founders, added, "each record that {} adds needs a row of its own", feed.name);
        records += added;
        let linked = links.into_iter().flatten().sorted().collect_vec();
        match entry.shape {
            Shape::OneToOne => assert_eq!(linked, (0..feed.rows.len()).collect_vec(), "{}", feed.name),
            // Records that repeat a key, where the recipe allows that, each take the constant columns.
            Shape::ManyToOne => assert!(entry.repeated_keys || linked.iter().all_unique(), "{}", feed.name),
            Shape::OneToMany | Shape::ManyToMany => assert_eq!(added, 0, "{}", feed.name),
        }
        if let Some(details) = outcome.sheets.get(&format!("details-{}", feed.name)) {
            assert!(details.rows.iter().map(|detail| &detail[1]).all_unique(), "{}", feed.name);
        }
    }
    assert_eq!((outcome.sheets["master"].rows.len(), outcome.report.records), (records, records as u64));
}

fn assert_values_come_from_linked_rows(feeds: &[Feed], outcome: &Outcome) {
    let offers = offers(feeds, outcome);
    let mut losers = 0;
    for (record, attribute) in
        (0..outcome.report.records as usize).cartesian_product(&outcome.recipe.attributes)
    {
        let value = meaning(outcome.value(record, &attribute.id));
        let offered = offers.get(&(record, &attribute.id)).map_or(&[][..], Vec::as_slice);
        let is_sound = if offered.is_empty() { value.is_empty() } else { offered.contains(&value) };
        assert!(is_sound, "record {}, `{}`: `{value}` is not one of {offered:?}", record + 1, attribute.id);
        losers += offered.iter().filter(|offer| **offer != value).count();
    }
    assert_eq!((outcome.report.conflicts, outcome.sheets["conflicts"].rows.len()), (losers as u64, losers));
}

pub fn assert_evidence_counts_all_rows(feeds: &[Feed], outcome: &Outcome) {
    for (index, (feed, entry)) in feeds.iter().zip(&outcome.recipe.datasets).enumerate() {
        let (earlier, links) = (offers(&feeds[..index], outcome), outcome.links(index));
        let known: u64 = outcome.report.datasets[..index].iter().map(|dataset| dataset.new_records).sum();
        let joined = links[..known as usize]
            .iter()
            .enumerate()
            .filter_map(|(record, row)| Some((record, (*row)?)))
            .collect_vec();
        for (position, column) in
            entry.columns.iter().enumerate().filter(|(_, column)| !column.mapping.is_detail())
        {
            let Some(id) = column.mapping.attributes.first() else { continue };
            let pairs = joined.iter().filter_map(|&(record, row)| {
                Some((&earlier.get(&(record, id))?[0], meaning(&feed.rows[row][position])))
            });
            let pairs = pairs.filter(|pair| !pair.1.is_empty()).collect_vec();
            let agreeing = match column.mapping.kind {
                MappingKind::Same => pairs.iter().filter(|(ours, theirs)| *ours == theirs).count(),
                MappingKind::Determined => {
                    let groups = pairs.iter().cloned().into_group_map().into_values();
                    groups.map(|values| values.iter().counts().into_values().max().unwrap()).sum()
                }
                _ => continue,
            };
            let evidence = &outcome.report.datasets[index].profile.columns[position].mapping.evidence;
            let place = format!("{}, `{}`", feed.name, column.id);
            assert_eq!(
                (evidence.compared, evidence.agreeing),
                (pairs.len() as u64, agreeing as u64),
                "{place}"
            );
            if entry.join.as_ref().is_some_and(|join| join.columns.contains(&column.id)) {
                assert_eq!(agreeing, joined.len(), "{place}: a link needs equal keys that are not empty");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(6, 24))]

    #[test]
    fn no_row_is_multiplied_and_every_value_comes_from_a_linked_row(scenario in scenarios()) {
        let files = scenario.files();
        let outcome = propose(&files.inputs);
        assert_no_row_is_multiplied(&files.feeds, &outcome);
        assert_values_come_from_linked_rows(&files.feeds, &outcome);
    }
}

proptest! {
    #![proptest_config(seeded(7, 24))]

    #[test]
    fn evidence_equals_an_independent_count(scenario in scenarios()) {
        let files = scenario.files();
        assert_evidence_counts_all_rows(&files.feeds, &propose(&files.inputs));
    }
}
