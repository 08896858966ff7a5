//! What can go wrong, said without the Java that the server wraps it in.

use std::io;
use std::time::Duration;

/// A failed plan can be printed on one line of many kilobytes.
const MAX_CAUSE_CHARS: usize = 600;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot connect to {address}: {cause}")]
    Unreachable { address: String, cause: io::Error },
    #[error("the server refused the user or the password: {0}")]
    LoginRefused(String),
    #[error("the server does not accept passwords, so it may require Kerberos, which is not supported")]
    PasswordsNotAccepted,
    #[error(
        "the server did not answer as HiveServer2 does {} SASL ({cause}). Check the port and the kind of \
         authentication; TLS and the HTTP transport are not supported",
        if *.sasl { "with" } else { "without" }
    )]
    NotHive { sasl: bool, cause: Box<Error> },
    #[error("the server is older than Hive 0.13, which is not supported")]
    TooOld,
    #[error(
        "the server sends packed rows. Turn hive.server2.thrift.resultset.serialize.in.tasks off for \
         this user"
    )]
    PackedRows,
    #[error("the server closed the connection")]
    Closed,
    #[error("the connection to the server was lost: {0}")]
    Lost(io::Error),
    #[error("the server did not answer in time")]
    Silent,
    #[error("the connection cannot be used after an earlier failure")]
    Broken,
    #[error("the server's reply cannot be read: {0}")]
    Malformed(String),
    /// The server's own words, such as why a query failed.
    #[error("{0}")]
    Refused(String),
    #[error("the query did not finish within {0:?}")]
    TimedOut(Duration),
    #[error("the query was cancelled")]
    Cancelled,
}

impl Error {
    pub(super) fn malformed(what: impl Into<String>) -> Self {
        Self::Malformed(what.into())
    }

    pub(super) fn refused(message: Option<&str>) -> Self {
        Self::Refused(cause_in(message.unwrap_or_default()))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Closed,
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => Self::Silent,
            io::ErrorKind::InvalidData => Self::Malformed(error.to_string()),
            _ => Self::Lost(error),
        }
    }
}

impl From<thrift::Error> for Error {
    fn from(error: thrift::Error) -> Self {
        // Thrift's own `Display` gives only the kind.
        Self::Malformed(match error {
            thrift::Error::Transport(error) => error.message,
            thrift::Error::Protocol(error) => error.message,
            thrift::Error::Application(error) => error.message,
            thrift::Error::User(error) => error.to_string(),
        })
    }
}

/// The line of a Java error that says what happened, without class names, plan or stack trace.
pub(super) fn cause_in(message: &str) -> String {
    let lines = || message.lines().take_while(|line| !line.starts_with("\tat "));
    let cause = lines().map(after_wrappers).find(|line| !line.is_empty());
    let cause = cause.unwrap_or("the server gave no reason").trim_end_matches([';', ' ']);
    cause.chars().filter(|c| !c.is_control()).take(MAX_CAUSE_CHARS).collect()
}

/// Each layer of the server puts its own exception's class, such as `a.b.SomeException:`, in front.
fn after_wrappers(line: &str) -> &str {
    let is_class = |word: &str| {
        word.contains('.')
            && (word.ends_with("Exception") || word.ends_with("Error"))
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "._$".contains(c))
    };
    let last_class =
        line.match_indices(':').rfind(|&(colon, _)| line[..colon].rsplit(' ').next().is_some_and(is_class));
    let rest = last_class.map_or(line, |(colon, _)| &line[colon + 1..]).trim();
    rest.strip_prefix("Error running query:").unwrap_or(rest).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_plans_and_stack_traces_are_left_out() {
        let message = "org.x.HiveSQLException: Error running query: [NO_TABLE] org.y.AnalysisException: \
                       [NO_TABLE] No table `a`: check it; line 1;\n'Project [*]\n\tat org.x.Y.run(Y.java:1)";
        assert_eq!(cause_in(message), "[NO_TABLE] No table `a`: check it; line 1");
    }

    #[test]
    fn the_cause_may_start_on_the_next_line() {
        assert_eq!(cause_in("org.y.ParseException: \nSyntax error\n\n== SQL =="), "Syntax error");
    }

    #[test]
    fn a_stack_trace_is_never_taken_for_the_cause() {
        assert_eq!(cause_in("a.BadException: \n\tat a.B.c(B.java:1)"), "the server gave no reason");
    }
}
