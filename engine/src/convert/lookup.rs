//! A table of what each value stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Convert;
use crate::profile::Dataset;
use crate::read::ReadOptions;
use crate::wording::{count, excerpt, number};
use crate::{Engine, Error, Result, Settings};

const MOST_VALUES: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Lookup {
    #[serde(default)]
    pub values: Arc<BTreeMap<String, String>>,
    /// Whether a value that is not listed stays as it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_others: bool,
    /// Where the values are to be read from. Loading a file of rules does that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Table>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Table {
    pub file: PathBuf,
    pub from: String,
    pub to: String,
}

impl Lookup {
    /// From two columns. A value that has two meanings is an error.
    pub fn of(dataset: &Dataset, from: &str, to: &str) -> Result<Self> {
        let cells = |name| dataset.columns[dataset.position(name)?].values.shown.to_strings();
        let mut values = BTreeMap::new();
        for (own, meaning) in
            cells(from)?.into_iter().zip(cells(to)?).filter(|(a, b)| !a.is_empty() && !b.is_empty())
        {
            let known = values.entry(own.trim().to_owned()).or_insert_with(|| meaning.clone());
            if *known != meaning {
                let [own, known, meaning] = [&own, known, &meaning].map(|text| excerpt(text));
                return Err(Error::Rules(format!(
                    "{} has `{own}` as both `{known}` and `{meaning}`",
                    dataset.label()
                )));
            }
            if values.len() > MOST_VALUES {
                return Err(Error::Limit {
                    what: "a lookup table".into(),
                    limit: count(MOST_VALUES, "value"),
                });
            }
        }
        Ok(Self { values: Arc::new(values), ..Self::default() })
    }

    /// A table of codes gives no sign of its header. That one of its columns is named says that it has one.
    pub fn reading(from: Option<&str>) -> ReadOptions {
        ReadOptions {
            header: from.filter(|name| !name.starts_with('#')).map(|_| true),
            ..ReadOptions::default()
        }
    }

    /// Reads its table, whose path starts at the folder of the file `beside` it.
    pub fn load(&mut self, engine: &Engine, beside: &Path, settings: &Settings) -> Result<()> {
        if let Some(Table { file, from, to }) = self.table.take() {
            let path = beside.with_file_name("").join(file);
            let dataset = engine.dataset(&path, &Self::reading(Some(&from)), settings)?;
            let mut read = Arc::unwrap_or_clone(Self::of(&dataset, &from, &to)?.values);
            read.extend(Arc::unwrap_or_clone(std::mem::take(&mut self.values)));
            self.values = Arc::new(read);
        }
        Ok(())
    }
}

impl Convert for Lookup {
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        out.push_str(self.values.get(text.trim()).map(String::as_str).or(self.keep_others.then_some(text))?);
        Some(())
    }

    fn words(&self) -> String {
        format!("through a table of {}", count(self.values.len(), "value"))
    }

    fn fault(&self) -> Option<String> {
        match self.table {
            Some(_) => Some(
                "a lookup can name a file only in rules that are read from a file. Give its \"values\""
                    .to_owned(),
            ),
            None => (self.values.len() > MOST_VALUES)
                .then(|| format!("a lookup takes up to {} values", number(MOST_VALUES))),
        }
    }
}
