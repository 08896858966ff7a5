//! Gives each file to the entity whose records its key identifies, or starts one.

use std::cmp::Reverse;

use itertools::Itertools;

use super::agreement::{Agreement, agreements};
use super::digest::{Digest, Hashes, Shelf, Sketch};
use super::index::{Index, Lead};
use super::ledger::{Fit, Handle, Ledger, key_of};
use crate::names::has_word;
use crate::profile::{Role, is_named_as_id};
use crate::propose::{FAR_BEYOND, LEAST_SHARED, LIFT, SURPRISING, Trial};
use crate::table::Row;
use crate::wording::{list, percent};
use crate::{Engine, Result, Settings};

/// Rows that are looked for in the index, and in an entity that the index names.
const PROBED: usize = 500;
const LOOKED_UP: usize = 20_000;
/// Of those that are found, the rows on which columns are compared.
const COMPARED: usize = 512;
const MOST_LEADS: usize = 48;
/// A key's parts are tried in every order, up to this many.
const MOST_PARTS: usize = 4;
/// A file can show that two entities are one. Then all are placed again, with such files first.
const MOST_PASSES: usize = 3;

pub(super) fn place(
    engine: &Engine,
    digests: &[Digest],
    shelf: &Shelf,
    settings: &Settings,
) -> Result<(Vec<Ledger>, Index)> {
    let (mut is_bridge, mut pass) = (vec![false; digests.len()], 0);
    loop {
        engine.start("Placing the feeds")?;
        let (mut ledgers, mut index, known) = (Vec::<Ledger>::new(), Index::default(), is_bridge.clone());
        let rank = |&position: &usize| {
            let digest = &digests[position];
            Reverse((known[position], digest.rows * digest.columns.len()))
        };
        for (done, position) in (0..digests.len()).sorted_by_key(rank).enumerate() {
            engine.report("Placing the feeds", done as u64, digests.len() as u64);
            let (digest, hashes) = (&digests[position], shelf.hashes(&digests[position])?);
            let arrival = Arrival { digest, hashes: &hashes, ledgers: &ledgers, index: &index, settings };
            let mut homes = arrival.homes().into_iter().sorted_by_key(|home| Reverse(home.rank));
            let (entity, fit) = match homes.next() {
                Some(best) => {
                    let is_as_good = |other: Home| {
                        other.entity != best.entity
                            && (other.rank.0 || other.fit.way == best.fit.way && !best.rank.0)
                    };
                    is_bridge[position] |= homes.any(is_as_good);
                    (best.entity, best.fit)
                }
                None => arrival.next_in_series().unwrap_or_else(|| {
                    let (attributes, reason) =
                        (vec![None; digest.columns.len()], "The entity starts from it.".to_owned());
                    (ledgers.len(), Fit { way: digest.key.clone(), handle: None, attributes, reason })
                }),
            };
            ledgers.resize_with(ledgers.len().max(entity + 1), Ledger::default);
            let news = ledgers[entity].add(position, digest, &hashes, fit);
            index.add(entity, &ledgers[entity], digest, news);
        }
        pass += 1;
        if is_bridge == known || pass == MOST_PASSES {
            ledgers.iter_mut().for_each(Ledger::make_names_distinct);
            return Ok((ledgers, index));
        }
    }
}

/// A file that has yet to be placed.
struct Arrival<'a> {
    digest: &'a Digest,
    hashes: &'a Hashes,
    ledgers: &'a [Ledger],
    index: &'a Index,
    settings: &'a Settings,
}

/// An entity that it belongs to.
struct Home {
    entity: usize,
    fit: Fit,
    /// Whether any column bears it out, the rows that were found, whether key met key, and those columns.
    rank: (bool, usize, bool, usize),
}

/// What following a lead showed.
struct Visit<'a> {
    way: &'a [usize],
    ledger: &'a Ledger,
    handle: &'a Handle,
    overlap: Trial,
    agreements: Vec<Agreement>,
    /// Those that are beyond chance, and say more than the key does.
    witnesses: Vec<Agreement>,
    /// Whether a file of the entity has the same headers.
    has_twin: bool,
}

impl Arrival<'_> {
    fn keys(&self, way: &[usize], most: usize) -> impl Iterator<Item = (usize, u64)> {
        let rows = (0..self.digest.rows).step_by(self.digest.rows.div_ceil(most));
        rows.map(move |row| (row, key_of(self.digest, self.hashes, way, row)))
    }

    fn homes(&self) -> Vec<Home> {
        let Self { digest, index, .. } = self;
        let twins = digest.signature().map_or(&[][..], |signature| index.named(&signature));
        let named = digest.columns.iter().flat_map(|column| index.named(&column.header));
        let by_name =
            twins.iter().chain(named).unique().filter_map(|&lead| Some((self.way_by_name(lead)?, lead)));
        let orders = if digest.key.len() > MOST_PARTS { 1 } else { usize::MAX };
        let ways = digest.key.iter().copied().permutations(digest.key.len()).take(orders);
        let by_value = ways.chain(digest.handles().map(|column| vec![column])).flat_map(|way| {
            let leads = index.holding(self.keys(&way, PROBED).map(|(_, key)| key));
            leads.into_iter().map(move |(lead, _)| (way.clone(), lead))
        });
        let leads = by_name.take(MOST_LEADS).chain(by_value.take(MOST_LEADS)).unique();
        leads.filter_map(|(way, lead)| self.follow(way, lead, twins.contains(&lead))).collect()
    }

    /// A dated export is its feed's, even if it shares no row with the others.
    fn next_in_series(&self) -> Option<(usize, Fit)> {
        let &(entity, member) = self.index.by_series.get(&self.digest.series()?)?;
        let member = &self.ledgers[entity].members[member];
        let attributes = member.columns.iter().map(|held| Some(held.attribute)).collect();
        let reason = "It has the columns of another file, and its name but for the date.".to_owned();
        Some((entity, Fit { way: member.way.clone(), handle: None, attributes, reason }))
    }

    /// The columns that have the names of a handle's attributes, if they tell the rows apart.
    fn way_by_name(&self, (entity, handle): Lead) -> Option<Vec<usize>> {
        let (ledger, columns) = (&self.ledgers[entity], &self.digest.columns);
        let namesake = |&part: &usize| {
            columns.iter().position(|column| ledger.attributes[part].headers.contains(&column.header))
        };
        let way: Vec<usize> =
            ledger.handles[handle].attributes.iter().map(namesake).collect::<Option<_>>()?;
        let keys = || self.keys(&way, LOOKED_UP).map(|(_, key)| key);
        let is_telling = || {
            keys().collect::<foldhash::HashSet<_>>().len() * 10 >= self.digest.rows.min(keys().count()) * 9
        };
        (way.iter().all_unique() && (way.is_empty() || way == self.digest.key || is_telling())).then_some(way)
    }

    fn follow(&self, way: Vec<usize>, (entity, position): Lead, has_twin: bool) -> Option<Home> {
        let (ledger, digest) = (&self.ledgers[entity], self.digest);
        let handle = Some(&ledger.handles[position]).filter(|handle| handle.attributes.len() == way.len())?;
        let is_named = |column: usize, part: usize| {
            ledger.attributes[part].headers.contains(&digest.columns[column].header)
        };
        let is_misplaced = |(&column, &part): (&usize, &usize)| {
            !is_named(column, part) && handle.attributes.iter().any(|&other| is_named(column, other))
        };
        if way.iter().zip(&handle.attributes).any(is_misplaced) {
            return None;
        }
        let looked_up = self.keys(&way, LOOKED_UP).map(|(row, key)| Some((row, *handle.records.get(&key)?)));
        let looked_up = looked_up.collect_vec();
        let found = looked_up.iter().flatten().copied().collect_vec();
        let pairs = found.iter().copied().step_by(found.len().div_ceil(COMPARED).max(1)).collect_vec();
        let given = way.iter().copied().zip(handle.attributes.iter().copied()).collect_vec();
        // It is the smaller side that could be found whole in the larger.
        let ratio = handle.records.len() as f64 / digest.rows as f64;
        let overlap = Trial {
            held: found.len() as f64,
            tried: (looked_up.len() as f64 * ratio.min(1.0)).max(found.len() as f64),
            by_chance: (handle.chance(way.iter().exactly_one().ok().map(|&only| &digest.columns[only]))
                / ratio.min(1.0))
            .min(1.0),
        };
        let agreements = agreements((digest, self.hashes), ledger, &pairs, &given, self.settings);
        let copies_key = |column: usize| {
            let is_equal = |part: usize, row: usize| self.hashes[part][row] == self.hashes[column][row];
            digest.columns[column].role == Role::Counter
                || way
                    .iter()
                    .any(|&part| pairs.iter().filter(|pair| is_equal(part, pair.0)).count() * 2 > pairs.len())
        };
        // Two diaries have the same day in their tenth row, and the same weekday on each date.
        let is_calendar = |column: &Sketch| {
            let parts = || way.iter().map(|&part| &digest.columns[part]);
            match column.role {
                _ if way.is_empty() => false,
                Role::Date => parts().all(|part| part.is_short_number || part.role == Role::Date),
                Role::Amount | Role::Quantity => false,
                _ => !column.identifies && parts().all(|part| part.role == Role::Date),
            }
        };
        let witnesses = agreements.iter().filter(|found| {
            found.is_witness && !copies_key(found.column) && !is_calendar(&digest.columns[found.column])
        });
        let witnesses = witnesses.copied().collect();
        // Two settlements of one trade agree on that trade, and their own keys say that they are two.
        let is_other_record = |found: &Agreement| {
            let differ = |&(row, record): &(usize, Row)| {
                let both = [self.hashes[found.column][row], ledger.attributes[found.attribute].value(record)];
                both[0] != both[1] && !both.contains(&0)
            };
            found.is_witness
                && ledger.key() == [found.attribute]
                && digest.columns[found.column].identifies
                && pairs.iter().any(differ)
        };
        if agreements.iter().any(is_other_record) {
            return None;
        }
        let visit = Visit { way: &way, ledger, handle, overlap, agreements, witnesses, has_twin };
        let is_direct = handle.is_key && (has_twin || digest.key.iter().all(|part| way.contains(part)));
        if !(if is_direct { self.shares_key(&visit) } else { self.is_keyed_otherwise(&visit) }) {
            return None;
        }
        let (rank, mut attributes) = (
            (!visit.witnesses.is_empty(), found.len(), is_direct, visit.witnesses.len()),
            vec![None; digest.columns.len()],
        );
        let matched = visit.agreements.iter().map(|agreement| (agreement.column, agreement.attribute));
        matched.chain(given).for_each(|(column, attribute)| attributes[column] = Some(attribute));
        let reason = self.reason(&visit);
        Some(Home { entity, fit: Fit { way, handle: Some(position), attributes, reason }, rank })
    }

    fn reason(&self, visit: &Visit) -> String {
        const NAMED: usize = 3;
        let name = |column: usize| self.digest.columns[column].name.as_str();
        let theirs =
            visit.handle.attributes.iter().map(|&part| &visit.ledger.attributes[part].name).join(" + ");
        let met = match visit.way.iter().map(|&column| name(column)).join(" + ") {
            ours if ours.is_empty() => "Its whole rows meet the entity's".to_owned(),
            ours => format!("Its {ours} meets the entity's {theirs}"),
        };
        let share = percent(visit.overlap.held as u64, visit.overlap.tried as u64);
        match list(visit.witnesses.iter().take(NAMED).map(|found| name(found.column))) {
            _ if visit.overlap.held == 0.0 => format!("{met} by name, with no value in common."),
            agreeing if agreeing.is_empty() => format!("{met} in {share} of the smaller side."),
            agreeing => format!("{met} in {share} of the smaller side, where they agree on {agreeing}."),
        }
    }

    /// Whether two keys name the same things, and do not merely have values in common.
    fn shares_key(&self, visit: &Visit) -> bool {
        let (Visit { way, ledger, handle, overlap, .. }, columns) = (visit, &self.digest.columns);
        // A column that names its rows, and that the entity's records share, speaks for a lookup table.
        let is_alike = |found: &Agreement| {
            !columns[found.column].identifies || ledger.attributes[found.attribute].identifies
        };
        if visit.witnesses.iter().any(is_alike) {
            return true;
        }
        // Amounts move on between exports of one thing. Its name does not.
        let is_refuted =
            visit.agreements.iter().any(|found| found.is_at_odds && columns[found.column].identifies);
        let parts = || way.iter().map(|&column| &columns[column]).zip(&handle.attributes);
        let are_dates = parts().all(|(column, _)| column.role == Role::Date);
        let is_named = parts()
            .all(|(column, &part)| ledger.attributes[part].headers.contains(&column.header))
            && parts().any(|(column, _)| column.is_specific && column.role != Role::Date);
        let are_codes = handle.role == Role::Identifier
            && matches!(way, &&[column] if columns[column].role == Role::Identifier);
        let is_far_beyond = are_codes && overlap.held >= FAR_BEYOND * overlap.by_chance * overlap.tried;
        let is_beyond_chance = !are_dates
            && !parts().all(|(column, _)| column.is_short_number)
            && overlap.held >= LEAST_SHARED
            && overlap.surprise() >= SURPRISING
            && (is_far_beyond || overlap.lift() >= LIFT);
        let is_twin = visit.has_twin
            && visit.agreements.iter().filter(|found| found.is_at_odds).count() * 2 < columns.len();
        is_beyond_chance || ((is_named || is_twin) && !is_refuted)
    }

    /// Whether a file that meets an entity on another column than both their keys is about the same
    /// things. A settlement names its trade and may repeat its amount, and is still no trade.
    fn is_keyed_otherwise(&self, visit: &Visit) -> bool {
        let (Digest { key, columns, .. }, ledger) = (self.digest, visit.ledger);
        let given = visit.way.iter().copied().zip(visit.handle.attributes.iter().copied());
        let agreeing = visit.agreements.iter().filter(|found| found.is_witness);
        let met = agreeing.map(|found| (found.column, found.attribute)).chain(given).collect_vec();
        let identifies = |attribute: usize| ledger.attributes[attribute].identifies;
        // Where its key is a value that the entity's records share, it is a list that they refer to.
        let is_lookup = met.iter().any(|&(column, attribute)| *key == [column] && !identifies(attribute));
        let ours = key.iter().filter(|&&part| met.iter().all(|pair| pair.0 != part));
        let theirs = ledger.key().iter().filter(|&&part| met.iter().all(|pair| pair.1 != part));
        let unmet = ours
            .map(|&part| (&columns[part].name, columns[part].is_specific))
            .chain(theirs.map(|&part| (&ledger.attributes[part].name, ledger.attributes[part].is_specific)))
            .collect_vec();
        let is_part = met.len() == columns.len() && visit.handle.role == Role::FreeText;
        let has_other_id =
            !is_part && unmet.iter().any(|&(name, is_specific)| is_specific && has_word(name, &["id"]));
        let witnesses = &visit.witnesses;
        let is_identified =
            witnesses.iter().any(|found| columns[found.column].identifies && identifies(found.attribute));
        let is_repeated = witnesses.len() > 1
            && met.len() * 4 >= columns.len() * 3
            && unmet.iter().all(|(name, _)| !is_named_as_id(name, self.settings));
        !witnesses.is_empty()
            && !is_lookup
            && !has_other_id
            && (unmet.is_empty() || is_part || is_identified || is_repeated)
    }
}
