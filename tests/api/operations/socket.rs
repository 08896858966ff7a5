//! A client of the `graphql-transport-ws` protocol.

use std::net::TcpStream;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, HandshakeError, Message, WebSocket};

use super::steps::PATIENCE;
use crate::harness::Client;

pub struct Socket(WebSocket<TcpStream>);

impl Socket {
    /// The error is the HTTP status with which the server refused.
    pub fn open(client: &Client, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let address = client.url.strip_prefix("http://").unwrap();
        let mut request = format!("ws://{address}/graphql").into_client_request().unwrap();
        for &(name, value) in [("sec-websocket-protocol", "graphql-transport-ws")].iter().chain(headers) {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(reply))) => Err(reply.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    /// One that is ready for an operation.
    pub fn greeted(client: &Client) -> Self {
        let mut socket = Self::open(client, &[]).unwrap();
        assert!(socket.greet(json!({ "token": client.token })));
        socket
    }

    /// Whether the server accepts the connection.
    pub fn greet(&mut self, payload: Value) -> bool {
        self.send(json!({ "type": "connection_init", "payload": payload }));
        self.receive().is_some_and(|message| message["type"] == "connection_ack")
    }

    /// The answers to an operation, until it is complete or the socket is closed.
    pub fn run(mut self, query: &str) -> impl Iterator<Item = Value> + use<> {
        self.send(json!({ "type": "subscribe", "id": "1", "payload": { "query": query } }));
        std::iter::from_fn(move || self.receive()?.get("payload").cloned())
    }

    fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    fn receive(&mut self) -> Option<Value> {
        match self.0.read() {
            Ok(Message::Text(text)) => Some(serde_json::from_str(&text).unwrap()),
            Err(tungstenite::Error::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => {
                panic!("the socket is open and silent")
            }
            _ => None,
        }
    }
}
