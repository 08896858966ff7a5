//! What a check compares, as plain data. A file and the API have the same fields.

use std::time::Duration;

use async_graphql::{ComplexObject, Context, Enum, InputObject, SimpleObject};
use converge_engine::checks::Terms;
use converge_engine::values::Tolerance;
use converge_engine::wording::{count, excerpt, number};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::limits;
use crate::sources::{Endpoint, Fallible};

const MOST_ITEMS: usize = 2_000;
const MOST_COLUMNS: usize = 500;
const MOST_SUBSCRIBERS: usize = 50;
const MOST_SAMPLED: u32 = 100_000;
const DEFAULT_SAMPLED: u32 = 1_000;
const DEFAULT_TIMEOUT: u32 = 600;
const MOST_SECONDS: u32 = 86_400;

/// What a check compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum)]
#[graphql(name = "CheckKind", remote = "converge_engine::checks::Kind")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Kind {
    /// How many rows each table has. The threshold is on their difference.
    Count,
    /// Each table's columns and types. The threshold is on the columns that do not agree.
    Schema,
    /// The metrics that a query on each side gives for each group. The threshold is on each metric's difference.
    Custom,
    /// The cells of the rows with the same keys. The threshold is on the rows that do not agree.
    Sample,
}

/// A comparison of a target with its source.
#[derive(Clone, Serialize, Deserialize, SimpleObject, InputObject)]
#[graphql(name = "CheckDefinition", input_name = "CheckInput")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Definition {
    /// What reports call it. Unsaved runs with one name share a history.
    pub name: String,
    /// What it compares.
    pub kind: Kind,
    /// Where the data comes from.
    pub source: Endpoint,
    /// Where it should have arrived.
    pub target: Endpoint,
    /// The tables or, for CUSTOM, the pairs of queries.
    pub items: Vec<Item>,
    /// What may differ: an amount such as 0.01, or a share of the larger figure such as 0.1%. By default, nothing.
    pub threshold: Option<String>,
    /// For SAMPLE: how many rows are drawn from each table of the source. By default 1,000. With 0, both sides are read whole.
    pub sample_rows: Option<u32>,
    /// Whether text is equal whatever its case and punctuation, as in a merge.
    #[serde(default)]
    #[graphql(default)]
    pub ignore_spelling: bool,
    /// Whether the target is captured by a later call than the source.
    #[serde(default)]
    #[graphql(default)]
    pub multifold: bool,
    /// The longest that one query may take. By default, 600.
    pub timeout_seconds: Option<u32>,
    /// A run that is still going this long after it was called sends one alert.
    pub sla_seconds: Option<u32>,
    /// Who is sent the reports and alerts.
    #[serde(default)]
    #[graphql(default)]
    pub subscribers: Vec<Subscriber>,
}

/// One table, or one pair of queries.
#[derive(Clone, Default, Serialize, Deserialize, SimpleObject, InputObject)]
#[graphql(name = "CheckItem", input_name = "CheckItemInput")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Item {
    /// What reports call it. By default, its table, or such as "Query 1".
    pub name: Option<String>,
    /// The source's table, as `trades` or `schema.trades`, or its query.
    pub source: String,
    /// The target's. By default, the same.
    pub target: Option<String>,
    /// In place of the check's.
    pub threshold: Option<String>,
    /// For CUSTOM: the columns that name a group. By default those that are no metrics.
    #[serde(default)]
    #[graphql(default)]
    pub dimensions: Vec<String>,
    /// For SAMPLE: the columns that identify a row. By default, the source's primary key, or the one that is found in a file.
    #[serde(default)]
    #[graphql(default)]
    pub key: Vec<String>,
    /// For CUSTOM: the columns to compare. By default those that are no dimensions, or else the numbers. For SAMPLE: the columns whose numbers may differ.
    #[serde(default)]
    #[graphql(default)]
    pub metrics: Vec<Metric>,
}

/// A column that is compared.
#[derive(Clone, Serialize, Deserialize, SimpleObject, InputObject)]
#[graphql(name = "CheckMetric", input_name = "CheckMetricInput")]
#[serde(deny_unknown_fields)]
pub struct Metric {
    /// As both sides call it, in any case.
    pub name: String,
    /// In place of its item's.
    pub threshold: Option<String>,
}

/// A mail address or a webhook.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, InputObject)]
#[graphql(input_name = "SubscriberInput", complex)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Subscriber {
    /// A mail address.
    pub email: Option<String>,
    /// A URL that is sent JSON.
    #[graphql(skip_output)]
    pub webhook: Option<String>,
    /// Whether to leave out the reports of runs that pass with no anomaly.
    #[serde(default)]
    #[graphql(default)]
    pub only_problems: bool,
}

#[ComplexObject]
impl Subscriber {
    /// A URL that is sent JSON. It can hold a secret, so the read-only token sees only its host.
    #[graphql(name = "webhook")]
    async fn shown_webhook(&self, context: &Context<'_>) -> Option<String> {
        self.webhook.clone().map(|url| if crate::graphql::can_write(context) { url } else { self.label() })
    }
}

impl Subscriber {
    /// It holds no secret.
    pub fn label(&self) -> String {
        let host = || Some(reqwest::Url::parse(self.webhook.as_ref()?).ok()?.origin().ascii_serialization());
        self.email.clone().or_else(host).unwrap_or_default()
    }

    fn validate(&self) -> Fallible<()> {
        let is_web = |url: &str| {
            url.len() <= 2_000
                && reqwest::Url::parse(url).is_ok_and(|it| ["http", "https"].contains(&it.scheme()))
        };
        match (&self.email, &self.webhook) {
            (Some(email), None) if email.parse::<lettre::Address>().is_err() => {
                Err(format!("`{}` is no mail address", excerpt(email)))
            }
            (None, Some(url)) if !is_web(url) => {
                Err("a webhook is a URL that starts with http:// or https://".to_owned())
            }
            (Some(_), None) | (None, Some(_)) => Ok(()),
            _ => Err("a subscriber has either an email or a webhook".to_owned()),
        }
    }
}

impl Item {
    pub fn of(&self, side: usize) -> &str {
        self.target.as_deref().filter(|text| side == 1 && !text.trim().is_empty()).unwrap_or(&self.source)
    }
}

impl Definition {
    pub fn endpoints(&self) -> [&Endpoint; 2] {
        [&self.source, &self.target]
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT).into())
    }

    pub fn sla(&self) -> Option<Duration> {
        self.sla_seconds.map(|seconds| Duration::from_secs(seconds.into()))
    }

    /// The rows that are drawn, if the target is asked for those alone.
    pub fn sampled(&self) -> Option<u32> {
        Some(self.sample_rows.unwrap_or(DEFAULT_SAMPLED))
            .filter(|&rows| rows > 0 && self.kind == Kind::Sample)
    }

    pub fn item_name(&self, position: usize) -> String {
        let item = &self.items[position];
        let own =
            if self.kind == Kind::Custom { format!("Query {}", position + 1) } else { item.source.clone() };
        item.name.clone().filter(|name| !name.trim().is_empty()).unwrap_or(own)
    }

    pub fn terms(&self) -> Fallible<Vec<Terms>> {
        let parse = |text: &Option<String>| {
            text.as_deref().filter(|text| !text.trim().is_empty()).map(str::parse::<Tolerance>).transpose()
        };
        let usual = parse(&self.threshold)?.map_or_else(|| "0".parse(), Ok)?;
        let terms = |(position, item): (usize, &Item)| {
            let metrics =
                item.metrics.iter().map(|metric| Ok((metric.name.clone(), parse(&metric.threshold)?)));
            Ok(Terms {
                name: self.item_name(position),
                threshold: parse(&item.threshold)?.unwrap_or_else(|| usual.clone()),
                key: if self.kind == Kind::Custom { &item.dimensions } else { &item.key }.clone(),
                metrics: metrics.collect::<Fallible<_>>()?,
                is_partial: self.sampled().is_some(),
                ignores_spelling: self.ignore_spelling,
            })
        };
        self.items.iter().enumerate().map(terms).collect()
    }

    pub fn validate(&self) -> Fallible<()> {
        for (side, endpoint) in ["source", "target"].iter().zip(self.endpoints()) {
            endpoint.validate().map_err(|fault| format!("the {side} is not whole: {fault}"))?;
        }
        self.subscribers.iter().try_for_each(Subscriber::validate)?;
        let is_misplaced = |item: &Item| {
            (self.kind != Kind::Custom && !item.dimensions.is_empty())
                || (self.kind != Kind::Sample && !item.key.is_empty())
                || (matches!(self.kind, Kind::Count | Kind::Schema) && !item.metrics.is_empty())
        };
        let is_long = |item: &Item| (0..2).any(|side| item.of(side).len() > limits::QUERY_BYTES);
        let is_wide =
            |item: &Item| item.dimensions.len() + item.key.len() + item.metrics.len() > MOST_COLUMNS;
        let is_time =
            |seconds: Option<u32>| seconds.is_none_or(|seconds| (1..=MOST_SECONDS).contains(&seconds));
        let faults = [
            (
                self.name.trim().is_empty()
                    || self.name.chars().count() > limits::NAME_CHARS
                    || self.name.contains(char::is_control),
                format!("a check needs a name on one line, of up to {} characters", limits::NAME_CHARS),
            ),
            (
                !(1..=MOST_ITEMS).contains(&self.items.len()),
                format!("a check has 1 to {}", count(MOST_ITEMS, "item")),
            ),
            (
                self.items.iter().any(|item| item.source.trim().is_empty()),
                "each item needs its source's table or query".to_owned(),
            ),
            (
                self.items.iter().any(is_misplaced),
                "only CUSTOM has dimensions, only SAMPLE a key, and only those two metrics".to_owned(),
            ),
            (
                self.items.iter().any(is_long),
                format!("a query has up to {} bytes", number(limits::QUERY_BYTES)),
            ),
            (self.items.iter().any(is_wide), format!("an item names up to {MOST_COLUMNS} columns")),
            (
                self.subscribers.len() > MOST_SUBSCRIBERS,
                format!("a check has up to {MOST_SUBSCRIBERS} subscribers"),
            ),
            (
                self.sample_rows > Some(MOST_SAMPLED),
                format!("a sample has up to {}, or 0 for all", count(MOST_SAMPLED, "row")),
            ),
            (
                !(is_time(self.timeout_seconds) && is_time(self.sla_seconds)),
                format!("a time-out or an SLA is 1 to {}", count(MOST_SECONDS, "second")),
            ),
        ];
        faults.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, fault)| Err(fault))?;
        let repeated = self.terms()?.into_iter().map(|terms| terms.name).duplicates().next();
        repeated.map_or(Ok(()), |name| {
            Err(format!("two items are called `{}`. Give one another name", excerpt(&name)))
        })
    }
}
