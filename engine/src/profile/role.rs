//! What a column is for, as far as its name and values show. It decides how good a key it makes.

use super::Statistics;
use crate::Settings;
use crate::names::{has_word, words};
use crate::values::{BaseType, Values};

/// Words that mark an identifier, besides the user's `prefer_words`.
const ID_WORDS: [&str; 13] =
    ["id", "code", "cd", "key", "ref", "reference", "no", "nr", "nbr", "seq", "sequence", "uuid", "guid"];
/// Words that mark a column as the position of its row.
const POSITION_WORDS: [&str; 7] = ["row", "rownum", "rowid", "line", "index", "idx", "unnamed"];
/// Words that any table could use for a column of its own.
const GENERIC_WORDS: [&str; 12] =
    ["name", "column", "col", "field", "value", "type", "record", "serial", "pk", "rank", "count", "n"];
/// Whole numbers that fill less than this share of their range are amounts, not numbering.
const DENSE: f64 = 0.1;
/// Text with this share of words and phrases holds names or remarks, not codes.
const PROSE: f64 = 0.5;
/// Words that mark whole numbers as amounts, however they are spread.
const AMOUNT_WORDS: [&str; 16] = [
    "actual", "age", "amount", "amt", "balance", "budget", "cost", "count", "notional", "price", "qty",
    "quantity", "sales", "size", "total", "volume",
];
/// Words that mark digits as a code, where they could pass for a date or a decimal.
const CODE_WORDS: [&str; 6] = ["account", "acct", "section", "sku", "sortcode", "version"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Role {
    Identifier,
    Date,
    FreeText,
    /// Whole numbers that count something.
    Quantity,
    /// Numbers with fractions.
    Amount,
    /// 1, 2, 3 and so on down the file.
    Counter,
}

impl Role {
    pub(super) fn of(
        name: &str,
        headerless: bool,
        values: &Values,
        statistics: &Statistics,
        settings: &Settings,
    ) -> Self {
        let id = is_named_as_id(name, settings);
        match values.matches_as {
            BaseType::Date | BaseType::Timestamp => Self::Date,
            BaseType::Decimal if values.extent.scale > 0 && !id => Self::Amount,
            _ if values.base == BaseType::Decimal => {
                let [min, max] = [&statistics.min, &statistics.max]
                    .map(|end| end.as_ref().and_then(|end| end.parse::<i64>().ok()));
                let span = min.zip(max).map_or(f64::INFINITY, |(min, max)| max as f64 - min as f64 + 1.0);
                let counts =
                    matches!(min, Some(0 | 1)) && span == values.rows() as f64 && !statistics.has_repeats();
                let sparse = (statistics.distinct as f64) < DENSE * span
                    && statistics.lengths.0 != statistics.lengths.1;
                match () {
                    () if counts && !headerless && (!id || is_position(name, settings)) => Self::Counter,
                    () if !id
                        && (sparse || has_word(name, &AMOUNT_WORDS) || min.is_some_and(i64::is_negative)) =>
                    {
                        Self::Quantity
                    }
                    () => Self::Identifier,
                }
            }
            _ if statistics.prose >= PROSE && !id && statistics.lengths.0 != statistics.lengths.1 => {
                Self::FreeText
            }
            _ => Self::Identifier,
        }
    }
}

pub fn is_named_as_id(name: &str, settings: &Settings) -> bool {
    // `Number of shares` counts something.
    let counts =
        words(name).windows(2).any(|pair| pair[1] == "of" && matches!(&*pair[0], "number" | "num" | "no"));
    !counts && (has_word(name, &settings.prefer_words) || has_word(name, &ID_WORDS))
}

pub(super) fn is_named_as_code(name: &str, settings: &Settings) -> bool {
    let last = words(name).pop().unwrap_or_default();
    (is_named_as_id(&last, settings) || CODE_WORDS.contains(&&*last)) && !has_word(name, &["date", "day"])
}

fn is_position(name: &str, settings: &Settings) -> bool {
    has_word(name, &POSITION_WORDS) && is_generic(name, settings)
}

/// Whether a name says nothing of what it names: `id` or `Row Number`, but not `supplierID`.
pub fn is_generic(name: &str, settings: &Settings) -> bool {
    words(name).iter().all(|word| {
        word.len() == 1
            || word.bytes().all(|byte| byte.is_ascii_digit())
            || is_named_as_id(word, settings)
            || POSITION_WORDS.contains(&&**word)
            || GENERIC_WORDS.contains(&&**word)
    })
}
