//! The one test against chance, which every rule applies to its own baseline.

use foldhash::HashMap;

/// Chance gives a result this surprising about once in a thousand tries (e⁷).
pub const SURPRISING: f64 = 7.0;

/// How often something held, and how often it would by chance.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub held: f64,
    pub tried: f64,
    pub by_chance: f64,
}

impl Trial {
    /// The share of the way from chance to always. This is Cohen's kappa.
    pub fn lift(self) -> f64 {
        if self.by_chance >= 1.0 || self.tried == 0.0 {
            0.0
        } else {
            (self.held / self.tried - self.by_chance) / (1.0 - self.by_chance)
        }
    }

    /// Chance does at least this well with a probability under e to the minus this (Chernoff's bound).
    pub fn surprise(self) -> f64 {
        let term = |seen: f64, expected: f64| {
            if seen <= 0.0 { 0.0 } else { seen * (seen / expected.max(f64::MIN_POSITIVE)).ln() }
        };
        let seen = (self.held / self.tried).min(1.0);
        if self.lift() <= 0.0 {
            0.0
        } else {
            self.tried * (term(seen, self.by_chance) + term(1.0 - seen, 1.0 - self.by_chance))
        }
    }

    /// Two columns of hashes, against how often a cell of one equals that of another row in the other.
    pub fn of_agreement(left: &[u64], right: &[u64]) -> Self {
        /// Values that never recur still agree now and then, as small numbers do.
        const LEAST_CHANCE: f64 = 0.01;
        let (mut counts, mut held, mut tried) = (HashMap::<u64, [u64; 2]>::default(), 0u64, 0u64);
        for (&a, &b) in left.iter().zip(right).filter(|(a, b)| **a != 0 && **b != 0) {
            counts.entry(a).or_default()[0] += 1;
            counts.entry(b).or_default()[1] += 1;
            held += u64::from(a == b);
            tried += 1;
        }
        let equal_pairs = counts.values().map(|[a, b]| a * b).sum::<u64>() - held;
        let by_chance = equal_pairs as f64 / (tried * tried.saturating_sub(1)).max(1) as f64;
        Self { held: held as f64, tried: tried as f64, by_chance: by_chance.max(LEAST_CHANCE) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(raised: impl Fn(usize) -> bool) -> Vec<u64> {
        (0..1000).map(|row| 1 + u64::from(raised(row))).collect()
    }

    #[test]
    fn two_rare_flags_agree_by_chance_unless_they_are_raised_together() {
        let (one, other) = (flags(|row| row % 50 == 0), flags(|row| row % 50 == 7));
        assert_eq!(Trial::of_agreement(&one, &other).surprise(), 0.0);
        assert!(Trial::of_agreement(&one, &one).surprise() > SURPRISING);
    }

    #[test]
    fn two_constants_prove_nothing() {
        assert_eq!(Trial::of_agreement(&flags(|_| true), &flags(|_| true)).surprise(), 0.0);
    }
}
