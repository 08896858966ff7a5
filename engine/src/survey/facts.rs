//! What a feed says, which can be more than its cells do: when a value held, in which currency, or who is on a list.
//!
//! Such a fact is filed under a made-up attribute, so that only a feed which says the same can stand in for it.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::{Itertools, izip};
use roaring::RoaringBitmap;

use super::digest::Digest;
use super::ledger::{Held, Ledger, Member};
use crate::names::words;
use crate::versions::lasting_words;

#[derive(PartialEq, Eq, Hash)]
enum Fact {
    /// An attribute's value as of the words that date a version.
    AsOf(Vec<String>, usize),
    Currency(usize),
    List(Vec<u32>),
}

pub(super) struct Facts<'a> {
    ledger: &'a Ledger,
    attributes: HashMap<Fact, usize>,
}

impl<'a> Facts<'a> {
    pub fn new(ledger: &'a Ledger) -> Self {
        Self { ledger, attributes: HashMap::default() }
    }

    fn file(&mut self, fact: Fact, cells: Arc<RoaringBitmap>) -> Held {
        let next = self.ledger.attributes.len() + self.attributes.len();
        Held { attribute: *self.attributes.entry(fact).or_insert(next), records: Arc::default(), cells }
    }

    /// `held` and `records` are those of all the versions together.
    pub fn of(
        &mut self,
        versions: &[&Member],
        digests: &[&Digest],
        held: &[Held],
        records: &Arc<RoaringBitmap>,
    ) -> Vec<Held> {
        let date_of = |digest: &&Digest| {
            let (title, name) = (digest.title(), lasting_words(&digest.title()));
            words(&title).into_iter().filter(|word| !name.contains(word)).collect_vec()
        };
        let (dates, mut facts) = (digests.iter().map(date_of).collect_vec(), Vec::new());
        for own in held {
            let attribute = &self.ledger.attributes[own.attribute];
            let mut moving = RoaringBitmap::new();
            if own.cells.len() > own.records.len() {
                let changed: RoaringBitmap =
                    own.cells.iter().map(|cell| attribute.record_of(cell)).duplicates().collect();
                moving.extend(own.cells.iter().filter(|&cell| changed.contains(attribute.record_of(cell))));
            }
            let lasting =
                if moving.is_empty() { Arc::clone(&own.cells) } else { Arc::new(&*own.cells - &moving) };
            facts.push(Held { cells: lasting, ..own.clone() });
            for (version, digest, date) in izip!(versions, digests, &dates) {
                let Some(column) =
                    version.columns.iter().position(|column| column.attribute == own.attribute)
                else {
                    continue;
                };
                let cells = &version.columns[column].cells;
                if !moving.is_empty() {
                    facts.push(
                        self.file(Fact::AsOf(date.clone(), own.attribute), Arc::new(&**cells & &moving)),
                    );
                }
                if digest.columns[column].currency.is_some() {
                    facts.push(self.file(Fact::Currency(own.attribute), Arc::clone(cells)));
                }
            }
        }
        if held.iter().all(|own| self.ledger.key().contains(&own.attribute))
            && records.len() < self.ledger.records() as u64
        {
            facts.push(self.file(Fact::List(records.iter().collect()), Arc::clone(records)));
        }
        Held::merged(facts.into_iter())
    }
}
