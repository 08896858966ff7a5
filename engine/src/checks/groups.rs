//! Pairs the rows of two answers by their dimensions or their key. NULL is a group like any other.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::cells::Twin;
use super::{Line, Rows, SIDES, Terms};
use crate::values::date;
use crate::wording::excerpt;

pub(super) struct Groups<'a> {
    key: Vec<Twin<'a>>,
    pub pairs: Vec<[usize; 2]>,
    pub strays: Vec<Stray>,
}

/// A row with no partner.
pub(super) struct Stray {
    pub side: usize,
    pub row: usize,
    /// Whether an earlier row of its side has its key.
    pub is_repeat: bool,
    /// Whether the other side has its key.
    pub is_known: bool,
}

impl<'a> Groups<'a> {
    pub fn new(terms: &Terms, sides: [&'a Rows; 2], key: &[String]) -> Result<Self, String> {
        let key: Vec<Twin> = key.iter().map(|name| Twin::new(terms, sides, name)).try_collect()?;
        let [ours, theirs] = [0, 1].map(|side| {
            let hash = |text: &mut String, row: usize| {
                text.clear();
                for part in &key {
                    let start = text.len();
                    let length = part.write(side, row, text).map_or(0, |()| 1 + text.len() - start);
                    text.extend(['\0', ':']);
                    text.push_str(itoa::Buffer::new().format(length));
                    text.push('\0');
                }
                xxh3_128(text.as_bytes())
            };
            (0..sides[side].len()).into_par_iter().map_init(String::new, hash).collect::<Vec<u128>>()
        });
        let mut firsts: HashMap<u128, [Option<u32>; 2]> =
            HashMap::with_capacity_and_hasher(ours.len(), Default::default());
        let (mut pairs, mut strays, mut is_paired) = (Vec::new(), Vec::new(), vec![false; ours.len()]);
        for (row, &hash) in ours.iter().enumerate() {
            firsts.entry(hash).or_default()[0].get_or_insert(row as u32);
        }
        for (row, &hash) in theirs.iter().enumerate() {
            let [partner, first] = firsts.entry(hash).or_default();
            let is_repeat = *first.get_or_insert(row as u32) != row as u32;
            match partner.filter(|_| !is_repeat) {
                Some(partner) => {
                    is_paired[partner as usize] = true;
                    pairs.push([partner as usize, row]);
                }
                None => strays.push(Stray { side: 1, row, is_repeat, is_known: partner.is_some() }),
            }
        }
        let own = is_paired.iter().positions(|is_paired| !is_paired).map(|row| {
            let [first, partner] = firsts[&ours[row]];
            Stray { side: 0, row, is_repeat: first != Some(row as u32), is_known: partner.is_some() }
        });
        strays.splice(0..0, own);
        pairs.par_sort_unstable();
        Ok(Self { key, pairs, strays })
    }

    /// Such as `city = York, month = 3`.
    pub fn label(&self, side: usize, row: usize) -> String {
        let part = |twin: &Twin| {
            format!("{} = {}", twin.name(), twin.cell(side, row).map_or("NULL".to_owned(), excerpt))
        };
        self.key.iter().map(part).join(", ")
    }

    pub fn stray_line(&self, terms: &Terms, stray: &Stray) -> Line {
        let note =
            format!("{} the {}", if stray.is_repeat { "Repeats in" } else { "Only in" }, SIDES[stray.side]);
        Line { group: self.label(stray.side, stray.row), note, ..terms.line("") }
    }

    pub fn cell_line(&self, terms: &Terms, twin: &Twin, rows: [usize; 2]) -> Line {
        let [source, target] = [0, 1].map(|side| twin.cell(side, rows[side]).map(super::report::kept));
        let is_open = |text: &String| date::parse(text).is_some_and(|it| it.under(None).is_none());
        let is_misread = source != target && [&source, &target].into_iter().flatten().any(is_open);
        Line {
            note: if is_misread { "Compared as text: the order of day and month is open" } else { "" }
                .to_owned(),
            group: self.label(0, rows[0]),
            source,
            target,
            difference: twin.difference(rows),
            ..terms.line(twin.name())
        }
    }
}
