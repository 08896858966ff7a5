//! What learning and applying edits promise, whatever the key and however the copy was saved.

use std::fs::File;
use std::path::Path;

use converge_engine::edits::{Demands, Edits, Learned, Round, Working};
use converge_engine::export::Format;
use converge_engine::profile::Dataset;
use converge_engine::read::ReadOptions;
use converge_engine::values::agree;
use converge_engine::{Engine, Resources, Settings};
use itertools::Itertools;
use proptest::prelude::*;

use crate::edited::{Sheet, exported, keys, saved, seeded_rng};
use crate::seeded;

/// Short segments, so that a small file has several.
fn engine() -> Engine {
    Engine::new(&Resources { threads: Some(2), segment_rows: 16, ..Resources::default() }).unwrap()
}

fn read(engine: &Engine, path: &Path) -> Dataset {
    // What the reader makes of a header or an encoding is not on trial here.
    let is_narrow = String::from_utf8(std::fs::read(path).unwrap()).is_err();
    let options = ReadOptions {
        header: Some(true),
        encoding: is_narrow.then(|| "windows-1252".to_owned()),
        ..ReadOptions::default()
    };
    engine.dataset(path, &options, &Settings::default()).unwrap()
}

/// The edits go through their file, as they do between two runs.
fn learn(engine: &Engine, source: &Path, copy: &Path) -> (Edits, Learned) {
    let (mut edits, round) = (Edits::default(), Round { cycle: 1, ..Round::default() });
    let learned = engine
        .learn_edits(
            &mut edits,
            &read(engine, source),
            read(engine, copy),
            (&[], &Demands::default()),
            round,
            &Settings::default(),
        )
        .unwrap();
    let path = source.with_extension("json");
    std::fs::write(&path, edits.to_json().unwrap()).unwrap();
    (Edits::load(&path).unwrap(), learned)
}

/// Gives the header and then the rows, and writes them to `out`.
fn apply(engine: &Engine, edits: &Edits, source: &Path, out: &Path) -> (Working, Vec<Vec<String>>) {
    let source = read(engine, source);
    let working = engine.apply_edits(edits, &source, &Demands::default()).unwrap();
    let sheet = working.sheet(&source, Format::Csv);
    engine.write_sheet(&sheet, Format::Csv, File::create(out).unwrap(), out).unwrap();
    let header = sheet.fields.iter().map(|field| field.name.clone()).collect();
    (working, [vec![header], sheet.head(engine.store(), usize::MAX).unwrap()].concat())
}

/// Sorted, with amounts at one scale: a spreadsheet does not say how many zeros a typed one had.
fn comparable(rows: &[Vec<String>], amount: usize) -> Vec<Vec<String>> {
    let plain = |row: &Vec<String>| {
        let mut row = row.clone();
        row[amount] = row[amount].replace(',', ".");
        let reduced = row[amount].trim_end_matches('0').trim_end_matches('.').to_owned();
        row[amount] = if agree(&reduced, &row[amount]) { reduced } else { row[amount].clone() };
        row
    };
    rows.iter().map(plain).sorted().collect()
}

proptest! {
    #![proptest_config(seeded(21, 150))]

    #[test]
    fn the_learned_edits_give_the_working_data_and_a_second_run_changes_nothing(
        seed: u64, key in keys(), rows in 12..60usize, spelling in exported(), saving in prop::option::of(saved()),
    ) {
        let (engine, folder, rng) = (engine(), tempfile::tempdir().unwrap(), &mut seeded_rng(seed));
        let sheet = Sheet::generate(rng, key, rows);
        let copy = sheet.edited(rng, key);
        let source = sheet.write(rng, spelling, folder.path(), "source.csv");
        let (edits, _) = learn(&engine, &source, &copy.write(rng, saving.unwrap_or(spelling), folder.path(), "copy.csv"));

        let [once, twice] = ["once.csv", "twice.csv"].map(|name| folder.path().join(name));
        let (working, table) = apply(&engine, &edits, &source, &once);
        let amount = copy.names.iter().position(|name| name == "Amount").unwrap();
        prop_assert_eq!(&table[0], &copy.names);
        let (got, wanted) = (comparable(&table[1..], amount), comparable(&copy.spelled(spelling), amount));
        let only = |ours: &[Vec<String>], theirs: &[Vec<String>]| ours.iter().filter(|row| !theirs.contains(row)).cloned().collect_vec();
        prop_assert!(got == wanted, "{:?} in place of {:?}", only(&got, &wanted), only(&wanted, &got));
        prop_assert_eq!(working.counts.applied, edits.edits.len() as u64);

        prop_assert!(apply(&engine, &edits, &once, &twice).1 == table, "{}", edits.to_json().unwrap());
    }

    #[test]
    fn an_untouched_copy_that_a_spreadsheet_saved_has_no_edits(
        seed: u64, key in keys(), rows in 3..60usize, spelling in exported(), saving in saved(),
    ) {
        let (folder, rng) = (tempfile::tempdir().unwrap(), &mut seeded_rng(seed));
        let sheet = Sheet::generate(rng, key, rows);
        let source = sheet.write(rng, spelling, folder.path(), "source.csv");
        let (edits, learned) = learn(&engine(), &source, &sheet.write(rng, saving, folder.path(), "copy.csv"));
        prop_assert_eq!(learned.total(), 0, "{}", edits.to_json().unwrap());
    }

    #[test]
    fn edits_hold_for_an_export_in_another_spelling_and_order(
        seed: u64, key in keys(), rows in 12..60usize, spelling in exported(), next in exported(),
    ) {
        let (engine, folder, rng) = (engine(), tempfile::tempdir().unwrap(), &mut seeded_rng(seed));
        let mut sheet = Sheet::generate(rng, key, rows);
        let copy = sheet.edited(rng, key);
        let source = sheet.write(rng, spelling, folder.path(), "source.csv");
        let (edits, _) = learn(&engine, &source, &copy.write(rng, spelling, folder.path(), "copy.csv"));
        sheet.rows.reverse();
        let (_, table) = apply(&engine, &edits, &sheet.write(rng, next, folder.path(), "next.csv"), &folder.path().join("out.csv"));
        let amount = copy.names.iter().position(|name| name == "Amount").unwrap();
        prop_assert!(comparable(&table[1..], amount) == comparable(&copy.spelled(next), amount), "{}", edits.to_json().unwrap());
    }
}
