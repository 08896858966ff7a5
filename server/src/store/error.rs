//! What the failures of MongoDB mean to a caller, and to an operator.

use mongodb::error::{ErrorKind, WriteFailure};

use crate::error::{Code, Error};

const DUPLICATE_KEY: i32 = 11000;
/// A document would pass 16 MB: as it was sent, after an update, or after an upsert.
const TOO_LARGE: [i32; 3] = [10334, 17419, 17420];
const OUT_OF_DISK_SPACE: i32 = 14031;

/// Why the server cannot start. These are for its operator, and never hold the MongoDB URL.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot use the data folder {}: {cause}", path.display())]
    Folder { path: std::path::PathBuf, cause: std::io::Error },
    #[error("another server is using the data folder {}. Stop it, or choose another --data", .0.display())]
    FolderInUse(std::path::PathBuf),
    #[error("--mongodb is not a MongoDB URL. It looks like mongodb://host:27017/converge")]
    Url,
    #[error("cannot store files at {url}: {cause}")]
    Place { url: String, cause: std::io::Error },
    #[error("cannot use MongoDB: {0}")]
    Mongo(String),
    #[error("the database has format version {0}, which this Converge does not know. Upgrade Converge")]
    Format(i32),
    #[error("{0}")]
    Mongod(String),
}

impl From<mongodb::error::Error> for StartError {
    fn from(error: mongodb::error::Error) -> Self {
        Self::Mongo(error.kind.to_string())
    }
}

impl From<mongodb::error::Error> for Error {
    fn from(error: mongodb::error::Error) -> Self {
        let code = match &*error.kind {
            ErrorKind::Write(WriteFailure::WriteError(failure)) => failure.code,
            ErrorKind::Command(failure) => failure.code,
            _ => 0,
        };
        let too_large = || Error::limit("What is stored about it, apart from its files,", "16 MB");
        match &*error.kind {
            _ if code == DUPLICATE_KEY => {
                Code::NameTaken.because("That name is taken. Letter case does not tell names apart")
            }
            _ if code == OUT_OF_DISK_SPACE => Self::disk_full(&error.kind),
            _ if TOO_LARGE.contains(&code) => too_large(),
            // The driver measures an insert itself.
            ErrorKind::InvalidArgument { message, .. } if message.starts_with("insert document") => too_large(),
            ErrorKind::BsonSerialization(cause) => Code::LimitExceeded.because(cause.to_string()),
            ErrorKind::Io(_)
            | ErrorKind::ServerSelection { .. }
            | ErrorKind::ConnectionPoolCleared { .. }
            | ErrorKind::DnsResolve { .. }
            // A login fails so when its connection is cut, too.
            | ErrorKind::Authentication { .. }
            | ErrorKind::Command(_)
            | ErrorKind::InsertMany(_)
            | ErrorKind::Write(_) => {
                tracing::warn!(cause = %error.kind, "MongoDB is unavailable");
                Code::Unavailable.because("The database cannot be reached. Try again in a moment")
            }
            cause => Self::internal(cause),
        }
    }
}

impl From<mongodb::bson::ser::Error> for Error {
    fn from(error: mongodb::bson::ser::Error) -> Self {
        mongodb::error::Error::from(error).into()
    }
}
