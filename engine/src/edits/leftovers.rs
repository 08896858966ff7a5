//! Pairs the rows that no key paired: a person corrected their key, or a spreadsheet spoilt it.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Style;
use super::pair::Pair;
use crate::Result;
use crate::table::{Loaded, NO_ROW, Row};
use crate::values::canonical;
use crate::values::number::Plain;

/// Up to this many, every source row is tried against every row of the copy.
const MOST_TRIED: usize = 40_000;
/// How alike two keys must be for one to pass as a slip for the other.
const ALIKE_KEYS: f64 = 0.6;

struct Leftovers<'a> {
    pairs: &'a [Pair],
    /// The left-over rows' cells, for each pair of columns.
    cells: Vec<[Loaded; 2]>,
    /// Places in those lists of rows.
    partner: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// Adds to `partner`, which has the copy's row for each source row. The copy has `rows` rows.
/// The `doubted` pairs of rows stand, unless one of the two has a closer partner.
pub(super) fn pair_leftovers(
    pairs: &[Pair],
    partner: &mut [Row],
    rows: usize,
    doubted: &[(Row, Row)],
) -> Result<()> {
    let sides = [
        partner.iter().positions(|&row| row == NO_ROW).map(|row| row as Row).collect_vec(),
        unpaired(partner, rows),
    ];
    if sides.iter().any(Vec::is_empty) {
        return Ok(());
    }
    let gather = |pair: &Pair| -> Result<_> {
        let (ours, theirs) = (pair.cells[0].take(&sides[0])?, pair.cells[1].take(&sides[1])?);
        let (source, copy) = (&pair.saving.source, &pair.saving.copy);
        Ok((
            [ours.loaded()?, theirs.loaded()?],
            [ours.map_rows(|text| coarse(text, source))?, theirs.map_rows(|text| coarse(text, copy))?],
        ))
    };
    let (cells, hashes): (Vec<_>, Vec<[Vec<u64>; 2]>) =
        pairs.par_iter().map(gather).collect::<Result<_>>()?;
    let mut leftovers = Leftovers {
        pairs,
        cells,
        partner: vec![None; sides[0].len()],
        is_taken: vec![false; sides[1].len()],
    };

    for with_key in [true, false] {
        let whole = |side: usize, place: usize| {
            let used = hashes.iter().zip(pairs).filter(|(_, pair)| with_key || !pair.is_key);
            used.fold(1, |total, (hashes, _)| xxh3_64_with_seed(&hashes[side][place].to_le_bytes(), total))
        };
        let groups = leftovers.groups(whole);
        leftovers
            .settle(groups.into_iter().flat_map(|[ours, theirs]| ours.into_iter().zip(theirs)).collect());
    }
    let place = |side: usize, row: Row| sides[side].binary_search(&row).ok();
    let mut candidates =
        doubted.iter().filter_map(|&(ours, theirs)| place(0, ours).zip(place(1, theirs))).collect_vec();
    for hashes in &hashes {
        let groups = leftovers.groups(|side, place| hashes[side][place]);
        candidates.extend(
            groups
                .iter()
                .filter(|[ours, theirs]| ours.len() == 1 && theirs.len() == 1)
                .map(|[ours, theirs]| (ours[0], theirs[0])),
        );
    }
    let [ours, theirs] = leftovers.open();
    if ours.len() * theirs.len() <= MOST_TRIED {
        candidates.extend(ours.into_iter().cartesian_product(theirs));
    }
    leftovers.settle(candidates.into_iter().sorted().dedup().collect());

    for (&row, place) in sides[0].iter().zip(leftovers.partner) {
        partner[row as usize] = place.map_or(NO_ROW, |place| sides[1][place]);
    }
    Ok(())
}

/// The copy's rows that no source row is paired with.
pub(super) fn unpaired(partner: &[Row], rows: usize) -> Vec<Row> {
    let mut is_paired = vec![false; rows];
    partner.iter().filter(|&&row| row != NO_ROW).for_each(|&row| is_paired[row as usize] = true);
    is_paired.iter().positions(|paired| !paired).map(|row| row as Row).collect()
}

impl Leftovers<'_> {
    fn open(&self) -> [Vec<usize>; 2] {
        [
            self.partner.iter().positions(Option::is_none).collect(),
            self.is_taken.iter().positions(|taken| !taken).collect(),
        ]
    }

    /// The open rows of each side that share a hash.
    fn groups(&self, hash: impl Fn(usize, usize) -> u64) -> Vec<[Vec<usize>; 2]> {
        let mut groups: HashMap<u64, [Vec<usize>; 2]> = HashMap::default();
        for (side, places) in self.open().into_iter().enumerate() {
            places
                .into_iter()
                .for_each(|place| groups.entry(hash(side, place)).or_default()[side].push(place));
        }
        groups.into_values().collect()
    }

    /// Pairs those candidates that are one row, the closest first.
    fn settle(&mut self, candidates: Vec<(usize, usize)>) {
        let scored = candidates
            .into_par_iter()
            .filter_map(|(ours, theirs)| Some((Reverse(self.closeness(ours, theirs)?), ours, theirs)));
        for (_, ours, theirs) in scored.collect::<Vec<_>>().into_iter().sorted_unstable() {
            if self.partner[ours].is_none() && !std::mem::replace(&mut self.is_taken[theirs], true) {
                self.partner[ours] = Some(theirs);
            }
        }
    }

    /// Whether the key is intact, and how many other cells are, if the two are one row.
    fn closeness(&self, ours: usize, theirs: usize) -> Option<(bool, usize)> {
        let (mut keys, mut is_intact) = ([String::new(), String::new()], true);
        let (mut compared, mut agreeing, mut is_telling, mut balance) = (0, 0, false, 0);
        for (pair, [source, copy]) in self.pairs.iter().zip(&self.cells) {
            let (before, after) = (source.get(ours as Row), copy.get(theirs as Row));
            let agrees = pair.saving.explains(before, after);
            if pair.is_key {
                keys.iter_mut().zip([before, after]).for_each(|(key, text)| {
                    key.push_str(&text[..text.floor_char_boundary(64)].to_uppercase())
                });
                is_intact &= agrees;
            } else if !before.is_empty() || !after.is_empty() {
                (compared, agreeing) = (compared + 1, agreeing + usize::from(agrees));
                is_telling |= agrees && pair.is_telling;
                balance += i32::from(pair.is_telling) * if agrees { 1 } else { -1 };
            }
        }
        let is_keyed = !keys[0].is_empty();
        let is_slip = || is_slip(&keys[0], &keys[1]);
        let is_one = match () {
            () if is_keyed && is_intact => true,
            () if is_keyed && is_telling => {
                (agreeing * 3 >= compared * 2 && balance > 0) || (agreeing * 2 >= compared && is_slip())
            }
            () if is_keyed => agreeing == compared && is_slip(),
            () => {
                agreeing == compared
                    || (is_telling && agreeing * 2 >= compared)
                    || (compared > 2 && agreeing + 1 == compared)
            }
        };
        is_one.then_some((is_keyed && is_intact, agreeing))
    }
}

/// Whether one key could be the other mistyped. Any two numbers of one series differ in a digit or so,
/// so that is no sign, unless the digits only changed places.
fn is_slip(ours: &str, theirs: &str) -> bool {
    let shape = |key: &str| key.replace(|symbol: char| symbol.is_ascii_digit(), "0");
    strsim::normalized_damerau_levenshtein(ours, theirs) >= ALIKE_KEYS
        && (shape(ours) != shape(theirs) || ours.chars().sorted().eq(theirs.chars().sorted()))
}

/// A hash that a spreadsheet's rounding and respelling seldom change.
fn coarse(text: &str, style: &Style) -> u64 {
    const DIGITS: usize = 12;
    const TO_THE_MINUTE: usize = 16;
    let (read, scratch) = (style.read(text), &mut String::new());
    let form = canonical(read.as_deref().unwrap_or(text), scratch);
    match Plain::of(form) {
        Some(number) => {
            xxh3_64_with_seed(&form.as_bytes()[..form.len().min(DIGITS)], number.whole.len() as u64)
        }
        None if style.base.is_date() => xxh3_64(&form.as_bytes()[..form.len().min(TO_THE_MINUTE)]),
        None => xxh3_64(form.as_bytes()),
    }
}
