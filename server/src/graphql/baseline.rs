//! A reconciliation's first figure.

use async_graphql::SimpleObject;
use converge_engine::reconcile;

/// How many rows will match at least, on keys as they are written. Pairing one to one on those keys never matches fewer.
#[derive(SimpleObject)]
pub struct Baseline {
    /// In a sentence. Names stand in backticks.
    summary: String,
    /// The pairs that there will be at least.
    pair_count: u64,
    /// The ids of the key's columns on the left. Empty if the sides seem to share no key.
    left_key: Vec<String>,
    /// Those on the right.
    right_key: Vec<String>,
    /// Whether a person chose the key.
    is_chosen: bool,
    /// The least share of each currency's amounts that will match on the left.
    left_amounts: Vec<CurrencyShare>,
    /// The same on the right.
    right_amounts: Vec<CurrencyShare>,
    /// The chance that hashes overstate it by even one row.
    odds: f64,
    /// If it is poor: what keeps it down.
    spoiler: Option<String>,
}

/// A share of the amounts in one currency, taken without their signs.
#[derive(SimpleObject)]
pub struct CurrencyShare {
    /// Empty where nothing says what it is.
    currency: String,
    /// From 0 to 1.
    share: f64,
}

impl Baseline {
    pub fn new(found: reconcile::Baseline, is_chosen: bool) -> Self {
        let [left_amounts, right_amounts] = found.amounts.map(|all| {
            all.into_iter().map(|it| CurrencyShare { currency: it.currency, share: it.share }).collect()
        });
        let reconcile::Baseline { summary, rows, key, odds, spoiler, .. } = found;
        Self {
            summary,
            pair_count: rows,
            left_key: key.left,
            right_key: key.right,
            is_chosen,
            left_amounts,
            right_amounts,
            odds,
            spoiler,
        }
    }
}
