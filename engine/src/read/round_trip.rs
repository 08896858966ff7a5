//! A random table, written in a random dialect, reads back the same however the work is divided.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Job, ReadOptions, needs_formula_guard};
use crate::{Engine, Resources};

#[derive(Clone, Debug)]
struct Style {
    delimiter: &'static str,
    line_end: &'static str,
    quote: char,
    backslash: bool,
    quote_all: bool,
    final_line_end: bool,
}

impl Style {
    fn cell(&self, text: &str) -> String {
        let text = if needs_formula_guard(text) { format!("'{text}") } else { text.to_owned() };
        let quote = self.quote;
        if !self.quote_all && !text.contains([quote, '\r', '\n']) && !text.contains(self.delimiter) {
            return text;
        }
        let inner = match self.backslash {
            true => text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")),
            false => text.replace(quote, &format!("{quote}{quote}")),
        };
        format!("{quote}{inner}{quote}")
    }

    fn options(&self) -> ReadOptions {
        ReadOptions {
            delimiter: Some(self.delimiter.to_owned()),
            quote: Some(self.quote.to_string()),
            escape: Some(if self.backslash { "backslash" } else { "double" }.to_owned()),
            ..ReadOptions::default()
        }
    }
}

fn styles() -> impl Strategy<Value = Style> {
    let marks = (select(&[",", ";", "\t", "|"]), select(&["\n", "\r\n", "\r"]), select(&['"', '"', '\'']));
    (marks, any::<[bool; 3]>()).prop_map(
        |((delimiter, line_end, quote), [backslash, quote_all, final_line_end])| Style {
            delimiter,
            line_end,
            quote,
            backslash,
            quote_all,
            final_line_end,
        },
    )
}

/// Spaces are only inside cells, since a column that has them all around is padded.
fn cells() -> impl Strategy<Value = Vec<Vec<String>>> {
    let cell = "([ab1é東,;|\t\"'\\\\\r\n=#-]([ab ,;\"\n]{0,70}[a\"\\\\\n\r])?)?";
    (1..5usize).prop_flat_map(move |width| prop::collection::vec(prop::collection::vec(cell, width), 1..30))
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn a_table_reads_back_the_same_at_any_thread_count_and_chunk_size(
        cells in cells(),
        style in styles(),
        threads in 1..4usize,
        chunk_bytes in prop_oneof![1..200usize, Just(1 << 16)],
    ) {
        let names = (0..=cells[0].len()).map(|index| format!("name_{index}")).collect_vec();
        let numbered = |(index, row): (usize, Vec<String>)| [vec![index.to_string()], row].concat();
        let rows = cells.into_iter().enumerate().map(numbered).collect_vec();
        let line = |row: &Vec<String>| row.iter().map(|cell| style.cell(cell)).join(style.delimiter);
        let lines = std::iter::once(&names).chain(&rows).map(line).collect_vec();
        let file = tempfile::NamedTempFile::new().unwrap();
        let ending = if style.final_line_end { style.line_end } else { "" };
        std::fs::write(&file, lines.join(style.line_end) + ending).unwrap();

        // Only the standard quoting can be told from any table, however small.
        let standard = style.quote == '"' && !style.backslash;
        let options = if standard { ReadOptions::default() } else { style.options() };
        let engine = Engine::new(&Resources { threads: Some(threads), ..Resources::default() }).unwrap();
        let job = Job { chunk_bytes, ..Job::new(&engine, file.path(), &options) };
        let read = engine.run(|| job.read()).unwrap();
        prop_assert_eq!(&read.table.names, &names);
        prop_assert_eq!(&read.table.to_rows().unwrap(), &rows);

        let above = lines[..rows.len()].join("\n").replace("\r\n", "\n");
        let last_line = above.matches(['\r', '\n']).count() as u64 + 2;
        prop_assert_eq!(read.line_of(rows.len() as u32 - 1), Some(last_line));
    }
}
