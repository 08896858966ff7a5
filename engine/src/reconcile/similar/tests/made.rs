//! Seeded tables of made-up companies, persons and invoices.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::super::Texts;

pub type Row = Vec<String>;

pub struct Maker(pub ChaCha8Rng);

impl Maker {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn one_of<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.0.random_range(0..options.len())]
    }

    pub fn word(&mut self) -> String {
        let mut letter = |letters: &[u8]| char::from(letters[self.0.random_range(0..letters.len())]);
        (0..3).flat_map(|_| [letter(b"bcdfghklmnprstvz"), letter(b"aeiou")]).collect()
    }

    /// Replaces one character of an ASCII text.
    pub fn typo(&mut self, text: &str) -> String {
        let at = self.0.random_range(0..text.len());
        format!("{}x{}", &text[..at], &text[at + 1..])
    }

    /// One company, as two systems write it.
    pub fn company(&mut self) -> [Row; 2] {
        let name = format!("{} {} {}", self.word(), self.word(), self.one_of(&["Foods", "Steel", "Media"]));
        [vec![format!("{name} Ltd")], vec![format!("{} LIMITED", self.typo(&name).to_uppercase())]]
    }

    /// Given name, family name, hobby and street; and street, full name and pet. Hobby and pet are unrelated.
    pub fn person(&mut self) -> [Row; 2] {
        let (given, family) = (self.word(), self.word());
        let street = format!("{} {}", self.0.random_range(1..99), self.word());
        let right = vec![format!("{street} St"), format!("{}, {given}", self.typo(&family)), self.word()];
        [vec![given, family, self.word(), format!("{street} Street")], right]
    }

    pub fn invoice(&mut self, number: usize, customer: &[String]) -> Row {
        let date = format!("2024-{:02}-{:02}", self.0.random_range(1..13), self.0.random_range(1..29));
        let amount = format!("{}.{:02}", self.0.random_range(10..9000), self.0.random_range(0..100));
        [format!("INV-{number}"), date, amount].into_iter().chain(customer.iter().cloned()).collect()
    }

    /// Two tables of `rows` rows, of which the first `shared` pair in order.
    pub fn tables(&mut self, thing: fn(&mut Self) -> [Row; 2], rows: usize, shared: usize) -> [Vec<Row>; 2] {
        let mut tables = [Vec::new(), Vec::new()];
        for at in 0..rows {
            let [left, right] = thing(self);
            let [_, other] = thing(self);
            tables[0].push(left);
            tables[1].push(if at < shared { right } else { other });
        }
        tables
    }
}

pub fn texts(tables: &[Vec<Row>; 2]) -> [Texts; 2] {
    tables.each_ref().map(|rows| {
        let width = rows.first().map_or(0, Vec::len);
        let columns = (0..width).map(|at| rows.iter().map(|row| row[at].clone()).collect()).collect();
        Texts { columns }
    })
}
