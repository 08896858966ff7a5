//! Reconciliations on the server.

use serde_json::{Value, json};

use crate::estate::trades;
use crate::fixture::{Entity, assert_mentions, brief, fresh_name, sample_files};
use crate::harness::{Client, FINISHED, Server, send, shared, text};

const COUNTS: &str = "result { pairCount breakCount left { unmatchedCount } right { unmatchedCount } }";

/// In the GraphQL given to its methods, `$own` stands for its id.
struct Reconciliation {
    server: Client,
    id: Value,
}

impl Reconciliation {
    fn empty(server: &Client) -> Self {
        let query = format!(r#"mutation {{ it: createReconciliation(name: "{}") {{ id }} }}"#, fresh_name());
        Self { server: server.clone(), id: server.query(&query)["it"]["id"].take() }
    }

    fn of(server: &Client, left: &str, right: &str) -> Self {
        let own = Self::empty(server);
        assert_eq!([own.upload("LEFT", left), own.upload("RIGHT", right)], ["SUCCEEDED"; 2]);
        own
    }

    fn fill(&self, graphql: &str) -> String {
        graphql.replace("$own", &self.id.to_string())
    }

    /// Gives the job's state.
    fn upload(&self, side: &str, file: &str) -> String {
        let query = format!(
            "mutation($file: Upload!) {{ job: uploadSide(reconciliation: $own, side: {side}, file: $file) {{ {FINISHED} }} }}"
        );
        let files = [("variables.file", "side.csv", file.as_bytes())];
        text(
            &send(self.server.multipart(&self.fill(&query), json!({ "file": null }), &files)).data()["job"]["finished"]
                ["state"],
        )
    }

    #[track_caller]
    fn succeed(&self, mutation: &str) {
        let job = self.server.job(&self.fill(mutation));
        assert_eq!(job["state"], "SUCCEEDED", "{job}");
    }

    #[track_caller]
    fn decide(&self, decision: &str) {
        self.succeed(&format!(
            r#"decidePairs(reconciliation: $own, by: "Ops", decisions: [{{ {decision} }}])"#
        ));
    }

    #[track_caller]
    fn show(&self, fields: &str) -> String {
        brief(&self.server.query(&self.fill(&format!("{{ reconciliation(id: $own) {{ {fields} }} }}"))))
    }

    #[track_caller]
    fn items(&self, list: &str, fields: &str) -> String {
        self.show(&format!("result {{ items(list: {list}) {{ nodes {{ {fields} }} }} }}"))
    }

    /// The id of a side's row in the first item of a list, quoted.
    fn row(&self, list: &str, side: &str) -> Value {
        json!(self.items(&format!("{list}, first: 1"), &format!("{side} {{ id }}")))
    }
}

fn ours() -> String {
    trades("TradeId,Book,Amount", 0..40)
}

/// The second trade has another amount.
fn theirs(rows: impl Iterator<Item = usize>) -> String {
    trades("Value,Ref", rows).replace("7919.01", "7919.51")
}

#[test]
fn two_uploads_give_a_baseline_rules_scores_and_lists() {
    let own = Reconciliation::empty(shared());
    own.upload("LEFT", &ours());
    assert_eq!(own.show("left { rowCount } baseline { pairCount } result { pairCount }"), "40 - -");
    own.upload("RIGHT", &theirs(1..42));
    assert_eq!(own.show("baseline { pairCount leftKey rightKey isChosen }"), "39 TradeId Ref false");
    assert_eq!(own.show(COUNTS), "39 1 1 2");
    assert_eq!(
        own.items("BREAKS", "left { number } differences { left right } status age"),
        "2 7919.01 7919.51 OPEN 0"
    );
    let largest = r#"MATCHED, filter: [{ attribute: "left.Amount", operator: GREATER, value: "9400" }],
        sort: [{ attribute: "left.Amount", descending: true }]"#;
    assert_eq!(own.items(largest, "left { number }"), "25; 6; 30");
    assert_eq!(own.items(r#"MATCHED, search: "TRD410021""#, "left { number } right { number }"), "4 3");
    let export = own.server.download(&own.show("result { items(list: ONLY_RIGHT) { exportUrl } }"));
    assert_mentions(&String::from_utf8(export).unwrap(), &["right.Ref", "TRD410280", "TRD410287"]);
    assert_eq!(own.server.download(&own.show("left { downloadUrl }")), ours().as_bytes());

    own.succeed(
        r#"setBaselineKey(reconciliation: $own, left: ["TradeId", "Book"], right: ["Ref", "Value"])"#,
    );
    assert_eq!(own.show("baseline { pairCount isChosen }"), "0 true");
    assert_mentions(&own.show("baseline { spoiler }"), &["`Book` spoils it"]);
}

#[test]
fn rules_are_previewed_and_then_kept_unless_they_fail() {
    let own = Reconciliation::of(shared(), &ours(), &theirs(1..42));
    let rules = |column: &str| {
        format!(
            r#"rules: {{ formatVersion: 1, passes: [{{ conditions: [{{ left: {{ columns: ["{column}"] }}, right: {{ columns: ["Value"] }} }}] }}] }}"#
        )
    };
    assert_eq!(
        own.show(&format!("preview({}) {{ pairCount }} hasOwnRules result {{ pairCount }}", rules("Amount"))),
        "38 false 39"
    );
    let preview =
        own.fill(&format!("{{ reconciliation(id: $own) {{ preview({}) {{ pairCount }} }} }}", rules("None")));
    assert_eq!(own.server.error_code(&preview), "NOT_FOUND");
    assert_eq!(
        own.server.job(&own.fill(&format!("setRules(reconciliation: $own, {})", rules("None"))))["state"],
        "FAILED"
    );
    assert_eq!(own.show("hasOwnRules isStale result { pairCount }"), "false false 39");
    own.succeed(&format!("setRules(reconciliation: $own, {})", rules("Amount")));
    assert_eq!(own.show("hasOwnRules result { pairCount }"), "true 38");

    own.upload("LEFT", &trades("TradeId,Book", 0..40));
    assert_eq!(own.show("isStale job { state } left { version } result { pairCount }"), "true FAILED 2 38");
    own.succeed("setRules(reconciliation: $own)");
    assert_eq!(own.show("hasOwnRules isStale result { pairCount }"), "false false 39");
}

#[test]
fn decisions_and_notes_carry_on_to_the_next_version_and_over_a_restart_with_no_cache() {
    let mut server = Server::start(&[]);
    let mut own = Reconciliation::of(&server, &ours(), &theirs(1..42));
    let (left, right) = (own.row("BREAKS", "left"), own.row("BREAKS", "right"));
    own.decide(&format!(r#"remark: {{ left: {left}, right: {right}, status: EXPLAINED, note: "A fee" }}"#));
    let (left, right) = (own.row("MATCHED, offset: 5", "left"), own.row("MATCHED, offset: 5", "right"));
    own.decide(&format!(
        "pair: {{ left: [{}], right: [{}] }}",
        own.row("ONLY_LEFT", "left"),
        own.row("ONLY_RIGHT", "right")
    ));
    own.decide(&format!("unpair: {{ left: {left}, right: {right} }}"));

    own.upload("RIGHT", &theirs((1..45).rev()));
    server.stop();
    std::fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    server.restart();
    own.server = server.clone();
    assert_eq!(
        own.show("result { pairCount byHandCount undone { totalCount } } runs { totalCount }"),
        "39 1 1 2"
    );
    assert_eq!(
        own.items("BREAKS", "isByHand status note notedBy"),
        "true OPEN - -; false EXPLAINED A fee Ops"
    );
    assert_eq!(own.items("ONLY_LEFT", "left { number }"), "7");
    own.decide(&format!("forget: {{ left: {left}, right: {right} }}"));
    assert_eq!(own.show("result { pairCount }"), "40");

    let unknown =
        r#"decidePairs(reconciliation: $own, decisions: [{ unpair: { left: "00", right: "00" } }])"#;
    assert_eq!(server.error_code(&own.fill(&format!("mutation {{ {unknown} {{ id }} }}"))), "NOT_FOUND");
    server.query(&own.fill("mutation { deleteReconciliation(id: $own) }"));
    assert_eq!(own.show("name"), "-");
}

#[test]
fn a_side_and_a_lookup_table_can_be_an_entitys_dataset() {
    let entity = Entity::with(&[("front.csv", ours())]);
    let own = Reconciliation::empty(shared());
    own.succeed(&entity.fill("chooseSide(reconciliation: $own, side: LEFT, dataset: $front)"));
    own.upload("RIGHT", &theirs(1..42));
    assert_eq!(own.show(COUNTS), "39 1 1 2");
    entity.next_version("$front", &trades("TradeId,Book,Amount", 0..42));
    assert_eq!(own.show("isStale"), "true");
    own.succeed("runReconciliation(id: $own)");
    assert_eq!(own.show(&format!("isStale {COUNTS}")), "false 41 1 1 0");
    let table = entity.query(r#"{ lookupTable(dataset: $front, from: "TradeId", to: "Book") }"#);
    assert_eq!(table["lookupTable"]["values"]["TRD410007"], "Book 13");
}

#[test]
fn a_broken_file_leaves_the_side_as_it_was() {
    let own = Reconciliation::of(shared(), &ours(), &theirs(1..42));
    assert_eq!(own.upload("RIGHT", "a,b\n1,\"never closed\n"), "FAILED");
    assert_eq!(own.show("isStale right { version } result { pairCount }"), "false 1 39");
}

#[test]
fn a_draft_joins_by_rules_and_takes_a_persons_conversions() {
    let files = sample_files("terminals");
    let entity = Entity::with(&files[..1]);
    let draft = entity.upload((&files[1].0, &files[1].1));
    let rules = draft.read("proposal { join { rules } }")["proposal"]["join"]["rules"].take();
    assert_mentions(&rules.to_string(), &["Europe/London", "fromBase"]);
    let choose = format!(
        "mutation($rules: JSON) {{ changeDraft(id: {}, changes: {{ join: {{ rules: $rules }} }}) {{ id }} }}",
        draft.id
    );
    entity.server.query_with(&choose, json!({ "rules": rules }));
    draft.change(r#"columns: [{ id: "Ccy", mapping: { kind: NEW, conversions: [{ kind: "lookup", values: { GBP: "Pound" } }] } }]"#);
    draft.accept();
    assert_eq!(entity.show("recordCount"), "600");
    assert_mentions(&entity.values("Ccy", ""), &["Pound", "EUR"]);
}

#[test]
fn the_samples_load_once() {
    let server = Server::start(&[]);
    let load = format!("mutation {{ loadSampleReconciliations {{ {FINISHED} }} }}");
    server.query(&load);
    assert_eq!(brief(&server.query(&load)), "[]");
    assert_eq!(
        brief(&server.query("{ reconciliations { nodes { name result { pairCount } } } }")),
        "Invoices and tax register 220; Card terminals 580"
    );
    let converted = r#"{ reconciliation(name: "Card terminals") { result { items(list: MATCHED, first: 1) {
        nodes { conversions { left right } } } } } }"#;
    assert_mentions(&brief(&server.query(converted)), &["1821364568 1821364568", "2025-10-25T18:05:55Z"]);
}
