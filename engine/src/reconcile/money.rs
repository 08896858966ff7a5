//! A side's amounts by currency: which column holds them, and what they total.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::measure::{ABSENT, Numbers, places, units};
use super::rules::Amount;
use crate::names::has_word;
use crate::profile::{Dataset, Role, TypedColumn, is_named_as_id};
use crate::table::Mapped;
use crate::values::BaseType;
use crate::values::number::from_units;
use crate::{Error, Result, Settings};

/// The likeliest first.
const AMOUNT_WORDS: [&[&str]; 2] = [
    &["amount", "amt", "total", "gross", "value", "sum", "betrag"],
    &["net", "paid", "fare", "balance", "notional", "cost", "debit", "credit"],
];
const CURRENCY_WORDS: [&str; 5] = ["currency", "ccy", "cur", "curr", "währung"];
const COMMON_CURRENCIES: [&str; 8] = ["USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "INR"];
/// There are not half as many in the world.
const MOST_CURRENCIES: usize = 1000;

pub(super) struct Money {
    units: Numbers,
    pub scale: usize,
    /// Each row's position among the currencies. There are none if all have the first.
    codes: Option<Mapped<u16>>,
    /// In order. A name is empty where nothing says what the currency is.
    pub currencies: Vec<String>,
}

/// Matched and unmatched add up to the total, exactly.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Total {
    pub currency: String,
    pub total: String,
    pub matched: String,
    pub unmatched: String,
    /// Of the amounts without their signs, so that debits do not cancel credits. From 0 to 1.
    pub share: f64,
}

impl Amount {
    pub(super) fn of(dataset: &Dataset, position: usize) -> Self {
        let is_currency = |column: &&TypedColumn| {
            let (seen, is_named) = (&column.statistics, has_word(&column.name, &CURRENCY_WORDS));
            let is_known = seen.lengths == (3, 3)
                && seen
                    .most_frequent
                    .iter()
                    .any(|top| COMMON_CURRENCIES.contains(&&*top.value.to_uppercase()));
            column.values.base == BaseType::Text
                && seen.distinct <= MOST_CURRENCIES as u64
                && (is_named || is_known)
        };
        // Of several, the one that stands closest.
        let found = dataset
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| is_currency(column))
            .min_by_key(|(other, _)| other.abs_diff(position));
        Self {
            column: dataset.columns[position].id.clone(),
            currency: found.map(|(_, column)| column.id.clone()),
        }
    }

    /// How much a column looks like the amount of its rows. There is none if it is no amount at all.
    pub(super) fn rank(column: &TypedColumn, settings: &Settings) -> Option<usize> {
        let named = AMOUNT_WORDS
            .iter()
            .position(|words| has_word(&column.name, words))
            .filter(|_| !is_named_as_id(&column.name, settings));
        let is_money = column.values.currency.is_some()
            || (column.role == Role::Amount && column.values.extent.scale == 2);
        named
            .or(is_money.then_some(AMOUNT_WORDS.len()))
            .filter(|_| column.values.matches_as == BaseType::Decimal && column.values.extent.scale <= 8)
    }

    pub(super) fn guess(dataset: &Dataset, settings: &Settings) -> Option<Self> {
        let ranked = dataset
            .columns
            .iter()
            .enumerate()
            .filter_map(|(position, column)| Some((Self::rank(column, settings)?, position)));
        ranked.min().map(|(_, position)| Self::of(dataset, position))
    }
}

impl Money {
    pub fn new(dataset: &Dataset, amount: &Amount) -> Result<Self> {
        let column = |id: &String| dataset.position(id).map(|position| &dataset.columns[position].values);
        let values = column(&amount.column)?;
        let scale = places(&values.matched)?.max(values.extent.scale.min(2));
        let units = units(&values.matched, scale)?;
        let Some(currency) = &amount.currency else {
            return Ok(Self {
                units,
                scale,
                codes: None,
                currencies: vec![values.currency.iter().collect()],
            });
        };
        let cells = column(currency)?.shown.map(|text, out| {
            out.push_str(&text.trim().to_uppercase());
            out
        })?;
        let add = |seen: &mut foldhash::HashSet<String>, text: &str, _| {
            seen.extend((seen.len() <= MOST_CURRENCIES).then(|| text.to_owned()))
        };
        let named = cells.fold_values(Default::default, add)?.into_iter().flatten();
        let currencies =
            named.chain((cells.count_empty()? > 0).then(String::new)).sorted().dedup().collect_vec();
        if currencies.len() > MOST_CURRENCIES {
            return Err(Error::Rules(format!(
                "`{currency}` has too many values to be the currency of `{}`",
                amount.column
            )));
        }
        let codes = cells.map_values(|text, _| {
            currencies.binary_search_by(|known| known.as_str().cmp(text)).unwrap_or(0) as u16
        })?;
        Ok(Self { units, scale, codes: Some(codes), currencies })
    }

    #[inline]
    pub fn currency(&self, row: usize) -> usize {
        self.codes.as_ref().map_or(0, |codes| codes[row].into())
    }

    /// A row's amount in units of the last decimal place, or 0.
    #[inline]
    pub fn units(&self, row: usize) -> i128 {
        Some(self.units.get(row)).filter(|&units| units != ABSENT).unwrap_or(0)
    }

    pub fn totals(&self, is_matched: &[bool]) -> Result<Vec<Total>> {
        let too_large = || Error::Limit { what: "a total".into(), limit: "38 digits".into() };
        // By currency: the unmatched and the matched, and then both without their signs.
        let mut sums = vec![[0i128; 4]; self.currencies.len()];
        for (row, &is_matched) in is_matched.iter().enumerate() {
            let units = self.units(row);
            let (sums, place) = (&mut sums[self.currency(row)], usize::from(is_matched));
            sums[2 + place] = sums[2 + place]
                .checked_add(units.abs())
                .filter(|size| *size < i128::MAX / 2)
                .ok_or_else(too_large)?;
            sums[place] += units;
        }
        let total = |(currency, [unmatched, matched, missed, found]): (&String, [i128; 4])| Total {
            currency: currency.clone(),
            total: from_units(unmatched + matched, self.scale),
            matched: from_units(matched, self.scale),
            unmatched: from_units(unmatched, self.scale),
            share: found as f64 / (found + missed).max(1) as f64,
        };
        Ok(self.currencies.iter().zip(sums).map(total).collect())
    }
}
