//! Cuts delimited text into records and cells.
//!
//! A quote opens only at the start of a cell, so `5" disk` needs none. It must close at the end of one.

use memchr::{memchr, memchr2};

use super::records::{Entry, Records, Span};
use super::text::{Window, line_ends, past_line_end};
use super::{limits, needs_formula_guard};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    Double,
    Backslash,
}

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// None for a single column.
    pub delimiter: Option<u8>,
    pub quote: Option<u8>,
    pub escape: Escape,
    /// Tried on a cell that `escape` cannot close.
    pub fallback: Option<Escape>,
    /// Whether spaces follow each delimiter.
    pub spaced: bool,
}

/// The records of one stretch of a window.
#[derive(Default)]
pub struct Chunk<'a> {
    pub records: Records<'a>,
    /// Where the next record starts.
    pub end: usize,
    pub lines: u32,
    pub quotes: Quotes,
}

/// Counts of cells, which show how well a dialect fits.
#[derive(Clone, Copy, Default)]
pub struct Quotes {
    pub closed: usize,
    pub after_space: usize,
    /// Those that took the fallback or leniency, or did not close.
    pub stray: usize,
}

/// Reads at most `most` records that start within `starts`. It stops before one that may go on
/// past the window.
pub fn tokenize(
    window: Window<'_>,
    starts: std::ops::Range<usize>,
    most: usize,
    dialect: Dialect,
) -> Chunk<'_> {
    let bytes = window.text.as_bytes();
    let mut special = [false; 256];
    for byte in [b' ', b'\''].into_iter().chain(dialect.quote) {
        special[usize::from(byte)] = Some(byte) != dialect.delimiter;
    }
    let mut records = Records { text: window.text, first_line: window.first_line, ..Records::default() };
    records.cells.reserve(starts.len().min(1 << 20) / 6);
    records.entries.reserve((starts.len() / 64).min(most));
    let chunk = Chunk { records, end: starts.start, ..Chunk::default() };
    let mut tokenizer = Tokenizer { window, dialect, chunk, lines: 0, unclosed: false };
    let mut stops = Stops::new(bytes, dialect.delimiter.unwrap_or(b'\n'), starts.start);
    while tokenizer.chunk.end < starts.end && tokenizer.chunk.records.entries.len() < most {
        if tokenizer.record(&mut stops, &special).is_none() {
            break;
        }
    }
    tokenizer.chunk
}

/// Finds delimiters and line ends, 64 bytes at a time.
#[derive(Clone, Copy)]
struct Stops<'a> {
    bytes: &'a [u8],
    delimiter: u8,
    base: usize,
    /// A bit for each stop in the block at `base` that has not been given out.
    mask: u64,
}

impl<'a> Stops<'a> {
    #[inline]
    fn new(bytes: &'a [u8], delimiter: u8, base: usize) -> Self {
        Self { bytes, delimiter, base, mask: stop_mask(bytes, base, delimiter) }
    }

    /// The end of the text counts as a stop.
    #[inline(always)]
    fn next(&mut self) -> usize {
        while self.mask == 0 {
            self.base += 64;
            self.mask = stop_mask(self.bytes, self.base, self.delimiter);
        }
        let at = self.base + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        at
    }

    #[inline(always)]
    fn skip_to(&mut self, at: usize) {
        match at - self.base {
            offset @ 0..64 => self.mask &= u64::MAX << offset,
            _ => *self = Self::new(self.bytes, self.delimiter, at),
        }
    }
}

/// Written so that the compiler compares many bytes at once.
fn stop_mask(bytes: &[u8], base: usize, delimiter: u8) -> u64 {
    let rest = bytes.get(base..).unwrap_or_default();
    let mut padded = [b'\n'; 64];
    let block = rest.first_chunk::<64>().unwrap_or_else(|| {
        padded[..rest.len()].copy_from_slice(rest);
        &padded
    });
    let mut flags = [0; 64];
    for index in 0..64 {
        let byte = block[index];
        flags[index] = u8::from((byte == delimiter) | (byte == b'\n') | (byte == b'\r'));
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}

struct Tokenizer<'a> {
    window: Window<'a>,
    dialect: Dialect,
    chunk: Chunk<'a>,
    /// Line ends within the current record's cells.
    lines: u32,
    unclosed: bool,
}

enum Closing {
    At { quote: usize, stop: usize, escaped: bool },
    Never,
    PastWindow,
}

impl Tokenizer<'_> {
    #[inline(always)]
    fn record(&mut self, stops: &mut Stops, special: &[bool; 256]) -> Option<()> {
        let (bytes, start) = (stops.bytes, self.chunk.end);
        let first_cell = self.chunk.records.cells.len() as u32;
        let (mut at, mut fields) = (start, 0u32);
        (self.lines, self.unclosed) = (0, false);
        let end = loop {
            let mut stop = stops.next();
            let mut cell = Span::new(at, stop);
            if bytes.get(at).is_some_and(|&byte| special[usize::from(byte)]) {
                (cell, stop) = self.special_cell(at, stop)?;
                stops.skip_to(bytes.len().min(stop + 1));
            }
            if (fields as usize) < limits::COLUMNS {
                self.chunk.records.cells.push(cell);
            }
            fields += 1;
            if matches!(bytes.get(stop), None | Some(b'\n' | b'\r')) {
                break stop;
            }
            at = stop + 1;
        };
        let (raw, line, unclosed) = (Span::new(start, end), self.chunk.lines, self.unclosed);
        self.chunk.records.entries.push(Entry { first_cell, fields, line, raw, unclosed });
        self.chunk.lines += self.lines + 1;
        self.chunk.end = if end < bytes.len() { past_line_end(bytes, end) } else { end };
        stops.skip_to(self.chunk.end);
        Some(())
    }

    /// A cell that starts with a quote, a space or a formula guard, and the stop after it.
    /// `stop` is the first one after `start`.
    #[inline(never)]
    fn special_cell(&mut self, start: usize, stop: usize) -> Option<(Span, usize)> {
        let bytes = self.window.text.as_bytes();
        let open = start + bytes[start..stop].iter().take_while(|&&byte| byte == b' ').count();
        let mut cell = (Span::new(if self.dialect.spaced { open } else { start }, stop), stop);
        if let Some(quote) = self.dialect.quote.filter(|&quote| open < stop && bytes[open] == quote) {
            if let Some(quoted) = self.quoted_cell(open, quote)? {
                self.chunk.quotes.after_space += usize::from(open > start);
                cell = quoted;
            } else {
                self.chunk.quotes.stray += 1;
                match &bytes[open + 1..stop] {
                    [.., last] if *last == quote => cell.0 = Span::new(open + 1, stop - 1),
                    rest => self.unclosed |= open == start && !rest.contains(&quote),
                }
            }
        }
        let text = self.chunk.records.text_of(cell.0);
        cell.0.start += u32::from(text.starts_with('\'') && needs_formula_guard(text));
        Some(cell)
    }

    /// The inner `None` says that the quote does not close, the outer that the window is too short to tell.
    fn quoted_cell(&mut self, open: usize, quote: u8) -> Option<Option<(Span, usize)>> {
        for escape in std::iter::once(self.dialect.escape).chain(self.dialect.fallback) {
            match self.closing(open, quote, escape) {
                Closing::PastWindow => return None,
                Closing::Never => {}
                Closing::At { quote: close, stop, escaped } => {
                    let inner = &self.window.text[open + 1..close];
                    self.lines += line_ends(inner.as_bytes());
                    self.chunk.quotes.closed += 1;
                    self.chunk.quotes.stray += usize::from(escape != self.dialect.escape);
                    let cell = match escaped {
                        true => self.chunk.records.own(&unescape(inner, quote, escape)),
                        false => Span::new(open + 1, close),
                    };
                    return Some(Some((cell, stop)));
                }
            }
        }
        Some(None)
    }

    fn closing(&self, open: usize, quote: u8, escape: Escape) -> Closing {
        let bytes = self.window.text.as_bytes();
        let reach = bytes.len().min(open + limits::RECORD_BYTES);
        let (mut at, mut escaped) = (open + 1, false);
        loop {
            let rest = bytes.get(at..reach).unwrap_or_default();
            let found = match escape {
                Escape::Double => memchr(quote, rest),
                Escape::Backslash => memchr2(quote, b'\\', rest),
            };
            let Some(offset) = found else {
                return if self.window.last || reach < bytes.len() {
                    Closing::Never
                } else {
                    Closing::PastWindow
                };
            };
            at += offset;
            if bytes[at] != quote || (escape == Escape::Double && bytes.get(at + 1) == Some(&quote)) {
                (at, escaped) = (at + 2, true);
                continue;
            }
            let delimiter = self.dialect.delimiter;
            let spaces = bytes[at + 1..].iter().take_while(|&&byte| byte == b' ' && delimiter != Some(b' '));
            let stop = at + 1 + spaces.count();
            return match bytes.get(stop) {
                Some(&byte) if !matches!(byte, b'\n' | b'\r') && Some(byte) != delimiter => Closing::Never,
                _ => Closing::At { quote: at, stop, escaped },
            };
        }
    }
}

fn unescape(inner: &str, quote: u8, escape: Escape) -> String {
    let quote = char::from(quote);
    let marker = if escape == Escape::Double { quote } else { '\\' };
    let (mut text, mut rest) = (String::with_capacity(inner.len()), inner);
    while let Some((before, after)) = rest.split_once(marker) {
        text.push_str(before);
        // Before any other character a backslash stands for itself, as in `C:\temp`.
        let escaped = after.chars().next().filter(|&next| next == quote || next == marker);
        text.push(escaped.unwrap_or(marker));
        rest = &after[usize::from(escaped.is_some())..];
    }
    text + rest
}
