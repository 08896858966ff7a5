//! The data folder. It belongs to one server at a time, and only its owner can read what is in it.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{FileId, StartError, SurveyId};

const PRIVATE: u32 = 0o700;
const CACHE: &str = "cache";
const SURVEYS: &str = "surveys";
const TEMPORARY: &str = "temporary";

pub struct DataFolder {
    path: PathBuf,
    /// Names this folder's server in the jobs that it holds, across restarts.
    pub(super) server: String,
    /// The system lets go of it however the process ends.
    _lock: File,
}

impl DataFolder {
    pub fn open(path: &Path) -> Result<Self, StartError> {
        let failed = |cause| StartError::Folder { path: path.to_owned(), cause };
        DirBuilder::new().recursive(true).mode(PRIVATE).create(path).map_err(failed)?;
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path.join("converge.lock"))
            .map_err(failed)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StartError::FolderInUse(path.to_owned()),
            TryLockError::Error(cause) => failed(cause),
        })?;
        Self::prepare(path, lock).map_err(failed)
    }

    fn prepare(path: &Path, mut lock: File) -> io::Result<Self> {
        let mut server = io::read_to_string(&lock)?;
        if server.is_empty() {
            server = mongodb::bson::oid::ObjectId::new().to_hex();
            io::Write::write_all(&mut lock, server.as_bytes())?;
        }
        let folder = Self { path: path.canonicalize()?, server, _lock: lock };
        fs::remove_dir_all(folder.part(TEMPORARY)?)?;
        folder.part(TEMPORARY)?;
        folder.part(CACHE)?;
        Ok(folder)
    }

    /// A private folder inside this one. Its name is prefixed, in case the data folder has other uses.
    pub(super) fn part(&self, name: &str) -> io::Result<PathBuf> {
        let path = self.path_of(name);
        DirBuilder::new().recursive(true).mode(PRIVATE).create(&path)?;
        fs::set_permissions(&path, Permissions::from_mode(PRIVATE)).map(|()| path)
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.path.join(format!("converge-{name}"))
    }

    pub fn secret_key(&self) -> PathBuf {
        self.path_of("secret.key")
    }

    pub fn temp_dir(&self) -> PathBuf {
        self.path_of(TEMPORARY)
    }

    pub fn temp_file(&self) -> io::Result<NamedTempFile> {
        // The cache is disposable, so someone may have removed it and its neighbour while the server runs.
        self.part(CACHE)?;
        NamedTempFile::new_in(self.part(TEMPORARY)?)
    }

    pub(super) fn cached(&self, file: FileId) -> PathBuf {
        self.path_of(CACHE).join(file.to_string())
    }

    /// Where a survey keeps its digests, which are as disposable as the cache.
    pub fn digests(&self, survey: SurveyId) -> io::Result<PathBuf> {
        Ok(self.part(SURVEYS)?.join(survey.to_string()))
    }

    pub(super) fn evict_surveys(&self, unwanted: impl Fn(SurveyId) -> bool) -> io::Result<()> {
        self.named(SURVEYS, unwanted)?.iter().try_for_each(fs::remove_dir_all)
    }

    pub(super) fn evict(&self, unwanted: impl Fn(FileId) -> bool) -> io::Result<()> {
        self.named(CACHE, unwanted)?.iter().try_for_each(fs::remove_file)
    }

    /// What is in a part under the name of an id that is picked.
    fn named<Id: std::str::FromStr>(
        &self,
        part: &str,
        picked: impl Fn(Id) -> bool,
    ) -> io::Result<Vec<PathBuf>> {
        let entries: Vec<_> = fs::read_dir(self.part(part)?)?.collect::<io::Result<_>>()?;
        let is_picked = |entry: &&fs::DirEntry| {
            entry.file_name().to_str().and_then(|name| name.parse().ok()).is_some_and(&picked)
        };
        Ok(entries.iter().filter(is_picked).map(fs::DirEntry::path).collect())
    }
}
