//! For systems that have no read-only transaction: whether some SQL can only read.

use datafusion::sql::sqlparser::dialect::{HiveDialect, SQLiteDialect};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};

use super::Dialect;

/// It goes by words and not by grammar, so that no system's own syntax is refused.
pub fn is_one_query(sql: &str, dialect: Dialect) -> bool {
    let tokens = match dialect {
        // Hive lets a backslash escape a quote, and fills in `${…}` before it parses.
        Dialect::Hive if sql.contains("\\'") || sql.contains("\\\"") || sql.contains("${") => return false,
        Dialect::Hive if sql.contains("/*") || sql.contains("\\\n") => return false,
        Dialect::Hive => Tokenizer::new(&HiveDialect {}, &sql.replace('\r', "\n")).tokenize(),
        _ => Tokenizer::new(&SQLiteDialect {}, sql).tokenize(),
    };
    let Ok(mut tokens) = tokens else { return false };
    tokens.retain(|token| !matches!(token, Token::Whitespace(_) | Token::LParen));
    while tokens.pop_if(|token| *token == Token::SemiColon).is_some() {}
    let is =
        |token: &Token, any: &[Keyword]| matches!(token, Token::Word(word) if any.contains(&word.keyword));
    let writes = [Keyword::INSERT, Keyword::UPDATE, Keyword::DELETE, Keyword::MERGE, Keyword::INTO];
    tokens.first().is_some_and(|first| is(first, &[Keyword::SELECT, Keyword::WITH, Keyword::VALUES]))
        && tokens.iter().all(|token| *token != Token::SemiColon && !is(token, &writes))
}

#[cfg(test)]
mod tests {
    use super::{Dialect, is_one_query};

    #[test]
    fn only_one_statement_that_reads_is_a_query() {
        let reads =
            ["SELECT 1;", " -- why\n(select ';' AS `insert`)", "WITH a AS (SELECT 1) SELECT * FROM a"];
        let others = [
            "",
            "DROP TABLE t",
            "SELECT 1; ATTACH 'x' AS x",
            "WITH a AS (SELECT 1) INSERT INTO t SELECT 1",
            "SELECT '",
        ];
        for dialect in [Dialect::Sqlite, Dialect::Hive] {
            assert!(reads.iter().all(|sql| is_one_query(sql, dialect)));
            assert!(!others.iter().any(|sql| is_one_query(sql, dialect)));
        }
        assert!(!is_one_query(r"WITH a AS (SELECT '\'') INSERT INTO t SELECT 1 -- '", Dialect::Hive));
    }
}
