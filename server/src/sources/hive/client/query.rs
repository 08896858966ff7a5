//! The life of one statement: submit it, poll it, fetch its rows, and close or cancel it.

use std::thread;
use std::time::{Duration, Instant};

use super::columns::{self, Batch};
use super::connection::Connection;
use super::value::Value;
use super::{Client, Error, Field};

/// Most servers hold a poll until the statement ends. The pauses are for those that do not.
const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// For ending a statement. A little over the 5 s for which a server holds a poll by default.
const GRACE: Duration = Duration::from_secs(6);
/// For each step of cancelling over a second connection, which is only a short cut.
const SIDE_PATIENCE: Duration = Duration::from_secs(2);

/// Few, because the width of the rows is not known yet.
const FIRST_BATCH_ROWS: usize = 100;
/// The most that Hive sends by default.
const MAX_BATCH_ROWS: usize = 10_000;
/// Far below the limits on a reply, so that later rows can be much wider than earlier ones.
const BATCH_BYTES: usize = 2 << 20;

const FETCH_NEXT: i32 = 0;

mod state {
    pub const INITIALIZED: i32 = 0;
    pub const RUNNING: i32 = 1;
    pub const FINISHED: i32 = 2;
    pub const CANCELED: i32 = 3;
    pub const CLOSED: i32 = 4;
    pub const PENDING: i32 = 7;
    pub const TIMED_OUT: i32 = 8;
}

pub(super) struct Query<'a> {
    client: &'a mut Client,
    watch: Watch<'a>,
}

struct Watch<'a> {
    timeout: Duration,
    deadline: Instant,
    is_cancelled: &'a dyn Fn() -> bool,
}

impl Watch<'_> {
    fn check(&self) -> Result<(), Error> {
        if (self.is_cancelled)() {
            Err(Error::Cancelled)
        } else if Instant::now() >= self.deadline {
            Err(Error::TimedOut(self.timeout))
        } else {
            Ok(())
        }
    }
}

impl<'a> Query<'a> {
    pub fn new(client: &'a mut Client, timeout: Duration, is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self { client, watch: Watch { timeout, deadline: Instant::now() + timeout, is_cancelled } }
    }

    pub fn run(
        mut self,
        sql: &str,
        start: &mut dyn FnMut(Vec<Field>),
        row: &mut dyn FnMut(&[Option<&str>]) -> bool,
    ) -> Result<(), Error> {
        let operation = match self.submit(sql) {
            Ok(operation) => operation,
            Err(error) => {
                // Interrupted while the server compiled it: only the late reply says what to cancel.
                if let Some(operation) = self.late_reply().as_ref().and_then(|reply| reply.field(2)) {
                    self.cancel(operation);
                    self.tell("CloseOperation", operation);
                }
                return Err(error);
            }
        };
        let result = self.read(&operation, start, row);
        if !matches!(result, Ok(()) | Err(Error::Refused(_))) {
            self.cancel(&operation);
        }
        self.tell("CloseOperation", &operation);
        result
    }

    fn call(&mut self, method: &str, request: Value) -> Result<Value, Error> {
        self.watch.check()?;
        self.client.connection.send(method, request)?;
        self.client.connection.receive(self.watch.deadline + GRACE, &|| self.watch.check())
    }

    fn submit(&mut self, sql: &str) -> Result<Value, Error> {
        // Rounded up, because 0 means no limit.
        let seconds = self.watch.timeout.as_secs_f64().ceil() as i64;
        let request = Value::record([
            (1, self.client.session.clone()),
            (2, Value::text(sql)),
            // Asynchronously.
            (4, Value::Bool(true)),
            (5, Value::I64(seconds)),
        ]);
        let reply = self.call("ExecuteStatement", request)?;
        reply.field(2).cloned().ok_or_else(|| Error::malformed("it names no operation"))
    }

    fn read(
        &mut self,
        operation: &Value,
        start: &mut dyn FnMut(Vec<Field>),
        row: &mut dyn FnMut(&[Option<&str>]) -> bool,
    ) -> Result<(), Error> {
        let status = self.wait(operation)?;
        // Hive may know that there are rows only once it has compiled the statement.
        let has_rows = status.field(9).or(operation.field(3));
        if has_rows == Some(&Value::Bool(false)) {
            start(Vec::new());
            return Ok(());
        }
        let metadata = self.call("GetResultSetMetadata", about(operation))?;
        let fields = columns::fields(&metadata, !self.client.is_spark)?;
        start(fields.clone());

        let mut wanted = FIRST_BATCH_ROWS;
        // The reply's `hasMoreRows` is no guide: Hive always says false.
        loop {
            let request = Value::record([
                (1, operation.clone()),
                (2, Value::I32(FETCH_NEXT)),
                (3, Value::I64(wanted as i64)),
            ]);
            let reply = self.call("FetchResults", request)?;
            let batch = Batch::new(&reply, &fields)?;
            if batch.rows() == 0 || !batch.each_row(row)? {
                return Ok(());
            }
            let row_bytes = self.client.connection.reply_bytes() / batch.rows();
            wanted = (BATCH_BYTES / row_bytes.max(1)).clamp(1, MAX_BATCH_ROWS);
        }
    }

    fn wait(&mut self, operation: &Value) -> Result<Value, Error> {
        let mut pause = FIRST_PAUSE;
        loop {
            let status = self.call("GetOperationStatus", about(operation))?;
            match status.field(2).and_then(Value::as_i32) {
                Some(state::FINISHED) => return Ok(status),
                Some(state::INITIALIZED | state::PENDING | state::RUNNING) => thread::sleep(pause),
                Some(state::TIMED_OUT) => return Err(Error::TimedOut(self.watch.timeout)),
                Some(state::CANCELED | state::CLOSED) => {
                    self.watch.check()?;
                    return Err(Error::Refused("the query was stopped in the server".into()));
                }
                Some(_) => return Err(Error::refused(status.field(5).and_then(Value::as_str))),
                None => return Err(Error::malformed("it does not give the query's state")),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    fn cancel(&mut self, operation: &Value) {
        if self.client.connection.is_awaiting_reply() {
            // A server takes one call at a time on a connection, and is holding ours. Cancelling over
            // another releases it at once, unless a load balancer leads that to another server.
            if let Ok(mut side) = Connection::open(&self.client.login, SIDE_PATIENCE) {
                let _ = side.call("CancelOperation", about(operation), Instant::now() + SIDE_PATIENCE);
            }
            self.late_reply();
        }
        self.tell("CancelOperation", operation);
    }

    fn late_reply(&mut self) -> Option<Value> {
        let connection = &mut self.client.connection;
        connection.is_awaiting_reply().then(|| connection.receive(Instant::now() + GRACE, &|| Ok(())))?.ok()
    }

    /// A failure is ignored: the outcome is already known, and the operation ends with its session.
    fn tell(&mut self, method: &str, operation: &Value) {
        let _ = self.client.connection.call(method, about(operation), Instant::now() + GRACE);
    }
}

fn about(operation: &Value) -> Value {
    Value::record([(1, operation.clone())])
}
