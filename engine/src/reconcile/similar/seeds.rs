//! Finds the first likely pairs, before it is known which columns correspond.

use foldhash::{HashMap, HashSet};
use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::Texts;
use super::chance::{Chance, Choice, first_claims, top};
use super::field::{Columns, Field};
use super::index::{Index, Neighbour};
use super::sample::{mean, sample};
use super::tokens::{fold, is_value, push_words, rank};

/// Rows of each side that are searched for. They give some twenty pairs where 1% of the rows have a partner.
const ROWS_TRIED: usize = 1000;
/// Pairs of single columns that are tried beside the whole row, which irrelevant columns may drown.
const COLUMN_PAIRS_TRIED: usize = 4;
/// Longer columns keep only as many phrases as this many rows would give.
const PHRASE_ROWS: usize = 5000;
/// Seeds taken from each side however weak the evidence. The final test against chance has the last word.
const LEAST_SEEDS: usize = 10;
/// Codes of up to this many bytes, such as tickers and currencies, coincide by chance.
const SHORT_CODE_BYTES: f32 = 4.0;

/// Pairs whose rows are much more like each other than like any other row. Numbers, dates and short codes
/// take no part, so row counters cannot start a match: they can only confirm one.
pub fn seeds(sides: &[Texts; 2]) -> Vec<[u32; 2]> {
    let texts: Columns = sides.each_ref().map(text_columns);
    if texts.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let trials = likely_column_pairs(sides, &texts).into_iter().chain([texts]).unique();
    let results = trials.map(|columns| clear_pairs(&Field::new(sides, columns)));
    results.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pairs)| pairs).unwrap_or_default()
}

pub fn text_columns(table: &Texts) -> Vec<usize> {
    table.columns.iter().positions(|column| is_text(column)).collect()
}

fn is_text(column: &[String]) -> bool {
    let filled = column.iter().filter(|cell| !cell.is_empty());
    let is_worded = |cell: &String| !is_value(cell) && cell.chars().any(char::is_alphabetic);
    mean(filled.clone().map(|cell| f32::from(is_worded(cell)))) >= 0.5
        && mean(filled.map(|cell| cell.len() as f32)) > SHORT_CODE_BYTES
}

/// The pairs of columns that share the most phrases, beyond those that repeat within a column anyway.
fn likely_column_pairs(sides: &[Texts; 2], texts: &Columns) -> Vec<Columns> {
    let thinning = sides[0].rows().min(sides[1].rows()) / PHRASE_ROWS + 1;
    let [left, right] = [0, 1].map(|side| {
        let count = |&column: &usize| (column, Phrases::new(&sides[side].columns[column], thinning));
        texts[side].par_iter().map(count).collect::<Vec<_>>()
    });
    let overlaps = iproduct!(&left, &right).filter_map(|((a, these), (b, those))| {
        let shared = these.all.intersection(&those.all).count() as f32;
        let repeated = these.repeated.min(those.repeated) as f32;
        (shared > 0.0).then(|| ((shared - repeated) / (shared + repeated).sqrt(), [vec![*a], vec![*b]]))
    });
    overlaps.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(COLUMN_PAIRS_TRIED).map(|(_, pair)| pair).collect()
}

/// A column's words and pairs of adjacent words.
struct Phrases {
    all: HashSet<u32>,
    repeated: usize,
}

impl Phrases {
    /// Keeps one phrase in `thinning`, chosen by its hash so that every column keeps the same ones.
    fn new(column: &[String], thinning: usize) -> Self {
        let mut counts = HashMap::<u32, u32>::default();
        let mut words = Vec::new();
        for cell in column {
            words.clear();
            push_words(&fold(cell), &mut words);
            let pairs = words.windows(2).map(|pair| pair[0].rotate_left(13) ^ pair[1]);
            for phrase in
                pairs.chain(words.iter().copied()).filter(|phrase| rank(*phrase).is_multiple_of(thinning))
            {
                *counts.entry(phrase).or_default() += 1;
            }
        }
        Self {
            repeated: counts.values().filter(|&&count| count > 1).count(),
            all: counts.into_keys().collect(),
        }
    }
}

/// The pairs that stand out more than chance explains, and the evidence that they do.
fn clear_pairs(field: &Field) -> (f32, Vec<[u32; 2]>) {
    let tried = [0, 1].map(|side| sample(field.rows(side), ROWS_TRIED));
    let best_three = |found: &Vec<Neighbour>| top(found.iter().map(|&(_, likeness)| likeness));
    let (mut evidence, mut seeds) = (0.0, Vec::new());
    for side in 0..2 {
        let index = Index::new(field, 1 - side);
        let found = index.search(side, &tried[side], 3);
        let choice =
            |found: &Vec<Neighbour>| Choice { row: found.first().map(|best| best.0), top: best_three(found) };
        let choices = found.iter().map(choice).collect_vec();
        let siblings = index.search(1 - side, &tried[1 - side], 3).iter().map(best_three).collect_vec();
        let excess = Chance::fit(&choices, &[], &siblings, 1.0).excess;
        evidence += excess.evidence;
        for at in first_claims(&choices).take(excess.rows.max(LEAST_SEEDS)) {
            let (row, chosen) = (tried[side][at], found[at][0].0);
            seeds.push(if side == 0 { [row, chosen] } else { [chosen, row] });
        }
    }
    (evidence, seeds.into_iter().unique().collect())
}
