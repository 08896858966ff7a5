//! One entity's records, and exactly which of its cells each file holds.
//!
//! A cell is a record, an attribute and a value. Its number is the record's if the value is the first
//! that was seen there. Other values get numbers from the top down.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use roaring::RoaringBitmap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::digest::{Digest, Hashes, SHORT_CODE, Sketch};
use crate::profile::Role;
use crate::table::Row;

#[derive(Default)]
pub(super) struct Ledger {
    pub attributes: Vec<Attribute>,
    pub handles: Vec<Handle>,
    /// Best connected first.
    pub members: Vec<Member>,
    /// For each record, the last member that had it.
    owners: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Attribute {
    /// The header that most files give it.
    pub name: String,
    spellings: HashMap<String, usize>,
    pub headers: HashSet<String>,
    pub is_specific: bool,
    /// Whether its values seldom repeat in the file that brought it.
    pub identifies: bool,
    pub currency: Option<char>,
    /// Each record's first value, or 0.
    values: Vec<u64>,
    variants: HashMap<(Row, u64), u32>,
    /// The record of each of those, from the top down.
    variant_records: Vec<Row>,
    /// The records that have more than one value.
    pub contested: RoaringBitmap,
}

/// Attributes by which records can be found.
pub(super) struct Handle {
    /// None stand for the whole row.
    pub attributes: Vec<usize>,
    pub records: HashMap<u64, Row>,
    /// Whether it is some member's key.
    pub is_key: bool,
    pub role: Role,
    space: f64,
    /// The most codes of each short length that a member has.
    short_codes: [u64; SHORT_CODE],
}

pub(super) struct Member {
    pub digest: usize,
    /// The columns by which its rows found their records.
    pub way: Vec<usize>,
    pub reason: String,
    pub records: Arc<RoaringBitmap>,
    pub columns: Vec<Held>,
}

/// What a file or a feed has of one attribute.
#[derive(Clone)]
pub(super) struct Held {
    pub attribute: usize,
    pub records: Arc<RoaringBitmap>,
    pub cells: Arc<RoaringBitmap>,
}

/// How a file fits a ledger.
pub(super) struct Fit {
    /// Its columns, in the order of the handle's attributes.
    pub way: Vec<usize>,
    /// With none, it is the handle of those columns, which may be new.
    pub handle: Option<usize>,
    /// For each column, the attribute that it repeats.
    pub attributes: Vec<Option<usize>>,
    /// Why it belongs there, as a sentence.
    pub reason: String,
}

/// A row's key in some columns. Where that is empty, or there are none, it is all the row's cells in any order.
pub(super) fn key_of(digest: &Digest, hashes: &Hashes, way: &[usize], row: usize) -> u64 {
    let mix = |total: u64, hash: u64| xxh3_64_with_seed(&hash.to_le_bytes(), total);
    match way {
        &[column] if hashes[column][row] != 0 => hashes[column][row],
        _ if way.iter().any(|&column| hashes[column][row] != 0) => {
            way.iter().fold(1, |total, &column| mix(total, hashes[column][row]))
        }
        _ => {
            let said = hashes.iter().zip(&digest.columns).filter(|(_, column)| column.role != Role::Counter);
            said.fold(0, |total, (cells, _)| total.wrapping_add(cells[row]))
        }
    }
}

impl Attribute {
    pub fn value(&self, record: Row) -> u64 {
        self.values.get(record as usize).copied().unwrap_or_default()
    }

    pub fn has_variant(&self, record: Row, hash: u64) -> bool {
        self.variants.contains_key(&(record, hash))
    }

    pub fn record_of(&self, cell: u32) -> Row {
        self.variant_records.get((u32::MAX - cell) as usize).copied().unwrap_or(cell)
    }

    /// Gives the records that a column leaves empty or gives another value, and the cells of the latter.
    fn take(&mut self, records: &[Row], hashes: &[u64]) -> (Vec<Row>, Vec<(Row, u32)>) {
        let (mut empty, mut others) = (Vec::new(), Vec::new());
        for (&record, &hash) in records.iter().zip(hashes) {
            let first = &mut self.values[record as usize];
            if hash == 0 {
                empty.push(record);
            } else if *first == 0 {
                *first = hash;
            } else if *first != hash {
                let cell = *self.variants.entry((record, hash)).or_insert_with(|| {
                    self.variant_records.push(record);
                    self.contested.insert(record);
                    u32::MAX - (self.variant_records.len() - 1) as u32
                });
                others.push((record, cell));
            }
        }
        (empty, others)
    }
}

pub(super) fn union(ours: Arc<RoaringBitmap>, theirs: &Arc<RoaringBitmap>) -> Arc<RoaringBitmap> {
    Arc::new(Arc::unwrap_or_clone(ours) | &**theirs)
}

impl Held {
    /// One for each attribute that has cells, in order.
    pub fn merged(all: impl Iterator<Item = Self>) -> Vec<Self> {
        let all = all.filter(|held| !held.cells.is_empty()).sorted_by_key(|held| held.attribute);
        let merge = |a: Self, b: Self| match a.attribute == b.attribute {
            true => Ok(Self { records: union(a.records, &b.records), cells: union(a.cells, &b.cells), ..a }),
            false => Err((a, b)),
        };
        all.coalesce(merge).collect()
    }
}

impl Handle {
    fn new(attributes: Vec<usize>, role: Role) -> Self {
        Self {
            attributes,
            records: HashMap::default(),
            is_key: false,
            role,
            space: 1.0,
            short_codes: [0; SHORT_CODE],
        }
    }

    /// The chance that it has a value of some column, if the two have nothing to do with each other.
    pub fn chance(&self, column: Option<&Sketch>) -> f64 {
        let shares = column.iter().flat_map(|column| column.short_codes).map(|(share, _)| share);
        let taken = (1..).zip(self.short_codes).map(|(length, codes)| codes as f64 / 26f64.powi(length));
        let as_short_code: f64 = shares.zip(taken).map(|(share, taken)| share * taken).sum();
        (self.records.len() as f64 / self.space).max(as_short_code).min(1.0)
    }
}

impl Ledger {
    /// For an entity whose records and attributes are already known.
    pub fn known(records: usize, names: Vec<String>, key: Vec<usize>) -> Self {
        Self {
            attributes: names.into_iter().map(|name| Attribute { name, ..Attribute::default() }).collect(),
            handles: vec![Handle::new(key, Role::Identifier)],
            members: Vec::new(),
            owners: vec![0; records],
        }
    }

    pub fn records(&self) -> usize {
        self.owners.len()
    }

    pub fn key(&self) -> &[usize] {
        &self.handles[0].attributes
    }

    pub fn make_names_distinct(&mut self) {
        let names = crate::names::distinct(
            &self.attributes.iter().map(|attribute| attribute.name.clone()).collect_vec(),
        );
        self.attributes.iter_mut().zip(names).for_each(|(attribute, name)| attribute.name = name);
    }

    /// Gives the keys that are new, each with its handle.
    pub fn add(&mut self, position: usize, digest: &Digest, hashes: &Hashes, fit: Fit) -> Vec<(usize, u64)> {
        let columns = digest.columns.iter().zip(&fit.attributes);
        let attributes = columns.map(|(column, &known)| self.attribute_for(column, known)).collect_vec();
        let handle = fit.handle.unwrap_or_else(|| self.handle_for(digest, &fit.way, &attributes));
        let mut news = Vec::new();
        let records =
            self.link(handle, (0..digest.rows).map(|row| key_of(digest, hashes, &fit.way, row)), &mut news);

        let others = digest.handles().map(|column| vec![column]);
        for way in others.chain(Some(digest.key.clone()).filter(|key| !key.is_empty())) {
            // In one day's extract of a history the account is unique, and still names no record.
            let is_by_chance = way.iter().all(|part| fit.way.contains(part))
                || matches!(way[..], [only] if !self.attributes[attributes[only]].identifies);
            if way != fit.way && is_by_chance {
                continue;
            }
            let other = self.handle_for(digest, &way, &attributes);
            for (row, &record) in records.iter().enumerate().filter(|_| other != handle) {
                if way.iter().any(|&column| hashes[column][row] != 0) {
                    let key = key_of(digest, hashes, &way, row);
                    self.handles[other].records.entry(key).or_insert_with(|| {
                        news.push((other, key));
                        record
                    });
                }
            }
        }

        let all = Arc::new(bitmap(records.clone()));
        let held = |(&attribute, hashes): (&usize, &Vec<u64>)| self.hold(attribute, (&records, &all), hashes);
        let columns = attributes.iter().zip(hashes).map(held).collect();
        self.members.push(Member {
            digest: position,
            way: fit.way,
            reason: fit.reason,
            records: all,
            columns,
        });
        news
    }

    /// Files a column's values under the records of its rows, which are given as a list and as a set.
    pub fn hold(
        &mut self,
        attribute: usize,
        (records, all): (&[Row], &Arc<RoaringBitmap>),
        hashes: &[u64],
    ) -> Held {
        let without = |from: &Arc<RoaringBitmap>, gone: Vec<Row>| match gone.is_empty() {
            true => Arc::clone(from),
            false => Arc::new(&**from - bitmap(gone)),
        };
        self.attributes[attribute].values.resize(self.owners.len(), 0);
        let (empty, others) = self.attributes[attribute].take(records, hashes);
        let ((contested, variants), records) = (others.into_iter().unzip(), without(all, empty));
        let (mut cells, variants) = (without(&records, contested), bitmap(variants));
        if !variants.is_empty() {
            *Arc::make_mut(&mut cells) |= variants;
        }
        Held { attribute, records, cells }
    }

    fn attribute_for(&mut self, column: &Sketch, known: Option<usize>) -> usize {
        let position = known.unwrap_or(self.attributes.len());
        self.attributes.resize_with(self.attributes.len().max(position + 1), Attribute::default);
        let attribute = &mut self.attributes[position];
        let uses = attribute.spellings.entry(column.name.clone()).or_default();
        *uses += usize::from(!column.header.is_empty());
        if known.is_none() || Some(*uses) > attribute.spellings.get(&attribute.name).copied() {
            attribute.name.clone_from(&column.name);
        }
        attribute.headers.extend(Some(column.header.clone()).filter(|header| !header.is_empty()));
        attribute.identifies |= known.is_none() && column.identifies;
        attribute.is_specific |= column.is_specific;
        attribute.currency = attribute.currency.or(column.currency);
        position
    }

    fn handle_for(&mut self, digest: &Digest, way: &[usize], attributes: &[usize]) -> usize {
        let attributes = way.iter().map(|&column| attributes[column]).collect_vec();
        let parts = || way.iter().map(|&column| &digest.columns[column]);
        let known = self.handles.iter().position(|handle| handle.attributes == attributes);
        let position = known.unwrap_or_else(|| {
            let role = parts().map(|part| part.role).min().unwrap_or(Role::Amount);
            self.handles.push(Handle::new(attributes, role));
            self.handles.len() - 1
        });
        let handle = &mut self.handles[position];
        handle.is_key |= way == digest.key;
        handle.space = handle.space.max(parts().map(|part| part.space).product());
        if let Ok(only) = parts().exactly_one() {
            handle
                .short_codes
                .iter_mut()
                .zip(only.short_codes)
                .for_each(|(most, own)| *most = own.1.max(*most));
        }
        position
    }

    /// Each row's record. No two rows share one: a key's second row in a file meets its second in another.
    fn link(
        &mut self,
        handle: usize,
        keys: impl Iterator<Item = u64>,
        news: &mut Vec<(usize, u64)>,
    ) -> Vec<Row> {
        let (member, mut repeats) = (self.members.len() as u32, HashMap::<u64, u64>::default());
        let (known, owners) = (&mut self.handles[handle].records, &mut self.owners);
        let record = |first: u64| {
            let mut key = first;
            loop {
                let record = *known.entry(key).or_insert_with(|| {
                    news.extend((key == first).then_some((handle, key)));
                    owners.push(u32::MAX);
                    (owners.len() - 1) as Row
                });
                if std::mem::replace(&mut owners[record as usize], member) != member {
                    return record;
                }
                let repeat = repeats.entry(first).or_default();
                *repeat += 1;
                key = xxh3_64_with_seed(&first.to_le_bytes(), *repeat);
            }
        };
        keys.map(record).collect()
    }
}

fn bitmap(mut numbers: Vec<u32>) -> RoaringBitmap {
    numbers.sort_unstable();
    numbers.into_iter().collect()
}
