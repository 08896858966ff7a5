//! Joins a dataset by a reconciliation's rules, whose left side is the master so far.

use itertools::Itertools;

use super::{AttributeId, Draft, Join, Matches, Shape};
use crate::plans::Groups;
use crate::profile::{Dataset, RawColumn};
use crate::reconcile::{Pair, Pairing, Rules};
use crate::table::{NO_ROW, Row};
use crate::values::{DecimalMark, KeyForm};
use crate::{Engine, Error, Result, Settings};

impl Join {
    /// Its columns and attributes are those that the passes name. Only the passes count.
    pub fn by(rules: Rules) -> Self {
        let named = |side: usize| {
            let alike = rules
                .passes
                .iter()
                .flat_map(|pass| &pass.alike)
                .flat_map(move |alike| [&alike.left, &alike.right][side]);
            let conditions = rules.passes.iter().flat_map(|pass| &pass.conditions);
            conditions.flat_map(move |it| &it.operands()[side].columns).chain(alike).unique().cloned()
        };
        let (columns, attributes) = (named(1).collect(), named(0).map(AttributeId).collect());
        Self {
            columns,
            attributes,
            exact: false,
            rules: Some(Rules { passes: rules.passes, ..Rules::default() }),
        }
    }
}

impl Draft {
    /// With no rules, they are found. There is at least one member.
    pub fn reconcile(
        &self,
        engine: &Engine,
        dataset: &Dataset,
        rules: Option<&Rules>,
        settings: &Settings,
    ) -> Result<(Rules, Matches, Shape)> {
        let column = |attribute: &super::Attribute| {
            let id = attribute.id.0.clone();
            RawColumn { name: id.clone(), id, named: true, cells: attribute.values.shown.clone() }
        };
        let first = self
            .members
            .first()
            .ok_or_else(|| Error::Rules("the first dataset has nothing to join to".to_owned()))?;
        // The master's numbers and dates are plain, however the first file spelled them.
        let mut plain = Dataset {
            decimal_mark: Some(DecimalMark::Point),
            date_order: None,
            columns: Vec::new(),
            ..first.dataset.clone()
        };
        plain.file.path = "the master".into();
        let master = plain.with_columns(self.attributes.iter().map(column).collect(), settings)?;
        // Rules have conversions of their own, so a change to a mapping's cannot undo the join.
        let mut own = dataset.clone();
        for column in &mut own.columns {
            if let Some(unconverted) = column.unconverted.take() {
                *column = *unconverted;
            }
        }
        let (rules, pairs) = engine.find_pairs([&master, &own], rules, settings)?;
        let shape = match rules.passes.iter().map(|pass| pass.pairing).all_equal_value() {
            Ok(Pairing::OneToOne) | Err(None) => Shape::OneToOne,
            Ok(Pairing::ManyToOne) => Shape::OneToMany,
            Ok(Pairing::OneToMany) => Shape::ManyToOne,
            Err(_) => return Err(Error::Rules("the passes of a join must all have one pairing".to_owned())),
        };
        Ok((rules, matches(&pairs, self.records, dataset.rows()), shape))
    }
}

/// The rows of one record count as having one key.
fn matches(pairs: &[Pair], records: usize, rows: usize) -> Matches {
    let (mut row_of, mut first) = (vec![NO_ROW; records], (0..rows as Row).collect_vec());
    pairs
        .iter()
        .for_each(|pair| row_of[pair.rows[0] as usize] = row_of[pair.rows[0] as usize].min(pair.rows[1]));
    pairs.iter().for_each(|pair| first[pair.rows[1] as usize] = row_of[pair.rows[0] as usize]);
    let distinct = (0..).zip(&first).filter(|(row, first)| row == *first).count() as u64;
    Matches::new(KeyForm::Exact, Groups { first: first.into(), distinct, empty: 0 }, row_of)
}
