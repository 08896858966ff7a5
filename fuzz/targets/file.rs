//! Any bytes are refused, or are read, typed and profiled.
#![no_main]

use converge_engine::Settings;
use converge_engine::read::ReadOptions;
use converge_fuzz::{ENGINE, accepted, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (path, settings) = (write("feed.csv", bytes), Settings::default());
    if let Some(mut dataset) = accepted(ENGINE.dataset(&path, &ReadOptions::default(), &settings)) {
        ENGINE.profile(&mut dataset, &settings).expect("what was read has a profile");
    }
});
