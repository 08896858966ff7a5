//! Aligned, coloured text. The colours are stripped where the output is no terminal.

use anstyle::{AnsiColor, Style};
use comfy_table::{Attribute, Cell, CellAlignment, Color, ContentArrangement, Table, presets};
use converge_engine::wording::number;

const HEADING: Style = Style::new().bold();
const NAME: Style = AnsiColor::Cyan.on_default();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();
/// Characters of a value that a table shows.
const CELL_CHARS: usize = 36;

#[derive(Default)]
pub struct Report(String);

impl Report {
    pub fn heading(&mut self, text: &str) {
        let gap = if self.0.is_empty() { "" } else { "\n" };
        self.0 += &format!("{gap}{HEADING}{}{HEADING:#}\n", harmless(text));
    }

    /// A sentence, with its `names` in colour.
    pub fn line(&mut self, text: &str) {
        self.0 += &format!("  {}\n", coloured(text));
    }

    pub fn warning(&mut self, text: &str) {
        self.0 += &format!("  {WARNING}warning:{WARNING:#} {}\n", coloured(text));
    }

    /// A header that starts with `>` is aligned right, with its column.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        let mut table = Table::new();
        table
            .load_style(presets::NOTHING)
            .set_content_arrangement(ContentArrangement::Dynamic)
            .enforce_styling();
        table.style_text_only();
        table
            .set_header(
                header
                    .iter()
                    .map(|name| Cell::new(name.trim_start_matches('>')).add_attribute(Attribute::Dim)),
            )
            .add_rows(rows);
        for (column, name) in table.column_iter_mut().zip(header) {
            column.set_padding((2, 0));
            column.set_cell_alignment(if name.starts_with('>') {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        self.0 += &format!("\n{}\n", table.trim_fmt());
    }

    pub fn finish(self) -> String {
        self.0
    }
}

pub fn error(message: &str) -> String {
    let lines: Vec<String> = message.lines().map(harmless).collect();
    format!("{ERROR}error:{ERROR:#} {}", lines.join("\n  "))
}

pub fn text(text: &str) -> Cell {
    Cell::new(harmless(text))
}

pub fn tinted(content: &str, colour: Color) -> Cell {
    text(content).fg(colour)
}

/// A user's value, cut short.
pub fn short(value: &str) -> String {
    value.chars().take(CELL_CHARS).chain(value.chars().nth(CELL_CHARS).map(|_| '…')).collect()
}

/// A count that is left blank if it is 0, so that the others stand out.
pub fn notable(count: u64) -> Cell {
    Cell::new(if count == 0 { String::new() } else { number(count) })
}

/// Users' text must not be able to move the cursor or set colours.
fn harmless(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn coloured(text: &str) -> String {
    let text = harmless(text);
    let parts = super::page::spans(&text);
    parts
        .map(|(part, is_name)| if is_name { format!("{NAME}{part}{NAME:#}") } else { part.to_owned() })
        .collect()
}
