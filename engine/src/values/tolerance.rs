//! How far two numbers may differ and still count as equal.

use std::fmt;
use std::str::FromStr;

use datafusion::arrow::datatypes::i256;
use serde::{Deserialize, Serialize};

use super::number::{self, DecimalMark, Plain};

/// An amount such as `0.01`, or a share of the larger number such as `0.1%`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Tolerance {
    amount: String,
    percent: bool,
}

impl Tolerance {
    /// The arithmetic is exact. What is not a number, or is too long for it, is not within any tolerance.
    pub fn allows(&self, left: &str, right: &str) -> bool {
        self.check(left, right).unwrap_or(false)
    }

    fn check(&self, left: &str, right: &str) -> Option<bool> {
        let (left, right) = (Plain::of(left)?.reduced(), Plain::of(right)?.reduced());
        let scale = left.fraction.len().max(right.fraction.len());
        Some(self.allows_units(left.units(scale)?, right.units(scale)?, scale))
    }

    /// For numbers in units of the `scale`-th decimal place.
    pub fn allows_units(&self, left: i128, right: i128, scale: usize) -> bool {
        self.check_units(i256::from_i128(left), i256::from_i128(right), scale).unwrap_or(false)
    }

    /// In those units: a distance from a number beyond which no other is allowed. It only bounds a search.
    pub fn reach(&self, from: i128, scale: usize) -> i128 {
        let amount: f64 = self.amount.parse().unwrap_or(f64::INFINITY);
        let reach = match self.percent {
            true if amount >= 100.0 => f64::INFINITY,
            true => from.unsigned_abs() as f64 * amount / (100.0 - amount),
            false => amount * 10f64.powi(scale as i32),
        };
        (reach * 1.000_001 + 1.0) as i128
    }

    fn check_units(&self, left: i256, right: i256, scale: usize) -> Option<bool> {
        let amount = Plain::of(&self.amount)?.reduced();
        let power = |places: usize| i256::from_i128(10).checked_pow(places.try_into().ok()?);
        let gap = left.checked_sub(right)?.checked_abs()?.checked_mul(power(amount.fraction.len())?)?;
        let amount = i256::from_i128(amount.units(amount.fraction.len())?);
        Some(if self.percent {
            gap.checked_mul(power(2)?)?
                <= amount.checked_mul(left.checked_abs()?.max(right.checked_abs()?))?
        } else {
            gap <= amount.checked_mul(power(scale)?)?
        })
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (digits, mut amount) = (text.trim().strip_suffix('%'), String::new());
        number::parse(digits.unwrap_or(text), DecimalMark::Point, &mut amount)
            .filter(|_| !amount.starts_with('-'))
            .map(|_| Self { amount, percent: digits.is_some() })
            .ok_or_else(|| {
                format!("`{text}` is not a tolerance: write an amount such as 0.01, or a share such as 0.1%")
            })
    }
}

impl TryFrom<String> for Tolerance {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Tolerance> for String {
    fn from(tolerance: Tolerance) -> Self {
        tolerance.to_string()
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.amount, if self.percent { "%" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::Tolerance;

    fn allows(tolerance: &str, left: &str, right: &str) -> bool {
        tolerance.parse::<Tolerance>().unwrap().allows(left, right)
    }

    #[test]
    fn the_boundary_is_exact_and_included() {
        assert!(allows("0.1", "0.3", "0.2"));
        assert!(!allows("0.1", "0.3000000000000000001", "0.2"));
        assert!(allows("1%", "-100", "-99"));
        assert!(!allows("1%", "100", "98.99"));
    }

    #[test]
    fn zero_passes_against_zero_and_nothing_passes_against_a_number() {
        assert!(allows("0.1%", "0", "0.00"));
        assert!(!allows("100%", "", "1"));
        assert!(!allows("100%", "NaN", "1"));
    }
}
