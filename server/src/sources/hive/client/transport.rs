//! The socket: SASL's handshake and frames, and a limit on the time and size of every read.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use super::error::cause_in;
use super::{Error, Login};

/// How long a read blocks before the clock and cancellation are looked at again.
const TICK: Duration = Duration::from_millis(50);
/// Batches are sized to a small part of this.
const MAX_REPLY_BYTES: usize = 256 << 20;
/// The server's part in the handshake is at most one sentence.
const MAX_HANDSHAKE_BYTES: usize = 64 << 10;

const SASL_START: u8 = 1;
const SASL_OK: u8 = 2;
const SASL_BAD: u8 = 3;
const SASL_ERROR: u8 = 4;
const SASL_COMPLETE: u8 = 5;

pub(super) struct Transport {
    socket: BufReader<TcpStream>,
    /// The longest silence within a reply.
    patience: Duration,
    deadline: Instant,
    is_framed: bool,
    left_in_frame: usize,
    reply_bytes: usize,
    /// Kept here because Thrift's reader turns it into text.
    failure: Option<io::Error>,
}

impl Transport {
    pub fn open(login: &Login, patience: Duration) -> Result<Self, Error> {
        let deadline = Instant::now() + patience;
        let socket = dial(login, patience).map_err(|cause| Error::Unreachable {
            address: format!("{}:{}", login.host, login.port),
            cause,
        })?;
        Ok(Self {
            socket: BufReader::with_capacity(64 << 10, socket),
            patience,
            deadline,
            is_framed: false,
            left_in_frame: 0,
            reply_bytes: 0,
            failure: None,
        })
    }

    /// SASL PLAIN, after which every message is framed.
    pub fn authenticate(&mut self, user: &str, password: &str) -> Result<(), Error> {
        // A server that checks neither still refuses an empty one.
        let [user, password] = [user, password].map(|text| if text.is_empty() { "anonymous" } else { text });
        let credentials = format!("\0{user}\0{password}");
        let mut greeting = Vec::new();
        for (status, payload) in [(SASL_START, "PLAIN"), (SASL_OK, &credentials)] {
            greeting.push(status);
            greeting.extend(framed(payload.as_bytes())?);
        }
        self.begin_reply(Instant::now() + self.patience);
        self.socket.get_mut().write_all(&greeting)?;

        let mut header = [0; 5];
        self.read_unframed_exactly(&mut header)?;
        let [status, length @ ..] = header;
        let length = u32::from_be_bytes(length) as usize;
        if ![SASL_BAD, SASL_ERROR, SASL_COMPLETE].contains(&status) || length > MAX_HANDSHAKE_BYTES {
            return Err(Error::malformed("it is not a SASL message"));
        }
        let mut message = vec![0; length];
        self.read_unframed_exactly(&mut message)?;
        let message = String::from_utf8_lossy(&message);
        match status {
            SASL_COMPLETE => {
                self.is_framed = true;
                Ok(())
            }
            _ if message.contains("Unsupported mechanism") => Err(Error::PasswordsNotAccepted),
            _ => Err(Error::LoginRefused(cause_in(&message))),
        }
    }

    pub fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let socket = self.socket.get_mut();
        if self.is_framed { socket.write_all(&framed(message)?) } else { socket.write_all(message) }
    }

    /// Waits one tick at most for something to read.
    pub fn has_input(&mut self) -> io::Result<bool> {
        use ErrorKind::{Interrupted, TimedOut, WouldBlock};
        match self.socket.fill_buf() {
            Ok([]) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(_) => Ok(true),
            Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub fn begin_reply(&mut self, deadline: Instant) {
        self.deadline = deadline;
        self.reply_bytes = 0;
    }

    pub fn reply_bytes(&self) -> usize {
        self.reply_bytes
    }

    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    fn read_unframed(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.socket.buffer().is_empty() {
            let deadline = self.deadline.min(Instant::now() + self.patience);
            loop {
                if Instant::now() >= deadline {
                    return Err(ErrorKind::TimedOut.into());
                }
                if self.has_input()? {
                    break;
                }
            }
        }
        let count = self.socket.read(buffer)?;
        self.reply_bytes += count;
        if self.reply_bytes > MAX_REPLY_BYTES { Err(too_large()) } else { Ok(count) }
    }

    fn read_unframed_exactly(&mut self, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            let count = self.read_unframed(buffer)?;
            buffer = &mut buffer[count..];
        }
        Ok(())
    }

    fn read_framed(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left_in_frame == 0 {
            let mut length = [0; 4];
            self.read_unframed_exactly(&mut length)?;
            self.left_in_frame = u32::from_be_bytes(length) as usize;
            if self.left_in_frame > MAX_REPLY_BYTES {
                return Err(too_large());
            }
        }
        let wanted = buffer.len().min(self.left_in_frame);
        let count = self.read_unframed(&mut buffer[..wanted])?;
        self.left_in_frame -= count;
        Ok(count)
    }
}

impl Read for Transport {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = if self.is_framed { self.read_framed(buffer) } else { self.read_unframed(buffer) };
        result.map_err(|error| self.failure.insert(error).kind().into())
    }
}

fn dial(login: &Login, patience: Duration) -> io::Result<TcpStream> {
    let mut failure = io::Error::other("the host has no address");
    for address in (login.host.as_str(), login.port).to_socket_addrs()? {
        match TcpStream::connect_timeout(&address, patience) {
            Ok(socket) => {
                socket.set_nodelay(true)?;
                socket.set_read_timeout(Some(TICK))?;
                socket.set_write_timeout(Some(patience))?;
                return Ok(socket);
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn framed(payload: &[u8]) -> io::Result<Vec<u8>> {
    let length = i32::try_from(payload.len()).map_err(io::Error::other)?;
    Ok([&length.to_be_bytes(), payload].concat())
}

fn too_large() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("it is larger than {} MiB", MAX_REPLY_BYTES >> 20))
}
