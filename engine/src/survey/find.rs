//! Finds a column or a value in all the feeds, from their digests.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::Estate;
use super::digest::{Digest, Shelf};
use crate::table::Column;
use crate::values::{DateOrder, DecimalMark, canonical_hashes, date, number};
use crate::{Engine, Result, Settings, names};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub kind: HitKind,
    pub file: String,
    pub column: String,
    /// The rows that have the value or, for a column, all rows.
    pub rows: usize,
    /// The first with the value, from 1.
    pub first_row: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum HitKind {
    Column,
    Value,
}

impl Engine {
    /// The columns whose header contains the text, and then those with a cell that means the same as it.
    pub fn find(
        &self,
        estate: &Estate,
        results: Option<&Path>,
        text: &str,
        settings: &Settings,
    ) -> Result<Vec<Hit>> {
        let (text, shelf) = (text.trim(), Shelf::open(self, results, settings)?);
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let (digests, _) = shelf.digest_all(self, estate)?;
        let (name, wanted) =
            (names::folded(text), canonical_hashes(&Column::from_texts(self.store(), meanings(text))?)?);
        let wanted = wanted.into_iter().unique().collect_vec();
        let search = |digest: &Digest| -> Result<Vec<Hit>> {
            let mut hits = Vec::new();
            for (column, hashes) in digest.columns.iter().zip(shelf.hashes(digest)?) {
                let hit = |kind, rows, first_row| Hit {
                    kind,
                    file: digest.file.clone(),
                    column: column.name.clone(),
                    rows,
                    first_row,
                };
                hits.extend(column.header.contains(&name).then(|| hit(HitKind::Column, digest.rows, None)));
                if wanted.iter().any(|hash| hashes.contains(hash)) {
                    let mut rows = hashes.iter().positions(|hash| wanted.contains(hash));
                    let first = rows.next().map(|row| row + 1);
                    hits.push(hit(HitKind::Value, rows.count() + 1, first));
                }
            }
            Ok(hits)
        };
        let hits: Vec<Vec<Hit>> = self.run(|| digests.par_iter().map(search).collect::<Result<_>>())?;
        Ok(hits.into_iter().flatten().sorted_by_key(|hit| (hit.kind, Reverse(hit.rows))).collect())
    }
}

/// The text, and each number and date that it could stand for.
fn meanings(text: &str) -> Vec<String> {
    let mut all = vec![text.to_owned()];
    // A decimal comma is tried only where a point makes no sense of it, so `1.500` is not 1500.
    all.extend([DecimalMark::Point, DecimalMark::Comma].into_iter().find_map(|mark| {
        let mut plain = String::new();
        number::parse(text, mark, &mut plain).map(|_| plain)
    }));
    for order in [DateOrder::DayFirst, DateOrder::MonthFirst] {
        if let Some(moment) = date::parse(text).and_then(|readings| readings.under(Some(order))) {
            let mut iso = String::new();
            moment.write(moment.has_time(), &mut iso);
            all.push(iso);
        }
    }
    all
}
