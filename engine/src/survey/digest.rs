//! What a survey keeps of a file: a sketch of each column in memory, and a hash of each cell on disk.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};
use xxhash_rust::xxh3::xxh3_128;

use super::estate::{Entry, Estate};
use super::{Survey, Unread};
use crate::export::ExportError;
use crate::profile::{Dataset, Role, TypedColumn, is_generic, is_named_as_id, stem};
use crate::propose::{SHORT_NUMBER, crowding, refers_to};
use crate::read::{ReadError, ReadOptions, Reason};
use crate::values::{BaseType, canonical_hashes};
use crate::versions::{is_dated, lasting_words};
use crate::{Engine, Error, Result, Settings, names};

/// Rises whenever the same bytes would give another digest.
const FORMAT: u32 = 1;
/// Values in a sketch. A column that mostly refers to another shows that in far fewer.
const SKETCHED: usize = 64;
/// Letters in a code so short that unrelated lists have it too.
pub(super) const SHORT_CODE: usize = 4;
/// More lines than this above the header may be a table of their own.
const TITLE_LINES: usize = 2;
/// Further columns by which a feed can be recognised, besides its key.
const MOST_HANDLES: usize = 8;

pub(super) const HAS_MORE: &str = "It stays, because it holds more than the table that was read";

#[derive(Serialize, Deserialize)]
pub(super) struct Digest {
    pub file: String,
    pub rows: usize,
    /// Empty if only whole rows tell its rows apart.
    pub key: Vec<usize>,
    pub columns: Vec<Sketch>,
    pub has_more: bool,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub is_reused: bool,
    /// Its file on the shelf, and where the hashes start in that.
    #[serde(skip)]
    place: (PathBuf, u64),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sketch {
    pub name: String,
    /// Folded, and empty where the file has none.
    pub header: String,
    /// Whether the header says what it names, as `id` does not.
    pub is_specific: bool,
    pub role: Role,
    pub currency: Option<char>,
    /// Whether it is mostly filled, with codes or names that seldom repeat.
    pub identifies: bool,
    /// Whether it has numbers so short that any numbering has them too.
    pub is_short_number: bool,
    /// How many values there are of its values' shape, among which chance would have picked them.
    pub space: f64,
    /// The share of its different values that have one character, two, and so on, and their number.
    pub short_codes: [(f64, u64); SHORT_CODE],
    /// The lowest hashes of a column of codes or names, which are a fair sample of its values.
    pub lowest: Vec<u64>,
}

/// A file's hashes, by column and row. An empty cell has 0.
pub(super) type Hashes = Vec<Vec<u64>>;

/// Where digests are kept.
pub(super) struct Shelf<'a> {
    folder: PathBuf,
    settings: &'a Settings,
    _temporary: Option<TempDir>,
}

/// Whether a file has other sheets, or more above its header than a title.
pub(super) fn has_more(dataset: &Dataset) -> bool {
    let reading = &dataset.file.reading;
    let above = reading.left_out.iter().filter(|line| matches!(line.reason, Reason::Title | Reason::Comment));
    reading.sheets.len() > 1 || above.count() > TITLE_LINES
}

impl Sketch {
    fn new(column: &TypedColumn, hashes: &[u64], is_key: bool, settings: &Settings) -> Result<Self> {
        let (statistics, is_nominal) =
            (&column.statistics, matches!(column.role, Role::Identifier | Role::FreeText));
        let identifies =
            is_nominal && statistics.is_key_like() && statistics.filled * 2 > hashes.len() as u64;
        let bound = (u64::MAX / statistics.distinct.max(1)).saturating_mul(2 * SKETCHED as u64);
        let low = hashes.iter().filter(|&&hash| is_nominal && hash != 0 && hash <= bound);
        let low: foldhash::HashSet<u64> = low.copied().collect();
        let crowding = if is_nominal && (identifies || is_key) { crowding(column)? } else { 1.0 };
        let mut short_codes = [(0.0, 0); SHORT_CODE];
        if is_nominal && statistics.lengths.0 <= SHORT_CODE && column.values.base == BaseType::Text {
            let lengths = column.values.shown.map_rows(str::len)?.into_iter().zip(hashes);
            let short: foldhash::HashSet<_> =
                lengths.filter(|(length, _)| (1..=SHORT_CODE).contains(length)).collect();
            for (length, count) in short.into_iter().counts_by(|(length, _)| length) {
                short_codes[length - 1] = (count as f64 / statistics.distinct as f64, count as u64);
            }
        }
        Ok(Self {
            short_codes,
            name: column.name.clone(),
            header: if column.named { names::folded(&column.name) } else { String::new() },
            is_specific: column.named && !is_generic(&column.name, settings),
            role: column.role,
            currency: column.values.currency,
            identifies,
            is_short_number: column.values.matches_as == BaseType::Decimal
                && statistics.lengths.1 < SHORT_NUMBER,
            space: statistics.distinct as f64 / crowding.max(f64::EPSILON),
            lowest: low.into_iter().k_smallest(SKETCHED).collect(),
        })
    }
}

impl Digest {
    /// The single columns that could name its rows, besides its key.
    pub fn handles(&self) -> impl Iterator<Item = usize> {
        let all = self.columns.iter().positions(|column| column.identifies);
        all.filter(|&position| self.key != [position]).take(MOST_HANDLES)
    }

    /// Its path without the file's endings.
    pub fn title(&self) -> String {
        let file = Path::new(&self.file);
        file.with_file_name(stem(file)).to_string_lossy().into_owned()
    }

    /// Equal for dated files whose paths differ only in the date, and whose columns are alike and in one order.
    pub fn series(&self) -> Option<String> {
        let layout = self.columns.iter().map(|column| (&column.header, column.role)).collect_vec();
        is_dated(&self.title()).then(|| format!("{:?} {layout:?}", lasting_words(&self.title())))
    }

    /// Equal for files with the same headers in any order. There is none unless some say something.
    pub fn signature(&self) -> Option<String> {
        let headers = self.columns.iter().map(|column| &column.header).sorted().join("\n");
        self.columns.iter().any(|column| column.is_specific).then_some(headers)
    }
}

impl<'a> Shelf<'a> {
    pub fn open(engine: &Engine, results: Option<&Path>, settings: &'a Settings) -> Result<Self> {
        let Some(results) = results else {
            let store = engine.store();
            let temporary = tempfile::tempdir_in(store.temp_dir()).map_err(|error| store.failure(error))?;
            return Ok(Self { folder: temporary.path().to_owned(), settings, _temporary: Some(temporary) });
        };
        let shelf = Self { folder: results.join(Survey::DIGESTS), settings, _temporary: None };
        fs::create_dir_all(&shelf.folder).map_err(|error| shelf.failure(error))?;
        Ok(shelf)
    }

    /// A file that cannot be read stops no other.
    pub fn digest_all(&self, engine: &Engine, estate: &Estate) -> Result<(Vec<Digest>, Vec<Unread>)> {
        let (next, total) = (AtomicUsize::new(0), estate.entries.len());
        let quiet = engine.clone().with_observer(|_| {});
        let work = || -> Result<Vec<std::result::Result<Digest, Unread>>> {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let one = |index: usize| {
                engine.report("Reading the feeds", index as u64, total as u64);
                quiet.start("").and_then(|()| self.digest(&quiet, estate, &estate.entries[index]))
            };
            let done = taken.take_while(|&index| index < total).map(one).collect::<Result<_>>();
            done.inspect_err(|_| next.store(total, Ordering::Relaxed))
        };
        // A worker that waits takes up another task, so a task for each file would leave many open. There is one
        // for each thread instead.
        let lanes: Vec<_> = engine.run(|| {
            (0..rayon::current_num_threads())
                .into_par_iter()
                .with_max_len(1)
                .map(|_| work())
                .collect::<Result<_>>()
        })?;
        let done = lanes.into_iter().flatten();
        let (mut digests, mut unread): (Vec<Digest>, Vec<Unread>) = done.partition_result();
        unread.extend(estate.unopened.iter().cloned());
        digests.sort_by(|a, b| a.file.cmp(&b.file));
        unread.sort_by(|a, b| a.file.cmp(&b.file));
        Ok((digests, unread))
    }

    pub fn keep_only(&self, digests: &[Digest]) {
        let used: foldhash::HashSet<&PathBuf> = digests.iter().map(|digest| &digest.place.0).collect();
        let shelved = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|found| found.path());
        shelved.filter(|path| !used.contains(path)).for_each(|path| drop(fs::remove_file(path)));
    }

    fn digest(
        &self,
        engine: &Engine,
        estate: &Estate,
        entry: &Entry,
    ) -> Result<std::result::Result<Digest, Unread>> {
        let identity = format!(
            "{FORMAT} {} {:?}",
            env!("CARGO_PKG_VERSION"),
            (&entry.name, &entry.stamp, self.settings)
        );
        let path = self.folder.join(format!("{:032x}", xxh3_128(identity.as_bytes())));
        if let Some(digest) = Self::recall(&path) {
            return Ok(Ok(digest));
        }
        let unread = |cause: String| Ok(Err(Unread { file: entry.name.clone(), cause }));
        let opened = estate.open(engine, entry);
        match opened.and_then(|opened| engine.run(|| self.read(engine, opened.path(), entry))) {
            Ok((digest, _)) if digest.rows == 0 => unread("it has no rows".to_owned()),
            Ok((digest, hashes)) => {
                self.keep(digest, &hashes, path).map(Ok).map_err(|error| self.failure(error))
            }
            Err(Error::Read(ReadError { line, cause, .. })) => {
                unread(line.map_or_else(|| cause.to_string(), |line| format!("line {line}: {cause}")))
            }
            Err(error @ (Error::Limit { .. } | Error::OutOfMemory)) => unread(error.to_string()),
            Err(error) => Err(error),
        }
    }

    fn read(&self, engine: &Engine, path: &Path, entry: &Entry) -> Result<(Digest, Hashes)> {
        let mut dataset = engine.dataset(path, &ReadOptions::default(), self.settings)?;
        engine.find_keys(&mut dataset, self.settings, 1)?;
        let key = dataset.keys.first().filter(|key| key.is_meaningful());
        let key = key.map(|key| key.positions.clone()).unwrap_or_default();
        let key = self.own_id(&dataset, &entry.name).map_or(key, |column| vec![column]);
        let (has_more, mut warnings) = (has_more(&dataset), dataset.reading_warnings()?);
        warnings.extend(has_more.then(|| HAS_MORE.to_owned()));
        let column = |(position, column): (usize, &TypedColumn)| {
            let hashes = canonical_hashes(&column.values.matched)?;
            Ok((Sketch::new(column, &hashes, key.contains(&position), self.settings)?, hashes))
        };
        let (columns, hashes) = dataset.columns.par_iter().enumerate().map(column).collect::<Result<_>>()?;
        let digest = Digest {
            file: entry.name.clone(),
            rows: dataset.rows(),
            key,
            columns,
            has_more,
            warnings,
            is_reused: false,
            place: Default::default(),
        };
        Ok((digest, hashes))
    }

    /// Of several unique columns, the id that says what the file is about: `settlement_no` in
    /// settlements.csv, or else a bare `id` that is more than a row's number.
    fn own_id(&self, dataset: &Dataset, file: &str) -> Option<usize> {
        let is_id = |column: &TypedColumn| {
            column.role == Role::Identifier
                && is_named_as_id(&column.name, self.settings)
                && column.statistics.filled == dataset.rows() as u64
                && !column.statistics.has_repeats()
        };
        let is_titled = |column: &TypedColumn| {
            names::words(&column.name)
                .last()
                .is_some_and(|last| refers_to(&column.name, &stem(file.as_ref()), last))
        };
        let is_bare = |column: &TypedColumn| {
            column.name.eq_ignore_ascii_case("id") && column.values.base == BaseType::Text
        };
        let find = |is_own: &dyn Fn(&TypedColumn) -> bool| {
            dataset.columns.iter().position(|column| is_id(column) && is_own(column))
        };
        find(&is_titled).or_else(|| find(&is_bare)).filter(|_| dataset.key().len() == 1)
    }

    /// One line of JSON, and then the hashes.
    fn keep(&self, digest: Digest, hashes: &Hashes, path: PathBuf) -> io::Result<Digest> {
        let (head, mut file) = (serde_json::to_string(&digest)? + "\n", NamedTempFile::new_in(&self.folder)?);
        file.write_all(head.as_bytes())?;
        hashes.iter().try_for_each(|column| file.write_all(bytemuck::cast_slice(column)))?;
        file.persist(&path)?;
        Ok(Digest { place: (path, head.len() as u64), ..digest })
    }

    fn recall(path: &Path) -> Option<Digest> {
        let (file, mut head) = (File::open(path).ok()?, String::new());
        BufReader::new(&file).read_line(&mut head).ok()?;
        let digest: Digest = serde_json::from_str(&head).ok()?;
        let length = head.len() + digest.rows * digest.columns.len() * size_of::<u64>();
        let place = (path.to_owned(), head.len() as u64);
        (file.metadata().ok()?.len() == length as u64).then_some(Digest { is_reused: true, place, ..digest })
    }

    pub fn column(&self, digest: &Digest, position: usize) -> Result<Vec<u64>> {
        let mut hashes = vec![0u64; digest.rows];
        let start = digest.place.1 + (position * size_of_val(hashes.as_slice())) as u64;
        let read = File::open(&digest.place.0).and_then(|mut file| {
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut hashes))
        });
        read.map(|()| hashes).map_err(|error| self.failure(error))
    }

    pub fn hashes(&self, digest: &Digest) -> Result<Hashes> {
        (0..digest.columns.len()).map(|position| self.column(digest, position)).collect()
    }

    fn failure(&self, cause: io::Error) -> Error {
        ExportError::Unwritable { path: self.folder.clone(), cause }.into()
    }
}
