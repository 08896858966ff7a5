//! Law 5: the same input gives the same proposal.

use converge_engine::{Engine, Resources, Settings};
use proptest::prelude::*;

use crate::feeds::{Scenario, scenarios};
use crate::outcome::{Outcome, propose};
use crate::seeded;

fn assert_repeatable(scenario: &Scenario, threads: usize, segment_rows: usize) {
    let files = scenario.files();
    let first = propose(&files.inputs);
    let engine =
        Engine::new(&Resources { threads: Some(threads), segment_rows, ..Resources::default() }).unwrap();
    let second = Outcome::of(&engine, &files.inputs, None, &Settings::default()).unwrap();
    assert_eq!(first.recipe, second.recipe);
    let [first, second] =
        [first, second].map(|outcome| serde_json::to_string_pretty(&outcome.report).unwrap());
    for (line, (first, second)) in first.lines().zip(second.lines()).enumerate() {
        assert_eq!(first, second, "line {} of the report", line + 1);
    }
}

proptest! {
    #![proptest_config(seeded(10, 20))]

    #[test]
    fn the_report_and_recipe_are_the_same_on_any_number_of_threads(
        scenario in scenarios(),
        threads in 1..6_usize,
        segment_rows in prop_oneof![Just(Resources::default().segment_rows), 5..70_usize],
    ) {
        assert_repeatable(&scenario, threads, segment_rows);
    }
}

proptest! {
    #![proptest_config(seeded(11, 2))]

    #[test]
    fn files_longer_than_a_sample_give_the_same_proposal_twice(scenario in scenarios(), threads in 2..6_usize) {
        assert_repeatable(&Scenario { trades: 4_000, ..scenario }, threads, 1_000);
    }
}
