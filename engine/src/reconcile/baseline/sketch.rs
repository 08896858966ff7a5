//! A table's keys as a Roaring bitmap of Murmur3 hashes, with a wider hash and the amount of each row.

use std::io::{self, BufRead, Write};

use itertools::Itertools;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::outline::Lowest;
use crate::profile::Dataset;
use crate::reconcile::measure::write_key;
use crate::reconcile::money::Money;
use crate::reconcile::rules::Amount;
use crate::{Result, Settings};

/// An entry's amount has these bits, and its currency the rest.
const AMOUNT_BITS: u32 = 54;

#[derive(Serialize, Deserialize)]
pub struct Sketch {
    /// The upper half of each hash.
    #[serde(skip)]
    pub(super) bitmap: RoaringBitmap,
    /// In order, one for each row that has a whole key.
    #[serde(skip)]
    entries: Vec<Entry>,
    /// Each with its total, without signs. There are none if the table has no amount, or one too large.
    pub(super) currencies: Vec<(String, u128)>,
    /// Of a key with several parts: a sample of the keys without each part in turn.
    pub(super) without: Vec<Lowest>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub hash: u64,
    money: u64,
}

impl Entry {
    pub fn currency(&self) -> usize {
        (self.money >> AMOUNT_BITS) as usize
    }

    pub fn amount(&self) -> u128 {
        (self.money & ((1 << AMOUNT_BITS) - 1)).into()
    }

    fn narrow(&self) -> u32 {
        (self.hash >> u32::BITS) as u32
    }
}

impl Sketch {
    /// A key's hash is the sum of its parts', so any part can be taken out again. It is called within `run`.
    pub fn of(dataset: &Dataset, key: &[String], settings: &Settings) -> Result<Self> {
        let part = |(seed, id): (usize, &String)| {
            dataset.columns[dataset.position(id)?].values.keyed().map_values(|text, scratch| {
                write_key(text, scratch);
                if scratch.is_empty() {
                    0
                } else {
                    mur3::murmurhash3_x64_128(scratch.as_bytes(), seed as u32).0.max(1)
                }
            })
        };
        let parts: Vec<Vec<u64>> = key.iter().enumerate().map(part).try_collect()?;
        let whole = |row: usize| parts.iter().fold(0u64, |total, part| total.wrapping_add(part[row]));
        let money = Amount::guess(dataset, settings).and_then(|amount| Money::new(dataset, &amount).ok());
        let money = money
            .filter(|money| money.units.par_iter().all(|units| units.unsigned_abs() >> AMOUNT_BITS == 0));
        let entry = |row: usize| Entry {
            hash: whole(row),
            money: money.as_ref().map_or(0, |it| {
                (it.currency(row) as u64) << AMOUNT_BITS | it.units[row].unsigned_abs() as u64
            }),
        };
        let mut entries: Vec<Entry> = (0..dataset.rows()).into_par_iter().map(entry).collect();
        let mut currencies =
            money.iter().flat_map(|money| &money.currencies).map(|name| (name.clone(), 0)).collect_vec();
        entries
            .iter()
            .filter(|_| money.is_some())
            .for_each(|entry| currencies[entry.currency()].1 += entry.amount());
        if parts.iter().any(|part| part.contains(&0)) {
            let mut is_whole = (0..dataset.rows()).map(|row| parts.iter().all(|part| part[row] != 0));
            entries.retain(|_| is_whole.next() == Some(true));
        }
        entries.par_sort_unstable();
        let without = |part: &Vec<u64>| {
            let mut lowest = Lowest::default();
            part.iter().enumerate().for_each(|(row, own)| lowest.add(whole(row).wrapping_sub(*own)));
            lowest
        };
        let bitmap =
            RoaringBitmap::from_sorted_iter(entries.iter().map(Entry::narrow).dedup()).unwrap_or_default();
        Ok(Self {
            bitmap,
            entries,
            currencies,
            without: parts.par_iter().filter(|_| parts.len() > 1).map(without).collect(),
        })
    }

    /// The entries of each key that is in a bitmap, in order.
    pub(super) fn among<'a>(&'a self, hits: &'a RoaringBitmap) -> impl Iterator<Item = &'a [Entry]> {
        let mut hits = hits.iter().peekable();
        self.entries.chunk_by(|a, b| a.hash == b.hash).filter(move |entries| {
            while hits.next_if(|&hit| hit < entries[0].narrow()).is_some() {}
            hits.peek() == Some(&entries[0].narrow())
        })
    }

    /// One line of JSON, the bitmap in Roaring's portable format, and then the entries.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string(self)?)?;
        self.bitmap.serialize_into(&mut *out)?;
        self.entries.iter().try_for_each(|entry| {
            out.write_all([entry.hash, entry.money].map(u64::to_le_bytes).as_flattened())
        })
    }

    pub fn read(source: &mut impl BufRead) -> io::Result<Self> {
        let (mut head, mut rest) = (String::new(), Vec::new());
        source.read_line(&mut head)?;
        let bitmap = RoaringBitmap::deserialize_from(&mut *source)?;
        source.read_to_end(&mut rest)?;
        let words = rest.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        Ok(Self {
            bitmap,
            entries: words.tuples().map(|(hash, money)| Entry { hash, money }).collect(),
            ..serde_json::from_str(&head)?
        })
    }
}
