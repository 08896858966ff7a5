//! Every cursor is read as it was written, and no other text is a cursor.
#![no_main]

#[path = "../../server/src/graphql/cursor.rs"]
mod cursor;

use cursor::Cursor;

libfuzzer_sys::fuzz_target!(|input: (u64, u32, u32, u8, &str)| {
    let (list, version, position, kept, rest) = input;
    let cursor = Cursor { list, version, position };
    let written = cursor.to_string();
    assert_eq!(Cursor::parse(&written), Some(cursor));
    let damaged = written.chars().take(kept.into()).collect::<String>() + rest;
    assert_eq!(Cursor::parse(&damaged) == Some(cursor), damaged == written);
});
