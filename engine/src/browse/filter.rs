//! Tests the cells of one field against typed values.

use std::cmp::Ordering;

use foldhash::HashSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{order, search};
use crate::export::Field;
use crate::table::{Cells, Column};
use crate::values::number::{self, Plain};
use crate::values::{BaseType, DecimalMark, canonical, date};
use crate::wording::excerpt;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Filter {
    pub field: usize,
    pub operator: Operator,
    /// As many as the operator takes.
    #[serde(default)]
    pub values: Vec<String>,
}

/// An empty cell passes only `Empty` and `NotEquals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Operator {
    /// To any of the values, in canonical form. A day equals every time in it.
    Equals,
    NotEquals,
    /// Is written exactly as any of the values.
    Is,
    Contains,
    StartsWith,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Empty,
    NotEmpty,
}

impl Filter {
    pub(super) fn marks(&self, field: &Field, column: &Column) -> Result<Vec<bool>> {
        use Operator::*;
        let base = field.base();
        let wrong = |problem: String| Error::Filter { field: field.name.clone(), problem };
        let only = || self.values.iter().exactly_one().map_err(|_| wrong("needs one value".to_owned()));
        let typed = |text: &String| {
            typed(base, text).map_err(|expected| wrong(format!("needs {expected}, not `{}`", excerpt(text))))
        };
        match self.operator {
            Empty | NotEmpty => each_cell(column, |text, _| text.is_empty() == (self.operator == Empty)),
            Contains => search::marks(
                std::slice::from_ref(column),
                only().and_then(|text| {
                    Some(text)
                        .filter(|text| !text.is_empty())
                        .ok_or_else(|| wrong("needs some text".to_owned()))
                })?,
            ),
            Is => {
                let wanted: HashSet<&str> = self.values.iter().map(String::as_str).collect();
                each_cell(column, |text, _| !text.is_empty() && wanted.contains(text))
            }
            StartsWith => {
                let pattern = search::literal(only()?)?;
                each_cell(column, |text, _| {
                    !text.is_empty() && pattern.find(text.as_bytes()).is_some_and(|hit| hit.start() == 0)
                })
            }
            Equals | NotEquals if self.values.is_empty() => Err(wrong("needs a value".to_owned())),
            Equals | NotEquals => {
                let wanted: Vec<String> = self.values.iter().map(typed).try_collect()?;
                let wanted: HashSet<String> =
                    wanted.iter().map(|text| canonical(text, &mut String::new()).to_owned()).collect();
                let is_within = |text: &str| {
                    base.is_date()
                        && [7, 10]
                            .iter()
                            .any(|&length| text.get(..length).is_some_and(|span| wanted.contains(span)))
                };
                each_cell(column, |text, scratch| {
                    (!text.is_empty() && (is_within(text) || wanted.contains(canonical(text, scratch))))
                        == (self.operator == Equals)
                })
            }
            Less | LessOrEqual | Greater | GreaterOrEqual => {
                let bound = typed(only()?)?;
                let passes = |order: Ordering| match self.operator {
                    Less => order.is_lt(),
                    LessOrEqual => order.is_le(),
                    Greater => order.is_gt(),
                    _ => order.is_ge(),
                };
                each_cell(column, |text, _| !text.is_empty() && passes(against(base, text, &bound)))
            }
        }
    }
}

/// The value as cells of the type are written, or else what was expected.
pub(super) fn typed(base: BaseType, text: &str) -> Result<String, &'static str> {
    let mut out = String::new();
    match base {
        BaseType::Text => out.push_str(text),
        BaseType::Decimal if let Some(number) = Plain::of(text.trim()) => number.reduced().write(&mut out),
        BaseType::Decimal => {
            number::parse(text, DecimalMark::Point, &mut out).ok_or("a number such as 1234.5")?;
        }
        BaseType::Date | BaseType::Timestamp => {
            let moment = date::parse(text)
                .and_then(|readings| readings.under(None))
                .ok_or("a date such as 2025-01-31")?;
            moment.write(moment.has_time() || text.contains(':'), &mut out);
        }
    }
    Ok(out)
}

/// A bound that names a day or a month stands for the whole of it.
fn against(base: BaseType, cell: &str, bound: &str) -> Ordering {
    let span =
        if base.is_date() && bound.len() <= 10 { cell.get(..bound.len()).unwrap_or(cell) } else { cell };
    order::compare(base, span, bound)
}

fn each_cell(column: &Column, test: impl Fn(&str, &mut String) -> bool + Sync) -> Result<Vec<bool>> {
    let all = |texts: &mut dyn Iterator<Item = &str>| {
        let scratch = &mut String::new();
        texts.map(|text| test(text, scratch)).collect_vec()
    };
    let known = column.dictionary().map(|dictionary| all(&mut dictionary.iter().flatten()));
    let parts = column.each_segment(|_, cells| {
        Ok(match (cells, &known) {
            (Cells::Coded { codes, .. }, Some(known)) => {
                codes.values().iter().map(|&code| known[code as usize]).collect()
            }
            _ => all(&mut cells.iter()),
        })
    })?;
    Ok(parts.concat())
}
