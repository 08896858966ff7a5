//! A temporary folder in which to run the binary, and ways to read what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    folder: TempDir,
    room: Option<usize>,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, PartialEq)]
pub struct Table {
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

pub fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn feed<T>(header: &str, rows: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    std::iter::once(header.to_owned()).chain(rows.into_iter().map(line)).map(|line| line + "\n").collect()
}

/// A fixed number that looks random, so that columns with different salts are unrelated.
pub fn noise(row: usize, salt: u64) -> usize {
    let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mix(mix(mix(row as u64 + 1) + salt)) >> 33) as usize
}

pub fn id(row: usize) -> String {
    format!("TRD{}", 40_000 + row * 37)
}

pub fn amount(row: usize, salt: u64) -> String {
    let cents = noise(row, salt) % 9_000_000;
    format!("{}.{:02}", cents / 100, cents % 100)
}

pub fn book(row: usize) -> &'static str {
    ["LDNRATES", "LDNCREDIT", "NYCRATES", "NYCCREDIT", "SGPRATES", "SGPCREDIT"][noise(row, 99) % 6]
}

/// A plain feed with the columns `TradeId`, `Book` and `Amount`.
pub fn trades(rows: impl IntoIterator<Item = usize>) -> String {
    feed("TradeId,Book,Amount", rows, |row| format!("{},{},{}", id(row), book(row), amount(row, 1)))
}

/// The member of a list whose `name` or `id` is given.
#[track_caller]
pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item["name"] == name || item["id"] == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {list}"))
}

pub fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// Such as `SAME Amount`.
#[track_caller]
pub fn mapping(dataset: &Value, column: &str) -> String {
    let mapping = &named(&dataset["columns"], column)["mapping"];
    format!("{} {}", mapping["kind"].as_str().unwrap(), texts(&mapping["attributes"]).join("+"))
}

/// Such as `Ref to TradeId, ONE_TO_ONE, 188 rows`.
pub fn join(dataset: &Value) -> String {
    let join = &dataset["join"];
    let Some(shape) = join["shape"].as_str() else { return "none".to_owned() };
    let [columns, attributes] = ["columns", "attributes"].map(|side| texts(&join[side]).join("+"));
    format!("{columns} to {attributes}, {shape}, {} rows", join["matchedRows"])
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self { folder: tempfile::tempdir().unwrap(), room: None };
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// With the files `a.csv` and `b.csv`.
    pub fn pair(a: &str, b: &str) -> Self {
        Self::with(&[("a.csv", a), ("b.csv", b)])
    }

    /// With a copy of one folder of the samples. Also gives the files' names, in merge order.
    pub fn sample(folder: &str) -> (Self, String) {
        let sandbox = Self::with(&[]);
        let entries = fs::read_dir(project().join("samples").join(folder)).unwrap();
        let names = entries.map(|entry| {
            let entry = entry.unwrap();
            let name = entry.file_name().into_string().unwrap();
            sandbox.write(&name, fs::read(entry.path()).unwrap());
            name
        });
        let names = names.filter(|name| name.ends_with(".csv")).sorted().join(" ");
        (sandbox, names)
    }

    pub fn with_room_for(self, bytes: usize) -> Self {
        Self { room: Some(bytes), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn table(&self, name: &str) -> Table {
        Table::parse(&self.read(name), b',')
    }

    #[track_caller]
    pub fn master(&self) -> Table {
        self.table("out/master.csv")
    }

    /// Every file and folder, hidden ones too, with its bytes.
    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                folders.extend(path.is_dir().then(|| path.clone()));
                found.insert(path.clone(), fs::read(path).unwrap_or_default());
            }
        }
        found
    }

    /// The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.run_with(arguments, &[])
    }

    pub fn run_with(&self, arguments: &str, variables: &[(&str, &str)]) -> Run {
        self.run_words(arguments.split_whitespace(), variables)
    }

    pub fn run_words<'a>(&self, words: impl Iterator<Item = &'a str>, variables: &[(&str, &str)]) -> Run {
        let mut command = crate::binary::with_room(self.room);
        command.env_remove("CLICOLOR_FORCE").envs(variables.iter().copied());
        let output = command.args(words).current_dir(self.folder.path()).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }

    /// Merges into the folder `out`.
    #[track_caller]
    pub fn merge(&self, arguments: &str) -> Value {
        self.json(&format!("merge {arguments} --out out"))
    }

    /// The rows in common, differing, only left and only right, of `a.csv` and `b.csv`.
    #[track_caller]
    pub fn compare(&self, flags: &str) -> [u64; 4] {
        let report = self.json(&format!("compare a.csv b.csv {flags}"));
        ["common", "differing", "onlyLeft", "onlyRight"].map(|count| report["rows"][count].as_u64().unwrap())
    }

    /// Saves the last merge's recipe, changed, as `edited.json`.
    pub fn edit_recipe(&self, edit: impl FnOnce(&mut Value)) {
        let mut recipe = serde_json::from_str(&self.read("out/recipe.json")).unwrap();
        edit(&mut recipe);
        self.write("edited.json", recipe.to_string());
    }

    /// Checks all that an error promises: status 2, the cause on standard error, and no trace on disk.
    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, cause: &[&str]) {
        let before = self.contents();
        let run = self.run(arguments);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments}: {}", run.stderr);
        assert_mentions(&run.stderr, cause);
        assert!(!run.stderr.contains("internal error"), "{}", run.stderr);
        let after = self.contents();
        assert!(before == after, "{arguments} changed the files: {:?}", after.keys());
    }
}

impl Run {
    /// Fails unless standard output is one JSON value and nothing else.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 2, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Table {
    pub fn parse(text: &str, delimiter: u8) -> Self {
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(text.as_bytes());
        let cells = |record: &csv::StringRecord| record.iter().map(str::to_owned).collect();
        let names = cells(reader.headers().unwrap());
        Self { names, rows: reader.records().map(|record| cells(&record.unwrap())).collect() }
    }

    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<&str> {
        let Some(position) = self.names.iter().position(|other| other == name) else {
            panic!("no `{name}` in {:?}", self.names)
        };
        self.rows.iter().map(|row| row[position].as_str()).collect()
    }

    pub fn lines(&self) -> Vec<String> {
        self.rows.iter().map(|row| row.join(",")).collect()
    }
}
