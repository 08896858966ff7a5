//! A result's columns, and its values as text.

use std::borrow::Cow;
use std::fmt::{Display, LowerExp};

use super::Error;
use super::value::Value;

/// In the order of the protocol's type numbers.
const TYPE_NAMES: [&str; 23] = [
    "boolean",
    "tinyint",
    "smallint",
    "int",
    "bigint",
    "float",
    "double",
    "string",
    "timestamp",
    "binary",
    "array",
    "map",
    "struct",
    "uniontype",
    "user-defined",
    "decimal",
    "void",
    "date",
    "varchar",
    "char",
    "interval_year_month",
    "interval_day_time",
    "timestamp with local time zone",
];
/// The member of the protocol's column union that holds bytes. Text has another.
const BINARY_COLUMN: i16 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Without the `table.` that Hive puts in front.
    pub name: String,
    /// Such as `int`, `decimal(18,2)` or `varchar(20)`.
    pub declared: String,
}

/// Spark never puts a table in front of a name, so a dot in one of its names is part of the name.
pub(super) fn fields(metadata: &Value, are_qualified: bool) -> Result<Vec<Field>, Error> {
    let field = |column: &Value| {
        let name = column.field(1)?.as_str()?;
        let name = if are_qualified { unqualified(name) } else { name };
        Some(Field { name: name.to_owned(), declared: declared(column.field(2)?)? })
    };
    let columns = metadata.field(2).and_then(|schema| schema.field(1)?.as_list());
    let fields = columns.and_then(|columns| columns.iter().map(field).collect());
    fields.ok_or_else(|| Error::malformed("it does not describe the columns"))
}

fn unqualified(name: &str) -> &str {
    let is_table = |word: &str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
    name.split_once('.').filter(|(table, _)| is_table(table)).map_or(name, |(_, column)| column)
}

fn declared(description: &Value) -> Option<String> {
    let entry = description.field(1)?.as_list()?.first()?;
    // Hive and Spark describe even arrays and maps as primitive, and send them as text.
    let Some(primitive) = entry.field(1) else { return Some("unknown".into()) };
    let number = usize::try_from(primitive.field(1)?.as_i32()?).ok()?;
    let name = TYPE_NAMES.get(number).unwrap_or(&"unknown");
    let qualifier = |key| primitive.field(2)?.field(1)?.entry(key)?.field(1)?.as_i32();
    Some(match (qualifier("precision"), qualifier("characterMaximumLength")) {
        (Some(precision), _) => format!("{name}({precision},{})", qualifier("scale").unwrap_or(0)),
        (None, Some(length)) => format!("{name}({length})"),
        (None, None) => (*name).to_owned(),
    })
}

/// The rows of one fetch, which arrive column by column.
pub(super) struct Batch<'a> {
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    values: &'a [Value],
    /// A bit for each row, lowest first. Trailing zero bytes may be left off.
    nulls: &'a [u8],
    is_binary: bool,
    is_float: bool,
}

impl<'a> Batch<'a> {
    pub fn new(reply: &'a Value, fields: &[Field]) -> Result<Self, Error> {
        let set = reply.field(3).ok_or_else(|| Error::malformed("it holds no batch of rows"))?;
        let list = |id| set.field(id).and_then(Value::as_list).unwrap_or_default();
        // Taking either of these layouts for an empty batch would cut the result short.
        if set.field(4).and_then(Value::as_bytes).is_some_and(|packed| !packed.is_empty()) {
            return Err(Error::PackedRows);
        }
        if !list(2).is_empty() {
            return Err(Error::malformed("its values come by row, not by column"));
        }

        let sent = list(3);
        if !sent.is_empty() && sent.len() != fields.len() {
            return Err(Error::malformed(format!("it has {} columns, not {}", sent.len(), fields.len())));
        }
        let columns = sent.iter().zip(fields).map(|(union, field)| Column::new(union, field));
        let columns: Option<Vec<_>> = columns.collect();
        let batch = Self { columns: columns.ok_or_else(|| Error::malformed("a column has no values"))? };
        if batch.columns.iter().any(|column| column.values.len() != batch.rows()) {
            return Err(Error::malformed("its columns differ in length"));
        }
        Ok(batch)
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// Returns false if `row` did.
    pub fn each_row(&self, row: &mut dyn FnMut(&[Option<&str>]) -> bool) -> Result<bool, Error> {
        for index in 0..self.rows() {
            let texts =
                self.columns.iter().map(|column| column.text(index)).collect::<Result<Vec<_>, _>>()?;
            if !row(&texts.iter().map(Option::as_deref).collect::<Vec<_>>()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl<'a> Column<'a> {
    fn new(union: &'a Value, field: &Field) -> Option<Self> {
        let (member, column) = union.fields().first()?;
        Some(Self {
            values: column.field(1)?.as_list()?,
            nulls: column.field(2)?.as_bytes()?,
            is_binary: *member == BINARY_COLUMN,
            is_float: field.declared == "float",
        })
    }

    fn text(&self, row: usize) -> Result<Option<Cow<'a, str>>, Error> {
        if self.nulls.get(row / 8).is_some_and(|bits| bits & (1 << (row % 8)) != 0) {
            return Ok(None);
        }
        Ok(Some(match &self.values[row] {
            Value::Bool(value) => if *value { "true" } else { "false" }.into(),
            Value::I8(value) => value.to_string().into(),
            Value::I16(value) => value.to_string().into(),
            Value::I32(value) => value.to_string().into(),
            Value::I64(value) => value.to_string().into(),
            // Floats travel as doubles, in which 0.1 can become 0.10000000149011612.
            Value::Double(value) if self.is_float => shortest(*value as f32).into(),
            Value::Double(value) => shortest(*value).into(),
            Value::Bytes(bytes) if self.is_binary => hex(bytes).into(),
            Value::Bytes(bytes) => {
                str::from_utf8(bytes).map_err(|_| Error::malformed("a text is not UTF-8"))?.into()
            }
            _ => return Err(Error::malformed("a column holds nested values")),
        }))
    }
}

/// The fewest digits that read back as the same number, with an exponent only at the extremes.
fn shortest<F: Copy + Display + LowerExp + Into<f64>>(number: F) -> String {
    match number.into() {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        wide if wide == 0.0 || (1e-7..1e21).contains(&wide.abs()) => number.to_string(),
        _ => format!("{number:e}"),
    }
}

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    "\\x".chars().chain(digits.filter_map(|digit| char::from_digit(digit.into(), 16))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_their_fewest_digits() {
        assert_eq!(shortest(0.1_f32), "0.1");
        let texts = [100.0, 1e300, 5e-324, f64::NAN, f64::NEG_INFINITY].map(shortest);
        assert_eq!(texts, ["100", "1e300", "5e-324", "NaN", "-Infinity"]);
    }

    #[test]
    fn only_a_table_is_taken_off_a_name() {
        assert_eq!(
            ["trades.id", "id", "sum(t.x)", "t.a.b"].map(unqualified),
            ["id", "id", "sum(t.x)", "a.b"]
        );
    }
}
