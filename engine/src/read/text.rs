//! Decodes a source, and lends out its text a window of whole lines at a time.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use memchr::{memchr2, memchr2_iter, memrchr2};

use super::source::{Source, failure};
use super::{Cause, Job, limits};
use crate::Result;

const BLOCK_BYTES: u64 = 64 << 10;
/// Callers widen a window by up to four times until it holds a record.
const MOST_WINDOW_BYTES: usize = 4 * limits::RECORD_BYTES;
/// The detector is slow, and more than this does not change its mind.
const DETECTION_BYTES: usize = 256 << 10;

pub struct Text<'a> {
    job: Job<'a>,
    stream: Box<dyn Read + Send + 'a>,
    pub encoding: &'static Encoding,
    /// UTF-8 needs none.
    decoder: Option<Decoder>,
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    start: usize,
    ended: bool,
    /// The line on which the next window starts.
    line: u64,
}

/// Whole lines of a file.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub text: &'a str,
    pub first_line: u64,
    /// Whether the file ends here.
    pub last: bool,
}

impl<'a> Text<'a> {
    pub fn open(job: Job<'a>, source: &'a Source, encoding: &'static Encoding) -> Result<Self> {
        let mut stream = source.stream().map_err(|error| failure(job, error))?;
        let start = block(&mut stream).map_err(|error| failure(job, error))?;
        let mark = Encoding::for_bom(&start).filter(|&(marked, _)| marked == encoding);
        let decoder = (encoding != UTF_8).then(|| encoding.new_decoder_without_bom_handling());
        let mut text =
            Self { job, stream, encoding, decoder, buffer: Vec::new(), start: 0, ended: false, line: 1 };
        text.append(&start[mark.map_or(0, |(_, length)| length)..])?;
        Ok(text)
    }

    /// The lines within the next `bytes`, or more if one line is longer than that.
    pub fn window(&mut self, mut bytes: usize) -> Result<Window<'_>> {
        if bytes > MOST_WINDOW_BYTES {
            return Err(self.job.error_at(self.line, Cause::LongRecord));
        }
        let length = loop {
            // One byte more shows whether a line feed follows a carriage return.
            self.fill(bytes + 1)?;
            let rest = &self.buffer[self.start..];
            if rest.len() <= bytes {
                break rest.len();
            }
            match memrchr2(b'\n', b'\r', &rest[..bytes]) {
                Some(at) => break past_line_end(rest, at),
                None if bytes > limits::RECORD_BYTES => {
                    return Err(self.job.error_at(self.line, Cause::LongRecord));
                }
                None => bytes = (bytes * 2).min(limits::RECORD_BYTES + 1),
            }
        };
        let rest = &self.buffer[self.start..];
        match simdutf8::compat::from_utf8(&rest[..length]) {
            Ok(text) => Ok(Window { text, first_line: self.line, last: self.ended && length == rest.len() }),
            Err(error) => Err(self.undecodable(self.start + error.valid_up_to())),
        }
    }

    /// Moves the start of the next window.
    pub fn consume(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.line += lines;
    }

    fn fill(&mut self, bytes: usize) -> Result<()> {
        if self.ended || self.buffer.len() - self.start >= bytes {
            return Ok(());
        }
        self.buffer.drain(..std::mem::take(&mut self.start));
        let failed = |error| failure(self.job, error);
        if self.decoder.is_none() {
            let wanted = bytes - self.buffer.len();
            self.buffer.reserve(wanted);
            let read =
                self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.buffer).map_err(failed)?;
            self.ended = read < wanted;
        }
        while !self.ended && self.buffer.len() < bytes {
            let block = block(&mut self.stream).map_err(|error| failure(self.job, error))?;
            self.ended = block.is_empty();
            self.append(&block)?;
        }
        Ok(())
    }

    fn append(&mut self, block: &[u8]) -> Result<()> {
        let Some(decoder) = &mut self.decoder else {
            self.buffer.extend_from_slice(block);
            return Ok(());
        };
        let start = self.buffer.len();
        let room = decoder.max_utf8_buffer_length_without_replacement(block.len()).unwrap_or_default();
        self.buffer.resize(start + room, 0);
        let (result, _, written) =
            decoder.decode_to_utf8_without_replacement(block, &mut self.buffer[start..], self.ended);
        self.buffer.truncate(start + written);
        if result == DecoderResult::InputEmpty { Ok(()) } else { Err(self.undecodable(self.buffer.len())) }
    }

    fn undecodable(&self, at: usize) -> crate::Error {
        let line = self.line + u64::from(line_ends(&self.buffer[self.start..at]));
        self.job.error_at(line, Cause::Undecodable { encoding: self.encoding.name() })
    }
}

/// The encoding that a byte order mark states. Without one, binary data is refused.
pub fn marked_encoding(job: Job, source: &Source) -> Result<Option<&'static Encoding>> {
    let start =
        source.stream().and_then(|mut stream| block(&mut stream)).map_err(|error| failure(job, error))?;
    if let Some((encoding, _)) = Encoding::for_bom(&start) {
        return Ok(Some(encoding));
    }
    // Exports do leave the odd NUL in a cell. In random bytes, one in nine is a control character.
    let controls = start.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    if start.contains(&0) && controls * 20 > start.len() { Err(job.error(Cause::Binary)) } else { Ok(None) }
}

/// The likeliest encoding of text that is not UTF-8.
pub fn guess_encoding(source: &Source) -> io::Result<&'static Encoding> {
    let (mut stream, mut detector) = (source.stream()?, EncodingDetector::new(Iso2022JpDetection::Deny));
    let (mut fed, mut ascii_before) = (0, true);
    while fed < DETECTION_BYTES {
        let block = block(&mut stream)?;
        // The block after one that is not ASCII can hold the end of a character.
        if !(block.is_ascii() && ascii_before) || block.is_empty() {
            detector.feed(&block, block.is_empty());
            fed += block.len();
        }
        if block.is_empty() {
            break;
        }
        ascii_before = block.is_ascii();
    }
    // A Western domain tips the close calls, such as a lone `£`, to Windows-1252.
    Ok(detector.guess(Some(b"uk"), Utf8Detection::Deny))
}

fn block(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut block = Vec::with_capacity(BLOCK_BYTES as usize);
    stream.take(BLOCK_BYTES).read_to_end(&mut block).map(|_| block)
}

/// The position after the line end at `at`.
#[inline]
pub fn past_line_end(bytes: &[u8], at: usize) -> usize {
    at + 1 + usize::from(bytes[at] == b'\r' && bytes.get(at + 1) == Some(&b'\n'))
}

/// The start of the first line after `from`, or the end.
pub fn next_line(bytes: &[u8], from: usize) -> usize {
    let found = bytes.get(from..).and_then(|rest| memchr2(b'\n', b'\r', rest));
    found.map_or(bytes.len(), |at| past_line_end(bytes, from + at))
}

pub fn line_ends(bytes: &[u8]) -> u32 {
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| past_line_end(bytes, at) == at + 1).count() as u32
}
