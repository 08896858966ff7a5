//! Where a source or a target is, and how to log in.

use std::net::IpAddr;

use async_graphql::{Enum, ID, InputObject, SimpleObject};
use serde::{Deserialize, Serialize};

use super::Fallible;

const MOST_CHARS: usize = 1_000;
const MOST_CERTIFICATE_BYTES: usize = 100_000;

/// A kind of system that a check can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum System {
    /// PostgreSQL.
    Postgresql,
    /// MySQL or MariaDB.
    #[serde(alias = "MARIADB")]
    Mysql,
    /// A SQLite file.
    Sqlite,
    /// MongoDB. A query is JSON, such as {"aggregate": "trades", "pipeline": [{"$count": "rows"}]}.
    Mongodb,
    /// HiveServer2, or Spark's Thrift server.
    Hive,
    /// A file, or a folder in which each file and each folder is a table.
    Files,
    /// This server's own data. `Trades` is that entity's master, and `Trades/risk` one of its datasets.
    Converge,
}

/// How the traffic to a database is protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Tls {
    /// TLS, with the certificate and the host's name checked.
    Verify,
    /// TLS, with any certificate.
    Unverified,
    /// None.
    Off,
}

/// A source or a target: a saved connection, or else a system and what that needs.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, SimpleObject, InputObject)]
#[graphql(input_name = "EndpointInput")]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Endpoint {
    /// The id of a saved connection, in place of all the rest. In an input, its name will do.
    pub connection: Option<ID>,
    /// What it is.
    pub system: Option<System>,
    /// A name or an address.
    pub host: Option<String>,
    /// By default, the system's usual one.
    pub port: Option<u16>,
    /// Where tables are looked for unless they name their own.
    pub database: Option<String>,
    /// Who logs in. An account that can only read is best.
    pub user: Option<String>,
    /// It is stored encrypted, and never shown again.
    #[graphql(skip_output, secret)]
    pub password: Option<String>,
    /// The variable that holds it, on the command line.
    #[graphql(skip)]
    pub password_env: Option<String>,
    /// By default VERIFY, or OFF for this machine. Hive has only OFF.
    pub tls: Option<Tls>,
    /// In PEM: the authority that signed the database's certificate, unless that is a public one.
    pub ca_certificate: Option<String>,
    /// For MongoDB: the database that knows the user. By default, admin.
    pub auth_database: Option<String>,
    /// For Hive: whether the server's authentication is NOSASL.
    pub no_sasl: Option<bool>,
    /// For SQLITE and FILES.
    pub path: Option<String>,
}

impl Endpoint {
    pub fn kind(&self) -> Fallible<System> {
        self.system.ok_or_else(|| "it needs a system, or a saved connection".to_owned())
    }

    pub(super) fn address(&self) -> &str {
        self.host.as_deref().unwrap_or_default().trim()
    }

    pub(super) fn protection(&self) -> Tls {
        let is_local = self.address() == "localhost"
            || self.address().parse::<IpAddr>().is_ok_and(|it| it.is_loopback());
        self.tls.unwrap_or(if is_local { Tls::Off } else { Tls::Verify })
    }

    /// All that decides who is given the password.
    pub fn recipient(&self) -> String {
        serde_json::json!([self.system, self.address(), self.port, self.protection(), self.ca_certificate])
            .to_string()
    }

    /// Such as `POSTGRESQL db.example.com/bank`.
    pub fn label(&self) -> String {
        let system = self.system.map_or(String::new(), |system| format!("{system:?}").to_uppercase());
        let database = self.database.as_ref().map_or(String::new(), |name| format!("/{name}"));
        format!("{system} {}{database}", self.path.as_deref().unwrap_or(self.address())).trim().to_owned()
    }

    pub fn validate(&self) -> Fallible<()> {
        if self.connection.is_some() {
            let is_alone = *self == Self { connection: self.connection.clone(), ..Self::default() };
            return is_alone
                .then_some(())
                .ok_or_else(|| "a saved connection takes no other settings".to_owned());
        }
        let texts = [&self.host, &self.database, &self.user, &self.password, &self.auth_database, &self.path];
        let is_host = |symbol: char| symbol.is_ascii_alphanumeric() || ".-_:".contains(symbol);
        let fault = match self.kind()? {
            _ if texts.into_iter().flatten().any(|text| text.len() > MOST_CHARS || text.contains('\0'))
                || self.ca_certificate.as_ref().is_some_and(|text| text.len() > MOST_CERTIFICATE_BYTES) =>
            {
                "one of its settings is too long, or is no text"
            }
            System::Sqlite | System::Files if self.path.as_ref().is_none_or(String::is_empty) => {
                "it needs a path"
            }
            System::Sqlite | System::Files | System::Converge => return Ok(()),
            _ if self.address().is_empty() || !self.address().chars().all(is_host) => {
                "it needs a host, as a name or an address alone"
            }
            System::Mongodb if self.database.is_none() => "it needs a database",
            System::Postgresql | System::Mysql if self.user.is_none() => "it needs a user",
            System::Hive if self.protection() != Tls::Off => {
                "Hive is reached without TLS. Set tls to OFF if its network can be trusted"
            }
            _ => return Ok(()),
        };
        Err(fault.to_owned())
    }
}
