//! Every change to the edits of a dataset or of a master. All go into the same kind of log.

use std::sync::Arc;

use converge_engine::Engine;
use converge_engine::edits::{Action, Decision, Demands, Edits, Operation, Round, State, header_of_copy};
use converge_engine::profile::Dataset;
use converge_engine::read::ReadOptions;
use converge_engine::versions::Overlap;
use converge_engine::wording::{count, number};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::build::Blueprint;
use super::{App, Snapshot, compute};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::store::{DatasetId, Manifest, StoredDataset, StoredVersion};

/// A working copy that deletes more than this share of the rows, and more than a few, was probably
/// saved under a filter, or is another file.
const MANY_DELETED: (f64, u64) = (0.2, 10);

/// Whose edits: a dataset's, or with none the master's.
pub type Owner = Option<DatasetId>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Editing {
    pub by: String,
    pub note: String,
    pub change: EditChange,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum EditChange {
    /// `version` is that of the dataset whose rows the actions name, if they name any.
    Act {
        dataset: DatasetId,
        version: Option<u32>,
        actions: Vec<Action>,
    },
    /// `version` is the one that the copy was made from. By default, the latest.
    Learn {
        dataset: DatasetId,
        copy: Box<StoredVersion>,
        version: Option<u32>,
        allow_loss: bool,
    },
    Record(Operation),
    Decide {
        edits: Vec<(Owner, u32)>,
        decision: Decision,
    },
    PinAll {
        dataset: DatasetId,
        pinned: bool,
    },
    Rule {
        dataset: DatasetId,
        rule: u32,
        is_accepted: bool,
    },
    Undo {
        owner: Owner,
        round: u32,
    },
}

impl EditChange {
    pub fn describe(&self, name: impl Fn(&DatasetId) -> String) -> String {
        match self {
            Self::Act { dataset, .. } => format!("Edit {}", name(dataset)),
            Self::Learn { copy, .. } => format!("Learn the edits in {}", copy.file_name),
            Self::Record(operation) => operation.description(),
            Self::Decide { edits, decision } => {
                let verb = match decision {
                    Decision::Apply { .. } => "Apply",
                    Decision::Drop => "Drop",
                    Decision::Pin => "Pin",
                    Decision::Unpin => "Unpin",
                };
                format!("{verb} {}", count(edits.len(), "edit"))
            }
            Self::PinAll { dataset, pinned } => {
                format!("{} the edits of {}", if *pinned { "Pin" } else { "Unpin" }, name(dataset))
            }
            Self::Rule { dataset, is_accepted, .. } => {
                format!("{} a rule for {}", if *is_accepted { "Accept" } else { "Dismiss" }, name(dataset))
            }
            Self::Undo { .. } => "Undo a round of edits".to_owned(),
        }
    }

    fn owners(&self) -> Vec<Owner> {
        match self {
            Self::Act { dataset, .. }
            | Self::Learn { dataset, .. }
            | Self::PinAll { dataset, .. }
            | Self::Rule { dataset, .. } => vec![Some(*dataset)],
            Self::Record(_) => vec![None],
            Self::Decide { edits, .. } => edits.iter().map(|edit| edit.0).unique().collect(),
            Self::Undo { owner, .. } => vec![*owner],
        }
    }

    pub fn check(&self, base: &Manifest) -> Result<()> {
        self.owners().into_iter().flatten().try_for_each(|dataset| base.dataset(dataset).map(drop))
    }
}

impl App {
    pub(super) async fn edit(
        &self,
        engine: &Engine,
        base: &Snapshot,
        plan: &mut Blueprint,
        editing: &Editing,
    ) -> Result<()> {
        for owner in editing.change.owners() {
            let book = self.book(base, owner).await?;
            let (mut edits, position) =
                (Edits::clone(&book.edits), owner.map(|id| base.manifest().dataset(id)).transpose()?);
            let stored = position.map(|position| &base.manifest().datasets[position]);
            let round = Round {
                cycle: stored.map_or(base.version(), StoredDataset::number),
                source: stored.map(|stored| stored.latest.file_name.clone()).unwrap_or_default(),
                at: chrono::Utc::now(),
                by: editing.by.clone(),
                note: editing.note.clone(),
                ..Round::default()
            };
            match (&editing.change, position) {
                (EditChange::Act { version, actions, .. }, Some(position)) => {
                    edits = self.act(engine, base, position, (*version, actions), edits, round).await?
                }
                (EditChange::Learn { .. }, Some(position)) => {
                    edits = self.learn(engine, base, position, &editing.change, edits, round).await?
                }
                (EditChange::Record(operation), _) => {
                    edits.begin(round);
                    edits.record(operation.clone())?;
                    if edits.edits.len() > limits::RECORD_EDITS {
                        return Err(Error::limit(
                            "The number of a master's own edits",
                            number(limits::RECORD_EDITS),
                        ));
                    }
                    plan.must_apply = edits.rounds.last().map(|round| round.id);
                }
                (EditChange::Decide { edits: ids, decision }, _) => {
                    edits.begin(round);
                    for (_, id) in ids.iter().filter(|edit| edit.0 == owner) {
                        edits.decide(*id, decision, &book.outcomes()[book.edits.position(*id)?].found)?;
                    }
                }
                (EditChange::PinAll { pinned, .. }, _) => edits.pinned = *pinned,
                (EditChange::Rule { rule, is_accepted, .. }, _) => {
                    edits.begin(round);
                    edits.decide_rule(*rule, *is_accepted)?;
                }
                (EditChange::Undo { round, .. }, _) => edits.undo(*round)?,
                (EditChange::Act { .. } | EditChange::Learn { .. }, None) => {}
            }
            match position {
                Some(position) => {
                    plan.datasets[position].0.edits = Some(self.store_edits(engine, edits).await?)
                }
                None => plan.recipe.edits = edits,
            }
        }
        Ok(())
    }

    async fn store_edits(&self, engine: &Engine, edits: Edits) -> Result<crate::store::StoredFile> {
        let (json, edits) = compute(engine, move |_| Ok((edits.to_json()?, edits))).await?;
        let stored = self.store.save_bytes(json.into_bytes()).await?;
        self.memos.edits.put(stored.id, edits);
        Ok(stored)
    }

    async fn act(
        &self,
        engine: &Engine,
        base: &Snapshot,
        position: usize,
        (version, actions): (Option<u32>, &[Action]),
        mut edits: Edits,
        round: Round,
    ) -> Result<Edits> {
        let (stored, entry) =
            (&base.manifest().datasets[position], &base.manifest().recipe.datasets[position]);
        if version.is_some_and(|version| version != stored.number()) {
            return Err(Code::VersionExpired.because(format!(
                "`{}` has a newer version, whose rows have other ids. Read them again",
                entry.name
            )));
        }
        let source = self.read_source(engine, stored, stored.number(), &base.entity.settings.0).await?;
        let (key, demands, actions) =
            (source.lasting_key(entry.batch_key()), Demands::of(entry), actions.to_vec());
        compute(engine, move |engine| {
            Ok(engine.act(&mut edits, &source, &key, &actions, &demands, round).map(|()| edits)?)
        })
        .await
    }

    async fn learn(
        &self,
        engine: &Engine,
        base: &Snapshot,
        position: usize,
        change: &EditChange,
        edits: Edits,
        round: Round,
    ) -> Result<Edits> {
        let EditChange::Learn { copy, version, allow_loss, .. } = change else { return Ok(edits) };
        let (stored, settings) = (&base.manifest().datasets[position], &base.entity.settings.0);
        let (key, edits) = (base.manifest().recipe.datasets[position].batch_key(), &edits);
        let against_rows = async |number: u32, source: Arc<Dataset>| {
            let mut working = self.read_version(engine, copy, settings).await?;
            if let Some(header) = header_of_copy(&source, &working)?.filter(|_| copy.reading.header.is_none())
            {
                let reading = ReadOptions { header: Some(header), ..copy.reading.clone() };
                working =
                    self.read_version(engine, &StoredVersion { reading, ..*copy.clone() }, settings).await?;
            }
            let round =
                Round { cycle: number, source: stored.version(number)?.file_name.clone(), ..round.clone() };
            let (mut edits, key, settings) = (edits.clone(), source.lasting_key(key), settings.clone());
            let demands = stored.demands.clone();
            compute(engine, move |engine| {
                let learned = engine.learn_edits(
                    &mut edits,
                    &source,
                    Arc::unwrap_or_clone(working),
                    (&key, &demands),
                    round,
                    &settings,
                )?;
                Ok((edits, learned, source.rows()))
            })
            .await
        };
        let against = async |number: u32| -> Result<_> {
            let source = self.read_source(engine, stored, number, settings).await?;
            let whole = against_rows(number, source).await?;
            // A copy that has no row of the earlier batches is a copy of the last one alone.
            if let [_, .., last] = stored.layers(number)[..] {
                let batch = self.read_version(engine, stored.version(last)?, settings).await?;
                let earlier = whole.2.saturating_sub(batch.rows()) as u64;
                if whole.1.deleted_rows >= earlier.max(1)
                    && let Ok(part) = against_rows(number, batch).await
                    && part.1.deleted_rows + earlier <= whole.1.deleted_rows
                {
                    return Ok(part);
                }
            }
            Ok(whole)
        };
        let latest = stored.number();
        let (after, learned, rows) = against(version.unwrap_or(latest)).await?;
        // Against the wrong version, all that the feed changed in between would pass for edits.
        let (mut closest, mut fewest) = (latest, learned.total() - learned.repeated);
        let is_new = |number: u32| {
            stored
                .version(number)
                .is_ok_and(|own| own.delta.as_ref().is_some_and(|delta| delta.overlap != Overlap::Identical))
        };
        for number in (1..latest).rev().filter(|&number| version.is_none() && is_new(number + 1)) {
            if fewest == 0 {
                break;
            }
            match against(number).await.map(|(_, learned, _)| learned.total() - learned.repeated) {
                Ok(news) if news < fewest => (closest, fewest) = (number, news),
                _ => break,
            }
        }
        if closest != latest {
            return Err(Code::NeedsReview.because(format!(
                "{} looks like a copy of version {closest}, not of the latest, {latest}. Say which version it was made from",
                copy.file_name
            )));
        }
        let book = self.book(base, Some(stored.id)).await?;
        let known = book.edits.edits.iter().zip(book.outcomes());
        let known = known.filter(|(edit, outcome)| {
            matches!(edit.operation(), Operation::DeleteRow { .. }) && outcome.state == State::Applied
        });
        let deleted = learned.deleted_rows.saturating_sub(known.count() as u64);
        if !allow_loss
            && deleted as f64 > MANY_DELETED.0 * rows as f64
            && (deleted > MANY_DELETED.1 || deleted == rows as u64)
        {
            return Err(Code::NeedsReview.because(format!(
                "{} would delete {} of {}. If it was not saved under a filter, confirm that with allowLoss",
                copy.file_name,
                number(deleted),
                count(rows, "row")
            )));
        }
        Ok(after)
    }
}
