//! Pairs rows with records one to one where their keys repeat: equal ones first, then the most alike.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Matches;
use crate::Result;
use crate::table::{Column, NO_ROW, Row};
use crate::values::canonical_hashes;

/// Comparing every row with every record of a key costs their product. Past this, they pair in order.
const MOST_COMPARISONS: usize = 4096;
/// Rows on each side from which it is learnt which columns correspond.
const LEARNING_ROWS: usize = 1000;

/// The records and rows of the keys that either side repeats, each with its key's first row, by key.
pub struct Contest {
    records: Vec<(Row, Row)>,
    rows: Vec<(Row, Row)>,
}

impl Contest {
    pub fn of(matches: &Matches) -> Self {
        let mut contested: HashSet<Row> = matches.groups.repeating().map(|(first, _)| first).collect();
        contested.retain(|&first| matches.record_of[first as usize] != NO_ROW);
        let repeats_record =
            |&(&row, record): &(&Row, Row)| row != NO_ROW && matches.record_of[row as usize] != record;
        contested.extend(matches.row_of.iter().zip(0..).filter(repeats_record).map(|(row, _)| row));
        let members = |keys: &[Row]| {
            keys.iter().copied().zip(0..).filter(|(key, _)| contested.contains(key)).sorted().collect()
        };
        Self { records: members(&matches.row_of), rows: members(&matches.groups.first) }
    }

    /// The attributes and columns that mostly hold the same values under the same key.
    pub fn corresponding(
        &self,
        attributes: &[&Column],
        columns: &[&Column],
    ) -> Result<Vec<(Column, Column)>> {
        let cells = |members: &[(Row, Row)], column: &Column| -> Result<HashSet<(Row, u64)>> {
            let members = &members[..members.len().min(LEARNING_ROWS)];
            let hashes = canonical_hashes(&column.take(&numbers(members))?)?;
            Ok(members.iter().map(|member| member.0).zip(hashes).filter(|cell| cell.1 != 0).collect())
        };
        let held: Vec<_> =
            attributes.iter().map(|attribute| cells(&self.records, attribute)).try_collect()?;
        let mut pairs = Vec::new();
        for &column in columns {
            let given = cells(&self.rows, column)?;
            let shared = |index: &usize| held[*index].intersection(&given).count();
            let best = (0..held.len()).min_by_key(|index| Reverse(shared(index)));
            let best = best.filter(|index| shared(index) * 2 > given.len().min(held[*index].len()));
            pairs.extend(best.map(|index| (attributes[index].clone(), column.clone())));
        }
        Ok(pairs)
    }

    /// Rewrites `row_of` so that no row serves two records. `compared` pairs attributes with columns.
    pub fn settle(&self, compared: &[(Column, Column)], row_of: &mut [Row]) -> Result<()> {
        let records = Side::new(&self.records, compared.iter().map(|pair| &pair.0))?;
        let rows = Side::new(&self.rows, compared.iter().map(|pair| &pair.1))?;
        self.records.iter().for_each(|&(_, record)| row_of[record as usize] = NO_ROW);
        for (mut ours, mut theirs) in runs(&self.records).zip(runs(&self.rows)) {
            let mut pair =
                |record: usize, row: usize| row_of[self.records[record].1 as usize] = self.rows[row].1;
            pair_equal(&mut ours, &mut theirs, &records.written, &rows.written, &mut pair);
            pair_equal(&mut ours, &mut theirs, &records.meant, &rows.meant, &mut pair);
            if ours.len() * theirs.len() > MOST_COMPARISONS {
                ours.iter().zip(&theirs).for_each(|(&record, &row)| pair(record, row));
                continue;
            }
            let equal_cells = |record: usize, row: usize| {
                records.cells.iter().zip(&rows.cells).filter(|(a, b)| a[record] == b[row]).count()
            };
            let options = ours.iter().copied().cartesian_product(theirs.iter().copied());
            for (record, row) in
                options.sorted_by_cached_key(|&(record, row)| Reverse(equal_cells(record, row)))
            {
                if ours.contains(&record) && theirs.contains(&row) {
                    ours.retain(|&other| other != record);
                    theirs.retain(|&other| other != row);
                    pair(record, row);
                }
            }
        }
        Ok(())
    }
}

/// Hashes of one side's contestants.
struct Side {
    /// Of each cell's canonical form, by column.
    cells: Vec<Vec<u64>>,
    /// Of the whole row as written, and in canonical form.
    written: Vec<u64>,
    meant: Vec<u64>,
}

impl Side {
    fn new<'a>(members: &[(Row, Row)], columns: impl Iterator<Item = &'a Column>) -> Result<Self> {
        let mut side =
            Self { cells: Vec::new(), written: vec![0; members.len()], meant: vec![0; members.len()] };
        let mix = |rows: &mut [u64], cells: &[u64]| {
            rows.iter_mut()
                .zip(cells)
                .for_each(|(row, cell)| *row = xxh3_64_with_seed(&cell.to_le_bytes(), *row));
        };
        for column in columns {
            let column = column.take(&numbers(members))?;
            let cells = canonical_hashes(&column)?;
            mix(&mut side.written, &column.map_rows(|text| xxh3_64(text.as_bytes()))?);
            mix(&mut side.meant, &cells);
            side.cells.push(cells);
        }
        Ok(side)
    }
}

fn numbers(members: &[(Row, Row)]) -> Vec<Row> {
    members.iter().map(|member| member.1).collect()
}

/// For each key, the positions of its members.
fn runs(members: &[(Row, Row)]) -> impl Iterator<Item = Vec<usize>> {
    members.chunk_by(|a, b| a.0 == b.0).scan(0, |end, run| {
        *end += run.len();
        Some((*end - run.len()..*end).collect())
    })
}

/// Pairs those with equal hashes, in order, and leaves the rest in the lists.
fn pair_equal(
    ours: &mut Vec<usize>,
    theirs: &mut Vec<usize>,
    our_hashes: &[u64],
    their_hashes: &[u64],
    pair: &mut impl FnMut(usize, usize),
) {
    let mut waiting: HashMap<u64, VecDeque<usize>> = HashMap::default();
    theirs.iter().for_each(|&row| waiting.entry(their_hashes[row]).or_default().push_back(row));
    ours.retain(|&record| {
        let row = waiting.get_mut(&our_hashes[record]).and_then(VecDeque::pop_front);
        row.map(|row| pair(record, row)).is_none()
    });
    *theirs = waiting.into_values().flatten().sorted().collect();
}
