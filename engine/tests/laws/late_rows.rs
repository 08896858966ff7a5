//! Law 3, on files longer than a sample: one late row that the sample missed still counts.

use converge_engine::Settings;
use converge_engine::master::MappingKind;
use proptest::prelude::*;

use crate::feeds::{Files, Key, Kind, Plan, Scenario};
use crate::nothing_invented::assert_evidence_counts_all_rows;
use crate::nothing_lost::assert_nothing_lost;
use crate::outcome::{Outcome, engine};
use crate::seeded;

/// Merges an export with the other system's, after `spoil` has had the latter's last row.
fn merge_spoiled(seed: u64, column: &str, spoil: impl Fn(&[Vec<String>]) -> String) -> (Outcome, usize) {
    let plans = [Kind::Export, Kind::OtherSystem].map(Plan::clean).into();
    let mut feeds = Scenario { seed, trades: 5_000, key: Key::Code, plans }.feeds();
    let joins = |row: &Vec<String>| feeds[0].rows.iter().any(|exported| exported[0] == row[0]);
    let (row, position) = (feeds[1].rows.iter().rposition(joins).unwrap(), feeds[1].column(column));
    feeds[1].rows[row][position] = spoil(&feeds[1].rows);
    let files = Files::of(feeds);
    let outcome =
        Outcome::of(&engine(2), &files.inputs, None, &Settings { seed, ..Settings::default() }).unwrap();
    assert_evidence_counts_all_rows(&files.feeds, &outcome);
    assert_nothing_lost(&files.feeds, &outcome);
    (outcome, position)
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(8, 2) })]

    #[test]
    fn a_late_disagreement_is_counted_and_shown(seed: u64) {
        for (column, value, kind) in [("Gross", "0.01", MappingKind::Same), ("Region", "Africa", MappingKind::Determined)] {
            let (outcome, position) = merge_spoiled(seed, column, |_| value.to_owned());
            let mapping = &outcome.report.datasets[1].profile.columns[position].mapping;
            prop_assert_eq!((mapping.kind, mapping.evidence.compared - mapping.evidence.agreeing), (kind, 1));
            prop_assert_eq!(&mapping.evidence.examples[0].value, value);
        }
    }

    #[test]
    fn a_late_repeat_stops_a_key_being_called_unique(seed: u64) {
        let (outcome, _) = merge_spoiled(seed, "Ref", |rows| rows[0][0].clone());
        let entry = &outcome.recipe.datasets[1];
        prop_assert_eq!(&entry.key, &["Ref"]);
        prop_assert!(entry.repeated_keys);
    }

    #[test]
    fn a_late_value_with_a_section_too_many_is_kept_whole(seed: u64) {
        let (outcome, _) = merge_spoiled(seed, "RiskKey", |_| "LDNRATES_USD_HEDGE".to_owned());
        prop_assert!(outcome.sheets["master"].rows.iter().flatten().any(|cell| cell == "LDNRATES_USD_HEDGE"));
    }
}
