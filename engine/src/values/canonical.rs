//! The form in which values are compared.

use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use super::number::Plain;
use crate::Result;
use crate::table::Column;

/// Numbers by value, ISO dates by instant, and text without case, spacing and light punctuation.
///
/// It needs no type, because typed columns are already plain decimals and ISO dates.
pub fn canonical<'a>(text: &'a str, out: &'a mut String) -> &'a str {
    let trimmed = super::trimmed(text);
    out.clear();
    if let Some(number) = Plain::of(trimmed) {
        return number.shortest(trimmed, out);
    } else if is_iso(trimmed) {
        let instant = trimmed.strip_suffix('Z').unwrap_or(trimmed);
        return instant.strip_suffix("T00:00:00").unwrap_or(instant);
    } else if trimmed.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        out.push_str(trimmed);
        out.make_ascii_uppercase();
        return if out.is_empty() { text } else { out };
    } else if trimmed.is_ascii() {
        fold(trimmed.chars().map(|symbol| symbol.to_ascii_uppercase()), out);
    } else {
        fold(trimmed.nfkc().flat_map(char::to_uppercase), out);
    }
    if trimmed.contains('(') && is_bracketed_amount(trimmed) {
        out.insert(0, '-');
    }
    // A cell of punctuation alone is still a value.
    if out.is_empty() { text } else { out }
}

/// A hash of each cell's canonical form. An empty cell has 0.
pub fn canonical_hashes(column: &Column) -> Result<Vec<u64>> {
    Ok(column.map_values(canonical_hash)?.into_vec())
}

#[inline]
pub fn canonical_hash(text: &str, scratch: &mut String) -> u64 {
    if text.is_empty() { 0 } else { xxh3_64(canonical(text, scratch).as_bytes()).max(1) }
}

/// Whether two cells mean the same.
pub fn agree(left: &str, right: &str) -> bool {
    left == right
        || agree_canonical(canonical(left, &mut String::new()), canonical(right, &mut String::new()))
}

/// As `agree`, for cells in canonical form. A month agrees with every day in it.
#[inline]
pub(super) fn agree_canonical(left: &str, right: &str) -> bool {
    let within = |month: &str, day: &str| month.len() == 7 && day.starts_with(month) && is_iso(day);
    left == right || within(left, right) || within(right, left)
}

/// `(5%)` and `USD (7.00)` are losses, though their column is text.
fn is_bracketed_amount(text: &str) -> bool {
    let Some((before, (inner, after))) =
        text.split_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    else {
        return false;
    };
    let unit = || before.trim().chars().chain(after.trim().chars());
    inner.contains(|symbol: char| symbol.is_ascii_digit())
        && !inner.contains(char::is_alphabetic)
        && unit().count() <= 3
        && unit().all(|symbol| !symbol.is_lowercase() && !symbol.is_numeric())
}

fn is_iso(text: &str) -> bool {
    const SHAPE: &[u8] = b"0000-00-00T00:00:00";
    let fits = |(byte, shape): (u8, &u8)| if *shape == b'0' { byte.is_ascii_digit() } else { byte == *shape };
    (text.len() == 10 || text.len() >= SHAPE.len()) && text.bytes().zip(SHAPE).all(fits)
}

fn fold(symbols: impl Iterator<Item = char>, out: &mut String) {
    // Marks wait at the end of `out` until the next symbol shows whether they count.
    let (mut kept, mut previous, mut last_two) = (0, None::<char>, [' '; 2]);
    for symbol in symbols.map(|symbol| if matches!(symbol, '‐' | '–' | '—' | '−') { '-' } else { symbol })
    {
        match symbol {
            '"' | '\'' | '‘' | '’' | '“' | '”' | '(' | ')' | '[' | ']' | '{' | '}' => {}
            '.' | ',' | '-' | '_' => out.push(symbol),
            _ if symbol.is_whitespace() => {}
            _ => {
                // The sign of `EUR -5` and the point of `$.5` belong to the number.
                let starts_number = symbol.is_ascii_digit()
                    && matches!(last_two[1], '-' | '.')
                    && !last_two[0].is_alphanumeric();
                match previous {
                    None => out.retain(|mark| mark != '_'),
                    Some(digit) if digit.is_ascii_digit() && symbol.is_ascii_digit() => {}
                    Some(_) if starts_number => {
                        out.replace_range(kept.., if last_two[1] == '-' { "-" } else { "." })
                    }
                    Some(_) => out.truncate(kept),
                }
                out.push(symbol);
                (kept, previous) = (out.len(), Some(symbol));
            }
        }
        last_two = [last_two[1], symbol];
    }
    if out.len() > kept {
        let tail = out.split_off(kept).replace('_', "");
        out.push_str(tail.strip_suffix('.').unwrap_or(&tail));
    }
}

#[cfg(test)]
mod tests {
    use super::agree;

    #[test]
    fn spellings_of_one_value_agree() {
        for (left, right) in [
            ("1.50", "1.5"),
            ("004", "4"),
            ("-0.0", "0"),
            ("2024-01-31", "2024-01-31T00:00:00"),
            ("2024-01", "2024-01-31"),
            ("ACME, Ltd.", "acme_ltd"),
            ("Bank, N.A.", "BANK_N_A_"),
            ("Café (Paris)", "CAFE\u{301} PARIS"),
            ("Straße", "STRASSE"),
        ] {
            assert!(agree(left, right), "{left} and {right}");
        }
    }

    #[test]
    fn signs_symbols_and_marks_between_digits_count() {
        for (left, right) in [
            ("-0.19", "0.19"),
            ("1.5", "15"),
            ("v1.5", "v15"),
            ("1-23", "12-3"),
            ("EUR -5", "EUR 5"),
            ("USD .5", "USD 5"),
            ("(100.00) USD", "100.00 USD"),
            ("(5%)", "5%"),
            ("BBB+", "BBB-"),
            ("BBB-", "BBB"),
            ("$", "€"),
            ("東京", "大阪"),
            (".", "_"),
            ("2024-01", "2024-02-01"),
            ("12345678901234567890", "12345678901234567891"),
        ] {
            assert!(!agree(left, right), "{left} and {right}");
        }
    }
}
