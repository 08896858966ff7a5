//! Runs a pass that pairs rows by similar text.

use itertools::Itertools;

use super::rules::{Alike, Pairing};
use super::similar::{Fanout, Matcher, Texts};
use super::{Pair, Progress, Sides};
use crate::table::{NO_ROW, Row};
use crate::wording::{count, shortened};
use crate::{Error, Result};

/// Their text is held in memory, and indexed.
pub(super) const MOST_ROWS: usize = 1_000_000;
/// Earlier pairs that are enough to show what a true one looks like.
const MOST_KNOWN: usize = 5_000;
const MOST_COLUMNS: usize = 60;
const COMPARED_CHARS: usize = 2_000;

/// The matcher of one pass, and the rows and columns that it was given.
pub(super) struct Likeness {
    matcher: Matcher,
    /// Ascending.
    rows: [Vec<Row>; 2],
    columns: [Vec<usize>; 2],
}

/// One comparison's part in a pair's confidence.
pub struct Reason {
    /// Positions on each side.
    pub columns: [Vec<usize>; 2],
    pub likeness: f32,
    /// For the pair if it is positive, and against it if not.
    pub weight: f32,
}

impl Likeness {
    /// With no pairing, that is learnt too. There is none if nothing links the rows beyond chance.
    pub fn learn(
        alike: &Alike,
        pairing: Option<Pairing>,
        sides: Sides,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let known = progress
            .pairs
            .iter()
            .map(|pair| pair.rows)
            .sorted()
            .step_by(progress.pairs.len().div_ceil(MOST_KNOWN).max(1))
            .collect_vec();
        let is_list = |side: usize| pairing.and_then(Pairing::many) == Some(1 - side);
        let open = [0, 1].map(|side| progress.open(side, is_list(side)));
        if open.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        let rows = [0, 1].map(|side| {
            open[side]
                .iter()
                .copied()
                .chain(known.iter().map(|rows| rows[side]))
                .sorted()
                .dedup()
                .collect_vec()
        });
        if rows.iter().any(|rows| rows.len() > MOST_ROWS) {
            return Err(Error::Limit {
                what: "what is left to pair by similar text".into(),
                limit: count(MOST_ROWS, "row"),
            });
        }
        let columns = super::both(|side| match [&alike.left, &alike.right][side] {
            named if named.is_empty() => Ok((0..sides[side].columns.len().min(MOST_COLUMNS)).collect_vec()),
            named => named.iter().take(MOST_COLUMNS).map(|id| sides[side].position(id)).collect(),
        })?;
        let texts = super::both(|side| {
            let own = columns[side].iter().map(|&position| &sides[side].columns[position]);
            let cells = own.map(|column| {
                column.values.shown.take(&rows[side])?.map_rows(|text| shortened(text.trim(), COMPARED_CHARS))
            });
            Ok(Texts { columns: cells.try_collect()? })
        })?;
        let known = known.iter().filter_map(|&pair| places(&rows, pair)).collect_vec();
        let fanout = pairing.map(|pairing| match pairing {
            Pairing::OneToOne => Fanout::OneToOne,
            Pairing::ManyToOne => Fanout::ManyLeft,
            Pairing::OneToMany => Fanout::ManyRight,
        });
        Ok(Matcher::learn(texts, &known, fanout).map(|matcher| Self { matcher, rows, columns }))
    }

    pub fn pairing(&self) -> Pairing {
        match self.matcher.fanout() {
            Fanout::OneToOne => Pairing::OneToOne,
            Fanout::ManyLeft => Pairing::ManyToOne,
            Fanout::ManyRight => Pairing::OneToMany,
        }
    }

    /// Pairs that fall short of the `least` confidence are only suggested.
    pub fn pair(&self, number: usize, least: f64, progress: &mut Progress) {
        let pairs = self.matcher.pairs().iter().map(|scored| Pair {
            rows: self.real(scored.rows),
            pass: Some(number as u8),
            is_tied: false,
            confidence: scored.confidence,
        });
        let (sure, unsure): (Vec<_>, Vec<_>) = pairs
            .filter(|pair| !progress.undone.contains(&pair.rows))
            .partition(|pair| f64::from(pair.confidence) >= least);
        progress.add(sure);
        progress.suggested.extend(unsure);
    }

    fn real(&self, places: [u32; 2]) -> [Row; 2] {
        [0, 1].map(|side| self.rows[side][places[side] as usize])
    }

    pub fn nearest(&self, side: usize, row: Row) -> Row {
        let scored = self.rows[side]
            .binary_search(&row)
            .ok()
            .and_then(|place| self.matcher.nearest(side, place as u32));
        scored.map_or(NO_ROW, |scored| self.real(scored.rows)[1 - side])
    }

    pub fn reasons(&self, rows: [Row; 2]) -> Vec<Reason> {
        let reasons = places(&self.rows, rows).map(|places| self.matcher.reasons(places)).unwrap_or_default();
        reasons
            .into_iter()
            .map(|it| Reason {
                columns: self.positions(&it.columns),
                likeness: it.likeness,
                weight: it.weight,
            })
            .collect()
    }

    /// The columns that count, those that count most first.
    pub fn compared(&self) -> Vec<[Vec<usize>; 2]> {
        let ranked = self.matcher.compared().into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1));
        ranked.map(|(columns, _)| self.positions(&columns)).collect()
    }

    fn positions(&self, columns: &[Vec<usize>; 2]) -> [Vec<usize>; 2] {
        [0, 1].map(|side| columns[side].iter().map(|&place| self.columns[side][place]).collect())
    }
}

fn places(all: &[Vec<Row>; 2], rows: [Row; 2]) -> Option<[u32; 2]> {
    Some([all[0].binary_search(&rows[0]).ok()? as u32, all[1].binary_search(&rows[1]).ok()? as u32])
}
