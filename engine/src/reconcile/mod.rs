//! Pairs the rows of two tables that need share no key, and says what is left over and what differs.
//!
//! [`rules`] are run in passes. Where there are none, [`discover`] finds them. The [`baseline`] is a first
//! figure that needs neither.

mod alike;
mod baseline;
mod blocks;
mod decisions;
mod discover;
mod fields;
mod findings;
mod items;
mod measure;
mod money;
mod nearest;
mod pass;
mod report;
mod rules;
mod sheets;
mod similar;
mod sums;

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use self::alike::Likeness;
pub use self::alike::Reason;
pub use self::baseline::{Baseline, BaselineKey, CurrencyShare, Outline, Sketch};
pub use self::decisions::{Action, Decisions, RowId, RowIds, Signature, Status, Subject};
use self::fields::Field;
pub use self::findings::Finding;
pub use self::items::{Difference, Item, List, Tracking};
pub use self::money::Total;
pub use self::report::{PassReport, Report, SideReport};
pub use self::rules::{Alike, Amount, Amounts, Condition, Operand, Pairing, Pass, Rules, Test};
use crate::profile::Dataset;
use crate::table::Row;
use crate::{Engine, Error, Result, Settings};

/// The left table, and the right.
pub type Sides<'a> = [&'a Dataset; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub rows: [Row; 2],
    /// Its position among the rules. There is none if a person made the pair.
    pub pass: Option<u8>,
    /// Whether one of its rows could as well have paired with another.
    pub is_tied: bool,
    /// Below 1 only where similar text is all that links the rows.
    pub confidence: f32,
}

pub struct Reconciliation {
    pub report: Report,
    /// They give these pairs again, from these tables.
    pub rules: Rules,
    /// By left row, and then right.
    pub pairs: Vec<Pair>,
    pub sides: [Dataset; 2],
    /// There are none without decisions.
    pub ids: Option<RowIds>,
    fields: Vec<Field>,
    /// Positions among the pairs.
    breaks: Vec<u32>,
    /// The pairs that a person should look at, and those that are only suggested.
    doubtful: Vec<(Pair, bool)>,
    /// Each side's rows, each with its nearest miss.
    unmatched: [Vec<(Row, Row)>; 2],
    likenesses: Vec<(usize, Likeness)>,
}

/// The pairs so far.
#[derive(Default)]
struct Progress {
    pairs: Vec<Pair>,
    is_matched: [Vec<bool>; 2],
    /// Pairs that a person has undone.
    undone: HashSet<[Row; 2]>,
    beaten: Vec<[Row; 2]>,
    suggested: Vec<Pair>,
    /// Each with its pass.
    likenesses: Vec<(usize, Likeness)>,
    /// Decisions about rows that are no longer there.
    orphaned: usize,
}

impl Progress {
    /// With what people have decided.
    fn new(sides: Sides, decided: Option<(&Decisions, &RowIds)>) -> Self {
        let mut progress = Self { is_matched: sides.map(|side| vec![false; side.rows()]), ..Self::default() };
        for (verdict, ids) in
            decided.iter().flat_map(|&(all, ids)| all.verdicts.iter().map(move |verdict| (verdict, ids)))
        {
            match ids.rows(verdict.rows) {
                Some(rows) if verdict.paired => {
                    progress.add(vec![Pair { rows, pass: None, is_tied: false, confidence: 1.0 }])
                }
                Some(rows) => _ = progress.undone.insert(rows),
                None => progress.orphaned += 1,
            }
        }
        progress
    }

    fn add(&mut self, pairs: Vec<Pair>) {
        for pair in &pairs {
            (self.is_matched[0][pair.rows[0] as usize], self.is_matched[1][pair.rows[1] as usize]) =
                (true, true);
        }
        self.pairs.extend(pairs);
    }

    /// A side's unmatched rows, or all of them.
    fn open(&self, side: usize, all: bool) -> Vec<Row> {
        self.is_matched[side]
            .iter()
            .positions(|is_matched| all || !is_matched)
            .map(|row| row as Row)
            .collect()
    }

    /// Runs the passes from one position on.
    fn run(
        &mut self,
        engine: &Engine,
        passes: &[Pass],
        from: usize,
        sides: Sides,
        fields: &[Field],
    ) -> Result<()> {
        for (number, pass) in passes.iter().enumerate().skip(from) {
            engine.start(&format!("Pairing rows, pass {}", number + 1))?;
            match &pass.alike {
                None => pass::run(pass, number, sides, fields, self, engine.store())?,
                Some(alike) => {
                    if let Some(likeness) = Likeness::learn(alike, Some(pass.pairing), sides, self)? {
                        likeness.pair(number, alike.least, self);
                        self.likenesses.push((number, likeness));
                    }
                }
            }
        }
        Ok(())
    }
}

impl Engine {
    /// With no rules, they are found. What people have decided comes before any rule.
    pub fn reconcile(
        &self,
        tables: [Dataset; 2],
        rules: Option<&Rules>,
        decisions: Option<&Decisions>,
        settings: &Settings,
    ) -> Result<Reconciliation> {
        rules.and_then(Rules::fault).map_or(Ok(()), |fault| Err(Error::Rules(fault)))?;
        self.run(|| {
            let sides = tables.each_ref();
            let ids = decisions.map(|decisions| RowIds::new(&decisions.identity, sides)).transpose()?;
            let (rules, found) = match rules {
                Some(rules) => (rules.clone(), None),
                None => discover::rules(self, sides, settings)?,
            };
            let mut fields = Field::all(&rules.fields, sides)?;
            let mut progress =
                match found.filter(|_| decisions.is_none_or(|decisions| decisions.verdicts.is_empty())) {
                    Some(found) => found,
                    None => {
                        let mut progress = Progress::new(sides, decisions.zip(ids.as_ref()));
                        progress.run(self, &rules.passes, 0, sides, &fields).map(|()| progress)?
                    }
                };
            self.start("Comparing the pairs")?;
            progress
                .pairs
                .par_sort_unstable_by_key(|pair| u64::from(pair.rows[0]) << 32 | u64::from(pair.rows[1]));
            fields.iter_mut().for_each(|field| field.add_up(&progress.pairs));
            let is_break = |pair: &Pair| fields.iter().any(|field| field.differs(pair.rows));
            let breaks =
                progress.pairs.par_iter().positions(is_break).map(|position| position as u32).collect();
            let open = [0, 1].map(|side| progress.open(side, false));
            let [ours, theirs] = nearest::find(&rules, sides, &progress, &open)?;
            let [left, right] = open;
            let mut done = Reconciliation {
                report: Report::default(),
                unmatched: [left.into_iter().zip(ours).collect(), right.into_iter().zip(theirs).collect()],
                doubtful: items::doubtful(&progress),
                pairs: std::mem::take(&mut progress.pairs),
                likenesses: std::mem::take(&mut progress.likenesses),
                sides: tables,
                rules,
                ids,
                fields,
                breaks,
            };
            done.report = Report::new(&done, &progress)?;
            Ok(done)
        })
    }

    /// The pairs that the passes alone give. With no rules, some are found that need no similar text.
    pub(crate) fn find_pairs(
        &self,
        sides: Sides,
        rules: Option<&Rules>,
        settings: &Settings,
    ) -> Result<(Rules, Vec<Pair>)> {
        let Some(rules) = rules else {
            return discover::passes(self, sides, false, settings).map(|(rules, found)| (rules, found.pairs));
        };
        rules.fault().map_or(Ok(()), |fault| Err(Error::Rules(fault)))?;
        let mut progress = Progress::new(sides, None);
        progress.run(self, &rules.passes, 0, sides, &[])?;
        Ok((rules.clone(), progress.pairs))
    }
}

/// Works on both sides at once. Of two errors, the left one is given.
fn both<T: Send>(work: impl Fn(usize) -> Result<T> + Sync) -> Result<[T; 2]> {
    let (left, right) = rayon::join(|| work(0), || work(1));
    Ok([left?, right?])
}

/// The left and the right, given one side's own and the other's.
fn oriented<T>(side: usize, own: T, other: T) -> [T; 2] {
    if side == 0 { [own, other] } else { [other, own] }
}
