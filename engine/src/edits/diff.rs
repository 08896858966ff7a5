//! Works out what a person did to a source, from the working copy that they saved.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::finder::Source;
use super::leftovers::{pair_leftovers, unpaired};
use super::pair::Pair;
use super::{Cells, EditError, Operation, Value};
use crate::compare::{Alignment, CompareOptions, unequal};
use crate::master::Draft;
use crate::profile::{Dataset, TypedColumn};
use crate::propose::settle_formats;
use crate::table::{NO_ROW, Row};
use crate::values::BaseType;
use crate::wording::count;
use crate::{Engine, Result, Settings, names};

#[derive(Default)]
pub(super) struct Diff {
    /// The ids of the columns that name rows.
    pub key: Vec<String>,
    /// Each with its row in the source.
    pub operations: Vec<(Operation, Option<Row>)>,
    pub warnings: Vec<String>,
}

/// What earlier edits have made of the source. A copy of the working data has all that too.
pub(super) struct Earlier<'a> {
    /// The ids of renamed columns, by their new names.
    pub renamed: HashMap<String, String>,
    /// By the source's column.
    pub cells: HashMap<usize, Vec<(Row, &'a str)>>,
}

/// How the copy's first row must be read, if it was not read as the source's was.
pub fn header_of_copy(source: &Dataset, copy: &Dataset) -> Result<Option<bool>> {
    let (has_header, mut alike) = (source.file.reading.header, 0);
    if has_header == copy.file.reading.header || copy.rows() + usize::from(!has_header) == 0 {
        return Ok(None);
    }
    for (ours, theirs) in source.columns.iter().zip(&copy.columns) {
        alike += usize::from(match has_header {
            true => source.find(&theirs.raw.cell(0)?).is_some(),
            false => !ours.raw.find(1, |text| text == theirs.name)?.is_empty(),
        });
    }
    Ok((alike * 2 >= source.columns.len().min(copy.columns.len())).then_some(has_header))
}

impl super::Edits {
    /// Says that a file has a header after all, if its first row has the names that these edits know.
    pub fn header_of(&self, source: &Dataset) -> Result<Option<bool>> {
        if source.file.reading.header || source.rows() == 0 {
            return Ok(None);
        }
        let first: Vec<String> = source.columns.iter().map(|column| column.raw.cell(0)).try_collect()?;
        Ok((first.iter().filter(|cell| self.columns.contains(cell)).count() * 2 >= first.len())
            .then_some(true))
    }
}

impl Diff {
    pub fn new(
        engine: &Engine,
        source: &Source,
        copy: Dataset,
        key: &[String],
        earlier: &Earlier,
        settings: &Settings,
    ) -> Result<Self> {
        // A person saw the columns' names, not their ids.
        let mut both = [source.dataset.clone(), copy];
        both[0]
            .columns
            .iter_mut()
            .filter(|column| column.named)
            .for_each(|column| column.id.clone_from(&column.name));
        for (name, id) in &earlier.renamed {
            if let Some(position) = source.dataset.find(id)
                && both[1].find(name).is_some()
                && both[1].find(&both[0].columns[position].id).is_none()
            {
                let column = &mut both[0].columns[position];
                (column.id, column.name, column.named) = (name.clone(), name.clone(), true);
            }
        }
        let given: Vec<usize> = key.iter().map(|name| source.dataset.position(name)).try_collect()?;
        if given.is_empty() {
            engine.find_keys(&mut both[0], settings, 1)?;
        }
        let is_found = |&position: &usize| both[1].find(&both[0].columns[position].id).is_some();
        if !given.iter().chain(both[0].key()).all(is_found) {
            engine.find_keys(&mut both[1], settings, 1)?;
        }
        settle_formats(engine, &[], &mut both, 0..2, settings)?;
        let [ours, copy] = both;
        engine.start("Pairing rows")?;
        let options = CompareOptions { key: ours.ids(&given), same_feed: true, ..CompareOptions::default() };
        let Alignment { columns, key, mut partner, has_repeats, .. } =
            Alignment::find(engine, &Draft::of(ours.clone())?, &copy, &options, settings)?;
        if columns.is_empty() {
            return Err(EditError::Unrelated { original: ours.label(), working: copy.label() }.into());
        }
        let is_sound = !given.is_empty()
            || ours.keys.first().is_some_and(|found| found.is_meaningful() && found.positions == key);
        let key = if is_sound && key.iter().all(|part| columns.iter().any(|pair| pair.0 == *part)) {
            key
        } else {
            Vec::new()
        };

        let pair = |&(left, right): &(usize, usize)| {
            Pair::new([&ours, &copy], [left, right], key.contains(&left), &partner)
        };
        let pairs: Vec<Pair> = columns.par_iter().map(pair).collect::<Result<_>>()?;
        // Rounded keys pair by accident, if at all.
        if pairs.iter().any(|pair| {
            pair.is_key && is_rounded(&ours.columns[pair.positions[0]], &copy.columns[pair.positions[1]])
        }) {
            partner.fill(NO_ROW);
        }
        // Of several rows with one key, the alignment may have passed over one that a spreadsheet only respelled.
        let mut doubted = Vec::new();
        for Pair { cells: [ours, theirs], saving, .. } in pairs.iter().filter(|_| has_repeats) {
            for row in unequal(ours, theirs, &partner, |before, after| saving.explains(before, after))? {
                doubted.push((row, std::mem::replace(&mut partner[row as usize], NO_ROW)));
            }
        }
        if !earlier.cells.is_empty() {
            let edited = |pair: &Pair| {
                pair.cells[0].patched(earlier.cells.get(&pair.positions[0]).map_or(&[], Vec::as_slice))
            };
            let edited =
                |pair: &Pair| Ok(Pair { cells: [edited(pair)?, pair.cells[1].clone()], ..pair.clone() });
            pair_leftovers(
                &pairs.iter().map(edited).collect::<Result<Vec<_>>>()?,
                &mut partner,
                copy.rows(),
                &doubted,
            )?;
        }
        pair_leftovers(&pairs, &mut partner, copy.rows(), &doubted)?;
        engine.start("Comparing cells")?;
        let mut diff = Self { key: source.dataset.ids(&key), ..Self::default() };
        let added = diff.columns(source, &copy, &pairs, &earlier.renamed);
        Rows { source, copy: &copy, pairs: &pairs, added: &added, key: &key }.describe(partner, &mut diff)?;
        Ok(diff)
    }

    /// Records what became of the columns, and gives the positions and ids of the new ones.
    fn columns(
        &mut self,
        source: &Source,
        copy: &Dataset,
        pairs: &[Pair],
        renamed: &HashMap<String, String>,
    ) -> Vec<(usize, String)> {
        let (own, mut ids) = (&source.dataset.columns, names::Namer::default());
        own.iter().for_each(|column| drop(ids.claim(&column.id)));
        let (mut added, mut after) = (Vec::new(), None);
        for (position, column) in copy.columns.iter().enumerate() {
            let id = match pairs.iter().find(|pair| pair.positions[1] == position) {
                Some(pair) => {
                    let old = &own[pair.positions[0]];
                    let is_kept = pair.saving.explains(&old.name, &column.name) || old.id == column.name;
                    if column.named && !is_kept {
                        self.operations.push((
                            Operation::RenameColumn { column: old.id.clone(), name: column.name.clone() },
                            None,
                        ));
                    }
                    old.id.clone()
                }
                None => {
                    let known = renamed.get(&column.name).filter(|id| source.dataset.find(id).is_none());
                    let id = ids.claim(known.unwrap_or(&column.id));
                    self.operations
                        .push((Operation::InsertColumn { column: id.clone(), after: after.clone() }, None));
                    let rename =
                        |_| Operation::RenameColumn { column: id.clone(), name: column.name.clone() };
                    self.operations.extend(known.map(rename).map(|operation| (operation, None)));
                    added.push((position, id.clone()));
                    id
                }
            };
            after = Some(id);
        }
        let deleted = own
            .iter()
            .enumerate()
            .filter(|(position, _)| pairs.iter().all(|pair| pair.positions[0] != *position));
        self.operations
            .extend(deleted.map(|(_, column)| (Operation::DeleteColumn { column: column.id.clone() }, None)));
        added
    }
}

/// Whether a column of long numbers has lost their last digits.
fn is_rounded(ours: &TypedColumn, theirs: &TypedColumn) -> bool {
    ours.values.matches_as == BaseType::Decimal
        && (theirs.tally.rounded > ours.tally.rounded
            || (ours.values.extent.digits > 15 && theirs.statistics.distinct < theirs.statistics.filled))
}

/// Turns paired rows into operations.
struct Rows<'a> {
    source: &'a Source<'a>,
    copy: &'a Dataset,
    pairs: &'a [Pair],
    added: &'a [(usize, String)],
    key: &'a [usize],
}

/// A source row's changed cells: the column's id, and the value before and after.
type Changes<'a> = HashMap<Row, Vec<(&'a str, Value, Value)>>;

impl Rows<'_> {
    fn describe(&self, mut partner: Vec<Row>, Diff { operations, warnings, .. }: &mut Diff) -> Result<()> {
        let mut changes = self.changes(&partner, warnings)?;
        self.unpair_clashing_keys(&mut changes, &mut partner)?;
        let deleted = partner.iter().positions(|&row| row == NO_ROW).map(|row| row as Row).collect_vec();
        let changed: HashSet<Row> = deleted.iter().chain(changes.keys()).copied().collect();
        for (position, id) in self.added {
            let cells =
                self.copy.columns[*position].raw.take(&partner)?.find(usize::MAX, |text| !text.is_empty())?;
            cells.into_iter().for_each(|(row, text)| {
                changes.entry(row).or_default().push((id, Value::default(), Value::from(&*text)))
            });
        }

        let common = self.pairs.iter().map(|pair| pair.positions[0]).collect_vec();
        let rows = changes.keys().chain(&deleted).copied().sorted().collect_vec();
        let names = self.source.name(&rows, self.key, &common, |row| changed.contains(&row))?;
        let ids = self.source.dataset.ids(self.key);
        let rekeyed =
            changes.iter().filter(|(_, cells)| cells.iter().any(|cell| ids.iter().any(|id| id == cell.0)));
        let remembered = rekeyed.map(|(row, _)| *row).chain(deleted).collect_vec();
        let contents = self.source.cells(&(0..self.source.styles.len()).collect_vec(), &remembered)?;
        let mut contents: HashMap<Row, Cells> = remembered.into_iter().zip(contents).collect();
        for (row, name) in rows.into_iter().zip(names) {
            let held = contents.remove(&row).unwrap_or_default();
            match changes.remove(&row) {
                Some(cells) => operations.extend(cells.into_iter().map(|(column, from, to)| {
                    (Operation::update(&name, column, [from, to], &held), Some(row))
                })),
                None => operations.push((Operation::DeleteRow { row: name, cells: held }, Some(row))),
            }
        }
        let inserted = self.inserted(&unpaired(&partner, self.copy.rows()))?;
        let names = self.source.name_new(&inserted, self.key, &common)?;
        operations.extend(
            names.into_iter().zip(inserted).map(|(row, cells)| (Operation::InsertRow { row, cells }, None)),
        );
        Ok(())
    }

    fn changes(&self, partner: &[Row], warnings: &mut Vec<String>) -> Result<Changes<'_>> {
        let column = |pair: &Pair| -> Result<(Vec<_>, Option<String>)> {
            let ([ours, theirs], own) = (&pair.cells, &self.source.dataset.columns[pair.positions[0]]);
            let mut rows =
                unequal(ours, theirs, partner, |before, after| pair.saving.explains(before, after))?;
            let misread = pair.excuse_misread(&mut rows, partner)?;
            let warning = format!(
                "In `{}`, {} changed as a spreadsheet of another country would misread them, and are no edits",
                own.name,
                count(misread, "cell")
            );
            let after = theirs
                .take(&rows.iter().map(|&row| partner[row as usize]).collect_vec())?
                .map_rows(|text| pair.adopt(text))?;
            let cells = rows.iter().zip(self.source.values(pair.positions[0], &rows)?.into_iter().zip(after));
            let cells = cells
                .filter(|(_, (from, to))| from != to)
                .map(|(&row, (from, to))| (row, (own.id.as_str(), from, to)));
            Ok((cells.collect(), (misread > 0).then_some(warning)))
        };
        let mut changes = Changes::default();
        for (cells, warning) in self.pairs.par_iter().map(column).collect::<Result<Vec<_>>>()? {
            cells.into_iter().for_each(|(row, change)| changes.entry(row).or_default().push(change));
            warnings.extend(warning);
        }
        Ok(changes)
    }

    /// A key that becomes another row's is no correction: that row was deleted, and a second inserted.
    fn unpair_clashing_keys(&self, changes: &mut Changes, partner: &mut [Row]) -> Result<()> {
        let ids = self.source.dataset.ids(self.key);
        let is_key = |id: &str| ids.iter().any(|part| part == id);
        let rows = changes
            .iter()
            .filter(|(_, cells)| cells.iter().any(|cell| is_key(cell.0)))
            .map(|(row, _)| *row)
            .collect_vec();
        let mut keys = self.source.cells(self.key, &rows)?;
        for (key, row) in keys.iter_mut().zip(&rows) {
            changes[row].iter().filter(|cell| is_key(cell.0)).for_each(|(id, _, to)| key.set(id, to.clone()));
        }
        for (row, found) in rows.iter().zip(self.source.find_own(&keys.iter().collect_vec())?) {
            if found.exact.iter().any(|other| other != row) {
                partner[*row as usize] = NO_ROW;
                changes.remove(row);
            }
        }
        Ok(())
    }

    fn inserted(&self, rows: &[Row]) -> Result<Vec<Cells>> {
        let mut columns = Vec::new();
        for pair in self.pairs {
            let id = &self.source.dataset.columns[pair.positions[0]].id;
            columns.push((id, pair.cells[1].take(rows)?.map_rows(|text| pair.adopt(text))?.into_iter()));
        }
        for (position, id) in self.added {
            columns.push((
                id,
                self.copy.columns[*position].raw.take(rows)?.map_rows(|text| Value::from(text))?.into_iter(),
            ));
        }
        let row =
            |_| columns.iter_mut().filter_map(|(id, values)| Some(((*id).clone(), values.next()?))).collect();
        Ok(rows.iter().map(row).collect())
    }
}
