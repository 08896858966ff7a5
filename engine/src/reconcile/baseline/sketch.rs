//! A table's keys as a Roaring bitmap of Murmur3 hashes, with a wider hash and the amount of each row.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use roaring::{MultiOps, RoaringBitmap};
use serde::{Deserialize, Serialize};

use super::outline::{Lowest, Sieve};
use crate::profile::Dataset;
use crate::reconcile::measure::as_key;
use crate::reconcile::money::Money;
use crate::reconcile::rules::Amount;
use crate::table::{BUCKETS, Buckets, Column, Store};
use crate::{Result, Settings};

/// An entry's amount has these bits, and its currency the rest.
const AMOUNT_BITS: u32 = 54;

/// A key's hash, and then its row's currency and amount.
pub(super) type Entry = [u64; 2];

pub(super) fn currency(entry: &Entry) -> usize {
    (entry[1] >> AMOUNT_BITS) as usize
}

pub(super) fn amount(entry: &Entry) -> u128 {
    (entry[1] & ((1 << AMOUNT_BITS) - 1)).into()
}

/// What the bitmap has of it.
pub(super) fn narrow(entry: &Entry) -> u32 {
    (entry[0] >> u32::BITS) as u32
}

pub struct Sketch {
    pub(super) bitmap: RoaringBitmap,
    /// In order, one for each row that has a whole key.
    pub(super) entries: Buckets<2>,
    pub(super) head: Head,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    /// Each with its total, without signs. There are none if the table has no amount, or one too large.
    pub currencies: Vec<(String, u128)>,
    /// Of a key with several parts: a sample of the keys without each part in turn.
    pub without: Vec<Lowest>,
}

impl Sketch {
    /// A key's hash is the sum of its parts', so any part can be taken out again. There is at least one part,
    /// and it is called within `run`.
    pub fn of(dataset: &Dataset, key: &[String], settings: &Settings) -> Result<Self> {
        let column =
            |id: &String| dataset.position(id).map(|position| dataset.columns[position].values.keyed());
        let columns: Vec<&Column> = key.iter().map(column).try_collect()?;
        let mappers = columns.iter().zip(0..).map(|(column, seed)| {
            column.mapper(move |text, scratch| match as_key(text, scratch) {
                "" => 0,
                part => mur3::murmurhash3_x64_128(part.as_bytes(), seed).0.max(1),
            })
        });
        let (mappers, store) = (mappers.collect_vec(), columns[0].store());
        let (money, currencies) = priced(dataset, settings).unzip();
        let entries = Buckets::new(store, dataset.rows());
        let segment = |index: usize| -> Result<Vec<Sieve>> {
            let rows = columns[0].segment_span(index);
            let worth = |row: usize| {
                money.as_ref().map_or(0, |it| {
                    (it.currency(row) as u64) << AMOUNT_BITS | it.units(row).unsigned_abs() as u64
                })
            };
            let mut own = rows.clone().map(|row| [0u64, worth(row)]).collect_vec();
            let mut parts = vec![vec![0; rows.len()]; mappers.len()];
            for (mapper, part) in mappers.iter().zip(&mut parts) {
                mapper.beside(index, part, |slot, hash| *slot = hash)?;
                own.iter_mut().zip(&*part).for_each(|(entry, hash)| entry[0] = entry[0].wrapping_add(*hash));
            }
            let without = |part: &Vec<u64>| {
                let mut sieve = Sieve::new();
                own.iter().zip(part).for_each(|(entry, hash)| sieve.add(entry[0].wrapping_sub(*hash)));
                sieve
            };
            let without = parts.iter().filter(|_| parts.len() > 1).map(without).collect();
            if parts.iter().any(|part| part.contains(&0)) {
                let mut is_whole = (0..rows.len()).map(|row| parts.iter().all(|part| part[row] != 0));
                own.retain(|_| is_whole.next() == Some(true));
            }
            entries.add(&own).map(|()| without)
        };
        let mut sieves: Vec<_> =
            (0..columns[0].segment_count()).into_par_iter().map(segment).collect::<Result<_>>()?;
        let without = (0..key.len()).filter(|_| key.len() > 1);
        let without = without.map(|_| Lowest::of(sieves.iter_mut().map(|own| own.remove(0)))).collect();
        let bitmap = |index: usize| {
            let sorted = entries.take_sorted(index)?;
            let bitmap =
                RoaringBitmap::from_sorted_iter(sorted.iter().map(narrow).dedup()).unwrap_or_default();
            entries.put(index, sorted).map(|()| bitmap)
        };
        let bitmap = (0..BUCKETS).into_par_iter().map(bitmap).collect::<Result<Vec<_>>>()?.union();
        Ok(Self { bitmap, entries, head: Head { currencies: currencies.unwrap_or_default(), without } })
    }

    /// One line of JSON, the bitmap in Roaring's portable format, and then the entries.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string(&self.head)?)?;
        self.bitmap.serialize_into(&mut *out)?;
        let bytes =
            |entries: &[Entry]| entries.as_flattened().iter().map(|word| word.to_le_bytes()).collect_vec();
        (0..BUCKETS).try_for_each(|index| {
            out.write_all(self.entries.read(index, bytes).map_err(io::Error::other)?.as_flattened())
        })
    }

    pub fn read(source: &mut impl BufRead, store: &Arc<Store>) -> io::Result<Self> {
        const RUN_BYTES: u64 = 1 << 20;
        let (mut head, mut bytes) = (String::new(), Vec::new());
        source.read_line(&mut head)?;
        let bitmap = RoaringBitmap::deserialize_from(&mut *source)?;
        let entries = Buckets::new(store, bitmap.len() as usize);
        while io::Read::read_to_end(&mut io::Read::take(&mut *source, RUN_BYTES), &mut bytes)? > 0 {
            let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect_vec();
            entries.add(words.as_chunks().0).map_err(io::Error::other)?;
            bytes.clear();
        }
        Ok(Self { bitmap, entries, head: serde_json::from_str(&head)? })
    }
}

/// A table's amounts with each currency's total, unless it has none that fit an entry.
fn priced(dataset: &Dataset, settings: &Settings) -> Option<(Money, Vec<(String, u128)>)> {
    let money = Money::new(dataset, &Amount::guess(dataset, settings)?).ok()?;
    let mut totals = money.currencies.iter().map(|name| (name.clone(), 0)).collect_vec();
    for row in 0..dataset.rows() {
        totals[money.currency(row)].1 +=
            Some(money.units(row).unsigned_abs()).filter(|size| size >> AMOUNT_BITS == 0)?;
    }
    Some((money, totals))
}
