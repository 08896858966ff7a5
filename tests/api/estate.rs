//! A survey of one test's own, and feeds for it.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::fixture::{brief, fresh_name};
use crate::harness::{Client, Reply, send, text};

/// Some of the columns of a table of trades, for some of its rows.
pub fn trades(header: &str, rows: impl Iterator<Item = usize>) -> String {
    let cell = |name: &str, row: usize| match name {
        "TradeId" | "Ref" => format!("TRD{}", 410_000 + row * 7),
        "Amount" | "Value" => format!("{}.{:02}", row * 7919 % 10_007, row % 100),
        "Dealt" => format!("2025-03-{}", 13 + row % 15),
        "SettlementId" => format!("STL{}", 900_000 + row),
        "Settles" => format!("TRD{}", 410_000 + row / 2 * 7),
        other => format!("{other} {}", row * 13 % 17),
    };
    let lines = rows.map(|row| header.split(',').map(|name| cell(name, row)).join(",") + "\n");
    format!("{header}\n{}", lines.collect::<String>())
}

/// In the GraphQL given to its methods, `$survey` stands for its id.
pub struct Survey {
    pub server: Client,
    pub id: String,
}

impl Survey {
    pub fn empty(server: &Client) -> Self {
        let created =
            server.query(&format!(r#"mutation {{ createSurvey(name: "{}") {{ id }} }}"#, fresh_name()));
        Self { server: server.clone(), id: text(&created["createSurvey"]["id"]) }
    }

    /// It has run.
    pub fn of(server: &Client, files: &[(&str, String)]) -> Self {
        let survey = Self::empty(server);
        survey.add(files).data();
        survey.run();
        survey
    }

    pub fn fill(&self, graphql: &str) -> String {
        graphql.replace("$survey", &json!(self.id).to_string())
    }

    pub fn add(&self, files: &[(&str, String)]) -> Reply {
        let query = "mutation($files: [Upload!]!, $paths: [String!]!) {
            addSurveyFiles(survey: $survey, files: $files, paths: $paths) { id } }";
        let places = (0..files.len()).map(|index| format!("variables.files.{index}")).collect_vec();
        let parts = places.iter().zip(files).map(|(place, file)| (place.as_str(), "file", file.1.as_bytes()));
        let paths = files.iter().map(|file| file.0).collect_vec();
        let variables = json!({ "files": vec![Value::Null; files.len()], "paths": paths });
        send(self.server.multipart(&self.fill(query), variables, &parts.collect_vec()))
    }

    #[track_caller]
    pub fn succeed(&self, mutation: &str) {
        let job = self.server.job(&self.fill(mutation));
        assert_eq!(job["state"], "SUCCEEDED", "{job}");
    }

    #[track_caller]
    pub fn run(&self) {
        self.succeed("runSurvey(id: $survey)");
    }

    #[track_caller]
    pub fn adopt(&self) {
        self.succeed("adoptSurvey(id: $survey)");
    }

    #[track_caller]
    pub fn show(&self, fields: &str) -> String {
        brief(&self.server.query(&self.fill(&format!("{{ survey(id: $survey) {{ {fields} }} }}"))))
    }

    /// These fields of the entities that it was adopted into.
    #[track_caller]
    pub fn adopted(&self, fields: &str) -> String {
        self.show(&format!("adopted {{ nodes {{ {fields} }} }}"))
    }
}
