//! Why a record's value won.

use crate::fixture::{Entity, table};

/// Three feeds that agree on `Name`, but for its first five rows.
fn feeds() -> Entity {
    let feed = |name: &str, first: [&str; 5]| {
        let line = |row: usize| {
            let value = first.get(row).map_or_else(|| format!("name {row}"), |&value| value.to_owned());
            format!("TRD{row:04},{value},{name}{row}")
        };
        (format!("{name}.csv"), table(&format!("TradeId,Name,Of {name}"), 30, line))
    };
    Entity::with(&[
        feed("front", ["Ash", "Elm", "", "", "Oak"]),
        feed("risk", ["Wych elm", "Fig", "Yew", "", ""]),
        feed("ledger", ["Wych elm", "Box", "Fir", "", "OAK"]),
    ])
}

fn reason(entity: &Entity, record: usize, attribute: &str) -> String {
    entity.show(&format!(
        r#"masterRecords(first: 1, offset: {record}) {{ nodes {{ cell(attribute: "{attribute}") {{ value reason }} }} }}"#
    ))
}

fn choose(entity: &Entity, rule: &str) {
    entity.publish(&format!(r#"setSurvivorship(entity: $entity, attribute: "Name", rule: {rule})"#));
}

#[test]
fn without_a_conflict_the_reason_counts_the_sources() {
    let entity = feeds();
    assert_eq!(reason(&entity, 0, "Of risk"), "risk0 Only `risk` has a value.");
    assert_eq!(reason(&entity, 3, "Name"), "- -");
    assert_eq!(reason(&entity, 4, "Name"), "Oak Both sources agree.");
    assert_eq!(reason(&entity, 5, "Name"), "name 5 All 3 sources agree.");
}

#[test]
fn a_conflict_is_explained_by_the_attributes_rule() {
    let entity = feeds();
    let name = |record| reason(&entity, record, "Name");
    assert_eq!(name(0), "Ash `front` comes first in the priority.");
    assert_eq!(name(2), "Yew Of the sources with a value, `risk` comes first in the priority.");
    choose(&entity, "ORDER, order: [$ledger]");
    assert_eq!(name(1), "Box `ledger` comes first in the attribute's own order.");
    choose(&entity, "LONGEST");
    assert_eq!(name(0), "Wych elm No source has a longer value than `risk`.");
    choose(&entity, "MOST_FREQUENT");
    assert_eq!(name(0), "Wych elm 2 of 3 sources give this value, and no other is more frequent.");
    assert_eq!(name(1), "Elm Every source has a different value. `front` comes first in the priority.");
    choose(&entity, "MOST_RECENT");
    assert_eq!(name(1), "Box No source with a value has an as-of date, and `ledger` was merged last.");
    entity.edit("$risk").change(r#"asOf: "2025-03-31""#).accept();
    assert_eq!(name(1), "Fig `risk` is the most recent, as of 2025-03-31.");
    entity.edit("$front").change(r#"asOf: "2025-03-31""#).accept();
    assert_eq!(name(1), "Fig Several sources are as of 2025-03-31, and `risk` was merged last.");
}
