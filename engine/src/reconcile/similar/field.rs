//! A field is some columns of each side, read as one text a row and compared by the tokens they share.

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;
use rayon::prelude::*;

use super::Texts;
use super::tokens::{GRAM, NUMBER, WORD, kind, pack, rank, tokenise};

/// A token weighs its inverse document frequency to this power. TF-IDF's cosine has 2, which lets one typo,
/// with its rare trigrams, outweigh the rest of a name.
const RARITY_POWER: f32 = 1.5;
/// The share of likeness that is one text containing the other, as a short name is in a long one. The rest is
/// their cosine.
const CONTAINMENT: f32 = 0.3;
/// The share of likeness that is whole words. The rest is n-grams, which survive typos.
const WHOLE_WORDS: f32 = 0.1;

/// The share of likeness lost if both texts have numbers and none is the same. A year or a size is common, so
/// it weighs little, yet another one makes another thing.
const OTHER_NUMBERS: f32 = 0.25;

pub type Columns = [Vec<usize>; 2];

/// A row of either side: its side and its number.
pub type Place = (usize, u32);

pub struct Field {
    pub columns: Columns,
    texts: [Vec<Text>; 2],
    /// By rank. Tokens are ranked from the rarest.
    rarity: Vec<f32>,
}

struct Text {
    tokens: Box<[u32]>,
    /// The summed rarity of the tokens of each kind.
    mass: [f32; 3],
}

impl Field {
    pub fn new(sides: &[Texts; 2], columns: Columns) -> Self {
        let tokens = [0, 1].map(|side| {
            let cells = |row| columns[side].iter().map(move |&column| sides[side].cell(column, row));
            (0..sides[side].rows()).into_par_iter().map(|row| distinct_tokens(cells(row))).collect()
        });
        Self::from_tokens(tokens, columns)
    }

    /// A field over loose cells, numbered in the order given.
    pub fn from_cells(cells: [Vec<&str>; 2]) -> Self {
        let tokens = cells.map(|cells| cells.into_par_iter().map(|cell| distinct_tokens([cell])).collect());
        Self::from_tokens(tokens, Columns::default())
    }

    fn from_tokens(rows: [Vec<Box<[u32]>>; 2], columns: Columns) -> Self {
        let mut counts = HashMap::<u32, u32>::new();
        for &token in rows.iter().flatten().flatten() {
            *counts.entry(token).or_default() += 1;
        }
        let total = (rows[0].len() + rows[1].len()) as f32;
        let ranked = counts.iter().map(|(&token, &count)| (count, token)).sorted_unstable();
        let mut numbers = counts;
        let mut rarity = Vec::with_capacity(ranked.len());
        for (at, (count, token)) in ranked.enumerate() {
            numbers.insert(token, pack(at as u32, kind(token)));
            // A token of one row is no rarer than one that a pair shares.
            rarity.push((1.0 + total / count.max(2) as f32).ln().powf(RARITY_POWER));
        }
        let text = |mut tokens: Box<[u32]>| {
            let mut mass = [0.0; 3];
            tokens.iter_mut().for_each(|token| *token = numbers[token]);
            tokens.sort_unstable();
            tokens.iter().for_each(|&token| mass[kind(token)] += rarity[rank(token)]);
            Text { tokens, mass }
        };
        let texts = rows.map(|rows| rows.into_par_iter().map(text).collect());
        Self { columns, texts, rarity }
    }

    pub fn rows(&self, side: usize) -> usize {
        self.texts[side].len()
    }

    /// How many tokens there are: each rank is below this.
    pub fn vocabulary(&self) -> usize {
        self.rarity.len()
    }

    /// The row's tokens, rarest first.
    pub fn tokens(&self, (side, row): Place) -> &[u32] {
        &self.texts[side][row as usize].tokens
    }

    pub fn rarity(&self, token: u32) -> f32 {
        self.rarity[rank(token)]
    }

    pub fn mass(&self, (side, row): Place) -> f32 {
        self.texts[side][row as usize].mass.iter().sum()
    }

    /// From 0 to 1, or `None` if either text is empty or no such row exists.
    pub fn likeness(&self, places: [Place; 2]) -> Option<f32> {
        let [a, b] = places.map(|(side, row)| self.texts[side].get(row as usize));
        let (a, b) = (a?, b?);
        if a.tokens.is_empty() || b.tokens.is_empty() {
            return None;
        }
        let mut shared = [0.0; 3];
        let (mut i, mut j) = (0, 0);
        while let (Some(&x), Some(&y)) = (a.tokens.get(i), b.tokens.get(j)) {
            if x == y {
                shared[kind(x)] += self.rarity(x);
            }
            i += usize::from(x <= y);
            j += usize::from(y <= x);
        }
        let alike = |kinds: &[usize]| {
            let sum = |mass: [f32; 3]| kinds.iter().map(|&kind| mass[kind]).sum::<f32>();
            let (a, b) = (sum(a.mass).max(f32::EPSILON), sum(b.mass).max(f32::EPSILON));
            sum(shared) * ((1.0 - CONTAINMENT) / (a * b).sqrt() + CONTAINMENT / a.min(b))
        };
        let likeness = WHOLE_WORDS * alike(&[WORD, NUMBER]) + (1.0 - WHOLE_WORDS) * alike(&[GRAM]);
        let numbers = a.mass[NUMBER].min(b.mass[NUMBER]);
        let other_numbers = if numbers > 0.0 { 1.0 - shared[NUMBER] / numbers } else { 0.0 };
        Some((likeness * (1.0 - OTHER_NUMBERS * other_numbers)).min(1.0))
    }
}

fn distinct_tokens<'a>(cells: impl IntoIterator<Item = &'a str>) -> Box<[u32]> {
    let mut tokens = Vec::new();
    cells.into_iter().for_each(|cell| tokenise(cell, &mut tokens));
    tokens.sort_unstable();
    tokens.dedup();
    tokens.as_slice().into()
}
