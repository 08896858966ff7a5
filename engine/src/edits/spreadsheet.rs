//! What a spreadsheet does to a cell by itself, which is no edit.

use chrono::{Datelike, NaiveDateTime, TimeDelta, Timelike};
use encoding_rs::Encoding;

use super::Style;
use crate::values::number::{self, Plain};
use crate::values::{BaseType, DateOrder, DecimalMark, date};

/// The significant digits that a spreadsheet keeps.
const KEPT_DIGITS: usize = 15;
/// The digits of a fraction that it writes to a CSV file, under its General format.
const SHOWN_DIGITS: usize = 10;

/// One column of a source, and the same column of its working copy.
#[derive(Clone, Debug)]
pub struct Saving {
    pub source: Style,
    pub copy: Style,
    /// The copy's encoding, if that cannot hold every character.
    pub narrow: Option<&'static Encoding>,
}

impl Saving {
    /// Whether opening the source and saving it could have turned `before` into `after`.
    pub fn explains(&self, before: &str, after: &str) -> bool {
        before == after
            || self.is_same_number(before, after)
            || self.is_same_moment(before, after)
            || (matches!(after, "TRUE" | "FALSE") && before.eq_ignore_ascii_case(after))
            || self.is_same_text(before, after)
    }

    fn is_same_number(&self, before: &str, after: &str) -> bool {
        // Among codes and words, a mark that a person took out was no thousands separator.
        let is_bare =
            |text: &str| text.trim().bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE%".contains(&byte));
        if self.source.base != BaseType::Decimal && !is_bare(before) {
            return false;
        }
        let Some((ours, currency)) = amount(before, self.source.mark) else { return false };
        // Text that it does not take for a number, it leaves with the mark that it had.
        let Some((theirs, other)) = amount(after, self.copy.mark).or_else(|| amount(after, self.source.mark))
        else {
            return false;
        };
        let (Some(ours), Some(theirs)) = (Plain::of(&ours), Plain::of(&theirs)) else { return false };
        if theirs.is_padded() || currency.zip(other).is_some_and(|(a, b)| a != b) {
            return false;
        }
        let (ours, theirs) = (Digits::of(ours), Digits::of(theirs));
        let shown = after
            .split_once(['E', 'e'])
            .map(|(mantissa, _)| mantissa.bytes().filter(u8::is_ascii_digit).count());
        let kept = theirs.digits.len().max(KEPT_DIGITS);
        let general =
            SHOWN_DIGITS.saturating_add_signed((ours.point - 1).min(0)).max(ours.point.max(0).unsigned_abs());
        theirs == ours
            || theirs == ours.cut(kept, false)
            || [Some(kept), Some(general), shown]
                .into_iter()
                .flatten()
                .any(|length| theirs == ours.cut(length, true))
    }

    fn is_same_moment(&self, before: &str, after: &str) -> bool {
        let moments = |text: &str, order: Option<DateOrder>| {
            let clock = || text.contains(':').then(|| date::parse(&format!("2000-01-01 {}", text.trim())))?;
            let readings = date::parse(text).or_else(clock);
            let orders = [DateOrder::DayFirst, DateOrder::MonthFirst].map(|each| order.or(Some(each)));
            orders.map(|order| Some(readings?.under(order)?.at))
        };
        let is_same = |ours: NaiveDateTime, theirs: NaiveDateTime| {
            // A year of two digits says nothing of the century.
            let is_short =
                (ours.year() - theirs.year()).abs() == 100 && !after.contains(&theirs.year().to_string());
            let theirs = theirs.with_year(ours.year()).filter(|_| is_short).unwrap_or(theirs);
            let lost = ours - theirs;
            lost.is_zero()
                || (theirs.nanosecond() == 0 && lost.abs() < TimeDelta::seconds(1))
                || (after.matches(':').count() == 1
                    && (TimeDelta::zero()..TimeDelta::minutes(1)).contains(&lost))
        };
        let (ours, serial) = (moments(before, self.source.order), self.copy.serial(after));
        // Where neither file shows its order, both are taken to have the same.
        ours.iter().any(Option::is_some)
            && moments(serial.as_deref().unwrap_or(after), self.copy.order)
                .into_iter()
                .zip(ours)
                .any(|(theirs, ours)| ours.zip(theirs).is_some_and(|(ours, theirs)| is_same(ours, theirs)))
    }

    /// Line breaks change with the system. A character that the encoding lacks becomes `?`, and one
    /// that was read in the wrong encoding becomes `\u{fffd}` or several others.
    fn is_same_text(&self, before: &str, after: &str) -> bool {
        let is_lost = |symbol: char| {
            self.narrow.is_some_and(|encoding| encoding.encode(symbol.encode_utf8(&mut [0; 4])).2)
        };
        let is_kept = |symbol: char, other: char| {
            other == symbol
                || (other == '?' && is_lost(symbol))
                || (other == '\u{fffd}' && !symbol.is_ascii())
        };
        let mut theirs = after.chars().filter(|&symbol| symbol != '\r');
        let mut ours = before.chars().filter(|&symbol| symbol != '\r');
        (ours.all(|symbol| theirs.next().is_some_and(|other| is_kept(symbol, other)))
            && theirs.next().is_none())
            || (!before.is_ascii()
                && encoding_rs::WINDOWS_1252.decode_without_bom_handling(before.as_bytes()).0 == after)
    }

    /// What a spreadsheet of another country would wrongly take a cell for: a plain decimal, or the
    /// end of an ISO date. A person could type the same, so it takes a whole column to tell.
    pub fn misreadings(&self, before: &str) -> Vec<String> {
        let own = self.source.read(before).filter(|_| self.source.base != BaseType::Text);
        let number = |mark| Style::plain(BaseType::Decimal).read_as(mark, None).read(before);
        let day = |text: &str, order| {
            Style::plain(BaseType::Date).read_as(self.source.mark, Some(order)).read(text)
        };
        let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
        let mut all = Vec::from_iter(
            [DecimalMark::Point, DecimalMark::Comma]
                .into_iter()
                .filter_map(number)
                .filter(|read| !read.contains('.') && before.contains([',', '.'])),
        );
        all.extend(
            orders.iter().filter_map(|&order| day(before, order)).filter(|_| self.source.order.is_some()),
        );
        // `Apr-21` and `1-2` become a day of the year in which the file was opened.
        if let Some(mark) = before.chars().find(|mark| "-/".contains(*mark)).filter(|_| before.len() <= 7) {
            let in_leap_year = orders.iter().filter_map(|&order| day(&format!("{before}{mark}2000"), order));
            all.extend(in_leap_year.filter_map(|iso| iso.get("2000".len()..).map(str::to_owned)));
        }
        all.retain(|read| {
            !read.is_empty() && own.as_deref().is_none_or(|own| !crate::values::agree(own, read))
        });
        all
    }

    pub fn is_misread(&self, before: &str, after: &str) -> bool {
        let misreadings = self.misreadings(before);
        let as_day = |order| Style::plain(BaseType::Date).read_as(self.copy.mark, Some(order)).read(after);
        let days = [DateOrder::DayFirst, DateOrder::MonthFirst]
            .map(|order| as_day(self.copy.order.unwrap_or(order)));
        let number = Style::plain(BaseType::Decimal).read(after);
        misreadings.iter().any(|read| {
            number.as_ref() == Some(read)
                || days.iter().flatten().any(|day| day.ends_with(read) && read.contains('-'))
        })
    }
}

/// A cell's plain decimal, with any leading zeros, and its currency.
fn amount(text: &str, mark: DecimalMark) -> Option<(String, Option<char>)> {
    let (text, mut out) = (text.trim(), String::new());
    let bare = text.strip_prefix('+').unwrap_or(text);
    if Plain::of(bare).is_some_and(|number| number.fraction.is_empty() || mark == DecimalMark::Point) {
        return Some((bare.to_owned(), None));
    }
    let spelling = match text.strip_suffix('%') {
        Some(share) => number::parse(&format!("{}e-2", share.trim_end()), mark, &mut out),
        None => number::parse(text, mark, &mut out),
    };
    spelling.map(|spelling| (out, spelling.currency))
}

/// A number's significant digits, and how many places from the first of them its point stands.
#[derive(Clone, PartialEq)]
struct Digits {
    negative: bool,
    digits: Vec<u8>,
    point: isize,
}

impl Digits {
    fn of(number: Plain) -> Self {
        let Plain { negative, whole, fraction } = number.reduced();
        let all = [whole, fraction].concat();
        let digits = all.trim_start_matches('0');
        let point = whole.len() as isize - (all.len() - digits.len()) as isize;
        Self { negative, digits: digits.trim_end_matches('0').into(), point }
    }

    fn cut(&self, length: usize, rounds: bool) -> Self {
        let mut cut = self.clone();
        cut.digits.truncate(length);
        let goes_up = rounds && self.digits.get(length).is_some_and(|&next| next >= b'5');
        while cut.digits.pop_if(|last| *last == if goes_up { b'9' } else { b'0' }).is_some() {}
        match cut.digits.last_mut() {
            Some(last) => *last += u8::from(goes_up),
            None if goes_up => (cut.digits, cut.point) = (vec![b'1'], cut.point + 1),
            None => {}
        }
        cut
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saving(base: BaseType) -> Saving {
        let copy = Style::plain(base).read_as(DecimalMark::Point, Some(DateOrder::MonthFirst));
        Saving { source: Style::plain(base), copy, narrow: Some(encoding_rs::WINDOWS_1252) }
    }

    #[test]
    fn what_a_spreadsheet_does_by_itself_is_explained() {
        let cases = [
            ("007", "7"),
            ("1.50", "1.5"),
            ("+4420794600", "4420794600"),
            ("12345678901234567890", "12345678901234500000"),
            ("12345678901234567890", "12345678901234600000"),
            ("12345678901234567890", "1.23457E+19"),
            ("9999999999999999", "1E+16"),
            ("0.0123456789012", "0.012345679"),
            ("123456789.12", "123456789.1"),
            ("12E4", "1.20E+05"),
            ("5%", "5.00%"),
            ("5%", "0.05"),
            ("2025-03-04", "3/4/2025"),
            ("1957-03-04", "3/4/57"),
            ("2025-03-04 10:15:30", "3/4/2025 10:15"),
            ("2025-03", "Mar-25"),
            ("09:05", "9:05"),
            ("true", "TRUE"),
            ("Łódź", "?ód?"),
            ("a\r\nb", "a\nb"),
            ("Zürich", "ZÃ¼rich"),
            ("Zürich", "Z\u{fffd}rich"),
        ];
        for (before, after) in cases {
            assert!(saving(BaseType::Text).explains(before, after), "{before} to {after}");
        }
        assert!(saving(BaseType::Decimal).explains("(1,234.50)", "-1234.5"));
    }

    #[test]
    fn what_a_spreadsheet_of_another_country_takes_a_cell_for_is_known() {
        let mut dates = saving(BaseType::Date);
        dates.source = dates.source.read_as(DecimalMark::Point, Some(DateOrder::DayFirst));
        let text = saving(BaseType::Text);
        assert!(dates.is_misread("05/03/2025", "2025-05-03") && dates.is_misread("Apr-21", "4/21/2027"));
        assert!(text.is_misread("40,127", "40127") && text.is_misread("1-2", "2027-01-02"));
        assert!(dates.misreadings("25/03/2025").is_empty() && dates.misreadings("03/03/2025").is_empty());
        assert!(!dates.is_misread("05/03/2025", "2025-05-04") && !text.is_misread("40,127", "40128"));
    }

    #[test]
    fn what_a_person_does_is_not() {
        let cases = [
            ("7", "007"),
            ("12345678901234567890", "12345678901234567891"),
            ("1234567890.12", "1234567890.13"),
            ("1.2345", "1.23"),
            ("123456789012345", "123456789012000"),
            ("-5", "5"),
            ("555 123", "555123"),
            ("2025-03-04", "4/3/2025"),
            ("1957-03-04", "3/4/2057"),
            ("2025-03-04 10:15:30", "3/4/2025"),
            ("Acme Ltd", "ACME LTD"),
            ("Acme Ltd", "Acme Ltd."),
            ("Acme ", "Acme"),
            ("café", "caf?"),
            ("N/A", ""),
        ];
        for (before, after) in cases {
            assert!(!saving(BaseType::Text).explains(before, after), "{before} to {after}");
        }
        assert!(!saving(BaseType::Decimal).explains("$12", "€12"));
    }
}
