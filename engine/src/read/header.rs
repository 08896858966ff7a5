//! Weighs whether a row names the columns beneath it. Each column votes.

use itertools::Itertools;

use super::kinds::Kind;
use super::records::Record;
use crate::values::is_blank;

/// The vote of a column's type, or of a value that recurs.
pub const STRONG: f64 = 2.0;
/// The vote of a column's lengths, letters or repetition, or of a word.
const FAIR: f64 = 1.0;
/// The vote of a mere likeness in spelling.
const FAINT: f64 = 0.3;
/// Most files have a header, so a row of plain words starts with this much.
pub const PRESUMPTION: f64 = 0.5;
/// More columns do not change the outcome.
const MOST_VOTERS: usize = 200;

/// Words that are common in the names of columns and rare in their cells.
const NAMING_WORDS: &str = "account address age amount author category city code col color colour column \
    comment comments country currency customer date department desc description email field firstname gender id \
    identifier item key kind label language lastname location name names nom note notes num number \
    phone price product qty quantity ref reference region role status surname symbol text ticker title type \
    url user username value";

/// Above zero, the row is a header.
pub fn score(row: Record, below: &[Record]) -> f64 {
    // A name that recurs in a repeated header, or in the header of a later section, is still a name.
    let mut below = below.iter().copied().filter(|other| !other.values().eq(row.values())).collect_vec();
    let voters = 0..row.fields().min(MOST_VOTERS);
    for index in voters.clone().filter(|&index| !row.cell(index).is_empty() && !has_digit(row.cell(index))) {
        if below.iter().filter(|other| has_digit(other.cell(index))).count() * 4 > below.len() * 3 {
            below.retain(|other| other.cell(index) != row.cell(index));
        }
    }
    let series = is_series(row);
    let whole = row.values().filter_map(|cell| cell.parse::<u32>().ok()).collect_vec();
    let rises = whole.len() >= 3 && whole.is_sorted_by(|a, b| a < b);
    let vote = |index| {
        let values = below.iter().map(|other| other.cell(index)).filter(|value| !is_blank(value));
        let (name, values) = (row.cell(index), values.collect_vec());
        // Tenors such as `1,2,3,5,10` stand above rates, which all have fractions.
        let above_fractions = rises
            && name.parse::<u32>().is_ok()
            && values.len() > 1
            && values.iter().all(|value| value.contains(['.', ',']));
        if above_fractions { FAIR } else { vote(name, &values, series) }
    };
    let presumption = if row.values().any(Kind::is_typed) { 0.0 } else { PRESUMPTION };
    voters.map(vote).sum::<f64>() + presumption
}

fn vote(name: &str, values: &[&str], series: bool) -> f64 {
    let Some(kind) = Kind::of(name) else {
        return if name.is_empty() { 0.0 } else { -FAINT };
    };
    let column = Kind::of_column(values.iter().copied());
    match (kind, column) {
        (Kind::Text, Some(Kind::Number | Kind::Date)) | (Kind::Date, Some(Kind::Number)) => STRONG,
        (Kind::Text, _) if values.contains(&name) => -STRONG,
        (Kind::Text, _) => spelling_vote(name, values) + if has_naming_word(name) { FAIR } else { 0.0 },
        (Kind::Number, _) if year(name).is_some() && !values.iter().any(|value| year(value).is_some()) => {
            if series {
                STRONG
            } else {
                -FAINT
            }
        }
        (Kind::Number, _) if series && year(name).is_none() => 0.0,
        (Kind::Number, _) if series && share(values, |value| year(value).is_some()) < 0.5 => FAIR,
        (_, None | Some(Kind::Text)) => -FAIR,
        _ => -STRONG,
    }
}

/// The vote of a column of text, on whether `name` is spelled as its values are.
fn spelling_vote(name: &str, values: &[&str]) -> f64 {
    let Some(first) = values.first() else {
        return 0.0;
    };
    let marks: [fn(&str) -> bool; 3] = [has_digit, |text| text.contains('@'), |text| text.contains("://")];
    let own = shape(name);
    let alike = share(values, |value| shape(value) == own);
    if let Some(mark) = marks.into_iter().rev().find(|&mark| share(values, mark) >= 0.9) {
        return match (mark(name), alike > 0.0) {
            (false, _) => FAIR,
            (true, true) => -FAIR,
            (true, false) => 0.0,
        };
    }
    let length = |text: &str| text.chars().count();
    let counts = values.iter().counts();
    if values.len() >= 3 && values.iter().all(|value| length(value) == length(first)) {
        let code = !first.contains(char::is_lowercase);
        match (length(name) == length(first) && alike > 0.0, code || values.len() >= 10) {
            (true, true) if counts.len() * 2 > values.len() => return -FAIR,
            (false, true) => return FAIR,
            _ => {}
        }
    }
    // Where every value recurs, a new one is unlikely to be data.
    if values.len() >= 8 && counts.values().all(|&count| count > 1) {
        return FAIR;
    }
    let identifier = name.starts_with(char::is_lowercase) && !name.contains(' ');
    if alike == 0.0 {
        if values.len() >= 10 { FAIR / 2.0 } else { FAINT }
    } else if identifier || values.len() < 2 {
        0.0
    } else {
        -FAINT
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|symbol: char| symbol.is_ascii_digit())
}

fn share(values: &[&str], test: impl Fn(&str) -> bool) -> f64 {
    values.iter().filter(|value| test(value)).count() as f64 / values.len().max(1) as f64
}

/// `Aa 9` for `Room 101`.
fn shape(text: &str) -> String {
    let class = |symbol: char| match symbol {
        _ if symbol.is_uppercase() => 'A',
        _ if symbol.is_alphabetic() => 'a',
        _ if symbol.is_numeric() => '9',
        _ => symbol,
    };
    text.chars().take(100).map(class).dedup().collect()
}

/// Whether the last word is a naming word, as in `Trade date`, `trade_date` and `TradeDate`.
fn has_naming_word(name: &str) -> bool {
    let name = name.trim_end_matches(|symbol: char| !symbol.is_alphabetic());
    let starts = name.char_indices().tuple_windows().filter(|&((_, before), (_, symbol))| {
        !before.is_alphabetic() || (before.is_lowercase() && symbol.is_uppercase())
    });
    let word = &name[starts.last().map_or(0, |(_, (at, _))| at)..];
    // `ID` alone among capitals is as likely to be Indonesia, and a sentence is no name.
    name.split(' ').count() <= 3
        && name != "ID"
        && NAMING_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn year(text: &str) -> Option<i64> {
    text.parse().ok().filter(|year| text.len() == 4 && (1900..=2100).contains(year))
}

/// Whether the row's numbers count in even steps, as `2023,2024` and `1,2,3` do.
fn is_series(row: Record) -> bool {
    let numbers = row.values().filter(|cell| Kind::of(cell) == Some(Kind::Number)).collect_vec();
    let Some(whole) = numbers.iter().map(|cell| cell.parse::<i32>().ok()).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let steps = whole.iter().tuple_windows().map(|(&a, &b)| i64::from(b) - i64::from(a)).collect_vec();
    if numbers.iter().all(|cell| year(cell).is_some()) {
        let rising = steps.iter().all(|step| (1..=10).contains(step));
        !steps.is_empty() && (rising || steps.iter().all(|step| (-10..=-1).contains(step)))
    } else {
        steps.len() >= 2 && steps.iter().all(|&step| step == 1)
    }
}
