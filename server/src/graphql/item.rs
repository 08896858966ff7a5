//! A pair, a suggested pair or an unmatched row of a reconciliation.

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use chrono::{DateTime, NaiveDate, Utc};
use converge_engine::reconcile::{self, Signature};
use converge_engine::table::{NO_ROW, Row};

use super::app;
use crate::error::Result;
use crate::services::Reconciled;

pub struct Item {
    pub reconciled: Reconciled,
    pub item: reconcile::Item,
}

/// Where a break or an unmatched row stands.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "reconcile::Status")]
pub enum BreakStatus {
    /// Nobody has taken it up.
    Open,
    /// Someone is looking into it.
    Investigating,
    /// Its cause is known. It is OPEN again if a later version differs in another way.
    Explained,
}

impl Item {
    fn row(&self, side: usize, row: Row) -> Option<ItemRow<'_>> {
        (row != NO_ROW).then_some(ItemRow { reconciled: &self.reconciled, side, row })
    }

    fn remark(&self) -> Result<(reconcile::Status, Option<(&str, &Signature)>)> {
        Ok(self.reconciled.decisions.1.remark(&self.reconciled.done, self.item)?)
    }

    fn first_seen(&self) -> Option<NaiveDate> {
        self.reconciled.decisions.1.since(&self.reconciled.done, self.item)
    }
}

/// A pair, a suggested pair or an unmatched row.
#[Object(name = "ReconciliationItem")]
impl Item {
    /// Null for an unmatched right row.
    async fn left(&self) -> Option<ItemRow<'_>> {
        self.row(0, self.item.rows[0])
    }

    /// Null for an unmatched left row.
    async fn right(&self) -> Option<ItemRow<'_>> {
        self.row(1, self.item.rows[1])
    }

    /// For an unmatched row: the row of the other side that comes closest, if any comes close.
    async fn nearest(&self) -> Option<ItemRow<'_>> {
        self.row(usize::from(self.item.rows[1] == NO_ROW), self.item.nearest)
    }

    /// The name of the pass that paired or suggested them, or "By hand".
    async fn pass(&self) -> Option<String> {
        self.item.pair.map(|pair| self.reconciled.done.pass_name(pair.pass))
    }

    /// Whether a person paired them.
    async fn is_by_hand(&self) -> bool {
        self.item.pair.is_some_and(|pair| pair.pass.is_none())
    }

    /// Whether one of the rows could as well have paired with another.
    async fn is_tied(&self) -> bool {
        self.item.pair.is_some_and(|pair| pair.is_tied)
    }

    /// Whether they are too unsure to be a pair until a person says so.
    async fn is_suggestion(&self) -> bool {
        self.item.is_suggestion
    }

    /// From 0 to 1, where similar text is all that links the rows.
    async fn confidence(&self) -> Option<f32> {
        let is_alike = |pass: u8| self.reconciled.done.rules.passes[usize::from(pass)].alike.is_some();
        self.item.pair.filter(|pair| pair.pass.is_some_and(is_alike)).map(|pair| pair.confidence)
    }

    /// What speaks for and against that, strongest first.
    #[graphql(complexity = 20)]
    async fn reasons(&self) -> Vec<Reason> {
        let reason = |reconcile::Reason { columns: [left_columns, right_columns], likeness, weight }| {
            Reason { left_columns, right_columns, likeness, weight }
        };
        self.reconciled.done.reasons(self.item).into_iter().map(reason).collect()
    }

    /// The fields that differ in a pair. For an unmatched row, what fails against its nearest miss: if nothing
    /// does, that row has paired with a closer one, or a person has undone the pair.
    #[graphql(complexity = 50)]
    async fn differences(&self, context: &Context<'_>) -> Result<Vec<Difference>> {
        Ok(described(app(context).read_engine.run(|| self.reconciled.done.differences(self.item))?))
    }

    /// The conditions and fields that convert a value, with what they make of these rows or of the nearest miss.
    #[graphql(complexity = 50)]
    async fn conversions(&self, context: &Context<'_>) -> Result<Vec<Difference>> {
        Ok(described(app(context).read_engine.run(|| self.reconciled.done.conversions(self.item))?))
    }

    /// Of a break or an unmatched row.
    async fn status(&self) -> Result<BreakStatus> {
        Ok(self.remark()?.0.into())
    }

    /// What a person has said of it.
    async fn note(&self) -> Result<Option<&str>> {
        Ok(self.remark()?.1.map(|(note, _)| note).filter(|note| !note.is_empty()))
    }

    /// Who last set its status or note, if they said.
    async fn noted_by(&self) -> Result<Option<&str>> {
        Ok(self.remark()?.1.and_then(|(_, signature)| signature.by.as_deref()))
    }

    /// When that was.
    async fn noted_at(&self) -> Result<Option<DateTime<Utc>>> {
        Ok(self.remark()?.1.map(|(_, signature)| signature.at))
    }

    /// The day on which it was first seen as a break or as unmatched, in whichever version.
    async fn since(&self) -> Option<NaiveDate> {
        self.first_seen()
    }

    /// The days since then.
    async fn age(&self) -> Option<i64> {
        self.first_seen().map(|since| (Utc::now().date_naive() - since).num_days().max(0))
    }
}

fn described(all: Vec<reconcile::Difference>) -> Vec<Difference> {
    let one =
        |reconcile::Difference { claim, columns: [left_columns, right_columns], values: [left, right] }| {
            Difference { claim, left_columns, right_columns, left, right }
        };
    all.into_iter().map(one).collect()
}

pub struct ItemRow<'a> {
    reconciled: &'a Reconciled,
    side: usize,
    row: Row,
}

/// A row of one side.
#[Object]
impl ItemRow<'_> {
    /// A hash of its key, or of all its cells if it has none. It stays the same in later versions.
    async fn id(&self) -> ID {
        ID(self
            .reconciled
            .done
            .ids
            .as_ref()
            .and_then(|ids| ids.id(self.side, self.row))
            .map(String::from)
            .unwrap_or_default())
    }

    /// Its place in this version, from 1.
    async fn number(&self) -> u32 {
        self.row + 1
    }

    /// Every cell, in the order of its side's columns. An empty one is null.
    #[graphql(complexity = 20)]
    async fn values(&self) -> Result<Vec<Option<String>>> {
        let cells = self.reconciled.done.sides[self.side]
            .columns
            .iter()
            .map(|column| column.values.shown.cell(self.row));
        cells.map(|cell| Ok(Some(cell?).filter(|text| !text.is_empty()))).collect()
    }
}

/// A condition or a field, and its values in two rows.
#[derive(SimpleObject)]
pub struct Difference {
    /// What should hold, in words. Names stand in backticks.
    claim: String,
    /// The positions from 0 of its left columns.
    left_columns: Vec<usize>,
    /// Those of its right ones.
    right_columns: Vec<usize>,
    /// The left value. Among `differences` it is not converted, and for a sum it is the total.
    left: String,
    /// The right one.
    right: String,
}

/// One comparison's part in a pair's confidence.
#[derive(SimpleObject)]
pub struct Reason {
    /// The positions from 0 of the left columns that were compared.
    left_columns: Vec<usize>,
    /// Those of the right ones.
    right_columns: Vec<usize>,
    /// How alike they are, from 0 to 1.
    likeness: f32,
    /// How much that speaks for the pair or, if it is negative, against it.
    weight: f32,
}
