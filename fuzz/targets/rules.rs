//! Altered rules of a reconciliation, with their conversions, are refused or give its lists.
#![no_main]

use std::sync::LazyLock;

use converge_engine::Settings;
use converge_engine::profile::Dataset;
use converge_engine::reconcile::{List, Rules};
use converge_fuzz::{ENGINE, accepted, altered, sample};

static SIDES: LazyLock<[Dataset; 2]> = LazyLock::new(|| {
    let files = ["1-gateway.csv", "2-acquirer.csv"].map(|name| sample("terminals", name));
    ENGINE.datasets(files.each_ref(), &Settings::default()).expect("the samples are read")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rules = serde_json::from_value::<Rules>(altered(include_str!("../seeds/rules.json"), bytes)).ok();
    let done = rules.and_then(|rules| {
        accepted(ENGINE.reconcile(SIDES.clone(), Some(&rules), None, &Settings::default()))
    });
    assert!(done.is_some() || !bytes.is_empty(), "the seed is refused");
    let Some(done) = done else { return };
    for list in List::ALL {
        let sheet = ENGINE.run(|| done.sheet(ENGINE.store(), list, None)).expect("it has its lists");
        sheet.head(ENGINE.store(), usize::MAX).expect("they can be read");
    }
});
