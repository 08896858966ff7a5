//! Puts a feed's exports in order of time, by their names.

use itertools::Itertools;

use crate::names::words;
use crate::values::date::MONTHS;

/// With no year, months further apart than this may lie on both sides of New Year.
const MOST_MONTHS_APART: u64 = 6;

/// What a name says of its time. The earlier field counts more.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    year: Option<u64>,
    month: Option<u64>,
    numbers: Vec<u64>,
    /// Below 0 for `old`, and above for `final` and the like.
    stage: i8,
}

/// The positions of the names. There are none if the names leave the order open.
pub fn oldest_first(names: &[String]) -> Option<Vec<usize>> {
    let order = |day_first: bool| {
        let stamps: Vec<Stamp> = names.iter().map(|name| stamp(name, day_first)).collect::<Option<_>>()?;
        let months = stamps.iter().filter(|stamp| stamp.year.is_none()).filter_map(|stamp| stamp.month);
        let is_clear = stamps.iter().map(|stamp| (stamp.year.is_some(), stamp.month.is_some())).all_equal()
            && stamps.iter().tuple_combinations().all(|(a, b)| a != b)
            && months.minmax().into_option().is_none_or(|(first, last)| last - first <= MOST_MONTHS_APART);
        Some(is_clear.then(|| (0..names.len()).sorted_by_key(|&position| &stamps[position]).collect_vec()))
    };
    [true, false].into_iter().filter_map(order).all_equal_value().ok()?
}

/// There is none if the name cannot be read with the day in that place.
fn stamp(name: &str, day_first: bool) -> Option<Stamp> {
    let mut stamp = Stamp::default();
    for word in words(name).iter().flat_map(|word| parts(word)) {
        let month = MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(word));
        match (word.parse::<u64>(), word) {
            (Ok(year), _) if is_year(word) && stamp.year.is_none() => {
                stamp.year = Some(year);
                // A year that comes last follows a day and a month, in either order.
                if let (None, [.., first, second]) = (stamp.month, &mut stamp.numbers[..]) {
                    if day_first {
                        std::mem::swap(first, second);
                    }
                    (*first <= 12).then_some(())?;
                }
            }
            (Ok(number), _) => stamp.numbers.push(number),
            (_, "old") => stamp.stage = -1,
            (_, "new" | "next" | "updated") => stamp.stage = 1,
            (_, "final" | "latest") => stamp.stage = 2,
            _ => stamp.month = stamp.month.or(month.map(|month| month as u64)),
        }
    }
    Some(stamp)
}

fn is_year(digits: &str) -> bool {
    digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"))
}

/// A date that is written in one run of digits, as its parts.
fn parts(word: &str) -> Vec<&str> {
    if word.len() < 6 || word.len() % 2 == 1 || !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return vec![word];
    }
    let pairs = |from: usize, to: usize| (from..to).step_by(2).map(|start| &word[start..start + 2]);
    match () {
        () if is_year(&word[..4]) && ("01"..="12").contains(&&word[4..6]) => {
            std::iter::once(&word[..4]).chain(pairs(4, word.len())).collect()
        }
        () if is_year(&word[4..]) => pairs(0, 4).chain([&word[4..]]).collect(),
        () => vec![word],
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::oldest_first;

    fn order(names: &str) -> Option<Vec<usize>> {
        oldest_first(&names.split(' ').map(str::to_owned).collect_vec())
    }

    #[test]
    fn names_are_ordered_by_their_dates_however_those_are_written() {
        for names in [
            "t_2025-01-31 t_20241231",
            "t_01-02-2025 t_31-01-2025",
            "t_01022025 t_12312024",
            "risk-april risk-march",
            "risk-jan-2025 risk-dec-2024",
            "2025/q1/risk 2024/q4/risk",
            "book-final book",
            "book book-old",
            "book_2025_v10 book_2025_v9",
        ] {
            assert_eq!(order(names), Some(vec![1, 0]), "{names}");
        }
    }

    #[test]
    fn names_that_leave_the_order_open_give_none() {
        for names in ["t_01-02-2025 t_02-01-2025", "risk-dec risk-jan", "risk risk-2024", "book book-copy"] {
            assert_eq!(order(names), None, "{names}");
        }
    }
}
