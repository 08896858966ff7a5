//! Numbers and lists as they appear in sentences.

use itertools::Itertools;

/// `1,234,567`
pub fn number(count: impl TryInto<u64>) -> String {
    let digits = count.try_into().unwrap_or_default().to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// `1 row`, `2,000 rows`
pub fn count(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or_default();
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `98.2%`. Only all is `100%`, and only none is `0%`.
pub fn percent(part: u64, whole: u64) -> String {
    match u128::from(part) * 1000 / u128::from(whole.max(1)) {
        0 if part > 0 => "under 0.1%".to_owned(),
        tenths if tenths % 10 == 0 => format!("{}%", tenths / 10),
        tenths => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

/// `a, b and c`
pub fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    match items.into_iter().collect_vec().as_slice() {
        [] => String::new(),
        [only] => only.to_string(),
        [most @ .., last] => format!("{} and {last}", most.iter().join(", ")),
    }
}

/// A cell or name short enough to quote in a message, on one line.
pub fn excerpt(text: &str) -> String {
    const MOST_CHARS: usize = 80;
    shortened(text, MOST_CHARS).replace(char::is_control, " ")
}

/// With a capital at its start.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The first characters of a text, with `…` if there are more.
pub fn shortened(text: &str, most: usize) -> String {
    text.chars().take(most).chain(text.chars().nth(most).map(|_| '…')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_never_rounded_to_all_or_none() {
        assert_eq!(
            [percent(9999, 10_000), percent(1, 10_000), percent(5, 5)],
            ["99.9%", "under 0.1%", "100%"]
        );
    }

    #[test]
    fn counts_have_separators_and_plurals() {
        assert_eq!([count(1, "row"), count(1_234_567, "row")], ["1 row", "1,234,567 rows"]);
    }
}
