//! Which suggestions a person is asked to look at.

use crate::fixture::{Draft, Entity, table};
use crate::harness::shared;

fn master(rows: usize) -> Entity {
    let line = |row: usize| format!("TRD{row:05},{}.5,BK{},note {row}", row * 7, row % 4);
    Entity::with(&[("first.csv", table("TradeId,Size,Book,Note", rows, line))])
}

/// A feed of the same trades with one more column.
fn feed<'a>(entity: &'a Entity, rows: usize, header: &str, cell: impl Fn(usize) -> String) -> Draft<'a> {
    let file = table(&format!("TradeId,{header}"), rows, |row| format!("TRD{row:05},{}", cell(row)));
    entity.upload(("second.csv", &file))
}

fn judged(draft: &Draft, column: &str) -> String {
    draft.column(column, "mapping { kind doubt }")
}

/// The master's `Size`, but for one row in `period`.
fn size(period: usize) -> impl Fn(usize) -> String {
    move |row| format!("{}.{}", row * 7, if row % period == 1 { 25 } else { 5 })
}

#[test]
fn same_is_doubted_where_only_the_name_carries_it() {
    let entity = master(200);
    assert_eq!(judged(&feed(&entity, 200, "Size", size(50)), "Size"), "SAME -");
    assert_eq!(
        judged(&feed(&entity, 200, "Size", size(5)), "Size"),
        "SAME It is named like `Size`, but agrees with it in only 80% of 200 rows."
    );
    let sparse = feed(&entity, 200, "Size", |row| if row == 2 { "14.5".into() } else { String::new() });
    assert_eq!(judged(&sparse, "Size"), "SAME It was taken for `Size`, but only 1 row could be compared.");
    assert_eq!(judged(&sparse, "TradeId"), "SAME -");
}

#[test]
fn the_next_batch_is_doubted_only_if_its_header_differs() {
    let entity = master(20);
    let batch = |header, rest| table(header, 20, |row| format!("TRD9{row:04},{row}.5,BK1{rest}"));
    let same_header = entity.upload(("next.csv", &batch("TradeId,Size,Book,Note", ",none")));
    assert_eq!(judged(&same_header, "Size"), "SAME -");
    let other = entity.upload(("other.csv", &batch("TradeId,Size,Book", "")));
    assert_eq!(judged(&other, "Size"), "SAME It was taken for `Size`, but no row could be compared.");
}

#[test]
fn determined_is_doubted_with_exceptions_or_on_few_rows() {
    let entity = master(200);
    let desk =
        |odd: usize| move |row: usize| if row == odd { "Odd".into() } else { format!("Desk {}", row % 4) };
    assert_eq!(judged(&feed(&entity, 200, "Desk", desk(200)), "Desk"), "DETERMINED -");
    assert_eq!(
        judged(&feed(&entity, 200, "Desk", desk(77)), "Desk"),
        "DETERMINED `Book` fixes its value in all but 1 row."
    );
    assert_eq!(
        judged(&feed(&entity, 24, "Desk", desk(200)), "Desk"),
        "DETERMINED `Book` fixes its value, but only 24 rows can show that."
    );
}

#[test]
fn new_is_doubted_beside_an_attribute_of_its_name_or_with_most_of_its_values() {
    let entity = master(200);
    let unrelated = |row: usize| format!("x{}", row * 7919 % 1000);
    assert_eq!(judged(&feed(&entity, 200, "Other", unrelated), "Other"), "NEW -");
    assert_eq!(
        judged(&feed(&entity, 200, "Note", unrelated), "Note"),
        "NEW It is added as new, although it is named like `Note`."
    );
    assert_eq!(
        judged(&feed(&entity, 200, "Volume", size(5)), "Volume"),
        "NEW It is added as new, although it agrees with `Size` in most rows that have both."
    );
}

#[test]
fn an_open_type_is_doubted_until_a_person_settles_it() {
    let entity = Entity::empty(shared());
    let line = |row: usize| {
        format!("A{row},0{}/04/2025,{}", row % 9 + 1, if row == 3 { "tbc".into() } else { row.to_string() })
    };
    let draft = entity.upload(("a.csv", &table("Id,Day,Count", 20, line)));
    assert_eq!(
        judged(&draft, "Day"),
        "NEW Its values could be dates with the day first or with the month first."
    );
    assert_eq!(judged(&draft, "Count"), "NEW It stays text, although it holds numbers but for 1 cell.");
    draft.change(r#"columns: [{ id: "Day", dateOrder: DAY_FIRST }, { id: "Count", type: STRING }]"#);
    assert_eq!([judged(&draft, "Day"), judged(&draft, "Count")], ["NEW -", "NEW -"]);
}

#[test]
fn a_doubt_goes_with_a_persons_choice_and_otherwise_stays_with_the_dataset() {
    let entity = master(200);
    let draft = feed(&entity, 200, "Size", size(5));
    let doubt = draft.column("Size", "mapping { doubt }");
    for (mapping, kind) in [(r#"{ kind: SAME, attributes: ["Size"] }"#, "SAME"), ("{ kind: NEW }", "NEW")] {
        draft.change(&format!(r#"columns: [{{ id: "Size", mapping: {mapping} }}]"#));
        assert_eq!(judged(&draft, "Size"), format!("{kind} -"));
    }
    draft.change(r#"columns: [{ id: "Size", mapping: null }]"#).accept();
    entity.publish(r#"createAttribute(entity: $entity, name: "Blank")"#);
    let kept = entity.show("datasets(offset: 1) { nodes { columns { nodes { mapping { doubt } } } } }");
    assert_eq!((kept, doubt.contains("80%")), (format!("-; {doubt}"), true));
}
