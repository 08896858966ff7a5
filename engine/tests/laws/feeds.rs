//! Generates feeds that describe the same trades, with the flaws of real exports.

use std::path::Path;

use chrono::{Days, NaiveDate};
use converge_engine::merge::Input;
use itertools::Itertools;
use proptest::prelude::{Strategy, any, prop, prop_oneof};
use proptest::sample::select;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

const NAMES: [&str; 4] = ["alpha", "beta", "gamma", "delta"];
const BOOKS: [&str; 6] = ["LDNRATES", "LDNCREDIT", "NYCRATES", "NYCCREDIT", "SGPRATES", "SGPCREDIT"];
const CURRENCIES: [&str; 4] = ["USD", "EUR", "GBP", "CHF"];
const FIRMS: [&str; 5] = ["Alder", "Birch", "Cedar", "Érable", "Fir"];
const CLIENTS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The trades themselves. After the first feed, a later export.
    Export,
    NextBatch,
    /// The same trades under other names and spellings, with composite and determined columns.
    OtherSystem,
    Clients,
    Legs,
    ClientContacts,
    Stranger,
}

#[derive(Clone, Copy, Debug)]
pub enum Key {
    Code,
    /// With leading zeros, which the other system drops.
    Padded,
    TwoColumns,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub kind: Kind,
    pub headerless: bool,
    pub repeated_keys: bool,
    pub empty_keys: bool,
    pub blanks: bool,
    pub conflicts: bool,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub seed: u64,
    pub trades: usize,
    pub key: Key,
    pub plans: Vec<Plan>,
}

#[derive(Clone)]
pub struct Feed {
    pub name: &'static str,
    pub header: Option<Vec<String>>,
    pub rows: Vec<Vec<String>>,
}

/// Feeds, and the files that hold them.
pub struct Files {
    pub feeds: Vec<Feed>,
    pub inputs: Vec<Input>,
    _folder: TempDir,
}

struct Trade {
    number: usize,
    day: NaiveDate,
    book: usize,
    currency: usize,
    client: usize,
    cents: i64,
    /// Has more digits than a float holds.
    factor: String,
}

pub fn scenarios() -> impl Strategy<Value = Scenario> {
    use Kind::*;
    let plan = |kinds: &'static [Kind]| {
        let rare = || proptest::bool::weighted(0.25);
        (select(kinds), rare(), rare(), rare(), any::<[bool; 2]>()).prop_map(
            |(kind, headerless, repeated_keys, empty_keys, [blanks, conflicts])| Plan {
                kind,
                headerless,
                repeated_keys,
                empty_keys,
                blanks,
                conflicts,
            },
        )
    };
    let first = plan(&[Export, Export, Export, Export, OtherSystem, Legs]);
    let later = plan(&[
        Export,
        NextBatch,
        OtherSystem,
        OtherSystem,
        OtherSystem,
        Clients,
        Legs,
        ClientContacts,
        Stranger,
    ]);
    let trades = prop_oneof![1 => 1..20_usize, 5 => 20..160_usize];
    let key = select(&[Key::Code, Key::Padded, Key::TwoColumns]);
    (any::<u64>().no_shrink(), trades, key, first, prop::collection::vec(later, 1..=3)).prop_map(
        |(seed, trades, key, first, later)| Scenario {
            seed,
            trades,
            key,
            plans: [vec![first], later].concat(),
        },
    )
}

impl Plan {
    pub fn clean(kind: Kind) -> Self {
        Self {
            kind,
            headerless: false,
            repeated_keys: false,
            empty_keys: false,
            blanks: false,
            conflicts: false,
        }
    }
}

impl Scenario {
    pub fn files(&self) -> Files {
        Files::of(self.feeds())
    }

    pub fn feeds(&self) -> Vec<Feed> {
        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        let trades = (0..self.trades * 2).map(|index| Trade::new(index, rng)).collect_vec();
        self.plans.iter().zip(NAMES).map(|(plan, name)| self.feed(name, plan, &trades, rng)).collect()
    }

    fn feed(&self, name: &'static str, plan: &Plan, trades: &[Trade], rng: &mut ChaCha8Rng) -> Feed {
        let (this_batch, next_batch) = trades.split_at(self.trades);
        let batch = if plan.kind == Kind::NextBatch { next_batch } else { this_batch };
        let seen = batch
            .iter()
            .enumerate()
            .filter(|(index, _)| *index == 0 || rng.random_bool(0.9))
            .map(|pair| pair.1)
            .collect_vec();
        let mut rows: Vec<Vec<(&str, String)>> = match plan.kind {
            Kind::Export | Kind::NextBatch => seen.iter().map(|trade| trade.exported(self.key)).collect(),
            Kind::OtherSystem => seen.iter().map(|trade| trade.respelled(self.key, rng)).collect(),
            Kind::Legs => seen.iter().flat_map(|trade| trade.legs(self.key, rng)).collect(),
            Kind::Clients => (2..CLIENTS + 4)
                .map(|client| {
                    vec![
                        ("ClientCode", client_code(client)),
                        ("Limit", amount(rng.random_range(1..9_000_000))),
                    ]
                })
                .collect(),
            Kind::ClientContacts => (0..CLIENTS * 3)
                .map(|index| {
                    vec![
                        ("ClientCode", client_code(index / 3)),
                        ("Mailbox", format!("desk{}@example.com", rng.random::<u32>())),
                    ]
                })
                .collect(),
            Kind::Stranger => (0..12)
                .map(|index| {
                    vec![("Station", format!("WX{index}K")), ("Rainfall", amount(rng.random_range(1..900)))]
                })
                .collect(),
        };
        rows.shuffle(rng);
        let header = (!plan.headerless).then(|| rows[0].iter().map(|cell| cell.0.to_owned()).collect());
        let mut rows = rows.into_iter().map(|row| row.into_iter().map(|cell| cell.1).collect()).collect();
        let key_columns = match (plan.kind, self.key) {
            (Kind::Clients | Kind::ClientContacts | Kind::Stranger, _) | (_, Key::Code | Key::Padded) => 1,
            (_, Key::TwoColumns) => 2,
        };
        spoil(&mut rows, key_columns, plan, rng);
        Feed { name, header, rows }
    }
}

/// Leaves one cell of each row alone, since a row with none would not be a row.
fn spoil(rows: &mut Vec<Vec<String>>, key_columns: usize, plan: &Plan, rng: &mut ChaCha8Rng) {
    let (count, width) = (rows.len(), rows[0].len());
    for _ in 0..count.div_ceil(50) * usize::from(plan.repeated_keys) {
        let mut copy = rows[rng.random_range(0..count)].clone();
        if rng.random() {
            copy[width - 1] = rows[rng.random_range(0..count)][width - 1].clone();
        }
        rows.insert(rng.random_range(0..count), copy);
    }
    for (row, column) in (0..count).cartesian_product(key_columns..width) {
        if plan.conflicts && rng.random_bool(0.02) {
            rows[row][column] = rows[rng.random_range(0..count)][column].clone();
        }
    }
    for (row, column) in (0..count).cartesian_product(key_columns + 1..width) {
        if plan.blanks && rng.random_bool(0.05) {
            rows[row][column] = ["", " ", "NULL"][rng.random_range(0..3)].to_owned();
        }
    }
    for _ in 0..count.div_ceil(50) * usize::from(plan.empty_keys) {
        rows[rng.random_range(0..count)][rng.random_range(0..key_columns)].clear();
    }
}

impl Trade {
    fn new(index: usize, rng: &mut ChaCha8Rng) -> Self {
        Self {
            number: index,
            day: NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(rng.random_range(0..60)),
            book: rng.random_range(0..BOOKS.len()),
            currency: rng.random_range(0..CURRENCIES.len()),
            client: rng.random_range(0..CLIENTS),
            cents: rng.random_range(-90_000_000..90_000_000),
            factor: format!(
                "{}.{:018}",
                rng.random_range(1..1_000_000_000_000_u64),
                rng.random_range(0..10_u64.pow(18))
            ),
        }
    }

    fn key(&self, key: Key, other_system: bool) -> Vec<(&'static str, String)> {
        let (name, number) = (if other_system { "Ref" } else { "TradeId" }, 40_000 + self.number * 37);
        match key {
            Key::Code => vec![(name, format!("TRD{number}"))],
            Key::Padded if other_system => vec![(name, number.to_string())],
            Key::Padded => vec![(name, format!("{number:09}"))],
            Key::TwoColumns => vec![
                ("Venue", ["XLON", "XNYS", "XPAR", "XTKS"][self.number % 4].to_owned()),
                (name, format!("T{}", 7000 + self.number / 4 * 13)),
            ],
        }
    }

    fn client_name(&self) -> String {
        format!("{} {}, Ltd.", FIRMS[self.client % 5], ["Bank", "Fund", "Trust"][self.client / 5])
    }

    fn exported(&self, key: Key) -> Vec<(&'static str, String)> {
        let cells = vec![
            ("TradeDate", self.day.to_string()),
            ("Book", BOOKS[self.book].to_owned()),
            ("Currency", CURRENCIES[self.currency].to_owned()),
            ("ClientCode", client_code(self.client)),
            ("Client", self.client_name()),
            ("Factor", self.factor.clone()),
            ("Amount", amount(self.cents)),
        ];
        [self.key(key, false), cells].concat()
    }

    fn respelled(&self, key: Key, rng: &mut ChaCha8Rng) -> Vec<(&'static str, String)> {
        let (whole, cents) = (self.cents.abs() / 100, self.cents.abs() % 100);
        let grouped = match whole / 1000 {
            0 => format!("{whole}.{cents:02}"),
            thousands => format!("{thousands},{:03}.{cents:02}", whole % 1000),
        };
        let cells = vec![
            ("Dealt", self.day.format("%d-%b-%Y").to_string()),
            ("Cpty", self.client_name().to_uppercase().replace([',', '.'], "").replace(' ', "_")),
            ("RiskKey", format!("{}_{}", BOOKS[self.book], CURRENCIES[self.currency])),
            ("Region", ["Europe", "Americas", "Asia"][self.book / 2].to_owned()),
            ("Multiplier", format!("{}00", self.factor)),
            ("Delta", amount(rng.random_range(1..900_000))),
            ("Gross", if self.cents < 0 { format!("({grouped})") } else { grouped }),
        ];
        [self.key(key, true), cells].concat()
    }

    fn legs(&self, key: Key, rng: &mut ChaCha8Rng) -> Vec<Vec<(&'static str, String)>> {
        let leg = |leg: usize| {
            let cells = vec![
                ("LegId", format!("LEG{}", 500_000 + self.number * 11 + leg)),
                ("Currency", CURRENCIES[self.currency].to_owned()),
                ("Paid", amount(rng.random_range(1..900_000))),
            ];
            [self.key(key, false), cells].concat()
        };
        (0..1 + self.number % 3).map(leg).collect()
    }
}

fn client_code(client: usize) -> String {
    format!("CL{}X", 3000 + client * 71)
}

fn amount(cents: i64) -> String {
    format!("{}{}.{:02}", if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100)
}

impl Feed {
    pub fn column(&self, name: &str) -> usize {
        self.header.iter().flatten().position(|header| header == name).unwrap()
    }

    pub fn csv(&self) -> String {
        let quoted = |cell: &String| if cell.contains(',') { format!("\"{cell}\"") } else { cell.clone() };
        self.header.iter().chain(&self.rows).map(|row| row.iter().map(quoted).join(",") + "\n").collect()
    }

    /// Finding the header and the trailer has its own tests. Here they are given, so that the
    /// engine and the oracles number the same rows.
    fn write(&self, folder: &Path) -> Input {
        let mut input = Input::from(folder.join(format!("{}.csv", self.name)));
        std::fs::write(&input.path, self.csv()).unwrap();
        input.reading.header = Some(self.header.is_some());
        input.reading.trailer = Some(false);
        input
    }
}

impl Files {
    pub fn of(feeds: Vec<Feed>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let inputs = feeds.iter().map(|feed| feed.write(folder.path())).collect();
        Self { feeds, inputs, _folder: folder }
    }
}
