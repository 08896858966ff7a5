//! Writes to the edits of datasets and masters. Each is one round, which `undoEdits` takes back.

use async_graphql::{Context, Enum, ID, InputObject, Object, OneofObject};
use converge_engine::edits::{Action, Decision, Operation};
use itertools::Itertools;

use super::{submit, submit_for};
use crate::error::{Code, Error, Result};
use crate::graphql::app;
use crate::graphql::edit::parse_id;
use crate::graphql::inputs::ReadingInput;
use crate::graphql::job::Job;
use crate::graphql::upload::Upload;
use crate::graphql::working::parse_row;
use crate::limits;
use crate::services::{Change, EditChange, Editing, checked_description, checked_name};
use crate::store::StoredVersion;

/// Who made an edit, and why. Both are optional, and nothing checks them.
#[derive(Default, InputObject)]
pub struct Signature {
    /// A name.
    by: Option<String>,
    /// The reason.
    note: Option<String>,
}

/// One change to a dataset's working data. Give exactly one field.
#[derive(OneofObject)]
pub enum RowChange {
    /// Sets a cell. Setting it back to the source's value drops its edit.
    SetCell(SetCell),
    /// Adds a row with these cells. The others are empty.
    InsertRow(Vec<CellInput>),
    /// Takes out the row with this id.
    DeleteRow(ID),
    /// Adds an empty column.
    InsertColumn(InsertColumn),
    /// Takes out the column with this id.
    DeleteColumn(String),
    /// Gives a column another name. It keeps its id, and its attribute keeps its name.
    RenameColumn(RenameColumn),
}

/// A new value for a cell.
#[derive(InputObject)]
pub struct SetCell {
    /// The id of a working row.
    row: ID,
    /// The column's id.
    column: String,
    /// Numbers and dates may be written as the column has them, or as the master does.
    value: String,
}

/// One cell of a new row.
#[derive(InputObject)]
pub struct CellInput {
    /// The column's id.
    column: String,
    /// Its value.
    value: String,
}

/// A new column.
#[derive(InputObject)]
pub struct InsertColumn {
    /// Its name, which is also its id.
    name: String,
    /// The id of the column that it follows. By default, the last.
    after: Option<String>,
}

/// A new name for a column.
#[derive(InputObject)]
pub struct RenameColumn {
    /// The column's id.
    column: String,
    /// Its name.
    name: String,
}

/// What to do with an edit.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum EditDecision {
    /// Use it over what the source has now. It goes stale again if that changes.
    Apply,
    /// Let the source's value stand from now on.
    Drop,
    /// Use it whenever its key matches.
    Pin,
    /// Take its own pin out.
    Unpin,
}

/// Checks a signature, and gives what puts it under a change.
fn signing(signature: Option<Signature>) -> Result<impl FnOnce(EditChange) -> Change> {
    let Signature { by, note } = signature.unwrap_or_default();
    let by =
        by.filter(|by| !by.trim().is_empty()).map(|by| checked_name(&by)).transpose()?.unwrap_or_default();
    let note = checked_description(note.unwrap_or_default())?;
    Ok(|change| Change::Edit(Box::new(Editing { by, note, change })))
}

fn check_count(what: &str, count: usize) -> Result<()> {
    match count {
        0 => Err(Code::BadRequest.because(format!("Give at least one of the {what}"))),
        many if many > limits::PAGE => Err(Error::limit(&format!("The number of {what}"), limits::PAGE)),
        _ => Ok(()),
    }
}

impl RowChange {
    /// Also notes the version of the dataset that its row is of.
    fn action(self, versions: &mut Vec<u32>) -> Result<Action> {
        let mut row = |id: &ID| parse_row(id).inspect(|parts| versions.push(parts.0)).map(|parts| parts.1);
        Ok(match self {
            Self::SetCell(SetCell { row: id, column, value }) => {
                Action::SetCell { row: row(&id)?, column, value }
            }
            Self::InsertRow(cells) => {
                Action::InsertRow { cells: cells.into_iter().map(|cell| (cell.column, cell.value)).collect() }
            }
            Self::DeleteRow(id) => Action::DeleteRow(row(&id)?),
            Self::InsertColumn(InsertColumn { name, after }) => {
                Action::InsertColumn { name: checked_name(&name)?, after }
            }
            Self::DeleteColumn(column) => Action::DeleteColumn(column),
            Self::RenameColumn(RenameColumn { column, name }) => {
                Action::RenameColumn { column, name: checked_name(&name)? }
            }
        })
    }
}

#[derive(Default)]
pub struct Edits;

#[Object]
impl Edits {
    /// Changes cells, rows and columns of a dataset's working data, in order. If one would break the recipe, none is made.
    async fn edit_rows(
        &self,
        context: &Context<'_>,
        dataset: ID,
        changes: Vec<RowChange>,
        signature: Option<Signature>,
    ) -> Result<Job> {
        check_count("changes", changes.len())?;
        let (sign, mut versions) = (signing(signature)?, Vec::new());
        let actions = changes.into_iter().map(|change| change.action(&mut versions)).try_collect()?;
        let version = versions.into_iter().min();
        submit_for(context, &dataset, |dataset, _, _| Ok(sign(EditChange::Act { dataset, version, actions })))
            .await
    }

    /// Learns the edits in a copy of a dataset that a person has changed, as in a spreadsheet. `workingRows` exports
    /// one to start from. The job fails with NEEDS_REVIEW if the copy lacks many rows, or looks like one of the version before.
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn upload_working_copy(
        &self,
        context: &Context<'_>,
        dataset: ID,
        file: Upload,
        reading: Option<ReadingInput>,
        #[graphql(
            desc = "The number of the dataset's version that it was made from. By default, the latest."
        )]
        version: Option<u32>,
        #[graphql(default, desc = "Confirms that it deletes many rows.")] allow_loss: bool,
        signature: Option<Signature>,
    ) -> Result<Job> {
        let (app, dataset, sign) = (app(context), dataset.parse()?, signing(signature)?);
        let upload = (file.take(context)?, reading.unwrap_or_default().try_into()?);
        let change = |mut copies: Vec<StoredVersion>| {
            sign(EditChange::Learn { dataset, copy: Box::new(copies.remove(0)), version, allow_loss })
        };
        app.submit_files(&app.locate(dataset).await?.0, vec![upload], change).await.map(Job)
    }

    /// Sets a value of the master, for as long as its sources say what they do now. It settles the value's
    /// conflicts: to settle one, give the value that should stand.
    async fn override_value(
        &self,
        context: &Context<'_>,
        entity: ID,
        record: ID,
        attribute: String,
        #[graphql(desc = "As the master shows values. An empty one clears it.")] value: String,
        signature: Option<Signature>,
    ) -> Result<Job> {
        let (app, sign) = (app(context), signing(signature)?);
        let base = app.current(entity.parse()?).await?;
        let (record, attribute) =
            (app.name_record(&base, &record, false).await?, base.manifest().attribute_id(&attribute)?.0);
        let operation =
            Operation::Override { record, attribute, from: None, to: checked_description(value)? };
        app.submit(&base, sign(EditChange::Record(operation))).await.map(Job)
    }

    /// Makes two records one. `into` keeps its id and key, and the other's id leads to it. Where both have a row of
    /// one dataset, the other's becomes a detail. `record` may be one that a recent version took away.
    async fn merge_records(
        &self,
        context: &Context<'_>,
        entity: ID,
        record: ID,
        into: ID,
        signature: Option<Signature>,
    ) -> Result<Job> {
        let (app, sign) = (app(context), signing(signature)?);
        let base = app.current(entity.parse()?).await?;
        let (record, into) =
            (app.name_record(&base, &record, true).await?, app.name_record(&base, &into, false).await?);
        if record.id == into.id {
            return Err(Code::BadRequest.because("These are one record already"));
        }
        app.submit(&base, sign(EditChange::Record(Operation::MergeRecords { record, into }))).await.map(Job)
    }

    /// Takes one dataset's row away from a record, and makes it a record of its own.
    async fn split_record(
        &self,
        context: &Context<'_>,
        entity: ID,
        record: ID,
        dataset: ID,
        signature: Option<Signature>,
    ) -> Result<Job> {
        let (app, sign) = (app(context), signing(signature)?);
        let base = app.current(entity.parse()?).await?;
        let dataset =
            base.manifest().recipe.datasets[base.manifest().dataset(dataset.parse()?)?].name.clone();
        let operation =
            Operation::SplitRecord { record: app.name_record(&base, &record, false).await?, dataset };
        app.submit(&base, sign(EditChange::Record(operation))).await.map(Job)
    }

    /// Settles edits that wait for review, or drops or pins any.
    async fn decide_edits(
        &self,
        context: &Context<'_>,
        entity: ID,
        edits: Vec<ID>,
        decision: EditDecision,
        #[graphql(desc = "For APPLY: the number of the step in the history to use. By default, the latest.")]
        step: Option<u32>,
        signature: Option<Signature>,
    ) -> Result<Job> {
        check_count("edits", edits.len())?;
        let decision = match decision {
            EditDecision::Apply => Decision::Apply { step: step.map(|step| step as usize) },
            EditDecision::Drop => Decision::Drop,
            EditDecision::Pin => Decision::Pin,
            EditDecision::Unpin => Decision::Unpin,
        };
        let (sign, edits) =
            (signing(signature)?, edits.iter().unique().map(|id| parse_id(id, "edit")).try_collect()?);
        submit(context, &entity, |_| Ok(sign(EditChange::Decide { edits, decision }))).await
    }

    /// Pins all of a dataset's edits, later ones too, or leaves only those that were pinned one by one.
    async fn pin_edits(&self, context: &Context<'_>, dataset: ID, pinned: bool) -> Result<Job> {
        submit_for(context, &dataset, |dataset, _, _| {
            Ok(signing(None)?(EditChange::PinAll { dataset, pinned }))
        })
        .await
    }

    /// Accepts a rule, or dismisses it.
    async fn decide_rule(
        &self,
        context: &Context<'_>,
        entity: ID,
        rule: ID,
        accept: bool,
        signature: Option<Signature>,
    ) -> Result<Job> {
        let (Some(dataset), number) = parse_id(&rule, "rule")? else {
            return Err(Error::not_found("rule", rule.as_str()));
        };
        submit(context, &entity, |_| {
            Ok(signing(signature)?(EditChange::Rule { dataset, rule: number, is_accepted: accept }))
        })
        .await
    }

    /// Takes back all that one round did, whichever it is.
    async fn undo_edits(&self, context: &Context<'_>, entity: ID, round: ID) -> Result<Job> {
        let (owner, round) = parse_id(&round, "round of edits")?;
        submit(context, &entity, |_| Ok(signing(None)?(EditChange::Undo { owner, round }))).await
    }
}
