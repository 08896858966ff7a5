//! Column types, as far as they mean the same in every system.

use serde::{Deserialize, Serialize};

/// Whose names for types, and whose SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Postgres,
    MySql,
    Sqlite,
    Mongo,
    Hive,
    /// Parquet, and what queries over files give.
    Arrow,
    /// Arrow's names, for types that were only inferred from text.
    Inferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    Boolean,
    Integer,
    Decimal,
    Float,
    Text,
    /// Text that is filled up with spaces.
    Padded,
    Uuid,
    Binary,
    Date,
    Timestamp,
    TimeOfDay,
    Json,
    /// Its system does not say, or it holds several.
    Unknown,
    /// It agrees only with a type of its own name.
    Other,
}

/// A size is missing where there is none to hold against another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Type {
    pub family: Family,
    /// Bits of an integer without its sign or of a float, digits before a decimal's point, or characters.
    size: Option<u32>,
    /// Digits after the point, of a decimal or of seconds.
    scale: Option<u32>,
    is_unsigned: bool,
    /// Whether a timestamp is an instant, and not a time on some wall clock.
    is_zoned: Option<bool>,
    is_inferred: bool,
}

const ANY: u32 = u32::MAX;

impl Family {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal | Self::Float)
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }

    fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Padded)
    }
}

impl Type {
    /// `declared` is in small letters.
    pub fn parse(declared: &str, dialect: Dialect) -> Self {
        use Dialect::*;
        let inner = declared.strip_prefix("dictionary(").and_then(|rest| rest.split_once(", "));
        let declared = inner.map_or(declared, |(_, values)| values.strip_suffix(')').unwrap_or(values));
        let name = declared.split(['(', ' ']).next().unwrap_or_default();
        let within = declared.split(['(', ')']).nth(1).unwrap_or_default();
        let [first, second] =
            [0, 1].map(|nth| within.split(',').nth(nth).and_then(|it| it.trim().parse::<u32>().ok()));
        let is_arrow = matches!(dialect, Arrow | Inferred);
        let is_unsigned = declared.contains("unsigned") || name.starts_with("uint");
        let integer = |bits: u32| (Family::Integer, Some(bits - u32::from(!is_unsigned)), None);
        let plain = |family| (family, None, None);
        let seconds = match dialect {
            Postgres => first.or(Some(6)),
            MySql => first.or(Some(0)),
            Mongo => Some(3),
            Arrow if within.starts_with("ms") => Some(3),
            Arrow if within.starts_with('s') => Some(0),
            _ => None,
        };
        let (family, size, scale) = match name {
            _ if declared.ends_with("[]") => plain(Family::Other),
            "bool" | "boolean" => plain(Family::Boolean),
            "tinyint" | "bit" if first == Some(1) => plain(Family::Boolean),
            "integer" if dialect == Sqlite => plain(Family::Integer),
            "int8" | "uint8" if is_arrow => integer(8),
            "tinyint" => integer(8),
            "smallint" | "int2" | "int16" | "uint16" => integer(16),
            "mediumint" => integer(24),
            "int" | "integer" | "int4" | "int32" | "uint32" => integer(32),
            "bigint" | "int8" | "int64" | "uint64" | "long" => integer(64),
            "year" | "bit" if dialect == MySql => plain(Family::Integer),
            "decimal" | "numeric" | "decimal32" | "decimal64" | "decimal128" | "decimal256" => match first {
                Some(digits) => {
                    (Family::Decimal, Some(digits.saturating_sub(second.unwrap_or(0))), second.or(Some(0)))
                }
                None if dialect == Postgres => (Family::Decimal, Some(ANY), Some(ANY)),
                None => plain(Family::Decimal),
            },
            "money" => (Family::Decimal, Some(17), Some(2)),
            "real" | "float" if dialect == Sqlite => (Family::Float, Some(53), None),
            "real" | "float" | "float4" | "float32" => (Family::Float, Some(24), None),
            "double" | "float8" | "float64" => (Family::Float, Some(53), None),
            "varchar" | "nvarchar" => (Family::Text, first.or(Some(ANY)), None),
            "character" if declared.contains("varying") => (Family::Text, first.or(Some(ANY)), None),
            "char" | "character" | "bpchar" | "nchar" => (Family::Padded, first, None),
            "tinytext" => (Family::Text, Some(255), None),
            "text" | "mediumtext" | "longtext" | "clob" | "citext" | "string" | "utf8" | "largeutf8"
            | "utf8view" => (Family::Text, Some(ANY), None),
            "enum" | "set" | "name" | "objectid" => plain(Family::Text),
            "uuid" => plain(Family::Uuid),
            _ if name.contains("binary") || name.ends_with("blob") => plain(Family::Binary),
            "bytea" | "bindata" => plain(Family::Binary),
            "date" if dialect == Mongo => (Family::Timestamp, None, seconds),
            "date" | "date32" | "date64" => plain(Family::Date),
            "timestamp" | "timestamptz" | "timestamp_ntz" | "datetime" => (Family::Timestamp, None, seconds),
            "time" | "time32" | "time64" => (Family::TimeOfDay, None, seconds),
            "json" | "jsonb" | "object" | "array" => plain(Family::Json),
            "" | "null" | "void" | "mixed" | "any" => plain(Family::Unknown),
            _ => plain(Family::Other),
        };
        let is_zoned = match dialect {
            Postgres => Some(name == "timestamptz" || declared.contains("with time zone")),
            MySql => Some(name == "timestamp"),
            Mongo => Some(true),
            Arrow => Some(within.contains('"')),
            Sqlite | Hive | Inferred => None,
        };
        let is_inferred = dialect == Inferred;
        let [size, scale] = [size, scale].map(|size| size.filter(|_| !is_inferred));
        Self { family, size, scale, is_unsigned, is_zoned, is_inferred }
    }

    /// Why a column of the `target` type could not hold every value of this one, as the same kind of value.
    pub(super) fn misfit(self, target: Self) -> Option<&'static str> {
        use Family::*;
        let is_less = |theirs: Option<u32>, ours: Option<u32>| theirs.zip(ours).is_some_and(|(a, b)| a < b);
        let narrower = |is_narrower: bool| is_narrower.then_some("The target's is narrower");
        let loses_sign = target.is_unsigned && !self.is_unsigned && !self.is_inferred;
        let digits = self.size.map(|bits| (f64::from(bits) * 2f64.log10()).ceil() as u32);
        let (ours, theirs) = (self.family, target.family);
        match (ours, theirs) {
            (Unknown, _) | (_, Unknown) => None,
            // Text in a file says nothing of a type: `42` can be a code, and `10.00` be written `10`.
            _ if (self.is_inferred && theirs.is_text())
                || (target.is_inferred && !(ours.is_number() || ours.is_time())) =>
            {
                None
            }
            (Integer, Boolean) | (Text, Boolean | Uuid | Json | TimeOfDay) if self.is_inferred => None,
            (_, _)
                if target.is_inferred
                    && ((ours.is_number() && theirs.is_number()) || (ours.is_time() && theirs.is_time())) =>
            {
                None
            }
            (Integer | Decimal, Float) if self.is_inferred => None,
            (Timestamp, Timestamp) if self.is_zoned.zip(target.is_zoned).is_some_and(|(a, b)| a != b) => {
                Some("Only one of them has a time zone")
            }
            (Integer, Decimal) => narrower(is_less(target.size, digits) || loses_sign),
            (Integer, Float) => narrower(is_less(target.size, self.size)),
            (Decimal, Integer) if self.scale == Some(0) => {
                narrower(is_less(target.size.map(|bits| bits * 3 / 10), self.size))
            }
            (Uuid, Text | Padded) => narrower(is_less(target.size, Some(36))),
            (Date, Timestamp) | (Json, Text) => None,
            _ if ours == theirs || (ours.is_text() && theirs.is_text()) => {
                narrower(is_less(target.size, self.size) || is_less(target.scale, self.scale) || loses_sign)
            }
            _ => Some("They are different kinds of type"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Dialect::*;
    use super::Type;

    #[test]
    fn a_type_agrees_with_one_that_holds_all_its_values() {
        let cases = [
            (("int4", Postgres), ("int(11)", MySql), true),
            (("integer", Postgres), ("bigint", Hive), true),
            (("int8", Postgres), ("int", MySql), false),
            (("int8", Arrow), ("smallint", Postgres), true),
            (("int(10) unsigned", MySql), ("integer", Postgres), false),
            (("integer", Postgres), ("bigint(20) unsigned", MySql), false),
            (("integer", Postgres), ("decimal(10,0)", MySql), true),
            (("bigint", Postgres), ("double", MySql), false),
            (("numeric(18,4)", Postgres), ("decimal(18,2)", MySql), false),
            (("numeric(18,2)", Postgres), ("decimal(18,4)", MySql), false),
            (("numeric(18,2)", Postgres), ("decimal128(38, 4)", Arrow), true),
            (("numeric", Postgres), ("decimal(65,30)", MySql), false),
            (("numeric(9,2)", Postgres), ("double", Mongo), false),
            (("boolean", Postgres), ("tinyint(1)", MySql), true),
            (("character varying(20)", Postgres), ("varchar(10)", MySql), false),
            (("varchar(10)", MySql), ("dictionary(uint16, utf8)", Arrow), true),
            (("timestamp with time zone", Postgres), ("timestamp(6)", MySql), true),
            (("timestamp with time zone", Postgres), ("datetime(6)", MySql), false),
            (("timestamp without time zone", Postgres), ("datetime", MySql), false),
            (("date", Mongo), ("timestamp(µs, \"utc\")", Arrow), true),
            (("integer[]", Postgres), ("int", MySql), false),
            (("int64", Inferred), ("smallint", Postgres), true),
            (("utf8", Inferred), ("integer", Postgres), false),
            (("numeric(9,2)", Postgres), ("int64", Inferred), true),
            (("date", Postgres), ("utf8", Inferred), false),
        ];
        for (source, target, agrees) in cases {
            let misfit = Type::parse(source.0, source.1).misfit(Type::parse(target.0, target.1));
            assert_eq!(misfit.is_none(), agrees, "{source:?} to {target:?}");
        }
    }
}
