//! Asks one side all that a check needs of it, on a few sessions at once, and notes each query.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_graphql::Enum;
use chrono::{DateTime, Utc};
use converge_engine::checks::{Answer, Rows, key_of};
use converge_engine::wording::shortened;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use super::{Definition, Item, Kind};
use crate::sources::{self, Ask, Fallible, Session, Source};

/// The sessions that one run opens on one side.
const SESSIONS: usize = 4;
/// Keys in one statement: of one column, and of several, which SQLite nests.
const KEYS_AT_ONCE: [usize; 2] = [5_000, 500];
const NOTED_CHARS: usize = 4_000;
const MOST_NOTED: usize = 10_000;

/// Where a query stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum QueryState {
    /// Its system has not finished answering.
    Running,
    /// It was answered.
    Done,
    /// It failed, passed its time-out or was cancelled.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub side: usize,
    pub item: String,
    pub text: String,
    pub state: QueryState,
    pub started: DateTime<Utc>,
    pub seconds: Option<f64>,
    pub rows: Option<u64>,
    pub error: Option<String>,
}

impl Query {
    /// So far, if it still runs.
    pub fn elapsed(&self) -> f64 {
        self.seconds.unwrap_or_else(|| (Utc::now() - self.started).as_seconds_f64().max(0.0))
    }

    pub fn side_name(&self) -> &'static str {
        if self.side == 0 { "source" } else { "target" }
    }
}

/// A run's queries, in the order in which they started.
#[derive(Default)]
pub struct Log(Mutex<Vec<Query>>);

impl Log {
    pub fn new(earlier: Vec<Query>) -> Self {
        Self(Mutex::new(earlier))
    }

    pub fn queries(&self) -> Vec<Query> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Query>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Runner<'a> {
    pub definition: &'a Definition,
    /// Each side's, or why it cannot be used.
    pub sources: [Fallible<Source>; 2],
    pub log: &'a Log,
    pub stop: CancellationToken,
}

/// One session's work on one item.
struct Turn<'a> {
    runner: &'a Runner<'a>,
    session: &'a mut dyn Session,
    side: usize,
    position: usize,
}

impl Runner<'_> {
    /// Both sides start together, unless the target is to be asked for the keys that the source draws.
    pub async fn both(&self) -> [Vec<Answer>; 2] {
        if self.definition.sampled().is_some() {
            let source = self.capture(0, &[]).await;
            let target = self.capture(1, &source).await;
            return [source, target];
        }
        tokio::join!(self.capture(0, &[]), self.capture(1, &[])).into()
    }

    /// One answer for each item. For a sample's target, `drawn` are the source's.
    pub async fn capture(&self, side: usize, drawn: &[Answer]) -> Vec<Answer> {
        let (items, next, admitted) = (self.definition.items.len(), AtomicUsize::new(0), OnceCell::new());
        let lanes = (0..SESSIONS.min(items)).map(|_| self.lane(side, drawn, &next, &admitted)).collect_vec();
        let answers = futures::future::join_all(lanes).await.into_iter().flatten();
        answers.sorted_by_key(|answer| answer.0).map(|answer| answer.1).collect()
    }

    async fn lane(
        &self,
        side: usize,
        drawn: &[Answer],
        next: &AtomicUsize,
        admitted: &OnceCell<Fallible<()>>,
    ) -> Vec<(usize, Answer)> {
        let (mut session, mut answers) = (None, Vec::new());
        // One login is tried before any other, so that a wrong password does not lock the account.
        let first =
            admitted.get_or_init(|| async { self.open(side).await.map(|own| session = Some(own)) }).await;
        let mut refusal = first.clone().err();
        if refusal.is_none() && session.is_none() {
            // A system that allows only a few sessions is served by those.
            let Ok(own) = self.open(side).await else { return answers };
            session = Some(own);
        }
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            if position >= self.definition.items.len() {
                return answers;
            }
            if session.is_none() && refusal.is_none() {
                match self.open(side).await {
                    Ok(own) => session = Some(own),
                    Err(cause) => refusal = Some(cause),
                }
            }
            let answer = match session.as_deref_mut() {
                Some(session) => {
                    Turn { runner: self, session, side, position }.answer(drawn.get(position)).await
                }
                None => Err(refusal.clone().unwrap_or_default()),
            };
            session.take_if(|_| answer.is_err());
            answers.push((position, answer));
        }
    }

    async fn open(&self, side: usize) -> Fallible<Box<dyn Session>> {
        let opened =
            self.stop.run_until_cancelled(self.sources[side].as_ref()?.open(self.definition.timeout())).await;
        opened.ok_or("the run was cancelled")?
    }
}

impl Turn<'_> {
    async fn answer(mut self, drawn: Option<&Answer>) -> Answer {
        let definition = self.runner.definition;
        let item = &definition.items[self.position];
        let own = item.of(self.side);
        match definition.kind {
            Kind::Count => self.ask(Ask::Count(own)).await,
            Kind::Schema => self.ask(Ask::Columns(own)).await,
            Kind::Custom => self.ask(Ask::Query(own)).await,
            Kind::Sample if self.side == 0 => self.draw(item).await,
            Kind::Sample => {
                match drawn.filter(|_| definition.sampled().is_some() && self.session.looks_up_keys()) {
                    Some(Ok(drawn)) => self.look_up(item, drawn).await,
                    Some(Err(_)) => Err("it was not asked".to_owned()),
                    None => self.ask(Ask::Rows(own, None)).await,
                }
            }
        }
    }

    async fn draw(&mut self, item: &Item) -> Answer {
        let key = match &item.key[..] {
            [] => {
                let columns = self.ask(Ask::Columns(&item.source)).await?;
                match key_of(&[], &columns) {
                    Ok(declared) => declared,
                    Err(_) => {
                        let found = self.runner.stop.run_until_cancelled(self.session.find_key(&item.source));
                        key_of(&found.await.ok_or("the run was cancelled")??, &columns)?
                    }
                }
            }
            named => named.to_vec(),
        };
        let mut rows = self.ask(Ask::Rows(&item.source, self.runner.definition.sampled())).await?;
        rows.headings.iter_mut().for_each(|heading| heading.is_key = key.contains(&heading.name));
        Ok(rows)
    }

    async fn look_up(&mut self, item: &Item, drawn: &Rows) -> Answer {
        let (table, names) = (item.of(1), key_of(&item.key, drawn)?);
        let columns = self.ask(Ask::Columns(table)).await?;
        if columns.headings.is_empty() || drawn.is_empty() {
            return Ok(columns);
        }
        let key = names.iter().map(|name| Ok(columns.headings[columns.position(name, "target")?].clone()));
        let (key, places) = (
            key.collect::<Fallible<Vec<_>>>()?,
            names.iter().filter_map(|name| drawn.find(name)).collect_vec(),
        );
        let values =
            (0..drawn.len()).map(|row| places.iter().map(|&column| drawn.cell(row, column)).collect_vec());
        let (values, mut all) = (values.unique().collect_vec(), None::<Rows>);
        for values in values.chunks(KEYS_AT_ONCE[usize::from(key.len() > 1)]) {
            let rows = self.ask(Ask::Keyed { table, key: &key, values }).await?;
            match &mut all {
                Some(all) => all.append(&rows)?,
                None => all = Some(rows),
            }
        }
        Ok(all.unwrap_or(columns))
    }

    async fn ask(&mut self, ask: Ask<'_>) -> Answer {
        let (Runner { definition, log, stop, .. }, text) = (self.runner, self.session.statement(ask));
        if stop.is_cancelled() {
            return Err("the run was cancelled".to_owned());
        }
        let query = Query {
            side: self.side,
            item: definition.item_name(self.position),
            text: shortened(&text, NOTED_CHARS),
            state: QueryState::Running,
            started: Utc::now(),
            seconds: None,
            rows: None,
            error: None,
        };
        let (start, place) = {
            let mut queries = log.lock();
            let place = queries.len();
            queries.extend((place < MOST_NOTED).then_some(query));
            (Instant::now(), place)
        };
        let answer = sources::fetch(self.session, (ask, &text), definition.timeout(), stop.cancelled()).await;
        if let Some(query) = log.lock().get_mut(place) {
            query.state = if answer.is_ok() { QueryState::Done } else { QueryState::Failed };
            query.seconds = Some(start.elapsed().as_secs_f64());
            query.rows = answer.as_ref().ok().map(|rows| rows.len() as u64);
            query.error = answer.as_ref().err().map(|cause| shortened(cause, NOTED_CHARS));
        }
        answer
    }
}

/// Outside any run.
pub async fn ask_once(source: &Source, ask: Ask<'_>, timeout: Duration) -> Answer {
    let mut session = source.open(timeout).await?;
    let statement = session.statement(ask);
    sources::fetch(&mut *session, (ask, &statement), timeout, std::future::pending()).await
}
