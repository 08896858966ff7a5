//! What a survey promises of its retirement list, on slices of one table with holes and errors.

use std::collections::BTreeSet;

use converge_engine::{Engine, Resources, Settings};
use itertools::Itertools;
use proptest::prelude::*;
use rand::seq::SliceRandom;

use crate::edited::seeded_rng;
use crate::seeded;

const NAMES: [&str; 5] = ["TradeId", "Amount", "Trader", "Book", "Dealt"];

/// A row, a column and a text.
type Cells = BTreeSet<(usize, usize, String)>;

fn value(row: usize, column: usize) -> String {
    match column {
        0 => format!("TRD{}", 100_000 + row * 37),
        1 => format!("{}.{:02}", row * 7919 % 10_007, row),
        2 => format!("Trader {}", row * 13 % 17),
        3 => format!("Book {}", row % 4),
        _ => format!("2025-03-{}", 13 + row % 15),
    }
}

fn slice(rng: &mut impl rand::Rng) -> (String, Cells) {
    let mut rows = (rng.random_range(0..2) * 20..rng.random_range(2..4) * 20).collect_vec();
    let mut columns = (0..NAMES.len()).filter(|&column| column < 2 || rng.random_bool(0.6)).collect_vec();
    rows.shuffle(rng);
    columns[1..].shuffle(rng);
    let (mut text, mut cells) = (columns.iter().map(|&column| NAMES[column]).join(",") + "\n", Cells::new());
    for row in rows {
        let mut cell = |&column: &usize| {
            let text = match rng.random_range(0..if column == 0 { 1 } else { 400 }) {
                1..6 => return String::new(),
                6 => value(row + 1, column),
                _ => value(row, column),
            };
            cells.insert((row, column, text.clone()));
            text
        };
        text += &(columns.iter().map(&mut cell).join(",") + "\n");
    }
    (text, cells)
}

proptest! {
    #![proptest_config(seeded(11, 60))]

    #[test]
    fn the_feeds_that_stay_hold_every_cell_and_none_of_them_could_go(seed: u64, feeds in 2..14usize) {
        let (folder, rng) = (tempfile::tempdir().unwrap(), &mut seeded_rng(seed));
        let (texts, cells): (Vec<String>, Vec<Cells>) = (0..feeds).map(|_| slice(rng)).unzip();
        let name = |feed: usize| format!("feed_{feed}.csv");
        (0..feeds).for_each(|feed| std::fs::write(folder.path().join(name(feed)), &texts[feed]).unwrap());
        let [survey, again] = [1, 3].map(|threads| {
            let engine = Engine::new(&Resources { threads: Some(threads), ..Resources::default() }).unwrap();
            engine.survey(&converge_engine::survey::Estate::list(folder.path()).unwrap(), None, &Settings::default()).unwrap()
        });
        prop_assert_eq!(serde_json::to_string(&survey).unwrap(), serde_json::to_string(&again).unwrap());

        let held = |by: &dyn Fn(usize) -> bool| -> Cells {
            (0..feeds).filter(|&feed| by(feed)).flat_map(|feed| cells[feed].clone()).collect()
        };
        let (all, stays) = (held(&|_| true), |feed: usize| !survey.retire.contains(&name(feed)));
        prop_assert_eq!(&held(&stays), &all);
        prop_assert_eq!(survey.entities.iter().map(|entity| entity.distinct_cells).collect_vec(), [all.len() as u64]);
        for (feed, own) in cells.iter().enumerate() {
            prop_assert!(!stays(feed) || held(&|other| other != feed && stays(other)) != all);
            let report = survey.feeds().find(|report| report.files == [name(feed)]).unwrap();
            prop_assert_eq!(report.shared_cells, own.intersection(&held(&|other| other != feed)).count() as u64);
        }
    }
}
