//! What a reconciliation came to: its scores, its findings and its lists.

use async_graphql::{Context, Enum, Object, SimpleObject};
use converge_engine::reconcile::{self, Report};
use converge_engine::table::NO_ROW;
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::item::Item;
use super::page::{Page, Window};
use super::reconciliation::SideColumn;
use super::view::{self, Asked, Filter, Sort};
use super::{app, cost};
use crate::error::{Result, in_api_words};
use crate::limits::{DEFAULT_PAGE, PASS_COST};
use crate::services::Reconciled;
use crate::store::{Inputs, ReconciliationId};

pub struct Outcome {
    id: ReconciliationId,
    inputs: Inputs,
    report: Report,
    is_preview: bool,
    reconciled: OnceCell<Reconciled>,
}

/// One of a result's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
#[graphql(remote = "reconcile::List")]
pub enum ItemList {
    /// Every pair, by left row.
    Matched,
    /// The pairs in which a field differs.
    Breaks,
    /// The left rows with no partner.
    OnlyLeft,
    /// The right rows with none.
    OnlyRight,
    /// Ties, pairs by similar text with a confidence below 0.9, and suggestions. The least sure come first.
    Review,
}

impl Outcome {
    pub fn stored(id: ReconciliationId, inputs: Inputs, report: Report) -> Self {
        Self { id, inputs, report, is_preview: false, reconciled: OnceCell::new() }
    }

    pub fn previewed(inputs: Inputs, reconciled: Reconciled) -> Self {
        Self {
            id: reconciled.id,
            inputs,
            report: reconciled.done.report.clone(),
            is_preview: true,
            reconciled: reconciled.into(),
        }
    }

    async fn reconciled(&self, context: &Context<'_>) -> Result<&Reconciled> {
        self.reconciled.get_or_try_init(|| app(context).reconciled(self.id, self.inputs.clone())).await
    }

    fn score(&self, side: usize) -> SideScore {
        let reconcile::SideReport { name, rows, matched, amount, totals } =
            [&self.report.left, &self.report.right][side].clone();
        let total = |reconcile::Total { currency, total, matched, unmatched, share }| Total {
            currency,
            total,
            matched,
            unmatched,
            share,
        };
        let (columns, totals) =
            (SideColumn::all(&self.inputs.sides[side]), totals.into_iter().map(total).collect());
        SideScore {
            name,
            columns,
            row_count: rows,
            matched_count: matched,
            unmatched_count: rows - matched,
            amount,
            totals,
        }
    }
}

/// The scores, findings and lists of one run.
#[Object(name = "ReconciliationResult")]
impl Outcome {
    /// In two sentences. Names stand in backticks.
    async fn summary(&self) -> &str {
        &self.report.summary
    }

    /// How many pairs there are. A row in a group is in several.
    async fn pair_count(&self) -> u64 {
        self.report.pairs
    }

    /// How many of them have a field that differs.
    async fn break_count(&self) -> u64 {
        self.report.breaks
    }

    /// How many of them had a rival that was just as close.
    async fn tie_count(&self) -> u64 {
        self.report.ties
    }

    /// How many of them a person made.
    async fn by_hand_count(&self) -> u64 {
        self.report.by_hand
    }

    /// How many items the list REVIEW has.
    async fn review_count(&self) -> u64 {
        self.report.to_review
    }

    /// How many decisions are about rows that these versions do not have. They are kept for when those return.
    async fn orphaned_count(&self) -> u64 {
        self.report.orphaned
    }

    /// The left side's score.
    async fn left(&self) -> SideScore {
        self.score(0)
    }

    /// The right side's.
    async fn right(&self) -> SideScore {
        self.score(1)
    }

    /// One for each pass of the rules.
    async fn passes(&self) -> Vec<PassResult> {
        let pass = |pass: &reconcile::PassReport| PassResult {
            name: pass.name.clone(),
            pair_count: pass.pairs,
            findings: Finding::all(&pass.findings),
        };
        self.report.passes.iter().map(pass).collect()
    }

    /// One for each field of the rules.
    async fn fields(&self) -> Vec<Finding> {
        Finding::all(&self.report.fields)
    }

    /// What a person should know about how the files were read.
    async fn warnings(&self) -> Vec<String> {
        self.report.warnings.iter().map(|warning| in_api_words(warning)).collect()
    }

    /// A list. Filters and sorts name its `columns`: such as `pass`, `differs`, `status`, `age` and `left.Amount`.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn items(
        &self,
        context: &Context<'_>,
        list: ItemList,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
        search: Option<String>,
        #[graphql(default)] filter: Vec<Filter>,
        #[graphql(default)] sort: Vec<Sort>,
    ) -> Result<Page<Item>> {
        let (reconciled, asked) = (self.reconciled(context).await?, Asked { search, filter, sort });
        let table = app(context).listed(reconciled, list.into()).await?;
        let (window, view) = (
            Window::new((&table.identity, &asked), 0, first, after, offset)?,
            asked.view(|name| view::column(&table.sheet, name))?,
        );
        let item = |slice: std::sync::Arc<view::Slice>, index: usize| Item {
            item: reconciled.done.item(list.into(), slice.rows[index] as usize),
            reconciled: reconciled.clone(),
        };
        let mut page = view::page(context, table, view, &window, item).await?;
        page.export.take_if(|_| self.is_preview);
        Ok(page)
    }

    /// The pairs that people have undone, newest first. `forget` leaves one to the rules again.
    #[graphql(complexity = "PASS_COST + cost(first, child_complexity)")]
    async fn undone(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Item>> {
        let reconciled = self.reconciled(context).await?;
        let undone = reconciled.decisions.0.verdicts.iter().rev().filter(|verdict| !verdict.paired);
        let all = undone.filter_map(|verdict| reconciled.done.ids.as_ref()?.rows(verdict.rows)).collect_vec();
        Ok(Window::new((&reconciled.identity, "undone"), 0, first, after, offset)?.over(&all, |&rows| Item {
            item: reconcile::Item { rows, pair: None, is_suggestion: false, nearest: NO_ROW },
            reconciled: reconciled.clone(),
        }))
    }
}

/// How much of one side matched.
#[derive(SimpleObject)]
pub struct SideScore {
    /// Its file's name with no extension.
    name: String,
    /// Its columns, in the order of each row's `values`.
    columns: Vec<SideColumn>,
    /// How many rows it has.
    row_count: u64,
    /// How many are in a pair.
    matched_count: u64,
    /// How many are in none.
    unmatched_count: u64,
    /// The id of the column that is totalled. Null if there is none.
    amount: Option<String>,
    /// One for each currency.
    totals: Vec<Total>,
}

/// The amounts in one currency, as exact decimals. Matched and unmatched add up to the total.
#[derive(SimpleObject)]
pub struct Total {
    /// Empty where nothing says what it is.
    currency: String,
    /// Of all rows.
    total: String,
    /// Of those in a pair.
    matched: String,
    /// Of the others.
    unmatched: String,
    /// The share that matched, from 0 to 1, of the amounts without their signs.
    share: f64,
}

/// What one pass did.
#[derive(SimpleObject)]
pub struct PassResult {
    /// Its own name, or such as "Pass 1".
    name: String,
    /// How many pairs it made.
    pair_count: u64,
    /// One for each condition or, for similar text, for each comparison that counts.
    findings: Vec<Finding>,
}

/// A rule in words. Names stand in backticks.
#[derive(SimpleObject)]
pub struct Finding {
    /// Such as "`Unit` is `device_serial` in hex".
    claim: String,
    /// Such as "100% of 40 values".
    evidence: String,
    /// For a field: in how many pairs it differs.
    differing_count: u64,
}

impl Finding {
    fn all(found: &[reconcile::Finding]) -> Vec<Self> {
        found
            .iter()
            .cloned()
            .map(|it| Self { claim: it.claim, evidence: it.evidence, differing_count: it.differing })
            .collect()
    }
}
