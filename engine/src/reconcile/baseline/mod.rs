//! A first figure for how much of two tables will match, from what was kept of each as it was read.
//!
//! It is a floor: pairing one to one on the same keys never matches less.

mod outline;
mod sketch;

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

pub use self::outline::{BaselineKey, Outline};
pub use self::sketch::Sketch;
use self::sketch::{Entry, amount, currency, narrow};
use super::{Sides, both};
use crate::table::BUCKETS;
use crate::wording::{count, list, number, percent};
use crate::{Engine, Result, Settings};

/// A baseline below this share of the smaller side is poor, and gets an explanation.
const POOR: f64 = 0.8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Baseline {
    pub summary: String,
    /// The pairs that there will be at least.
    #[serde(rename = "baselineRows")]
    pub rows: u64,
    pub left_rows: u64,
    pub right_rows: u64,
    /// Empty if the two seem to share none.
    pub key: BaselineKey,
    /// For each side, the least share of each currency's amounts that will match.
    pub amounts: [Vec<CurrencyShare>; 2],
    /// Keys that both bitmaps have. The wider hashes then rule out those that only collide.
    pub bitmap_hits: u64,
    /// The chance that even one of the counted pairs is still a collision.
    pub odds: f64,
    /// What keeps a poor baseline down.
    pub spoiler: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CurrencyShare {
    pub currency: String,
    /// Of the amounts without their signs, from 0 to 1.
    pub share: f64,
}

impl Engine {
    /// With no key, one is chosen.
    pub fn estimate(&self, sides: Sides, key: Option<BaselineKey>, settings: &Settings) -> Result<Baseline> {
        self.start("Estimating")?;
        self.run(|| {
            let outlines = both(|side| Outline::of(sides[side], settings))?;
            let key = key.map_or_else(
                || Ok(BaselineKey::between(outlines.each_ref())),
                |key| key.resolved(outlines.each_ref()),
            )?;
            let sketches = (!key.is_empty())
                .then(|| both(|side| Sketch::of(sides[side], key.of(side), settings)))
                .transpose()?;
            Baseline::new(outlines.each_ref(), key, sketches.as_ref().map(<[Sketch; 2]>::each_ref))
        })
    }
}

impl Baseline {
    /// There are sketches unless the key is empty.
    pub fn new(outlines: [&Outline; 2], key: BaselineKey, sketches: Option<[&Sketch; 2]>) -> Result<Self> {
        let mut baseline =
            Self { left_rows: outlines[0].rows, right_rows: outlines[1].rows, key, ..Self::default() };
        if let Some(sketches) = sketches {
            baseline.count(sketches)?;
        }
        let fewer = baseline.left_rows.min(baseline.right_rows);
        if (baseline.rows as f64) < POOR * fewer as f64 {
            baseline.spoiler = Some(spoiler(outlines, &baseline, sketches));
        }
        let on = list(baseline.key.left.iter().zip(&baseline.key.right).map(|(ours, theirs)| {
            match ours == theirs {
                true => format!("`{ours}`"),
                false => format!("`{ours}` = `{theirs}`"),
            }
        }));
        baseline.summary = match baseline.key.is_empty() {
            true => "No baseline: the two share no key as they are written.".to_owned(),
            false => format!(
                "At least {} will match on {on}: {} of the {} on the left, and {} of the {} on the right.",
                count(baseline.rows, "row"),
                percent(baseline.rows, baseline.left_rows),
                number(baseline.left_rows),
                percent(baseline.rows, baseline.right_rows),
                number(baseline.right_rows),
            ),
        };
        Ok(baseline)
    }

    fn count(&mut self, sketches: [&Sketch; 2]) -> Result<()> {
        let hits = &sketches[0].bitmap & &sketches[1].bitmap;
        let bucket = |index: usize| {
            let [left, right] = sketches.map(|sketch| &sketch.entries);
            let mut matched = sketches.map(|sketch| vec![0; sketch.head.currencies.len()]);
            let pairs = left.read(index, |ours| {
                right.read(index, |theirs| confirm([ours, theirs], &hits, &mut matched))
            })??;
            Ok((pairs, matched))
        };
        let found: Vec<_> = (0..BUCKETS).into_par_iter().map(bucket).collect::<Result<_>>()?;
        self.rows = found.iter().map(|(pairs, _)| pairs).sum();
        self.amounts = [0, 1].map(|side| {
            let share = |(place, (currency, total)): (usize, &(String, u128))| CurrencyShare {
                currency: currency.clone(),
                share: found.iter().map(|(_, matched)| matched[side][place]).sum::<u128>() as f64
                    / (*total).max(1) as f64,
            };
            sketches[side].head.currencies.iter().enumerate().map(share).collect()
        });
        self.bitmap_hits = hits.len();
        self.odds = self.left_rows as f64 * self.right_rows as f64 / u64::MAX as f64;
        Ok(())
    }
}

/// Counts the pairs among the bitmaps' hits by the wider hashes, and adds up each side's `matched` amounts.
fn confirm(entries: [&[Entry]; 2], hits: &RoaringBitmap, matched: &mut [Vec<u128>; 2]) -> u64 {
    let mut hits = hits.range(entries[0].first().map_or(0, narrow)..).peekable();
    let [ours, theirs] = entries.map(|entries| entries.chunk_by(|a, b| a[0] == b[0]));
    let ours = ours.filter(|own| {
        while hits.next_if(|&hit| hit < narrow(&own[0])).is_some() {}
        hits.peek() == Some(&narrow(&own[0]))
    });
    let mut total = 0;
    for met in ours.merge_join_by(theirs, |a, b| a[0][0].cmp(&b[0][0])) {
        let EitherOrBoth::Both(ours, theirs) = met else { continue };
        let pairs = ours.len().min(theirs.len());
        total += pairs as u64;
        for (entries, matched) in
            [ours, theirs].into_iter().zip(&mut *matched).filter(|(_, all)| !all.is_empty())
        {
            if let [only] = entries {
                matched[currency(only)] += amount(only);
                continue;
            }
            // Where a key repeats, the rows that stay over may well be the largest of any one currency.
            for own in entries.chunk_by(|a, b| currency(a) == currency(b)) {
                let sure = &own[..own.len().saturating_sub(entries.len() - pairs)];
                matched[currency(&own[0])] += sure.iter().map(amount).sum::<u128>();
            }
        }
    }
    total
}

/// The column without which far more would match, or else the one with least in common.
fn spoiler(outlines: [&Outline; 2], baseline: &Baseline, sketches: Option<[&Sketch; 2]>) -> String {
    const ADVICE: &str = "A reconciliation also tries conversions, time windows and similar text.";
    let (key, fewer) = (&baseline.key, baseline.left_rows.min(baseline.right_rows));
    let Some([ours, theirs]) = sketches else {
        return match &outlines[0].likely_keys()[..] {
            [first, ..] => format!(
                "`{}` tells the left rows apart, but no column on the right has its values. {ADVICE}",
                first.join("` + `")
            ),
            [] => ADVICE.to_owned(),
        };
    };
    let without = ours
        .head
        .without
        .iter()
        .zip(&theirs.head.without)
        .map(|(ours, theirs)| ours.overlap(theirs))
        .enumerate();
    let own = |part: usize| outlines[0].overlap(&key.left[part], outlines[1], &key.right[part]);
    let weakest = (0..key.left.len()).min_by(|&a, &b| own(a).total_cmp(&own(b))).unwrap_or(0);
    let share = |share: f64| percent((share * 100.0).round() as u64, 100);
    match without.max_by(|a, b| (a.1 - own(a.0) / 100.0).total_cmp(&(b.1 - own(b.0) / 100.0))) {
        Some((part, rest)) if rest * fewer as f64 > baseline.rows as f64 + 0.1 * fewer as f64 => {
            format!(
                "`{}` spoils it: without that column, about {} of the keys are on both sides. {ADVICE}",
                key.left[part],
                share(rest)
            )
        }
        _ if own(weakest) < POOR => {
            format!(
                "`{}` spoils it: only about {} of its values are in the other side's `{}`. {ADVICE}",
                key.left[weakest],
                share(own(weakest)),
                key.right[weakest]
            )
        }
        _ => format!(
            "No one column spoils it: keys are empty, repeat, or combine otherwise on the two sides. {ADVICE}"
        ),
    }
}
