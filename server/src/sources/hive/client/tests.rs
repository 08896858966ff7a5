//! The client against scripted replies, for the faults that a real server will not show on demand.

use std::io::{self, Write};
use std::net::{Shutdown, TcpListener};
use std::thread;
use std::time::Duration;

use thrift::protocol::{TBinaryOutputProtocol, TMessageIdentifier, TMessageType, TOutputProtocol};

use super::value::Value::{self, Bool, Bytes, I32, List};
use super::{Client, Error, Login};

const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Then {
    Close,
    Hang,
}

/// Sends `bytes` to the first client, whatever it asks.
fn serve(bytes: Vec<u8>, sasl: bool, then: Then) -> Login {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        socket.write_all(&bytes).unwrap();
        if then == Then::Close {
            socket.shutdown(Shutdown::Write).unwrap();
        }
        let _ = io::copy(&mut socket, &mut io::sink());
    });
    Login { host: "127.0.0.1".into(), port, database: None, user: "u".into(), password: "p".into(), sasl }
}

fn connection_error(bytes: &[u8], sasl: bool) -> String {
    Client::connect(&serve(bytes.to_vec(), sasl, Then::Hang), PATIENCE).err().unwrap().to_string()
}

/// Hive's replies from the opening of a session to a query of one text column, and then `batches`.
fn conversation(batches: Vec<Value>) -> Vec<u8> {
    let operation = |has_rows| vec![(2, Value::record([(3, Bool(has_rows))]))];
    let finished = || vec![(2, I32(2))];
    let string = Value::record([(1, List(vec![Value::record([(1, Value::record([(1, I32(7))]))])]))]);
    let column = Value::record([(1, Value::text("trades.book")), (2, string)]);
    let replies = [
        ("OpenSession", vec![(2, I32(5)), (3, Value::record([]))]),
        ("GetInfo", vec![(2, Value::record([(1, Value::text("Apache Hive"))]))]),
        ("ExecuteStatement", operation(false)),
        ("GetOperationStatus", finished()),
        ("CloseOperation", vec![]),
        ("ExecuteStatement", operation(true)),
        ("GetOperationStatus", finished()),
        ("GetResultSetMetadata", vec![(2, Value::record([(1, List(vec![column]))]))]),
    ];
    let fetches = batches.into_iter().map(|batch| ("FetchResults", vec![(2, Bool(false)), (3, batch)]));
    let mut output = TBinaryOutputProtocol::new(Vec::new(), true);
    for (sequence, (method, mut fields)) in (1..).zip(replies.into_iter().chain(fetches)) {
        fields.push((1, Value::record([(1, I32(0))])));
        output.write_message_begin(&TMessageIdentifier::new(method, TMessageType::Reply, sequence)).unwrap();
        Value::record([(0, Value::Struct(fields))]).write(&mut output).unwrap();
    }
    output.transport
}

fn batch(texts: &[&str], nulls: &[u8]) -> Value {
    let values = List(texts.iter().map(|text| Value::text(text)).collect());
    let column = Value::record([(7, Value::record([(1, values), (2, Bytes(nulls.into()))]))]);
    Value::record([(3, List(vec![column]))])
}

fn books(bytes: Vec<u8>, then: Then) -> Result<Vec<Option<String>>, Error> {
    let mut client = Client::connect(&serve(bytes, false, then), PATIENCE)?;
    let mut books = Vec::new();
    let mut row = |row: &[Option<&str>]| {
        books.push(row[0].map(str::to_owned));
        true
    };
    client.query("", Duration::MAX, &|| false, &mut |fields| assert_eq!(fields[0].name, "book"), &mut row)?;
    Ok(books)
}

#[test]
fn rows_are_fetched_until_a_batch_is_empty() {
    let bytes = conversation(vec![batch(&["", ""], &[0b10]), batch(&["LDN"], &[]), batch(&[], &[])]);
    assert_eq!(books(bytes, Then::Close).unwrap(), [Some(String::new()), None, Some("LDN".into())]);
}

#[test]
fn a_server_that_dies_at_any_byte_gives_an_error() {
    let bytes = conversation(vec![batch(&["LDN"], &[]), batch(&[], &[])]);
    for length in 0..bytes.len() {
        let error = books(bytes[..length].to_vec(), Then::Close).unwrap_err();
        assert!(matches!(error, Error::Closed | Error::Broken | Error::NotHive { .. }), "{length}: {error}");
    }
}

#[test]
fn a_server_that_hangs_within_a_reply_gives_an_error() {
    let mut bytes = conversation(vec![batch(&["LDN"], &[])]);
    bytes.pop();
    assert!(matches!(books(bytes, Then::Hang), Err(Error::Silent)));
}

#[test]
fn rows_in_another_layout_are_not_taken_for_the_end() {
    let packed = Value::record([(4, Bytes(vec![1]))]);
    assert!(matches!(books(conversation(vec![packed]), Then::Close), Err(Error::PackedRows)));
    let by_row = Value::record([(2, List(vec![Value::record([])]))]);
    assert!(matches!(books(conversation(vec![by_row]), Then::Close), Err(Error::Malformed(_))));
}

#[test]
fn another_protocol_or_silence_is_not_hive() {
    for sasl in [true, false] {
        for greeting in [&b"HTTP/1.1 400 Bad Request\r\n\r\n"[..], b""] {
            assert!(connection_error(greeting, sasl).contains("did not answer as HiveServer2"));
        }
    }
}

#[test]
fn a_refused_login_says_why() {
    assert!(connection_error(b"\x03\0\0\0\x02No", true).ends_with("the password: No"));
    assert!(connection_error(b"\x03\0\0\0\x20Unsupported mechanism type PLAIN", true).contains("Kerberos"));
}

#[test]
fn absurd_lengths_and_depths_are_refused() {
    assert!(connection_error(b"\x05\0\0\0\0\x7f\xff\xff\xff", true).contains("larger than 256 MiB"));
    let reply = |body: &[u8]| connection_error(&[b"\x80\x01\0\x02\0\0\0\0\0\0\0\x01", body].concat(), false);
    assert!(reply(b"\x0f\0\0\x02\x01\0\0\0").contains("over 4000000 values"));
    assert!(reply(b"\x0f\0\0\x02\xff\xff\xff\xff").contains("cannot be read"));
    assert!(reply(b"\x0b\0\0\x7f\xff\xff\xff").contains("exceeds"));
    assert!(reply(&b"\x0c\0\0".repeat(100)).contains("nested too deeply"));
}
