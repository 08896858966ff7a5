//! A baseline is a floor, and a reconciliation accounts for every row and every cent.

use std::collections::HashMap;
use std::sync::LazyLock;

use converge_engine::merge::Input;
use converge_engine::profile::Dataset;
use converge_engine::reconcile::{Baseline, BaselineKey, Reconciliation, Rules};
use converge_engine::{Engine, Resources, Settings};
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::seeded;

/// A key's number, a second, a currency and some cents.
type Line = (usize, u32, bool, i64);

/// Different keys, of which each even one has the bitmap's hash of the next.
static COLLIDING: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut seen = HashMap::new();
    let twins = (0..).map(|number| format!("K{number}X")).filter_map(|key| {
        let narrow = mur3::murmurhash3_x64_128(key.as_bytes(), 0).0 >> 32;
        Some([seen.insert(narrow, key.clone())?, key])
    });
    twins.take(4).flatten().collect()
});

fn lines() -> impl Strategy<Value = Vec<Line>> {
    prop::collection::vec((0..20usize, 0..40u32, any::<bool>(), -900_000..900_000i64), 1..40)
}

fn key(number: usize) -> String {
    match number {
        0..8 => COLLIDING[number].clone(),
        8 => String::new(),
        _ => format!("K{number}Y"),
    }
}

fn read(engine: &Engine, sides: [&[Line]; 2]) -> [Dataset; 2] {
    let folder = tempfile::tempdir().unwrap();
    let inputs = [0, 1].map(|side| {
        let rows = sides[side].iter().map(|&(number, second, is_euro, cents)| {
            let currency = if is_euro { "EUR" } else { "USD" };
            format!("{},2025-03-13 10:00:{second:02},{currency},{:.2}\n", key(number), cents as f64 / 100.0)
        });
        let path = folder.path().join(format!("{side}.csv"));
        std::fs::write(&path, format!("Key,At,Currency,Amount\n{}", rows.collect::<String>())).unwrap();
        Input::from(path)
    });
    engine.datasets(inputs.each_ref(), &Settings::default()).unwrap()
}

fn condition(column: &str, test: Value) -> Value {
    json!({"left": {"columns": [column]}, "right": {"columns": [column]}, "test": test})
}

fn run(sides: [&[Line]; 2], conditions: &[Value]) -> (Baseline, Reconciliation) {
    let (engine, settings) = (Engine::new(&Resources::default()).unwrap(), Settings::default());
    let amount = json!({"column": "Amount", "currency": "Currency"});
    let rules = json!({"formatVersion": 1, "passes": [{"conditions": conditions}], "amounts": {"left": amount, "right": amount}});
    let rules: Rules = serde_json::from_value(rules).unwrap();
    let tables = read(&engine, sides);
    let key = BaselineKey::parse(&["Key".to_owned()]);
    let baseline = engine.estimate(tables.each_ref(), Some(key), &settings).unwrap();
    (baseline, engine.reconcile(tables, Some(&rules), None, &settings).unwrap())
}

#[test]
fn keys_that_only_collide_in_the_bitmap_are_not_counted() {
    let [left, right] = [0, 1].map(|odd| (0..4).map(|twin| (2 * twin + odd, 0, true, 150)).collect_vec());
    let (baseline, done) = run([&left, &right], &[condition("Key", json!({"kind": "equal"}))]);
    assert_eq!((baseline.bitmap_hits, baseline.rows, done.pairs.len()), (4, 0, 0));
}

proptest! {
    #![proptest_config(seeded(21, 80))]

    #[test]
    fn the_baseline_is_never_above_the_match_on_its_keys(left in lines(), right in lines()) {
        let (baseline, done) = run([&left, &right], &[condition("Key", json!({"kind": "equal"}))]);
        let [ours, theirs] = [&left, &right].map(|lines| lines.iter().map(|line| line.0).counts());
        let exact: usize = ours.iter().filter(|it| *it.0 != 8).map(|(key, rows)| *theirs.get(key).unwrap_or(&0).min(rows)).sum();
        prop_assert_eq!((baseline.rows as usize, done.pairs.len()), (exact, exact));
        for (floors, side) in baseline.amounts.iter().zip([&done.report.left, &done.report.right]) {
            for (floor, total) in floors.iter().cartesian_product(&side.totals).filter(|(a, b)| a.currency == b.currency) {
                prop_assert!(floor.share <= total.share + 1e-12, "{floor:?} is above {}", total.share);
            }
        }
    }

    #[test]
    fn pairs_keep_the_rules_and_none_is_left_to_make_and_the_totals_add_up(left in lines(), right in lines(), seconds in 0..12u32) {
        let conditions = [condition("Key", json!({"kind": "equal"})), condition("At", json!({"kind": "window", "seconds": seconds}))];
        let (_, done) = run([&left, &right], &conditions);
        let gap = |[a, b]: [usize; 2]| {
            Some(left[a].1.abs_diff(right[b].1)).filter(|&gap| gap <= seconds && left[a].0 == right[b].0 && left[a].0 != 8)
        };
        let pairs = done.pairs.iter().map(|pair| pair.rows.map(|row| row as usize)).collect_vec();
        prop_assert!(pairs.iter().all(|&pair| gap(pair).is_some()));
        prop_assert!((0..2).all(|side| pairs.iter().map(|pair| pair[side]).all_unique()));
        // No two rows are closer to each other than both are to their partners.
        let own = |side: usize, row: usize| pairs.iter().find(|pair| pair[side] == row).and_then(|&pair| gap(pair)).unwrap_or(u32::MAX);
        for (a, b) in (0..left.len()).cartesian_product(0..right.len()) {
            prop_assert!(gap([a, b]).is_none_or(|gap| gap >= own(0, a).min(own(1, b))), "rows {a} and {b}");
        }
        for (side, (lines, report)) in [(&left, &done.report.left), (&right, &done.report.right)].into_iter().enumerate() {
            let cents = |text: &str| (text.parse::<f64>().unwrap() * 100.0).round() as i64;
            for total in &report.totals {
                let sum = |is_matched: bool| {
                    let own = lines.iter().enumerate().filter(|(_, line)| line.2 == (total.currency == "EUR"));
                    own.filter(|(row, _)| pairs.iter().any(|pair| pair[side] == *row) == is_matched).map(|(_, line)| line.3).sum::<i64>()
                };
                prop_assert_eq!([&total.matched, &total.unmatched, &total.total].map(|text| cents(text)), [sum(true), sum(false), sum(true) + sum(false)]);
            }
            prop_assert_eq!(report.totals.len(), lines.iter().map(|line| line.2).unique().count());
        }
    }
}
