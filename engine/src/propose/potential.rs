//! Ranks the attributes that a column may be, for a person to look at. Nothing is merged on this.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Scene;
use crate::values::{Values, canonical};
use crate::{Result, names, sample};

const MOST_LISTED: usize = 5;
/// Of more attributes than this, only those that share a rare word or cell with a column are scored.
const MOST_SCORED: usize = 300;
const CLUE_ROWS: u64 = 10;
/// Looking alike is not enough on its own: it takes some likeness of name or values too.
const LEAST_SCORE: f64 = 0.3;
/// Characters at a value's start or end that two spellings of a name tend to share.
const AFFIX: usize = 4;

/// What a column's first sampled cells look like.
pub(super) struct Look {
    /// How many cells have each pattern of letters, digits and length.
    patterns: HashMap<u64, u32>,
    filled: u32,
    values: HashSet<u64>,
    /// Hashes of each cell's start and end. An empty cell has zeros.
    affixes: Vec<[u64; 2]>,
}

impl Look {
    pub fn of_column(values: &Values) -> Result<Self> {
        Ok(Self::of(&values.matched.take(&sample::of_size(values.rows(), 300, 0))?.to_strings()?))
    }

    fn of(cells: &[String]) -> Self {
        let mut look =
            Self { patterns: HashMap::default(), filled: 0, values: HashSet::default(), affixes: Vec::new() };
        let scratch = &mut String::new();
        for text in cells {
            let folded = canonical(text, scratch).as_bytes();
            let affix = AFFIX.min(folded.len());
            let ends = [&folded[..affix], &folded[folded.len() - affix..]];
            look.affixes.push(if text.is_empty() { [0; 2] } else { ends.map(xxh3_64) });
            if !text.is_empty() {
                look.filled += 1;
                look.values.insert(xxh3_64(folded));
                *look.patterns.entry(pattern(text)).or_default() += 1;
            }
        }
        look
    }

    /// How far the two columns' patterns overlap, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        let shared = self.patterns.iter().map(|(pattern, ours)| {
            (ours * other.filled).min(other.patterns.get(pattern).unwrap_or(&0) * self.filled)
        });
        f64::from(shared.sum::<u32>()) / f64::from((self.filled * other.filled).max(1))
    }

    /// Hashes of the name's words and of the first cells, one of which a likely match shares.
    fn clues(&self, name: &str) -> impl Iterator<Item = u64> {
        let cells = (0..CLUE_ROWS)
            .zip(&self.affixes)
            .filter(|(_, ends)| ends[0] != 0)
            .map(|(row, ends)| ends[0] ^ row);
        names::words(name).into_iter().map(|word| xxh3_64(word.as_bytes())).chain(cells)
    }

    fn shared_values(&self, other: &Self) -> f64 {
        self.values.intersection(&other.values).count() as f64
            / self.values.len().max(other.values.len()).max(1) as f64
    }

    /// The share of rows whose two cells start or end alike, beyond that of neighbouring rows.
    fn nearness(&self, other: &Self) -> f64 {
        let share = |shift: usize| {
            let pairs = self
                .affixes
                .iter()
                .zip(other.affixes.iter().cycle().skip(shift))
                .filter(|(a, b)| a[0] != 0 && b[0] != 0);
            let (near, all) = pairs.fold((0, 0), |(near, all), (a, b)| {
                (near + u32::from(a[0] == b[0] || a[1] == b[1]), all + 1)
            });
            f64::from(near) / f64::from(all + 1)
        };
        (share(0) - share(self.affixes.len() / 2)).max(0.0)
    }
}

/// Which kinds of character a cell has, and roughly how long it is.
fn pattern(text: &str) -> u64 {
    let kinds = text.bytes().fold(0, |kinds, byte| match byte {
        b'0'..=b'9' => kinds | 1,
        b'a'..=b'z' | b'A'..=b'Z' | 0x80.. => kinds | 2,
        b'.' => kinds | 4,
        _ => kinds,
    });
    let is_prose = kinds & 2 != 0 && text.bytes().any(|byte| byte.is_ascii_lowercase() || byte == b' ');
    if is_prose { 8 } else { kinds + 16 * u64::from((text.len() / 2 + 1).ilog2()) }
}

/// For each column, attributes by position, best first.
pub(super) fn rank(scene: &Scene) -> Vec<Vec<usize>> {
    let attributes: Vec<Look> =
        scene.sample.attributes.par_iter().map(|sampled| Look::of(&sampled.glance)).collect();
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
    if attributes.len() > MOST_SCORED {
        for (index, look) in attributes.iter().enumerate() {
            look.clues(&scene.draft.attributes[index].id.0)
                .for_each(|clue| holders.entry(clue).or_default().push(index));
        }
    }
    let rank_one = |(position, column): (usize, &crate::profile::TypedColumn)| {
        let Some(look) = scene.sample.columns.get(position).map(|sampled| Look::of(&sampled.glance)) else {
            return Vec::new();
        };
        let score = |(index, other): (usize, &Look)| {
            let name = if column.named {
                names::similarity(&column.name, &scene.draft.attributes[index].id.0)
            } else {
                0.0
            };
            let by_row = if scene.sample.joined > 0 { look.nearness(other) } else { 0.0 };
            (2.0 * by_row + look.shared_values(other) / 2.0 + name * 0.75 + look.likeness(other) / 4.0, index)
        };
        let telling = look
            .clues(&column.name)
            .filter_map(|clue| holders.get(&clue))
            .filter(|holders| holders.len() <= MOST_SCORED / 10);
        let shortlist = if holders.is_empty() {
            (0..attributes.len()).collect_vec()
        } else {
            telling.flatten().copied().sorted().dedup().collect()
        };
        let scored = shortlist
            .into_iter()
            .map(|index| score((index, &attributes[index])))
            .filter(|(score, _)| *score >= LEAST_SCORE);
        scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(MOST_LISTED).map(|(_, index)| index).collect()
    };
    scene.dataset.columns.par_iter().enumerate().map(rank_one).collect()
}
