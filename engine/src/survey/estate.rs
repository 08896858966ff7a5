//! The files of a folder tree or a zip.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use tempfile::TempPath;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::{Survey, Unread};
use crate::read::{Cause, ReadError, is_overpacked};
use crate::{Engine, Error, Result};

/// Endings of files that lie among feeds and are none. Any other file is tried.
const NO_TABLES: [&str; 22] = [
    "doc", "docx", "gif", "htm", "html", "ini", "jpeg", "jpg", "json", "log", "md", "pdf", "png", "pptx",
    "py", "sh", "sql", "svg", "toml", "xml", "yaml", "yml",
];

#[derive(Default)]
pub struct Estate {
    /// In the order of their names.
    pub entries: Vec<Entry>,
    /// Folders and links that could not be opened.
    pub unopened: Vec<Unread>,
    pub passed_over: Vec<String>,
    zip: Option<Mutex<ZipArchive<File>>>,
}

pub struct Entry {
    /// From the root, with `/` between folders.
    pub name: String,
    /// Changes whenever its bytes do.
    pub(super) stamp: String,
    place: Place,
}

enum Place {
    File(PathBuf),
    Zipped(usize),
}

/// A file that can be read for as long as this lives.
pub enum Opened<'a> {
    Own(&'a Path),
    Unpacked(TempPath),
}

impl Estate {
    /// A bank's feeds are counted in thousands. More files than this are a whole disk.
    pub const MOST_FILES: usize = 100_000;

    pub fn list(root: &Path) -> Result<Self> {
        let refused = |cause: Cause| Error::from(ReadError { file: root.to_owned(), line: None, cause });
        let real = root.canonicalize().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => refused(Cause::Missing),
            _ => refused(Cause::Io(error)),
        })?;
        let mut estate = Self::default();
        if real.is_dir() {
            estate.walk(&real)?;
        } else {
            let is_named_zip = root.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
            match ZipArchive::new(File::open(&real).map_err(|error| refused(Cause::Io(error)))?) {
                Ok(zip) if zip.index_for_name("xl/workbook.xml").is_none() => estate.open_zip(zip)?,
                Err(error) if is_named_zip => {
                    return Err(refused(Cause::Damaged { format: "zip", detail: error.to_string() }));
                }
                _ => {}
            }
        }
        if estate.entries.is_empty() {
            return Err(Error::NoEstate(root.to_owned()));
        }
        Ok(estate.sorted())
    }

    /// Files that are kept elsewhere than their names say. Each has its name, a stamp that changes
    /// whenever its bytes do, and its place.
    pub fn of(
        files: Vec<(String, String, PathBuf)>,
        unopened: Vec<Unread>,
        passed_over: Vec<String>,
    ) -> Result<Self> {
        check_count(files.len())?;
        let entries =
            files.into_iter().map(|(name, stamp, path)| Entry { name, stamp, place: Place::File(path) });
        Ok(Self { entries: entries.collect(), unopened, passed_over, zip: None }.sorted())
    }

    fn sorted(mut self) -> Self {
        // A list of files to delete must name each beyond doubt.
        let clashes: HashSet<String> =
            self.entries.iter().map(|entry| entry.name.clone()).duplicates().collect();
        self.entries.retain(|entry| !clashes.contains(&entry.name));
        self.unopened.extend(
            clashes.into_iter().map(|file| Unread { file, cause: "several files have this name".to_owned() }),
        );
        self.entries.sort_by(|a, b| a.name.cmp(&b.name));
        self.passed_over.sort();
        self
    }

    fn walk(&mut self, root: &Path) -> Result<()> {
        let name_of = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
        let is_result = |path: &Path| {
            Survey::FILES.iter().any(|own| path.ends_with(own))
                && path.with_file_name(Survey::DIGESTS).is_dir()
        };
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        let mut files = Vec::new();
        for found in walk.filter_entry(|found| !is_hidden(&name_of(found.path())) && !is_result(found.path()))
        {
            match found {
                Ok(found) if found.file_type().is_file() => files.push(found.into_path()),
                Ok(_) => {}
                Err(error) => self.unopened.push(Unread {
                    file: error.path().map(name_of).unwrap_or_default(),
                    cause: error.io_error().map_or("it is a link to a folder above it".to_owned(), |cause| {
                        format!("cannot be read: {cause}")
                    }),
                }),
            }
            check_count(files.len())?;
        }
        // A link is no second copy: retiring the file that it leads to would lose both.
        let real = files.into_iter().map(|path| (path.canonicalize().unwrap_or_else(|_| path.clone()), path));
        let mut seen = HashSet::new();
        for (real, path) in real.sorted_by_key(|(real, path)| real != path) {
            let stamp = path
                .metadata()
                .map(|found| (found.len(), found.modified().ok(), found.ctime(), found.ctime_nsec()))
                .ok();
            match seen.insert(real.clone()) {
                true => self.add(name_of(&path), format!("{real:?} {stamp:?}"), Place::File(path)),
                false => self.passed_over.push(name_of(&path)),
            }
        }
        Ok(())
    }

    fn open_zip(&mut self, mut zip: ZipArchive<File>) -> Result<()> {
        check_count(zip.len())?;
        for index in 0..zip.len() {
            let file =
                zip.name_for_index(index).and_then(std::result::Result::ok).unwrap_or_default().into_owned();
            let packed = match zip.by_index_raw(index) {
                Ok(packed) => packed,
                Err(error) => {
                    self.unopened.push(Unread { file, cause: error.to_string() });
                    continue;
                }
            };
            let name = packed.mangled_name().unwrap_or_default().to_string_lossy().into_owned();
            if packed.is_file() && !is_hidden(&name) {
                self.add(name, format!("{} {}", packed.size(), packed.crc32()), Place::Zipped(index));
            }
        }
        self.zip = Some(Mutex::new(zip));
        Ok(())
    }

    fn add(&mut self, name: String, stamp: String, place: Place) {
        match is_table_name(&name) {
            true => self.entries.push(Entry { name, stamp, place }),
            false => self.passed_over.push(name),
        }
    }

    pub fn open<'a>(&self, engine: &Engine, entry: &'a Entry) -> Result<Opened<'a>> {
        let refused =
            |cause: Cause| Error::from(ReadError { file: entry.name.clone().into(), line: None, cause });
        let damaged = |detail: String| refused(Cause::Damaged { format: "zip", detail });
        let (index, zip) = match (&entry.place, &self.zip) {
            (Place::File(path), _) => return Ok(Opened::Own(path)),
            (Place::Zipped(index), Some(zip)) => (*index, zip),
            (Place::Zipped(_), None) => return Err(refused(Cause::Missing)),
        };
        let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
        let packed = zip.by_index(index).map_err(|error| damaged(error.to_string()))?;
        let (size, store) = (packed.size(), engine.store());
        if is_overpacked(size, packed.compressed_size()) {
            return Err(refused(Cause::Expansion));
        }
        let mut file =
            tempfile::NamedTempFile::new_in(store.temp_dir()).map_err(|error| store.failure(error))?;
        match io::copy(&mut packed.take(size + 1), &mut file) {
            Ok(copied) if copied == size => Ok(Opened::Unpacked(file.into_temp_path())),
            Ok(_) => Err(damaged("it is not of the size that the zip states".to_owned())),
            Err(error) if error.kind() == io::ErrorKind::StorageFull => Err(store.failure(error)),
            Err(error) => Err(damaged(error.to_string())),
        }
    }
}

impl Opened<'_> {
    pub fn path(&self) -> &Path {
        match self {
            Self::Own(path) => path,
            Self::Unpacked(path) => path,
        }
    }
}

/// Whether a file's ending leaves it possible that it is a table.
pub fn is_table_name(name: &str) -> bool {
    name.rsplit_once('.').is_none_or(|(_, ending)| !NO_TABLES.contains(&&*ending.to_lowercase()))
}

/// Also a spreadsheet's lock files, and what a Mac adds to a zip.
pub fn is_hidden(name: &str) -> bool {
    name.split('/').any(|part| part.starts_with(['.', '~']) || part == "__MACOSX")
}

fn check_count(files: usize) -> Result<()> {
    match files > Estate::MOST_FILES {
        true => Err(Error::Limit {
            what: "the number of files".into(),
            limit: crate::wording::number(Estate::MOST_FILES),
        }),
        false => Ok(()),
    }
}
