//! Law 1: the master is a function of the files and the recipe.

use converge_engine::master::Survivorship;
use converge_engine::{Engine, Resources, Settings};
use proptest::prelude::*;
use proptest::sample::select;

use crate::feeds::{Key, Kind, Plan, Scenario, scenarios};
use crate::outcome::{Outcome, follow, propose};
use crate::seeded;

const LEAST_MEMORY: u64 = 8_000_000;

pub fn rules() -> impl Strategy<Value = Survivorship> {
    use Survivorship::*;
    select(vec![Priority, MostRecent, MostFrequent, Longest, Order(vec!["beta".to_owned()])])
}

proptest! {
    #![proptest_config(seeded(1, 24))]

    #[test]
    fn a_proposals_own_recipe_rebuilds_its_sheets(scenario in scenarios()) {
        let files = scenario.files();
        let proposed = propose(&files.inputs);
        let rebuilt = follow(&files.inputs, &proposed.recipe)?;
        proposed.assert_same_sheets(&rebuilt);
        prop_assert_eq!(proposed.recipe, rebuilt.recipe);
    }
}

proptest! {
    #![proptest_config(seeded(2, 16))]

    #[test]
    fn resources_and_the_seed_never_change_a_sheet(
        scenario in scenarios(),
        rule in rules(),
        threads in 1..5_usize,
        segment_rows in 3..70_usize,
        memory_limit in select(&[None, Some(LEAST_MEMORY)]),
        seed: u64,
    ) {
        let files = scenario.files();
        let mut recipe = propose(&files.inputs).recipe;
        recipe.attributes.iter_mut().for_each(|attribute| attribute.survivorship = rule.clone());
        let engine = Engine::new(&Resources { threads: Some(threads), segment_rows, memory_limit, ..Resources::default() })?;
        let varied = Outcome::of(&engine, &files.inputs, Some(&recipe), &Settings { seed, ..Settings::default() })?;
        follow(&files.inputs, &recipe)?.assert_same_sheets(&varied);
    }
}

proptest! {
    #![proptest_config(seeded(3, 16))]

    #[test]
    fn adding_a_file_to_a_recipe_equals_a_rebuild(scenario in scenarios()) {
        let files = scenario.files();
        let earlier = propose(&files.inputs[..files.inputs.len() - 1]).recipe;
        let extended = follow(&files.inputs, &earlier)?;
        prop_assert_eq!(&extended.recipe.datasets[..earlier.datasets.len()], &earlier.datasets);
        extended.assert_same_sheets(&follow(&files.inputs, &extended.recipe)?);
    }

    #[test]
    fn priority_and_survivorship_never_change_a_link(scenario in scenarios(), rule in rules()) {
        let files = scenario.files();
        let before = propose(&files.inputs);
        let mut recipe = before.recipe.clone();
        recipe.priority.reverse();
        recipe.attributes.iter_mut().for_each(|attribute| attribute.survivorship = rule.clone());
        let after = follow(&files.inputs, &recipe)?;
        for (name, sheet) in before.sheets.iter().filter(|(name, _)| *name == "links" || name.starts_with("details")) {
            prop_assert_eq!(sheet, &after.sheets[name]);
        }
    }
}

#[test]
fn a_merge_that_spills_gives_the_same_sheets() {
    let flawed = |kind| Plan { blanks: true, conflicts: true, ..Plan::clean(kind) };
    let plans = [Kind::Export, Kind::OtherSystem, Kind::Legs].map(flawed).into();
    let files = Scenario { seed: 4, trades: 12_000, key: Key::Code, plans }.files();
    let resources = Resources { memory_limit: Some(LEAST_MEMORY), threads: Some(2), ..Resources::default() };
    let engine = Engine::new(&resources).unwrap();
    let spilled = Outcome::of(&engine, &files.inputs, None, &Settings::default()).unwrap();
    assert!(engine.store().spilled_bytes() > 0);
    let roomy = propose(&files.inputs);
    assert_eq!(spilled.recipe, roomy.recipe);
    spilled.assert_same_sheets(&roomy);
}
