//! Law 3: new data that breaks a recipe gives an error, wherever in the file it stands.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::feeds::{Feed, Files, Key, Kind, Plan, Scenario};
use crate::outcome::{follow, propose};
use crate::seeded;

const EXPORT: usize = 0;
const OTHER_SYSTEM: usize = 1;
const CLIENTS: usize = 2;
const LEGS: usize = 3;

fn clean() -> impl Strategy<Value = Scenario> {
    let plans = [Kind::Export, Kind::OtherSystem, Kind::Clients, Kind::Legs].map(Plan::clean);
    (any::<u64>().no_shrink(), 80..160_usize).prop_map(move |(seed, trades)| Scenario {
        seed,
        trades,
        key: Key::Code,
        plans: plans.to_vec(),
    })
}

/// What the recipe of the clean feeds says once `change` has been made to one of them.
fn refusal(scenario: &Scenario, feed: usize, change: impl FnOnce(&mut Feed)) -> String {
    let files = scenario.files();
    let (recipe, mut feeds) = (propose(&files.inputs).recipe, files.feeds);
    change(&mut feeds[feed]);
    let message =
        follow(&Files::of(feeds).inputs, &recipe).err().expect("the merge must be refused").to_string();
    assert!(message.contains(&recipe.datasets[feed].file), "{message}");
    message
}

fn set(feed: &mut Feed, row: Index, column: &str, value: &str) {
    let column = feed.column(column);
    row.get_mut(&mut feed.rows)[column] = value.to_owned();
}

proptest! {
    #![proptest_config(seeded(9, 3))]

    #[test]
    fn a_value_of_another_type_is_refused(scenario in clean(), row: Index) {
        for (feed, column, value) in [(EXPORT, "Amount", "pending"), (OTHER_SYSTEM, "Dealt", "31-Feb-2024")] {
            let message = refusal(&scenario, feed, |feed| set(feed, row, column, value));
            prop_assert!(message.contains(column) && message.contains(value), "{}", message);
        }
    }

    #[test]
    fn a_repeated_or_empty_key_is_refused(scenario in clean(), row: Index) {
        let repeated = refusal(&scenario, CLIENTS, |feed| feed.rows.push(row.get(&feed.rows).clone()));
        let empty = refusal(&scenario, EXPORT, |feed| set(feed, row, "TradeId", ""));
        prop_assert!(repeated.contains("repeatedKeys") && empty.contains("repeatedKeys"), "{}\n{}", repeated, empty);
    }

    #[test]
    fn a_column_that_starts_to_vary_within_a_record_is_refused(scenario in clean(), row: Index) {
        let message = refusal(&scenario, LEGS, |feed| {
            let mut leg = row.get(&feed.rows).clone();
            leg[feed.column("LegId")] = "LEG1".to_owned();
            leg[feed.column("Currency")] = "JPY".to_owned();
            feed.rows.push(leg);
        });
        prop_assert!(message.contains("`Currency` varies"), "{}", message);
    }

    #[test]
    fn a_second_row_for_a_record_breaks_a_one_to_one_join(scenario in clean(), row: Index) {
        let files = scenario.files();
        let (mut recipe, mut feeds) = (propose(&files.inputs).recipe, files.feeds);
        // With no key of its own to check, only the shape can notice.
        recipe.datasets[OTHER_SYSTEM].key.clear();
        let copy = row.get(&feeds[OTHER_SYSTEM].rows).clone();
        feeds[OTHER_SYSTEM].rows.push(copy);
        let message = follow(&Files::of(feeds).inputs, &recipe).err().map(|error| error.to_string());
        prop_assert!(message.is_some_and(|message| message.contains("no longer one to one")));
    }

    #[test]
    fn a_composite_value_that_no_longer_splits_is_refused(scenario in clean(), row: Index) {
        let message = refusal(&scenario, OTHER_SYSTEM, |feed| set(feed, row, "RiskKey", "LDNRATES"));
        prop_assert!(message.contains("does not split"), "{}", message);
    }
}
