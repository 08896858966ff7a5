//! Tells a trailer, such as a count or a row of totals, from a table's last row.

use itertools::Itertools;

use super::kinds::{Kind, Kinds};
use super::records::Record;

/// Words that announce the number of rows.
const COUNTING: &str = "trailer trl tlr trlr footer eof count rowcount recordcount rows row records lines";
/// Words that announce sums or the end.
const CLOSING: &str = "total totals subtotal sum summe gesamt totaal totale end";
/// Words that only come with the others.
const FILLING: &str =
    "grand sub of file report data number no record s affected selected returned exported all";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn words(record: Record<'_>) -> impl Iterator<Item = &str> {
    let labels = record.values().filter(|value| !Kind::is_typed(value));
    labels
        .flat_map(|label| label.split(|symbol: char| !symbol.is_alphabetic()))
        .filter(|word| !word.is_empty())
}

/// Whether the record holds only a trailer's words, numbers and dates, and does not start with a value.
pub fn is_labelled(record: Record) -> bool {
    let telling = |word: &str| is_among(COUNTING, word) || is_among(CLOSING, word);
    let announced = ["TRAILER", "TRL", "TRLR", "FOOTER"].contains(&record.cell(0));
    let worded =
        words(record).any(telling) && words(record).all(|word| telling(word) || is_among(FILLING, word));
    announced || (worded && !record.values().next().is_some_and(Kind::is_typed))
}

/// Whether the last record of a table with `rows` other rows is a trailer.
pub fn is_trailer(record: Record, kinds: &Kinds, rows: u64) -> bool {
    let (first, width) = (record.cell(0), kinds.columns.len());
    let misfit = kinds.misfit(record).is_some();
    let counts_rows = stated_counts(record).contains(&rows);
    if is_labelled(record) {
        // A lone word at the foot of one column is as likely to be a value, and `Row 7` too.
        let counted = counts_rows && words(record).any(|word| is_among(COUNTING, word) && word.len() > 3);
        let announced = first.starts_with("TRAILER") && !stated_counts(record).is_empty();
        return misfit || kinds.has_gap(record) || record.fields() > width || counted || announced;
    }
    if first == "T" && record.fields() < width && counts_rows {
        return true;
    }
    let remark = first.contains(": ") || record.is_remark() || !first.contains(char::is_alphanumeric);
    record.filled() == 1
        && Kind::of(first) == Some(Kind::Text)
        && kinds.is_sparser(record)
        && (remark || (misfit && first.contains(' ')))
}

/// The number of rows that a trailer states, unless it is `rows`.
pub fn other_count(record: Record, rows: u64) -> Option<u64> {
    let counts = stated_counts(record);
    let counting = words(record).any(|word| is_among(COUNTING, word));
    counts.first().copied().filter(|_| counting && !counts.contains(&rows))
}

/// The whole numbers in a record, dates apart.
fn stated_counts(record: Record) -> Vec<u64> {
    let parts = record.values().flat_map(|value| value.split([' ', '|', ';', '\t', '=', '(', ')']));
    let numbers = parts.map(|part| {
        let part =
            part.trim_start_matches(|symbol: char| symbol.is_alphabetic() || matches!(symbol, ':' | ','));
        part.replace(',', "")
    });
    let is_date = |digits: &str| digits.len() == 8 && crate::values::date::parse(digits).is_some();
    numbers.filter(|digits| !is_date(digits)).filter_map(|digits| digits.parse().ok()).collect_vec()
}
