//! Alters JSON by its structure. Altered bytes would seldom get past the JSON parser, which is not ours.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

const MOST_CHANGES: usize = 8;

/// Each place in a document, as a pointer, with the name of the field that it is in.
fn places(value: &Value, pointer: String, field: &str, found: &mut Vec<(String, String)>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, inner)| places(inner, format!("{pointer}/{name}"), name, found))
        }
        Value::Array(items) => (items.iter().enumerate())
            .for_each(|(at, inner)| places(inner, format!("{pointer}/{at}"), &format!("{field}[]"), found)),
        _ => {}
    }
    found.push((pointer, field.to_owned()));
}

/// By field: what `parts.json` offers for it. An object there lists further fields that it may have.
static PARTS: LazyLock<BTreeMap<String, Vec<Value>>> =
    LazyLock::new(|| serde_json::from_str(include_str!("../seeds/parts.json")).expect("it is JSON"));

pub fn altered(seed: &str, bytes: &[u8]) -> Value {
    let (mut document, mut choices) =
        (serde_json::from_str(seed).expect("it is JSON"), Unstructured::new(bytes));
    for _ in 0..MOST_CHANGES {
        if choices.is_empty() || change(&mut document, &mut choices).is_err() {
            break;
        }
    }
    document
}

fn change(document: &mut Value, choices: &mut Unstructured) -> Result<()> {
    let mut all = Vec::new();
    places(document, String::new(), "", &mut all);
    let (pointer, field) = choices.choose(&all)?;
    let offered = |field: &str| -> Vec<Value> {
        let elsewhere = all.iter().filter(|it| it.1 == field).filter_map(|it| document.pointer(&it.0));
        PARTS.get(field).into_iter().flatten().chain(elsewhere).cloned().collect()
    };
    let (others, items) = (offered(field), offered(&format!("{field}[]")));
    let Some(place) = document.pointer_mut(pointer) else { return Ok(()) };
    match (choices.int_in_range(0..=3)?, place) {
        (0, place) => *place = choices.choose(&others)?.clone(),
        (1, Value::Array(list)) => drop(list.remove(choices.choose_index(list.len())?)),
        (_, Value::Array(list)) => {
            list.insert(choices.choose_index(list.len() + 1)?, choices.choose(&items)?.clone())
        }
        (1, Value::Object(fields)) => {
            let name = choices.choose_iter(fields.keys())?.clone();
            fields.remove(&name);
        }
        (_, Value::Object(fields)) => {
            fields.extend(choices.choose(&others)?.as_object().cloned().unwrap_or_default())
        }
        (1, place) => {
            let edges =
                json!([0, 1, -1, 0.5, 1e308, u32::MAX, i32::MIN, i64::MIN, u64::MAX, null, "", "é", "-0"]);
            *place = edges[choices.choose_index(edges.as_array().map_or(0, Vec::len))?].clone();
        }
        (_, place @ Value::Number(_)) => *place = choices.arbitrary::<i16>()?.into(),
        (_, Value::Bool(truth)) => *truth = !*truth,
        (_, place) => *place = choices.arbitrary::<&str>()?.into(),
    }
    Ok(())
}
