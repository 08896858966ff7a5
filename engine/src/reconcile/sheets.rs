//! The lists of a reconciliation as tables. A table's rows are in the order of its list.

use std::fmt::Write;
use std::sync::Arc;

use chrono::NaiveDate;
use itertools::Itertools;

use super::rules::Condition;
use super::{Item, List, Reconciliation, Tracking};
use crate::Result;
use crate::export::{Field, Sheet};
use crate::table::{Column, NO_ROW, Store};
use crate::values::{BaseType, Extent};

const SIDES: [&str; 2] = ["left", "right"];

impl List {
    pub const ALL: [Self; 5] = [Self::Matched, Self::Breaks, Self::OnlyLeft, Self::OnlyRight, Self::Review];

    fn name(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::Breaks => "breaks",
            Self::OnlyLeft => "only-left",
            Self::OnlyRight => "only-right",
            Self::Review => "review",
        }
    }

    /// The side whose unmatched rows it has.
    fn side(self) -> Option<usize> {
        [Self::OnlyLeft, Self::OnlyRight].iter().position(|&list| list == self)
    }
}

impl Reconciliation {
    /// Only the row numbers of the pairs, and the pass that made each.
    pub fn pairs_sheet(&self, store: &Arc<Store>) -> Result<Sheet> {
        let rows = |side: usize| self.pairs.iter().map(|pair| pair.rows[side]).collect();
        let passes = self.pairs.iter().map(|pair| pair.pass.map_or(NO_ROW, u32::from)).collect();
        let fields = [("leftRow", rows(0)), ("rightRow", rows(1)), ("pass", passes)];
        let mut fields = Vec::from(fields.map(|(name, rows)| Field::rows(name, rows, self.pairs.len())));
        fields.extend(self.confidences(store, self.pairs.len(), |place| self.pairs[place].confidence)?);
        Ok(Sheet::new("pairs", fields))
    }

    /// There is no such field unless similar text pairs rows.
    fn confidences(
        &self,
        store: &Arc<Store>,
        rows: usize,
        of: impl Fn(usize) -> f32 + Sync,
    ) -> Result<Option<Field>> {
        let field = || {
            let cells = Column::generate(store, rows, |place, out| _ = write!(out, "{:.3}", of(place)))?;
            Ok(Field::typed(
                "confidence",
                cells,
                BaseType::Decimal,
                Extent { digits: 1, scale: 3, ..Extent::default() },
            ))
        };
        (!self.likenesses.is_empty()).then(field).transpose()
    }

    /// With `tracking` as of a day, breaks and unmatched rows have their status, note and age.
    pub fn sheet(
        &self,
        store: &Arc<Store>,
        list: List,
        tracking: Option<(&Tracking, NaiveDate)>,
    ) -> Result<Sheet> {
        let items = self.items(list).collect_vec();
        let rows = [0, 1].map(|side| items.iter().map(|item| item.rows[side]).collect_vec());
        let sides = list.side().map_or(0..2, |side| side..side + 1);
        let number = |side: usize| {
            if list.side().is_some() { "row".to_owned() } else { format!("{}Row", SIDES[side]) }
        };
        let mut fields = sides
            .clone()
            .map(|side| Field::rows(&number(side), rows[side].clone(), items.len()))
            .collect_vec();
        fields.extend(match list.side() {
            Some(side) => self.miss_fields(store, side, &items)?,
            None => self.pair_fields(store, list, &items)?,
        });
        if let Some((tracking, today)) = tracking.filter(|_| !matches!(list, List::Matched | List::Review)) {
            let remarks: Vec<_> = items.iter().map(|&item| tracking.remark(self, item)).try_collect()?;
            let age = |&item: &Item| {
                (today - tracking.since(self, item).unwrap_or(today)).num_days().max(0).to_string()
            };
            fields.extend([
                Field::text(
                    "status",
                    Column::from_texts(store, remarks.iter().map(|remark| remark.0.label()))?,
                ),
                Field::text(
                    "note",
                    Column::from_texts(store, remarks.iter().map(|remark| remark.1.map_or("", |it| it.0)))?,
                ),
                Field::typed(
                    "age",
                    Column::from_texts(store, items.iter().map(age))?,
                    BaseType::Decimal,
                    Extent { digits: 6, ..Extent::default() },
                ),
            ]);
        }
        for (side, column) in
            sides.flat_map(|side| self.sides[side].columns.iter().map(move |column| (side, column)))
        {
            fields.push(Field::values(
                &format!("{}.{}", SIDES[side], column.name),
                &column.values.take(&rows[side])?,
            ));
        }
        Ok(Sheet::new(list.name(), fields))
    }

    fn pair_fields(&self, store: &Arc<Store>, list: List, items: &[Item]) -> Result<Vec<Field>> {
        let names = (0..self.rules.passes.len() as u8)
            .map(Some)
            .chain([None])
            .map(|pass| self.pass_name(pass))
            .collect_vec();
        let pairs = || items.iter().filter_map(|item| item.pair);
        let passes = pairs().map(|pair| &names[pair.pass.map_or(names.len() - 1, usize::from)]);
        let differs = Column::generate(store, items.len(), |place, out| {
            out.push_str(&left_names(
                self.differing(items[place].rows).map(|field| &self.rules.fields[field]),
            ));
        })?;
        let mut fields =
            vec![Field::text("pass", Column::from_texts(store, passes)?), Field::text("differs", differs)];
        fields.extend(self.confidences(store, items.len(), |place| {
            items[place].pair.map_or(1.0, |pair| pair.confidence)
        })?);
        if list == List::Review {
            let doubt = |item: &Item| match item.pair {
                _ if item.is_suggestion => "suggested",
                Some(pair) if pair.is_tied => "tied",
                _ => "unsure",
            };
            fields.push(Field::text("doubt", Column::from_texts(store, items.iter().map(doubt))?));
        }
        Ok(fields)
    }

    fn miss_fields(&self, store: &Arc<Store>, side: usize, items: &[Item]) -> Result<Vec<Field>> {
        let mut failing =
            self.failing(&items.iter().filter_map(|item| item.miss()).collect_vec())?.into_iter();
        let differs = items
            .iter()
            .map(|item| left_names(item.miss().and_then(|_| failing.next()).into_iter().flatten()));
        let nearest = Field::rows(
            ["nearestRightRow", "nearestLeftRow"][side],
            items.iter().map(|item| item.nearest).collect(),
            items.len(),
        );
        Ok(vec![nearest, Field::text("differs", Column::from_texts(store, differs)?)])
    }
}

fn left_names<'a>(conditions: impl Iterator<Item = &'a Condition>) -> String {
    conditions.flat_map(|condition| &condition.left.columns).join(", ")
}
