//! `converge survey`

use std::io::Write;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions, feed, project, texts};

/// Some of the columns of a table of trades, for some of its rows.
fn trades(header: &str, rows: impl Iterator<Item = usize>) -> String {
    let cell = |name: &str, row: usize| match name {
        "TradeId" | "Ref" => format!("TRD{}", 410_000 + row * 7),
        "Amount" | "Value" => format!("{}.{:02}", row * 7919 % 10_007, row % 100),
        "Dealt" => format!("2025-03-{}", 13 + row % 15),
        "Book" => format!("Book {}", row * 31 % 9),
        "Currency" => ["EUR", "USD", "GBP"][row % 3].to_owned(),
        "SettlementId" => format!("STL{}", 900_000 + row),
        other => format!("{other} {}", row * 13 % 17),
    };
    let lines = rows.map(|row| header.split(',').map(|name| cell(name, row)).join(",") + "\n");
    format!("{header}\n{}", lines.collect::<String>())
}

fn estate(files: &[(&str, String)]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    files.iter().for_each(|(name, text)| sandbox.write(&format!("feeds/{name}"), text));
    sandbox
}

/// Each entity's files.
fn groups(survey: &Value) -> Vec<String> {
    let entities = survey["entities"].as_array().unwrap().iter();
    entities.map(|entity| texts(&entity["datasets"]).iter().sorted().join(" ")).sorted().collect()
}

#[test]
fn renamed_and_headerless_feeds_are_placed_by_their_values_and_can_go() {
    let bare = trades("Dealt,TradeId,Amount", (10..40).rev()).split_once('\n').unwrap().1.replace(',', "|");
    let bare =
        (13..28).fold(bare, |text, day| text.replace(&format!("2025-03-{day}"), &format!("{day}/03/2025")));
    let sandbox = estate(&[
        ("front.csv", trades("TradeId,Dealt,Book,Amount", 0..60)),
        ("risk.csv", trades("Value,Ref", 0..50)),
        ("ledger.txt", bare),
    ]);
    let survey = sandbox.json("survey feeds");
    assert_eq!(groups(&survey), ["front.csv ledger.txt risk.csv"]);
    assert_eq!(
        (&survey["retire"], &survey["entities"][0]["name"]),
        (&json!(["ledger.txt", "risk.csv"]), &json!("Trade"))
    );
    let front = &survey["entities"][0]["feeds"][0];
    assert_eq!(
        (&front["cells"], &front["sharedCells"], &front["ownRecords"]),
        (&json!(240), &json!(130), &json!(10))
    );
    assert_eq!(
        front["holders"],
        json!([{"name": "risk.csv", "cells": 100}, {"name": "ledger.txt", "cells": 90}])
    );
}

#[test]
fn one_cell_of_its_own_keeps_a_feed_and_shows_as_a_disagreement() {
    let whole = trades("TradeId,Book,Amount", 0..60);
    let slice = trades("TradeId,Book,Amount", 0..30).replace("7919.01", "7919.02");
    let survey = estate(&[("front.csv", whole), ("slice.csv", slice)]).json("survey feeds");
    let entity = &survey["entities"][0];
    assert_eq!((&survey["retire"], &entity["nearMisses"]), (&json!([]), &json!([])));
    let columns = json!([{"name": "Amount", "cells": 1}]);
    let expected =
        json!([{"feeds": ["front.csv", "slice.csv"], "compared": 90, "differing": 1, "columns": columns}]);
    assert_eq!(entity["disagreements"], expected);
}

#[test]
fn of_equal_feeds_one_stays_and_two_feeds_can_cover_a_third() {
    let all = trades("TradeId,Book,Amount", 0..60);
    let copies = estate(&[("a.csv", all.clone()), ("b.csv", all.clone()), ("c.csv", all.clone())]);
    assert_eq!(copies.json("survey feeds")["retire"], json!(["b.csv", "c.csv"]));
    let halves = estate(&[
        ("all.csv", all),
        ("books.csv", trades("TradeId,Book,Trader", 0..60)),
        ("values.csv", trades("TradeId,Amount,Dealt", 0..60)),
    ]);
    assert_eq!(halves.json("survey feeds")["retire"], json!(["all.csv"]));
}

#[test]
fn a_feed_with_two_columns_of_its_own_is_a_near_miss() {
    let sandbox = estate(&[
        ("front.csv", trades("TradeId,Dealt,Book,Amount", 0..60)),
        ("desk.csv", trades("TradeId,Book,Trader,Venue", 0..40)),
    ]);
    let miss = json!([{"feed": "desk.csv", "columns": ["Trader", "Venue"], "cells": 80, "to": "front.csv"}]);
    assert_eq!(sandbox.json("survey feeds")["entities"][0]["nearMisses"], miss);
}

#[test]
fn a_feed_that_names_a_trade_is_its_own_entity_and_shared_currencies_and_dates_join_nothing() {
    let rates = feed("Day,Rate", 0..15, |row| format!("2025-03-{},1.{row}7", 13 + row));
    let weather = feed("Day,Rain", 0..15, |row| format!("2025-03-{},{row}.5", 13 + row));
    let sandbox = estate(&[
        ("trades.csv", trades("TradeId,Dealt,Book,Amount,Currency", 0..60)),
        ("settlements.csv", trades("SettlementId,TradeId,Amount,Currency", 0..50)),
        ("rates.csv", rates),
        ("weather.csv", weather),
    ]);
    let survey = sandbox.json("survey feeds");
    assert_eq!(groups(&survey), ["rates.csv", "settlements.csv", "trades.csv", "weather.csv"]);
    let link = json!([{
        "from": "Settlements", "attribute": "TradeId", "to": "Trades", "toAttribute": "TradeId", "values": 50, "found": 50,
        "columns": [{"file": "settlements.csv", "position": 1}, {"file": "trades.csv", "position": 0}],
    }]);
    assert_eq!((&survey["relationships"], &survey["retire"]), (&link, &json!([])));
}

#[test]
fn tables_that_only_number_their_rows_alike_stay_apart() {
    let table = |word: &str| feed("id,name", 0..40, |row| format!("{},{word} {row}", row + 1));
    let survey = estate(&[("firms.csv", table("Firm")), ("towns.csv", table("Town"))]).json("survey feeds");
    assert_eq!(groups(&survey), ["firms.csv", "towns.csv"]);
}

#[test]
fn a_small_feed_can_show_that_two_others_are_one_entity() {
    let sandbox = estate(&[
        ("early.csv", trades("TradeId,Book,Amount", 0..60)),
        ("late.csv", trades("Ref,Dealt,Value", 60..120)),
        ("middle.csv", trades("TradeId,Amount", 50..70)),
    ]);
    let survey = sandbox.json("survey feeds");
    assert_eq!(
        (groups(&survey), &survey["retire"]),
        (vec!["early.csv late.csv middle.csv".to_owned()], &json!(["middle.csv"]))
    );
}

#[test]
fn the_parts_of_a_key_keep_their_places_in_any_order_of_columns() {
    let pairs = ["EUR", "USD", "GBP", "JPY", "CHF"].into_iter().permutations(2).collect_vec();
    let rates =
        feed("Base,Quote,Rate", 0..20, |row: usize| format!("{},{},1.{row}3", pairs[row][0], pairs[row][1]));
    let turned =
        feed("To,Price,From", 0..20, |row: usize| format!("{},1.{row}3,{}", pairs[row][1], pairs[row][0]));
    let survey = estate(&[("fx.csv", rates), ("turned.csv", turned)]).json("survey feeds");
    assert_eq!((&survey["retire"], &survey["entities"][0]["records"]), (&json!(["turned.csv"]), &json!(20)));
}

#[test]
fn rows_with_no_key_count_as_often_as_they_occur() {
    let flows =
        |rows: usize| feed("Side,Fee", 0..rows, |row| format!("{},{}.50", ["Buy", "Sell"][row % 2], row % 6));
    let survey = estate(&[("a.csv", flows(24)), ("b.csv", flows(30))]).json("survey feeds");
    assert_eq!(survey["retire"], json!(["a.csv"]));
}

#[test]
fn dated_exports_are_versions_that_stay_or_go_together() {
    let batch = |rows| trades("TradeId,Book,Amount", rows);
    let sandbox = estate(&[
        ("trades_2025-01-31.csv", batch(0..30)),
        ("trades_2025-02-28.csv", batch(0..40)),
        ("2025-01/risk.csv", trades("Ref,Value", 0..20)),
        ("2025-02/risk.csv", trades("Ref,Value", 20..40)),
        ("feed_1.csv", batch(0..10)),
        ("feed_2.csv", batch(40..50)),
    ]);
    let survey = sandbox.json("survey feeds");
    let feeds =
        survey["entities"][0]["feeds"].as_array().unwrap().iter().map(|feed| texts(&feed["files"]).len());
    assert_eq!(feeds.collect_vec(), [2, 1, 1, 2]);
    assert_eq!(survey["retire"], json!(["2025-01/risk.csv", "2025-02/risk.csv", "feed_1.csv"]));
}

#[test]
fn an_unreadable_file_is_listed_with_its_cause_and_a_link_is_no_copy() {
    let sandbox = estate(&[
        ("front.csv", trades("TradeId,Amount", 0..9)),
        ("broken.csv", "a,b\n1,2\n3,\"4\n".into()),
        ("empty.csv", String::new()),
        ("README.md", "Notes".into()),
    ]);
    std::os::unix::fs::symlink("front.csv", sandbox.path("feeds/a.csv")).unwrap();
    let survey = sandbox.json("survey feeds");
    assert_eq!((groups(&survey), &survey["retire"]), (vec!["front.csv".to_owned()], &json!([])));
    assert_mentions(
        survey["unreadable"].to_string(),
        &["broken.csv", "line 3: a quote never closes", "the file is empty"],
    );
    assert_eq!(survey["passedOver"], json!(["README.md", "a.csv"]));
    sandbox.assert_refused("survey feeds/front.csv", &["is no folder or zip with feeds"]);
    sandbox.assert_refused("survey nowhere", &["no such file"]);
}

#[test]
fn a_second_survey_reads_only_what_changed_and_never_its_own_results() {
    let sandbox =
        estate(&[("a.csv", trades("TradeId,Amount", 0..30)), ("b.csv", trades("TradeId,Amount", 0..20))]);
    let again = || {
        let survey = sandbox.json("survey feeds --out feeds/results");
        (survey["files"].clone(), survey["unchanged"].clone(), survey["retire"].clone())
    };
    assert_eq!([again(), again()], [0, 2].map(|unchanged| (json!(2), json!(unchanged), json!(["b.csv"]))));
    sandbox.write("feeds/b.csv", trades("TradeId,Amount", 0..40));
    assert_eq!(again(), (json!(2), json!(1), json!(["a.csv"])));
    assert_eq!(sandbox.path("feeds/results/.converge-digests").read_dir().unwrap().count(), 2);
}

#[test]
fn a_zip_gives_what_its_folder_does() {
    let files = [("in/a.csv", trades("TradeId,Amount", 0..30)), ("in/b.csv", trades("Ref,Value", 0..20))];
    let sandbox = estate(&files);
    let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path("feeds.zip")).unwrap());
    for (name, text) in &files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    assert_eq!(sandbox.json("survey feeds.zip"), sandbox.json("survey feeds"));
}

#[test]
fn the_page_and_the_workbook_keep_names_as_text() {
    let sandbox =
        estate(&[("a.csv", trades("TradeId,Amount", 0..30)), ("=<b>.csv", trades("TradeId,Amount", 0..20))]);
    sandbox.json("survey feeds --out out");
    assert_mentions(sandbox.read("out/survey.html"), &["=&#60;b&#62;.csv", "1 of them can be switched off"]);
    sandbox.json("merge out/survey.xlsx --sheet Retire --out back");
    assert_mentions(sandbox.read("back/master.csv"), &["=<b>.csv,Trade"]);
}

#[test]
fn the_samples_give_their_five_entities_and_their_relationships() {
    let sandbox = Sandbox::with(&[]);
    for folder in ["pnl", "products", "reference-data", "settlements", "trades", "trades-next-month"] {
        for file in std::fs::read_dir(project().join("samples").join(folder)).unwrap().map(Result::unwrap) {
            let name = format!("samples/{folder}/{}", file.file_name().display());
            sandbox.write(&name, std::fs::read(file.path()).unwrap());
        }
    }
    let survey = sandbox.json("survey samples");
    let names = survey["entities"].as_array().unwrap().iter().map(|entity| entity["name"].as_str().unwrap());
    assert_eq!(names.sorted().collect_vec(), ["Pnl", "Products", "Reference Data", "Settlements", "Trades"]);
    let ends = |found: &Value| ["from", "to"].map(|end| found[end].as_str().unwrap()).join(" to ");
    assert_eq!(
        survey["relationships"].as_array().unwrap().iter().map(ends).sorted().collect_vec(),
        [
            "Settlements to Products",
            "Settlements to Reference Data",
            "Trades to Products",
            "Trades to Reference Data"
        ]
    );
}

#[test]
fn a_feed_that_says_more_than_its_cells_stays() {
    let all = trades("TradeId,Book,Trader,Amount", 0..40);
    let moved = all.replace("7919.01", "7919.02");
    let in_euros = all.lines().map(|line| line.rsplit_once(',').unwrap()).skip(1);
    let in_euros = feed("TradeId,Book,Trader,Amount", in_euros, |(rest, amount)| format!("{rest},€{amount}"));
    let cases = [
        (vec![("b.csv", format!("Id,Limit\nX1,5\nX2,6\n\n{all}"))], json!(["a.csv"])),
        (vec![("b.csv", all.replace("Book,Trader", "Trader,Book"))], json!([])),
        (vec![("blocked.csv", trades("TradeId", 0..9))], json!([])),
        (vec![("b.csv", in_euros)], json!(["a.csv"])),
        (vec![("old_2019-01.csv", all.clone()), ("old_2019-02.csv", moved.clone())], json!([])),
        (
            [
                ("x_jan.csv", &all),
                ("x_feb.csv", &moved),
                ("y_jan.csv", &all),
                ("y_feb.csv", &moved),
                ("z_jan.csv", &moved),
                ("z_feb.csv", &all),
            ]
            .map(|(name, text)| (name, text.clone()))
            .to_vec(),
            json!(["y_feb.csv", "y_jan.csv"]),
        ),
    ];
    for (mut files, retired) in cases {
        files.push(("a.csv", all.clone()));
        assert_eq!(estate(&files).json("survey feeds")["retire"], retired, "{}", files[0].1);
    }
}

#[test]
fn settlements_stay_apart_wherever_their_id_stands_and_whatever_it_is_called() {
    for id in ["SettlementId", "SettlementRef", "Id"] {
        let settlements = trades("TradeId,SettlementId,Amount,Currency", 0..50).replace("SettlementId", id);
        let sandbox = estate(&[
            ("trades.csv", trades("TradeId,Book,Amount,Currency", 0..60)),
            ("settlements.csv", settlements),
        ]);
        assert_eq!(groups(&sandbox.json("survey feeds")), ["settlements.csv", "trades.csv"], "{id}");
    }
}

#[test]
fn dated_batches_with_no_header_and_no_row_in_common_are_one_feed() {
    let batch = |rows| trades("TradeId,Book,Amount", rows).split_once('\n').unwrap().1.to_owned();
    let survey = estate(&[("day_20250102.csv", batch(0..30)), ("day_20250103.csv", batch(30..60))])
        .json("survey feeds");
    assert_eq!(survey["entities"][0]["feeds"][0]["files"], json!(["day_20250102.csv", "day_20250103.csv"]));
}

#[test]
fn a_feed_that_disagrees_hides_no_renamed_copy() {
    let stale = trades("TradeId,Amount,Book", 0..60).replace("0,Book", "9,Book");
    let files = [
        ("a.csv", trades("TradeId,Amount", 0..60)),
        ("b.csv", trades("Ref,Value", 0..60)),
        ("stale.csv", stale),
    ];
    assert_eq!(estate(&files).json("survey feeds")["retire"], json!(["b.csv"]));
}

#[test]
fn one_days_extract_of_a_history_belongs_with_it_and_not_with_the_accounts() {
    let balance =
        |row: usize| format!("ACC{},2025-03-{},{}.25", 7000 + row % 30, 13 + row / 30, row * 7919 % 10_007);
    let survey = estate(&[
        ("history.csv", feed("AccountId,Day,Balance", 0..150, balance)),
        ("extract.csv", feed("AccountId,Day,Balance", 30..60, balance)),
        ("accounts.csv", feed("AccountId,Name", 0..30, |row| format!("ACC{},Firm {row}", 7000 + row))),
    ])
    .json("survey feeds");
    assert_eq!(groups(&survey), ["accounts.csv", "extract.csv history.csv"]);
    assert_eq!(survey["retire"], json!(["extract.csv"]));
}

#[test]
fn find_lists_the_columns_that_have_a_header_or_a_value() {
    let sandbox =
        estate(&[("front.csv", trades("TradeId,Amount", 0..60)), ("risk.csv", trades("Value,Ref", 0..2))]);
    let hit = json!({"kind": "VALUE", "file": "front.csv", "column": "TradeId", "rows": 1, "firstRow": 3});
    assert_eq!(sandbox.json("survey feeds --find trd410014")["hits"], json!([hit]));
    assert_eq!(sandbox.json("survey feeds --find val")["hits"][0]["column"], "Value");
}

#[test]
fn a_feed_is_not_joined_on_a_reference_that_only_happens_to_be_unique_in_it() {
    let settlements = |rows: Vec<usize>| {
        feed("SettlementId,TradeId,Amount", rows, |row| {
            format!("STL{},TRD{},{}.50", 900_000 + row, 410_000 + row % 100 * 7, row * 7919 % 10_007)
        })
    };
    let sandbox = estate(&[
        ("a.csv", settlements((0..90).collect())),
        ("b.csv", settlements((0..60).chain(160..170).collect())),
    ]);
    assert_eq!(sandbox.json("survey feeds")["entities"][0]["records"], 100);
}
