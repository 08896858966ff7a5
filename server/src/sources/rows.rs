//! What the three drivers of sqlx share.

use converge_engine::checks::{Dialect, Heading, Rows};
use futures::TryStreamExt;
use futures::stream::BoxStream;
use sqlx::{AssertSqlSafe, Column, RawSql, Row, TypeInfo};

use super::{Fallible, NO_QUERY};

/// As plain text, so that values arrive as text too and no decoder rounds them.
pub(super) fn raw(statement: &str) -> RawSql {
    sqlx::raw_sql(AssertSqlSafe(statement.to_owned()))
}

pub(super) fn cause(error: sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(error) => error.message().to_owned(),
        sqlx::Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            "the connection was lost".to_owned()
        }
        sqlx::Error::Io(error) => format!("the connection failed: {error}"),
        other => other.to_string(),
    }
}

/// A statement that gives no columns is run only for its effect, and so is refused.
pub(super) fn headings(columns: &[impl Column], dialect: Dialect) -> Fallible<Vec<Heading>> {
    if columns.is_empty() {
        return Err(NO_QUERY.to_owned());
    }
    Ok(columns.iter().map(|column| Heading::new(column.name(), column.type_info().name(), dialect)).collect())
}

/// `push` adds one cell. With no headings, they are the first row's.
pub(super) async fn collect<R: Row>(
    mut stream: BoxStream<'_, sqlx::Result<R>>,
    (known, dialect): (Vec<Heading>, Dialect),
    push: impl Fn(&R, usize, &mut Rows) -> Fallible<()>,
) -> Fallible<Rows> {
    let mut rows = Rows::new(known);
    while let Some(row) = stream.try_next().await.map_err(cause)? {
        if rows.headings.is_empty() {
            rows.headings = headings(row.columns(), dialect)?;
        }
        if row.len() != rows.headings.len() {
            return Err("its columns changed while it ran".to_owned());
        }
        (0..row.len()).try_for_each(|column| push(&row, column, &mut rows))?;
    }
    Ok(rows)
}

/// From a catalogue's rows, which start with each column's name and type. One field says `PRI` of the key's.
pub(super) fn described(catalogue: &Rows, key_field: usize, dialect: Dialect) -> Fallible<Rows> {
    let heading = |row: usize| {
        let [name, declared, key] =
            [0, 1, key_field].map(|field| catalogue.cell(row, field).unwrap_or_default());
        Heading { is_key: key == "PRI", ..Heading::new(name, declared, dialect) }
    };
    if catalogue.is_empty() {
        return Err("there is no such table".to_owned());
    }
    Ok(Rows::new((0..catalogue.len()).map(heading).collect()))
}
