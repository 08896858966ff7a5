//! Which of an entity's attributes a file's columns repeat, judged on rows that found a record.

use std::cmp::Reverse;

use foldhash::HashSet;
use itertools::Itertools;

use super::digest::{Digest, Hashes};
use super::ledger::Ledger;
use crate::Settings;
use crate::propose::{SURPRISING, Trial};
use crate::settings::reaches;
use crate::table::Row;

/// A column and the attribute that it repeats.
#[derive(Clone, Copy)]
pub(super) struct Agreement {
    pub column: usize,
    pub attribute: usize,
    /// Whether their values agree more than chance would have it.
    pub is_witness: bool,
    /// Whether they have one name, and mostly differ.
    pub is_at_odds: bool,
}

/// No column and no attribute is used twice. `given` are those that the rows were paired on.
pub(super) fn agreements(
    (digest, hashes): (&Digest, &Hashes),
    ledger: &Ledger,
    pairs: &[(usize, Row)],
    given: &[(usize, usize)],
    settings: &Settings,
) -> Vec<Agreement> {
    let ours = hashes.iter().map(|cells| pairs.iter().map(|pair| cells[pair.0]).collect_vec()).collect_vec();
    let attempts = (ours.len() * ledger.attributes.len()) as f64;
    let named = digest.columns.iter().enumerate().map(|(column, it)| (&it.header, column)).into_group_map();
    let headers: HashSet<&String> = ledger.attributes.iter().flat_map(|known| &known.headers).collect();
    let strangers = digest.columns.iter().positions(|column| !headers.contains(&column.header)).collect_vec();
    let mut found = Vec::new();
    for (attribute, known) in ledger.attributes.iter().enumerate() {
        let mut theirs = pairs.iter().map(|pair| known.value(pair.1)).collect_vec();
        let contested = pairs.iter().positions(|pair| known.contested.contains(pair.1)).collect_vec();
        let namesakes = known.headers.iter().filter_map(|header| named.get(header)).flatten().collect_vec();
        // Where `buyer` has the sellers and `seller` the buyers, the files disagree.
        let rivals = match namesakes.is_empty() {
            true => (0..ours.len()).collect_vec(),
            false => namesakes.iter().copied().chain(&strangers).copied().sorted().collect(),
        };
        for column in rivals {
            let (sketch, ours) = (&digest.columns[column], &ours[column]);
            let is_namesake = namesakes.contains(&&column);
            for &place in &contested {
                let record = pairs[place].1;
                theirs[place] =
                    if known.has_variant(record, ours[place]) { ours[place] } else { known.value(record) };
            }
            let agreeing = ours.iter().zip(&theirs).filter(|(a, b)| a == b && **a != 0).count() as u64;
            let is_other_money = sketch.currency.zip(known.currency).is_some_and(|(a, b)| a != b);
            if is_other_money || (agreeing == 0 && !is_namesake) {
                continue;
            }
            let compared = ours.iter().zip(&theirs).filter(|(a, b)| **a != 0 && **b != 0).count() as u64;
            let share = if is_namesake { settings.same_name_percent } else { settings.same_percent };
            let needed = if is_namesake { SURPRISING } else { SURPRISING + attempts.ln() };
            let agrees = agreeing > 0 && reaches(agreeing, compared, share);
            let is_witness = agrees && Trial::of_agreement(ours, &theirs).surprise() >= needed;
            // A column of one value proves nothing, but where a name is missing, nothing speaks against it.
            let is_nameless = sketch.header.is_empty() || known.headers.is_empty();
            if is_namesake || is_witness || (is_nameless && *ours == theirs) {
                let is_at_odds = is_namesake && compared > 1 && !agrees;
                let share = agreeing * 100 / compared.max(1);
                let rank = (is_namesake && !is_at_odds, is_witness, share, agreeing);
                found.push((Reverse(rank), Agreement { column, attribute, is_witness, is_at_odds }));
            }
        }
    }
    let (mut columns, mut attributes) = (vec![false; ours.len()], vec![false; ledger.attributes.len()]);
    given.iter().for_each(|&(column, attribute)| (columns[column], attributes[attribute]) = (true, true));
    let mut is_free = |found: &Agreement| {
        let is_free = !columns[found.column] && !attributes[found.attribute];
        columns[found.column] |= is_free;
        attributes[found.attribute] |= is_free;
        is_free
    };
    found
        .into_iter()
        .sorted_by_key(|found| found.0)
        .map(|found| found.1)
        .filter(|found| is_free(found))
        .collect()
}
