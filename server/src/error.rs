//! The server's errors: a stable code, and a message that a person can act on.

use std::fmt::Display;

use converge_engine::edits::EditError;
use converge_engine::export::ExportError;
use converge_engine::is_disk_full;
use converge_engine::master::RecipeError;
use converge_engine::read::Cause;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed. Programs can rely on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, async_graphql::Enum)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[graphql(name = "ErrorCode")]
pub enum Code {
    /// The request or one of its values is not valid.
    BadRequest,
    /// The cursor is damaged, or comes from another list or query.
    BadCursor,
    /// No access token was given, or a wrong one.
    Unauthenticated,
    /// The token, method, host or origin does not allow this.
    Forbidden,
    /// There is no such entity, dataset, draft, attribute, column or job.
    NotFound,
    /// The name is in use.
    NameTaken,
    /// The master that was asked for is no longer kept. Start again from the current one.
    VersionExpired,
    /// The file cannot be read as a table.
    UnreadableFile,
    /// The data does not bear out a decision, so nothing was published.
    NeedsReview,
    /// A stated limit of size, depth, cost, time or memory was passed.
    LimitExceeded,
    /// The SQL is not valid, or is not a query.
    BadSql,
    /// Another system refused a login or a query, or could not be reached.
    SourceFailed,
    /// The job was cancelled.
    Cancelled,
    /// MongoDB or the place of the files cannot be reached. Try again.
    Unavailable,
    /// A fault in the server. Its log has the cause.
    Internal,
}

/// What went wrong.
#[derive(Clone, Debug, Serialize, Deserialize, async_graphql::SimpleObject)]
#[graphql(name = "Failure")]
pub struct Error {
    /// The kind of failure.
    pub code: Code,
    /// What happened, and what to do about it.
    pub message: String,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl Error {
    pub fn not_found(what: &str, name: impl Display) -> Self {
        Code::NotFound
            .because(format!("There is no {what} `{}`", converge_engine::wording::excerpt(&name.to_string())))
    }

    pub fn limit(what: &str, limit: impl Display) -> Self {
        Code::LimitExceeded.because(format!("{what} is past the limit of {limit}"))
    }

    /// The cause can name paths and hosts, so it goes to the log and not to the caller.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "internal error");
        Code::Internal.because("The server failed. Its log has the cause")
    }

    pub fn disk_full(cause: impl Display) -> Self {
        tracing::error!(%cause, "the disk is full");
        Code::LimitExceeded
            .because("The server's disk is full, so nothing was changed. Try again once it has room")
    }

    pub fn into_server_error(self) -> async_graphql::ServerError {
        async_graphql::ServerError {
            locations: Vec::new(),
            ..async_graphql::Error::from(self).into_server_error(Default::default())
        }
    }
}

impl From<Error> for async_graphql::Error {
    fn from(error: Error) -> Self {
        let mut extensions = async_graphql::ErrorExtensionValues::default();
        extensions.set("code", async_graphql::InputType::to_value(&error.code));
        Self { message: error.message, source: None, extensions: Some(extensions) }
    }
}

impl From<converge_engine::Error> for Error {
    fn from(error: converge_engine::Error) -> Self {
        use converge_engine::Error::*;
        let code = match &error {
            Read(read) => match read.cause {
                Cause::Missing | Cause::Folder | Cause::Io(_) => return Self::internal(error),
                Cause::LongRecord
                | Cause::ManyColumns
                | Cause::ManyRows
                | Cause::ManyCells
                | Cause::Expansion => Code::LimitExceeded,
                _ => Code::UnreadableFile,
            },
            Recipe(RecipeError::Repeated { .. }) => Code::NameTaken,
            Edit(EditError::Unknown { .. }) => Code::NotFound,
            Edit(EditError::Unreadable { .. } | EditError::Version(_)) => return Self::internal(error),
            Edit(_) => Code::BadRequest,
            Recipe(_) => Code::NeedsReview,
            UnknownColumn { .. } => Code::NotFound,
            Rules(_)
            | UnpairedKey { .. }
            | NothingToJoinOn
            | NoEstate(_)
            | Filter { .. }
            | Setting { .. } => Code::BadRequest,
            Limit { .. } | OutOfMemory | Export(ExportError::NotForWorkbook(_)) => Code::LimitExceeded,
            Sql(_) => Code::BadSql,
            Cancelled => Code::Cancelled,
            Cluster(cause) => {
                tracing::warn!(cause, "the cluster failed");
                return Code::SourceFailed
                    .because("The cluster could not do the work, and nothing has changed. Try again");
            }
            Export(ExportError::Unwritable { cause, .. }) | TempFile { source: cause, .. }
                if is_disk_full(cause) =>
            {
                return Self::disk_full(error);
            }
            Export(_) | TempFile { .. } | Threads(_) | Arrow(_) | Plan(_) => return Self::internal(error),
        };
        code.because(in_api_words(&error.to_string()))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if is_disk_full(&error) { Self::disk_full(error) } else { Self::internal(error) }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}

/// The engine names the way out by the command line's flags. This names the API's fields in their place.
pub fn in_api_words(message: &str) -> String {
    const FIELDS: [(&str, &str); 16] = [
        ("--rejects FILE", "reading.setAsideBadRows"),
        ("--rejects", "reading.setAsideBadRows"),
        ("--delimiter", "reading.delimiter"),
        ("--quote", "reading.quote"),
        ("--escape", "reading.escape"),
        ("--encoding", "reading.encoding"),
        ("--skip-lines", "reading.skipLines"),
        ("--sheet", "reading.sheet"),
        ("--no-header", "reading.header: false"),
        ("--header", "reading.header: true"),
        ("--no-trailer", "reading.trailer: false"),
        ("--trailer", "reading.trailer: true"),
        ("--date-order day-first or month-first", "the column's dateOrder"),
        ("--decimal-mark comma", "the column's decimalMark"),
        ("--on ", "the draft's join to "),
        ("--key ", "key: "),
    ];
    FIELDS.iter().fold(message.to_owned(), |message, (flag, field)| message.replace(flag, field))
}
