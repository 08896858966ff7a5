//! Each folder of `samples/` gives what its README says.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions, join, mapping, project, texts};

/// The rows, the key, the join, and each mapping that is neither NEW nor SAME under its own name.
fn summary(dataset: &Value) -> String {
    let names = dataset["columns"].as_array().unwrap().iter().map(|column| column["name"].as_str().unwrap());
    let is_joined = |name: &str| {
        dataset["join"]["columns"].as_array().is_some_and(|columns| columns.contains(&name.into()))
    };
    let mappings = names.filter(|name| !is_joined(name)).filter_map(|name| {
        let mapping = mapping(dataset, name);
        (!mapping.starts_with("NEW") && mapping != format!("SAME {name}"))
            .then(|| format!("; {name} {mapping}"))
    });
    let key = texts(&dataset["primaryKey"]).into_iter().sorted().join("+");
    format!(
        "{} rows by {key}; {}; {} new{}",
        dataset["rows"],
        join(dataset),
        dataset["newRecords"],
        mappings.format("")
    )
}

#[track_caller]
fn assert_sample(folder: &str, records: usize, conflicts: &str, datasets: &[&str]) -> (Sandbox, Value) {
    let (sandbox, files) = Sandbox::sample(folder);
    let report = sandbox.merge(&files);
    assert_eq!(report["datasets"].as_array().unwrap().iter().map(summary).collect_vec(), datasets);
    assert_eq!(sandbox.master().rows.len(), records);
    let lost = sandbox.table("out/conflicts.csv");
    let counts = lost.column("attribute").into_iter().sorted().dedup_with_count();
    assert_eq!(counts.map(|(count, name)| format!("{count} in {name}")).join(", "), conflicts);
    let readme = fs::read_to_string(project().join("samples/README.md")).unwrap();
    for (file, dataset) in files.split(' ').zip(report["datasets"].as_array().unwrap()) {
        assert_mentions(
            &readme,
            &[&format!("| `{folder}/{file}` | {} |", dataset["rows"]), &format!("{records} (")],
        );
        assert_eq!(texts(&dataset["warnings"]), [""; 0], "{file}");
    }
    (sandbox, report)
}

#[test]
fn trades_merge_through_other_names_and_a_headerless_ledger() {
    let (sandbox, report) = assert_sample(
        "trades",
        208,
        "3 in GrossValue, 2 in Quantity",
        &[
            "200 rows by TradeId; none; 200 new",
            "194 rows by Ref; Ref to TradeId, ONE_TO_ONE, 188 rows; 6 new; Dealt SAME TradeDate; Desk DETERMINED Book; \
         Cpty SAME Counterparty; Qty SAME Quantity; Px SAME Price; Ccy SAME Currency; \
         RiskKey COMPOSITE Book+Currency+Side",
            "185 rows by TradeId; TradeId to TradeId, ONE_TO_ONE, 183 rows; 2 new; By Book DETERMINED Book",
        ],
    );
    let ledger = [0, 2, 5, 6].map(|column| &report["datasets"][2]["columns"][column]["name"]);
    assert_eq!(ledger, ["TradeDate", "GrossValue", "ISIN", "Currency"]);
    assert_eq!(sandbox.master().names.len(), 17);
}

#[test]
fn settlements_merge_through_lost_zeros_and_keep_their_legs_as_details() {
    let (sandbox, _) = assert_sample(
        "settlements",
        124,
        "2 in NetAmount",
        &[
            "120 rows by InstructionId; none; 120 new",
            "114 rows by Reference; Reference to InstructionId, ONE_TO_ONE, 110 rows; 4 new; \
         Value Date SAME SettlementDate; Security SAME ISIN; Cash Amount SAME NetAmount; Ccy SAME Currency",
            "280 rows by PaymentId; InstructionId to InstructionId, MANY_TO_ONE, 280 rows; 0 new",
        ],
    );
    assert_eq!(sandbox.table("out/details-3-payment-legs.csv").column("record").iter().unique().count(), 112);
    assert!(!sandbox.master().names.iter().any(|name| name.starts_with("Leg")));
}

#[test]
fn products_take_the_later_catalogues_ratings() {
    let (sandbox, _) = assert_sample(
        "products",
        85,
        "1 in Maturity, 2 in Rating",
        &[
            "80 rows by ISIN; none; 80 new",
            "76 rows by SECURITY_ID; SECURITY_ID to ISIN, ONE_TO_ONE, 74 rows; 2 new; DESCRIPTION SAME Name; \
         CCY SAME Currency; CPN SAME Coupon; REDEMPTION SAME Maturity; SECTOR DETERMINED Issuer",
            "82 rows by ISIN; ISIN to ISIN, ONE_TO_ONE, 79 rows; 3 new",
        ],
    );
    assert_eq!(sandbox.table("out/conflicts.csv").column("keptFrom"), ["3-catalogue-april"; 3]);
}

#[test]
fn profit_and_loss_merges_on_a_composite_key() {
    assert_sample(
        "pnl",
        176,
        "3 in TotalPnL",
        &[
            "168 rows by Book+BusinessDate; none; 168 new",
            "168 rows by Portfolio+Posting Date; Posting Date+Portfolio to BusinessDate+Book, ONE_TO_ONE, 160 rows; 8 new; \
         Legal Entity DETERMINED Book; Result SAME TotalPnL",
        ],
    );
}

#[test]
fn reference_data_enriches_every_counterparty_namibia_included() {
    let (sandbox, _) = assert_sample(
        "reference-data",
        120,
        "2 in Rating",
        &[
            "117 rows by CounterpartyId; none; 117 new",
            "40 rows by CountryCode; CountryCode to CountryCode, ONE_TO_MANY, 16 rows; 0 new",
            "103 rows by obligor_id; obligor_id to CounterpartyId, ONE_TO_ONE, 100 rows; 3 new; \
         obligor_name SAME LegalName; grade SAME Rating",
        ],
    );
    assert!(sandbox.master().column("CountryName").contains(&"Namibia"));
    assert_eq!(sandbox.table("out/details-2-countries.csv").rows.len(), 24);
}

#[test]
fn next_months_trades_compare_with_this_months_and_follow_their_recipe() {
    let (sandbox, files) = Sandbox::sample("trades");
    sandbox.write(
        "april.csv",
        fs::read(project().join("samples/trades-next-month/1-front-office.csv")).unwrap(),
    );
    let report = sandbox.run("compare 1-front-office.csv april.csv").stdout;
    assert_mentions(&report, &["190 in common, of which 12 differ. 10 only left, 30 only right."]);
    insta::assert_snapshot!("compare_report", report);
    let attributes = sandbox.merge(&files)["attributes"].as_array().unwrap().len();
    let report = sandbox.merge("april.csv 2-risk.csv 3-ledger.csv --recipe out/recipe.json");
    assert_eq!([&report["datasets"][0]["rows"], &sandbox.master().names.len().into()], [220, attributes]);
}

#[test]
fn the_text_report_explains_each_decision() {
    let (sandbox, files) = Sandbox::sample("settlements");
    insta::assert_snapshot!("merge_report", sandbox.run(&format!("merge {files} --out out")).stdout);
}
