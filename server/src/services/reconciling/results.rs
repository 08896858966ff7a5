//! A reconciliation's pairs and lists. They are worked out again when this server does not have them at hand.

use std::sync::Arc;

use converge_engine::export::Sheet;
use converge_engine::reconcile::{Decisions, List, Reconciliation, Rules, Tracking};
use converge_engine::{Engine, Settings};
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_128;

use crate::error::{Error, Result};
use crate::services::{Address, App, Table, compute};
use crate::store::{Inputs, ReconciliationId, StoredFile, StoredSide};

#[derive(Clone)]
pub struct Reconciled {
    pub done: Arc<Reconciliation>,
    pub decisions: Arc<(Decisions, Tracking)>,
    pub id: ReconciliationId,
    /// Equal only for equal lists.
    pub identity: String,
}

/// Equal only for equal pairs. Notes and ages change none.
fn identity(sides: &[StoredSide; 2], rules: &Rules, decisions: &Decisions) -> Result<String> {
    let verdicts = decisions.verdicts.iter().map(|verdict| (verdict.rows, verdict.paired)).collect_vec();
    let all = (sides.each_ref().map(StoredSide::identity), rules, &decisions.identity, verdicts);
    Ok(format!("{:032x}", xxh3_128(&serde_json::to_vec(&all)?)))
}

impl App {
    pub(super) async fn decisions(&self, file: StoredFile) -> Result<Arc<(Decisions, Tracking)>> {
        let read = async {
            let path = self.store.fetch(file).await?;
            compute(&self.read_engine, move |_| {
                let decisions = Decisions::load(&path).map_err(Error::internal)?;
                let tracking = Tracking::of(&decisions);
                Ok((decisions, tracking))
            })
            .await
        };
        self.memos.decisions.get(file.id, read).await
    }

    /// With no rules, they are found.
    pub(super) async fn pair(
        &self,
        engine: &Engine,
        sides: &[StoredSide; 2],
        rules: Option<&Rules>,
        decisions: &Decisions,
    ) -> Result<Arc<Reconciliation>> {
        let run = async {
            let (tables, rules, decisions) =
                (self.tables(engine, sides).await?, rules.cloned(), decisions.clone());
            compute(engine, move |engine| {
                Ok(engine.reconcile(tables, rules.as_ref(), Some(&decisions), &Settings::default())?)
            })
            .await
        };
        match rules {
            Some(rules) => self.memos.reconciled.get(identity(sides, rules, decisions)?, run).await,
            None => {
                let done = run.await?;
                Ok(self.memos.reconciled.put(identity(sides, &done.rules, decisions)?, done))
            }
        }
    }

    pub async fn reconciled(&self, id: ReconciliationId, inputs: Inputs) -> Result<Reconciled> {
        let decisions = self.decisions(inputs.decisions).await?;
        let done = self.pair(&self.job_engine, &inputs.sides, Some(&inputs.rules), &decisions.0).await?;
        let identity =
            format!("{} {}", identity(&inputs.sides, &inputs.rules, &decisions.0)?, inputs.decisions.id);
        Ok(Reconciled { done, decisions, id, identity })
    }

    pub async fn listed(&self, reconciled: &Reconciled, list: List) -> Result<Table> {
        let (today, own) = (chrono::Utc::now().date_naive(), reconciled.clone());
        let identity = format!("{} {list:?} {today}", reconciled.identity);
        let sheet = compute(&self.read_engine, move |engine| {
            Ok(own.done.sheet(engine.store(), list, Some((&own.decisions.1, today)))?)
        });
        let sheet = Sheet::clone(&*self.memos.reconciled_lists.get(identity.clone(), sheet).await?);
        Ok(Table { sheet, address: Address::Reconciliation { id: reconciled.id, list }, identity })
    }
}
