//! An error names its cause, and leaves the disk as it was.

use crate::sandbox::{Sandbox, feed, id, trades};

#[test]
fn an_unreadable_file_leaves_no_output_and_no_new_folder() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..30)), ("empty.csv", ""), ("folder.csv/inner", "")]);
    sandbox.write("image.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01");
    sandbox.write("open.csv", trades(0..30) + "TRD1,\"never closed,1.00\n");
    for file in ["missing.csv", "empty.csv", "folder.csv", "image.csv", "open.csv"] {
        sandbox.assert_refused(&format!("profile {file} --json"), &[file]);
        sandbox.assert_refused(&format!("merge a.csv {file} --out new/deep"), &[file]);
        sandbox.assert_refused(&format!("compare a.csv {file} --out new/deep"), &[file]);
    }
}

#[test]
fn a_failed_merge_leaves_the_earlier_result_untouched() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..30))]);
    sandbox.merge("a.csv");
    sandbox.write("a.csv", trades(0..40) + "TRD1,LDNRATES,pending\n");
    sandbox.assert_refused(
        "merge a.csv --recipe out/recipe.json --out out",
        &["a.csv", "line 42", "`pending`", "`Amount`"],
    );
}

#[test]
fn a_failure_while_writing_publishes_nothing() {
    let long = feed("TradeId,Note", 0..3, |row| format!("{},{}", id(row), "x".repeat(40_000)));
    let sandbox = Sandbox::pair(&trades(0..30), &long);
    sandbox.assert_refused(
        "merge b.csv --format xlsx --out out",
        &["does not fit a workbook", "CSV or Parquet"],
    );
    sandbox.write("out/report.html/inner", "");
    sandbox.assert_refused("merge a.csv --out out --rejects bad.csv", &["report.html"]);
    sandbox.assert_refused("merge a.csv --out b.csv", &["cannot write b.csv"]);
}

#[test]
fn a_full_disk_is_named_and_nothing_is_left_on_it() {
    let sandbox =
        Sandbox::with(&[("a.csv", &trades(0..9_000)), ("b.csv", &trades(5_000..200_000)), ("tmp/kept", "")]);
    sandbox.merge("a.csv --format parquet");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::copy(&mut std::fs::File::open(sandbox.path("out/master.parquet")).unwrap(), &mut packed)
        .unwrap();
    sandbox.write("packed.gz", packed.finish().unwrap());
    let sandbox = sandbox.with_room_for(40_000);
    for format in ["csv", "parquet"] {
        sandbox.assert_refused(
            &format!("merge a.csv --format {format} --out new"),
            &["cannot write new/", ": File too large"],
        );
    }
    for command in [
        "merge a.csv --format xlsx --out new",
        "merge a.csv b.csv --memory-limit 8MB --out new",
        "compare a.csv b.csv --memory-limit 8MB",
        "reconcile a.csv b.csv --memory-limit 8MB",
        "profile packed.gz",
    ] {
        sandbox
            .assert_refused(&format!("{command} --temp-dir tmp"), &["temporary file in tmp", "--temp-dir"]);
    }
}

#[test]
fn an_input_is_never_replaced() {
    let sandbox = Sandbox::with(&[("master.csv", &trades(0..30)), ("in/only-left.csv", &trades(0..20))]);
    for command in [
        "merge master.csv --out .",
        "merge master.csv --out in/..",
        "merge master.csv --out out --rejects master.csv",
        "profile master.csv --rejects ./master.csv",
        "compare master.csv in/only-left.csv --out in",
    ] {
        sandbox.assert_refused(command, &["would replace an input"]);
    }
}

#[test]
fn an_earlier_output_that_is_now_an_input_is_not_cleared_away() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..30))]);
    sandbox.merge("a.csv");
    sandbox.merge("out/master.csv --format parquet");
    assert_eq!(sandbox.read("out/master.csv"), trades(0..30));
}

#[test]
fn rejects_cannot_take_the_place_of_a_result() {
    let sandbox = Sandbox::with(&[("a.csv", &(trades(0..30) + "TRD1,LDNRATES,1.00,extra\n"))]);
    sandbox.assert_refused("merge a.csv --out out --rejects out/conflicts.csv", &["conflicts.csv"]);
}

#[test]
fn wrong_usage_is_an_error_too() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..3))]);
    sandbox.assert_refused("merge a.csv", &["--out"]);
    sandbox.assert_refused("merge a.csv --out out --format pdf", &["parquet"]);
}

#[test]
fn rejects_cannot_replace_the_recipe() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..30))]);
    sandbox.merge("a.csv");
    sandbox.edit_recipe(|_| {});
    sandbox
        .assert_refused("merge a.csv --recipe edited.json --rejects edited.json --out out", &["edited.json"]);
}
