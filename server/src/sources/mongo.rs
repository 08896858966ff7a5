//! MongoDB. Every statement is an aggregation, and a nested field is a column with a dotted name.

use std::collections::HashMap;
use std::io::Write;
use std::time::Duration;

use async_trait::async_trait;
use converge_engine::checks::{Dialect, Heading, Rows, write_hex};
use converge_engine::values::{DecimalMark, date, number};
use futures::future::BoxFuture;
use futures::{FutureExt, TryStreamExt};
use itertools::Itertools;
use mongodb::bson::oid::ObjectId;
use mongodb::bson::{Bson, DateTime, Document, doc};
use mongodb::options::{ClientOptions, Credential, ServerAddress, TlsOptions};
use mongodb::{Client, Database};
use serde_json::json;

use super::address::Tls;
use super::{Ask, Endpoint, Fallible, NO_QUERY, Session};

/// The documents from which a collection's columns are learnt.
const DESCRIBED: u32 = 1_000;
const MOST_COLUMNS: usize = 2_000;
const FORM: &str =
    r#"a query of MongoDB looks like {"aggregate": "trades", "pipeline": [{"$count": "rows"}]}"#;

#[derive(Clone)]
struct Mongo {
    database: Database,
    timeout: Duration,
    /// Marks this session's operations.
    tag: String,
}

fn cause(error: mongodb::error::Error) -> String {
    error.kind.to_string()
}

/// The driver's futures must never be dropped midway.
async fn spawned<T: Send + 'static>(work: impl Future<Output = Fallible<T>> + Send + 'static) -> Fallible<T> {
    tokio::spawn(work).await.map_err(|error| error.to_string())?
}

pub(super) async fn open(endpoint: &Endpoint, timeout: Duration) -> Fallible<Box<dyn Session>> {
    let mut options = ClientOptions::default();
    options.hosts = vec![ServerAddress::Tcp { host: endpoint.address().to_owned(), port: endpoint.port }];
    // Otherwise a member of a replica set would stand for the set, and its primary would answer.
    options.direct_connection = Some(true);
    options.app_name = Some("converge".to_owned());
    options.server_selection_timeout = Some(Duration::from_secs(5));
    options.credential = endpoint.user.clone().map(|user| {
        let source = endpoint.auth_database.clone().unwrap_or_else(|| "admin".to_owned());
        Credential::builder().username(user).password(endpoint.password.clone()).source(source).build()
    });
    let mut authority = tempfile::NamedTempFile::new().map_err(|error| error.to_string())?;
    if endpoint.protection() != Tls::Off {
        let mut tls = TlsOptions::default();
        tls.allow_invalid_certificates = Some(endpoint.protection() == Tls::Unverified);
        if let Some(text) = &endpoint.ca_certificate {
            authority.write_all(text.as_bytes()).map_err(|error| error.to_string())?;
            tls.ca_file_path = Some(authority.path().to_owned());
        }
        options.tls = Some(tls.into());
    }
    let database = Client::with_options(options)
        .map_err(cause)?
        .database(endpoint.database.as_deref().unwrap_or_default());
    spawned(async move {
        database.run_command(doc! { "ping": 1 }).await.map_err(cause)?;
        drop(authority);
        let (timeout, tag) = (timeout + Duration::from_secs(1), format!("converge {}", ObjectId::new()));
        Ok(Box::new(Mongo { database, timeout, tag }) as Box<dyn Session>)
    })
    .await
}

/// Every value that a cell's text could stand for, since a collection has no types to go by.
fn readings(text: Option<&str>) -> Vec<Bson> {
    let Some(text) = text else { return vec![Bson::Null] };
    let typed = [
        text.parse::<i64>().ok().map(Bson::from),
        text.parse::<f64>().ok().map(Bson::from),
        text.parse().ok().map(Bson::Decimal128),
        text.parse().ok().map(Bson::Boolean),
        text.parse().ok().map(Bson::ObjectId),
        mongodb::bson::Uuid::parse_str(text).ok().map(Bson::from),
        date::instant(text).map(|(micros, _)| DateTime::from_millis(micros.div_euclid(1_000)).into()),
    ];
    typed.into_iter().flatten().chain([text.into()]).collect()
}

fn writes(value: &Bson) -> bool {
    match value {
        Bson::Document(fields) => {
            fields.iter().any(|(name, value)| name == "$out" || name == "$merge" || writes(value))
        }
        Bson::Array(values) => values.iter().any(writes),
        _ => false,
    }
}

/// Its text, and the name of its type.
fn cell(value: Bson) -> Option<(String, &'static str)> {
    let mut text = String::new();
    Some(match value {
        Bson::Null | Bson::Undefined => return None,
        Bson::String(text) => (text, "string"),
        Bson::Int32(number) => (number.to_string(), "int"),
        Bson::Int64(number) => (number.to_string(), "long"),
        Bson::Double(number) => (number.to_string(), "double"),
        Bson::Decimal128(own) => match number::parse(&own.to_string(), DecimalMark::Point, &mut text) {
            Some(_) => (text, "decimal"),
            None => (own.to_string(), "decimal"),
        },
        Bson::Boolean(truth) => (truth.to_string(), "bool"),
        Bson::DateTime(at) => (at.try_to_rfc3339_string().unwrap_or_else(|_| at.to_string()), "date"),
        Bson::ObjectId(id) => (id.to_hex(), "objectid"),
        Bson::Binary(binary) => match binary.to_uuid() {
            Ok(uuid) => (uuid.to_string(), "uuid"),
            Err(_) => {
                write_hex(&binary.bytes, &mut text);
                (text, "bindata")
            }
        },
        Bson::Array(_) => (value.into_relaxed_extjson().to_string(), "array"),
        other => (other.into_relaxed_extjson().to_string(), "object"),
    })
}

/// Documents as rows. A field that first shows late widens the rows before it.
#[derive(Default)]
struct Flattened {
    rows: Rows,
    places: HashMap<String, usize>,
    row: Vec<Option<String>>,
}

impl Flattened {
    fn add(&mut self, document: Document) -> Fallible<()> {
        self.row.fill(None);
        self.fields("", document)?;
        self.row.iter().try_for_each(|cell| self.rows.push(cell.as_deref()))
    }

    fn fields(&mut self, prefix: &str, document: Document) -> Fallible<()> {
        for (name, value) in document {
            let name = format!("{prefix}{name}");
            match value {
                // The parts of a group's id are its dimensions, and go by their own names.
                Bson::Document(inner) if name == "_id" => self.fields("", inner)?,
                Bson::Document(inner) => self.fields(&format!("{name}."), inner)?,
                value => self.field(name, value)?,
            }
        }
        Ok(())
    }

    fn field(&mut self, name: String, value: Bson) -> Fallible<()> {
        if !self.places.contains_key(&name) {
            if self.row.len() == MOST_COLUMNS {
                return Err(format!("its documents have over {MOST_COLUMNS} different fields"));
            }
            self.rows.append(&Rows::new(vec![Heading::new(&name, "null", Dialect::Mongo)]))?;
            self.places.insert(name.clone(), self.row.len());
            self.row.push(None);
        }
        let (place, Some((text, kind))) = (self.places[&name], cell(value)) else { return Ok(()) };
        let heading = &mut self.rows.headings[place];
        if heading.declared != kind {
            let width = |kind: &str| ["int", "long", "double", "decimal"].iter().position(|it| *it == kind);
            let declared = match (width(&heading.declared), width(kind)) {
                _ if heading.declared == "null" => kind,
                (Some(known), Some(own)) if own > known => kind,
                (Some(_), Some(_)) => &heading.declared,
                _ => "mixed",
            };
            *heading = Heading { is_key: name == "_id", ..Heading::new(&name, declared, Dialect::Mongo) };
        }
        self.row[place] = Some(text);
        Ok(())
    }
}

impl Mongo {
    async fn names(&self, only: Document) -> Fallible<Vec<String>> {
        self.database.list_collection_names().filter(only).await.map_err(cause)
    }

    async fn aggregate(self, statement: String) -> Fallible<Rows> {
        let parsed = serde_json::from_str::<serde_json::Value>(&statement)
            .map_err(|error| format!("{error}: {FORM}"))?;
        let command = Bson::try_from(parsed).map_err(|error| error.to_string())?;
        if writes(&command) {
            return Err(NO_QUERY.to_owned());
        }
        let parts = command
            .as_document()
            .and_then(|it| it.get_str("aggregate").ok().zip(it.get_array("pipeline").ok()));
        let (name, stages) = parts.ok_or(FORM)?;
        let stages: Vec<Document> =
            stages.iter().map(|stage| stage.as_document().cloned().ok_or(FORM)).try_collect()?;
        // A collection that is missing would pass for an empty one.
        if self.names(doc! { "name": name }).await?.is_empty() {
            return Err(format!("there is no collection `{name}`"));
        }
        let collection = self.database.collection::<Document>(name);
        let work = collection
            .aggregate(stages)
            .max_time(self.timeout)
            .comment(self.tag.as_str())
            .allow_disk_use(true);
        let (mut cursor, mut flattened) = (work.await.map_err(cause)?, Flattened::default());
        while let Some(document) = cursor.try_next().await.map_err(cause)? {
            flattened.add(document)?;
        }
        Ok(flattened.rows)
    }

    async fn stop(self) -> Fallible<()> {
        let admin = self.database.client().database("admin");
        let own = doc! { "$or": [{ "command.comment": &self.tag }, { "cursor.originatingCommand.comment": &self.tag }] };
        let running =
            admin.aggregate([doc! { "$currentOp": {} }, doc! { "$match": own }]).await.map_err(cause)?;
        for operation in running.try_collect::<Vec<_>>().await.map_err(cause)? {
            admin.run_command(doc! { "killOp": 1, "op": operation.get("opid") }).await.map_err(cause)?;
        }
        self.database.client().clone().shutdown().immediate(true).await;
        Ok(())
    }
}

#[async_trait]
impl Session for Mongo {
    fn statement(&self, ask: Ask<'_>) -> String {
        let (table, stage) = match ask {
            Ask::Query(query) => return query.to_owned(),
            Ask::Tables => return json!({ "listCollections": 1 }).to_string(),
            Ask::Count(table) => (table, Some(json!({ "$count": "rows" }))),
            Ask::Columns(table) => (table, Some(json!({ "$sample": { "size": DESCRIBED } }))),
            // `$sample` can give one document twice, unless it follows another stage.
            Ask::Rows(table, Some(rows)) => {
                return json!({ "aggregate": table, "pipeline": [{ "$match": { "$expr": { "$gte": [{ "$rand": {} }, 0] } } }, { "$sample": { "size": rows } }] }).to_string();
            }
            Ask::Rows(table, None) => (table, None),
            Ask::Keyed { table, key, values } => {
                let among = |rows: &[Vec<Option<&str>>]| -> Document {
                    let part = |(place, part): (usize, &Heading)| {
                        let all = rows.iter().flat_map(|row| readings(row[place])).collect_vec();
                        (part.name.clone(), Bson::from(doc! { "$in": all }))
                    };
                    key.iter().enumerate().map(part).collect()
                };
                let any = values
                    .chunks(if key.len() == 1 { values.len().max(1) } else { 1 })
                    .map(among)
                    .collect_vec();
                (table, Some(Bson::from(doc! { "$match": { "$or": any } }).into_relaxed_extjson()))
            }
        };
        json!({ "aggregate": table, "pipeline": Vec::from_iter(stage) }).to_string()
    }

    async fn fetch(&mut self, ask: Ask<'_>, statement: &str) -> Fallible<Rows> {
        let (own, mut single) =
            (self.clone(), Rows::new(vec![Heading::new("value", "string", Dialect::Mongo)]));
        if matches!(ask, Ask::Tables) {
            let names = spawned(async move { own.names(doc! {}).await }).await?;
            return names.iter().sorted().try_for_each(|name| single.push(Some(name))).map(|()| single);
        }
        let rows = spawned(own.aggregate(statement.to_owned())).await?;
        match ask {
            Ask::Count(_) if rows.is_empty() => single.push(Some("0")).map(|()| single),
            Ask::Columns(_) => Ok(Rows::new(rows.headings)),
            _ => Ok(rows),
        }
    }

    fn stopper(&self) -> BoxFuture<'static, ()> {
        let own = self.clone();
        async move { drop(spawned(own.stop()).await) }.boxed()
    }
}
