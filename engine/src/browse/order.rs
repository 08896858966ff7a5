//! Sorts rows by one field: numbers by value, dates by time, text without case. Empty cells come last.

use std::cmp::Ordering;

use itertools::Itertools;
use rayon::prelude::*;

use crate::Result;
use crate::table::{Cells, Column, Row};
use crate::values::BaseType;
use crate::values::number::Plain;

pub(super) fn compare(base: BaseType, left: &str, right: &str) -> Ordering {
    match (base, Plain::of(left), Plain::of(right)) {
        (BaseType::Decimal, Some(ours), Some(theirs)) => ours.compare(theirs),
        (BaseType::Text, ..) => {
            left.chars().flat_map(char::to_lowercase).cmp(right.chars().flat_map(char::to_lowercase))
        }
        _ => left.trim_end_matches('Z').cmp(right.trim_end_matches('Z')),
    }
}

/// A stable sort.
pub(super) fn sorted(rows: &[Row], column: &Column, base: BaseType, descending: bool) -> Result<Vec<Row>> {
    let taken = column.take(rows)?;
    let segments: Vec<Cells> = (0..taken.segment_count()).map(|index| taken.segment(index)).try_collect()?;
    let texts = match taken.dictionary() {
        Some(dictionary) => dictionary.iter().flatten().collect_vec(),
        None => segments.iter().flat_map(Cells::iter).collect_vec(),
    };
    let ranks = ranks(&texts, base, descending);
    let codes = segments
        .iter()
        .filter_map(|cells| if let Cells::Coded { codes, .. } = cells { Some(codes.values()) } else { None });
    let ranks = if taken.dictionary().is_some() {
        codes.flatten().map(|&code| ranks[code as usize]).collect()
    } else {
        ranks
    };
    let mut places: Vec<(u32, u32)> = ranks.into_iter().zip(0..).collect();
    places.par_sort_unstable();
    Ok(places.into_iter().map(|(_, place)| rows[place as usize]).collect())
}

/// Equal values get equal ranks.
fn ranks(texts: &[&str], base: BaseType, descending: bool) -> Vec<u32> {
    // Most pairs are told apart by a number that orders as they do, with no need to read the text again.
    let hint = |text: &str| match base {
        BaseType::Decimal => text.parse::<f64>().map_or(0, |value| {
            let bits = (value + 0.0).to_bits();
            u128::from(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 })
        }),
        _ => {
            let mut start = [0; 16];
            let lower = text
                .trim_end_matches(|symbol| symbol == 'Z' && base.is_date())
                .chars()
                .flat_map(char::to_lowercase);
            let ascii = lower
                .map(|symbol| u8::try_from(symbol).unwrap_or(u8::MAX))
                .take_while_inclusive(|&byte| byte < u8::MAX);
            start.iter_mut().zip(ascii).for_each(|(slot, byte)| *slot = byte);
            u128::from_be_bytes(start)
        }
    };
    let order = |a: &(u128, usize), b: &(u128, usize)| {
        a.0.cmp(&b.0).then_with(|| compare(base, texts[a.1], texts[b.1]))
    };
    let filled = texts.par_iter().enumerate().filter(|(_, text)| !text.is_empty());
    let mut filled: Vec<(u128, usize)> = filled.map(|(place, text)| (hint(text), place)).collect();
    filled.par_sort_unstable_by(order);
    let mut ranks = vec![u32::MAX; texts.len()];
    for (rank, equal) in (0..).zip(filled.chunk_by(|a, b| order(a, b).is_eq())) {
        equal
            .iter()
            .for_each(|&(_, place)| ranks[place] = if descending { u32::MAX - 1 - rank } else { rank });
    }
    ranks
}
