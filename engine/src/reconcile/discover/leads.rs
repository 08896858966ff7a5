//! Finds the columns whose values overlap, and the conversions under which they do.
//!
//! A few values of every column go through every likely conversion into one index. Each column of the other
//! side is then read once against that, so no two columns are ever compared.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::Search;
use crate::convert::{Chain, Conversion, Digits, Misfit, lossless, lossy};
use crate::profile::{Role, TypedColumn, is_generic};
use crate::reconcile::rules::Operand;
use crate::reconcile::{both, oriented};
use crate::table::{Mapped, Row};
use crate::values::{BaseType, canonical_hash};
use crate::{Result, names};

const PROBED: usize = 128;
/// A lead has this share of one side's values, or of a few rows at least so many.
const LEAST_SHARE: f64 = 0.04;
const LEAST_FOUND: usize = 2;
/// A conversion must find this much more of the values to be worth having.
const CONVERSION_COST: f64 = 0.05;

pub(super) struct Lead {
    pub columns: [usize; 2],
    pub operands: [Operand; 2],
    /// Of the values that were tried, less the cost of its conversions.
    pub share: f64,
    /// Whether both have one name that says what they hold.
    pub is_named: bool,
    sides: OnceLock<[Prepared; 2]>,
}

#[derive(Default)]
pub(super) struct Prepared {
    /// Of every row's canonical form.
    pub hashes: Mapped<u64>,
    /// The rows whose value a sampled row of either side could have, unless those are many.
    pub likely: Option<Vec<Row>>,
}

/// Rules out nearly all but some hashes, sooner than a map would.
pub(super) struct Filter(Vec<bool>);

impl Filter {
    const BITS: u32 = 17;

    pub fn of(hashes: impl Iterator<Item = u64>) -> Self {
        let mut slots = vec![false; 1 << Self::BITS];
        hashes.for_each(|hash| slots[(hash >> (u64::BITS - Self::BITS)) as usize] = true);
        Self(slots)
    }

    #[inline(always)]
    pub fn could_have(&self, hash: u64) -> bool {
        self.0[(hash >> (u64::BITS - Self::BITS)) as usize]
    }
}

/// One column under one chain.
struct Probe {
    column: usize,
    chain: Chain,
    values: usize,
}

impl Lead {
    /// Once `prepare` has run.
    pub fn side(&self, side: usize) -> &Prepared {
        &self.sides.get_or_init(Default::default)[side]
    }
}

impl Search<'_> {
    pub fn column(&self, lead: &Lead, side: usize) -> &TypedColumn {
        &self.sides[side].columns[lead.columns[side]]
    }

    pub fn prepare(&self, lead: &Lead) -> Result<()> {
        if lead.sides.get().is_some() {
            return Ok(());
        }
        let hashes = both(|side| {
            lead.operands[side].cells(self.sides[side], None, false)?.map_values(canonical_hash)
        })?;
        let sampled = hashes
            .iter()
            .zip(&self.samples)
            .flat_map(|(all, rows)| rows.iter().map(|&row| all[row as usize]));
        let filter = Filter::of(sampled);
        let [ours, theirs] = both(|side| {
            let most = hashes[side].rows() / 3;
            let likely = hashes[side].iter().positions(|hash| filter.could_have(hash));
            Ok(Some(likely.map(|row| row as Row).take(most).collect_vec()).filter(|rows| rows.len() < most))
        })?;
        let [left, right] = hashes;
        let _ = lead
            .sides
            .set([(left, ours), (right, theirs)].map(|(hashes, likely)| Prepared { hashes, likely }));
        Ok(())
    }

    pub fn is_named(&self, columns: [usize; 2]) -> bool {
        let [ours, theirs] = [0, 1].map(|side| &self.sides[side].columns[columns[side]]);
        ours.named && theirs.named && names::folded(&ours.name) == names::folded(&theirs.name)
    }

    /// No conversion, and then each that is worth trying on a column with these values.
    pub fn chains(&self, side: usize, values: &[String]) -> Vec<Chain> {
        let fixed = self.sides[1 - side]
            .columns
            .iter()
            .map(|column| column.statistics.lengths)
            .filter(|(least, most)| least == most);
        let lengths = fixed.map(|lengths| lengths.0).sorted().dedup().collect_vec();
        [Chain::default()].into_iter().chain(lossless(values)).chain(lossy(values, &lengths)).collect()
    }

    /// The likeliest first, and one for each two columns.
    pub fn leads(&self) -> Result<Vec<Lead>> {
        let all = both(|side| self.leads_from(side))?.into_iter().flatten();
        // Reading hex is plainer than writing it, and needs no width.
        let is_plain = |lead: &Lead| {
            lead.operands
                .iter()
                .flat_map(|it| &it.conversions.0)
                .all(|step| !matches!(step, Conversion::ToBase(_) | Conversion::Pack(_)))
        };
        let ranked = all.sorted_by(|a, b| {
            (b.share + 0.01 * f64::from(is_plain(b))).total_cmp(&(a.share + 0.01 * f64::from(is_plain(a))))
        });
        let mut seen = HashSet::default();
        // One column can hold several of the other side's, each in a part of its own.
        Ok(ranked.filter(|lead| seen.insert(lead.columns)).collect())
    }

    fn leads_from(&self, side: usize) -> Result<Vec<Lead>> {
        // Times of day meet through a clock, since they are seldom equal.
        let is_tried = |side: usize, column: usize| {
            self.sides[side].columns[column].values.matches_as != BaseType::Timestamp
        };
        let (mut probes, mut index) = (Vec::new(), HashMap::<u64, Vec<u32>>::default());
        for column in self.columns(side) {
            let values = self.values(side, column, PROBED)?;
            let is_day = |chain: &Chain| matches!(chain.0[..], [Conversion::Day(_)]);
            for chain in
                self.chains(side, &values).into_iter().filter(|chain| is_tried(side, column) != is_day(chain))
            {
                let converted = values.iter().filter_map(|text| chain.of_text(text));
                let hashes = converted
                    .map(|text| canonical_hash(&text, &mut String::new()))
                    .sorted()
                    .dedup()
                    .collect_vec();
                // A part that is the same in most values says nothing about them.
                if hashes.len() * 2 >= values.len()
                    || (hashes.len() > 1
                        && matches!(chain.0[..], [Conversion::Split(_) | Conversion::Day(_)]))
                {
                    hashes.iter().for_each(|&hash| index.entry(hash).or_default().push(probes.len() as u32));
                    probes.push(Probe { column, chain, values: hashes.len() });
                }
            }
        }
        let (far, digits) = (1 - side, Chain::from(Conversion::Digits(Digits {})));
        let read = |(other, chain): (usize, Chain)| -> Result<Vec<Lead>> {
            let column = &self.sides[far].columns[other];
            let add = |(found, scratch): &mut (HashSet<u64>, String), text: &str, _| {
                found.extend(Some(canonical_hash(text, scratch)).filter(|hash| index.contains_key(hash)));
            };
            let found = chain
                .of_column(column.values.keyed(), Misfit::Emptied)?
                .fold_values(Default::default, add)?;
            let counts =
                found.into_iter().flat_map(|part| part.0).unique().flat_map(|hash| &index[&hash]).counts();
            let lead = |(&probe, found): (&u32, usize)| {
                let probe = &probes[probe as usize];
                let (columns, own) =
                    (oriented(side, probe.column, other), &self.sides[side].columns[probe.column]);
                let share = found as f64 / probe.values as f64;
                let is_lead = share >= LEAST_SHARE
                    && found >= LEAST_FOUND.min(probe.values)
                    && (chain.is_empty() || probe.chain == chain);
                is_lead.then(|| Lead {
                    operands: oriented(
                        side,
                        Operand::of(&own.id, probe.chain.clone()),
                        Operand::of(&column.id, chain.clone()),
                    ),
                    share: share - CONVERSION_COST * (probe.chain.0.len() + chain.0.len()) as f64,
                    is_named: self.is_named(columns) && !is_generic(&own.name, self.settings),
                    sides: OnceLock::new(),
                    columns,
                })
            };
            Ok(counts.into_iter().sorted().filter_map(lead).collect())
        };
        // Two codes can share only their digits, as `INV-0042` and `SI/42` do.
        let has_digits = |column: &TypedColumn| {
            column.values.matches_as == BaseType::Text && column.role == Role::Identifier
        };
        let forms = self.columns(far).filter(|&other| is_tried(far, other)).flat_map(|other| {
            let is_coded = has_digits(&self.sides[far].columns[other])
                && side == 0
                && probes.iter().any(|probe| probe.chain == digits);
            [Some(Chain::default()), is_coded.then(|| digits.clone())]
                .into_iter()
                .flatten()
                .map(move |chain| (other, chain))
        });
        Ok(forms
            .collect_vec()
            .into_par_iter()
            .map(read)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }
}
