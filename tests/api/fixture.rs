//! An entity of one test's own, small feeds for it, and a short way to write what an answer holds.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{Client, FINISHED, repository, send, shared, text};

pub const FRONT: (&str, &str) = (
    "front.csv",
    "Id,Name,Amount,Due\nA1,Ash,10.50,2025-01-31\nA2,Birch,9,2025-02-01\nA3,Cedar,100,2024-12-25\n\
     A4,Douglas fir,-2,2025-03-01\nA5,Elm,,\n",
);
/// Adds `Owner` and the record A6, fills the `Amount` of A5, and disagrees on its `Name`.
pub const BACK: (&str, &str) = (
    "back.csv",
    "Id,Name,Amount,Owner\nA1,Ash,10.5,North\nA2,Birch,9,South\nA3,Cedar,100,East\n\
     A4,Douglas fir,-2,West\nA5,Wych elm,7,Centre\nA6,Fig,1,Coast\n",
);

/// A file with this header, and a line for each row from 0.
pub fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..rows).map(line).join("\n"))
}

pub fn fresh_name() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(1000);
    format!("Entity{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// The files of a folder of `samples/`, in merge order.
pub fn sample_paths(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(repository().join("samples").join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).sorted().collect()
}

pub fn sample_files(folder: &str) -> Vec<(String, String)> {
    let read = |path: PathBuf| {
        (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(&path).unwrap())
    };
    sample_paths(folder).into_iter().map(read).collect()
}

/// An answer without its field names: spaces between fields, commas between scalars,
/// semicolons between other items, `-` for null and `[]` for an empty list.
pub fn brief(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        Value::Object(fields) => fields.values().map(brief).join(" "),
        Value::Array(items) if items.is_empty() => "[]".to_owned(),
        Value::Array(items) => {
            let is_nested = items.iter().any(|item| item.is_object() || item.is_array());
            items.iter().map(brief).join(if is_nested { "; " } else { "," })
        }
        other => other.to_string(),
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}

/// In the GraphQL given to its methods, `$entity` stands for its id, and `$front` for the id of
/// its dataset `front`. A sample's dataset goes by its first character, as in `$2`.
pub struct Entity {
    pub server: Client,
    pub id: String,
    pub name: String,
}

impl Entity {
    pub fn empty(server: &Client) -> Self {
        let name = fresh_name();
        Self { server: server.clone(), id: server.create_entity(&name), name }
    }

    pub fn with(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let entity = Self::empty(shared());
        entity.load(files);
        entity
    }

    pub fn sample(folder: &str) -> Self {
        Self::with(&sample_files(folder))
    }

    #[track_caller]
    pub fn load(&self, files: &[(impl AsRef<str>, impl AsRef<str>)]) {
        let query = format!(
            "mutation($name: String!, $files: [Upload!]!) {{ loadDatasets(entity: $name, files: $files) {{ {FINISHED} }} }}"
        );
        let places = (0..files.len()).map(|index| format!("variables.files.{index}")).collect_vec();
        let parts = (places.iter().zip(files))
            .map(|(place, (name, text))| (place.as_str(), name.as_ref(), text.as_ref().as_bytes()))
            .collect_vec();
        let variables = json!({ "name": self.name, "files": vec![Value::Null; files.len()] });
        let data = send(self.server.multipart(&query, variables, &parts)).data();
        assert_eq!(data["loadDatasets"]["finished"]["state"], "SUCCEEDED", "{data}");
    }

    pub fn fill(&self, graphql: &str) -> String {
        let mut filled = graphql.replace("$entity", &json!(self.id).to_string());
        if filled.contains('$') {
            for dataset in items(&self.read("datasets { nodes { id name } }")["datasets"]["nodes"]) {
                let name = text(&dataset["name"]);
                let short = name.split('-').next().unwrap();
                filled = filled.replace(&format!("${short}"), &dataset["id"].to_string());
            }
        }
        filled
    }

    #[track_caller]
    pub fn query(&self, query: &str) -> Value {
        self.server.query(&self.fill(query))
    }

    /// These fields of the entity.
    #[track_caller]
    pub fn read(&self, fields: &str) -> Value {
        self.query(&format!("{{ entity(id: $entity) {{ {fields} }} }}"))["entity"].take()
    }

    #[track_caller]
    pub fn show(&self, fields: &str) -> String {
        brief(&self.read(fields))
    }

    /// The code of the error that reading these fields gives.
    #[track_caller]
    pub fn read_error(&self, fields: &str) -> String {
        self.server.error_code(&self.fill(&format!("{{ entity(id: $entity) {{ {fields} }} }}")))
    }

    #[track_caller]
    pub fn publish(&self, mutation: &str) -> u64 {
        self.server.publish(&self.fill(mutation))
    }

    /// The code with which a mutation, or else its job, fails. It must publish nothing.
    #[track_caller]
    pub fn refusal(&self, mutation: &str) -> String {
        let version = self.show("version");
        let query = self.fill(&format!("mutation {{ job: {mutation} {{ {FINISHED} }} }}"));
        let reply = send(self.server.graphql(&query, json!({})));
        let answer = reply.json();
        let code = answer["data"]["job"]["finished"]["error"]["code"].as_str().map(str::to_owned);
        assert_eq!(self.show("version"), version, "{mutation}: {answer}");
        if let Some(code) = code { code } else { reply.code() }
    }

    pub fn csv(&self) -> String {
        String::from_utf8(self.server.download(&format!("/export/{}.csv", self.name))).unwrap()
    }

    pub fn attributes(&self) -> String {
        self.show("masterRecords(first: 0) { columns }")
    }

    /// One attribute's values in the records that these arguments of `masterRecords` select.
    #[track_caller]
    pub fn values(&self, attribute: &str, arguments: &str) -> String {
        let fields = format!(
            r#"masterRecords(first: 1000, {arguments}) {{ totalCount nodes {{ value(attribute: "{attribute}") }} }}"#
        );
        let page = &self.read(&fields)["masterRecords"];
        assert_eq!(page["totalCount"], items(&page["nodes"]).len());
        items(&page["nodes"]).iter().map(brief).join(",")
    }

    pub fn upload(&self, (name, text): (&str, &str)) -> Draft<'_> {
        Draft { entity: self, id: json!(self.server.upload(&self.id, name, text)) }
    }

    pub fn edit(&self, dataset: &str) -> Draft<'_> {
        let mut data = self.query(&format!("mutation {{ editDataset(id: {dataset}) {{ id }} }}"));
        Draft { entity: self, id: data["editDataset"]["id"].take() }
    }
}

pub struct Draft<'a> {
    pub entity: &'a Entity,
    pub id: Value,
}

impl Draft<'_> {
    /// These fields, once it has been analysed.
    #[track_caller]
    pub fn read(&self, fields: &str) -> Value {
        let query = format!("{{ draft(id: {}) {{ analysed(timeout: 120) {{ {fields} }} }} }}", self.id);
        self.entity.query(&query)["draft"]["analysed"].take()
    }

    #[track_caller]
    pub fn show(&self, fields: &str) -> String {
        brief(&self.read(fields))
    }

    /// These fields of the proposal's column with this id.
    #[track_caller]
    pub fn column(&self, id: &str, fields: &str) -> String {
        let draft = self.read(&format!(
            "error {{ message }} proposal {{ columns {{ ids: nodes {{ id }} nodes {{ {fields} }} }} }}"
        ));
        assert!(draft["error"].is_null(), "{draft}");
        let columns = &draft["proposal"]["columns"];
        brief(&columns["nodes"][items(&columns["ids"]).iter().position(|column| column["id"] == id).unwrap()])
    }

    fn changing(&self, changes: &str) -> String {
        format!("mutation {{ changeDraft(id: {}, changes: {{ {changes} }}) {{ id }} }}", self.id)
    }

    #[track_caller]
    pub fn change(&self, changes: &str) -> &Self {
        self.entity.query(&self.changing(changes));
        self
    }

    #[track_caller]
    pub fn change_error(&self, changes: &str) -> String {
        self.entity.server.error_code(&self.changing(changes))
    }

    #[track_caller]
    pub fn accept(&self) -> u64 {
        self.entity.publish(&format!("acceptDraft(id: {})", self.id))
    }

    #[track_caller]
    pub fn refusal(&self) -> String {
        self.entity.refusal(&format!("acceptDraft(id: {})", self.id))
    }

    pub fn exists(&self) -> bool {
        !self.entity.query(&format!("{{ draft(id: {}) {{ id }} }}", self.id))["draft"].is_null()
    }
}

/// Versions and edits. A dataset is named as in `$front`.
impl Entity {
    /// Runs a mutation on a dataset and a file, and gives its job's state, or else its error's code and message.
    fn send_file(&self, field: &str, dataset: &str, (name, text): (&str, &str), arguments: &str) -> String {
        let mutation = self.fill(&format!("{field}(dataset: {dataset}, file: $file, {arguments})"));
        let query = format!(
            "mutation($file: Upload!) {{ job: {mutation} {{ finished {{ state error {{ code message }} }} }} }}"
        );
        let request = self.server.multipart(
            &query,
            json!({ "file": null }),
            &[("variables.file", name, text.as_bytes())],
        );
        let job = send(request).data()["job"]["finished"].take();
        brief(if job["error"].is_null() { &job["state"] } else { &job["error"] })
    }

    pub fn try_version(&self, dataset: &str, file: (&str, &str), arguments: &str) -> String {
        self.send_file("uploadVersion", dataset, file, arguments)
    }

    #[track_caller]
    pub fn next_version(&self, dataset: &str, text: &str) {
        assert_eq!(self.try_version(dataset, ("next.csv", text), ""), "SUCCEEDED");
    }

    pub fn try_copy(&self, dataset: &str, text: &str, arguments: &str) -> String {
        self.send_file("uploadWorkingCopy", dataset, ("copy.csv", text), arguments)
    }

    #[track_caller]
    pub fn working_copy(&self, dataset: &str, text: &str) {
        assert_eq!(self.try_copy(dataset, text, ""), "SUCCEEDED");
    }

    /// These fields of a dataset.
    #[track_caller]
    pub fn dataset(&self, dataset: &str, fields: &str) -> String {
        brief(&self.query(&format!("{{ dataset(id: {dataset}) {{ {fields} }} }}")))
    }

    /// These fields of the record with a key of one part.
    #[track_caller]
    pub fn record(&self, key: &str, fields: &str) -> String {
        self.show(&format!(r#"recordsByKey(keys: [["{key}"]]) {{ {fields} }}"#))
    }

    /// The draft that was started last.
    pub fn waiting_draft(&self) -> Draft<'_> {
        Draft { entity: self, id: json!(self.show("drafts(first: 1) { nodes { id } }")) }
    }

    /// Decides all the edits that are in a state.
    #[track_caller]
    pub fn decide(&self, state: &str, arguments: &str) {
        let edits = self.read(&format!("edits(states: [{state}]) {{ nodes {{ id }} }}"));
        let ids = items(&edits["edits"]["nodes"]).iter().map(|edit| &edit["id"]).join(",");
        self.publish(&format!("decideEdits(entity: $entity, edits: [{ids}], decision: {arguments})"));
    }

    #[track_caller]
    pub fn undo(&self) {
        let round = self.show("editRounds(first: 1) { nodes { id } }");
        self.publish(&format!(r#"undoEdits(entity: $entity, round: "{round}")"#));
    }
}
