//! Numbers as people write them, and the plain decimals that they become.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::head::{HEAD_BYTES, head, leading_digits, position};

/// A larger exponent would spell out to more digits than any real amount has.
const LARGEST_EXPONENT: i32 = 330;
/// `+` before this many digits or more is a telephone number.
const TELEPHONE_DIGITS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DecimalMark {
    #[default]
    Point,
    Comma,
}

/// Digits with an optional minus sign and decimal point, split into their parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plain<'a> {
    pub negative: bool,
    pub whole: &'a str,
    pub fraction: &'a str,
}

impl<'a> Plain<'a> {
    /// Leading zeros are allowed here, because digits compare by value whatever their type.
    #[inline(always)]
    pub fn of(text: &'a str) -> Option<Self> {
        let negative = text.starts_with('-');
        let digits = &text[usize::from(negative)..];
        let (whole, rest) = digits.split_at(leading_digits(digits.as_bytes()));
        let fraction = match rest.strip_prefix('.') {
            Some(fraction) if is_digits(fraction) => fraction,
            _ if rest.is_empty() => rest,
            _ => return None,
        };
        (!whole.is_empty()).then_some(Self { negative, whole, fraction })
    }

    /// Zeros before the first digit mark a code, such as `0870`.
    #[inline]
    pub fn is_padded(self) -> bool {
        self.whole.len() > 1 && self.whole.starts_with('0')
    }

    /// The same value with no needless zeros, so that equal values have equal parts.
    #[inline]
    pub fn reduced(self) -> Self {
        let whole = &self.whole[self.whole.bytes().take_while(|&digit| digit == b'0').count()..];
        let zeros = self.fraction.bytes().rev().take_while(|&digit| digit == b'0').count();
        let fraction = &self.fraction[..self.fraction.len() - zeros];
        Self { negative: self.negative && !(whole.is_empty() && fraction.is_empty()), whole, fraction }
    }

    /// The reduced spelling of the text that it was read from: a part of that if it can be, or else in `out`.
    #[inline]
    pub fn shortest<'t>(self, text: &'t str, out: &'t mut String) -> &'t str {
        let reduced = self.reduced();
        if self.is_padded() || reduced.negative != self.negative {
            out.clear();
            reduced.write(out);
            return out;
        }
        let has_lost_point = reduced.fraction.is_empty() && !self.fraction.is_empty();
        &text[..text.len() - (self.fraction.len() - reduced.fraction.len()) - usize::from(has_lost_point)]
    }

    pub fn write(self, out: &mut String) {
        out.extend(self.negative.then_some('-'));
        out.push_str(if self.whole.is_empty() { "0" } else { self.whole });
        if !self.fraction.is_empty() {
            out.push('.');
            out.push_str(self.fraction);
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let (a, b) = (self.reduced(), other.reduced());
        b.negative.cmp(&a.negative).then_with(|| {
            let size = (a.whole.len(), a.whole, a.fraction).cmp(&(b.whole.len(), b.whole, b.fraction));
            if a.negative { size.reverse() } else { size }
        })
    }

    /// As `compare`, but `1.5` comes before `1.50`, and there are no leading zeros. Most pairs differ in sign or in length,
    /// which settles it without reading their digits.
    #[inline]
    pub fn order(left: &str, right: &str) -> Ordering {
        let size = |text: &str| {
            (text.starts_with('-'), text.bytes().position(|byte| byte == b'.').unwrap_or(text.len()))
        };
        match (size(left), size(right)) {
            ((false, ours), (false, theirs)) => (ours, left).cmp(&(theirs, right)),
            ((true, ours), (true, theirs)) => (theirs, right).cmp(&(ours, left)),
            ((ours, _), (theirs, _)) => theirs.cmp(&ours),
        }
    }

    /// A number that is never higher for a text that `order` puts earlier, and seldom equal.
    #[inline(always)]
    pub fn rank(text: &str) -> u128 {
        let head = head(text.as_bytes());
        let size = position(head, b'.').min(text.len());
        let magnitude = (size as u128) << 120 | if size < HEAD_BYTES { head.swap_bytes() >> 8 } else { 0 };
        if text.starts_with('-') { !magnitude >> 1 } else { 1 << 127 | magnitude }
    }

    /// The value in units of the `scale`-th decimal place, if that is exact and fits.
    #[inline]
    pub fn units(self, scale: usize) -> Option<i128> {
        let written = if self.whole.len() + self.fraction.len() < 19 {
            let add = |sum, digits: &str| {
                digits.bytes().fold(sum, |sum: i64, digit| sum * 10 + i64::from(digit - b'0'))
            };
            add(add(0, self.whole), self.fraction).into()
        } else {
            let mut digits = self.whole.bytes().chain(self.fraction.bytes());
            digits.try_fold(0i128, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?
        };
        let size = match scale.checked_sub(self.fraction.len())? {
            0 => written,
            missing => written.checked_mul(10i128.checked_pow(missing.try_into().ok()?)?)?,
        };
        Some(if self.negative { -size } else { size })
    }
}

/// The plain decimal of so many units of the `scale`-th decimal place.
pub fn from_units(units: i128, scale: usize) -> String {
    let digits = format!("{:0>width$}", units.unsigned_abs(), width = scale + 1);
    let ((whole, fraction), mut out) = (digits.split_at(digits.len() - scale), String::new());
    Plain { negative: units < 0, whole, fraction }.write(&mut out);
    out
}

/// What a number's spelling showed besides its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    pub currency: Option<char>,
    /// An exponent with no decimal mark and no sign, as in the code `12E4`.
    pub could_be_code: bool,
}

/// Reads a number, and replaces `out` with its plain decimal. Zeros after the mark are kept.
pub fn parse(text: &str, mark: DecimalMark, out: &mut String) -> Option<Spelling> {
    // Most numbers are whole and plain already.
    if text.len() <= 18 && matches!(text.as_bytes().first(), Some(b'1'..=b'9')) && is_digits(text) {
        text.clone_into(out);
        return Some(Spelling::default());
    }
    let (body, negative, currency) = unwrap(super::trimmed(text))?;
    let (digits, exponent) =
        body.split_once(['e', 'E']).map_or((body, None), |(digits, power)| (digits, Some(power)));
    let mark_char = if mark == DecimalMark::Point { '.' } else { ',' };
    let (whole, fraction) =
        digits.split_once(mark_char).map_or((digits, None), |(whole, rest)| (whole, Some(rest)));
    if fraction.is_some_and(|fraction| !is_digits(fraction)) || (whole.is_empty() && fraction.is_none()) {
        return None;
    }
    if !(whole.is_empty() || whole == "0" || is_grouped(whole, mark_char)) {
        return None;
    }
    if text.trim_start().starts_with('+')
        && fraction.is_none()
        && whole.len() >= TELEPHONE_DIGITS
        && !whole.contains([',', '.'])
    {
        return None;
    }
    let power = exponent.map_or(Some(0), |power| power.parse::<i32>().ok())?;
    if !(-LARGEST_EXPONENT..=LARGEST_EXPONENT).contains(&power) {
        return None;
    }

    out.clear();
    out.extend(whole.chars().filter(char::is_ascii_digit));
    let point = out.len() as i64 + i64::from(power);
    out.push_str(fraction.unwrap_or(""));
    place_point(out, point);
    if negative {
        out.insert(0, '-');
    }
    let could_be_code = fraction.is_none() && exponent.is_some_and(is_digits);
    Some(Spelling { currency, could_be_code })
}

/// Takes off the sign and the currency symbol, in whichever order they were written.
fn unwrap(mut text: &str) -> Option<(&str, bool, Option<char>)> {
    const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];
    let (mut sign, mut currency) = (None, None);
    loop {
        let (first, last) = (text.chars().next()?, text.chars().next_back()?);
        let (after_first, before_last) = (&text[first.len_utf8()..], &text[..text.len() - last.len_utf8()]);
        text = match (first, last) {
            ('(', ')') if sign.replace(true).is_none() => after_first.strip_suffix(')')?,
            ('-' | '−' | '+', _) if sign.replace(first != '+').is_none() => after_first,
            (_, '-') if sign.replace(true).is_none() => before_last,
            _ if CURRENCIES.contains(&first) && currency.replace(first).is_none() => after_first.trim_start(),
            _ if CURRENCIES.contains(&last) && currency.replace(last).is_none() => before_last.trim_end(),
            ('0'..='9' | '.' | ',', '0'..='9') => return Some((text, sign == Some(true), currency)),
            _ => return None,
        };
    }
}

#[inline(always)]
fn is_digits(text: &str) -> bool {
    !text.is_empty() && leading_digits(text.as_bytes()) == text.len()
}

/// Digits with no leading zero: bare, in thousands, or in the Indian groups of `12,34,567`.
fn is_grouped(whole: &str, mark: char) -> bool {
    if whole.starts_with('0') {
        return false;
    }
    let Some(separator) = whole.chars().find(|symbol| !symbol.is_ascii_digit()) else {
        return true;
    };
    if separator == mark || !matches!(separator, ',' | '.' | ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’') {
        return false;
    }
    let mut groups = whole.split(separator);
    let (first, last) = (groups.next().unwrap_or(""), groups.next_back().unwrap_or(""));
    let all_of = |size: usize| {
        first.len() <= size && groups.clone().all(|group| group.len() == size && is_digits(group))
    };
    is_digits(first) && last.len() == 3 && is_digits(last) && (all_of(3) || (separator == ',' && all_of(2)))
}

/// Puts the point after `point` of the digits, adding the zeros that this needs.
fn place_point(digits: &mut String, point: i64) {
    if point <= 0 {
        digits.insert_str(0, &format!("0.{}", "0".repeat(point.unsigned_abs() as usize)));
        return;
    }
    let point = point as usize;
    digits.extend(std::iter::repeat_n('0', point.saturating_sub(digits.len())));
    if point < digits.len() {
        digits.insert(point, '.');
    }
    let zeros = digits[..point - 1].bytes().take_while(|&digit| digit == b'0').count();
    digits.drain(..zeros);
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    fn read(text: &str, mark: DecimalMark) -> Option<String> {
        let mut out = String::new();
        parse(text, mark, &mut out).map(|_| out)
    }

    #[test]
    fn written_numbers_become_plain_decimals() {
        for (text, mark, plain) in [
            ("1,234.50", Point, "1234.50"),
            ("1.234,50", Comma, "1234.50"),
            ("1 234,50", Comma, "1234.50"),
            ("12,34,567", Point, "1234567"),
            ("1'234.5", Point, "1234.5"),
            ("(12.00)", Point, "-12.00"),
            ("12.00-", Point, "-12.00"),
            ("-$12", Point, "-12"),
            ("($1,200)", Point, "-1200"),
            ("12,5 €", Comma, "12.5"),
            ("1.2e3", Point, "1200"),
            ("0.5E+1", Point, "5"),
            ("1.25e-3", Point, "0.00125"),
            (".5", Point, "0.5"),
            (" +7 ", Point, "7"),
        ] {
            assert_eq!(read(text, mark).as_deref(), Some(plain), "{text}");
        }
    }

    #[test]
    fn codes_are_not_numbers() {
        for text in [
            "0870",
            "3D10",
            "1,23",
            "1.2.3",
            "--1",
            "-",
            "$",
            "()",
            "1-2",
            "+442079460000",
            "1e999",
            "12%",
            "$1$",
        ] {
            assert_eq!(read(text, Point), None, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(2048))]

        #[test]
        fn ranks_follow_the_order_and_the_shortest_spelling_is_the_reduced_one(
            texts in proptest::array::uniform2("-?([019]{1,2}|[19]{14,17})(\\.[05]{1,3})?"),
        ) {
            let ([left, right], mut reduced) = (&texts, String::new());
            proptest::prop_assert!(Plain::order(left, right).is_ge() || Plain::rank(left) <= Plain::rank(right));
            let number = Plain::of(left).unwrap();
            number.reduced().write(&mut reduced);
            proptest::prop_assert_eq!(number.shortest(left, &mut String::new()).to_owned(), reduced);
        }
    }

    #[test]
    fn decimals_order_by_value() {
        let sorted = ["-10", "-9.5", "-9", "-0.19", "0", "0.19", "0.2", "9", "10"];
        assert!(sorted.windows(2).all(|pair| Plain::order(pair[0], pair[1]).is_lt()));
    }
}
