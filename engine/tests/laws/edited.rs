//! Generated sources, what a person does to them, and how a spreadsheet saves them.

use std::path::{Path, PathBuf};

use chrono::{Days, NaiveDate};
use itertools::Itertools;
use proptest::prelude::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CITIES: [&str; 6] = ["London", "N.Y.", "Zürich", "São Paulo", "Łódź", "St. Louis, MO"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Code,
    Padded,
    /// Nineteen digits, which a spreadsheet rounds.
    Long,
    /// The day and the account together.
    Composite,
    /// A few rows share one, and one has none.
    Faulty,
    /// None at all, and many rows are equal.
    Absent,
}

pub fn keys() -> impl Strategy<Value = Key> {
    prop::sample::select(vec![Key::Code, Key::Padded, Key::Long, Key::Composite, Key::Faulty, Key::Absent])
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    /// Digits that a spreadsheet takes for a number.
    Digits(String),
    Cents(i64),
    Day(NaiveDate),
}

/// How a file spells its values.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    pub separator: char,
    pub date: &'static str,
    /// Whether a spreadsheet wrote it, and so dropped zeros and rounded long numbers.
    pub is_saved: bool,
    pub is_narrow: bool,
}

pub fn exported() -> impl Strategy<Value = Spelling> {
    let dates = prop::sample::select(vec!["%Y-%m-%d", "%d/%m/%Y", "%d-%b-%Y", "%Y%m%d"]);
    (prop::sample::select(vec![',', ';', '|']), dates).prop_map(|(separator, date)| Spelling {
        separator,
        date,
        is_saved: false,
        is_narrow: false,
    })
}

pub fn saved() -> impl Strategy<Value = Spelling> {
    let dates = prop::sample::select(vec!["%-m/%-d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%b-%y"]);
    (prop::sample::select(vec![',', ';', '\t']), dates, any::<bool>())
        .prop_map(|(separator, date, is_narrow)| Spelling { separator, date, is_saved: true, is_narrow })
}

#[derive(Clone, Debug)]
pub struct Sheet {
    pub names: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub fn seeded_rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn day(offset: u64) -> Cell {
    Cell::Day(NaiveDate::from_ymd_opt(2025, 1, 13).unwrap() + Days::new(offset))
}

fn text(text: impl ToString) -> Cell {
    Cell::Text(text.to_string())
}

impl Sheet {
    pub fn generate(rng: &mut impl Rng, key: Key, rows: usize) -> Self {
        let row = |row: usize| {
            let id = match key {
                Key::Padded => Cell::Digits(format!("{:06}", row * 13 + 7)),
                Key::Long => Cell::Digits(format!("{}", rng.random_range(10u64.pow(18)..9 * 10u64.pow(18)))),
                Key::Composite => text(format!("AC{}", row % 4)),
                Key::Faulty if row == 5 => text(""),
                Key::Faulty if row == 9 => text("TR1008"),
                Key::Absent => text(["in", "out"][row % 2]),
                Key::Code | Key::Faulty => text(format!("TR{}", 1000 + row)),
            };
            let (due, cents, name) = match key {
                Key::Absent => (day(0), rng.random_range(1..3) * 150, "Same".to_owned()),
                Key::Composite => {
                    (day(row as u64 / 4), rng.random_range(-90_000..900_000), format!("Firm {} Ltd", row % 3))
                }
                _ => (
                    day(rng.random_range(0..90)),
                    rng.random_range(-90_000..900_000),
                    format!("Firm {row} Ltd"),
                ),
            };
            let city = text(CITIES[rng.random_range(0..if key == Key::Absent { 2 } else { CITIES.len() })]);
            vec![
                id,
                due,
                text(name),
                city,
                Cell::Cents(cents),
                Cell::Digits(format!("0{}", 100 + row % if key == Key::Absent { 1 } else { 3 })),
            ]
        };
        Self {
            names: ["Id", "Due", "Name", "City", "Amount", "Branch"].map(String::from).into(),
            rows: (0..rows).map(row).collect(),
        }
    }

    /// A few edits of every kind, as chance has it.
    pub fn edited(&self, rng: &mut impl Rng, key: Key) -> Self {
        let mut copy = self.clone();
        let fresh_key = |number: usize| match key {
            Key::Padded => Cell::Digits(format!("{:06}", 9000 + number)),
            Key::Long => Cell::Digits((9000 + number).to_string()),
            _ => text(format!("NEW{number}")),
        };
        for number in 0..rng.random_range(0..9) {
            let row = rng.random_range(0..copy.rows.len());
            match rng.random_range(0..9) {
                0 => copy.rows[row][1] = day(rng.random_range(0..300)),
                1 => {
                    copy.rows[row][2] =
                        text(["", "FIRM LTD", "Firm, Ltd.", " spaced ", "=1+1"].choose(rng).unwrap())
                }
                2 => copy.rows[row][3] = text("New York"),
                3 => copy.rows[row][4] = Cell::Cents(rng.random_range(-500..500)),
                4 => copy.rows[row][0] = fresh_key(number),
                5 => drop(copy.rows.remove(row)),
                // What a spreadsheet has lost of a row cannot be put back into a second copy of it.
                6 if key != Key::Long && !copy.rows[row].contains(&text("Łódź")) => {
                    copy.rows.push(copy.rows[row].clone())
                }
                _ => copy.rows.push(vec![
                    fresh_key(number),
                    day(400),
                    text(format!("Added {number}")),
                    text("Oslo"),
                    Cell::Cents(-1250),
                    Cell::Digits("0100".into()),
                ]),
            }
        }
        if rng.random_bool(0.3) {
            copy.names[3] = "Town".to_owned();
        }
        if rng.random_bool(0.3) {
            copy.names.pop();
            copy.rows.iter_mut().for_each(|row| drop(row.pop()));
        }
        if rng.random_bool(0.3) {
            copy.names.insert(2, "Remark".to_owned());
            copy.rows
                .iter_mut()
                .for_each(|row| row.insert(2, text(["", "", "checked", "ask"].choose(rng).unwrap())));
        }
        copy
    }

    pub fn spelled(&self, spelling: Spelling) -> Vec<Vec<String>> {
        let mark = if spelling.separator == ';' { "," } else { "." };
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) if spelling.is_narrow => text.replace(['Ł', 'ź'], "?"),
            Cell::Text(text) => text.clone(),
            Cell::Day(day) => day.format(spelling.date).to_string(),
            Cell::Digits(digits) if !spelling.is_saved => digits.clone(),
            Cell::Digits(digits) if digits.len() > 15 && spelling.is_narrow => {
                format!("{:.5E}", digits.parse::<u64>().unwrap()).replace('E', "E+").replace('.', mark)
            }
            Cell::Digits(digits) if digits.len() > 15 => format!("{}0000", &digits[..15]),
            Cell::Digits(digits) => digits.trim_start_matches('0').to_owned(),
            Cell::Cents(cents) => {
                let full = format!(
                    "{}{}.{:02}",
                    if *cents < 0 { "-" } else { "" },
                    cents.abs() / 100,
                    cents.abs() % 100
                );
                if spelling.is_saved { full.trim_end_matches('0').trim_end_matches('.') } else { &full }
                    .replace('.', mark)
            }
        };
        self.rows.iter().map(|row| row.iter().map(cell).collect()).collect()
    }

    /// A spreadsheet's user has also sorted the rows.
    pub fn write(&self, rng: &mut impl Rng, spelling: Spelling, folder: &Path, name: &str) -> PathBuf {
        let mut rows = self.spelled(spelling);
        if spelling.is_saved {
            rows.shuffle(rng);
        }
        let quoted = |cell: &String| {
            if cell.contains([spelling.separator, ' ']) { format!("\"{cell}\"") } else { cell.clone() }
        };
        let lines = [&self.names]
            .into_iter()
            .chain(&rows)
            .map(|row| row.iter().map(quoted).join(&spelling.separator.to_string()));
        let (text, path) = (lines.map(|line| line + "\r\n").join(""), folder.join(name));
        let encoding = if spelling.is_narrow { encoding_rs::WINDOWS_1252 } else { encoding_rs::UTF_8 };
        std::fs::write(&path, encoding.encode(&text).0).unwrap();
        path
    }
}
