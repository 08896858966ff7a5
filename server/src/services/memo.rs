//! Results that are kept in memory. All are of immutable things, so none can go stale.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use converge_engine::browse::{Change, Index, Names, View};
use converge_engine::edits::Edits;
use converge_engine::export::Sheet;
use converge_engine::merge::{Groundwork, Review};
use converge_engine::profile::Dataset;
use converge_engine::reconcile::{Decisions, Reconciliation, Tracking};
use converge_engine::survey::{Hit, Survey};
use converge_engine::table::{Column, Row};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tokio::sync::OnceCell;

use super::{Changed, Compared, Edited};
use crate::error::Result;
use crate::store::{FileId, JobId, MasterDocument, MasterId, SurveyId};

const IDLE: Duration = Duration::from_secs(15 * 60);

/// Tables count against an engine's memory limit and spill past it. The rest are bounded by their number.
pub struct Memos {
    pub masters: Memo<MasterId, MasterDocument>,
    /// By master, and the revision of its entity's settings.
    pub groundwork: Memo<(MasterId, u32), Groundwork>,
    /// For each dataset and record, its row.
    pub links: Memo<MasterId, Vec<Vec<Row>>>,
    pub columns: Memo<FileId, Vec<Column>>,
    pub names: Memo<FileId, Names>,
    /// By what identifies their inputs.
    pub reconciled: Memo<String, Reconciliation>,
    pub reconciled_lists: Memo<String, Sheet>,
    pub decisions: Memo<FileId, (Decisions, Tracking)>,
    pub reports: Memo<FileId, converge_engine::checks::Report>,
    pub findings: Memo<FileId, Survey>,
    /// By master, and its entity's name.
    pub redundancy: Memo<(Option<MasterId>, String), Survey>,
    /// By survey, the revision of its files, and the text.
    pub hits: Memo<(SurveyId, u32, String), Vec<Hit>>,
    /// By file, and by the options and settings that it was read with.
    pub datasets: Memo<(FileId, String), Dataset>,
    /// Batches laid over each other, and datasets with their edits, by what identifies them.
    pub stacks: Memo<String, Dataset>,
    pub edited: Memo<String, Edited>,
    pub edits: Memo<FileId, Edits>,
    pub record_edits: Memo<Option<MasterId>, Edits>,
    /// Pairs of versions, and the tables of what changed between them.
    pub changed: Memo<String, Changed>,
    pub changed_tables: Memo<String, Vec<Sheet>>,
    /// By what identifies the table.
    pub selections: Memo<(String, View), Vec<Row>>,
    pub indexes: Memo<Vec<FileId>, Index>,
    pub comparisons: Memo<String, Compared>,
    pub changes: Memo<(Option<MasterId>, Option<MasterId>), Vec<Change>>,
    /// By a draft's analysis, and the version that it was made against.
    pub reviews: Memo<(JobId, u32), Review>,
    pub disagreements: Memo<String, Sheet>,
}

impl Default for Memos {
    fn default() -> Self {
        Self {
            masters: Memo::weighed(20_000, |master| 10 + master.manifest.0.mappings().count() as u32 / 10),
            groundwork: Memo::new(4),
            links: Memo::new(16),
            names: Memo::new(32),
            reconciled: Memo::new(6),
            reconciled_lists: Memo::new(12),
            decisions: Memo::new(8),
            reports: Memo::new(16),
            findings: Memo::new(8),
            redundancy: Memo::new(16),
            hits: Memo::new(32),
            columns: Memo::new(50_000),
            datasets: Memo::new(2_000),
            stacks: Memo::new(32),
            edited: Memo::new(32),
            edits: Memo::new(64),
            record_edits: Memo::new(64),
            changed: Memo::new(8),
            changed_tables: Memo::new(8),
            selections: Memo::new(64),
            indexes: Memo::new(32),
            comparisons: Memo::new(8),
            changes: Memo::new(16),
            reviews: Memo::new(4),
            disagreements: Memo::new(16),
        }
    }
}

impl Memos {
    pub fn forget_idle(&self) {
        self.masters.0.run_pending_tasks();
        self.groundwork.0.run_pending_tasks();
        self.links.0.run_pending_tasks();
        self.names.0.run_pending_tasks();
        self.reconciled.0.run_pending_tasks();
        self.reconciled_lists.0.run_pending_tasks();
        self.decisions.0.run_pending_tasks();
        self.reports.0.run_pending_tasks();
        self.findings.0.run_pending_tasks();
        self.redundancy.0.run_pending_tasks();
        self.hits.0.run_pending_tasks();
        self.columns.0.run_pending_tasks();
        self.datasets.0.run_pending_tasks();
        self.stacks.0.run_pending_tasks();
        self.edited.0.run_pending_tasks();
        self.edits.0.run_pending_tasks();
        self.record_edits.0.run_pending_tasks();
        self.changed.0.run_pending_tasks();
        self.changed_tables.0.run_pending_tasks();
        self.selections.0.run_pending_tasks();
        self.indexes.0.run_pending_tasks();
        self.comparisons.0.run_pending_tasks();
        self.changes.0.run_pending_tasks();
        self.reviews.0.run_pending_tasks();
        self.disagreements.0.run_pending_tasks();
    }
}

pub struct Memo<K, V>(Cache<K, Arc<OnceCell<Arc<V>>>>);

impl<K: Hash + Eq + Send + Sync + 'static, V: Send + Sync + 'static> Memo<K, V> {
    fn new(entries: u64) -> Self {
        Self::weighed(entries, |_| 1)
    }

    /// Only a value that is `put` counts with its weight.
    fn weighed(capacity: u64, weight: fn(&V) -> u32) -> Self {
        let weigher = move |_: &K, cell: &Arc<OnceCell<Arc<V>>>| cell.get().map_or(1, |value| weight(value));
        let cache = Cache::builder().max_capacity(capacity).weigher(weigher).time_to_idle(IDLE);
        Self(cache.eviction_policy(EvictionPolicy::lru()).build())
    }

    /// Callers that ask for one key at once share one run of `make`. A failure is not kept.
    ///
    /// `make` is boxed, since one memo's work awaits another's, and the nested futures would outgrow a thread's stack.
    pub fn get<F: Future<Output = Result<V>>>(
        &self,
        key: K,
        make: F,
    ) -> impl Future<Output = Result<Arc<V>>> + use<K, V, F> {
        let (cell, make) = (self.0.get_with(key, Arc::default), Box::pin(make));
        async move { cell.get_or_try_init(|| async { make.await.map(Arc::new) }).await.cloned() }
    }

    pub fn peek(&self, key: &K) -> Option<Arc<V>> {
        self.0.get(key)?.get().cloned()
    }

    pub fn put(&self, key: K, value: impl Into<Arc<V>>) -> Arc<V> {
        let value = value.into();
        self.0.insert(key, Arc::new(OnceCell::from(Arc::clone(&value))));
        value
    }

    pub fn forget(&self, key: &K) {
        self.0.invalidate(key);
        self.0.run_pending_tasks();
    }
}
