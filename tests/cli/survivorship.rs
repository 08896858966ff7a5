//! Which dataset's value a record shows.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, feed, id};

const FILES: &str = "a.csv b.csv c.csv d.csv";

/// The two disputed clients as the master shows them, and the count of conflicts.
fn winners(edit: impl FnOnce(&mut Value)) -> (String, u64) {
    let sandbox = Sandbox::with(&[]);
    let offers =
        [("a", ["Elm", ""]), ("b", ["Sycamore", "Oak"]), ("c", ["Birch", "Hazel"]), ("d", ["BIRCH", "Yew"])];
    for (name, disputed) in offers {
        let client = |row: usize| disputed.get(row).copied().unwrap_or(["Ash", "Fir", "Pine"][row % 3]);
        // Each header differs, so that no file is a later export.
        sandbox.write(
            &format!("{name}.csv"),
            feed(&format!("Ref {name},Client"), 0..60, |row| format!("{},{}", id(row), client(row))),
        );
    }
    sandbox.merge(FILES);
    sandbox.edit_recipe(edit);
    let conflicts = sandbox.merge(&format!("{FILES} --recipe edited.json"))["conflicts"].as_u64().unwrap();
    (sandbox.master().column("Client")[..2].join(" "), conflicts)
}

fn under(rule: Value) -> (String, u64) {
    winners(|recipe| recipe["attributes"][1]["survivorship"] = rule)
}

#[test]
fn the_earliest_dataset_with_a_value_wins_by_default() {
    assert_eq!(winners(|_| {}), ("Elm Oak".to_owned(), 5));
}

#[test]
fn priority_puts_a_dataset_first() {
    assert_eq!(winners(|recipe| recipe["priority"] = json!(["d"])), ("BIRCH Yew".to_owned(), 4));
}

#[test]
fn an_attribute_can_have_an_order_of_its_own() {
    assert_eq!(under(json!({"ORDER": ["a", "c"]})), ("Elm Hazel".to_owned(), 5));
}

#[test]
fn most_frequent_counts_respellings_together_and_priority_breaks_a_tie() {
    assert_eq!(under(json!("MOST_FREQUENT")), ("Birch Oak".to_owned(), 4));
}

#[test]
fn longest_takes_the_most_characters() {
    assert_eq!(under(json!("LONGEST")), ("Sycamore Hazel".to_owned(), 5));
}

#[test]
fn most_recent_follows_the_as_of_dates_or_else_the_merge_order() {
    assert_eq!(under(json!("MOST_RECENT")).0, "BIRCH Yew");
    let dated = winners(|recipe| {
        recipe["attributes"][1]["survivorship"] = json!("MOST_RECENT");
        recipe["datasets"][0]["asOf"] = json!("2024-05-01");
        recipe["datasets"][1]["asOf"] = json!("2024-03-01");
        recipe["datasets"][2]["asOf"] = json!("2024-04-01");
    });
    assert_eq!(dated.0, "Elm Hazel");
}
