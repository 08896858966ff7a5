//! Calls and their replies. Every call takes one struct, and returns one that starts with a status.

use std::time::{Duration, Instant};

use thrift::protocol::{
    TBinaryInputProtocol, TBinaryOutputProtocol, TInputProtocol, TMessageIdentifier, TMessageType,
    TOutputProtocol,
};

use super::transport::Transport;
use super::value::Value;
use super::{Error, Login};

/// The status codes up to this one are "success", "success with information" and "still executing".
const LAST_GOOD_STATUS: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    AwaitingReply,
    /// Part of a message was lost, so what follows could be taken for something else.
    Broken,
}

pub(super) struct Connection {
    transport: Transport,
    sequence: i32,
    state: State,
}

impl Connection {
    pub fn open(login: &Login, patience: Duration) -> Result<Self, Error> {
        let mut transport = Transport::open(login, patience)?;
        if login.sasl {
            transport.authenticate(&login.user, &login.password)?;
        }
        Ok(Self { transport, sequence: 0, state: State::Idle })
    }

    pub fn call(&mut self, method: &str, request: Value, deadline: Instant) -> Result<Value, Error> {
        self.send(method, request)?;
        self.receive(deadline, &|| Ok(()))
    }

    pub fn send(&mut self, method: &str, request: Value) -> Result<(), Error> {
        if self.state != State::Idle {
            return Err(Error::Broken);
        }
        self.sequence = self.sequence.wrapping_add(1);
        let mut output = TBinaryOutputProtocol::new(Vec::new(), true);
        output.write_message_begin(&TMessageIdentifier::new(method, TMessageType::Call, self.sequence))?;
        Value::record([(1, request)]).write(&mut output)?;
        output.write_message_end()?;
        self.state = State::Broken;
        self.transport.send(&output.transport)?;
        self.state = State::AwaitingReply;
        Ok(())
    }

    /// If `may_wait` fails before the reply begins, the reply can still be received later.
    pub fn receive(
        &mut self,
        deadline: Instant,
        may_wait: &dyn Fn() -> Result<(), Error>,
    ) -> Result<Value, Error> {
        while !self.transport.has_input().inspect_err(|_| self.state = State::Broken)? {
            may_wait()?;
            if Instant::now() >= deadline {
                self.state = State::Broken;
                return Err(Error::Silent);
            }
        }
        self.state = State::Broken;
        self.transport.begin_reply(deadline);
        let (kind, body) =
            self.read_message().map_err(|error| self.transport.take_failure().map_or(error, Error::from))?;
        self.state = State::Idle;
        response(kind, body)
    }

    pub fn is_awaiting_reply(&self) -> bool {
        self.state == State::AwaitingReply
    }

    /// The size of the last reply.
    pub fn reply_bytes(&self) -> usize {
        self.transport.reply_bytes()
    }

    fn read_message(&mut self) -> Result<(TMessageType, Value), Error> {
        let mut input = TBinaryInputProtocol::new(&mut self.transport, true);
        let header = input.read_message_begin()?;
        if header.sequence_number != self.sequence {
            return Err(Error::malformed("it answers another request"));
        }
        let body = Value::read_struct(&mut input)?;
        input.read_message_end()?;
        Ok((header.message_type, body))
    }
}

fn response(kind: TMessageType, body: Value) -> Result<Value, Error> {
    let response = match (kind, body) {
        (TMessageType::Exception, body) => return Err(Error::refused(body.field(1).and_then(Value::as_str))),
        (TMessageType::Reply, Value::Struct(fields)) => fields.into_iter().find(|(id, _)| *id == 0),
        _ => None,
    };
    let (_, response) = response.ok_or_else(|| Error::malformed("it holds no result"))?;
    let status = |id| response.field(1)?.field(id);
    match status(1).and_then(Value::as_i32) {
        Some(0..=LAST_GOOD_STATUS) => Ok(response),
        Some(_) => Err(Error::refused(status(5).and_then(Value::as_str))),
        None => Err(Error::malformed("it has no status")),
    }
}
