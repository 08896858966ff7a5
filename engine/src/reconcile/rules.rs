//! How two tables' rows pair and what is compared in a pair, as plain data that a person can edit.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::convert::{Chain, Conversion, Misfit};
use crate::profile::Dataset;
use crate::table::{Column, ColumnBuilder, Row};
use crate::values::Tolerance;
use crate::wording::{count, list, number};
use crate::{Engine, Error, Result, Settings, json};

const MOST_PASSES: usize = 50;
const MOST_CONDITIONS: usize = 20;
const MOST_FIELDS: usize = 500;

type Namer<'a, E> = &'a dyn Fn(&String) -> Result<String, E>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rules {
    pub format_version: u32,
    /// In order. Each takes the rows that are still unmatched.
    pub passes: Vec<Pass>,
    /// What should hold in a pair. A pair in which one does not is a break.
    #[serde(default)]
    pub fields: Vec<Condition>,
    /// What is totalled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amounts: Option<Amounts>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Pass {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(default)]
    pub pairing: Pairing,
    /// All must hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// In place of conditions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alike: Option<Alike>,
}

/// How many left rows go with how many right ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Pairing {
    #[default]
    OneToOne,
    ManyToOne,
    OneToMany,
}

/// Pairs rows by similar text, with weights that are learnt from the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Alike {
    /// The columns that may count. With none, all may.
    pub left: Vec<String>,
    pub right: Vec<String>,
    /// The least confidence of a pair, from 0 to 1.
    pub least: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Condition {
    pub left: Operand,
    pub right: Operand,
    #[serde(default)]
    pub test: Test,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Operand {
    /// Ids. Several are joined.
    pub columns: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub separator: String,
    #[serde(default, skip_serializing_if = "Chain::is_empty")]
    pub conversions: Chain,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum Test {
    #[default]
    Equal,
    Within {
        tolerance: Tolerance,
    },
    Window {
        seconds: u32,
    },
    /// By edit distance, from 0 to 1.
    Similar {
        least: f64,
    },
    /// The many rows add up to the one.
    Sum {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tolerance: Option<Tolerance>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Amounts {
    #[serde(default)]
    pub left: Option<Amount>,
    #[serde(default)]
    pub right: Option<Amount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Amount {
    pub column: String,
    /// The column that says in which currency it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

impl Default for Rules {
    fn default() -> Self {
        Self { format_version: Self::FORMAT_VERSION, passes: Vec::new(), fields: Vec::new(), amounts: None }
    }
}

impl Default for Alike {
    fn default() -> Self {
        Self { left: Vec::new(), right: Vec::new(), least: 0.5 }
    }
}

impl Rules {
    pub const FORMAT_VERSION: u32 = 1;

    /// Also reads the files of its lookup tables.
    pub fn load(engine: &Engine, path: &Path, settings: &Settings) -> Result<Self> {
        let unreadable =
            |cause: String| Error::Rules(format!("cannot read the rules in {}: {cause}", path.display()));
        let mut rules: Self =
            json::load(path, Self::FORMAT_VERSION).map_err(|fault| unreadable(fault.to_string()))?;
        let conditions =
            rules.passes.iter_mut().flat_map(|pass| &mut pass.conditions).chain(&mut rules.fields);
        for operand in conditions.flat_map(|condition| [&mut condition.left, &mut condition.right]) {
            operand.conversions.lookups().try_for_each(|lookup| lookup.load(engine, path, settings))?;
        }
        rules.fault().map_or(Ok(rules), |fault| Err(unreadable(fault)))
    }

    /// With each side's columns in the passes called what `names` gives for them.
    pub fn renamed<E>(mut self, names: [Namer<'_, E>; 2]) -> Result<Self, E> {
        for pass in &mut self.passes {
            let operands = pass.conditions.iter_mut().map(|it| [&mut it.left.columns, &mut it.right.columns]);
            for lists in
                operands.chain(pass.alike.iter_mut().map(|alike| [&mut alike.left, &mut alike.right]))
            {
                for (columns, name) in lists.into_iter().zip(names) {
                    *columns = columns.iter().map(name).try_collect()?;
                }
            }
        }
        Ok(self)
    }

    /// What is wrong with them, whatever the data.
    pub fn fault(&self) -> Option<String> {
        if self.format_version != Self::FORMAT_VERSION {
            return Some(json::Fault::Version(self.format_version).to_string());
        }
        if self.passes.len() > MOST_PASSES || self.fields.len() > MOST_FIELDS {
            return Some(format!("there can be up to {MOST_PASSES} passes and {MOST_FIELDS} fields"));
        }
        let passes = (1..)
            .zip(&self.passes)
            .filter_map(|(nth, pass)| Some(format!("in pass {nth}, {}", pass.fault()?)));
        let fields =
            (1..).zip(&self.fields).filter_map(|(nth, it)| Some(format!("in field {nth}, {}", it.fault()?)));
        passes.chain(fields).next()
    }
}

impl Pairing {
    /// The side that can have several rows in one match.
    pub fn many(self) -> Option<usize> {
        match self {
            Self::OneToOne => None,
            Self::ManyToOne => Some(0),
            Self::OneToMany => Some(1),
        }
    }

    pub fn with_many(side: usize) -> Self {
        [Self::ManyToOne, Self::OneToMany][side]
    }
}

impl Pass {
    pub fn on(conditions: Vec<Condition>, pairing: Pairing) -> Self {
        Self { conditions, pairing, ..Self::default() }
    }

    pub(super) fn sum(&self) -> Option<usize> {
        self.conditions.iter().position(Condition::is_sum)
    }

    fn fault(&self) -> Option<String> {
        let sums = self.conditions.iter().filter(|condition| condition.is_sum()).count();
        let fault = match &self.alike {
            Some(_) if !self.conditions.is_empty() => "\"alike\" stands in place of conditions",
            Some(alike) if !(0.2..=1.0).contains(&alike.least) => "the least confidence is between 0.2 and 1",
            None if self.conditions.is_empty() => "there must be a condition, or \"alike\"",
            _ if self.conditions.len() > MOST_CONDITIONS => {
                return Some(format!("there can be up to {MOST_CONDITIONS} conditions"));
            }
            _ if sums > 1 || (sums == 1 && self.pairing == Pairing::OneToOne) => {
                "one sum is allowed, with the pairing MANY_TO_ONE or ONE_TO_MANY"
            }
            _ => return self.conditions.iter().find_map(Condition::fault),
        };
        Some(fault.to_owned())
    }
}

impl Condition {
    pub fn of([left, right]: [Operand; 2], test: Test) -> Self {
        Self { left, right, test }
    }

    pub fn operands(&self) -> [&Operand; 2] {
        [&self.left, &self.right]
    }

    pub(super) fn is_sum(&self) -> bool {
        matches!(self.test, Test::Sum { .. })
    }

    fn fault(&self) -> Option<String> {
        match self.test {
            _ if self
                .operands()
                .iter()
                .any(|operand| !(1..=MOST_CONDITIONS).contains(&operand.columns.len())) =>
            {
                Some(format!("each side needs 1 to {MOST_CONDITIONS} columns"))
            }
            _ if self.operands().iter().any(|operand| operand.separator.len() > 10) => {
                Some("a separator has up to 10 bytes".to_owned())
            }
            Test::Similar { least } if !(0.0..=1.0).contains(&least) => {
                Some("a similarity is between 0 and 1".to_owned())
            }
            _ => self.left.conversions.fault().or_else(|| self.right.conversions.fault()),
        }
    }

    /// Such as "`Unit` is `device_serial` in hex".
    pub fn words(&self) -> String {
        let [left, right] = self.operands().map(Operand::words);
        match &self.test {
            Test::Equal
                if self.left.conversions.is_empty()
                    && matches!(self.right.conversions.0[..], [Conversion::FromBase(_)]) =>
            {
                format!("{} is {left} {}", self.right.name(), self.right.conversions.words())
            }
            Test::Equal | Test::Window { seconds: 0 } => format!("{left} is {right}"),
            Test::Within { tolerance } => format!("{left} is within {tolerance} of {right}"),
            Test::Window { seconds } => {
                format!("{left} is within {} of {right}", duration((*seconds).into()))
            }
            Test::Similar { least } => {
                format!("{left} is at least {}% like {right}", number((least * 100.0).round() as u64))
            }
            Test::Sum { tolerance: None } => format!("{left} and {right} add up to the same"),
            Test::Sum { tolerance: Some(tolerance) } => {
                format!("{left} and {right} add up to the same, within {tolerance}")
            }
        }
    }
}

/// In the largest unit of which there are at least two, or exactly one.
pub(super) fn duration(seconds: u64) -> String {
    let fits = |&(length, _): &(u64, &str)| seconds == length || seconds >= 2 * length;
    let (length, unit) =
        [(86_400, "day"), (3_600, "hour"), (60, "minute")].into_iter().find(fits).unwrap_or((1, "second"));
    format!(
        "{}{}",
        if seconds.is_multiple_of(length) { "" } else { "about " },
        count((seconds + length / 2) / length, unit)
    )
}

impl Operand {
    pub fn of(column: &str, conversions: Chain) -> Self {
        Self { columns: vec![column.to_owned()], separator: String::new(), conversions }
    }

    pub fn then(self, next: Conversion) -> Self {
        Self { conversions: self.conversions.then(next), ..self }
    }

    pub(super) fn name(&self) -> String {
        list(self.columns.iter().map(|column| format!("`{column}`")))
    }

    fn words(&self) -> String {
        if self.conversions.is_empty() {
            self.name()
        } else {
            format!("{} ({})", self.name(), self.conversions.words())
        }
    }

    pub(super) fn positions(&self, dataset: &Dataset) -> Result<Vec<usize>> {
        self.columns.iter().map(|id| dataset.position(id)).collect()
    }

    /// Its values in some rows, or in all. `as_values` asks for numbers and dates even in a column of text.
    pub(crate) fn cells(&self, dataset: &Dataset, rows: Option<&[Row]>, as_values: bool) -> Result<Column> {
        let part = |position: usize| {
            let values = &dataset.columns[position].values;
            let cells = if as_values && self.conversions.is_empty() {
                &values.matched
            } else {
                self.conversions.input(values)
            };
            rows.map_or_else(|| Ok(cells.clone()), |rows| cells.take(rows))
        };
        let parts: Vec<Column> = self.positions(dataset)?.into_iter().map(part).try_collect()?;
        let whole = match &parts[..] {
            [only] => only.clone(),
            parts => joined(parts, &self.separator)?,
        };
        self.conversions.of_column(&whole, Misfit::Emptied)
    }
}

fn joined(parts: &[Column], separator: &str) -> Result<Column> {
    let mut whole = ColumnBuilder::new(parts[0].store());
    for index in 0..parts[0].segment_count() {
        let cells: Vec<_> = parts.iter().map(|part| part.segment(index)).try_collect()?;
        for row in 0..cells[0].rows() {
            whole.push(
                &cells.iter().map(|cells| cells.get(row)).filter(|text| !text.is_empty()).join(separator),
            )?;
        }
    }
    whole.finish()
}
