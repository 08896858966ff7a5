//! Numbers the different texts of a column by first appearance. The empty text has 0.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::RandomState;

use super::texts::{Cell, Texts};

/// Up to this many slots, few are filled, so that a lookup seldom needs a second try.
const ROOMY_SLOTS: usize = 1 << 10;
/// More entries than this are not in the processor's cache when a column's turn comes.
const CACHED_ENTRIES: usize = 256;
/// Cells whose cache misses overlap.
const WARMED: usize = 64;

/// A key spells out a text of up to so many bytes. Of a longer one it has a hash.
const SPELLED: usize = 13;
/// Above those bytes are four bits for the length, and in a slot then the code.
const LENGTH_SHIFT: usize = 8 * SPELLED;
const CODE_SHIFT: usize = LENGTH_SHIFT + 4;
const KEY_BITS: u128 = (1 << CODE_SHIFT) - 1;
pub(super) const MOST_CODES: usize = 1 << (u128::BITS as usize - CODE_SHIFT);

pub(super) struct Dictionary {
    pub texts: Texts,
    /// Keys with their codes, by hash and with linear probing. 0 is a free slot, and so also the empty text.
    slots: Vec<u128>,
    hasher: RandomState,
}

impl Dictionary {
    pub fn new() -> Self {
        let mut texts = Texts::with_capacity(0, 0);
        texts.push("");
        Self { texts, slots: vec![0; 16], hasher: RandomState::default() }
    }

    pub fn entries(&self) -> usize {
        self.texts.cells()
    }

    pub fn bytes(&self) -> usize {
        self.texts.bytes() + self.entries() * (size_of::<i64>() + 2 * size_of::<u128>())
    }

    /// Appends the codes of some places' cells, adding those that are new. After each of those it asks whether
    /// it still `pays` with so many codes, and stops with `false` if not. It must not with `MOST_CODES`.
    #[inline]
    pub fn code<'a, P>(
        &mut self,
        places: &'a [P],
        cell: impl Fn(&'a P) -> Cell<'a>,
        codes: &mut Vec<u32>,
        pays: impl Fn(&Self, usize) -> bool,
    ) -> bool {
        let mut block = [(Cell::default(), 0, 0); WARMED];
        for places in places.chunks(WARMED) {
            let block = &mut block[..places.len()];
            for (own, place) in block.iter_mut().zip(places) {
                let cell = cell(place);
                let key = self.key(cell);
                *own = (cell, key, self.hash(key));
            }
            if self.entries() > CACHED_ENTRIES {
                self.warm(block);
            }
            for &(cell, key, hash) in &*block {
                match self.find(cell, key, hash) {
                    Ok(code) => codes.push(code),
                    Err(free) => {
                        codes.push(self.add(cell, key, free));
                        if !pays(self, codes.len()) {
                            return false;
                        }
                    }
                }
            }
        }
        true
    }

    /// Reads what the lookups will, in loops so short that the processor waits for many cache misses at once.
    #[inline(always)]
    fn warm(&self, block: &[(Cell, u128, usize)]) {
        let (mut codes, last) = ([0; WARMED], self.slots.len() - 1);
        for (code, &(.., hash)) in codes.iter_mut().zip(block) {
            *code = (self.slots[hash & last] >> CODE_SHIFT) as usize;
        }
        if block.iter().any(|(cell, ..)| cell.length() > SPELLED) {
            self.texts.warm(&mut codes);
        }
        black_box(codes);
    }

    /// The code, or else the slot in which it belongs.
    #[inline(always)]
    fn find(&self, cell: Cell, key: u128, mut hash: usize) -> Result<u32, usize> {
        loop {
            let place = hash & (self.slots.len() - 1);
            let (slot, code) = (self.slots[place], (self.slots[place] >> CODE_SHIFT) as u32);
            if slot & KEY_BITS == key
                && (cell.length() <= SPELLED || self.texts.get(code as usize).equals(cell))
            {
                return Ok(code);
            }
            if code == 0 {
                return Err(place);
            }
            hash = place + 1;
        }
    }

    #[inline(never)]
    fn add(&mut self, cell: Cell, key: u128, free: usize) -> u32 {
        let code = self.entries() as u32;
        self.slots[free] = key | u128::from(code) << CODE_SHIFT;
        self.texts.push(cell);
        if self.entries() * if self.slots.len() < ROOMY_SLOTS { 16 } else { 2 } > self.slots.len() {
            let (mut slots, last) = (vec![0; self.slots.len() * 2], self.slots.len() * 2 - 1);
            for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
                let mut place = self.hash(slot & KEY_BITS) & last;
                while slots[place] != 0 {
                    place = (place + 1) & last;
                }
                slots[place] = slot;
            }
            self.slots = slots;
        }
        code
    }

    #[inline(always)]
    fn key(&self, cell: Cell) -> u128 {
        match cell.length() {
            length @ ..=SPELLED => cell.head() | (length as u128) << LENGTH_SHIFT,
            _ => u128::from(self.hasher.hash_one(cell.bytes())) | 0xf << LENGTH_SHIFT,
        }
    }

    #[inline(always)]
    fn hash(&self, key: u128) -> usize {
        let hash = self.hasher.hash_one(key);
        (hash ^ hash >> 32) as usize
    }
}
