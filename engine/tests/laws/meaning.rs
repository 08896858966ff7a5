//! What a generated cell means, worked out with none of the engine's code.

use chrono::NaiveDate;

/// Two cells hold the same value if and only if their meanings are equal.
pub fn meaning(cell: &str) -> String {
    let cell = cell.trim();
    if cell == "NULL" {
        return String::new();
    }
    let date = ["%Y-%m-%d", "%d.%m.%Y", "%d-%b-%Y"]
        .iter()
        .find_map(|form| NaiveDate::parse_from_str(cell, form).ok());
    date.map(|date| date.to_string()).or_else(|| number(cell)).unwrap_or_else(|| {
        cell.chars().filter(|symbol| !" _,.".contains(*symbol)).flat_map(char::to_lowercase).collect()
    })
}

/// Works on the digits as text, so that a rounded value cannot pass for the original.
fn number(cell: &str) -> Option<String> {
    let sign = if cell.starts_with(['-', '(']) { "-" } else { "" };
    let digits = cell.trim_matches(['-', '(', ')']).replace(',', "");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let is_number =
        !whole.is_empty() && whole.chars().chain(fraction.chars()).all(|digit| digit.is_ascii_digit());
    is_number.then(|| format!("{sign}{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0')))
}

#[test]
fn the_oracle_forgives_spelling_and_nothing_else() {
    for (left, right) in
        [("(1,234.50)", "-1234.5"), ("03.04.2024", "03-Apr-2024"), ("Elm, Ltd.", "ELM_LTD"), ("0042", "42")]
    {
        assert_eq!(meaning(left), meaning(right));
    }
    for (left, right) in [("1.5", "15"), ("-1", "1"), ("0", ""), ("0.10000000000000000001", "0.1")] {
        assert_ne!(meaning(left), meaning(right));
    }
}
