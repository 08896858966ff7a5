//! One column of a source beside the same column of its working copy, and how the copy spells it.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::spreadsheet::Saving;
use super::{Style, Value};
use crate::Result;
use crate::profile::Dataset;
use crate::table::{Column, NO_ROW, Row};
use crate::values::{BaseType, DateOrder, DecimalMark};

/// Paired rows from which a copy's decimal mark and date order are told, where its own cells do not say.
const ROWS_ASKED: usize = 500;

/// Of the cells that a spreadsheet could misread, the share that must be so for it to be blamed.
const MISREAD_SHARE: f64 = 0.8;

/// A column that both files have.
#[derive(Clone)]
pub(super) struct Pair {
    pub positions: [usize; 2],
    pub cells: [Column; 2],
    pub saving: Saving,
    pub is_key: bool,
    /// Whether its values mostly differ, so that two rows seldom share one by chance.
    pub is_telling: bool,
    /// The width of the source's codes, if the copy has lost their leading zeros.
    pub padding: Option<usize>,
}

impl Pair {
    pub fn new(files: [&Dataset; 2], positions: [usize; 2], is_key: bool, partner: &[Row]) -> Result<Self> {
        let [ours, theirs] = [0, 1].map(|side| &files[side].columns[positions[side]]);
        let rows = partner
            .iter()
            .positions(|&row| row != NO_ROW)
            .take(ROWS_ASKED)
            .map(|row| row as Row)
            .collect_vec();
        let before = ours.raw.take(&rows)?.to_strings()?;
        let after =
            theirs.raw.take(&rows.iter().map(|&row| partner[row as usize]).collect_vec())?.to_strings()?;

        let source = Style::of(ours);
        // The copy is read as the source's type, whatever a person has typed into it.
        let mut copy =
            Style::plain(if ours.tally.values == 0 { theirs.values.matches_as } else { source.base });
        copy.has_serials = source.base.is_date()
            && theirs.tally.dates(None) * 2 < theirs.tally.values
            && theirs.values.matches_as == BaseType::Decimal;
        let marks = match theirs.tally.own_mark().or(files[1].decimal_mark) {
            Some(mark) => vec![mark],
            None if source.base == BaseType::Decimal => {
                vec![source.mark, DecimalMark::Point, DecimalMark::Comma]
            }
            None => vec![source.mark],
        };
        let changed = before.iter().zip(&after).filter(|(before, after)| before != after).count();
        let is_spelling_kept = changed * 2 < before.iter().filter(|text| !text.is_empty()).count();
        let orders = match theirs.tally.own_order().or(files[1].date_order) {
            Some(order) => vec![Some(order)],
            None if ours.tally.order_is_open() && is_spelling_kept => vec![source.order],
            None if source.base.is_date() => {
                vec![source.order, Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst)]
            }
            None => vec![source.order],
        };
        let narrow = encoding_rs::Encoding::for_label(files[1].file.reading.encoding.as_bytes());
        // A file of ASCII alone may have been saved in any encoding.
        let narrow = narrow
            .filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8)
            .or(theirs.raw.is_ascii()?.then_some(encoding_rs::WINDOWS_1252));
        let savings = marks.into_iter().cartesian_product(orders);
        let savings = savings.map(|(mark, order)| Saving {
            source: source.clone(),
            copy: copy.read_as(mark, order),
            narrow,
        });
        let explained = |saving: &Saving| {
            before.iter().zip(&after).filter(|(before, after)| saving.explains(before, after)).count()
        };
        let is_vague = |saving: &Saving| saving.copy.order.is_none() && theirs.tally.order_is_open();
        let saving = savings.min_by_key(|saving| (is_vague(saving), Reverse(explained(saving))));
        let (shortest, longest) = ours.statistics.lengths;
        Ok(Self {
            positions,
            cells: [ours.raw.clone(), theirs.raw.clone()],
            saving: saving.unwrap_or(Saving { source, copy, narrow }),
            is_key,
            is_telling: ours.statistics.distinct * 2 > ours.statistics.filled,
            padding: (ours.tally.padded > 0 && theirs.tally.padded == 0 && shortest == longest)
                .then_some(longest),
        })
    }

    /// Takes out of the changed `rows` those that a spreadsheet misread, if it did so to nearly every
    /// cell that it could. Gives how many there were.
    pub fn excuse_misread(&self, rows: &mut Vec<Row>, partner: &[Row]) -> Result<usize> {
        let before = self.cells[0].take(rows)?.loaded()?;
        let after =
            self.cells[1].take(&rows.iter().map(|&row| partner[row as usize]).collect_vec())?.loaded()?;
        let is_misread: Vec<bool> = (0..rows.len() as Row)
            .into_par_iter()
            .map(|place| self.saving.is_misread(before.get(place), after.get(place)))
            .collect();
        let misread = is_misread.iter().filter(|&&is| is).count();
        let add = |count: &mut u64, text: &str, rows: u64| {
            *count += if self.saving.misreadings(text).is_empty() { 0 } else { rows }
        };
        if misread < 2
            || (misread as f64)
                < MISREAD_SHARE * self.cells[0].fold_values(|| 0, add)?.iter().sum::<u64>() as f64
        {
            return Ok(0);
        }
        let mut is_misread = is_misread.into_iter();
        rows.retain(|_| is_misread.next() == Some(false));
        Ok(misread)
    }

    /// A cell of the copy, as the source would have it.
    pub fn adopt(&self, text: &str) -> Value {
        match self.padding {
            Some(width) if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                Value::from(&*format!("{text:0>width$}"))
            }
            _ if self.saving.source.base == BaseType::Text => self.saving.copy.value(text),
            _ => self.saving.source.adopt(&self.saving.copy.value(text)),
        }
    }
}
