//! The statements that every SQL system is asked. Users' names and values stay text in them.

use converge_engine::checks::{Dialect, Family, Heading, write_hex};
use converge_engine::values::number::Plain;
use itertools::Itertools;

use super::Ask;

pub(super) struct Sql(pub Dialect);

impl Sql {
    /// Systems that have a catalogue answer `Tables` and `Columns` from that.
    pub fn statement(&self, ask: Ask<'_>) -> String {
        let random = if matches!(self.0, Dialect::MySql | Dialect::Hive) { "rand()" } else { "random()" };
        match ask {
            Ask::Tables => "SHOW TABLES".to_owned(),
            Ask::Count(table) => format!("SELECT count(*) FROM {}", self.table(table)),
            Ask::Columns(table) => format!("SELECT * FROM {} LIMIT 0", self.table(table)),
            Ask::Rows(table, None) => format!("SELECT * FROM {}", self.table(table)),
            Ask::Rows(table, Some(rows)) => {
                format!("SELECT * FROM {} ORDER BY {random} LIMIT {rows}", self.table(table))
            }
            Ask::Keyed { table, key, values } => {
                format!("SELECT * FROM {} WHERE {}", self.table(table), self.having(key, values))
            }
            Ask::Query(query) => query.trim().trim_end_matches(';').to_owned(),
        }
    }

    fn name(&self, name: &str) -> String {
        let quote =
            if matches!(self.0, Dialect::MySql | Dialect::Hive | Dialect::Sqlite) { "`" } else { "\"" };
        let name = name.replace(quote, &quote.repeat(2));
        // Hive fills in variables even within a name.
        format!("{quote}{}{quote}", if self.0 == Dialect::Hive { name.replace("${", "$ {") } else { name })
    }

    /// The first dot parts a schema from its table, unless it is within double quotes.
    pub fn table(&self, table: &str) -> String {
        let has_schemas = matches!(self.0, Dialect::Postgres | Dialect::MySql | Dialect::Hive);
        let is_outside = |&place: &usize| table[..place].matches('"').count().is_multiple_of(2);
        let dot = table.match_indices('.').map(|(place, _)| place).find(is_outside).filter(|_| has_schemas);
        let parts = dot.map_or(vec![table], |dot| vec![&table[..dot], &table[dot + 1..]]);
        let bare = |part: &str| match part.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) if has_schemas => inner.replace("\"\"", "\""),
            _ => part.to_owned(),
        };
        parts.into_iter().map(|part| self.name(&bare(part))).join(".")
    }

    pub fn text(&self, text: &str) -> String {
        let hex = || {
            let mut digits = String::new();
            write_hex(text.as_bytes(), &mut digits);
            digits.split_off(2)
        };
        // What a backslash means depends on the server's settings.
        match self.0 {
            Dialect::MySql if text.contains(['\\', '\0']) => format!("_utf8mb4 X'{}'", hex()),
            Dialect::Hive if text.contains(['\\', '\'', '$']) => {
                format!("decode(unhex('{}'), 'UTF-8')", hex())
            }
            _ => format!("'{}'", text.replace('\'', "''")),
        }
    }

    /// There is none if a column of this type cannot have the value.
    fn literal(&self, text: &str, family: Family) -> Option<String> {
        let digits =
            text.strip_prefix("\\x").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        match family {
            _ if family.is_number() => Plain::of(text).map(|_| text.to_owned()),
            Family::Boolean => Some(matches!(text, "true" | "1").to_string()),
            Family::Binary if self.0 != Dialect::Postgres && digits.is_some() => {
                digits.map(|it| format!("X'{it}'"))
            }
            Family::Timestamp => Some(self.text(text.replacen('T', " ", 1).trim_end_matches('Z'))),
            _ => Some(self.text(text)),
        }
    }

    fn having(&self, key: &[Heading], values: &[Vec<Option<&str>>]) -> String {
        let test = |(part, value): (&Heading, &Option<&str>)| match value {
            None => Some(format!("{} IS NULL", self.name(&part.name))),
            Some(text) => {
                Some(format!("{} = {}", self.name(&part.name), self.literal(text, part.kind.family)?))
            }
        };
        let (listed, others): (Vec<_>, Vec<_>) = values.iter().partition(|row| matches!(row[..], [Some(_)]));
        let listed = listed.iter().filter_map(|row| self.literal(row[0]?, key[0].kind.family)).join(", ");
        let listed = (!listed.is_empty()).then(|| format!("{} IN ({listed})", self.name(&key[0].name)));
        let others =
            others.iter().filter_map(|row| key.iter().zip(*row).map(test).collect::<Option<Vec<_>>>());
        let tests =
            listed.into_iter().chain(others.map(|tests| format!("({})", tests.join(" AND ")))).join(" OR ");
        if tests.is_empty() { "1 = 0".to_owned() } else { tests }
    }
}
