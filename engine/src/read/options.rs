//! Overrides for the reader's guesses.

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::Cause;
use super::tokenizer::Escape;

/// Overrides for what is otherwise worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ReadOptions {
    /// One ASCII character, `tab`, `space`, or `none` for a single column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<String>,
    /// One ASCII character, or `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// How a quote is written inside quotes: `double` or `backslash`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub escape: Option<String>,
    /// A label of the WHATWG Encoding Standard, such as `windows-1252`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// Whether the table's first row names its columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    /// The number of lines above the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip_lines: Option<u64>,
    /// Whether the last line that is not empty is a trailer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trailer: Option<bool>,
    /// The name of a workbook's sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// Whether a broken row becomes a reject, where it would be an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_aside_bad_rows: Option<bool>,
}

impl ReadOptions {
    /// Finds a value that no file could be read with.
    pub fn check(&self) -> Result<(), Cause> {
        Forced::of(self).map(drop)
    }

    /// These options, with `fallback` for those that are not set.
    pub fn or(&self, fallback: &Self) -> Self {
        let (own, fallback) = (self.clone(), fallback.clone());
        Self {
            delimiter: own.delimiter.or(fallback.delimiter),
            quote: own.quote.or(fallback.quote),
            escape: own.escape.or(fallback.escape),
            encoding: own.encoding.or(fallback.encoding),
            header: own.header.or(fallback.header),
            skip_lines: own.skip_lines.or(fallback.skip_lines),
            trailer: own.trailer.or(fallback.trailer),
            sheet: own.sheet.or(fallback.sheet),
            set_aside_bad_rows: own.set_aside_bad_rows.or(fallback.set_aside_bad_rows),
        }
    }
}

/// The options for delimited text, checked. `Some(None)` says that there is no such character.
#[derive(Clone, Copy)]
pub(super) struct Forced {
    pub delimiter: Option<Option<u8>>,
    pub quote: Option<Option<u8>>,
    pub escape: Option<Escape>,
    pub encoding: Option<&'static Encoding>,
}

impl Forced {
    pub fn of(options: &ReadOptions) -> Result<Self, Cause> {
        let delimiter = parsed(
            &options.delimiter,
            "--delimiter",
            "one ASCII character other than the quote, or tab, space or none",
            |text| character(text).filter(|_| text != options.quote.as_deref().unwrap_or("\"")),
        )?;
        let quote = parsed(&options.quote, "--quote", "one ASCII punctuation mark, or none", |text| {
            character(text).filter(|quote| quote.is_none_or(|quote| quote.is_ascii_punctuation()))
        })?;
        let escape = parsed(&options.escape, "--escape", "double or backslash", |text| match text {
            "double" | "\"" => Some(Escape::Double),
            "backslash" | "\\" => Some(Escape::Backslash),
            _ => None,
        })?;
        let encodings = "a name such as utf-8, utf-16le, windows-1252 or shift_jis";
        let encoding = parsed(&options.encoding, "--encoding", encodings, |text| {
            Encoding::for_label_no_replacement(text.as_bytes())
        })?;
        Ok(Self { delimiter, quote, escape, encoding })
    }
}

fn parsed<T>(
    value: &Option<String>,
    flag: &'static str,
    allowed: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, Cause> {
    let checked =
        |text: &String| parse(text).ok_or_else(|| Cause::Option { flag, value: text.clone(), allowed });
    value.as_ref().map(checked).transpose()
}

fn character(text: &str) -> Option<Option<u8>> {
    match text.as_bytes() {
        b"none" => Some(None),
        b"tab" | b"\\t" => Some(Some(b'\t')),
        b"space" => Some(Some(b' ')),
        &[byte] if !matches!(byte, b'\r' | b'\n') => Some(Some(byte)),
        _ => None,
    }
}
