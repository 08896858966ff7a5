//! Estimates how many values a column and an attribute share, and how many they would by chance.
//!
//! The side with fewer values is probed: some of its values are looked for in all rows of the other.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::master::Draft;
use crate::profile::{Dataset, Role, Statistics, TypedColumn};
use crate::propose::chance::Trial;
use crate::table::Column;
use crate::values::{BaseType, KeyForm, Values};
use crate::{Result, sample};

/// An overlap of one value in a few hundred still shows in this many.
const PROBED: usize = 2000;
/// No key is nearly so long, and the start of longer text is enough for an estimate.
const PROBED_BYTES: usize = 256;

/// The positions of the two sides.
pub(super) const COLUMNS: usize = 0;
pub(super) const ATTRIBUTES: usize = 1;

pub(super) struct Overlap<'a> {
    /// The dataset's columns, then the master's attributes.
    sides: [Side<'a>; 2],
}

struct Side<'a> {
    probes: Vec<Probe<'a>>,
    /// For each probed value, the probes that have it.
    owners: OnceCell<HashMap<u64, Vec<usize>>>,
    /// For each column that was scanned, how many values of each of the other side's probes it has.
    hits: RefCell<HashMap<usize, Vec<u32>>>,
}

struct Probe<'a> {
    values: &'a Values,
    statistics: &'a Statistics,
    role: Role,
    distinct: u64,
    /// Different values, in the loosest key form.
    texts: Arc<[String]>,
    /// How many of them have each shape.
    shapes: Arc<HashMap<Shape, usize>>,
}

/// A value's digits and its other characters.
type Shape = (i32, i32);

fn shape(text: &str) -> Shape {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    (digits as i32, (text.chars().count() - digits) as i32)
}

fn loose<'a>(text: &'a str, out: &'a mut String) -> &'a str {
    KeyForm::Punctuation.of(&text[..text.floor_char_boundary(PROBED_BYTES)], out)
}

impl<'a> Probe<'a> {
    fn new(values: &'a Values, statistics: &'a Statistics, role: Role, distinct: u64) -> Result<Self> {
        let column = values.keyed();
        let glance = || {
            let cells = if column.stored_values() <= 2 * PROBED {
                column.fold_values(Vec::new, |all, text, _| all.push(text.to_owned()))?.concat()
            } else {
                column.take(&sample::of_size(column.rows(), PROBED, 0))?.to_strings()?
            };
            let scratch = &mut String::new();
            let texts =
                cells.iter().map(|text| loose(text, scratch).to_owned()).filter(|text| !text.is_empty());
            let texts: Arc<[String]> = texts.sorted_unstable().dedup().collect();
            let shapes = texts.iter().map(|text| shape(text)).counts().into_iter().collect();
            Ok((texts, Arc::new(shapes)))
        };
        let bytes =
            |(texts, _): &(Arc<[String]>, _)| texts.iter().map(|text| text.len() + size_of::<String>()).sum();
        let (texts, shapes) = column.store().recall(("probe", column), bytes, glance)?;
        Ok(Self { values, statistics, role, distinct: distinct.max(texts.len() as u64), texts, shapes })
    }

    fn has_numbers(&self) -> bool {
        self.values.matches_as == BaseType::Decimal || self.shapes.keys().any(|&(_, others)| others == 0)
    }

    /// The chance that this column holds a value, if it knew only the value's shape and size.
    fn density_at(&self, text: &str, is_amount: bool) -> f64 {
        let (digits, others) = shape(text);
        let alike =
            self.shapes.get(&(digits, others)).map_or(0.0, |&count| count as f64 / self.texts.len() as f64);
        let by_shape = alike * self.distinct as f64 / (10f64.powi(digits) * 26f64.powi(others));
        // Numbering that starts near 1, and amounts, fill their range: `7` is in most tables.
        let [min, max, value] = [self.statistics.min.as_deref(), self.statistics.max.as_deref(), Some(text)]
            .map(|end| end?.parse::<i64>().ok());
        let by_range = match (min, max, value) {
            (Some(min), Some(max), Some(value))
                if (min..=max).contains(&value) && (is_amount || min <= max / 2 + 1) =>
            {
                self.distinct as f64 / (max as f64 - min as f64 + 1.0)
            }
            _ => 0.0,
        };
        by_shape.max(by_range).min(1.0)
    }
}

/// The chance that a column holds a value which merely looks like its own.
pub fn crowding(column: &TypedColumn) -> Result<f64> {
    let probe = Probe::new(&column.values, &column.statistics, column.role, column.statistics.distinct)?;
    let densities = probe.texts.iter().map(|text| probe.density_at(text, false));
    Ok(densities.sum::<f64>() / probe.texts.len().max(1) as f64)
}

impl<'a> Overlap<'a> {
    pub fn new(draft: &'a Draft, dataset: &'a Dataset) -> Result<Self> {
        let columns = dataset
            .columns
            .par_iter()
            .map(|it| Probe::new(&it.values, &it.statistics, it.role, it.statistics.distinct));
        let attributes = draft
            .attributes
            .par_iter()
            .map(|it| Probe::new(&it.values, &it.statistics, it.role, it.distinct));
        let side = |probes| Side { probes, owners: OnceCell::new(), hits: RefCell::default() };
        Ok(Self { sides: [side(columns.collect::<Result<_>>()?), side(attributes.collect::<Result<_>>()?)] })
    }

    /// Whether their types leave room for equal values.
    pub fn could_share(&self, column: usize, attribute: usize) -> bool {
        let (ours, theirs) = (&self.sides[0].probes[column], &self.sides[1].probes[attribute]);
        let allows =
            |a: &Probe, b: &Probe| a.distinct > 0 && (a.values.base != BaseType::Decimal || b.has_numbers());
        allows(ours, theirs)
            && allows(theirs, ours)
            && ours.values.matches_as.is_date() == theirs.values.matches_as.is_date()
    }

    /// Those of one side whose values start (`true`) or end most values of `whole` on the other side.
    pub fn affixes(&self, side: usize, whole: usize) -> impl Iterator<Item = (usize, bool)> {
        const GLANCED: usize = 20;
        let texts = &self.sides[1 - side].probes[whole].texts;
        let wholes = texts.iter().step_by(texts.len().div_ceil(GLANCED).max(1));
        self.sides[side].probes.iter().enumerate().cartesian_product([true, false]).filter_map(
            move |((position, probe), leads)| {
                let fits = |whole: &&String| {
                    probe.texts.iter().any(|part| {
                        part.len() < whole.len()
                            && if leads { whole.starts_with(part) } else { whole.ends_with(part) }
                    })
                };
                (probe.role <= Role::FreeText && wholes.clone().filter(fits).count() * 2 > wholes.len())
                    .then_some((position, leads))
            },
        )
    }

    /// (side, position) of the one with fewer values, then of the other.
    fn by_size(&self, column: usize, attribute: usize) -> [(usize, usize); 2] {
        let fewer_here = self.sides[0].probes[column].distinct <= self.sides[1].probes[attribute].distinct;
        if fewer_here { [(0, column), (1, attribute)] } else { [(1, attribute), (0, column)] }
    }

    /// Roughly how many distinct values both have.
    pub fn shared(&self, column: usize, attribute: usize) -> Result<f64> {
        let [(small_side, small), (large_side, large)] = self.by_size(column, attribute);
        let (probing, scanned) = (&self.sides[small_side], &self.sides[large_side]);
        if !scanned.hits.borrow().contains_key(&large) {
            scanned.hits.borrow_mut().insert(large, probing.found_in(scanned.probes[large].values.keyed())?);
        }
        let probe = &probing.probes[small];
        Ok(f64::from(scanned.hits.borrow()[&large][small]) / probe.texts.len().max(1) as f64
            * probe.distinct as f64)
    }

    /// `shared` values against the number that values of these shapes would share by chance.
    pub fn trial(&self, column: usize, attribute: usize, shared: f64) -> Trial {
        let [small, large] =
            self.by_size(column, attribute).map(|(side, position)| &self.sides[side].probes[position]);
        let is_amount = small.role.max(large.role) >= Role::Quantity;
        let by_chance = small.texts.iter().map(|text| large.density_at(text, is_amount)).sum::<f64>()
            / small.texts.len().max(1) as f64;
        Trial { held: shared, tried: shared.max(small.distinct as f64), by_chance }
    }
}

impl Side<'_> {
    /// For each probe, how many of its values the column has.
    fn found_in(&self, column: &Column) -> Result<Vec<u32>> {
        let probed = self.probes.iter().map(|probe| probe.values.keyed()).collect_vec();
        column.store().recall(
            ("hits", column, probed),
            |hits: &Vec<u32>| size_of_val(&hits[..]),
            || self.count_in(column),
        )
    }

    fn count_in(&self, column: &Column) -> Result<Vec<u32>> {
        let owners = self.owners.get_or_init(|| {
            let mut owners: HashMap<u64, Vec<usize>> = HashMap::default();
            for (position, probe) in self.probes.iter().enumerate() {
                probe
                    .texts
                    .iter()
                    .for_each(|text| owners.entry(xxh3_64(text.as_bytes())).or_default().push(position));
            }
            owners
        });
        let start = || (HashSet::<u64>::default(), String::new());
        let parts = column.fold_values(start, |(seen, scratch), text, _| {
            let hash = xxh3_64(loose(text, scratch).as_bytes());
            if owners.contains_key(&hash) {
                seen.insert(hash);
            }
        })?;
        let mut hits = vec![0; self.probes.len()];
        let seen: HashSet<u64> = parts.into_iter().flat_map(|(seen, _)| seen).collect();
        seen.iter().flat_map(|hash| &owners[hash]).for_each(|&probe| hits[probe] += 1);
        Ok(hits)
    }
}
