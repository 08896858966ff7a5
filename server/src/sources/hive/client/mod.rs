//! A blocking client for HiveServer2, which Hive and Spark's Thrift server both speak.
//!
//! It uses Thrift's binary protocol over plain TCP, with SASL PLAIN or no SASL. Kerberos, TLS and
//! the HTTP transport are not supported. The numbers of fields, states and types are those of
//! Hive's `TCLIService.thrift`.

mod columns;
mod connection;
mod error;
mod query;
mod session;
#[cfg(test)]
mod tests;
mod transport;
mod value;

pub use columns::Field;
pub use error::Error;
pub use session::{Client, Login};
