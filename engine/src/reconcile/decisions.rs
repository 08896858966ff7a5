//! What people have said about pairs and breaks, and since when each break has been open.
//!
//! Rows go by ids that outlast a version, so all of it carries forward to the next.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::{DateTime, NaiveDate, Utc};
use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::blocks::combine;
use super::{Sides, both};
use crate::plans::Keys;
use crate::profile::Dataset;
use crate::table::Row;
use crate::values::KeyForm;
use crate::{Engine, Error, Result, Settings, json};

/// A hash of a row's identifying cells, and of how many earlier rows have those too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RowId(u64);

/// A pair, or a row of one side.
pub type Subject = [Option<RowId>; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Decisions {
    pub format_version: u32,
    /// The columns that identify each side's rows.
    pub identity: [Vec<String>; 2],
    /// Oldest first.
    #[serde(default)]
    pub verdicts: Vec<Verdict>,
    #[serde(default)]
    pub remarks: Vec<Remark>,
    /// The breaks and unmatched rows, by the day on which each was first seen.
    #[serde(default)]
    pub seen: BTreeMap<NaiveDate, Vec<RowId>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub by: Option<String>,
    pub at: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub rows: [RowId; 2],
    /// Whether the rows are a pair, or must never be.
    pub paired: bool,
    pub signature: Signature,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub rows: Subject,
    pub status: Status,
    pub note: String,
    /// A hash of what differed then. An explanation does not hold for another difference.
    pub about: RowId,
    pub signature: Signature,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    #[default]
    Open,
    Investigating,
    Explained,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    /// Pairs each left row with each right one, in place of the pairs that a person made of them before.
    Pair([Vec<RowId>; 2]),
    Unpair([RowId; 2]),
    /// Leaves a pair to the rules again.
    Forget([RowId; 2]),
    /// What is left out stays as it is.
    Remark {
        rows: Subject,
        about: RowId,
        status: Option<Status>,
        note: Option<String>,
    },
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "OPEN",
            Self::Investigating => "INVESTIGATING",
            Self::Explained => "EXPLAINED",
        }
    }
}

impl RowId {
    pub(super) fn of(parts: impl Iterator<Item = u64>) -> Self {
        Self(parts.fold(0, combine))
    }

    pub(super) fn of_subject(subject: Subject) -> Self {
        Self::of(subject.iter().map(|id| id.map_or(1, |id| id.0)))
    }
}

impl TryFrom<String> for RowId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        u64::from_str_radix(&text, 16)
            .map(Self)
            .map_err(|_| format!("`{}` is no row's id", crate::wording::excerpt(&text)))
    }
}

impl From<RowId> for String {
    fn from(id: RowId) -> Self {
        format!("{:016x}", id.0)
    }
}

impl Decisions {
    pub const FORMAT_VERSION: u32 = 1;

    /// None yet. A side's rows are identified by its key or, if that could shift between exports, by all their cells.
    pub fn new(engine: &Engine, sides: Sides, settings: &Settings) -> Result<Self> {
        let identity = |side: usize| {
            let mut dataset = sides[side].clone();
            engine.find_keys(&mut dataset, settings, 1)?;
            let lasting = dataset
                .columns
                .iter()
                .positions(|column| column.role != crate::profile::Role::Counter)
                .collect_vec();
            let key = dataset.keys.first().filter(|key| key.is_meaningful()).map(|key| key.positions.clone());
            Ok(dataset.ids(&key.unwrap_or(if lasting.is_empty() { vec![0] } else { lasting })))
        };
        let (identity, (verdicts, remarks, seen)) = (engine.run(|| both(identity))?, Default::default());
        Ok(Self { format_version: Self::FORMAT_VERSION, identity, verdicts, remarks, seen })
    }

    pub fn load(path: &Path) -> Result<Self> {
        json::load(path, Self::FORMAT_VERSION).map_err(|fault| {
            Error::Rules(format!("cannot read the decisions in {}: {fault}", path.display()))
        })
    }

    pub fn apply(&mut self, action: &Action, signature: &Signature) {
        let verdict = |rows, paired| Verdict { rows, paired, signature: signature.clone() };
        match action {
            Action::Pair([ours, theirs]) => {
                let is_in = |old: &Verdict| [ours.contains(&old.rows[0]), theirs.contains(&old.rows[1])];
                self.verdicts.retain(|old| {
                    if old.paired { is_in(old) == [false; 2] } else { is_in(old) != [true; 2] }
                });
                self.verdicts.extend(
                    ours.iter().cartesian_product(theirs).map(|(&left, &right)| verdict([left, right], true)),
                );
            }
            Action::Unpair(rows) | Action::Forget(rows) => {
                self.verdicts.retain(|old| old.rows != *rows);
                self.verdicts.extend(matches!(action, Action::Unpair(_)).then(|| verdict(*rows, false)));
            }
            Action::Remark { rows, about, status, note } => {
                let old = self.remarks.extract_if(.., |old| old.rows == *rows).last();
                let status = status.or(old.as_ref().map(|old| old.status_for(*about))).unwrap_or_default();
                let note = note.clone().or(old.map(|old| old.note)).unwrap_or_default();
                self.remarks.push(Remark {
                    rows: *rows,
                    status,
                    note,
                    about: *about,
                    signature: signature.clone(),
                });
            }
        }
    }
}

impl Remark {
    pub(super) fn status_for(&self, about: RowId) -> Status {
        if self.about == about || self.status != Status::Explained { self.status } else { Status::Open }
    }
}

/// The id of every row of both sides.
pub struct RowIds {
    ids: [Vec<RowId>; 2],
    rows: [HashMap<RowId, Row>; 2],
}

impl RowIds {
    pub(super) fn new(identity: &[Vec<String>; 2], sides: Sides) -> Result<Self> {
        let [(ours, left), (theirs, right)] = both(|side| identify(sides[side], &identity[side]))?;
        Ok(Self { ids: [ours, theirs], rows: [left, right] })
    }

    pub fn id(&self, side: usize, row: Row) -> Option<RowId> {
        self.ids[side].get(row as usize).copied()
    }

    pub fn row(&self, side: usize, id: RowId) -> Option<Row> {
        self.rows[side].get(&id).copied()
    }

    /// There are none unless these versions have both.
    pub fn rows(&self, [left, right]: [RowId; 2]) -> Option<[Row; 2]> {
        Some([self.row(0, left)?, self.row(1, right)?])
    }
}

fn identify(dataset: &Dataset, columns: &[String]) -> Result<(Vec<RowId>, HashMap<RowId, Row>)> {
    let missing = |id: &String| {
        Error::Rules(format!(
            "{} lacks the column `{id}`, by which the decisions know its rows",
            dataset.label()
        ))
    };
    let cells = columns
        .iter()
        .map(|id| Ok(dataset.columns[dataset.find(id).ok_or_else(|| missing(id))?].values.keyed()));
    let cells = cells.collect::<Result<Vec<_>>>()?;
    if cells.is_empty() {
        return Err(missing(&String::new()));
    }
    let keys = Keys::new(cells, KeyForm::CaseAndZeros)
        .each_segment(|_, keys| keys.iter().map(|&key| key as u64).collect_vec())?;
    let (mut rows, mut repeats) = (
        HashMap::with_capacity_and_hasher(dataset.rows(), Default::default()),
        HashMap::<u64, u64>::default(),
    );
    let id = |(row, key): (Row, u64)| {
        let mut id = RowId(key);
        while *rows.entry(id).or_insert(row) != row {
            let repeat = repeats.entry(key).or_default();
            *repeat += 1;
            id = RowId::of([key, *repeat].into_iter());
        }
        id
    };
    Ok(((0..).zip(keys.into_iter().flatten()).map(id).collect(), rows))
}
