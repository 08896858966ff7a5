//! Reads delimited text in waves: chunks are cut into cells in parallel, then the columns grow in parallel.

use encoding_rs::{Encoding, UTF_8};
use itertools::Itertools;
use rayon::prelude::*;

use super::assembly::Assembly;
use super::layout::Layout;
use super::options::Forced;
use super::source::{Source, failure};
use super::text::{self, Text, Window, next_line};
use super::tokenizer::{Chunk, Dialect, tokenize};
use super::{Cause, Job, RawFile, ReadError, Reading, Reason, dialect, limits, padding};
use crate::{Error, Result};

/// The head does not depend on the chunk size, so neither does any guess.
const HEAD_BYTES: usize = 128 << 10;
/// The head grows until it holds this many records.
const LEAST_HEAD_RECORDS: usize = 20;
const MOST_CHUNKS: usize = 64;

pub fn read(job: Job, source: &Source) -> Result<RawFile> {
    let forced = Forced::of(job.options).map_err(|cause| job.error(cause))?;
    let stated = match forced.encoding {
        None => text::marked_encoding(job, source)?,
        named => named,
    };
    match read_as(job, source, forced, stated.unwrap_or(UTF_8)) {
        Err(Error::Read(ReadError { cause: Cause::Undecodable { .. }, line: Some(line), .. }))
            if stated.is_none() =>
        {
            let encoding = text::guess_encoding(source).map_err(|error| failure(job, error))?;
            let mut file = read_as(job, source, forced, encoding)?;
            file.warnings.push(format!(
                "line {line} is not UTF-8, so the file was read as {}. If letters look wrong, set --encoding",
                encoding.name()
            ));
            Ok(file)
        }
        outcome => outcome,
    }
}

fn read_as(job: Job, source: &Source, mut forced: Forced, encoding: &'static Encoding) -> Result<RawFile> {
    let mut text = Text::open(job, source, encoding)?;
    let mut reading = Reading { encoding: text.encoding.name().to_owned(), ..Reading::default() };
    if let Some(hint) = skip_lines(job, &mut text, &mut reading)? {
        forced.delimiter.get_or_insert(Some(hint));
    }
    let (dialect, layout) = study_head(job, &mut text, forced, &mut reading)?;
    reading.delimiter = char::from(dialect.delimiter.unwrap_or(b',')).to_string();
    reading.quote = dialect.quote.map(|quote| char::from(quote).to_string());

    let mut assembly = Assembly::new(job, source.bytes, layout, reading);
    let chunks = (rayon::current_num_threads() * 2).min(MOST_CHUNKS);
    let mut bytes = chunks * job.chunk_bytes;
    loop {
        let window = text.window(bytes)?;
        let wave = wave(window, dialect, chunks, job.chunk_bytes);
        let end = wave.last().map_or(0, |chunk| chunk.end);
        let lines = wave.iter().map(|chunk| u64::from(chunk.lines)).sum();
        assembly.add(&wave.into_iter().map(|chunk| chunk.records).collect_vec())?;
        if window.last && end == window.text.len() {
            break;
        }
        // A window that ends inside its first record is too short.
        bytes = if end == 0 { bytes.max(window.text.len()) * 2 } else { chunks * job.chunk_bytes };
        text.consume(end, lines);
        job.report(source.position(), source.bytes);
    }
    let mut file = assembly.finish()?;
    file.table.columns = file.table.columns.par_iter().map(padding::trimmed).collect::<Result<_>>()?;
    Ok(file)
}

/// Passes over the lines that the options name, and over Excel's `sep=;`, whose delimiter it returns.
fn skip_lines(job: Job, text: &mut Text, reading: &mut Reading) -> Result<Option<u8>> {
    let (skipped, mut hint) = (job.options.skip_lines.unwrap_or(0), None);
    loop {
        let window = text.window(HEAD_BYTES)?;
        let (mut at, mut line) = (0, window.first_line);
        while at < window.text.len() {
            let next = next_line(window.text.as_bytes(), at);
            let content = window.text[at..next].trim_end_matches(['\r', '\n']);
            let stated = delimiter_hint(content).filter(|_| line == 1);
            if stated.is_none() && line > skipped {
                break;
            }
            reading.leave_out(line, stated.map_or(Reason::Skipped, |_| Reason::DelimiterHint), content);
            (at, line, hint) = (next, line + 1, hint.or(stated));
        }
        let (done, lines) = (window.last || at < window.text.len(), line - window.first_line);
        text.consume(at, lines);
        if done {
            return Ok(hint);
        }
    }
}

fn delimiter_hint(line: &str) -> Option<u8> {
    let (word, rest) = line.trim_matches('"').split_once('=')?;
    let delimiter = rest.bytes().all_equal_value().ok()?;
    (word.eq_ignore_ascii_case("sep") && delimiter.is_ascii() && !delimiter.is_ascii_alphanumeric())
        .then_some(delimiter)
}

/// Settles the dialect and layout, and leaves `text` at the table's first row.
fn study_head(job: Job, text: &mut Text, forced: Forced, reading: &mut Reading) -> Result<(Dialect, Layout)> {
    let mut bytes = HEAD_BYTES;
    loop {
        let window = text.window(bytes)?;
        let dialect = dialect::sniff(window, forced);
        let head = tokenize(window, 0..window.text.len(), limits::HEAD_RECORDS, dialect);
        let records = head.records.iter().collect_vec();
        let enough =
            records.len() >= LEAST_HEAD_RECORDS || (bytes > limits::RECORD_BYTES && !records.is_empty());
        if !window.last && !enough {
            bytes = bytes.max(window.text.len()) * 4;
            continue;
        }
        let whole = window.last && head.end == window.text.len();
        let layout = if whole || records.iter().any(|record| !record.is_empty() && !record.is_remark()) {
            Some(Layout::find(job, &records, reading)?)
        } else {
            for record in &records {
                let reason = if record.is_empty() { Reason::Empty } else { Reason::Comment };
                reading.leave_out(record.line(), reason, record.raw());
            }
            None
        };
        let first_row = layout.as_ref().and_then(|layout| head.records.entries.get(layout.first_row));
        let (at, lines) = first_row.map_or((head.end, head.lines), |row| (row.raw.start as usize, row.line));
        text.consume(at, lines.into());
        if let Some(layout) = layout {
            return Ok((dialect, layout));
        }
    }
}

/// Cuts the start of a window into at most `chunks` runs of records.
///
/// Each chunk bets that its first line starts a record. It is read again where the chunk before
/// shows that the line was inside quotes.
fn wave(window: Window<'_>, dialect: Dialect, chunks: usize, chunk_bytes: usize) -> Vec<Chunk<'_>> {
    let bytes = window.text.as_bytes();
    let starts = std::iter::successors(Some(0), |&start| {
        (start < bytes.len()).then(|| next_line(bytes, start + chunk_bytes))
    });
    let ranges = starts.tuple_windows().map(|(start, end)| start..end).take(chunks).collect_vec();
    let bets: Vec<_> =
        ranges.par_iter().map(|range| tokenize(window, range.clone(), usize::MAX, dialect)).collect();

    let (mut wave, mut at, mut line) = (Vec::new(), 0, window.first_line);
    for (range, bet) in ranges.into_iter().zip(bets) {
        let mut chunk =
            if range.start == at { bet } else { tokenize(window, at..range.end, usize::MAX, dialect) };
        chunk.records.first_line = line;
        (at, line) = (chunk.end, line + u64::from(chunk.lines));
        wave.push(chunk);
        if at < range.end {
            break;
        }
    }
    wave
}
