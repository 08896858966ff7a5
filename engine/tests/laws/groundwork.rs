//! Law 1 again: a merge that goes on from an earlier one's groundwork equals a rebuild.

use std::fs;
use std::sync::Arc;

use converge_engine::export::Sheet;
use converge_engine::master::{Mapping, MappingKind, Recipe};
use converge_engine::merge::{Alternatives, Choices, Groundwork, JoinChoice, Merge, Plan};
use converge_engine::profile::Dataset;
use converge_engine::{Engine, Recall, Resources, Settings};
use itertools::Itertools;
use proptest::prelude::*;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::edited::seeded_rng;
use crate::recipe_decides::rules;
use crate::seeded;

/// Some of sixty things, with gaps and a few values of its own. Some feeds have a currency, or only months.
fn feed(rng: &mut impl Rng) -> String {
    let (share, symbol) =
        ([0.15, 0.4, 0.95][rng.random_range(0..3)], ["", "", "", "$", "€"][rng.random_range(0..5)]);
    let (is_monthly, scale) = (rng.random_bool(0.1), ["", ".0", ".00"][rng.random_range(0..3)]);
    let mut lines = (0..60)
        .filter_map(|thing| {
            let (name, amount) =
                (thing + 100 * u32::from(rng.random_bool(0.1)), thing * 7 + u32::from(rng.random_bool(0.1)));
            let due = format!("2025-{:02}{}", 1 + thing % 12, if is_monthly { "" } else { "-15" });
            let name = format!("{} {name}", if rng.random_bool(0.2) { "FIRM" } else { "Firm" });
            let cells = [name, format!("{symbol}{amount}{scale}"), due]
                .map(|cell| if rng.random_bool(0.15) { String::new() } else { cell });
            (thing == 0 || rng.random_bool(share))
                .then(|| format!("TRD{},{}\n", 4100 + thing, cells.join(",")))
        })
        .collect_vec();
    lines.shuffle(rng);
    format!("TradeId,Name,Amount,Due\n{}", lines.concat())
}

/// All that is stored of a merge.
fn everything(engine: &Engine, merge: &Merge) -> Vec<(String, Vec<Vec<String>>)> {
    let sheets = merge.sheets(engine, true).unwrap().into_iter().chain(merge.record_sheets(engine).unwrap());
    let described = |sheet: Sheet| {
        let fields =
            sheet.fields.iter().map(|field| (&field.name, field.base(), field.extent())).collect_vec();
        (format!("{} {fields:?}", sheet.name), sheet.head(engine.store(), usize::MAX).unwrap())
    };
    sheets.map(described).chain([(format!("{:?}", merge.report.attributes), Vec::new())]).collect()
}

proptest! {
    #![proptest_config(seeded(31, 16))]

    #[test]
    fn adding_datasets_one_by_one_equals_a_rebuild(seed: u64, rule in rules(), segment_rows in 7..70_usize) {
        let engine = Engine::new(&Resources { threads: Some(1), segment_rows, ..Resources::default() }).unwrap();
        let (mut rng, folder, settings) = (seeded_rng(seed), tempfile::tempdir().unwrap(), Settings::default());
        let (mut ground, mut recipe, mut datasets) = (Groundwork::default(), Recipe::default(), Vec::<Dataset>::new());
        for number in 0..7 {
            let path = folder.path().join(format!("{}.csv", ["alpha", "gamma", "delta", "beta", "eta", "iota", "mu"][number]));
            fs::write(&path, feed(&mut rng)).unwrap();
            datasets.push(engine.dataset(&path, &Default::default(), &settings).unwrap());
            match rng.random_range(0..6) {
                0 => recipe.priority.shuffle(&mut rng),
                1 if number > 3 => recipe.attributes.iter_mut().for_each(|attribute| attribute.survivorship = rule.clone()),
                _ => {}
            }
            let choices = Choices { join: JoinChoice::Named(vec!["TradeId".to_owned()]), ..Choices::default() };
            let (step, alternatives) = ((datasets[number].clone(), Plan::Choose(choices)), Alternatives { keys: 1, ..Alternatives::default() });
            let extended = engine.build(&ground, vec![step], recipe, alternatives).unwrap();
            (ground, recipe) = (extended.groundwork(), extended.recipe.clone());

            let plans = recipe.datasets.iter().map(|entry| Plan::Follow(Box::new(entry.clone())));
            let steps = datasets.iter().cloned().zip(plans).collect();
            let rebuilt = engine.build(&Groundwork::default(), steps, recipe.clone(), alternatives).unwrap();
            for (ours, theirs) in everything(&engine, &extended).iter().zip_eq(everything(&engine, &rebuilt)) {
                prop_assert_eq!(ours, &theirs, "after {} datasets", number + 1);
            }
        }
    }

    #[test]
    fn recalled_steps_give_what_fresh_ones_do(seed: u64, rule in rules(), segment_rows in 7..70_usize) {
        let resources = Resources { threads: Some(1), segment_rows, ..Resources::default() };
        let engines = [(); 2].map(|()| Engine::new(&resources).unwrap());
        let recall = Arc::new(Recall::new(1 << 30));
        engines[0].store().recall_in(&recall);
        let (mut rng, folder) = (seeded_rng(seed), tempfile::tempdir().unwrap());
        let paths = ["alpha.csv", "beta.csv", "gamma.csv"].map(|name| folder.path().join(name));
        paths.iter().for_each(|path| fs::write(path, feed(&mut rng)).unwrap());
        let datasets = engines.each_ref().map(|engine| {
            paths.each_ref().map(|path| engine.dataset(path, &Default::default(), &Settings::default()).unwrap())
        });
        let named = Choices { join: JoinChoice::Named(vec!["TradeId".to_owned()]), ..Choices::default() };
        let (mut choices, mut recipe) = (vec![named; 3], Recipe::default());
        for _ in 0..6 {
            let [recalled, fresh] = [0, 1].map(|side| {
                let steps = datasets[side].iter().cloned().zip(choices.iter().cloned().map(Plan::Choose)).collect();
                engines[side].build(&Groundwork::default(), steps, recipe.clone(), Alternatives::default()).unwrap()
            });
            prop_assert_eq!(everything(&engines[0], &recalled), everything(&engines[1], &fresh));
            prop_assert_eq!(&recalled.recipe, &fresh.recipe);

            recipe = fresh.recipe;
            recipe.priority.shuffle(&mut rng);
            recipe.attributes.iter_mut().filter(|_| rng.random_bool(0.3)).for_each(|it| it.survivorship = rule.clone());
            let dataset = rng.random_range(0..3);
            let column = recipe.datasets[dataset].columns[rng.random_range(1..4)].id.clone();
            let skipped = rng.random_bool(0.7).then(|| Mapping::to(MappingKind::Skip, []));
            choices[dataset].columns.entry(column).or_default().mapping = skipped;
        }
    }
}
