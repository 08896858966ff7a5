//! The records that were added, changed and deleted between two masters.

use itertools::Itertools;
use rayon::prelude::*;

use crate::export::Field;
use crate::plans::Keys;
use crate::table::{Column, NO_ROW, Row};
use crate::values::{BaseType, KeyForm, canonical};
use crate::{Engine, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Changed,
    Deleted,
}

/// A record's number in each master, or `NO_ROW` where it is not there.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub before: Row,
    pub after: Row,
}

impl Change {
    pub fn kind(self) -> ChangeKind {
        match (self.before, self.after) {
            (NO_ROW, _) => ChangeKind::Added,
            (_, NO_ROW) => ChangeKind::Deleted,
            _ => ChangeKind::Changed,
        }
    }
}

/// Numbers and dates go by value, since one new record can lengthen all the others of its attribute.
pub fn has_changed(before: &str, after: &str, is_typed: bool) -> bool {
    before != after
        && (!is_typed || canonical(before, &mut String::new()) != canonical(after, &mut String::new()))
}

impl Engine {
    /// Added and changed records in the new order, then deleted ones in the old. Each pair is
    /// (before, after), and an attribute that one master lacks counts as empty there.
    pub fn changes(
        &self,
        ids: (&Column, &Column),
        attributes: &[(Option<Field>, Option<Field>)],
    ) -> Result<Vec<Change>> {
        self.run(|| {
            let [old, new] = [ids.0, ids.1].map(|ids| Keys::new([ids], KeyForm::Exact));
            let before = self.planner.matches(&new, &old)?;
            let differs = |(old, new): &(Option<Field>, Option<Field>)| -> Result<Vec<bool>> {
                let is_typed = old.iter().chain(new).all(|field| field.base() != BaseType::Text);
                let (old, new) = (old.as_ref().and_then(Field::cells), new.as_ref().and_then(Field::cells));
                match (old.map(|old| old.take(&before)).transpose()?, new) {
                    (Some(old), Some(new)) if old.is(new) => Ok(Vec::new()),
                    (Some(old), Some(new)) => {
                        let parts = new.each_segment(|index, cells| {
                            Ok(cells
                                .iter()
                                .zip(old.segment(index)?.iter())
                                .map(|(a, b)| has_changed(a, b, is_typed))
                                .collect_vec())
                        })?;
                        Ok(parts.concat())
                    }
                    (old, new) => old
                        .as_ref()
                        .or(new)
                        .map_or(Ok(Vec::new()), |only| only.map_rows(|text| !text.is_empty())),
                }
            };
            let marks: Vec<Vec<bool>> = attributes.par_iter().map(differs).collect::<Result<_>>()?;
            let mut is_kept = vec![false; old.rows()];
            before
                .iter()
                .filter(|&&record| record != NO_ROW)
                .for_each(|&record| is_kept[record as usize] = true);
            let changed = before.iter().zip(0..).map(|(&before, after)| Change { before, after });
            let changed = changed.filter(|change| {
                change.before == NO_ROW
                    || marks.iter().any(|marks| marks.get(change.after as usize) == Some(&true))
            });
            let deleted = is_kept
                .iter()
                .positions(|kept| !kept)
                .map(|before| Change { before: before as Row, after: NO_ROW });
            Ok(changed.chain(deleted).collect())
        })
    }
}
