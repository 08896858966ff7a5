//! One key, with why it ranks where it does and which rows offend against it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::plans::Groups;
use crate::profile::{Dataset, Role};
use crate::table::{NO_ROW, Row};
use crate::wording::{count, excerpt, list, number};

const OFFENDERS_LISTED: usize = 5;

/// Best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    #[default]
    Chosen,
    Column,
    IdSet,
    FaultyColumn,
    Set,
    Text,
    NearlyUnique,
    ChanceSet,
    Measure,
    Counter,
}

impl Rank {
    pub fn of(role: Role) -> Self {
        match role {
            Role::Identifier | Role::Date => Self::Column,
            Role::FreeText => Self::Text,
            Role::Quantity | Role::Amount => Self::Measure,
            Role::Counter => Self::Counter,
        }
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Chosen => "It was given, not found",
            Self::Column => "Its values look like identifiers or dates",
            Self::IdSet => "It is the smallest unique set of columns, and all are named as identifiers",
            Self::FaultyColumn | Self::NearlyUnique => "It tells nearly all rows apart",
            Self::Set => "It is the smallest unique set of columns",
            Self::Text => "It is free text, which ranks below identifiers",
            Self::ChanceSet => "It is the smallest unique set of columns, but could be unique by chance",
            Self::Measure => "Its values look like amounts, which can be unique by chance",
            Self::Counter => "It only numbers the rows, so it ranks last",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyCandidate {
    pub columns: Vec<String>,
    #[serde(default)]
    pub column_ids: Vec<String>,
    pub unique: bool,
    pub distinct: u64,
    /// Rows whose key an earlier row has.
    pub repeated_rows: u64,
    pub empty_rows: u64,
    pub reason: String,
    /// The first rows that repeat a key or have none.
    pub offenders: Vec<Offender>,
    #[serde(skip)]
    pub(crate) positions: Vec<usize>,
    #[serde(skip)]
    pub(crate) groups: Groups,
    #[serde(skip)]
    pub(super) rank: Rank,
}

/// Rows are counted from 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Offender {
    pub row: Row,
    /// The earlier row with the same key. There is none if the key is empty.
    pub repeats_row: Option<Row>,
    pub key: Vec<String>,
}

impl KeyCandidate {
    pub(super) fn new(dataset: &Dataset, positions: Vec<usize>, groups: Groups, rank: Rank) -> Result<Self> {
        let offender = |(row, &first): (Row, &Row)| -> Result<Offender> {
            let key = positions
                .iter()
                .map(|&position| dataset.columns[position].values.shown.cell(row))
                .try_collect()?;
            Ok(Offender { row: row + 1, repeats_row: (first != NO_ROW).then(|| first + 1), key })
        };
        let offenders = (0..).zip(&*groups.first).filter(|(row, first)| row != *first).take(OFFENDERS_LISTED);
        let rows = count(dataset.rows(), "row");
        let measured = if groups.is_unique() {
            format!("Unique in all {rows}")
        } else {
            format!("{} different values in {rows}", number(groups.distinct))
        };
        Ok(Self {
            columns: dataset.names(&positions),
            column_ids: dataset.ids(&positions),
            unique: groups.is_unique(),
            distinct: groups.distinct,
            repeated_rows: groups.repeats(),
            empty_rows: groups.empty,
            reason: format!("{measured}. {}.", rank.reason()),
            offenders: offenders.map(offender).try_collect()?,
            positions,
            groups,
            rank,
        })
    }

    /// The same key under the names that the columns have now.
    pub(crate) fn named_in(&self, dataset: &Dataset) -> Self {
        Self { columns: dataset.names(&self.positions), ..self.clone() }
    }

    pub(crate) fn is_chosen(&self) -> bool {
        self.rank == Rank::Chosen
    }

    /// Whether there is reason to think that it names a thing, and will do so in the next export too.
    pub(crate) fn is_meaningful(&self) -> bool {
        self.rank < Rank::Measure
    }

    /// What is wrong with it, such as "`Id` repeats in 2 rows (line 9 has `A7`, like line 4)".
    pub(crate) fn faults(&self, dataset: &Dataset) -> Option<String> {
        let example = |offender: &Offender| match offender.repeats_row {
            Some(first) => {
                let key = excerpt(&offender.key.join(", "));
                format!("{} has `{key}`, like {}", dataset.place(offender.row - 1), dataset.place(first - 1))
            }
            None => format!("{} has none", dataset.place(offender.row - 1)),
        };
        let faults = [("repeats", self.repeated_rows), ("is empty", self.empty_rows)];
        let faults = faults
            .iter()
            .filter(|fault| fault.1 > 0)
            .map(|(what, rows)| format!("{what} in {}", count(*rows, "row")));
        let (name, examples) =
            (dataset.names(&self.positions).join("` + `"), self.offenders.iter().map(example).join("; "));
        (!self.unique).then(|| format!("`{name}` {} ({examples})", list(faults)))
    }

    pub(crate) fn warning(&self, dataset: &Dataset) -> Option<String> {
        self.faults(dataset).map(|faults| format!("The key {faults}. Every row is kept"))
    }
}
