//! Cuts a cell into words and character n-grams, without regard to case, accents or punctuation.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use xxhash_rust::xxh3::xxh3_64;

/// What names a thing comes early in a cell, and a bound keeps the cost of a comparison constant.
const CELL_CHARS: usize = 300;

/// A token is a hash or a rank, above two bits for its kind.
pub const WORD: usize = 0;
pub const GRAM: usize = 1;
/// A word of digits within a text: a year, a size, a house number.
pub const NUMBER: usize = 2;

pub fn pack(rank: u32, kind: usize) -> u32 {
    rank << 2 | kind as u32
}

pub fn rank(token: u32) -> usize {
    token as usize >> 2
}

pub fn kind(token: u32) -> usize {
    (token & 3) as usize
}

/// Appends the cell's tokens, which may repeat.
pub fn tokenise(cell: &str, tokens: &mut Vec<u32>) {
    let folded = fold(cell);
    let text = without_trailing_zeros(folded.trim());
    if is_value(text) {
        // The parts of an amount or a date mean little alone.
        tokens.push(token(text, WORD));
    } else {
        push_words(text, tokens);
    }
    // Marks inside a word are dropped, so that `LCS-TWA/R` meets `LCSTWAR`.
    let mut padded = String::new();
    let mut starts = Vec::new();
    for chunk in text.split(|c: char| c.is_whitespace() || c == '@') {
        padded.clear();
        padded.push(' ');
        padded.extend(chunk.chars().filter(|c| c.is_alphanumeric()));
        padded.push(' ');
        starts.clear();
        starts.extend(padded.char_indices().map(|(at, _)| at).chain([padded.len()]));
        if starts.len() > 3 {
            let length = if padded.chars().any(is_ideograph) { 2 } else { 3 };
            tokens.extend(starts.windows(length + 1).map(|at| token(&padded[at[0]..at[length]], GRAM)));
        }
    }
}

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
pub fn push_words(folded: &str, tokens: &mut Vec<u32>) {
    let words = folded.split(|c: char| !c.is_alphanumeric());
    let parts = words.flat_map(|word| word.split(is_ideograph).chain(word.matches(is_ideograph)));
    tokens.extend(parts.filter(|part| !part.is_empty()).map(|part| match is_decimal(part) {
        true => token(part.trim_start_matches('0'), NUMBER),
        false => token(part, WORD),
    }));
}

fn token(text: &str, kind: usize) -> u32 {
    pack(xxh3_64(text.as_bytes()) as u32, kind)
}

pub fn fold(cell: &str) -> String {
    let mut folded = String::with_capacity(cell.len().min(CELL_CHARS));
    let start = cell.chars().take(CELL_CHARS);
    if cell.is_ascii() {
        folded.extend(start.map(|c| c.to_ascii_lowercase()));
        return folded;
    }
    for c in start.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase) {
        // Unicode does not decompose these.
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

fn is_decimal(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.splitn(2, '.').all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit()))
}

/// Whether the text is a plain decimal, or an ISO date or timestamp.
pub fn is_value(text: &str) -> bool {
    let shaped = |(b, shape): (u8, u8)| if shape == b'0' { b.is_ascii_digit() } else { b == shape };
    let is_dated = text.len() >= 10 && text.bytes().zip(*b"0000-00-00").all(shaped);
    is_decimal(text) || is_dated && text.bytes().all(|b| b.is_ascii_digit() || b"-:.+ tzTZ".contains(&b))
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') && is_decimal(text) {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        text
    }
}
