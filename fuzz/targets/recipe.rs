//! An altered recipe, with its edits, is refused or gives a master.
#![no_main]

use std::sync::LazyLock;

use converge_engine::master::Recipe;
use converge_engine::merge::Input;
use converge_fuzz::{ENGINE, accepted, altered, sample, write};

static FILES: LazyLock<[Input; 3]> =
    LazyLock::new(|| ["1-front-office.csv", "2-risk.csv", "3-ledger.csv"].map(|name| sample("trades", name)));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let recipe = altered(include_str!("../seeds/recipe.json"), bytes);
    // That would be a path, and could be any.
    if recipe["datasets"].as_array().into_iter().flatten().any(|dataset| dataset["edits"].is_string()) {
        return;
    }
    let merged = Recipe::load(&write("recipe.json", recipe.to_string()))
        .and_then(|recipe| ENGINE.merge(&*FILES, Some(&recipe), &recipe.settings));
    assert!(merged.is_ok() || !bytes.is_empty(), "the seed is refused: {:?}", merged.err());
    for sheet in accepted(merged).iter().flat_map(|it| it.sheets(&ENGINE, true).expect("it has its tables")) {
        sheet.head(ENGINE.store(), usize::MAX).expect("they can be read");
    }
});
