//! Chooses the delimiter, quote and escape under which the head of a file looks most like a table.

use itertools::Itertools;

use super::layout::usual_width;
use super::options::Forced;
use super::records::Record;
use super::text::Window;
use super::tokenizer::{Chunk, Dialect, Escape, tokenize};
use super::{limits, trailer};
use crate::values::looks_typed;

/// With weights for close calls: the rarer a character is in text, the likelier it separates.
const USUAL: [(u8, f64); 4] = [(b',', 1.0), (b';', 1.02), (b'\t', 1.1), (b'|', 1.0)];
/// Tried only when none of the usual ones splits the file.
const UNUSUAL: [u8; 6] = [0x01, 0x1f, b'^', b'~', b':', b' '];
/// Enough to see whether cells hold other delimiters.
const JUDGED_CELLS: usize = 1000;

pub fn sniff(head: Window, forced: Forced) -> Dialect {
    let trial = |delimiter| Trial::best_quoting(head, delimiter, forced);
    let free =
        |delimiter: u8| forced.quote != Some(Some(delimiter)) && head.text.contains(char::from(delimiter));
    let usual = || {
        let trials = USUAL.into_iter().filter(|&(delimiter, _)| free(delimiter));
        let scored = trials.map(|(delimiter, weight)| (trial(Some(delimiter)), weight));
        let fitting = scored.filter(|(trial, _)| trial.score > 0.0 && !trial.splits_values());
        fitting.rev().max_by(|a, b| (a.0.score * a.1).total_cmp(&(b.0.score * b.1))).map(|(trial, _)| trial)
    };
    let unusual = || {
        let trials = UNUSUAL.into_iter().filter(|&delimiter| free(delimiter));
        trials.map(|delimiter| trial(Some(delimiter))).find(Trial::is_beyond_doubt)
    };
    let chosen = match forced.delimiter {
        Some(delimiter) => trial(delimiter),
        None => usual().or_else(unusual).unwrap_or_else(|| trial(None)),
    };
    Dialect { spaced: chosen.is_spaced(), ..chosen.dialect }
}

/// The head as one dialect reads it.
struct Trial<'a> {
    dialect: Dialect,
    chunk: Chunk<'a>,
    /// Zero if the delimiter makes no table of it.
    score: f64,
}

impl<'a> Trial<'a> {
    fn new(head: Window<'a>, dialect: Dialect) -> Self {
        let chunk = tokenize(head, 0..head.text.len(), limits::HEAD_RECORDS, dialect);
        let mut trial = Self { dialect, chunk, score: 0.0 };
        trial.score = trial.regularity() * (1.0 + trial.cleanness()) / 2.0;
        trial
    }

    fn best_quoting(head: Window<'a>, delimiter: Option<u8>, forced: Forced) -> Self {
        let with_quote = |quote: Option<u8>| {
            let with_escape = |escape, other| {
                let fallback = forced.escape.is_none().then_some(other);
                Self::new(head, Dialect { delimiter, quote, escape, fallback, spaced: false })
            };
            let first = with_escape(forced.escape.unwrap_or(Escape::Double), Escape::Backslash);
            let hinted = quote.is_some_and(|quote| head.text.contains(&format!("\\{}", char::from(quote))));
            let second =
                (hinted && forced.escape.is_none()).then(|| with_escape(Escape::Backslash, Escape::Double));
            let merit = |trial: &Self| (std::cmp::Reverse(trial.chunk.quotes.stray), trial.regularity());
            second.filter(|second| merit(second) > merit(&first)).unwrap_or(first)
        };
        let double = with_quote(forced.quote.unwrap_or(Some(b'"')));
        if forced.quote.is_some() || delimiter == Some(b'\'') || !head.text.contains('\'') {
            return double;
        }
        // Apostrophes are ordinary text, so they must be used as quotes throughout, or mend the table.
        let single = with_quote(Some(b'\''));
        let quotes = single.chunk.quotes;
        let throughout = quotes.closed >= single.rows().len().max(3) - 1 && single.score >= double.score;
        let mends = single.regularity() > double.regularity() && single.regularity() >= 1.0;
        let outnumbers = quotes.closed > double.chunk.quotes.closed && quotes.stray * 10 < quotes.closed;
        if outnumbers && (throughout || mends) { single } else { double }
    }

    /// The records that should have the table's width.
    fn rows(&self) -> Vec<Record<'_>> {
        let mut rows =
            self.chunk.records.iter().filter(|record| !record.raw().trim().is_empty()).collect_vec();
        if rows.len() > 1 && rows.last().is_some_and(|&last| trailer::is_labelled(last)) {
            rows.pop();
        }
        let comments = rows.iter().take_while(|record| record.starts_with_hash()).count();
        if comments < rows.len() {
            rows.drain(..comments);
        }
        rows
    }

    /// How far the rows agree on a width of two or more, from 0 to 1.
    fn regularity(&self) -> f64 {
        let rows = self.rows();
        let Some(width) = usual_width(rows.iter().copied().filter(|row| row.fields() > 1)) else {
            return 0.0;
        };
        let titles = rows.iter().take_while(|row| row.fields() == 1).count();
        let table = &rows[titles..];
        let split = table.iter().filter(|row| row.fields() > 1).count();
        let even = table.iter().filter(|row| row.fields() == width && !row.entry.unclosed).count();
        // One column in which some values happen to hold the character.
        if titles > 0 && (split < 2 || split * 4 < table.len() * 3 || titles > split * 5) {
            return 0.0;
        }
        let agreement = (even as f64 + 0.4 * (split - even) as f64) / table.len() as f64;
        if titles > 0 { agreement * 0.85 } else { agreement }
    }

    /// The share of cells that show no sign of another delimiter or of broken quoting.
    fn cleanness(&self) -> f64 {
        let rows = self.rows();
        let split = rows.iter().filter(|row| row.fields() > 1);
        let cells = split.flat_map(|row| row.values()).take(JUDGED_CELLS).collect_vec();
        let mixed = |cell: &str| {
            let tight_comma = cell.match_indices(',').any(|(at, _)| !cell[at + 1..].starts_with(' '));
            cell.contains([';', '\t', '|']) || (tight_comma && !looks_typed(cell))
        };
        let quotes = self.chunk.quotes;
        let dirty = cells.iter().filter(|cell| mixed(cell)).count().saturating_sub(quotes.closed);
        let torn = cells.iter().filter(|cell| cell.ends_with('"') && cell.matches('"').count() == 1).count();
        (1.0 - (dirty + torn + quotes.stray) as f64 / cells.len().max(1) as f64).max(0.0)
    }

    /// Whether this is one column of values such as `3,5` or `Jan 31, 2024`. It takes a line
    /// without a comma, such as the header, to show that: bare pairs of numbers are two columns.
    fn splits_values(&self) -> bool {
        let rows = self.rows();
        self.dialect.delimiter == Some(b',')
            && rows.iter().any(|row| row.fields() == 1)
            && rows.iter().all(|row| row.fields() == 1 || looks_typed(row.raw().trim()))
    }

    /// Whether an unusual delimiter is surely one, and not part of times, addresses or prose.
    fn is_beyond_doubt(&self) -> bool {
        let rows = self.rows();
        let Some((first, body)) = rows.split_first().filter(|_| self.regularity() >= 1.0) else {
            return false;
        };
        let named = first.filled() == first.fields() && !first.raw().contains(|c: char| c.is_ascii_digit());
        let numbers = |row: &Record| row.values().any(looks_typed) && !looks_typed(row.raw());
        match self.dialect.delimiter {
            Some(b':' | b' ') => first.fields() > 2 && named && body.len() > 1 && body.iter().all(numbers),
            Some(b'^' | b'~') => first.filled() > 1 && !body.is_empty(),
            _ => true,
        }
    }

    fn is_spaced(&self) -> bool {
        let rows = self.rows();
        let later = rows.iter().flat_map(|row| row.cells().skip(1)).filter(|cell| !cell.is_empty());
        let (cells, spaced) =
            later.fold((0, 0), |(all, some), cell| (all + 1, some + usize::from(cell.starts_with(' '))));
        cells > 0 && (spaced + self.chunk.quotes.after_space) * 20 >= cells * 19
    }
}
