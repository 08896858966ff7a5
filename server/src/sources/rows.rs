//! What the three drivers of sqlx share.

use converge_engine::checks::{Dialect, Heading, Rows};
use futures::TryStreamExt;
use futures::stream::BoxStream;
use sqlx::{AssertSqlSafe, Column, Database, Executor, RawSql, Row, SqlSafeStr, Statement, TypeInfo};

use super::{Ask, Fallible, NO_QUERY};

/// As plain text, so that values arrive as text too and no decoder rounds them.
fn raw(statement: &str) -> RawSql {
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
fn headings(columns: &[impl Column], dialect: Dialect) -> Fallible<Vec<Heading>> {
    if columns.is_empty() {
        return Err(NO_QUERY.to_owned());
    }
    Ok(columns.iter().map(|column| Heading::new(column.name(), column.type_info().name(), dialect)).collect())
}

/// `push` adds one cell. With no headings, they are the first row's.
async fn collect<R: Row>(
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

/// How one system is asked.
pub(super) struct Driver<D: Database> {
    pub dialect: Dialect,
    /// Starts a transaction that cannot write.
    pub begin: &'static str,
    /// The field of its catalogue that marks a key.
    pub key_field: usize,
    pub push: fn(&D::Row, usize, &mut Rows) -> Fallible<()>,
}

impl<D: Database> Driver<D>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    /// For Converge's own statements.
    pub async fn plain(&self, connection: &mut D::Connection, statement: &str) -> Fallible<Rows> {
        collect(connection.fetch(raw(statement)), (Vec::new(), self.dialect), self.push).await
    }

    pub async fn fetch(
        &self,
        connection: &mut D::Connection,
        ask: Ask<'_>,
        statement: &str,
    ) -> Fallible<Rows> {
        match ask {
            Ask::Tables | Ask::Count(_) => return self.plain(connection, statement).await,
            Ask::Columns(_) => {
                return described(&self.plain(connection, statement).await?, self.key_field, self.dialect);
            }
            _ => self.plain(connection, self.begin).await?,
        };
        // Only a single statement can be prepared, and the rollback undoes any setting that it changes.
        let prepared =
            connection.prepare(AssertSqlSafe(statement.to_owned()).into_sql_str()).await.map_err(cause)?;
        let known = headings(prepared.columns(), self.dialect)?;
        let rows = collect(connection.fetch(raw(statement)), (known, self.dialect), self.push).await?;
        self.plain(connection, "ROLLBACK").await.map(|_| rows)
    }
}

/// From a catalogue's rows, which start with each column's name and type. One field says `PRI` of the key's.
fn described(catalogue: &Rows, key_field: usize, dialect: Dialect) -> Fallible<Rows> {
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
