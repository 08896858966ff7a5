//! Writes to reconciliations.

use async_graphql::{Context, ID, InputObject, Json, Object, OneofObject};
use converge_engine::convert::Conversion;
use converge_engine::reconcile::{self, Action, BaselineKey, RowId, Rules, Signature};
use converge_engine::table::{NO_ROW, Row};
use itertools::Itertools;

use crate::error::{Code, Error, Result};
use crate::graphql::app;
use crate::graphql::inputs::{ReadingInput, checked_rules};
use crate::graphql::item::BreakStatus;
use crate::graphql::job::Job;
use crate::graphql::reconciliation::{Reconciliation, Side};
use crate::graphql::upload::Upload;
use crate::limits;
use crate::services::{Revision, Source, checked_description, checked_name};
use crate::store::ReconciliationBody;

#[derive(Default)]
pub struct Reconciliations;

/// One thing that a person says. Rows go by their ids in the current result.
#[derive(OneofObject)]
pub enum PairDecision {
    /// Pairs rows whatever the rules say, in place of the pairs that a person made of them before. It also confirms a doubtful pair.
    Pair(GroupInput),
    /// Says that two rows must never pair. It also rejects a suggestion.
    Unpair(PairInput),
    /// Leaves two rows to the rules again.
    Forget(PairInput),
    /// Sets the status or the note of a pair or an unmatched row.
    Remark(RemarkInput),
}

/// One row of a side, and one or more of the other.
#[derive(InputObject)]
pub struct GroupInput {
    /// Left rows.
    left: Vec<ID>,
    /// Right rows.
    right: Vec<ID>,
}

/// A row of each side.
#[derive(InputObject)]
pub struct PairInput {
    /// The left row.
    left: ID,
    /// The right row.
    right: ID,
}

/// What is left out of `status` and `note` stays as it is.
#[derive(InputObject)]
pub struct RemarkInput {
    /// The left row. There is none for an unmatched right row.
    left: Option<ID>,
    /// The right row.
    right: Option<ID>,
    /// Where it stands.
    status: Option<BreakStatus>,
    /// What to say of it.
    note: Option<String>,
}

impl PairDecision {
    fn action(self, done: &reconcile::Reconciliation) -> Result<Action> {
        let find = |side: usize, id: &ID| -> Result<(RowId, Row)> {
            let found = RowId::try_from(id.0.clone())
                .ok()
                .and_then(|id| Some((id, done.ids.as_ref()?.row(side, id)?)));
            found.ok_or_else(|| Error::not_found(["left row", "right row"][side], id.as_str()))
        };
        let pair = |PairInput { left, right }| Ok::<_, Error>([find(0, &left)?.0, find(1, &right)?.0]);
        match self {
            Self::Pair(GroupInput { left, right }) if left.len().min(right.len()) != 1 => {
                Err(Code::BadRequest.because("Pair one row of a side with one or more of the other"))
            }
            Self::Pair(GroupInput { left, right }) => {
                let all = |side: usize, ids: &[ID]| {
                    ids.iter().unique().map(|id| Ok(find(side, id)?.0)).collect::<Result<Vec<_>>>()
                };
                Ok(Action::Pair([all(0, &left)?, all(1, &right)?]))
            }
            Self::Unpair(rows) => pair(rows).map(Action::Unpair),
            Self::Forget(rows) => pair(rows).map(Action::Forget),
            Self::Remark(RemarkInput { left, right, status, note }) => {
                let row = |side: usize, id: Option<ID>| {
                    id.map_or(Ok(NO_ROW), |id| find(side, &id).map(|found| found.1))
                };
                let rows = Some([row(0, left)?, row(1, right)?]).filter(|&rows| done.has_item(rows));
                let (rows, about) = done.subject(rows.ok_or_else(|| {
                    Code::BadRequest.because("A remark is about a pair, or an unmatched row")
                })?)?;
                Ok(Action::Remark {
                    rows,
                    about,
                    status: status.map(Into::into),
                    note: note.map(checked_description).transpose()?,
                })
            }
        }
    }
}

async fn revise(context: &Context<'_>, id: &ID, revision: Revision) -> Result<Job> {
    app(context).revise(id.parse()?, revision).await.map(Job)
}

#[Object]
impl Reconciliations {
    /// Creates a reconciliation with no sides. Names are unique whatever their case.
    async fn create_reconciliation(&self, context: &Context<'_>, name: String) -> Result<Reconciliation> {
        app(context).store.create(checked_name(&name)?).await.map(Reconciliation)
    }

    /// Renames one.
    async fn rename_reconciliation(
        &self,
        context: &Context<'_>,
        id: ID,
        name: String,
    ) -> Result<Reconciliation> {
        app(context).store.rename(id.parse()?, &checked_name(&name)?).await.map(Reconciliation)
    }

    /// Deletes one with its files and decisions, for good. Gives its id.
    async fn delete_reconciliation(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        app(context).store.remove::<ReconciliationBody>(id.parse()?).await.map(|()| id)
    }

    /// Gives a side its file, or its next version. Once there are both sides, the job stores the baseline and then
    /// runs the rules, which it finds if there are none. Decisions, notes and ages carry forward. If only the run
    /// fails, the file stays and the result is stale.
    async fn upload_side(
        &self,
        context: &Context<'_>,
        reconciliation: ID,
        side: Side,
        file: Upload,
        #[graphql(default)] description: String,
        reading: Option<ReadingInput>,
    ) -> Result<Job> {
        let (reading, description) =
            (reading.unwrap_or_default().try_into()?, checked_description(description)?);
        app(context)
            .upload_side(reconciliation.parse()?, side as usize, file.take(context)?, reading, description)
            .await
            .map(Job)
    }

    /// The same with an entity's dataset as it is now. `runReconciliation` takes in its later versions and edits.
    async fn choose_side(
        &self,
        context: &Context<'_>,
        reconciliation: ID,
        side: Side,
        dataset: ID,
    ) -> Result<Job> {
        app(context).locate(dataset.parse()?).await?;
        revise(context, &reconciliation, Revision::Side(side as usize, Source::Dataset(dataset.parse()?)))
            .await
    }

    /// Sets the baseline's key, as column ids pairwise. With none, it is chosen again.
    async fn set_baseline_key(
        &self,
        context: &Context<'_>,
        reconciliation: ID,
        #[graphql(default)] left: Vec<String>,
        #[graphql(default)] right: Vec<String>,
    ) -> Result<Job> {
        if left.len() != right.len() || left.len() > limits::CLAUSES {
            return Err(Code::BadRequest.because(format!(
                "A key has as many left columns as right ones, and up to {}",
                limits::CLAUSES
            )));
        }
        revise(
            context,
            &reconciliation,
            Revision::Key(Some(BaselineKey { left, right }).filter(|key| !key.is_empty())),
        )
        .await
    }

    /// Runs other rules, and keeps them if that succeeds. With none, they are found again.
    async fn set_rules(
        &self,
        context: &Context<'_>,
        reconciliation: ID,
        rules: Option<Json<Rules>>,
    ) -> Result<Job> {
        revise(
            context,
            &reconciliation,
            Revision::Rules(rules.map(|rules| checked_rules(rules.0)).transpose()?),
        )
        .await
    }

    /// Runs it again, with the latest data of the sides that are entities' datasets.
    async fn run_reconciliation(&self, context: &Context<'_>, id: ID) -> Result<Job> {
        revise(context, &id, Revision::Refresh).await
    }

    /// Makes and undoes pairs, and annotates breaks, all or none.
    async fn decide_pairs(
        &self,
        context: &Context<'_>,
        reconciliation: ID,
        decisions: Vec<PairDecision>,
        #[graphql(desc = "Who decides.")] by: Option<String>,
    ) -> Result<Job> {
        let (app, id) = (app(context), reconciliation.parse()?);
        if decisions.len() > limits::PAGE {
            return Err(Error::limit("The number of decisions in one request", limits::PAGE));
        }
        let inputs = app.store.get::<ReconciliationBody>(id).await?.body.0.inputs;
        let done = app
            .reconciled(
                id,
                inputs.ok_or_else(|| Code::BadRequest.because("The reconciliation has not run yet"))?,
            )
            .await?
            .done;
        let actions = decisions.into_iter().map(|decision| decision.action(&done)).try_collect()?;
        let by = by.filter(|by| !by.trim().is_empty()).map(|by| checked_name(&by)).transpose()?;
        revise(context, &reconciliation, Revision::Decide(actions, Signature { by, at: chrono::Utc::now() }))
            .await
    }

    /// Reads a file as a lookup conversion, by default from its first column to its second. Nothing is stored.
    async fn read_lookup_table(
        &self,
        context: &Context<'_>,
        file: Upload,
        from: Option<String>,
        to: Option<String>,
    ) -> Result<Json<Conversion>> {
        app(context).lookup_in(file.take(context)?, [from, to]).await.map(Json)
    }

    /// Creates the two sample reconciliations, with a job for each. A name that is taken is passed over.
    async fn load_sample_reconciliations(&self, context: &Context<'_>) -> Result<Vec<Job>> {
        Ok(app(context).load_sample_reconciliations().await?.into_iter().map(Job).collect())
    }
}
