//! The lists of a reconciliation, and all that can be said of one of their items.

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::decisions::{Decisions, Remark, RowId, Signature, Status, Subject};
use super::fields::Field;
use super::measure::{Form, Measure, places};
use super::rules::{Condition, Test};
use super::{Pair, Progress, Reason, Reconciliation, nearest, oriented};
use crate::Result;
use crate::table::{NO_ROW, Row};
use crate::values::canonical;
use crate::values::number::from_units;

/// A pair by similar text that is less sure than this is for a person to look at.
const SURE: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum List {
    Matched,
    Breaks,
    OnlyLeft,
    OnlyRight,
    Review,
}

/// A pair, a suggested pair or an unmatched row.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// An unmatched row has `NO_ROW` on the other side.
    pub rows: [Row; 2],
    /// How it was paired, or would be.
    pub pair: Option<Pair>,
    pub is_suggestion: bool,
    /// An unmatched row's nearest miss on the other side.
    pub nearest: Row,
}

/// A condition or field, and its values in two rows.
#[derive(Clone, Debug)]
pub struct Difference {
    pub claim: String,
    /// The positions of its columns on each side.
    pub columns: [Vec<usize>; 2],
    pub values: [String; 2],
}

/// Where each break and unmatched row stands.
#[derive(Default)]
pub struct Tracking {
    remarks: HashMap<Subject, Remark>,
    since: HashMap<RowId, NaiveDate>,
}

/// The least sure come first. A suggestion goes once one of its rows has found another.
pub(super) fn doubtful(progress: &Progress) -> Vec<(Pair, bool)> {
    let paired = progress
        .pairs
        .iter()
        .filter(|pair| pair.is_tied || pair.confidence < SURE)
        .map(|&pair| (pair, false));
    let is_wanted = |pair: &&Pair| {
        let many = progress
            .likenesses
            .iter()
            .find(|(pass, _)| Some(*pass as u8) == pair.pass)
            .and_then(|(_, it)| it.pairing().many());
        (0..2).all(|side| many == Some(1 - side) || !progress.is_matched[side][pair.rows[side] as usize])
    };
    let suggested = progress.suggested.iter().filter(is_wanted).map(|&pair| (pair, true));
    paired
        .chain(suggested)
        .sorted_by(|a, b| a.0.confidence.total_cmp(&b.0.confidence).then(a.0.rows.cmp(&b.0.rows)))
        .collect()
}

impl Reconciliation {
    pub fn count(&self, list: List) -> usize {
        match list {
            List::Matched => self.pairs.len(),
            List::Breaks => self.breaks.len(),
            List::OnlyLeft => self.unmatched[0].len(),
            List::OnlyRight => self.unmatched[1].len(),
            List::Review => self.doubtful.len(),
        }
    }

    pub fn item(&self, list: List, position: usize) -> Item {
        let paired = |(pair, is_suggestion): (Pair, bool)| Item {
            rows: pair.rows,
            pair: Some(pair),
            is_suggestion,
            nearest: NO_ROW,
        };
        let alone = |side: usize| {
            let (row, nearest) = self.unmatched[side][position];
            Item { rows: oriented(side, row, NO_ROW), pair: None, is_suggestion: false, nearest }
        };
        match list {
            List::Matched => paired((self.pairs[position], false)),
            List::Breaks => paired((self.pairs[self.breaks[position] as usize], false)),
            List::OnlyLeft => alone(0),
            List::OnlyRight => alone(1),
            List::Review => paired(self.doubtful[position]),
        }
    }

    pub fn items(&self, list: List) -> impl Iterator<Item = Item> {
        (0..self.count(list)).map(move |position| self.item(list, position))
    }

    /// Whether these rows are a pair, or one of them is `NO_ROW` and the other unmatched.
    pub fn has_item(&self, rows: [Row; 2]) -> bool {
        match rows.iter().position(|&row| row == NO_ROW) {
            Some(other) => {
                self.unmatched[1 - other].binary_search_by_key(&rows[1 - other], |own| own.0).is_ok()
            }
            None => self.pairs.binary_search_by_key(&rows, |pair| pair.rows).is_ok(),
        }
    }

    /// The positions among the rules' fields of those that differ in a pair.
    pub(super) fn differing(&self, rows: [Row; 2]) -> impl Iterator<Item = usize> {
        self.fields.iter().positions(move |field: &Field| !rows.contains(&NO_ROW) && field.differs(rows))
    }

    /// For each of some near misses, which of the conditions and fields that are compared fail.
    pub(super) fn failing(&self, misses: &[[Row; 2]]) -> Result<Vec<Vec<&Condition>>> {
        let rows = [0, 1].map(|side| misses.iter().map(|rows| rows[side]).collect_vec());
        let (compared, mut failing) = (nearest::compared(&self.rules), vec![Vec::new(); misses.len()]);
        let conditions = compared.len() - self.rules.fields.len();
        for (position, condition) in compared.into_iter().enumerate() {
            let form = if position < conditions { Form::Key } else { Form::Canonical };
            let measure = Measure::new(
                condition,
                self.sides.each_ref(),
                rows.each_ref().map(|rows| Some(&rows[..])),
                form,
            )?;
            let is_moot =
                |place: Row| form == Form::Canonical && !measure.has(0, place) && !measure.has(1, place);
            let fails = (0..)
                .zip(&mut failing)
                .filter(|(place, _)| measure.distance([*place; 2]).is_none() && !is_moot(*place));
            fails.for_each(|(_, failing)| failing.push(condition));
        }
        Ok(failing)
    }

    /// In a pair, or between an unmatched row and its nearest miss. Values are not converted, and a sum has its totals.
    pub fn differences(&self, item: Item) -> Result<Vec<Difference>> {
        let describe = |condition: &Condition, rows: [Row; 2]| -> Result<Difference> {
            let columns = super::both(|side| condition.operands()[side].positions(&self.sides[side]))?;
            let values = super::both(|side| {
                let cells = columns[side]
                    .iter()
                    .map(|&position| self.sides[side].columns[position].values.shown.cell(rows[side]));
                Ok(cells.collect::<Result<Vec<_>>>()?.join(" "))
            })?;
            Ok(Difference { claim: condition.words(), columns, values })
        };
        if let Some(rows) = item.miss() {
            return self
                .failing(&[rows])?
                .concat()
                .into_iter()
                .map(|condition| describe(condition, rows))
                .collect();
        }
        let field = |position: usize| {
            let (condition, mut difference) =
                (&self.rules.fields[position], describe(&self.rules.fields[position], item.rows)?);
            if let Some(sums) = self.fields[position].sums(item.rows) {
                let scales = super::both(|side| {
                    places(&condition.operands()[side].cells(&self.sides[side], None, true)?)
                })?;
                difference.values = sums.map(|sum| from_units(sum, scales[0].max(scales[1])));
            }
            Ok(difference)
        };
        self.differing(item.rows).map(field).collect()
    }

    /// Each condition and field that converts a value, with what it makes of a pair or a near miss.
    pub fn conversions(&self, item: Item) -> Result<Vec<Difference>> {
        let rows = item.miss().unwrap_or(item.rows);
        let conditions = match item.pair.and_then(|pair| pair.pass) {
            Some(pass) => {
                self.rules.passes[usize::from(pass)].conditions.iter().chain(&self.rules.fields).collect()
            }
            None => nearest::compared(&self.rules),
        };
        let converts = |condition: &&Condition| {
            !rows.contains(&NO_ROW) && condition.operands().iter().any(|it| !it.conversions.is_empty())
        };
        let convert = |condition: &Condition| {
            let (operands, is_equal) = (condition.operands(), condition.test == Test::Equal);
            let value = |side: usize| {
                operands[side].cells(&self.sides[side], Some(&[rows[side]]), !is_equal)?.cell(0)
            };
            let columns = super::both(|side| operands[side].positions(&self.sides[side]))?;
            Ok(Difference { claim: condition.words(), columns, values: super::both(value)? })
        };
        conditions.into_iter().filter(converts).map(convert).collect()
    }

    /// Why similar text speaks for or against a pair or a near miss.
    pub fn reasons(&self, item: Item) -> Vec<Reason> {
        let is_its = |pass: usize| item.pair.is_none_or(|pair| pair.pass == Some(pass as u8));
        let likeness = self.likenesses.iter().find(|(pass, _)| is_its(*pass));
        likeness.map(|(_, likeness)| likeness.reasons(item.miss().unwrap_or(item.rows))).unwrap_or_default()
    }

    /// What a remark on these rows is filed under, and the hash of what differs in them.
    pub fn subject(&self, rows: [Row; 2]) -> Result<(Subject, RowId)> {
        let subject = self.subject_of(rows);
        let item = Item { rows, pair: None, is_suggestion: false, nearest: NO_ROW };
        let values = self.differences(item)?.into_iter().flat_map(|difference| difference.values);
        Ok((subject, RowId::of(values.map(|text| xxh3_64(canonical(&text, &mut String::new()).as_bytes())))))
    }

    fn subject_of(&self, rows: [Row; 2]) -> Subject {
        [0, 1].map(|side| self.ids.as_ref()?.id(side, rows[side]))
    }

    /// Notes today for each break and unmatched row that is new. Those that have gone are forgotten only
    /// with `new_data`, so that trying another rule resets no age.
    pub fn note_ages(&self, decisions: &mut Decisions, today: NaiveDate, new_data: bool) {
        let open =
            [List::Breaks, List::OnlyLeft, List::OnlyRight].into_iter().flat_map(|list| self.items(list));
        let mut fresh: HashSet<RowId> =
            open.map(|item| RowId::of_subject(self.subject_of(item.rows))).collect();
        decisions.seen.values_mut().for_each(|known| known.retain(|id| fresh.remove(id) || !new_data));
        decisions.seen.entry(today).or_default().extend(fresh.into_iter().sorted());
        decisions.seen.retain(|_, known| !known.is_empty());
    }
}

impl Item {
    /// An unmatched row with its nearest miss, if it has one.
    pub fn miss(self) -> Option<[Row; 2]> {
        (self.nearest != NO_ROW).then(|| self.rows.map(|row| if row == NO_ROW { self.nearest } else { row }))
    }
}

impl Tracking {
    pub fn of(decisions: &Decisions) -> Self {
        Self {
            remarks: decisions.remarks.iter().map(|remark| (remark.rows, remark.clone())).collect(),
            since: decisions
                .seen
                .iter()
                .flat_map(|(&day, all)| all.iter().map(move |&id| (id, day)))
                .collect(),
        }
    }

    /// The day on which it was first seen as a break or as unmatched.
    pub fn since(&self, done: &Reconciliation, item: Item) -> Option<NaiveDate> {
        self.since.get(&RowId::of_subject(done.subject_of(item.rows))).copied()
    }

    /// Its status, and the note and signature if it has a remark.
    pub fn remark(&self, done: &Reconciliation, item: Item) -> Result<(Status, Option<(&str, &Signature)>)> {
        let Some(remark) = self.remarks.get(&done.subject_of(item.rows)) else {
            return Ok((Status::Open, None));
        };
        Ok((remark.status_for(done.subject(item.rows)?.1), Some((&remark.note, &remark.signature))))
    }
}
